"""How the cells of one column are stored, and how a place in a table is named."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, quote
from ..numerics.arrays import Array

HEADER_WITHIN = 40  # Rows.
INDEX_NAME = "id"  # Finds a row's key in a JSON object, or pandas' unnamed index.


class TypedNumber(str):
    """The digits of a number from a format that has numbers, in which a point is a decimal mark."""

    __slots__ = ()


class CellError(FieldError):
    """A fault at a place in a file."""

    def __init__(self, place: str, line: int, value: object, rule: str) -> None:
        self.place, self.line = place + ("" if value is None else ", value"), line
        super().__init__("", value, rule)

    def naming(self, label: Callable[[str], str]) -> str:
        return super().naming(lambda field: label(field) if field else self.place)


def row_fault(name: str, line: int, rule: str, value: object = None) -> CellError:
    return CellError(f"{name}, row {line}", line, value, rule)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Return a key that is equal for names of one column: `VC dim`, `--vc-dim` and `vc_dim`."""
    name = unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold()
    return re.sub(r"[\s_-]+", "_", name).strip("_#")


def listed(names: Sequence[str], most: int = 8) -> str:
    """Return the first few names, quoted, for a message. In a rule, braces would name an option."""
    shown = [quote(name).replace("{", "{ ") for name in names[:most]]
    return ", ".join([*shown, "..."] if len(names) > most else shown)


class Coded(NamedTuple):
    """Some different texts, of which the first is the blank, and each row's index into them."""

    texts: list[str]
    codes: Array


def encode(pieces: Iterable[Iterable[str]]) -> Coded:
    """Number the texts of a column, which comes in pieces, in the order of their first rows."""
    index: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
    parts = [np.zeros(0, np.int8)]
    for piece in pieces:
        codes = np.fromiter(map(index.__getitem__, piece), np.int32)
        parts.append(codes.astype(np.min_scalar_type(-len(index) - 1)))
    return Coded(list(index), np.concatenate(parts))


class Cells:
    """The cells of a whole column. They stay as they were read until someone asks for them."""

    def __init__(self, pieces: Callable[[], Iterable[Sequence[str]]]) -> None:
        self.pieces = pieces  # Gives the cells as text, some thousands at a time.
        self.reals: tuple[Array, Array] | None = None  # `Column.reals` keeps its result here.

    @cached_property
    def coded(self) -> Coded:
        return encode(self.pieces())

    def at(self, row: int) -> str:
        for piece in self.pieces():
            if row < len(piece):
                return piece[row]
            row -= len(piece)
        raise IndexError(row)

    def typed_numbers(self, as_stored: bool) -> Array | None:
        """Return the numbers of a column that has a numeric type, with NaN where missing.

        With `as_stored`, floats of fewer than 64 bits keep their type.
        """
        return None


class TypedCells(Cells):
    """Cells that are not held as text. A subclass codes them without a string for each cell."""

    def __init__(self) -> None:
        super().__init__(self._as_text)

    def at(self, row: int) -> str:
        return self.coded.texts[self.coded.codes[row]]

    def _as_text(self) -> list[list[str]]:
        texts, codes = self.coded
        return [list(map(texts.__getitem__, codes.tolist()))]
