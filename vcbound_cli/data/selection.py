"""Keep only the rows of a table that the option `where` selects."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..errors import FieldError, quote
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import listed
from ..table.table import Column, Table
from .doubts import doubt
from .examples import Examples, plain_id, shared_codes
from .labels import spelling_key

_SELECTED = shown_everywhere(
    "where",
    "The result is only about rows whose {column} is {values}, which must have been chosen "
    "without a look at the results.",
)
_RESULT_NAME = re.compile(
    r"(.*[_.])?(pred(icted|ictions?)?|guess|(is_?)?correct|pass(ed)?|resolved|success|exact_match|"
    r"score|loss|errors?|acc(uracy)?|prob(a|ability)?|confidence)([_.].*)?"
)
_FLATTERS = "to select rows by their results flatters a model; select by what was known beforehand"
_key = partial(spelling_key, matching="same case")


def selecting_columns(table: Table) -> list[Column]:
    """Return those of the columns named in `where` that a table has."""
    return list(filter(None, (table.find(text.partition("=")[0]) for text in table.reading.where)))


def selected_rows(table: Table, results: Sequence[Column], others: Sequence[Table] = ()) -> Array:
    """Return which rows are kept. `results` must not select, and a column may lie in `others`."""
    kept = np.ones(len(table), bool)
    for option in table.reading.where:
        name, equals, text = option.partition("=")
        if not equals:
            raise FieldError("where", option, "must be COLUMN=VALUE, as in split=test")
        if not table.find(name) and any(other.find(name) for other in others):
            continue
        if (column := table.need(name)) in results:
            raise FieldError("where", option, f"is a column of results; {_FLATTERS}")
        if _RESULT_NAME.fullmatch(column.key):
            doubt(column, f"is named like a result, and {_FLATTERS}")
        present = set(map(_key, column.distinct()))
        values = [text] if _key(text) in present else text.split(",")
        if absent := [value for value in values if _key(value) not in present]:
            rule = f"no row has {listed(absent)} there; the column has {listed(column.distinct())}"
            raise FieldError("where", option, rule)
        shown = " or ".join(map(quote, values))
        table.remarks.condition(_SELECTED.about(column=quote(column.title), values=shown))
        kept &= np.isin(column.map(_key, object), list(map(_key, values)))
    if not kept.any():
        raise FieldError("where", None, "leaves no row; give fewer conditions")
    return kept


def selected(parts: Sequence[Examples]) -> list[Examples]:
    """Keep the rows that `where` selects. A file that lacks its columns follows the others."""
    tables, taken = [part.table for part in parts], []
    kept = [selected_rows(part.table, part.results, tables) for part in parts]
    leaders = [(part, rows) for part, rows in zip(parts, kept, strict=True) if not rows.all()]
    for part, own in zip(parts, kept, strict=True):
        if leaders and not selecting_columns(part.table):
            leader, rows = leaders[0]
            if part.having("id"):
                ids, theirs = shared_codes(part.having("id") + leader.having("id"), plain_id)[1]
                own = np.isin(ids, theirs[rows]) | ~np.isin(ids, theirs)
            elif rows.size == own.size:  # Otherwise the join will say that the sizes differ.
                own = rows
        taken.append(part if own.all() else part.take(np.flatnonzero(own)))
    return taken
