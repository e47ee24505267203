"""Tables of candidates and of their scores, as `local --candidates` reads them."""

import numpy as np
import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import folds, local_candidates
from vcbound_cli.data.score_doubts import half_units


def occam(N, errors, rules=1, epsilon=0.05):
    return approx(beta.isf(epsilon / rules, errors + 1, N - errors), rel=1e-8)


def bound(run):
    return float(run.by_method["occam"]["bound"])


def candidates(text, options=""):
    return vcbound(f"local -N 500 --candidates - {options}", stdin=text)


def test_columns_that_agree_are_accepted():
    run = candidates("name,errors,r1,epsilon,alpha\na,33,0.07,0.001,3\n", "-e 0.001")
    assert (bound(run), "'alpha'" in run.err) == (occam(500, 33, 1, 0.001), True)


def test_half_units():
    halves = {"0.25": 5e-3, "7%": 5e-3, "7,5 %": 5e-4, "4e-3": 5e-4, "0.2": 5e-3, "1/3": 0, "0": 0}
    assert half_units(list(halves)).tolist() == approx(list(halves.values()))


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


def upper(errors, N, epsilon=0.05):
    return approx(beta.ppf(1 - epsilon, errors + 1, N - errors), rel=1e-9)


def test_a_percentage_is_refused_as_one():
    line = "local -N 100 --candidates - --accuracy top1 --percent"
    assert vcbound(line, stdin="model,top1\na,about 76\n").is_refusal("from 0 to 100")


def test_a_last_column_with_no_name():
    line = "local -N 100 --candidates - --accuracy top1"
    assert vcbound(line, stdin="model,top1,\na,0.70,0\n").is_refusal("name the others")
    assert vcbound(line, stdin="model,top1,row\na,0.70,0\n").rows[0]["r1"] == "0.3"


TABLES = {
    "leaderboard": (
        "model,top1,top1_err\nnet,90.125,9.875\nold,88.500,11.500\n",
        "--accuracy top1 --percent",
    ),
    "its errors": (
        "model,top1,top1_err\nnet,90.125,9.875\nold,88.5,11.5\n",
        "--error-rate top1_err --percent",
    ),
    "percent signs": ("team;score\nnet;90,125 %\nold;88,5 %\n", "--accuracy score --name team"),
    "Optuna": (
        "number,value,state\nnet,0.90125,COMPLETE\n1,,FAIL\n2,0.885,COMPLETE\n",
        "--accuracy value --skip-incomplete --despite state",
    ),
    "Keras": (
        f"epoch,loss,val_accuracy\n0,0.6,0.885\nnet,0.3,{float(np.float32(0.90125))}\n",
        "--accuracy val_accuracy",
    ),
    "W&B": (
        '"Name","epsilon","val/acc"\n"net","1e-8","0.90125"\n"b","1e-8","0.885"\n',
        "--accuracy val/acc --ignore epsilon",
    ),
    "MLflow": (
        "run_id,metrics.error,tags.mlflow.runName\n1a,0.09875,net\n2b,0.115,x\n",
        "--error-rate metrics.error",
    ),
    "one split": (
        "params,split0_test_score,mean_test_score\nnet,0.90125,0.90125\nb,0.885,0.885\n",
        "--accuracy mean_test_score",
    ),
}


@pytest.mark.parametrize("tool", TABLES)
def test_score_tables_as_they_are_saved(tool):
    text, options = TABLES[tool]
    line = f"local -N 8000 --candidates - {options}"
    run = vcbound(line, stdin=text)
    row = run.by_method["occam"]
    assert (row["rule"], float(row["bound"])) == ("net", upper(790, 8000, 0.025))
    assert "proposed or stopped by its score" in vcbound(f"{line} --format table", stdin=text).out


SEARCH = """\
,params,split0_test_score,split1_test_score,split2_test_score,mean_test_score,mean_train_score
0,"{'depth': 2}",0.8118811881188119,0.8,0.83,0.8139603960396039,0.9
1,"{'depth': 4}",0.8613861386138614,0.88,0.85,0.8637953795379538,1
"""


def test_a_cross_validation():
    run = vcbound("local -N 301 --candidates - --accuracy mean_test_score", stdin=SEARCH)
    (row,) = run.rows
    assert [row[name] for name in ("method", "target", "rule", "vapnik")] == [
        "folds",
        "fold-risk",
        "{'depth': 4}",
        "",
    ]
    assert float(row["bound"]) == approx(0.238172, abs=5e-7)
    wrong = vcbound("local -N 400 --candidates - --accuracy mean_test_score", stdin=SEARCH)
    assert wrong.is_refusal("no count", "-N", "--fold-size")
    scores = [[82 / 101, 0.8, 0.83], [87 / 101, 0.88, 0.85]]
    assert folds(301, accuracy=scores).bound == approx(0.238172, abs=5e-7)
    assert local_candidates(100, accuracy=[0.81, 0.86])[0].bound == upper(14, 100, 0.025)


@pytest.mark.parametrize(
    ("options", "text", "said"),
    [
        ("", TABLES["leaderboard"][0], ["'top1'", "--accuracy", "--error-rate", "--percent"]),
        ("", "number,value\n0,0.9\n", ["'value'", "--accuracy"]),
        ("--accuracy top1", TABLES["leaderboard"][0], ["row 2", "--percent"]),
        ("--accuracy top1 --error-rate top1_err", TABLES["leaderboard"][0], ["conflicts"]),
        ("--percent", "errors\n5\n", ["--percent", "--accuracy"]),
        ("--accuracy s", "s\n-0.31\n", ["row 2", "0 to 1"]),
        ("--accuracy s --percent", "s\n101\n", ["row 2", "0 to 100"]),
        ("--accuracy value --despite state", TABLES["Optuna"][0], ["row 3", "--skip-incomplete"]),
        ("--accuracy mean_train_score", SEARCH, ["mean_test"]),
        ("--accuracy mean_test_score", "mean_test_score\n0.9\n", ["--fold-size"]),
        ("--accuracy mean_test_score", SEARCH.replace("params", "n_resources"), ["halving"]),
        ("--accuracy mean_test_score -N 2", SEARCH, ["-N", "3 folds"]),
    ],
)
def test_a_score_is_never_guessed(options, text, said):
    assert vcbound(f"local -N 301 --candidates - {options}", stdin=text).is_refusal(*said)


def test_scores_with_too_few_digits_draw_a_note():
    command = "local --candidates - --accuracy s --percent -N"
    notes = [
        "too few digits" in vcbound(f"{command} {N}", stdin="s\n76.1\n70\n").err
        for N in (1000, 50000)
    ]
    assert notes == [False, True]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,errors,r1\na,1,0.004\n", ["'r1'", "disagrees"]),
        ("name,errors,r1\na,2,0\n", ["'r1'", "disagrees"]),
        ("name,errors,class_size\na,5,1000\n", ["'class_size'", "'h'"]),
        ("name,errors,class\na,5,stumps:9\n", ["'class'", "'h'"]),
        ("name,errors,class\na,5,SVC\nb,6,thresholds\n", ["row 3", "'class'", "'h'"]),
        ("name,errors,capacity\na,5,finite:9\n", ["'capacity'", "'h'"]),
        ("trial,value\n1,0.8\n", ["'errors'", "'trial', 'value'"]),
    ],
)
def test_columns_that_disagree_or_are_unclear_are_refused(text, words):
    assert candidates(text).is_refusal(*words)


@pytest.mark.parametrize(
    ("columns", "cells", "said"),
    [
        ("class", ["SVC", "Tree"], "does not use 'class'"),
        ("capacity", ["64", "large"], "does not use 'capacity'"),
        ("epsilon", ["0.1", "0.2"], "epsilon is 0.05"),
        ("eps,delta", ["1e-8,1", "1e-6,2"], "does not use 'eps'"),
        ("growth", ["32", "12"], "does not use 'growth'"),
    ],
)
def test_a_models_own_columns_draw_only_a_note(columns, cells, said):
    run = candidates(f"name,errors,{columns}\na,10,{cells[0]}\nb,20,{cells[1]}\n")
    assert bound(run) == occam(500, 10, 2)
    assert said in run.err


@pytest.mark.parametrize("column", ["e", "delta", "h", "n", "class", "alpha"])
def test_the_named_column_is_the_score_whatever_its_name(column):
    run = candidates(f"name,{column}\na,0.050\nb,0.120\n", f"--error-rate {column}")
    assert bound(run) == occam(500, 25, 2)
    assert "does not use" not in run.err


@pytest.mark.parametrize("index", ["", "Unnamed: 0"])
def test_the_index_of_pandas_is_skipped(index):
    run = candidates(f"{index},name,errors\n0,a,10\n1,b,20\n")
    assert bound(run) == occam(500, 10, 2)
    assert run.err == ""


@pytest.mark.parametrize("missing", ["NA", "None", "<NA>", "\\N", "-", ".", "-nan", "#DIV/0!"])
@pytest.mark.parametrize(
    ("column", "cell", "option"),
    [("errors", 10, ""), ("r1", "0.020", ""), ("s", "0.980", "--accuracy s")],
)
def test_a_missing_score_is_refused_or_left_out(missing, column, cell, option):
    text = f"name,{column}\na,{cell}\nb,{missing}\n"
    assert candidates(text, option).is_refusal("row 3", "--skip-incomplete")
    run = candidates(text, f"{option} --skip-incomplete")
    assert bound(run) == occam(500, 10)
    assert "left out 1" in run.err


def test_a_percentage_equals_its_decimal():
    forms = [("0.007", ""), ("0.7%", ""), ("0.7", "--percent --despite s"), ("0.7 %", "--percent")]
    command = "local -N 1000 --candidates - --error-rate s"
    runs = [vcbound(f"{command} {option}", stdin=f"s\n{cell}\n") for cell, option in forms]
    assert bound(runs[0]) == occam(1000, 7)
    assert [run.out for run in runs] == [runs[0].out] * 4
