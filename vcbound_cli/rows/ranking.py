"""Order rows, and pick among them."""

from __future__ import annotations

import numpy as np

from ..bounds.catalogue import METHODS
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


def best_published(rows: Results, target: str) -> tuple[Results, Results]:
    """Return each case's best row by Catoni, and its best by anyone else but Vapnik.

    Where no method of a group answers a case, its bound is NaN.
    """

    def best_of(names: list[str]) -> Results:
        competes = np.isin(rows.method, names) & (rows.target == target)
        bounds = np.where(competes, rows.bound, np.nan)
        return rows.replace(bound=bounds).take(argmin_by_group(rows.case, bounds))

    published = [name for name, method in METHODS.items() if method.origin == "published"]
    his = [name for name in published if name.startswith("catoni-")]
    return best_of(his), best_of([name for name in published if name not in [*his, "vapnik"]])
