"""Parquet files and workbooks."""

import datetime
import decimal
import gzip
import hashlib
import io
import re
import sys
import zipfile

import numpy as np
import pytest
from conftest import vcbound
from scipy.stats import beta
from table_contents import SAMPLES, contents, opened, refusal

from vcbound_cli.table.files import open_header, pages
from vcbound_cli.table.source import Reading, open_source

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
openpyxl = pytest.importorskip("openpyxl")
pytest.importorskip("python_calamine")


def parquet(columns):
    pq.write_table(pa.table(columns), file := io.BytesIO(), row_group_size=2)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_rows(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def as_xlsx(columns):
    return workbook(data=as_rows(columns))


COMMANDS = {
    "sweep --input - --method 4.6": {"N": [12000, 800], "h": [11, 3], "r1": [0.125, 0.3]},
    "local -N 1000 --candidates -": {"name": ["café", "tree"], "r1": [0.11, 0.125]},
    "holdout --predictions - --label y": {"y": [1, 0, 1] * 9, "m": [1.0, 0.0, 0.0] * 9},
    "holdout --predictions - --label y --threshold 1.125": {"y": [1, 0], "s": [1.125, 1.124]},
    "local --data - --label y --class stumps": {"u": [0.5, 1.25, 7], "y": ["a", "b", "b"]},
}


@pytest.mark.parametrize("save", [parquet, as_xlsx])
@pytest.mark.parametrize("command", COMMANDS)
def test_the_answer_is_that_of_the_csv(command, save, tmp_path):
    text = "".join(",".join(map(str, row)) + "\n" for row in as_rows(COMMANDS[command]))
    (tmp_path / "table.csv").write_bytes(data := save(COMMANDS[command]))
    from_file = vcbound(f"{command} ".replace(" - ", f" {tmp_path}/table.csv "))
    assert vcbound(command, stdin=text).rows == vcbound(command, stdin=data).rows == from_file.rows


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_digest_is_of_the_whole_file(pack):
    data, digests = pack(parquet({"y": [np.random.default_rng(0).bytes(3_000_000)]})), {}
    opened(data, ["y"], digests=digests)
    assert digests["table"].hexdigest() == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (pa.array(["b", None, "", "a", "b"]), ["b", "", "", "a", "b"]),
        (pa.array(["b", "a", None, "c"]).dictionary_encode(), ["b", "a", "", "c"]),
        (pa.array([True, None, False]), ["true", "", "false"]),
        (pa.array([2**63 - 1, None]), [str(2**63 - 1), ""]),
        (pa.array([0.07, float("nan"), 1, None], pa.float32()), ["0.07", "nan", "1.0", ""]),
        (pa.array(np.array([0.5, 1], np.float16)), ["0.5", "1.0"]),
        (
            pa.array([decimal.Decimal("0.10"), decimal.Decimal("0E-8")]),
            ["0.10000000", "0.00000000"],
        ),
        (pa.array([datetime.date(2024, 2, 1)]), ["2024-02-01"]),
        (pa.array([b"cat"]), ["cat"]),
        (pa.array([[1, 2], None]), ["[1, 2]", ""]),
        (pa.array([None, None]), ["", ""]),
    ],
    ids=range(11),
)
def test_each_type_of_parquet(values, cells):
    assert contents(parquet({"y": values}), "y").columns == {"y": cells}


def test_a_page_has_only_its_own_texts_and_numbers():
    data = parquet({"y": list("abcbc"), "s": pa.array([0, 0, 0.07, None, 0.7], pa.float32())})
    with open_source("table", Reading(opener=lambda path: io.BytesIO(data)), streams=True) as file:
        _, page = pages(open_header(file, ["y"]), [2, 3, 1])
    np.testing.assert_equal(page[1].numbers(), [0.07, np.nan, 0.7])
    assert (page[0].texts(), page.lines.tolist()) == (list("cbc"), [3, 4, 5])


def test_numbers_that_parquet_holds_as_text():
    column = opened(parquet({"s": ["0.7%", "NA"]}), ["s"])[0]
    np.testing.assert_equal(column.numbers(), [0.007, np.nan])


def test_an_index_that_lies_only_in_the_metadata():
    frame = pytest.importorskip("pandas").DataFrame({"y": [1, 0, 1]}).rename_axis("case")
    assert contents(frame[1:].to_parquet(), "y", "case").columns["case"] == ["1", "2"]


def bound_of(options, data):
    return float(vcbound(f"holdout --predictions - {options}", stdin=data).rows[0]["bound"])


def test_the_index_in_the_metadata_joins_a_file_of_true_labels(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame({"p": [0, 1] * 50}).rename_axis("id")
    labels = "".join(f"{i},{(i + (i < 10)) % 2}\n" for i in reversed(range(100)))
    (tmp_path / "truth.csv").write_text("id,y\n" + labels)
    options = f"--truth {tmp_path}/truth.csv --label y --id id --models p"
    assert bound_of(options, frame.to_parquet()) == pytest.approx(beta.isf(0.05, 11, 90))


def test_a_decimal_zero_is_the_label_0():
    guesses = [decimal.Decimal(f"{(i + (i < 10)) % 2}.00000000") for i in range(100)]
    data = parquet({"y": [0, 1] * 50, "p": guesses})
    assert bound_of("--label y", data) == pytest.approx(beta.isf(0.05, 11, 90))


def test_rows_of_errors_in_a_workbook_count_as_wrong():
    data = workbook(a=[["a", "b"], *[[1, 1]] * 80, *[["#N/A", "#N/A"]] * 20])
    expected = beta.isf(0.025, 21, 80)
    assert bound_of("--correct a,b --missing worst", data) == pytest.approx(expected)


def test_a_hidden_sheet_is_read_only_by_its_name():
    book = openpyxl.load_workbook(io.BytesIO(workbook(old=[["y"], [1]], new=[["z"], [0]])))
    book["old"].sheet_state = "hidden"
    book.save(file := io.BytesIO())
    assert "hidden sheet, 'old'" in refusal(file.getvalue(), "y")
    assert contents(file.getvalue(), "y", rows="old").columns == {"y": ["1"]}
    assert contents(file.getvalue(), "z").columns == {"z": ["0"]}


@pytest.mark.parametrize(("stored", "is_computed"), [("", False), ("0", False), ("1", True)])
def test_formulas_that_were_never_computed(stored, is_computed):
    plain = zipfile.ZipFile(io.BytesIO(workbook(a=[[None, "y", "s"], [None, 1, "=B2"]])))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in plain.namelist():
            text = re.sub(
                r"</f>(<v ?/>|<v></v>)", f"</f><v>{stored}</v>", plain.read(name).decode()
            )
            archive.writestr(name, text)
    run = vcbound("holdout --predictions - --loss s", stdin=file.getvalue())
    assert run.rows if is_computed else run.is_refusal("row 2", "never computed")
    assert vcbound("holdout --predictions - --correct y", stdin=file.getvalue()).rows


def test_struct_fields_are_named_with_dots():
    nested = [{"b": 1, "c": {"d": "x"}}, None, {"b": 3, "c": None}]
    columns = contents(parquet({"a": nested, "a.b": [7, 8, 9]}), "a.b", "a.c.d").columns
    assert (columns["a.b"], columns["a.c.d"]) == (["7", "8", "9"], ["x", "", ""])


def test_the_index_of_pandas():
    data = pytest.importorskip("pandas").DataFrame({"y": [1, 0, 1]}, index=[5, 3, 9]).to_parquet()
    found = contents(data, "y")
    assert (list(found.columns), "index" in found.notes) == (["y"], True)
    assert contents(data, "y", "id").columns["id"] == ["5", "3", "9"]


def test_a_null_is_a_missing_value():
    run = vcbound("holdout --predictions - --label y", stdin=parquet({"y": [1, 0], "m": [1, None]}))
    assert run.is_refusal("row 2", "'m'", "missing")


def test_too_many_rows_of_parquet():
    pq.write_table(pa.table({"y": pa.nulls(10**7 + 1)}), file := io.BytesIO())
    assert "10,000,000 rows" in refusal(file.getvalue(), "y")


def test_the_cells_of_a_workbook():
    rows = [["Results of May"], [], [None, "y", "s"], [None, True, 0.7 / 100], [None, 3, "#DIV/0!"]]
    found = contents(workbook(a=rows), "y")
    assert (found.columns["y"], found.columns["s"]) == (["true", "3"], ["0.007", ""])
    assert "header is row 3" in found.notes


def test_rows_of_errors_do_not_vanish():
    wide = contents(workbook(a=[["y", "m"], [1, 1], ["#N/A", "#N/A"]]), "y")
    assert wide.columns == {"y": ["1", "#N/A"], "m": ["1", "#N/A"]}
    spaced = contents(workbook(a=[["y", "m"], [1, 1], [], [0, 1]]), "y")
    assert (spaced.columns["y"], spaced.blank_lines) == (["1", "0"], [3])


def test_no_sheet_is_chosen_in_silence():
    data = workbook(train=[["y"], [1]], test=[["y"], [0]], about=[["z"], [2]])
    assert "--rows: 'train', 'test'" in refusal(data, "y")
    assert contents(data, "y", rows="Test").columns == {"y": ["0"]}
    assert "no sheet 'dev'" in refusal(data, "y", rows="dev")
    assert "read the sheet 'about'" in contents(data, "z").notes


def test_a_workbook_with_no_header():
    found = contents(workbook(a=[[], [1, 2], [3, 4]]), "1", has_header=False)
    assert found.columns == {"1": ["1", "3"], "2": ["2", "4"]}


@pytest.mark.parametrize("name", ["scores.xls", "scores.ods"])
def test_other_workbooks(name):
    found = contents((SAMPLES / name).read_bytes(), "errors")
    assert found.columns == {"name": ["svm", "tree"], "errors": ["12", "30"]}


def test_a_sheet_with_a_far_cell_is_refused_before_it_is_read():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(file := io.BytesIO())
    assert "30,000,000 cells" in refusal(file.getvalue(), "y")


@pytest.mark.parametrize(("member", "words"), [("a.csv", "unpack"), ("header.json", "Inspect")])
def test_other_archives(member, words):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(member, "y\n1\n")
    assert words in refusal(file.getvalue(), "y")


@pytest.mark.parametrize("save", [parquet, as_xlsx])
def test_damaged_and_empty_files(save):
    assert "cannot be read as" in refusal(save({"y": [1, 2]})[:-20], "y")
    assert "no rows" in refusal(save({"y": []}), "y")


@pytest.mark.parametrize(("save", "module"), [(parquet, "pyarrow"), (as_xlsx, "python_calamine")])
def test_without_the_extra(save, module, monkeypatch):
    data = save({"y": [1]})
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install '.[formats]'" in refusal(data, "y")
