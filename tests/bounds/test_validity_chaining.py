"""Failure probabilities of chaining and bracketing, exact or seeded, with and without atoms.

Each control divides the margin above the training error by a factor, and must then fail.
"""

import numpy as np
import pytest
from failures import risk_failure, shrunk, transductive_failure
from scipy.stats import poisson

from vcbound_cli import bound

EPSILON = 0.1


def all_counts(method, N, **given):
    return bound(method, N=N, errors=np.arange(N + 1), epsilon=EPSILON, **given)


def independent_rules_failure(method, N, h, factor):
    """2^h rules have a VC dimension of at most h."""
    bounds = shrunk(all_counts(method, N, h=h, k=3).bound, factor)
    if method == "chaining":
        return transductive_failure(bounds, 2**h, 3 * N)
    return risk_failure(bounds, 2**h)


@pytest.mark.parametrize(("N", "h", "factor"), [(300, 0, 4), (2000, 20, 4)])
@pytest.mark.parametrize("method", ["chaining", "chaining-median"])
def test_chaining_on_independent_rules(method, N, h, factor):
    assert 0 < independent_rules_failure(method, N, h, 1) <= EPSILON
    assert independent_rules_failure(method, N, h, factor) > EPSILON


def crossing_chance(risks):
    """The chance that, for some j, at most j of N uniform points lie below risks[j].

    It follows a Poisson process, and conditions on N points in all.
    """
    N = risks.size - 1
    counts, mass, reached = np.arange(N + 1), np.eye(N + 1)[0], 0.0
    for j in np.flatnonzero(risks < 1):
        mass = np.convolve(mass, poisson.pmf(counts, N * (risks[j] - reached)))[: N + 1]
        mass[: j + 1], reached = 0, risks[j]
    return 1 - mass @ poisson.pmf(N - counts, N * (1 - reached)) / poisson.pmf(N, N)


def test_the_crossing_chance_is_that_of_daniels():
    """The empirical distribution function stays below t/a with probability 1 - a; mirrored."""
    assert crossing_chance(1 - 0.3 * (1 - np.arange(51) / 50)) == pytest.approx(0.3)


def thresholds_failure(method, atoms, factor, N=300):
    """All labels are negative, so a threshold's risk is the mass on its positive side."""
    capacity = {"rule_class": "thresholds"} if method == "bracketing" else {"h": 1}
    bounds = shrunk(all_counts(method, N, **capacity).bound, factor)
    return crossing_chance((np.floor(bounds * atoms) + 1) / atoms if atoms else bounds)


@pytest.mark.parametrize("atoms", [None, 7, 1000])
@pytest.mark.parametrize(("method", "factor"), [("bracketing", 3), ("chaining-median", 5)])
def test_all_thresholds_exactly(method, factor, atoms):
    assert 0 < thresholds_failure(method, atoms, 1) <= EPSILON
    assert thresholds_failure(method, atoms, factor) > EPSILON


def members(rule_class):
    """A row for each rule, with its predictions on the cells of a grid."""

    def sides(n):
        return np.tri(n + 1, n, -1, dtype=bool)

    def intervals(n):
        low, high = np.triu_indices(n + 1)
        return sides(n)[high] & ~sides(n)[low]

    if rule_class == "thresholds":
        return sides(1000)
    if rule_class == "intervals":
        return intervals(80)
    if rule_class == "stumps:2":
        cuts = np.vstack([np.repeat(sides(30), 30, axis=1), np.tile(sides(30), 30)])
        return np.vstack([cuts, ~cuts])
    return np.kron(intervals(9), intervals(9))


def seeded_failure(method, rule_class, heavy, factor, N=500, runs=300):
    """The share of samples on which some rule breaks a bound. `heavy` is the mass of one atom."""
    rng, rules = np.random.default_rng(0), members(rule_class)
    cells = rules.shape[1]
    mass = np.full(cells, (1 - heavy) / cells)
    mass[cells // 2] += heavy
    positive = np.linspace(0.2, 0.7, cells)
    law, losses = np.append(mass * positive, mass * (1 - positive)), np.hstack([~rules, rules])
    losses = losses.astype(np.float32)

    def errors(size):
        return (rng.multinomial(size, law, runs).astype(np.float32) @ losses.T).astype(int)

    seen, truth = errors(N), errors(3 * N) / (3 * N) if method == "chaining" else losses @ law
    if method == "bracketing":
        result = all_counts(method, N, rule_class=rule_class, side="both")
        below = truth < shrunk(result.lower, factor)[seen]
    else:
        h = {"thresholds": 1, "intervals": 2, "boxes:2": 4}[rule_class]
        result, below = all_counts(method, N, h=h, k=3 if method == "chaining" else 1000), False
    return (below | (truth > shrunk(result.bound, factor)[seen])).any(axis=1).mean()


@pytest.mark.slow
@pytest.mark.parametrize("heavy", [0, 0.4])
@pytest.mark.parametrize(
    ("method", "rule_class", "factor"),
    [
        ("bracketing", "thresholds", 3),
        ("bracketing", "stumps:2", 3),
        ("bracketing", "intervals", 3),
        ("bracketing", "boxes:2", 4),
        ("chaining", "thresholds", 5),
        ("chaining", "intervals", 5),
        ("chaining-median", "intervals", 5),
        ("chaining-median", "boxes:2", 6),
    ],
)
def test_noisy_labels_in_a_simulation(method, rule_class, factor, heavy):
    assert seeded_failure(method, rule_class, heavy, 1) <= EPSILON
    assert seeded_failure(method, rule_class, heavy, factor) > EPSILON
