"""Compute the bounds of several methods when only the tightest of them is wanted."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bounds.method import Method, Outcome, Upper
from ..bounds.tuning import shadow_of_size
from ..numerics.arrays import Array
from ..problem import Problem
from .workers import Workers

Work = Sequence[tuple[Method, Array]]  # Each method, with the cases that it answers.


def part_of(problem: Problem, cases: Array) -> Problem:
    """Return some cases of a problem. `cases` are in order, and none is repeated."""
    return problem if cases.size == len(problem) else problem.take(cases)


def _if_at_most(method: Method, problem: Problem, goal: Array, workers: Workers) -> Upper:
    """Return what `method.upper` does, but with the bound 1 wherever it would be above `goal`."""
    assert method.meets is not None
    bound, parameters = np.ones(len(problem)), shadow_of_size(problem, problem.N)
    wanted = goal >= 1
    if (doubtful := np.flatnonzero(~wanted)).size:
        wanted[doubtful] = method.meets(part_of(problem, doubtful), goal[doubtful])
    if (cases := np.flatnonzero(wanted)).size:
        ((tuned, _),) = workers.uppers([(method, part_of(problem, cases))], True)
        bound[cases] = tuned.bound
        for name, column in parameters.items():
            column[cases] = tuned.parameters[name]
    return Outcome(bound, parameters), np.ones(len(problem), bool)


def bounds_to_compare(
    work: Work, problem: Problem, workers: Workers, *, clip: bool = True
) -> list[Upper]:
    """Return each method's `upper`, in the order of `work`, for a pick of the least bound.

    A method whose search over m is slow comes last. Where it cannot match the other methods on its
    target, it is not tuned, and its bound is given as 1.
    """
    can_skip = not {"m", "tune_at"} & problem.fixed.keys()
    is_slow = [can_skip and method.meets is not None for method, _ in work]
    least = {method.target: np.ones(len(problem)) for method, _ in work}
    results = {}
    for i in sorted(range(len(work)), key=is_slow.__getitem__):
        method, cases = work[i]
        part, to_beat = part_of(problem, cases), least[method.target]
        if is_slow[i]:
            results[i] = _if_at_most(method, part, to_beat[cases], workers)
        else:
            (results[i],) = workers.uppers([(method, part)], clip)
        to_beat[cases] = np.minimum(to_beat[cases], results[i][0].bound)
    return [results[i] for i in range(len(work))]
