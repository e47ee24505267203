import decimal
import math
import pickle

import numpy as np
import oracle
import pytest
from conftest import PAPER, vcbound
from pytest import approx

from vcbound_cli import InputError, bound, compare, local_sample, select, sweep


def test_numbers_give_plain_numbers():
    result = bound("4.6", **PAPER)
    assert [type(x) for x in (result.bound, result.k, result.status)] == [float, int, str]
    assert (result.alpha, result.lower, result.details) == (None, None, {})


def test_arrays_broadcast():
    result = bound("4.6", N=np.array([[1000], [10**6]]), h=10, epsilon=0.01, r1=[0.2, 0.6, 0.0])
    assert result.bound.shape == result.status.shape == (2, 3)
    assert (result.bound[0, 0], result.status[0, 1]) == (
        approx(0.421247, abs=5e-7),
        "not-applicable",
    )
    assert bound("vapnik", **PAPER | {"N": np.arange(1, 40_001)}).bound[999] == approx(0.610364)


def test_compare_on_arrays():
    results = compare("transductive", **PAPER | {"N": [1000, 10**10]})
    assert {r.method for r in results} == {"chernoff", "vapnik"} | {
        f"catoni-{n}" for n in (2.1, 3.1, 3.4)
    }
    (best,) = compare(methods=["vapnik", "vapnik-pessimistic"], best=True, N=1000, h=5, r1=[0, 0.2])
    assert best.method.tolist() == ["vapnik", "vapnik-pessimistic"]


def test_a_class_size_of_any_length():
    sizes = [
        bound("occam", N=10**6, r1=0, class_size=size).bound for size in (2**100000, "2^100000")
    ]
    assert sizes == approx([1 - (0.05**1e-6) * 2**-0.1] * 2, rel=1e-11)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"N": [10, -1]}, "N -1: must be a whole number"),
        ({"N": float("nan")}, "N nan"),
        ({"h": 2.5}, "h 2.5"),
        ({"h": True}, "h 'True'"),
        ({"r1": None}, "r1: missing"),
        ({"N": [1, 2], "h": [1, 2, 3]}, "do not broadcast"),
        ({"N": []}, "empty"),
        ({"growth": "linear"}, "growth 'linear'"),
        ({"growth": np.array(["exp", "sauer"])}, "must be one of"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message) as caught:
        bound("vapnik", **PAPER | change)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_misspelt_argument_is_not_ignored():
    with pytest.raises(TypeError, match="eps"):
        bound("vapnik", N=10, h=1, r1=0, eps=1e-9)


@pytest.mark.parametrize(
    ("values", "labels", "message"),
    [
        ([1, np.nan], [0, 1], "missing"),
        ([1, 2], [0, np.nan], "missing"),
        ([1, 2, 3], [0, 1, 2], "third"),
    ],
)
def test_a_bad_sample(values, labels, message):
    with pytest.raises(InputError, match=message):
        local_sample(values, labels, "stumps")


def test_a_grid_has_the_rows_of_the_command():
    rows = vcbound("sweep -N 1e3:1e4:log3 -h 5,10 -r 0.1 --method 4.6,vapnik --digits 15").rows
    grid = sweep(methods=["4.6", "vapnik"], N="1e3:1e4:log3", h=[5, 10], r1=0.1)
    assert list(zip(grid.N, grid.method, strict=True)) == [(int(r["N"]), r["method"]) for r in rows]
    assert grid.bound == approx([float(row["bound"]) for row in rows], rel=1e-14)


def test_select_shares_epsilon():
    models = select(methods=["vapnik"], N=5000, h=[2, 10, 300], r1=[0.2, 0.1, 0.02], epsilon=0.03)
    expected = [oracle.upper("vapnik", 5000, 0.01, r.r1, h=r.h) for r in models]
    assert [model.bound for model in models] == approx(list(map(float, expected)))
    assert [model.details["selected"] for model in models] == [0, 1, 0]


def test_the_library_ignores_no_argument():
    with pytest.raises(TypeError, match="target"):
        bound("vapnik", **PAPER, target=0.3)
    with pytest.warns(UserWarning, match="tune_at: has no effect"):
        bound("vapnik", **PAPER, tune_at=0.1)


def test_the_callers_decimal_context_plays_no_part():
    with decimal.localcontext() as context:
        context.prec = 3
        result = bound("occam", N=100, errors=0, class_size=1, epsilon=[0.987654]).bound[0]
    assert result == approx(-math.expm1(math.log1p(-0.012346) / 100), rel=1e-11)


@pytest.mark.parametrize("name", ["N", "r1", "class_size"])
def test_masked_values_are_not_data(name):
    case = {"N": 100, "r1": 0, "class_size": 1}
    with pytest.raises(InputError, match="masked"):
        bound("occam", **case | {name: np.ma.array([1, 1], mask=[False, True])})


@pytest.mark.parametrize(
    ("N", "r1", "errors"),
    [
        (100, np.float32(0.07), 7),
        (10**9, np.float32(0.07), 7 * 10**7),
        (100, float(np.float32(0.07)), 7),
        (200, 1 - 0.985, 3),
        (100, 0.0700002, 8),
        (10**6, 0.07000002, 70_001),
    ],
)
def test_float_noise_is_no_error_and_anything_more_is_one(N, r1, errors):
    by_rate, by_count = (
        bound("occam", N=N, class_size=1, **given).bound
        for given in ({"r1": r1}, {"errors": errors})
    )
    assert by_rate == by_count
