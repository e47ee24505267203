"""How labels and predictions become classes."""

import numpy as np
import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError, entropy, holdout, local_sample


def occam(N, errors, rules=1, epsilon=0.05):
    return approx(beta.isf(epsilon / rules, errors + 1, N - errors), rel=1e-8)


def bound(run):
    return float(run.by_method["occam"]["bound"])


def predictions(text, options="", command="local"):
    return vcbound(f"{command} --predictions - --label y {options}", stdin=text)


def stumps(text, options):
    return vcbound(f"local --data - --class stumps {options}", stdin=text)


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
    "labels", [("-1", "+1"), ("0.0", "1"), ("no", "Yes"), ("False", "TRUE"), ("9", "10")]
)
def test_any_two_labels(labels):
    text = "x,y\n" + "".join(f"{i},{labels[i > 4]}\n" for i in range(10))
    row = vcbound("local --data - --label y --class thresholds", stdin=text).rows[0]
    assert (row["r1"], row["rule"]) == ("0", f"predict {labels[1]} if x > 4, else {labels[0]}")


def test_a_label_is_the_same_in_any_unicode_form():
    command = "local --predictions - --label y --format value"
    mixed = vcbound(command, stdin="a,y\nb\u00e9nin,be\u0301nin\n\uff4d,m\nm,b\u00e9nin\n")
    assert mixed.out == vcbound(command, stdin="a,y\nb,b\nm,m\nm,b\n").out != ""


MARKS = ["None", "<NA>", "\\N", "-", ".", "-nan", "#DIV/0!", "#VALUE!", "NaT", "NULL", "nan(ind)"]


@pytest.mark.parametrize("options", ["", "--positive 1"])
@pytest.mark.parametrize("mark", MARKS)
def test_a_missing_value_is_never_a_right_answer(mark, options):
    text = "y,m\n1,0\n0,0\n1,1\n" + f"{mark},{mark}\n" * 5
    assert predictions(text, options).is_refusal("row 5", "missing")
    run = predictions(text, f"{options} --skip-incomplete")
    assert bound(run) == occam(3, 1)
    assert "left out 5 of 8 rows" in run.err


@pytest.mark.parametrize("mark", MARKS)
def test_a_missing_value_in_an_array_is_never_a_right_answer(mark):
    column = ["1", "0", mark]
    for function in (holdout, local_sample):
        with pytest.raises(InputError, match="row 2 is missing"):
            function(column, column)


@pytest.mark.parametrize("mark", [None, float("nan"), np.datetime64("NaT")])
def test_missing_objects_are_missing_among_words_too(mark):
    column = np.array(["cat", "dog", mark], object)
    with pytest.raises(InputError, match="row 2 is missing"):
        holdout(column, column)


@pytest.mark.parametrize("mark", ["None", "<NA>", "-"])
def test_a_prediction_that_failed_is_an_error_and_not_the_rest(mark):
    text = f"y,m\n1,1\n0,0\n0,{mark}\n"
    assert bound(predictions(text)) == occam(3, 1)
    assert predictions(text, "--positive 1").is_refusal("row 4", "missing")


def test_a_placeholder_can_be_a_class():
    among_words = "y,m\nNone,None\nmild,None\nsevere,severe\n"
    assert predictions(among_words).is_refusal("row 2", "blank such cells", "--despite y")
    assert bound(predictions(among_words, "--despite y")) == occam(3, 1)
    signs = predictions("y,m\n+,+\n-,-\n-,+\n")
    assert bound(signs) == occam(3, 1)
    assert signs.err == ""
    assert bound(predictions("y,m\n0,+\n-,-\n0,0\n")) == occam(3, 1)
    assert bound(predictions("y,m\nNN,NN\n.,.\nVB,.\n", "--despite y")) == occam(3, 1)
    assert predictions("y,m\nTrue,True\nFalse,False\nNone,None\n").is_refusal("row 4", "missing")


@pytest.mark.parametrize(
    ("truth", "guesses", "errors"),
    [
        ("cat dog fox fox", "cat other cat other", 1),
        ("cat dog fox fox", "other other other other", 1),
        ("cat dog fox fox", "cat cattle owl not-cat", 0),
        ("Cat cat dog fox", "cat CAT dog Dog", 0),
        ("Cat cat dog fox", "cat cat dog dog", 0),
    ],
)
def test_any_other_label_is_the_rest(truth, guesses, errors):
    truth, guesses = truth.split(), guesses.split()
    text = "y,m\n" + "".join(f"{y},{m}\n" for y, m in zip(truth, guesses, strict=True))
    assert bound(predictions(text, "--positive cat")) == occam(4, errors)
    with pytest.warns(UserWarning, match="count"):
        results = local_sample(guesses, truth, positive="cat")
    assert next(r.bound for r in results if r.method == "occam") == occam(4, errors)


def test_a_letter_against_the_rest_keeps_its_case():
    assert bound(predictions("y,m\na,A\nA,A\nb,b\nc,b\n", "--positive a")) == occam(4, 1)


def test_true_is_1():
    assert bound(predictions("y,m\n1,True\n0,FALSE\n0,true\n")) == occam(3, 1)
    assert holdout(["True", "False"], [1, 0])[0].details["errors"] == 0
    assert "predict true if" in stumps("x,y\n1,maybe\n2,true\n", "--label y").rows[0]["rule"]


def test_spellings_of_true_labels_are_merged_only_with_a_note():
    text = "y,m\n7.0,7.00\n7.00,7.0\n8.5,8.5\n"
    merged, exact = predictions(text), predictions(text, "--exact-labels")
    assert bound(merged) == occam(3, 0)
    assert "'7.0' and '7.00'" in merged.err
    assert bound(exact) == occam(3, 2)
    assert predictions("y,m\n1,1.0\n0,0.0\n").err == ""
    features = "x,y\n1,a\n2,A\n3,b\n"
    assert stumps(features, "--label y").is_refusal("'a' and 'A'", "--exact-labels")
    assert stumps(features, "--label y --exact-labels").is_refusal("row 4", "third label")


def test_exact_labels_in_the_library():
    truth, guesses = ["01", "1", "2"], ["1", "01", "2"]
    with pytest.raises(InputError, match="exact_labels"):
        holdout(guesses, truth)
    with pytest.warns(UserWarning, match="one class|user's word"):
        assert holdout(guesses, truth, despite="labels")[0].details["errors"] == 0
    assert holdout(guesses, truth, exact_labels=True)[0].details["errors"] == 2
    assert holdout([1.0, 0.0], [1, 0], exact_labels=True)[0].details["errors"] == 0


@pytest.mark.parametrize("threshold", ["0.7%", "0.007"])
def test_a_percentage_is_its_decimal(threshold):
    assert bound(predictions("y,s\n1,90%\n0,0.7%\n", f"--threshold {threshold}")) == occam(2, 1)
    assert holdout([0.9, 0.007], [1, 0], threshold=threshold)[0].details["errors"] == 1
