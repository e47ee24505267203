"""Reads text whose cells are separated by commas, semicolons, tabs or spaces.

Its first lines show the separator and the header. No quote mark may swallow a row, and no row with
content is dropped. The rows of ARFF and of a workbook become columns in the same way.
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

from ..errors import InputError, suggest
from .cells import HEADER_WITHIN, CellError, Cells, column_key, is_missing, listed
from .source import MAX_LINE_LENGTH, Source
from .table import Page, Rows

MAX_COLUMNS = 10**5
NO_HEADER_ROW = "; if the file has no header, give {no_header_row} and name columns by number"
_DELIMITERS = ";\t,"  # The first wins a tie, so a lone column may have decimal commas.
_SEPARATOR_LINE = re.compile(r'"?sep=([;\t,])"?\s*', re.IGNORECASE)
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,' ]*(e[-+]?\d+|/\d+)?\s*%?")
_LIBSVM = re.compile(r"[-+]?[\d.,]+(\s+(\d+|qid):[-+.\deE]+)+\s*(#.*)?")
_WEKA = "; this is Weka's plain text, whose columns have a fixed width: choose its CSV output"
Record = tuple[int, list[str]]  # A row's number as an editor shows it, and its cells.
MAX_OMITTED_CELLS = 3 * 10**7  # At the ends of short rows.
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 2048, 1 << 17
_EMPTY = " \t\r\n\xa0\x1a`"  # A code fence and DOS's end-of-file mark are empty rows too.
_LINE_END = re.compile("\r\n?|\n")
_RATE_COLUMN = re.compile(r"r1?|(.*_)?(rate|risk|err|error|loss)|epsilon|delta")


class NoHeaderError(CellError):
    """No early row names a wanted column."""


def csv_rows(lines: Iterable[str], delimiter: str, quotes: bool = True, strict: bool = True) -> Any:
    """Return the one parser of delimited text. Without `quotes`, a quote mark is plain text."""
    csv.field_size_limit(MAX_LINE_LENGTH)
    return csv.reader(
        (line.strip() + "\n" for line in lines) if delimiter == " " else lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=delimiter != "\t",
        strict=strict,
    )


def _cells(lines: Iterable[str], delimiter: str) -> list[str]:
    """Return the first row's cells, forgiving stray quotes."""
    try:
        cells: list[str] = next(csv_rows(lines, delimiter, strict=False), [])
    except csv.Error:
        return []
    if len(cells) > MAX_COLUMNS:
        raise InputError(f"a table has at most {MAX_COLUMNS:,} columns; save only those needed")
    return [cell.strip() for cell in cells]


def _is_text(line: str) -> bool:
    return bool(line.strip(" \r\n;\t,`")) and not _SEPARATOR_LINE.fullmatch(line)


def _splits(head: list[str], delimiters: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each line of text with each separator that it may have, and the cells that gives.

    Spaces separate only where nothing else does, and the next line has as many cells or more.
    """
    texts = [start for start, line in enumerate(head) if _is_text(line)]
    for place, start in enumerate(texts):
        splits = [(start, delimiter, _cells(head[start:], delimiter)) for delimiter in delimiters]
        if several := [split for split in splits if len(split[2]) > 1]:
            yield from several
            continue
        if delimiters == _DELIMITERS:
            spaced = [_cells([head[i]], " ") for i in texts[place : place + 2]]
            if 1 < len(spaced[0]) <= len(spaced[-1]):
                yield start, " ", spaced[0]
        yield splits[0]


def _column(rows: list[list[str]], place: int) -> set[str]:
    return {row[place] for row in rows if place < len(row) and not is_missing(row[place])}


def _header_is_data(header: list[str], below: list[list[str]], wanted: set[str]) -> bool:
    """Return whether the names that were matched are only values of their columns."""
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in header]
    below = [row for row in below if any(numbers) or row != header]
    recurs = [cell in _column(below, place) for place, cell in enumerate(header)]
    # pandas names unnamed columns 0, 1, 2, ... A short row of data can look the same, unless the
    # last column holds words.
    if header == list(map(str, range(len(header)))) and not recurs[-1]:
        last = _column(below, len(header) - 1)
        if len(header) > 3 or (last and not any(map(_NUMBER.fullmatch, last))):
            return False
    matched = [place for place, cell in enumerate(header) if column_key(cell) in wanted]
    return (any(numbers) or all(recurs)) and all(numbers[i] or recurs[i] for i in matched)


def _title_is_data(title: list[str], width: int, below: list[list[str]]) -> bool:
    """Return whether a row above the header would fit among those below it."""
    filled = [(place, cell) for place, cell in enumerate(title[:width]) if not is_missing(cell)]
    alike = False
    for place, cell in filled:
        column, is_number = _column(below, place), bool(_NUMBER.fullmatch(cell))
        if column and not is_number and all(map(_NUMBER.fullmatch, column)):
            return False
        alike = alike or is_number or cell in column
    return alike and len(filled) >= min(2, width)


def _no_header(
    name: str, head: list[str], wanted: Sequence[str], advice: str, delimiters: str
) -> CellError:
    start, _, found = next(_splits(head, delimiters), (0, "", []))
    hint = suggest(wanted[0], found) if len(wanted) == 1 else ""
    if any(line.split()[:1] == ["inst#"] for line in head):
        hint = _WEKA
    elif len(wanted) > 1 or any(map(_NUMBER.fullmatch, found)):
        hint = advice or hint
    needs = f"{'a column' if len(wanted) == 1 else 'any of the columns'} {listed(wanted)}"
    rule = f"no header in the first {HEADER_WITHIN} rows has {needs}; row {start + 1} has "
    return NoHeaderError(name, rule + listed(found, 16) + hint)


def find_layout(
    source: Source, head: list[str], wanted: Sequence[str], advice: str, known: str = ""
) -> tuple[int, str]:
    """Return how many of a file's first lines come before its table, and its separator.

    The header is the earliest row that names most of the `wanted` columns. The separator may
    be `known`. The rest is as in `read_table`.
    """
    name, keys = source.name, set(map(column_key, wanted)) - {""}
    first = next((line.strip() for line in head if _is_text(line) and line[0] != "#"), "")
    if _LIBSVM.fullmatch(first):
        raise CellError(name, "is in the libsvm format, which is not read; save it as CSV")
    declared = _SEPARATOR_LINE.fullmatch(head[0])
    delimiters = known or (declared[1] if declared else _DELIMITERS)
    if not (source.reading.has_header and wanted):
        return next(_splits(head, delimiters), (len(head) - 1, ","))[:2]
    best, start, delimiter = (False, 0, False), -1, ""
    for line, separator, cells in _splits(head, delimiters):
        names = set(map(column_key, cells)) - {""}
        if names & keys and (rank := (separator != " ", len(names & keys), len(names) > 1)) > best:
            best, start, delimiter = rank, line, separator
        if best == (True, len(keys), True):
            break
    if start < 0:
        raise _no_header(name, head, wanted, advice, delimiters)

    header = _cells(map(str.casefold, head[start:]), delimiter)
    rows = [_cells([line.casefold()], delimiter) for line in head]
    if _header_is_data(header, rows[start + 1 :], keys):
        rule = "looks like data, not a header; a header needs names that are not values"
        raise CellError(name, rule + advice, start + 1)
    for i in (i for i in range(start) if _is_text(head[i])):
        if not head[i].startswith("# ") and _title_is_data(rows[i], len(header), rows[start + 1 :]):
            rule = f"looks like data, but lies above the header in row {start + 1}; move it below, "
            raise CellError(name, f"{rule}or start it with '# ' if it is a title{advice}", i + 1)
    if any(map(_is_text, head[:start])):
        note = f"{name}: the header is row {start + 1}; the rows above are skipped"
        source.reading.remarks.note(note)
    return start, delimiter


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
        count = min(max(_CELLS_AT_ONCE // width, 16), _ROWS_AT_ONCE)
        while line >= 0 and len(lines) < size and not faults:  # Most callers stop at a fault.
            line, kept = -1, list[str]()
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
