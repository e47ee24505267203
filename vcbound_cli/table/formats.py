"""Chooses the reader for a file's format, by the file's content."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..errors import FieldError
from .arff_records import arff_records, arff_start
from .block import Block
from .json_records import is_json, json_rows
from .layout import find_layout, refuse_libsvm, width_with_final_separators
from .records import HEADER_WITHIN, Record
from .row_source import RecordRows, RowSource
from .settings import Reading
from .source import PARQUET, BinaryFile, TextFile
from .text_records import CsvRows, has_content, tsv_records

_MAX_COMMENT_LINES = 10_000  # Before an ARFF file's declarations.


class _DelimitedRows(RecordRows):
    """Text whose cells are separated by commas, semicolons, tabs or spaces."""

    def __init__(
        self,
        name: str,
        head: list[str],
        rest: Iterator[str],
        wanted: Sequence[str],
        reading: Reading,
        numbered: bool,
    ) -> None:
        refuse_libsvm(name, head)
        start, delimiter, _ = find_layout(name, head, wanted, reading, numbered=numbered)
        head, self._condition = head[start:], reading.condition
        csv_rows = CsvRows(name, head, rest, start, delimiter)
        is_tsv = delimiter == "\t"
        records = tsv_records(chain(head, rest), start) if is_tsv else csv_rows.records()
        super().__init__(name, self._filled(records), delimiter, has_header=reading.has_header)
        self._first_line = self.header_line + reading.has_header
        if reading.has_header and not is_tsv:  # With no header, some rows have been read ahead.
            self.read_quickly = csv_rows.plain_block
        if reading.has_header and (width := width_with_final_separators(head, delimiter)):
            self.max_width = width
            reading.note(
                f"{name}: the rows end in a separator and the header does not; the empty cell at "
                "the end is ignored, so check that no cell has shifted to the right"
            )

    def _filled(self, records: Iterator[Record]) -> Iterator[Record]:
        """Yield the rows that have content, and rows of blank cells if those are to be kept."""
        width = 0
        for line, cells in records:
            if has_content(cells):
                width = width or len(cells)
                yield line, cells
            elif 0 < width == len(cells) and not "".join(cells).strip():
                if self.keeps_blank_rows:
                    yield line, cells
                else:
                    self.blank_rows += width > 1

    def blocks(self, sizes: Iterable[int]) -> Iterator[Block]:
        rows, last_line = 0, 0
        for block in super().blocks(sizes):
            rows += len(block.lines) + len(block.faults)
            last_line = block.lines[-1] if block.lines else last_line
            yield block
        # In a table of one column, a missing value looks just like an empty line.
        if len(self.header) == 1 and (empty := last_line + 1 - self._first_line - rows) > 0:
            self._condition(
                f"{self._name}: left out {empty} empty rows; if they stand for missing values, "
                "write NA there"
            )


def _need_header(reading: Reading, kind: str) -> None:
    if not reading.has_header:
        raise FieldError("no_header_row", None, f"does not apply to {kind}")


def _text_rows(
    file: TextFile, wanted: Sequence[str], reading: Reading, numbered: bool
) -> RowSource:
    lines = file.lines()
    head = list(islice(lines, HEADER_WITHIN))
    if not "".join(head).strip():
        return RecordRows(file.name, iter(()))
    more = list(islice(lines, _MAX_COMMENT_LINES)) if arff_start(head) is None else []
    lines = chain(more, lines)
    if is_json(head):
        _need_header(reading, "JSON or ARFF")
        return json_rows(file.name, chain(head, lines), wanted, reading)
    reading.note_unused_rows(file.name)
    if arff_start(head + more):
        _need_header(reading, "JSON or ARFF")
        return RecordRows(file.name, arff_records(file.name, chain(head, lines)))
    return _DelimitedRows(file.name, head, lines, wanted, reading, numbered)


def open_rows(
    file: TextFile | BinaryFile, wanted: Sequence[str], reading: Reading, *, numbered: bool
) -> RowSource:
    """Return the header and rows of a file. The arguments are as in `open_table`."""
    if isinstance(file, TextFile):
        return _text_rows(file, wanted, reading, numbered)
    if file.data.startswith(PARQUET):
        from .parquet_rows import ParquetRows

        _need_header(reading, "Parquet")
        reading.note_unused_rows(file.name)
        return ParquetRows(file, wanted, reading)
    from .workbook_rows import workbook_rows

    return workbook_rows(file, wanted, reading, numbered=numbered)
