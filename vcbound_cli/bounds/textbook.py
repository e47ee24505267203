"""The bounds that courses compare, as margins like Vapnik's."""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from .method import RISK, Method
from .tuning import Formula, closed_form


def vc_original(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (a)."""
    return np.sqrt(8 * (T(2 * N) + np.log(4) + nats) / N)


def rademacher(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (b)."""
    return np.sqrt(2 * (np.log(2 * N) + T(N)) / N) + np.sqrt(2 * nats / N) + 1 / N


def parrondo(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (c): N x^2 = 2x + T(2N) + ln(6/epsilon)."""
    return larger_root(N, 2, T(2 * N) + np.log(6) + nats)


def devroye(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (d): 2N x^2 = 4x(1 + x) + T(N^2) + ln(4/epsilon)."""
    return larger_root(2 * N - 4, 4, T(N * N) + np.log(4) + nats)


def _textbook(name: str, summary: str, formula: str, margin: Formula) -> Method:
    source = "Abu-Mostafa, Magdon-Ismail and Lin, Learning From Data, Problem 2.20"
    return Method(
        name,
        "textbook",
        RISK,
        "iid",
        summary,
        formula,
        source,
        closed_form(margin),
        may_exceed_one=True,
    )


METHODS = (
    _textbook(
        "vc-original",
        "the VC inequality as courses state it",
        "R <= r + sqrt(8(T(2N) + ln(4/epsilon))/N)",
        vc_original,
    ),
    _textbook(
        "rademacher",
        "the Rademacher penalty bound",
        "R <= r + sqrt(2(ln 2N + T(N))/N) + sqrt(2 ln(1/epsilon)/N) + 1/N",
        rademacher,
    ),
    _textbook(
        "parrondo",
        "Parrondo and Van den Broek's bound",
        "R <= r + x, x the positive root of x^2 = (2x + T(2N) + ln(6/epsilon))/N",
        parrondo,
    ),
    _textbook(
        "devroye",
        "Devroye's bound, with a ghost sample of N^2 points",
        "R <= r + x, x the positive root of x^2 = (4x(1+x) + T(N^2) + ln(4/epsilon))/(2N)",
        devroye,
    )._replace(least_samples=3),
)
