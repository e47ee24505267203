"""The report of a class's entropies on a sample."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..rows.answer import EntropyAnswer
from ..rows.measures import Entropy
from .base import Report, Sheet, Style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHORT_TITLES = {"rademacher_error": "std error", "rademacher_min": "min", "rademacher_max": "max"}
_NOTE = (
    "patterns: the labellings with a training error of at most the radius; entropy: ln of "
    "their number. min, max: the Rademacher complexity that so many labellings can have."
)


class EntropyReport(Report[Entropy]):
    answer: EntropyAnswer

    def sheet(self, page: Entropy, style: Style) -> Sheet[Entropy]:
        filled = (
            column for column in self.columns if column.is_number and any(column.cells(page, 1))
        )
        shown = [column.titled(_SHORT_TITLES.get(column.title, column.title)) for column in filled]
        heading = (
            f"The class labels these {self.answer.N} examples in {self.answer.patterns} ways: "
            f"its VC entropy is about {np.log(self.answer.patterns):.4f}."
        )
        above = filter(None, [heading, self.answer.rule])
        return Sheet(page, shown, style.digits or self.digits(page), above, [_NOTE])

    def plot(self, figure: Figure, blocks: Sequence[Entropy]) -> None:
        from .figures import legend, line

        rows = Entropy._make(column[np.argsort(blocks[0].radius)] for column in blocks[0])
        figure.set_size_inches(8.2, 3.2)
        left, right = figure.subplots(1, 2, squeeze=False).ravel()
        x = rows.radius
        line(left, x, rows.entropy, 0, "local VC entropy")
        left.axhline(np.log(self.answer.patterns), color="0.45", linestyle=":", label="VC entropy")
        left.set(xlabel="radius (training error)", ylabel="ln of the number of patterns")
        band = rows.rademacher_min, rows.rademacher_max
        right.fill_between(x, *band, color="0.85", label="range the count allows")
        if not np.isnan(rows.rademacher).all():
            line(right, x, rows.rademacher, 1, "local Rademacher\ncomplexity, 2 s.e.")
            right.errorbar(x, rows.rademacher, 2 * rows.rademacher_error, fmt="none", color="k")
        right.set(
            xlabel="radius (training error)", ylabel="Rademacher complexity", xlim=left.get_xlim()
        )
        legend(figure, [left, right])
