"""The rows of text whose cells are separated by commas, semicolons, tabs or spaces.

No quote mark may swallow a row.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from .cells import CellError, row_fault
from .layout import TextLayout, csv_rows, find_layout, refuse_libsvm, width_with_final_separators
from .rows import RecordRows, Records
from .source import Source

_LINE_END = re.compile("\r\n?|\n")


def _unquoted(cell: str) -> str:
    match = cell.endswith('"') and re.fullmatch(r' *"((?:[^"]|"")*)"', cell)
    return match[1].replace('""', '"') if match else cell


class _Parser:
    """Gives the records of some lines, with the number of the line on which each starts."""

    def __init__(
        self, name: str, lines: Iterable[str], layout: TextLayout, header: str, *, quotes: bool
    ) -> None:
        """`lines` start at the `header`. Without `quotes`, a quote mark is plain text."""
        self._name, self._start, self._delimiter = name, layout.start, layout.delimiter
        self._reader = csv_rows(lines, layout.delimiter, quotes=quotes)
        self._pads_cells = layout.delimiter == " " or f"{layout.delimiter} " in header
        self._quotes, self._width = quotes, header.count(layout.delimiter) + 1

    def next_records(self, count: int) -> Records:
        first, rows = self._start + self._reader.line_num + 1, list[list[str]]()
        try:
            rows.extend(islice(self._reader, count))
        except csv.Error as error:
            # Rows may have been swallowed into one cell, so there is no going on from here.
            rule = f"a quote is misplaced or unclosed ({error}); mend it"
            raise row_fault(self._name, self._line_numbers(first, rows)[-1], rule) from None
        if not self._quotes:  # Even then, some cells may be wholly within quote marks.
            rows = [[_unquoted(cell) for cell in cells] for cells in rows]
        if self._delimiter == "\t" and min(map(len, rows), default=self._width) < self._width:
            for line, cells in enumerate(rows, first):
                if len(cells) < self._width and "\t" in "".join(cells):
                    raise row_fault(self._name, line, "a quote mark joins two cells; remove it")
        if self._start + self._reader.line_num + 1 == first + len(rows):
            return range(first, first + len(rows)), rows
        return self._line_numbers(first, rows)[:-1], rows

    def _line_numbers(self, first: int, rows: list[list[str]]) -> list[int]:
        """Return the line on which each row starts, and then the line after them all."""
        lines = [first]
        for cells in rows:
            parts = _LINE_END.split(self._delimiter.join(cells))
            if len(parts) > 1 and self._joins_rows(cells, parts):
                rule = f"a quote mark joins rows {lines[-1]} to {lines[-1] + len(parts) - 1} into "
                rule += "one; remove the mark, or the line breaks if they are one row"
                raise row_fault(self._name, lines[-1], rule)
            lines.append(lines[-1] + len(parts))
        return lines

    def _is_prose(self, cell: str) -> bool:
        """Return whether a word starts the cell and, after a space, follows each separator."""
        parts = cell.split(self._delimiter)
        return cell[:1].isalpha() and all(p[:1] == " " and p[1:2].isalpha() for p in parts[1:])

    def _joins_rows(self, cells: list[str], parts: list[str]) -> bool:
        """Return whether the lines of a record would be rows if quote marks were plain text."""
        broken = [cell for cell in cells if _LINE_END.search(cell)]
        has_separators = any(self._delimiter in cell for cell in broken)
        widths = [part.count(self._delimiter) + 1 for part in parts]
        if self._delimiter == "\t":
            return has_separators and max(widths[1:]) >= self._width
        if has_separators and not self._pads_cells and all(map(self._is_prose, broken)):
            return False
        return self._delimiter == " " or widths[0] == widths[-1] == len(cells)


def _quotes_as_csv(source: Source, layout: TextLayout, header: str) -> bool:
    """Return whether a TSV file quotes its cells, judged by its start.

    Some writers do so, as in CSV. For the others a quote mark is plain text, such as a ditto mark.
    """
    if '"' not in (preview := source.preview()):
        return True
    lines = io.StringIO(preview, newline="").readlines()[layout.start :]
    try:
        _Parser(source.name, lines, layout, header, quotes=True).next_records(len(lines))
    except CellError as error:
        # The preview may end within a quoted cell, and a quoted header shows the writer's habit.
        is_cut = len(source.data) > 2 * len(lines[-1]) + (1 << 20) and "end of data" in error.rule
        return is_cut or header.startswith('"')
    return True


def delimited_rows(
    source: Source, head: list[str], rest: Iterator[str], wanted: Sequence[str], advice: str
) -> RecordRows:
    """Return the rows of a text that starts with the lines `head`. See `read_table`."""
    name, reading = source.name, source.reading
    refuse_libsvm(name, head)
    layout = find_layout(name, head, wanted, reading, advice)
    head = head[layout.start :]
    quotes = layout.delimiter != "\t" or _quotes_as_csv(source, layout, head[0])
    parser = _Parser(name, chain(head, rest), layout, head[0], quotes=quotes)
    rows = RecordRows(name, parser.next_records, reading, layout.delimiter)
    if reading.has_header and (width := width_with_final_separators(head, layout.delimiter)):
        rows.max_width = width
        reading.remarks.note(
            f"{name}: the rows end in a separator and the header does not; the empty cell at the "
            "end is ignored"
        )
    return rows
