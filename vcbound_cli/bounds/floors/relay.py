"""The relay: a class of VC dimension h whose rules hand over h times among h + 1 noisy marks.

Its fewest errors are the lowest particle of a Krawtchouk ensemble, whose law has two lower bounds
here. As in the proof, M = N + h, k = min(h, j) and y = max(h, j); `rest` is 1 - x.
"""

from __future__ import annotations

import numpy as np

from ...numerics.arrays import Array
from ...numerics.quick_tails import binomial_cdf
from ...numerics.tails import binomial_log_mass
from .search import SAFETY, Cases, highest_passing, in_groups

_LONGEST_TRACE = 2000


def _coupling(n: Array, M: Array) -> Array:
    """Return the coefficients s(n) of the recurrence, which are 0 outside 1..M."""
    return np.sqrt(np.maximum(n * (M - n + 1), 0))


def _trace(cases: Cases, h: Array) -> Array:
    """Return the floor from the mean number of particles at or below y."""
    M, k, y = cases.N + h, np.minimum(h, cases.j), np.maximum(h, cases.j)
    degrees = np.arange(k.max())[:, None, None]
    n = np.minimum(degrees, k)  # A case with a smaller k than others of its group marks time.
    following = _coupling(n + 1, M)
    back, weight = _coupling(n, M) / following, (k - n) / following

    def passes(x: Array, rest: Array) -> Array:
        scale = np.sqrt(x * rest) * following
        at_y = ((M - y) * x - y * rest + n * (rest - x)) / scale
        # The ratios phi(n + 1)/phi(n) of the Krawtchouk functions, at y and at y + 1.
        ratios = np.stack([at_y, at_y - 1 / scale], axis=1)
        with np.errstate(over="ignore", invalid="ignore"):  # Only where the result is not used.
            for degree in range(1, len(ratios)):
                ratios[degree] -= back[degree] / ratios[degree - 1]
            u, v = ratios[:, 0], ratios[:, 1]
            growth = np.concatenate([np.ones((1, *x.shape)), u * v])[:-1]
            log_first = binomial_log_mass(y, M, x, rest) + np.log((M - y) * np.sqrt(x / rest))
            products = np.exp(log_first + np.log(np.abs(growth)).cumsum(axis=0))
            terms = weight * products * np.sign(growth).cumprod(axis=0) * (x * u + rest * v)
            mean = (k + 1) * binomial_cdf(y, M, x, rest) + terms.sum(axis=0, where=degrees < k)
            is_passed = -np.expm1(-mean) > SAFETY * cases.epsilon
        is_trusted = (u > 0).all(axis=0, where=degrees < k)
        return np.where(is_trusted, is_passed, np.nan)

    return highest_passing(passes, len(cases))


def _window_width(k: Array) -> Array:
    return np.minimum(k + 1, np.ceil(3 * np.cbrt(k)) + 1)


def _window(cases: Cases, h: Array) -> Array:
    """Return the floor from Cantelli's inequality, for a sine wave over the highest degrees."""
    M, k, y = cases.N + h, np.minimum(h, cases.j), np.maximum(h, cases.j)
    width = _window_width(k)
    i = np.arange(width.max() + 2)[:, None, None]

    def wave(i: Array) -> Array:
        sine = np.sqrt(2 / (width + 1)) * np.sin(np.pi * i / (width + 1))
        return np.where((i >= 1) & (i <= width), sine, 0)

    n, e = k - width + i, wave(i)
    neighbours = _coupling(n, M) * wave(i - 1) + _coupling(n + 1, M) * wave(i + 1)

    def passes(x: Array, rest: Array) -> Array:
        g = ((M - y) * x - y * rest - 1 + n * (rest - x)) * e - np.sqrt(x * rest) * neighbours
        mean = (e * g).sum(axis=0)
        return (mean < 0) & (mean**2 > SAFETY * cases.epsilon * (g * g).sum(axis=0))

    return highest_passing(passes, len(cases))


def relay(cases: Cases, h: Array) -> Array:
    """Return the floor of the relay, for h >= 1."""
    k = np.minimum(h, cases.j)
    floors = in_groups(lambda rows: _window(cases.take(rows), h[rows]), _window_width(k) + 16)
    is_short = k <= _LONGEST_TRACE
    cases, h = cases.take(is_short), h[is_short]
    traces = in_groups(lambda rows: _trace(cases.take(rows), h[rows]), k[is_short] + 16)
    floors[is_short] = np.maximum(floors[is_short], traces)
    return floors
