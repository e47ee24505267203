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

    def count_up_to(self, thresholds: Real) -> Array:
        """Count the examples that score no more than each threshold."""
        return self.totals[np.searchsorted(self.scores, thresholds, "right")]

    def smallest(self, rank: int) -> float:
        """Return the score of the example with that rank, where the lowest has rank 1."""
        return float(self.scores[np.searchsorted(self.totals, rank) - 1])


def rank_by_class(
    scores: Real, truth: Real, weights: Real | None = None
) -> tuple[RankedScores, RankedScores]:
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
    positive = truth == 1
    if weights is None:
        ordered = np.sort(scores[positive]), np.sort(scores[~positive])
        positives, negatives = (
            RankedScores(x, np.arange(x.size + 1, dtype=np.int64)) for x in ordered
        )
        return positives, negatives
    weights = np.asarray(weights, dtype=float)
    if weights.shape != scores.shape or not np.all((weights >= 0) & (weights == np.floor(weights))):
        raise InputError("each row's count of examples must be a whole number, 0 or more")
    if weights.sum() > MAX_EXACT_SAMPLES:
        raise InputError(f"the counts add up to more than {MAX_EXACT_SAMPLES:,} examples")

    def ranked(rows: Array) -> RankedScores:
        rows = np.flatnonzero(rows & (weights > 0))
        rows = rows[np.argsort(scores[rows])]
        return RankedScores(scores[rows], np.append(0, np.cumsum(weights[rows], dtype=np.int64)))

    return ranked(positive), ranked(~positive)
