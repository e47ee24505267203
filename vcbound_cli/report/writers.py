"""The formats. Each turns a stream of blocks of rows into a stream of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from ..numerics.columns import is_blank, map_texts
from ..rows.columns import DEFAULT_DIGITS, Column, R
from . import escaping
from .base import Report, Style


class Writer(Protocol):
    def __call__(self, report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]: ...


def _lines(columns: Sequence[list[str]], separator: str) -> str:
    # Several times faster than csv.writer, which looks into every cell for quotes.
    return "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"


def _delimited(
    delimiter: str, report: Report[R], blocks: Iterable[R], style: Style
) -> Iterator[str]:
    escape = partial(escaping.delimited, delimiter=delimiter)
    header = delimiter.join(escape(column.title) for column in report.columns) + "\n"
    header = header if style.header else ""
    for rows in blocks:
        texts = []
        for column in report.columns:
            text = column.cells(rows, style.digits or DEFAULT_DIGITS)
            texts.append(map_texts(text, escape) if column.kind in ("label", "text") else text)
        if len(texts) == 1:  # Readers skip an empty line.
            texts = [[text or '""' for text in texts[0]]]
        yield header + _lines(texts, delimiter)
        header = ""


def _value(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    for rows in blocks:
        digits = style.digits or DEFAULT_DIGITS
        yield _lines([column.cells(rows, digits) for column in report.schema.value], " ")


def _json_objects(report: Report[R], rows: R, style: Style) -> list[str]:
    """Write each row as an object. Numbers keep the text of the other formats, unrounded."""
    import json

    def members(column: Column[R]) -> list[str]:
        texts = column.cells(rows, style.digits or DEFAULT_DIGITS, "null")
        if not column.is_number:
            quoted = map_texts(texts, lambda text: json.dumps(text or None))
            bare = column.numbers(rows)
            texts = quoted if bare is None else np.where(bare, texts, quoted).tolist()
        return list(map(f"{json.dumps(column.title)}: ".__add__, texts))

    parts = [members(column) for column in report.columns]
    conditions = report.answer.conditions_by_row(rows) if style.columns is None else None
    if conditions is not None:
        filled = [c for c in report.schema.details if not is_blank(c.of(rows)).all()]
        lists = {texts: f'"conditions": {json.dumps(texts)}' for texts in set(conditions)}
        details = zip(*map(members, filled), map(lists.__getitem__, conditions), strict=True)
        texts = (", ".join(m for m in row if not m.endswith("null")) for row in details)
        parts.append([f'"details": {{{text}}}' for text in texts])
    return [f"{{{text}}}" for text in map(", ".join, zip(*parts, strict=True))]


def _jsonl(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    for block in blocks:
        yield "\n".join(_json_objects(report, block, style)) + "\n"


def _json(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    opening = "[\n"
    for block in blocks:
        yield opening + ",\n".join(_json_objects(report, block, style))
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"


def _document(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    from .typeset import latex_table, markdown_table

    return (latex_table if style.format == "latex" else markdown_table)(report, blocks, style)


def _table(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    from .terminal import draw

    for number, page in enumerate(report.pages(blocks)):
        text = None if style.columns else report.text(page, style)
        text = text or draw(report.chosen_sheet(page, style), style)
        title = f"{escaping.one_line(style.title)}\n\n" if style.title else ""
        yield f"\n{text}" if number else title + text


WRITERS: dict[str, Writer] = {
    "table": _table,
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "json": _json,
    "jsonl": _jsonl,
    "markdown": _document,
    "latex": _document,
    "value": _value,
    "report": lambda report, blocks, style: report.certificate(blocks, style),
}
FOR_PEOPLE = ("table", "markdown", "latex")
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
