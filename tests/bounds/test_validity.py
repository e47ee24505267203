"""Evidence that the bounds are true, and that these tests would notice if they were not."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from failures import risk_failure, shrunk, transductive_failure
from scipy.stats import binom

from vcbound_cli import bound


def moment(rules, weights, N, m):
    """E sup R(f)^m / C(j(f) + m, m), exactly. A rule is the set of points on which it errs."""
    total = Fraction(0)
    for sample in itertools.product(range(len(weights)), repeat=N):
        terms = (
            sum((weights[x] for x in rule), Fraction(0)) ** m
            / math.comb(sum(x in rule for x in sample) + m, m)
            for rule in rules
        )
        total += math.prod(weights[x] for x in sample) * max(terms)
    return total


def mean_patterns(rules, weights, n):
    return sum(
        math.prod(weights[x] for x in sample) * len({tuple(x in f for x in sample) for f in rules})
        for sample in itertools.product(range(len(weights)), repeat=n)
    )


def small_classes():
    rng = random.Random(0)
    subsets = [set(s) for size in range(4) for s in itertools.combinations(range(3), size)]
    for _ in range(60):
        masses = [rng.randint(0, 6) + (i == 0) for i in range(3)]
        weights = [Fraction(mass, sum(masses)) for mass in masses]
        yield rng.sample(subsets, rng.randint(1, 5)), weights, rng.randint(1, 3), rng.randint(1, 3)
    yield [{0}], [Fraction(1)], 3, 2


def test_the_moment_inequality_holds_and_is_sharp():
    ratios = [
        moment(rules, weights, N, m) * math.comb(N + m, m) / mean_patterns(rules, weights, N + m)
        for rules, weights, N, m in small_classes()
    ]
    # Equality is attained, so the inequality with any smaller constant is false.
    assert max(ratios) == 1


def failure(method, N, rules, epsilon, claimed_rules=None):
    case = {"N": N, "errors": np.arange(N + 1), "epsilon": epsilon}
    case["class_size"] = claimed_rules or rules
    if method in ("blum-langford", "chernoff"):
        return transductive_failure(bound(method, **case, k=3).bound, rules, 3 * N)
    fixed = {"k": 5} if method in ("leboeuf", "chernoff-median") else {}
    return risk_failure(bound(method, **case, **fixed).bound, rules)


METHODS = ["occam", "ghost-moment", "leboeuf", "chernoff-median", "blum-langford", "chernoff"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("N", "rules", "epsilon"), [(30, 1, 0.2), (60, 1000, 0.05), (200, 10**9, 0.01)]
)
def test_the_exact_failure_probability_is_at_most_epsilon(method, N, rules, epsilon):
    assert 0 < failure(method, N, rules, epsilon) <= epsilon


@pytest.mark.parametrize(
    ("method", "factor"),
    [("occam", 1.05), ("blum-langford", 2), ("chernoff", 100), ("ghost-moment", 200)],
)
def test_a_weakened_bound_fails(method, factor):
    """Charging for too few rules, by that factor, is caught."""
    assert failure(method, 60, 10**6, 0.05, claimed_rules=round(10**6 / factor)) > 0.05


@pytest.mark.parametrize("method", ["occam", "ghost-moment"])
def test_a_two_sided_interval_covers(method):
    N, epsilon = 80, 0.1
    result = bound(method, N=N, errors=np.arange(N + 1), class_size=1, epsilon=epsilon, side="both")
    risks = np.linspace(0.001, 0.999, 999)[:, None]
    missed = (risks < result.lower) | (risks > result.bound)
    assert 0 < (binom.pmf(np.arange(N + 1), N, risks) * missed).sum(axis=1).max() <= epsilon


@pytest.mark.parametrize(
    ("method", "factor"), [("hoeffding", 2), ("realizable", 2), ("blumer", 4), ("lugosi", 100)]
)
def test_the_course_bounds_hold_and_fail_with_a_smaller_margin(method, factor):
    """2^h rules have a VC dimension of at most h."""
    N, capacity = (10**5, {"h": 10}) if method == "lugosi" else (200, {"class_size": 2**10})
    bounds = bound(method, N=N, errors=np.arange(N + 1), epsilon=0.05, **capacity).bound
    assert risk_failure(bounds, 2**10) <= 0.05 < risk_failure(shrunk(bounds, factor), 2**10)
