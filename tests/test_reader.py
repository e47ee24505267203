"""Every kind of input file, saved in every way that people save it."""

import pytest
from conftest import vcbound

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


def test_skipped_and_suspect_rows_are_reported():
    run = sizes("My cases\nname,N,r1,epsilom\na,5,0,0.1\nTotal,5,0,0.1\n")
    assert len(run.rows) == 2
    assert all(words in run.err for words in ("header is row 2", "row 4", "did you mean 'epsilon'"))


def stumps(text, options=""):
    return vcbound(f"local --data - --label y --class stumps {options}", stdin=text)


@pytest.mark.parametrize(
    ("text", "words", "remedy"),
    [
        ("x,y\n1,a\n2,\n3,b\n", ["row 3", "column 'y'", "missing"], "--skip-incomplete"),
        ("x,y\n1,a\nNA,a\n3,b\n", ["row 3", "column 'x'", "missing"], "--skip-incomplete"),
        ("x,y\n1,a\n2,b\n3,c\n", ["row 4", "'c'", "third label"], "--positive c"),
        ("x,y\n1,a\n2,a\n", ["only label"], "--positive a"),
        ("x,z,y\n1,1,a\n2,two,b\n", ["row 3", "column 'z'", "'two'"], "--ignore z"),
        ("Patient ID,x,y\n7,1,a\n9,2,b\n", ["'Patient ID'", "identifier"], "--ignore patient_id"),
        ("id,x,y\n7,1,a\n9,2,b\n", ["'id'", "identifier"], "--features id,x"),
        (",x,y\n0,1,a\n1,2,b\n", ["row 2", "no name"], "--ignore column_1"),
        ("n,x,y\n" + "".join(f"{i},1,{i % 2}\n" for i in range(30)), ["identifier"], "--ignore n"),
        ("x;y\n1.234;a\n999;b\n", ["row 2", "'1.234'"], "--decimal comma"),
    ],
)
def test_a_doubt_names_its_place_and_the_option_that_settles_it(text, words, remedy):
    assert stumps(text).is_refusal(*words, remedy.split()[0])
    assert len(stumps(text, remedy).rows) == 6


def test_skipped_rows_are_counted_and_named():
    run = stumps("x,y\n1,a\n2,\n3,b\n", "--skip-incomplete")
    assert run.rows[0]["N"] == "2"
    assert "left out 1 incomplete rows: 3" in run.err


@pytest.mark.parametrize(
    "labels", [("-1", "+1"), ("0.0", "1"), ("no", "Yes"), ("False", "TRUE"), ("9", "10")]
)
def test_any_two_labels(labels):
    text = "x,y\n" + "".join(f"{i},{labels[i > 4]}\n" for i in range(10))
    row = vcbound("local --data - --label y --class thresholds", stdin=text).rows[0]
    assert (row["r1"], row["rule"]) == ("0", f"predict {labels[1]} if x > 4, else {labels[0]}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,errors\na,5\nb,\n", ["row 3", "blank"]),
        ("name,errors\na,101\n", ["row 2", "exceed"]),
        ("name,errors,N\na,5,200\n", ["row 2", "differs from -N"]),
        ("name,accuracy\na,0.9\n", ["'errors'", "'r1'"]),
    ],
)
def test_bad_candidates(text, words):
    assert vcbound("local -N 100 --candidates -", stdin=text).is_refusal(*words)


def test_a_sample_past_the_limit_is_refused_before_it_is_read(tmp_path):
    (tmp_path / "big.csv").write_bytes(b"x,y\n" + b"?,?\n" * 10_100_000)
    run = vcbound("local --label y --class stumps --data", tmp_path / "big.csv")
    assert run.is_refusal("too large", "10,000,000 rows")


def test_a_label_is_the_same_in_any_unicode_form():
    command = "local --predictions - --label y --format value"
    mixed = vcbound(command, stdin="a,y\nb\u00e9nin,be\u0301nin\n\uff4d,m\nm,b\u00e9nin\n")
    assert mixed.out == vcbound(command, stdin="a,y\nb,b\nm,m\nm,b\n").out != ""
