"""Rules that competed on one sample."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..complexity.base import Complexity
from ..numerics.arrays import Array
from .errors import ErrorCount


class Candidates(NamedTuple):
    """Rules (h = 0) and families of rules, with their error rates on N examples."""

    names: Sequence[str]
    N: int
    rates: Array  # One column, or one for each fold of a cross-validation.
    h: Array


class Contest(ErrorCount):
    """Some of the candidates, each a case, and the errors of them all.

    `own` is the growth of each case's own family. `rivals` are counts of errors, and how many
    candidates have each.
    """

    wanted = "needs a file of candidates or data; see vcbound local"

    def __init__(
        self,
        scores: ErrorCount,
        is_family: Array,
        own: Complexity,
        rivals: tuple[Array, Array | int],
    ) -> None:
        super().__init__(scores.N, scores.r, scores.down, scores.up)
        self.is_family, self.own, self.rivals = is_family, own, rivals


class SampleWinner(Contest):
    """The best rule of a class. `histogram` counts the class's patterns by their errors."""

    histogram: Array
