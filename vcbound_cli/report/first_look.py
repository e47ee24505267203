"""One case on a terminal, with no method named: the answer first, and only the rows that matter."""

from __future__ import annotations

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..numerics.arrays import Array
from ..rows.conditions import methods_relied_on
from ..rows.results import Results
from . import prose
from .base import Style
from .bound_table import rows_table
from .bound_view import BoundView
from .terminal import draw

_TIGHTEST = 3
_EACH_ALONE = "* the tightest row. Each row holds alone; quote the first sentence, not a row."


def _worth_showing(report: BoundView, rows: Results) -> Array:
    """Pick the few tightest rows below 1, the tightest published, the claim's and Vapnik's."""
    methods = [METHODS[name] for name in rows.method]
    order = [
        i for i in np.argsort(rows.width, kind="stable") if report.question.competes(methods[i])
    ]
    useful = [i for i in order if rows.width[i] < 1]
    published = [i for i in useful if not methods[i].text.derived]
    claim = report.answer.claim
    shown = np.isin(rows.method, ["vapnik", *([] if claim is None else methods_relied_on(claim))])
    shown[[*order[:1], *useful[:_TIGHTEST], *published[:1]]] = True
    return shown | (np.count_nonzero(~shown) < 2)  # Hiding one row would save no line.


def first_look(report: BoundView, rows: Results, style: Style) -> str:
    every_row, shown = rows, _worth_showing(report, rows)
    rest, rows = rows.take(~shown), rows.take(shown)
    digits = style.digits or report.digits(rows)
    if (claim := report.answer.claim) is not None and not style.digits:
        digits = max(digits, report.digits(claim))
    report.shows_gain = False  # Vapnik's own row is there to compare with.
    with_settings = TARGETS[rows.target[0]].is_on_test_set
    table, marks, legend = rows_table(report, rows, digits, with_settings=with_settings)
    if len(rest):
        which = "looser" if (rows.width < 1).any() else "other"
        legend.insert(0, f"{len(rest)} {which} bounds are hidden; --method all shows them.")
    if claim is not None and marks.count(True):  # The sentence has made the choice already.
        legend[legend.index(f"* {report.best_is}.")] = _EACH_ALONE
    side = prose.side(report.question).capitalize()
    facts, *winner = prose.facts(rows)
    above = [prose.answer(report, every_row, digits), f"{side} bounds for {facts}.", *winner]
    return draw(above, table, legend + report.notes(rows), style, marks)
