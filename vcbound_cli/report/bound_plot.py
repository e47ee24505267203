"""The figure of a sweep or a plan: one input along the x axis, and a panel for each of the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import RISK, TARGETS
from ..errors import FieldError
from ..inputs.case import FIELDS, PARAMETERS, QUANTITIES, Inputs
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..rows.answer import BoundAnswer
from ..rows.ranking import best_published
from ..rows.results import NOT_APPLICABLE, Results
from .figures import legend, line, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_POINTS = 200_000
MAX_PANELS = 16
_CATONI = "best of Catoni"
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
    """Some of the rows, and where each lies along the x axis. Values are given for all the rows."""

    def __init__(self, axes: Axes, own: Array, x: Array, along: str) -> None:
        self.axes, self.own, self.along = axes, own, along
        self.grid, self._place = np.unique(x[own], return_inverse=True)

    def on_grid(self, values: Array) -> Array:
        y, is_filled = np.full(self.grid.size, np.nan), ~np.isnan(values[self.own])
        y[self._place[is_filled]] = values[self.own][is_filled]
        return y

    def curve(self, number: int, label: str | None, values: Array, **look: Any) -> Array:
        if not np.isnan(y := self.on_grid(values)).all():
            line(
                self.axes,
                self.grid,
                y,
                number,
                label,
                **(_REFERENCE if label == "vapnik" else look),
            )
        return y

    def shade_below(self, values: Array, label: str) -> None:
        if not np.isnan(y := self.on_grid(values)).all():
            self.axes.plot(self.grid, y, color="0.55", linewidth=0.8)
            limits = self.axes.dataLim.frozen()  # The shade must not stretch the axis to 0.
            self.axes.fill_between(self.grid, y, 0, color="0.88", label=label, zorder=0)
            self.axes.dataLim.set(limits)


def _by_method(rows: Results, values: Array) -> dict[str, Array]:
    """Return the values of each method, which are NaN in other rows and where it does not apply."""
    values = np.where(rows.status == NOT_APPLICABLE, np.nan, values)
    names = sorted(set(rows.method.tolist()), key=list(METHODS).index)
    return {name: np.where(rows.method == name, values, np.nan) for name in names}


def _panels(
    figure: Figure,
    rows: Results,
    logs: Collection[str] | None,
    y_label: str,
    curves: int,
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
    height = max(2.6 * down + 0.8, 0.2 * curves + 1)
    figure.set_size_inches(3.1 * across + 2.2 + (count == 1), height)
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel().tolist()
    for number, axes in enumerate(grid[:count]):
        fill(_Panel(axes, panel == number, x, along))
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


def plot_bounds(figure: Figure, rows: Results, answer: BoundAnswer) -> None:
    """Draw each method or the overview, with Vapnik's bound, the user's curves and the floor."""
    if answer.plots_overview:
        claims = answer.claims(rows)
        catoni, other = best_published(rows, claims.target[0])
        his = np.where(catoni.status == NOT_APPLICABLE, np.nan, catoni.bound)
        uppers = {"claim": claims.bound, _CATONI: his, "best other published": other.bound}
        rows = claims
    else:
        uppers = _by_method(rows, rows.bound)
    lowers = _by_method(rows, rows.r1 - rows.lower if answer.plots_margin else rows.lower)
    uppers.setdefault("vapnik", rows.vapnik)
    origin = rows.r1 if answer.plots_margin else 0

    def fill(panel: _Panel) -> None:
        optima = []
        for number, (name, bounds) in enumerate(uppers.items()):
            y = panel.curve(number, name, bounds - origin)
            if name in lowers:
                panel.curve(number, None, lowers[name])
            is_tuned = name == _CATONI and panel.along in PARAMETERS
            is_tuned |= name in rows.method and METHODS[name].uses(panel.along)
            if is_tuned and np.count_nonzero(panel.on_grid(bounds) < 1) > 1:
                optima.append((panel.grid[np.nanargmin(y)], np.nanmin(y)))
        for number, curve in enumerate(answer.schema.own_curves, len(uppers)):
            panel.curve(number, literal(curve.key), curve.of(rows) - origin, linewidth=2)
        panel.shade_below(rows.floor - origin, "below the floor:\nno general bound")
        if optima:
            _mark(panel.axes, optima, FIELDS[panel.along].symbol)
        if answer.plots_margin:
            panel.axes.set_yscale("log")
        elif (rows.vapnik[panel.own] > 0.1).any():  # Lower down, it would flatten the curves.
            label = "1/2: a coin toss" if rows.has_two_classes else "1/2"
            panel.axes.axhline(0.5, color="0.45", linestyle=":", linewidth=1, label=label)

    targets = set(rows.target[rows.method != "vapnik"]) or {RISK}
    y_label = f"bound on the {'error rate' if len(targets) > 1 else TARGETS[targets.pop()].short}"
    if answer.plots_margin:
        y_label += ", minus $r_1$"
    _panels(figure, rows, answer.log_inputs, y_label, len(uppers), fill)


def plot_plans(figure: Figure, rows: Results, logs: Collection[str] | None, unknown: str) -> None:
    found = _by_method(rows, rows.detail(unknown))

    def fill(panel: _Panel) -> None:
        for number, (name, values) in enumerate(found.items()):
            panel.curve(number, name, values)
        if FIELDS[unknown].seeks_least and rows.detail(unknown).min() > 0:
            panel.axes.set_yscale("log")

    _panels(figure, rows, logs, FIELDS[unknown].label, len(found), fill)
