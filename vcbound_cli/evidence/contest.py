"""Rules that were scored on the same sample, of which the best is to be bounded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError
from ..numerics.arrays import Array, argmin_by_group
from .errors import ErrorCount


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

    def check(self) -> None:
        """Refuse the combinations that no bound covers."""
        has_folds, has_families = self.rates.shape[1] > 1, self.h.any()
        if self.is_fractional and (has_folds or has_families):
            kind = "a cross-validation" if has_folds else "families of rules (a column h)"
            rule = f"does not go with {kind}; score the winner on fresh examples instead"
            raise FieldError("fractional", None, f"{rule}, with vcbound holdout --loss")
        if (has_folds or self.fold_size) and has_families:
            rule = "a cross-validation scores single models, so it has no h"
            raise FieldError("candidates", None, rule)

    def eligible(self) -> Array:
        """Return the positions of the candidates that may win."""
        return np.arange(self.h.size) if self.can_win is None else np.flatnonzero(self.can_win)


def contenders(r: Array, h: Array) -> Array:
    """Return the positions of the candidates that no other beats on both error rate and h."""
    best = argmin_by_group(h, r)
    return best[np.append(True, r[best][1:] < np.minimum.accumulate(r[best])[:-1])]


class Contest(ErrorCount):
    """Some of the candidates, each as a case, together with the errors of all the candidates.

    `own` is the complexity of each case's own family. `error_histogram` holds counts of errors,
    and the number of candidates that have each count.
    """

    wanted = "needs a file of candidates or data; see vcbound local"

    def __init__(
        self,
        scores: ErrorCount,
        is_family: Array,
        own: Complexity,
        error_histogram: tuple[Array, Array | int],
    ) -> None:
        super().__init__(scores.N, scores.r, scores.down, scores.up)
        self.is_family, self.own, self.error_histogram = is_family, own, error_histogram


class SampleWinner(Contest):
    """The best rule of a class. `histogram` counts the class's patterns by their errors."""

    histogram: Array
