"""The command and the function `threshold`. tests/bounds checks the choice and its coverage."""

import json

import numpy as np
import pytest
from conftest import parse_csv, vcbound
from scipy.stats import beta, binom

import vcbound_cli
from vcbound_cli import InputError, UnreachableError

LADDER = "y,p\nno,0.5\n" + "".join(f"yes,{score}\n" for score in range(1, 201))
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(2000) < 0.4
SCORES = 1 / (1 + np.exp(-(RANDOM.normal(size=2000) + 3 * TRUTH - 1.5)))


def table(**columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)]) + "\n"


def threshold(options, text=LADDER):
    return vcbound(f"threshold --predictions - --label y {options}", stdin=text)


def test_the_check_value():
    (row,) = threshold("--metric fnr --target 0.05").rows
    assert (row["threshold"], row["N"], row["errors"]) == ("5", "200", "4")
    assert (row["method"], row["class"]) == ("order-statistic", "yes")
    assert float(row["bound"]) == pytest.approx(beta.ppf(0.95, 5, 196))
    assert threshold("--metric recall --target 95% --format value").out == "5\n"


@pytest.mark.parametrize("decimals", [1, 17])
@pytest.mark.parametrize(
    "goal", ["fnr 0.1", "fpr 0.1", "fdr 0.2", "recall 0.9", "specificity 0.9", "precision 0.8"]
)
def test_the_printed_threshold_gives_the_same_counts(goal, decimals):
    metric, target = goal.split()
    text = table(y=TRUTH * 1, p=SCORES.round(decimals))
    (row,) = threshold(f"--metric {metric} --target {target} --digits 2", text).rows
    applied = f"--metric {metric} --positive 1 --threshold {row['threshold']}"
    (again,) = vcbound(f"holdout --predictions - --label y {applied}", stdin=text).rows
    assert (row["N"], row["errors"], row["r1"]) == (again["N"], again["errors"], again["r1"])
    assert list(row)[: len(again)] == list(again)
    if metric.startswith("f"):
        assert float(row["at_most"]) <= float(target)
    else:
        assert float(row["at_least"]) >= float(target)


def test_the_next_float_reads_back():
    text = table(y=[1] + [0] * 100, p=[0.1] + [0.3] * 100)
    value = threshold("--metric fpr --target 0.1 --format value", text).out
    assert float(value) == np.nextafter(0.3, 1)
    applied = f"holdout --predictions - --label y --metric fpr --positive 1 --threshold {value}"
    assert vcbound(applied, stdin=text).rows[0]["errors"] == "0"


def test_models_and_groups_share_epsilon():
    site = np.arange(2000) % 2
    text = table(y=TRUTH * 1, a=SCORES, b=SCORES**2, site=site)
    rows = threshold("--metric fnr --target 0.1 --by site", text).rows
    assert [row["model"] + row["group"] for row in rows] == ["a0", "a1", "b0", "b1"]
    positives = np.sort(SCORES[TRUTH & (site == 1)])
    allowed = max(j for j in range(100) if binom.cdf(j, positives.size, 0.1) <= 0.05 / 4)
    assert float(rows[1]["threshold"]) == positives[allowed]


def test_a_choice_among_other_models_is_paid_for():
    allowed = max(j for j in range(20) if binom.cdf(j, 200, 0.05) <= 0.05 / 10)
    row = threshold("--metric fnr --target 0.05 --class-size 10").rows[0]
    assert row["threshold"] == str(allowed + 1)


def test_a_row_may_stand_for_many_examples():
    text = "y,p,n\n1,0.2,4\n1,0.4,1\n1,0.9,195\n0,0.1,50\n"
    assert threshold("--metric fnr --target 0.05 --count n --format value", text).out == "0.4\n"


def test_a_goal_out_of_reach():
    run = threshold("--metric recall --target 0.99")
    assert (run.status, run.out) == (1, "")
    assert "it takes 299 positive examples, and the data have 200" in run.err
    noise = table(y=TRUTH * 1, p=SCORES[::-1])
    run = threshold("--metric precision --target 0.9", noise)
    assert (run.status, run.out) == (1, "")
    assert "new examples" in run.err


def test_the_groups_that_have_a_threshold_are_still_printed():
    text = table(y=[0] + [1] * 210, p=range(211), site=["big"] * 201 + ["small"] * 10)
    run = threshold("--metric fnr --target 0.05 --by site", text)
    assert run.status == 1
    assert [(row["group"], row["epsilon_share"]) for row in parse_csv(run.out)] == [
        ("big", "0.025")
    ]
    assert "in the group 'small'" in run.err


def test_a_missing_score_is_a_miss_at_every_threshold():
    four, five = (LADDER + "yes,\n" * blanks for blanks in (4, 5))
    assert threshold("--metric fnr --target 0.05", four).is_refusal("row 203", "missing")
    row = threshold("--metric fnr --target 0.05 --missing worst", four).rows[0]
    assert (row["threshold"], row["N"], row["errors"]) == ("1", "204", "4")
    run = threshold("--metric fnr --target 0.05 --missing worst", five)
    assert (run.status, run.out) == (1, "")


def test_the_range_moves_the_thresholds_that_are_tried():
    options = "--metric precision --target 0.8 --format value"
    unit = threshold(options, table(y=TRUTH * 1, p=SCORES)).out
    percent = table(y=TRUTH * 1, p=100 * SCORES)
    assert float(threshold(f"{options} --range 0:100", percent).out) == round(100 * float(unit))
    assert "--range" in threshold(options, percent).err


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ("--metric fnr --target 0.1", "y,p\n1,0.2\n0,NaN\n", ["row 3", "'p'"]),
        ("--metric fnr --target 0.1 --positive 1", "y,p\n1,0.2\n1,0.3\n", ["one class"]),
        ("--metric fnr --target 0.1", "y,p\nill,0.2\nill,0.3\n", ["--positive", "one class"]),
        ("--metric fnr --target 0.1", "y,p\na,0.2\nb,0.3\nc,0.4\n", ["--positive"]),
        ("--metric fnr --target 0.1 --cluster y", LADDER, ["--cluster", "independent"]),
        ("--metric f1 --target 0.9", LADDER, ["--metric", "recall"]),
        ("--metric fnr,fpr --target 0.1", LADDER, ["--metric", "one of"]),
        ("--target 0.1", LADDER, ["--metric"]),
        ("--metric fnr", LADDER, ["--target", "missing"]),
        ("--metric recall --target 1", LADDER, ["--target"]),
        ("--metric fnr --target 0", LADDER, ["--target"]),
        ("--metric fnr --target 0.1 --range 0:5", LADDER, ["--range", "precision"]),
    ],
)
def test_bad_input(options, text, words):
    assert threshold(options, text).is_refusal(*words)


def test_people_see_the_guarantee_and_the_cost():
    text = table(y=[0] * 10 + [1] * 200, p=[*range(10), *range(1, 201)])
    shown = " ".join(threshold("--metric recall --target 0.95 --format table", text).out.split())
    assert "for a score of 5 or more" in shown
    assert "the recall of the model (p) is at least 0.954" in shown
    assert f"not guaranteed: specificity 0.5, precision {196 / 201:.4g}" in shown


@pytest.mark.parametrize("form", ["table", "json", "report"])
def test_every_output_with_sentences_says_how_scores_must_be_rounded(form):
    run = threshold(f"--metric fnr --target 0.05 --format {form}")
    assert "compared as doubles" in " ".join((run.out + run.err).split())


def test_a_certificate_does_not_say_that_the_threshold_was_fixed():
    report = threshold("--metric fnr --target 0.05 --format report").out
    assert "any threshold" not in report
    assert "the target fixed before" in report


def test_the_figure(tmp_path):
    text, figure = table(y=TRUTH * 1, p=SCORES), tmp_path / "t.svg"
    assert threshold(f"--metric recall --target 0.9 --plot {figure}", text).status == 0
    labels = ["observed recall", "observed precision", "goal for recall: 0.9", "chosen threshold"]
    assert [label for label in labels if label not in figure.read_text()] == []


def test_the_library_gives_the_commands_row():
    options = "--metric precision --target 0.8 --format json"
    (printed,) = json.loads(threshold(options, table(y=TRUTH * 1, p=SCORES)).out)
    (row,) = vcbound_cli.threshold(SCORES, TRUTH, metric="precision", target=0.8)
    alarms = printed["threshold"] <= SCORES
    assert (row.details["threshold"], row.details["at_least"]) == (printed["threshold"], 0.8)
    assert row.details["false_positives"] == (alarms & ~TRUTH).sum()
    assert list(row.conditions) == printed["details"]["conditions"]


def test_the_librarys_errors():
    with pytest.raises(UnreachableError, match="299 positive"):
        vcbound_cli.threshold([0, 1], [0, 1], metric="recall", target=0.99)
    with pytest.raises(InputError):
        vcbound_cli.threshold([0, np.nan], [0, 1], metric="recall", target=0.5)
