"""The figure of a sweep or a plan: one input along the x axis, and a panel for each of the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import RISK, TARGETS
from ..errors import FieldError
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..rows.results import NOT_APPLICABLE, Results
from .figures import legend, line, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_POINTS = 200_000
MAX_PANELS = 16
_REFERENCE = {"color": "black", "linestyle": "-", "marker": ""}


def check_layout(values: int, panels: int) -> None:
    """`values` is the number of values of the input that runs along the x axis."""
    if values < 2:
        raise FieldError("plot", None, "needs something to vary: give an option a list or a range")
    if panels > MAX_PANELS:
        rule = f"draws one input along the x axis, and at most {MAX_PANELS} panels for the others"
        raise FieldError("plot", None, rule)


def check_points(points: int) -> None:
    if points > MAX_POINTS:
        raise FieldError("plot", None, f"draws at most {MAX_POINTS:,} points")


def _caption(inputs: Inputs, names: Sequence[str], row: int) -> str:
    return ", ".join(
        f"{FIELDS[n].symbol} = {str(inputs[n][row]).removesuffix('.0')}" for n in names
    )


def _is_log_spaced(x: Array) -> bool:
    """Return whether the steps between these rising values are more even in their logarithms."""
    if x[0] <= 0 or x.size < 3:
        return bool(x[-1] > 100 * x[0])
    linear, log = (steps.std() / steps.mean() for steps in (np.diff(x), np.diff(np.log(x))))
    return bool(log < linear and x[-1] >= 4 * x[0])


def _on_grid(grid: Array, x: Array, y: Array) -> Array:
    values = np.full(grid.size, np.nan)
    values[np.searchsorted(grid, x)] = y
    return values


def _mark(axes: Axes, optima: list[tuple[float, float]], symbol: str) -> None:
    """Star each optimum. Label the lowest below its star, and others above where they fit."""
    x, y = np.array(sorted(optima, key=lambda point: point[1])).T
    axes.plot(x, y, "k*", markersize=10, label="optimum", zorder=3)
    axes.margins(y=0.12)
    room = np.diff(y, append=np.inf) > 0.12 * (max(y[-1], 0.5) - y[0])
    for i in (0, *np.flatnonzero(room[1:]) + 1):
        note, offset = f"{symbol} = {x[i]:.4g}", (0, 8 if i else -15)
        axes.annotate(note, (x[i], y[i]), offset, textcoords="offset points", ha="center")


class _Panel:
    """Some rows, and where each lies along the x axis."""

    def __init__(self, axes: Axes, rows: Results, x: Array, along: str, names: list[str]) -> None:
        self.axes, self.rows, self.x, self.along, self.names = axes, rows, x, along, names
        self.grid = np.unique(x)

    def curve(self, number: int, values: Array, label: bool = True) -> Array:
        """Draw the values of one method."""
        name, rows = self.names[number], self.rows
        own = (rows.method == name) & (rows.status != NOT_APPLICABLE)
        y = _on_grid(self.grid, self.x[own], values[own])
        if label:
            line(self.axes, self.grid, y, number, name, **(_REFERENCE if name == "vapnik" else {}))
        elif not np.isnan(y).all():
            line(self.axes, self.grid, y, number, None)
        return y

    def bounds(self, curves: Sequence[str]) -> None:
        axes, rows, optima = self.axes, self.rows, []
        for number, name in enumerate(self.names):
            y = self.curve(number, rows.bound)
            self.curve(number, rows.lower, label=False)
            if METHODS[name].uses(self.along) and np.count_nonzero(y < 1) > 1:
                optima.append((self.grid[np.nanargmin(y)], np.nanmin(y)))
        for number, key in enumerate(curves, len(self.names)):
            line(
                axes,
                self.grid,
                _on_grid(self.grid, self.x, rows.passed[key]),
                number,
                literal(key),
                linewidth=2,
            )
        if optima:
            _mark(axes, optima, FIELDS[self.along].symbol)
        if np.isnan(rows.vapnik).all():
            return
        if "vapnik" not in self.names:
            line(
                axes, self.grid, _on_grid(self.grid, self.x, rows.vapnik), 0, "vapnik", **_REFERENCE
            )
        if np.nanmax(rows.vapnik) > 0.1:  # Far below 1/2, the line would flatten the curves.
            label = "1/2: a coin toss" if rows.has_two_classes else "1/2"
            axes.axhline(0.5, color="0.45", linestyle=":", linewidth=1, label=label)


def _panels(
    figure: Figure,
    rows: Results,
    logs: Collection[str] | None,
    y_label: str,
    fill: Callable[[_Panel], None],
) -> None:
    given = ((name, rows.input(name)) for name, field in FIELDS.items() if not field.is_word)
    inputs = {name: values for name, values in given if not is_blank(values).any()}
    distinct = {name: len(set(values.tolist())) for name, values in inputs.items()}
    along = max(distinct, key=distinct.__getitem__)
    others = [name for name in inputs if name != along and distinct[name] > 1]
    keys = list(zip(*(inputs[name].tolist() for name in others), strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    panel = np.array([numbers[key] for key in keys] or [0] * len(rows))
    count = max(len(numbers), 1)
    check_layout(distinct[along], count)
    x = FIELDS[along].position(inputs[along])
    log = along in logs if logs is not None else _is_log_spaced(np.unique(x))

    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    names = sorted(set(rows.method.tolist()), key=list(METHODS).index)
    height = max(2.6 * down + 0.8, 0.2 * len(names) + 1)
    figure.set_size_inches(3.1 * across + 2.2 + (count == 1), height)
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel().tolist()
    for number, axes in enumerate(grid[:count]):
        fill(_Panel(axes, rows.take(panel == number), x[panel == number], along, names))
        axes.set_title(_caption(inputs, others, int(np.argmax(panel == number))))
        axes.set_xlabel(FIELDS[along].label)
        if log and x.min() > 0 and along in QUANTITIES:
            axes.set_xscale("log")
        if number % across == 0:
            axes.set_ylabel(y_label)
    for axes in grid[count:]:
        axes.remove()
    figure.suptitle(_caption(inputs, [name for name in inputs if distinct[name] == 1], 0), size=9)
    legend(figure, grid[:count])


def plot_bounds(
    figure: Figure, rows: Results, logs: Collection[str] | None, curves: Sequence[str]
) -> None:
    targets = set(rows.target[rows.method != "vapnik"]) or {RISK}
    subject = "error rate" if len(targets) > 1 else TARGETS[targets.pop()].short
    _panels(figure, rows, logs, f"bound on the {subject}", lambda panel: panel.bounds(curves))


def plot_plans(figure: Figure, rows: Results, logs: Collection[str] | None, unknown: str) -> None:
    def fill(panel: _Panel) -> None:
        for number in range(len(panel.names)):
            panel.curve(number, panel.rows.detail(unknown))
        if FIELDS[unknown].seeks_least and panel.rows.detail(unknown).min() > 0:
            panel.axes.set_yscale("log")

    _panels(figure, rows, logs, FIELDS[unknown].label, fill)
