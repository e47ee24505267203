"""The table reader: encodings, separators, CSV, TSV, JSON and ARFF, and numerals."""

import csv
import gzip
import io
import json
import random

import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError
from vcbound_cli.table.files import open_header, pages, read_table
from vcbound_cli.table.source import Reading, open_source

KINDS = {
    "sweep --input - --method 4.6 --columns N,h,r1,bound": [
        ["N", "h", "r1", "model"],
        ["12000", "11", 0.125, "café"],
        ["800", "3", 0.3, "tree"],
    ],
    "local -N 1000 --candidates -": [["name", "r1"], ["café", 0.11], ["tree", 0.125]],
    "local --predictions - --label truth --columns method,bound": [
        ["a", "b", "truth"],
        *[["oui", "né", "oui"], ["né", "né", "né"], ["oui", "oui", "né"]] * 9,
    ],
    "local --data - --label y --class stumps --columns method,bound,r1": [
        ["u", "v", "y"],
        *([i % 7 / 8, i * 3 % 11 / 4, "né" if i % 7 > 2 else "oui"] for i in range(40)),
    ],
}


def saved(
    table, delimiter=",", number=str, end="\n", encoding="utf-8", header=str, above="", cell=str
):
    rows = [list(map(header, table[0]))]
    rows += [[number(x) if isinstance(x, float) else x for x in row] for row in table[1:]]
    return (above + "".join(delimiter.join(map(cell, row)) + end for row in rows)).encode(encoding)


def comma(x):
    return str(x).replace(".", ",")


FORMS = {
    "semicolons": {"delimiter": ";"},
    "decimal commas": {"delimiter": ";", "number": comma},
    "quoted decimal commas": {"number": comma, "cell": '"{}"'.format},
    "tabs": {"delimiter": "\t", "number": comma},
    "percentages": {"number": lambda x: f"{100 * x:g} %"},
    "BOM": {"encoding": "utf-8-sig"},
    "UTF-16": {"encoding": "utf-16", "delimiter": "\t", "end": "\r\n"},
    "UTF-16 without a BOM": {"encoding": "utf-16-be"},
    "Windows-1252": {"encoding": "cp1252", "end": "\r\n"},
    "old Mac": {"end": "\r"},
    "header case and spaces": {"header": lambda name: f" {name.upper()} ", "delimiter": ", "},
    "title": {"above": 'Results, of "May\n\n'},
    "sep line": {"above": "sep=;\n", "delimiter": ";"},
    "empty rows": {"end": "\n\n,,\n"},
    "trailing separators": {"end": ",,\n"},
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("command", KINDS)
def test_the_form_changes_nothing(command, form, tmp_path):
    clean, data = (
        vcbound(command, stdin=saved(KINDS[command])),
        saved(KINDS[command], **FORMS[form]),
    )
    (tmp_path / "file").write_bytes(data)
    from_file = vcbound(f"{command} ".replace(" - ", f" {tmp_path}/file "))
    assert clean.rows == vcbound(command, stdin=data).rows == from_file.rows


def sizes(text, options=""):
    return vcbound(f"sweep --input - -h 1 --method vapnik {options}", stdin=text)


@pytest.mark.parametrize(
    ("text", "options", "N"),
    [
        ("N;r1\n12.000;0,1\n", "", "12000"),
        ('N,r1\n"12,000",0.1\n', "", "12000"),
        ("N;r1\n1 200 000;0\n", "", "1200000"),
        ("N;r1\n12.000;0\n", "--decimal comma", "12000"),
        ("N;r1\n12.000;0\n", "--decimal point", "12"),
        ("N,r1\n\uff11\uff12,0\n", "", "12"),
    ],
)
def test_grouped_digits(text, options, N):
    assert sizes(text, options).rows[0]["N"] == N


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("N;r1\n12.000;0\n", ["row 2", "column 'N'", "--decimal"]),
        ("N,r1\n100,0,2\n", ["row 2", "beyond"]),
        ('N,r1,x\n100,0,"open\n200,0,b\n', ["row 2", "quote"]),
        ("N,r1\n", ["no rows"]),
        ("\n\n", ["empty"]),
        ("a,b\n1,2\n", ["no header"]),
        ("PK\x03\x04...", ["workbook", "CSV"]),
        ('{"N": 5, "r1": 0}\n{"N": \n', ["row 2", "JSON"]),
    ],
)
def test_what_cannot_be_read(text, words):
    assert sizes(text).is_refusal("standard input", *words)


def test_a_title_is_skipped_with_a_note_and_a_misspelt_input_is_refused():
    text = "My cases\nname,N,r1,epsilon\na,5,0,0.1\nTotal,5,0,0.1\n"
    assert len(sizes(text).rows) == 2
    assert "header is row 2" in sizes(text).err
    assert sizes(text.replace("epsilon", "epsilom")).is_refusal("row 3", "did you mean 'epsilon'")


def occam(N, errors, rules=1, epsilon=0.05):
    return approx(beta.isf(epsilon / rules, errors + 1, N - errors), rel=1e-8)


def bound(run):
    return float(run.by_method["occam"]["bound"])


def stumps(text, options):
    return vcbound(f"local --data - --class stumps {options}", stdin=text)


def candidates(text, options=""):
    return vcbound(f"local -N 500 --candidates - {options}", stdin=text)


def read(tmp_path, data, wanted=("name", "errors")):
    (tmp_path / "table").write_bytes(data.encode() if isinstance(data, str) else data)
    table = read_table(str(tmp_path / "table"), wanted, Reading())
    return [list(row) for row in zip(*(column.texts() for column in table), strict=True)]


def test_ditto_marks_in_tsv():
    run = candidates('name\terrors\tnote\na\t30\tx\nb\t20\t"\nc\t5\t"\nd\t25\t"deep" net\n')
    assert (bound(run), run.rows[0]["rule"]) == (occam(500, 5, 4), "c")


@pytest.mark.parametrize("note", ['a "b"', '"', "a\tb", "a\nb", 'a\t"b"\nc'])
def test_tsv_quoted_as_csv_reads_back(note, tmp_path):
    rows = [["method", "bound", "status", "note"], *[["occam", "0.1", "ok", note]] * 2]
    csv.writer(text := io.StringIO(), delimiter="\t").writerows(rows)
    assert read(tmp_path, text.getvalue(), ["method"]) == rows[1:]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('name,errors,note\nb,20,"\nc,5,"\n', ["rows 2 to 3"]),
        ('"errors"\t"note"\n"1"\t300\t""\n', ["row 2", "wider", " R "]),
        ("name,r1,note\na,0,25,\n", ["row 2", "wider"]),
        ("a,5\nname,errors\nb,7\n", ["row 1", "looks like data"]),
        ("name h errors\na 1 5\nb 7\n", ["row 3", "2 of 3"]),
        ("+1 1:0.7 2:1\n-1 1:0.1\n", ["libsvm"]),
        ('[{"errors": 9, "errors": 1}]', ["repeats a key"]),
        (gzip.compress(b"name,errors\na,5\n", mtime=0)[:-9], ["cannot be read"]),
        (b"name,errors\na\0,5\n", ["NUL"]),
        ("@relation r\n@attribute errors real\n@data\n5\n0,25\n", ["row 5", "more values"]),
        ("@relation r\n@attribute errors real\n@data\nfive\n", ["ARFF", "CSV"]),
    ],
)
def test_what_is_refused(text, words):
    assert candidates(text).is_refusal(*words)


ARFF = "@RELATION t\n@attribute size real\n@attribute y {no,yes}\n@data\n1.5,no\n%\n2.5,no\n6,yes\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("text", [" size  y\n1.5  no \n2.5 no\n  6 yes\n", ARFF, "%\n" * 50 + ARFF])
def test_other_formats(text, pack):
    row = stumps(pack(text.encode()), "--label y").rows[0]
    assert (row["N"], row["rule"]) == ("3", "predict yes if size > 2.5, else no")


def test_a_long_cell():
    assert bound(candidates(f"name,errors,note\na,5,{'x' * 200_000}\n")) == occam(500, 5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["€5", "±5 °C", "µ", "Größe"])
def test_short_files_of_symbols(name, encoding, tmp_path):
    assert read(tmp_path, f"name;errors\n{name};89\n".encode(encoding)) == [[name, "89"]]


@pytest.mark.parametrize("shift", range(3))
def test_a_character_across_the_end_of_the_sample(shift, tmp_path):
    name = "x" * shift + "猫" * 800_000
    assert read(tmp_path, f"name,errors\n{name},5\n") == [[name, "5"]]


def test_the_encoding_can_be_named():
    late = f"name,errors\n{'x' * 3_000_000},9\né,5\n".encode("cp1252")
    assert candidates(late).is_refusal("--encoding", "cp1252")
    assert candidates(late, "--encoding utf-8").is_refusal("--encoding")
    assert candidates(late, "--encoding cp1252").rows[0]["rule"] == "é"
    assert candidates(late, "--encoding rot13").is_refusal("--encoding 'rot13'")


def test_nested_json_stays_json(tmp_path):
    details = {"zeta": 1.5, "more": [7, "7", None, True]}
    ((_, cell),) = read(tmp_path, json.dumps({"errors": 5, "details": details}))
    assert json.loads(cell) == details


@pytest.mark.slow
@pytest.mark.parametrize("delimiter", ",;\t ")
def test_every_row_is_kept_or_the_table_is_refused(delimiter, tmp_path):
    rng, kept = random.Random(0), 0
    notes = ["x"] * 6 + ['"', '"', '"x"', '"deep" net', '5"', '"open', "", f'"a{delimiter}b"']
    for _ in range(400):
        rows = [
            [f"m{i}", str(rng.randrange(99)), rng.choice(notes)] for i in range(rng.randint(1, 6))
        ]
        lines = [["name", "errors", "note"]]
        for row in rows:
            form = rng.choice(["{}", "{}", '"{}"', " {} "])
            padding = [""] * (rng.random() < 0.05)
            place = 0 if rng.random() < 0.05 else len(lines)
            lines.insert(place, [*map(form.format, row[:2]), row[2], *padding])
        for extra in rng.sample([[], ["", "", ""], ["Results"]], rng.randrange(3)):
            lines.insert(0 if any(extra) else rng.randint(0, len(lines)), extra)
        text = "".join(delimiter.join(line) + "\n" for line in lines)
        try:
            found = read(tmp_path, text)
        except InputError:
            continue
        kept += 1
        assert [[cell.strip() for cell in row[:2]] for row in found] == [r[:2] for r in rows], text
    assert kept > 40


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_plain_and_awkward_pages_in_turn(size, end, tmp_path):
    rng = random.Random(size)
    forms = ["a,1"] * 12 + ['"b,c",2', "", ",", "d", ",3", "e, 4", '"f\ng",5']
    text = end.join(["name,errors", *rng.choices(forms, k=300), "z,9"])
    reader, expected = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True), []
    for row in reader:
        if any(row):
            expected.append((reader.line_num - row[0].count("\n"), *[*row, ""][:2]))
    (tmp_path / "table").write_bytes(text.encode())
    with open_source(str(tmp_path / "table"), Reading(), streams=True) as source:
        tables = list(pages(open_header(source, ["name"]), [size] * 400))
    found = [row for t in tables for row in zip(t.lines, t[0].texts(), t[1].texts(), strict=True)]
    assert found == expected[1:]
