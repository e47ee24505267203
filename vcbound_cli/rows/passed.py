"""The columns of a user's file of cases that pass through to the output."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from ..complexity.base import exact_texts
from ..inputs.case import QUANTITIES
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from .columns import Column
from .results import Results

AS_TYPED = "\0"  # Before a curve's title, this gives the key of its cells as they were typed.


class Curve(Column[Results]):
    """A user's own bound, which is rounded like ours. `key` is its title in the user's file."""

    def __init__(self, title: str, key: str) -> None:
        super().__init__(title, "up", lambda rows: rows.passed[key])
        self.key = key

    def is_below_floor(self, rows: Results) -> Array:
        """Return which cells lie below the floor even with one unit added to their last digit."""
        values = self.of(rows)
        is_below = values < rows.floor
        for i in np.flatnonzero(is_below).tolist():
            digits = re.sub(r"[eE].*|[^0-9]", "", rows.passed[AS_TYPED + self.key][i])
            unit = values[i] / float(digits) if values[i] else 10.0 ** (1 - len(digits))
            is_below[i] = values[i] + unit < rows.floor[i]
        return is_below


class _SometimesInput(Column[Results]):
    """A user's column that is an input in some rows, and shows there the number that was used."""

    def __init__(self, title: str, key: str, field: str) -> None:
        def of(rows: Results) -> Array:
            return np.where(self.numbers(rows), exact_texts(rows.input(field)), rows.passed[key])

        super().__init__(title, "text", of)
        self.field = field

    def numbers(self, rows: Results) -> Array:
        return ~is_blank(rows.input(self.field))


def passed_columns(
    titles: Iterable[str], ours: Iterable[str], curves: Collection[str], fields: Mapping[str, str]
) -> list[Column[Results]]:
    """Return a column for each of the user's `titles`, renamed if it is one of `ours`.

    `fields` maps a title to the input that its column gives in some rows.
    """

    def column(key: str) -> Column[Results]:
        title = key
        while title in taken or title.lower() in taken:
            title = f"input_{title}"
        taken.add(title)
        if key in curves:
            return Curve(title, key)
        if fields.get(key) in QUANTITIES:
            return _SometimesInput(title, key, fields[key])
        return Column(title, "text", lambda rows: rows.passed[key])

    taken = set(ours)
    return list(map(column, titles))
