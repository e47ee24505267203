"""Evidence that `two-ghost` and `probe-chaining` are true, each with a control that must fail."""

import itertools
import math

import numpy as np
import pytest
from failures import risk_failure, shrunk, transductive_failure
from scipy.special import logsumexp
from scipy.stats import binom
from test_rate_lines import bounds

from vcbound_cli.bounds import probe_chaining, two_ghost
from vcbound_cli.bounds.probe_chaining import PROBE_CHAINING, PROBE_CHAINING_TEST
from vcbound_cli.bounds.two_ghost import TWO_GHOST


def for_every_count(method, N, **inputs):
    return bounds(method, N=N, errors=np.arange(N + 1), **inputs)


def moment_ratio(laws, rules, u, v, a):
    """E sup exp(N a (R - line(r))) at x = 0, over the mean number of patterns on 3N points.

    laws[i, x] is the chance that example i is the point x, and rules[f, x] is 1 for an error.
    """
    (N, points), risks = laws.shape, rules @ laws.mean(axis=0)
    intercept, slope = two_ghost.line(*map(np.atleast_1d, (0.0, u, v, a)))
    moment = 0
    for sample in map(list, itertools.product(range(points), repeat=N)):
        excess = risks - intercept - slope * rules[:, sample].mean(axis=1)
        moment += laws[np.arange(N), sample].prod() * np.exp(N * a * excess.max())
    patterns, exactly = 0, {}  # The chance that the 3N points are exactly a given set.
    for size in range(1, points + 1):
        for seen in itertools.combinations(range(points), size):
            smaller = sum(chance for part, chance in exactly.items() if set(part) < set(seen))
            exactly[seen] = (laws[:, seen].sum(axis=1) ** 3).prod() - smaller
            patterns += exactly[seen] * len({tuple(rule) for rule in rules[:, seen]})
    return moment / patterns


def test_the_two_ghost_moment_inequality_holds_and_is_sharp():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(400):
        laws = rng.dirichlet([0.3] * 3, rng.integers(1, 4))  # Each example has its own law.
        rules = rng.integers(0, 2, (rng.integers(1, 5), 3))
        u = rng.random()
        ratios.append(moment_ratio(laws, rules, u, rng.random() * (2 - u), 3 * rng.random()))
    assert max(ratios) == pytest.approx(1, abs=1e-12)


def log_chance_of_few_errors(j, N, risk, spread):
    """ln P(at most j errors), if the two halves of the sample err at risk - and + spread."""
    counts = np.arange(j + 1)
    low, high = (binom.logpmf(counts, N // 2, risk + side * spread) for side in (-1, 1))
    return logsumexp(low + np.logaddexp.accumulate(high)[::-1])


def some_rule_breaks(bound, j, N, spread):
    """Whether, of e^2000 independent rules at this risk, one has j errors or fewer too often."""
    return 2000 + log_chance_of_few_errors(j, N, bound, spread) > math.log(-math.log1p(-0.01))


@pytest.mark.parametrize(
    ("j", "spread", "cut"),
    [(0, 0, 0.03), (3000, 0, 0.03), (12500, 0, 0.02), (25000, 0, 0.01), (25000, 0.05, 0.02)],
)
def test_two_ghost_is_within_a_few_per_cent_of_the_truth_for_a_finite_class(j, spread, cut):
    N = 10**5
    (bound,) = bounds(TWO_GHOST, N=N, errors=j, class_size="e^2000", epsilon=0.01)
    assert not some_rule_breaks(bound, j, N, spread)
    assert some_rule_breaks(bound - cut * (bound - j / N), j, N, spread)


@pytest.mark.parametrize(
    ("j", "spread", "cut"), [(0, 0, 0.03), (25000, 0, 0.01), (25000, 0.05, 0.02)]
)
def test_probe_chaining_is_as_sharp_with_the_best_chain_for_a_finite_class(j, spread, cut):
    """The theorem allows any constants. For independent rules the best chain has one level."""
    N, lambdas = 10**5, np.linspace(0.05, 3, 200) if j else np.array([3.0, 20])
    z = np.log1p(j / N * np.expm1(lambdas))
    chain = probe_chaining.Chain(lambdas, 1, z, k=10**6, C=2000 / lambdas)
    intercept, slope = probe_chaining.line(N, math.log(100), chain)
    bound = (intercept + slope * j / N).min()
    assert not some_rule_breaks(bound, j, N, spread)
    assert some_rule_breaks(bound - cut * (bound - j / N), j, N, spread)


@pytest.mark.parametrize(("method", "factor"), [(TWO_GHOST, 1.25), (PROBE_CHAINING, 1.5)])
@pytest.mark.parametrize(("N", "rules"), [(60, 1000), (400, 10**9)])
def test_the_exact_chance_of_failure_over_all_counts(method, factor, N, rules):
    limits = for_every_count(method, N, class_size=str(rules), epsilon=0.05)
    assert risk_failure(limits, rules) <= 0.05 < risk_failure(shrunk(limits, factor), rules)


@pytest.mark.parametrize("k", [1, 5])
def test_the_exact_chance_of_failure_on_a_test_set(k):
    N, rules = 200, 10**6
    limits = for_every_count(PROBE_CHAINING_TEST, N, class_size=str(rules), epsilon=0.05, k=k)
    weakened = transductive_failure(shrunk(limits, 2), rules, k * N)
    assert transductive_failure(limits, rules, k * N) <= 0.05 < weakened


def chance_of_ten_empty_cells(N, cells):
    occupied, chances = np.arange(cells + 1), np.eye(1, cells + 1)[0]
    for _ in range(N):
        chances = chances * occupied / cells + np.roll(chances * (1 - occupied / cells), 1)
    return chances[: cells - 9].sum()


@pytest.mark.parametrize(("method", "factor"), [(TWO_GHOST, 1.9), (PROBE_CHAINING, 2.6)])
def test_rules_that_err_on_any_ten_of_many_equal_cells(method, factor):
    """This class has h = 10. If ten cells are empty, a rule of risk 10/cells makes no error."""
    (bound,) = bounds(method, N=1000, h=10, epsilon=0.01, errors=0)
    true, weakened = (math.ceil(10 / limit) - 1 for limit in (bound, bound / factor))
    assert chance_of_ten_empty_cells(1000, true) <= 0.01 < chance_of_ten_empty_cells(1000, weakened)


def fewest_errors(rng, N, trials):
    """The fewest errors among the unions of five intervals, for examples with different laws.

    The line is cut into 1000 cells. The even examples fall in the first half of the cells and the
    odd examples in the second half. Labels are fair coins, so every rule has the risk 1/2.
    """
    counts = rng.multinomial(N // 2, np.full(1000, 1 / 1000), (trials, 2)).reshape(trials, 1000, 2)
    errors = np.zeros((11, trials))  # The fewest errors so far, with at most so many label changes.
    for cell in counts.transpose(1, 2, 0):
        errors = np.minimum.accumulate(errors) + cell[np.arange(11) % 2]
    return errors.min(axis=0).astype(np.int64)


@pytest.mark.parametrize(
    ("method", "N", "factor"), [(TWO_GHOST, 1000, 2), (PROBE_CHAINING, 10**8, 2.2)]
)
def test_unions_of_five_intervals_with_examples_that_are_not_identical(method, N, factor):
    errors = fewest_errors(np.random.default_rng(0), N, trials=400)
    margin = bounds(method, N=N, h=10, epsilon=0.05, errors=errors) - errors / N
    excess = 0.5 - errors / N
    assert np.mean(excess > margin) <= 0.05 < np.mean(excess > margin / factor)
