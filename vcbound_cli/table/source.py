"""Opens a file or standard input as bytes, unpacks it, and turns it into lines of text."""

from __future__ import annotations

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, BinaryIO

from ..errors import FieldError, InputError
from ..remarks import Remarks

MAX_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 3 * 10**8  # A small gzip file can hold any amount, so its limits are lower.
MAX_UNPACKED_LINES = 2 * 10**7
MAX_LINE_LENGTH = 1 << 25
ZIP, XLS, PARQUET, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b"
_SAMPLE_BYTES = 1 << 21
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_NOT_TEXT = "is an archive or a binary format that is not read; save it as CSV text or Parquet"


@dataclass(frozen=True)
class Reading:
    """What the user has said about how to read a table, and where to tell them what was done."""

    remarks: Remarks = field(default_factory=Remarks)
    decimal: str | None = None
    encoding: str | None = None
    has_header: bool = True
    rows: str | None = None  # Where the rows lie in a JSON document, or a workbook's sheet.
    where: Sequence[str] = ()  # Each is COLUMN=A,B: only the rows with one of these values count.
    despite: Sequence[str] = ()  # The columns that raise no doubt, on the user's word.
    offers: Collection[str] = ()  # The options that a message may name as a remedy.
    digests: dict[str, Any] | None = None  # Takes the SHA-256 of each file that is read.
    opener: Callable[[str], BinaryIO] | None = None  # If set, every file is opened through it.

    def note_unused_rows(self, name: str) -> None:
        """Tell the user if `rows` is set, for a file in which there is nothing to choose."""
        if self.rows is not None:
            self.remarks.note(f"{name}: holds a single table, so --rows does not apply to it")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Turn the system's refusal to read into a message that names the file."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        message = f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}"
        if isinstance(error, IsADirectoryError):
            message += "; if it holds the parts of a table, as Spark writes them, save one file"
        raise InputError(message) from None


class _Rejoined(io.RawIOBase):
    """The start of a stream, which has been looked at, followed by the rest."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest, self.served = io.BytesIO(head), rest, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._head.readinto(buffer) or self._rest.readinto(buffer)
        self.served += size
        return size


class Source:
    """The bytes of a file. `data` has them all, or only the first if `rest` is still to come."""

    was_packed = False

    def __init__(self, name: str, reading: Reading, data: bytes, rest: Any, size: int) -> None:
        self.name, self.reading, self.data, self._size = name, reading, data, size
        self._bytes = _Rejoined(data, rest)

    @cached_property
    def _detected(self) -> str | None:
        """The encoding of the first bytes, or None if they do not look like text."""
        import chardet

        guess = chardet.detect(self.data, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
        return guess["encoding"]

    @property
    def _encoding(self) -> str:
        if self.reading.encoding is not None:
            return self.reading.encoding
        return "utf-8" if self._detected in (None, "ascii") else self._detected

    def _decoder(self, stream: BinaryIO, errors: str) -> io.TextIOWrapper:
        try:
            return io.TextIOWrapper(stream, self._encoding, errors, newline="")
        except (LookupError, ValueError):
            rule = "is not an encoding, such as cp1252"
            raise FieldError("encoding", self._encoding, rule) from None

    def _chunks(self) -> Iterator[io.StringIO]:
        text = self._decoder(io.BufferedReader(self._bytes), "strict")
        try:
            with _reading(self.name):
                chunk = text.read(1 << 16).removeprefix("\ufeff")
                while chunk:
                    end = text.readline(MAX_LINE_LENGTH)
                    if "\0" in chunk or "\0" in end:
                        raise InputError(f"{self.name}: has a NUL, so it {_NOT_TEXT}")
                    if len(end) == MAX_LINE_LENGTH:
                        rule = f"has no line ends in {MAX_LINE_LENGTH:,} characters"
                        raise InputError(f"{self.name}: {rule}; save it as CSV or JSON Lines")
                    yield io.StringIO(chunk + end, newline="")
                    chunk = text.read(1 << 16)
        except UnicodeError:
            if self._detected is None:
                raise InputError(f"{self.name}: {_NOT_TEXT}") from None
            rule = f"{self.name} is not {self._encoding} text; name its encoding, such as "
            raise FieldError("encoding", None, rule + "cp1252 or shift_jis") from None

    def lines(self) -> Iterator[str]:
        """Yield the text's lines, with their ends. This can be done once."""
        return chain.from_iterable(self._chunks())

    def preview(self) -> str:
        """Return the start of the text, which `lines` will still yield."""
        start = io.BytesIO(self.data[:_SAMPLE_BYTES])
        return self._decoder(start, "replace").read().removeprefix("\ufeff")

    def done(self) -> float | None:
        """Return the share of the text that has been read, if its size is known."""
        return self._bytes.served / self._size if self._size else None

    def needs_extra(self, kind: str) -> InputError:
        """Return the error for a format whose library is not installed."""
        remedy = "in vcbound's clone, run pip install '.[formats]'; or save it as CSV"
        return InputError(f"{self.name}: is {kind}, which needs the extra 'formats'; {remedy}")


def count_lines(data: bytes) -> int:
    return data.count(b"\n") or data.count(b"\r")


def _open(path: str, reading: Reading, stack: ExitStack) -> tuple[Any, int]:
    """Return a stream of bytes, and its size if that is known."""
    if reading.opener:
        stream = stack.enter_context(reading.opener(path))
    elif path != "-":
        stream = stack.enter_context(open(path, "rb"))  # noqa: SIM115
    elif sys.stdin is None:
        raise InputError("standard input is closed")
    else:
        stream = sys.stdin.buffer
    if not stream.seekable():
        return stream, 0
    start = stream.tell()
    return stream, stream.seek(0, io.SEEK_END) - stream.seek(start)


def _read_all(name: str, head: bytes, stream: Any, size: int, reading: Reading) -> bytes:
    """Return a whole file, of which `head` has been read, and record its digest."""
    data = io.BytesIO()
    data.write(head)
    while max(size, data.tell()) <= MAX_BYTES and (chunk := stream.read(1 << 22)):
        data.write(chunk)
    if max(size, data.tell()) > MAX_BYTES:
        rule = f"is larger than {MAX_BYTES:,} bytes; save only the columns that are needed"
        raise InputError(f"{name}: {rule}")
    if reading.digests is not None:
        from hashlib import sha256

        reading.digests[name] = sha256(data.getvalue())
    return data.getvalue()


def _unpacked(name: str, packed: bytes) -> bytes:
    data = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES or count_lines(data) > MAX_UNPACKED_LINES:
        limits = f"{MAX_UNPACKED_BYTES:,} bytes or {MAX_UNPACKED_LINES:,} lines"
        raise InputError(f"{name}: unpacks to more than {limits}; if that is right, unpack it")
    return data


@contextmanager
def open_source(path: str, reading: Reading, *, streams: bool) -> Iterator[Source]:
    """Open a file, or standard input if the path is `-`.

    It is read whole, unless it is plain text that the caller `streams`, and needs no digest.
    """
    name = "standard input" if path == "-" else path
    with ExitStack() as stack:
        with _reading(name):
            stream, size = _open(path, reading, stack)
            data = stream.read(_SAMPLE_BYTES)
            is_text = not data.startswith((_GZIP, ZIP, XLS, PARQUET))
            if len(data) < _SAMPLE_BYTES:
                stream = io.BytesIO()  # A terminal would wait for a second end of input.
            if not (streams and is_text and reading.digests is None):
                data, stream = _read_all(name, data, stream, size, reading), io.BytesIO()
            if was_packed := data.startswith(_GZIP):
                data = _unpacked(name, data)
                size = len(data)
        source = Source(name, reading, data, stream, size)
        source.was_packed = was_packed
        yield source


def read_whole(path: str, reading: Reading) -> bytes:
    """Return the bytes of a file that is not a table, such as a fitted model."""
    name = "standard input" if path == "-" else path
    with ExitStack() as stack, _reading(name):
        return _read_all(name, b"", *_open(path, reading, stack), reading)
