"""Differences, intervals and folds against the oracle."""

import random

import numpy as np
import oracle
import pytest
from limits import any_epsilon  # noqa: F401
from mpmath import mpf
from spreads import draw_epsilon, draw_model, log_uniform, whole

from vcbound_cli import bound, folds

DIFFERENCES = ["paired", "catoni-5.2"]


def draw_pair(rng, method):
    N = whole(rng, 10**5 if method == "paired" else 10**12)
    n = rng.choice([0, N, whole(rng, N), whole(rng, N), whole(rng, N)])
    b = rng.choice([0, n, n // 2, rng.randint(0, n), rng.randint(0, n)])
    case = {"N": N, "only_a": b, "only_b": n - b, "epsilon": draw_epsilon(rng)}
    if method == "paired":
        return case
    k = whole(rng, 10**6)
    least = n / ((k + 1) * N) * (1 + 1e-9)
    share = rng.choice([least, 1.0, max(least, n / N), log_uniform(rng, max(least, 1e-30), 1)])
    capacity = rng.choice(
        [
            {"h": rng.choice([0, whole(rng, N), whole(rng, 100)])},
            {"class_size": rng.choice([1, 10**40])},
            {"rule_class": draw_model(rng, N**0.5)},
        ]
    )
    return case | capacity | {"k": k, "disagreement": share}


def swapped(case):
    return case | {"only_a": case["only_b"], "only_b": case["only_a"]}


def assert_difference_is_safe_and_close(computed, method, case):
    """A bound on a difference passes through 0, so its error is measured against what cancels.

    That is (b + c)/N in the factor 2 CP - 1 of `paired`, and |b - c|/N in Proposition 5.2.
    """
    b, c = case["only_a"], case["only_b"]
    expected = oracle.difference(method, **case)
    scale = max(abs(expected), mpf(b + c if method == "paired" else abs(b - c)) / case["N"])
    excess = oracle.exact(computed) - expected
    assert -mpf("1e-50") * scale <= excess <= mpf("1e-11") * scale + mpf("1e-299"), case


@pytest.mark.slow
@pytest.mark.parametrize("method", DIFFERENCES)
def test_each_side_of_a_difference(method):
    rng = random.Random(method)
    for _ in range(40):
        case = draw_pair(rng, method)
        upper, lower = (bound(method, side=side, **case) for side in ("upper", "lower"))
        assert_difference_is_safe_and_close(upper.bound, method, case)
        assert_difference_is_safe_and_close(-lower.lower, method, swapped(case))


@pytest.mark.parametrize("method", DIFFERENCES)
def test_two_sides_take_half_of_epsilon_each(method):
    rng = random.Random(f"both {method}")
    for _ in range(15):
        case = draw_pair(rng, method)
        both = bound(method, side="both", **case)
        case["epsilon"] = oracle.exact(case["epsilon"]) / 2
        assert_difference_is_safe_and_close(both.bound, method, case)
        assert_difference_is_safe_and_close(-both.lower, method, swapped(case))


@pytest.mark.parametrize(
    ("only_a", "only_b", "epsilon"),
    [
        (0, 0, 0.999999),
        (0, 10**9, 1e-300),
        (10**9, 0, 0.05),
        (3, 40, 0.05),
        (10**6, 2 * 10**6, 1e-300),
        (10**5, 10**5, 0.05),
    ],
)
def test_paired_on_a_billion_examples(only_a, only_b, epsilon):
    case = {"N": 10**9, "only_a": only_a, "only_b": only_b, "epsilon": epsilon}
    assert_difference_is_safe_and_close(bound("paired", side="upper", **case).bound, "paired", case)


@pytest.mark.parametrize("method", DIFFERENCES)
def test_a_harder_difference_has_no_smaller_bound(method):
    """The cases go in as arrays, and the first also alone."""
    rng = random.Random(f"harder {method}")
    for _ in range(40):
        case = draw_pair(rng, method)
        moved = rng.randint(0, case["only_b"])
        changes = [
            {},
            {"only_a": case["only_a"] + moved, "only_b": case["only_b"] - moved},
            {"epsilon": max(1e-300, case["epsilon"] * rng.random())},
        ]
        if method == "catoni-5.2":  # With `paired`, one more error of B's can raise the bound.
            changes.append({"only_b": case["only_b"] - moved})
            changes.append({"disagreement": rng.uniform(case["disagreement"], 1)})
        varied = {name for change in changes for name in change}
        columns = {name: [change.get(name, case[name]) for change in changes] for name in varied}
        easier, *harder = bound(method, side="upper", **case | columns).bound
        assert easier == pytest.approx(bound(method, side="upper", **case).bound, rel=1e-12, abs=0)
        assert -1 <= easier <= min(harder) + 1e-12 * abs(easier), case
        assert max(harder) <= 1


@pytest.mark.parametrize("name", ["occam", "ghost-moment", "bracketing"])
def test_an_interval_takes_half_of_epsilon_on_each_side(name):
    capacity = {"bits": 20.5} if name == "occam" else {"rule_class": "boxes:2"}
    case = {"N": 5000, "r1": 0.3, **capacity}
    both = bound(name, side="both", epsilon=0.02, **case)
    assert 0 <= both.bound / oracle.upper(name, epsilon=0.01, **case) - 1 <= 1e-11
    assert 0 <= 1 - both.lower / oracle.lower(name, epsilon=0.01, **case) <= 1e-11


@pytest.mark.slow
@pytest.mark.parametrize(
    ("N", "j", "N_b", "j_b", "epsilon"),
    [(70, 14, 80, 32, 0.025), (1, 0, 30, 30, 0.3), (200, 0, 5, 1, 1e-6), (9, 9, 300, 100, 0.05)],
)
def test_unpaired(N, j, N_b, j_b, epsilon):
    case = {"N": N, "rate_a": j / N, "N_b": N_b, "rate_b": j_b / N_b, "epsilon": epsilon}
    computed = bound("unpaired", side="upper", **case).bound
    assert 0 <= computed - oracle.unpaired(N, j, N_b, j_b, epsilon) <= 1e-8


@pytest.mark.slow
def test_folds():
    rng = random.Random(0)
    for N in [10**9, 2, *(whole(rng, 10**4) + 5 for _ in range(20))]:
        K, settings, epsilon = min(N, rng.randint(2, 5)), whole(rng, 30), draw_epsilon(rng)
        sizes = [N // K + (i < N % K) for i in range(K)]
        most = [min(n, rng.choice([0, 30, 3000])) for n in sizes]
        counts = np.array([[rng.randint(0, j) for j in most] for _ in range(settings)])
        rates = counts / sizes
        scores = rng.choice([{"r1": rates}, {"accuracy": 1 - rates}])
        result = folds(N, **scores, epsilon=epsilon, names=list(map(str, range(settings))))
        expected, of_best_score = (
            oracle.folds(sizes, counts[row].tolist(), settings, epsilon)
            for row in (int(result.details["rule"]), rates.mean(axis=1).argmin())
        )
        most = min(expected, of_best_score) * (1 + mpf("1e-11"))
        assert expected <= oracle.exact(result.bound) <= most, N
