"""A result carries its conditions into tables, certificates, JSON and the library."""

import json

import pytest
from conftest import PAPER, PAPER_OPTIONS, vcbound

from vcbound_cli import bound

TREE = "inductive -N 569 --errors 12 --class tree:depth=3,features=30"
GAPS = "truth,guess\n1,1\n0,0\n1,NaN\n0,NaN\n1,NaN\n"
ROUNDED = "model,acc\na,0.95\nb,0.81\n"
# A command, its standard input, and words of a condition that it must state.
CONDITIONS = [
    ("holdout --predictions - --label truth --skip-incomplete", GAPS, "3 of 5"),
    ("local -N 50000 --candidates - --accuracy acc", ROUNDED, "too few digits"),
    (f"local {PAPER_OPTIONS} --shell 0.4:3", "", "at most 0.4 have VC dimension at most 3"),
    (TREE, "", "growth function of a tree is derived"),
    ("inductive -N 1e6 -r 0 --class relu:4-5-3", "", "several outputs is derived"),
    ("pac-bayes -N 1000 --kl 3 -r 0.1 --draws 9000", "", "estimated from draws"),
]


def words(text):
    return " ".join(text.replace("\\", "").split())


@pytest.mark.parametrize("command, stdin, condition", CONDITIONS)
def test_every_output_with_room_states_the_condition(command, stdin, condition):
    table = vcbound(f"{command} --format table", stdin=stdin)
    assert condition in words(table.out)
    assert condition not in table.err
    checklist = vcbound(f"{command} --format report", stdin=stdin).out.split("\n## ")[2]
    assert checklist.startswith("What the reader must check")
    assert condition in words(checklist)
    for row in json.loads(vcbound(f"{command} --format json", stdin=stdin).out):
        assert condition in " ".join(row["details"]["conditions"])


@pytest.mark.parametrize("command, stdin, condition", CONDITIONS[:2])
def test_a_readers_condition_goes_to_standard_error_in_a_pipe(command, stdin, condition):
    assert vcbound(command, stdin=stdin).err.count(condition) == 1


def test_a_certificate_says_what_a_count_assumes_of_the_model():
    assert "No split is on a set of categories" in vcbound(f"{TREE} --format report").out


@pytest.mark.parametrize(
    "command", [TREE, "plan --target 0.1 -r 0 --class tree:depth=3,features=9"]
)
def test_asking_for_published_methods_reveals_a_derived_count(command):
    assert "tree is derived" in vcbound(f"{command} --method published").err
    assert "derived" not in vcbound(f"{command} --method vapnik").err


def test_each_row_of_json_has_its_own_methods_conditions():
    rows = json.loads(vcbound(f"inductive {PAPER_OPTIONS} --format json").out)
    conditions = {row["method"]: " ".join(row["details"]["conditions"]) for row in rows}
    assert "not peer reviewed" in conditions["ghost-moment"]
    assert "not peer reviewed" not in conditions["vapnik"]
    assert "from one distribution" in conditions["vapnik"]
    assert "its own distribution" in conditions["catoni-4.6"]


def test_the_library_has_the_same_conditions_as_json():
    (row,) = json.loads(vcbound(f"inductive {PAPER_OPTIONS} --method 4.6 --format json").out)
    assert list(bound("4.6", **PAPER).conditions) == row["details"]["conditions"]


@pytest.mark.parametrize(
    "limit, status, verdict", [(0.07, 3, "It was missed"), (0.08, 0, "It was met")]
)
def test_a_certificate_of_a_gate_gives_the_goal_and_the_outcome(limit, status, verdict):
    run = vcbound(f"holdout -N 2000 --errors 130 --fail-above {limit} --format report")
    assert run.status == status
    assert f"The goal was a bound of at most {limit}. {verdict}" in run.out


def test_a_difference_on_one_test_set_does_not_call_a_model_better():
    case = "-N 1e5 --only-a 500 --only-b 3500 -h 10 -k 4 --disagreement 0.04"
    table = vcbound(f"difference {case} --format table").out
    assert table.startswith("A will err less on the test set than B.")


@pytest.mark.parametrize(
    "rules, is_binary",
    [("-h 3", True), ("--class linear:features=1,classes=3", False), ("--class-size 9", False)],
)
def test_a_coin_is_tossed_only_between_two_classes(rules, is_binary):
    table = vcbound(f"inductive -N 9000 -r 0.6 {rules} --method vapnik --format table").out
    assert "weak" in table
    assert ("coin" in table) == is_binary


def test_growth_says_that_it_counts_error_patterns_for_several_classes():
    several = "growth -N 3 --class linear:features=2,classes=10"
    assert "error patterns" in vcbound(f"{several} --format table").out
    assert "error patterns" in vcbound(several).err
    assert vcbound("growth -N 3 --class linear:features=2").err == ""
