"""The settings with which a table is read."""

from __future__ import annotations

from collections.abc import Callable
from typing import BinaryIO, NamedTuple, Protocol


class Digest(Protocol):
    """A running hash, such as `hashlib.sha256()`."""

    def update(self, data: bytes | memoryview, /) -> None: ...
    def hexdigest(self) -> str: ...


class Reading(NamedTuple):
    """What the user has said about how to read, and where to tell them what was skipped."""

    decimal: str | None = None
    note: Callable[[str], None] = lambda message: None
    encoding: str | None = None
    has_header: bool = True
    digests: dict[str, Digest] | None = None  # Takes the SHA-256 of each file that is read.
    # Takes a remark that limits what the bound means, such as that rows were left out.
    condition: Callable[[str], None] = lambda message: None
    rows: str | None = None  # Where the rows lie: a path in a JSON document, or a workbook's sheet.
    id_values: bool = False  # A JSON object from ids to values has the columns `id` and `value`.
    opener: Callable[[str], BinaryIO] | None = None  # If set, every file is opened through it.

    def note_unused_rows(self, name: str) -> None:
        """Tell the user if `rows` is set, for a file in which there is nothing to choose."""
        if self.rows is not None:
            self.note(f"{name}: holds a single table, so --rows does not apply to it")
