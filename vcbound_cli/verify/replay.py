"""Repeat a certificate's command inside this process. A stranger may have written the command.

Only a command that gives bounds is run. It writes no file, and reads only the files that the
certificate lists.
"""

from __future__ import annotations

import io
import os
import signal
import stat
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import click

from ..bounds.question import Request
from ..cli import fit
from ..cli import options as opt
from ..cli.command import Command, Params
from ..cli.main import group
from ..cli.model import MODEL, UNPICKLE
from ..cli.options import FILE, InputFile, Option
from ..errors import FieldError, InputError, VCBoundError, quote
from ..inputs.sources import Grid
from ..remarks import Condition
from ..report.certificate import MAX_ROWS
from ..report.escaping import one_line
from .certificates import Certificate, read_certificate, unescaped

MAX_BYTES = 2 * 10**9  # Of all the files together, which are held in memory.
# Should a file be replaced after it was looked at, a link is not followed and a pipe not awaited.
_FLAGS = sum(getattr(os, name, 0) for name in ("O_RDONLY", "O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
Given = Mapping[Option[Any], tuple[str, ...]]


class UncheckedError(VCBoundError):
    """A certificate cannot be checked here, for the reason in the message."""


class Permission(NamedTuple):
    """What the verifier allows a certificate's command, whatever the command asks for."""

    model: str | None  # The verifier's own copy of the model's file.
    unpickle: bool
    seconds: float  # Of processor time.


class Repeated(NamedTuple):
    """What a command gave when it was repeated."""

    certificate: Certificate
    conditions: list[Condition]  # With their keys, and with those that another one repeats.
    notes: list[str]  # What it said on standard error.
    status: int  # A missed goal or a bad row sets this, and the certificate is still written.


class _Listed(str):
    """A SHA-256 that is taken from the certificate, for a file that is not read."""

    def hexdigest(self) -> str:
        return self


class _OutOfTime(BaseException):
    """Not an Exception, so that no library mistakes it for a failure of its own."""


@contextmanager
def limited_to(seconds: float) -> Iterator[None]:
    """Limit the processor time. That takes a signal, and so the main thread of a POSIX system."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise _OutOfTime

    handler = signal.signal(signal.SIGVTALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        yield
    except _OutOfTime:
        rule = f"it takes more than {seconds:g} seconds to check; raise --time-limit"
        raise UncheckedError(rule) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler or signal.SIG_DFL)


def _read_regular_file(path: str, real_path: str, most_bytes: int) -> bytes:
    irregular = UncheckedError(f"{quote(path)} is not a regular file")
    try:
        if not stat.S_ISREG(os.stat(real_path).st_mode):  # Merely to open a device can act on it.
            raise irregular
        with open(os.open(real_path, _FLAGS), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise irregular
            if status.st_size > most_bytes:
                raise UncheckedError(f"its files have more than {MAX_BYTES:,} bytes")
            return file.read(status.st_size) or b""
    except OSError as error:
        raise UncheckedError(f"{quote(path)} cannot be read: {error.strerror}") from None


def _harmless_options(command: Command, words: list[str], permission: Permission) -> Given:
    """Parse the options. Drop those that name an output, or that only the verifier may give."""
    try:
        with redirect_stdout(io.StringIO()):
            given = command.take_given(command.make_context(command.name, words).params)
    except click.ClickException as error:
        raise UncheckedError(f"its command is refused: {error.format_message()}") from None
    except click.exceptions.Exit:  # This must not end `verify`, whose status would then be 0.
        raise UncheckedError("its command is refused: it asks for help, and no bound") from None
    files = {option for option in given if option.type is FILE and option is not fit.SAVE}
    dropped = {UNPICKLE, *(option for option in files if not isinstance(option, InputFile))}
    dropped |= {*opt.FIGURE, opt.TITLE} if opt.PLOT in given else set()
    kept = {option: texts for option, texts in given.items() if option not in dropped}
    if opt.JOBS in command.params:
        kept[opt.JOBS] = ("1",)
    if MODEL in kept and permission.unpickle:
        kept[UNPICKLE] = ("yes",)
    return kept | {opt.FORMAT: ("report",)}


class _RepeatedParams(Params):
    migrate: Callable[[Request], Request] | None = None

    def grid(self, *, lists: bool) -> Grid:
        if (grid := super().grid(lists=lists)).size > MAX_ROWS:
            raise InputError(f"it has {grid.size:,} cases, and a certificate at most {MAX_ROWS:,}")
        return grid

    def request(self) -> Request:
        return self.migrate(super().request()) if self.migrate else super().request()


class Replay:
    """A certificate's command with its files, ready to run. Raises UncheckedError if it cannot.

    Each file is read once, and the command is served the very bytes whose SHA-256 was checked.
    """

    def __init__(self, stored: Certificate, permission: Permission) -> None:
        self._stored = stored
        self.name, *words = stored.arguments[stored.arguments[0] == "--" :] or [""]
        command = group.get_command(click.Context(group, resilient_parsing=True), self.name)
        if not (isinstance(command, Command) and set(opt.BOUND_OUTPUT) <= set(command.params)):
            rule = "is not a command that gives bounds, so vcbound did not write this certificate"
            raise InputError(f"{quote(self.name)} {rule}")
        self._command, self.given = command, _harmless_options(command, words, permission)
        if MODEL in self.given and permission.model is None:
            rule = f"it needs the model {quote(self.given[MODEL][-1])}; if you trust that, give "
            raise UncheckedError(rule + "--model FILE")
        # `fit` is repeated from its record. It writes no model, and reads the one that it saved,
        # and the data, only to test the verifier's copy.
        unread = [fit.RECIPE] if permission.model else [fit.RECIPE, fit.DATA, fit.SAVE]
        self._contents: dict[str, bytes] = {}
        self._unread: dict[str, _Listed] = {}
        for option, texts in self.given.items():
            if option in unread:
                self._unread[texts[-1]] = _Listed(self._digest(texts[-1]))
            elif option in (MODEL, fit.SAVE):
                self._load(texts[-1], permission.model)
            elif isinstance(option, InputFile):
                for path in texts if option.repeats else texts[-1:]:
                    self._load(path, None)

    def _digest(self, path: str) -> str:
        printed = one_line(path).encode("utf-8", "backslashreplace").decode().strip()
        if path == "-":
            printed = "standard input"
        if printed not in self._stored.digests:
            rule = f"its command reads {quote(path)}, and it lists no SHA-256 of that"
            raise UncheckedError(rule)
        return self._stored.digests[printed]

    def _load(self, path: str, stand_in: str | None) -> None:
        """Take a listed file, or a `stand_in` that the verifier named, which may be anywhere."""
        if path == "-" and stand_in is None:
            raise UncheckedError("it was computed from standard input, and not from a named file")
        digest = self._digest(path)
        shown = path if stand_in is None else stand_in
        real_path = os.path.realpath(shown)
        if stand_in is None and not Path(real_path).is_relative_to(os.path.realpath(os.curdir)):
            rule = "lies outside the working directory; run verify in a directory above that file"
            raise UncheckedError(f"{quote(path)} {rule}")
        room = MAX_BYTES - sum(map(len, self._contents.values()))
        content = _read_regular_file(shown, real_path, room)
        if sha256(content).hexdigest() != digest:
            rule = "is not the file that it lists: the SHA-256 differs"
            raise UncheckedError(f"{quote(shown)} {rule}")
        self._contents[path] = content

    def _open(self, path: str) -> BinaryIO:
        if path not in self._contents:
            raise UncheckedError(f"its command reads {quote(path)}, which it does not list")
        return io.BytesIO(self._contents[path])

    def _call(self, params: Params) -> int:
        """Run the command, and return its exit status."""
        try:
            with click.Context(self._command):
                params.reconcile()
                if self._command is fit.fit:
                    lines = (unescaped(x).partition(": ") for x in self._stored.texts("record"))
                    record = {name: value for name, _, value in lines}
                    fit.repeat(params, record, recount=bool(self._contents))
                else:
                    self._command.function(params)
        except click.exceptions.Exit as end:
            return end.exit_code
        except UncheckedError:
            raise
        except (VCBoundError, click.ClickException, ArithmeticError, MemoryError) as error:
            reason = params.describe(error) if isinstance(error, FieldError) else str(error)
            raise UncheckedError(f"its command is refused: {reason or 'out of memory'}") from None
        return 0

    def run(
        self, more: Given | None = None, migrate: Callable[[Request], Request] | None = None
    ) -> Repeated:
        """Repeat the command, with any `more` options, and its request changed by `migrate`."""
        params = _RepeatedParams({**self.given, **(more or {})}, self._stored.arguments)
        params.opener, params.migrate = self._open, migrate
        params.digests = {"standard input" if p == "-" else p: x for p, x in self._unread.items()}
        written = io.BytesIO()
        output = io.TextIOWrapper(written, "utf-8")
        with redirect_stdout(output), redirect_stderr(io.StringIO()):
            status = self._call(params)
        if not (text := written.getvalue().decode()):
            raise UncheckedError("its command gives no bound")
        certificate = read_certificate(text.split("\n"), "the repeated certificate")
        notes = list(map(params.describe, params.remarks.notes))
        return Repeated(certificate, params.remarks.conditions, notes, status)
