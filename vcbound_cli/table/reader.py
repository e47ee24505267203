"""The interface of blocks, for the readers of cases until they take pages of a `Table`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from .cells import CellError
from .files import open_header, pages
from .source import Reading, Source, open_source

__all__ = ["Block", "CellError", "Reading", "Table", "open_table"]


class Block(NamedTuple):
    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    faults: Sequence[CellError]


class Table:
    def __init__(self, source: Source, wanted: Sequence[str], reading: Reading) -> None:
        self.source, self.note = source, reading.remarks.note
        self._table = open_header(source, wanted)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._table, name)

    def find(self, *names: str) -> int | None:
        return column.place if (column := self._table.find(*names)) else None

    def need(self, name: str) -> int:
        return self._table.need(name).place

    def hide(self, place: int) -> None:
        self._table.hide(self._table[place])

    def blocks(self, sizes: Iterable[int], *, strict: bool = False) -> Iterator[Block]:
        for page in pages(self._table, sizes):
            yield Block(page.lines.tolist(), [column.texts() for column in page], page.faults)


@contextmanager
def open_table(path: str, wanted: Sequence[str], reading: Reading) -> Iterator[Table]:
    with open_source(path, reading, streams=True) as source:
        yield Table(source, wanted, reading)
