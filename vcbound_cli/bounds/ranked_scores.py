"""A classifier's scores, sorted within each true class: the input of the AUC and of thresholds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array, Real
from .occam import MAX_EXACT_SAMPLES


class RankedScores(NamedTuple):
    """The scores of one class in ascending order. The first i of them stand for `totals[i]`
    examples."""

    scores: Array
    totals: Array

    @property
    def size(self) -> int:
        """The number of examples."""
        return int(self.totals[-1])

    def count_below(self, thresholds: Real) -> Array:
        """Count the examples that score less than each threshold."""
        return self.totals[np.searchsorted(self.scores, thresholds, "left")]

    def smallest(self, rank: int) -> float:
        """Return the score of the example with that rank, where the lowest has rank 1."""
        return float(self.scores[np.searchsorted(self.totals, rank) - 1])


ByClass = tuple[RankedScores, RankedScores]  # Of the positive examples, and of the negative.


def rank_by_class(scores: Real, truth: Real, weights: Real | None = None) -> ByClass:
    """Return the ranked scores of the positive examples, and those of the negative examples.

    `truth` is true, or 1, for a positive example. `weights` says how many examples each row stands
    for. Scores are compared as doubles, and may be infinite.
    """
    scores, truth = np.asarray(scores, dtype=float), np.asarray(truth)
    if scores.ndim != 1 or truth.shape != scores.shape:
        raise InputError("there must be one score and one true label for each example")
    if np.isnan(scores).any():
        raise InputError(f"the score of example {np.isnan(scores).argmax() + 1} is not a number")
    if not np.all((truth == 0) | (truth == 1)):
        raise InputError("each true label must be 1 for positive or 0 for negative")
    if weights is not None:
        weights = np.asarray(weights, dtype=float)
        is_count = (weights >= 0) & (weights == np.floor(weights))
        if weights.shape != scores.shape or not is_count.all():
            raise InputError("each row's count of examples must be a whole number, 0 or more")
        if weights.sum() > MAX_EXACT_SAMPLES:
            raise InputError(f"the counts add up to more than {MAX_EXACT_SAMPLES:,} examples")

    def ranked(rows: Array) -> RankedScores:
        if weights is None:
            return RankedScores(np.sort(scores[rows]), np.arange(rows.sum() + 1, dtype=np.int64))
        rows = np.flatnonzero(rows & (weights > 0))
        rows = rows[np.argsort(scores[rows])]
        return RankedScores(scores[rows], np.append(0, np.cumsum(weights[rows], dtype=np.int64)))

    return ranked(truth == 1), ranked(truth == 0)


def confusion(positives: RankedScores, negatives: RankedScores, thresholds: Real) -> Array:
    """Return the true and the false positives, and the false and the true negatives, at each."""
    misses, rejections = positives.count_below(thresholds), negatives.count_below(thresholds)
    return np.array([positives.size - misses, negatives.size - rejections, misses, rejections])


def observed_auc(positives: RankedScores, negatives: RankedScores) -> float:
    """Return the share of (positive, negative) pairs in the right order. A tie counts a half."""
    if not (positives.size and negatives.size):
        raise InputError("an AUC needs at least one positive and one negative example")
    beaten_or_tied = negatives.totals[np.searchsorted(negatives.scores, positives.scores, "right")]
    half_wins = negatives.count_below(positives.scores) + beaten_or_tied
    return int(np.diff(positives.totals) @ half_wins) / (2 * positives.size * negatives.size)
