"""Output files that appear whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..errors import VCBoundError


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Turn the system's refusal to write into a message that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise VCBoundError(f"cannot write {name}: {error.strerror or error}") from None


class Destination:
    """Bytes go to a hidden file beside the target, which `commit` renames over it.

    A device or a named pipe cannot be replaced, and is written directly.
    """

    def __init__(self, path: str) -> None:
        self.path, self._target = path, os.path.realpath(path)
        self._draft: str | None = None
        with writing(path):
            old = os.stat(path) if os.path.exists(path) else None
            if path.startswith(("/dev/std", "/dev/fd/")) or (old and not stat.S_ISREG(old.st_mode)):
                self._file = open(path, "ab")  # noqa: SIM115 (closed by commit or discard)
                return
            if old and not os.access(path, os.W_OK):
                raise VCBoundError(f"cannot write {path}: it is read-only")
            from tempfile import mkstemp

            handle, self._draft = mkstemp(".tmp", ".vcbound-", os.path.dirname(self._target))
            self._file = open(handle, "wb")  # noqa: SIM115
            os.umask(mask := os.umask(0))
            os.chmod(self._draft, stat.S_IMODE(old.st_mode) if old else 0o666 & ~mask)

    def write(self, data: bytes) -> None:
        with writing(self.path):
            self._file.write(data)

    def commit(self, suffix: str = "") -> str | None:
        """Put the file in place, under a longer name if asked. Returns that name."""
        with writing(self.path):
            self._file.flush()
            if self._draft is not None:
                os.fsync(self._file.fileno())
            self._file.close()
            if self._draft is None:
                return None
            os.replace(self._draft, self.path + suffix if suffix else self._target)
            self._draft = None
            return self.path + suffix

    def discard(self) -> None:
        with suppress(OSError):
            self._file.close()
        if self._draft is not None:
            with suppress(OSError):
                os.unlink(self._draft)
