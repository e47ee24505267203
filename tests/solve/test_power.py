"""The size of a planned test, against a scan of all sizes."""

import math
import random

import numpy as np
import pytest
from limits import any_epsilon  # noqa: F401
from scipy.stats import binom
from spreads import log_uniform

from vcbound_cli import plan


def scan_tests(goal, risk, power, epsilon, most):
    """The first N up to `most` that has the power, with the errors that it allows."""
    N = np.arange(1, most + 1)
    low, high = np.full(most, -1), N
    for _ in range(math.ceil(math.log2(most + 2))):
        middle = (low + high) // 2
        proves = binom.cdf(middle, N, goal) <= epsilon
        low, high = np.where(proves, middle, low), np.where(proves, high, middle)
    chance = binom.cdf(low, N, risk)
    return [(N[i], low[i], chance[i]) for i in np.flatnonzero(chance >= power)[:1]]


def test_a_planned_test_is_the_first_in_a_scan():
    rng = random.Random(0)
    for _ in range(50):
        goal = round(log_uniform(rng, 0.02, 0.95), 3)
        risk = round(goal * rng.choice([0, 0.1, 0.4, 0.6, 0.7]), 4)
        power = rng.choice([0.01, 0.3, 0.51, 0.8, 0.9, 0.99])
        epsilon, models = rng.choice([0.9, 0.3, 0.05, 1e-6]), rng.choice([1, 1, 20])
        given = {"true_risk": risk, "power": power, "epsilon": epsilon, "class_size": models}
        found = plan("N", "occam", target=goal, **given)
        answer = found.N, found.details["errors"], pytest.approx(found.details["power"], rel=1e-9)
        assert scan_tests(goal, risk, power, epsilon / models, found.N) == [answer], (goal, given)
        assert found.bound <= goal
