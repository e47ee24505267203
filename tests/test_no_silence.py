"""An input is used, refused or remarked on, and no statement misleads."""

import decimal
import json
import math

import numpy as np
import oracle
import pytest
from conftest import PAPER, PAPER_OPTIONS, parse_csv, vcbound
from pytest import approx

from vcbound_cli import InputError, bound

MODELS = "model,h,errors\nweak,1,40\ngood,3,20\n"


def table(command, **more):
    run = vcbound(f"{command} --format table", **more)
    assert run.status == 0, run.err
    return " ".join(run.out.split())


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ("--class stumps:3", "N,h,r1\n99,1,0\n", "--class: only fills"),
        ("--growth sauer", "N,h,r1,growth\n99,1,0,exp\n", "--growth: only fills"),
        ("--growth sauer", "N,class_size,r1\n99,5,0\n", "--growth: has no effect"),
        ("--method 4.6", "N,h,r1,alpha\n99,1,0,0.5\n", "'alpha' has no effect on catoni-4.6"),
        ("", "N,h,r1,k,method\n99,1,0,3,vapnik\n", "'k' has no effect on vapnik"),
        ("-k 3", "N,h,r1,method\n99,1,0,vapnik\n", "--shadow-ratio: has no effect"),
        ("", "N,h,r1,side\n99,1,0,lower\n", "give the option --side"),
        ("--shell 0.4:3", "N,h,r1,method\n99,1,0,vapnik\n", "only on rows of local-vc"),
        ("", "N,h,r1,method\n99,1,0,local-vc\n", "has no shell"),
    ],
)
def test_what_a_file_makes_idle_draws_a_note(options, text, words):
    run = vcbound(f"sweep --input - {options}", stdin=text)
    assert run.rows
    assert run.err.count(words) == 1, run.err


def test_a_stored_side_is_kept_and_the_option_remarked_on():
    stored = vcbound("holdout -N 99 --errors 9 --side both").out
    run = vcbound("sweep --input - --side upper", stdin=stored)
    assert (run.out, "--side: only fills" in run.err) == (stored, True)


@pytest.mark.parametrize("command", ["inductive", "sweep"])
@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ("-k 4 --side both", "-k/--shadow-ratio: has no effect on ghost-moment, occam"),
        ("--tune-at 0.1 --method vapnik", "--tune-at: has no effect on vapnik"),
        ("--tune-at 0.1 --method leboeuf -k 4", "--tune-at: has no effect on leboeuf"),
        ("--tune-at 0.1 --method leboeuf", None),
        ("--tune-at 0.1 --method vapnik,4.6 --best", None),
    ],
)
def test_an_idle_option_draws_a_note(command, options, idle):
    run = vcbound(f"{command} {PAPER_OPTIONS} {options}")
    assert (run.status, run.err) == (0, f"vcbound: note: {idle}\n" if idle else "")


def test_the_library_ignores_no_argument():
    with pytest.raises(TypeError, match="target"):
        bound("vapnik", **PAPER, target=0.3)
    with pytest.warns(UserWarning, match="tune_at: has no effect"):
        bound("vapnik", **PAPER, tune_at=0.1)


def test_the_advice_under_the_best_candidate_can_be_followed():
    text = table("local -N 200 --candidates - --best", stdin="name,errors\na,10\nb,14\n")
    assert ("--tune-at" in text, "nan" in text, "one --method" in text) == (False, False, True)


def test_select_needs_an_upper_bound_that_says_something():
    select = "sweep --input - --select"
    assert vcbound(f"{select} -N 900 --side lower", stdin=MODELS).is_refusal("--select", "--side")
    run = vcbound(f"{select} -N 90 --method vapnik", stdin=MODELS)
    assert [(row["bound"], row["selected"]) for row in run.rows] == [("1", "0")] * 2
    assert "no model is selected" in run.err


def test_select_says_what_it_pays_for():
    select = "sweep --input - -N 900 --select"
    assert "not for the post-hoc choices" in table(select, stdin=MODELS)
    assert "post-hoc" not in table(f"{select} --method vapnik", stdin=MODELS)


def test_two_spellings_of_epsilon():
    case = "holdout -N 100 --errors 0 --format value"
    assert vcbound(f"{case} --delta 0.05 --epsilon 0.1").is_refusal("--delta", "--epsilon", "gap")
    assert vcbound(f"{case} -e 0.1 --delta 0.05").is_refusal("--delta")
    for options in ("--delta 1% -e 0.01", "-e 0.5 -e 0.01", "--delta 0.01"):
        assert float(vcbound(f"{case} {options}").out) == approx(1 - 0.01**0.01)


@pytest.mark.parametrize("name", ["csv", "markdown", "latex"])
def test_wide_rows_say_which_test_set_each_bound_is_about(name):
    out = vcbound(f"sweep {PAPER_OPTIONS} --method 2.1,3.4 --wide --format {name}").out
    assert "catoni-3.4_k" in out.replace("\\", "")
    if name == "csv":
        (row,) = parse_csv(out)
        assert (row["catoni-2.1_k"], row["catoni-3.4_k"]) == ("4", "16")
        assert vcbound("sweep --input - --method 2.1,3.4 --wide", stdin=out).out == out


@pytest.mark.parametrize("name", ["csv", "json"])
@pytest.mark.parametrize(
    "command",
    [
        f"inductive {PAPER_OPTIONS} --method 1.1 --zeta 1.9",
        f"sweep {PAPER_OPTIONS} --method 1.1 --zeta 1.9",
        "relative -N 1e6 -h 10 -r 0.2 --method 5.4 --level 3",
        "plan --target 0.3 -h 10 -r 0.2 --method 1.1 --zeta 1.9",
        "sweep --input - -N 900 --select --method vapnik",
    ],
)
def test_a_row_reads_back_to_its_own_number(command, name):
    stored = vcbound(f"{command} --format {name}", stdin=MODELS + "rich,9,3\n").out
    rows = json.loads(stored) if name == "json" else parse_csv(stored)
    again = vcbound("sweep --input -", stdin=stored).rows
    assert [row["bound"] for row in again] == [str(row["bound"]) for row in rows]


def test_a_share_printed_short_is_still_a_third():
    stored = vcbound("sweep --input - -N 900 --select --method vapnik -e 0.1 --digits 2",
                     stdin=MODELS + "rich,9,3\n").out  # fmt: skip
    again = vcbound("sweep --input -", stdin=stored).rows[0]
    expected = oracle.upper("vapnik", 900, 0.1 / 3, 40 / 900, h=1)
    assert float(again["bound"]) == approx(float(expected), rel=1e-9)


def test_shells_can_be_given_again():
    stored = vcbound(f"local {PAPER_OPTIONS} --shell 0.4:3").out
    assert vcbound("sweep --input - --shell 0.4:3", stdin=stored).out == stored


@pytest.mark.parametrize("zeta", [1.000000001, 1.0000000000003, 1.00001])
def test_zeta_near_one(zeta):
    case = {"N": 3665, "h": 2, "r1": 0.26, "epsilon": 0.05, "zeta": zeta}
    expected = oracle.upper("catoni-1.1", **case)
    assert expected <= bound("1.1", **case).bound <= expected * (1 + 1e-11)


def test_the_callers_decimal_context_plays_no_part():
    with decimal.localcontext() as context:
        context.prec = 3
        result = bound("occam", N=100, errors=0, class_size=1, epsilon=0.987654).bound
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


def test_a_rounded_rate_is_said():
    assert "no whole count" in table("holdout -N 200 -r 0.016")
    assert "no whole count" not in table("holdout -N 200 -r 0.015000000000000013")
    (row,) = vcbound("holdout -N 200 -r 0.015000000000000013").rows
    assert (row["r1"], float(row["bound"])) == ("0.015", approx(0.038310, abs=5e-7))


def test_messages_speak_of_what_the_command_takes():
    for command in ("holdout", "methods"):
        run = vcbound(f"{command} -h")
        assert run.is_refusal("--help") and "VC" not in run.err
    run = vcbound("plan -h 1 -r 0")
    assert run.is_refusal("missing", "--gap") and "both" not in run.err
    assert "compinit" in vcbound("completion --help").out


def test_cells_that_other_readers_would_lose():
    assert vcbound(f"inductive {PAPER_OPTIONS} --method vapnik --columns k").out == 'k\n""\n'
    run = vcbound("sweep --input - -h 1 -r 0 --method vapnik --columns N,x --format tsv",
                  stdin='N,x\n5,"a\tb"\n')  # fmt: skip
    assert run.out == "N\tx\n5\ta\\tb\n"
