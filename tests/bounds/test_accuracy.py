"""Each formula and tail against the oracle: never below it, and within 1e-11 of it."""

import math
import random
from fractions import Fraction

import numpy as np
import oracle
import pytest
from conftest import NUMERIC
from limits import any_epsilon  # noqa: F401
from mpmath import mpf
from spreads import assert_safe_and_close, draw_case

from vcbound_cli import bound, methods
from vcbound_cli.numerics import rounding, tails


@pytest.mark.slow
@pytest.mark.parametrize("method", NUMERIC, ids=lambda method: method.name)
def test_a_seeded_spread_of_inputs(method):
    rng = random.Random(method.name)
    # The oracle of probe-chaining is slow, and test_rate_lines.py has more cases of it.
    for _ in range(5 if method.name.startswith("probe-chaining") else 60):
        assert_safe_and_close(method.name, draw_case(rng, method))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ghost-moment", "occam", "bracketing"])
def test_lower_bounds(name):
    rng = random.Random(name)
    for _ in range(60):
        case = draw_case(rng, methods()[name])
        computed = oracle.exact(bound(name, side="lower", **case).lower)
        expected = oracle.lower(name, **case)
        assert expected * (1 - mpf("1e-11")) - mpf("1e-299") <= computed <= expected, case


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("leboeuf", {"N": 10**9, "h": 10**4, "r1": 0.2, "m": 10**15}),
        ("blum-langford", {"N": 10**9, "h": 10**6, "r1": 0.5, "m": 3 * 10**12 + 1}),
        ("blum-langford", {"N": 10**9, "h": 0, "r1": 0.0, "m": 10**15}),
        ("leboeuf", {"N": 10**9, "h": 3, "r1": 0.999999, "m": 10**13}),
        ("leboeuf", {"N": 1, "h": 0, "r1": 0.0, "m": 100}),
        ("occam", {"N": 10**9, "class_size": 2**100000, "r1": 0.3}),
        ("occam", {"N": 10**9, "class_size": 1, "r1": 1e-5}),
        ("ghost-moment", {"N": 10**12, "h": 10**6, "r1": 0.499}),
        ("ghost-moment", {"N": 1000, "h": 850, "r1": 0.0}),
        ("maurer", {"N": 10**12, "kl": 0, "r1": 0.0, "epsilon": 0.999999}),
        ("maurer", {"N": 10**12, "kl": 1e12, "r1": 1e-10, "draws": 10**12, "epsilon": 1e-300}),
        ("thiemann", {"N": 1, "kl": 0, "r1": 0.0, "epsilon": 0.999999}),
        ("catoni-2007", {"N": 10**12, "kl": 0, "r1": 0.0, "epsilon": 0.999999, "lambda_": 1e30}),
        ("catoni-2007", {"N": 10**12, "kl": 0, "r1": 0.0, "epsilon": 0.999999, "lambda_": 1e-5}),
        ("catoni-2007", {"N": 10**12, "kl": 1e12, "r1": 0.1}),
        ("catoni-2007", {"N": 100, "kl": 1, "r1": 0.1, "lambda_": 1e-30}),
        *(("catoni-2007", {"N": 2**39 + i, "kl": 5, "r1": 0.0}) for i in (-1, 0, 1)),
        # Either side of 2^39.5, where the grid gains a point.
        *(("catoni-2.5", {"N": 777472127993 + i, "kl": 5, "r1": 0.0, "k": 1}) for i in (0, 1)),
        ("langford", {"N": 10**9, "size": 10**8, "bits": 1e7, "r1": 0.01}),
        ("langford", {"N": 10**9, "size": 10**9 - 1, "r1": 0.0}),
        ("langford", {"N": 10**9, "size": 0, "bits": 1e12, "r1": 0.0}),
        ("langford", {"N": 1, "size": 0, "r1": 0.0, "epsilon": 0.999999}),
        (
            "campi-garatti",
            {"N": 10**9, "size": 10**6, "stable": True, "r1": 0.002, "epsilon": 1e-300},
        ),
        ("campi-garatti", {"N": 10**9, "size": 10**9 - 1, "stable": True, "r1": 0.0}),
        ("bracketing", {"N": 10**9, "rule_class": "boxes:1000", "r1": 0.3}),
        ("bracketing", {"N": 31622**2, "rule_class": "thresholds", "r1": 0.0}),
        ("bracketing", {"N": 31622**2 + 1, "rule_class": "intervals", "r1": 1e-6}),
        ("chaining", {"N": 10**12, "h": 10, "r1": 0.2, "k": 10**6, "epsilon": 1e-300}),
        ("chaining-median", {"N": 10**12, "h": 10**9, "r1": 0.49}),
        # Either side of (k + 1)N = e^41, where there is one level more.
        *(("chaining", {"N": 639842853687 + i, "h": 3, "r1": 0.2, "k": 10**6}) for i in (0, 1)),
        ("chaining", {"N": 689626231963, "h": 3, "r1": 0.2, "k": 927811}),  # 7 points above it.
        ("lugosi", {"N": 10**12, "h": 1, "r1": 0.0, "epsilon": 0.999999}),
        ("realizable", {"N": 10**12, "class_size": 1, "r1": 0.0, "epsilon": 0.999999}),
        ("devroye", {"N": 10**10, "h": 20, "growth": "power", "r1": 0.1}),
    ],
)
def test_extreme_cases(method, case):
    assert_safe_and_close(method, {"epsilon": 0.01} | case)


def test_a_tail_near_the_mean_of_a_billion():
    N, j = 10**9, 4 * 10**8
    R = oracle.exact(bound("occam", N=N, errors=j, class_size=1, epsilon=0.3).bound)
    beyond, within = (oracle.log_binomial_cdf(j, N, p) for p in (R, R * (1 - mpf("1e-11"))))
    assert beyond <= math.log(0.3) < within


def test_a_tie_goes_to_the_safe_side():
    # With one error among two points, the training point is the correct one exactly half the time.
    assert bound("blum-langford", N=1, m=1, r1=0, class_size=1, epsilon=0.5).bound == 1
    assert bound("blum-langford", N=1, m=1, r1=0, class_size=1, epsilon=0.5000001).bound == 0


@pytest.mark.parametrize(
    ("n", "h"), [(1, 0), (5, 9), (100, 50), (101, 51), (3000, 1400), (3000, 2900)]
)
def test_sauers_sum(n, h):
    expected = math.log(sum(math.comb(n, i) for i in range(h + 1)))
    assert tails.log_binomial_sum(n, h) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("h", [10**6, 99_850_000, 99_910_000, 99_980_000, 100_020_000])
def test_sauers_sum_on_a_long_row(h):
    n = 2 * 10**8
    expected = oracle.log_binomial_cdf(h, n, oracle.HALF) + n * oracle.log(2)
    assert -1e-15 < tails.log_binomial_sum(n, h) / expected - 1 < 1e-12


def test_error_counts_come_from_the_decimal_typed():
    rng = random.Random(1)
    cases = [(0.07, 100), (0.29, 100), (0.0, 5), (1.0, 10**12), (0.9999999999, 999999999999 // 100)]
    cases += [
        (round(rng.random(), rng.randint(1, 10)), rng.randint(1, 10**12)) for _ in range(2000)
    ]
    rates, sizes = (np.array(column, float) for column in zip(*cases, strict=True))
    products = [Fraction(repr(rate)) * n for rate, n in cases]
    floors, ceilings = rounding.floor_and_ceiling(rates, sizes)
    assert floors.tolist() == list(map(math.floor, products))
    assert ceilings.tolist() == list(map(math.ceil, products))
    counts = np.arange(570.0)
    both = rounding.floor_and_ceiling(counts / 569, np.full(570, 569.0))
    assert np.array_equal(both, [counts, counts])


def test_a_quotient_is_never_shown_too_small():
    top, bottom = 333333333299999999, 999999999999999997
    counts = np.array([3384.0, float(top // 1000)]), np.array([4000.0, float(bottom // 1000)])
    exact, close = rounding.divide_up(*counts).tolist()
    assert exact == 0.846
    assert Fraction(repr(close)) >= Fraction(top // 1000, bottom // 1000)


@pytest.mark.parametrize(
    ("method", "case"),
    [("catoni-2.5", {"k": 1, "lambda_": 2e12 - x}) for x in (1e3 + 0.1, 1e3 + 0.2, 1e5 + 0.7)]
    + [
        ("maurer", {"draws": 10**12, "draws_epsilon": x})
        for x in (0.0499999999999, 0.04999999999997, 0.049999999999991, 0.04999999999999999)
    ],
)
def test_a_parameter_next_to_its_pole_errs_on_the_safe_side(method, case):
    """A float cannot tell the distance from the decimal typed to the pole to 11 digits."""
    case = {"N": 10**12, "kl": 1, "r1": 0.0, "epsilon": 0.05} | case
    expected = oracle.upper(method, **case)
    assert expected <= oracle.exact(bound(method, **case).bound) <= expected * 1.05


@pytest.mark.parametrize("N", [1, 2, 100, 10**9])
def test_campi_garatti_with_no_support_and_hardly_any_confidence(N):
    for epsilon in (0.9, 0.905, 0.99, 1 - 1e-12, 0.9999999999999999):
        case = {"N": N, "size": 0, "stable": True, "r1": 0.0, "epsilon": epsilon}
        assert_safe_and_close("campi-garatti", case)


@pytest.mark.parametrize("zeta", [1.000000001, 1.0000000000003, 1.00001])
def test_zeta_near_one(zeta):
    case = {"N": 3665, "h": 2, "r1": 0.26, "epsilon": 0.05, "zeta": zeta}
    expected = oracle.upper("catoni-1.1", **case)
    assert expected <= bound("1.1", **case).bound <= expected * (1 + 1e-11)
