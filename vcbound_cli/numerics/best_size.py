"""Find the shadow size m that minimises a hypergeometric bound.

Such a bound is c(m)/m with c a whole number, so its graph against m is jagged. A search on ever
finer grids finds roughly where it is lowest. Where the jumps of c are large enough to matter,
branch and bound then finds the best m exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Array, argmin_by_group, index_pairs
from .count_brackets import count_bracket
from .inverses import cautious_level, largest_count
from .rounding import divide_up
from .search import zoom
from .stirling import log_choose
from .tail_bounds import log_tail_bounds
from .tails import hypergeometric_tail

# nats(m, rows) is minus ln of the level for the cases `rows` at the sizes m. It never falls in m.
Nats = Callable[[Array, Array], Array]

# For N up to _MAX_EXACT_SAMPLES, the optimum is exact among the sizes up to _MAX_EXACT_SIZE.
# Otherwise it may miss the best margin (the bound minus j/N) by the share _TOLERANCE.
_MAX_EXACT_SAMPLES, _MAX_EXACT_SIZE, _TOLERANCE = 1000, 100_000, 5e-4
_GRID_POINTS, _BRANCHES, _MAX_OPEN_RANGES = 16, 8, 256
# These affect time and memory, but not the answer.
_TESTS_IN_CACHE, _DEEP_TESTS_IN_CACHE, _RANGES_AT_ONCE = 1 << 14, 480, 1 << 15
_DEPTH = 32


class _Ranges(NamedTuple):
    """Ranges low..high of multiples of the unit, ordered by case (`rows`) and then by size."""

    rows: Array
    low: Array
    high: Array

    def take(self, which: Array | slice) -> _Ranges:
        return _Ranges(self.rows[which], self.low[which], self.high[which])

    def blocks(self, size: int) -> Iterator[_Ranges]:
        return (self.take(slice(i, i + size)) for i in range(0, self.rows.size, size))

    def edges(self, branches: int) -> Array:
        """Return a column for each range: the starts of its log-spaced branches, then high + 1."""
        ratios = ((self.high + 1) / self.low)[None].repeat(branches - 1, axis=0)
        powers = (np.arange(1, branches) / branches)[:, None].repeat(self.rows.size, axis=1)
        return np.vstack([self.low, np.rint(self.low * ratios**powers), self.high + 1])


class _Search:
    """Minimises max(min_count, c(m))/m over m = unit, 2 unit, ..., max_multiple * unit."""

    def __init__(
        self, N: Array, j: Array, nats: Nats, unit: Array, max_multiple: Array, min_count: int
    ):
        self.N, self.j, self.nats = N, j, nats
        self.unit, self.max_multiple, self.min_count = unit, max_multiple, min_count
        self.log_ways = log_choose(N, j)
        # The best bound so far is count / size. It starts above 1, so that any size improves it.
        self.count, self.size = np.full(N.size, 2.0), np.ones(N.size)
        self.margin = np.zeros(N.size)

    def _update_best(self, rows: Array, m: Array, guess: Array | None = None) -> None:
        """Evaluate the bound exactly at the sizes m, and keep each case's best."""
        counts = largest_count(self.j[rows], self.N[rows], m, -self.nats(m, rows), guess=guess)
        counts = np.maximum(counts, self.min_count)
        best = argmin_by_group(rows, counts / m)
        best = best[(counts / m)[best] < (self.count / self.size)[rows[best]]]
        self.count[rows[best]], self.size[rows[best]] = counts[best], m[best]
        N, j = self.N, self.j
        noise = np.sqrt(1 + j * (N - j) / N) / N  # At a large epsilon the margin itself can vanish.
        self.margin = np.maximum(self.count / self.size - j / N, noise / 4)

    def _rough_bounds(self, rows: Array, multiple: Array) -> Array:
        """Return the rough bound on each case's grid.

        At a point that cannot be the lowest of its grid, the value may be an overestimate.
        """
        m = multiple * self.unit[rows]
        given = self.j[rows], self.N[rows], m, -self.nats(m, rows)
        bracket = count_bracket(*given, rough=True)
        low, high = np.maximum(bracket, self.min_count) / m
        may_be_lowest = low <= high.reshape(-1, _GRID_POINTS).min(axis=1).repeat(_GRID_POINTS)
        has_close_call = (may_be_lowest.reshape(-1, _GRID_POINTS).sum(axis=1) > 1).repeat(
            _GRID_POINTS
        )
        if (at := np.flatnonzero(may_be_lowest & has_close_call & (low < high))).size:
            counts = largest_count(*(array[at] for array in given), rough=True)
            high[at] = np.maximum(counts, self.min_count) / m[at]
        return high

    def _rough_minimum(self) -> Array:
        return zoom(
            self._rough_bounds, np.ones(self.N.size), self.max_multiple, _GRID_POINTS, reach=1
        )

    def _most_favourable_tail(
        self, rows: Array, low: Array, high: Array
    ) -> tuple[Array, Array, Array]:
        """Return the c, m - c and level of one tail test that covers a whole range of sizes.

        To beat the best bound so far, a size m needs a tail below its level at c = ceil(best * m).
        Both c and m - c rise with m. The tail falls with c and rises with m - c, and the level
        falls with m. So each of the three is taken at the end of the range that favours the test.
        """
        unit, count, size = self.unit[rows], self.count[rows], self.size[rows]
        low, high = low * unit, high * unit
        c_low, c_high = count * low / size, count * high / size
        if (inexact := high > _MAX_EXACT_SIZE).any():
            slack = inexact * (_TOLERANCE * self.margin[rows])
            c_low, c_high = np.maximum(c_low - slack * low, 0), c_high - slack * high
        nats = self.nats(low.ravel(), np.broadcast_to(rows, low.shape).ravel())
        return np.ceil(c_high), np.maximum(low - np.ceil(c_low), 0), -nats.reshape(low.shape)

    def _screen(self, rows: Array, low: Array, high: Array, depth: int = 2) -> tuple[Array, Array]:
        """Return where `_may_beat` can be true and where it must be, from quick tail bounds.

        `rows` runs along the last axis of `low` and `high`.
        """
        c, rest, level = self._most_favourable_tail(rows, low, high)
        j = self.j[rows]
        below, above = log_tail_bounds(
            j, self.N[rows] - j, np.maximum(c, 1), rest, self.log_ways[rows], depth
        )
        return (c > self.min_count) & (below <= level), above <= level

    def _may_beat(self, ranges: _Ranges) -> Array:
        """Return False only for the ranges in which no size beats the best bound so far."""
        c, rest, level = self._most_favourable_tail(*ranges)
        N, j = self.N[ranges.rows], self.j[ranges.rows]
        level = cautious_level(j, N, c, c + rest, level)
        return hypergeometric_tail(j, N - j, c, rest)[0] <= level

    def _confirm(self, ranges: _Ranges, certain: Array) -> _Ranges:
        """Return the screened ranges that may beat the best bound, after closer tests."""
        undecided = np.flatnonzero(~certain)
        if not undecided.size:
            return ranges
        for start in range(0, undecided.size, _DEEP_TESTS_IN_CACHE):
            at = undecided[start : start + _DEEP_TESTS_IN_CACHE]
            possible, sure = self._screen(*ranges.take(at), _DEPTH)
            certain[at] = sure
            if (at := at[possible & ~sure]).size:
                certain[at] = self._may_beat(ranges.take(at))
        return ranges.take(np.flatnonzero(certain))

    def _promising_branches(self, ranges: _Ranges, branches: int) -> _Ranges:
        """Split each range into branches, and return the branches that may beat the best bound."""
        parts = []
        for block in ranges.blocks(_TESTS_IN_CACHE // branches):
            edges = block.edges(branches)
            low, high = edges[:-1], edges[1:] - 1
            possible, certain = self._screen(block.rows, low, high)
            parent, branch = np.divmod(np.flatnonzero((possible & (low <= high)).T), branches)
            at = branch * block.rows.size + parent
            parts.append((block.rows[parent], low.take(at), high.take(at), certain.take(at)))
        *found, certain = map(np.concatenate, zip(*parts, strict=True))
        return self._confirm(_Ranges(*found), certain)

    def _try_ends(self, ranges: _Ranges) -> None:
        """Evaluate the bound at the upper end of each range where that end may beat the best."""
        ends = ranges._replace(low=ranges.high)
        screens = [self._screen(*block) for block in ends.blocks(_TESTS_IN_CACHE)]
        possible, certain = map(np.concatenate, zip(*screens, strict=True))
        rows, _, high = self._confirm(ends.take(possible), certain[possible])
        if rows.size:
            m = high * self.unit[rows]
            self._update_best(rows, m, guess=np.ceil(self.count[rows] * m / self.size[rows]))

    def _thin_out(self, ranges: _Ranges) -> _Ranges:
        """Keep an even sample of the ranges, where no exact optimum is promised.

        Many ranges remain only if the bound is so flat that a sample is as good as all of them.
        """
        rows, counts = ranges.rows, np.bincount(ranges.rows)
        if counts.max() < _MAX_OPEN_RANGES:
            return ranges
        exact = (self.N[rows] <= _MAX_EXACT_SAMPLES) & (
            ranges.low * self.unit[rows] <= _MAX_EXACT_SIZE
        )
        place = np.arange(rows.size) - (np.cumsum(counts) - counts)[rows]
        sampled = place % (counts // _MAX_OPEN_RANGES + 1)[rows] == 0
        return ranges.take(np.flatnonzero(exact | sampled))

    def _branch_and_bound(self, ranges: _Ranges, branches: int) -> None:
        while (rows := ranges.rows).size:
            if rows.size > _RANGES_AT_ONCE and rows[0] < rows[-1]:
                early = rows <= (rows[0] + rows[-1]) // 2
                self._branch_and_bound(ranges.take(early), branches)
                ranges = ranges.take(~early)
                continue
            ranges, branches = self._promising_branches(ranges, branches), _BRANCHES
            if ranges.rows.size:
                ranges = self._thin_out(ranges)
                self._try_ends(ranges)
                ranges = ranges.take(np.flatnonzero(ranges.low < ranges.high))

    def _whole_ranges(self, rows: Array) -> _Ranges:
        return _Ranges(rows, np.ones(rows.size), self.max_multiple[rows])

    def search_roughly(self) -> None:
        """Evaluate the bound where the rough bound is lowest."""
        # Multiples of N are far apart, so also evaluate two on each side of the rough minimum.
        rows, offset = index_pairs(np.where(self.unit > 1, 5, 1))
        near = self._rough_minimum()[rows] + np.array([0, -1, 1, -2, 2])[offset]
        self._update_best(rows, np.clip(near, 1, self.max_multiple[rows]) * self.unit[rows])

    def search_exactly(self, wanted: Array | bool = True) -> None:
        """Run branch and bound for the wanted cases that are small or strongly jagged."""
        N, j = self.N, self.j
        is_jagged = (self.size * self.margin < 5000) & (j * (N - j) / N < 3000)
        rows = np.flatnonzero((is_jagged | (N <= _MAX_EXACT_SAMPLES)) & wanted)
        self._branch_and_bound(self._whole_ranges(rows), _BRANCHES**2)

    def may_reach(self, goal: Array) -> Array:
        """Return False only where the bound exceeds the goal at every size.

        This overwrites the best bound so far with the goal, so the search cannot be used again.
        """
        self.count = np.minimum(goal * (1 + 1e-9), 1)
        ranges = self._whole_ranges(np.flatnonzero(self.count < 1))
        for branches in (_BRANCHES**2, _BRANCHES):
            if ranges.rows.size:
                ranges = self._promising_branches(ranges, branches)
        return (self.count == 1) | (np.bincount(ranges.rows, minlength=goal.size) > 0)


def best_size(
    N: Array, j: Array, nats: Nats, unit: Array, max_multiple: Array, min_count: int
) -> Array:
    """Return the m that minimises max(min_count, c(m))/m, for each case.

    m runs over unit, 2 unit, ..., max_multiple * unit, and c(m) is `largest_count(j, N, m,
    -nats(m))`.
    """
    search = _Search(N, j, nats, unit, max_multiple, min_count)
    search.search_roughly()
    search.search_exactly()
    return search.size


def meets_goal(
    N: Array, j: Array, nats: Nats, unit: Array, max_multiple: Array, min_count: int, goal: Array
) -> Array:
    """Return whether the bound at `best_size` is at most the goal; quickly, unless it is close."""
    meets = np.zeros(N.size, bool)
    at = np.flatnonzero(_Search(N, j, nats, unit, max_multiple, min_count).may_reach(goal))
    if at.size:
        search = _Search(
            N[at], j[at], lambda m, i: nats(m, at[i]), unit[at], max_multiple[at], min_count
        )
        search.search_roughly()
        search.search_exactly(divide_up(search.count, search.size) > goal[at])
        meets[at] = divide_up(search.count, search.size) <= goal[at]
    return meets
