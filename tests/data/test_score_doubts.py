"""Scores that are not what the bound assumes get the cautious reading, or are refused."""

import math

import numpy as np
import pytest
from conftest import vcbound
from scipy import optimize, stats

from vcbound_cli import InputError, folds, local_candidates


def local(text, options, column="acc"):
    return vcbound(f"local --candidates - --accuracy {column} {options}", stdin=text)


def column(values, title="acc"):
    return "\n".join(map(str, [title, *values])) + "\n"


def occam(run):
    return pytest.approx(float(run.by_method["occam"]["bound"]), rel=1e-8)


@pytest.mark.parametrize(
    ("scores", "N", "errors"),
    [
        (["1.00", "0.97"], 100_000, 500),
        (["0.9", "0.8"], 1000, 150),
        (["0.9", "0.812"], 1000, 100),  # The longest cell shows that zeros were dropped.
        (["0.912", "0.812"], 50_000, 4425),
        (["0.857", "0.714"], 7, 1),
        (["45000/50000", "4/5"], 50_000, 5000),
        ([float(np.float32(0.90125)), 0.885], 8000, 790),
    ],
)
def test_a_score_stands_for_the_worst_count_that_its_digits_allow(scores, N, errors):
    run = local(column(scores), f"-N {N}")
    assert stats.beta.isf(0.025, errors + 1, N - errors) == occam(run)


def test_the_worst_count_is_said_and_can_be_waived():
    assert "too few digits" in local(column([0.9, 0.8]), "-N 1000").err
    assert stats.beta.isf(0.025, 101, 900) == occam(
        local(column([0.9, 0.8]), "-N 1000 --despite acc")
    )


def test_a_rival_with_few_digits_competes_at_its_best():
    rounded = local(column(["0.95", "0.94"]), "-N 1000").by_method["local-gibbs"]
    # The two may have had 45 and 55 errors.
    assert float(rounded["competitors"]) == pytest.approx(1 + math.exp(-10 / math.sqrt(1000)))
    assert rounded["r1"] == "0.055"


def test_scores_that_no_count_gives():
    text = column([0.9137, 0.8712])
    assert local(text, "-N 1000").is_refusal("no count", "-N", "--fold-size", "--fractional")
    assert local(text, "-N 10000").rows
    assert local(text, "-N 1000 --fractional").rows[0]["method"] == "kl-union"
    with pytest.raises(InputError, match="no count"):
        local_candidates(1000, accuracy=[0.9137, 0.8712])
    with pytest.raises(InputError, match="fold_size"):
        folds(300, accuracy=[[0.9137, 0.91, 0.92]])


@pytest.mark.parametrize(("size", "N", "digits"), [(200, 1000, 3), (171, 1000, 3), (57, 10_000, 4)])
def test_scores_that_all_fit_a_smaller_test(size, N, digits):
    scores = [f"{right / size:.{digits}f}" for right in range(size - 12, size)]
    assert local(column(scores), f"-N {N}").is_refusal("-N", f"to {size};")
    assert local(column(scores), f"-N {size}").rows
    assert local(column(scores[:9]), f"-N {N}").rows


@pytest.mark.parametrize("N", [100, 569, 2000, 50_000])
@pytest.mark.parametrize("digits", [2, 3, 4, 17])
def test_honest_scores_raise_no_doubt(N, digits):
    for seed in range(5):
        right = np.random.default_rng(seed).binomial(N, np.linspace(0.7, 0.95, 40))
        assert local(column(np.round(right / N, digits)), f"-N {N}").rows


def test_a_table_of_means_over_folds():
    text = "Model,acc\nlinear,0.8104\nforest,0.7952\ntree,0.7311\n"
    assert local(text, "-N 400").is_refusal("--fold-size")
    (row,) = local(text, "-N 400 --fold-size 40").rows
    r, nats = 0.18965, 1 + math.log(3 / 0.05)  # The score is rounded to its worst.
    root = optimize.brentq(lambda R: 40 * stats.entropy([r, 1 - r], [R, 1 - R]) - nats, r, 0.99)
    assert (row["method"], float(row["bound"])) == ("fold-means", pytest.approx(root, rel=1e-8))
    (exact,) = local_candidates(400, accuracy=[0.8104, 0.7952, 0.7311], fold_size=40)
    assert exact.bound == pytest.approx(0.427381, abs=5e-7)
    assert local(text, "-N 400 --fold-size 401").is_refusal("--fold-size")


def test_fold_means_holds_even_if_all_the_folds_are_the_same():
    counts, risks = np.arange(41), np.linspace(0.01, 0.99, 99)
    limits = [local_candidates(400, r1=[j / 40], fold_size=40)[0].bound for j in counts]
    assert max(stats.binom.pmf(counts[np.less(limits, R)], 40, R).sum() for R in risks) <= 0.05


@pytest.mark.parametrize(
    ("text", "title"),
    [("acc,h\n0.90,3\n", "acc"), ("split0_test_s,split1_test_s\n0.9,0.8\n", "split0_test_s")],
)
def test_fractional_is_refused_for_families_and_folds(text, title):
    assert local(text, "-N 100 --fractional", title).is_refusal("--fractional", "does not go with")


@pytest.mark.parametrize(
    "title", ["auc", "val_roc_auc", "valAUC", "AUROC", "macroF1", "eval/f1", "recall"]
)
def test_another_metric_is_refused(title):
    assert local(column([0.91], title), "-N 100", title).is_refusal("does not apply", "--despite")
    assert local(column([0.91], title), f"-N 100 --despite {title}", title).rows


@pytest.mark.parametrize(
    "title", ["top1", "sauce", "conf1_acc", "f10_accuracy", "val_accuracy", "constraint"]
)
def test_names_that_only_contain_a_metric(title):
    assert local(column([0.91], title), "-N 100", title).err == ""


@pytest.mark.parametrize(
    ("text", "title", "words"),
    [
        ("model,eval_metric,score_val\na,roc_auc,0.96\n", "score_val", "'roc_auc'"),
        ("epoch,accuracy,val_accuracy\n0,0.99,0.82\n", "accuracy", "name val_accuracy"),
        ("train_acc,test_acc\n0.99,0.82\n", "train_acc", "name test_acc"),
        ("number,value,state\n0,0.90,COMPLETE\n1,0.85,PRUNED\n", "value", "--despite state"),
        ("name,acc,vc\na,0.90,400\n", "acc", "'h'"),
        (
            "model,fit_time,score_time,test_score\na,1,1,0.90\nb,1,1,0.85\n",
            "test_score",
            "--fold-size",
        ),
        ("name,acc\na,0.80\nmean,0.90\n", "acc", "summary"),
    ],
)
def test_what_the_rest_of_the_table_shows(text, title, words):
    run = local(text, "-N 100", title)
    assert run.is_refusal(words)
    assert local(text, f"-N 100 {run.err.rpartition('give ')[2]}", title).rows


def test_an_accuracy_that_another_column_names_is_answered():
    assert local("model,eval_metric,score_val\na,accuracy,0.96\n", "-N 100", "score_val").rows


def test_shares_are_no_percentages():
    command = "local -N 1000 --candidates - --error-rate err --percent"
    assert vcbound(command, stdin="err\n0.3\n0.4\n").is_refusal("leave out --percent")
    assert vcbound(command, stdin="err\n0.3\n1.4\n").rows[0]["r1"] == "0.003"


def test_where_selects_candidates_but_not_by_their_scores():
    text = "task,acc\na,0.91\na,0.85\nb,0.99\n"
    assert stats.beta.isf(0.025, 10, 91) == occam(local(text, "-N 100 --where task=a"))
    assert local(text, "-N 100 --where acc=0.99").is_refusal("flatters")


@pytest.mark.parametrize(
    "text",
    [
        "model,acc\n" + "a,1\na,0\nb,1\nb,1\n" * 5,
        "id,acc\n" + "".join(f"{i},{i % 2}.0\n" for i in range(13)),
        "name,acc\n" + "".join(f"test_{i},{i % 2}\n" for i in range(10)),
        "id,acc\n1,True\n2,False\n",
    ],
)
def test_a_log_of_examples_is_refused(text):
    run = vcbound("local -N 10 --candidates - --accuracy acc", stdin=text)
    assert run.is_refusal("holdout", "--correct")


def test_a_few_named_models_with_extreme_scores_are_answered():
    assert local("name,acc\na,1.00\nb,0.00\nc,1.00\n", "-N 100").rows[0]["rule"] == "a"


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("pred,truth,n", ""),
        ("Prediction,Reference,Freq", ""),
        ("pred,truth,count", "--accuracy count --percent"),
    ],
)
def test_a_table_of_counts_is_refused(header, options):
    text = f"{header}\nx,x,50\nx,y,3\ny,x,7\ny,y,40\n"
    run = vcbound(f"local -N 100 --candidates - {options}", stdin=text)
    assert run.is_refusal("holdout", "--count")
