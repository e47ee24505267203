"""The report of a ranking: which models could be first, and the range of each model's rank."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import Array
from ..rows.columns import MIN_TABLE_DIGITS
from ..rows.results import Results, concatenate
from .statements import StatementReport

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DRAWN = 200  # Rows of a figure.
_MAX_NAMED = 10  # Models in a sentence.


def _rankings(rows: Results) -> dict[str, Results]:
    """Return the rows of each ranking, by its group, class and metric if there are several."""
    parts = [rows.details[title] for title in ("group", "class", "metric")]
    parts = [part for part in parts if (part != part[0]).any()]
    names = np.array([", ".join(part[i] for part in parts) for i in range(len(rows))], object)
    return {name: rows.take(names == name) for name in dict.fromkeys(names)}


def _leaders(rows: Results) -> str:
    """Say which models of one ranking could be first."""
    names = rows.details["model"][rows.details["best_rank"] == 1].tolist()
    if len(names) == 1:
        return f"Only {names[0]} could be first."
    if len(names) == len(rows):
        return f"Any of the {len(names)} models could be first."
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"any of {len(names) - _MAX_NAMED + 1} others"]
    return f"The first could be {', '.join(names[:-1])} or {names[-1]}."


class RankReport(StatementReport):
    def digits(self, page: Results) -> int:
        return MIN_TABLE_DIGITS

    def marked(self, rows: Results) -> Array:
        return rows.details["best_rank"] == 1

    def claims(self, rows: Results, digits: int) -> list[str]:
        leaders = [
            f"{name}: {_leaders(own)}" if name else _leaders(own)
            for name, own in _rankings(rows).items()
        ]
        return [*leaders, *super().claims(rows, digits)]

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from matplotlib.ticker import MaxNLocator

        from .figures import legend, literal
        from .prose import percent

        rows = concatenate(blocks)
        if len(rows) > MAX_DRAWN:
            raise FieldError("plot", None, f"draws at most {MAX_DRAWN} rows, not {len(rows):,}")
        rankings = _rankings(rows)
        figure.set_size_inches(7.5, 0.8 * len(rankings) + 0.2 * len(rows) + 0.4)
        panels = figure.subplots(len(rankings), squeeze=False).ravel()
        label = f"possible ranks,\nall at {percent(repr(float(rows.epsilon[0])))}"
        for axes, (name, own) in zip(panels, rankings.items(), strict=True):
            best, worst = own.details["best_rank"], own.details["worst_rank"]
            y = np.arange(len(own))
            axes.barh(y, worst - best + 0.7, 0.6, best - 0.35, color="#9ECAE1", label=label)
            axes.plot(own.details["rank"], y, "ko", markersize=3.5, label="observed rank")
            axes.set_yticks(y, [literal(model[:60]) for model in own.details["model"]])
            axes.set(title=literal(name), xlim=(0.5, y.size + 0.5), ylim=(y.size - 0.5, -0.5))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            axes.set_axisbelow(True)
        panels[-1].set_xlabel("rank (1 is best)")
        legend(figure, list(panels))
