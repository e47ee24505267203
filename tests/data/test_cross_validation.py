"""The tables of a cross-validation: the sizes of the folds, their mean, and failed fits."""

import numpy as np
import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError, folds

HEADER = "params,split0_test_score,split1_test_score,split2_test_score,mean_test_score"
SEARCH = f"{HEADER}\na,0.9,0.92,0.94,0.92\nb,0.8,0.8,0.86,0.82\n"
FOLD_ROWS = ",fit_time,score_time,test_score\n0,0.3,0.1,0.9\n1,0.3,0.1,0.92\n2,0.3,0.1,0.94\n"


def local(text, options="--accuracy mean_test_score"):
    return vcbound(f"local -N 300 --candidates - {options}", stdin=text)


def expected(errors, size, settings):
    level = 0.05 / settings / len(errors)
    return approx(np.mean([beta.isf(level, j + 1, size - j) for j in errors]), rel=1e-8)


def winner(run):
    (row,) = run.rows
    return row["rule"], float(row["bound"])


@pytest.mark.parametrize("form", ["table", "csv", "json", "value", "markdown", "latex", "report"])
def test_every_output_says_that_the_folds_partition_the_examples(form):
    run = local(SEARCH, f"--accuracy mean_test_score --format {form}")
    # A table and a certificate have room for the sentence; the other formats say it in a note.
    said = run.out if form in ("table", "report") else run.err
    assert "partition the 300 examples" in " ".join(said.split())


def test_the_library_says_that_the_folds_partition_the_examples():
    assert (
        "partition the 301 examples, with 150 or 151" in folds(301, r1=[0, 0]).details["partition"]
    )


def test_fold_size():
    assert winner(local(SEARCH)) == ("a", expected([10, 8, 6], 100, 2))
    run = local(SEARCH, "--accuracy mean_test_score --fold-size 50")
    assert winner(run) == ("a", expected([5, 4, 3], 50, 2))
    assert "partition" not in run.err
    assert folds(300, accuracy=[0.9, 0.92, 0.94], fold_size=50).bound == expected([5, 4, 3], 50, 1)


def test_fold_size_of_a_single_split():
    text = "split0_test_score,mean_test_score\n0.90,0.90\n"
    row = local(text, "--accuracy mean_test_score --fold-size 50").by_method["occam"]
    assert (row["N"], float(row["bound"])) == ("50", expected([5], 50, 1))


def test_bad_fold_sizes():
    assert local(SEARCH, "--accuracy mean_test_score --fold-size 301").is_refusal("--fold-size")
    assert local("errors\n5\n", "--fold-size 50").is_refusal("--fold-size", "rates")
    with pytest.raises(InputError, match="fold_size"):
        folds(300, accuracy=[0.9, 0.92], fold_size=0)


@pytest.mark.parametrize(
    "text",
    [
        "split0_test_score,mean_test_score\n0.94,0.87\n",
        "split0_test_score,split1_test_score,mean_test_score\n0.94,0.92,0.87\n",
    ],
)
def test_a_mean_that_disagrees_with_the_splits_is_refused(text):
    assert local(text).is_refusal("row 2", "disagrees", "every split")


def test_a_rounded_mean_agrees():
    assert winner(local(f"{HEADER}\na,0.9,0.9,0.91,0.90\n")) == ("a", expected([10, 10, 9], 100, 1))


@pytest.mark.parametrize("summary", ["", "mean,0.3,0.1,0.92\nstd,0,0,0.02\n"])
def test_cross_validate_is_one_setting(summary):
    run = local(FOLD_ROWS + summary, "--accuracy test_score")
    assert winner(run)[1] == expected([10, 8, 6], 100, 1)


def test_cross_validate_of_several_models():
    scores = [("a", 0.8), ("b", 0.9), ("a", 0.8), ("b", 0.92), ("a", 0.99), ("b", 0.94)]
    text = "model,fit_time,score_time,test_f\n" + "".join(f"{m},1,1,{s}\n" for m, s in scores)
    assert winner(local(text, "--accuracy test_f")) == ("b", expected([10, 8, 6], 100, 2))
    assert local(text + "a,1,1,0.9\n", "--accuracy test_f").is_refusal("every fold")
    assert local(text.replace("test_", "train_"), "--accuracy train_f").is_refusal("training")


@pytest.mark.parametrize("failed", ["0,0,0,0", "0.0,0.21,0.21,0.14"])
def test_a_failed_fit_scored_0_does_not_win(failed):
    run = local(f"{HEADER}\nbad,{failed}\nok,0.20,0.20,0.20,0.20\n", "--error-rate mean_test_score")
    assert winner(run) == ("ok", expected([20, 20, 20], 100, 2))
    assert "failed fit" in run.err


@pytest.mark.parametrize(("time", "other"), [("0.004", "0.20"), ("0.004", "0.01")])
def test_a_setting_that_is_really_perfect_wins(time, other):
    text = f"{HEADER},mean_score_time\ngood,0,0,0,0,{time}\nb{f',{other}' * 4},{time}\n"
    run = local(text, "--error-rate mean_test_score")
    assert winner(run) == ("good", expected([0, 0, 0], 100, 2))


def test_a_perfect_setting_that_may_be_a_failed_fit_is_refused():
    text, options = f"{HEADER}\ngood,0,0,0,0\nb{',0.01' * 4}\n", "--error-rate mean_test_score"
    assert local(text, options).is_refusal("failed fit", "--despite mean_test_score")
    run = local(text, f"{options} --despite mean_test_score")
    assert winner(run) == ("good", expected([0, 0, 0], 100, 2))


def test_a_run_that_is_marked_as_failed_does_not_win():
    run = local("name,state,err\na,crashed,0\nb,finished,0.1\n", "--error-rate err")
    assert run.by_method["occam"]["rule"] == "b"
