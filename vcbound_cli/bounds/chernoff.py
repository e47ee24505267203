"""Catoni's section 3 with the exact generating function.

docs/mathematics/bounds.md has the proofs.
"""

from __future__ import annotations

from ..numerics.arrays import Real
from ..numerics.inverses import kl_gap
from ..numerics.tails import LN2
from .catoni_test import transductive
from .method import Method
from .tuning import shadowed


def chernoff(N: Real, r: Real, d: Real, k: Real) -> Real:
    """The margin of Catoni's Theorem 3.4 with the Bernoulli generating function kept exact."""
    return (1 + 1 / k) * kl_gap(r, d / N)


def chernoff_median(N: Real, r: Real, d: Real, k: Real) -> Real:
    """A margin for the risk: half of all shadow samples come within 1/m of it."""
    return chernoff(N, r, d + LN2, k) + 1 / (k * N)


CHERNOFF = transductive(
    "chernoff",
    shadowed(chernoff),
    summary="Theorem 3.4's argument with the exact generating function",
    formula="r2 <= r + kappa (p - r), p the largest value with N kl(r, p) <= d",
    source="the argument of Catoni 2004, Theorem 3.4; proof in docs/mathematics/bounds.md",
    cites=("vcbound", "catoni2004"),
    terms=lambda w: {"p": w.r + float(kl_gap(w.r, w.d / w.N))},
    assumes="independent",
    shadow="ratio",
)
CHERNOFF_MEDIAN = Method(
    "chernoff-median",
    shadowed(chernoff_median),
    summary="chernoff carried over to the risk; needs no identical laws",
    formula="R <= chernoff at epsilon/2, plus 1/m",
    source="through the median theorem of Jogdeo and Samuels 1968; proof in "
    "docs/mathematics/bounds.md",
    terms=lambda w: {
        "k": w.k,
        "d at epsilon/2": w.d + LN2,
        "chernoff": w.r + chernoff(w.N, w.r, w.d + LN2, w.k),
    },
    assumes="independent",
    entropy="annealed",
    shadow="ratio",
    tuned_on_data=("m",),
)
