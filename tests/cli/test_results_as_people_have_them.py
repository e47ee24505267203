"""holdout and difference on logs, losses, counts, clusters, folds and growing tests."""

import json
import math
import warnings

import numpy as np
import pytest
from conftest import vcbound
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from vcbound_cli import InputError, bound, difference, holdout, local_candidates

HOLDOUT, DIFFERENCE = "holdout --predictions -", "difference --predictions -"


def binomial_limit(errors, N, epsilon=0.05):
    return stats.beta.isf(epsilon, errors + 1, N - errors)


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def numbers(run, title="bound"):
    return [float(row[title]) for row in run.rows]


def close_to(*values):
    return pytest.approx(list(values), abs=5e-7)


def said(command, stdin=""):
    """Return the text of a table, on one line."""
    run = vcbound(f"{command} --format table", stdin=stdin)
    return " ".join(f"{run.out} {run.err}".split())


FIVE_LOSSES = table("x", [[0.1], [0.2], [0.3], [0.4], [0.5]])
COUNTS = table("actual,guess,n", [[0, 0, 890], [0, 1, 10], [1, 0, 20], [1, 1, 80]])
# Two of 20 patients have all their five scans wrong.
VISITS = table("patient_id,truth,net", [[i // 5, i % 2, (i + (i < 10)) % 2] for i in range(100)])
FOLDS = table("fold,truth,guess", [[i % 3, i % 2, (i + (i < 6)) % 2] for i in range(61)])
LOG = "".join(
    json.dumps({"model": model, "item": {"id": i}, "acc": int(i >= wrong)}) + "\n"
    for model, wrong in {"small": 10, "large": 4}.items()
    for i in range(20)
)


def test_a_table_of_counts():
    command = f"{HOLDOUT} --label actual --models guess"
    assert vcbound(command, stdin=COUNTS).is_refusal("--count")
    assert numbers(vcbound(f"{command} --count n", stdin=COUNTS)) == close_to(
        binomial_limit(30, 1000)
    )
    assert vcbound("local -N 9 --candidates - --accuracy n", stdin=COUNTS).is_refusal("--count")


def test_clusters_that_are_all_right_or_all_wrong_count_once():
    run = vcbound(f"{HOLDOUT} --label truth --cluster patient_id --side both", stdin=VISITS)
    (row,) = run.rows
    assert [row[title] for title in ("method", "target", "N", "rows")] == [
        "gaffke",
        "cluster-risk",
        "20",
        "100",
    ]
    assert numbers(run) == close_to(binomial_limit(2, 20, 0.025))
    assert numbers(run, "lower") == close_to(1 - binomial_limit(18, 20, 0.025))
    text = said(f"{HOLDOUT} --label truth --cluster patient_id", VISITS)
    assert "not about a random row" in text and "preprint" in text and "--cluster" not in text


@pytest.mark.parametrize("form", ["table", "json", "report"])
def test_every_format_with_sentences_says_how_a_test_set_must_be_gathered(form):
    run = vcbound(f"holdout -N 100 --errors 3 --format {form}")
    text = " ".join((run.out + run.err).split())
    assert "their number fixed before any look" in text


def test_a_table_says_that_the_class_must_be_fixed_beforehand():
    assert "fixed before the examples were seen" in said("inductive -N 1000 -h 10 -r 0.2")


def test_predictions_out_of_fold():
    command = f"{HOLDOUT} --label truth --models guess"
    assert "--folds" in vcbound(command, stdin=FOLDS).err
    run = vcbound(f"{command} --folds fold --side both", stdin=FOLDS)
    sizes = np.array([21, 20, 20])
    assert numbers(run) == close_to(binomial_limit(2, sizes, 0.025 / 3).mean())
    assert numbers(run, "lower") == close_to(1 - binomial_limit(sizes - 2, sizes, 0.025 / 3).mean())
    assert (run.rows[0]["method"], run.rows[0]["target"]) == ("folds", "fold-risk")
    assert "refitted" in said(f"{command} --folds fold", FOLDS)


def test_a_fold_with_no_example_of_the_class_proves_nothing():
    (row,) = holdout([1, 1, 0, 0], [1, 1, 0, 0], folds=[0, 0, 1, 1], metric="recall")
    assert row.bound == pytest.approx((binomial_limit(0, 2, 0.025) + 1) / 2)


def test_a_long_log():
    assert vcbound("local -N 20 --candidates - --accuracy acc", stdin=LOG).is_refusal("--correct")
    options = "--correct acc --name model --id item.id"
    assert numbers(vcbound(f"{HOLDOUT} {options}", stdin=LOG)) == close_to(0.728042, 0.436614)
    (row,) = vcbound(f"{DIFFERENCE} {options}", stdin=LOG).rows
    assert [row[title] for title in ("model_a", "only_a", "only_b", "method")] == [
        "small",
        "6",
        "0",
        "gaffke",
    ]


def test_the_truth_in_a_file_of_its_own(tmp_path):
    truth, guesses = tmp_path / "truth.csv", tmp_path / "submission.csv"
    truth.write_text(table("id,y", [[i, i % 2] for i in range(10)]))
    guesses.write_text(table("id,y", [[i, (i + (i < 3)) % 2] for i in range(9, -1, -1)]))
    command = f"holdout --predictions {guesses} --label y"
    assert vcbound(f"{command} --predictions {truth}").is_refusal("--truth")
    assert numbers(vcbound(f"{command} --truth {truth} --id id")) == close_to(0.606624)
    assert vcbound(f"{command} --truth {truth} --id id -o {truth}").is_refusal("would replace")
    certificate = vcbound(f"{command} --truth {truth} --id id --format report").out
    assert certificate.count("SHA-256") == 2


def test_a_file_for_each_model_with_a_missing_result(tmp_path):
    new, old = tmp_path / "new.json", tmp_path / "old.json"
    new.write_text(json.dumps({f"q{i}": True for i in range(1, 40)}))
    old.write_text(json.dumps({f"q{i}": i < 20 for i in range(39)}))
    options = f"--predictions {new} --predictions {old} --correct value --id id"
    assert vcbound(f"difference {options}").is_refusal("--missing worst")
    assert vcbound(f"difference {options} --missing worst -o {new}").is_refusal("would replace")
    each = vcbound(f"holdout {options} --missing worst").rows
    assert [(row["model"], row["errors"]) for row in each] == [("new", "1"), ("old", "20")]
    run = vcbound(f"difference {options} --missing worst")
    # new lacks q0, which old got right, and old lacks q39, which new got right.
    assert numbers(run) == numbers(vcbound("difference -N 40 --only-a 1 --only-b 19"))
    assert numbers(run, "lower") == numbers(
        vcbound("difference -N 40 --only-a 0 --only-b 20"), "lower"
    )
    assert numbers(run, "difference") == [-19 / 40]
    assert vcbound("sweep --input -", stdin=run.out).status == 2


def test_a_class_may_be_named_like_a_total():
    text = "y,p,n\nALL,ALL,30\nALL,AML,2\nAML,AML,20\n"
    assert vcbound(f"{HOLDOUT} --label y --count n", stdin=text).rows[0]["N"] == "52"


def test_the_largest_probability_wins():
    text = table("y,p_cat,p_dog", [["cat", 0.9, 0.1], ["dog", 0.5, 0.5], ["dog", 0.2, 0.8]])
    (row,) = vcbound(f"{HOLDOUT} --label y --probabilities p_cat,p_dog", stdin=text).rows
    assert (row["N"], row["errors"]) == ("3", "1")


def test_losses_and_scores_are_mirror_images_in_their_own_units():
    loss = vcbound(f"{HOLDOUT} --loss x", stdin=FIVE_LOSSES)
    assert numbers(loss) == numbers(loss, "at_most") == close_to(0.623553)
    scores = table("x", [[8], [6], [4], [2], [0]])  # 10 - 20 times each loss.
    command = f"{HOLDOUT} --score x --range -10:10"
    run = vcbound(command, stdin=scores)
    assert numbers(run) == close_to(0.623553)
    assert (run.rows[0]["observed"], run.rows[0]["at_most"], run.rows[0]["r1"]) == ("4", "", "0.3")
    value = float(vcbound(f"{command} --format value", stdin=scores).out)
    assert value == pytest.approx(10 - 20 * 0.623553, abs=1e-5)
    statuses = [
        vcbound(f"{command} --fail-below {x}", stdin=scores).status for x in (-2.5, -2.4, 11)
    ]
    assert statuses == [0, 3, 2]


def test_losses_with_counts_and_many_distinct_losses():
    (row,) = holdout(loss=[0, 0.25, 0.5, 0.75, 1], count=[40, 30, 15, 10, 5])
    assert [row.bound] == close_to(0.332810)
    (row,) = holdout(loss=(np.arange(1000) + 0.5) / 1000)
    assert [row.bound] == close_to(0.515515)


@pytest.mark.parametrize("options", ["--correct a,b --method gaffke", "--score a,b"])
def test_two_models_by_gaffke(options):
    text = table("a,b,n", [[0, 1, 9], [1, 0, 3], [1, 1, 20]])
    run = vcbound(f"{DIFFERENCE} {options} --count n", stdin=text)
    expected = (0.055337, -0.410499)[::-1] if "score" in options else (-0.055337, 0.410499)
    assert numbers(run, "lower") + numbers(run) == close_to(*expected)


def test_a_difference_of_scores_is_in_their_units_and_their_direction():
    text = table("new,old", [[10, 0]] * 30 + [[0, 10]] * 5 + [[4, 4]] * 65)
    counted = vcbound("difference -N 100 --only-a 5 --only-b 30 --method gaffke")
    command = f"{DIFFERENCE} --score new,old --range 0:10"
    run = vcbound(command, stdin=text)
    assert numbers(run, "lower") == close_to(-10 * numbers(counted)[0])
    assert numbers(run) == close_to(-10 * numbers(counted, "lower")[0])
    assert (run.rows[0]["difference"], run.rows[0]["verdict"]) == ("2.5", "a-better")
    as_loss = vcbound(f"{DIFFERENCE} --loss new,old --range 0:10", stdin=text)
    assert (as_loss.rows[0]["difference"], as_loss.rows[0]["verdict"]) == ("2.5", "b-better")
    assert [vcbound(f"{command} --fail-below {x}", stdin=text).status for x in (1.1, 2)] == [0, 3]
    (one_sided,) = vcbound(f"{command} --side lower", stdin=text).rows
    assert (one_sided["bound"], one_sided["verdict"]) == ("", "a-better")


def test_a_growing_test():
    assert numbers(vcbound("holdout -N 2000 --errors 130 --anytime")) == close_to(0.084469)
    text = table("ok,n", [[1, 1870], [0, 130]])
    for option in ("--correct", "--score"):
        run = vcbound(f"{HOLDOUT} {option} ok --count n --anytime", stdin=text)
        assert numbers(run) == close_to(0.084469)
    assert [holdout(N=2000, accuracy="93.5%", anytime=True)[0].bound] == close_to(0.084469)
    (plan,) = vcbound("plan --method anytime --errors 130 --target 0.08447").rows
    assert plan["N"] == "2000"


@pytest.mark.parametrize(
    "command", ["holdout -N 99 --errors 3", "difference -N 99 --only-a 1 --only-b 2"]
)
@pytest.mark.parametrize("format", ["table", "report", "json"])
def test_every_result_says_how_the_test_must_have_been_gathered(command, format):
    fixed, growing = (
        " ".join(vcbound(f"{command} --format {format} {x}").out.split()) for x in ("", "--anytime")
    )
    assert "must be independent" in fixed and "fixed before any look" in fixed
    assert "every size of the test" in growing and "fixed before any look" not in growing


@pytest.mark.slow
def test_clusters_are_covered_where_the_bound_on_rows_is_not():
    rng, cluster = np.random.default_rng(0), np.arange(30).repeat(20)
    failures = np.zeros(2)
    for _ in range(150):
        correct = rng.random(600) >= rng.beta(0.2, 0.8, 30)[cluster]  # The true risk is 0.2.
        rows = holdout(correct=correct) + holdout(correct=correct, cluster=cluster)
        failures += [row.bound < 0.2 for row in rows]
    assert failures[0] > 30
    assert failures[1] <= 7


def test_a_test_that_stops_at_its_first_pass():
    N = np.arange(50, 2001, 50)
    errors = np.random.default_rng(0).binomial(50, 0.1, (200, N.size)).cumsum(axis=1)
    passes = {
        name: (bound(name, N=N, errors=errors, class_size=1).bound < 0.1).any(axis=1).mean()
        for name in ("occam", "anytime")
    }
    assert passes["occam"] > 0.12
    assert passes["anytime"] <= 0.05


def test_the_best_of_fractional_scores():
    text = table("model,credit", [["a", 0.61234], ["b", 0.70123], ["c", 0.5]])
    command = "local -N 200 --candidates - --accuracy credit"
    assert "--fractional" in vcbound(command, stdin=text).err
    r = 1 - 0.701225  # The worst score that rounds to the one given.
    expected = optimize.brentq(
        lambda R: 200 * stats.entropy([r, 1 - r], [R, 1 - R]) - math.log(3 / 0.05), r, 0.99
    )
    run = vcbound(f"{command} --fractional", stdin=text)
    assert (run.rows[0]["method"], run.rows[0]["rule"]) == ("kl-union", "b")
    assert numbers(run) == close_to(expected)
    (row,) = local_candidates(200, accuracy=[0.61234, 0.701225, 0.5], fractional=True)
    assert [row.bound] == close_to(expected)


def test_gaffke_does_not_take_a_mean_loss_for_errors_in_silence():
    command = "sweep -N 100 --class-size 1 --method gaffke"
    assert "share of whole errors" in said(f"{command} -r 0.31")
    counted = vcbound(f"{command} --errors 31")
    assert (numbers(counted), counted.err) == (close_to(binomial_limit(31, 100)), "")


def test_two_methods_for_one_difference_are_told_apart():
    text = said(f"{DIFFERENCE} --correct a,b --method paired,gaffke", THREE)
    assert "paired a b" in text and "gaffke a b" in text
    assert "hold by themselves" in text and "hold together" not in text


@given(
    shares=st.lists(st.floats(0, 1), min_size=2, max_size=12),
    low=st.sampled_from([-1e6, -1, 0, 0.1]),
    width=st.sampled_from([0.5, 1, 10, 1e7]),
    kind=st.sampled_from(["loss", "score"]),
    anytime=st.booleans(),
    cluster_size=st.integers(1, 3),
)
def test_limits_lie_around_the_mean_within_any_range(
    shares, low, width, kind, anytime, cluster_size
):
    values, ends = np.repeat(low + width * np.array(shares), cluster_size), (low, low + width)
    options = {"range": ends, "anytime": anytime, "side": "both"}
    options["cluster"] = np.arange(values.size) // cluster_size if cluster_size > 1 else None
    found = holdout(**{kind: values}, **options)[0].details
    assert found["observed"] == pytest.approx(values.mean(), rel=1e-12, abs=1e-9 * width)
    assert ends[0] <= found["at_least"] <= found["at_most"] <= ends[1]
    assert found["at_least"] - 1e-9 <= values.mean() <= found["at_most"] + 1e-9
    (pair,) = difference(**{kind: {"a": values, "b": np.full(values.size, low)}}, **options)
    assert pair.lower - 1e-9 <= values.mean() - low <= pair.bound + 1e-9


def test_no_list_of_methods_has_gained_one():
    every = vcbound("sweep -N 99 --errors 3 --class-size 1 --method all").by_method
    assert every.keys().isdisjoint(["gaffke", "anytime", "kl-union", "f1", "auc"])


THREE = table("a,b,c", [[1, 1, 0]] * 30 + [[1, 0, 0]] * 12 + [[1, 1, 1]] * 58)


@pytest.mark.parametrize(("side", "pairs"), [("both", "ab ac bc"), ("upper", "ab ac ba bc ca cb")])
def test_all_pairs_are_paid_for(side, pairs):
    run = vcbound(f"{DIFFERENCE} --correct a,b,c --all-pairs --side {side}", stdin=THREE)
    assert " ".join(row["model_a"] + row["model_b"] for row in run.rows) == pairs
    alone = vcbound("difference -N 100 --only-a 0 --only-b 12 --side upper -e 1/120")
    assert numbers(run)[:1] == close_to(*numbers(alone))


@pytest.mark.parametrize("format", ["table", "report", "json"])
def test_a_must_be_named_beforehand_unless_all_pairs_are_paid_for(format):
    command = f"{DIFFERENCE} --correct a,b,c --format {format}"
    first, every = (
        " ".join(vcbound(f"{command} {x}", stdin=THREE).out.split()) for x in ("", "--all-pairs")
    )
    assert "named before any score was seen" in first
    assert "named before" not in every and "Every pair is paid for" in every


@pytest.mark.slow
def test_the_winner_of_equal_models_is_seldom_declared_better_with_all_pairs():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(60):
        correct = rng.random((300, 8)) < 0.7
        rows = difference(correct=correct[:, np.argsort(-correct.sum(axis=0))], all_pairs=True)
        verdicts.append(any(row.details["verdict"] != "undecided" for row in rows))
    assert sum(verdicts) <= 3


@pytest.mark.parametrize(
    ("command", "text", "words"),
    [
        (f"{HOLDOUT} --loss x", "x\n0.5\n7\n", ["row 3", "--range"]),
        (f"{HOLDOUT} --loss x", "i,x\na,0.5\nb,0.1\nMean,0.3\n", ["row 4", "summary"]),
        (f"{HOLDOUT} --label actual --count n", COUNTS + "Total,Total,1000\n", ["row 6", "total"]),
        (
            f"{HOLDOUT} --label actual --count n",
            COUNTS + "0,All,900\n1,All,100\n",
            ["row 6", "total"],
        ),
        (f"{HOLDOUT} --loss x --range 1:0", FIVE_LOSSES, ["--range", "lower first"]),
        (f"{HOLDOUT} --loss x --range 0:inf", FIVE_LOSSES, ["--range"]),
        (f"{HOLDOUT} --correct x --range 0:1", FIVE_LOSSES, ["--range", "--loss"]),
        (f"{HOLDOUT} --correct x", FIVE_LOSSES, ["row 2", "--score"]),
        (f"{HOLDOUT} --loss x --score x", FIVE_LOSSES, ["--score", "--loss"]),
        (f"{HOLDOUT} --loss x --metric f1", FIVE_LOSSES, ["--metric", "--loss"]),
        (f"{HOLDOUT} --loss x --fail-below 0.5", FIVE_LOSSES, ["--fail-above"]),
        (f"{HOLDOUT} --loss x --folds x", FIVE_LOSSES, ["--folds", "--loss"]),
        (f"{HOLDOUT} --loss x --cluster=", FIVE_LOSSES, ["--cluster"]),
        (f"{HOLDOUT}", FIVE_LOSSES, ["--label", "--correct"]),
        (f"{HOLDOUT} --correct x --count n", "x,n\n1,5\n0,-2\n", ["row 3", "whole number"]),
        (f"{HOLDOUT} --correct x --id i", "x,i\n1,a\n0,a\n", ["row 3", "--cluster"]),
        (f"{HOLDOUT} --correct x", "x,i\n1,a\n,b\n", ["row 3", "--missing worst"]),
        (f"{HOLDOUT} --label truth --folds fold --anytime", FOLDS, ["--folds", "--anytime"]),
        (f"{HOLDOUT} --label truth --folds fold --cluster fold", FOLDS, ["--folds", "--cluster"]),
        (
            f"{HOLDOUT} --label truth --folds fold --class-size 5",
            FOLDS,
            ["--class-size", "--folds"],
        ),
        (f"{HOLDOUT} --label truth --by fold --anytime", FOLDS, ["--by", "--anytime"]),
        (f"{HOLDOUT} --label actual --count n --metric fnr --anytime", COUNTS, ["--positive"]),
        (f"{DIFFERENCE} --label truth --folds fold", FOLDS, ["--folds", "holdout"]),
        (f"{DIFFERENCE} --loss a,b --method paired", THREE, ["--method", "gaffke"]),
        (f"{DIFFERENCE} --correct a,b --method paired --anytime", THREE, ["--anytime"]),
        (f"{DIFFERENCE} --label a --metric precision", THREE, ["--metric", "holdout"]),
        ("difference -N 9 --only-a 1 --only-b 2 --all-pairs", "", ["--all-pairs", "--predictions"]),
        ("holdout -N 9 --accuracy 93.5", "", ["--accuracy"]),
        ("holdout -N 9 --accuracy 0.9 --errors 1", "", ["--accuracy", "--errors"]),
        ("sweep -N 9 --errors 3 --class-size 1 --method f1", "", ["--errors", "-r"]),
        ("local --predictions a.csv --predictions b.csv --label y", "", ["given twice"]),
    ],
)
def test_bad_input(command, text, words):
    assert vcbound(command, stdin=text).is_refusal(*words)


def test_too_many_slow_statements_are_refused():
    with pytest.raises(InputError, match="at most 10,000"):
        holdout(loss=np.full(10_001, 0.5), by=np.arange(10_001))
    with pytest.raises(InputError, match="at most 10,000"):
        difference(loss=np.full((2, 150), 0.5), all_pairs=True)


def test_the_library_states_a_missing_result_as_a_condition():
    with pytest.raises(InputError, match="missing worst"):
        holdout(score=[1, None, 0.5])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        (row,) = holdout(score=[1, None, 0.5], missing="worst")
    assert row.details["observed"] == 0.5
    assert str(caught[0].message) in row.conditions
