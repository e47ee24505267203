"""The local bounds: check values, an independent iteration, and how often they fail."""

import math
from collections import Counter

import numpy as np
import oracle
import pytest
from conftest import PAPER, PAPER_OPTIONS, WDBC, vcbound
from pytest import approx

from vcbound_cli import bound, local_candidates, local_sample
from vcbound_cli.bounds.occam import holdout


def by_method(results):
    return {result.method: result for result in results}


def test_no_shell_is_the_global_bound_and_says_so():
    run = vcbound(f"local {PAPER_OPTIONS}")
    assert float(run.by_method["local-vc"]["bound"]) == approx(0.367728, abs=5e-7)
    assert "cannot localise" in run.err
    assert "--shell" in run.err


def test_shells_apply_from_the_widest_and_only_once_reached():
    def base(h, parts):
        return float(oracle.upper("vapnik", 1000, 0.012 / parts, 0.2, h=h))

    case = PAPER | {"epsilon": 0.012, "base": "vapnik"}
    assert bound("local-vc", **case, shells=[(0.5, 1), (0.7, 4)]).bound == approx(base(1, 3))
    assert bound("local-vc", **case, shells=[(0.5, 1)]).bound == approx(base(10, 2))


def test_one_good_rule_among_ten_thousand():
    text = "name,errors\n" + "poor,500\n" * 10_000 + "good,100\n"
    rows = vcbound("local -N 1000 --candidates -", stdin=text).by_method
    assert float(rows["local-gibbs"]["bound"]) == approx(0.126349, abs=5e-7)
    assert float(rows["occam"]["bound"]) == approx(0.147748, abs=5e-7)
    assert rows["local-gibbs"]["rule"] == "good"
    competitors = 1 + 10_000 * math.exp(-400 / math.sqrt(1000))
    assert float(rows["local-gibbs"]["competitors"]) == approx(competitors)


def test_stumps_on_the_wisconsin_data():
    rows = vcbound(f"local --data {WDBC} --label diagnosis --class stumps").by_method
    expected = {"bracketing": 0.143030, "ghost-moment": 0.159990, "local-gibbs": 0.165332}
    expected |= {"global-entropy": 0.215157, "local-entropy": 0.235850}
    assert list(rows) == [*expected, "vapnik"]
    assert {name: float(rows[name]["bound"]) for name in expected} == approx(expected, abs=5e-7)
    assert float(rows["vapnik"]["r1"]) == 44 / 569


def gibbs(N, epsilon, errors, base):
    """The iteration as the docs state it, in the oracle's arithmetic."""
    first, gamma = oracle.exact(epsilon) / 10, 1 / oracle.sqrt(N)
    t = oracle.sqrt(-8 * oracle.log(first) / N)
    total = oracle.log(sum(oracle.exp(-gamma * j) for j in errors)) - gamma / t * oracle.log(first)
    R = oracle.mpf(1)
    for _ in range(40):
        phi = N / t * oracle.log(1 + R * (oracle.exp(t) - 1))
        R = min(R, base(9 * first * oracle.exp(-gamma * phi - total)))
    return R


def test_families_rates_and_the_winner():
    # 10.05% of 1000 counts as 101 errors in the bound, and as 100 among the competitors.
    candidates = {"r1": [0.08, 0.1005, 0.3], "h": [200, 2, 0], "names": ["rich", "plain", "one"]}
    results = by_method(local_candidates(1000, **candidates, despite="r1"))
    T = oracle.growth(h=2)
    expected = gibbs(1000, 0.05, [80, 100, 300], lambda level: oracle.ghost(1000, 101, T, level))
    assert expected <= results["local-gibbs"].bound <= expected * (1 + 1e-11)
    assert results["union"].bound == approx(
        float(oracle.ghost(1000, 101, T, oracle.exact(0.05) / 3))
    )
    assert results["union"].details["rule"] == "plain"


def test_the_transductive_form(tmp_path):
    x = np.random.default_rng(0).permutation(500)
    y = (x[:200] > 250) ^ (x[:200] % 10 == 0)
    (tmp_path / "test.csv").write_text("x\n" + "".join(f"{value}\n" for value in x[200:]))
    text = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=False))
    command = f"local --data - --label y --class thresholds --test {tmp_path}/test.csv"
    rows = vcbound(command, stdin=text).by_method
    errors = [int(((x[:200] >= cut) != y).sum()) for cut in range(501)]
    j = min(errors)

    def pooled(level):
        return oracle.mpf(j + oracle.largest_count(j, 200, 300, oracle.log(level))) / 500

    expected = {
        "local-gibbs": float(gibbs(200, 0.05, errors, pooled) * 500 - j) / 300,
        "blum-langford": float(pooled(0.05 / 501) * 500 - j) / 300,
    }
    assert {name: float(row["bound"]) for name, row in rows.items()} == approx(expected)
    assert {(row["target"], row["m"]) for row in rows.values()} == {("test-error", "300")}


def test_predictions_count_twins_twice():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    rule = y ^ (rng.random(300) < 0.1)
    results = by_method(local_sample(np.column_stack([rule, rule, 1 - y]), y))
    j = int((rule != y).sum())
    expected = gibbs(
        300, 0.05, [j, j, 300], lambda level: oracle.holdout(300, j, oracle.log(level))
    )
    assert results["local-gibbs"].bound == approx(float(expected), rel=1e-11)
    assert (results["occam"].capacity, results["occam"].details["patterns"]) == ("finite:3", 2)


EPSILON = 0.2


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0, 0.02, 0.3])
def test_the_winner_among_candidates_is_covered(spread):
    rng = np.random.default_rng(0)
    risks = 0.3 + spread * np.linspace(0, 1, 300)
    failures = naive_failures = 0
    for _ in range(100):
        errors = rng.binomial(400, risks)
        result = by_method(local_candidates(400, errors=errors, epsilon=EPSILON))["local-gibbs"]
        risk = risks[int(result.details["rule"])]
        failures += risk > result.bound
        naive = bound("occam", N=400, errors=errors.min(), class_size=1, epsilon=EPSILON)
        naive_failures += risk > naive.bound
    assert failures <= 100 * EPSILON < naive_failures


def stump_failures():
    """The labels are coin tosses, so every rule has risk 1/2. Of 30 samples, how many fail."""
    rng, failures = np.random.default_rng(0), Counter()
    for _ in range(30):
        X, y = rng.random((150, 2000)), rng.integers(2, size=150)
        for result in local_sample(X, y, "stumps", epsilon=EPSILON):
            failures[result.method] += result.bound < 0.5
            assert result.r1 < 0.5 and (result.bound < 1 or result.method == "vapnik")
    return failures


@pytest.mark.slow
def test_the_best_stump_on_noise_is_covered():
    failures = stump_failures()
    assert failures.keys() >= {"local-gibbs", "local-entropy", "global-entropy", "ghost-moment"}
    assert max(failures.values()) <= 30 * EPSILON


@pytest.mark.slow
def test_without_their_charges_the_local_bounds_fail_on_that_noise(monkeypatch):
    monkeypatch.setattr("vcbound_cli.bounds.local.mean_entropy", lambda bits, nats: 0 * bits)
    monkeypatch.setattr("vcbound_cli.bounds.local.gibbs_nats", lambda N, nats, _, R: nats + 0 * R)
    monkeypatch.setattr(
        "vcbound_cli.bounds.local._base", lambda seen, nats: holdout(seen.N, seen.up, nats)
    )
    failures = stump_failures()
    assert (
        min(failures[name] for name in ("local-gibbs", "local-entropy", "global-entropy"))
        > 30 * EPSILON
    )


@pytest.mark.slow
@pytest.mark.parametrize(("N", "noise", "epsilon"), [(40, 0.3, 0.2), (900, 0.05, 0.01)])
def test_the_entropy_bounds_against_the_oracle(N, noise, epsilon):
    rng = np.random.default_rng(N)
    x = rng.permutation(N)
    y = (x > N // 2) ^ (rng.random(N) < noise)
    errors = np.array([((x >= cut) != y).sum() for cut in range(N + 1)])
    within = [int((errors <= t).sum()) for t in range(N + 1)]
    results = by_method(local_sample(x, y, "thresholds", epsilon=epsilon))
    for formula in (oracle.global_entropy, oracle.local_entropy):
        expected = formula(N, int(errors.min()), oracle.exact(epsilon), within)
        assert (
            expected <= results[formula.__name__.replace("_", "-")].bound <= expected * (1 + 1e-11)
        )


@pytest.mark.slow
def test_the_test_error_of_the_best_rule_is_covered():
    rng, failures = np.random.default_rng(0), np.zeros(2)
    for _ in range(100):
        y = rng.integers(2, size=250)
        rules = y[:, None] ^ (rng.random((250, 100)) < 0.3)
        results = local_sample(rules[:150], y[:150], test=rules[150:], epsilon=EPSILON)
        wrong = np.mean(rules[150:, int(results[0].details["rule"][1:])] != y[150:])
        failures += [wrong > result.bound for result in results]
    assert failures.max() <= 100 * EPSILON
