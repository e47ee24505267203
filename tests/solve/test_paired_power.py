"""The size of a paired test, against sums over every outcome and against `difference` itself."""

import math
import re

import numpy as np
import pytest
from conftest import vcbound
from scipy.stats import binom, multinomial, nbinom

from vcbound_cli import bound, difference
from vcbound_cli.solve.power import chance_to_pass, most_errors

BETTER = "plan --true-only-a 0.05 --true-only-b 0.08 --target 0 --power 0.8"
NO_WORSE = "plan --true-only-a 0.014 --true-only-b 0.014 --target 0.015 --side upper"


@pytest.mark.parametrize(
    ("command", "sizes"),
    [(BETTER, {"1185"}), (f"{BETTER} --side upper", {"948"}), (NO_WORSE, {"1232", "1237"})],
)
def test_known_sizes(command, sizes):
    assert vcbound(command, "--format", "value").out.strip() in sizes


def mcnemar_power(N, only_a, only_b, epsilon):
    n = np.arange(N + 1)
    most = binom.ppf(epsilon, n, 0.5) - 1
    return binom.pmf(n, N, only_a + only_b) @ binom.cdf(most, n, only_a / (only_a + only_b))


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 0.1), (0.2, 0.21), (0.001, 0.002), (0.4, 0.6)])
def test_at_a_goal_of_zero_it_is_the_exact_mcnemar_test(only_a, only_b):
    (row,) = vcbound(f"plan --true-only-a {only_a} --true-only-b {only_b} --target 0").rows
    fewer, enough = (mcnemar_power(int(row["N"]) - i, only_a, only_b, 0.025) for i in (1, 0))
    assert fewer < 0.9 <= float(row["power"]) == pytest.approx(enough, abs=1e-9)


@pytest.mark.parametrize("goal", [-0.2, 0.1, 0.6])
def test_the_chance_is_that_of_the_outcomes_that_pass(goal, N=20):
    b, n = np.triu_indices(N + 1)
    passes = bound("gaffke", N=N, only_a=b, only_b=n - b, side="upper").bound <= goal
    for only_a, only_b in [(0.1, 0.5), (0.3, 0.7), (0.2, 0), (0, 1), (0, 0)]:
        law = [only_a, only_b, 1 - only_a - only_b]
        expected = multinomial.pmf(np.column_stack([b, n - b, N - n]), N, law) @ passes
        found = chance_to_pass(N, only_a, only_b, goal, math.log(20))
        assert found == pytest.approx(expected, abs=1e-10)


def p_value(N, b, c, goal):
    """For a goal above 0, Gaffke's p-value is a tail of a sum of two negative binomial counts."""
    if b < 0:
        return 0
    y = np.arange(b + 1)
    masses = np.exp(nbinom.logpmf(y, c, (1 - goal) / 2)) if c else y == 0  # An old pmf warns.
    return masses @ nbinom.cdf(b - y, N - b - c, 1 - goal)


@pytest.mark.parametrize(
    ("N", "least", "most", "goal"),
    [(900, 0, 60, 0.002), (2000, 0, 90, 0.03), (10**4, 700, 1100, 0.01)],
)
def test_the_interpolated_edge_is_exact(N, least, most, goal):
    c = np.arange(least, most + 1.0)
    for b, only_b in zip(most_errors(N, c, goal, math.log(40)), c, strict=True):
        assert p_value(N, b, only_b, goal) <= 1 / 40 < p_value(N, b + 1, only_b, goal)


@pytest.mark.slow
@pytest.mark.parametrize(("command", "side"), [(BETTER, "both"), (NO_WORSE, "upper")])
def test_a_planned_test_passes_as_often_as_promised(command, side, runs=400):
    (row,) = vcbound(command).rows
    N, power, law = int(row["N"]), float(row["power"]), [row["true_only_a"], row["true_only_b"], 0]
    b, c, _ = np.random.default_rng(0).multinomial(N, np.array(law, float), runs).T
    (result,) = difference(N=N, only_a=b, only_b=c, side=side)
    passed = np.mean(result.bound <= float(row["goal"]))
    assert passed == pytest.approx(power, abs=3 * math.sqrt(power * (1 - power) / runs))


def test_the_printed_command_runs():
    text = vcbound(f"{NO_WORSE} -e 0.01 --format table").out
    command = " ".join(re.search(r"vcbound (difference .*)", text, re.S)[1].split())
    assert "-e 0.01 --side upper --fail-above 0.015" in command
    for only_a, status in (("20", 0), ("60", 3)):
        assert vcbound(command.replace("COUNT", only_a, 1).replace("COUNT", "20")).status == status


def test_lists_of_chances():
    rows = vcbound(BETTER.replace("0.05", "0.05,0.02")).rows
    assert [row["true_only_a"] for row in rows] == ["0.05", "0.02"]
    assert int(rows[0]["N"]) == 1185 > int(rows[1]["N"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--true-only-a 0.6 --true-only-b 0.5 --target 0.2", ["more than 1"]),
        ("--true-only-a 0.05 --true-only-b 0.05 --target 0", ["--target", "no test"]),
        ("--true-only-a 0.3 --true-only-b 0.1 --target 0.2", ["--target", "no test"]),
        ("--true-only-a 0.05 --target 0", ["--true-only-b", "missing"]),
        ("--true-only-b 0.05 --target 0", ["--true-only-a", "missing"]),
        ("--true-only-a 0.05 --true-only-b 0.08", ["--target", "missing"]),
        ("--true-only-a 0 --true-only-b 0.1 --target 0 --side lower", ["--side"]),
        ("--true-only-a 0 --true-only-b 0.1 --target 0 -h 3", ["-h", "comparison"]),
        ("--true-only-a 0 --true-only-b 0.1 --target 0 --method paired", ["gaffke"]),
        ("--true-risk 0.01 --target 0.05 --side both", ["--side", "--true-only-a"]),
        ("--accuracy 0.98 -r 0.02 -h 3 --target 0.1", ["--accuracy"]),
        ("--accuracy 0.98 -h 3 --target 0.95", ["--target", "give 0.05"]),
        ("--accuracy 98 -h 3 --target 0.1", ["--accuracy", "rate"]),
    ],
)
def test_bad_input(options, words):
    assert vcbound(f"plan {options}").is_refusal(*words)


def test_a_test_too_large_to_plan_is_out_of_reach():
    run = vcbound("plan --true-only-a 0 --true-only-b 1e-9 --target 0")
    assert (run.status, run.out) == (1, "") and "100,000,000" in run.err


def test_a_plan_takes_an_accuracy_and_shows_its_work():
    command = "plan --target 0.25 -h 10 -e 0.01 --method vapnik"
    assert vcbound(f"{command} --accuracy 80%,0.9").rows == vcbound(f"{command} -r 0.2,0.1").rows
    text = vcbound(f"{command} --accuracy 0.8 --explain").out
    assert text.startswith("The fewest examples") and re.search(r"N += 42597 ", text)
