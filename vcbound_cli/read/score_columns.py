"""Where a table of candidates keeps its scores, and those scores as error rates."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.labels import label_key
from ..inputs.quantities import share
from ..numerics.arrays import Array
from .rates import half_units
from .reader import Block, Table

_SPLIT = re.compile(r"split([0-9]+)_test_(.+)")
_SUMMARY = re.compile(r"(?:mean|split[0-9]+)_test_(.+)")
_RATE = share()
_PERCENTAGE = _RATE._replace(rule="must be a percentage from 0 to 100")


class Score(NamedTuple):
    """The column that the user named, and which way it points."""

    column: str
    is_accuracy: bool
    percent: bool = False

    @property
    def option(self) -> str:
        return "accuracy" if self.is_accuracy else "error_rate"


def is_cross_validation(table: Table) -> bool:
    return len({match[1] for match in map(_SPLIT.fullmatch, table.keys) if match}) > 1


def score_columns(table: Table, score: Score) -> list[int]:
    """The one column of scores, or a column for each fold of a cross-validation."""
    column = table.need(score.column)
    summary = _SUMMARY.fullmatch(table.keys[column])
    if summary is None:
        if any(map(_SPLIT.fullmatch, table.keys)):
            rule = f"is not a test score of the search in {table.name}; name a column mean_test_..."
            raise FieldError(score.option, score.column, rule)
        return [column]
    if "n_resources" in table.keys:
        rule = "successive halving stops candidates by their scores, which voids the guarantee"
        raise InputError(
            f"{table.name}: {rule}; score the winner on fresh examples, with vcbound holdout"
        )
    splits = [int(m[1]) for m in map(_SPLIT.fullmatch, table.keys) if m and m[2] == summary[1]]
    if not splits:
        needs = quote(f"split0_test_{summary[1]}")
        rule = (
            f"is a mean over folds, which no one model scored; save the file with {needs} and "
            "the rest"
        )
        raise FieldError(score.option, score.column, rule)
    return [table.need(f"split{fold}_test_{summary[1]}") for fold in range(max(splits) + 1)]


def _rate(table: Table, cell: str, score: Score) -> float:
    if label_key(cell) is None or cell.strip().lower() in ("none", "-"):
        return np.nan
    text = table.numerals.plain(cell, "rate")
    in_percent = score.percent and not text.endswith("%")
    value = (_PERCENTAGE if in_percent else _RATE).exact(text) / (100 if in_percent else 1)
    if not 0 <= value <= 1:
        advice = (
            "; for percentages give {percent}" if 1 < value <= 100 and not score.percent else ""
        )
        raise FieldError("", cell, f"must be from 0 to {100 if in_percent else 1}{advice}")
    return float(1 - value if score.is_accuracy else value)


def error_rates(table: Table, block: Block, column: int, score: Score) -> Array:
    """NaN where a cell has no score."""
    cells, rates = block.columns[column], {}
    for cell in dict.fromkeys(cells):
        try:
            rates[cell] = _rate(table, cell, score)
        except FieldError as error:
            raise table.fault(block.lines[cells.index(cell)], column, cell, error.rule) from None
    return np.fromiter(map(rates.__getitem__, cells), float, len(cells))


def finest_digit(block: Block, column: int, score: Score) -> float:
    """Half a unit of the last digit that the column has anywhere, as a rate."""
    cells = [
        f"{c.strip().removesuffix('%')}%" if score.percent else c
        for c in set(block.columns[column])
    ]
    halves = half_units(cells)
    return float(halves[halves > 0].min(initial=1))
