"""Keep only the rows of a table that the option `where` selects."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..errors import FieldError, quote
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from ..table.cells import listed
from ..table.table import Column, Table
from .doubts import doubt
from .labels import spelling_key

_SELECTED = Condition(
    "where",
    "The result is only about rows whose {column} is {values}, which must have been chosen "
    "without a look at the results.",
    Prominence.EVERYWHERE,
)
_RESULT_NAME = re.compile(
    r"(.*[_.])?(pred(icted|ictions?)?|guess|(is_?)?correct|pass(ed)?|resolved|success|exact_match|"
    r"score|loss|errors?|acc(uracy)?|prob(a|ability)?|confidence)([_.].*)?"
)
_FLATTERS = "to select rows by their results flatters a model; select by what was known beforehand"


def selecting_columns(table: Table) -> list[Column]:
    """Return those of the columns named in `where` that a table has."""
    names = (text.partition("=")[0] for text in table.reading.where)
    return [column for name in names if (column := table.find(name)) is not None]


def _selected(column: Column, text: str) -> Array:
    def key(value: str) -> str:
        return spelling_key(value, "same case")

    present = set(map(key, column.distinct()))
    values = [text] if key(text) in present else text.split(",")
    if absent := [value for value in values if key(value) not in present]:
        rule = f"no row has {listed(absent[:1])} there; the column has {listed(column.distinct())}"
        raise FieldError("where", f"{column.title}={text}", rule)
    shown = " or ".join(map(quote, values))
    column.table.remarks.condition(_SELECTED.about(column=quote(column.title), values=shown))
    keys = set(map(key, values))
    return column.map(lambda cell: key(cell) in keys)


def selected_rows(tables: Sequence[Table], results: Sequence[Column]) -> list[Array | None]:
    """Return which rows of each table are kept, or None for one that lacks all the columns.

    The columns of `results` must not select.
    """
    kept: list[Array | None] = [None] * len(tables)
    for text in tables[0].reading.where:
        name, equals, values = text.partition("=")
        if not equals:
            raise FieldError("where", text, "must be COLUMN=VALUE, as in split=test")
        columns = {i: column for i, table in enumerate(tables) if (column := table.find(name))}
        for i, column in (columns or {0: tables[0].need(name)}).items():
            if column in results:
                raise FieldError("where", text, f"is a column of results; {_FLATTERS}")
            if _RESULT_NAME.fullmatch(column.key):
                doubt(column, f"is named like a result, and {_FLATTERS}")
            rows, earlier = _selected(column, values), kept[i]
            kept[i] = rows if earlier is None else rows & earlier
    if any(rows is not None and not np.any(rows) for rows in kept):
        raise FieldError("where", None, "leaves no row; give fewer conditions")
    return kept
