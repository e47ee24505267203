"""Each optimiser against brute force."""

import math
import random

import numpy as np
import pytest
from conftest import PAPER
from limits import any_epsilon  # noqa: F401
from scipy.stats import hypergeom

from vcbound_cli import bound, compare, methods

WITH_K = [name for name, method in methods().items() if method.shadow == "ratio"]
ALL_K = np.unique(np.concatenate([np.arange(1, 3000), np.geomspace(3000, 10**6, 400).astype(int)]))


def cases(seed, count, most_digits=12):
    rng = random.Random(seed)
    for _ in range(count):
        N = round(10 ** rng.uniform(1.5, most_digits))
        yield {
            "N": N,
            "h": rng.choice([0, 1, 3, 10, max(1, N // 100), max(1, N // 8)]),
            "epsilon": rng.choice([0.9, 0.5, 0.05, 1e-6, 1e-300 if N > 10**4 else 0.01]),
            "r1": rng.choice([0, 0.01, 0.2, 0.45, 0.9]),
        }


@pytest.mark.parametrize("method", WITH_K)
def test_k_is_the_whole_number_optimum(method):
    for case in cases(method, 12 if method == "catoni-5.4" else 30):
        best = bound(method, **case)
        near = np.clip(best.k + np.arange(-300, 300), 1, 10**6)
        assert best.bound <= bound(method, **case, k=np.append(ALL_K, near)).bound.min() * (
            1 + 1e-13
        ), case


@pytest.mark.parametrize("method", ["4.2", "4.3", "4.4", "4.5"])
def test_alpha_is_the_optimum(method):
    for case in cases(method, 40):
        best = bound(method, **case)
        points = (best.k + 1) * case["N"]
        d = case["h"] * math.log(math.e * points / max(case["h"], 1)) - math.log(case["epsilon"])
        if d < 0.373 and method in ("4.2", "4.4"):
            assert best.alpha == 1
            continue
        alphas = np.exp(np.linspace(-18, min(d, 5) - 1e-6, 4000))
        assert best.bound <= bound(method, **case, k=best.k, alpha=alphas).bound.min() * (
            1 + 1e-12
        ), case


def test_zeta_is_the_optimum():
    for case in cases("zeta", 30):
        brute = bound("1.1", **case, zeta=1 + np.geomspace(1e-14, 1, 4000)).bound.min()
        assert bound("1.1", **case).bound <= brute * (1 + 1e-13), case


def test_the_level_is_the_optimum():
    case = PAPER | {"N": 10**7, "k": 50}
    assert bound("5.4", **case).bound == bound("5.4", **case, level=range(1, 17)).bound.min()


def scan(N, h, epsilon, j, sizes):
    """Leboeuf's bound at every size, by bisection on SciPy's tail."""
    level = math.log(epsilon / 4) - h * np.log(math.e * (N + sizes) / h)
    low, high = np.zeros_like(sizes), sizes + 1
    while np.any(high - low > 1):
        middle = (low + high) // 2
        above = hypergeom.cdf(j, N + sizes, j + middle, N) > np.exp(level)
        low, high = np.where(above, middle, low), np.where(above, high, middle)
    return np.maximum(low, 1) / sizes


@pytest.mark.parametrize(("N", "h", "j"), [(20, 1, 0), (30, 2, 4), (40, 1, 30)])
def test_m_against_a_scan_with_scipy(N, h, j):
    expected = scan(N, h, 0.05, j, np.arange(1, 100 * N + 1)).min()
    assert bound("leboeuf", N=N, h=h, errors=j).bound == pytest.approx(expected, rel=1e-15)


@pytest.mark.slow
def test_m_is_the_exact_optimum_up_to_a_thousand_examples():
    for case in [*cases("m", 14, most_digits=2.6), PAPER | {"h": 0}, PAPER | {"r1": 0, "h": 1}]:
        brute = bound("leboeuf", **case, m=np.arange(1, 100 * case["N"] + 1)).bound.min()
        assert bound("leboeuf", **case).bound == brute, case


def test_m_is_within_a_thousandth_of_the_margin_beyond():
    rng = np.random.default_rng(0)
    extra = [{"N": 10**9, "h": h, "epsilon": 0.5, "r1": r} for h in (0, 1) for r in (0, 0.99999999)]
    for case in [*cases("large m", 20, most_digits=6), *extra]:
        best, most = bound("leboeuf", **case), 100 * case["N"]
        sizes = np.append(np.geomspace(1, most, 300), best.m * np.exp(rng.uniform(-0.5, 0.5, 1500)))
        brute = bound("leboeuf", **case, m=np.clip(sizes, 1, most).astype(int)).bound.min()
        assert best.bound - brute <= 1e-3 * (brute - case["r1"]), case


def test_the_test_size_of_blum_langford():
    for case in cases("test size", 16, most_digits=5):
        best = bound("blum-langford", **case)
        brute = bound(
            "blum-langford", **case, k=ALL_K[::7].tolist() + list(range(1, 200))
        ).bound.min()
        assert best.bound - brute <= 1e-3 * max(brute - case["r1"], 1 / case["N"]), case
    assert (
        bound("blum-langford", **PAPER).bound
        == bound("blum-langford", **PAPER, k=ALL_K).bound.min()
    )


@pytest.mark.parametrize("method", ["4.2", "4.4", "4.6", "1.1"])
def test_an_a_priori_choice_does_not_depend_on_r(method):
    result = bound(method, **PAPER | {"r1": [0, 0.1, 0.3, 0.49, 0.9]})
    for values in (result.k, result.alpha, result.details.get("zeta")):
        assert values is None or len(set(values.tolist())) == 1
    assert set(result.choice) == {"a-priori"}


@pytest.mark.parametrize("method", ["4.3", "4.5", "chernoff-median", "leboeuf"])
def test_tune_at_chooses_at_one_rate_and_evaluates_at_the_other(method):
    chosen, ahead = bound(method, **PAPER | {"r1": 0.01}), bound(method, **PAPER, tune_at=0.01)
    assert (chosen.choice, ahead.choice) == ("post-hoc", "a-priori")
    assert (ahead.m, ahead.alpha) == (chosen.m, chosen.alpha)
    assert ahead.bound == bound(method, **PAPER, m=chosen.m, alpha=chosen.alpha).bound
    assert ahead.bound > bound(method, **PAPER).bound


def test_tune_at_also_picks_the_best_method():
    pair = {"methods": ["vapnik", "vapnik-pessimistic"], "best": True, **PAPER, "h": 5}
    (late,), (ahead,) = compare(**pair), compare(**pair, tune_at=0)
    assert (late.method, late.choice) == ("vapnik-pessimistic", "post-hoc")
    assert (ahead.method, ahead.choice) == ("vapnik", "a-priori")


def test_a_tuned_test_size_is_only_advice():
    choices = [bound("3.4", **PAPER, **more).choice for more in ({}, {"tune_at": 0.2}, {"k": 4})]
    assert choices == ["post-hoc", "post-hoc", "a-priori"]


@pytest.mark.parametrize(("method", "shadow"), [("catoni-2007", {}), ("catoni-2.5", {"k": 4})])
def test_lambda_is_the_best_of_a_grid_that_is_paid_for(method, shadow):
    for case in cases(method, 30):
        N, epsilon = case["N"], max(case["epsilon"], 1e-290)
        given = {"N": N, "r1": case["r1"], "kl": case["h"], **shadow}
        grid = np.sqrt([float(2**i) for i in range(100) if N <= 2**i <= 256 * N**2])
        allowed = grid[grid < 2 * N] if shadow else grid
        brute = bound(method, **given, epsilon=epsilon / grid.size, lambda_=allowed).bound.min()
        best = bound(method, **given, epsilon=epsilon)
        assert (best.bound, best.choice) == (pytest.approx(brute, rel=1e-12, abs=0), "a-priori")


@pytest.mark.parametrize("method", ["chaining", "chaining-median"])
def test_chaining_does_not_tune_k(method):
    result = bound(method, N=10**6, h=10, r1=[0, 0.2, 0.9])
    assert (set(result.k.tolist()), set(result.choice)) == ({1000}, {"a-priori"})


def test_an_alpha_that_is_tuned_on_a_conditional_entropy_is_post_hoc():
    case = {"N": 1000, "r1": 0.2, "k": 4, "entropy": "conditional:40"}
    choices = [bound("4.2", **case, **more).choice for more in ({}, {"alpha": 0.1})]
    assert choices == ["post-hoc", "a-priori"]
