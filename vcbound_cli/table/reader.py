"""A bridge, until jobs/sweep.py opens its file itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .files import open_header
from .source import Reading, open_source

__all__ = ["Reading", "open_table"]


@contextmanager
def open_table(path: str, wanted: Sequence[str], reading: Reading) -> Iterator[Any]:
    with open_source(path, reading, streams=True) as source:
        table: Any = open_header(source, wanted)
        table.source = source
        yield table
