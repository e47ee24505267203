"""Reads text whose cells are separated by commas, semicolons, tabs or spaces.

No quote mark may swallow a row, and no row with content is dropped. The rows of ARFF and of a
workbook, which are lists of text too, become columns in the same way.
"""

from __future__ import annotations

import csv
import io
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from .cells import HEADER_WITHIN, CellError, Cells, column_key
from .layout import csv_rows, find_layout
from .source import Source
from .table import Page, Rows

Record = tuple[int, list[str]]  # A row's number as an editor shows it, and its cells.
MAX_OMITTED_CELLS = 3 * 10**7  # At the ends of short rows.
_CELLS_AT_ONCE = 1 << 14
_EMPTY = " \t\r\n\xa0\x1a`"  # A code fence and DOS's end-of-file mark are empty rows too.
_LINE_END = re.compile("\r\n?|\n")
_RATE_COLUMN = re.compile(r"r1?|(.*_)?(rate|risk|err|error|loss)|epsilon|delta")


def _has_content(cells: list[str]) -> bool:
    return bool("".join(cells).strip(_EMPTY))


def _as_titles(cells: list[str]) -> list[str]:
    """Return cells without the byte order mark of a joined file, which also shields its quotes."""
    return [cell.replace("\ufeff", "").strip().strip('"') for cell in cells]


def _split(joined: str) -> Sequence[str]:
    """Undo the joining of cells. Those of one character each stay a string, which codes faster."""
    characters = joined[::2]
    are_single = len(joined) == 2 * joined.count("\0") + 1 and "\0" not in characters
    return characters if are_single else joined.split("\0")


class RecordRows(Rows):
    """Records that start at the header, if any. The `delimiter` is "" where cells have types."""

    is_hand_made = True

    def __init__(self, source: Source, records: Iterator[Record], delimiter: str) -> None:
        self._name, self._remarks, self._delimiter = source.name, source.reading.remarks, delimiter
        self.is_european, has_header = delimiter == ";", source.reading.has_header
        early = list(islice(records, HEADER_WITHIN + 1))
        self.header_line, header = early[0] if early else (0, [])
        self.early = [cells for _, cells in early[has_header:] if _has_content(cells)]
        self._records = chain(early[has_header:], records)
        self.max_width = len(header)  # With the blank cells that stray separators leave at the end.
        if not has_header:
            filled = (i for row in self.early for i, cell in enumerate(row) if cell.strip())
            header = [str(i + 1) for i in range(min(max(filled, default=0) + 1, len(header)))]
        while len(header) > 1 and not header[-1].strip():
            header.pop()
        self.header, self._titles = header, _as_titles(header)
        # Joined files repeat their header. A lone title may well be a value too, as `correct` is.
        self._spellings = {*header, *self._titles} if has_header and header[1:] else set()
        self._has_copies, self._omitted = False, 0

    def _misfit(self, cells: list[str]) -> str | None:
        """Return the rule that a row of the wrong width breaks, if its cells may have shifted."""
        width, remedy = len(self.header), f"quote any cell that holds {self._delimiter or ','!r}"
        if len(cells) > self.max_width:
            return (
                f"is wider than the header: it runs beyond column {width}; {remedy}, such as a "
                "number with grouped digits, or if rows start with a name, as R writes them, start "
                "the header with one too; if only some end in a separator, remove it"
            )
        if "".join(cells[width:]).strip():
            return f"runs beyond the {width} columns that have a name; name the others, or {remedy}"
        if self._delimiter == " ":
            return f"has {len(cells)} of {width} cells, with spaces between; write NA in the gap"
        self._omitted += width - len(cells)
        if self._omitted > MAX_OMITTED_CELLS:
            return f"is short, and so far the rows lack {MAX_OMITTED_CELLS:,} cells; fill them in"
        return None

    def _is_header_again(self, line: int, cells: list[str], above: list[str]) -> bool:
        """Return whether a row is a copy of the header. The cells `above` may show it is data."""
        titles, place = sorted(self._titles), f"{self._name}, row {line}"
        if sorted(_as_titles(cells)) != titles:
            return False
        if not self._has_copies:
            others = (row for row in self.early if sorted(_as_titles(row[: len(titles)])) != titles)
            words = {title for title in titles if any(map(str.isalpha, title))}
            if 2 * len(words.difference(above, *others)) <= len(words):  # As `0,1` or `cat,dog`.
                self._spellings.clear()
                self._remarks.note(
                    f"{place}: has the words of the header, but could be data, so it counts as a "
                    "row; if files were joined, remove every header but the first"
                )
                return False
            self._has_copies = True
            self._remarks.note(f"{place}: repeats the header, so it and later copies are skipped")
        if _as_titles(cells) != self._titles:
            rule = "is the header in another order; give the joined files the same order"
            raise CellError(self._name, rule, line)
        return True

    def read(self, size: int) -> Page:
        width, spellings, line = len(self.header), self._spellings, 0
        lines, faults, blank, pieces = array("q"), list[CellError](), list[int](), list[Any]()
        while line >= 0 and len(lines) < size and not faults:  # Most callers stop at a fault.
            count, line, kept = max(_CELLS_AT_ONCE // width, 16), -1, list[str]()
            for line, cells in islice(self._records, min(count, size - len(lines))):
                if not (cells and (cells[0].strip(_EMPTY) or _has_content(cells))):
                    if len(cells) >= width and not "".join(cells).strip():
                        blank.append(line)
                    continue
                if len(cells) != width:
                    if rule := self._misfit(cells):
                        text = self._delimiter.join(cells)
                        faults.append(CellError(self._name, rule, line, text))
                        break
                    cells = cells[:width] + [""] * (width - len(cells))
                if cells[-1] not in spellings or not self._is_header_again(line, cells, kept):
                    lines.append(line)
                    kept += cells
            if kept:
                pieces.append(self._columns(kept))
        return Page(np.array(lines, np.int64), partial(self._cells, pieces), faults, blank)

    def _columns(self, cells: list[str]) -> list[Any]:
        """Return some rows by column. Text is kept joined, which takes a tenth of the memory."""
        columns = [cells[place :: len(self.header)] for place in range(len(self.header))]
        return list(map("\0".join, columns)) if self._delimiter else columns

    def _cells(self, pieces: list[Any], place: int) -> Cells:
        if place in self.unreadable:
            rule = "has formulas that were never computed; open it in a spreadsheet and save it"
            raise CellError(self._name, rule, self.header_line + 1, column=self.header[place])
        split = _split if self._delimiter else list
        return Cells(lambda: (split(piece[place]) for piece in pieces))


def _joins_rows(cells: list[str], delimiter: str, header: str) -> bool:
    """Return whether the lines of a record would be rows if quote marks were plain text."""
    broken = [cell for cell in cells if _LINE_END.search(cell)]
    has_separators = any(delimiter in cell for cell in broken)
    widths = [part.count(delimiter) + 1 for part in _LINE_END.split(delimiter.join(cells))]
    if delimiter == "\t":
        return has_separators and max(widths[1:]) > header.count("\t")
    # In prose a word starts the cell and, after a space, follows each comma.
    not_prose = re.compile(rf"^[\W\d]|{delimiter}(?! [^\W\d])")
    is_prose = has_separators and not any(map(not_prose.search, broken))
    if is_prose and delimiter != " " and f"{delimiter} " not in header:
        return False
    return delimiter == " " or widths[0] == widths[-1] == len(cells)


def _records(
    name: str, lines: Iterable[str], start: int, delimiter: str, header: str, quotes: bool = True
) -> Iterator[Record]:
    """Yield the records after the first `start` lines. Without `quotes`, those are plain text."""
    reader, line = csv_rows(islice(lines, start, None), delimiter, quotes=quotes), start + 1
    tabs = header.count("\t") if delimiter == "\t" else 0
    try:
        for cells in reader:
            end = start + reader.line_num
            if end > line and _joins_rows(cells, delimiter, header):
                rule = f"a quote mark joins rows {line} to {end} into one; remove the mark, or "
                raise CellError(name, rule + "the line breaks if they are one row", line)
            if tabs and len(cells) <= tabs and "\t" in "".join(cells):
                raise CellError(name, "a quote mark joins two cells; remove it", line)
            yield line, cells if quotes else list(map(_unquoted, cells))
            line = end + 1
    except csv.Error as error:  # Rows may have been swallowed, so there is no going on from here.
        rule = f"a quote is misplaced or unclosed ({error}); mend it"
        raise CellError(name, rule, line) from None


def _unquoted(cell: str) -> str:
    match = cell.endswith('"') and re.fullmatch(r' *"((?:[^"]|"")*)"', cell)
    return match[1].replace('""', '"') if match else cell


def _quotes_as_csv(source: Source, start: int, header: str) -> bool:
    """Return whether a TSV file quotes its cells, judged by its start.

    Some writers do so, as in CSV. For the others a quote mark is plain text, such as a ditto mark.
    """
    preview = source.preview()
    try:
        if '"' in preview:
            deque(_records(source.name, io.StringIO(preview, newline=""), start, "\t", header), 0)
    except CellError as error:
        # The preview may end within a quoted cell, and a quoted header shows the writer's habit.
        return (len(preview) > 10**6 and "end of data" in error.rule) or header.startswith('"')
    return True


def _padded_width(header: list[str], rows: list[list[str]], delimiter: str) -> int:
    """Return the rows' width if all go on past the header with blank cells, and otherwise 0.

    Where only some rows are wider, or a comma splits a number in each, cells may have shifted.
    """
    if len(rows) > 2 and len(rows[-1]) <= len(header):
        rows = rows[:-1]  # A last row, such as a total, is often written apart from the others.
    for title, (left, right) in zip(header, pairwise(zip(*rows, strict=False)), strict=False):
        is_rate = _RATE_COLUMN.fullmatch(column_key(title))
        number = re.compile("0,[0-9]+" if is_rate else "[1-9][0-9]{0,2},[0-9]{3}")
        if all(map(number.fullmatch, map(delimiter.join, zip(left, right, strict=True)))):
            return 0
    has_more = any(_has_content(row[len(header) :]) for row in rows)
    return 0 if has_more else min(map(len, rows), default=0)


def delimited_rows(
    source: Source, head: list[str], lines: Iterator[str], wanted: Sequence[str], advice: str
) -> RecordRows:
    """Return the rows of some `lines`, which start with the `head`. See `read_table`."""
    source.has_one_table()
    start, delimiter = find_layout(source, head, wanted, advice)
    quotes = delimiter != "\t" or _quotes_as_csv(source, start, head[start])
    records = _records(source.name, lines, start, delimiter, head[start], quotes)
    rows = RecordRows(source, records, delimiter)
    width = _padded_width(rows.header, rows.early, delimiter)
    # A blank in quotes is a cell of its own, as at the end of R's rows that start with a name.
    has_quoted_blank = any(line.rstrip().endswith(f'{delimiter}""') for line in head)
    if width > rows.max_width and not has_quoted_blank:
        rows.max_width = width
        note = "the rows end in a separator and the header does not; the empty cell is ignored"
        source.reading.remarks.note(f"{source.name}: {note}")
    return rows
