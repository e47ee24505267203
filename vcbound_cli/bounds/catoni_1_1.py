"""Equation (1.1) of Catoni 2004, with d = T(2N) + ln(1/epsilon)."""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Real
from ..numerics.rounding import log_decimal, pad_up
from ..problem import Problem
from .method import Method, Outcome, Text, Tuning
from .targets import RISK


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


def _compute(problem: Problem) -> Outcome:
    d = problem.d(problem.N)
    if "zeta" in problem.fixed:
        zeta, log_zeta = problem.fixed["zeta"], log_decimal(problem.fixed["zeta"])
    else:  # A tuned zeta is near 1 only where d dwarfs the error of its logarithm.
        log_zeta = np.log(zeta := best_zeta(problem.N, d))
    margin = equation_1_1(problem.N, problem.r, d, zeta, log_zeta)
    return Outcome(pad_up(problem.r + margin), {"zeta": zeta})


EQUATION_1_1 = Method(
    "catoni-1.1",
    "inductive",
    RISK,
    "iid",
    compute=_compute,
    tuning=Tuning(extras=("zeta",)),
    text=Text(
        summary="an earlier PAC-Bayesian bound, at its best for r near 0",
        formula="R <= r + (zeta x/N)(1 + sqrt(1 + 4Nr/(zeta x))), "
        "x = T(2N) + ln(ln(2 zeta N)/(epsilon ln zeta))",
        source="Catoni 2004, equation (1.1)",
        cites=("catoni2004",),
        caveat="The paper gives no range for zeta. vcbound keeps it in (1, 2].",
        terms=lambda w: {"x": _zeta_complexity(w.N, w.d, np.log(w.used["zeta"]))},
    ),
)
