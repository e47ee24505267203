"""Cells: how those of a column are stored, which of them are missing, and how a fault names one."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, quote
from ..numerics.arrays import Array

HEADER_WITHIN = 40  # Rows.
# These never name a class: R, pandas, SQL, Weka, C's printf, and the errors of spreadsheets.
_ALWAYS_MISSING = re.compile(
    r"""
    | \? | na | n/a | n\.a\. | null | \\n
    | [<(\[] (na|n/a|nan|nat|null|nil|none|missing) [>)\]]
    | (np\.|numpy\.)? [+-]? nan (\(\w*\))? %? | pd\.na | [+-]? 1\.\#(ind|qnan|snan) 0*
    | \#(n/a(\ n/a)?|na|nv|n/[bd]|getting_data) | \#[¡¿]?[^\W\d][\w/.]*[!?] | \#{3,} | err:[0-9]{3}
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"none|nil|nat|undefined|missing|-{1,3}|\.\.?|\N{EN DASH}|\N{EM DASH}")


class TypedNumber(str):
    """The digits of a number from a format that has numbers, in which a point is a decimal mark."""

    __slots__ = ()


class CellError(FieldError):
    """A fault in a file, or in one of its rows or columns."""

    def __init__(
        self, name: str, rule: str, line: int = -1, value: object = None, column: str | None = None
    ) -> None:
        self.line, self.place = line, name if line < 0 else f"{name}, row {line}"
        if column is not None:
            self.place += f", column {quote(column)}"
        if value is not None:
            self.place += ", value"
        super().__init__("", value, rule)

    def naming(self, label: Callable[[str], str]) -> str:
        return super().naming(lambda field: label(field) if field else self.place)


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


@dataclass(eq=False)
class Cells:
    """The cells of a whole column. They stay as they were read until someone asks for them."""

    pieces: Callable[[], Iterable[Sequence[str]]]  # Gives them as text, some thousands at a time.
    numbers: Array | None = None  # Of a column that has a numeric type, with NaN where missing.
    precision: type = float  # That in which the numbers were stored.
    parsed: tuple[Array, Array] | None = None  # `Column.reals` keeps its result here.

    @cached_property
    def coded(self) -> Coded:
        """The texts, numbered in the order of their first rows."""
        index: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        parts = [np.zeros(0, np.int8)]
        for piece in self.pieces():
            if isinstance(piece, str) and piece.isascii():  # As in a column of 0 and 1.
                present, code_of = sorted(set(piece), key=piece.index), np.zeros(128, np.int32)
                code_of[list(map(ord, present))] = [index[cell] for cell in present]
                codes = code_of.take(np.frombuffer(piece.encode(), np.uint8))
            else:
                codes = np.fromiter(map(index.__getitem__, piece), np.int32, len(piece))
            parts.append(codes.astype(np.min_scalar_type(-len(index) - 1)))
        return Coded(list(index), np.concatenate(parts))


def plain_name(text: str) -> str:
    """Return a name without outer spaces, and with its accents encoded one way."""
    return unicodedata.normalize("NFC", text).strip()


def normalized(text: str) -> str:
    """Return a cell without outer spaces, and with one form for each letter, digit and sign."""
    return unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")


def is_missing(text: str) -> bool:
    """Return whether a cell holds a missing value, such as a blank, `NA`, `None` or `#DIV/0!`."""
    return is_always_missing(text) or is_placeholder(text)


def is_always_missing(text: str) -> bool:
    """Return whether a cell is a missing value that could not also be the name of a class."""
    return _ALWAYS_MISSING.fullmatch(normalized(text).casefold()) is not None


def is_placeholder(text: str) -> bool:
    """Return whether a cell is missing among numbers, but could be a class: `None`, `-`, `.`."""
    return _PLACEHOLDER.fullmatch(normalized(text).casefold()) is not None
