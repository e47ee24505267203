"""The search over m, and the shortcuts that must never change its answer."""

import numpy as np
import pytest
from conftest import ROOT

from vcbound_cli.numerics.best_size import best_size, meets_goal
from vcbound_cli.numerics.count_brackets import count_bracket
from vcbound_cli.numerics.inverses import largest_count
from vcbound_cli.numerics.rounding import divide_up
from vcbound_cli.numerics.stirling import log_choose
from vcbound_cli.numerics.tail_bounds import log_tail_bounds
from vcbound_cli.numerics.tails import hypergeometric_tail

# The sizes that the search chooses when it sums every tail in full.
STORED = np.loadtxt(ROOT / "tests/stored/best-sizes.csv", delimiter=",", skiprows=1)


def search(table):
    """The arguments of `best_size` for some stored rows of one kind."""
    least, N, j, h, nats, _ = table.T
    unit, most = (np.ones(N.size), 100 * N) if least[0] else (N, np.full(N.size, 1e6))
    return N, j, lambda m, at: h[at] * np.log(N[at] + m) + nats[at], unit, most, int(least[0])


@pytest.mark.parametrize("least", [0, 1])
@pytest.mark.parametrize("batches", [1, 30])
def test_the_stored_sizes_in_any_batches(least, batches):
    table = np.random.default_rng(batches).permutation(STORED[STORED[:, 0] == least])
    for batch in np.array_split(table, batches):
        assert best_size(*search(batch)).tolist() == batch[:, -1].tolist()


@pytest.mark.parametrize("least", [0, 1])
def test_a_goal_is_met_just_when_the_tuned_bound_meets_it(least):
    table = STORED[STORED[:, 0] == least]
    N, j, nats, *_ = given = search(table)
    m = table[:, -1]
    counts = largest_count(j, N, m, -nats(m, np.arange(m.size)))
    bound = divide_up(np.maximum(counts, least), m)
    for goal in (bound, np.nextafter(bound, 0), *(bound * x for x in (0, 0.5, 0.999, 1.001, 2))):
        assert meets_goal(*given, goal).tolist() == (bound <= goal).tolist()


@pytest.mark.parametrize(("N", "j"), [(40, 0), (60, 9), (150, 40)])
def test_a_level_that_falls_in_steps(N, j):
    def nats(m, rows=None):
        return 6 + np.floor(np.log2(N + m))

    sizes, one = np.arange(1.0, 100 * N + 1), np.ones(1)
    bounds = np.maximum(largest_count(j, N, sizes, -nats(sizes)), 1) / sizes
    (m,) = best_size(N * one, j * one, nats, one, 100 * N * one, 1)
    assert bounds[int(m) - 1] == bounds.min()


def questions(size):
    rng = np.random.default_rng(0)
    n = np.rint(10 ** rng.uniform(0, 7, size))
    j = np.rint(n * rng.choice([0, 1e-3, 0.1, 0.5, 0.9, 1], size) ** rng.uniform(0.5, 2, size))
    m = np.ceil(n * 10 ** rng.uniform(-4, 6, size))
    return j, n, m, -(10 ** rng.uniform(-1, 3, size))


@pytest.mark.parametrize("depth", [2, 4, 32])
def test_the_bounds_enclose_the_tail(depth):
    j, n, m, level = questions(20_000)
    c = np.maximum(largest_count(j, n, m, level), 1)
    tail = hypergeometric_tail(j, n - j, c, m - c)[0]
    below, above = log_tail_bounds(j, n - j, c, m - c, log_choose(n, j), depth)
    assert np.all((below <= tail) & (tail <= above))
    assert np.median(above - below) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("rough", [False, True])
def test_a_bracket_holds_the_count(rough):
    j, n, m, level = questions(20_000)
    low, high = count_bracket(j, n, m, level, rough=rough)
    if rough:
        count = largest_count(j, n, m, level, rough=True)
    else:  # A few at a time and with a guess, they are found without a bracket.
        parts = np.array_split(np.array([j, n, m, level, high + 1]), 500, axis=1)
        count = np.concatenate([largest_count(*part[:4], guess=part[4]) for part in parts])
    assert np.all((low <= count) & (count <= high))
    assert np.mean(low == high) > 0.2
