"""Figures of a sweep, a plan or a class's entropies. Lines differ in dash and marker as well as in
colour, so that they can be told apart in greyscale."""

from __future__ import annotations

import io
import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.catalogue import METHODS
from ..engine.method import RISK
from ..engine.rows import Rows, is_blank, take
from ..errors import FieldError
from ..notation.quantities import log_class_size
from ..numerics.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_POINTS = 200_000
MOST_PANELS = 16
_LABELS = {
    "N": "training examples $N$",
    "h": "VC dimension $h$",
    "class_size": r"class size, $\log_2 H$",
    "epsilon": r"failure probability $\epsilon$",
    "r1": "training error $r_1$",
    "errors": "training errors",
    "k": "shadow ratio $k$",
    "m": "shadow size $m$",
    "alpha": r"$\alpha$",
    "zeta": r"$\zeta$",
    "level": "level",
    "tune_at": "rate tuned at",
    "target": "target for the bound",
    "gap": "gap above $r_1$",
}
_SYMBOLS = {"N": "$N$", "h": "$h$", "class_size": "$H$", "epsilon": r"$\epsilon$", "r1": "$r_1$"}
_SYMBOLS |= {"k": "$k$", "m": "$m$", "alpha": r"$\alpha$", "zeta": r"$\zeta$"}
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#AA4499", "#B8860B", "#332288", "#882255")
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (2, 1)))
_MARKERS = "os^Dv<>PXdx+"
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
_NO_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def check_layout(values: int, panels: int) -> None:
    """`values` is the number of values of the input that runs along the x axis."""
    if values < 2:
        raise FieldError("plot", None, "needs something to vary: give an option a list or a range")
    if panels > MOST_PANELS:
        rule = f"draws one input along the x axis, and at most {MOST_PANELS} panels for the others"
        raise FieldError("plot", None, rule)


def check_points(points: int) -> None:
    if points > MOST_POINTS:
        raise FieldError("plot", None, f"draws at most {MOST_POINTS:,} points")


def _inputs(rows: Rows) -> Rows:
    given = {name: rows.get(f"given_{name}") for name in _LABELS}
    return {name: v for name, v in given.items() if v is not None and not is_blank(v).any()}


def _caption(inputs: Rows, names: Sequence[str], row: int) -> str:
    values = (str(inputs[name][row]).removesuffix(".0") for name in names)
    return ", ".join(f"{_SYMBOLS.get(n, n)} = {v}" for n, v in zip(names, values, strict=True))


def _line(axes: Axes, x: Array, y: Array, number: int, label: str | None, **more: Any) -> None:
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


def _on_grid(grid: Array, x: Array, y: Array) -> Array:
    values = np.full(grid.size, np.nan)
    values[np.searchsorted(grid, x)] = y
    return values


def _mark(axes: Axes, optima: list[tuple[float, float]], symbol: str) -> None:
    """Stars. The lowest is labelled below it and the others above, where there is room."""
    x, y = np.array(sorted(optima, key=lambda point: point[1])).T
    axes.plot(x, y, "k*", markersize=10, label="optimum", zorder=3)
    axes.margins(y=0.12)
    room = np.diff(y, append=np.inf) > 0.12 * (max(y[-1], 0.5) - y[0])
    for i in (0, *np.flatnonzero(room[1:]) + 1):
        note, offset = f"{symbol} = {x[i]:.4g}", (0, 8 if i else -15)
        axes.annotate(note, (x[i], y[i]), offset, textcoords="offset points", ha="center")


def _panel(axes: Axes, rows: Rows, along: str, solved: str | None, names: Sequence[str]) -> None:
    grid, reference = np.unique(rows["x"]), {"color": "black", "linestyle": "-", "marker": ""}
    optima = []
    for number, name in enumerate(names):
        own = take(rows, (rows["method"] == name) & (rows["status"] != "not-applicable"))
        y = _on_grid(grid, own["x"], own[solved or "bound"])
        _line(axes, grid, y, number, name, **(reference if name == "vapnik" else {}))
        if not np.isnan(own["lower"]).all():
            _line(axes, grid, _on_grid(grid, own["x"], own["lower"]), number, None)
        if not solved and METHODS[name].uses(along) and np.count_nonzero(y < 1) > 1:
            optima.append((grid[np.nanargmin(y)], np.nanmin(y)))
    if optima:
        _mark(axes, optima, _SYMBOLS.get(along, along))
    if not solved:
        if "vapnik" not in names:
            _line(axes, grid, _on_grid(grid, rows["x"], rows["vapnik"]), 0, "vapnik", **reference)
        if np.nanmax(rows["vapnik"]) > 0.1:  # Far below 1/2, the line would flatten the curves.
            axes.axhline(0.5, color="0.45", linestyle=":", linewidth=1, label="1/2: a coin toss")


def _legend(figure: Figure, panels: Sequence[Axes]) -> None:
    entries: dict[str, Any] = {}
    for axes in panels:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    place: Any = "outside right center"
    figure.legend(list(entries.values()), list(entries), loc=place, handlelength=3.2)


def _bounds(figure: Figure, rows: Rows, solved: str | None, logs: Collection[str] | None) -> None:
    inputs = _inputs(rows)
    distinct = {name: len(set(values.tolist())) for name, values in inputs.items()}
    along = max(distinct, key=distinct.__getitem__)
    others = [name for name in inputs if name != along and distinct[name] > 1]
    keys = list(zip(*(inputs[name].tolist() for name in others), strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    panel = np.array([numbers[key] for key in keys] or [0] * rows["case"].size)
    count = max(len(numbers), 1)
    check_layout(distinct[along], count)
    if along == "class_size":
        x, log = np.array([log_class_size(size) / math.log(2) for size in inputs[along]]), False
    else:
        x = inputs[along].astype(float)
        log = along in logs if logs is not None else x.max() > 100 * x.min()
    rows = rows | {"x": x}

    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    names = sorted(set(rows["method"].tolist()), key=list(METHODS).index)
    height = max(2.6 * down + 0.8, 0.2 * len(names) + 1)
    figure.set_size_inches(3.1 * across + 2.2 + (count == 1), height)
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel().tolist()
    targets = set(rows["target"][rows["method"] != "vapnik"]) or {RISK}
    subject = "error rate" if len(targets) > 1 else "true risk" if RISK in targets else "test error"
    for number, axes in enumerate(grid[:count]):
        _panel(axes, take(rows, panel == number), along, solved, names)
        axes.set_title(_caption(inputs, others, int(np.argmax(panel == number))))
        axes.set_xlabel(_LABELS[along])
        if log and x.min() > 0:
            axes.set_xscale("log")
        if solved in ("N", "epsilon"):
            axes.set_yscale("log")
        if number % across == 0:
            axes.set_ylabel(_LABELS[solved] if solved else f"bound on the {subject}")
    for axes in grid[count:]:
        axes.remove()
    figure.suptitle(_caption(inputs, [name for name in inputs if distinct[name] == 1], 0), size=9)
    _legend(figure, grid[:count])


def _entropies(figure: Figure, rows: Rows) -> None:
    rows = take(rows, np.argsort(rows["radius"]))
    figure.set_size_inches(8.2, 3.2)
    left, right = figure.subplots(1, 2, squeeze=False).ravel()
    x = rows["radius"]
    _line(left, x, rows["entropy"], 0, "local VC entropy")
    left.axhline(np.log(rows["all_patterns"][0]), color="0.45", linestyle=":", label="VC entropy")
    left.set(xlabel="radius (training error)", ylabel="ln of the number of patterns")
    band = rows["rademacher_min"], rows["rademacher_max"]
    right.fill_between(x, *band, color="0.85", label="range the count allows")
    if not np.isnan(rows["rademacher"]).all():
        _line(right, x, rows["rademacher"], 1, "local Rademacher\ncomplexity, 2 s.e.")
        right.errorbar(x, rows["rademacher"], 2 * rows["rademacher_error"], fmt="none", color="k")
    right.set(
        xlabel="radius (training error)", ylabel="Rademacher complexity", xlim=left.get_xlim()
    )
    _legend(figure, [left, right])


def draw(rows: Rows, kind: str, solved: str | None, logs: Collection[str] | None) -> bytes:
    """The figure as a file of that kind. `logs` are the log-spaced inputs, if that is known."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _SETTINGS]):
        figure = Figure(layout="constrained")
        if "radius" in rows:
            _entropies(figure, rows)
        else:
            _bounds(figure, rows, solved, logs)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=200, metadata=_NO_DATES[kind])
    return file.getvalue()
