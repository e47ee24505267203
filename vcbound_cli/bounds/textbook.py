"""Vapnik's bounds, and the others that courses compare. None has anything to tune.

Each function returns its margin, the bound on the risk minus r. `T` is the growth function in
logarithms, and `nats` is ln(1/epsilon).
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from ..numerics.rounding import pad_up
from ..numerics.tails import LN2
from ..problem import Problem
from .method import Compute, Method, Outcome, require_suited
from .occam import log_class_size, union_nats
from .tuning import Formula

_LEARNING_FROM_DATA = "Abu-Mostafa, Magdon-Ismail and Lin, Learning From Data"


def vapnik(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Vapnik 1998, as Corollary 1.2 of Catoni 2004."""
    x = T(2 * N) + np.log(4) + nats
    return 2 * x / N * (1 + np.sqrt(1 + N * r / x))


def vapnik_pessimistic(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    """Vapnik 1998, the additive form."""
    return 1 / N + np.sqrt((T(2 * N) + np.log(4) + nats) / N)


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


def blumer(N: Real, r: Real, T: Formula, nats: Real) -> Real:
    return 2 * (T(2 * N) + LN2 + nats) / (N * LN2)


def hoeffding(problem: Problem) -> Real:
    return np.sqrt((union_nats(problem) + LN2) / (2 * problem.N))


def realizable(problem: Problem) -> Real:
    return union_nats(problem) / problem.N


def _lugosi_a(h: Real) -> Real:
    return (h + 1) * (2 + LN2) / (2 * h)


def lugosi(problem: Problem) -> Real:
    N, h = problem.N, np.maximum(np.asarray(problem.complexity.h), 1)
    a, place = np.unique(_lugosi_a(h), return_inverse=True)
    integral = np.sqrt(a) + np.sqrt(np.pi) / 2 * np.exp(a) * list(map(math.erfc, np.sqrt(a)))
    return 24 * np.sqrt(2 * h / N) * integral[place] + np.sqrt(problem.nats / (2 * N))


def _check_dimension(problem: Problem, name: str) -> None:
    h = np.asarray(problem.complexity.h)
    require_suited(h >= 1, "h", h, f"{name} needs at least 1")


def _of_problem(margin: Formula) -> Compute:
    """Return the `compute` for a margin(problem)."""
    return lambda problem: Outcome(pad_up(problem.r + margin(problem)))


def _of_growth(margin: Formula) -> Compute:
    """Return the `compute` for a margin(N, r, T, nats)."""
    return _of_problem(lambda p: margin(p.N, p.r, p.complexity.log_growth, p.nats))


VAPNIK = Method(
    "vapnik",
    _of_growth(vapnik),
    summary="Vapnik's relative bound, the baseline of every row",
    formula="R <= r + (2x/N)(1 + sqrt(1 + Nr/x)), x = T(2N) + ln(4/epsilon)",
    source="Vapnik 1998, as Corollary 1.2 of Catoni 2004",
    cites=("vapnik1998", "catoni2004"),
    terms=lambda w: {"x": w.d + np.log(4)},
    entropy="annealed",
)
PESSIMISTIC = Method(
    "vapnik-pessimistic",
    _of_growth(vapnik_pessimistic),
    summary="Vapnik's additive bound, whose margin ignores r",
    formula="R <= r + 1/N + sqrt((T(2N) + ln(4/epsilon))/N)",
    source="Vapnik 1998",
    cites=("vapnik1998",),
    additive=True,
    entropy="annealed",
)

_additive = partial(Method, family="textbook", additive=True, may_exceed_one=True)
_without_errors = partial(Method, family="textbook", without_errors=True, may_exceed_one=True)
_problem_2_20 = partial(
    _additive, source=f"{_LEARNING_FROM_DATA}, Problem 2.20", cites=("abumostafa2012",)
)
METHODS = (
    _problem_2_20(
        "vc-original",
        _of_growth(vc_original),
        summary="the VC inequality as courses state it",
        formula="R <= r + sqrt(8(T(2N) + ln(4/epsilon))/N)",
    ),
    _problem_2_20(
        "rademacher",
        _of_growth(rademacher),
        summary="the Rademacher penalty bound",
        formula="R <= r + sqrt(2(ln 2N + T(N))/N) + sqrt(2 ln(1/epsilon)/N) + 1/N",
    ),
    _problem_2_20(
        "parrondo",
        _of_growth(parrondo),
        summary="Parrondo and Van den Broek's bound",
        formula="R <= r + x, x the positive root of x^2 = (2x + T(2N) + ln(6/epsilon))/N",
    ),
    _problem_2_20(
        "devroye",
        _of_growth(devroye),
        summary="Devroye's bound, with a ghost sample of N^2 points",
        formula="R <= r + x, x the positive root of x^2 = (4x(1+x) + T(N^2) + ln(4/epsilon))/(2N)",
        min_samples=3,
    ),
    _additive(
        "hoeffding",
        _of_problem(hoeffding),
        summary="Hoeffding's inequality, with a union over H rules",
        formula="R <= r + sqrt(ln(2H/epsilon)/(2N))",
        source=f"{_LEARNING_FROM_DATA}, equation 2.1",
        cites=("abumostafa2012",),
        terms=log_class_size,
        needs="finite",
    ),
    _without_errors(
        "realizable",
        _of_problem(realizable),
        summary="a finite class, and a rule that makes no training error",
        formula="R <= ln(H/epsilon)/N",
        source="Shalev-Shwartz and Ben-David 2014, Corollary 2.3",
        cites=("shalevshwartz2014",),
        terms=log_class_size,
        needs="finite",
    ),
    _without_errors(
        "blumer",
        _of_growth(blumer),
        summary="any class, and a rule that makes no training error",
        formula="R <= 2(T(2N) + ln(2/epsilon))/(N ln 2)",
        source="Blumer, Ehrenfeucht, Haussler and Warmuth 1989",
        cites=("blumer1989",),
    ),
    _additive(
        "lugosi",
        _of_problem(lugosi),
        summary="Dudley's chaining, with explicit constants",
        formula="R <= r + 24 sqrt(2h/N)(sqrt(a) + sqrt(pi) e^a erfc(sqrt(a))/2) + "
        "sqrt(ln(1/epsilon)/(2N)), a = (h+1)(2 + ln 2)/(2h)",
        source="Lugosi 2002, Theorem 1.16, as Leboeuf, LeBlanc and Marchand 2021 evaluate it",
        cites=("lugosi2002", "leboeuf2021"),
        terms=lambda w: {"a": _lugosi_a(w.symbols()["h"])},
        needs="vc",
        condition="h >= 1",
        guard=_check_dimension,
        plan_range=lambda inputs, unknown: (int(unknown == "h"), np.inf),
    ),
)
