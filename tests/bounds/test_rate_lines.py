"""`two-ghost` and `probe-chaining` against their formulas in high precision, corners included."""

import math

import numpy as np
import oracle
import oracle_lines
import pytest
from oracle import exact

from vcbound_cli.bounds import probe_chaining, rate_lines, two_ghost
from vcbound_cli.bounds.ghost import GHOST_MOMENT
from vcbound_cli.bounds.method import Working
from vcbound_cli.bounds.probe_chaining import PROBE_CHAINING, PROBE_CHAINING_TEST
from vcbound_cli.bounds.question import joins
from vcbound_cli.bounds.two_ghost import TWO_GHOST
from vcbound_cli.errors import FieldError
from vcbound_cli.problem import make_problem

TREE = "tree:splits=7,features=30"
RATES = [0.0, 1e-12, 1e-9, 1e-6, 1e-4, 0.003, 0.05, 0.2, 0.5, 0.9, 0.999999, 1.0]
CORNERS = [
    (1, 0.5, {"h": 0}),
    (3, 0.999999, {"h": 10}),
    (1000, 0.01, {"h": 10}),
    (1000, 1e-300, {"h": 1}),
    (1280, 0.01, {"h": 10}),  # N/h is a power of 2.
    (5000, 0.05, {"h": 4, "growth": "sauer"}),
    (10**5, 0.05, {"class_size": "2^1000"}),
    (10**6, 0.01, {"rule_class": TREE}),
    (10**7, 0.05, {"rule_class": "relu:20-10-3"}),
    (10**9, 0.01, {"h": 3, "growth": "power"}),
    (91424458410, 0.5, {"h": 56}),  # 3h/(q(1 - q)) is just above a huge whole number.
    (10**12, 0.999999, {"h": 0}),
    (10**12, 1e-300, {"h": 10}),
    (10**12, 0.01, {"h": 10**9}),
    (10**12, 0.01, {"h": 10**12}),
    (10**12, 0.01, {"nats": 1e10}),
]
both_theorems = pytest.mark.parametrize("method", [TWO_GHOST, PROBE_CHAINING], ids=lambda m: m.name)


def problem(**inputs):
    columns = [
        np.array(x, object if isinstance(x, str) else None, ndmin=1) for x in inputs.values()
    ]
    return make_problem(dict(zip(inputs, np.broadcast_arrays(*columns), strict=True)))


def bounds(method, **inputs):
    method.check(cases := problem(**inputs))
    return method.upper(cases)[0].bound


def assert_just_above(computed, lines):
    lines = list(lines)
    for r, value in zip(RATES, computed.tolist(), strict=True):
        assert 0 <= exact(value) / oracle_lines.least(lines, exact(r)) - 1 < 1e-12, r


@pytest.mark.parametrize(
    ("method", "inputs", "expected"),
    [
        (TWO_GHOST, {"N": 1000}, 0.378688),
        (TWO_GHOST, {"N": 1000, "r1": 0.0}, 0.074337),
        (TWO_GHOST, {"N": 10**6}, 0.206880),
        (PROBE_CHAINING, {"N": 1000}, 0.399208),
        (PROBE_CHAINING, {"N": 10**5}, 0.216798),
        (PROBE_CHAINING, {"N": 10**6}, 0.205162),
        (PROBE_CHAINING_TEST, {"N": 10**6, "k": 257}, 0.205172),
    ],
)
def test_reference_values(method, inputs, expected):
    computed = bounds(method, **{"h": 10, "epsilon": 0.01, "r1": 0.2, **inputs})
    assert computed == pytest.approx(expected, abs=5e-7)


def test_reference_values_of_a_huge_sample_and_of_a_tree():
    margin = bounds(PROBE_CHAINING, N=10**9, h=10, epsilon=0.01, r1=0.2) - 0.2
    assert margin == pytest.approx(1.603133e-4, abs=5e-11)
    tree = {"N": 10**6, "rule_class": TREE, "epsilon": 0.01, "r1": 0.2}
    assert bounds(PROBE_CHAINING, **tree) == pytest.approx(0.205938, abs=5e-7)
    assert bounds(GHOST_MOMENT, **tree) == pytest.approx(0.206661, abs=5e-7)


@pytest.mark.slow
@pytest.mark.parametrize(("N", "epsilon", "complexity"), CORNERS)
@pytest.mark.parametrize(
    ("method", "exact_lines"),
    [
        (TWO_GHOST, oracle_lines.two_ghost_lines),
        (PROBE_CHAINING, oracle_lines.probe_chaining_lines),
    ],
    ids=["two-ghost", "probe-chaining"],
)
def test_the_bound_is_just_above_its_exact_value(method, exact_lines, N, epsilon, complexity):
    level, capacity = oracle.paid(epsilon, **complexity)
    computed = bounds(method, N=N, epsilon=epsilon, r1=RATES, **complexity)
    assert_just_above(computed, exact_lines(N, oracle.growth(**capacity), level))


@pytest.mark.slow
@pytest.mark.parametrize(("N", "k"), [(2000, 1), (10**12, 10**6)])
def test_a_given_test_set_is_used_and_reported(N, k):
    outcome, _ = PROBE_CHAINING_TEST.upper(problem(N=N, h=5, epsilon=0.01, r1=RATES, k=k))
    lines = oracle_lines.probe_chaining_lines(N, oracle.growth(h=5), exact(0.01), k)
    assert_just_above(outcome.bound, lines)
    assert set(outcome.parameters["m"].tolist()) == {k * N}


def test_the_default_k_is_reported():
    cases = problem(N=[1000, 10**6, 10**12], h=[10, 10, 1], r1=0.2)
    assert PROBE_CHAINING.upper(cases)[0].parameters["k"].tolist() == [40, 1265, 10**6]


@pytest.mark.parametrize("kind", ["worst", "annealed", "observed", "conditional"])
@pytest.mark.parametrize(
    ("method", "allowed"),
    [
        (TWO_GHOST, ["worst", "annealed"]),
        (PROBE_CHAINING, ["worst"]),
        (PROBE_CHAINING_TEST, ["worst", "observed"]),
    ],
    ids=["two-ghost", "probe-chaining", "probe-chaining-test"],
)
def test_a_method_takes_only_the_entropies_that_its_proof_allows(method, allowed, kind):
    inputs = {"N": 5000, "k": 1, "entropy": f"{kind}:30", "epsilon": 0.01, "r1": RATES}
    if kind not in allowed:
        with pytest.raises(FieldError, match=kind):
            bounds(method, **inputs)
        return
    case = 5000, oracle.growth(entropy=inputs["entropy"], M=10000), exact(0.01)
    if method is TWO_GHOST:
        assert_just_above(bounds(method, **inputs), oracle_lines.two_ghost_lines(*case))
    else:
        assert_just_above(bounds(method, **inputs), oracle_lines.probe_chaining_lines(*case, k=1))


@both_theorems
@pytest.mark.parametrize(
    ("name", "values"),
    [("h", [2, 30]), ("class_size", ["7", "2^90"]), ("entropy", ["worst:9", "worst:80"])],
)
def test_cases_share_lines_only_if_they_differ_in_r_alone(method, name, values):
    choices = {"N": [900, 10**7], "epsilon": [0.01, 0.2], "k": [1, 9], "r1": [0.0, 0.3]}
    rng = np.random.default_rng(0)
    inputs = {key: rng.choice(pair, 60) for key, pair in choices.items()}
    inputs[name] = rng.choice(np.array(values, object if name != "h" else None), 60)
    alone = [bounds(method, **{key: x[i : i + 1] for key, x in inputs.items()}) for i in range(60)]
    assert bounds(method, **inputs).tolist() == np.concatenate(alone).tolist()


def test_lines_are_computed_once_for_all_rates_and_across_blocks():
    sizes = []

    def lines(_, rates):
        sizes.append(rates.q.size)
        return rates.q, np.ones(rates.q.size)

    # floor(log2(N/h)) is 6 and 3, so the lowest rates are 2^-8 and 2^-5.
    cases = problem(N=[1000, 100] * 3, h=10, r1=[0.0, 0.0, 0.25, 0.25, 0.5, 0.5])
    least = rate_lines.least_line(cases, lines, block=4)
    assert least - cases.r == pytest.approx([2**-8, 2**-5] * 3)
    assert sizes == [4, 4, 3]


@both_theorems
@pytest.mark.parametrize("N", [5, 300, 10**8])
def test_the_bound_rises_from_above_r_to_1(method, N):
    r = np.linspace(0, 1, 2001)
    computed = bounds(method, N=N, h=3, r1=r)
    assert np.diff(computed).min() >= 0
    assert (computed - r)[:-1].min() > 0
    assert computed[-1] == 1


def test_constants_outside_the_theorem_give_no_bound():
    u, v, a = np.array([[1, 0.5, 1], [-0.1, 0.5, 1], [0.5, 1.6, 1], [0.5, -1, 1], [0.5, 1, 0]]).T
    intercept, slope = two_ghost.line(np.full(5, 0.01), u, v, a)
    assert (intercept.tolist(), slope.tolist()) == ([1] * 5, [0] * 5)


def test_the_offsets_are_the_minima_for_any_constants():
    u, share, a = np.random.default_rng(0).random((3, 300))
    v, a, y = share * (2 - u), 3 * a, np.linspace(0, 1, 2001)[:, None]
    quadratics = 1 + u * y + v * y**2, 1 - u + (u - v) * y + v * y**2
    for offset, g in zip(two_ghost.offsets(u, v, a), quadratics, strict=True):
        on_grid = (np.log(g) - a * y).min(axis=0)
        assert (offset - on_grid).max() < 1e-15
        assert offset == pytest.approx(on_grid, abs=1e-4)


def test_concave_majorants_of_several_broken_lines():
    rng = np.random.default_rng(0)
    t, rise = rng.integers(1, 9, (40, 12)).cumsum(axis=1) * 1.0, rng.random((40, 12))
    last, slope = probe_chaining.concave_majorant(t.ravel(), rise.ravel(), np.arange(480) % 12 == 0)
    expected = [
        oracle_lines.majorant_slopes([0, *x], [0, *y.cumsum()])
        for x, y in zip(t, rise, strict=True)
    ]
    assert slope.repeat(np.diff(last, prepend=-1)) == pytest.approx(np.ravel(expected))


def test_the_effective_dimension_of_a_vc_class_is_h_exactly():
    h = np.array([0, 1, 7, 10, 12345, 10**9])
    N = 500 * np.maximum(h, 1)
    assert rate_lines.effective_dimension(problem(N=N, h=h, r1=0.0)).tolist() == [1, *h[1:]]
    assert joins("probe-chaining", problem(N=N, h=h, r1=0.0)).all()
    assert not joins("probe-chaining", problem(N=N - 1, h=h, r1=0.0)).any()


def explained(method):
    return method.terms(Working(problem(N=1000, h=10, epsilon=0.01, r1=0.2), {}, math.nan))


def test_the_explained_terms_give_the_reference_values():
    t = explained(TWO_GHOST)
    x = (t["T(3N)"] + t["D"]) / 1000
    assert (x - 0.8 * t["b0"] - 0.2 * t["b1"]) / t["a"] == pytest.approx(0.378688, abs=5e-7)
    t = explained(PROBE_CHAINING)
    first, z = t["lambda"], t["z"]
    top = first * 0.2 + (t["D"] + first * t["C"]) / 1000 + math.exp(z) - 1 - z
    pooled = top / (math.exp(z) * (1 - math.exp(-first)))
    assert 0.2 + (1 + 1 / 40) * (pooled - 0.2) == pytest.approx(0.399208, abs=5e-7)
