"""Quick bounds on a hypergeometric tail, which decide most comparisons without summing it.

The tail is a point mass times R = t(0) + t(1) + ..., where t(0) = 1 and
t(i+1) (b+1+i) (c+1+i) = t(i) (a-i) (d-i). Summing that identity against the falling powers of i
gives a recurrence for the factorial moments of t, and so a continued fraction:

    R = bc / (D + x(1)),    D = bc - ad,    T = a + b + c + d,
    x(k) = k (a-k+1) (d-k+1) (T-k+1) / (D + k (T+a+d-2k+1) + x(k+1)).

The fraction ends where a numerator is 0. For D > 0 no term is negative, so cutting it off at
two successive depths encloses R. The further out the tail, the faster the two values converge.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array

# Times the table's total, this exceeds the rounding errors here and in `hypergeometric_tail`.
_ERROR_PER_ITEM = 2e-13


def _x_log_x(x: Array) -> Array:
    result = np.log(x)
    result *= x
    return result


def log_mass_bounds(a: Array, b: Array, c: Array, d: Array, log_ways: Array) -> tuple[Array, Array]:
    """Return a lower bound on ln P(X = a), and the most by which the true value can exceed it.

    `log_ways` is ln C(a + b, a). With x = n + 1/2, ln n! is x ln x - x + ln sqrt(2 pi) plus a
    remainder that is concave and rises from above -1/(24x) to 0.
    """
    c, d = c + 0.5, d + 0.5
    left = c + d
    width = left / (c * d)
    width *= 1 / 24
    left -= 0.5
    total = left + (a + b)
    low = _x_log_x(c + a)
    low -= _x_log_x(c)
    low += _x_log_x(d + b)
    low -= _x_log_x(d)
    low -= _x_log_x(total)
    low += _x_log_x(left)
    low += log_ways
    total *= _ERROR_PER_ITEM
    total += 1e-9
    low -= total
    width += total
    width += total
    return low, width


def _two_levels(a: Array, d: Array, total: Array, determinant: Array) -> tuple[Array, Array]:
    """Return a lower and an upper bound on x(1), from two levels of the continued fraction.

    This takes few operations, since x(2) is at most twice the upper bound on x(1).
    """
    top = a * d
    top *= total
    bottom = determinant + total
    bottom += d
    bottom += a - 1
    upper = top / bottom
    bottom += upper
    bottom += upper
    top /= bottom
    return top, upper


def _many_levels(a: Array, d: Array, total: Array, determinant: Array, depth: int) -> Array:
    """Return a lower and an upper bound on x(1), from an even number of levels."""
    k = np.minimum(np.arange(depth, 0.0, -1).reshape(-1, *[1] * d.ndim), np.minimum(a, d) + 1)
    tops = k * (a + 1 - k) * (d + 1 - k) * (total + 1 - k)
    bottoms = determinant + k * (total + a + d + 1 - 2 * k)
    x = np.array([0, np.inf]).reshape(2, *[1] * d.ndim)
    for top, bottom in zip(tops, bottoms, strict=True):
        x = top / (bottom + x)
    return x


def log_tail_bounds(
    a: Array, b: Array, c: Array, d: Array, log_ways: Array, depth: int = 2
) -> tuple[Array, Array]:
    """Return a lower and an upper bound on ln P(X <= a) as `hypergeometric_tail` computes it.

    The bounds are infinite unless a is below the mean. `log_ways` is ln C(a + b, a), and `depth` is
    an even number of levels of the continued fraction. The other arguments broadcast to the shape
    of c and d.
    """
    low, high = log_mass_bounds(a, b, c, d, log_ways)
    cross = b * c
    determinant = cross - a * d
    unbounded = determinant <= 1e-6 * cross  # Cancellation would spoil a smaller D.
    if any_unbounded := unbounded.any():
        cross[unbounded] = determinant[unbounded] = 1
    total = c + d
    total += a + b
    if depth == 2:
        lower, upper = _two_levels(a, d, total, determinant)
    else:
        lower, upper = _many_levels(a, d, total, determinant, depth)
    upper += determinant
    lower += determinant
    cross /= upper
    low += np.log(cross)
    upper /= lower
    high += upper  # ln y <= y - 1
    high += low
    high -= 1
    if any_unbounded:
        low[unbounded], high[unbounded] = -np.inf, np.inf
    return low, high
