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
    assert run.rows[0]["errors"] == "1"
    assert "--threshold: is given more than once" in run.err


def test_a_first_file_of_predictions_is_never_dropped():
    digits = ROOT / "examples" / "digits.csv"
    run = vcbound(
        "local --label truth --predictions", digits, "--predictions", "-", stdin="truth,a\n1,1\n"
    )
    assert run.is_refusal("--predictions")
