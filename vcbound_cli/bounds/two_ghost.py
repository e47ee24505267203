"""The two-ghost bound on the risk, for examples that are independent but need not be identical.

Derived for this project; docs/mathematics/two-ghost.md has the proof.
"""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Array
from ..numerics.inverses import kl_gap
from ..problem import Problem
from .method import Method, Outcome, Working
from .rate_lines import RATES_FORMULA, Rates, least_line, winning_rate

_LINES_PER_BLOCK = 8192


def _least_log_gap(constant: Array | float, linear: Array, v: Array, a: Array) -> Array:
    """The minimum of ln g(y) - ay over y in [0, 1], where g(y) = 1 + constant + linear y + vy^2.

    The derivative has the sign of g' - ag = -avy^2 + By - C, so the function falls up to the
    smaller root of that quadratic, rises to the larger root, and then falls again.
    """
    B, C = 2 * v - a * linear, (a - linear) + a * constant
    far = B + np.sqrt(np.maximum(B * B - 4 * a * v * C, 0))
    # If `far` is not positive, then no root is positive, and the minimum is at an end.
    y = np.clip(2 * C / np.where(far > 0, far, np.inf), 0, 1)
    inside = np.log1p(constant + y * (linear + v * y)) - a * y
    return np.asarray(np.minimum(inside, np.log1p(constant + linear + v) - a))


def offsets(u: Array, v: Array, a: Array) -> tuple[Array, Array]:
    """b0 and b1, the minima over y in [0, 1] of ln g0(y) - ay and of ln g1(y) - ay.

    g0(y) = 1 + uy + vy^2 and g1(y) = 1 - u + (u - v)y + vy^2.
    """
    return _least_log_gap(0.0, u, v, a), _least_log_gap(-u, u - v, v, a)


def line(x: Array, u: Array, v: Array, a: Array) -> tuple[Array, Array]:
    """The intercept and the slope of R <= [x - (1 - r) b0 - r b1]/a, where x = (T(3N) + D)/N.

    The theorem needs 0 <= u < 1, 0 <= v <= 2 - u and a > 0. Other constants give the line R <= 1.
    """
    valid = (u >= 0) & (u < 1) & (v >= 0) & (v <= 2 - u) & (a > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        b0, b1 = offsets(u, v, a)
        return np.where(valid, (x - b0) / a, 1), np.where(valid, (b0 - b1) / a, 0)


def tuned_constants(q: Array, x: Array) -> tuple[Array, Array, Array]:
    """u, v and a for a line that is to be tight at the training error q."""
    gap = kl_gap(q, x)
    p = q + gap
    s = gap / (p * np.maximum(1 - p, 2 * gap))  # min((p - q)/(p(1 - p)), 1/(2p))
    u = s - s * s * p
    v = np.minimum(s * s, 2 - u)
    g0, g1 = 1 + p * (u + v * p), 1 - u + p * (u - v + v * p)
    return u, v, q * (u - v + 2 * v * p) / g1 + (1 - q) * (u + 2 * v * p) / g0


def _budget(problem: Problem, rates: Rates) -> Array:
    """x = (T(3N) + D)/N."""
    N = problem.N[rates.case]
    return (problem.complexity.log_growth(3 * N, rates.case) + rates.D) / N


def _lines(problem: Problem, rates: Rates) -> tuple[Array, Array]:
    x = _budget(problem, rates)
    return line(x, *tuned_constants(rates.q, x))


def _terms(working: Working) -> dict[str, float]:
    rate = winning_rate(working.problem, _lines)
    x = _budget(working.problem, rate)
    u, v, a = tuned_constants(rate.q, x)
    b0, b1 = offsets(u, v, a)
    values = {"h*": rate.h_star, "q": rate.q, "D": rate.D, "x": x}
    values |= {"u": u, "v": v, "a": a, "b0": b0, "b1": b1}
    return {"T(3N)": working.T(3 * working.N)} | {name: float(y[0]) for name, y in values.items()}


TWO_GHOST = Method(
    "two-ghost",
    lambda problem: Outcome(least_line(problem, _lines, _LINES_PER_BLOCK)),
    summary="two ghost points for each example; the examples need only be independent",
    formula="R <= the least of [x - (1-r) b0 - r b1]/a, x = (T(3N) + D)/N, where b0 and b1 are the "
    "minima over y in [0, 1] of ln(1 + uy + vy^2) - ay and ln(1 - u + (u-v)y + vy^2) - ay, and u, "
    f"v and a are tuned for the rate q. {RATES_FORMULA}",
    source="proof in docs/mathematics/two-ghost.md",
    terms=_terms,
    assumes="independent",
    monotone=False,
    entropy="annealed",
)
