"""The largest sum of signs over an interval with few errors, without listing the intervals.

The walk is the running sum of the labels' signs, and its value at a cut is the cut's height. The
interval between cuts a <= b is within a limit on its errors when walk[a] <= walk[b] + allowance.
One pass over b therefore needs only, for each height, the least running sum at an earlier cut that
is no higher. A new cut lowers that entry at its own height and at all above it. A stretch of cuts
keeps to a band of heights, so the entries above the band are brought up to date once a stretch.
"""

from __future__ import annotations

import math

import numpy as np

from ..numerics.arrays import Array

_NO_CUT = 2**30


def interval_suprema(walk: Array, sums: Array, allowances: Array) -> Array:
    """Return the largest sums[b] - sums[a] over a <= b with walk[a] - walk[b] <= allowance.

    `sums` has a row for each cut, and the result a row for each allowance; both have a column for
    each draw. Some pair must be within every allowance.
    """
    heights = np.unique(walk)
    # Row i is for the i lowest heights, so that row 0 stays empty.
    least = np.full((heights.size + 1, sums.shape[1]), _NO_CUT, np.int32)
    best = np.full((allowances.size, sums.shape[1]), -_NO_CUT, np.int32)
    stretch = max(16, math.isqrt(heights.size))
    for start in range(0, walk.size, stretch):
        part = slice(start, start + stretch)
        own = np.searchsorted(heights, walk[part], "right")
        reach = np.searchsorted(heights, walk[part, None] + allowances, "right")
        top = int(own.max())
        steps = zip(own.tolist(), sums[part], reach, np.minimum(reach, top), strict=True)
        for row, running, allowed, in_band in steps:
            band = least[row : top + 1]
            np.minimum(band, running, out=band)
            lowest = np.minimum(least.take(allowed, axis=0), least.take(in_band, axis=0))
            np.maximum(best, running - lowest, out=best)
        np.minimum(least[top + 1 :], least[top], out=least[top + 1 :])
    return best
