"""The report of a growth function."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from operator import attrgetter

import numpy as np

from ..numerics.rounding import round_up
from ..solve.growths import Labellings
from .base import Report, Style, gathered
from .columns import Column

_NOTES = [
    "labellings: at most so many; exact while short, and else rounded up. entropy: its logarithm.",
    "vc_dim: for two labels, the largest n at which the formula still reaches 2^n. The class's VC "
    "dimension is at most that.",
]


class _Count(Column[Labellings]):
    """No float holds the long ones, so they are written from their logarithms."""

    def cells(
        self, rows: Labellings, digits: int, empty: str = "", *, pad: bool = False
    ) -> list[str]:
        exponent, rest = np.divmod(rows.entropy / math.log(10), 1)
        mantissa = round_up(10**rest, digits)
        exponent, mantissa = exponent + (mantissa >= 10), np.where(mantissa >= 10, 1, mantissa)
        parts = zip(rows.labellings.tolist(), mantissa.tolist(), exponent.tolist(), strict=True)
        return [str(count) if count >= 0 else f"{x:.{digits}g}e+{e:.0f}" for count, x, e in parts]


class GrowthReport(Report[Labellings]):
    def __init__(self, shows_h: bool) -> None:
        self.answer = [_Count("labellings", "exact", attrgetter("labellings"))]
        self.columns = [
            Column("N", "exact", attrgetter("N"), is_key=True),
            Column("capacity", "label", attrgetter("capacity"), is_key=True),
            *self.answer,
            Column("entropy", "up", attrgetter("entropy")),
            Column("vc_dim", "exact", attrgetter("vc_dim")),
        ]
        self.columns += [Column("h", "exact", attrgetter("h"), is_key=True)] if shows_h else []

    def pages(self, blocks: Iterable[Labellings]) -> Iterator[Labellings]:
        return gathered(
            blocks,
            lambda rows: rows.N.size,
            lambda parts: Labellings._make(map(np.concatenate, zip(*parts, strict=True))),
        )

    def table(self, page: Labellings, style: Style) -> str:
        from .terminal import TableColumn, draw

        table = [TableColumn.of(c, page, style.digits or self.digits(page)) for c in self.columns]
        heading = "The most ways in which the class can label N points."
        return draw([heading], [column for column in table if any(column.cells)], _NOTES, style)
