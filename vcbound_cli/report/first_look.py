"""One case on a terminal, with no method named: the answer first, and only the rows that matter."""

from __future__ import annotations

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..numerics.arrays import Array
from ..rows.results import Results
from . import prose
from .base import Style
from .bound_table import rows_table
from .bound_view import BoundView
from .terminal import draw

_TIGHTEST = 3


def _worth_showing(report: BoundView, rows: Results) -> Array:
    """Pick the few tightest rows below 1, the tightest published row, and Vapnik's."""
    methods = [METHODS[name] for name in rows.method]
    order = [
        i for i in np.argsort(rows.width, kind="stable") if report.question.competes(methods[i])
    ]
    useful = [i for i in order if rows.width[i] < 1]
    published = [i for i in useful if not methods[i].text.derived]
    shown = rows.method == "vapnik"
    shown[[*order[:1], *useful[:_TIGHTEST], *published[:1]]] = True
    return shown | (np.count_nonzero(~shown) < 2)  # Hiding one row would save no line.


def first_look(report: BoundView, rows: Results, style: Style) -> str:
    shown = _worth_showing(report, rows)
    rest, rows = rows.take(~shown), rows.take(shown)
    digits = style.digits or report.digits(rows)
    report.shows_gain = False  # Vapnik's own row is there to compare with.
    with_settings = TARGETS[rows.target[0]].is_on_test_set
    table, marks, legend = rows_table(report, rows, digits, with_settings=with_settings)
    if len(rest):
        legend.insert(0, f"{len(rest)} looser bounds are hidden; --method all shows them.")
    side = prose.side(report.question).capitalize()
    facts, *winner = prose.facts(rows)
    above = [prose.answer(report, rows, digits), f"{side} bounds for {facts}.", *winner]
    return draw(above, table, legend + report.notes(rows), style, marks)
