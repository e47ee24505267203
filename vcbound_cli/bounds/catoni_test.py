"""Sections 1 to 3 of Catoni, "Improved Vapnik Cervonenkis bounds" (2004).

A theorem returns its margin (the bound minus r) before the 1/2 condition and the clip to 1, which
is what a search over k needs. d = T((k+1)N) + ln(1/epsilon), and kappa = 1 + 1/k. The theorems
bound the test error; equation (1.1) bounds the risk, and has k = 1.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from ..numerics.rounding import log_decimal, pad_up
from ..problem import Problem
from .method import TEST_ERROR, Method, Outcome
from .tuning import shadowed


def phi(p: Real) -> Real:
    """The largest variance of a coin whose bias is at most p."""
    q = np.minimum(p, 0.5)
    return q * (1 - q)


def wilson(N: Real, r: Real, x: Real) -> Real:
    """W(x) - r, where W(x) is the larger root R of (R - r)^2 = 2x R(1 - R)/N."""
    return larger_root(N + 2 * x, 2 * x * (1 - 2 * r), 2 * x * r * (1 - r))


def theorem_2_1(N: Real, r: Real, d: Real, k: Real) -> Real:
    return d / N + np.sqrt(2 * (1 + 1 / k) * d * r / N + (d / N) ** 2)


def theorem_3_1(N: Real, r: Real, d: Real, k: Real = 1) -> Real:
    return larger_root(N, 2 * d * (1 - 2 * r), 4 * d * r * (1 - r))


def theorem_3_4(N: Real, r: Real, d: Real, k: Real) -> Real:
    return (1 + 1 / k) * wilson(N, r, d)


# The entry of a bound that comes from a shadow sample, and is about the error on that sample.
transductive = partial(
    Method, family="transductive", target=TEST_ERROR, entropy="observed", cites=("catoni2004",)
)
THEOREM_2_1 = transductive(
    "catoni-2.1",
    shadowed(theorem_2_1),
    summary="the basic bound with a shadow sample of any ratio k",
    formula="r2 <= r + d/N + sqrt(2 kappa d r/N + d^2/N^2)",
    source="Catoni 2004, Theorem 2.1",
    assumes="independent",
    shadow="ratio",
)
THEOREM_3_1 = transductive(
    "catoni-3.1",
    shadowed(theorem_3_1, equal_sizes=True),
    summary="a finer variance term, for iid data and k = 1",
    formula="r2 <= r + (d/N)(1 - 2r) + sqrt(4d r(1-r)/N + (d/N)^2 (1 - 2r)^2)",
    source="Catoni 2004, Theorem 3.1",
    shadow="one",
)
THEOREM_3_4 = transductive(
    "catoni-3.4",
    shadowed(theorem_3_4),
    summary="a finer variance term, for any k",
    formula="r2 <= r + kappa (W(d) - r)",
    source="Catoni 2004, Theorem 3.4",
    caveat="The paper prints the factor 1 + 2d/N where its inverse is meant.",
    terms=lambda w: {"W(x)": w.r + wilson(w.N, w.r, w.d), "x": w.d},
    assumes="independent",
    below_half=True,
    shadow="ratio",
)


def _zeta_complexity(N: Real, d: Real, log_zeta: Real) -> Real:
    return d + np.log1p(np.log(2 * N) / log_zeta)


def equation_1_1(N: Real, r: Real, d: Real, zeta: Real, log_zeta: Real) -> Real:
    y = zeta * _zeta_complexity(N, d, log_zeta)
    return y / N * (1 + np.sqrt(1 + 4 * N * r / y))


def best_zeta(N: Real, d: Real) -> Real:
    """The bound rises with zeta x whatever r is. This iterates to where that product is flat."""
    u = np.log(2)
    for _ in range(30):
        u = np.minimum(1 / (_zeta_complexity(N, d, u) + 1 / (np.log(2 * N) + u)), np.log(2))
    return np.clip(np.exp(u), np.nextafter(1, 2), 2)


def _at_zeta(problem: Problem) -> Outcome:
    d = problem.d(problem.N)
    if "zeta" in problem.fixed:
        zeta, log_zeta = problem.fixed["zeta"], log_decimal(problem.fixed["zeta"])
    else:  # A tuned zeta is near 1 only where d dwarfs the error of its logarithm.
        log_zeta = np.log(zeta := best_zeta(problem.N, d))
    margin = equation_1_1(problem.N, problem.r, d, zeta, log_zeta)
    return Outcome(pad_up(problem.r + margin), {"zeta": zeta})


EQUATION_1_1 = Method(
    "catoni-1.1",
    _at_zeta,
    summary="an earlier PAC-Bayesian bound, at its best for r near 0",
    formula="R <= r + (zeta x/N)(1 + sqrt(1 + 4Nr/(zeta x))), "
    "x = T(2N) + ln(ln(2 zeta N)/(epsilon ln zeta))",
    source="Catoni 2004, equation (1.1)",
    cites=("catoni2004",),
    caveat="The paper gives no range for zeta. vcbound keeps it in (1, 2].",
    terms=lambda w: {"x": _zeta_complexity(w.N, w.d, np.log(w.used["zeta"]))},
    extras=("zeta",),
)
