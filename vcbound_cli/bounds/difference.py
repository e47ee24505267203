"""How much worse one rule can be than another, and from that, the ranks of many.

b and c count where only A errs, and only B. docs/mathematics/difference.md has the proofs.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ..errors import FieldError, require
from ..evidence.test_sets import Pair, Pairing, Ranks, TwoTests
from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.rounding import SLACK, floor_and_ceiling
from ..numerics.search import descend
from ..numerics.tails import binomial_tail
from ..problem import Problem
from .chaining import bernstein
from .method import (
    RISK_DIFFERENCE,
    TARGETS,
    TEST_DIFFERENCE,
    UNLIMITED,
    Compute,
    Method,
    Outcome,
    Target,
    Working,
)
from .occam import MAX_EXACT_SAMPLES, exact_method, holdout, holdout_lower
from .tuning import fixed_ratio, shadow_of_ratio


def _paired_v(b: Real, c: Real, nats: Real) -> Array:
    return 2 * holdout(b + c, b, nats - math.log(0.9)) - 1


def paired(N: Real, b: Real, c: Real, nats: Real) -> Array:
    """Derived for this project; docs/mathematics/difference.md has the proof."""
    v, rest = _paired_v(b, c, nats), nats + math.log(10)
    return v * np.where(v > 0, holdout(N, b + c, rest), holdout_lower(N, b + c, rest))


def proposition_5_2(N: Real, share: Real, D: Real, k: Real) -> Real:
    """The margin. Newton's method finds its best x, where (x - 1) e^x + 1 = 4D/(N share)."""
    level = 4 * D / (N * np.maximum(share, 1e-30))

    def newton(x: Array) -> Array:
        return x - (x * np.expm1(x) - x * x * bernstein(x) - level) / (x * np.exp(x))

    x = descend(newton, np.minimum(np.sqrt(2 * level), 1 + np.log(np.maximum(level, 1))))
    return np.where(share > 0, (1 + 1 / k) * (share * x * bernstein(x) / 2 + 2 * D / (N * x)), 0)


def _paired(problem: Problem) -> Outcome:
    pair = problem.seen(Pair)
    return Outcome(paired(pair.N, pair.only_a, pair.only_b, problem.nats) + 0.0)


def _unpaired(problem: Problem) -> Outcome:
    """Derived for this project; docs/mathematics/difference.md has the proof."""
    from ..numerics.fisher_combination import largest_mean_rate

    tests = problem.seen(TwoTests)
    counts = np.column_stack([tests.a.up, tests.b.N - tests.b.down])  # A's errors, B's successes.
    sizes = np.column_stack([tests.a.N, tests.b.N])
    means = np.array(list(map(largest_mean_rate, counts, sizes, problem.nats.tolist())))
    return Outcome(2 * means - 1 + SLACK)


def _relative(problem: Problem) -> Outcome:
    N, k = problem.N, fixed_ratio(problem)
    D = 2 * problem.complexity.log_growth((k + 1) * N) + problem.nats
    margin = proposition_5_2(N, problem.fixed["disagreement"], D, k)
    bound = problem.r + margin + SLACK * margin + 1e-15 * np.abs(problem.r)  # The sum may cancel.
    return Outcome(bound, shadow_of_ratio(problem, k))


def mirrored(compute: Compute, problem: Problem) -> Array:
    """Return the lower bound: minus the upper bound with the two rules swapped."""
    swapped = problem.replace(evidence=problem.seen(Pairing).swapped())
    return 0.0 - np.minimum(compute(swapped).bound, 1)


def _check_second_test(problem: Problem, name: str) -> None:
    """B's test set has the same limit as A's."""
    size, rule = problem.seen(TwoTests).b.N, f"{name} takes at most {MAX_EXACT_SAMPLES:,}"
    require(size <= MAX_EXACT_SAMPLES, "N_b", size, rule)


def _check_disagreement(problem: Problem, name: str) -> None:
    """The share of points on which the rules differ is given, and covers the counts b and c."""
    if "m" not in problem.fixed:
        raise FieldError("k", None, f"missing; {name} needs the size of the test set")
    if (share := problem.fixed.get("disagreement")) is None:
        rule = f"missing; {name} needs the share of all N + m points on which the rules differ"
        raise FieldError("disagreement", None, rule)
    pair = problem.seen(Pair)
    least = (pair.only_a + pair.only_b) / (pair.N + problem.fixed["m"])
    rule = "is below what {only_a} and {only_b} alone make of the N + m points"
    require(share >= least, "disagreement", share, rule)


def _within_disagreement(inputs: Inputs, unknown: str) -> tuple[Real, Real]:
    points = inputs["N"] + 1.0 * inputs.get("m", inputs["N"] * inputs.get("k", 0))
    known = inputs.get("only_a", 0) + inputs.get("only_b", 0)
    if unknown == "disagreement":
        return known / points, 1
    if unknown in ("only_a", "only_b") and "disagreement" in inputs:
        return 0, floor_and_ceiling(inputs["disagreement"], points)[0] - known
    return UNLIMITED


def _counts(w: Working) -> dict[str, float]:
    return {"b": w.used["only_a"], "c": w.used["only_b"]}


def _paired_terms(w: Working) -> dict[str, float]:
    b, c = _counts(w).values()
    return {"b": b, "c": c, "n": b + c, "v": _paired_v(b, c, w.nats)[0]}


def _unpaired_terms(w: Working) -> dict[str, float]:
    tests = w.problem.seen(TwoTests)
    return {"e_A": tests.a.up[0], "N_b": tests.b.N[0], "e_B": tests.b.down[0]}


_of_fixed_models = partial(
    exact_method, family="difference", target=RISK_DIFFERENCE, side="both", needs="unchosen"
)
PAIRED = _of_fixed_models(
    "paired",
    _paired,
    summary="two fixed models on one test set, from the examples that only one gets wrong",
    formula="R(A) - R(B) <= v CP(n; N, epsilon/10) if v > 0, else v (1 - CP(N - n; N, "
    "epsilon/10)); n = b + c, v = 2 CP(b; n, 0.9 epsilon) - 1",
    source="proof in docs/mathematics/difference.md",
    caveat="Neither model may have seen these examples, and every pair that might have been "
    "reported must be in the run.",
    terms=_paired_terms,
    lower=partial(mirrored, _paired),
    evidence=Pair,
    batch=1024,
)
UNPAIRED = _of_fixed_models(
    "unpaired",
    _unpaired,
    summary="two fixed models, each on a test set of its own",
    formula="R(A) - R(B) <= the largest p + q - 1 with ln Bin(e_A; N, p) + "
    "ln Bin(N_b - e_B; N_b, q) >= -gamma, where e_A and e_B count the errors, and gamma is the "
    "upper epsilon-quantile of a Gamma(2) law",
    source="Fisher's combination of two binomial tails; proof in docs/mathematics/difference.md",
    notice="The two test sets must come from one population, and be independent of each other: no "
    "example is in both.",
    terms=_unpaired_terms,
    lower=partial(mirrored, _unpaired),
    evidence=TwoTests,
    guard=_check_second_test,
    batch=64,
)
PROPOSITION_5_2 = Method(
    "catoni-5.2",
    _relative,
    summary="two rules of one class, both perhaps trained on the N examples",
    formula="r2(A) - r2(B) <= (b - c)/N + kappa min over x > 0 of [l(e^x - 1 - x)/2 + 2D/N]/x, "
    "D = 2T(M) + ln(1/epsilon), l the share of the M points on which the rules differ",
    source="Catoni 2004, Proposition 5.2",
    cites=("catoni2004",),
    caveat="The share l may be over-stated, but never estimated from the training set alone.",
    terms=lambda w: (
        _counts(w) | {"l": w.problem.fixed["disagreement"][0], "D": w.d + w.T(w.N + w.m)}
    ),
    family="difference",
    target=TEST_DIFFERENCE,
    assumes="independent",
    lower=partial(mirrored, _relative),
    evidence=Pair,
    needs="capacity",
    condition="k and the disagreement",
    guard=_check_disagreement,
    plan_range=_within_disagreement,
    shadow="given",
    takes=("disagreement",),
)


_LOG_SLACK = 1e-9  # More than the rounding error of a p-value's logarithm.


def sign_test(only_a: Array, only_b: Array) -> Array:
    """Return ln of the p-value against "A is no better than B", from where each errs alone.

    Where A does no better on the sample, the p-value is at least 1/2, and is given as 1.
    """
    log_p, leads = np.zeros(only_a.shape), only_a < only_b
    log_p[leads] = binomial_tail(only_a[leads], (only_a + only_b)[leads], 0.5, 0.5)[0]
    return log_p


def rank_limits(log_p: Array, nats: float) -> tuple[Array, Array]:
    """Return the best and the worst rank of each model, in each of some rankings.

    `log_p[i, a, b]` speaks against "a is no better than b" in ranking i, and is 0 where a = b. All
    the limits hold together, except with probability e^-nats.
    """
    rankings, models, _ = log_p.shape
    tests = rankings * models * (models - 1)
    ascending = np.sort(log_p, axis=None)[:tests]
    passes = ascending + _LOG_SLACK <= -nats - np.log(tests - np.arange(tests))
    rejected = ascending[np.logical_and.accumulate(passes)]  # Holm stops at the first failure.
    beats = log_p <= rejected.max(initial=-np.inf)
    for middle in range(models):  # If a beats this model, and this model beats b, a beats b.
        beats |= beats[:, :, middle, None] & beats[:, None, middle, :]
    return 1 + beats.sum(axis=1), models - beats.sum(axis=2)


TARGETS["rank"] = Target("the true rank", "rank", "the true rank of each of K models")
HOLM = Method(
    "holm",
    lambda problem: Outcome(problem.seen(Ranks).worst / problem.seen(Ranks).models),
    summary="the best and the worst rank that each of many models could have",
    formula="1 + the models proven better <= rank <= K - the models proven worse. Of the K(K - 1) "
    "p-values against 'a is no better than b', with s rejected so far, reject each "
    "p <= epsilon/(K(K - 1) - s); then add what follows by transitivity. The tests are exact sign "
    "tests or, for losses and clusters, those of gaffke, whose proof is a preprint",
    source="Holm 1979",
    cites=("holm1979",),
    caveat="Models that are exactly as good as each other may take their ranks in any order.",
    family="holdout",
    target="rank",
    evidence=Ranks,
    needs="unchosen",
    condition="a file for vcbound rank",
    by_name_only=True,
)
