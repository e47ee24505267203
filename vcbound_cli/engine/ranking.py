"""Order rows, and pick among them."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import least_of_each
from .method import RISK
from .question import Question
from .rows import (
    POST_HOC,
    Rows,
    looseness,
    take,
)


def keep_best(rows: Rows, *, post_hoc: bool = True) -> Rows:
    """The row of least merit for each case and target."""
    group = 2 * rows["case"] + (rows["target"] != RISK)
    best = least_of_each(group, rows["merit"])
    kept = take(rows, best)
    if post_hoc:
        kept["choice"][np.bincount(group)[group[best]] > 1] = POST_HOC
    return kept


def ranked(question: Question, rows: Rows) -> Rows:
    """A default list with its tightest row first and its reference last; named rows as named."""
    if question.named:
        return rows
    return take(
        rows, np.lexsort((looseness(rows), rows["target"] != question.target, rows["case"]))
    )


def tightest(rows: Rows, target: str | None = None) -> Rows:
    """The tightest row of each case, among those with a target if one is named."""
    if target is not None:
        rows = take(rows, rows["target"] == target)
    return take(rows, least_of_each(rows["case"], looseness(rows)))


def mark_selected(rows: Rows, models: int) -> Rows:
    """Structural risk minimisation: mark the least of bounds made at epsilon/models each."""
    epsilon = rows["epsilon"]
    if len(set(rows["target"] == RISK)) > 1:
        raise FieldError("select", None, "cannot compare a risk with a test error")
    if np.isnan(rows["bound"]).any():
        raise FieldError("select", None, "compares upper bounds, and a row has only a lower one")
    selected = np.zeros(epsilon.size, np.int64)
    selected[np.argmin(rows["bound"])] = rows["bound"].min() < 1
    return {"epsilon_share": epsilon / models} | rows | {"selected": selected}
