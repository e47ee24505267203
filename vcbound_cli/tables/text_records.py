"""The rows of delimited text. No quote mark may swallow a row."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, tee
from typing import Any

from .records import Record, row_fault
from .source import LONGEST_LINE

_NOTHING = " \t\xa0\x1a`"  # A code fence and DOS's end-of-file mark are empty rows too.
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_OWN_COLUMNS = {"method", "bound", "status"}


def _rows(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> Any:
    csv.field_size_limit(LONGEST_LINE)
    lines = map(str.strip, lines) if delimiter == " " else lines
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def first_row(lines: list[str], delimiter: str) -> list[str]:
    """A lenient reading, for finding the layout."""
    try:
        return next(_rows(lines, delimiter, strict=False), [])
    except csv.Error:
        return []


def _has_content(cells: list[str]) -> bool:
    return bool(cells and (cells[0].strip(_NOTHING) or "".join(cells[1:]).strip()))


def _widths(cells: list[str], delimiter: str) -> list[int]:
    """How many cells each line of a record would have if quote marks were plain text."""
    return [text.count(delimiter) + 1 for text in re.split("\r\n?|\n", delimiter.join(cells))]


def _csv_records(name: str, lines: Iterable[str], offset: int, delimiter: str) -> Iterator[Record]:
    reader, line = _rows(lines, delimiter), offset
    try:
        for cells in reader:
            line += 1
            if (end := offset + reader.line_num) > line:
                widths = _widths(cells, delimiter)
                if delimiter == " " or widths[0] == widths[-1] == len(cells):
                    rule = f"a quote mark joins rows {line} to {end} into one; remove the mark, "
                    raise row_fault(name, line, rule + "or the line breaks if they are one row")
            if (cells and cells[0].strip(_NOTHING)) or _has_content(cells):
                yield line, cells
            line = end
    except csv.Error as error:
        # Rows may have been swallowed into one cell, so there is no going on from here.
        raise row_fault(name, line + 1, f"a quote is misplaced or unclosed ({error})") from None


def _quoted_as_csv(lines: Iterable[str], plain: list[str], header: list[str]) -> Record | None:
    """The number of lines and the cells of a TSV record, if its quote marks are CSV's."""
    reader = _rows(lines, "\t")
    try:
        cells = next(reader)
    except csv.Error:
        return None
    if reader.line_num == 1:
        return None if len(plain) == len(header) else (1, cells)
    if any("\t" in cell and ("\n" in cell or "\r" in cell) for cell in cells):
        # Only vcbound's own output is trusted to hold both tabs and line breaks in a cell.
        whole_rows = sum(width >= len(header) for width in _widths(cells, "\t"))
        if whole_rows > 1 or not _OWN_COLUMNS.issubset(header):
            return None
    return reader.line_num, cells


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _tsv_records(lines: Iterator[str], line: int) -> Iterator[Record]:
    """Some writers of TSV quote cells as CSV does; for the others a quote mark is plain text."""
    header: list[str] = []
    while text := next(lines, ""):
        size, cells = 1, text.rstrip("\r\n").split("\t")
        if '"' in text:
            lines, ahead = tee(lines)
            quoted = _quoted_as_csv(chain([text], ahead), cells, header)
            size, cells = quoted or (1, list(map(_unquoted, cells)))
            del ahead  # Or it would keep the rest of the file in memory.
            for _ in range(size - 1):
                next(lines)
        if _has_content(cells):
            header = header or cells.copy()
            yield line + 1, cells
        line += size


def text_records(name: str, lines: Iterator[str], offset: int, delimiter: str) -> Iterator[Record]:
    """The rows that are not empty. `offset` lines came before these."""
    if delimiter == "\t":
        return _tsv_records(lines, offset)
    return _csv_records(name, lines, offset, delimiter)
