"""The mathematics of `fit`: the limit, the draw, and the splits."""

import hashlib
import itertools
import math
from collections import Counter

import mpmath
import numpy as np
import pytest
from scipy.stats import beta, binom

from vcbound_cli.bounds.shortlist import shortlist_limit
from vcbound_cli.jobs.fit import parse_settings
from vcbound_cli.models.design import Design, draw, split_rows
from vcbound_cli.models.learners import LEARNERS

EPSILON, M, K = 0.05, 100, 5
LEVEL = EPSILON * K / M
NATS = -math.log(LEVEL)


@pytest.mark.parametrize("v", [0.05, 1 / 3, 0.999, 1])
@pytest.mark.parametrize(("n", "j"), [(1, 0), (5, 4), (89, 0), (284, 3), (284, 150), (50000, 40)])
def test_the_limit_is_just_above_the_root_of_the_exact_sum(n, j, v):
    def tail(R):
        R = mpmath.mpf(R)
        masses = [mpmath.binomial(n, i) * R**i * (1 - R) ** (n - i) for i in range(j + 1)]
        return sum(masses[:-1]) + v * masses[-1]

    (limit,) = shortlist_limit(n, j, v, NATS)
    with mpmath.workdps(50):
        assert tail(limit) <= mpmath.exp(-NATS) < tail(limit * (1 - 1e-10))


def test_the_limit_at_its_ends():
    assert shortlist_limit(284, 3, 1, NATS)[0] == pytest.approx(beta.ppf(1 - LEVEL, 4, 281))
    assert shortlist_limit(10, 10, [0.05, 1], NATS).tolist() == [1, 1]
    # If all the candidates are perfect, the choice costs nothing.
    assert shortlist_limit(180, 0, K / M, NATS)[0] == pytest.approx(1 - EPSILON ** (1 / 180))


def failure_of_independent_candidates(n, risks, nats):
    """The exact chance, for each risk, that the drawn one of M like candidates has a false bound.

    Given that one candidate makes j errors, the numbers b of better and c - 1 of tied others are
    trinomial, and it is drawn with chance min(1, (K - b)/c)/K.
    """
    b, c = (x.ravel() for x in np.meshgrid(np.arange(K), np.arange(1, M + 1)))
    v, total = np.minimum((K - b) / c, 1), np.zeros(risks.size)
    for j in range(n):
        below, equal = binom.cdf(j - 1, n, risks)[:, None], binom.pmf(j, n, risks)[:, None]
        tie = np.minimum(equal / np.maximum(1 - below, 1e-300), 1)
        chance = binom.pmf(b, M - 1, below) * binom.pmf(c - 1, np.maximum(M - 1 - b, 0), tie)
        is_false = risks[:, None] > shortlist_limit(n, j, v, nats)
        total += M * (equal * chance * v / K * is_false).sum(axis=1)
    return total


@pytest.mark.slow
def test_the_exact_chance_of_failure_for_independent_candidates():
    risks = np.linspace(0.02, 0.9, 45)
    assert 0.6 * EPSILON < failure_of_independent_candidates(40, risks, NATS).max() <= EPSILON
    unpaid = failure_of_independent_candidates(40, risks, -math.log(EPSILON))
    assert unpaid.max() > 0.5


def test_the_exact_chance_of_failure_for_identical_candidates():
    n, j = 40, np.arange(41)
    (share,) = {draw(seed, np.full(M, 7))[1] for seed in range(5)}
    limits = shortlist_limit(n, j, share, NATS)
    # The chance of failure peaks just above each limit.
    failures = [binom.pmf(j, n, R)[limits < R].sum() for R in limits[:-1] + 1e-9]
    assert 0.999 * EPSILON < max(failures) <= EPSILON


def test_each_candidate_is_drawn_with_the_chance_that_its_bound_pays_for():
    scores = np.array([9, 3, 1, 3, 3, math.inf, 2, 3, 4, 3])
    expected = {2: 1, 6: 1} | dict.fromkeys([1, 3, 4, 7, 9], 3 / 5)
    draws = Counter(draw(seed, scores) for seed in range(5000))
    assert dict(draws.keys()) == expected
    for (_, share), count in draws.items():
        assert count / 5000 == pytest.approx(share / K, abs=0.02)


def design_of(learners, rows):
    return Design(parse_settings(learners, []), ["a", "b"], 1, rows, 0)


def test_there_are_about_a_hundred_candidates():
    splits = [design_of(list(LEARNERS)[:A], 100).splits for A in range(1, 7)]
    assert splits == [100, 50, 34, 26, 20, 18]


def test_the_default_learners_leave_out_the_svm_on_many_rows():
    assert design_of([], 10**4).learners == ["logistic", "svm", "forest"]
    assert design_of([], 10**4 + 1).learners == ["logistic", "forest"]


def test_the_splits_follow_from_the_seed_by_the_documented_recipe():
    stream = hashlib.shake_256(b"12345 shuffle 1").digest(8 * 11)
    order = sorted(range(11), key=lambda row: stream[8 * row : 8 * row + 8])
    for piece in range(3):
        training, test = split_rows(12345, 3 + piece, np.arange(11), 3)
        assert test.tolist() == order[3 * piece : 3 * piece + 3]
        assert training.tolist() == [row for row in order if row not in test]


def test_the_draw_follows_from_the_seed_by_the_documented_recipe():
    for seed in range(20):
        ties = hashlib.shake_256(f"{seed} ties".encode()).digest(8 * M)
        ranked = sorted(range(M), key=lambda m: (m % 7, ties[8 * m : 8 * m + 8]))
        place = int.from_bytes(hashlib.shake_256(f"{seed} draw".encode()).digest(8), "big") % K
        assert draw(seed, np.arange(M) % 7)[0] == ranked[place]


def test_every_test_set_is_equally_likely():
    tests = Counter(frozenset(split_rows(1, i, np.arange(5), 2)[1]) for i in range(3000))
    assert tests.keys() == set(map(frozenset, itertools.combinations(range(5), 2)))
    assert 240 < min(tests.values()) <= max(tests.values()) < 360


def test_clusters_stay_whole():
    clusters = np.random.default_rng(0).permutation(np.arange(20).repeat(np.arange(1, 21)))
    for split in range(6):
        training, test = split_rows(7, split, clusters, 10)
        assert sorted([*training, *test]) == list(range(210))
        assert len(set(clusters[test])) == 10
        assert set(clusters[test]).isdisjoint(clusters[training])
