"""What a table on the terminal shows: the columns that vary, with marks, between sentences."""

from __future__ import annotations

import numpy as np

from ..engine.ranking import tightest
from ..engine.rows import POST_HOC, Rows, is_blank, length
from ..numerics.arrays import Array
from . import prose
from .columns import CASE, COLUMNS, Column, cells, columns, telling_digits
from .escaping import one_line
from .report import Report, Style, shaped
from .terminal import Shown, draw

_SHORT_TITLES = {"rademacher_error": "std error", "rademacher_min": "min", "rademacher_max": "max"}
_SAID_ELSEWHERE = columns(
    "vapnik,target,status,choice,k,m,alpha,rule,competitors,selected,epsilon_share"
)


def _shown(column: Column, rows: Rows, digits: int) -> Shown:
    texts = cells(column, rows, digits, pad=True)
    is_key = column in CASE or column.key.startswith("given_")
    is_key |= column.key in ("method", "radius", "goal")
    if column.kind == "text":
        return Shown(one_line(column.title), list(map(one_line, texts)), folds=True)
    return Shown(column.title, texts, right=column.is_number, is_key=is_key)


def _settings(rows: Rows) -> Shown:
    k, m, alpha, level = (cells(COLUMNS[name], rows, 3) for name in ("k", "m", "alpha", "level"))
    parts = zip(k, m, alpha, level, strict=True)
    named = ({"k": k, "m": "" if k else m, "alpha": a, "level": i} for k, m, a, i in parts)
    return Shown("with", [" ".join(f"{n}={v}" for n, v in each.items() if v) for each in named])


def _remarks(rows: Rows) -> Shown:
    pairs = zip(rows["status"].tolist(), rows["choice"].tolist(), strict=True)
    remarks = (
        [status] * (status != "ok") + [choice] * (choice == POST_HOC) for status, choice in pairs
    )
    # A theorem that does not apply has no choice worth mentioning.
    return Shown("note", [r[0] if "not-applicable" in r else ", ".join(r) for r in remarks])


def _gains(rows: Rows) -> Shown:
    gain = np.where(rows["bound"] < 1, np.floor(100 * rows["gain"]), np.nan).tolist()
    return Shown("gain", ["" if np.isnan(x) else f"{x:.0f}%" for x in gain], right=True)


def _marked(report: Report, rows: Rows) -> Array:
    """The rows to point out: the selected model, or each case's tightest among several."""
    if "selected" in rows:
        return rows["selected"] == 1
    marks = np.zeros(length(rows), bool)
    if "case" not in rows or np.diff(rows["case"]).all():
        return marks
    numbered = rows | {"row": np.arange(marks.size)}
    if report.solved:
        numbered |= {"bound": rows["merit"], "lower": np.zeros(marks.size)}
    marks[tightest(numbered, report.question and report.question.target)["row"]] = True
    return marks & ((rows["status"] == "ok") | (rows["status"] == "weak"))


def _compact(report: Report, page: Rows, rows: Rows, digits: int) -> list[Shown]:
    """The columns that the sentences above and below the table do not already give."""
    table = []
    # An interval reads from left to right.
    for column in sorted(report.columns, key=lambda column: column.key != "lower"):
        said = column in CASE or column.key == "goal"
        if said and column.key != report.solved and prose.constant(page, column.key):
            continue
        if column in _SAID_ELSEWHERE or is_blank(column.of(rows)).all():
            continue
        shown = _gains(rows) if column.key == "gain" else _shown(column, rows, digits)
        shown = shown._replace(title=_SHORT_TITLES.get(column.key, shown.title))
        if column.key == report.solved:
            shown = shown._replace(is_key=False)
        table.append(shown)
    if "method" in rows and not report.wide:
        if report.question and not report.question.target and len(set(rows["target"])) > 1:
            table.append(_shown(COLUMNS["target"], rows, digits))
        table += [_settings(rows), _remarks(rows)]
    return sorted(
        (shown for shown in table if any(shown.cells)), key=lambda shown: not shown.is_key
    )


def render(report: Report, page: Rows, style: Style) -> str:
    rows, digits = shaped(report, page), style.digits or telling_digits(page)
    if style.chosen:
        return draw([], [_shown(column, rows, digits) for column in report.columns], [], style)
    table, marks, legend = _compact(report, page, rows, digits), _marked(report, page), []
    if marks.any():
        best = "the tightest bound; to pick it after seeing r1 is a post-hoc choice"
        best = "the selected model" if "selected" in page else best
        legend.append(f"* {'the best answer' if report.solved else best}.")
    if marks.any() and report.wide:
        winners = dict(zip(page["case"][marks].tolist(), page["method"][marks], strict=True))
        winner = [winners.get(case) for case in rows["case"].tolist()]
        for i, shown in enumerate(table):
            if shown.title in page["method"]:
                stars = ("*" if name == shown.title else " " for name in winner)
                table[i] = shown._replace(cells=list(map(str.__add__, stars, shown.cells)))
    elif marks.any():
        table.insert(0, Shown("", ["*" * mark for mark in marks.tolist()], is_key=True))
    if any(shown.title == "gain" for shown in table):
        vapnik = prose.constant(page, "vapnik") and cells(COLUMNS["vapnik"], page, digits)[0]
        whose = f"Vapnik's bound ({vapnik})" if vapnik else "Vapnik's bound"
        legend.append(f"gain: the share of the distance from r1 to {whose} that is saved.")
    if not style.header:
        return draw([], table, [], style)
    below = legend + prose.notes(report, page)
    bold = [] if report.wide else marks.tolist()
    return draw(prose.heading(report, page), table, below, style, bold)
