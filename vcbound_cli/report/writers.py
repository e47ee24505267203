"""The formats. Each turns a stream of blocks of rows into a stream of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from ..numerics.columns import is_blank, map_texts
from ..rows.answer import Answer
from ..rows.columns import DEFAULT_DIGITS, Column, R
from . import escaping
from .base import Report, Style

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
