"""--metric in the words and units that people report, with its gates."""

import numpy as np
import pytest
from conftest import vcbound
from scipy import stats

from vcbound_cli import holdout

# TP = 80, FP = 10, FN = 20 and TN = 890.
COUNTS = "truth,svm,n\nno,no,890\nno,yes,10\nyes,no,20\nyes,yes,80\n"
COMMAND = "holdout --predictions - --label truth --count n"
RATES = {
    "accuracy": (970, 1000),
    "recall": (80, 100),
    "sensitivity": (80, 100),
    "specificity": (890, 900),
    "precision": (80, 90),
}


def run(options, text=COUNTS):
    return vcbound(f"{COMMAND} {options}", stdin=text)


def said(options, text=COUNTS):
    return " ".join(run(f"{options} --format table", text).out.split())


def limits(right, N, epsilon):
    return stats.beta.ppf(epsilon, right, N - right + 1), stats.beta.isf(
        epsilon, right + 1, N - right
    )


@pytest.mark.parametrize("metric", RATES)
def test_a_rate_on_each_side(metric):
    (row,), (low, high) = run(f"--metric {metric}").rows, limits(*RATES[metric], 0.05)
    assert 0 <= low - float(row["at_least"]) < 1e-9
    assert (row["method"], row["metric"], row["at_most"]) == ("occam", metric, "")
    assert float(row["observed"]) == pytest.approx(RATES[metric][0] / RATES[metric][1])
    assert float(row["bound"]) == pytest.approx(1 - low)
    assert 0 <= float(run(f"--metric {metric} --side upper --format value").out) - high < 1e-9
    both = run(f"--metric {metric} --side both --format value").out.split()
    assert list(map(float, both)) == pytest.approx(limits(*RATES[metric], 0.025))


def test_check_values():
    assert float(run("--metric F1 --format value").out) == pytest.approx(0.786959, abs=5e-7)
    text = "truth,svm,n\na,a,90\na,b,10\nb,a,45\nb,b,855\n"
    value = run("--metric balanced_accuracy --format value", text).out
    assert float(value) == pytest.approx(0.882546, abs=5e-7)
    for n, expected in {100: 0.825704, 1000: 0.879197}.items():
        text = f"truth,p,n\n1,0.9,{n * 8 // 10}\n1,0.1,{n // 5}\n0,0.1,5000\n"
        (row,) = run("--metric auc", text).rows
        assert (row["method"], row["observed"], row["N"]) == ("auc", "0.9", str(n))
        assert float(row["at_least"]) == pytest.approx(expected, abs=5e-7)


def test_metrics_of_both_directions_share_epsilon_and_each_gate_looks_at_its_own():
    options = "--metric error,recall"
    values = list(map(float, run(f"{options} --format value").out.split()))
    assert values == pytest.approx([limits(30, 1000, 0.025)[1], limits(80, 100, 0.025)[0]])
    gates = ["--fail-above 0.05 --fail-below 0.7", "--fail-above 0.04", "--fail-below 0.71"]
    assert [run(f"{options} {gate}").status for gate in gates] == [0, 3, 3]
    assert "It was missed" in run(f"{options} --fail-below 0.71 --format report").out


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ("--metric recall", "With 95% confidence, the recall of svm is at least 0.7227."),
        ("--metric f1", "the F1 of svm is at least 0.7869."),
        (
            "--metric fnr --positive yes",
            "share of the examples of the class yes that the model misses",
        ),
        ("--metric balanced-accuracy", "the mean over these classes alone: no, yes."),
    ],
)
def test_the_sentence_uses_the_word_that_was_asked_for(options, sentence):
    assert sentence in said(options)


def test_a_table_has_enough_digits_near_1():
    assert "at least 0.999997" in said("--metric accuracy", "truth,svm,n\na,a,500000\nb,b,500000\n")


def test_scores_with_a_threshold():
    text = "truth,p,n\n0,0.1,9\n0,0.7,1\n1,0.7,8\n1,0.2,2\n"
    assert "name it with --positive" in said("--threshold 0.5 --metric fnr", text)
    assert "--positive" not in said("--threshold 0.5 --metric fnr --positive 1", text)
    rows = run("--threshold 0.5 --metric auc,recall", text).rows
    assert {row["metric"]: row["observed"] for row in rows} == {"recall": "0.8", "auc": "0.94"}
    assert run("--metric auc,recall", text).is_refusal("--threshold")


def test_three_labels_give_a_row_for_each_class():
    text = "truth,svm,n\na,a,5\nb,a,2\nb,b,6\nc,c,7\n"
    assert [row["observed"] for row in run("--metric recall", text).rows] == ["1", "0.75", "1"]
    assert run("--metric auc", "truth,p,n\na,1,5\nb,2,2\nc,3,7\n").is_refusal("--positive")


def test_a_group_with_one_class_proves_nothing():
    text = "truth,p,n,site\n0,0.1,9,x\n1,0.7,8,x\n0,0.1,5,y\n"
    finished = run("--metric auc,f1,precision --threshold 0.5 --by site --side both", text)
    empty = [(r["N"], r["at_least"], r["at_most"]) for r in finished.rows if r["group"] == "y"]
    assert empty == [("0", "0", "1")] * 3
    assert "there are no examples" in finished.err
    assert vcbound("verify -", stdin=finished.out).out == "6 confirmed, 0 too-bold, 0 unchecked\n"


@pytest.mark.parametrize("metric", ["f1", "balanced-accuracy", "auc"])
@pytest.mark.parametrize("option", ["--cluster truth", "--folds truth", "--anytime"])
def test_the_metrics_that_are_no_mean_need_a_plain_test(metric, option):
    assert run(f"--metric {metric} {option}").is_refusal(metric, option.split()[0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--metric acuracy", ["did you mean 'accuracy'"]),
        ("--metric loss", ["--loss"]),
        ("--fail-below 0.9", ["--metric accuracy"]),
        ("--metric recall --fail-above 0.1", ["--fail-below"]),
        ("--metric recall --fail-below 90", ["--fail-below"]),
        ("--metric recall --fail-below 0.5 --side upper", ["--fail-below", "--side"]),
    ],
)
def test_bad_options(options, words):
    assert run(options).is_refusal(*words)


def test_an_accuracy_from_counts():
    as_error = vcbound("holdout -N 2000 --accuracy 93.5% --metric error")
    assert as_error.out == vcbound("holdout -N 2000 -r 0.065").out
    value = vcbound("holdout -N 2000 --accuracy 93.5% --fail-below 0.92 --format value")
    assert (value.status, float(value.out)) == (0, pytest.approx(limits(1870, 2000, 0.05)[0]))


def test_a_plan_for_an_auc():
    (row,) = vcbound("plan --method auc -r 0.1 --target 0.120804").rows
    assert int(row["N"]) == 1000


def test_coverage_with_tied_scores_and_a_rare_class():
    rng, prevalence = np.random.default_rng(0), 0.1
    positives, negatives = [0.1, 0.3, 0.6], [0.7, 0.2, 0.1]  # The chance of each of three scores.
    recall, specificity = 0.9, 0.7
    precision = prevalence * recall / (prevalence * recall + (1 - prevalence) * (1 - specificity))
    truths = {
        "recall": recall,
        "precision": precision,
        "f1": 2 / (1 / recall + 1 / precision),
        "balanced-accuracy": (recall + specificity) / 2,
        "auc": 0.1 * 0.35 + 0.3 * 0.8 + 0.6 * 0.95,
    }
    law = np.outer([1 - prevalence, prevalence], [1, 1, 1]) * [negatives, positives]
    failures = observed_too_high = 0
    for count in rng.multinomial(300, law.ravel(), 40):
        options = {"count": count, "metric": list(truths), "threshold": 1, "epsilon": 0.2}
        found = [row.details for row in holdout([0, 1, 2] * 2, [0, 0, 0, 1, 1, 1], **options)]
        failures += any(row["at_least"] > truths[row["metric"]] for row in found)
        observed_too_high += any(row["observed"] > truths[row["metric"]] for row in found)
    assert failures <= 8
    assert observed_too_high > 20
