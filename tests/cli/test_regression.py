"""The MAE, MSE, RMSE and Brier score, against the bound on losses that are worked out here."""

import numpy as np
import pytest
from conftest import vcbound

from vcbound_cli import InputError, holdout

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(10, 91, 60)
GUESSES = np.round(TRUTH + RNG.normal(0, 12, 60), 2)
TEXT = "y,p\n" + "".join(f"{y},{p}\n" for y, p in zip(TRUTH, GUESSES, strict=True))
COMMAND = "holdout --predictions - --label y"


def limits(losses, high, **case):
    (row,) = holdout(loss=losses, range=(0, high), side="both", **case)
    return np.array([row.details[name] for name in ("at_least", "observed", "at_most")])


def shown(row):
    return [float(row[name]) for name in ("at_least", "observed", "at_most")]


def test_each_metric_is_the_mean_of_its_loss_after_clipping():
    errors = np.abs(np.clip(GUESSES, 10, 90) - TRUTH)
    assert (GUESSES < 10).any() or (GUESSES > 90).any()
    squared = limits(errors**2, 80**2, epsilon=0.05 / 3)
    expected = [limits(errors, 80, epsilon=0.05 / 3), squared, np.sqrt(squared)]
    rows = vcbound(f"{COMMAND} --metric mae,mse,rmse --range 10:90 --side both", stdin=TEXT).rows
    assert [row["range"] for row in rows] == ["0:80", "0:6400", "0:80"]
    np.testing.assert_allclose(list(map(shown, rows)), expected, rtol=1e-8)
    results = holdout(GUESSES, TRUTH, metric=["rmse", "mse", "mae"], range=(10, 90), side="both")
    np.testing.assert_allclose([shown(x.details) for x in results], expected[::-1], rtol=1e-8)
    assert any("clipped" in condition for condition in results[0].conditions)


def test_with_no_error_the_limit_is_the_binomial_one():
    text, share = "y,p\n" + "3,3\n7,7\n" * 25, 1 - 0.05 ** (1 / 50)
    for metric, value in {"mae": 10 * share, "mse": 100 * share, "rmse": 10 * share**0.5}.items():
        run = vcbound(f"{COMMAND} --metric {metric} --range 0:10 --format value", stdin=text)
        assert value <= float(run.out) <= value * (1 + 1e-8)


def test_the_brier_score():
    truth, chances = TRUTH % 2, np.clip(GUESSES / 100, 0, 1)
    (row,) = holdout(chances, truth, metric="brier", side="both")
    np.testing.assert_allclose(shown(row.details), limits((chances - truth) ** 2, 1), rtol=1e-9)
    with pytest.raises(InputError, match="no probability"):
        holdout([0.2, 1.5], [0, 1], metric="brier")


def test_a_missing_prediction_counts_as_the_worst():
    run = vcbound(f"{COMMAND} --metric mae --range 0:10 --missing worst", stdin="y,p\n3,3\n7,\n")
    assert run.rows[0]["observed"] == "5"


def test_a_gate_is_in_the_metric_s_units():
    command = f"{COMMAND} --metric rmse --range 0:100 --fail-above"
    assert [vcbound(f"{command} {goal}", stdin=TEXT).status for goal in (40, 12)] == [0, 3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--metric mae", ["--range", "missing"]),
        ("--metric mae --range 20:90", ["column 'y'", "outside the range 20:90"]),
        ("--metric mae,error --range 0:100", ["one at a time"]),
        ("--metric mae --range 0:100 --positive 3", ["--positive"]),
        ("--metric mae --range 0:100 --threshold 3", ["--threshold"]),
        ("--metric mae --range 0:100 --folds y", ["--folds"]),
        ("--range 0:100", ["--range", "mae"]),
    ],
)
def test_bad_input(options, words):
    assert vcbound(f"{COMMAND} {options}", stdin=TEXT).is_refusal(*words)
