"""The tables of bounds that people see: the columns that vary, with marks, between sentences."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..numerics.arrays import Array
from ..rows.advice import vacuous_advice
from ..rows.bound_columns import COLUMNS, columns, constant
from ..rows.columns import Column
from ..rows.conditions import methods_relied_on
from ..rows.ranking import best_published
from ..rows.results import NOT_APPLICABLE, OK, POST_HOC, Results, concatenate
from . import prose
from .base import Sheet, Style
from .bound_view import BELOW_FLOOR, BoundView

_SAID_ELSEWHERE = columns(
    "vapnik target status choice k m alpha rule competitors selected epsilon_share gain"
)
_TIGHTEST = 3  # The rows that a first look shows, besides the claim's and Vapnik's.


def _words(title: str, cells: Sequence[str], *, is_key: bool = False) -> Column[Results]:
    return Column(title, "label", lambda rows: np.array(cells, object), is_key)


def _stars(marks: Array) -> Column[Results]:
    return _words("", np.where(marks, "*", "").tolist(), is_key=True)


def _settings(rows: Results) -> Column[Results]:
    """Return the constants that each row used."""
    parts = zip(*(c.cells(rows, 3) for c in columns("k m alpha level best_lambda")), strict=True)
    named = (
        {"k": k, "m": "" if k else m, "alpha": alpha, "level": level, "lambda": best}
        for k, m, alpha, level, best in parts
    )
    return _words("with", [" ".join(f"{n}={x}" for n, x in each.items() if x) for each in named])


def _remarks(rows: Results) -> Column[Results]:
    cells = []
    for status, choice in zip(rows.status, rows.choice, strict=True):
        words = [] if status == OK else [status]
        if choice == POST_HOC and status != NOT_APPLICABLE:  # A bound of 1 needs no warning.
            words.append(choice)
        cells.append(", ".join(words))
    return _words("note", cells)


def _gains(rows: Results) -> Column[Results]:
    gains = np.where(rows.bound < 1, np.floor(100 * rows.gain), np.nan).tolist()
    column = _words("gain", ["" if np.isnan(gain) else f"{gain:.0f}%" for gain in gains])
    column.is_number = True
    return column


def _varying(report: BoundView, rows: Results) -> list[Column[Results]]:
    """Return the columns that the sentences above and below the table do not already give."""
    said = [column for column in report.schema.case if constant(column, rows)] + _SAID_ELSEWHERE
    shown = (column for column in report.columns if column not in said)
    return sorted(shown, key=lambda column: column.title != "lower")  # As an interval reads.


def _sheet(
    report: BoundView, rows: Results, digits: int, shown: list[Column[Results]], legend: list[str]
) -> Sheet[Results]:
    """Put a heading above the filled columns, and below them what each mark and column means."""
    filled = sorted((c for c in shown if any(c.cells(rows, 1))), key=lambda c: not c.is_key)
    titles = [column.title for column in filled]
    if "gain" in titles:
        vapnik = constant(COLUMNS["vapnik"], rows, digits)
        whose = f"Vapnik's bound ({vapnik})" if vapnik else "Vapnik's bound"
        legend.append(f"gain: the share of the distance from r1 to {whose} that is saved.")
    if "with" in titles:
        legend.append("with: the constants used; a shadow or test sample has m = kN points.")
    sheet = Sheet(rows, filled, digits, prose.heading(report, rows), legend + report.notes(rows))
    for curve, is_below in report.schema.curves.items():
        if is_below.of(rows).any():
            sheet.marks[curve] = np.where(is_below.of(rows), BELOW_FLOOR, "")
    return sheet


def long_table(report: BoundView, rows: Results, digits: int) -> Sheet[Results]:
    """Return a line for each row, with a star on the selected model or on each case's best."""
    marks, shown = report.marked(rows), _varying(report, rows)
    meaning = "the selected model" if "selected" in rows.details else report.best_is
    if report.shows_gain and COLUMNS["gain"] in report.columns:
        shown.insert(shown.index(COLUMNS["bound"]) + 1, _gains(rows))
    if not report.question.target and len(set(rows.target)) > 1:
        shown.append(COLUMNS["target"])
    shown = [_stars(marks), *shown, _settings(rows), _remarks(rows)]
    return _sheet(report, rows, digits, shown, [f"* {meaning}."] if marks.any() else [])


def wide_table(report: BoundView, rows: Results, digits: int, style: Style) -> Sheet[Results]:
    """Return a line for each case. A terminal stars its best cell; a document can use bold."""
    shown, legend = _varying(report, rows), []
    best = dict(report.best_cells(report.columns, rows, digits)) if style.format == "table" else {}
    if has_stars := len(best) > 1 and np.any(list(best.values())):
        legend.append(f"* {report.best_is}.")
    if any("" in column.cells(rows, 1) for column in shown if column.title in rows.method):
        legend.append("A blank cell: the method is left out for that case.")
    sheet = _sheet(report, rows, digits, shown, legend)
    for column in best if has_stars else ():
        sheet.marks[column] = np.where(best[column], "*", sheet.marks.get(column, " "))
    return sheet


def _worth_showing(report: BoundView, rows: Results, claim: Results) -> Array:
    """Pick the few tightest rows below 1, the tightest published, the claim's and Vapnik's."""
    methods = [METHODS[name] for name in rows.method]
    order = [
        i for i in np.argsort(rows.width, kind="stable") if report.question.competes(methods[i])
    ]
    useful = [i for i in order if rows.width[i] < 1]
    published = [i for i in useful if methods[i].text.origin == "published"]
    shown = np.isin(rows.method, ["vapnik", *methods_relied_on(claim)])
    shown[[*order[:1], *useful[:_TIGHTEST], *published[:1]]] = True
    return shown | (np.count_nonzero(~shown) < 2)  # Hiding one row would save no line.


def first_look(report: BoundView, every_row: Results, style: Style) -> Sheet[Results]:
    """Return one case's claim, and below it each method by itself: on a terminal, only a few."""
    claim, rows, legend = report.answer.claims(every_row), every_row, []
    if style.terminal:
        rows = rows.take(_worth_showing(report, rows, claim))
    hidden = len(every_row) - len(rows)
    is_repeated = (rows.method == claim.method[0]) & (rows.width == claim.width[0])
    if has_star := claim.width[0] < 1 and not is_repeated.all():
        rows = concatenate([claim, rows.take(~is_repeated)])
        legend.append("* the claim, which is the number to quote. Below it, each method by itself.")
    if hidden:
        legend.append(f"{hidden} more bounds are hidden; --method all shows them.")
    shown = [_stars((np.arange(len(rows)) == 0) & has_star), *_varying(report, rows)]
    if not style.terminal:  # On a terminal, Vapnik's own row is near enough to compare with.
        shown.append(_gains(rows))
    if not style.terminal or TARGETS[rows.target[0]].is_on_test_set:
        shown.append(_settings(rows))
    digits = style.digits or report.digits(rows)
    sheet = _sheet(report, rows, digits, [*shown, _remarks(rows)], legend)
    side, (facts, *winner) = prose.side(report.question).capitalize(), prose.facts(rows)
    sheet.above = [prose.answer(every_row, claim, digits), f"{side} bounds for {facts}.", *winner]
    return sheet


def overview_table(report: BoundView, page: Results, style: Style) -> Sheet[Results]:
    """Return a line for each case: Vapnik's bound, the best of Catoni's, and the claim."""
    rows = report.answer.claims(page)
    catoni, _ = best_published(page, rows.target[0])
    applies = catoni.bound < 1
    his = {
        "thm": [name.removeprefix("catoni-") for name in catoni.method],
        "k": COLUMNS["k"].cells(catoni, 3),
        "alpha": COLUMNS["alpha"].cells(catoni, 2),
    }
    others = [c for c in _varying(report, rows) if c not in columns("method bound")]
    shown = [
        *(column for column in others if column.is_key),
        COLUMNS["vapnik"],
        Column("catoni", "up", lambda rows: catoni.bound),
        *(_words(title, np.where(applies, cells, "").tolist()) for title, cells in his.items()),
        COLUMNS["bound"].titled("claim"),
        COLUMNS["method"].titled("by"),
        *([_settings(rows)] if TARGETS[rows.target[0]].is_on_test_set else []),
        _gains(rows),
        *(column for column in others if not column.is_key),
    ]
    legend = [
        "catoni: the least of Catoni's bounds, a post-hoc pick, with its theorem.",
        "claim: the number to quote. --method all shows each method by itself.",
    ]
    digits = style.digits or max(map(report.digits, (rows, catoni)))
    sheet = _sheet(report, rows, digits, shown, legend)
    sheet.below += vacuous_advice(page)
    return sheet
