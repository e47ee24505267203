"""The scores in a table of candidates, read as error rates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import FieldError
from ..inputs.quantities import share
from ..numerics.arrays import Array
from ..numerics.columns import Rowwise, map_texts
from ..table.missing import is_missing
from ..table.reader import Block, Table
from .rates import MAX_HALF_UNIT, half_units

PER_EXAMPLE_REMEDY = (
    "use vcbound holdout --predictions FILE --correct COLUMN, with --name and --id if the file "
    "holds several models"
)
_RATE = share()
_PERCENTAGE = _RATE._replace(rule="must be a percentage from 0 to 100")
_RIGHT_OR_WRONG = {"true", "false", "yes", "no", "c", "i", "pass", "fail", "correct", "incorrect"}


class Score(NamedTuple):
    """The column of scores that the user named, and whether more is better in it."""

    column: str
    is_accuracy: bool
    percent: bool = False

    @property
    def option(self) -> str:
        return "accuracy" if self.is_accuracy else "error_rate"


@dataclass
class ScoredRows(Rowwise):
    """The rows of a table of candidates. Every array has an entry for each row."""

    lines: Array
    names: Array
    rates: Array  # Error rates, NaN where missing. There is one column, or a column for each fold.
    rounding: Array  # The most that rounding can have changed each rate; 0 for a count of errors.
    h: Array
    has_failed: Array  # Another column says that the run failed.
    was_scored: Array  # Another column shows that the model was fitted and then scored.
    can_win: Array  # False for a row that may be a summary of the other rows.

    def __len__(self) -> int:
        return len(self.lines)


def _error_rate(table: Table, cell: str, score: Score) -> float:
    if is_missing(cell):
        return np.nan
    if cell.strip().lower() in _RIGHT_OR_WRONG:
        rule = f"is the result on one example, not a model's score; {PER_EXAMPLE_REMEDY}"
        raise FieldError("", cell, rule)
    text = table.numerals.plain(cell, "rate")
    in_percent = score.percent and not text.endswith("%")
    value = _PERCENTAGE.exact(text) / 100 if in_percent else _RATE.exact(text)
    if not 0 <= value <= 1:
        is_percentage = 1 < value <= 100 and not score.percent
        advice = "; for percentages give {percent}" if is_percentage else ""
        raise FieldError("", cell, f"must be from 0 to {100 if in_percent else 1}{advice}")
    return float(1 - value if score.is_accuracy else value)


def error_rates(
    table: Table, block: Block, column: int, score: Score, *, strict: bool = True
) -> Array:
    """Return a column's scores as error rates, with NaN where a score is missing.

    A cell that is no score is refused, or also gives NaN if `strict` is false.
    """
    cells, rates = block.columns[column], {}
    for cell in dict.fromkeys(cells):
        try:
            rates[cell] = _error_rate(table, cell, score)
        except FieldError as error:
            if strict:
                line = block.lines[cells.index(cell)]
                raise table.fault(line, column, cell, error.rule) from None
            rates[cell] = np.nan
    return np.fromiter(map(rates.__getitem__, cells), float, len(cells))


def score_rounding(block: Block, column: int, *, percent: bool = False) -> Array:
    """Return the most that rounding can have changed each score of a column, as a rate."""
    cells = block.columns[column]
    if percent:
        cells = map_texts(cells, lambda cell: cell.strip().rstrip("%\uff05") + "%")
    return half_units(cells, of_whole_number=MAX_HALF_UNIT)
