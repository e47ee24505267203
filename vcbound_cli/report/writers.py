"""The formats, and what they are told of an answer. Each turns blocks of rows into text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import Any, Generic, NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..numerics.columns import is_blank, map_texts
from ..rows.answer import Answer, BoundAnswer
from ..rows.columns import DEFAULT_DIGITS, Column, R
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
    explains: bool = False
    # For a certificate: the command line, and the hash object of each file read.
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


# The cells of a column that a caveat is about. None stands for its title.
Marking = tuple[Column[R], Caveat, Array | None]


class Sheet(Generic[R]):
    """What people see of a page, on a terminal or in a document: a table between sentences."""

    def __init__(
        self,
        rows: R,
        columns: Sequence[Column[R]],
        digits: int,
        above: Iterable[str] = (),
        below: Iterable[str] = (),
    ) -> None:
        self.rows, self.columns, self.digits = rows, columns, digits
        self.above, self.below = list(above), list(below)
        self.marks: dict[Column[R], Array] = {}  # What a terminal puts before a column's cells.
        self.best: dict[Column[R], Array] = {}  # The cells that a document sets in bold.
        self.caveats: list[Marking[R]] = []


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


def _json_objects(answer: Answer[Any], rows: Any, style: Style) -> list[str]:
    """Write each row as an object. Numbers keep the text of the other formats, unrounded."""
    import json

    def members(column: Column[Any]) -> list[str]:
        texts = column.cells(rows, style.digits or DEFAULT_DIGITS, "null")
        if not column.is_number:
            quoted = map_texts(texts, lambda text: json.dumps(text or None))
            is_bare = column.numbers
            texts = np.where(is_bare(rows), texts, quoted).tolist() if is_bare else quoted
        return list(map(f"{json.dumps(column.title)}: ".__add__, texts))

    parts = [members(column) for column in answer.schema.columns]
    if isinstance(answer, BoundAnswer) and style.columns is None:
        conditions = answer.conditions_by_row(rows)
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
