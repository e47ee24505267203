"""One case on a terminal, with no method named: the answer first, and only the rows that matter."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..numerics.arrays import Array
from ..solve.results import Results
from . import prose
from .base import Style
from .bound_table import rows_table
from .terminal import draw

if TYPE_CHECKING:
    from .bounds import BoundReport

_TIGHTEST = 3


def _worth_showing(report: BoundReport, rows: Results) -> Array:
    """The few tightest that say something, the tightest published one, and Vapnik's."""
    methods = [METHODS[name] for name in rows.method]
    order = [
        i for i in np.argsort(rows.width, kind="stable") if report.question.competes(methods[i])
    ]
    speaking = [i for i in order if rows.width[i] < 1]
    published = [i for i in speaking if not methods[i].derived]
    shown = rows.method == "vapnik"
    shown[[*order[:1], *speaking[:_TIGHTEST], *published[:1]]] = True
    return shown | (np.count_nonzero(~shown) < 2)  # A line would save nothing.


def first_look(report: BoundReport, rows: Results, style: Style) -> str:
    shown = _worth_showing(report, rows)
    rest, rows = rows.take(~shown), rows.take(shown)
    digits = style.digits or report.digits(rows)
    report.shows_gain = False  # Vapnik's own row is there to compare with.
    with_settings = TARGETS[rows.target[0]].is_on_test_set
    table, marks, legend = rows_table(report, rows, digits, with_settings=with_settings)
    if len(rest):
        silent = np.count_nonzero(rest.width >= 1)
        remark = (
            f" ({silent} of them {'says' if silent == 1 else 'say'} nothing here)" if silent else ""
        )
        legend.insert(0, f"{len(rest)} more methods are not shown{remark}: add --method all.")
    side = prose.side(report.question).capitalize()
    facts, *winner = prose.facts(rows)
    above = [prose.answer(report, rows, digits), f"{side} bounds for {facts}.", *winner]
    return draw(above, table, legend + report.notes(rows), style, marks)
