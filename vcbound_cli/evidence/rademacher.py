"""Local Rademacher complexities, and the range that a count of patterns allows them."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Array
from ..numerics.tails import binomial_log_mass
from .rules import RuleClass

MAX_EXACT_ROWS = 16


def draws_needed(rules: RuleClass, draws: int) -> int:
    """Return how many vectors of signs are used. A small sample uses every possible vector."""
    return 2**rules.labelled if rules.labelled <= MAX_EXACT_ROWS else draws


def average(
    rules: RuleClass, limits: Array, draws: int, seed: int, progress: Callable[[float], None]
) -> tuple[Array, Array]:
    """Return the Rademacher complexity for each limit on the errors, and its standard error.

    The limits must be in rising order, and some pattern must be within the lowest.
    """
    N, total = rules.labelled, draws_needed(rules, draws)
    exact, random = N <= MAX_EXACT_ROWS, np.random.default_rng(seed)
    step = max(1, min(2**22 // max(N, limits.size), rules.draws_at_once))
    first, second = np.zeros(limits.size), np.zeros(limits.size)
    for start in range(0, total, step):
        numbers = np.arange(start, min(start + step, total))
        if exact:
            bits = (numbers >> np.arange(N)[:, None]) & 1
        else:
            bits = random.integers(2, size=(numbers.size, N), dtype=np.int32).T
        signs = np.ascontiguousarray(2 * bits - 1, np.int32)
        # A prediction is +1 on its pattern and -1 off it.
        correlations = 2 * rules.suprema(signs, limits) - signs.sum(axis=0)
        first += correlations.sum(axis=1)
        second += (correlations**2).sum(axis=1)
        progress((start + numbers.size) / total)
    mean = first / total
    variance = np.maximum(second / total - mean**2, 0) / (total - 1)
    return mean / N, np.zeros(limits.size) if exact else np.sqrt(variance) / N


def allowed_range(N: int, patterns: Array) -> tuple[Array, Array]:
    """Return the least and the greatest complexity of a set with this many patterns of length N.

    The complexity is (2/N) times the sum over t of F(t) - Bin(t; N, 1/2), where F(t) is the share
    of sign vectors within distance t of the set. Harper's theorem bounds F from below, and the
    union of a ball around each pattern bounds it from above.
    """
    ball = np.cumsum(np.exp(binomial_log_mass(np.arange(float(N)), float(N), 0.5, 0.5)))
    ball = np.minimum(ball, 1)
    least, greatest = [], []
    for count in patterns.tolist():
        radius, volume = 0, 1
        while radius < N and (volume := volume + math.comb(N, radius + 1)) <= count:
            radius += 1
        least.append(radius - ball[:radius].sum())  # The sum telescopes.
        greatest.append((np.minimum(count * ball, 1) - ball).sum())
    # The running sum's rounding error grows with N, so it gets more room than a formula's.
    return np.array(least) * 2 / N * (1 - 1e-12), np.array(greatest) * 2 / N * (1 + 1e-11)
