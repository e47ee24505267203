"""The report of chosen thresholds: what each guarantees, and what it costs on the other rates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import FieldError
from ..rows.results import Results, concatenate
from ..rows.thresholds import ThresholdAnswer
from .statements import StatementReport

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _names(rows: Results) -> list[str]:
    """Return each row's model and group."""
    pairs = zip(rows.details["model"], rows.details["group"], strict=True)
    return [", ".join(filter(None, pair)) for pair in pairs]


class ThresholdReport(StatementReport):
    answer: ThresholdAnswer

    def _costs(self, row: int) -> str:
        rates = ((name, values[row]) for name, values in self.answer.costs.items())
        return ", ".join(f"{name} {value:.4g}" for name, value in rates if not math.isnan(value))

    def notes(self, rows: Results) -> list[str]:
        whose = [f" for {name}" for name in _names(rows)] if len(rows) > 1 else [""]
        costs = [
            f"The cost{whose[row]}, as observed here and not guaranteed: {text}."
            for row in range(len(rows))
            if (text := self._costs(row))
        ]
        return [*costs, *super().notes(rows)]

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from .bound_plot import MAX_PANELS
        from .figures import legend, line, literal

        rows, answer = concatenate(blocks), self.answer
        if len(rows) > MAX_PANELS:
            raise FieldError("plot", None, f"draws at most {MAX_PANELS} models and groups")
        across = math.ceil(math.sqrt(len(rows)))
        down = math.ceil(len(rows) / across)
        figure.set_size_inches(2.4 + 3.8 * across, 0.4 + 3 * down)
        chosen = zip(answer.curves, _names(rows), rows.details["threshold"], strict=True)
        for row, (curves, name, threshold) in enumerate(chosen):
            axes = figure.add_subplot(down, across, row + 1)
            for number, (rate, values) in enumerate(curves.rates.items()):
                line(axes, curves.thresholds, values, number, f"observed {rate}")
            goal = f"goal for {answer.rate}: {answer.target:g}"
            axes.axhline(answer.target, color="black", linestyle=":", linewidth=1, label=goal)
            axes.axvline(threshold, color="0.6", linewidth=0.8)
            point = threshold, rows.details["observed"][row]
            axes.plot(*point, "k*", markersize=11, label="chosen threshold")
            title = ": ".join(filter(None, [literal(name), f"threshold {float(threshold)}"]))
            axes.set(xlabel="threshold", ylabel="rate", ylim=(-0.03, 1.03), title=title)
        legend(figure, figure.axes)
