"""Where delimited text starts and what separates its cells, judged by its first lines."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import InputError, suggest
from .cells import HEADER_WITHIN, CellError, column_key, listed, row_fault
from .missing import is_missing
from .source import MAX_LINE_LENGTH, Reading

MAX_COLUMNS = 10**5
NO_HEADER_ROW = "; if the file has no header, give {no_header_row} and name columns by number"
_DELIMITERS = ";\t,"  # The first wins a tie, so a lone column may have decimal commas.
_SEPARATOR_LINE = re.compile(r'"?sep=([;\t,])"?\s*', re.IGNORECASE)
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,' ]*(e[-+]?\d+|/\d+)?\s*%?")
_LIBSVM = re.compile(r"[-+]?[\d.,]+(\s+(\d+|qid):[-+.\deE]+)+\s*(#.*)?")
_RATE_COLUMN = re.compile(r"r1?|(.*_)?(rate|risk|err|error|loss)|epsilon|delta")


class NoHeaderError(CellError):
    """No early row names a wanted column."""


class TextLayout(NamedTuple):
    start: int  # How many lines come before the header, or before the first row if there is none.
    delimiter: str
    has_titles: bool = False


def csv_rows(
    lines: Iterable[str], delimiter: str, *, quotes: bool = True, strict: bool = True
) -> Any:
    """Return the one parser of delimited text. Without `quotes`, a quote mark is plain text."""
    csv.field_size_limit(MAX_LINE_LENGTH)
    return csv.reader(
        (line.strip() + "\n" for line in lines) if delimiter == " " else lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=delimiter != "\t",
        strict=strict,
    )


def first_row(lines: Iterable[str], delimiter: str) -> list[str]:
    """Return the first row's cells, forgiving stray quotes."""
    try:
        cells: list[str] = next(csv_rows(lines, delimiter, strict=False), [])
    except csv.Error:
        return []
    if len(cells) > MAX_COLUMNS:
        raise InputError(f"a table has at most {MAX_COLUMNS:,} columns; save only those needed")
    return cells


def _is_text(line: str) -> bool:
    return bool(line.strip(" \r\n;\t,`")) and not _SEPARATOR_LINE.fullmatch(line)


def _delimiters(head: list[str]) -> str:
    declared = _SEPARATOR_LINE.fullmatch(head[0])
    return declared[1] if declared else _DELIMITERS


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip().casefold() for cell in first_row([line], delimiter)]


def _is_spaced(lines: list[str]) -> bool:
    """Return whether spaces split the first line, and the next one into as many cells or more."""
    widths = [len(first_row([line], " ")) for line in lines if _is_text(line)][:2]
    return bool(widths) and 1 < widths[0] <= widths[-1]


def _plain_layout(head: list[str], known: str) -> TextLayout:
    """Return the layout of a table that starts at its first line of text."""
    start = next((i for i, line in enumerate(head) if _is_text(line)), 0)
    if known:
        return TextLayout(start, known)
    for delimiter in _delimiters(head):
        if len(first_row(head[start:], delimiter)) > 1:
            return TextLayout(start, delimiter)
    return TextLayout(start, " " if _is_spaced(head[start:]) else _delimiters(head)[0])


def refuse_libsvm(name: str, head: list[str]) -> None:
    rows = [line.strip() for line in head if _is_text(line) and not line.startswith("#")]
    if rows and _LIBSVM.fullmatch(rows[0]):
        rule = "is in the libsvm (svmlight) format, which is not read; save it as CSV with a header"
        raise InputError(f"{name}: {rule}")


def _best_row(head: list[str], wanted: set[str], delimiters: str) -> TextLayout | None:
    """Return the earliest row that names most of the wanted columns."""
    best, found = (0, False), None
    for start in range(len(head)):
        if delimiters == " " and not _is_spaced(head[start:]):
            continue
        splits = []
        for delimiter in delimiters:
            cells = first_row(head[start:], delimiter)
            keys = set(map(column_key, cells)) - {""}
            splits.append((len(keys & wanted), len(keys), len(cells) > 1, delimiter))
        matches, width, _, delimiter = max(splits, key=lambda split: split[:3])
        if delimiter == " " and any(len(first_row([head[start]], d)) > 1 for d in _DELIMITERS):
            continue
        if matches and (matches, width > 1) > best:
            best, found = (matches, width > 1), TextLayout(start, delimiter)
        if best >= (len(wanted), True):
            break
    return found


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
        column = _column(below, place)
        is_number = bool(_NUMBER.fullmatch(cell))
        if column and not is_number and all(map(_NUMBER.fullmatch, column)):
            return False
        alike = alike or is_number or cell in column
    return alike and len(filled) >= min(2, width)


def _no_header(
    name: str, head: list[str], wanted: Sequence[str], advice: str, known: str
) -> CellError:
    start, delimiter, _ = _plain_layout(head, known)
    found = [cell.strip() for cell in first_row(head[start:], delimiter)]
    hint = suggest(wanted[0], found) if len(wanted) == 1 else ""
    if any(line.split()[:1] == ["inst#"] for line in head):
        hint = (
            "; this is Weka's plain text, whose columns have a fixed width: choose its CSV output"
        )
    elif len(wanted) > 1 or any(map(_NUMBER.fullmatch, found)):
        hint = advice or hint
    needs = f"{'a column' if len(wanted) == 1 else 'any of the columns'} {listed(wanted)}"
    rule = f"no header in the first {HEADER_WITHIN} rows has {needs}; row {start + 1} has "
    return NoHeaderError(name, start + 1, None, rule + listed(found, 16) + hint)


def _find_header(
    name: str, head: list[str], wanted: Sequence[str], advice: str, known: str
) -> TextLayout:
    keys = set(map(column_key, wanted))
    layout = _best_row(head, keys, known or _delimiters(head))
    if layout is None and not known:
        layout = _best_row(head, keys, " ")
    if layout is None:
        raise _no_header(name, head, wanted, advice, known)
    start, delimiter, _ = layout
    header = [cell.strip().casefold() for cell in first_row(head[start:], delimiter)]
    below = [_cells(line, delimiter) for line in head[start + 1 :]]
    if _header_is_data(header, below, keys):
        rule = "looks like data, not a header; a header needs names that are not values"
        raise row_fault(name, start + 1, rule + advice)
    titles = [i for i in range(start) if _is_text(head[i])]
    for i in titles:
        title = _cells(head[i], delimiter)
        if not head[i].startswith("# ") and _title_is_data(title, len(header), below):
            rule = f"looks like data, but lies above the header in row {start + 1}; move it below, "
            raise row_fault(name, i + 1, rule + "or start it with '# ' if it is a title" + advice)
    return TextLayout(start, delimiter, bool(titles))


def find_layout(
    name: str,
    head: list[str],
    wanted: Sequence[str],
    reading: Reading,
    advice: str,
    *,
    known: str = "",
) -> TextLayout:
    """Return where the table starts among a file's first lines, and its separator.

    `known` is the separator if there is no doubt about it. The rest is as in `read_table`.
    """
    if not reading.has_header or not wanted:
        return _plain_layout(head, known)
    layout = _find_header(name, head, wanted, advice, known)
    if layout.has_titles:
        reading.remarks.note(
            f"{name}: the header is row {layout.start + 1}; the rows above are skipped"
        )
    return layout


def _has_split_number(header: list[str], rows: list[list[str]]) -> bool:
    """Return whether a comma seems to split a number in every row, as in 0,25 or 1,200."""
    for title, (left, right) in zip(header, pairwise(zip(*rows, strict=False)), strict=False):
        is_rate = _RATE_COLUMN.fullmatch(column_key(title))
        pattern = "0,[0-9]+" if is_rate else "[1-9][0-9]{0,2},[0-9]{3}"
        if all(re.fullmatch(pattern, ",".join(pair)) for pair in zip(left, right, strict=True)):
            return True
    return False


def _row_texts(lines: Iterator[str], delimiter: str) -> Iterator[str]:
    """Yield the text of each row that is not empty, with all the lines of its quoted cells."""
    for text in lines:
        while text.count('"') % 2 and delimiter != "\t" and (more := next(lines, "")):
            text += more
        if _is_text(text.replace("\x1a", "")):
            yield text.rstrip("\r\n ")


def width_with_final_separators(head: list[str], delimiter: str) -> int | None:
    """Return the rows' width, if they are all wider than the header and end in a separator.

    `head` starts at the header. Where only some rows are wider, their cells may have shifted.
    """
    lines = iter(head)
    header, texts = first_row(lines, delimiter), list(_row_texts(lines, delimiter))
    if len(texts) > 2 and not texts[-1].endswith(delimiter):
        texts.pop()  # A last row, such as a total, is often written apart from the others.
    if not all(text.endswith(delimiter) for text in texts):
        return None
    rows = [first_row([text], delimiter) for text in texts]
    width = min(map(len, rows), default=0)
    if width <= len(header) or any("".join(row[len(header) :]).strip() for row in rows):
        return None
    return None if delimiter == "," and _has_split_number(header, rows) else width
