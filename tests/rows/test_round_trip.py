"""Rows of every kind of evidence and complexity go through CSV and JSON and come back."""

import json

import pytest
from conftest import ROOT, parse_csv, vcbound

from vcbound_cli import methods
from vcbound_cli.complexity import KINDS
from vcbound_cli.complexity.named import CLASSES
from vcbound_cli.evidence.base import BY_INPUT

# The options of a case for each input that gives a kind of evidence or of complexity.
EVIDENCE = {
    "r1": "-N 1000 -r 0.2 -h 3",
    "errors": "-N 1000 --errors 7 -h 3 --side both",
    "only_a": "-N 1000 --only-a 10 --only-b 60",
    "rate_a": "-N 70 --rate-a 0.2 --samples-b 80 --rate-b 0.4",
}
COMPLEXITIES = {
    "h": "-h 5 --growth sauer",
    "class_size": "--class-size 2^40.5",
    "rule_class": "--class stumps:4",
    "kl": "--kl 7.5 --draws 10000",
    "size": "--size 12 --stable",
    "bits": "--bits 30",
    "nats": "--nats 11.5",
    "prior_mass": "--prior-mass 0.001",
    "entropy": "--entropy worst:25 -k 2",
}
SIZES = str.maketrans({"P": "3", "S": "4", "T": "2", "D": "2"})
CASES = [
    *EVIDENCE.values(),
    *(f"-N 1000 -r 0.05 {options}" for options in COMPLEXITIES.values()),
    *(f"-N 1e6 -r 0.05 --class {kind.usage.translate(SIZES)}" for kind in CLASSES.values()),
    "-N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 --disagreement 0.02",
    "-N 1000 --only-a 10 --only-b 60 --method gaffke,anytime",
    "-N 1000 --errors 7 --class-size 3 --method gaffke,anytime --side both",
    "-N 1000 -r 0.123 --class-size 3 --method kl-union,f1,auc",
]
DIGITS = "--predictions examples/digits.csv --label truth"
SCANS = "--predictions examples/scans.csv --label truth --models cnn,baseline"
JUDGED = "--predictions examples/judged.csv --range 0:10 --score large"
COUNTED_FROM_FILES = [
    f"holdout {DIGITS} --models svm,tree --by ink --metric error,fnr --positive 8 --side both",
    f"difference {DIGITS} --models svm,neighbours,tree",
    f"difference {DIGITS} --models svm,neighbours,tree --all-pairs --method gaffke --by ink",
    f"difference {DIGITS} --models svm,tree --metric fnr,fpr --positive 8 --anytime",
    f"holdout {DIGITS} --models svm,tree --anytime",
    f"holdout {DIGITS} --models tree --metric accuracy,error,f1,recall --positive 8 --side lower",
    f"holdout {SCANS} --metric auc,recall --threshold 0.5 --side both --despite patient",
    "holdout -N 2000 --accuracy 93.5% --metric accuracy",
]
NEEDING_THEIR_FILES = [
    "local -N 2000 --candidates examples/runs.csv --method local-gibbs",
    "local -N 1197 --candidates examples/cv_results.csv --accuracy mean_test_score",
    f"local {DIGITS} --ignore ink --method local-entropy",
    f"holdout {DIGITS} --models svm --metric balanced-accuracy",
    f"holdout {DIGITS} --models svm --folds ink",
    *(
        f"threshold --predictions examples/scores.csv --label truth --metric {goal}"
        for goal in ("recall --target 0.95", "precision --target 0.8")
    ),
    *(
        SAMPLES_OF_LOSSES := [
            f"holdout {JUDGED}",
            f"holdout {JUDGED} --anytime",
            f"holdout {DIGITS} --models tree --cluster truth --anytime",
            f"difference {JUDGED},small",
            f"difference {JUDGED},medium --anytime",
            f"difference {SCANS} --threshold 0.5 --cluster patient",
            f"difference {SCANS} --threshold 0.5 --metric recall --despite patient",
        ]
    ),
]
every_format = pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl"])


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_every_kind_has_a_case():
    assert EVIDENCE.keys() == BY_INPUT.keys()
    assert COMPLEXITIES.keys() == KINDS.keys() - {"log_growth"}  # Only a program can give that.
    commands = [*(f"sweep {case}" for case in EVIDENCE.values()), *NEEDING_THEIR_FILES]
    used = {methods()[row["method"]].evidence for c in commands for row in vcbound(c).rows}
    # The rows of these three are checked beside their commands' own tests.
    others = [x for name, x in methods().items() if name not in ("holm", "shortlist", "fold-means")]
    assert used == {method.evidence for method in others}


@every_format
@pytest.mark.parametrize("command", [*(f"sweep {case}" for case in CASES), *COUNTED_FROM_FILES])
def test_rows_come_back_the_same_and_are_confirmed(command, format):
    rows, stored = vcbound(command).rows, vcbound(f"{command} --format {format}").out
    checked = vcbound("verify -", stdin=stored)
    assert (checked.status, checked.out) == (0, f"{len(rows)} confirmed, 0 too-bold, 0 unchecked\n")

    for row, again in zip(rows, vcbound("sweep --input -", stdin=stored).rows, strict=True):
        bounds = [float(each.pop("bound") or 1) for each in (again, row)]
        assert bounds[0] == pytest.approx(bounds[1], rel=2e-9)
        row.pop("gain", None)  # It moves with the last digit of a stored alpha.
        assert {title: again[title] for title in row} == row


@pytest.mark.parametrize("command", [*(f"sweep {case}" for case in CASES), *COUNTED_FROM_FILES])
def test_a_bound_that_was_lowered_is_caught(command):
    rows = json.loads(vcbound(f"{command} --format json").out)
    rows = [row for row in rows if row["bound"] is not None and row["bound"] < 1]
    rows = rows or pytest.skip("every bound is vacuous")
    stored = json.dumps([row | {"bound": row["bound"] - 0.001} for row in rows])
    assert f"0 confirmed, {len(rows)} too-bold" in vcbound("verify -", stdin=stored).out


@every_format
@pytest.mark.parametrize("command", NEEDING_THEIR_FILES)
def test_rows_that_need_their_file_are_unchecked(command, format):
    checked = vcbound("verify -", stdin=vcbound(f"{command} --format {format}").out)
    assert (checked.status, checked.out.splitlines()[-1]) == (
        1,
        "0 confirmed, 0 too-bold, 1 unchecked",
    )


@pytest.mark.parametrize("method", ["", "--method occam"])
@pytest.mark.parametrize("command", SAMPLES_OF_LOSSES)
def test_a_mean_loss_is_never_read_back_as_a_rate_of_errors(command, method):
    again = vcbound(f"sweep --input - {method}", stdin=vcbound(command).out)
    assert (again.status, again.out) == (2, "")
    assert "repeat the command" in again.err


@pytest.mark.parametrize("change", [{"at_least": 0.93}, {"observed": 0.95}, {"metric": "auc"}])
def test_a_claim_in_the_units_of_the_metric_is_checked(change):
    (row,) = json.loads(vcbound("holdout -N 2000 -r 0.065 --metric accuracy --format json").out)
    assert "0 confirmed, 1 too-bold" in vcbound("verify -", stdin=json.dumps([row | change])).out


def test_the_winner_by_a_mean_loss_is_confirmed():
    stored = vcbound("local -N 2000 --candidates examples/runs.csv --fractional").out
    assert vcbound("verify -", stdin=stored).out == "1 confirmed, 0 too-bold, 0 unchecked\n"


@pytest.mark.parametrize("title", ["rows", "range", "observed", "threshold", "loss"])
def test_a_users_column_stays_theirs_beside_the_rows_of_holdout(title):
    header, row = vcbound(f"holdout {DIGITS} --models svm").out.splitlines()
    again = vcbound("sweep --input -", stdin=f"{header},{title}\n{row},keep\n")
    assert [row[title] for row in again.rows] == ["keep"]


@pytest.mark.parametrize(
    "title",
    [
        "verdict",
        "difference",
        "r1_bound",
        "model",
        "loss",
        "threshold",
        "accuracy",
        "observed",
        "at_least",
        "auc",
        "f1",
        "at_most",
        "rows",
        "range",
        "metric",
    ],
)
@pytest.mark.parametrize("shape", ["--long", "--wide"])
def test_a_users_column_stays_theirs_in_stored_rows(title, shape):
    cases = f"N,h,r1,{title}\n1000,10,0.2,keep\n"
    stored = vcbound(f"sweep --input - --method vapnik {shape}", stdin=cases).out
    assert [row[title] for row in parse_csv(stored)] == ["keep"]
    assert [row[title] for row in vcbound("sweep --input - --method 4.6", stdin=stored).rows] == [
        "keep"
    ]
    assert vcbound("verify -", stdin=stored).out == "1 confirmed, 0 too-bold, 0 unchecked\n"
