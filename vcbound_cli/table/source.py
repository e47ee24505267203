"""Opens a file or standard input as bytes, unpacks it, and turns it into lines of text."""

from __future__ import annotations

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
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
_NOT_TEXT = "has a NUL or other control codes, as a binary file has; remove them, or save as CSV"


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


def _read_past(limit: int, stream: Any) -> bytes:
    """Return the rest of a stream, or if that is longer than the limit, a little more than that."""
    data = io.BytesIO()
    while data.tell() <= limit and (chunk := stream.read(1 << 22)):
        data.write(chunk)
    return data.getvalue()


def count_lines(data: bytes) -> int:
    return data.count(b"\n") or data.count(b"\r")


class Source:
    """An open file, or standard input for the path `-`. `data` has its start, until `load`."""

    was_packed = False

    def __init__(self, path: str, reading: Reading) -> None:
        self.name, self.reading = "standard input" if path == "-" else path, reading
        if path == "-" and not reading.opener and (sys.stdin is None or sys.stdin.closed):
            raise InputError("standard input is closed")
        with _reading(self.name):
            if reading.opener:
                raw: Any = reading.opener(path)
            else:
                raw = sys.stdin.buffer if path == "-" else open(path, "rb")  # noqa: SIM115
            start = raw.tell() if raw.seekable() else None
            self._size = 0 if start is None else raw.seek(0, io.SEEK_END) - raw.seek(start)
            self.stream: Any = io.BufferedReader(raw, _SAMPLE_BYTES)
            self.data: bytes = self.stream.peek()
        if len(self.data) < _SAMPLE_BYTES:  # A terminal would wait for a second end of input.
            self._hold(self.data)

    def _hold(self, data: bytes) -> None:
        self.stream.close()
        self.data, self.stream, self._size = data, io.BytesIO(data), len(data)

    def load(self) -> bytes:
        """Read the whole file into `data`, and record its digest."""
        if self._size <= MAX_BYTES:
            with _reading(self.name):
                self._hold(_read_past(MAX_BYTES, self.stream))
        if self._size > MAX_BYTES:
            rule = f"is larger than {MAX_BYTES:,} bytes; save only the columns that are needed"
            raise InputError(f"{self.name}: {rule}")
        if self.reading.digests is not None:
            from hashlib import sha256

            self.reading.digests[self.name] = sha256(self.data)
        return self.data

    def unpack(self) -> None:
        """Replace the `data` of a gzip file by what it holds."""
        with _reading(self.name):
            self._hold(_read_past(MAX_UNPACKED_BYTES, gzip.GzipFile(fileobj=self.stream)))
        self.was_packed = True
        if self._size > MAX_UNPACKED_BYTES or count_lines(self.data) > MAX_UNPACKED_LINES:
            limits = f"{MAX_UNPACKED_BYTES:,} bytes or {MAX_UNPACKED_LINES:,} lines"
            raise InputError(f"{self.name}: unpacks to more than {limits}; if need be, unpack it")

    @cached_property
    def _text(self) -> io.TextIOWrapper:
        if (encoding := self.reading.encoding) is None:
            import chardet

            found = chardet.detect(self.data, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
            if found["encoding"] is None:
                raise InputError(f"{self.name}: {_NOT_TEXT}")
            encoding = found["encoding"].replace("ascii", "utf-8")  # Only the start was seen.
        try:
            return io.TextIOWrapper(self.stream, encoding, newline="")
        except (LookupError, ValueError):
            raise FieldError("encoding", encoding, "is not an encoding, such as cp1252") from None

    def _read_lines(self, size: int) -> str:
        """Return about so many more characters, up to the end of a line."""
        try:
            with _reading(self.name):
                text, end = self._text.read(size), self._text.readline(MAX_LINE_LENGTH)
        except UnicodeError:
            rule = f"{self.name} is not {self._text.encoding} text; name its encoding, such as "
            raise FieldError("encoding", None, rule + "cp1252 or shift_jis") from None
        if "\0" in text or "\0" in end:
            raise InputError(f"{self.name}: {_NOT_TEXT}")
        if len(end) == MAX_LINE_LENGTH:
            rule = f"has no line ends in {MAX_LINE_LENGTH:,} characters"
            raise InputError(f"{self.name}: {rule}; save it as CSV or JSON Lines")
        return text + end

    @cached_property
    def _start(self) -> str:
        return self._read_lines(1 << 20).removeprefix("\ufeff")

    def preview(self) -> str:
        """Return the start of the text, which `lines` will still yield."""
        return self._start

    def lines(self) -> Iterator[str]:
        """Yield the text's lines, with their ends. This can be done once."""
        chunks = chain([self._start], iter(lambda: self._read_lines(1 << 16), ""))
        return chain.from_iterable(io.StringIO(chunk, newline="") for chunk in chunks)

    def done(self) -> float | None:
        """Return the share of the file that has been read, if its size is known."""
        return self.stream.tell() / self._size if self._size and not self.stream.closed else None

    def needs_extra(self, kind: str) -> InputError:
        """Return the error for a format whose library is not installed."""
        remedy = "in vcbound's clone, run pip install '.[formats]'; or save it as CSV"
        return InputError(f"{self.name}: is {kind}, which needs the extra 'formats'; {remedy}")

    def has_one_table(self) -> None:
        """Remark on the option `rows`, which may be meant for another file. It must not filter."""
        if "[?" in (self.reading.rows or ""):
            rule = f"filters only a JSON document, and not {self.name}; keep rows with {{where}}"
            raise FieldError("rows", self.reading.rows, rule)
        if self.reading.rows is not None:
            note = f"{self.name}: holds a single table, so --rows does not apply to it"
            self.reading.remarks.note(note)


@contextmanager
def open_source(path: str, reading: Reading, *, streams: bool) -> Iterator[Source]:
    """Open a table. It is read whole, unless the caller `streams` plain text with no digest."""
    source = Source(path, reading)
    try:
        is_binary = source.data.startswith((_GZIP, ZIP, XLS, PARQUET))
        if is_binary or not streams or reading.digests is not None:
            source.load()
        if source.data.startswith(_GZIP):
            source.unpack()
        yield source
    finally:
        source.stream.close()
        source.data = b""


def read_whole(path: str, reading: Reading) -> bytes:
    """Return the bytes of a file that is not a table, such as a fitted model."""
    return Source(path, reading).load()
