import numpy as np
import pytest
from conftest import NUMERIC, PAPER, parse_csv, vcbound

from vcbound_cli import UnreachableError, bound, methods, plan

WITH_H = [method.name for method in NUMERIC if method.needs in (None, "vc")]


def test_known_answers():
    command = "plan --solve N --target 0.05 -h 10 -r 0 --growth power --method vc-original"
    assert vcbound(f"{command} --format value").out == "452957\n"
    rows = vcbound("plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2").by_method
    assert (rows["vapnik"]["N"], rows["catoni-4.6"]["N"]) == ("42597", "19987")
    assert 13_250 < int(rows["ghost-moment"]["N"]) < 13_350
    sizes = [int(row["N"]) for row in rows.values()]
    assert sizes == sorted(sizes)
    assert vcbound("plan --gap 0.05 -h 10 -e 0.01 -r 0.2").by_method == rows


@pytest.mark.parametrize("solve", ["N", "h", "epsilon", "r1"])
@pytest.mark.parametrize("method", WITH_H)
def test_the_answer_meets_the_target_and_its_neighbour_does_not(method, solve):
    given = {name: value for name, value in (PAPER | {"N": 30_000}).items() if name != solve}
    # A target between the bounds at two values of epsilon puts the answer inside its scale.
    target = 0.38
    if solve == "epsilon":
        target = round(bound(method, **given, epsilon=[1e-9, 1e-3]).bound.mean(), 6)
    found = plan(solve, method, target=target, **given)
    answer = getattr(found, solve)
    assert found.bound == bound(method, **given, **{solve: answer}).bound <= target
    step = 1 / 30_000 if methods()[method].counts_errors else 1e-10
    neighbour = {
        "N": answer - 1,
        "h": answer + 1,
        "epsilon": answer * (1 - 2e-9),
        "r1": answer + step,
    }
    assert bound(method, **given, **{solve: neighbour[solve]}).bound > target


@pytest.mark.parametrize("method", ["leboeuf", "blum-langford"])
@pytest.mark.parametrize("capacity", [{"h": 10}, {"class_size": 2}])
def test_epsilon_on_a_staircase(method, capacity):
    given = {"N": 1000, "r1": 0.2, **capacity}
    epsilon = plan("epsilon", method, target=0.45, **given).epsilon
    at, below = bound(method, **given, epsilon=[epsilon, epsilon * (1 - 2e-9)]).bound
    assert at <= 0.45 < below


@pytest.mark.parametrize("r1", [0.01, 0.07, 0.2, 0.333])
@pytest.mark.parametrize(
    ("method", "capacity"), [("ghost-moment", {"h": 3}), ("occam", {"class_size": 1})]
)
def test_the_least_N_under_a_saw_tooth(method, capacity, r1):
    found = plan("N", method, gap=0.04, r1=r1, **capacity).N
    sizes = np.arange(1, found + 1)
    assert sizes[bound(method, N=sizes, r1=r1, **capacity).bound <= r1 + 0.04].tolist() == [found]


def test_a_gap_in_r1_is_the_first_crossing():
    found = plan("r1", "ghost-moment", gap=0.12, N=1000, h=10)
    rates = np.arange(round(found.r1 * 1000) + 2) / 1000
    meets = bound("ghost-moment", N=1000, h=10, r1=rates).bound <= rates + 0.12
    assert meets.tolist() == [True] * (rates.size - 1) + [False]


def test_fixed_errors():
    assert plan("N", "occam", target=0.01, errors=0, class_size=1).N == 299  # 0.99^299 < 0.05


@pytest.mark.parametrize("method", ["blum-langford", "leboeuf"])
def test_a_fixed_shadow_size_has_its_best_N_midway(method):
    """T(N + m) goes on rising while m stays put, so the largest N is not the easiest."""
    case = {"h": 10, "r1": 0.2, "m": 777}
    assert bound(method, N=10**9, **case).bound > 0.48
    found = plan("N", method, target=0.48, **case).N
    meets = bound(method, N=np.arange(1, found + 1), **case).bound <= 0.48
    assert meets.tolist() == [False] * (found - 1) + [True]
    with pytest.raises(UnreachableError, match="the best for this shadow size"):
        plan("N", method, target=0.3, **case)


def test_a_target_out_of_reach():
    run = vcbound("plan --target 0.1 -h 10 -r 0.2")
    assert (run.status, run.out) == (1, "")
    assert "not above the training error" in run.err
    run = vcbound("plan --gap 2e-5 -h 10 -r 0.2 --method leboeuf,4.6")
    assert (run.status, [row["method"] for row in parse_csv(run.out)]) == (1, ["catoni-4.6"])
    assert "1,000,000,000" in run.err
    with pytest.raises(UnreachableError, match="h = 0"):
        plan("h", "vapnik", target=0.21, N=100, r1=0.2)


def test_lists_and_best():
    rows = vcbound("plan --target 0.25,0.3 -h 5,10 -e 0.01 -r 0.2 --best").rows
    assert [(r["h"], r["goal"]) for r in rows] == [
        (h, t) for h in ("5", "10") for t in ("0.25", "0.3")
    ]
    assert {row["method"] for row in rows} == {"ghost-moment"}
    sizes = plan("N", "ghost-moment", target=[0.25, 0.3], h=[[5], [10]], epsilon=0.01, r1=0.2).N
    assert [int(row["N"]) for row in rows] == sizes.ravel().tolist()
