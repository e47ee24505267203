"""Counts and Rademacher averages against brute force."""

import itertools
import math

import numpy as np
import pytest
from conftest import WDBC, vcbound
from pytest import approx

from vcbound_cli import entropy, local_sample
from vcbound_cli.evidence.rules import allowed_range


def patterns(X, rule_class):
    if rule_class is None:
        return {tuple(column) for column in X.T == 1}
    found = set()
    for x in X.T:
        cuts = np.append(np.unique(x), np.inf)
        if rule_class == "intervals":
            found |= {tuple((a <= x) & (x < b)) for a in cuts for b in cuts}
        else:
            found |= {tuple(x >= a) for a in cuts}
            found |= {tuple(x < a) for a in cuts if rule_class == "stumps"}
    return found


def small_sample(seed, rule_class, N):
    """Tied values, a constant feature, and features that repeat or mirror another."""
    rng = np.random.default_rng(seed)
    X = rng.integers(2 if rule_class is None else 5, size=(N, 3))
    X = np.column_stack([X, np.ones(N, int), X[:, 0], 1 - X[:, 1]])
    y = np.append([0, 1], rng.integers(2, size=N - 2))
    return X[:, :1] if rule_class in ("thresholds", "intervals") else X, y


def rademacher(vectors):
    signs = np.array(list(itertools.product((-1, 1), repeat=vectors.shape[1])))
    return (signs @ (2 * vectors - 1).T).max(axis=1).mean() / vectors.shape[1]


CLASSES = [None, "thresholds", "intervals", "stumps"]


@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.parametrize("seed", range(8))
def test_against_brute_force(rule_class, seed):
    N = 3 + seed
    X, y = small_sample(seed, rule_class, N)
    vectors = np.array(list(patterns(X, rule_class)))
    errors = (vectors != y).sum(axis=1)
    result = entropy(X, y, rule_class, radius=np.arange(N + 1) / N)
    for t in range(N + 1):
        inside = vectors[errors <= t]
        assert (result.patterns[t], result.entropy[t]) == (
            len(inside),
            approx(math.log(len(inside) or 1)),
        )
        if len(inside):
            assert (result.rademacher[t], result.rademacher_error[t]) == (
                approx(rademacher(inside)),
                0,
            )
            assert result.rademacher_min[t] <= result.rademacher[t] <= result.rademacher_max[t]
        else:
            assert np.isnan(result.rademacher[t])
    assert local_sample(X, y, rule_class)[0].r1 == errors.min() / N


@pytest.mark.parametrize("rule_class", CLASSES[1:])
@pytest.mark.parametrize("seed", range(10))
def test_the_rule_in_words_has_the_errors_reported(rule_class, seed):
    X, y = small_sample(seed, rule_class, 14)
    result = local_sample(X, y, rule_class)[0]
    words = result.details["rule"].removeprefix("always ").removeprefix("predict ").replace(",", "")
    predictions = [eval(words, {f"x{i}": x for i, x in enumerate(row)}) for row in X]
    assert np.mean(predictions != y) == result.r1


@pytest.mark.parametrize("rule_class", CLASSES)
def test_unlabelled_rows_add_patterns_but_no_errors(rule_class):
    X, y = small_sample(1, rule_class, 16)
    result = local_sample(X[:9], y[:9], rule_class, test=X[9:])[0]
    vectors = np.array(list(patterns(X, rule_class)))
    errors = (vectors[:, :9] != y[:9]).sum(axis=1)
    assert (result.details["patterns"], result.r1, result.m) == (len(vectors), errors.min() / 9, 7)


def test_many_intervals():
    rng = np.random.default_rng(0)
    x = rng.integers(3000, size=2500)
    y = (x > 1500) ^ (rng.random(2500) < 0.1)
    walk = np.append(0, np.cumsum(np.bincount(np.unique(x, return_inverse=True)[1], 2 * y - 1)))
    errors = y.sum() - (walk - walk[:, None])[np.triu_indices(walk.size, 1)]
    expected = np.cumsum(np.bincount(np.append(errors, y.sum()).astype(int), minlength=2501))
    result = entropy(x, y, "intervals", radius=np.arange(2501) / 2500, draws=None)
    assert np.array_equal(result.patterns, expected)


def test_monte_carlo_is_seeded_and_knows_its_error():
    X, y = small_sample(0, "stumps", 17)
    exact = rademacher(np.array(list(patterns(X, "stumps"))))
    runs = [entropy(X, y, "stumps", draws=400, seed=seed) for seed in range(40)]
    scores = [(run.rademacher[0] - exact) / run.rademacher_error[0] for run in runs]
    assert abs(np.mean(scores)) < 0.5
    assert 0.7 < np.std(scores) < 1.3
    assert entropy(X, y, "stumps", draws=400).rademacher == runs[0].rademacher


@pytest.mark.parametrize("N", [1, 2, 3])
def test_the_range_holds_for_every_subset_of_a_cube(N):
    cube = list(itertools.product((0, 1), repeat=N))
    for count in range(1, 2**N + 1):
        values = [rademacher(np.array(subset)) for subset in itertools.combinations(cube, count)]
        (least,), (greatest,) = allowed_range(N, np.array([count]))
        assert least <= min(values) <= max(values) <= greatest
        if count in (1, N + 1, 2**N):  # A Hamming ball attains the lower end.
            assert least == approx(min(values))
        if count <= 2:
            assert greatest == approx(max(values))


def test_the_entropy_command():
    command = f"entropy --data {WDBC} --label diagnosis --class stumps --radius 43/569,44/569,1"
    quick = vcbound(f"{command} --no-rademacher")
    header = "radius,patterns,entropy,rademacher,rademacher_error,rademacher_min,rademacher_max"
    assert quick.out.startswith(header + "\n")
    empty, best, whole = quick.rows
    assert (empty["patterns"], empty["entropy"], empty["rademacher_max"]) == ("0", "0", "")
    assert (int(best["patterns"]) > 0, whole["patterns"], whole["rademacher"]) == (
        True,
        "30264",
        "",
    )
    whole = vcbound(command).rows[-1]
    assert (
        float(whole["rademacher_min"]) < float(whole["rademacher"]) < float(whole["rademacher_max"])
    )
    assert vcbound(f"{command} --draws 1e9").is_refusal("--no-rademacher")
