"""Directed rounding.

Throughout the package a float stands for the shortest decimal that reads back as it: 0.07 means
7/100. That lets an exact answer such as 0.846 print as itself.
"""

from __future__ import annotations

import math
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction

import numpy as np

from .arrays import Array, Real

# More than the relative rounding error of any formula, and far less than the accuracy of 1e-11
# that the documentation promises.
SLACK = 5e-13
MAX_DIGITS = 15
_EXACT_POWERS = np.array([float(10**i) for i in range(23)])


def pad_up(x: Real) -> Real:
    """Raise a computed non-negative value by more than its rounding error."""
    return x * (1 + SLACK)


def pad_down(x: Real) -> Real:
    """Lower a computed non-negative value by more than its rounding error."""
    return x * (1 - SLACK)


def divide_up(count: Array, total: Array) -> Array:
    """Return count / total for whole numbers, rounded so that its decimal is never too small."""
    quotients = (count / total).tolist()
    for i, (top, bottom) in enumerate(zip(count.tolist(), total.tolist(), strict=True)):
        if Fraction(Decimal(repr(quotients[i]))) < Fraction(int(top), int(bottom)):
            quotients[i] = math.nextafter(quotients[i], math.inf)
    return np.array(quotients)


def round_up(x: Array, digits: int) -> Array:
    """Round up to a number of significant digits. NaN stays NaN."""
    # `decimal` does this one number at a time, which would take most of a sweep's time.
    is_finite_nonzero = np.isfinite(x) & (x != 0)
    size = np.where(is_finite_nonzero, np.abs(x), 1)
    places = digits - 1 - np.floor(np.log10(size)).astype(np.int64)
    scale = _EXACT_POWERS[np.clip(places, 0, 22)]
    nearest = np.rint(x * scale)
    result = (nearest + (nearest / scale < x)) / scale
    # Decimal takes over where the power of ten is not exact, or log10 rounded across one.
    needs_decimal = (places < 0) | (places > 22) | (size * scale < _EXACT_POWERS[digits - 1])
    context = Context(digits, ROUND_CEILING, -999, 999, traps=[])
    for i in np.flatnonzero(is_finite_nonzero & needs_decimal):
        result[i] = float(context.create_decimal(repr(float(x[i]))))
    return result


def round_down(x: Array, digits: int) -> Array:
    """Round down to a number of significant digits."""
    return 0.0 - round_up(-x, digits)


def floor_and_ceiling(rate: Array, n: Array) -> tuple[Array, Array]:
    """Return the floor and the ceiling of rate * n, taking the rate as the number that was typed.

    So 0.07 * 100 gives exactly 7, and 44/569 * 569 exactly 44.
    """
    nearest = np.rint(rate * n)
    side = np.sign(rate - nearest / n)
    # A short decimal can share its float with a different fraction j/n. Integers settle it: the
    # two products wrap around in 64 bits, but their small difference comes out exact.
    units = np.rint(rate * 1e10)
    exact = units.astype(np.int64) * n.astype(np.int64) - nearest.astype(np.int64) * 10**10
    side = np.where(units / 1e10 == rate, np.sign(exact), side)
    return nearest - (side < 0), nearest + (side > 0)


def error_counts(rate: Array, n: Array) -> tuple[Array, Array]:
    """Return the floor and the ceiling of rate * n, ignoring floating-point noise in the rate.

    A rate such as 1 - 0.985, or a 32-bit float, misses a whole count very slightly. Both results
    are then that count.
    """
    nearest = np.rint(rate * n)
    noise = np.abs(rate - nearest / n) < np.minimum(1e-7, 0.01 / n) * (1 - 1e-6)
    down, up = floor_and_ceiling(rate, n)
    return np.where(noise, nearest, down), np.where(noise, nearest, up)


def log_decimal(x: Array) -> Array:
    """Return ln of the decimal that each float stands for.

    Near 1, the tiny gap between a float and its decimal would change the logarithm visibly.
    """
    result = np.log(x)
    near_one = np.abs(x - 1) < 0.1
    if near_one.any():
        values, index = np.unique(x[near_one], return_inverse=True)
        exact = [math.log1p(Fraction(repr(value)) - 1) for value in values.tolist()]
        result[near_one] = np.array(exact)[index]
    return result
