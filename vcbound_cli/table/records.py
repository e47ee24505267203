"""What every format of table is read into, and how a place in it is named."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from ..errors import FieldError, quote

HEADER_WITHIN = 40

Record = tuple[int, list[str]]  # A row's number as an editor shows it, and its cells.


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
    """Return the first few names, quoted, for a message."""
    return ", ".join(map(quote, names[:most])) + ", ..." * (len(names) > most)
