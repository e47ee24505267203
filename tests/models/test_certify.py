"""`certify`, `model_class` and --model, from a fitted model to the bound that they print."""

import hashlib
import pickle
import re

import numpy as np
import pytest
from conftest import vcbound
from scipy.stats import beta

import vcbound_cli
from vcbound_cli import InputError, certify, model_class

pytest.importorskip("sklearn")
pytest.importorskip("xgboost")
pytest.importorskip("skops")
pytest.importorskip("pandas")

import pandas as pd
import skops.io
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

# 400 examples. The label follows `dose`, but for every twentieth: the best split makes 20 errors.
FRAME = pd.DataFrame({"dose": np.arange(400) / 10, "is_adult": np.arange(400) % 2 == 0})
LABELS = np.where((np.arange(400) >= 200) ^ (np.arange(400) % 20 == 7), "sick", "well")
STUMP = "--class tree:splits=1,features=4"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skops.io.dump(DecisionTreeClassifier(max_depth=1).fit(FRAME, LABELS), "named.skops")
    unnamed = DecisionTreeClassifier(max_depth=1).fit(FRAME.to_numpy(float), LABELS)
    skops.io.dump(unnamed, "unnamed.skops")
    FRAME.assign(y=LABELS).to_csv("train.csv", index=False)


def with_model(command, model="named.skops", data="train.csv"):
    return vcbound(f"{command} --model {model} --data {data} --label y")


@pytest.mark.parametrize("command", ["inductive", "inductive --claim", "transductive -k 2"])
@pytest.mark.parametrize("model", ["named.skops", "unnamed.skops"])
def test_a_model_gives_the_rows_of_its_class_and_counts(command, model):
    assert with_model(command, model).rows == vcbound(f"{command} -N 400 --errors 20 {STUMP}").rows


@pytest.mark.parametrize(
    ("command", "typed"),
    [
        ("plan --target 0.1 --claim", "-r 0.05"),
        ("plan --solve r1 --target 0.3 --method vapnik,two-ghost", "-N 400"),
        ("plan --solve epsilon --target 0.3 --method two-ghost", "-N 400 -r 0.05"),
        ("growth", "-N 400"),
    ],
)
def test_the_data_give_what_a_command_does_not_solve_for(command, typed):
    expected = vcbound(f"{command} {typed} {STUMP}").out
    assert expected
    assert with_model(command).out == vcbound(f"{command} {typed} --model named.skops").out
    assert with_model(command).out == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda table: table[["y", "is_adult", "dose"]].to_csv("other.csv", index=False),
        lambda table: table.to_csv("other.csv"),
        lambda table: table.rename(columns=str.upper).to_csv("other.csv", index=False),
        lambda table: table.to_csv("other.csv", sep=";", decimal=",", index=False),
        lambda table: table.to_csv("other.csv", index=False, encoding="utf-16"),
        lambda table: table.to_json("other.csv", orient="records", lines=True),
        lambda table: table.assign(y=table.y.str.upper()).to_csv("other.csv", index=False),
    ],
)
def test_the_examples_as_people_save_them(save):
    save(FRAME.assign(y=LABELS))
    assert with_model("inductive --claim", data="other.csv").rows[0]["r1"] == "0.05"


def test_other_columns_count_as_features_for_a_named_model_and_are_an_error_otherwise():
    more = FRAME.assign(weight=np.arange(400) % 7, height=np.arange(400) % 11)
    more.assign(y=LABELS).to_csv("more.csv", index=False)
    for options, features in {"": 8, "--ignore weight": 6, "--n-features 2": 4}.items():
        (row,) = with_model(f"inductive --claim {options}", data="more.csv").rows
        assert row["capacity"] == f"tree:splits=1,features={features}"
    stump = DecisionTreeClassifier(max_depth=1).fit(FRAME, LABELS)
    assert certify(stump, more, LABELS).capacity == "tree:splits=1,features=8"
    assert certify(stump, more, LABELS, n_features=2).capacity == "tree:splits=1,features=4"
    assert with_model("inductive", "unnamed.skops", "more.csv").is_refusal("takes 2", "--ignore")
    ignoring = with_model("inductive --claim --ignore weight,height", "unnamed.skops", "more.csv")
    assert ignoring.rows[0]["r1"] == "0.05"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dose,y\n1,sick\n", ["no column", "'is_adult'"]),
        ("dose,is_adult,y\n1,1,sick\nlow,1,sick\n", ["row 3", "'dose'", "'low'"]),
        ("dose,is_adult,y\n1,1,sick\n2,1,NA\n", ["row 3", "missing"]),
        ("dose,is_adult,y\n1,1,sick\n2,1,dead\n", ["'dead'", "--n-classes"]),
    ],
)
def test_examples_that_do_not_fit_the_model(text, words, tmp_path):
    (tmp_path / "bad.csv").write_text(text)
    assert with_model("inductive", data="bad.csv").is_refusal(*words)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--model named.skops -h 3 -N 10 -r 0", ["-h", "conflicts with --model"]),
        ("--model named.skops --data train.csv --label y -N 10", ["-N", "conflicts with --data"]),
        ("--model named.skops --data train.csv", ["--label", "missing"]),
        ("--data train.csv --label y -h 3", ["--data", "only with --model"]),
        ("--model train.csv -N 10 -r 0", ["train.csv", "not a whole model"]),
        ("--model absent.json -N 10 -r 0", ["absent.json", "cannot be read"]),
        ("--model named.skops -N 10 -r 0 --n-features 1", ["--n-features", "at least"]),
        ("--model named.skops -N 10 -r 0 -o named.skops --format csv", ["would replace"]),
    ],
)
def test_options_that_do_not_go_together(options, words):
    assert vcbound(f"inductive {options}").is_refusal(*words)


def test_the_sizes_can_be_raised():
    row = with_model("inductive --claim --n-features 50 --n-classes 3").rows[0]
    assert row["capacity"] == "tree:splits=1,features=100,classes=3"


def test_a_pickle_needs_consent(tmp_path):
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(RidgeClassifier().fit(FRAME, LABELS)))
    assert with_model("inductive", "m.pkl").is_refusal("--unpickle")
    row = with_model("inductive --claim --unpickle", "m.pkl").rows[0]
    assert row["capacity"] == "linear:features=2"


def test_a_certificate_lists_both_files_and_how_a_booster_predicts(tmp_path):
    is_sick = (LABELS == "sick").astype(int)
    xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(FRAME, is_sick).save_model("b.json")
    FRAME.assign(y=is_sick).to_csv("train.csv", index=False)
    report = with_model("inductive --format report", "b.json").out
    for name in ("b.json", "train.csv"):
        assert f"{name}: {hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()}" in report
    assert "all its rounds" in report
    assert "must not be resampled" in report


def test_certify_returns_the_claim_with_the_models_conditions():
    model = DecisionTreeClassifier(max_depth=1).fit(FRAME, LABELS)
    claim = certify(model, FRAME, LABELS, epsilon=0.01)
    case = {"N": 400, "errors": 20, "rule_class": "tree:splits=1,features=4", "epsilon": 0.01}
    (typed,) = vcbound_cli.compare(claim=True, **case)
    assert (claim.bound, claim.method, claim.choice) == (typed.bound, typed.method, "a-priori")
    assert claim.capacity == model_class(model)
    assert typed.conditions[-1] in claim.conditions
    assert any("none of its 2 features may have been selected" in text for text in claim.conditions)


def test_a_vacuous_bound_says_what_would_help():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(203, 3)), random.integers(2, size=203)
    forest = RandomForestClassifier(20, bootstrap=False, random_state=0).fit(X, y)
    with pytest.warns(UserWarning) as warnings:
        claim = certify(forest, X, y)
    said = " ".join(str(warning.message) for warning in warnings)
    assert re.search(r"vacuous.*examples would bring it below 1.*vcbound fit", said)
    assert "test set" not in said
    assert (claim.bound, claim.status) == (1, "vacuous")
    N = int(re.search(r"about ([0-9,]+) examples", said)[1].replace(",", ""))
    needed = {"N": N, "r1": 0, "rule_class": claim.capacity}
    assert vcbound_cli.compare(claim=True, **needed)[0].bound < 1

    skops.io.dump(forest, "forest.skops")
    piped = vcbound("inductive --model forest.skops -N 203 --errors 0 --claim")
    assert "examples would bring it below 1" in piped.err
    assert "vcbound fit" in piped.err


def test_a_bound_that_a_constant_rule_beats_says_so():
    """The Pima data have 268 cases among 768 women."""
    X, y = np.random.default_rng(0).normal(size=(768, 2)), np.arange(768) < 268
    assert 0.378 < beta.ppf(0.95, 269, 500) < 0.379
    model, remark = RidgeClassifier().fit(X, y), r"no better.*'False'.*prove 0\.378"
    with pytest.warns(UserWarning, match=remark):
        certify(model, X, y)
    skops.io.dump(model, "weak.skops")
    pd.DataFrame(X, columns=["a", "b"]).assign(y=y).to_csv("weak.csv", index=False)
    assert re.search(remark, with_model("inductive", "weak.skops", "weak.csv").err)
    assert "no better" not in with_model("inductive").err


def test_a_model_outside_every_class_is_sent_to_holdout():
    with pytest.raises(InputError, match=r"KNeighborsClassifier.*vcbound holdout"):
        certify(KNeighborsClassifier().fit(FRAME, LABELS), FRAME, LABELS)


@pytest.mark.parametrize("command", ["inductive", "plan"])
def test_the_examples_in_the_help(command, tmp_path):
    (tmp_path / "named.skops").rename("tree.skops")
    FRAME.assign(diagnosis=LABELS).to_csv("train.csv", index=False)
    booster = xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(FRAME, LABELS == "sick")
    booster.save_model("booster.json")
    (example,) = re.findall(r"vcbound (.*--model .*)", vcbound(f"{command} --help").out)
    assert vcbound(example).rows
