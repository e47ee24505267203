"""Order rows, and pick among them."""

from __future__ import annotations

import numpy as np

from ..bounds.method import TARGETS
from ..bounds.question import Question
from ..numerics.arrays import Array, argmin_by_group
from .results import POST_HOC, Results


def keep_best(rows: Results, *, post_hoc: Array | bool = True) -> Results:
    """Return the row of least cost for each case and target.

    `post_hoc` says, for all rows or for each, whether a pick among several looks at the data.
    """
    present = sorted(set(rows.target.tolist()), key=list(TARGETS).index)
    group = len(present) * rows.case + sum(i * (rows.target == t) for i, t in enumerate(present))
    best = argmin_by_group(group, rows.cost)
    kept = rows.take(best)
    was_picked = np.unique(group, return_counts=True)[1] > 1
    kept.choice[was_picked & np.broadcast_to(post_hoc, group.shape)[best]] = POST_HOC
    return kept


def ranked(question: Question, rows: Results) -> Results:
    """Sort a default list: the best row first, references last. Named methods keep their order."""
    if question.named:
        return rows
    return rows.take(np.lexsort((rows.cost, rows.target != question.target, rows.case)))


def best_rows(rows: Results, cost: Array, target: str | None) -> Array:
    """Return the index of each case's row of least cost, among the rows on `target` if given."""
    among = np.arange(len(rows)) if target is None else np.flatnonzero(rows.target == target)
    return among[argmin_by_group(rows.case[among], cost[among])]
