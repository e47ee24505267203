"""How labels and predictions become classes."""

import numpy as np
import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError, entropy, local_sample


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
