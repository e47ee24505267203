"""The report of a growth function."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from ..rows.answer import GrowthAnswer
from ..rows.measures import Labellings
from .base import Report, Sheet, Style, gathered

_NOTES = [
    "labellings: at most so many; exact while short, and else rounded up. entropy: its logarithm.",
    "vc_dim: for two labels, the largest n at which the formula still reaches 2^n. The class's VC "
    "dimension is at most that.",
]
_LABELLINGS = "The most ways in which the class can label N points."
_ERROR_PATTERNS = (
    "The most error patterns of the class on N labelled points: the different sets of points that "
    "its rules can get wrong. With more than two classes, the column labellings counts these, as "
    "the bounds do; the rules can give many more labellings."
)


class GrowthReport(Report[Labellings]):
    answer: GrowthAnswer

    def pages(self, blocks: Iterable[Labellings]) -> Iterator[Labellings]:
        return gathered(
            blocks,
            lambda rows: rows.N.size,
            lambda parts: Labellings._make(map(np.concatenate, zip(*parts, strict=True))),
        )

    def sheet(self, page: Labellings, style: Style) -> Sheet[Labellings]:
        filled = [column for column in self.columns if any(column.cells(page, 1))]
        heading = _LABELLINGS if self.answer.has_two_classes else _ERROR_PATTERNS
        return Sheet(page, filled, style.digits or self.digits(page), [heading], _NOTES)
