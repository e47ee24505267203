"""The best shadow size m of the two hypergeometric bounds.

Such a bound is c(m)/m with c a whole number, and so saw-toothed in m. A zooming grid finds the
valley. Where the teeth are deep enough to matter, branch and bound then finds the best tooth.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array, least_of_each, spread
from .inverses import cautious_level, largest_count
from .search import RowFunction, zoom
from .tails import hypergeometric_tail

# The optimum is exact among sizes up to _EXACT_SIZES when N is at most _EXACT_SAMPLES, and else
# within _TOLERANCE of the margin.
_EXACT_SAMPLES, _EXACT_SIZES, _TOLERANCE = 1000, 100_000, 5e-4
_BRANCHES, _OPEN_RANGES, _CASES_AT_ONCE = 8, 256, 16


class _Search:
    """Minimises max(least, c(m))/m over m = unit, 2 unit, ..., most * unit, for every case."""

    def __init__(
        self, N: Array, j: Array, nats: RowFunction, unit: Array, most: Array, least: int
    ) -> None:
        self.N, self.j, self.nats = N, j, nats
        self.unit, self.most, self.least = unit, most, least
        # The best so far. It starts above 1, so that the first size tried replaces it.
        self.count, self.size = np.full(self.N.size, 2.0), np.ones(self.N.size)

    def _counts(self, rows: Array, m: Array, rough: bool = False) -> Array:
        counts = largest_count(self.j[rows], self.N[rows], m, -self.nats(m, rows), rough=rough)
        return np.maximum(counts, self.least)

    def _try(self, rows: Array, m: Array) -> None:
        counts = self._counts(rows, m)
        best = least_of_each(rows, counts / m)
        best = best[(counts / m)[best] < (self.count / self.size)[rows[best]]]
        self.count[rows[best]], self.size[rows[best]] = counts[best], m[best]

    def _valley(self) -> Array:
        def estimate(rows: Array, multiple: Array) -> Array:
            m = multiple * self.unit[rows]
            return self._counts(rows, m, rough=True) / m

        return zoom(estimate, np.ones(self.N.size), self.most, points=16, reach=1)

    def _margin(self, rows: Array) -> Array:
        N, j = self.N[rows], self.j[rows]
        noise = np.sqrt(1 + j * (N - j) / N) / N  # At a large epsilon the margin itself can vanish.
        return np.maximum((self.count / self.size)[rows] - j / N, noise / 4)

    def _may_beat(self, rows: Array, low: Array, high: Array) -> Array:
        """False only if no size from low to high beats the best so far.

        To beat it, a size m needs a tail below its level at c = ceil(best * m). Both c and m - c
        rise with m; the tail falls with the first and rises with the second, and the level falls.
        So one tail, with each of the three at its most hopeful end, speaks for the whole range.
        """
        N, j = self.N[rows], self.j[rows]
        slack = np.where(high <= _EXACT_SIZES, 0, _TOLERANCE * self._margin(rows))
        c_low, c_high = (
            np.maximum(np.ceil(self.count[rows] * m / self.size[rows] - slack * m), 0)
            for m in (low, high)
        )
        c, rest = np.maximum(c_high, 1), low - c_low
        level = cautious_level(j, N, c, c + rest, -self.nats(low, rows))
        return (c_high > self.least) & (hypergeometric_tail(j, N - j, c, rest)[0] <= level)

    def _within_budget(self, rows: Array, low: Array) -> Array:
        """Where no exact optimum is promised, thin the open ranges out evenly.

        Many stay open only in a valley so flat that a sample of its teeth is as good as all.
        """
        exact = (self.N[rows] <= _EXACT_SAMPLES) & (low * self.unit[rows] <= _EXACT_SIZES)
        stride = np.bincount(rows)[rows] // _OPEN_RANGES + 1
        return exact | ((np.arange(rows.size) - np.searchsorted(rows, rows)) % stride == 0)

    def _branch_and_bound(self, rows: Array) -> None:
        low, high = np.ones(rows.size), self.most[rows]
        branches = _BRANCHES**2
        while rows.size:
            edges = low[:, None] * ((high + 1) / low)[:, None] ** np.linspace(0, 1, branches + 1)
            edges = np.rint(edges)
            edges[:, -1] = high + 1
            rows, low, high = rows.repeat(branches), edges[:, :-1].ravel(), edges[:, 1:].ravel() - 1
            rows, low, high = (array[low <= high] for array in (rows, low, high))
            keep = self._may_beat(rows, low * self.unit[rows], high * self.unit[rows])
            rows, low, high = rows[keep], low[keep], high[keep]
            keep = self._within_budget(rows, low)
            rows, low, high = rows[keep], low[keep], high[keep]
            m = high * self.unit[rows]
            if (better := self._may_beat(rows, m, m)).any():
                self._try(rows[better], m[better])
            rows, low, high = (array[low < high] for array in (rows, low, high))
            branches = _BRANCHES

    def run(self) -> Array:
        N, j, every = self.N, self.j, np.arange(self.N.size)
        # Multiples of N lie far enough apart that the valley's neighbours deserve an exact look.
        rows, offset = spread(np.where(self.unit > 1, 5, 1))
        near = self._valley()[rows] + np.array([0, -1, 1, -2, 2])[offset]
        self._try(rows, np.clip(near, 1, self.most[rows]) * self.unit[rows])
        deep_teeth = (self.size * self._margin(every) < 5000) & (j * (N - j) / N < 3000)
        toothed = np.flatnonzero(deep_teeth | (N <= _EXACT_SAMPLES))
        for start in range(0, toothed.size, _CASES_AT_ONCE):
            self._branch_and_bound(toothed[start : start + _CASES_AT_ONCE])
        return self.size


def best_size(N: Array, j: Array, nats: RowFunction, unit: Array, most: Array, least: int) -> Array:
    return _Search(N, j, nats, unit, most, least).run()
