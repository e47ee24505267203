"""How a number may be written, and the range that it must lie in."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import FieldError, require
from ..numerics.arrays import Array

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


def refuse_confidence(epsilon: float) -> float:
    """Return an epsilon that was given by itself. One above 1/2 is surely meant as a confidence."""
    if epsilon > MAX_SINGLE_EPSILON:
        rule = (
            "is the probability of failure, and must be at most 0.5; for a confidence of "
            f"{epsilon}, give {float(1 - Fraction(str(epsilon)))}"
        )
        raise FieldError("epsilon", epsilon, rule)
    return epsilon


def in_nats(name: str = "") -> Quantity:
    return Quantity(name, "real", 0, 1e12, "must be a number from 0 to 1e12")


def real(low: float, high: float, rule: str) -> Quantity:
    return Quantity("", "real", low, high, rule)


_POWER = r"([0-9]{1,18}|e)(?:\^|\*\*)([0-9]{1,13}(?:\.[0-9]{1,18})?)"
_SCIENTIFIC = r"([0-9]{1,18}(?:\.[0-9]{1,18})?)[eE]\+?([0-9]{3,13})"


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
