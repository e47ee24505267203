"""The bounds that courses compare, as margins like Vapnik's."""

from __future__ import annotations

import math

import numpy as np

from ..errors import require
from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from ..numerics.rounding import pad_up
from ..numerics.tails import LN2
from ..problem import Problem
from .method import RISK, Method, Outcome
from .occam import log_class_size, union_nats
from .tuning import Compute, Formula, closed_form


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


def hoeffding(problem: Problem) -> Real:
    return np.sqrt((union_nats(problem) + LN2) / (2 * problem.N))


def realizable(problem: Problem) -> Real:
    return union_nats(problem) / problem.N


def blumer(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    return 2 * (T(2 * N) + LN2 + nats) / (N * LN2)


def _lugosi_a(h: Real) -> Real:
    return (h + 1) * (2 + LN2) / (2 * h)


def lugosi(problem: Problem) -> Real:
    N, h = problem.N, np.maximum(np.asarray(problem.complexity.h), 1)
    a, place = np.unique(_lugosi_a(h), return_inverse=True)
    integral = np.sqrt(a) + np.sqrt(np.pi) / 2 * np.exp(a) * list(map(math.erfc, np.sqrt(a)))
    return 24 * np.sqrt(2 * h / N) * integral[place] + np.sqrt(problem.nats / (2 * N))


def _needs_a_dimension(problem: Problem, name: str) -> None:
    h = np.asarray(problem.complexity.h)
    require(h >= 1, "h", h, f"{name} needs at least 1")


def _of_problem(margin: Formula) -> Compute:
    return lambda problem: Outcome(pad_up(problem.r + margin(problem)))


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
        additive=True,
        cites=("abumostafa2012",),
    )


_LATER = _textbook("", "", "", vc_original)._replace(release=2)  # What the later four share.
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
    _LATER._replace(
        name="hoeffding",
        summary="Hoeffding's inequality, with a union over H rules",
        formula="R <= r + sqrt(ln(2H/epsilon)/(2N))",
        source="Abu-Mostafa, Magdon-Ismail and Lin, Learning From Data, equation 2.1",
        compute=_of_problem(hoeffding),
        needs="finite",
        terms=log_class_size,
    ),
    _LATER._replace(
        name="realizable",
        summary="a finite class, and a rule that makes no training error",
        formula="R <= ln(H/epsilon)/N",
        source="Shalev-Shwartz and Ben-David 2014, Corollary 2.3",
        compute=_of_problem(realizable),
        needs="finite",
        without_errors=True,
        additive=False,
        cites=("shalevshwartz2014",),
        terms=log_class_size,
    ),
    _LATER._replace(
        name="blumer",
        summary="any class, and a rule that makes no training error",
        formula="R <= 2(T(2N) + ln(2/epsilon))/(N ln 2)",
        source="Blumer, Ehrenfeucht, Haussler and Warmuth 1989",
        compute=closed_form(blumer),
        without_errors=True,
        additive=False,
        cites=("blumer1989",),
    ),
    _LATER._replace(
        name="lugosi",
        summary="Dudley's chaining, with explicit constants",
        formula="R <= r + 24 sqrt(2h/N)(sqrt(a) + sqrt(pi) e^a erfc(sqrt(a))/2) + "
        "sqrt(ln(1/epsilon)/(2N)), a = (h+1)(2 + ln 2)/(2h)",
        source="Lugosi 2002, Theorem 1.16, as Leboeuf, LeBlanc and Marchand 2021 evaluate it",
        compute=_of_problem(lugosi),
        needs="vc",
        condition="h >= 1",
        accepts=_needs_a_dimension,
        span=lambda inputs, unknown: (int(unknown == "h"), np.inf),
        cites=("lugosi2002", "leboeuf2021"),
        terms=lambda w: {"a": _lugosi_a(w.symbols()["h"])},
    ),
)
