"""The one table reader: a header and blocks of rows, as people and programs really save them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat

from ..errors import InputError, quote, suggest
from .block import Block
from .formats import open_rows
from .layout import NoHeaderError
from .numerals import Numerals
from .records import CellError, column_key, listed
from .repeated_headers import without_repeated_headers
from .settings import Reading
from .source import BinaryFile, TextFile, open_source
from .summary_rows import is_summary

__all__ = ["Block", "CellError", "Reading", "Table", "column_key", "open_table"]


def _ends_in_summary(block: Block) -> bool:
    # Here "25%" is more likely a rate, and a word that recurs is a class.
    return any(
        is_summary(cells[-1]) and "%" not in cells[-1] and cells.count(cells[-1]) == 1
        for cells in block.columns[:2]
    )


class Table:
    """A header and a stream of rows. The header is the early row that names most of `wanted`."""

    def __init__(
        self,
        source: TextFile | BinaryFile,
        wanted: Sequence[str],
        reading: Reading,
        *,
        numbered: bool = False,
    ) -> None:
        self.source, self.name, self.note = source, source.name, reading.note
        self.condition = reading.condition
        # Takes the line of a last row that looks like a mean or a total. None: do not look.
        self.on_summary: Callable[[int], None] | None = lambda line: self.note(
            f"{self.name}, row {line}: looks like a summary, but counts as a row"
        )
        self._rows = open_rows(source, wanted, reading, numbered=numbered)
        if not self._rows.header:
            raise InputError(f"{self.name}: is empty; it needs a header and at least one row")
        self.numerals = Numerals(reading.decimal, european=self._rows.european)
        self.header_line = self._rows.header_line
        self.header: list[str] = []
        self.keys: list[str] = []
        self._places: dict[str, list[int]] = {}
        for title in self._rows.header:
            self._add_column(title)

    def _add_column(self, title: str) -> None:
        self._places.setdefault(column_key(title), []).append(len(self.header))
        self.header.append(title.replace("\ufeff", "").strip())
        self.keys.append(column_key(title))

    def keep_blank_rows(self) -> None:
        """From now on, read a row of blank cells, such as ",,", as a row of missing values."""
        self._rows.keeps_blank_rows = True

    @property
    def blank_rows(self) -> int:
        """How many rows of several blank cells have been left out so far."""
        return self._rows.blank_rows

    def title(self, column: int) -> str:
        return self.header[column] or f"column_{column + 1}"

    def find(self, *names: str) -> int | None:
        """Return the column that goes by one of these names, if there is one.

        A nested field such as `scores.match.value` is added to `header` when it is first found.
        """
        for name in names:
            if self._rows.look_for(name, in_header=column_key(name) in self._places):
                self._add_column(name)
        places = [place for name in names for place in self._places.get(column_key(name), ())]
        if len(places) > 1:
            rule = f"says the same as column {min(places) + 1}; remove or rename one"
            raise self.fault(self.header_line, max(places), None, rule)
        return places[0] if places else None

    def nested_names(self) -> list[str]:
        """Return the dotted names that `find` knows besides those of the header."""
        return self._rows.other_names()

    def hide(self, column: int) -> None:
        """From now on, no name finds this column."""
        self._places[self.keys[column]].remove(column)

    def need(self, name: str) -> int:
        """Return the column of this name, or raise an error that suggests another."""
        column = self.find(name)
        if column is None:
            nested = self.nested_names()
            ends_alike = [other for other in nested if other.endswith(f".{name}")]
            hint = suggest(name, ends_alike, 0) or suggest(name, self.header + nested)
            hint = hint or f"; it has {listed(self.header)}"
            raise InputError(f"{self.name}: has no column {quote(name)}{hint}")
        return column

    def fault(self, line: int, column: int | None, value: object, rule: str) -> CellError:
        """Return the error for a value that breaks a rule, with its place in the file."""
        place = f"{self.name}, row {line}"
        if column is not None:
            place += f", column {quote(self.title(column))}"
        return CellError(place, line, value, rule)

    def blocks(self, sizes: Iterable[int], *, strict: bool = True) -> Iterator[Block]:
        """Yield the rows below the header. Unless `strict`, a malformed row is handed on."""
        last, blocks = None, self._rows.blocks(sizes)
        if self._rows.may_repeat_header:
            blocks = without_repeated_headers(blocks, self.name, self._rows.header, self.note)
        for block in blocks:
            if block.faults and strict:
                raise block.faults[0]
            last = block if block.lines or last is None else last
            yield block
        if last is None:
            raise InputError(f"{self.name}: has a header but no rows")
        if (
            last.lines
            and self.on_summary
            and self._rows.may_end_in_summary
            and _ends_in_summary(last)
        ):
            self.on_summary(last.lines[-1])

    def quick_blocks(self) -> Iterator[Block]:
        """Yield the rows below the header, in blocks of the size that this format reads fastest."""
        return self.blocks(repeat(max(16, self._rows.cells_at_once // len(self.header))))


@contextmanager
def open_table(
    path: str, wanted: Sequence[str], reading: Reading, *, numbered: bool = False, advice: str = ""
) -> Iterator[Table]:
    """Open the table in a file of any format, or in standard input if `path` is `-`.

    `wanted` are the names of columns by which the header, the sheet or the shape of a JSON
    document is recognised. `numbered` says that options name those columns, so that a file with no
    header can be of use. `advice` ends the message if no row has any of the names.
    """
    with open_source(path, reading) as source:
        try:
            table = Table(source, wanted, reading, numbered=numbered)
        except NoHeaderError as error:
            error.rule += advice
            raise
        yield table
