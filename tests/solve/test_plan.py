import numpy as np
import pytest
from conftest import NUMERIC, parse_csv, vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import UnreachableError, bound, methods, plan

COMPLEXITY = {
    None: {"h": 10},
    "vc": {"h": 10},
    "finite": {"bits": 30},
    "kl": {"kl": 10},
    "compression": {"size": 20},
    "stable": {"size": 20, "stable": True},
    "cuts": {"rule_class": "intervals"},
}


def usual_case(method):
    """One whose bound is below 0.38."""
    N = 10**7 if method.name == "lugosi" else 30_000
    case = {"N": N, "epsilon": 0.01, "r1": 0 if method.without_errors else 0.2}
    return case | COMPLEXITY[method.needs] | ({"k": 4} if method.name == "catoni-2.5" else {})


UNKNOWNS = [
    (method.name, unknown)
    for method in NUMERIC
    for unknown in usual_case(method)
    if unknown in ("N", "h", "epsilon", "r1", "kl", "bits", "size")
    and not (unknown == "r1" and method.without_errors)
]


def neighbour(unknown, answer):
    """The next harder value, or one within two units of the tenth digit."""
    if unknown in ("N", "draws", "only_b"):
        return answer - 1
    if unknown in ("h", "size", "only_a"):
        return answer + 1
    return answer * (1 - 2e-9 if unknown in ("epsilon", "prior_mass") else 1 + 2e-9)


def answer_of(found, unknown):
    return found.details[unknown] if unknown in found.details else getattr(found, unknown)


def test_known_answers():
    command = "plan --solve N --target 0.05 -h 10 -r 0 --growth power --method vc-original"
    assert vcbound(f"{command} --format value").out == "452957\n"
    rows = vcbound("plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2").by_method
    assert (rows["vapnik"]["N"], rows["catoni-4.6"]["N"]) == ("42597", "19987")
    assert 13_250 < int(rows["ghost-moment"]["N"]) < 13_350
    sizes = [int(row["N"]) for row in rows.values()]
    assert sizes == sorted(sizes)
    assert vcbound("plan --gap 0.05 -h 10 -e 0.01 -r 0.2").by_method == rows


@pytest.mark.parametrize(("method", "solve"), UNKNOWNS)
def test_the_answer_meets_the_target_and_its_neighbour_does_not(method, solve):
    given = {name: value for name, value in usual_case(methods()[method]).items() if name != solve}
    # A target between the bounds at two values of epsilon puts the answer inside its scale.
    target = 0.38
    if solve == "epsilon":
        target = round(bound(method, **given, epsilon=[1e-9, 1e-3]).bound.mean(), 6)
    found = plan(solve, method, target=target, **given)
    answer = answer_of(found, solve)
    assert found.bound == bound(method, **given, **{solve: answer}).bound <= target
    step = 1 / 30_000 if methods()[method].counts_errors else 1e-10
    harder = answer + step if solve == "r1" else neighbour(solve, answer)
    assert bound(method, **given, **{solve: harder}).bound > target


SCORE = {"N": 2000, "r1": 0.2}
PAIRED = {"N": 10**4, "only_a": 200, "only_b": 300}
RELATIVE = {"N": 10**5, "only_a": 500, "only_b": 1500, "h": 10, "k": 4, "disagreement": 0.02}


@pytest.mark.parametrize(
    ("method", "solve", "target", "case"),
    [
        *(
            (method, unknown, 0.38, SCORE)
            for method in ("occam", "ghost-moment", "catoni-4.6", "chernoff")
            for unknown in ("bits", "nats", "prior_mass")
        ),
        *(
            (method, "draws", 0.3, SCORE | {"kl": 10})
            for method in ("maurer", "mcallester", "thiemann", "catoni-2007")
        ),
        ("catoni-2.5", "draws", 0.3, SCORE | {"kl": 10, "k": 4, "draws_epsilon": 0.001}),
        ("maurer", "kl", 0.3, SCORE | {"draws": 10**4}),
        ("catoni-2007", "kl", 0.3, SCORE | {"lambda_": 500}),
        ("catoni-2.5", "N", 0.3, {"r1": 0.2, "kl": 10, "k": 4, "lambda_": 500}),
        ("langford", "bits", 0.38, SCORE | {"size": 10}),
        ("langford", "size", 0.38, SCORE | {"bits": 10}),
        ("langford", "N", 0.1, {"size": 50, "errors": 5}),
        ("campi-garatti", "N", 0.1, {"size": 50, "errors": 5, "stable": True}),
        ("ghost-moment", "N", 0.3, {"r1": 0.2, "rule_class": "tree:depth=3,features=30"}),
        *(
            ("paired", unknown, target, PAIRED)
            for unknown in ("only_a", "only_b")
            for target in (-0.002, 0.01)
        ),
        ("paired", "epsilon", -0.002, PAIRED),
        *(
            ("catoni-5.2", unknown, 0.005, RELATIVE)
            for unknown in ("only_a", "only_b", "disagreement", "h")
        ),
    ],
)
def test_the_other_unknowns(method, solve, target, case):
    given = {name: value for name, value in case.items() if name != solve}
    found = plan(solve, method, target=target, **given)
    answer = answer_of(found, solve)
    at, beyond = (
        bound(method, side="upper", **given, **{solve: value}).bound
        for value in (answer, neighbour(solve, answer))
    )
    assert found.bound == at <= target < beyond


def test_a_count_stops_at_what_the_disagreement_allows():
    """2% of 500,000 points are 10,000, of which B's errors take 1500."""
    given = {name: value for name, value in RELATIVE.items() if name != "only_a"}
    assert answer_of(plan("only_a", "5.2", target=0.5, **given), "only_a") == 8500


def test_a_disagreement_starts_at_what_the_counts_make():
    line = "plan --solve disagreement -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 --target -0.004"
    result = vcbound(line)
    assert result.status == 1
    assert "even at disagreement = 0.004" in result.err


def test_counts_cannot_stay_as_they_are_while_the_examples_grow():
    result = vcbound("plan --target 0.01 --only-a 400 --only-b 300")
    assert result.is_refusal("--solve", "would grow")


@pytest.mark.parametrize(
    ("method", "kind", "more"),
    [
        ("ghost-moment", "worst", {}),
        ("vapnik", "annealed", {}),
        ("leboeuf", "annealed", {}),
        ("chernoff", "observed", {}),
        ("blum-langford", "observed", {}),
        ("catoni-4.2", "conditional", {}),
        ("catoni-4.6", "conditional", {"mean_entropy": 50}),
    ],
)
def test_the_largest_entropy(method, kind, more):
    given = SCORE | {"k": 4} | more
    found = plan("entropy", method, target=0.38, entropy=kind, **given)
    answer = found.details["entropy"]
    at, beyond = (
        bound(method, entropy=f"{kind}:{value}", **given).bound
        for value in (answer, neighbour("entropy", answer))
    )
    assert found.bound == at <= 0.38 < beyond


@pytest.mark.parametrize("method", [m for m in NUMERIC if m.without_errors], ids=lambda m: m.name)
def test_a_bound_for_no_errors_allows_none(method):
    given = {name: value for name, value in usual_case(method).items() if name != "r1"}
    assert plan("r1", method.name, target=0.38, **given).r1 == 0


@pytest.mark.parametrize("method", ["leboeuf", "blum-langford"])
@pytest.mark.parametrize("capacity", [{"h": 10}, {"class_size": 2}])
def test_epsilon_on_a_staircase(method, capacity):
    given = {"N": 1000, "r1": 0.2, **capacity}
    epsilon = plan("epsilon", method, target=0.45, **given).epsilon
    at, below = bound(method, **given, epsilon=[epsilon, epsilon * (1 - 2e-9)]).bound
    assert at <= 0.45 < below


@pytest.mark.parametrize("r1", [0.01, 0.07, 0.2, 0.333])
@pytest.mark.parametrize(
    ("method", "capacity"),
    [
        ("ghost-moment", {"h": 3}),
        ("occam", {"class_size": 1}),
        ("bracketing", {"rule_class": "thresholds"}),
        ("catoni-2007", {"kl": 3}),
    ],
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
    assert [row["method"] for row in rows] == ["probe-chaining", "ghost-moment"] * 2
    case = {"target": [0.25, 0.3], "h": [[5], [10]], "epsilon": 0.01, "r1": 0.2}
    sizes = (plan("N", name, **case).N.ravel() for name in ("probe-chaining", "ghost-moment"))
    assert [int(row["N"]) for row in rows] == list(map(min, *sizes))


def test_a_gap_needs_no_rate_where_it_does_not_depend_on_one():
    assert vcbound(
        "plan --gap 0.05 --class-size 1,100,1e4 -e 0.03 --method hoeffding --format value"
    ).out.split() == ["840", "1761", "2683"]
    rows = vcbound("plan --gap 0.05 -h 10 --growth power --family textbook").by_method
    assert (rows["vc-original"]["N"], "vapnik" in rows) == ("452957", False)
    assert (
        vcbound("plan --target 0.1 --class-size 100 --method realizable --format value").out
        == "77\n"
    )
    assert vcbound("plan --gap 0.05 -h 10 --method 4.6").is_refusal("-r", "missing")
    assert vcbound("plan --gap 0.05 -h 10").is_refusal("-r", "missing")


def upper(errors, N, epsilon=0.05):
    return approx(beta.ppf(1 - epsilon, errors + 1, N - errors), rel=1e-9)


def test_a_test_that_a_good_model_passes():
    (row,) = vcbound("plan --target 0.05 --true-risk 0.02 --power 0.9").rows
    assert (row["N"], row["errors"], float(row["bound"])) == ("311", "9", upper(9, 311))
    assert vcbound("plan --target 0.05 --true-risk 0.05").is_refusal("--true-risk", "below")
    assert vcbound("plan --target 0.05 -h 3 -r 0 --power 0.9").is_refusal("--power", "--true-risk")
    assert vcbound("plan --target 0.05 --true-risk 0.02 -h 3").is_refusal("occam", "finite")
    assert vcbound("plan --target 0.5 --true-risk 0.499999").status == 1
    assert vcbound("plan --target 0.01 --errors 0 --method occam --format value").out == "299\n"


@pytest.mark.parametrize("method", ["langford", "campi-garatti"])
def test_a_compression_bound_without_its_set_is_refused(method):
    assert vcbound(f"plan --method {method} --target 0.3 -h 5 -r 0.1").is_refusal("--method")
