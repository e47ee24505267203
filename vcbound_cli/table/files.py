"""Reads the table in a file of any format, which the file's content tells."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..errors import FieldError, InputError
from .arff import arff_records, is_arff
from .cells import HEADER_WITHIN
from .delimited import RecordRows, delimited_rows
from .json_rows import is_json, json_rows
from .source import PARQUET, XLS, ZIP, Reading, Source, count_lines, open_source
from .table import Rows, Table

MAX_ROWS = 10**7
MAX_CELLS = 10**8  # Of the columns that are used.


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        limits = f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        raise InputError(f"{name}: is too large; a table has at most {limits}")


def is_text(source: Source) -> bool:
    # A text table may start with a column named PAR1, but it has no NUL.
    is_parquet = source.data.startswith(PARQUET) and 0 in source.data
    return not (is_parquet or source.data.startswith((ZIP, XLS)))


def _rows(source: Source, wanted: Sequence[str], advice: str, of_examples: bool) -> Rows:
    """Return the reader of a file's format."""
    if source.data.startswith((ZIP, XLS)):
        from .workbook import workbook_rows

        return workbook_rows(source, wanted, advice)
    head: list[str] = []
    if is_text(source):
        lines = source.lines()
        head = list(islice(lines, HEADER_WITHIN))
        lines = chain(head, lines)
        if not (is_json(head) or is_arff(source.preview())):
            return delimited_rows(source, head, lines, wanted, advice)
    if not source.reading.has_header:
        raise FieldError("no_header_row", None, "does not apply to JSON, ARFF or Parquet")
    if is_json(head):
        return json_rows(source, head, lines, wanted, of_examples)
    source.has_one_table()
    if head:
        return RecordRows(source, arff_records(source.name, lines), "")
    from .parquet import ParquetRows

    return ParquetRows(source, wanted)


def open_header(
    source: Source, wanted: Sequence[str], *, advice: str = "", of_examples: bool = False
) -> Table:
    """Return a file's table with no rows yet, for `pages` to fill. See `read_table`."""
    is_empty = is_text(source) and not source.preview().strip()
    if is_empty or not (rows := _rows(source, wanted, advice, of_examples)).header:
        raise InputError(f"{source.name}: is empty; it needs a header and at least one row")
    return Table(source.name, rows, source.reading)


def pages(header: Table, sizes: Iterable[int]) -> Iterator[Table]:
    """Yield a file's rows as tables of at most these sizes. Each lists its malformed `faults`."""
    for number, size in enumerate(sizes):
        page = header.with_page(header.rows.read(size))
        if not (len(page) or page.faults):
            if number == 0:
                raise InputError(f"{header.name}: has a header but no rows")
            return
        yield page


def read_table(
    path: str, wanted: Sequence[str], reading: Reading, advice: str = "", of_examples: bool = False
) -> Table:
    """Read the whole table in a file, or in standard input if `path` is `-`.

    `wanted` are the names of columns by which the header, the sheet or the shape of a JSON
    document is recognised, and `advice` ends the message if no header is found. In a table
    `of_examples`, a JSON object from ids to values has the columns `id` and `value`.
    """
    with open_source(path, reading, streams=False) as source:
        header = open_header(source, wanted, advice=advice, of_examples=of_examples)
        if is_text(source) and header.rows.is_hand_made:
            check_size(source.name, count_lines(source.data) - HEADER_WITHIN - 1, 1)
        table = next(pages(header, [MAX_ROWS + 1]))
    if table.faults:
        raise table.faults[0]
    check_size(table.name, len(table), 1)
    return table
