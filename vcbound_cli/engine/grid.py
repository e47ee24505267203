"""The product of some axes, served in batches so that memory does not grow with its size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ..errors import InputError
from ..notation.quantities import MOST_ROWS
from ..notation.ranges import Axis
from ..numerics.arrays import Array
from .cases import FIELDS, GOALS

_ORDER = (*FIELDS, *GOALS)
_CHECKED_AT_ONCE = 16384


def batch_sizes(largest: int) -> Iterator[int]:
    """Small at first, so that a reader such as `head` is served at once."""
    size = min(4, largest)
    while True:
        yield size
        size = min(4 * size, largest)


class Grid:
    def __init__(self, axes: Mapping[str, Axis]) -> None:
        self.axes = {name: axes[name] for name in _ORDER if name in axes}
        self.size = math.prod(axis.size for axis in self.axes.values())
        self.varying = [name for name, axis in self.axes.items() if axis.size > 1]

    def check_size(self, rows_per_case: int) -> None:
        if self.size * rows_per_case > MOST_ROWS:
            sizes = " x ".join(f"{self.axes[name].size} {name}" for name in self.varying)
            raise InputError(
                f"{sizes} x {rows_per_case} methods makes {self.size * rows_per_case:,} rows: "
                f"a sweep has at most {MOST_ROWS:,}"
            )

    def at(self, index: Array) -> dict[str, Array]:
        """The inputs of some cases. The last axis varies fastest."""
        inputs = {}
        for name, axis in reversed(self.axes.items()):
            index, place = np.divmod(index, axis.size)
            inputs[name] = axis.at(place)
        return inputs

    def batches(self, largest: int) -> Iterator[tuple[int, dict[str, Array]]]:
        """Each batch's first case number and its inputs."""
        start, sizes = 0, batch_sizes(largest)
        while start < self.size:
            stop = min(start + next(sizes), self.size)
            yield start, self.at(np.arange(start, stop))
            start = stop

    def extremes(self) -> Iterator[dict[str, Array]]:
        """Cases that break a rule if any case of the grid does, to refuse it before any output."""
        axes = {}
        for name, axis in self.axes.items():
            if name in ("N", "m") and "m" in self.axes:
                axes[name] = axis  # Whether N divides m shows at no extreme.
            elif name == "class_size":
                axes[name] = Axis.of(axis.ends())
            else:
                axes[name] = Axis.of(np.sort(axis.ends())[[0, -1] if axis.size > 1 else [0]])
        return (inputs for _, inputs in Grid(axes).batches(_CHECKED_AT_ONCE))
