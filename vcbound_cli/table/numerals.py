"""Numbers in cells: decimal commas, grouped digits and percentages.

Only a cell like 1,234 or 1.234 can be read two ways. The file's other numbers settle it, or the
user does; it is never guessed.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from ..errors import FieldError
from ..inputs.quantities import Quantity
from ..numerics.arrays import Array
from .cells import TypedNumber

DECIMAL_MARKS = {"point": ".", "comma": ","}

_AMBIGUOUS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_GROUPED = re.compile(
    r"([+-]?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]*))?"
)
# The minus sign, kinds of space, the Swiss apostrophe, and the full-width forms of ASCII.
_TYPOGRAPHY = str.maketrans("\u2212\xa0\u202f\u2009\u2019", "-   '")
_TYPOGRAPHY |= {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_NUMBER = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))(?:[eE]([+-]?[0-9]{1,9}))?")


def _proof_of(mark: str) -> re.Pattern[str]:
    """Return the pattern of a use of the mark that cannot be a thousands separator."""
    mark = re.escape(mark)
    odd_tail = rf"{mark}(?:[0-9]{{1,2}}(?![0-9])|[0-9]{{4}})"
    odd_head = rf"(?:(?<![0-9])0|[0-9]{{4}}|[0-9](?!{mark})[., ][0-9]{{3}}){mark}[0-9]"
    return re.compile(f"{odd_tail}|{odd_head}")


_PROOFS = {mark: _proof_of(mark) for mark in ".,"}


class Numerals:
    """How one file writes its numbers."""

    def __init__(self, decimal: str | None, *, european: bool) -> None:
        self._is_given, self._european = decimal is not None, european
        self._marks = set() if decimal is None else {DECIMAL_MARKS[decimal]}

    def learn(self, columns: Iterable[Sequence[str]]) -> None:
        """Note the decimal marks that these numeric columns prove."""
        if not self._is_given:
            for text in map("\n".join, columns):
                unproved = [mark for mark in ".," if mark not in self._marks and mark in text]
                self._marks.update(mark for mark in unproved if _PROOFS[mark].search(text))

    def _point_is_plain(self) -> bool:
        return self._marks == {"."} or not (self._marks or self._european)

    def plain(self, cell: str, kind: str) -> str:
        """Return a number with a decimal point and no grouping, and other text as it is."""
        if isinstance(cell, TypedNumber):
            return cell
        text = cell.translate(_TYPOGRAPHY).strip()
        if kind == "rate":  # No rate is in the thousands.
            return text.replace(",", ".")
        if ambiguous := _AMBIGUOUS.fullmatch(text):
            mark = ambiguous[1]
            if len(self._marks) == 1:
                return text.replace(mark, "." if mark in self._marks else "")
            if mark == "." and kind != "count" and self._point_is_plain():
                return text
            rule = "could have a decimal mark or a thousands separator; say which with {decimal}"
            raise FieldError("", cell, rule)
        if grouped := _GROUPED.fullmatch(text):
            return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
        return text.replace(",", ".")

    def quantities(
        self, cells: Sequence[str], quantity: Quantity
    ) -> tuple[Array, Array, dict[int, str]]:
        """Return a column's values, which cells hold one, and the rule each bad cell breaks."""
        values: dict[str, float] = {}
        broken: dict[str, str] = {}
        is_rate = quantity.kind == "rate"
        for cell in set(cells):
            try:
                simple = cell.isascii() and (cell.replace(".", "") if is_rate else cell).isdigit()
                text = cell if simple else self.plain(cell, quantity.kind)
                values[cell] = quantity.parse(text) if text else -1
            except FieldError as error:
                values[cell], broken[cell] = -1, error.rule
        column: Array = np.array(list(map(values.__getitem__, cells)), quantity.dtype)
        faults = {i: broken[x] for i, x in enumerate(cells) if x in broken} if broken else {}
        return column, column >= 0, faults

    def _real(self, cell: str) -> float:
        text = cell.strip()
        is_percentage = text.endswith(("%", "\N{FULLWIDTH PERCENT SIGN}"))
        number = self.plain(text[:-1] if is_percentage else cell, "real")
        if not (match := _NUMBER.fullmatch(number)):
            return math.nan
        # To divide the float of a percentage by 100 would round twice.
        return float(f"{match[1]}e{int(match[2] or 0) - 2}" if is_percentage else number)

    def ambiguity(self, cell: str) -> str | None:
        """Return the rule that a cell breaks if it can be read as two different numbers."""
        try:
            self._real(cell)
        except FieldError as error:
            return error.rule
        return None

    def reals(self, cells: Sequence[str]) -> Array:
        """Return the numbers in some cells, and NaN where a cell has none or is ambiguous."""
        text = "\0".join(cells)
        if self._marks == {","} and "." not in text:
            quick: Sequence[str] | None = text.replace(",", ".").split("\0")
        else:
            quick = cells if "." not in text or self._point_is_plain() else None
        with suppress(ValueError):  # Then some cell needs a closer look.
            if quick is not None and "_" not in text:
                return np.fromiter(map(float, quick), float, len(cells))
        column = np.full(len(cells), np.nan)
        for i, cell in enumerate(cells):
            with suppress(FieldError):
                column[i] = self._real(cell)
        return column
