"""Where a command's text goes: standard output, or a file that appears whole or not at all."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from ..errors import FieldError, VCBoundError
from .command import Params

PARTIAL = ".partial"  # Ends the name of a file that has only the rows that could be answered.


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


def _is_same_file(source: str, target: str) -> bool:
    try:
        return os.path.samestat(os.stat(0 if source == "-" else source), os.stat(target))
    except OSError:  # The reader will say what is wrong with the source.
        return False


def open_target(option: str, path: str, params: Params) -> Destination:
    """Open the file that an option names. Its draft is removed however the command ends."""
    if not os.path.basename(path):
        raise FieldError(option, path, "must name a file")
    # A run that answers only some rows writes them beside the target.
    for target in filter(os.path.isfile, (path, path + PARTIAL)):
        for source in params.input_files:
            if any(_is_same_file(name, target) for name in params.every(source)):
                rule = f"would replace the file of {{{source.name}}}; choose another name"
                raise FieldError(option, path, rule)
    destination = Destination(path)
    click.get_current_context().call_on_close(destination.discard)
    return destination


def write_standard_output(text: str, *, in_locale: bool) -> None:
    if sys.stdout is None:
        raise VCBoundError("cannot write standard output: it is closed")
    assert isinstance(sys.stdout, io.TextIOWrapper)
    encoding = sys.stdout.encoding if in_locale else "utf-8"
    data = memoryview(text.encode(encoding, "backslashreplace"))
    with writing("standard output"):
        while data:  # An unbuffered stream may take only a part.
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()
