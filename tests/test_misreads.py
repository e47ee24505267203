"""Files that could be misread into a bound that is too small."""

import csv
import gzip
import io
import json
import random

import numpy as np
import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError, entropy, local_sample
from vcbound_cli.read.rates import half_units
from vcbound_cli.read.reader import Reading, open_table


def occam(N, errors, rules=1, epsilon=0.05):
    return approx(beta.isf(epsilon / rules, errors + 1, N - errors), rel=1e-8)


def bound(run):
    return float(run.by_method["occam"]["bound"])


def predictions(text, options="", command="local"):
    return vcbound(f"{command} --predictions - --label y {options}", stdin=text)


def stumps(text, options):
    return vcbound(f"local --data - --class stumps {options}", stdin=text)


def candidates(text, options=""):
    return vcbound(f"local -N 500 --candidates - {options}", stdin=text)


def read(tmp_path, data, wanted=("name", "errors")):
    (tmp_path / "table").write_bytes(data.encode() if isinstance(data, str) else data)
    with open_table(str(tmp_path / "table"), wanted, Reading()) as table:
        blocks = list(table.blocks([1000] * 1000))
    return [list(row) for block in blocks for row in zip(*block.columns, strict=True)]


SCORES = "y,p\n" + "1,0.91\n" * 10 + "0,0.83\n" * 60 + "0,0.12\n" * 130
THREE = "y,m\n" + "cat,cat\ndog,dog\n" * 20 + "dog,fox\nfox,fox\n" * 10


@pytest.mark.parametrize("options", ["", "--positive 1"])
def test_scores_need_a_threshold(options):
    assert predictions(SCORES, options).is_refusal("row 2", "'0.91'", "--threshold")
    for threshold, errors in (("0.5", 60), ("0.83", 60), ("0.84", 0), ("0", 190)):
        assert bound(predictions(SCORES, f"{options} --threshold {threshold}")) == occam(
            200, errors
        )


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("fraud,1\nok,0\n", "--positive fraud"),
        ("fraud,1\nok,0\n", ""),
        ("fraud,fraud\nok,ok\nok,fraudulent\n", "--positive fraud"),
        ("0,0\n1,97\n1,64\n0,12\n", ""),
    ],
)
def test_a_prediction_that_is_no_label_is_refused(rows, options):
    assert predictions("y,m\n" + rows, options).is_refusal("column 'm'", "true labels")


def test_classes_are_scored_by_equality():
    assert bound(predictions(THREE, "--models m")) == occam(60, 10)
    unseen = predictions(THREE + "cat,owl\n")
    assert (bound(unseen), "'owl'" in unseen.err) == (occam(61, 11), True)
    assert bound(predictions("y,m\n" + "a,A\nA,A\nb,b\nc,c\n" * 5)) == occam(20, 5)
    assert bound(predictions("y,m\n" + "yes,Yes\nYes,yes\nno,NO\n" * 5)) == occam(15, 0)
    many = "y,m\n" + "".join(f"c{i},c{i - i % 2}\n" for i in range(300))
    assert bound(predictions(many)) == occam(300, 150)


def test_one_against_the_rest_is_said():
    run = predictions(THREE, "--positive cat")
    assert bound(run) == occam(60, 0)
    counted = predictions(THREE, "--positive cat --no-rademacher", "entropy")
    split = stumps("x,y\n1,cat\n2,dog\n3,fox\n", "--label y --positive cat")
    assert all("cat against the rest" in each.rows[0]["rule"] for each in (run, counted, split))


def test_many_classes_in_the_library():
    rng = np.random.default_rng(0)
    y, models = rng.integers(4, size=6), rng.integers(4, size=(9, 40))
    y[:4] = range(4)
    models[:6, 1], models[6:, 1] = models[:6, 0], (models[6:, 0] + 1) % 4
    wrong = models[:6] != y[:, None]
    counts = [len({tuple(w) for w in wrong.T if w.sum() <= t}) for t in range(7)]
    assert entropy(models[:6], y, radius=np.arange(7) / 6).patterns.tolist() == counts
    result = local_sample(models[:6], y, test=models[6:])[0]
    assert result.r1 == wrong.sum(axis=0).min() / 6
    assert result.details["patterns"] == len(set(map(tuple, models.T)))
    with pytest.raises(InputError, match="threshold"):
        local_sample([0.9, 0.2], [1, 0], positive=1)


def test_a_stranger_in_the_test_file_is_placed_there(tmp_path):
    (tmp_path / "test.csv").write_text("m\ncat\n0.5\n")
    assert predictions(THREE, f"--test {tmp_path}/test.csv").is_refusal("test.csv, row 3")


MASKED = np.ma.array([0, 1, 1], mask=[0, 0, 1])


@pytest.mark.parametrize("rule_class", [None, "stumps"])
@pytest.mark.parametrize("masked", [MASKED, list(MASKED), list(MASKED[:, None])])
@pytest.mark.parametrize("name", ["values", "labels", "test"])
def test_masked_values_are_not_data(name, masked, rule_class):
    given = {"values": [0, 1, 1], "labels": [0, 1, 1], name: masked}
    with pytest.raises(InputError, match=f"{name}: has masked"):
        local_sample(**given, rule_class=rule_class)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("2.5,7.1,no\n1.5,6.2,no\n6.5,7.4,yes\n7.5,5.5,yes\n", "no"),
        ("31,60,1\n35,61,1\n38,3,2\n41,63,1\n", "3"),
        ("2,5;7,1;no\n1,5;6,2;no\n6,5;7,4;yes\n7,5;5,5;yes\n", "3"),
        ("2 7 no\n1 6 no\n6 7 yes\n7 5 yes\n", "3"),
    ],
)
def test_a_row_of_data_is_no_header(text, label):
    assert stumps(text, f"--label {label}").is_refusal("--no-header-row")
    assert stumps(text, "--label 3 --no-header-row").rows[0]["N"] == "4"


def test_numbers_may_name_features():
    assert stumps("400,410,y\n1,5,a\n2,4,b\n", "--label y").rows[0]["N"] == "2"


def test_a_headerless_test_file_cannot_shift(tmp_path):
    (tmp_path / "test.csv").write_text("1,2\n3,4\n")
    options = f"--no-header-row --label 1 --features 2 --test {tmp_path}/test.csv"
    assert stumps("a,1,2\nb,3,4\n", options).is_refusal("3 columns")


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
        ("name,errors,r1\na,1,0.004\n", ["'r1'", "disagrees"]),
        ("name,errors,r1\na,2,0\n", ["'r1'", "disagrees"]),
        ("name,errors,class_size\na,5,1000\n", ["'class_size'", "'h'"]),
        ("name,errors,class\na,5,stumps:9\n", ["'class'", "'h'"]),
        ("name,errors,delta\na,5,0.001\n", ["'delta'", "--epsilon"]),
        ("name,errors,h,growth\na,5,2,sauer\n", ["'growth'", "--growth"]),
        ("trial,value\n1,0.8\n", ["'errors'", "'trial', 'value'"]),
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


def test_columns_that_agree_are_accepted():
    run = candidates("name,errors,r1,epsilon,alpha\na,33,0.07,0.001,3\n", "-e 0.001")
    assert (bound(run), "'alpha'" in run.err) == (occam(500, 33, 1, 0.001), True)


def test_half_units():
    halves = {"0.25": 5e-3, "7%": 5e-3, "7,5 %": 5e-4, "4e-3": 5e-4, "0.2": 5e-3, "1/3": 0, "0": 0}
    assert half_units(list(halves)).tolist() == approx(list(halves.values()))


ARFF = "@RELATION t\n@attribute size real\n@attribute y {no,yes}\n@data\n1.5,no\n%\n2.5,no\n6,yes\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("text", [" size  y\n1.5  no \n2.5 no\n  6 yes\n", ARFF, "%\n" * 50 + ARFF])
def test_other_formats(text, pack):
    row = stumps(pack(text.encode()), "--label y").rows[0]
    assert (row["N"], row["rule"]) == ("3", "predict yes if size > 2.5, else no")


def test_a_long_cell():
    assert bound(candidates(f"name,errors,note\na,5,{'x' * 200_000}\n")) == occam(500, 5)


@pytest.mark.parametrize("rule_class", ["thresholds", "intervals", "stumps"])
def test_two_words_are_a_feature(rule_class):
    run = vcbound(f"local --data - --label y --class {rule_class}", stdin="sex,y\nm,1\nf,0\nm,1\n")
    assert (run.rows[0]["r1"], run.rows[0]["rule"]) == ("0", "predict 1 if sex is m, else 0")


@pytest.mark.parametrize("cells", ["abc", "aaa", "a11"])
def test_other_words_are_not(cells):
    text = "x,y\n" + "".join(f"{cell},{i % 2}\n" for i, cell in enumerate(cells))
    assert stumps(text, "--label y").is_refusal("column 'x'", "--ignore")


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
    assert candidates(late).is_refusal("--encoding")
    assert candidates(late, "--encoding cp1252").rows[0]["rule"] == "é"
    assert candidates(late, "--encoding rot13").is_refusal("--encoding 'rot13'")


def test_nested_json_stays_json(tmp_path):
    details = {"zeta": 1.5, "more": [7, "7", None, True]}
    ((_, cell),) = read(tmp_path, json.dumps({"errors": 5, "details": details}))
    assert json.loads(cell) == details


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
def test_plain_and_awkward_blocks_in_turn(size, end, tmp_path):
    rng = random.Random(size)
    forms = ["a,1"] * 12 + ['"b,c",2', "", ",", "d", ",3", "e, 4", '"f\ng",5']
    text = end.join(["name,errors", *rng.choices(forms, k=300), "z,9"])
    reader, expected = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True), []
    for row in reader:
        if any(row):
            expected.append((reader.line_num - row[0].count("\n"), *[*row, ""][:2]))
    (tmp_path / "table").write_bytes(text.encode())
    with open_table(str(tmp_path / "table"), ["name"], Reading()) as table:
        blocks = list(table.blocks([size] * 400))
    assert [row for b in blocks for row in zip(b.lines, *b.columns, strict=True)] == expected[1:]
