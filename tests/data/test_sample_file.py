"""Files of features and labels, as `--data` reads them."""

import pytest
from conftest import vcbound


def stumps(text, options):
    return vcbound(f"local --data - --class stumps {options}", stdin=text)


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


@pytest.mark.parametrize("rule_class", ["thresholds", "intervals", "stumps"])
def test_two_words_are_a_feature(rule_class):
    run = vcbound(f"local --data - --label y --class {rule_class}", stdin="sex,y\nm,1\nf,0\nm,1\n")
    assert (run.rows[0]["r1"], run.rows[0]["rule"]) == ("0", "predict 1 if sex is m, else 0")


@pytest.mark.parametrize("cells", ["abc", "aaa", "a11"])
def test_other_words_are_not(cells):
    text = "x,y\n" + "".join(f"{cell},{i % 2}\n" for i, cell in enumerate(cells))
    assert stumps(text, "--label y").is_refusal("column 'x'", "--ignore")


def stumps_for_y(text, options=""):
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
        ("x,,y\n0,1,a\n1,2,b\n", ["row 2", "no name"], "--ignore column_2"),
        ("n,x,y\n" + "".join(f"{i},1,{i % 2}\n" for i in range(30)), ["identifier"], "--ignore n"),
        ("x;y\n1.234;a\n999;b\n", ["row 2", "'1.234'"], "--decimal comma"),
    ],
)
def test_a_doubt_names_its_place_and_the_option_that_settles_it(text, words, remedy):
    assert stumps_for_y(text).is_refusal(*words, remedy.split()[0])
    assert len(stumps_for_y(text, remedy).rows) == 6


def test_skipped_rows_are_counted_and_named():
    run = stumps_for_y("x,y\n1,a\n2,\n3,b\n", "--skip-incomplete")
    assert run.rows[0]["N"] == "2"
    assert "left out 1 of 3 rows as incomplete (row 3)" in run.err


def test_a_sample_past_the_limit_is_refused_before_it_is_read(tmp_path):
    (tmp_path / "big.csv").write_bytes(b"x,y\n" + b"?,?\n" * 10_100_000)
    run = vcbound("local --label y --class stumps --data", tmp_path / "big.csv")
    assert run.is_refusal("too large", "10,000,000 rows")


@pytest.mark.parametrize("title", ["", "Unnamed: 0"])
def test_the_index_of_pandas_is_no_feature(title):
    run = stumps_for_y(f"{title},x,y\n0,5,a\n1,5,b\n")
    assert run.rows[0]["r1"] == "0.5"
    assert "row index" in run.err


@pytest.mark.parametrize(
    ("absent", "present", "rule"),
    [("None", "Mild", "predict 0 if x is None, else 1"), ("-", "+", "predict 0 if x is -, else 1")],
)
def test_a_placeholder_can_be_one_of_two_words(absent, present, rule):
    assert stumps_for_y(f"x,y\n{absent},0\n{present},1\n{absent},0\n").rows[0]["rule"] == rule


@pytest.mark.parametrize("cells", [("None", "1", "2"), ("None", "m", "f"), ("-", "1.5", "2.5")])
def test_a_placeholder_among_numbers_or_two_words_is_missing(cells):
    text = "x,y\n{},0\n{},0\n{},1\n".format(*cells)
    assert stumps_for_y(text).is_refusal("row 2", "missing")
    assert stumps_for_y(text, "--skip-incomplete").rows[0]["N"] == "2"


def test_missing_labels_are_not_the_rest():
    text = "x,y\n1,0\n2,None\n3,1\n"
    assert stumps_for_y(text, "--positive 1").is_refusal("row 3", "missing")


def test_an_ignored_patient_who_repeats_is_refused():
    run = stumps_for_y("patient,x,y\np,1,a\np,2,a\nq,3,b\n", "--ignore patient")
    assert run.is_refusal("'patient': repeats")
