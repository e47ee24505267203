"""Delimited text and ARFF, cell by cell."""

from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from conftest import vcbound
from table_contents import SAMPLES, contents, opened, refusal

from vcbound_cli.inputs.quantities import share
from vcbound_cli.table.numerals import Numerals


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("rows", [1, 2, 100])
@pytest.mark.parametrize("end", [",\n", ",,\r\n", ", \n"])
def test_rows_that_all_end_in_a_separator(end, rows, delimiter):
    found = contents(("name,errors\n" + f"a,10{end}" * rows).replace(",", delimiter), "errors")
    assert found.columns == {"name": ["a"] * rows, "errors": ["10"] * rows}
    assert "end in a separator" in found.notes


@pytest.mark.parametrize(
    "rows", ["a,0.5,x\nb,0,25,\n", "a,0,25,\nb,0,5,\n", "a,0.1,x,\n" * 50 + "b,0,25,,\n"]
)
def test_rows_that_may_have_shifted_stay_refused(rows):
    assert "wider" in refusal("name,r1,note\n" + rows, "r1")


def test_the_last_row_may_lack_the_final_separator():
    found = contents('name,errors\n"a\nb",1,\nc,2,\nd,3\n', "errors")
    assert found.columns == {"name": ["a\nb", "c", "d"], "errors": ["1", "2", "3"]}


def test_prose_with_commas_and_line_breaks_is_one_cell():
    found = contents('text,y\n"Well, yes\nand no",a\nplain,b\n', "y")
    assert found.columns == {"text": ["Well, yes\nand no", "plain"], "y": ["a", "b"]}


@pytest.mark.parametrize("text", ['ok\n1\n""\n0\n', "ok\n1\n\n0\n"])
def test_an_empty_row_of_a_single_column_is_a_missing_result(text):
    command = "holdout --predictions - --correct ok"
    assert vcbound(command, stdin=text).is_refusal("row 3", "--missing worst")
    (row,) = vcbound(f"{command} --missing worst", stdin=text).rows
    assert (row["N"], row["errors"]) == ("3", "2")


@pytest.mark.parametrize("text", ["ok\n1\n0\n\n\n", "ok\r\r\n1\r\r\n0\r\r\n"])
def test_empty_lines_at_the_end_or_between_all_rows_are_no_results(text):
    assert vcbound("holdout --predictions - --correct ok", stdin=text).rows[0]["N"] == "2"


def test_a_confusion_table_from_r():
    columns = contents((SAMPLES / "r-confusion.csv").read_bytes(), "Freq").columns
    assert (columns["Reference"], columns["Freq"]) == (
        ["no", "no", "yes", "yes"],
        ["50", "3", "7", "40"],
    )


def test_a_late_letter_of_utf_8():
    assert contents(f"y\n{'x' * 3_000_000}\né\n", "y").columns["y"][1] == "é"


def test_a_column_is_coded_and_its_rows_can_be_taken():
    column = opened("y,x\nb,1\na,1\nb,1\n", ["y"]).need("y")
    assert (column.coded.texts, column.coded.codes.tolist()) == (["", "b", "a"], [1, 2, 1])
    part = column.take(np.array([1, -1]))
    assert (part.texts(), part.lines.tolist(), part.distinct()) == (["a", ""], [3, -1], ["", "a"])


def test_short_and_blank_cells_keep_their_rows():
    for cells in product(["", "1", "é", "ab", "abc"], repeat=3):
        column = opened("id,y\n" + "".join(f"x,{cell}\n" for cell in cells), ["y"]).need("y")
        texts, codes = column.coded
        assert column.texts() == [texts[code] for code in codes] == list(cells)


def test_a_percentage_is_the_same_double_as_its_decimal():
    percentages = [Decimal(i) / 100 for i in range(0, 10001, 7)]
    expected = [float(p / 100) for p in percentages]
    numerals = Numerals(None, european=False)
    for form in ("{}%", "{} %", "{:e}%", "+{}\N{FULLWIDTH PERCENT SIGN}"):
        cells = [form.format(p) for p in percentages]
        assert numerals.reals(cells).tolist() == expected
        assert numerals.quantities(cells, share())[0].tolist() == expected
    assert [share().parse(f"{p}%") for p in percentages] == expected
    assert numerals.reals(["-.7%", "1250%"]).tolist() == [-0.007, 12.5]


@pytest.mark.parametrize("threshold", ["0.7%", "0.007"])
def test_a_score_that_ties_with_the_threshold_reaches_it(threshold):
    command = f"holdout --predictions - --label y --threshold {threshold}"
    assert vcbound(command, stdin="y,s\n1,90%\n0,0.7%\n").rows[0]["r1"] == "0.5"


ARFF = r"""% A comment
@relation 'some pets' % another
@attribute "body weight" NUMERIC % in kg
@attribute y{cat, 'big dog', "5%, it\'s é"} % 100% sure
@attribute note string
@data % here
1.50, 'big dog' , 'a, b' % it's a comment, with a comma
?,cat,plain%comment
3	"5%, it\'s é"	'}'	% tabs
4,cat,'x y'
"""


def test_valid_arff():
    assert contents(ARFF, "y").columns == {
        "body weight": ["1.5", "nan", "3", "4"],
        "y": ["big dog", "cat", "5%, it's é", "cat"],
        "note": ["a, b", "plain", "}", "x y"],
    }


def test_a_class_of_arff_needs_its_quotes_only_for_a_percent_sign():
    text = "@relation r\n@attribute y {10, '10%', big dog}\n@data\n'10%'\n10\nbig dog\n"
    assert contents(text, "y").columns == {"y": ["10%", "10", "big dog"]}
    assert "% outside quotes" in refusal(text.replace("'", ""), "y")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,fox,a", "no class"),
        ("1,cat", "fewer values"),
        ("1,cat,a,{5}", "more values"),
        ("{0 1}", "sparse"),
        ("x,cat,a", "'x'"),
        ("1,cat,'a' b", "closing quote"),
    ],
)
def test_invalid_arff(row, words):
    message = refusal(ARFF + row, "y")
    assert "row 11" in message
    assert words in message
