"""A file or standard input as lines of text, whatever its encoding and line ends."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..errors import InputError

_LONGEST_LINE = 1 << 25
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252. Deciding byte by byte lets a pipe stream."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"


class Source:
    def __init__(self, name: str, raw: io.BufferedReader[Any]) -> None:
        self.name, self._raw = name, raw
        self.size = 0
        if raw.seekable():
            start = raw.tell()
            self.size = raw.seek(0, os.SEEK_END)
            raw.seek(start)
        head = raw.peek(256)[:256]
        if head.startswith(_ARCHIVES):
            raise InputError(f"{name}: is a workbook or an archive; save it as CSV text")
        encoding = _encoding(head)
        codecs.register_error("vcbound.cp1252", _as_windows_1252)
        errors = "vcbound.cp1252" if encoding == "utf-8-sig" else "strict"
        self.text = io.TextIOWrapper(raw, encoding, errors, newline="")

    def lines(self) -> Iterator[str]:
        try:
            while line := self.text.readline(_LONGEST_LINE):
                if "\0" in line or len(line) == _LONGEST_LINE:
                    raise InputError(
                        f"{self.name}: is not a text table: it has a NUL or no line ends"
                    )
                yield line
        except UnicodeError:
            raise InputError(f"{self.name}: is not valid {self.text.encoding} text") from None

    def done(self) -> float | None:
        """The share that has been read, unless this is a pipe."""
        return self._raw.tell() / self.size if self.size else None

    def count_lines(self) -> int | None:
        """A quick count of the whole file's lines, unless this is a pipe."""
        if not self.size:
            return None
        place, feeds, returns = self._raw.tell(), 0, 0
        self._raw.seek(0)
        while chunk := self._raw.read(1 << 22):
            feeds += chunk.count(b"\n")
            returns += 0 if feeds else chunk.count(b"\r")
        self._raw.seek(place)
        return feeds or returns


@contextmanager
def open_source(path: str) -> Iterator[Source]:
    """`-` is standard input."""
    name = "standard input" if path == "-" else path
    with ExitStack() as stack:
        try:
            if path != "-":
                raw = stack.enter_context(open(path, "rb"))
            elif sys.stdin is None:
                raise InputError("standard input is closed")
            else:
                stream: Any = sys.stdin.buffer
                raw = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
            source = Source(name, raw)
        except OSError as error:
            raise InputError(f"{name}: cannot be read: {error.strerror}") from None
        stack.callback(source.text.detach)  # Standard input is not ours to close.
        yield source
