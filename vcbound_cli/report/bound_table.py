"""Bounds on a terminal: the columns that vary, with marks, between sentences."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array
from ..rows.bound_columns import COLUMNS, columns, constant
from ..rows.results import NOT_APPLICABLE, OK, POST_HOC, Results
from . import prose
from .base import Style
from .bound_view import BoundView
from .terminal import TableColumn, draw

_SAID_ELSEWHERE = columns(
    "vapnik target status choice k m alpha rule competitors selected epsilon_share"
)


def _settings(rows: Results) -> TableColumn:
    parts = zip(*(c.cells(rows, 3) for c in columns("k m alpha level best_lambda")), strict=True)
    named = (
        {"k": k, "m": "" if k else m, "alpha": a, "level": i, "lambda": x}
        for k, m, a, i, x in parts
    )
    return TableColumn(
        "with", [" ".join(f"{n}={v}" for n, v in each.items() if v) for each in named]
    )


def _remark(status: str, choice: str) -> str:
    is_late = choice == POST_HOC and status != NOT_APPLICABLE  # A bound of 1 needs no warning.
    return ", ".join(word for word, shown in ((status, status != OK), (choice, is_late)) if shown)


def _gains(rows: Results) -> TableColumn:
    gain = np.where(rows.bound < 1, np.floor(100 * rows.gain), np.nan).tolist()
    return TableColumn("gain", ["" if np.isnan(x) else f"{x:.0f}%" for x in gain], right=True)


def _marked(report: BoundView, rows: Results) -> tuple[Array, list[str]]:
    """Return the rows to point out, and the line that says why."""
    marks = report.marked(rows)
    meaning = "the selected model" if "selected" in rows.details else report.best_is
    return marks, [f"* {meaning}."] if marks.any() else []


def _varying(report: BoundView, rows: Results, digits: int) -> list[TableColumn]:
    """Return the columns that the sentences above and below the table do not already give."""
    said = [column for column in report.schema.case if constant(column, rows)] + _SAID_ELSEWHERE
    said += columns("" if report.shows_gain else "gain")
    # An interval reads from left to right.
    shown = sorted((c for c in report.columns if c not in said), key=lambda c: c.title != "lower")
    return [_gains(rows) if c.title == "gain" else TableColumn.of(c, rows, digits) for c in shown]


def _tidy(table: Sequence[TableColumn]) -> list[TableColumn]:
    return sorted((column for column in table if any(column.cells)), key=lambda c: not c.is_key)


def rows_table(
    report: BoundView, rows: Results, digits: int, *, with_settings: bool = True
) -> tuple[list[TableColumn], list[bool], list[str]]:
    """Return the columns, the rows in bold, and the lines that explain the columns."""
    table, (marks, legend) = _varying(report, rows, digits), _marked(report, rows)
    if not report.question.target and len(set(rows.target)) > 1:
        table.append(TableColumn.of(COLUMNS["target"], rows, digits))
    stars = TableColumn("", ["*" if mark else "" for mark in marks], is_key=True)
    remarks = TableColumn("note", list(map(_remark, rows.status, rows.choice)))
    table = _tidy([stars, *table, *([_settings(rows)] if with_settings else []), remarks])
    titles = [column.title for column in table]
    if "gain" in titles:
        vapnik = constant(COLUMNS["vapnik"], rows, digits)
        whose = f"Vapnik's bound ({vapnik})" if vapnik else "Vapnik's bound"
        legend.append(f"gain: the share of the distance from r1 to {whose} that is saved.")
    if "with" in titles:
        legend.append("with: the constants used; a shadow or test sample has m = kN points.")
    return table, marks.tolist(), legend


def long_table(report: BoundView, rows: Results, style: Style) -> str:
    table, marks, legend = rows_table(report, rows, style.digits or report.digits(rows))
    return draw(
        prose.heading(report, rows),
        table,
        legend + report.notes(rows),
        style,
        marks if style.header else (),
    )


def wide_table(report: BoundView, rows: Results, style: Style) -> str:
    digits = style.digits or report.digits(rows)
    table, legend = _tidy(_varying(report, rows, digits)), []
    best = {c.title: cells for c, cells in report.best_cells(report.columns, rows, digits)}
    if any("" in column.cells for column in table if column.title in rows.method):
        legend.append("A blank cell: the method is left out for that case.")
    if len(best) > 1 and np.any(list(best.values())):
        legend.insert(0, f"* {report.best_is}.")
        for i, column in enumerate(table):
            if column.title in best:
                stars = np.where(best[column.title], "*", " ").tolist()
                table[i] = column._replace(cells=list(map(str.__add__, stars, column.cells)))
    return draw(prose.heading(report, rows), table, legend + report.notes(rows), style)


def plain_table(report: BoundView, rows: Results, style: Style) -> str:
    """Draw the report's own claims, columns and notes, with nothing added."""
    digits = style.digits or report.digits(rows)
    table = [TableColumn.of(column, rows, digits) for column in report.key_columns(rows)]
    return draw(report.claims(rows, digits), table, report.notes(rows) + report.answer.hints, style)
