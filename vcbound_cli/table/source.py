"""Opens a file or standard input: text as lines, and Parquet or a workbook as bytes."""

from __future__ import annotations

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

from ..errors import FieldError, InputError
from .settings import Digest, Reading

__all__ = ["MAX_LINE_LENGTH", "BinaryFile", "Digest", "TextFile", "open_source"]

MAX_LINE_LENGTH = 1 << 25
MAX_BINARY_BYTES = 2 * 10**9
_SAMPLE_BYTES = 1 << 21
_ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_READ_ERRORS = (OSError, EOFError, zlib.error)

# The first bytes of each kind of file.
_GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"ARROW1\0", b"\x93NUMPY")

# The error handler "surrogateescape" turns a byte that does not decode into one of these.
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_AS_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)
}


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
    reason = getattr(error, "strerror", None) or error
    remedy = "; if it holds the parts of a table, as Spark writes them, save them as one file"
    is_folder = isinstance(error, IsADirectoryError)
    return InputError(f"{name}: cannot be read: {reason}{remedy * is_folder}")


def _detect_encoding(head: bytes) -> str:
    if head.isascii() and b"\0" not in head:  # Spares most runs a tenth of a second.
        return "utf-8"
    import chardet

    guess = chardet.detect(head, max_bytes=len(head), include_encodings=_ENCODINGS)
    return guess["encoding"] or "utf-8"


class TextFile:
    """A file as lines of text, whatever its encoding and line ends."""

    def __init__(self, name: str, raw: Any, stream: _Previewed, size: int, reading: Reading):
        self.name, self._raw, self._bytes = name, raw, stream
        self.size = size  # In bytes; 0 for a pipe and for gzip, where it is unknown.
        self._note: Callable[[str], None] | None = reading.note
        encoding, errors = reading.encoding, "strict"
        if encoding is None:
            encoding = _detect_encoding(stream.head)
            errors = "strict" if b"\0" in stream.head else "surrogateescape"
        try:
            self._text = io.TextIOWrapper(io.BufferedReader(stream), encoding, errors, newline="")
        except (LookupError, ValueError):
            raise FieldError("encoding", encoding, "is not an encoding, such as cp1252") from None

    def _without_escapes(self, text: str) -> str:
        """Read stray bytes as Windows-1252, as users of the first release may rely on."""
        if text.isascii() or not _ESCAPED_BYTE.search(text):
            return text
        if self._note:
            self._note(
                f"{self.name}: bytes that are not {self._text.encoding} are read as Western "
                "European letters; if the file has another encoding, name it with --encoding"
            )
            self._note = None
        return text.translate(_AS_WINDOWS_1252)

    def _chunks(self) -> Iterator[io.StringIO]:
        try:
            chunk = self._text.read(1 << 16).removeprefix("\ufeff")
            while chunk:
                end = self._text.readline(MAX_LINE_LENGTH)
                if "\0" in chunk or "\0" in end:
                    raise InputError(f"{self.name}: is not a text table: it has a NUL")
                if len(end) == MAX_LINE_LENGTH:
                    rule = f"has no line ends in {MAX_LINE_LENGTH:,} characters"
                    raise InputError(f"{self.name}: {rule}; save it as CSV or JSON Lines")
                yield io.StringIO(self._without_escapes(chunk + end), newline="")
                chunk = self._text.read(1 << 16)
        except UnicodeError:
            rule = f"{self.name} is not {self._text.encoding} text; name its encoding, such as "
            raise FieldError("encoding", None, rule + "cp1252 or shift_jis") from None
        except _READ_ERRORS as error:
            raise _unreadable(self.name, error) from None

    def preview(self) -> str:
        """Return the start of the text, which `lines` will still yield."""
        return self._bytes.head.decode(self._text.encoding, "replace").removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self._chunks())

    def done(self) -> float | None:
        """Return the share of the file that has been read, if its size is known."""
        return self._bytes.served / self.size if self.size else None

    def count_lines(self) -> int | None:
        """Return a quick count of the whole file's lines, if its size is known."""
        if not self.size:
            return None
        place, feeds, returns = self._raw.tell(), 0, 0
        self._raw.seek(0)
        while chunk := self._raw.read(1 << 22):
            feeds += chunk.count(b"\n")
            returns += 0 if feeds else chunk.count(b"\r")
        self._raw.seek(place)
        return feeds or returns


class BinaryFile:
    """A Parquet file or a workbook. These keep their index at the end, so they are read whole."""

    def __init__(self, name: str, stream: _Previewed, size: int) -> None:
        self.name, buffer = name, io.BytesIO()
        while size <= MAX_BINARY_BYTES and (chunk := stream.read(1 << 22)):
            buffer.write(chunk)
            size = max(size, buffer.tell())
        if size > MAX_BINARY_BYTES:
            rule = f"is larger than {MAX_BINARY_BYTES:,} bytes"
            raise InputError(f"{name}: {rule}; save only the columns that are needed")
        self.data, self.size = buffer.getvalue(), size
        self.rows = self.rows_read = 0  # The format's reader keeps these up to date.

    def done(self) -> float | None:
        """Return the share of the rows that has been read, if their number is known."""
        return self.rows_read / self.rows if self.rows else None

    def count_lines(self) -> int | None:
        """Return the number of rows, if it is known."""
        return self.rows or None

    def needs_extra(self, kind: str) -> InputError:
        """Return the error for a format whose library is not installed."""
        remedy = "in vcbound's clone, run pip install '.[formats]'; or save it as CSV"
        return InputError(f"{self.name}: is {kind}, which needs the extra 'formats'; {remedy}")


def _size(raw: Any) -> int:
    """Return how many bytes a stream has left, or 0 if that is unknown."""
    if not raw.seekable():
        return 0
    start = raw.tell()
    size = raw.seek(0, os.SEEK_END) - start
    raw.seek(start)
    return size


def _new_digest(name: str, reading: Reading) -> Digest | None:
    if reading.digests is None:
        return None
    from hashlib import sha256

    reading.digests[name] = sha256()
    return reading.digests[name]


def _by_content(name: str, raw: Any, reading: Reading) -> TextFile | BinaryFile:
    size, digest = _size(raw), _new_digest(name, reading)
    stream = _Previewed(raw, digest)
    if stream.head.startswith(_GZIP):
        stream, size = _Previewed(gzip.GzipFile(fileobj=io.BufferedReader(stream))), 0
    # A text table may start with a column named PAR1, but it has no NUL.
    if stream.head.startswith((ZIP, _XLS)) or (stream.head[:4] == PARQUET and 0 in stream.head):
        return BinaryFile(name, stream, size)
    if stream.head.startswith(_OTHER_FORMATS):
        rule = "is an archive or a binary format that is not read; save it as CSV text or Parquet"
        raise InputError(f"{name}: {rule}")
    return TextFile(name, raw, stream, size, reading)


def _open_bytes(path: str, reading: Reading, stack: ExitStack) -> Any:
    if reading.opener:
        return stack.enter_context(reading.opener(path))
    if path != "-":
        return stack.enter_context(open(path, "rb"))
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return sys.stdin.buffer


@contextmanager
def open_source(path: str, reading: Reading) -> Iterator[TextFile | BinaryFile]:
    """Open a file, whose first bytes say what kind it is. The path `-` is standard input."""
    name = "standard input" if path == "-" else path
    with ExitStack() as stack:
        try:
            source = _by_content(name, _open_bytes(path, reading, stack), reading)
        except _READ_ERRORS as error:
            raise _unreadable(name, error) from None
        yield source


def read_whole(path: str, reading: Reading) -> bytes:
    """Return the bytes of a file that is not a table, such as a fitted model."""
    name = "standard input" if path == "-" else path
    with ExitStack() as stack:
        try:
            stream = _open_bytes(path, reading, stack)
            is_small = _size(stream) <= MAX_BINARY_BYTES
            data: bytes = stream.read(MAX_BINARY_BYTES + 1) if is_small else b""
        except _READ_ERRORS as error:
            raise _unreadable(name, error) from None
    if not is_small or len(data) > MAX_BINARY_BYTES:
        raise InputError(f"{name}: is larger than {MAX_BINARY_BYTES:,} bytes")
    if digest := _new_digest(name, reading):
        digest.update(data)
    return data
