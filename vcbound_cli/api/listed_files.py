"""The files that a certificate lists. A stranger may have written the list."""

from __future__ import annotations

import os
import stat
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from ..errors import VCBoundError, quote

MAX_BYTES = 2 * 10**9  # Of all the files together, which are held in memory.
# Should the file be replaced after it was looked at, a link is not followed and a pipe not awaited.
_FLAGS = sum(getattr(os, name, 0) for name in ("O_RDONLY", "O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class UncheckedError(VCBoundError):
    """A certificate cannot be checked here, for the reason in the message."""


class ListedFiles:
    """Reads each file once, checks its SHA-256, and serves those very bytes to the readers."""

    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def _read(self, path: str, real_path: str) -> bytes:
        irregular = UncheckedError(f"{quote(path)} is not a regular file")
        if not stat.S_ISREG(os.stat(real_path).st_mode):  # Merely to open a device can act on it.
            raise irregular
        with open(os.open(real_path, _FLAGS), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise irregular
            if status.st_size + sum(map(len, self._contents.values())) > MAX_BYTES:
                raise UncheckedError(f"its files have more than {MAX_BYTES:,} bytes")
            return file.read(status.st_size) or b""

    def load(self, path: str, digest: str | None, stand_in: str | None = None) -> None:
        """Take the file that a certificate names, with the SHA-256 that it lists for the file.

        A `stand_in` is read in its place. The verifier named that, so it may be anywhere.
        """
        if path == "-" and stand_in is None:
            raise UncheckedError("it was computed from standard input, and not from a named file")
        if digest is None:
            raise UncheckedError(
                f"its command reads {quote(path)}, and it lists no SHA-256 of that"
            )
        shown = path if stand_in is None else stand_in
        real_path = os.path.realpath(shown)
        if stand_in is None and not Path(real_path).is_relative_to(os.path.realpath(os.curdir)):
            rule = "lies outside the working directory; run verify in a directory above that file"
            raise UncheckedError(f"{quote(path)} {rule}")
        try:
            content = self._read(shown, real_path)
        except OSError as error:
            raise UncheckedError(f"{quote(shown)} cannot be read: {error.strerror}") from None
        if sha256(content).hexdigest() != digest:
            raise UncheckedError(
                f"{quote(shown)} is not the file that it lists: the SHA-256 differs"
            )
        self._contents[path] = content

    def open(self, path: str) -> BinaryIO:
        """Return the bytes of a file that was loaded. No other file can be opened."""
        if path not in self._contents:
            raise UncheckedError(f"its command reads {quote(path)}, which it does not list")
        return BytesIO(self._contents[path])
