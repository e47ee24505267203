"""The bound that holds at every sample size: its values, its accuracy and its coverage."""

import math

import mpmath as mp
import numpy as np
import pytest
from loss_oracle import anytime_wealth, outcomes
from scipy import stats

from vcbound_cli.bounds.anytime import (
    anytime_difference_upper,
    anytime_errors_lower,
    anytime_errors_upper,
    anytime_upper,
)
from vcbound_cli.bounds.occam import holdout

NATS = math.log(20)
every_level = pytest.mark.parametrize("nats", [1e-6, NATS, 690.0])


@pytest.fixture(autouse=True)
def high_precision():
    with mp.workdps(330):  # Enough to hold 1 - 1e-300.
        yield


def decimal(x):
    return mp.mpf(repr(float(x)))


def assert_just_above(bound, losses, counts, nats):
    assert anytime_wealth(losses, counts, bound) >= mp.exp(nats)
    assert anytime_wealth(losses, counts, bound - 1e-11) < mp.exp(nats)


def test_check_value():
    assert anytime_errors_upper(2000, 130, NATS)[0] == pytest.approx(0.084469, abs=5e-7)
    assert anytime_upper([0, 1], [1870, 130], NATS) == pytest.approx(0.084469, abs=5e-7)


@every_level
@pytest.mark.parametrize(
    ("values", "counts"),
    [
        ([0.3], [1]),
        ([1], [25]),
        ([0.4], [10**9]),
        ([0, 0.25, 0.5, 1], [40, 30, 15, 5]),
        ([1e-300, 1e-12, 3e-7], [5, 10**6, 2]),
        ([0, 0.999], [10**4, 1]),
    ],
)
def test_losses_against_high_precision(values, counts, nats):
    losses = [decimal(x) for x in values]
    assert_just_above(decimal(anytime_upper(values, counts, nats)), losses, counts, nats)


def test_a_loss_next_to_1_is_read_as_its_decimal():
    values, counts = [0, 0.9999999999999999], [10**4, 1]
    bound = decimal(anytime_upper(values, counts, 690))
    assert anytime_wealth([decimal(x) for x in values], counts, bound) >= mp.exp(690)


@every_level
def test_error_counts_against_high_precision(nats):
    N, j = [1, 1, 50, 10**9, 10**9, 10**9], [0, 1, 3, 0, 2, 4 * 10**8]
    limits = anytime_errors_upper(N, j, nats), anytime_errors_lower(N, j, nats)
    for n, errors, upper, lower in zip(N, j, *limits, strict=True):
        assert_just_above(decimal(upper), [0, 1], [n - errors, errors], nats)
        assert_just_above(1 - decimal(lower), [1, 0], [n - errors, errors], nats)


@every_level
def test_two_rules_against_high_precision(nats):
    cases = [(1, 0, 0), (32, 9, 3), (40, 40, 0), (10**4, 200, 300), (10**9, 1, 5)]
    columns = np.transpose(cases)
    for (N, b, c), upper in zip(cases, anytime_difference_upper(*columns, nats), strict=True):
        assert_just_above((1 + decimal(upper)) / 2, [1, 0.5, 0], [b, N - b - c, c], nats)


def test_no_examples_give_the_trivial_limits():
    assert anytime_upper([], [], NATS) == 1


def chance_of_ever_passing(limit, risk, last):
    """The exact chance that a test, looked at after every example, ever claims less than `risk`."""
    N, j = np.array([(n, k) for n in range(1, last + 1) for k in range(int(n * risk) + 1)]).T
    passes = limit(N, j, NATS) < risk
    still_running, passed = np.ones(1), 0
    for n in range(1, last + 1):
        still_running = np.convolve(still_running, [1 - risk, risk])
        stops = j[passes & (n == N)]
        passed += still_running[stops].sum()
        still_running[stops] = 0
    return passed


def test_a_test_stopped_at_its_first_pass():
    assert 0 < chance_of_ever_passing(anytime_errors_upper, 0.2, 300) <= 0.05
    assert chance_of_ever_passing(holdout, 0.2, 300) > 0.2


def test_coverage_by_enumeration():
    values, law, N = np.array([0, 0.5, 1]), [0.6, 0.25, 0.15], 40
    counts, chances = map(np.array, zip(*outcomes(law, N), strict=True))
    mean, b, c = np.dot(values, law), counts[:, 2], counts[:, 0]
    assert 0 < chances @ (anytime_difference_upper(N, b, c, NATS) < 2 * mean - 1) <= 0.05
    assert 0 < chances @ (-anytime_difference_upper(N, c, b, NATS) > 2 * mean - 1) <= 0.05
    observed = counts @ values / N
    deviation = np.sqrt(np.maximum(counts @ values**2 / N - observed**2, 0) / (N - 1))
    assert chances @ (observed + stats.norm.isf(0.05) * deviation < mean) > 0.05
