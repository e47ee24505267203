"""A file or standard input as lines of text, whatever its encoding and line ends."""

from __future__ import annotations

import gzip
import io
import math
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, BinaryIO, Protocol

from ..errors import FieldError, InputError

LONGEST_LINE = 1 << 25
_SAMPLE_BYTES = 1 << 21
_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_GZIP = b"\x1f\x8b"
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_READ_ERRORS = (OSError, EOFError, zlib.error)


class Digest(Protocol):
    def update(self, data: bytes | memoryview, /) -> None: ...
    def hexdigest(self) -> str: ...


class _Previewed(io.RawIOBase):
    """A stream whose start can be looked at first, even if it is a pipe."""

    def __init__(self, stream: Any, digest: Digest | None = None) -> None:
        self.head: bytes = stream.read(_SAMPLE_BYTES)
        self._digest = digest
        if digest:
            digest.update(self.head)
        self._start, self._rest, self.served = io.BytesIO(self.head), stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._start.readinto(buffer)
        if not size and len(self.head) == _SAMPLE_BYTES:
            size = self._rest.readinto(buffer)
            if self._digest:
                self._digest.update(memoryview(buffer)[:size])
        self.served += size
        return size


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}")


def _undecodable(name: str, expected: str) -> FieldError:
    rule = f"{name} is not {expected} text; name its encoding, such as cp1252 or shift_jis"
    return FieldError("encoding", None, rule)


def _rank(match: Any) -> tuple[bool, bool, int]:
    """A table has line ends and no NUL. After that, the commoner encoding wins."""
    text, encoding = str(match), match.encoding
    return not ("\n" in text or "\r" in text), "\0" in text, min(_ENCODINGS.index(encoding), 2)


def _encoding(name: str, head: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(head) == _SAMPLE_BYTES:  # The sample must not end inside a character.
        head = head[: next((i for i in range(len(head), 0, -4) if head[i - 4 : i].isascii()), None)]
    # A table is not prose, so the library's measure of mess neither rejects nor ranks a reading.
    matches = from_bytes(
        head, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    if not matches:
        raise _undecodable(name, "UTF-8, UTF-16 or Windows-1252")
    return min(matches, key=_rank).encoding


class Source:
    def __init__(self, name: str, raw: Any, encoding: str | None, digest: Digest | None) -> None:
        self.name, self._raw = name, raw
        self.size = 0  # Unknown for a pipe and for gzip.
        if raw.seekable():
            start = raw.tell()
            self.size = raw.seek(0, os.SEEK_END)
            raw.seek(start)
        self._bytes = _Previewed(raw, digest)
        if self._bytes.head.startswith(_GZIP):
            self._bytes = _Previewed(gzip.GzipFile(fileobj=io.BufferedReader(self._bytes)))
            self.size = 0
        if self._bytes.head.startswith(_ARCHIVES):
            raise InputError(f"{name}: is a workbook or an archive; save it as CSV text")
        encoding = _encoding(name, self._bytes.head) if encoding is None else encoding
        try:
            self._text = io.TextIOWrapper(io.BufferedReader(self._bytes), encoding, newline="")
        except (LookupError, ValueError):
            raise FieldError("encoding", encoding, "is not an encoding, such as cp1252") from None

    def _chunks(self) -> Iterator[io.StringIO]:
        try:
            chunk = self._text.read(1 << 16).removeprefix("\ufeff")
            while chunk:
                end = self._text.readline(LONGEST_LINE)
                if "\0" in chunk or "\0" in end or len(end) == LONGEST_LINE:
                    rule = "is not a text table: it has a NUL or no line ends"
                    raise InputError(f"{self.name}: {rule}")
                yield io.StringIO(chunk + end, newline="")
                chunk = self._text.read(1 << 16)
        except UnicodeError:
            raise _undecodable(self.name, self._text.encoding.replace("_", "-")) from None
        except _READ_ERRORS as error:
            raise _unreadable(self.name, error) from None

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self._chunks())

    def done(self) -> float | None:
        """The share that has been read, if the size is known."""
        return self._bytes.served / self.size if self.size else None

    def count_lines(self) -> int | None:
        """A quick count of the whole file's lines, if the size is known."""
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
def open_source(
    path: str,
    encoding: str | None,
    digests: dict[str, Digest] | None,
    opener: Callable[[str], BinaryIO] | None = None,
) -> Iterator[Source]:
    """`-` is standard input."""
    name = "standard input" if path == "-" else path
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    if digests is not None:
        from hashlib import sha256

        digests[name] = sha256()
    with ExitStack() as stack:
        try:
            if opener:
                raw = stack.enter_context(opener(path))
            else:
                raw = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            source = Source(name, raw, encoding, None if digests is None else digests[name])
        except _READ_ERRORS as error:
            raise _unreadable(name, error) from None
        yield source
