"""Delimited text and ARFF, cell by cell."""

from decimal import Decimal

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


def test_empty_rows_of_a_single_column_are_a_condition():
    assert "left out 2 empty rows" in contents('ok\n1\n""\n\n0\n', "ok").conditions
    assert contents("ok\n1\n0\n\n", "ok").conditions == ""


def test_a_confusion_table_from_r():
    columns = contents((SAMPLES / "r-confusion.csv").read_bytes(), "Freq").columns
    assert (columns["Reference"], columns["Freq"]) == (
        ["no", "no", "yes", "yes"],
        ["50", "3", "7", "40"],
    )


def test_a_late_letter_of_utf_8():
    assert contents(f"y\n{'x' * 3_000_000}\né\n", "y").columns["y"][1] == "é"


@pytest.mark.parametrize(
    ("last", "noted"), [("Std.,1", True), ("25%,1", False), ("max,1\nmax,1", False)]
)
def test_the_note_on_a_summary(last, noted):
    assert ("summary" in contents(f"y,x\na,1\n{last}\n", "y").notes) == noted


def test_the_note_on_a_summary_can_be_switched_off():
    notes = []
    with opened("y\na\ntotal\n", ["y"], note=notes.append) as table:
        table.on_summary = None
        assert sum(len(block.lines) for block in table.quick_blocks()) == 2
    assert notes == []


def test_factorized():
    with opened("y,x\nb,1\na,1\nb,1\n", ["y"]) as table:
        block = next(table.quick_blocks())
    texts, codes = block.factorized(0)
    assert (texts, codes.tolist()) == (["b", "a"], [0, 1, 0])
    assert block.line_array().tolist() == [2, 3, 4]


def test_a_percentage_is_the_same_double_as_its_decimal():
    percentages = [Decimal(i) / 100 for i in range(0, 10001, 7)]
    expected = [float(p / 100) for p in percentages]
    numerals = Numerals(None, european=False)
    for form in ("{}%", "{} %", "{:e}%", "+{}\N{FULLWIDTH PERCENT SIGN}"):
        cells = [form.format(p) for p in percentages]
        assert numerals.reals(cells)[0].tolist() == expected
        assert numerals.quantities(cells, share())[0].tolist() == expected
    assert [share().parse(f"{p}%") for p in percentages] == expected
    assert numerals.reals(["-.7%", "1250%"])[0].tolist() == [-0.007, 12.5]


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
{0 4, 2 'x y'}
"""


def test_valid_arff():
    assert contents(ARFF, "y").columns == {
        "body weight": ["1.5", "nan", "3", "4"],
        "y": ["big dog", "cat", "5%, it's é", "cat"],
        "note": ["a, b", "plain", "}", "x y"],
    }


def test_arff_with_classes_that_lack_their_quotes():
    text = "@relation r\n@attribute y {10, 10%, big dog}\n@data\n10%\n10\nbig dog\n"
    assert contents(text, "y").columns == {"y": ["10%", "10", "big dog"]}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,fox,a", "no class"),
        ("1,cat", "fewer values"),
        ("1,cat,a,{5}", "more values"),
        ("{0 1}, {5}", "weight"),
        ("{7 1}", "position"),
        ("1,cat,'a' b", "closing quote"),
    ],
)
def test_invalid_arff(row, words):
    message = refusal(ARFF + row, "y")
    assert "row 11" in message
    assert words in message
