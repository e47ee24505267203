"""Gaffke's bound: its values, its accuracy and its coverage."""

import math
import subprocess
import sys
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from loss_oracle import exact, gaffke_chance, outcomes
from scipy import integrate, stats

from vcbound_cli.bounds.gaffke import (
    gaffke_difference_upper,
    gaffke_upper,
)
from vcbound_cli.bounds.occam import holdout

NATS = math.log(20)
TOLERANCE = Fraction(1, 10**9)
EPSILONS = [0.999999, 0.6, 0.05, 1e-12, 1e-300]


def nats_of(epsilon):
    return -math.log1p(exact(epsilon) - 1) if epsilon > 0.5 else -math.log(epsilon)


def assert_just_above(bound, losses, epsilon):
    assert gaffke_chance(losses, bound) <= epsilon < gaffke_chance(losses, bound - TOLERANCE)


def test_the_oracle_on_a_case_worked_by_hand():
    losses = [Fraction(i, 10) for i in range(1, 6)]
    assert gaffke_chance(losses, Fraction(6, 10)) == Fraction(64, 945)


@pytest.mark.parametrize(
    ("values", "counts", "expected"),
    [
        ([0.1, 0.2, 0.3, 0.4, 0.5], 1, 0.623553),
        ((np.arange(1000) + 0.5) / 1000, 1, 0.515515),
        ([0, 0.25, 0.5, 0.75, 1], [40, 30, 15, 10, 5], 0.332810),
    ],
)
def test_check_values(values, counts, expected):
    assert gaffke_upper(values, counts, NATS) == pytest.approx(expected, abs=5e-7)


def test_check_values_for_two_rules():
    assert gaffke_difference_upper(32, 3, 9, math.log(40)) == pytest.approx([0.055337], abs=5e-7)
    upper = gaffke_difference_upper([32, 10**4], [9, 200], [3, 300], np.log([40, 20]))
    assert upper[0] == pytest.approx(0.410499, abs=5e-7)
    assert upper[1] == pytest.approx(-0.00623157, abs=5e-9)


@pytest.mark.parametrize("epsilon", EPSILONS)
@pytest.mark.parametrize(
    ("values", "counts"),
    [
        ([0.3], [1]),
        ([0, 0.5, 1], [1, 1, 1]),
        ([0.1, 0.35, 0.9], [7, 4, 2]),
        ([0, 1e-12, 3e-7], [5, 5, 2]),
        ([0.999999, 1], [3, 9]),
        ([0.02, 0.03], [30, 10]),
    ],
)
def test_the_limit_against_fractions(values, counts, epsilon):
    losses, nats = [exact(x) for x in np.repeat(values, counts)], nats_of(epsilon)
    assert_just_above(exact(gaffke_upper(values, counts, nats)), losses, exact(epsilon))


@pytest.mark.parametrize("epsilon", EPSILONS)
@pytest.mark.parametrize("power", [1, 8, 200])
def test_many_distinct_values_against_high_precision(power, epsilon):
    values = np.random.default_rng(power).random(120) ** power
    bound = gaffke_upper(values, 1, nats_of(epsilon))
    with mp.workdps(30):
        losses, level = [mp.mpf(x) for x in values], mp.mpf(repr(epsilon))
        assert gaffke_chance(losses, mp.mpf(bound)) <= level
        assert gaffke_chance(losses, mp.mpf(bound) - 1e-9) > level


@pytest.mark.parametrize("epsilon", EPSILONS)
@pytest.mark.parametrize(("N", "b", "c"), [(1, 0, 0), (1, 0, 1), (1, 1, 0), (20, 2, 9), (9, 0, 9)])
def test_two_rules_against_fractions(N, b, c, epsilon):
    losses = [Fraction(1)] * b + [Fraction(0)] * c + [Fraction(1, 2)] * (N - b - c)
    bound = exact(gaffke_difference_upper(N, b, c, nats_of(epsilon))[0])
    assert_just_above((bound + 1) / 2, losses, exact(epsilon))


@pytest.mark.parametrize(("b", "c"), [(0, 1), (2, 30), (5, 3), (400, 500), (10**5, 10**5)])
def test_two_rules_on_a_billion_examples(b, c):
    # With so few disagreements, N times the difference is nearly a difference of Gamma variables.
    m = gaffke_difference_upper(10**9, b, c, NATS)[0] * 10**9
    only_a, only_b = stats.gamma(b + 1), stats.gamma(c)
    ends = only_b.ppf([1e-12, 1 - 1e-12])
    chance = integrate.quad(lambda x: only_b.pdf(x) * only_a.sf(x + m), *ends)[0]
    assert chance == pytest.approx(0.05, rel=1e-5)


@pytest.mark.parametrize("nats", [0.1, NATS, 690])
@pytest.mark.parametrize(
    ("N", "j"), [(1, 0), (1, 1), (50, 3), (2000, 130), (10**9, 0), (10**9, 40), (10**9, 10**8)]
)
def test_zeros_and_ones_give_the_binomial_bound(N, j, nats):
    binomial = holdout(N, j, nats)[0]
    assert gaffke_upper([0, 1], [N - j, j], nats) == binomial
    # The same two values, rescaled so that the general computation has to find the answer.
    assert gaffke_upper([0.5, 1], [N - j, j], nats) == pytest.approx(0.5 + binomial / 2, abs=1e-10)
    assert gaffke_difference_upper(N, j, 0, nats)[0] == pytest.approx(binomial, rel=1e-6)


@pytest.mark.parametrize("nats", [0.7, NATS, 690])
@pytest.mark.parametrize("N", [1, 7, 10**4, 10**9])
@pytest.mark.parametrize("value", [1e-300, 1e-9, 0.4, 1 - 1e-7, 1 - 1e-16, 1])
def test_equal_losses(value, N, nats):
    with mp.workdps(400):
        x, shrink = mp.mpf(repr(value)), mp.exp(-mp.mpf(nats) / N)
        assert 0 <= gaffke_upper([value], [N], nats) - (1 - (1 - x) * shrink) <= 1e-9


@pytest.mark.parametrize("nats", [NATS, 720])
@pytest.mark.parametrize("count", [1, 100, 10**4, 10**5])
def test_tiny_losses(count, nats):
    # Where m exceeds every loss, the chance is the product of (1 - m)/(1 - x).
    values = np.linspace(0, 1e-4 / count, 10**4)
    expected = -math.expm1(np.log1p(-values).mean() - nats / (count * values.size))
    bound = gaffke_upper(values, count, nats)
    assert expected <= bound <= min(expected + 1e-9, expected * 1.001)


def test_rounding_many_values_only_widens_the_limits():
    # The exact limits of an even spread of losses are symmetric, and very nearly normal.
    N = 10**5
    values, margin = (np.arange(N) + 0.5) / N, stats.norm.isf(0.05) / math.sqrt(12 * N)
    assert 0 < gaffke_upper(values, 1, NATS) - (0.5 + margin + 0.5 / N) < 2**-16


def test_no_examples_give_the_trivial_limits():
    assert gaffke_upper([], [], NATS) == 1


@pytest.mark.parametrize(
    ("values", "law", "N"),
    [
        ([0, 0.5, 1], [0.7, 0.2, 0.1], 12),
        ([0.1, 0.2, 1], [0.5, 0.38, 0.12], 12),
        ([0, 0.05, 0.3, 0.9], [0.4, 0.3, 0.15, 0.15], 6),
    ],
)
def test_coverage_by_enumeration(values, law, N):
    values, mean = np.array(values), np.dot(values, law)
    failure = dict.fromkeys(["upper", "lower", "normal"], 0)
    for counts, chance in outcomes(law, N):
        sample = values.repeat(counts)
        normal = sample.mean() + stats.norm.isf(0.05) * sample.std(ddof=1) / math.sqrt(N)
        failure["upper"] += chance * (gaffke_upper(values, counts, NATS) < mean)
        failure["lower"] += chance * (1 - gaffke_upper(1 - values, counts, NATS) > mean)
        failure["normal"] += chance * (normal < mean)
    assert failure["upper"] <= 0.05
    assert failure["lower"] <= 0.05
    assert failure["normal"] > 0.1


def test_coverage_for_two_rules_is_sharp():
    cases = [counts for counts, _ in outcomes([1, 1, 1], 14)]
    b, c, _ = np.transpose(cases)
    bounds, observed = gaffke_difference_upper(14, b, c, NATS), (b - c) / 14

    def worst_failure(limits):
        laws = [(p, q, 1 - p - q) for p in np.linspace(0, 0.7, 29) for q in (0, 0.02, 0.1, 0.3)]
        return max(
            np.dot([chance for _, chance in outcomes(law, 14)], limits < law[0] - law[1])
            for law in laws
        )

    assert worst_failure(bounds) <= 0.05
    assert worst_failure(observed + 0.95 * (bounds - observed)) > 0.05


def test_clusters_break_the_bound_on_rows_but_not_the_bound_on_their_means():
    # 40 patients have 20 images each. A fifth of patients are hard, and the risk is 0.2.
    random, runs = np.random.default_rng(1), 300
    errors = random.binomial(20, np.where(random.random((runs, 40)) < 0.2, 0.8, 0.05))
    assert np.mean(holdout(800, errors.sum(axis=1), NATS) < 0.2) > 0.2
    assert np.mean([gaffke_upper(patients / 20, 1, NATS) < 0.2 for patients in errors]) <= 0.05


def test_scipy_is_not_imported():
    program = (
        "import sys; from vcbound_cli.bounds.gaffke import gaffke_difference_upper as bound;"
        "bound(1e9, [1, 5000], [2, 6000], 3); sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
