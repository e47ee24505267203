"""The scores of a cross-validation."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import Array
from .errors import ErrorCount, Evidence


def fold_sizes(N: int, folds: int) -> Array:
    """As in scikit-learn, the first folds take the examples that are left over."""
    if folds > N:
        raise FieldError(
            "N", N, f"is fewer than the {folds} folds; give the number of all examples"
        )
    return N // folds + (np.arange(folds) < N % folds)


class Folds(Evidence):
    """Each case is a setting, with a column for each fold. r is the mean of their error rates."""

    wanted = "needs the scores of a cross-validation; see vcbound local --candidates"

    def __init__(self, N: int, rates: Array) -> None:
        self.each = ErrorCount.of_rate(
            np.broadcast_to(fold_sizes(N, rates.shape[1]), rates.shape), rates
        )
        self.N, self.r = np.full(len(rates), float(N)), self.each.r.mean(axis=1)
