"""Rows that are lists of text, from delimited text, ARFF or a workbook, into whole columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice
from operator import methodcaller
from typing import Any

import numpy as np

from .cells import HEADER_WITHIN, CellError, Cells, row_fault
from .source import Reading
from .table import Page, Rows

Record = tuple[int, list[str]]  # A row's number as an editor shows it, and its cells.
Records = tuple[Sequence[int], list[list[str]]]  # The same for many rows.
_CELLS_AT_ONCE = 1 << 14
# A code fence and DOS's end-of-file mark are empty rows too.
_stripped = methodcaller("strip", " \t\r\n\xa0\x1a`")


def has_content(cells: list[str]) -> bool:
    return bool(cells and (_stripped(cells[0]) or "".join(cells[1:]).strip()))


def in_batches(records: Iterator[Record]) -> Callable[[int], Records]:
    """Return the function that gives so many of the next records."""

    def next_records(count: int) -> Records:
        batch = list(islice(records, count))
        return [line for line, _ in batch], [cells for _, cells in batch]

    return next_records


def _as_title(cell: str) -> str:
    """Return a cell without the byte order mark of a joined file, which also shields its quotes."""
    return cell.replace("\ufeff", "").strip().strip('"')


class RecordRows(Rows):
    """`next_records` gives so many more rows, starting with the header if there is one."""

    is_hand_made = True

    def __init__(
        self, name: str, next_records: Callable[[int], Records], reading: Reading, delimiter: str
    ) -> None:
        """The `delimiter` is "" for a format whose cells have types."""
        self._name, self._next_records, self._delimiter = name, next_records, delimiter
        self._remarks, self.is_european = reading.remarks, delimiter == ";"
        early = list(zip(*next_records(HEADER_WITHIN + 1), strict=True))
        start = next((i for i, (_, cells) in enumerate(early) if has_content(cells)), len(early))
        self.header_line, header = early[start] if early[start:] else (0, [])
        self._early = early[start + reading.has_header :]
        self.max_width = len(header)  # With the blank cells that stray separators leave at the end.
        if not reading.has_header:
            filled = (i for _, row in self._early for i, cell in enumerate(row) if cell.strip())
            header = [str(i + 1) for i in range(min(max(filled, default=0) + 1, len(header)))]
        while len(header) > 1 and not header[-1].strip():
            header.pop()
        self.header, self._titles = header, list(map(_as_title, header))
        # Joined files repeat their header. A lone title may well be a value too, as `correct` is.
        self._spellings = {*header, *self._titles} if reading.has_header and header[1:] else set()
        self._has_copies = False

    def _misfit(self, cells: list[str]) -> str | None:
        """Return the rule that a row of the wrong width breaks, if its cells may have shifted."""
        width, delimiter = len(self.header), self._delimiter or ","
        if len(cells) > self.max_width:
            return (
                f"is wider than the header: it runs beyond column {width}; quote any cell that "
                f"holds {delimiter!r}, such as a number with grouped digits, or if rows start with "
                "a name, as R writes them, start the header with one too; if only some end in a "
                "separator, remove it"
            )
        if "".join(cells[width:]).strip():
            return (
                f"runs beyond column {width}, the last that has a name; name the others, or "
                f"quote any cell that holds {delimiter!r}"
            )
        if delimiter == " ":
            return (
                f"has {len(cells)} of {width} cells, and spaces do not show which; write NA "
                "there, or save the table as CSV"
            )
        return None

    def _fitted(self, records: Records, faults: list[CellError], blank: list[int]) -> Records:
        """Return the rows that have content, each as wide as the header."""
        width, lines, rows = len(self.header), [], []
        for line, cells in zip(*records, strict=True):
            if not has_content(cells):
                if len(cells) >= width and not "".join(cells).strip():
                    blank.append(line)
            elif len(cells) != width and (rule := self._misfit(cells)):
                faults.append(row_fault(self._name, line, rule, self._delimiter.join(cells)))
            else:
                lines.append(line)
                rows.append(cells[:width] + [""] * (width - len(cells)))
        return lines, rows

    def _without_headers(self, lines: Sequence[int], rows: list[list[str]]) -> Records:
        """Leave out the copies of the header, unless the first shows that they could be data."""
        titles = sorted(self._titles)

        def is_copy(cells: list[str]) -> bool:
            return sorted(map(_as_title, cells)) == titles

        is_other = [not is_copy(cells) for cells in rows]
        if all(is_other):
            return lines, rows
        place = f"{self._name}, row {lines[is_other.index(False)]}"
        if not self._has_copies:
            others = chain(rows, self._first_rows)
            values = {cell for cells in others if not is_copy(cells) for cell in cells}
            words = {title for title in titles if any(map(str.isalpha, title))}
            if 2 * len(words - values) <= len(words):  # As `0,1`, or `cat,dog` among such labels.
                self._spellings = set()
                self._remarks.note(
                    f"{place}: has the words of the header, but could be data, so it counts as a "
                    "row; if files were joined, remove every header but the first"
                )
                return lines, rows
            self._has_copies = True
            self._remarks.note(
                f"{place}: repeats the header, so it is skipped, as is any later copy"
            )
        for line, cells, is_data in zip(lines, rows, is_other, strict=True):
            if not is_data and list(map(_as_title, cells)) != self._titles:
                rule = "is the header in another order; give the joined files the same order"
                raise row_fault(self._name, line, rule)
        return list(compress(lines, is_other)), list(compress(rows, is_other))

    def read(self, size: int) -> Page:
        width, faults, blank = len(self.header), list[CellError](), list[int]()
        line_parts, pieces = [np.zeros(0, np.int64)], [list[Any]() for _ in self.header]
        while size > 0:
            count = min(size, max(16, _CELLS_AT_ONCE // width))
            if self._early:
                lines, rows = in_batches(iter(self._early))(count)
                self._first_rows, self._early = rows, self._early[count:]
            else:
                lines, rows = self._next_records(count)
            if not rows:
                break
            cells = list(chain.from_iterable(rows))
            if set(map(len, rows)) != {width} or not all(map(_stripped, cells[::width])):
                lines, rows = self._fitted((lines, rows), faults, blank)
                cells = list(chain.from_iterable(rows))
            if not self._spellings.isdisjoint(cells[width - 1 :: width]):
                lines, rows = self._without_headers(lines, rows)
                cells = list(chain.from_iterable(rows))
            if rows:
                line_parts.append(np.fromiter(lines, np.int64, len(rows)))
                for place, column in enumerate(pieces):
                    piece = cells[place::width]
                    column.append("\0".join(piece) if self._delimiter else piece)
            size -= len(rows)
            if faults:  # Most callers stop at a fault, and should not wait for the rest.
                break
        return Page(np.concatenate(line_parts), partial(self._cells, pieces), faults, blank)

    def _cells(self, pieces: list[list[Any]], place: int) -> Cells:
        """Text is kept joined until it is needed, which takes a tenth of the memory."""
        if self._delimiter:
            return Cells(lambda: (piece.split("\0") for piece in pieces[place]))
        return Cells(lambda: pieces[place])
