"""The three ways to choose a threshold: their values, their counts and their coverage."""

import math
from collections import namedtuple
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from loss_oracle import outcomes
from scipy import stats

from vcbound_cli.bounds import thresholds
from vcbound_cli.bounds.ranked_scores import confusion, rank_by_class
from vcbound_cli.bounds.thresholds import NoThreshold, allowed_errors, min_examples, threshold_grid
from vcbound_cli.errors import InputError

NATS = math.log(20)
Threshold = namedtuple("Threshold", "value bound hits false_alarms misses rejections")


def threshold_for(rate, scores, truth, goal, nats, weights=None, **options):
    """Choose a threshold, and return it with its bound and its confusion table."""
    positives, negatives = ranked = rank_by_class(scores, truth, weights)
    value = getattr(thresholds, f"{rate}_threshold")(ranked, goal, nats, **options)
    if isinstance(value, NoThreshold):
        return value
    _, false_alarms, misses, _ = table = confusion(*ranked, value)
    counts = (positives.size, misses) if rate == "fnr" else (negatives.size, false_alarms)
    bound = goal if rate == "fdr" else thresholds.order_statistic_bound(*counts, goal, nats)
    return Threshold(value, bound, *table)


fnr_threshold = partial(threshold_for, "fnr")
fpr_threshold = partial(threshold_for, "fpr")
fdr_threshold = partial(threshold_for, "fdr")


def most_errors(n, goal):
    return max((j for j in range(n) if stats.binom.cdf(j, n, goal) <= 0.05), default=None)


def fnr_oracle(scores, truth, goal):
    j = most_errors(truth.sum(), goal)
    return None if j is None else sorted(scores[truth])[j]


def fpr_oracle(scores, truth, goal):
    j = most_errors((~truth).sum(), goal)
    if j is None:
        return None
    excluded = sorted(scores[~truth], reverse=True)[j]
    return min(scores[scores > excluded], default=math.nextafter(excluded, math.inf))


def fdr_oracle(scores, truth, goal):
    level, answer = 0, None
    for place in range(100):
        alarms = scores >= (99 - place) / 100
        level += 0.05 / 8 * (place in (0, 1, 2, 4, 8, 16, 32, 64))
        if level > 0 and stats.binom.cdf((alarms & ~truth).sum(), alarms.sum(), goal) <= level:
            answer = (99 - place) / 100
        else:
            level = 0
    return answer


def test_check_value():
    chosen = fnr_threshold(np.arange(1, 201), np.ones(200), 0.05, NATS)
    assert chosen == Threshold(5, pytest.approx(0.045180, abs=5e-7), 196, 0, 4, 0)


@pytest.mark.parametrize(
    ("choose", "oracle"),
    [(fnr_threshold, fnr_oracle), (fpr_threshold, fpr_oracle), (fdr_threshold, fdr_oracle)],
)
@pytest.mark.parametrize("goal", [0.02, 0.15, 0.4])
@pytest.mark.parametrize(("rows", "decimals"), [(20, 1), (200, 1), (200, 2), (300, 9)])
def test_against_the_definitions(choose, oracle, goal, rows, decimals):
    random = np.random.default_rng(rows + decimals)
    scores, weights = random.random(rows).round(decimals), random.integers(0, 4, rows)
    truth = random.random(rows) < scores
    chosen = choose(scores, truth, goal, NATS, weights)
    scores, truth = scores.repeat(weights), truth.repeat(weights)
    assert choose(scores, truth, goal, NATS) == chosen
    expected = oracle(scores, truth, goal)
    if expected is None:
        assert isinstance(chosen, NoThreshold)
        return
    alarms = scores >= float(repr(chosen.value))
    table = [(alarms & truth), (alarms & ~truth), (~alarms & truth), (~alarms & ~truth)]
    assert chosen == Threshold(expected, chosen.bound, *np.sum(table, axis=1))
    assert chosen.bound <= goal


def test_ties_do_not_lower_the_bound():
    chosen = fnr_threshold([0.5], [1], 0.05, NATS, [200])
    assert chosen == Threshold(0.5, pytest.approx(0.045180, abs=5e-7), 200, 0, 0, 0)


def test_the_next_float_when_no_score_is_higher():
    chosen = fpr_threshold([0.5, 0.2], [0, 1], 0.05, NATS, [200, 3])
    assert chosen == Threshold(0.5000000000000001, pytest.approx(0.045180, abs=5e-7), 0, 0, 3, 200)


def test_no_float_is_above_an_infinite_score():
    assert "no finite score" in fpr_threshold([np.inf], [0], 0.05, NATS, [200]).reason


@pytest.mark.parametrize(("choose", "label"), [(fnr_threshold, 1), (fpr_threshold, 0)])
@pytest.mark.parametrize(
    ("goal", "epsilon", "needed"), [(0.05, 0.05, 59), (0.01, 0.01, 459), (0.5, 1e-300, 997)]
)
def test_the_number_of_examples_that_it_takes(choose, label, goal, epsilon, needed):
    for size in (0, needed - 1):
        refusal = choose([0.5], [label], goal, -math.log(epsilon), [size])
        assert refusal.needed == needed
        assert f"it takes {needed} " in refusal.reason
    assert choose([0.5], [label], goal, -math.log(epsilon), [needed]).bound <= goal


def test_the_fewest_alarms_that_prove_a_precision():
    # 0.95^99 is below 0.05/8, and 0.95^98 is not.
    assert "99 alarms" in fdr_threshold([1], [1], 0.05, NATS, [98]).reason
    assert fdr_threshold([1], [1], 0.05, NATS, [99]) == Threshold(0, 0.05, 99, 0, 0, 0)


def test_allowed_errors_at_the_limits():
    j = allowed_errors(10**9, 0.3, 300 * math.log(10))
    assert stats.binom.cdf(j, 10**9, 0.3) <= 1e-300 < stats.binom.cdf(j + 1, 10**9, 0.3)
    assert allowed_errors(3, 0.999, 0.01) == 2
    assert min_examples(1e-310, NATS) > 10**310


def test_the_grid_prints_short():
    assert [Fraction(repr(x)) for x in threshold_grid(-0.3, 0.7).tolist()] == [
        Fraction(k - 30, 100) for k in range(99, -1, -1)
    ]


def test_a_stated_range_moves_the_grid():
    random = np.random.default_rng(0)
    scores = random.random(2000)
    truth = random.random(2000) < scores
    on_logits = fdr_threshold(20 * scores - 10, truth, 0.2, NATS, score_range=(-10, 10))
    assert on_logits.value == round(20 * fdr_oracle(scores, truth, 0.2) - 10, 1)


@pytest.mark.parametrize("ends", [(1, 0), (1, 1), (0, math.inf), (math.nan, 1)])
def test_a_bad_range_is_refused(ends):
    with pytest.raises(InputError, match="range"):
        threshold_grid(*ends)


@pytest.mark.parametrize("choose", [fnr_threshold, fpr_threshold, fdr_threshold])
@pytest.mark.parametrize("goal", [0, 1, math.nan])
def test_a_bad_goal_is_refused(choose, goal):
    with pytest.raises(InputError, match="goal"):
        choose([0.1, 0.9], [0, 1], goal, NATS)


def test_coverage_by_enumeration_with_tied_scores():
    # A threshold above 1 misses 0.301 of the positives. One at or below 1 keeps 0.301 of negatives.
    scores, law = np.array([0, 1, 2]), np.array([0.2, 0.101, 0.699])
    failure = dict.fromkeys(["fnr", "fpr", "observed"], 0)
    for counts, chance in outcomes(law, 19):
        for_fnr = fnr_threshold(scores, [1, 1, 1], 0.3, NATS, counts)
        for_fpr = fpr_threshold(2 - scores, [0, 0, 0], 0.3, NATS, counts)
        failure["fnr"] += chance * (law[scores < for_fnr.value].sum() > for_fnr.bound)
        failure["fpr"] += chance * (law[2 - scores >= for_fpr.value].sum() > for_fpr.bound)
        failure["observed"] += chance * (counts[0] + counts[1] <= 0.3 * 19)
    assert 0.04 < failure["fnr"] <= 0.05
    assert failure["fpr"] <= 0.05
    assert failure["observed"] > 0.4


@pytest.mark.slow
@pytest.mark.parametrize(("prevalence", "levels"), [(0.5, 200), (0.5, 20), (0.05, 50)])
@pytest.mark.parametrize(
    ("rate", "choose"), [("fnr", fnr_threshold), ("fpr", fpr_threshold), ("fdr", fdr_threshold)]
)
def test_simulated_coverage(rate, choose, prevalence, levels):
    grid = np.arange(levels) / levels
    positive = prevalence * np.diff(stats.beta.cdf([*grid, 1], 4, 1.5))
    negative = (1 - prevalence) * np.diff(stats.beta.cdf([*grid, 1], 1.5, 4))
    scores, truth, law = np.tile(grid, 2), np.repeat([True, False], levels), [*positive, *negative]

    def rates(weights, thresholds):
        alarms = grid >= np.reshape(thresholds, (-1, 1))
        hits, false_alarms = alarms @ weights[:levels], alarms @ weights[levels:]
        return {
            "fnr": 1 - hits / np.sum(weights[:levels]),
            "fpr": false_alarms / np.sum(weights[levels:]),
            "fdr": false_alarms / np.maximum(hits + false_alarms, 1e-9),
        }[rate]

    # A goal just beyond the true rate of some threshold is the hardest to keep.
    true_rates = rates(law, grid)
    goal = true_rates[np.abs(true_rates - 0.25).argmin()] - 1e-6
    runs, proven, failed, control_failed = 250, 0, 0, 0
    for counts in np.random.default_rng(3).multinomial(1500, law, runs):
        chosen = choose(scores, truth, goal, NATS, counts)
        if isinstance(chosen, Threshold):
            proven += 1
            failed += rates(law, chosen.value)[0] > chosen.bound
        looks_fine = grid[rates(counts, grid) <= goal]
        control_failed += rates(law, looks_fine[-1 if rate == "fnr" else 0])[0] > goal
    assert proven > runs / 10
    assert failed <= stats.binom.isf(0.001, runs, 0.05)
    assert control_failed > runs * 0.3
