"""The metrics that a statement about a test set can speak of, and their units.

A bound is computed for a loss between 0 and 1. A metric of which more is better, such as the
recall, is the mirror image of its loss.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, suggest
from ..numerics.arrays import Array, Real

UNIT_RANGE = (0.0, 1.0)
UNIT_TITLES = "observed at_least at_most"

_EPSILON = float(np.finfo(float).eps)


class Metric(NamedTuple):
    """What a metric is called, and what it counts."""

    words: str  # Its name in a sentence.
    counted: str  # The metric whose errors are counted for it.
    more_is_better: bool = False
    among: str = "examples"  # What the column N counts.
    meaning: str = ""  # Its definition, in which {} stands for the class.
    method: str = ""  # The method of a metric that is no plain rate.

    @property
    def is_by_class(self) -> bool:
        return self.counted in ("fnr", "fpr", "fdr", "f1")


_OF_CLASS, _OF_OTHERS = "examples of the class", "examples of the other classes"
_PREDICTED = "examples predicted to be of the class"
_IN, _OUT = "the share of the examples of {} that", "the share of the examples outside {} that"
_ALARMS = "the share of the model's predictions of {} that"
# fmt: off
METRICS = {
    "error": Metric("error rate", "error"),
    "fnr": Metric("miss rate", "fnr", False, _OF_CLASS, f"{_IN} the model misses"),
    "fpr": Metric("false-alarm rate", "fpr", False, _OF_OTHERS, f"{_OUT} the model puts in it"),
    "fdr": Metric("false-discovery rate", "fdr", False, _PREDICTED, f"{_ALARMS} are wrong"),
    "accuracy": Metric("accuracy", "error", True),
    "recall": Metric("recall", "fnr", True, _OF_CLASS, f"{_IN} the model finds"),
    "sensitivity": Metric("sensitivity", "fnr", True, _OF_CLASS, f"{_IN} the model finds"),
    "specificity": Metric("specificity", "fpr", True, _OF_OTHERS, f"{_OUT} the model keeps out"),
    "precision": Metric("precision", "fdr", True, _PREDICTED, f"{_ALARMS} are right"),
    "f1": Metric(
        "F1", "f1", True, "examples that are of the class or predicted to be",
        "the harmonic mean of the precision and the recall for {}", "f1"),
    "balanced-accuracy": Metric(
        "balanced accuracy", "error", True, "examples", "the mean of the classes' recalls",
        "balanced-accuracy"),
    "auc": Metric(
        "AUC", "auc", True, "examples of the smaller class",
        "the chance that an example of {} scores above one outside it, with a tie as a half",
        "auc"),
    "loss": Metric("mean loss", "loss"),
    "score": Metric("mean score", "score", True),
    "mae": Metric("mean absolute error", "mae"),
    "mse": Metric("mean squared error", "mse"),
    "rmse": Metric("root mean squared error", "rmse"),
    "brier": Metric("Brier score", "brier"),
}
# fmt: on
REGRESSION_METRICS = ("mae", "mse", "rmse")
ERROR_RATES = ("error", "fnr", "fpr", "fdr")  # Their rows need no columns in other units.
_GAINS = [name for name, metric in METRICS.items() if metric.more_is_better]


def metric_names(typed: Sequence[str]) -> list[str]:
    """Return each metric once, under its own name, however its case and hyphen were typed."""
    names = [name.strip().lower().replace("_", "-") for name in typed]
    for name, text in zip(names, typed, strict=True):
        if name not in METRICS:
            choices = ", ".join(name for name in METRICS if name not in ("loss", "score"))
            raise FieldError("metric", text, f"must be one of {choices}{suggest(name, METRICS)}")
    return list(dict.fromkeys(names))


def more_is_better(metrics: Array) -> Array:
    """Return, for a column of metrics' names, where more is better."""
    return np.logical_or.reduce([metrics == name for name in _GAINS])


def side_of_loss(side: str | None, is_gain: bool) -> str | None:
    """Return the side of the loss that gives the metric's `side`. None is the loss's upper side."""
    return {"lower": "upper", "upper": "lower"}.get(side or "", side) if is_gain else side


def parse_range(text: str) -> tuple[float, float]:
    """Return the two ends of a range that is written LO:HI."""
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        low = high = math.nan
    if not (low < high and math.isfinite(high - low)):
        raise FieldError("range", text, "must be LO:HI, two numbers with the lower first, as 0:10")
    return low, high


def spell_range(ends: tuple[float, float]) -> str:
    return ":".join(repr(float(end)).removesuffix(".0") for end in ends)


def tidy(values: Array) -> Array:
    """Return observed means without the noise in their last digits. They are not limits."""
    return np.array([float(f"{value:.13g}") for value in values.tolist()])


def in_units(
    metrics: Array, r: Array, lower: Array, bound: Array, ends: tuple[Real, Real] = UNIT_RANGE
) -> dict[str, Array]:
    """Return the columns `observed`, `at_least` and `at_most`, given those of the loss.

    `ends` are the least and the greatest value of the metric, for all the rows or for each.
    """
    (low, high), is_gain, is_root = ends, more_is_better(metrics), metrics == "rmse"
    is_same = ~is_gain & ~is_root & (low == 0) & (high == 1)
    slack = np.where(is_same, 0, 4 * _EPSILON * np.maximum(abs(low), abs(high)))

    def value(loss: Array) -> Array:
        loss = np.where(is_root, np.sqrt(np.abs(loss)), loss)
        return np.where(is_gain, high - loss * (high - low), low + loss * (high - low))

    return {
        "observed": tidy(value(r)),
        "at_least": np.maximum(value(np.where(is_gain, bound, lower)) - slack, low),
        "at_most": np.minimum(value(np.where(is_gain, lower, bound)) + slack, high),
    }
