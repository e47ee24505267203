"""Candidates that were scored on one sample, or in a cross-validation, of which the best wins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError
from ..numerics.arrays import Array
from ..remarks import Condition, shown_everywhere
from .base import ErrorCount, Evidence
from .metrics import tidy


class Candidates(NamedTuple):
    """Single rules (h = 0) and families of rules, with their error rates on N examples."""

    names: Sequence[str]
    N: int
    rates: Array  # One column, or a column for each fold of a cross-validation.
    h: Array
    # The least size of a fold. Beside one column of rates, it says that those are means over folds.
    fold_size: int | None = None
    is_fractional: bool = False  # The rates are means of a loss in [0, 1], not shares of errors.
    can_win: Array | None = None  # False for a row that is paid for but may not be picked.
    best_rates: Array | None = None  # The least that the rates may be, where they are not exact.


class Contest(ErrorCount):
    """Some of the candidates, each as a case, together with the errors of all the candidates.

    `own` is the complexity of each case's own family. `error_histogram` holds counts of errors,
    and the number of candidates that have each count.
    """

    wanted = "needs a file of candidates or data; see vcbound local"

    def __init__(
        self, scores: ErrorCount, is_family: Array, own: Complexity, errors: Array
    ) -> None:
        super().__init__(scores.N, scores.r, scores.down, scores.up)
        self.is_family, self.own = is_family, own
        self.error_histogram: tuple[Array, Array | int] = errors, 1


class SampleWinner(Contest):
    """The best rule of a class. `histogram` counts the class's patterns by their errors."""

    histogram: Array


_SPLIT_SIZE = shown_everywhere(
    "split-size", "Each of the {folds} splits is taken to hold at least {size} test examples."
)
_PARTITION = shown_everywhere(
    "partition",
    "The {folds} folds are taken to partition the {N} examples, with {sizes} in each; for "
    "ShuffleSplit, or repeated or unequal folds, give the size of the smallest test split with "
    "--fold-size.",
)


def fold_sizes(N: int, folds: int, fold_size: int | None = None) -> Array:
    """Return the number of test examples in each fold.

    Without a `fold_size` the folds partition the N examples and, as in scikit-learn, the first
    folds take the examples that are left over.
    """
    if fold_size is not None:
        if fold_size > N:
            raise FieldError("fold_size", fold_size, f"cannot exceed the {N} examples of {{N}}")
        return np.full(folds, fold_size)
    if folds > N:
        rule = f"is fewer than the {folds} folds; give the number of all examples"
        raise FieldError("N", N, rule)
    return N // folds + (np.arange(folds) < N % folds)


def partition_condition(N: int, folds: int, fold_size: int | None = None) -> Condition:
    """Return the condition on the sizes of the folds, which a table of scores cannot confirm."""
    if fold_size is not None:
        return _SPLIT_SIZE.about(folds=folds, size=fold_size)
    sizes = " or ".join(map(str, np.unique(fold_sizes(N, folds))))
    return _PARTITION.about(folds=folds, N=N, sizes=sizes)


class FoldMeans(Evidence):
    """Each case is a setting. r is its mean loss over folds of at least `size` examples."""

    wanted = "needs a table of means over folds; see vcbound local --candidates --fold-size"

    def __init__(self, N: int, r: Array, size: int) -> None:
        self.N, self.r, self.size = np.full(r.size, float(N)), r, np.full(r.size, float(size))


class Folds(Evidence):
    """Each case is a setting, with a column for each fold. r is the mean of their error rates."""

    wanted = "needs the scores of a cross-validation; see vcbound local --candidates"

    def __init__(self, N: int, rates: Array, fold_size: int | None = None) -> None:
        sizes = fold_sizes(N, rates.shape[1], fold_size)
        self.partition = partition_condition(N, rates.shape[1], fold_size)
        self.each = ErrorCount.of_rate(np.broadcast_to(sizes, rates.shape), rates)
        self.N, self.r = np.full(len(rates), float(N)), self.each.r.mean(axis=1)


class OutOfFold(Folds):
    """Each case is a statement, with its examples and its errors in a column for each fold."""

    def __init__(self, sizes: Array, errors: Array) -> None:
        # A fold with no examples is taken for one example, right for a lower limit and else wrong.
        is_empty = sizes == 0
        counted, errors = 1.0 * (sizes + is_empty), 1.0 * errors
        self.each = ErrorCount(counted, rates := errors / counted, errors, errors + is_empty)
        self.N = np.maximum(sizes.sum(axis=1), 1.0)
        self.r = tidy(rates.sum(axis=1) / np.maximum((~is_empty).sum(axis=1), 1))
