"""PAC-Bayes bounds on a randomised classifier. r is its mean training loss, never rounded.

d is KL + ln(1/epsilon), and a theorem returns its bound.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import constant_column
from ..numerics.inverses import kl_gap
from ..numerics.rounding import pad_up
from ..problem import Problem
from .method import GIBBS_RISK, GIBBS_TEST_ERROR, UNLIMITED, Method, Outcome, UnsuitedError, Working
from .tuning import HALF_POWERS, Formula, fixed_ratio, shadow_of_ratio

_ONE_ESTIMATE = (
    "r1 was estimated from draws, and draws_epsilon, a part of epsilon, pays for that. This holds "
    "for one posterior and one number of draws, fixed before the draws, and not for the best of "
    "several estimates."
)


def _budget(N: Real, d: Real) -> Real:
    return (d + np.log(2 * np.sqrt(N))) / N


def maurer(N: Real, r: Real, d: Real) -> Real:
    return r + kl_gap(r, _budget(N, d))


def mcallester(N: Real, r: Real, d: Real) -> Real:
    return r + np.sqrt(_budget(N, d) / 2)


def thiemann(N: Real, r: Real, d: Real) -> Real:
    half = _budget(N, d) / 2
    return (np.sqrt(r + half) + np.sqrt(half)) ** 2


def catoni_2007(N: Real, r: Real, d: Real, lam: Real) -> Real:
    return np.expm1(-(lam * r + d) / N) / np.minimum(np.expm1(-lam / N), -1e-300)


def theorem_2_5(N: Real, r: Real, d: Real, lam: Real, k: Real) -> Real:
    room = 1 - lam / (2 * N) - 4e-16  # Near lambda = 2N the difference cancels.
    bound = (r * (1 + lam / (2 * k * N)) + d / lam) / np.maximum(room, 1e-16)
    return np.where(room > 0, bound, 1.0)


def _split(whole: float, asked: float) -> tuple[float, float, float]:
    """Return the part of epsilon spent on the draws, that part as a share, and the share left."""
    part = Fraction(repr(asked)) if asked else Fraction(repr(whole)) / 10
    share = part / Fraction(repr(whole))
    return float(part), float(share), float(1 - share)


def _corrected(problem: Problem) -> tuple[Array, Array, dict[str, Array]]:
    """Return r and d. An r estimated from draws is replaced by a bound at a part of epsilon."""
    if "draws" not in problem.fixed:
        return problem.r, problem.nats, {}
    pairs = problem.epsilon + 1j * problem.fixed.get("draws_epsilon", 0)
    pairs, place = np.unique(pairs, return_inverse=True)
    splits = np.array([_split(pair.real, pair.imag) for pair in pairs.tolist()])
    spent, share, left = splits[place].T
    nats = problem.log_inverse_epsilon - np.log(np.minimum(share, 1))
    gap = kl_gap(problem.r, nats / problem.fixed["draws"])
    r = np.where(left > 0, np.minimum((problem.r + gap) * (1 + 1e-13), 1), 1)
    caution = constant_column(_ONE_ESTIMATE, r.size)
    d = problem.nats - np.log(np.maximum(left, 1e-300))
    return r, d, {"draws_epsilon": spent, "r1_bound": r, "caution": caution}


def _closed(theorem: Formula, problem: Problem) -> Outcome:
    r, d, details = _corrected(problem)
    return Outcome(pad_up(theorem(problem.N, r, d)), details)


def _over_lambda(theorem: Formula, problem: Problem, *, takes_k: bool = False) -> Outcome:
    """The best lambda depends on the data, so it comes from a grid whose points share epsilon."""
    N, (r, d, details) = problem.N, _corrected(problem)
    if takes_k:
        theorem = partial(theorem, k=fixed_ratio(problem))
        details |= shadow_of_ratio(problem, fixed_ratio(problem))
    if "lambda_" in problem.fixed:
        return Outcome(pad_up(theorem(N, r, d, problem.fixed["lambda_"])), details)
    first = np.frexp(N - 1)[1]  # The least i with N <= 2^i, and the largest with 2^i <= 256N^2.
    last = np.searchsorted(HALF_POWERS, N, side="right") + 7
    d, bound, best = d + np.log(last - first + 1.0), np.full(N.size, np.inf), np.ones(N.size)
    for step in range((last - first).max() + 1):
        lam = np.exp2(np.minimum(first + step, last) / 2)
        trial = theorem(N, r, d, lam)
        bound, best = np.minimum(bound, trial), np.where(trial < bound, lam, best)
    return Outcome(pad_up(bound), details | {"best_lambda": best, "lambdas": last - first + 1})


def _check_draws(problem: Problem, name: str) -> None:
    if (spent := problem.fixed.get("draws_epsilon")) is not None:
        if "draws" not in problem.fixed:
            raise FieldError("draws_epsilon", None, "applies only with {draws}")
        rule = "is a part of {epsilon}, and must be below it"
        require(spent < problem.epsilon, "draws_epsilon", spent, rule)


def _check_2_5(problem: Problem, name: str) -> None:
    """Theorem 2.5 needs the size of the test set, and lambda < 2N."""
    if "m" not in problem.fixed:
        raise UnsuitedError("method", name, "needs the size of the test set; give {k}")
    _check_draws(problem, name)
    if (lam := problem.fixed.get("lambda_")) is not None:
        require(lam < 2 * problem.N, "lambda_", lam, f"{name} needs lambda below 2N")


def _plan_range_2_5(inputs: Inputs, unknown: str) -> tuple[Real, Real]:
    return (inputs.get("lambda_", 0) // 2 + 1, np.inf) if unknown == "N" else UNLIMITED


def _terms(w: Working, has_lambda: bool = False) -> dict[str, float]:
    r, d = (float(x[0]) for x in _corrected(w.problem)[:2])
    terms = {"KL": w.price}
    if "draws" in w.problem.fixed:  # These two then stand for r and epsilon in the formula.
        terms |= {"r, corrected": r, "epsilon, less the draws'": math.exp(w.price - d)}
    if not has_lambda:
        return terms | {"c": _budget(w.N, d)}
    if "lambda_" in w.problem.fixed:
        return terms | {"lambda": w.problem.fixed["lambda_"][0], "d": d}
    L = w.used["lambdas"]
    return terms | {"L": L, "lambda": w.used["best_lambda"], "d": d + math.log(L)}


_C = "c = (KL + ln(2 sqrt(N)/epsilon))/N"
_GRID = (
    "d = KL + ln(1/epsilon) for a lambda fixed beforehand; else the least over the L values "
    "2^(i/2) with N <= 2^i <= 256 N^2, at d = KL + ln(L/epsilon)"
)
_with_kl = partial(
    Method,
    family="pac-bayes",
    target=GIBBS_RISK,
    caveat="It bounds the randomised classifier, and not the posterior's mean or its majority "
    "vote.",
    terms=_terms,
    needs="kl",
    guard=_check_draws,
    takes=("draws", "draws_epsilon"),
)
_with_lambda = partial(
    _with_kl, assumes="independent", extras=("lambda_",), terms=partial(_terms, has_lambda=True)
)
METHODS = (
    _with_kl(
        "maurer",
        partial(_closed, maurer),
        summary="the PAC-Bayes kl bound, for any loss from 0 to 1",
        formula=f"the largest R with kl(r, R) <= c, {_C}",
        source="Maurer 2004, after Seeger",
        cites=("maurer2004",),
    ),
    _with_kl(
        "mcallester",
        partial(_closed, mcallester),
        summary="the square-root form of the kl bound",
        formula=f"R <= r + sqrt(c/2), {_C}",
        source="McAllester's bound, with the constant of Maurer 2004",
        cites=("maurer2004",),
        additive=True,
    ),
    _with_kl(
        "thiemann",
        partial(_closed, thiemann),
        summary="the PAC-Bayes-lambda bound, at its best lambda",
        formula=f"R <= (sqrt(r + c/2) + sqrt(c/2))^2, {_C}",
        source="Thiemann, Igel, Wintenberger and Seldin 2017",
        cites=("thiemann2017",),
    ),
    _with_lambda(
        "catoni-2007",
        partial(_over_lambda, catoni_2007),
        summary="Catoni's PAC-Bayes bound; needs no identical laws",
        formula=f"R <= (1 - exp(-(lambda r + d)/N))/(1 - exp(-lambda/N)), {_GRID}",
        source="Catoni 2007, Theorem 1.2.6",
        cites=("catoni2007",),
    ),
    _with_lambda(
        "catoni-2.5",
        partial(_over_lambda, theorem_2_5, takes_k=True),
        summary="the PAC-Bayes bound for a test set, with the 0-1 loss",
        formula=f"r2 <= [r(1 + lambda/(2kN)) + d/lambda]/(1 - lambda/(2N)), {_GRID}",
        source="Catoni 2004, Theorem 2.5",
        cites=("catoni2004",),
        target=GIBBS_TEST_ERROR,
        condition="k, the 0-1 loss and lambda < 2N",
        guard=_check_2_5,
        plan_range=_plan_range_2_5,
        shadow="given",
    ),
)
