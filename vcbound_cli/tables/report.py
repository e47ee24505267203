"""What a command hands to a writer, whatever the format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..engine.method import TEST_ERROR
from ..engine.question import Question
from ..engine.rows import Rows, blank, concatenate, length, take
from .columns import CASE, COLUMNS, Column

_PAGE_ROWS = 10_000


class Report(NamedTuple):
    columns: Sequence[Column]
    answer: Sequence[Column]  # What the format `value` prints.
    details: Sequence[Column] = ()  # What JSON adds, and --columns can ask for.
    wide: bool = False  # A row for each case, and a column for each method.
    question: Question | None = None
    solved: str | None = None  # A plan's unknown.
    from_file: bool = False  # The rules come from a file, and nothing can be tuned in advance.


class Style(NamedTuple):
    format: str
    digits: int | None = None
    header: bool = True
    chosen: bool = False  # The user picked the columns.
    terminal: bool = False


def wide_columns(question: Question, fixed: Iterable[str]) -> list[Column]:
    """The case, the parameters that were fixed, and the bounds of each method."""
    result = CASE + [Column(f"given_{name}", name, "exact") for name in fixed]
    for method in question.methods:
        if question.side in ("lower", "both"):
            if method.lower is None:
                continue
            result.append(Column(f"lower:{method.name}", f"{method.name}_lower", "down"))
        if question.side != "lower":
            result.append(Column(f"bound:{method.name}", method.name, "up"))
    return result


def size_columns(question: Question) -> list[Column]:
    """Where the test set's size is left free, each method speaks of a test set of its own."""
    names = [method.name for method in question.methods if method.target == TEST_ERROR]
    return [Column(f"k:{name}", f"{name}_k", "exact") for name in names]


def answer_columns(side: str | None) -> list[Column]:
    names = {"lower": ["lower"], "both": ["lower", "bound"]}.get(side or "", ["bound"])
    return [COLUMNS[name] for name in names]


def shaped(report: Report, rows: Rows) -> Rows:
    """The rows as the report prints them."""
    if not report.wide:
        return rows
    starts = np.diff(rows["case"], prepend=-1) != 0
    place, wide = np.cumsum(starts) - 1, take(rows, np.flatnonzero(starts))
    for name in dict.fromkeys(rows["method"].tolist()):
        own = np.flatnonzero(rows["method"] == name)
        for side in ("bound", "lower", "k"):
            wide[f"{side}:{name}"] = column = blank(rows[side].dtype, length(wide))
            column[place[own]] = rows[side][own]
    return wide


def pages(blocks: Iterable[Rows]) -> Iterator[Rows]:
    """Blocks gathered, so that a table for people lines up and still takes bounded memory."""
    page: list[Rows] = []
    for block in blocks:
        page.append(block)
        if sum(map(length, page)) >= _PAGE_ROWS:
            yield concatenate(page)
            page = []
    if page:
        yield concatenate(page)
