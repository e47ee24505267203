"""What people get beside a bound: the work behind it, and what would mend a vacuous one."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import Method, Working
from ..bounds.question import Question
from ..errors import FieldError, InputError
from ..inputs.case import FIELDS
from ..numerics.columns import blank, is_blank
from ..numerics.rounding import round_up
from ..rows.advice import vacuous_advice
from ..rows.answer import BoundAnswer
from ..rows.results import Results
from ..solve.plan import Plan

# For a vacuous bound: the details that say what N would bring it below each of these values,
# or 0 if none would.
_TARGETS = {"N_below_1": 0.999, "N_below_half": 0.5}
_SYMBOL = re.compile(r"T\([^()]*\)|\|G\||[A-Za-z]+")


def _change_rows(answer: BoundAnswer, change: Callable[[Question, Results], Results]) -> None:
    changed = map(partial(change, answer.question), answer.blocks)
    answer.blocks = list(changed) if isinstance(answer.blocks, list) else changed


def _examples_needed(method: Method, row: Results) -> dict[str, float]:
    """Return about what N brings one row to each target, at the same error rate."""
    given = {
        name: value
        for name, value in row.given.items()
        if name not in ("N", "errors") and (FIELDS[name].is_word or not is_blank(value)[0])
    }
    inputs = {name: x.repeat(len(_TARGETS)) for name, x in {**given, "r1": row.r1}.items()}
    inputs["target"] = np.array(list(_TARGETS.values()))
    try:
        found = Plan("N", Question((method,))).solve(inputs)[0]
    except InputError:
        found = None
    if found is None:
        return {}
    names = np.array(list(_TARGETS))[found.case].tolist()
    return dict(zip(names, round_up(found.N * 1.0, 2).tolist(), strict=True))


def with_advice(question: Question, rows: Results) -> Results:
    """Advise on the first case for which every bound is vacuous, by the case's first method."""
    case = rows.case - rows.case.min()
    vacuous = np.flatnonzero(np.bincount(case, ~(rows.bound >= 1))[case] == 0)[:1]
    if not vacuous.size or "N" not in rows.given or "entropy" in rows.given:
        return rows
    methods = [m for m in question.methods if m.name == rows.method[vacuous[0]]]
    needed = _examples_needed(methods[0], rows.take(vacuous)) if methods else {}
    advice = dict.fromkeys(_TARGETS, 0.0) | needed
    details = {name: blank(float, len(rows)) for name in advice}
    for name, column in details.items():
        column[vacuous] = advice[name]
    return rows.noting(details)


def add_advice(answer: BoundAnswer) -> None:
    """Add to the rows how many examples would turn a vacuous bound into a useful one."""
    if not answer.schema.evidence.headings:
        _change_rows(answer, with_advice)


def note_advice(answer: BoundAnswer) -> None:
    """Say in a note what would mend a vacuous case, for a format that has no room for sentences."""
    for rows in answer.blocks:
        for line in vacuous_advice(with_advice(answer.question, rows)):
            answer.remarks.note(line)


def _quantities(method: Method, working: Working, own: dict[str, float]) -> dict[str, float]:
    """Return the shared symbols that the method's formula names, and then the method's `own`."""
    named = {*_SYMBOL.findall(method.text.formula), "N", "r", "epsilon"}
    if named & {"d", "kappa"}:
        named |= {"k", "M", "T(M)"}
    values = {symbol: x for symbol, x in working.symbols().items() if symbol in named} | own
    if working.price and "KL" not in own and "B" not in own:
        values["added to ln(1/epsilon)"] = working.price
    return values


def _with_work(question: Question, rows: Results) -> Results:
    if (rows.case != rows.case[0]).any() or not rows.N[0]:
        raise FieldError("explain", None, "shows the work for one case, with some examples")
    methods = METHODS | {method.name: method for method in question.methods}
    work = blank(object, len(rows))
    for i, name in enumerate(rows.method):
        numbers = ((title, x[i : i + 1]) for title, x in rows.details.items())
        used = {t: float(x[0]) for t, x in numbers if x.dtype.kind in "if" and not is_blank(x)[0]}
        problem = rows.problem(i).sharing(2 if question.side == "both" else 1)
        working, method = Working(problem, used, float(rows.bound[i])), methods[name]
        own = method.text.terms(working) if question.side != "lower" else {}
        work[i] = _quantities(method, working, own)
    return rows.noting({"work": work})


def add_work(answer: BoundAnswer) -> None:
    """Add to the rows the value of each quantity in their formulas, for --explain."""
    _change_rows(answer, _with_work)
