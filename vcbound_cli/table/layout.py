"""Where delimited text starts and what separates its cells, judged by its first lines."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..errors import InputError, suggest
from .cells import HEADER_WITHIN, CellError, column_key, listed
from .missing import is_missing
from .source import MAX_LINE_LENGTH, Source

MAX_COLUMNS = 10**5
NO_HEADER_ROW = "; if the file has no header, give {no_header_row} and name columns by number"
_DELIMITERS = ";\t,"  # The first wins a tie, so a lone column may have decimal commas.
_SEPARATOR_LINE = re.compile(r'"?sep=([;\t,])"?\s*', re.IGNORECASE)
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,' ]*(e[-+]?\d+|/\d+)?\s*%?")
_LIBSVM = re.compile(r"[-+]?[\d.,]+(\s+(\d+|qid):[-+.\deE]+)+\s*(#.*)?")
_WEKA = "; this is Weka's plain text, whose columns have a fixed width: choose its CSV output"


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
