"""--plot: the figures of sweeps, plans, thresholds, ranks and entropies.

Lines differ in dash and marker as well as in colour, so that they can be told apart in greyscale.
A sweep or a plan has one input along the x axis, and a panel for each combination of the rest.
"""

from __future__ import annotations

import io
import math
import os
import re
from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import RISK, TARGETS
from ..errors import FieldError, VCBoundError
from ..inputs.case import FIELDS, PARAMETERS, QUANTITIES, Inputs
from ..inputs.sources import Grid
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..rows.answer import Answer, BoundAnswer, EntropyAnswer, PlanAnswer, ThresholdAnswer
from ..rows.measures import Entropy
from ..rows.results import NOT_APPLICABLE, Results, best_published, concatenate
from .escaping import one_line
from .prose import percent
from .statements import rankings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


MAX_POINTS = 200_000
MAX_PANELS = 16
MAX_RANKED = 200  # Rows in the figure of a ranking.
_TOO_MANY = f"draws at most {MAX_POINTS:,} points"
_CATONI = "best of Catoni"
_REFERENCE = {"color": "black", "linestyle": "-", "marker": ""}
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#AA4499", "#B8860B", "#332288", "#882255")
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (2, 1)))
_MARKERS = "os^Dv<>PXdx+hp1234"
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "vcbound",  # The same input gives the same bytes.
}
_NO_DATES: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def line(axes: Axes, x: Array, y: Array, number: int, label: str | None, **more: Any) -> None:
    step = max(1, x.size // 8)
    lone = ~np.isnan(y) & np.isnan(np.append(y[1:], np.nan)) & np.isnan(np.append(np.nan, y[:-1]))
    look: dict[str, Any] = {
        "color": _COLOURS[number % len(_COLOURS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "markevery": ((np.arange(x.size) % step == number % step) | lone).tolist(),
        "markersize": 4,
        "markerfacecolor": "white",
        "linewidth": 1.2,
    }
    axes.plot(x, y, label=label, **look | more)


def literal(text: str) -> str:
    """Escape a user's text, so that matplotlib neither sets it as mathematics nor hides it."""
    return re.sub("^_", " _", one_line(text).replace("$", r"\$"))


def _check_layout(values: int, panels: int) -> None:
    """`values` is the number of values of the input that runs along the x axis."""
    if values < 2:
        raise FieldError("plot", None, "needs something to vary: give an option a list or a range")
    if panels > MAX_PANELS:
        rule = f"draws one input along the x axis, and at most {MAX_PANELS} panels for the others"
        raise FieldError("plot", None, rule)


def _caption(inputs: Inputs, names: Sequence[str], row: int) -> str:
    texts = (f"{FIELDS[name].symbol} = {inputs[name][row]}" for name in names)
    return ", ".join(text.removesuffix(".0") for text in texts)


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
            look = _REFERENCE if label == "vapnik" else look
            line(self.axes, self.grid, y, number, label, **look)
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
    figure: Figure, rows: Results, logs: Collection[str] | None, y_label: str, curves: int
) -> list[_Panel]:
    """Lay out and label the panels. The input with the most values runs along the x axis."""
    given = ((name, rows.input(name)) for name, field in FIELDS.items() if not field.is_word)
    inputs = {name: values for name, values in given if not is_blank(values).any()}
    distinct = {name: len(set(values.tolist())) for name, values in inputs.items()}
    along = max(distinct, key=distinct.__getitem__)
    others = [name for name in inputs if name != along and distinct[name] > 1]
    keys = list(zip(*(inputs[name].tolist() for name in others), strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    panel = np.array([numbers[key] for key in keys] or [0] * len(rows))
    count = max(len(numbers), 1)
    _check_layout(distinct[along], count)
    x = FIELDS[along].position(inputs[along])
    log = along in logs if logs is not None else _is_log_spaced(np.unique(x))

    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    height = max(2.6 * down + 0.8, 0.2 * curves + 1)
    figure.set_size_inches(3.1 * across + 2.2 + (count == 1), height)
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel().tolist()
    for number, axes in enumerate(grid[:count]):
        axes.set_title(_caption(inputs, others, int(np.argmax(panel == number))))
        axes.set_xlabel(FIELDS[along].label)
        if log and x.min() > 0 and along in QUANTITIES:
            axes.set_xscale("log")
        if number % across == 0:
            axes.set_ylabel(y_label)
    for axes in grid[count:]:
        axes.remove()
    figure.suptitle(_caption(inputs, [name for name in inputs if distinct[name] == 1], 0), size=9)
    return [_Panel(axes, panel == number, x, along) for number, axes in enumerate(grid[:count])]


def _plot_bounds(figure: Figure, rows: Results, answer: BoundAnswer, is_margin: bool) -> None:
    """Draw each method or the overview, with Vapnik's bound, the user's curves and the floor."""
    if answer.plots_overview:
        claims = answer.claims(rows)
        catoni, other = best_published(rows, claims.target[0])
        his = np.where(catoni.status == NOT_APPLICABLE, np.nan, catoni.bound)
        uppers = {"claim": claims.bound, _CATONI: his, "best other published": other.bound}
        rows = claims
    else:
        uppers = _by_method(rows, rows.bound)
    lowers = _by_method(rows, rows.r1 - rows.lower if is_margin else rows.lower)
    uppers.setdefault("vapnik", rows.vapnik)
    origin = rows.r1 if is_margin else 0
    targets = set(rows.target[rows.method != "vapnik"]) or {RISK}
    y_label = f"bound on the {'error rate' if len(targets) > 1 else TARGETS[targets.pop()].short}"
    if is_margin:
        y_label += ", minus $r_1$"
    for panel in _panels(figure, rows, answer.log_inputs, y_label, len(uppers)):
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
        if is_margin:
            panel.axes.set_yscale("log")
        elif (rows.vapnik[panel.own] > 0.1).any():  # Lower down, it would flatten the curves.
            label = "1/2: a coin toss" if rows.has_two_classes else "1/2"
            panel.axes.axhline(0.5, color="0.45", linestyle=":", linewidth=1, label=label)


def _plot_plans(figure: Figure, rows: Results, answer: PlanAnswer) -> None:
    unknown = answer.schema.unknown
    found = _by_method(rows, rows.detail(unknown))
    for panel in _panels(figure, rows, answer.log_inputs, FIELDS[unknown].label, len(found)):
        for number, (name, values) in enumerate(found.items()):
            panel.curve(number, name, values)
        if FIELDS[unknown].seeks_least and rows.detail(unknown).min() > 0:
            panel.axes.set_yscale("log")


def _plot_ranks(figure: Figure, rows: Results) -> None:
    from matplotlib.ticker import MaxNLocator

    if len(rows) > MAX_RANKED:
        raise FieldError("plot", None, f"draws at most {MAX_RANKED} rows, not {len(rows):,}")
    parts = rankings(rows)
    figure.set_size_inches(7.5, 0.8 * len(parts) + 0.2 * len(rows) + 0.4)
    panels = figure.subplots(len(parts), squeeze=False).ravel()
    label = f"possible ranks,\nall at {percent(repr(float(rows.epsilon[0])))}"
    for axes, (name, own) in zip(panels, parts.items(), strict=True):
        best, worst = own.details["best_rank"], own.details["worst_rank"]
        y = np.arange(len(own))
        axes.barh(y, worst - best + 0.7, 0.6, best - 0.35, color="#9ECAE1", label=label)
        axes.plot(own.details["rank"], y, "ko", markersize=3.5, label="observed rank")
        axes.set_yticks(y, [literal(model[:60]) for model in own.details["model"]])
        axes.set(title=literal(name), xlim=(0.5, y.size + 0.5), ylim=(y.size - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.set_axisbelow(True)
    panels[-1].set_xlabel("rank (1 is best)")


def _plot_thresholds(figure: Figure, rows: Results, answer: ThresholdAnswer) -> None:
    if len(rows) > MAX_PANELS:
        raise FieldError("plot", None, f"draws at most {MAX_PANELS} models and groups")
    across = math.ceil(math.sqrt(len(rows)))
    down = math.ceil(len(rows) / across)
    figure.set_size_inches(2.4 + 3.8 * across, 0.4 + 3 * down)
    for row, threshold in enumerate(rows.details["threshold"]):
        name = ", ".join(filter(None, (rows.details[title][row] for title in ("model", "group"))))
        thresholds, rates = answer.curves(row)
        axes = figure.add_subplot(down, across, row + 1)
        for number, (rate, values) in enumerate(rates.items()):
            line(axes, thresholds, values, number, f"observed {rate}")
        goal = f"goal for {answer.rate}: {answer.target:g}"
        axes.axhline(answer.target, color="black", linestyle=":", linewidth=1, label=goal)
        axes.axvline(threshold, color="0.6", linewidth=0.8)
        point = threshold, rows.details["observed"][row]
        axes.plot(*point, "k*", markersize=11, label="chosen threshold")
        title = ": ".join(filter(None, [literal(name), f"threshold {float(threshold)}"]))
        axes.set(xlabel="threshold", ylabel="rate", ylim=(-0.03, 1.03), title=title)


def _plot_entropies(figure: Figure, rows: Entropy, patterns: int) -> None:
    rows = Entropy._make(column[np.argsort(rows.radius)] for column in rows)
    figure.set_size_inches(8.2, 3.2)
    left, right = figure.subplots(1, 2, squeeze=False).ravel()
    x = rows.radius
    line(left, x, rows.entropy, 0, "local VC entropy")
    left.axhline(np.log(patterns), color="0.45", linestyle=":", label="VC entropy")
    left.set(xlabel="radius (training error)", ylabel="ln of the number of patterns")
    band = rows.rademacher_min, rows.rademacher_max
    right.fill_between(x, *band, color="0.85", label="range the count allows")
    if not np.isnan(rows.rademacher).all():
        line(right, x, rows.rademacher, 1, "local Rademacher\ncomplexity, 2 s.e.")
        right.errorbar(x, rows.rademacher, 2 * rows.rademacher_error, fmt="none", color="k")
    right.set(xlabel=left.get_xlabel(), ylabel="Rademacher complexity", xlim=left.get_xlim())


class Plot:
    """The figure that --plot asks for. It keeps the rows as they are written, and then draws."""

    def __init__(
        self, path: str, title: str | None, x_scale: str | None, y_scale: str | None, margin: bool
    ) -> None:
        """With `margin`, each bound is drawn minus r1."""
        self.kind, self.blocks = os.path.splitext(path)[1].lower()[1:], list[Any]()
        self.title, self.x_scale, self.y_scale, self.margin = title, x_scale, y_scale, margin
        if self.kind not in _NO_DATES:
            raise FieldError("plot", path, "must end in .svg, .png or .pdf")
        if find_spec("matplotlib") is None:
            remedy = "in vcbound's clone, run: pip install '.[plot]'"
            raise VCBoundError(f"--plot needs matplotlib; {remedy}")

    def check(self, grid: Grid, methods: int) -> None:
        """Refuse a grid that cannot be drawn."""
        longest = max(axis.size for axis in grid.axes.values())
        _check_layout(longest, grid.size // longest)
        if grid.size * methods > MAX_POINTS:
            raise FieldError("plot", None, _TOO_MANY)

    def keep(self, block: Any) -> Any:
        self.blocks.append(block)
        if sum(map(len, self.blocks)) > MAX_POINTS:
            raise FieldError("plot", None, _TOO_MANY)
        return block

    def _fill(self, figure: Figure, answer: Answer[Any]) -> None:
        blocks = self.blocks
        if isinstance(answer, EntropyAnswer):
            _plot_entropies(figure, blocks[0], answer.patterns)
        elif isinstance(answer, PlanAnswer):
            _plot_plans(figure, concatenate([*answer.reference(), *blocks]), answer)
        elif isinstance(answer, ThresholdAnswer):
            _plot_thresholds(figure, concatenate(blocks), answer)
        elif "best_rank" in blocks[0].details:
            _plot_ranks(figure, concatenate(blocks))
        elif isinstance(answer, BoundAnswer):
            _plot_bounds(figure, concatenate(blocks), answer, self.margin)

    def draw(self, answer: Answer[Any]) -> bytes:
        """Return the bytes of the figure's file."""
        os.environ.pop("MPLBACKEND", None)  # A file needs none, and Jupyter's may not load.
        from matplotlib import style
        from matplotlib.figure import Figure

        with style.context(["default", _SETTINGS]):
            figure, file, entries = Figure(layout="constrained"), io.BytesIO(), dict[str, Any]()
            self._fill(figure, answer)
            for axes in figure.axes:
                handles, labels = axes.get_legend_handles_labels()
                entries.update(zip(labels, handles, strict=True))
                if self.x_scale:
                    axes.set_xscale(self.x_scale)
                if self.y_scale:
                    axes.set_yscale(self.y_scale)
            place: Any = "outside right center"
            figure.legend(list(entries.values()), list(entries), loc=place, handlelength=3.2)
            if self.title is not None:
                figure.suptitle(literal(self.title), size=10)
            figure.savefig(file, format=self.kind, dpi=200, metadata=_NO_DATES[self.kind])
        return file.getvalue()
