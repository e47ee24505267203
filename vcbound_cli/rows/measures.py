"""The rows that measure a class of rules: those of `growth` and of `entropy`."""

from __future__ import annotations

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..evidence.base import CellKind
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..numerics.rounding import round_up
from .columns import Column, Schema


class Labellings(NamedTuple):
    """The columns of `vcbound growth`, with an entry for each case. -1 stands for an empty cell.

    `labellings` is filled while the count is below 1e12; beyond, it is at most e^`entropy`. For
    more than two classes it counts error patterns: the sets of points on which a rule can err.
    """

    N: Array
    capacity: Array
    labellings: Array
    entropy: Array
    vc_dim: Array
    h: Array


class Entropy(NamedTuple):
    """The columns of `vcbound entropy`, with an entry for each radius, and NaN where undefined."""

    radius: Array
    patterns: Array
    entropy: Array
    rademacher: Array
    rademacher_error: Array
    rademacher_min: Array
    rademacher_max: Array


class _Count(Column[Labellings]):
    """A count of labellings. No float holds a long count, so it is written from its logarithm."""

    def cells(
        self, rows: Labellings, digits: int, empty: str = "", *, pad: bool = False
    ) -> list[str]:
        exponent, rest = np.divmod(rows.entropy / math.log(10), 1)
        mantissa = round_up(10**rest, digits)
        exponent, mantissa = exponent + (mantissa >= 10), np.where(mantissa >= 10, 1, mantissa)
        parts = zip(rows.labellings.tolist(), mantissa.tolist(), exponent.tolist(), strict=True)
        return [str(count) if count >= 0 else f"{x:.{digits}g}e+{e:.0f}" for count, x, e in parts]


def growth_schema(shows_h: bool) -> Schema[Labellings]:
    """Return the columns of `growth`."""
    count = _Count("labellings", "exact", attrgetter("labellings"))
    columns: list[Column[Labellings]] = [
        Column("N", "exact", attrgetter("N"), is_key=True),
        Column("capacity", "label", attrgetter("capacity"), is_key=True),
        count,
        Column("entropy", "up", attrgetter("entropy")),
        Column("vc_dim", "exact", attrgetter("vc_dim")),
    ]
    columns += [Column("h", "exact", attrgetter("h"), is_key=True)] if shows_h else []
    schema = Schema(columns, [count])
    schema.for_people = columns
    return schema


def entropy_schema(rule: str) -> Schema[Entropy]:
    """Return the columns of `entropy`. `rule` says what the errors are of, if that needs saying."""
    kinds: tuple[CellKind, ...] = ("exact", "exact", "up", "near", "near", "down", "up")
    columns: dict[str, Column[Entropy]] = {
        name: Column(name, kind, attrgetter(name), name == "radius")
        for name, kind in zip(Entropy._fields, kinds, strict=True)
    }
    short = {"rademacher_error": "std error", "rademacher_min": "min", "rademacher_max": "max"}
    numbers = [column.titled(short.get(title, title)) for title, column in columns.items()]
    if rule:
        columns["rule"] = Column("rule", "text", lambda rows: constant_column(rule, rows[0].size))
    schema = Schema(list(columns.values()), [columns["entropy"]])
    schema.for_people = numbers
    return schema
