"""The formats, and what they are told of an answer. Each turns blocks of rows into text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import Any, Generic, NamedTuple

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import Array
from ..numerics.columns import is_blank, map_texts
from ..rows.answer import Answer
from ..rows.columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS, Column, R, filled
from . import escaping


class Style(NamedTuple):
    """How the user wants the output to look."""

    format: str
    digits: int | None = None
    header: bool = True
    columns: str | None = None  # The names that the user gave to --columns.
    terminal: bool = False
    title: str | None = None
    booktabs: bool = False
    bold_best: bool = False
    # For a certificate: the release, the command line, and the hash object of each file read.
    version: str = ""
    arguments: Sequence[str] = ()
    digests: Mapping[str, Any] = {}

    @property
    def is_for_people(self) -> bool:
        return self.format in ("table", "markdown", "latex", "report")

    @property
    def has_notes(self) -> bool:
        """Whether sentences go with the rows. If not, a caution must go to standard error."""
        return self.is_for_people and self.columns is None


class Caveat(Enum):
    """What a table in a document can mark, with the words of its legend."""

    POST_HOC = "post-hoc: chosen or tuned on the observed error."
    DERIVED = "derived for vcbound, and not peer reviewed."
    BELOW_FLOOR = "below the floor of the bounds that hold for every class and law."
    NOT_APPLICABLE = "outside the range of the theorem."


class Sheet(Generic[R]):
    """What people see of a page, on a terminal or in a document: a table between sentences."""

    def __init__(
        self,
        rows: R,
        columns: Sequence[Column[R]],
        digits: int = MIN_TABLE_DIGITS,
        above: Iterable[str] = (),
        below: Iterable[str] = (),
    ) -> None:
        self.rows, self.columns, self.digits = rows, columns, digits
        self.above, self.below = list(above), list(below)
        self.marks: dict[Column[R], Array] = {}  # What a terminal puts before a column's cells.


class Report(Generic[R]):
    """How to show one type of answer to people. Formats for programs need only its schema."""

    def __init__(self, answer: Answer[R]) -> None:
        self.answer, self.schema, self.columns = answer, answer.schema, answer.schema.columns

    def caveats(
        self, columns: Sequence[Column[R]], rows: R
    ) -> Iterable[tuple[Column[R], Caveat, Array | None]]:
        """Yield the cells of these columns that a caveat is about. None stands for the title."""
        return ()

    def best_cells(
        self, columns: Sequence[Column[R]], rows: R, digits: int
    ) -> Iterable[tuple[Column[R], Array]]:
        """Yield the cells of these columns that --bold-best sets in bold."""
        return ()

    def pages(self, blocks: Iterable[R]) -> Iterable[R]:
        """Return the blocks joined into the pages that people should see at once."""
        return blocks

    def digits(self, page: R) -> int:
        """Return how many significant digits people need."""
        return MIN_TABLE_DIGITS

    def sheet(self, page: R, style: Style) -> Sheet[R]:
        """Return the columns that people need, with their sentences; or those of --columns."""
        shown, digits = self.schema.for_people, style.digits or self.digits(page)
        if style.columns or shown is None:
            return Sheet(page, self.columns, digits)
        return Sheet(page, filled(shown, page), digits, self.answer.heading, self.answer.hints)

    def text(self, page: R, style: Style) -> str | None:
        """Return the page for a terminal, if it is no table."""
        return None

    def certificate(self, blocks: Iterable[R], style: Style) -> Iterator[str]:
        raise FieldError("format", "report", "is for the commands that give a bound")


FORMATS = ("table", "csv", "tsv", "json", "jsonl", "markdown", "latex", "value", "report")
EXTENSIONS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".md": "markdown",
    ".markdown": "markdown",
    ".tex": "latex",
    ".txt": "table",
}


def _lines(columns: Sequence[list[str]], separator: str) -> str:
    # Several times faster than csv.writer, which looks into every cell for quotes.
    return "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"


def _delimited(columns: Sequence[Column[R]], blocks: Iterable[R], style: Style) -> Iterator[str]:
    delimiter = "," if style.format == "csv" else "\t"
    escape = partial(escaping.delimited, delimiter=delimiter)
    header = delimiter.join(escape(column.title) for column in columns) + "\n"
    header = header if style.header else ""
    for rows in blocks:
        texts = []
        for column in columns:
            text = column.cells(rows, style.digits or DEFAULT_DIGITS)
            texts.append(map_texts(text, escape) if column.kind in ("label", "text") else text)
        if len(texts) == 1:  # Readers skip an empty line.
            texts = [[text or '""' for text in texts[0]]]
        yield header + _lines(texts, delimiter)
        header = ""


def _json_objects(answer: Answer[R], rows: R, style: Style) -> list[str]:
    """Write each row as an object. Numbers keep the text of the other formats, unrounded."""
    import json

    def members(column: Column[R]) -> list[str]:
        texts = column.cells(rows, style.digits or DEFAULT_DIGITS, "null")
        if not column.is_number:
            quoted = map_texts(texts, lambda text: json.dumps(text or None))
            bare = column.numbers(rows)
            texts = quoted if bare is None else np.where(bare, texts, quoted).tolist()
        return list(map(f"{json.dumps(column.title)}: ".__add__, texts))

    parts = [members(column) for column in answer.schema.columns]
    conditions = answer.conditions_by_row(rows) if style.columns is None else None
    if conditions is not None:
        used = [c for c in answer.schema.details if not is_blank(c.of(rows)).all()]
        lists = {texts: f'"conditions": {json.dumps(texts)}' for texts in set(conditions)}
        details = zip(*map(members, used), map(lists.__getitem__, conditions), strict=True)
        texts = (", ".join(m for m in row if not m.endswith("null")) for row in details)
        parts.append([f'"details": {{{text}}}' for text in texts])
    return [f"{{{text}}}" for text in map(", ".join, zip(*parts, strict=True))]


def for_programs(answer: Answer[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    """Write CSV, TSV, JSON, JSON Lines or bare values."""
    if style.format in ("csv", "tsv"):
        yield from _delimited(answer.schema.columns, blocks, style)
    elif style.format == "value":
        digits = style.digits or DEFAULT_DIGITS
        for rows in blocks:
            yield _lines([column.cells(rows, digits) for column in answer.schema.value], " ")
    elif style.format == "jsonl":
        for rows in blocks:
            yield "\n".join(_json_objects(answer, rows, style)) + "\n"
    else:
        opening = "[\n"
        for rows in blocks:
            yield opening + ",\n".join(_json_objects(answer, rows, style))
            opening = ",\n"
        yield "[]\n" if opening == "[\n" else "\n]\n"


def for_people(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    """Write a table for a terminal or a document, or a certificate."""
    if style.format == "report":
        yield from report.certificate(blocks, style)
    elif style.format == "table":
        from .terminal import draw

        for number, page in enumerate(report.pages(blocks)):
            text = report.text(page, style) or draw(report.sheet(page, style), style)
            title = f"{escaping.one_line(style.title)}\n\n" if style.title else ""
            yield f"\n{text}" if number else title + text
    else:
        from .typeset import latex_table, markdown_table

        typeset = latex_table if style.format == "latex" else markdown_table
        yield from typeset(report, blocks, style)
