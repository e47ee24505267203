"""An option that takes one value and is given twice."""

from conftest import ROOT, vcbound


def test_the_last_value_counts_and_a_note_says_so():
    twice, once = vcbound("holdout -N 10 -N 299 --errors 0"), vcbound("holdout -N 299 --errors 0")
    assert twice.rows == once.rows
    assert "more than once" in twice.err
    assert "'299'" in twice.err


def test_the_same_value_twice_draws_no_note():
    assert vcbound("inductive -N 299 -N 299 -h 3 --errors 0").err == ""


def test_a_first_threshold_does_not_vanish_in_silence():
    scores = "truth,score\n0,0.4\n1,0.6\n"
    run = vcbound(
        "holdout --predictions - --label truth --threshold 0.5 --threshold 0.3", stdin=scores
    )
    assert run.is_refusal("--threshold", "'0.5' and '0.3'")


def test_a_first_column_of_clusters_is_never_dropped():
    results = "patient,scan,ok\n1,1,1\n1,2,0\n"
    command = "holdout --predictions - --correct ok --cluster patient --cluster scan"
    assert vcbound(command, stdin=results).is_refusal("--cluster", "'patient' and 'scan'")


def test_a_gate_is_never_loosened_by_a_second():
    case = "holdout -N 100 --errors 10 --fail-above"
    assert vcbound(f"{case} 0.1 --fail-above 0.5").is_refusal("--fail-above")
    assert vcbound(f"{case} 0.5 --fail-above 50%").status == 0


def test_a_first_file_of_predictions_is_never_dropped():
    digits = ROOT / "examples" / "digits.csv"
    run = vcbound(
        "local --label truth --predictions", digits, "--predictions", "-", stdin="truth,a\n1,1\n"
    )
    assert run.is_refusal("--predictions")
