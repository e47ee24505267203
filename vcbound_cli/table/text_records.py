"""The rows of delimited text. No quote mark may swallow a row."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import Any

from .block import Block
from .records import Record, row_fault
from .source import MAX_LINE_LENGTH

_NOTHING = " \t\xa0\x1a`"  # A code fence and DOS's end-of-file mark are empty rows too.
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_OWN_COLUMNS = {"method", "bound", "status"}


def _rows(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> Any:
    csv.field_size_limit(MAX_LINE_LENGTH)
    lines = map(str.strip, lines) if delimiter == " " else lines
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def first_row(lines: Iterable[str], delimiter: str) -> list[str]:
    """Return the first row's cells, forgiving stray quotes, for finding the layout."""
    try:
        return next(_rows(lines, delimiter, strict=False), [])
    except csv.Error:
        return []


def has_content(cells: list[str]) -> bool:
    return bool(cells and (cells[0].strip(_NOTHING) or "".join(cells[1:]).strip()))


def _widths(cells: list[str], delimiter: str) -> list[int]:
    """Return how many cells each line of a record would have if quote marks were plain text."""
    return [text.count(delimiter) + 1 for text in re.split("\r\n?|\n", delimiter.join(cells))]


class CsvRows:
    """The rows of text in which a quote mark opens a quoted cell."""

    def __init__(
        self, name: str, head: list[str], rest: Iterator[str], line: int, delimiter: str
    ) -> None:
        """The lines are `head` and then `rest`. `line` is the number of lines before them."""
        self._name, self._lines, self._line = name, chain(head, rest), line
        self._delimiter, self._pads_cells = (
            delimiter,
            delimiter == " " or f"{delimiter} " in head[0],
        )
        self._maybe_empty = re.compile(f"\n[\n{_NOTHING}{delimiter}]")
        self._put_back: deque[str] = deque()

    def _feed(self) -> Iterator[str]:
        while text := self._put_back.popleft() if self._put_back else next(self._lines, ""):
            self._line += 1
            yield text

    def records(self) -> Iterator[Record]:
        line = self._line + 1
        try:
            for cells in _rows(self._feed(), self._delimiter):
                if self._line > line:
                    self._refuse_joined_rows(line, cells)
                yield line, cells
                line = self._line + 1
        except csv.Error as error:
            # Rows may have been swallowed into one cell, so there is no going on from here.
            rule = f"a quote is misplaced or unclosed ({error})"
            raise row_fault(self._name, line, rule) from None

    def _is_prose(self, cell: str) -> bool:
        """Return whether a word starts the cell and, after a space, follows each separator."""
        parts = cell.split(self._delimiter)
        return cell[:1].isalpha() and all(p[:1] == " " and p[1:2].isalpha() for p in parts[1:])

    def _refuse_joined_rows(self, line: int, cells: list[str]) -> None:
        broken = [cell for cell in cells if "\n" in cell or "\r" in cell]
        has_separators = any(self._delimiter in cell for cell in broken)
        if has_separators and not self._pads_cells and all(map(self._is_prose, broken)):
            return
        widths = _widths(cells, self._delimiter)
        if self._delimiter == " " or widths[0] == widths[-1] == len(cells):
            rule = f"a quote mark joins rows {line} to {self._line} into one; remove the mark, "
            raise row_fault(self._name, line, rule + "or the line breaks if they are one row")

    def plain_block(self, size: int, width: int) -> Block | None:
        """Return the next rows, split at one stroke, if they are all full and have no quotes."""
        if self._put_back or (mark := self._delimiter) == " ":
            return None
        batch = list(islice(self._lines, size))
        text = "".join(["\n", *batch])
        text = text.replace("\r\n", "\n") if "\r" in text else text
        is_padded = " " in text and f"{mark} " in text
        if batch and not (
            '"' in text or "\r" in text or is_padded or self._maybe_empty.search(text)
        ):
            # Each line end becomes a cell of its own, which shows whether every row is full.
            cells, step = text.replace("\n", f"{mark}\n{mark}").split(mark), width + 1
            row_ends = cells[1::step].count("\n")
            if (
                len(cells) == len(batch) * step + 3
                and row_ends == len(batch) + 1
                and text[-1] == "\n"
            ):
                start, self._line = self._line + 1, self._line + len(batch)
                columns = [tuple(cells[2 + i : -1 : step]) for i in range(width)]
                return Block(range(start, self._line + 1), columns, [])
        self._put_back.extend(batch)
        return None


def _quoted_as_csv(lines: Iterable[str], plain: list[str], header: list[str]) -> Record | None:
    """Return the number of lines and the cells of a TSV record, if its quote marks are CSV's."""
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


def tsv_records(lines: Iterator[str], line: int) -> Iterator[Record]:
    """Yield the rows of tab-separated text, which has `line` lines before it.

    Some writers of TSV quote cells as CSV does; for the others a quote mark is plain text.
    """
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
        if not header and has_content(cells):
            header = cells.copy()
        yield line + 1, cells
        line += size
