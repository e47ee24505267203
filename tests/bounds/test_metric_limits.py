"""F1, balanced accuracy and AUC: their values, their accuracy and their coverage."""

import itertools
import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from loss_oracle import exact, outcomes
from scipy import optimize, special, stats

from vcbound_cli.bounds.metrics import (
    auc_lower,
    auc_upper,
    balanced_accuracy_lower,
    balanced_accuracy_upper,
    f1_lower,
    f1_upper,
)
from vcbound_cli.bounds.ranked_scores import observed_auc, rank_by_class
from vcbound_cli.errors import InputError
from vcbound_cli.numerics.fisher_combination import gamma_quantile

NATS = math.log(20)


def test_check_values():
    assert f1_lower(80, 10, 20, NATS)[0] == pytest.approx(0.786959, abs=5e-7)
    assert balanced_accuracy_lower([100, 900], [10, 45], NATS) == pytest.approx(0.882546, abs=5e-7)
    assert auc_lower([100, 1000], 0.9, NATS) == pytest.approx([0.825704, 0.879197], abs=5e-7)


@pytest.mark.parametrize("epsilon", [0.9, 0.05, 1e-30])
@pytest.mark.parametrize(("tp", "fp", "fn"), [(1, 1, 0), (80, 10, 20), (3, 0, 500)])
def test_f1_against_beta_quantiles(tp, fp, fn, epsilon):
    low, high = stats.beta.ppf(epsilon, tp, fp + fn + 1), stats.beta.isf(epsilon, tp + 1, fp + fn)
    assert 0 <= 2 * low / (1 + low) - f1_lower(tp, fp, fn, -math.log(epsilon))[0] < 1e-11
    assert 0 <= f1_upper(tp, fp, fn, -math.log(epsilon))[0] - 2 * high / (1 + high) < 1e-11


def test_f1_with_nothing_to_count():
    assert f1_lower(0, 0, 0, NATS)[0] == 0
    assert f1_upper(0, 0, 0, NATS)[0] == 1


@pytest.mark.parametrize("law", [(0.3, 0.1, 0.1, 0.5), (0.06, 0.02, 0.02, 0.9)])
def test_f1_coverage_by_enumeration(law):
    counts, chances = map(np.array, zip(*outcomes(law, 30), strict=True))
    (tp, fp, fn, _), truth = counts.T, 2 * law[0] / (2 * law[0] + law[1] + law[2])
    assert chances @ (f1_lower(tp, fp, fn, NATS) > truth) <= 0.05
    assert chances @ (f1_upper(tp, fp, fn, NATS) < truth) <= 0.05
    # The control takes F1 for a rate among all 30 examples.
    observed = 2 * tp / np.maximum(2 * tp + fp + fn, 1)
    assert chances @ (observed - 1.645 * np.sqrt(observed * (1 - observed) / 30) > truth) > 0.1


@pytest.mark.parametrize("nats", [1e-9, NATS, 690.0])
@pytest.mark.parametrize("shape", [2, 10, 1000])
def test_gamma_quantile(shape, nats):
    with mp.workdps(40):
        x = gamma_quantile(shape, nats)
        assert mp.gammainc(shape, x, regularized=True) <= mp.exp(-nats)
        assert mp.gammainc(shape, x * (1 - 1e-3), regularized=True) > mp.exp(-nats)


def largest_mean_of_two(j, n, epsilon):
    """Search over the ways to divide Fisher's budget between two classes."""
    gamma = stats.gamma.isf(epsilon, 2)

    def mean_rate(share):
        levels = np.exp(-gamma * np.array([share, 1 - share]))
        return special.betainccinv(np.add(j, 1), np.subtract(n, j), levels).mean()

    best = optimize.minimize_scalar(
        lambda share: -mean_rate(share), bounds=(0, 1), method="bounded", options={"xatol": 1e-12}
    )
    return max(-best.fun, mean_rate(0), mean_rate(1))


@pytest.mark.skipif(not hasattr(special, "betainccinv"), reason="needs SciPy 1.11")
@pytest.mark.parametrize("epsilon", [0.9, 0.05, 1e-20])
@pytest.mark.parametrize(
    ("n", "j"), [((100, 900), (10, 45)), ((3, 5000), (1, 100)), ((10**6, 40), (10**5, 39))]
)
def test_balanced_accuracy_against_a_direct_search(n, j, epsilon):
    nats, right = -math.log(epsilon), np.subtract(n, j)
    assert 0 <= 1 - largest_mean_of_two(j, n, epsilon) - balanced_accuracy_lower(n, j, nats) < 1e-9
    assert 0 <= balanced_accuracy_upper(n, j, nats) - largest_mean_of_two(right, n, epsilon) < 1e-9


@pytest.mark.parametrize("epsilon", [0.05, 1e-300])
@pytest.mark.parametrize(("n", "j"), [(1, 0), (20, 0), (500, 30), (10**8, 10**7)])
def test_equal_classes_share_the_budget_equally(n, j, epsilon):
    level = math.exp(-stats.gamma.isf(epsilon, 5) / 5)
    rate = 1 - balanced_accuracy_lower([n] * 5, [j] * 5, -math.log(epsilon))
    assert stats.binom.cdf(j, n, rate) <= level < stats.binom.cdf(j, n, rate - 1e-10)


def test_a_small_flawless_class_takes_the_whole_budget():
    expected = (1 + math.exp(-stats.gamma.isf(0.05, 2) / 10)) / 2
    assert 0 <= expected - balanced_accuracy_lower([10, 1000], [0, 0], NATS) < 1e-9


def test_a_class_without_examples_counts_against_each_limit():
    level = math.exp(-stats.gamma.isf(0.05, 2))
    low, high = stats.beta.ppf(level, 90, 11), stats.beta.isf(level, 91, 10)
    assert balanced_accuracy_lower([100, 0], [10, 0], NATS) == pytest.approx(low / 2)
    assert balanced_accuracy_upper([100, 0], [10, 0], NATS) == pytest.approx((high + 1) / 2)
    assert balanced_accuracy_lower([4, 0], [4, 0], NATS) == 0


def test_balanced_accuracy_coverage_with_a_rare_class():
    n = (4, 16)
    j = np.array(list(itertools.product(range(5), range(17))))
    lower = np.array([balanced_accuracy_lower(n, errors, NATS) for errors in j])
    upper = np.array([balanced_accuracy_upper(n, errors, NATS) for errors in j])
    observed = 1 - (j / n).mean(axis=1)
    control = observed - 1.645 * np.sqrt(observed * (1 - observed) / sum(n))  # Ignores the rarity.
    worst_control = 0
    for rates in itertools.product(np.linspace(0.02, 0.98, 13), repeat=2):
        chances, truth = stats.binom.pmf(j, n, rates).prod(axis=1), 1 - np.mean(rates)
        assert chances @ (lower > truth) <= 0.05
        assert chances @ (upper < truth) <= 0.05
        worst_control = max(worst_control, chances @ (control > truth))
    assert worst_control > 0.2


def is_plausible(R, n, rate, epsilon):
    """The condition that defines the AUC's limit, for a true rate R of misordered pairs."""
    if R >= 1:
        return rate == 1
    R, u = mp.mpf(R.numerator) / R.denominator, n * mp.mpf(rate.numerator) / rate.denominator
    masses = (mp.binomial(n, i) * R**i * (1 - R) ** (n - i) for i in range(n))
    sums = itertools.accumulate(itertools.accumulate(masses))
    return all(total / (t - u) >= epsilon for t, total in enumerate(sums, 1) if t > u)


@pytest.mark.parametrize("epsilon", [0.99, 0.05, 1e-12, 1e-300])
@pytest.mark.parametrize(
    ("n", "auc"), [(1, 0.75), (2, 0.5), (7, 0.999), (16, 0.75), (60, 0.02), (400, 0.8312)]
)
def test_auc_against_its_definition(n, auc, epsilon):
    nats, auc = -math.log(epsilon), exact(auc)
    lower, upper = (exact(limit(n, float(auc), nats)[0]) for limit in (auc_lower, auc_upper))
    with mp.workdps(60):
        for R, rate in [(1 - lower, 1 - auc), (upper, auc)]:
            assert not is_plausible(R, n, rate, epsilon)
            assert is_plausible(R - Fraction(1, 10**9), n, rate, epsilon)


@pytest.mark.parametrize("n", [1, 30, 10**9])
def test_a_perfect_auc_gives_the_binomial_bound(n):
    assert 0 <= math.exp(-NATS / n) - auc_lower(n, 1, NATS)[0] < 1e-11
    assert auc_upper(n, 1, NATS)[0] == 1
    assert auc_lower(n, 0, NATS)[0] == 0


def test_the_auc_margin_tends_to_the_mean_of_the_normal_tail():
    margin = stats.norm.pdf(stats.norm.isf(0.05)) / 0.05 * math.sqrt(0.6 * 0.4 / 10**9)
    assert 0.6 - auc_lower(10**9, 0.6, NATS)[0] == pytest.approx(margin, rel=1e-4)


def test_the_observed_auc_counts_every_pair():
    random = np.random.default_rng(0)
    scores = random.choice([-np.inf, -0.0, 0.0, 0.3, 0.7, np.inf], 60)
    truth, weights = random.random(60) < 0.3, random.integers(0, 4, 60)
    every_score, every_label = scores.repeat(weights), truth.repeat(weights)
    positives, negatives = every_score[every_label, None], every_score[~every_label]
    auc = ((positives > negatives) + (positives == negatives) / 2).mean()
    for ranked in (rank_by_class(scores, truth, weights), rank_by_class(every_score, every_label)):
        assert observed_auc(*ranked) == auc
        assert [each.size for each in ranked] == [positives.size, negatives.size]


def test_the_observed_auc_with_the_largest_weights():
    assert observed_auc(*rank_by_class([1, 2, 2], [0, 0, 1], [25e7, 25e7, 5e8])) == 0.75


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.1, np.nan], [0, 1]), "example 2 is not a number"),
        (([0.1, 0.2], [1, 1]), "one negative"),
        (([0.1, 0.2], [0, 1], [1, 0]), "one positive"),
        (([0.1, 0.2], [0, 2]), "1 for positive"),
        (([0.1, 0.2], [0]), "for each example"),
        (([0.1, 0.2], [0, 1], [1, 0.5]), "whole number"),
        (([0.1, 0.2], [0, 1], [1, -1]), "whole number"),
        (([0.1, 0.2], [0, 1], [1, 1e9]), "more than 1,000,000,000"),
    ],
)
def test_bad_scores_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        observed_auc(*rank_by_class(*arguments))


@pytest.mark.parametrize(
    ("positive_law", "negative_law", "positives"),
    [
        ([0.1, 0.2, 0.7], [0.6, 0.3, 0.1], 12),
        ([0.25, 0, 0.75], [0, 1, 0], 25),  # The law with the widest spread of the observed AUC.
    ],
)
def test_auc_coverage_with_tied_scores_and_a_rare_class(positive_law, negative_law, positives):
    random, levels, labels = np.random.default_rng(2), [0, 1, 2] * 2, [1, 1, 1, 0, 0, 0]
    truth = np.dot(positive_law, np.cumsum(negative_law) - np.divide(negative_law, 2))
    samples = np.hstack(
        [
            random.multinomial(positives, positive_law, 2000),
            random.multinomial(500, negative_law, 2000),
        ]
    )
    observed = np.array(
        [observed_auc(*rank_by_class(levels, labels, counts)) for counts in samples]
    )
    assert np.mean(auc_lower(positives, observed, NATS) > truth) <= 0.05
    assert np.mean(auc_upper(positives, observed, NATS) < truth) <= 0.05
    assert np.mean(auc_lower(positives + 500, observed, NATS) > truth) > 0.2  # The wrong n.
