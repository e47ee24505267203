"""Lists and ranges of values: `5,10`, `0:0.3:0.05` and `1e3:1e6:log20`.

A range is never written out. Its values are made on demand, so a long one takes no memory.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import Array
from ..numerics.rounding import round_up
from .quantities import MAX_ROWS, Quantity, log_class_size

_LOG_STEP = r"log([0-9]{1,30})"
_TOO_LONG = "has more than 1e8 values, the limit of a sweep"


class _Run(NamedTuple):
    length: int
    at: Callable[[Array], Array]


class Axis:
    """The values of one option, in order."""

    def __init__(self, runs: Sequence[_Run], *, log: bool = False) -> None:
        self.runs = [run for run in runs if run.length]
        self.log = log
        self.size = sum(run.length for run in runs)

    @classmethod
    def of(cls, values: Array) -> Axis:
        return cls([_Run(values.size, values.__getitem__)])

    def at(self, index: Array) -> Array:
        result, start = None, 0
        for run in self.runs:
            inside = (index >= start) & (index < start + run.length)
            values = run.at(index[inside] - start)
            if result is None:
                result = np.empty(index.size, values.dtype)
            result[inside] = values
            start += run.length
        assert result is not None
        return result

    def as_text(self, prefix: str = "") -> Axis:
        def texts(run: _Run) -> _Run:
            return _Run(run.length, lambda i: prefix + run.at(i).astype(str).astype(object))

        return Axis(list(map(texts, self.runs)), log=self.log)

    def values(self) -> Array:
        return self.at(np.arange(self.size))

    def ends(self) -> Array:
        """Return the ends of each range, which include the least and the greatest value."""
        return np.concatenate([run.at(np.array([0, run.length - 1])) for run in self.runs])


def _linear(quantity: Quantity, text: str, parts: list[str]) -> _Run:
    rule = "needs a step above 0, or logN for N log-spaced values"
    try:
        ratios = [quantity.exact(part) for part in parts]
    except FieldError:
        kind = "whole " if quantity.kind == "count" else ""
        raise FieldError(quantity.name, text, rule.replace("a step", f"a {kind}step")) from None
    unit = math.lcm(*(ratio.denominator for ratio in ratios))
    start, stop, step = (int(ratio * unit) for ratio in ratios)
    if step <= 0:
        raise FieldError(quantity.name, text, rule)
    if stop < start:
        raise FieldError(quantity.name, text, "is empty: its end is below its start")
    length = (stop - start) // step + 1
    step = step if length > 1 else 0
    if quantity.kind == "count":
        return _Run(length, lambda i: start + step * i.astype(np.int64))
    if max(stop, unit) < 2**53:
        return _Run(length, lambda i: (start + step * i.astype(np.int64)) / unit)
    return _Run(length, lambda i: np.array([(start + step * n) / unit for n in i.tolist()], float))


def _logarithmic(quantity: Quantity, text: str, start: float, stop: float, n: int) -> list[_Run]:
    if start <= 0 or n < 2:
        rule = "a log range needs a start above 0 and at least 2 values"
        raise FieldError(quantity.name, text, rule)
    if n > MAX_ROWS:
        raise FieldError(quantity.name, text, _TOO_LONG)
    if start == stop:
        return [_Run(1, np.array([start], quantity.dtype).__getitem__)]
    step = (math.log(stop) - math.log(start)) / (n - 1)

    def at(i: Array) -> Array:
        x = np.exp(math.log(start) + step * i)
        x = np.rint(x) if quantity.kind == "count" else round_up(x * (1 - 1e-12), 10)
        inner: Array = np.clip(x.astype(quantity.dtype), start, stop)
        return np.where(i == 0, start, np.where(i == n - 1, stop, inner))

    if quantity.kind != "count":
        return [_Run(n, at)]
    # Whole values would repeat while they lie less than 1 apart: count up by ones that far.
    dense = min(max(math.ceil(-math.log(start * math.expm1(step)) / step), 0), n - 1)
    ones = int(at(np.array([dense]))[0] - start)
    return [_Run(ones, lambda i: start + i), _Run(n - dense, lambda i: at(i + dense))]


def parse_axis(quantity: Quantity, text: str) -> Axis:
    """Parse numbers and ranges that commas separate."""
    runs: list[_Run] = []
    log = False
    for item in text.split(","):
        parts = [part.strip() for part in item.split(":")]
        if len(parts) == 1:
            runs.append(_Run(1, np.array([quantity.parse(item)], quantity.dtype).__getitem__))
            continue
        if len(parts) == 2 and quantity.kind == "count":
            parts.append("1")
        if len(parts) != 3:
            raise FieldError(quantity.name, item, "a range is START:END:STEP or START:END:logN")
        start, stop = quantity.parse(parts[0]), quantity.parse(parts[1])
        if stop < start:
            raise FieldError(quantity.name, item, "is empty: its end is below its start")
        if match := re.fullmatch(_LOG_STEP, parts[2]):
            runs += _logarithmic(quantity, item, start, stop, int(match[1]))
            log = True
        else:
            runs.append(_linear(quantity, item, parts))
    axis = Axis(runs, log=log)
    if axis.size > MAX_ROWS:
        raise FieldError(quantity.name, text, _TOO_LONG)
    return axis


def parse_class_sizes(text: str) -> Axis:
    """Parse a list of class sizes. They stay text, as no number type holds 2^100000."""
    rule = "the ends of a range must be whole numbers from 1 to 1e18; list larger sizes"
    ends = Quantity("class_size", "count", 1, 10**18, rule)
    runs, log = [], False
    for item in text.split(","):
        if ":" in item:
            axis = parse_axis(ends, item)
            runs += axis.as_text().runs
            log |= axis.log
        else:
            log_class_size(item)
            runs.append(_Run(1, np.array([item.strip()], object).__getitem__))
    return Axis(runs, log=log)
