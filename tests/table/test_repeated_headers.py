"""Files that were joined with their headers, as `cat` does."""

import pytest
from conftest import vcbound
from scipy.stats import beta
from table_contents import contents, refusal

HOLDOUT = "holdout --predictions -"


@pytest.mark.parametrize(
    "header",
    ["truth,net\n", "truth,net\r\n", '"truth","net"\n', "\ufefftruth,net\n", "truth, net \n"],
)
def test_the_bound_is_that_of_the_examples_alone(header):
    part = header + "1,1\n" * 9 + "0,1\n"
    run = vcbound(f"{HOLDOUT} --label truth", stdin=part * 3)
    [row] = run.rows
    assert (row["N"], row["errors"]) == ("30", "3")
    assert float(row["bound"]) == pytest.approx(beta.ppf(0.95, 4, 27), abs=1e-8)
    assert run.err.count("repeats the header") == 1
    assert "row 12:" in run.err


@pytest.mark.parametrize(
    ("command", "header", "rows"),
    [
        ("difference --predictions - --label y", "y,old,new", ["1,0,1", "0,0,1", "1,0,1"]),
        (f"{HOLDOUT} --correct ok", "id,ok", ["1,1", "2,0", "3,1"]),
        (f"{HOLDOUT} --loss loss", ",loss", ["0,0.1", "1,0.4", "2,0.3"]),
        (f"{HOLDOUT} --label y --metric auc", "y\tscore", ["1\t0.9", "0\t0.2", "1\t0.1"]),
        ("local --candidates - -N 1000", "name;errors", ["a;10", "b;20", "c;30"]),
        ("sweep --input - --method vapnik", "N,h,r", ["1000,10,0.2", "2000,10,0.1"]),
    ],
)
def test_every_command_answers_as_for_the_clean_file(command, header, rows):
    clean = vcbound(command, stdin="\n".join([header, *rows]))
    joined = vcbound(command, stdin="".join(f"{header}\n{row}\n" for row in rows))
    assert joined.rows == clean.rows != []


def test_two_runs_of_vcbound_are_read_back_as_cases():
    runs = [vcbound(f"sweep -N {N} -h 10 -r 0.2 --method vapnik").out for N in (1000, 2000)]
    assert [row["N"] for row in vcbound("sweep --input -", stdin="".join(runs)).rows] == [
        "1000",
        "2000",
    ]


def test_a_byte_order_mark_before_a_quoted_title():
    part = '\ufeff"truth","net"\n1,0\n'
    assert contents(part * 2, "truth").columns == {"truth": ["1", "1"], "net": ["0", "0"]}


def test_a_block_that_holds_only_copies():
    found = contents("y,p\n" + "1,0\n" * 3 + "y,p\n" * 3 + "0,0\n", "y")
    assert found.columns["y"] == ["1", "1", "1", "0"]


def test_features_that_are_named_by_numbers():
    part = "label,0,1\n" + "1,0,1\n" * 50
    assert contents(part * 2, "label").columns["label"] == ["1"] * 100


def test_columns_in_another_order_are_refused():
    message = refusal("truth,old,new\n1,1,0\ntruth,new,old\n1,0,1\n", "truth")
    assert "row 3: is the header in another order" in message


@pytest.mark.parametrize(
    "rows",
    [
        ["y,n", "y,n", "n,n"],
        ["y,n", "n,y", "y,n", "y,y"],
        ["y,n", "n,n", "n,n", "n,n", "y,n"],  # The copy is alone in its block.
    ],
)
def test_a_row_that_could_be_an_error_is_never_left_out(rows):
    found = contents("\n".join(rows), "y")
    assert found.columns["y"] == [row[0] for row in rows[1:]]
    assert "counts as a row" in found.notes


def test_a_single_column_may_hold_its_own_title():
    found = contents("correct\ncorrect\nincorrect\n", "correct")
    assert (found.columns, found.notes) == ({"correct": ["correct", "incorrect"]}, "")
