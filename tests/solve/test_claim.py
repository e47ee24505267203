"""The claim, against its rule worked out one bound at a time, and against exact probabilities."""

import math
from fractions import Fraction

import numpy as np
import oracle
import pytest
from scipy.stats import binom

import vcbound_cli
from vcbound_cli.bounds.catalogue import METHODS, find_method
from vcbound_cli.bounds.local import LOCAL_GIBBS_ON_TEST
from vcbound_cli.bounds.method import Method, Outcome
from vcbound_cli.bounds.occam import holdout
from vcbound_cli.bounds.question import Question, Request
from vcbound_cli.complexity.kinds import Finite
from vcbound_cli.errors import FieldError
from vcbound_cli.evidence.base import ErrorCount
from vcbound_cli.evidence.contest import Contest
from vcbound_cli.inputs.sources import Arrays
from vcbound_cli.jobs.local import Winner
from vcbound_cli.problem import Problem, make_problem
from vcbound_cli.solve.evaluate import evaluate
from vcbound_cli.solve.plan import Plan

PAPER = {"h": 10, "epsilon": 0.01}


def answer(request, **case):
    inputs = Arrays(case).flat
    return evaluate(request.ask(inputs), make_problem(inputs))


def claim(methods=(), family=None, side=None, **case):
    return answer(Request(methods, family, side, claim=True), **case)


def general_ghost_moment(epsilon, N, k=1, **capacity):
    epsilon, capacity = oracle.paid(epsilon, **capacity)
    return oracle.ghost(N, 0, oracle.growth(**capacity, M=(k + 1) * N), epsilon)


def by_the_rule(methods, family, r1, epsilon, **case):
    """The winner's result and the contenders, from one library call for each bound."""
    N, on_test_set = case["N"], family in ("transductive", "relative")
    percents = [10] if on_test_set and not {"k", "m"} & case.keys() else [0, 1, 10, 30]
    rates = [math.ceil(Fraction(percent * N, 100)) / N for percent in percents]
    if "tune_at" in case:
        rates = [case.pop("tune_at")]
    wins = {}
    for rate in rates:
        rows = vcbound_cli.compare(family, methods=methods, r1=rate, epsilon=epsilon, **case)
        rows = [row for row in rows if row.target == ("test-error" if on_test_set else "risk")]
        if family == "textbook" and not methods:
            rows = [row for row in rows if row.method not in ("vapnik", "blumer", "realizable")]
        bounds = {row.method: row.bound for row in rows}
        if rate == 0 and "ghost-moment" in bounds:
            bounds["ghost-moment"] = general_ghost_moment(epsilon, **case)
        if min(bounds.values()) < 1:
            wins.setdefault(min(bounds, key=bounds.get), []).append(rate)
    results = []
    for name, won_at in wins.items():
        tuning = {"tune_at": min(won_at, key=lambda rate: abs(rate - 0.1))}
        tuning = tuning if METHODS[name].tunes_on_r(case) else {}
        results.append(
            vcbound_cli.bound(name, r1=r1, epsilon=epsilon / len(wins), **tuning, **case)
        )
    return min(results, key=lambda row: row.bound), set(wins)


CASES = [
    ((), None, {"N": 1000, "h": 10}),
    ((), None, {"N": 23, "h": 10}),
    ((), None, {"N": 50, "h": 1}),
    ((), None, {"N": 12345, "h": 2, "growth": "sauer"}),
    ((), None, {"N": 10**6, "h": 10, "tune_at": 0.02}),
    ((), None, {"N": 10**5, "rule_class": "stumps:30"}),
    ((), None, {"N": 10**6, "rule_class": "tree:splits=7,features=30"}),
    ((), None, {"N": 500, "bits": 40}),
    ((), None, {"N": 1000, "entropy": "annealed:20", "k": 2}),
    (["published"], None, {"N": 3000, "h": 5}),
    (["1.1", "4.3", "4.5"], None, {"N": 3000, "h": 5}),
    (["4.3"], None, {"N": 300, "h": 10}),
    (["blumer", "vc-original"], "textbook", {"N": 10**5, "h": 5}),
    ((), "textbook", {"N": 10**5, "class_size": 100}),
    ((), "transductive", {"N": 1001, "h": 10}),
    ((), "transductive", {"N": 1001, "h": 10, "tune_at": 0.3}),
    ((), "transductive", {"N": 10**6, "h": 10, "k": 2}),
    ((), "transductive", {"N": 1000, "h": 10, "m": 250}),
    ((), "relative", {"N": 10**5, "h": 3, "k": 50}),
]


@pytest.mark.parametrize(("methods", "family", "case"), CASES)
def test_the_rule_and_the_stored_row(methods, family, case):
    for r1 in (0.0, 0.2):
        row = claim(methods, family, r1=r1, epsilon=0.01, **case)
        winner, contenders = by_the_rule(methods, family, r1, 0.01, **case)
        assert set(row.details["contenders"][0].split(",")) == contenders
        assert row.bound.tolist() == [pytest.approx(winner.bound, rel=1e-11)]
        assert (row.choice[0], row.epsilon[0]) == ("a-priori", 0.01)
        assert row.details["epsilon_share"][0] == 0.01 / len(contenders)

        method = METHODS[row.method[0]]
        stored = {name: row.details[name][0] for name in ("m", "alpha") if method.uses(name)}
        stored |= {name: x for name, x in case.items() if name not in ("k", "m", "tune_at")}
        stored |= {"k": case["k"]} if "entropy" in case else {}
        share = row.details["epsilon_share"][0]
        again = vcbound_cli.bound(method.name, r1=r1, epsilon=share, **stored)
        assert (again.bound, again.choice) == (pytest.approx(row.bound[0], rel=1e-11), "a-priori")


def test_the_check_values():
    rows = claim(N=[1000, 10**6, 10**6], r1=[0.2, 0.2, 0], **PAPER)
    assert rows.bound == pytest.approx([0.367728, 0.205189, 1.313116e-4], rel=2.5e-6)
    assert rows.details["epsilon_share"].tolist() == [0.01, 0.005, 0.005]
    assert rows.method.tolist() == ["ghost-moment", "probe-chaining", "ghost-moment"]


def test_winning_only_without_errors_costs_other_rates_nothing():
    case = {"N": 50, "h": 1}
    assert vcbound_cli.compare(r1=0, **case)[0].method == "ghost-moment"
    row = claim(r1=0.2, **case)
    assert set(row.details["contenders"][0].split(",")) == {"leboeuf", "two-ghost"}


def test_a_case_does_not_depend_on_its_batch():
    N, h, r1 = (x.ravel() for x in np.meshgrid([20, 1000, 10**6], [2, 10], [0.3, 0.0]))
    together = claim(N=N, h=h, r1=r1)
    alone = [claim(N=N[i], h=h[i], r1=r1[i]).bound[0] for i in range(N.size)]
    assert together.case.tolist() == list(range(N.size))
    assert together.bound.tolist() == alone


def test_nothing_but_the_winner_depends_on_the_training_error():
    rows = claim(family="transductive", N=2000, h=5, r1=[0, 0.05, 0.2, 0.45])
    assert len(set(rows.details["k"])) == len(set(rows.method)) == 1


def test_the_first_method_stands_alone_where_all_are_vacuous():
    row = claim(["vapnik", "4.4"], N=10, h=10, r1=0.1)
    assert (row.details["contenders"][0], row.bound[0]) == ("vapnik", 1)


def test_a_row_for_each_target():
    assert claim(["all"], N=1000, r1=0.2, **PAPER).target.tolist() == ["risk", "test-error"]


def test_an_epsilon_that_was_shared_before():
    inputs = Arrays({"N": 10**6, "r1": 0.2, "h": 10, "epsilon": 0.03}).flat
    row = evaluate(Request(claim=True).ask(inputs), make_problem(inputs).sharing(3))
    assert row.details["epsilon_share"][0] == pytest.approx(0.005, rel=1e-15)
    assert row.bound[0] == pytest.approx(0.205189, abs=5e-7)


@pytest.mark.parametrize("side", ["lower", "both"])
def test_the_other_sides(side):
    case = {"N": 10**6, "rule_class": "stumps:3"}
    row, level = claim(side=side, r1=0.2, **case), 0.025 if side == "both" else 0.05
    contenders = set()
    for each in ("lower", "upper") if side == "both" else ("lower",):
        for rate in (0.01, 0.1, 0.3) if each == "lower" else (0, 0.01, 0.1, 0.3):
            names = ("ghost-moment", "bracketing")
            rows = [vcbound_cli.bound(n, side=each, r1=rate, epsilon=level, **case) for n in names]
            contenders.add(min(rows, key=lambda r: r.bound if each == "upper" else -r.lower).method)
    assert set(row.details["contenders"][0].split(",")) == contenders
    share = level / len(contenders)
    expected = vcbound_cli.bound(row.method[0], side="lower", r1=0.2, epsilon=share, **case)
    assert row.lower[0] == pytest.approx(expected.lower, rel=1e-12)


@pytest.mark.parametrize(
    ("method", "family", "case"),
    [
        ("maurer", None, {"kl": 500}),
        ("catoni-2.5", None, {"kl": 5, "k": 2}),
        ("langford", None, {"size": 10}),
        ("langford", None, {"size": 10, "stable": True, "bits": 3}),
        ("campi-garatti", None, {"size": 10, "stable": True}),
        ("blum-langford", "transductive", {"entropy": "observed:20", "k": 2}),
        ("catoni-3.4", "relative", {"entropy": "observed:20", "k": 2}),
        ("catoni-4.6", None, {"entropy": "conditional:20", "k": 2, "mean_entropy": 25}),
        ("catoni-4.2", None, {"entropy": "conditional:20", "k": 2}),
    ],
)
def test_a_complexity_that_depends_on_the_data(method, family, case):
    row = claim(family=family, N=1000, r1=0.1, **case)
    alpha = {"alpha": 1} if method == "catoni-4.2" else {}
    assert row.details["contenders"].tolist() == [method]
    assert row.bound[0] == vcbound_cli.bound(method, N=1000, r1=0.1, **case, **alpha).bound


def test_named_methods_all_contend_under_such_a_complexity():
    row = claim(["mcallester", "maurer"], N=1000, r1=0.1, kl=5)
    half = vcbound_cli.bound("maurer", N=1000, r1=0.1, kl=5, epsilon=0.025)
    assert row.details["contenders"][0] == "mcallester,maurer"
    assert row.bound[0] == pytest.approx(half.bound, rel=1e-13)


def test_a_difference_is_its_own_claim():
    case = {"N": 1000, "only_a": 3, "only_b": 40}
    row, plain = claim(**case), vcbound_cli.bound("paired", **case)
    assert (row.lower[0], row.bound[0]) == (plain.lower, plain.bound)


def contest(**fixed):
    errors = np.arange(100, 300)
    winner = ErrorCount.of_count(np.array([1000]), errors[:1])
    rules = Finite(np.array([errors.size]))
    return Problem(Contest(winner, np.array([False]), rules, errors), rules, 0.05, fixed)


def local_claim(request, methods, problem):
    return Winner("", problem, tuple(methods), {}).rows(request._replace(claim=True))


@pytest.mark.parametrize(
    ("words", "contenders"),
    [
        ((), "local-gibbs,occam"),
        (["published"], "occam"),
        (["local-gibbs"], "local-gibbs"),
        (["vapnik,occam"], "vapnik,occam"),
    ],
)
def test_the_winner_among_candidates(words, contenders):
    methods = [METHODS[name] for name in ("local-gibbs", "occam", "ghost-moment", "vapnik")]
    row, names = local_claim(Request(words), methods, contest()), contenders.split(",")
    shared = contest().sharing(len(names))
    assert (row.details["contenders"][0], row.choice[0]) == (contenders, "a-priori")
    assert row.bound[0] == min(METHODS[name].upper(shared)[0].bound[0] for name in names)


def test_the_winner_on_a_test_file():
    methods, problem = [LOCAL_GIBBS_ON_TEST, METHODS["blum-langford"]], contest(m=np.array([500]))
    row = local_claim(Request(), methods, problem)
    assert row.details["contenders"].tolist() == ["local-gibbs,blum-langford"]
    with pytest.raises(FieldError, match="gives only"):
        local_claim(Request(["occam"]), methods, problem)


def chance_of_failure(question, groups, N=2000):
    """The exact chance that any rule's interval misses its risk. `groups` maps a risk to a number
    of rules, which all err independently."""
    j = np.arange(N // 2)
    rules = sum(groups.values())
    rows = evaluate(question, make_problem(Arrays({"N": N, "errors": j, "class_size": rules}).flat))
    log_safe = 0
    for risk, count in groups.items():
        misses = (rows.bound < risk) | (rows.lower > risk)
        log_safe += count * math.log1p(-binom.pmf(j[misses], N, risk).sum())
    return -math.expm1(log_safe)


@pytest.mark.parametrize("side", ["upper", "both"])
def test_the_chance_that_a_claim_fails(side):
    question = Request(side=side, claim=True).ask({"class_size", "errors"})
    assert 0.035 < chance_of_failure(question, {0.05: 300, 0.2: 300, 0.35: 400}) <= 0.05


def specialist(name, speaks):
    """A bound for 1000 rules, of which 500 have a low risk and 500 a high risk. It spends all of
    epsilon on one half, and says nothing at the error rates of the other half."""

    def compute(problem):
        bound = holdout(problem.N, problem.errors.up, problem.nats + math.log(500))
        return Outcome(np.where(speaks(problem.r), bound, 1))

    return Method(name, compute, summary="", formula="", source="")


def test_without_sharing_epsilon_the_least_of_two_bounds_fails():
    low, high = specialist("low", lambda r: r < 0.2), specialist("high", lambda r: r >= 0.2)
    groups = {0.1: 500, 0.35: 500}
    assert all(chance_of_failure(Question((one,)), groups) <= 0.05 for one in (low, high))
    assert 0.035 < chance_of_failure(Question((low, high), claim=True), groups) <= 0.05
    assert chance_of_failure(Question((low, high), best=True), groups) > 0.07


@pytest.mark.parametrize(
    ("unknown", "step", "case"),
    [
        ("N", -1, {"h": 10, "r1": 0.2, "target": 0.25}),
        ("N", -1, {"kl": 10, "r1": 0.1, "target": 0.15}),
        ("h", 1, {"N": 10**5, "r1": 0.2, "target": 0.23}),
    ],
)
def test_a_plan_solves_for_the_claim(unknown, step, case):
    plan = Plan(unknown, Request(claim=True).ask({*case, unknown}))
    row, misses = plan.solve(Arrays(case).flat)
    given = {name: x for name, x in case.items() if name != "target"}
    values = row.details[unknown][0] + step * np.arange(40)
    bounds = claim(**given, **{unknown: values}).bound
    assert (len(row), misses, row.choice[0]) == (1, {}, "a-priori")
    assert row.bound[0] == bounds[0] <= case["target"] < bounds[1:].min()


@pytest.mark.parametrize(
    ("case", "choice"),
    [
        ({"h": 10}, "a-priori"),
        ({"kl": 10}, "post-hoc"),
        ({"entropy": "conditional:20", "k": 2, "alpha": 1}, "post-hoc"),
    ],
)
def test_best_at_a_rate_named_in_advance(case, choice):
    assert answer(Request(best=True), N=1000, r1=0.2, tune_at=0.1, **case).choice[0] == choice


@pytest.mark.parametrize(
    ("alias", "name"), [("1.2", "vapnik"), ("Seeger", "maurer"), ("kl", "maurer")]
)
def test_the_names_that_people_know(alias, name):
    assert find_method(alias).name == name
