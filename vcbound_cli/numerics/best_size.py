"""The best shadow size m of a hypergeometric bound.

Such a bound is c(m)/m with c a whole number, and so saw-toothed in m. A zooming grid finds the
valley. Where the teeth are deep enough to matter, branch and bound then finds the best tooth.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Array, least_of_each, spread
from .count_brackets import count_bracket
from .inverses import cautious_level, largest_count
from .rounding import divide_up
from .search import zoom
from .stirling import log_choose
from .tail_bounds import log_tail_bounds
from .tails import hypergeometric_tail

# nats(m, rows): minus the logarithm of the level, for sizes m of those cases. It never falls in m.
Nats = Callable[[Array, Array], Array]

# The optimum is exact among sizes up to _EXACT_SIZES when N is at most _EXACT_SAMPLES, and else
# within _TOLERANCE of the margin.
_EXACT_SAMPLES, _EXACT_SIZES, _TOLERANCE = 1000, 100_000, 5e-4
_POINTS, _BRANCHES, _OPEN_RANGES = 16, 8, 256
# These bear on time and memory, and not on the answer.
_TESTS_IN_CACHE, _DOUBTS_IN_CACHE, _RANGES_AT_ONCE = 1 << 14, 480, 1 << 15
_DEPTH = 32


class _Ranges(NamedTuple):
    """Ranges of multiples of the unit, in order of case and then of size."""

    rows: Array
    low: Array
    high: Array

    def take(self, which: Array | slice) -> _Ranges:
        return _Ranges(self.rows[which], self.low[which], self.high[which])

    def blocks(self, size: int) -> Iterator[_Ranges]:
        return (self.take(slice(i, i + size)) for i in range(0, self.rows.size, size))

    def edges(self, branches: int) -> Array:
        """A column for each range: where its log-spaced branches start, and then its end plus 1."""
        ratios = ((self.high + 1) / self.low)[None].repeat(branches - 1, axis=0)
        powers = (np.arange(1, branches) / branches)[:, None].repeat(self.rows.size, axis=1)
        return np.vstack([self.low, np.rint(self.low * ratios**powers), self.high + 1])


class _Search:
    """Minimises max(least, c(m))/m over m = unit, 2 unit, ..., most * unit, for every case."""

    def __init__(self, N: Array, j: Array, nats: Nats, unit: Array, most: Array, least: int):
        self.N, self.j, self.nats = N, j, nats
        self.unit, self.most, self.least = unit, most, least
        self.ways = log_choose(N, j)
        # The best so far. It starts above 1, so that the first size tried replaces it.
        self.count, self.size = np.full(N.size, 2.0), np.ones(N.size)
        self.margin = np.zeros(N.size)

    def _try(self, rows: Array, m: Array, guess: Array | None = None) -> None:
        counts = largest_count(self.j[rows], self.N[rows], m, -self.nats(m, rows), guess=guess)
        counts = np.maximum(counts, self.least)
        best = least_of_each(rows, counts / m)
        best = best[(counts / m)[best] < (self.count / self.size)[rows[best]]]
        self.count[rows[best]], self.size[rows[best]] = counts[best], m[best]
        N, j = self.N, self.j
        noise = np.sqrt(1 + j * (N - j) / N) / N  # At a large epsilon the margin itself can vanish.
        self.margin = np.maximum(self.count / self.size - j / N, noise / 4)

    def _rough_bounds(self, rows: Array, multiple: Array) -> Array:
        """The rough bound on each case's grid. A point that cannot be lowest may get more."""
        m = multiple * self.unit[rows]
        given = self.j[rows], self.N[rows], m, -self.nats(m, rows)
        bracket = count_bracket(*given, rough=True)
        low, high = np.maximum(bracket, self.least) / m
        contends = low <= high.reshape(-1, _POINTS).min(axis=1).repeat(_POINTS)
        contested = (contends.reshape(-1, _POINTS).sum(axis=1) > 1).repeat(_POINTS)
        if (at := np.flatnonzero(contends & contested & (low < high))).size:
            counts = largest_count(*(array[at] for array in given), rough=True)
            high[at] = np.maximum(counts, self.least) / m[at]
        return high

    def _valley(self) -> Array:
        return zoom(self._rough_bounds, np.ones(self.N.size), self.most, _POINTS, reach=1)

    def _hopeful_end(self, rows: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """The c, m - c and level of one tail that speaks for a whole range.

        To beat the best so far, a size m needs a tail below its level at c = ceil(best * m). Both c
        and m - c rise with m; the tail falls with the first and rises with the second, and the
        level falls. So each of the three is taken at its most hopeful end.
        """
        unit, count, size = self.unit[rows], self.count[rows], self.size[rows]
        low, high = low * unit, high * unit
        c_low, c_high = count * low / size, count * high / size
        if (inexact := high > _EXACT_SIZES).any():
            slack = inexact * (_TOLERANCE * self.margin[rows])
            c_low, c_high = np.maximum(c_low - slack * low, 0), c_high - slack * high
        nats = self.nats(low.ravel(), np.broadcast_to(rows, low.shape).ravel())
        return np.ceil(c_high), np.maximum(low - np.ceil(c_low), 0), -nats.reshape(low.shape)

    def _screen(self, rows: Array, low: Array, high: Array, depth: int = 2) -> tuple[Array, Array]:
        """Where `_may_beat` can be true, and where it must be. `rows` runs along the last axis."""
        c, rest, level = self._hopeful_end(rows, low, high)
        j = self.j[rows]
        below, above = log_tail_bounds(
            j, self.N[rows] - j, np.maximum(c, 1), rest, self.ways[rows], depth
        )
        return (c > self.least) & (below <= level), above <= level

    def _may_beat(self, ranges: _Ranges) -> Array:
        """False only if no size in the range beats the best so far."""
        c, rest, level = self._hopeful_end(*ranges)
        N, j = self.N[ranges.rows], self.j[ranges.rows]
        level = cautious_level(j, N, c, c + rest, level)
        return hypergeometric_tail(j, N - j, c, rest)[0] <= level

    def _settled(self, ranges: _Ranges, certain: Array) -> _Ranges:
        """Of the ranges that passed the screen, those that may beat the best so far."""
        doubtful = np.flatnonzero(~certain)
        if not doubtful.size:
            return ranges
        for start in range(0, doubtful.size, _DOUBTS_IN_CACHE):
            at = doubtful[start : start + _DOUBTS_IN_CACHE]
            possible, sure = self._screen(*ranges.take(at), _DEPTH)
            certain[at] = sure
            if (at := at[possible & ~sure]).size:
                certain[at] = self._may_beat(ranges.take(at))
        return ranges.take(np.flatnonzero(certain))

    def _open_branches(self, ranges: _Ranges, branches: int) -> _Ranges:
        parts = []
        for block in ranges.blocks(_TESTS_IN_CACHE // branches):
            edges = block.edges(branches)
            low, high = edges[:-1], edges[1:] - 1
            possible, certain = self._screen(block.rows, low, high)
            parent, branch = np.divmod(np.flatnonzero((possible & (low <= high)).T), branches)
            at = branch * block.rows.size + parent
            parts.append((block.rows[parent], low.take(at), high.take(at), certain.take(at)))
        *found, certain = map(np.concatenate, zip(*parts, strict=True))
        return self._settled(_Ranges(*found), certain)

    def _try_ends(self, ranges: _Ranges) -> None:
        ends = ranges._replace(low=ranges.high)
        screens = [self._screen(*block) for block in ends.blocks(_TESTS_IN_CACHE)]
        possible, certain = map(np.concatenate, zip(*screens, strict=True))
        rows, _, high = self._settled(ends.take(possible), certain[possible])
        if rows.size:
            m = high * self.unit[rows]
            self._try(rows, m, guess=np.ceil(self.count[rows] * m / self.size[rows]))

    def _within_budget(self, ranges: _Ranges) -> _Ranges:
        """Where no exact optimum is promised, thin the open ranges out evenly.

        Many stay open only in a valley so flat that a sample of its teeth is as good as all.
        """
        rows, counts = ranges.rows, np.bincount(ranges.rows)
        if counts.max() < _OPEN_RANGES:
            return ranges
        exact = (self.N[rows] <= _EXACT_SAMPLES) & (ranges.low * self.unit[rows] <= _EXACT_SIZES)
        place = np.arange(rows.size) - (np.cumsum(counts) - counts)[rows]
        sampled = place % (counts // _OPEN_RANGES + 1)[rows] == 0
        return ranges.take(np.flatnonzero(exact | sampled))

    def _branch_and_bound(self, ranges: _Ranges, branches: int) -> None:
        while (rows := ranges.rows).size:
            if rows.size > _RANGES_AT_ONCE and rows[0] < rows[-1]:
                early = rows <= (rows[0] + rows[-1]) // 2
                self._branch_and_bound(ranges.take(early), branches)
                ranges = ranges.take(~early)
                continue
            ranges, branches = self._open_branches(ranges, branches), _BRANCHES
            if ranges.rows.size:
                ranges = self._within_budget(ranges)
                self._try_ends(ranges)
                ranges = ranges.take(np.flatnonzero(ranges.low < ranges.high))

    def _whole_ranges(self, rows: Array) -> _Ranges:
        return _Ranges(rows, np.ones(rows.size), self.most[rows])

    def try_valley(self) -> None:
        # Multiples of N lie far enough apart that the valley's neighbours deserve an exact look.
        rows, offset = spread(np.where(self.unit > 1, 5, 1))
        near = self._valley()[rows] + np.array([0, -1, 1, -2, 2])[offset]
        self._try(rows, np.clip(near, 1, self.most[rows]) * self.unit[rows])

    def try_teeth(self, wanted: Array | bool = True) -> None:
        N, j = self.N, self.j
        deep_teeth = (self.size * self.margin < 5000) & (j * (N - j) / N < 3000)
        rows = np.flatnonzero((deep_teeth | (N <= _EXACT_SAMPLES)) & wanted)
        self._branch_and_bound(self._whole_ranges(rows), _BRANCHES**2)

    def may_reach(self, goal: Array) -> Array:
        """False only where every size gives more than the goal. It takes the goal as the best."""
        self.count = np.minimum(goal * (1 + 1e-9), 1)
        ranges = self._whole_ranges(np.flatnonzero(self.count < 1))
        for branches in (_BRANCHES**2, _BRANCHES):
            if ranges.rows.size:
                ranges = self._open_branches(ranges, branches)
        return (self.count == 1) | (np.bincount(ranges.rows, minlength=goal.size) > 0)


def best_size(N: Array, j: Array, nats: Nats, unit: Array, most: Array, least: int) -> Array:
    """For each case the m among unit, 2 unit, ..., most * unit with the least max(least, c(m))/m.

    c(m) is `largest_count(j, N, m, -nats(m))`.
    """
    search = _Search(N, j, nats, unit, most, least)
    search.try_valley()
    search.try_teeth()
    return search.size


def meets_goal(
    N: Array, j: Array, nats: Nats, unit: Array, most: Array, least: int, goal: Array
) -> Array:
    """Whether the bound at `best_size` is at most the goal. Quick unless the two are close."""
    meets = np.zeros(N.size, bool)
    at = np.flatnonzero(_Search(N, j, nats, unit, most, least).may_reach(goal))
    if at.size:
        search = _Search(N[at], j[at], lambda m, i: nats(m, at[i]), unit[at], most[at], least)
        search.try_valley()
        search.try_teeth(divide_up(search.count, search.size) > goal[at])
        meets[at] = divide_up(search.count, search.size) <= goal[at]
    return meets
