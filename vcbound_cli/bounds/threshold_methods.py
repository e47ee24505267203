"""The catalogue's entries for the thresholds that `thresholds.py` chooses."""

from __future__ import annotations

import numpy as np

from ..evidence.threshold import ChosenThreshold
from ..problem import Problem
from .method import Outcome
from .occam import holdout_method, union_nats


def _order_statistic(problem: Problem) -> Outcome:
    from .thresholds import allowed_errors, order_statistic_bound

    seen, bounds = problem.seen(ChosenThreshold), []
    cases = (seen.N.astype(int), seen.errors, seen.goal, union_nats(problem))
    for n, errors, goal, nats in zip(*(column.tolist() for column in cases), strict=True):
        j = allowed_errors(n, goal, nats)
        bounds.append(1.0 if j is None or errors > j else order_statistic_bound(n, j, goal, nats))
    return Outcome(np.array(bounds))


ORDER_STATISTIC = holdout_method(
    "order-statistic",
    _order_statistic,
    summary="a threshold that keeps the misses, or the false alarms, within a goal g",
    formula="rate <= CP(j; N, epsilon/H), for the largest j with Bin(j; N, g) <= epsilon/H, at the "
    "threshold that lets j of the class's N examples be errors",
    source="Tong, Feng and Li 2018",
    cites=("tong2018",),
    evidence=ChosenThreshold,
    condition="a file for vcbound threshold",
)
FALLBACK = holdout_method(
    "fallback",
    lambda problem: Outcome(problem.seen(ChosenThreshold).goal),
    summary="a threshold that keeps the share of false alarms among all alarms within a goal g",
    formula="rate <= g at the lowest of 100 thresholds that passes, going down, with the p-value "
    "Bin(false alarms; alarms, g); the level gains epsilon/(8H) at 8 places, and falls to 0 after "
    "a failure",
    source="the fallback procedure of Wiens 2003, on this project's grid",
    cites=("wiens2003",),
    caveat="The range that the thresholds divide was stated before the scores were seen.",
    evidence=ChosenThreshold,
    condition="a file for vcbound threshold",
)
