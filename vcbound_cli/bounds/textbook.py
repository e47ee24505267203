"""The bounds that courses compare. Each function returns its margin: the bound minus r.

Vapnik's bounds.

Each function returns its margin, the bound on the risk minus r. `T` is the growth
function in logarithms and `nats` is ln(1/epsilon).
"""

from __future__ import annotations

import math

import numpy as np

from ..inputs.case import Inputs
from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from ..numerics.rounding import pad_up
from ..numerics.tails import LN2
from ..problem import Problem
from .method import RISK, Method, Outcome, Requirement, Scope, Text, require_suited
from .occam import log_class_size, union_nats
from .tuning import Compute, Formula, closed_form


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


_LEARNING_FROM_DATA = "Abu-Mostafa, Magdon-Ismail and Lin, Learning From Data"
_ANY_CLASS = Scope()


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


class _PositiveDimension(Requirement):
    def check(self, problem: Problem, name: str) -> None:
        h = np.asarray(problem.complexity.h)
        require_suited(h >= 1, "h", h, f"{name} needs at least 1")

    def plan_range(self, inputs: Inputs, unknown: str) -> tuple[Real, Real]:
        return int(unknown == "h"), np.inf


def _of_problem(margin: Formula) -> Compute:
    return lambda problem: Outcome(pad_up(problem.r + margin(problem)))


def _textbook(name: str, compute: Compute, text: Text, scope: Scope = _ANY_CLASS) -> Method:
    additive = not scope.without_errors
    return Method(
        name, "textbook", RISK, "iid", compute, text, scope, additive=additive, may_exceed_one=True
    )


def _problem_2_20(summary: str, formula: str) -> Text:
    return Text(summary, formula, f"{_LEARNING_FROM_DATA}, Problem 2.20", ("abumostafa2012",))


METHODS = (
    _textbook(
        "vc-original",
        closed_form(vc_original),
        _problem_2_20(
            "the VC inequality as courses state it", "R <= r + sqrt(8(T(2N) + ln(4/epsilon))/N)"
        ),
    ),
    _textbook(
        "rademacher",
        closed_form(rademacher),
        _problem_2_20(
            "the Rademacher penalty bound",
            "R <= r + sqrt(2(ln 2N + T(N))/N) + sqrt(2 ln(1/epsilon)/N) + 1/N",
        ),
    ),
    _textbook(
        "parrondo",
        closed_form(parrondo),
        _problem_2_20(
            "Parrondo and Van den Broek's bound",
            "R <= r + x, x the positive root of x^2 = (2x + T(2N) + ln(6/epsilon))/N",
        ),
    ),
    _textbook(
        "devroye",
        closed_form(devroye),
        _problem_2_20(
            "Devroye's bound, with a ghost sample of N^2 points",
            "R <= r + x, x the positive root of x^2 = (4x(1+x) + T(N^2) + ln(4/epsilon))/(2N)",
        ),
        Scope(min_samples=3),
    ),
    _textbook(
        "hoeffding",
        _of_problem(hoeffding),
        Text(
            summary="Hoeffding's inequality, with a union over H rules",
            formula="R <= r + sqrt(ln(2H/epsilon)/(2N))",
            source=f"{_LEARNING_FROM_DATA}, equation 2.1",
            cites=("abumostafa2012",),
            terms=log_class_size,
        ),
        Scope(needs="finite"),
    ),
    _textbook(
        "realizable",
        _of_problem(realizable),
        Text(
            summary="a finite class, and a rule that makes no training error",
            formula="R <= ln(H/epsilon)/N",
            source="Shalev-Shwartz and Ben-David 2014, Corollary 2.3",
            cites=("shalevshwartz2014",),
            terms=log_class_size,
        ),
        Scope(needs="finite", without_errors=True),
    ),
    _textbook(
        "blumer",
        closed_form(blumer),
        Text(
            summary="any class, and a rule that makes no training error",
            formula="R <= 2(T(2N) + ln(2/epsilon))/(N ln 2)",
            source="Blumer, Ehrenfeucht, Haussler and Warmuth 1989",
            cites=("blumer1989",),
        ),
        Scope(without_errors=True),
    ),
    _textbook(
        "lugosi",
        _of_problem(lugosi),
        Text(
            summary="Dudley's chaining, with explicit constants",
            formula="R <= r + 24 sqrt(2h/N)(sqrt(a) + sqrt(pi) e^a erfc(sqrt(a))/2) + "
            "sqrt(ln(1/epsilon)/(2N)), a = (h+1)(2 + ln 2)/(2h)",
            source="Lugosi 2002, Theorem 1.16, as Leboeuf, LeBlanc and Marchand 2021 evaluate it",
            cites=("lugosi2002", "leboeuf2021"),
            terms=lambda w: {"a": _lugosi_a(w.symbols()["h"])},
        ),
        Scope(needs="vc", condition="h >= 1", requirement=_PositiveDimension()),
    ),
)
