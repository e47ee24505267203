"""The best level and k of Catoni's Theorem 5.4.

The floor in the net's radius makes the bound saw-toothed in k. A smooth envelope lies under it, so
only the k at which that envelope is below the best bound so far need to be tried.
"""

from __future__ import annotations

import numpy as np

from ..bounds.relative import net_radius, theorem_5_4
from ..notation.quantities import MOST_K
from ..numerics.arrays import Array, least_of_each, spread
from ..numerics.rounding import pad_up
from ..numerics.search import argmin, first_true
from .cases import Cases
from .method import Outcome
from .tuning import fixed_ratio, shadow_of_ratio

_TRIALS_AT_ONCE = 1 << 17


def _margin(cases: Cases, rows: Array, k: Array, xi: Array) -> Array:
    N, h = cases.N[rows], cases.capacity.size[rows]
    growth = cases.capacity.log_growth((k + 1) * N, rows)
    return theorem_5_4(N, cases.r[rows], h, growth, cases.nats[rows], k, xi)


def _at_level(cases: Cases, rows: Array, k: Array, level: Array) -> Array:
    return _margin(cases, rows, k, net_radius((k + 1) * cases.N[rows], level))


def _best_ratio(cases: Cases, owner: Array, level: Array) -> Array:
    """Each case's best k. `owner` and `level` list the pairs of a case and one of its levels."""

    def envelope(pairs: Array, k: Array) -> Array:
        rows, xi = owner[pairs], np.exp(-level[pairs])
        lowest = xi - 1 / ((k + 1) * cases.N[rows])
        return np.minimum(_margin(cases, rows, k, xi), _margin(cases, rows, k, lowest))

    every = np.arange(owner.size)
    k = argmin(envelope, 1, MOST_K, np.full(owner.size, 64))
    margin = _at_level(cases, owner, k, level)
    to_beat = np.minimum(margin[least_of_each(owner, margin)], 1 - cases.r)[owner]
    live = np.flatnonzero(envelope(every, k) < to_beat)
    start, goal = k[live], to_beat[live]
    first = first_true(lambda i, x: envelope(live[i], x) < goal[i], 1, start, start)
    end = first_true(lambda i, x: envelope(live[i], x) >= goal[i], start, MOST_K + 1, start)
    batches = np.cumsum(end - first) // _TRIALS_AT_ONCE
    for batch in np.split(np.arange(live.size), np.flatnonzero(np.diff(batches)) + 1):
        window, offset = spread((end - first)[batch])
        pairs, trial = live[batch][window], first[batch][window] + offset
        margins = _at_level(cases, owner[pairs], trial, level[pairs])
        best = least_of_each(window, margins)
        k[pairs[best]], margin[pairs[best]] = trial[best], margins[best]
    return k[least_of_each(owner, margin)]


def compute(cases: Cases) -> Outcome:
    if "level" in cases.fixed:
        owner, level = np.arange(cases.size), cases.fixed["level"].astype(float)
    else:
        owner, offset = spread(np.floor(np.log(cases.N)))
        level = offset + 1.0
    k = fixed_ratio(cases) if "m" in cases.fixed else _best_ratio(cases.for_tuning(), owner, level)
    margins = _at_level(cases, owner, k[owner], level)
    best = least_of_each(owner, margins)
    parameters = shadow_of_ratio(cases, k) | {"level": level[best].astype(np.int64)}
    return Outcome(pad_up(cases.r + margins[best]), parameters)
