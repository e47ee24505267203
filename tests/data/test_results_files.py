"""Test sets as people have them: logs, losses, counts, long tables and several files."""

import json
from pathlib import Path

import numpy as np
import pytest

from vcbound_cli import InputError
from vcbound_cli.data.result_files import ResultsSpec, read_results
from vcbound_cli.data.tally import Rate, loss_samples, tally
from vcbound_cli.evidence.results import Scoring
from vcbound_cli.table.source import Reading

OFFERS = (
    "cluster",
    "folds",
    "name",
    "id",
    "by",
    "count",
    "where",
    "missing",
    "skip_incomplete",
    "ignore",
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Write files, and read them. `read.notes` and `read.conditions` have the last remarks."""
    monkeypatch.chdir(tmp_path)

    def read(files, kind="classes", *, truth=None, **options):
        files = {"a.csv": files} if isinstance(files, str) else files
        for name, text in (files | ({"truth.csv": truth} if truth else {})).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        reading = Reading(despite=options.pop("despite", ()), offers=OFFERS)
        scoring = Scoring(kind, **{k: options.pop(k) for k in Scoring._fields if k in options})
        spec = ResultsSpec(list(files), scoring, truth=truth and "truth.csv", **options)
        test_set = read_results(spec, reading)
        read.notes = "\n".join(reading.remarks.notes)
        read.conditions = "\n".join(condition.text for condition in reading.remarks.conditions)
        return test_set

    return read


def errors(test_set):
    """Return the errors and the examples of each model, or of each model and group."""
    about, examples, errors = tally(test_set, [Rate()])
    names = [f"{model}/{group}" if group else model for model, group, _, _ in about]
    return dict(zip(names, zip(errors.sum(axis=1), examples.sum(axis=1), strict=True), strict=True))


@pytest.mark.parametrize("words", ["1 0", "1.0 0.0", "true FALSE", "Yes no", "C I", "pass fail"])
def test_right_and_wrong_in_any_words(read, words):
    right, wrong = words.split()
    text = f"text,ok\na,{right}\nb,{wrong}\nc,{right}\n"
    assert errors(read(text, "correct", columns=["ok"])) == {"ok": (1, 3)}


def test_scores_are_scaled_and_mirrored(read):
    test_set = read("judge\n10\n0\n7.5\n10\n", "score", columns=["judge"], range=(0, 10))
    ((statement, sample),) = loss_samples(test_set)
    assert statement.metric == "score"
    assert sample.losses.tolist() == [0, pytest.approx(0.25), 1]
    assert sample.counts.tolist() == [2, 1, 1]


@pytest.mark.parametrize("titles", ["cat,dog,fox", "p_cat,p_dog,p_fox", "P(cat),P(Dog),P(fox)"])
def test_the_largest_probability_wins_and_the_first_of_equals(read, titles):
    text = f"y,{titles}\ncat,.5,.5,0\ndog,.5,.5,0\ndog,.1,.2,.7\ndog,0,1,0\n"
    test_set = read(text, "probabilities", columns=titles.split(","), label="y")
    assert list(errors(test_set).values()) == [(2, 4)]


def test_only_as_much_of_a_prefix_goes_as_must(read):
    test_set = read(
        "y,p10,p11\n10,1,0\n11,1,0\n", "probabilities", columns=["p10", "p11"], label="y"
    )
    assert errors(test_set) == {"p1": (1, 2)}


def test_raw_scores_keep_their_digits(read):
    ranking = read("y,s\nno,-3.25\nyes,1e5\nyes,\n", "ranking", label="y", missing="worst").results
    assert ranking.labels == ("no", "yes")
    assert ranking.truth.tolist() == [False, True, True]
    assert ranking.scores.tolist() == [[-3.25, 1e5, -np.inf]]


CONFUSION = "Prediction,Reference,Freq\nill,ill,81\nfit,ill,14\nill,fit,25\nfit,fit,880\n"
TABLE = {"label": "Reference", "columns": ["Prediction"]}


def test_a_table_of_counts(read):
    with pytest.raises(InputError, match=r"'Freq'.*give count Freq"):
        read(CONFUSION, **TABLE)
    assert errors(read(CONFUSION + "ill,odd,0\n", count="Freq", **TABLE)) == {
        "Prediction": (39, 1000)
    }
    assert errors(read(CONFUSION, despite=["Freq"], **TABLE)) == {"Prediction": (2, 4)}


def test_folds(read):
    text = "repeat,fold,y,m\n0,0,1,1\n0,0,1,0\n0,1,0,0\n1,0,1,0\n1,1,0,1\n1,1,1,0\n"
    for folds in ([], ["fold"]):
        with pytest.raises(
            InputError, match=r"looks like a fold.*give folds (repeat,fold|fold,repeat)"
        ):
            read(text, label="y", columns=["m"], folds=folds)
    _, examples, errors = tally(read(text, label="y", folds=["repeat", "fold"]), [Rate()])
    assert examples.tolist() == [[2, 1, 1, 2]]
    assert errors.tolist() == [[1, 0, 1, 2]]
    assert read.conditions == ""


LONG = "model,item,y,guess\nbig,1,a,a\nbig,2,b,b\nsmall,2,b,a\nsmall,1,a,a\n"


def test_a_long_table(read):
    test_set = read(LONG, label="y", name="model", id="item")
    assert errors(test_set) == {"big": (0, 2), "small": (1, 2)}
    assert read.conditions == ""
    with pytest.raises(InputError, match=r"give name model id item"):
        read(LONG, label="y", columns=["guess"])
    assert len(errors(read(LONG, label="y", columns=["guess"], by=["model"]))) == 2
    assert read.conditions == ""


def test_a_log_with_nested_ids_and_a_row_for_each_filter(read):
    rows = [
        {"doc": {"id": i}, "filter": name, "exact_match": float(i < right)}
        for name, right in (("strict", 1), ("loose", 3))
        for i in range(4)
    ]
    files = {"samples.jsonl": "\n".join(map(json.dumps, rows))}
    test_set = read(files, "correct", columns=["exact_match"], by=["filter"], id="doc.id")
    assert errors(test_set) == {"exact_match/loose": (1, 4), "exact_match/strict": (3, 4)}
    with pytest.raises(InputError, match=r"'doc\.id': repeats"):
        read(files, "correct", columns=["exact_match"])


def test_repeated_trials_are_paired_within_their_cluster(read):
    text = "model,q,ok\na,1,1\na,1,0\na,2,1\nb,2,0\nb,1,1\nb,1,1\n"
    test_set = read(text, "correct", columns=["ok"], name="model", id="q", cluster="q")
    means = [sample.losses.tolist() for _, sample in loss_samples(test_set)]
    assert means == [[0, pytest.approx(0.5)], [0, 1]]


TRUTH, SUBMISSION = "id,y,site\n1,a,x\n2,b,x\n3,a,z\n", "id,y\n3,b\n2,b\n1,a\n"


def test_the_truth_in_a_file_of_its_own(read):
    test_set = read({"mine.csv": SUBMISSION}, truth=TRUTH, label="y", id="id", by=["site"])
    assert errors(test_set) == {"mine/x": (0, 2), "mine/z": (1, 1)}
    files = {"t.csv": "id,y\n1,a\n2,b\n3,a\n", "net.csv": SUBMISSION.replace("y", "guess")}
    assert errors(read(files, label="y", id="id")) == {"net": (1, 3)}


def test_files_with_no_ids_are_joined_by_position(read):
    files = {"new/run.csv": "guess\na\nb\nb\n", "old/run.csv": "out\nb\na\na\n"}
    test_set = read(files, truth="y\na\nb\na\n", label="y")
    assert errors(test_set) == {"new/run.csv": (1, 3), "old/run.csv": (2, 3)}
    assert "joined by position" in read.conditions


def test_json_objects_from_ids_to_values(read):
    files = {"new.json": '{"p": true, "q": true}', "old.json": '{"q": false, "r": true, "p": null}'}
    options = {"columns": ["value"], "id": "id"}
    test_set = read(files, "correct", missing="worst", **options)
    assert errors(test_set) == {"new": (1, 3), "old": (2, 3)}
    assert test_set.missing.tolist() == [[False, False, True], [True, False, False]]
    assert "1 of 3 rows for 'new'" in read.conditions
    assert errors(read(files, "correct", skips=True, **options))["old"] == (1, 1)
    assert "left out 2 of 3 rows" in read.conditions


def test_an_example_that_no_model_answered_counts_against_it(read):
    test_set = read("id,m\n2,b\n", truth=TRUTH, label="y", id="id", missing="worst")
    assert errors(test_set) == {"m": (2, 3)}


@pytest.mark.parametrize("title", ["", "Unnamed: 0"])
def test_the_index_of_pandas_is_no_model(read, title):
    assert errors(read(f"{title},y,m\n7,1,1\n3,0,1\n", label="y")) == {"m": (1, 2)}
    assert "row index" in read.notes


@pytest.mark.parametrize("options", [{"threshold": 0.5}, {"kind": "ranking"}])
def test_a_guessed_positive_label_is_doubted(read, options):
    text = "y,s\n" + "no,0.9\nyes,0.1\n" * 5
    read(text, label="y", **options)
    assert "--positive may be the other label, 'no'" in read.notes
    read(text, label="y", positive="no", **options)
    assert read.notes == ""


OK, LOSS = {"kind": "correct", "columns": ["v"]}, {"kind": "loss", "columns": ["v"]}
JOIN = {"truth": TRUTH, "label": "y", "id": "id"}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ("v\n1\n0.5\n", OK, r"row 3.*'0.5'.*with score"),
        ("k,v\na,1\nb,\n", OK, r"row 3.*missing worst.*skip_incomplete"),
        ("v\n0.5\n1.5\n", LOSS, r"row 3.*1.5.*outside the range 0:1"),
        ("v\n0.5\ninf\n", LOSS, r"row 3.*not a finite number"),
        ("v\n0.5\n", LOSS | {"label": "v"}, r"label: does not go with loss"),
        ("v,n\n1,3\n0,-2\n", OK | {"count": "n"}, r"row 3.*'-2'.*whole number"),
        ("v,n\n1,3\n0,2.5\n", OK | {"count": "n"}, r"row 3.*whole number"),
        ("v,n\n1,0\n", OK | {"count": "n"}, r"must add up"),
        ("v,n\n1,1e12\n0,1\n", OK | {"count": "n"}, r"must add up"),
        ("v,c\n1,a\n0,NA\n", OK | {"cluster": "c"}, r"row 3, column 'c'.*missing"),
        ("v,id\n1,a\n0,a\n", OK | {"id": "id"}, r"row 3.*'a'.*repeats.*cluster"),
        ("v,id\n1,a\n0,\n", OK | {"id": "id"}, r"row 3.*needs an id"),
        ("v,id,f\n1,a,1\n0,a,1\n", OK | {"id": "id", "folds": ["f"]}, r"row 3.*twice in one fold"),
        ("v,id,c\n1,a,1\n0,a,2\n", OK | {"id": "id", "cluster": "c"}, r"'a'.*two clusters"),
        ("id,y\n1,a\n2,b\n", JOIN, r"truth.csv, row 4.*'3'.*no row in a.csv.*missing worst"),
        (SUBMISSION + "4,a\n", JOIN | {"missing": "worst"}, r"row 5.*'4'.*no row in truth.csv"),
        ("id,y,m\n1,a,a\n", JOIN, r"copy of the truth"),
        (SUBMISSION, JOIN | {"by": ["town"]}, r"no column 'town'"),
        (SUBMISSION, JOIN | {"id": None}, r"identifier; give it as id"),
        (SUBMISSION, JOIN | {"id": None, "columns": ["y"]}, r"'id' differs between row 2"),
        ({"t.csv": TRUTH, "s.csv": SUBMISSION}, {"label": "y", "id": "id"}, r"both.*as truth"),
        ({"a.csv": "v\n1\n", "b.csv": "v\n1\n0\n"}, OK, r"1 rows and b.csv has 2.*row 3"),
        ({"a.csv": "v\n1\n", "./a.csv": "v\n1\n"}, OK, r"given twice"),
        (
            LONG.replace("small,1,a", "small,1,b"),
            {"label": "y", "name": "model", "id": "item"},
            r"row 5, column 'y'.*differs",
        ),
        (
            "y,p_a,p_b\na,1,0\nc,1,0\n",
            {"kind": "probabilities", "columns": ["p_a", "p_b"], "label": "y"},
            r"no column for the true label 'c'",
        ),
    ],
)
def test_bad_input_names_its_place(read, files, options, message):
    with pytest.raises(InputError, match=message):
        read(files, **options)


@pytest.mark.parametrize(
    "text", ["a,b\n1,1\n,\n0,1\n,\n", "a\tb\n1\t1\n\t\n0\t1\n\t\n\n", 'a\n1\n""\n0\n""\n\n']
)
def test_a_row_of_blank_results_is_missing(read, text):
    columns = ["a", "b"] if "b" in text else ["a"]
    with pytest.raises(InputError, match=r"row 3.*is missing"):
        read(text, "correct", columns=columns)
    assert errors(read(text, "correct", columns=columns, missing="worst"))["a"] == (3, 4)
    assert "left out" not in read.conditions


def test_a_blank_row_with_no_label_is_left_out_with_a_condition(read):
    assert errors(read("y,m\n1,1\n,\n\n0,1\n,\n", label="y")) == {"m": (1, 2)}
    assert "left out 2 rows" in read.conditions


@pytest.mark.parametrize("total", ["All", "Total", "(all)"])
def test_the_totals_of_an_unused_column_do_not_double_the_examples(read, total):
    sites = "site,y,m,n\nA,1,1,50\nA,1,0,5\nB,1,1,4\nB,0,0,41\n"
    options = {"label": "y", "columns": ["m"], "count": "n"}
    with pytest.raises(InputError, match=r"row 6, column 'site'.*total of other rows"):
        read(sites + f"{total},1,1,54\n{total},1,0,5\n{total},0,0,41\n", **options)
    assert errors(read(sites, **options)) == {"m": (5, 100)}
