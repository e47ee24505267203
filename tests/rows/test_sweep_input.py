"""Cases and stored rows, as `sweep --input` reads them."""

import json

import oracle
import pytest
from conftest import PAPER_OPTIONS, parse_csv, vcbound
from pytest import approx

CASE = "-N 1000 -e 0.01 -r 0.2"


def bounds(command):
    return {row["method"]: float(row["bound"]) for row in vcbound(command).rows}


@pytest.mark.parametrize("name", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "options",
    [
        "--kl 0:10:5 -k 2",
        "--kl 10 --lambda 100,1000 --draws 1e3,1e4",
        "--size 1:3 --bits 0,2.5 --stable",
        "--bits 1,2 --side both",
        "--prior-mass 1e-9:1:log3",
        "--entropy worst:10:30:10 -k 1,4",
        "--entropy conditional:10,20 --mean-entropy 15 -k 1",
        "--class forest:trees=3,leaves=12,features=5,classes=4",
        "--class relu:2-3-1",
        "--class boxes:2",
    ],
)
def test_sweeps_read_back(options, name):
    stored = vcbound(f"sweep {CASE} {options} --format {name}")
    assert stored.status == 0
    assert vcbound(f"sweep --input - --format {name}", stdin=stored.out).out == stored.out


def test_new_inputs_as_columns():
    text = "run,kl,draws\na,10,\nb,10,5000\n"
    rows = vcbound(f"sweep --input - {CASE} --method maurer", stdin=text).rows
    assert [row["run"] for row in rows] == ["a", "b"]
    assert float(rows[0]["bound"]) == approx(0.284334, abs=5e-7)
    assert float(rows[1]["bound"]) == bounds(f"pac-bayes {CASE} --kl 10 --draws 5000")["maurer"]
    filled = vcbound(f"sweep --input - {CASE} --draws 100", stdin=text)
    assert [row["draws"] for row in filled.rows][::4] == ["100", "5000"]
    mixed = vcbound(f"sweep --input - {CASE} --method ghost-moment", stdin="h,bits\n10,\n,7\n").rows
    assert [row["capacity"] for row in mixed] == ["exp", "bits:7"]


def test_a_column_that_was_the_users_own_stays_so():
    text = (
        "h,size,lambda,kl,entropy,stable,model,origin,hoeffding\n10,large,0.1,3,high,maybe,a,b,c\n"
    )
    run = vcbound(f"sweep --input - {CASE} --method 4.6", stdin=text)
    (row,) = run.rows
    assert list(row.values())[15:] == text.split()[1].split(",")[1:]
    assert list(row)[15:] == [
        "size",
        "lambda",
        "kl",
        "entropy",
        "stable",
        "model",
        "origin",
        "hoeffding",
    ]
    assert float(row["bound"]) == approx(0.421247, abs=5e-7)
    assert "'kl' is only passed through" in run.err
    assert vcbound("sweep --input -", stdin=run.out).out == run.out


def test_a_column_that_contradicts_the_capacity_is_refused():
    stored = vcbound(f"pac-bayes {CASE} --kl 10 --best").out.replace(",10\n", ",5\n")
    assert vcbound("sweep --input -", stdin=stored).is_refusal("'kl'", "contradicts")
    text = "capacity,class_size\nfinite:1e3,1000\nfinite:1e3,10\n"
    assert vcbound(f"sweep --input - {CASE}", stdin=text).is_refusal("row 3", "contradicts")


MODELS = "model,h,errors\nweak,1,40\ngood,3,20\n"


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ("--class stumps:3", "N,h,r1\n99,1,0\n", "--class: only fills"),
        ("--growth sauer", "N,h,r1,growth\n99,1,0,exp\n", "--growth: only fills"),
        ("--growth sauer", "N,class_size,r1\n99,5,0\n", "--growth: has no effect"),
        ("--method 4.6", "N,h,r1,alpha\n99,1,0,0.5\n", "'alpha' has no effect on catoni-4.6"),
        ("", "N,h,r1,k,method\n99,1,0,3,vapnik\n", "'k' has no effect on vapnik"),
        ("-k 3", "N,h,r1,method\n99,1,0,vapnik\n", "--shadow-ratio: has no effect"),
        ("--shell 0.4:3", "N,h,r1,method\n99,1,0,vapnik\n", "only on rows of local-vc"),
        ("", "N,h,r1,method\n99,1,0,local-vc\n", "has no shell"),
    ],
)
def test_what_a_file_makes_idle_draws_a_note(options, text, words):
    run = vcbound(f"sweep --input - {options}", stdin=text)
    assert run.rows
    assert run.err.count(words) == 1, run.err


@pytest.mark.parametrize(
    ("title", "meant", "own", "remedy"),
    [
        ("confidence", "0.99", "high", "--epsilon"),
        ("epsilom", "0.01", "none", "did you mean 'epsilon'"),
        ("alpha", "0.01", "0.7", "--epsilon"),
        ("side", "both", "left", "--side"),
        ("family", "transductive", "trees", "--family"),
        ("shell", "0.4:3", "bash", "--shell"),
        ("bits", "20", "many", "rename"),
    ],
)
def test_a_column_that_could_change_the_bound_is_refused(title, meant, own, remedy):
    def run(cell):
        return vcbound("sweep --input - -h 3", stdin=f"N,r1,{title}\n900,0.1,{cell}\n")

    assert run(meant).is_refusal("row 2", f"'{title}'", remedy)
    assert run(own).rows


def test_a_column_like_a_level_passes_through_once_epsilon_is_given():
    run = vcbound("sweep --input - -e 0.01 --best", stdin="N,h,r1,confidence\n900,3,0.1,0.99\n")
    assert (run.rows[0]["confidence"], run.err) == ("0.99", "")


def test_a_stored_side_is_kept_and_the_option_remarked_on():
    stored = vcbound("holdout -N 99 --errors 9 --side both").out
    run = vcbound("sweep --input - --side upper", stdin=stored)
    assert (run.out, "--side: only fills" in run.err) == (stored, True)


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


@pytest.mark.parametrize("name", ["csv", "tsv", "jsonl", "json"])
@pytest.mark.parametrize(
    "options",
    [
        "-N 569,2000 -h 3 --errors 1:44:14 --growth sauer --method all",
        "-N 500 --class-size 7,1e40 -r 0.1 --side both",
        "-N 500 --class stumps:4 -r 0.1 --side lower",
        "-N 1e12 -h 0 -r 0.1 --method 4.6,3.4",
        "-N 500,900 -h 4 -r 0.1 --best",
    ],
)
def test_its_own_output_reads_back(name, options):
    stored = vcbound(f"sweep {options} --format {name}")
    again = vcbound(f"sweep --input - --format {name}", stdin=stored.out)
    assert again == stored


def test_another_method_on_stored_cases():
    stored = vcbound(f"inductive {PAPER_OPTIONS} --method leboeuf").out
    (row,) = vcbound("sweep --input - --method 4.6", stdin=stored).rows
    assert (row["k"], float(row["bound"])) == ("18", approx(0.421247, abs=5e-7))
    wide = vcbound(f"sweep {PAPER_OPTIONS} --wide").out
    assert vcbound("sweep --input - --wide", stdin=wide).out == wide


MIXED = """\
id,Samples,VC dim,class-size,errors,r1,k,status
a,1000,10,,200,,4,old
b,1000,,1,,20%,,new
c,1000,10,,,0.2,,old
"""


def test_rows_may_differ_in_kind_and_other_columns_pass_through():
    rows = vcbound("sweep --input - -e 0.01 --best", stdin=MIXED).rows
    assert [(r["id"], r["input_status"], r["method"]) for r in rows] == [
        ("a", "old", "ghost-moment"),
        ("b", "new", "occam"),
        ("c", "old", "ghost-moment"),
    ]
    assert [float(r["bound"]) for r in rows] == approx([0.367728, 0.231098, 0.367728], abs=5e-7)


def test_options_fill_what_is_missing():
    rows = vcbound(
        "sweep --input - -h 10 -e 0.01,0.1 -r 0.2 --method vapnik", stdin="N,h\n5,\n6,1\n"
    ).rows
    cases = [(row["N"], row["h"], row["epsilon"]) for row in rows]
    assert cases == [("5", "10", "0.01"), ("5", "10", "0.1"), ("6", "1", "0.01"), ("6", "1", "0.1")]


BAD = "N,h,errors\n100,1,0\nmany,1,0\n100,1,101\n100,,0\n100,1,0,9\n200,1,0\n"


def test_a_bad_row_stops_the_run():
    run = vcbound("sweep --input - --method vapnik", stdin=BAD)
    assert run.is_refusal("standard input, row 3, column 'N'", "'many'", "whole number")


def test_keep_going(tmp_path):
    run = vcbound("sweep --input - --method vapnik --keep-going", stdin=BAD)
    assert (run.status, [row["N"] for row in parse_csv(run.out)]) == (2, ["100", "200"])
    assert [line.split(", ")[1] for line in run.err.splitlines()] == [
        f"row {i}" for i in (3, 4, 5, 6)
    ]
    target = tmp_path / "out.csv"
    target.write_text("old")
    assert vcbound("sweep --input - --method vapnik --keep-going -o", target, stdin=BAD).status == 2
    assert (target.read_text(), (tmp_path / "out.csv.partial").read_text()) == ("old", run.out)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("N,h,r1,epsilon\n9,1,0,\n", ["row 2", "'epsilon'", "blank"]),
        ("N,h,r1,errors\n100,1,0.5,3\n", ["row 2", "'r1'", "disagrees"]),
        ("N,h,r1,k,m\n100,1,0,2,300\n", ["row 2", "'m'", "k times N"]),
        ("N,r1,class_size\n9,0,5\n9,0,x\n", ["row 3", "'class_size'", "'x'"]),
        ("N,h,r1,method\n9,1,0,svm\n", ["row 2", "'method'", "unknown method"]),
        ("N,n,h,r1\n9,9,1,0\n", ["row 1", "same as column 1"]),
        ("N,h\n9,1\n", ["-r", "no column 'r1'"]),
    ],
)
def test_rows_that_do_not_add_up(text, words):
    assert vcbound("sweep --input -", stdin=text).is_refusal(*words)
