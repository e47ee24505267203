"""Floors: numbers below which no valid bound on the risk can lie.

Each floor x comes with a design: a class of rules and a law under which, with a chance above
epsilon, some rule of risk x makes at most j errors on N examples. A floor that is too high would
call a true bound impossible, so everything here errs downward.

Derived for this project; docs/mathematics/floors.md has the proofs.
"""

from __future__ import annotations

import numpy as np

from ...complexity.base import Complexity
from ...complexity.finite import Finite
from ...complexity.models import Linear
from ...complexity.named import Halfspaces, Intervals, Stumps, Thresholds
from ...complexity.vc import VCDimension
from ...evidence.errors import ErrorCount
from ...numerics.arrays import Array
from ...numerics.rounding import floor_and_ceiling
from ...problem import Problem
from .arms import arms
from .marks import finite, marks, zones
from .relay import relay
from .search import Cases

_LEAST_EPSILON = 1e-250  # A smaller chance could underflow. A larger epsilon only lowers a floor.
_BATCH = 256  # A case can need a quarter of a megabyte.
_WITH_FLOORS = (VCDimension, Finite, Thresholds, Intervals, Stumps, Halfspaces, Linear)


def _of_dimension(cases: Cases, h: Array) -> Array:
    floors, is_one_rule = np.zeros(h.size), h == 0
    floors[is_one_rule] = finite(cases.take(is_one_rule), h[is_one_rule])
    richer, h = cases.take(~is_one_rule), h[~is_one_rule]
    floors[~is_one_rule] = np.maximum(relay(richer, h), arms(richer, h))
    return floors


def _of_stumps(cases: Cases, features: int) -> Array:
    return np.maximum(marks(cases, features), relay(cases, np.ones(len(cases))))


def _of_halfspaces(cases: Cases, features: int) -> Array:
    if features == 0:
        return finite(cases, np.zeros(len(cases)))
    h = np.full(len(cases), float(features))
    other = arms(cases, (h - 1) // 2) if features >= 3 else _of_stumps(cases, features)
    return np.maximum(relay(cases, h), other)


def _of_complexity(cases: Cases, complexity: Complexity) -> Array:
    if isinstance(complexity, VCDimension):
        return _of_dimension(cases, complexity.h)
    if isinstance(complexity, Finite):
        return finite(cases, complexity.log_size)
    if isinstance(complexity, Linear):
        sizes = complexity.sizes
        return _of_halfspaces(cases, sizes.get("nonzero", sizes["features"]))
    if isinstance(complexity, Halfspaces):
        return _of_halfspaces(cases, complexity.features)
    if isinstance(complexity, Stumps):
        return _of_stumps(cases, complexity.features)
    if isinstance(complexity, Intervals):
        return np.maximum(_of_stumps(cases, 1), zones(cases))
    return _of_stumps(cases, 1)


def floor(problem: Problem) -> Array:
    """Return each case's floor at its whole epsilon, or NaN if its complexity has none."""
    # A subclass, such as the winner among several VC classes, is another complexity.
    if type(problem.complexity) not in _WITH_FLOORS or not isinstance(problem.evidence, ErrorCount):
        return np.full(len(problem), np.nan)
    j = floor_and_ceiling(problem.r, problem.N)[0]
    cases = Cases(problem.N, j, np.maximum(problem.epsilon, _LEAST_EPSILON))
    floors, some_right = np.ones(len(problem)), np.flatnonzero(j < problem.N)
    for start in range(0, some_right.size, _BATCH):
        rows = some_right[start : start + _BATCH]
        floors[rows] = _of_complexity(cases.take(rows), problem.complexity.take(rows))
    return floors
