"""`--floor`, `--curve` and `floor()`, as a user calls them."""

import json
import math
from decimal import Decimal

import numpy as np
import pytest
from conftest import PAPER, PAPER_OPTIONS, vcbound
from pytest import approx

from vcbound_cli import InputError, floor

ONE = f"inductive {PAPER_OPTIONS} --method 4.6 --floor"
CURVE = "sweep --input - -h 10 -e 0.01 -r 0.2 --method ghost-moment,vapnik --curve ours"


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("digits", [1, 2, 4, 6, 12])
def test_the_floor_is_rounded_down(digits):
    printed = Decimal(vcbound(f"{ONE} --digits {digits}").rows[0]["floor"])
    assert 0 <= Decimal(floor(**PAPER)) - printed < Decimal(10) ** -digits


def test_only_the_option_adds_the_column():
    assert "floor" not in vcbound(f"inductive {PAPER_OPTIONS}").rows[0]
    rows = vcbound(f"inductive {PAPER_OPTIONS} --floor").rows
    assert [float(row["floor"]) for row in rows] == [approx(0.292567, abs=5e-7)] * len(rows)
    assert json.loads(vcbound(f"{ONE} --format jsonl").out)["floor"] == approx(0.292567, abs=5e-7)


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_people_are_told_what_it_is_not(form):
    text = words(vcbound(f"{ONE} --format {form}").out)
    for said in ("0.2925", "says nothing of your own risk", "need reach it", "not peer reviewed"):
        assert said in text


def test_a_sweep_has_the_floor_of_each_case():
    command = "sweep -N 100,1e3 -h 1,10 -e 0.01 -r 0,0.2 --method ghost-moment,vapnik --floor"
    for shape, count in (("", 16), ("--wide", 8), ("--claim", 8)):
        rows = vcbound(f"{command} {shape}").rows
        assert len(rows) == count
        case = {name: [float(row[name]) for row in rows] for name in ("N", "h", "r1")}
        assert [float(row["floor"]) for row in rows] == approx(floor(epsilon=0.01, **case))


def test_each_side_of_an_interval_has_the_floor_at_the_whole_epsilon():
    (row,) = vcbound(f"inductive {PAPER_OPTIONS} --side both --floor").rows
    assert float(row["floor"]) == approx(0.292567, abs=5e-7)


@pytest.mark.parametrize(
    "options",
    [
        "inductive -r 0.2 --class boxes:2",
        "inductive -r 1 --class tree:splits=3,features=9",
        "inductive -r 0.2 --bits 30",
        "sweep -r 0.2 -h 10 --family transductive --method 2.1",
        "sweep -r 0.2 --kl 5",
    ],
)
def test_where_there_is_none_it_is_empty_and_a_note_says_why(options):
    run = vcbound(f"{options} -N 1000 --floor")
    assert {row["floor"] for row in run.rows} == {""}
    assert "a floor is known only" in run.err


def test_bad_input():
    assert vcbound(f"inductive {PAPER_OPTIONS} --floor --side lower").is_refusal("--floor", "upper")
    assert vcbound(f"{ONE} --format value").is_refusal("--floor", "--columns floor")


def test_verify_catches_a_floor_that_was_raised():
    run = vcbound(ONE)
    assert vcbound("verify -", stdin=run.out).status == 0
    assert vcbound("verify -", stdin=run.out.replace(run.rows[0]["floor"], "0.2926")).status == 3


def row_of_curve(cell, form):
    run = vcbound(f"{CURVE} --format {form}", stdin=f"N,ours\n1000,{cell}\n10000,0.9\n")
    row = next(line for line in run.out.splitlines() if "0.3678" in line)
    return row, words(run.out + run.err)


def test_a_curve_below_the_floor_is_marked_and_does_not_win():
    row, said = row_of_curve("0.2500", "table")
    assert row.split()[1:] == ["*0.3678", "0.6104", "!0.2500"]
    for condition in ("below the floor", "all rules at once", "one learner's rule", "low noise"):
        assert condition in said


@pytest.mark.parametrize("form", ["markdown", "latex"])
def test_in_a_paper_such_a_cell_is_marked_too(form):
    row, said = row_of_curve("0.2500", form)
    assert "!" in row and "below the floor" in said
    assert "**0.25" not in row and "bf{0.25" not in row


@pytest.mark.parametrize(
    ("cell", "is_below"),
    [("0.2924", True), ("0.2925", False), ("0.28", True), ("0.29", False), ("2.91e-1", True)],
)
def test_a_cell_is_below_only_with_a_unit_added_to_its_last_digit(cell, is_below):
    """The floor is 0.292567."""
    row, said = row_of_curve(cell, "table")
    assert ("!" in row, "below the floor" in said) == (is_below, is_below)


def test_a_program_is_told_on_standard_error():
    run = vcbound(CURVE, stdin="N,ours\n1000,0.25\n")
    assert run.rows[0]["ours"] == "0.25" and "below the floor" in run.err


def test_a_figure_shades_the_region(tmp_path):
    pytest.importorskip("matplotlib")
    command = "sweep -N 1e2:1e5:log5 -h 10 -r 0.2 --method vapnik --floor --y-axis margin --plot"
    assert vcbound(command, tmp_path / "gap.svg").status == 0
    assert "below the floor" in (tmp_path / "gap.svg").read_text("utf-8")


def test_the_library_broadcasts():
    assert isinstance(floor(**PAPER), float)
    grid = floor(N=[[100], [1000]], h=[1, 10, 10], epsilon=0.01, r1=[0, 0.2, 1])
    assert grid.shape == (2, 3)
    assert [grid[0, 0], *grid[1, 1:]] == approx([0.0670863, 0.292567, 1], abs=5e-7)


def test_a_rate_between_two_counts_takes_the_lower():
    by_rate = floor(N=100, h=3, r1=[0.07, 0.0799, 0.0699])
    assert np.array_equal(by_rate, floor(N=100, h=3, errors=[7, 7, 6]))


def test_the_library_warns_where_there_is_none():
    with pytest.warns(UserWarning, match="a floor is known only"):
        assert math.isnan(floor(N=100, r1=0.2, rule_class="boxes:2"))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"k": 4}, "constant of a method"), ({"h": None}, "missing"), ({"r1": 2}, "rate")],
)
def test_the_library_refuses_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        floor(**PAPER | change)
