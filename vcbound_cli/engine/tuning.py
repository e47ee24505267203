"""Turn a formula into a method's `compute`: choose what was left free, then evaluate."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..bounds import catoni, exact, ghost
from ..notation.quantities import MOST_K
from ..numerics.arrays import Array, Real
from ..numerics.rounding import log_decimal, pad_up
from ..numerics.search import argmin
from ..numerics.tails import LN2
from .cases import Cases
from .method import Outcome

Compute = Callable[[Cases], Outcome]
Formula = Callable[..., Real]
ALL = slice(None)


def closed_form(margin: Formula) -> Compute:
    """For a margin(N, r, T, nats) that has nothing to tune."""

    def compute(cases: Cases) -> Outcome:
        T = cases.capacity.log_growth
        return Outcome(pad_up(cases.r + margin(cases.N, cases.r, T, cases.nats)))

    return compute


def fixed_ratio(cases: Cases) -> Array:
    return (cases.fixed["m"] // cases.N.astype(np.int64)).astype(float)


def shadow_of_ratio(cases: Cases, k: Array) -> dict[str, Array]:
    """k and m = kN in integers: m may be too large for a float to hold exactly."""
    whole_k = k.astype(np.int64)
    return {"k": whole_k, "m": whole_k * cases.N.astype(np.int64)}


def _guess_ratio(cases: Cases) -> Array:
    """(1 + 1/k)^2 d is least where k = 2d / (dT/d ln n)."""
    k = np.full(cases.size, 20.0)
    for _ in range(2):
        d = cases.d(k * cases.N)
        slope = (cases.d((2 * k + 1) * cases.N) - d) / LN2
        k = np.clip(2 * d / np.maximum(slope, 1e-30), 1, MOST_K)
    return k


def shadowed(
    margin: Formula,
    *,
    best_alpha: Formula | None = None,
    complexity: Formula | None = None,
    equal_sizes: bool = False,
) -> Compute:
    """For a margin(N, r, d, k) or, given best_alpha(N, r, d, k), a margin(N, r, d, k, alpha).

    k minimises complexity(d, k[, alpha]) where the theorem has one, and else the margin.
    """

    def arguments(cases: Cases, rows: Array | slice, k: Array) -> list[Array]:
        N = cases.N[rows]
        base = [N, cases.r[rows], cases.d(k * N, rows), k]
        if best_alpha is None:
            return base
        return [*base, cases.fixed["alpha"][rows] if "alpha" in cases.fixed else best_alpha(*base)]

    def compute(cases: Cases) -> Outcome:
        tuning = cases.for_tuning()

        def cost(rows: Array, k: Array) -> Array:
            values = arguments(tuning, rows, k)
            return complexity(*values[2:]) if complexity else margin(*values)

        if "m" in cases.fixed:
            k = fixed_ratio(cases)
        elif equal_sizes:
            k = np.ones(cases.size)
        else:
            k = argmin(cost, 1, MOST_K, _guess_ratio(cases))
        N, _, d, _, *alpha = arguments(tuning, ALL, k)
        parameters = shadow_of_ratio(cases, k) | ({"alpha": alpha[0]} if alpha else {})
        return Outcome(pad_up(cases.r + margin(N, cases.r, d, k, *alpha)), parameters)

    return compute


def equation_1_1(cases: Cases) -> Outcome:
    d = cases.d(cases.N)
    if "zeta" in cases.fixed:
        zeta, log_zeta = cases.fixed["zeta"], log_decimal(cases.fixed["zeta"])
    else:  # A tuned zeta is near 1 only where d dwarfs the error of its logarithm.
        log_zeta = np.log(zeta := catoni.best_zeta(cases.N, d))
    margin = catoni.equation_1_1(cases.N, cases.r, d, zeta, log_zeta)
    return Outcome(pad_up(cases.r + margin), {"zeta": zeta})


def ghost_moment(cases: Cases) -> Outcome:
    bound, m = ghost.upper(cases.N, cases.j_up, cases.nats, cases.capacity.log_growth)
    return Outcome(bound, {"m": m.astype(np.int64)})


def ghost_moment_lower(cases: Cases) -> Array:
    return ghost.lower(cases.N, cases.j_down, cases.nats, cases.capacity.log_growth)


# A union over H rules pays ln H in full. The cap T(n) <= n ln 2 is no help here, as rules that
# agree on the sample can differ in risk.
def occam(cases: Cases) -> Outcome:
    return Outcome(exact.holdout(cases.N, cases.j_up, cases.nats + cases.capacity.size))


def occam_lower(cases: Cases) -> Array:
    return exact.holdout_lower(cases.N, cases.j_down, cases.nats + cases.capacity.size)
