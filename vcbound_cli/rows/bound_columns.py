"""The columns that a row of bounds can have, whatever its evidence."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from operator import attrgetter, methodcaller

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import RISK
from ..evidence.base import CellKind
from ..inputs.case import FIELDS
from ..numerics.arrays import Array
from ..numerics.columns import is_blank, map_texts
from .columns import TEXT_KINDS, Column
from .results import Results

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
    return np.array(map_texts(rows.method.tolist(), lambda name: METHODS[name].text.origin), object)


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
