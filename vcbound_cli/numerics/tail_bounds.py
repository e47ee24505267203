"""Quick bounds on a hypergeometric tail, which settle most comparisons without its series.

The tail is a point mass times R = t(0) + t(1) + ..., where t(0) = 1 and
t(i+1) (b+1+i) (c+1+i) = t(i) (a-i) (d-i). Summing that identity against the falling powers of i
gives a recurrence for the factorial moments of t, and so a continued fraction:

    R = bc / (D + x(1)),    D = bc - ad,    T = a + b + c + d,
    x(k) = k (a-k+1) (d-k+1) (T-k+1) / (D + k (T+a+d-2k+1) + x(k+1)).

It ends where a numerator is 0. For D > 0 no term is negative, so that cutting it off at two
successive depths encloses R. The further out the tail, the faster the two close in.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array

# Per item of the table: above the rounding error here plus that of `hypergeometric_tail`.
_ROUNDING = 2e-13


def _x_log_x(x: Array) -> Array:
    result = np.log(x)
    result *= x
    return result


def log_mass_bounds(a: Array, b: Array, c: Array, d: Array, ways: Array) -> tuple[Array, Array]:
    """A lower bound on ln P(X = a), and how far above it the truth can lie.

    With x = n + 1/2, ln n! is x ln x - x + ln sqrt(2 pi) plus a remainder that is concave and
    rises from above -1/(24x) to 0.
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
    low += ways
    total *= _ROUNDING
    total += 1e-9
    low -= total
    width += total
    width += total
    return low, width


def _two_levels(a: Array, d: Array, total: Array, excess: Array) -> tuple[Array, Array]:
    """x(1) from below and from above, in few operations: x(2) is at most twice the upper bound."""
    top = a * d
    top *= total
    bottom = excess + total
    bottom += d
    bottom += a - 1
    most = top / bottom
    bottom += most
    bottom += most
    top /= bottom
    return top, most


def _many_levels(a: Array, d: Array, total: Array, excess: Array, depth: int) -> Array:
    """x(1) from below and from above, for an even depth."""
    k = np.minimum(np.arange(depth, 0.0, -1).reshape(-1, *[1] * d.ndim), np.minimum(a, d) + 1)
    tops = k * (a + 1 - k) * (d + 1 - k) * (total + 1 - k)
    bottoms = excess + k * (total + a + d + 1 - 2 * k)
    x = np.array([0, np.inf]).reshape(2, *[1] * d.ndim)
    for top, bottom in zip(tops, bottoms, strict=True):
        x = top / (bottom + x)
    return x


def log_tail_bounds(
    a: Array, b: Array, c: Array, d: Array, ways: Array, depth: int = 2
) -> tuple[Array, Array]:
    """Bounds on ln P(X <= a) as `hypergeometric_tail` computes it; `ways` is ln C(a + b, a).

    They are infinite unless a is below the mean. `depth` is even. The other arguments broadcast to
    the shape of c and d.
    """
    low, high = log_mass_bounds(a, b, c, d, ways)
    cross = b * c
    excess = cross - a * d
    blind = excess <= 1e-6 * cross  # Cancellation would spoil a smaller D.
    if some_blind := blind.any():
        cross[blind] = excess[blind] = 1
    total = c + d
    total += a + b
    if depth == 2:
        least, most = _two_levels(a, d, total, excess)
    else:
        least, most = _many_levels(a, d, total, excess, depth)
    most += excess
    least += excess
    cross /= most
    low += np.log(cross)
    most /= least
    high += most  # ln y <= y - 1
    high += low
    high -= 1
    if some_blind:
        low[blind], high[blind] = -np.inf, np.inf
    return low, high
