"""The results of some models on a test set, and how the user asked for them to be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..numerics.arrays import Array

Kind = Literal[
    "classes", "probabilities", "ranking", "chances", "values", "correct", "loss", "score"
]
NEED_LABELS: tuple[Kind, ...] = ("classes", "probabilities", "ranking", "chances", "values")

_EPSILON = float(np.finfo(float).eps)


class Scoring(NamedTuple):
    """What the columns of results hold, and how they are judged.

    ===============  ==========================================================  ===========
    kind             each column holds                                           gives
    ===============  ==========================================================  ===========
    classes          a model's predicted labels, or its scores with `threshold`  `Predicted`
    probabilities    one model's score for one class; the largest wins           `Predicted`
    correct          whether a model was right                                   `Predicted`
    loss, score      numbers within `range`, of which less, or more, is better   `Losses`
    ranking          a model's scores, high for the positive label               `Ranking`
    chances          a model's probability of the positive label                 `Losses`
    values           a model's predictions of a number within `range`            `Losses`
    ===============  ==========================================================  ===========
    """

    kind: Kind = "classes"
    positive: str | None = None
    threshold: float | None = None
    range: tuple[float, float] | None = None
    against_rest: bool = False  # A named positive label is set against all the others.
    exact_labels: bool = False
    missing: Literal["refuse", "worst"] = "refuse"
    skips: bool = False  # Rows with a missing cell are left out.
    measure: str = ""  # The metric of chances or values.
    models: Sequence[str] = ()  # Those to take from a long table, in order. Empty for all.
    anytime: bool = False  # The bound will hold wherever the test stopped.

    @property
    def ends(self) -> tuple[float, float]:
        return self.range or (0.0, 1.0)


class Predicted(NamedTuple):
    """Models' predictions and the true labels, as indexes into `labels`."""

    names: Sequence[str]
    labels: Sequence[str]
    truth: Array
    # A row for each model, with -1 for a missing prediction. Any columns beyond the truth's are
    # unlabelled examples.
    models: Array
    positive: int | None  # None if there are not two labels, and the user named none.
    remark: str = ""  # What the errors are of, if not of the plain predictions.
    is_named: bool = False  # The user named the positive label.
    has_classes: bool = True  # False if all that is known is whether each prediction was right.


class Losses(NamedTuple):
    """Models' losses or scores in their own units, which lie between `low` and `high`."""

    names: Sequence[str]
    values: Array  # A row for each model, with NaN for a missing result.
    low: float
    high: float
    more_is_better: bool
    measure: str = ""  # One of mae, mse, rmse and brier, for the errors of predicted numbers.

    @property
    def metric(self) -> str:
        return self.measure or ("score" if self.more_is_better else "loss")

    def measured(self, measure: str) -> Losses:
        """Return absolute or squared errors as the losses behind another metric."""
        if (self.measure == "mae") == (measure == "mae"):
            return self._replace(measure=measure)
        power = 0.5 if measure == "mae" else 2
        return self._replace(values=self.values**power, high=self.high**power, measure=measure)

    def scaled(self, model: int, *, mirror: bool = False) -> Array:
        """Return a model's losses on a scale from 0 (best) to 1, rounded up, NaN where missing.

        With `mirror`, return 1 minus those losses, also rounded up. The ends of the range are
        exactly 0 and 1.
        """
        values, width = self.values[model], self.high - self.low
        from_top = self.more_is_better != mirror
        if (self.low, self.high, from_top) == (0, 1, False):
            return values.copy()
        distance = self.high - values if from_top else values - self.low
        # Each of the three numbers is within half a unit of its decimal, and so is each step.
        slack = 4 * _EPSILON * (1 + max(abs(self.low), abs(self.high)) / width)
        return np.where(distance == 0, 0, np.minimum(distance / width + slack, 1))


def reaches(scores: Array, threshold: float) -> Array:
    """Return which scores are at or above a threshold, in the scores' own precision.

    So a 32-bit 0.7 reaches the threshold 0.7, as it does in NumPy and pandas.
    """
    with np.errstate(over="ignore"):
        return scores >= scores.dtype.type(threshold)


class Ranking(NamedTuple):
    """Models' raw scores, where a high score speaks for the positive label."""

    names: Sequence[str]
    labels: Sequence[str]  # The names of the negative and the positive side.
    truth: Array  # True for an example with the positive label.
    # A row for each model. A missing score is -inf for a positive example and +inf for a negative.
    # Narrow floats keep their type.
    scores: Array
    remark: str = ""
    is_named: bool = False

    def cut(self, threshold: float) -> Predicted:
        """Return the predictions of the positive label from the threshold upward."""
        rule = f"{self.labels[1]} from a score of {threshold!r} upward"
        truth, models = self.truth.astype(np.int8), reaches(self.scores, threshold).astype(np.int8)
        remark = ", ".join(filter(None, [rule, self.remark]))
        return Predicted(self.names, self.labels, truth, models, 1, remark, self.is_named)


class Groups(NamedTuple):
    """A division of the examples."""

    names: Sequence[str]
    codes: Array  # For each example, an index into `names`.


@dataclass(frozen=True)
class TestSet:
    """Every model's result on every row, and what is known of the rows.

    A row stands for one example, or for `counts` of them. Where a result is `missing`, `results`
    has a mark that the functions of `tally` and `loss_samples` count against the model.
    """

    __test__ = False  # Tells pytest that this class holds no tests.

    results: Predicted | Losses | Ranking
    rows: int
    groups: Groups | None = None
    folds: Groups | None = None
    clusters: Array | None = None  # Each row's cluster, numbered from 0 with no gaps.
    counts: Array | None = None  # Whole numbers above 0.
    missing: Array | None = None  # A row for each model; None if no result is missing.
    is_ordered_by_rows: bool = False  # Only the order of a long table's rows put the models so.

    @property
    def names(self) -> Sequence[str]:
        """The names of the models."""
        return self.results.names

    @property
    def group_names(self) -> Sequence[str]:
        """With no groups, all the rows are one group with no name."""
        return self.groups.names if self.groups else [""]

    @cached_property
    def members(self) -> list[Array]:
        """The rows of each group."""
        if not self.groups:
            return [np.arange(self.rows)]
        ends = np.cumsum(np.bincount(self.groups.codes))
        return np.split(np.argsort(self.groups.codes, kind="stable"), ends[:-1])

    @property
    def has_samples(self) -> bool:
        """Whether its bounds rest on whole samples of losses, and not on counts of errors."""
        return isinstance(self.results, Losses) or self.clusters is not None

    def ends_of(self, metric: str) -> tuple[float, float]:
        """Return the least and the greatest value of a metric of these results."""
        if not isinstance(losses := self.results, Losses):
            return 0.0, 1.0
        if (losses.measure in ("mse", "rmse")) == (metric == "mse"):
            return losses.low, losses.high
        return losses.low, losses.high ** (2 if metric == "mse" else 0.5)

    @property
    def predicted(self) -> Predicted:
        """The results, for a caller that asked for classes, probabilities or correctness."""
        if not isinstance(self.results, Predicted):
            raise TypeError("this test set holds numbers, not predictions")
        return self.results
