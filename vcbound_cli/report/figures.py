"""What all figures share. Lines differ in dash and marker as well as in colour, so that they can be
told apart in greyscale."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..numerics.arrays import Array
from ..rows.columns import R
from .base import Look, Report
from .escaping import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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
_NO_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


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


def legend(figure: Figure, panels: Sequence[Axes]) -> None:
    entries: dict[str, Any] = {}
    for axes in panels:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    place: Any = "outside right center"
    figure.legend(list(entries.values()), list(entries), loc=place, handlelength=3.2)


def draw(report: Report[R], blocks: Sequence[R], kind: str, look: Look) -> bytes:
    """Return the bytes of the figure as a file of this kind: svg, png or pdf."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _SETTINGS]):
        figure, file = Figure(layout="constrained"), io.BytesIO()
        report.plot(figure, blocks)
        for axes in figure.axes:
            if look.x_scale:
                axes.set_xscale(look.x_scale)
            if look.y_scale:
                axes.set_yscale(look.y_scale)
        if look.title is not None:
            figure.suptitle(literal(look.title), size=10)
        figure.savefig(file, format=kind, dpi=200, metadata=_NO_DATES[kind])
    return file.getvalue()
