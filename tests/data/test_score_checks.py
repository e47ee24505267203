"""Scores that are not what the bound assumes draw a condition, or are refused."""

import pytest
from conftest import vcbound
from vcbound_cli.data.candidate_file import CandidateSpec, read_candidates
from vcbound_cli.data.score_columns import Score

from vcbound_cli import InputError
from vcbound_cli.table.reader import Reading


@pytest.fixture
def read(tmp_path):
    def read(text, N, column="acc", **options):
        path, conditions = tmp_path / "scores.csv", []
        path.write_text(text)
        score = column and Score(column, is_accuracy=True)
        spec = CandidateSpec(str(path), N, 0.05, "sauer", score, **options)
        return read_candidates(spec, Reading(condition=conditions.append)), conditions

    return read


@pytest.mark.parametrize(
    ("text", "column", "is_coarse"),
    [
        ("acc\n1.00\n0.81234\n", "acc", True),
        ("acc\n1\n0.81234\n", "acc", True),
        ("acc\n0.91234\n0.8\n", "acc", False),
        ("acc\n45000/50000\n0.8\n", "acc", False),
        ("acc,h\n0.91234,90\n0.9,2\n", "acc", True),
        ("r1\n0.02\n0.10002\n", None, True),
        ("r1,errors\n0.02,1001\n", None, False),
    ],
)
def test_digits_are_judged_by_the_rows_that_may_win(read, text, column, is_coarse):
    conditions = read(text, 50000, column)[1]
    assert any("too few digits" in condition for condition in conditions) == is_coarse


def test_fractional_scores(read):
    assert read("acc\n0.857\n0.7143\n", 7)[1] == []  # 6/7 and 5/7.
    (condition,) = read("acc\n0.857\n0.7812\n", 7)[1]
    assert "row 3" in condition
    assert "--fractional" in condition
    candidates, conditions = read("acc\n0.857\n0.7812\n", 7, fractional=True)
    assert candidates.is_fractional
    assert conditions == []


@pytest.mark.parametrize(
    ("text", "column"),
    [("acc,h\n0.9,3\n", "acc"), ("split0_test_s,split1_test_s\n0.9,0.8\n", "split0_test_s")],
)
def test_fractional_is_refused_for_families_and_folds(read, text, column):
    with pytest.raises(InputError, match="fractional: does not go with"):
        read(text, 100, column, fractional=True)[0].check()


@pytest.mark.parametrize("column", ["auc", "val_roc_auc", "valAUC", "AUROC", "macroF1", "eval/f1"])
def test_another_metric_is_the_first_condition(read, column):
    first, *others = read(f"{column}\n0.91234\nNA\n", 100, column, skip_incomplete=True)[1]
    assert first.startswith(f"The bound does not apply to '{column}'")
    assert others


@pytest.mark.parametrize("column", ["top1", "sauce", "conf1_acc", "f10_accuracy"])
def test_names_that_only_contain_a_metric(read, column):
    assert read(f"{column}\n0.91\n", 100, column)[1] == []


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


@pytest.mark.parametrize("text", ["name,acc\na,1\nb,1\nc,1\n", "name,acc\na,1\nb,0\nc,1\n"])
def test_models_with_extreme_scores_are_answered(read, text):
    candidates, conditions = read(text, 100)
    assert candidates.names == ["a", "b", "c"]
    assert "--correct" in conditions[0]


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
