"""How many examples would turn a vacuous bound into one that says something."""

from __future__ import annotations

import numpy as np

from ..errors import InputError
from ..inputs.case import FIELDS
from ..numerics.columns import is_blank
from ..numerics.rounding import round_up
from .plan import Plan
from .question import Question
from .results import Results


def examples_needed(question: Question, row: Results, targets: list[float]) -> list[float]:
    """About the N that brings one row's case to each target, at the same error rate; 0 for none.

    The question's first method that applies answers for all.
    """
    given = {
        n: x
        for n, x in row.given.items()
        if n not in ("N", "errors") and (FIELDS[n].is_word or not is_blank(x)[0])
    }
    inputs = {n: x.repeat(len(targets)) for n, x in {**given, "r1": row.r1}.items()}
    needed = np.zeros(len(targets))
    try:
        rows = Plan("N", question).solve({**inputs, "target": np.array(targets)})[0]
    except InputError:
        rows = None
    if rows is not None:
        needed[rows.case] = round_up(rows.N * 1.0, 2)
    return needed.tolist()
