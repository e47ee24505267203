"""Results in the types that programs hold them in: 32-bit floats, mixed ids and Arrow tables."""

import numpy as np
import pytest
from conftest import vcbound

from vcbound_cli import holdout, threshold

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

TRUTH = np.arange(400) < 200


def tied_scores(positive, negative):
    return np.where(TRUTH, positive, negative).astype(np.float32)


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("recall", (0.7, 0.1)),  # A 32-bit 0.7 is below 0.7, and a 32-bit 0.1 is above 0.1.
        ("recall", (0.1, 0.07)),
        ("specificity", (0.1, 0.07)),
        ("precision", (1, 0.7)),
    ],
)
def test_a_threshold_for_32_bit_scores_holds_in_either_precision(metric, values, tmp_path):
    scores, path = tied_scores(*values), tmp_path / "scores.parquet"
    pq.write_table(pa.table({"y": TRUTH, "p": scores}), path)
    file = f"--predictions {path} --label y"
    text = vcbound(f"threshold {file} --metric {metric} --target 0.9 --format value").out
    (row,) = threshold(scores, TRUTH, metric=metric, target=0.9)
    assert (chosen := float(text)) == row.details["threshold"]
    assert ((scores >= np.float32(chosen)) == TRUTH).all()
    assert ((scores.astype(float) >= chosen) == TRUTH).all()
    assert vcbound(f"holdout {file} --threshold {chosen!r}").rows[0]["errors"] == "0"


@pytest.mark.parametrize("metric", ["error", "error,auc"])
def test_a_32_bit_score_reaches_the_threshold_that_it_prints_as(metric):
    rows = holdout(tied_scores(0.7, 0.1), TRUTH, threshold=0.7, metric=metric)
    assert rows[0].details["errors"] == 0


def test_clusters_are_told_apart_as_in_a_file():
    clusters = np.array([17, 17.0, "a", "a "], object)
    assert holdout(correct=[1, 1, 1, 1], cluster=clusters)[0].N == 2
    assert holdout(correct=[1, 1], cluster=["a", "A"])[0].N == 1


def test_an_arrow_table_names_its_models():
    rows = holdout(correct=pa.table({"new": [1, 1, 0], "old": [1, 0, 0]}))
    assert {row.details["model"]: row.details["errors"] for row in rows} == {"new": 1, "old": 2}
