"""Both ways of computing enclose the exact chance, and closely."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from loss_oracle import chance_positive

from vcbound_cli.numerics.exponential_sums import by_integral, by_recursion

both_ways = pytest.mark.parametrize("way", [by_recursion, by_integral])


@both_ways
@pytest.mark.parametrize("seed", range(12))
def test_against_fractions(way, seed):
    random = np.random.default_rng(seed)
    w = random.integers(1, 64, 6) * np.array([1, 1, 1, -1, -1, -1]) / 64
    n = random.integers(2, 9, 6)
    truth = math.log(chance_positive([Fraction(x) for x in w.repeat(n)]))
    low, high = way(w, n.astype(float))
    assert low <= truth <= high <= low + 1e-10


@both_ways
@pytest.mark.parametrize("w", [(1, -1), (1, -1e-6), (1e-6, -1), (0.3, -0.7)])
def test_two_terms_are_enclosed_although_the_integrand_falls_slowly(way, w):
    low, high = way(np.array(w, float), np.ones(2))
    assert low <= math.log(w[0] / (w[0] - w[1])) <= high


@pytest.mark.parametrize("b", [1e-9, 3e-8, 6e-7])
def test_the_recursion_keeps_its_accuracy_over_a_billion_terms(b):
    with mp.workdps(40):  # A Gamma(3) variable exceeds b times a Gamma(n) variable.
        n, stay = 10**9, 1 / (1 + mp.mpf(b))
        truth = mp.log(sum(mp.binomial(n + k - 1, k) * stay**n * (1 - stay) ** k for k in range(3)))
    low, high = by_recursion(np.array([1, -b]), np.array([3, 1e9]))
    assert low <= truth <= high <= low + 1e-10


def test_the_power_series_for_many_small_weights():
    w = np.concatenate([[1, 0.5, 0.2], np.linspace(-0.01, 0.001, 1500)])
    truth = math.log(chance_positive(w.tolist()))  # Nothing is subtracted, so floats will do.
    low, high = by_integral(w, np.ones(w.size))
    assert low <= truth <= high <= low + 1e-10
