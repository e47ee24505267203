"""Sections 2 and 3 of Catoni, "Improved Vapnik Cervonenkis bounds" (2004): the test error.

A theorem returns its margin (the bound minus r) before the 1/2 condition and the clip to 1, which
is what a search over k needs. d = T((k+1)N) + ln(1/epsilon), and kappa = 1 + 1/k.
"""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from .method import Method, Scope, Text, Tuning
from .targets import TEST_ERROR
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


THEOREM_2_1 = Method(
    "catoni-2.1",
    "transductive",
    TEST_ERROR,
    "independent",
    compute=shadowed(theorem_2_1),
    scope=Scope(entropy="observed"),
    tuning=Tuning(shadow="ratio"),
    text=Text(
        summary="the basic bound with a shadow sample of any ratio k",
        formula="r2 <= r + d/N + sqrt(2 kappa d r/N + d^2/N^2)",
        source="Catoni 2004, Theorem 2.1",
        cites=("catoni2004",),
    ),
)
THEOREM_3_1 = Method(
    "catoni-3.1",
    "transductive",
    TEST_ERROR,
    "iid",
    compute=shadowed(theorem_3_1, equal_sizes=True),
    scope=Scope(entropy="observed"),
    tuning=Tuning(shadow="one"),
    text=Text(
        summary="a finer variance term, for iid data and k = 1",
        formula="r2 <= r + (d/N)(1 - 2r) + sqrt(4d r(1-r)/N + (d/N)^2 (1 - 2r)^2)",
        source="Catoni 2004, Theorem 3.1",
        cites=("catoni2004",),
    ),
)
THEOREM_3_4 = Method(
    "catoni-3.4",
    "transductive",
    TEST_ERROR,
    "independent",
    compute=shadowed(theorem_3_4),
    scope=Scope(entropy="observed", below_half=True),
    tuning=Tuning(shadow="ratio"),
    text=Text(
        summary="a finer variance term, for any k",
        formula="r2 <= r + kappa (W(d) - r)",
        source="Catoni 2004, Theorem 3.4",
        cites=("catoni2004",),
        caveat="The paper prints the factor 1 + 2d/N where its inverse is meant.",
        terms=lambda w: {"W(x)": w.r + wilson(w.N, w.r, w.d), "x": w.d},
    ),
)
