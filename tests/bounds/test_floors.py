"""The floors: their values, the bounds above them, and the designs that prove them."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import oracle_floors
import pytest
from catalogue import methods_that_take
from pytest import approx
from scipy.stats import binom
from spreads import whole

from vcbound_cli import bound, compare, floor, methods
from vcbound_cli.bounds import floors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # The library's notes.


def of_design(design, N, j, h, epsilon=0.01):
    N, j, epsilon, h = np.array([[N], [j], [epsilon], [h]], float)
    return design(floors.Cases(N, j, epsilon), h)[0]


@pytest.mark.parametrize(
    ("design", "N", "j", "h", "expected"),
    [
        (floors.relay, 1000, 200, 1, "0.242134"),
        (floors.relay, 1000, 200, 10, "0.292567"),
        (floors.relay, 1000, 3, 10, "0.0296858"),
        (floors.relay, 10**6, 2 * 10**5, 10, "0.20277773"),
        (floors.relay, 10**12, 2 * 10**11, 2000, "0.20003584"),
        (floors.relay, 10**12, 2 * 10**11, 10**6, "0.20080025"),
        (floors.arms, 1000, 0, 10, "0.0446958"),
        (floors.arms, 1000, 20, 10, "0.0730763"),
        (floors.arms, 1000, 25, 10, "0.0765731"),
        (floors.arms, 100, 0, 1, "0.0670863"),
        (floors.arms, 10**6, 20000, 10, "0.0211662"),
        (floors.arms, 10**6, 0, 1000, "0.00579503"),
    ],
)
def test_check_values_of_the_designs(design, N, j, h, expected):
    assert f"{of_design(design, N, j, h):.{len(expected) - 2}f}" == expected


@pytest.mark.parametrize(
    ("N", "j", "epsilon", "complexity", "expected"),
    [
        (1000, 200, 0.01, {"class_size": 500}, "0.255765"),
        (10**5, 20000, 0.01, {"class_size": "e^2000"}, "0.287297"),
        (100, 0, 0.05, {"class_size": "2^0.5"}, "0.0295130"),
        (100, 0, 0.05, {"h": 0}, "0.0295130"),
        (1000, 200, 0.01, {"rule_class": "thresholds"}, "0.243284"),
        (100, 40, 0.01, {"rule_class": "thresholds"}, "0.558034"),
        (1000, 200, 0.01, {"rule_class": "intervals"}, "0.246377"),
        (569, 44, 0.05, {"rule_class": "stumps:30"}, "0.125821"),
        (10**4, 100, 0.05, {"rule_class": "stumps:10"}, "0.0137941"),
        (100, 40, 0.05, {"rule_class": "stumps:1000"}, "0.597798"),
        (569, 12, 0.05, {"rule_class": "halfspaces:30"}, "0.132651"),
        (569, 0, 0.05, {"rule_class": "halfspaces:30"}, "0.0803509"),
        (569, 12, 0.05, {"rule_class": "linear:features=99,nonzero=30"}, "0.132651"),
    ],
)
def test_check_values_of_the_classes(N, j, epsilon, complexity, expected):
    found = floor(N=N, errors=j, epsilon=epsilon, **complexity)
    assert f"{found:.{len(expected) - 2}f}" == expected


DRAW_COMPLEXITY = {
    "h": lambda rng: {"h": rng.choice([0, 1, 2, whole(rng, 30), whole(rng, 30), 101, 400])},
    "finite": lambda rng: {"class_size": whole(rng, 10**40)},
    "lines": lambda rng: {"rule_class": rng.choice(["thresholds", "intervals"])},
    "stumps": lambda rng: {"rule_class": f"stumps:{whole(rng, 10**4)}"},
    "halfspaces": lambda rng: {"rule_class": f"halfspaces:{whole(rng, 30)}"},
    "linear": lambda rng: {"rule_class": f"linear:features=9,nonzero={rng.randint(0, 5)}"},
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", DRAW_COMPLEXITY)
def test_a_seeded_spread_against_the_oracle(kind):
    rng = random.Random(kind)
    for _ in range(25 if kind == "h" else 8):
        N = whole(rng, 10**5)
        case = {
            "N": N,
            "errors": rng.choice([0, N - 1, N // 5, whole(rng, N), rng.randint(0, N // 2)]),
            "epsilon": rng.choice([0.5, 0.05, 0.01, 1e-8]),
            **DRAW_COMPLEXITY[kind](rng),
        }
        assert floor(**case) == approx(oracle_floors.floor(**case), rel=1e-7), case


def test_a_case_does_not_depend_on_its_batch():
    grid = np.meshgrid([7, 1000, 10**9], [0, 1, 10, 150, 3000], [0, 0.02, 0.3, 1])
    N, h, r1 = (np.tile(x.ravel(), 5) for x in grid)  # More than one batch.
    alone = [floor(N=N[i], h=h[i], r1=r1[i]) for i in range(0, N.size, 17)]
    assert floor(N=N, h=h, r1=r1)[::17] == approx(alone, rel=1e-9)


# No method lies below the floor. This guards every bound: a new one needs no entry here.

WITH_FLOORS = [
    *({"h": h} for h in (0, 1, 3, 10, 1000)),
    {"h": 2, "growth": "sauer"},
    *({"class_size": size} for size in (1, 2, 1000, "e^300")),
    *({"rule_class": name} for name in ("thresholds", "intervals", "stumps:2", "stumps:500")),
    *({"rule_class": name} for name in ("halfspaces:1", "halfspaces:9", "linear:features=4")),
    {"rule_class": "linear:features=50,nonzero=1,classes=3"},
]
SIZES, RATES, EPSILONS = [3, 20, 300, 10**4, 10**6], [0, 0.013, 0.2, 0.45, 0.9], [0.5, 0.01, 1e-30]


def fixed_beforehand(method):
    """Return constants that leave the method nothing to choose by the errors."""
    shadow = {"k": 7} if method.shadow in ("ratio", "size") else {}
    return shadow | ({"alpha": 0.1} if "alpha" in method.tuned_on_data else {})


@pytest.mark.slow
@pytest.mark.parametrize("complexity", WITH_FLOORS, ids=str)
def test_no_method_lies_below_the_floor(complexity):
    N, r1, epsilon = (x.ravel() for x in np.meshgrid(SIZES, RATES, EPSILONS))
    case = {"N": N, "epsilon": epsilon, **complexity}
    least, mirrored = floor(r1=r1, **case), floor(errors=N - np.ceil(r1 * N - 1e-9), **case)
    assert (least > 0).all()
    taken = methods_that_take(N=1000, r1=0, **complexity)
    on_risk = [methods()[name] for name, result in taken.items() if result.target == "risk"]
    assert len(on_risk) > 15
    for method in on_risk:
        result = bound(method.name, r1=r1, **case, **fixed_beforehand(method))
        assert set(result.choice) == {"a-priori"}
        assert (result.bound >= least).all(), method.name
        if method.form_for(methods()["occam"].evidence).lower:
            lower = bound(method.name, r1=r1, side="lower", **case).lower
            assert (lower <= 1 - mirrored + 1e-15).all(), method.name


@pytest.mark.slow
def test_at_the_limits_of_the_inputs_the_floor_stays_below_the_claim():
    grid = np.meshgrid([1, 2, 10**9, 10**12], [1, 2000, 10**6, 10**12], [0, 1e-9, 0.5, 0.999])
    case = dict(zip(("N", "h", "r1"), (x.ravel() for x in grid), strict=True))
    for epsilon in (0.5, 1e-300):
        least = floor(epsilon=epsilon, **case)
        names = ["ghost-moment", "two-ghost", "probe-chaining"]
        (claim,) = compare(methods=names, claim=True, epsilon=epsilon, **case)
        assert ((least > 0) & (least <= claim.bound)).all()


def test_occam_all_but_meets_the_floor():
    """So the comparison above would notice a bound whose margin is a thousandth too small."""
    case = {"N": 1000, "r1": 0.2, "class_size": 500, "epsilon": 0.01}
    margin = bound("occam", **case).bound - 0.2
    assert 0.999 * margin < floor(**case) - 0.2 < margin


# The designs are in their classes.


def relay_rules(points, h):
    """Each rule, as the piece that each of some points in order lies in."""
    return np.array(list(itertools.combinations_with_replacement(range(h + 1), points)))


def relay_shatters(points, h):
    """Whether any marks let the relay shatter so many points. Ties in t only remove rules."""
    pieces = h + 1
    every = np.arange(2 ** (points * pieces))[:, None]  # A bit for each point and piece.
    marks = (every[:, None] >> (pieces * np.arange(points) + relay_rules(points, h))) & 1
    labellings = marks @ 2 ** np.arange(points)
    return bool((np.bitwise_or.reduce(1 << labellings, axis=1) == 2**2**points - 1).any())


@pytest.mark.parametrize("h", [1, 2, 3])
def test_the_vc_dimension_of_the_relay(h):
    assert relay_shatters(h, h) and not relay_shatters(h + 1, h)


@pytest.mark.parametrize("h", [1, 2, 3])
def test_the_vc_dimension_of_the_arms(h, arms=5):
    points = [*itertools.product(range(arms), [1, 2]), "atom", "rest"]
    errors = [
        {"atom", *((arm, y) for arm, reach in enumerate(reaches) for y in range(1, reach + 1))}
        for reaches in itertools.product(range(3), repeat=arms)
        if np.count_nonzero(reaches) <= h
    ]

    def shatters(size):
        subsets = itertools.combinations(points, size)
        return any(len({frozenset(e & set(s)) for e in errors}) == 2**size for s in subsets)

    assert shatters(h) and not shatters(h + 1)


def test_half_spaces_hold_the_relay(p=3):
    for cuts in itertools.combinations_with_replacement([-1, 1, 3, 5, 7], p):  # Twice each tau.
        weights = [Fraction(3) ** -sum(cuts[:i]) for i in range(1, p + 1)]
        for t, marks in itertools.product(range(4), itertools.product([0, 1], repeat=p + 1)):
            label, *signs = (1 - 2 * mark for mark in marks)
            features = [label * sign * 9 ** (i * t) for i, sign in enumerate(signs, 1)]
            score = 1 + sum(w * x for w, x in zip(weights, features, strict=True))
            assert (score * label < 0) == marks[sum(cut < 2 * t for cut in cuts)]


# Each design, simulated at its floor, has the chance epsilon or more.


def assert_chance_reaches(events, epsilon, *, at_most=1):
    """Allow for the sampling error at a level of 0.001."""
    trials, count = len(events), np.count_nonzero(events)
    assert binom.ppf(0.001, trials, epsilon) <= count <= binom.isf(0.001, trials, at_most)


def relay_errors(N, h, x, trials):
    """The fewest errors of any rule, in each trial. `least[i]` uses only pieces 0 to i."""
    rng, least = np.random.default_rng(0), np.zeros((h + 1, trials), np.int16)
    for _ in range(N):
        least += rng.random(least.shape, np.float32) < x
        for i in range(h):
            np.minimum(least[i], least[i + 1], out=least[i + 1])
    return least[-1]


def test_the_determinant_is_the_chance_of_the_relay(N=4, h=2, x=0.4):
    marks = np.array(list(itertools.product([0, 1], repeat=N * (h + 1)))).reshape(-1, N, h + 1)
    fewest = marks[:, np.arange(N), relay_rules(N, h)].sum(axis=2).min(axis=1)
    chances = np.where(marks, x, 1 - x).prod(axis=(1, 2))
    for j in range(N):
        assert oracle_floors.relay_chance(N, j, h, x) == approx(chances[fewest <= j].sum())


@pytest.mark.slow
def test_the_relay_has_a_chance_of_just_epsilon():
    x = floor(N=1000, errors=200, h=10, epsilon=0.01)
    assert 0.01 < oracle_floors.relay_chance(1000, 200, 10, x) < 0.0101
    assert oracle_floors.relay_chance(1000, 200, 10, x + 0.001 * (x - 0.2)) < 0.01
    assert_chance_reaches(relay_errors(1000, 10, x, 20_000) <= 200, 0.01, at_most=0.0101)


@pytest.mark.parametrize(("N", "j", "h"), [(5, 0, 1), (30, 4, 9), (60, 25, 3), (40, 12, 12)])
@pytest.mark.parametrize("epsilon", [0.5, 0.05, 1e-6])
def test_the_exact_chance_of_the_relay_at_its_floor(N, j, h, epsilon):
    assert oracle_floors.relay_chance(N, j, h, of_design(floors.relay, N, j, h, epsilon)) > epsilon


@pytest.mark.slow
@pytest.mark.parametrize(("N", "j", "h"), [(100, 0, 1), (300, 0, 5), (300, 11, 5), (2000, 0, 120)])
def test_the_arms_at_their_floor(N, j, h, epsilon=0.1):
    x, (a, w) = of_design(floors.arms, N, j, h, epsilon), divmod(j, h)
    _, mu, count, length = oracle_floors.arms(N, j, epsilon, h)
    starts, rng = np.arange(count) * length, np.random.default_rng(0)

    def has_a_bad_rule():
        points = np.append(np.sort(rng.uniform(0, mu, N)), np.full(a + 1, np.inf))
        reach = np.minimum(points[np.searchsorted(points, starts) + a] - starts, length)
        on_atom = np.count_nonzero(points[:N] > mu - w)
        return on_atom <= w and np.sort(reach)[-h:].sum() + w >= x * mu - 1e-6

    assert_chance_reaches([has_a_bad_rule() for _ in range(4000)], epsilon)


def best_threshold(labels, in_zone):
    """The fewest errors of a threshold in each zone. The examples are in the feature's order."""
    walk = np.cumsum(in_zone * (2 * labels - 1), axis=-1)
    return (in_zone & (labels == 0)).sum(axis=-1) + np.minimum(walk.min(axis=-1), 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("N", "j", "rule_class", "overlap"),
    [
        (300, 60, "thresholds", False),
        (300, 15, "intervals", False),
        (400, 8, "stumps:10", False),
        (569, 44, "stumps:30", True),
    ],
)
def test_zones_and_coins_at_their_floor(N, j, rule_class, overlap, epsilon=0.1):
    x = floor(N=N, errors=j, rule_class=rule_class, epsilon=epsilon)
    p = math.inf if rule_class == "intervals" else int(rule_class.partition(":")[2] or 1)
    rng = np.random.default_rng(0)

    def has_a_bad_rule():
        if overlap:
            in_zone = rng.random((p, N)) < 2 * x
        else:
            in_zone = rng.random(N) // (2 * x) == np.arange(min(p, 1 // (2 * x)))[:, None]
        return best_threshold(rng.integers(2, size=N), in_zone).min() <= j

    assert_chance_reaches([has_a_bad_rule() for _ in range(4000)], epsilon, at_most=2 * epsilon)


@pytest.mark.parametrize(("N", "j", "rules"), [(1, 0, 1), (1000, 200, 500), (10**6, 10, 10**30)])
def test_independent_rules_at_their_floor(N, j, rules):
    x = floor(N=N, errors=j, class_size=rules, epsilon=0.01)
    assert 0.01 < -math.expm1(rules * math.log1p(-binom.cdf(j, N, x))) < 0.01 * (1 + 2e-6)
