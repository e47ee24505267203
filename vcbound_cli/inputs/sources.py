"""Where cases come from. They are served a page at a time, so that memory stays flat."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from .case import FIELDS, Inputs
from .quantities import MAX_ROWS, Axis


class Batch(NamedTuple):
    """Cases that give the same inputs. A file's rows may also name a method and a side."""

    cases: Array  # Their numbers in the source.
    inputs: Inputs
    method: str | None = None
    side: str | None = None
    parts: Real = 1  # Among how many statements each case's epsilon is divided.

    def without(self, rows: Array) -> Batch:
        keep = np.delete(np.arange(self.cases.size), rows)
        parts = np.broadcast_to(self.parts, self.cases.shape)[keep]
        return self._replace(cases=self.cases[keep], inputs=take(self.inputs, keep), parts=parts)


class Page:
    """Consecutive cases. A file's page also knows their rows and their other cells."""

    def __init__(self, batches: list[Batch], size: int) -> None:
        self.batches, self.size = batches, size

    def blame(self, case: int, error: FieldError) -> FieldError:
        """Return the error with the place that the case came from."""
        return error

    def reject(self, cases: Array, error: FieldError) -> None:
        """Report some cases as bad input. If this returns, the other cases are answered."""
        raise error

    def close(self) -> None:
        """Finish the page, once every case has been answered or rejected."""

    def passed(self, cases: Array) -> dict[str, Array]:
        """Return the user's cells that pass through to the output, by the title of their column."""
        return {}

    def was_post_hoc(self, cases: Array) -> Array:
        """Return which cases hold a parameter that an earlier run tuned on the data."""
        return np.zeros(cases.size, bool)

    def had_no_examples(self, cases: Array) -> Array:
        """Return which cases stand in for a stored statement about no examples."""
        return np.zeros(cases.size, bool)


class Source(ABC):
    """A grid, a program's arrays or a file: anything that yields cases."""

    given: Collection[str]  # The fields that the user gave for all cases.
    varying: Collection[str] = ()  # The inputs that may differ from case to case.
    names_methods = False

    @property
    def fields(self) -> set[str]:
        """The inputs that any case may give."""
        return {*self.given, *self.varying}

    def locate(self, remark: FieldError) -> InputError | None:
        """Add to a note on an input the place that gave it. Return None to drop the note."""
        return remark

    def first_page(self, largest: int) -> int:
        """Return the size of the first page: small, so that a reader such as `head` starts soon."""
        return min(4, largest)

    @abstractmethod
    def pages(self, sizes: Iterable[int]) -> Iterator[Page]:
        """Yield the cases in pages of about these sizes."""

    @abstractmethod
    def extremes(self) -> Iterator[Inputs]:
        """Yield a few cases that are bad input if any case is, to check before any output."""

    def check_size(self, rows_per_case: int) -> None:
        """Refuse too many rows, if their number is known."""
        return


class Indexed(Source):
    """Cases that are known in advance, and all give the same inputs."""

    size: int

    @abstractmethod
    def at(self, index: Array) -> dict[str, Array]:
        """Return the inputs of the cases with these numbers."""

    def first_page(self, largest: int) -> int:
        """Keep the cases together if one page holds them all."""
        return largest if self.size <= largest else super().first_page(largest)

    def pages(self, sizes: Iterable[int]) -> Iterator[Page]:
        start = 0
        for size in sizes:
            if start >= self.size:
                return
            cases = np.arange(start, min(start := start + size, self.size))
            yield Page([Batch(cases, self.at(cases))], cases.size)


class Arrays(Indexed):
    """A program's values, broadcast together."""

    def __init__(self, values: Mapping[str, object]) -> None:
        arrays = {name: FIELDS[name].array(value) for name, value in values.items()}
        try:
            self.shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            shapes = (f"{name} {a.shape}" for name, a in arrays.items() if not FIELDS[name].is_word)
            raise InputError(f"the shapes do not broadcast together: {', '.join(shapes)}") from None
        if 0 in self.shape:
            raise InputError("an input is an empty array")
        self.flat = {name: np.broadcast_to(a, self.shape).ravel() for name, a in arrays.items()}
        self.given, self.size = list(arrays), math.prod(self.shape)

    def at(self, index: Array) -> dict[str, Array]:
        return take(self.flat, index)

    def extremes(self) -> Iterator[Inputs]:
        return iter(())  # Nothing is handed back before every case is answered.


class Grid(Indexed):
    """The product of some axes. The last varies fastest."""

    def __init__(self, axes: Mapping[str, Axis]) -> None:
        self.axes = {name: axes[name] for name in FIELDS if name in axes}
        self.given, self.size = list(self.axes), math.prod(a.size for a in self.axes.values())
        self.varying = [name for name, axis in self.axes.items() if axis.size > 1]
        self.log_inputs = [name for name, axis in self.axes.items() if axis.log]

    def check_size(self, rows_per_case: int) -> None:
        if self.size * rows_per_case > MAX_ROWS:
            sizes = " x ".join(f"{self.axes[name].size} {name}" for name in self.varying)
            raise InputError(
                f"{sizes} x {rows_per_case} methods makes {self.size * rows_per_case:,} rows: "
                f"a sweep has at most {MAX_ROWS:,}"
            )

    def at(self, index: Array) -> dict[str, Array]:
        inputs = {}
        for name, axis in reversed(self.axes.items()):
            index, place = np.divmod(index, axis.size)
            inputs[name] = axis.at(place)
        return inputs

    def extremes(self) -> Iterator[Inputs]:
        axes = {}
        for name, axis in self.axes.items():
            if axis.size == 1 or (name in ("N", "m") and "m" in self.axes):
                axes[name] = axis  # The extremes do not show whether N divides m.
            else:
                ends = axis.ends()
                axes[name] = Axis.of(ends if ends.dtype == object else np.sort(ends)[[0, -1]])
        return (page.batches[0].inputs for page in Grid(axes).pages(repeat(16384)))
