"""How a number may be written, alone or in lists and ranges, and the limits that it must keep.

A list is `5,10`, and a range `0:0.3:0.05` or `1e3:1e6:log20`. A range is never written out: its
values are made on demand, so a long one takes no memory.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import FieldError, require
from ..numerics.arrays import Array
from ..numerics.rounding import round_up

MAX_SAMPLES = 10**12
MAX_K = 10**6
MAX_ROWS = 10**8
DEFAULT_EPSILON = 0.05
MAX_SINGLE_EPSILON = 0.5

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_DECIMAL = re.compile(
    rf"[+-]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?[0-9]{{1,4}})?"
)
_SHORT_RATE = re.compile(r"0\.[0-9]{1,15}")
_POWER = r"([0-9]{1,18}|e)(?:\^|\*\*)([0-9]{1,13}(?:\.[0-9]{1,18})?)"
_SCIENTIFIC = r"([0-9]{1,18}(?:\.[0-9]{1,18})?)[eE]\+?([0-9]{3,13})"
_LOG_STEP = r"log([0-9]{1,30})"
_TOO_LONG = "has more than 1e8 values, the limit of a sweep"
_LONGEST = 400


def read_decimal(text: str) -> Fraction | None:
    """Return the exact value of a decimal numeral, or None if the text is not one."""
    return Fraction(Decimal(text)) if len(text) <= _LONGEST and _DECIMAL.fullmatch(text) else None


def _read_ratio(text: str) -> Fraction | None:
    """Return the exact value of a decimal, a percentage or a fraction."""
    top, slash, bottom = (text[:-1] + "/100" if text.endswith("%") else text).partition("/")
    upper, lower = read_decimal(top.strip()), read_decimal(bottom.strip() if slash else "1")
    return None if upper is None or lower is None or lower <= 0 else upper / lower


def unmasked(name: str, values: object) -> Array:
    """Return the values as an array, refusing any that are masked."""
    if type(values) is np.ndarray:  # Spares a command the import of numpy.ma.
        return values
    array: Array = np.ma.asarray(values)
    if np.ma.is_masked(array):
        raise FieldError(name, None, "has masked values; fill them in or leave them out")
    return np.asarray(array)


class Quantity(NamedTuple):
    """A numeric input. `low` and `high` are both allowed."""

    name: str
    kind: Literal["count", "rate", "real"]
    low: float
    high: float
    rule: str

    @property
    def dtype(self) -> type:
        return np.int64 if self.kind == "count" else np.float64

    def exact(self, text: str) -> Fraction:
        """Return the text's exact value, of the right kind but perhaps out of range."""
        ratio = (_read_ratio if self.kind == "rate" else read_decimal)(text.strip())
        if ratio is None or (self.kind == "count" and ratio.denominator != 1):
            raise FieldError(self.name, text, self.rule)
        return ratio

    def parse(self, text: str) -> Any:
        """Return the value of one number as typed: an int for a count, else a float."""
        if self.kind == "count":
            plain = len(text) < 19 and text.isascii() and text.isdigit()
            value: float = int(text) if plain else int(self.exact(text))
        elif _SHORT_RATE.fullmatch(text):
            value = float(text)
        else:
            value = self._nearest_float(text)
        if not self.low <= value <= self.high:
            raise FieldError(self.name, text, self.rule)
        return value

    def _nearest_float(self, text: str) -> float:
        exact = self.exact(text)
        if abs(exact) > 10**308:
            return math.inf
        value = float(exact)
        # Digits beyond a float's must not vanish: 1.00000000000000000001 is more than 1.
        is_short = "/" not in text and float(f"{value:.10g}") == value
        if is_short and (surplus := exact - Fraction(repr(value))):
            return math.nextafter(value, math.inf if surplus > 0 else -math.inf)
        return value

    def check(self, values: object) -> Array:
        """Check numbers or texts from a program, and return an array of this quantity's type."""
        array = unmasked(self.name, values)
        if array.dtype.kind not in "iuf":
            parsed = [self.parse(str(value)) for value in array.flat]
            return np.array(parsed, self.dtype).reshape(array.shape)
        if array.dtype.kind == "f":
            # A narrow float stands for its own shortest decimal: float32(0.07) is 0.07.
            is_decimal = array.itemsize < 8 and self.kind != "count"
            array = (array.astype(str) if is_decimal else array).astype(np.float64)
        valid = (array >= self.low) & (array <= self.high)
        if self.kind == "count":
            valid &= array == np.floor(array)
        require(valid, self.name, array, self.rule)
        return array.astype(self.dtype)


def count(low: int, high: int, name: str = "") -> Quantity:
    shown = f"1e{len(str(high)) - 1}" if high >= 10**6 else high
    return Quantity(name, "count", low, high, f"must be a whole number from {low} to {shown}")


def share(name: str = "") -> Quantity:
    return Quantity(name, "rate", 0, 1, "must be a rate from 0 to 1, such as 0.2, 20% or 44/569")


def probability(name: str = "") -> Quantity:
    rule = "must be above 0 (at least 1e-300) and below 1"
    return Quantity(name, "rate", 1e-300, math.nextafter(1, 0), rule)


def real(low: float = 0, high: float = 1e12, rule: str = "") -> Quantity:
    return Quantity("", "real", low, high, rule or "must be a number from 0 to 1e12")


def refuse_confidence(epsilon: float) -> float:
    """Return an epsilon that was given by itself. One above 1/2 is surely meant as a confidence."""
    if epsilon > MAX_SINGLE_EPSILON:
        rule = (
            "is the probability of failure, and must be at most 0.5; for a confidence of "
            f"{epsilon}, give {float(1 - Fraction(str(epsilon)))}"
        )
        raise FieldError("epsilon", epsilon, rule)
    return epsilon


def log_class_size(text: str) -> float:
    """Return ln H for a number of rules such as 1e40, 2^100.5 or e^5000, without forming H."""
    text = text.strip()
    if (match := re.fullmatch(_POWER, text)) and match[1].strip("0"):
        return float(match[2]) * (1 if match[1] == "e" else math.log(int(match[1])))
    if (match := re.fullmatch(_SCIENTIFIC, text)) and float(match[1]) > 0 and int(match[2]) > 40:
        return math.log(float(match[1])) + int(match[2]) * math.log(10)
    ratio = read_decimal(text)
    if ratio is None or ratio.denominator != 1 or ratio < 1:
        rule = "must be a whole number of at least 1, such as 500, 1e40 or 2^256"
        raise FieldError("class_size", text, rule)
    return math.log(ratio.numerator)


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
        result, start = np.empty(index.size, self.runs[0].at(index[:0]).dtype), 0
        for run in self.runs:
            inside = (index >= start) & (index < start + run.length)
            result[inside] = run.at(index[inside] - start)
            start += run.length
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
