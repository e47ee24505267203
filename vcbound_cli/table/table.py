"""The table that every file and every program's arrays become: a header and whole columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote, suggest
from ..inputs.quantities import Quantity
from ..numerics.arrays import Array
from .cells import CellError, Cells, Coded, column_key, is_missing, listed
from .numerals import Numerals
from .source import Reading


class Page(NamedTuple):
    """Some consecutive rows, or all of them, as a format's reader gives them."""

    lines: Array  # Each row's number, as an editor shows it.
    cells: Callable[[int], Cells]  # Takes the place of a column.
    faults: Sequence[CellError] = ()  # Rows that could not be split into the header's columns.
    blank_lines: Sequence[int] = ()  # Rows such as ",,", which are left out.


class Rows:
    """The reader of one format."""

    header: list[str]  # Empty if the file is.
    header_line = 1
    is_european = False  # Whether the format suggests decimal commas.
    is_hand_made = False  # Whether people add units, totals and empty rows to such files.
    stopped_as = ""  # The status of a run that the file shows to have ended early.
    unreadable: Collection[int] = ()  # The places of the columns whose cells are refused.
    nested_names: Sequence[str] = ()  # Some of the names that `look_for` would find.

    def read(self, size: int) -> Page:
        """Return the next rows: at most `size` of them, and none at the end."""
        raise NotImplementedError

    def look_for(self, name: str) -> bool:
        """Add a last column for a nested field or an index of this name, if there is one."""
        return False

    def fault(self, column: Column, line: int, value: object, rule: str) -> FieldError:
        """Return the error for a cell. A row that a join has made up has the line -1."""
        return CellError(column.table.name, rule, line, value, column.title)


class Column:
    """One column of a table, or some of its rows in any order. The row -1 is a blank cell."""

    def __init__(self, table: Table, place: int, cells: Callable[[], Cells], lines: Array) -> None:
        self.table, self.place, self.lines, self._cells = table, place, lines, cache(cells)
        self.title, self.key = table.title(place), table.keys[place]
        self._rows: Array | None = None  # Which of the cells it has, if not all.

    def __len__(self) -> int:
        return self.lines.size

    def __bool__(self) -> bool:
        return True

    def _own(self, values: Array, blank: float) -> Array:
        """Return this column's rows of an array that has a value for each stored cell."""
        if self._rows is None:
            return values
        return np.where(self._rows < 0, values.dtype.type(blank), values[self._rows])

    def take(self, rows: Array, lines: Array | None = None) -> Column:
        """Return these rows, in this order. A blank one has no line, unless `lines` are given."""
        lines = np.where(rows < 0, -1, self.lines[rows]) if lines is None else lines
        column = Column(self.table, self.place, self._cells, lines)
        column._rows = rows if self._rows is None else np.where(rows < 0, -1, self._rows[rows])
        return column

    @cached_property
    def coded(self) -> Coded:
        """The texts, and each row's index into them. A text may be one that no row here has."""
        texts, codes = self._cells().coded
        return Coded(texts, self._own(codes, 0))

    @cached_property
    def present(self) -> Array:
        """The codes that some row has, in order."""
        return np.flatnonzero(np.bincount(self.coded.codes))

    def distinct(self) -> list[str]:
        """Return the texts that some row has, in the order of the whole column."""
        return list(map(self.coded.texts.__getitem__, self.present.tolist()))

    def texts(self) -> list[str]:
        """Return every cell."""
        cells = list(chain.from_iterable(self._cells().pieces()))
        if self._rows is None:
            return cells
        return [cells[row] if row >= 0 else "" for row in self._rows.tolist()]

    def cell(self, row: int) -> str:
        """Return one cell, without coding the whole column."""
        place = int(row % len(self) if self._rows is None else self._rows[row])
        cells = chain.from_iterable(self._cells().pieces())
        return next(islice(cells, place, None)) if place >= 0 else ""

    @property
    def is_typed_number(self) -> bool:
        return self._cells().numbers is not None

    def contains(self, text: str) -> bool:
        """Return whether a text is part of some cell of the whole column."""
        return not self.is_typed_number and any(text in "".join(x) for x in self._cells().pieces())

    def map(self, function: Callable[[str], object], dtype: type = bool) -> Array:
        """Return a function of each cell. It is called once for each different text."""
        texts, codes = self.coded
        values: Array = np.zeros(len(texts), dtype)
        values[self.present] = list(map(function, self.distinct()))
        return values[codes]

    def reals(self, *, as_stored: bool = False) -> tuple[Array, Array]:
        """Return the numbers, NaN where there is none, and which cells are not even missing.

        With `as_stored`, floats of fewer than 64 bits keep their type.
        """
        cells = self._cells()
        if (typed := cells.numbers) is not None:
            values = self._own(typed.astype(cells.precision if as_stored else float), np.nan)
            return values, np.isinf(values)
        if cells.parsed is None:
            parts, flags, is_gap = [], [], lru_cache(is_missing)
            for piece in cells.pieces():
                parts.append(self.table.numerals.reals(piece))
                flags.append(is_bad := ~np.isfinite(parts[-1]))
                is_bad[is_bad] = [not is_gap(piece[i]) for i in np.flatnonzero(is_bad).tolist()]
            cells.parsed = np.concatenate(parts), np.concatenate(flags)
        return self._own(cells.parsed[0], np.nan), self._own(cells.parsed[1], False)

    def numbers(self, remedy: str = "", *, as_stored: bool = False) -> Array:
        """Return the numbers, with NaN for a missing one. Any other cell is refused."""
        values, is_bad = self.reals(as_stored=as_stored)
        if is_bad.any():
            rule = self.table.numerals.ambiguity(self.cell(int(is_bad.argmax())))
            self.refuse(is_bad, rule or f"is not a finite number; mend it{remedy}")
        return values

    def quantities(self, quantity: Quantity) -> Array:
        """Return the values of a count or a rate, with -1 for a missing one."""
        cells = self.texts()
        values, _, faults = self.table.numerals.quantities(cells, quantity)
        if bad := [row for row in faults if not is_missing(cells[row])]:
            raise self.fault(bad[0], faults[bad[0]])
        return values

    def fault(self, row: int | None, rule: str) -> FieldError:
        """Return the error for a cell that breaks a rule, or with no row, for the whole column."""
        if row is None:
            return self.table.rows.fault(self, self.table.header_line, None, rule)
        return self.table.rows.fault(self, int(self.lines[row]), self.cell(row) or None, rule)

    def refuse(self, rows: Array, rule: str) -> None:
        """Raise an error for the first of the marked rows, if any is marked."""
        if rows.any():
            raise self.fault(int(rows.argmax()), rule)


def learn_decimal_mark(columns: Iterable[Column]) -> None:
    """Let the numbers in some columns settle the decimal mark of their files."""
    for cells, numerals in {column._cells(): column.table.numerals for column in columns}.items():
        if cells.numbers is None:  # A piece that is one string has cells of a single character.
            numerals.learn(piece for piece in cells.pieces() if not isinstance(piece, str))


class Table:
    """A header and its columns. `table[place]` is a column, and `lines` numbers the rows."""

    def __init__(self, name: str, rows: Rows, reading: Reading) -> None:
        """Make the table of a header alone. `with_page` adds rows."""
        self.name, self.rows, self.reading, self.remarks = name, rows, reading, reading.remarks
        self.header_line = rows.header_line
        self.numerals = Numerals(reading.decimal, european=rows.is_european)
        self.header: list[str] = []
        self.keys: list[str] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for title in rows.header:
            self._add_column(title)
        self._hold(Page(np.zeros(0, np.int64), lambda place: Cells(list)))

    def _add_column(self, title: str) -> None:
        self._places[column_key(title)].append(len(self.header))
        self.header.append(title.replace("\ufeff", "").strip())
        self.keys.append(column_key(title))

    def _hold(self, page: Page) -> None:
        self.lines, cells, self.faults, self.blank_lines = page
        self._column = cache(lambda place: Column(self, place, partial(cells, place), self.lines))

    def with_page(self, page: Page) -> Table:
        """Return the table of these rows, under this header."""
        table = copy(self)
        table._hold(page)
        return table

    def take(self, rows: Array) -> Table:
        """Return the table of these rows."""
        table = copy(self)
        table.lines, table._column = self.lines[rows], cache(lambda place: self[place].take(rows))
        return table

    def __len__(self) -> int:
        return self.lines.size

    def __getitem__(self, place: int) -> Column:
        return self._column(place)

    def __iter__(self) -> Iterator[Column]:
        return map(self._column, range(len(self.header)))

    def title(self, place: int) -> str:
        return self.header[place] or f"column_{place + 1}"

    def find(self, *names: str) -> Column | None:
        """Return the column that goes by one of these names, if there is one.

        A nested field such as `scores.match.value` is added to `header` when it is first found.
        """
        for name in names:
            if column_key(name) not in self._places and self.rows.look_for(name):
                self._add_column(name)
        places = [place for name in names for place in self._places.get(column_key(name), ())]
        if len(places) > 1:
            rule = f"says the same as column {min(places) + 1}; remove or rename one"
            raise self[max(places)].fault(None, rule)
        places = places or [i for i in self._places.get("", ()) if self.title(i) in names]
        return self[places[0]] if places else None

    def need(self, name: str) -> Column:
        """Return the column of this name, or raise an error that suggests another."""
        if (column := self.find(name)) is not None:
            return column
        nested = self.rows.nested_names
        ends_alike = [other for other in nested if other.endswith(f".{name}")]
        hint = suggest(name, ends_alike, 0) or suggest(name, [*self.header, *nested])
        hint = hint or f"; it has {listed(self.header)}"
        raise InputError(f"{self.name}: has no column {quote(name)}{hint}")

    def hide(self, column: Column) -> None:
        """From now on, no name finds this column."""
        self._places[column.key].remove(column.place)

    def fault(self, line: int, place: int | None, value: object, rule: str) -> FieldError:
        """Return the error for a value that breaks a rule, with its place in the file."""
        return CellError(self.name, rule, line, value, None if place is None else self.title(place))
