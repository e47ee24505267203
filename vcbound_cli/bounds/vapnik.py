"""Vapnik's bounds.

Each function returns its margin, the bound on the risk minus r. `T` is the growth
function in logarithms and `nats` is ln(1/epsilon).
"""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Real
from .method import Method, Scope, Text
from .targets import RISK
from .tuning import Formula, closed_form


def vapnik(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Vapnik 1998, as Corollary 1.2 of Catoni 2004."""
    x = T(2 * N) + np.log(4) + nats
    return 2 * x / N * (1 + np.sqrt(1 + N * r / x))


def vapnik_pessimistic(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Vapnik 1998, the additive form."""
    return 1 / N + np.sqrt((T(2 * N) + np.log(4) + nats) / N)


VAPNIK = Method(
    "vapnik",
    "inductive",
    RISK,
    "iid",
    compute=closed_form(vapnik),
    scope=Scope(entropy="annealed"),
    text=Text(
        summary="Vapnik's relative bound, the baseline of every row",
        formula="R <= r + (2x/N)(1 + sqrt(1 + Nr/x)), x = T(2N) + ln(4/epsilon)",
        source="Vapnik 1998, as Corollary 1.2 of Catoni 2004",
        cites=("vapnik1998", "catoni2004"),
        terms=lambda w: {"x": w.d + np.log(4)},
    ),
)
PESSIMISTIC = Method(
    "vapnik-pessimistic",
    "inductive",
    RISK,
    "iid",
    compute=closed_form(vapnik_pessimistic),
    additive=True,
    scope=Scope(entropy="annealed"),
    text=Text(
        summary="Vapnik's additive bound, whose margin ignores r",
        formula="R <= r + 1/N + sqrt((T(2N) + ln(4/epsilon))/N)",
        source="Vapnik 1998",
        cites=("vapnik1998",),
    ),
)
