"""The columns of output: how each kind of value is written, and the columns of rows of bounds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from operator import attrgetter, methodcaller
from typing import Generic, TypeVar

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import RISK
from ..errors import FieldError, suggest
from ..evidence.base import CellKind
from ..inputs.case import FIELDS
from ..numerics.arrays import Array
from ..numerics.columns import is_blank, map_texts
from ..numerics.rounding import round_down, round_up
from .results import Results

DEFAULT_DIGITS = 10
MIN_TABLE_DIGITS = 4
TEXT_KINDS = ("word", "label", "text")

R = TypeVar("R")  # The type that holds a block of rows.


class Column(Generic[R]):
    """`of` takes the column's values from some rows. A key column tells which case a row is."""

    numbers: Callable[[R], Array] | None = None  # Which cells of a column of text are numbers.

    def __init__(
        self, title: str, kind: CellKind, of: Callable[[R], Array], is_key: bool = False
    ) -> None:
        self.title, self.kind, self.of, self.is_key = title, kind, of, is_key
        self.is_number = kind not in TEXT_KINDS

    def titled(self, title: str) -> Column[R]:
        """Return the same values under another title."""
        return self if title == self.title else Column(title, self.kind, self.of)

    def cells(self, rows: R, digits: int, empty: str = "", *, pad: bool = False) -> list[str]:
        """Return the values as text. `pad` keeps trailing zeros, so that numbers line up."""

        def write(values: Array) -> list[str]:
            is_short_rate = self.kind == "rate"
            if is_short_rate and pad:
                is_short_rate = not (round_up(values, digits) > values).any()
            if self.kind == "exact" and values.dtype.kind == "i":
                texts = list(map(str, values.tolist()))
            elif self.kind == "exact" or is_short_rate:
                texts = [repr(value).removesuffix(".0") for value in values.tolist()]
            else:
                if self.kind in ("up", "down"):
                    values = (round_up if self.kind == "up" else round_down)(values, digits)
                texts = list(map(f"%{'#' if pad else ''}.{digits}g".__mod__, values.tolist()))
            for i in np.flatnonzero(is_blank(values)).tolist():
                texts[i] = empty
            return texts

        values = self.of(rows)
        return values.tolist() if self.kind in TEXT_KINDS else _once_each(values, write)


def _once_each(values: Array, write: Callable[[Array], list[str]]) -> list[str]:
    """Write each distinct value once where many repeat: formatting is the slow part of a sweep."""
    if values.size > 64 and (
        np.mean(values[1:] == values[:-1]) > 0.5  # The rows of one case share most of their cells.
        or len(set(map(repr, values[:: values.size // 64].tolist()))) <= 32
    ):
        distinct, index = np.unique(values, return_inverse=True)
        return np.array(write(distinct), object)[index].tolist()
    return write(values)


class Schema(Generic[R]):
    """The columns of one kind of row."""

    details: Sequence[Column[R]] = ()  # JSON adds these, and --columns can ask for them.
    optional: Sequence[Column[R]] = ()  # Only --columns can ask for these.
    for_people: Sequence[Column[R]] | None = None  # If set, a table has those of these with cells.

    def __init__(self, columns: Sequence[Column[R]], value: Sequence[Column[R]]) -> None:
        self.columns = columns
        self.value = value  # What the format `value` prints.

    def choose(self, names: str) -> None:
        """Keep only the columns that --columns names, in its order."""
        available = [*self.columns, *self.details, *self.optional]
        known = {column.title: column for column in reversed(available)}
        chosen = dict.fromkeys(name.strip() for name in names.split(","))
        for name in chosen:
            if name not in known:
                raise FieldError("columns", name, "no such column" + suggest(name, known))
        self.columns = [known[name] for name in chosen]


NAMES = ("model", "model_a", "model_b", "group", "class", "metric")  # What a statement is about.


def _attributes(titles: str, kind: CellKind, is_key: bool = False) -> list[Column[Results]]:
    return [Column(title, kind, attrgetter(title), is_key) for title in titles.split()]


@cache
def detail_column(title: str, kind: CellKind) -> Column[Results]:
    """Return the column that shows one entry of the rows' `details`."""
    dtype = object if kind in TEXT_KINDS else float
    return Column(title, kind, methodcaller("detail", title, dtype), is_key=title in NAMES)


def _details(titles: str, kind: CellKind) -> list[Column[Results]]:
    return [detail_column(title, kind) for title in titles.split()]


def input_column(field: str, title: str = "") -> Column[Results]:
    """Return the column that shows an input as the user gave it."""
    return Column(title or FIELDS[field].title, "exact", methodcaller("input", field), is_key=True)


def _origins(rows: Results) -> Array:
    return np.array(map_texts(rows.method.tolist(), lambda name: METHODS[name].origin), object)


COLUMNS = {
    column.title: column
    for column in (
        *(input_column(name) for name, field in FIELDS.items() if field.column != "never"),
        *_attributes("N h epsilon", "exact", is_key=True),
        *_attributes("r1", "rate", is_key=True),
        *_attributes("capacity", "label", is_key=True),
        *_attributes("method", "word", is_key=True),
        *_attributes("target status choice", "word"),
        *_attributes("bound vapnik", "up"),
        *_attributes("lower gain", "down"),
        *_details("k m zeta level selected patterns candidates", "exact"),
        *_details("errors draws_epsilon lambdas rows", "exact"),
        *_details("r1_bound", "up"),
        *_details("alpha competitors epsilon_share best_lambda", "near"),
        *_details("power", "down"),
        *_details("metric range", "word"),
        *_details("contenders", "label"),
        *_details("rule model group class model_a model_b", "text"),
        Column("floor", "down", lambda rows: np.where(rows.target == RISK, rows.floor, np.nan)),
        Column("origin", "word", _origins),
    )
}


def filled(some: Iterable[Column[R]], rows: R) -> list[Column[R]]:
    """Return those of some columns that have a cell in these rows."""
    return [column for column in some if any(column.cells(rows, 1))]


def columns(titles: str) -> list[Column[Results]]:
    """Return the columns with these titles, which spaces separate."""
    return [COLUMNS[title] for title in titles.split()]


CASE = columns("N h capacity epsilon r1")


def input_columns(
    fields: Collection[str], when: Collection[str] = ("given",)
) -> list[Column[Results]]:
    """Return the extra output columns for the inputs that the user gave.

    `when` picks the inputs by their `Field.column`: some have a column whenever they are given, and
    some only if they vary from case to case.
    """
    titles = [f.title for name, f in FIELDS.items() if name in fields and f.column in when]
    # An estimate from draws shows what it came to, and what it cost.
    return columns(" ".join([*titles, "draws_epsilon r1_bound" if "draws" in titles else ""]))


def constant(column: Column[Results], rows: Results, digits: int = 4) -> str | None:
    """Return a column's value as text if every row has the same value, and otherwise None."""
    values = column.of(rows)
    if is_blank(values[:1])[0] or not (values == values[0]).all():
        return None
    return column.cells(rows.take(slice(1)), digits)[0]
