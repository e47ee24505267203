"""The one table reader: a header and blocks of rows, as people and programs really save them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, repeat
from typing import BinaryIO, NamedTuple

from ..errors import FieldError, InputError, quote, suggest
from .arff_records import arff_records, arff_start
from .block import Block
from .json_records import is_json, json_records
from .layout import NoHeaderError, find_header, plain_layout, refuse_libsvm
from .numerals import Numerals
from .records import HEADER_WITHIN, CellError, Record, column_key, listed, row_fault
from .source import Digest, Source, open_source
from .text_records import CsvRows, tsv_records

__all__ = ["Block", "CellError", "Reading", "Table", "column_key", "open_table"]

_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}
_LONGEST_COMMENT = 10_000  # Lines before an ARFF file's declarations.


class Reading(NamedTuple):
    """What the user has said about how to read, and where to tell them what was skipped."""

    decimal: str | None = None
    note: Callable[[str], None] = lambda message: None
    encoding: str | None = None
    has_header: bool = True
    digests: dict[str, Digest] | None = None  # Takes the SHA-256 of each file that is read.
    # Takes a remark that limits what the bound means, such as that rows were left out.
    condition: Callable[[str], None] = lambda message: None
    rows: str | None = None  # Where the rows lie: a path in a JSON document, or a workbook's sheet.
    id_values: bool = False  # A JSON object from ids to values has the columns `id` and `value`.
    opener: Callable[[str], BinaryIO] | None = None  # If set, every file is opened through it.


class Table:
    """A header and a stream of rows. The header is the early row that names most of `wanted`."""

    def __init__(
        self, source: Source, wanted: Sequence[str], reading: Reading, *, numbered: bool = False
    ) -> None:
        self.source, self.name, self.note = source, source.name, reading.note
        self.condition = reading.condition
        self.notes_summaries = True  # A caller that deals with summary rows switches this off.
        self._faults: list[CellError] = []
        self._delimiter = ","
        self._csv: CsvRows | None = None
        self._records = self._open(wanted, reading, numbered)
        self.numerals = Numerals(reading.decimal, european=self._delimiter == ";")
        self.header_line, cells = next(self._records, (0, []))
        if not cells:
            raise InputError(f"{self.name}: is empty; it needs a header and at least one row")
        self._widest = len(cells)
        if not reading.has_header:
            early = [(self.header_line, cells), *islice(self._records, HEADER_WITHIN)]
            self._records = chain(early, self._records)
            used = max(i for _, row in early for i, cell in enumerate(row) if cell.strip())
            cells = [str(i + 1) for i in range(min(used + 1, len(cells)))]
        while len(cells) > 1 and not cells[-1].strip():  # Spreadsheets leave stray separators.
            cells.pop()
        self.header = [cell.replace("\ufeff", "").strip() for cell in cells]
        self.keys = [column_key(cell) for cell in cells]
        self._places: dict[str, list[int]] = {}
        for place, key in enumerate(self.keys):
            self._places.setdefault(key, []).append(place)

    def _open(self, wanted: Sequence[str], reading: Reading, numbered: bool) -> Iterator[Record]:
        lines = self.source.lines()
        head = list(islice(lines, HEADER_WITHIN))
        if not "".join(head).strip():
            return iter(())
        more = list(islice(lines, _LONGEST_COMMENT)) if arff_start(head) is None else []
        lines, is_arff = chain(more, lines), arff_start(head + more)
        if (is_arff or is_json(head)) and not reading.has_header:
            raise FieldError("no_header_row", None, "does not apply to JSON or ARFF")
        if is_arff:
            return arff_records(self.name, chain(head, lines))
        if is_json(head):
            return json_records(self.name, head, lines, lambda fault: self._faults.append(fault))
        refuse_libsvm(self.name, head)
        if reading.has_header:
            layout = find_header(self.name, head, wanted, numbered=numbered)
        else:
            layout = plain_layout(head)
        start, self._delimiter, has_titles = layout
        if has_titles:
            self.note(f"{self.name}: the header is row {start + 1}; the rows above are skipped")
        lines = chain(head[start:], lines)
        if self._delimiter == "\t":
            return tsv_records(lines, start)
        rows = CsvRows(self.name, lines, start, self._delimiter)
        self._csv = rows if reading.has_header else None  # Otherwise some rows are read ahead.
        return rows.records()

    def title(self, column: int) -> str:
        return self.header[column] or f"column_{column + 1}"

    def find(self, *names: str) -> int | None:
        """The column that goes by one of these names, if there is one."""
        places = [place for name in names for place in self._places.get(column_key(name), ())]
        if len(places) > 1:
            rule = f"says the same as column {min(places) + 1}; remove or rename one"
            raise self.fault(self.header_line, max(places), None, rule)
        return places[0] if places else None

    def hide(self, column: int) -> None:
        """From now on, no name finds this column."""
        self._places[self.keys[column]].remove(column)

    def need(self, name: str) -> int:
        column = self.find(name)
        if column is None:
            hint = suggest(name, self.header) or f"; it has {listed(self.header)}"
            raise InputError(f"{self.name}: has no column {quote(name)}{hint}")
        return column

    def fault(self, line: int, column: int | None, value: object, rule: str) -> CellError:
        place = f"{self.name}, row {line}"
        if column is not None:
            place += f", column {quote(self.title(column))}"
        return CellError(place, line, value, rule)

    def _fitted(self, line: int, cells: list[str]) -> bool:
        """Pad or trim a row to the header's width, unless its cells may have shifted."""
        width = len(self.header)
        spills = bool("".join(cells[width:]).strip())
        if spills and len(cells) <= self._widest:
            rule = (
                f"runs beyond column {width}, the last that has a name; name the others, or "
                f"quote any cell that holds {self._delimiter!r}"
            )
        elif len(cells) > self._widest:
            rule = (
                f"is wider than the header: it runs beyond column {width}; quote any cell that "
                f"holds {self._delimiter!r}, or if rows start with a name, as R writes them, "
                "start the header with one too; if they end in a separator, so must the header"
            )
        elif self._delimiter == " ":
            rule = (
                f"has {len(cells)} of {width} cells, and spaces do not show which; write NA there"
            )
        else:
            cells[:] = cells[:width] + [""] * (width - len(cells))
            return True
        self._faults.append(row_fault(self.name, line, rule, self._delimiter.join(cells)))
        return False

    def blocks(self, sizes: Iterable[int], *, strict: bool = True) -> Iterator[Block]:
        """The rows below the header. Unless `strict`, a malformed row is handed on, not raised."""
        width, empty = len(self.header), True
        last: Record = (0, [])
        for size in sizes:
            if self._csv and (plain := self._csv.plain_block(size, width)):
                lines, columns = plain
                empty, last = False, (lines[-1], [column[-1] for column in columns[:2]])
                yield Block(lines, columns, [])
                continue
            records = list(islice(self._records, size))
            if not records and not self._faults:
                break
            empty = False
            records = [row for row in records if len(row[1]) == width or self._fitted(*row)]
            faults, self._faults = self._faults, []
            if faults and strict:
                raise min(faults, key=lambda fault: fault.line)
            columns = list(zip(*(cells for _, cells in records), strict=True)) or [()] * width
            last = records[-1] if records else last
            yield Block([line for line, _ in records], columns, faults)
        if empty:
            raise InputError(f"{self.name}: has a header but no rows")
        is_summary = any(column_key(cell).rstrip(":") in _SUMMARIES for cell in last[1][:2])
        if is_summary and self.notes_summaries:
            self.note(f"{self.name}, row {last[0]}: looks like a summary, but counts as a row")

    def quick_blocks(self) -> Iterator[Block]:
        """The rows below the header, in blocks of the size that reads this format fastest."""
        return self.blocks(repeat(max(16, (1 << 15) // len(self.header))))


@contextmanager
def open_table(
    path: str, wanted: Sequence[str], reading: Reading, *, numbered: bool = False, advice: str = ""
) -> Iterator[Table]:
    """`numbered`: options name the wanted columns, so a file with no header can be of use.

    `advice` ends the message if no row names any of them.
    """
    with open_source(path, reading.encoding, reading.digests, reading.opener) as source:
        try:
            table = Table(source, wanted, reading, numbered=numbered)
        except NoHeaderError as error:
            error.rule += advice
            raise
        yield table
