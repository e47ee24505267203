"""Summary rows never win a table of candidates, and a model with such a name still can."""

import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli.data.summaries import is_summary

MODELS = ["a,0.180", "b,0.200", "c,0.250"]  # Their mean is 0.21, and their deviation 0.03606.


def winner(lines, options="--error-rate err"):
    run = vcbound(f"local -N 1000 --candidates - {options}", stdin="\n".join(lines) + "\n")
    row = run.by_method["occam"]
    return row["rule"], float(row["bound"]), run.err


def occam(errors, candidates):
    return approx(beta.isf(0.05 / candidates, errors + 1, 1000 - errors), rel=1e-8)


@pytest.mark.parametrize(
    "cell", ["mean", "Avg.", "macro avg", "25%", "Std. Dev.", "**Total:**", "mean ± std", " MAX "]
)
def test_labels_of_summaries(cell):
    assert is_summary(cell)


@pytest.mark.parametrize("cell", ["", "maxout", "mean-shift", "mini", "0.25%", "125%", "N", "SE"])
def test_ordinary_cells(cell):
    assert not is_summary(cell)


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("spread", ["std,0.0361", "Std. Dev.,0.0294", "SE,0.021", "var,0.0013"])
def test_summaries_are_left_out_wherever_they_stand(place, spread):
    rows = [*MODELS[:place], "mean,0.21", spread, *MODELS[place:]]
    name, bound, notes = winner(["model,err", *rows])
    assert (name, bound) == ("a", occam(180, 3))
    assert "left out as summaries" in notes


@pytest.mark.parametrize("name", ["", "all three"])
def test_the_word_may_stand_in_any_column(name):
    lines = ["model,err,remark", *(f"{row},ok" for row in MODELS), f"{name},0.0361,std"]
    assert winner(lines)[:2] == ("a", occam(180, 3))


def test_a_count_and_a_sum_of_accuracies_do_not_win():
    assert winner(["name,errors", "a,30", "b,40", "count,2"], "")[:2] == ("a", occam(30, 2))
    lines = ["name,acc", "a,0.300", "b,0.400", "Total,0.700"]
    assert winner(lines, "--accuracy acc")[:2] == ("b", occam(600, 2))


def test_a_summary_that_cannot_be_confirmed_is_paid_for_but_does_not_win():
    lines = ["model,stat,err", "a,mean,0.200", "a,std,0.15", "b,mean,0.3", "b,std,0.01"]
    name, bound, notes = winner(lines)
    assert (name, bound) == ("a", occam(200, 4))
    assert "cannot win" in notes


def test_a_summary_that_loses_anyway_changes_no_number():
    name, bound, notes = winner(["model,err", "min,0.180", *MODELS, "mean,0.21"])
    assert (name, bound) == ("a", occam(180, 5))
    assert "looks like a summary" in notes


def test_a_mean_is_no_single_rule_among_families():
    text = "name,errors,h\na,100,50\nb,120,60\nmean,110,\n"
    assert {row["rule"] for row in vcbound("local -N 1000 --candidates -", stdin=text).rows} == {
        "a"
    }


@pytest.mark.parametrize("name", ["mean", "median", "weighted avg", "75%", "sum", "N"])
def test_a_model_with_the_name_of_a_statistic_wins_on_the_user_s_word(name):
    lines, options = ["model,err", *MODELS, f"{name},0.150"], "--error-rate err --despite model"
    assert winner(lines, options)[:2] == (name, occam(150, 4))


def test_hyperparameters_with_such_values_are_no_summaries():
    lines = [
        "model,imputer,scaler,err",
        "a,mean,std,0.180",
        "b,median,std,0.200",
        "c,mean,l2,0.250",
    ]
    name, bound, notes = winner(lines)
    assert (name, bound) == ("a", occam(180, 3))
    assert "summar" not in notes


def test_a_summary_that_is_no_rate_is_refused_as_a_summary():
    text = "\n".join(["model,err", *MODELS, "count,3"])
    run = vcbound("local -N 1000 --candidates - --error-rate err", stdin=text)
    assert run.is_refusal("row 5", "summary", "remove")
