"""What a table needs from the reader of a format, and the reader of rows that are lists of text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from .block import Block
from .records import HEADER_WITHIN, CellError, Record, row_fault

# The name by which a row's key is found: a key in a JSON object, or pandas' unnamed index.
INDEX_NAME = "id"


class RowSource(ABC):
    """The header and the rows of a file in some format."""

    header: list[str]  # Empty if the file is.
    header_line = 1
    european = False  # Whether the format suggests decimal commas.
    cells_at_once = 1 << 15  # The size of block that is read fastest.
    may_end_in_summary = True
    may_repeat_header = False  # Whether joining two files can leave a header among the rows.
    # A row of blank cells, such as ",,", is left out and counted, unless the caller keeps it.
    keeps_blank_rows = False
    blank_rows = 0

    @abstractmethod
    def blocks(self, sizes: Iterable[int]) -> Iterator[Block]:
        """Yield the rows below the header, in blocks of at most these sizes."""

    def look_for(self, name: str, *, in_header: bool) -> bool:
        """Learn that a caller wants this column, and return whether that added a last column.

        Nested fields and an index are not in the header, and become columns only on request.
        """
        return False

    def other_names(self) -> list[str]:
        """Return some of the names that `look_for` would add, for a message to suggest."""
        return []


class RecordRows(RowSource):
    """Rows that are lists of text, from delimited text, ARFF or a workbook."""

    def __init__(
        self, name: str, records: Iterator[Record], delimiter: str = ",", *, has_header: bool = True
    ) -> None:
        self._name, self._records, self._delimiter = name, records, delimiter
        self.european = delimiter == ";"
        self.header_line, cells = next(records, (0, []))
        self.max_width = len(cells)  # With the blank cells that stray separators leave at the end.
        # Reads the next rows at one stroke, given their number and width, or else returns None.
        self.read_quickly: Callable[[int, int], Block | None] = lambda size, width: None
        if cells and not has_header:
            early = [(self.header_line, cells), *islice(records, HEADER_WITHIN)]
            self._records = chain(early, records)
            filled = (i for _, row in early for i, cell in enumerate(row) if cell.strip())
            cells = [str(i + 1) for i in range(min(max(filled, default=0) + 1, len(cells)))]
        while len(cells) > 1 and not cells[-1].strip():
            cells.pop()
        self.header = cells
        # A lone title may well be a value too, as `correct` is.
        self.may_repeat_header = has_header and len(cells) > 1

    def _misfit(self, cells: list[str]) -> str | None:
        """Return the rule that a row of the wrong width breaks, if its cells may have shifted."""
        width = len(self.header)
        if len(cells) > self.max_width:
            return (
                f"is wider than the header: it runs beyond column {width}; quote any cell that "
                f"holds {self._delimiter!r}, or if rows start with a name, as R writes them, "
                "start the header with one too; if only some end in a separator, remove it"
            )
        if "".join(cells[width:]).strip():
            return (
                f"runs beyond column {width}, the last that has a name; name the others, or "
                f"quote any cell that holds {self._delimiter!r}"
            )
        if self._delimiter == " ":
            return (
                f"has {len(cells)} of {width} cells, and spaces do not show which; write NA there"
            )
        return None

    def _block(self, records: list[Record]) -> Block:
        width = len(self.header)
        lines, rows = [], []
        faults: list[CellError] = []
        for line, cells in records:
            if len(cells) != width:
                if rule := self._misfit(cells):
                    faults.append(row_fault(self._name, line, rule, self._delimiter.join(cells)))
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            lines.append(line)
            rows.append(cells)
        return Block(lines, list(zip(*rows, strict=True)) or [()] * width, faults)

    def blocks(self, sizes: Iterable[int]) -> Iterator[Block]:
        for size in sizes:
            if block := self.read_quickly(size, len(self.header)):
                yield block
            elif records := list(islice(self._records, size)):
                yield self._block(records)
            else:
                return
