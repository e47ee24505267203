"""Repeat a certificate's command inside this process. A stranger may have written the command.

Only a command that gives bounds is run. It writes no file, and reads only the files that the
certificate lists.
"""

from __future__ import annotations

import io
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, NamedTuple

import click

from ..api.certificates import Certificate, read_certificate
from ..api.listed_files import ListedFiles, UncheckedError
from ..bounds.question import Request
from ..errors import FieldError, InputError, VCBoundError, quote
from ..inputs.sources import Grid
from ..report.escaping import one_line
from ..rows.certificate_form import MAX_ROWS
from . import options as opt
from .command import Command
from .main import group
from .model import MODEL, UNPICKLE
from .option_types import FILE, InputFile, InputFiles, Option
from .params import Params

DEFAULT_SECONDS = 300
Given = dict[Option[Any], tuple[str, ...]]


class Permission(NamedTuple):
    """What the verifier allows a certificate's command, whatever the command asks for."""

    model: str | None = None  # The verifier's own copy of the model's file.
    unpickle: bool = False
    seconds: float = DEFAULT_SECONDS  # Of processor time.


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


class _Repeated(Params):
    release: int | None = None  # If set, the command means what it meant in that release.

    def grid(self, *, lists: bool) -> Grid:
        if (grid := super().grid(lists=lists)).size > MAX_ROWS:
            raise InputError(f"it has {grid.size:,} cases, and a certificate at most {MAX_ROWS:,}")
        return grid

    def request(self) -> Request:
        if self.release is None:
            return super().request()
        return super().request()._replace(claim=False, best=self[opt.BEST], release=self.release)


def _bound_command(name: str) -> Command:
    """Return the command of this name, if it takes the options of a command that gives bounds."""
    command = group.get_command(click.Context(group, resilient_parsing=True), name)
    if not (isinstance(command, Command) and set(opt.BOUND_OUTPUT) <= set(command.params)):
        rule = "is not a command that gives bounds, so vcbound did not write this certificate"
        raise InputError(f"{quote(name)} {rule}")
    return command


def _harmless(given: Given, command: Command, permission: Permission) -> Given:
    """Drop every option that names an output, and those that only the verifier may give."""
    dropped = {option for option in given if option.type is FILE}
    dropped -= {option for option in given if isinstance(option, InputFile)}
    dropped |= {UNPICKLE, *([*opt.FIGURE, opt.TITLE] if opt.PLOT in given else [])}
    kept = {option: texts for option, texts in given.items() if option not in dropped}
    if opt.JOBS in command.params:
        kept[opt.JOBS] = ("1",)
    if MODEL in kept and permission.unpickle:
        kept[UNPICKLE] = ("yes",)
    return kept | {opt.FORMAT: ("report",)}


def _load_files(given: Given, stored: Certificate, model: str | None) -> ListedFiles:
    if MODEL in given and model is None:
        rule = f"it needs the model {quote(given[MODEL][-1])}; if you trust that, give --model FILE"
        raise UncheckedError(rule)
    files = ListedFiles()
    for option, texts in given.items():
        if isinstance(option, InputFile):
            for path in texts if isinstance(option, InputFiles) else texts[-1:]:
                printed = one_line(path).encode("utf-8", "backslashreplace").decode()
                files.load(path, stored.digests.get(printed), model if option is MODEL else None)
    return files


class Repetition:
    """A certificate's command with its files, ready to run. Raises UncheckedError if it cannot."""

    def __init__(self, stored: Certificate, permission: Permission) -> None:
        self._arguments = stored.arguments
        name, *words = self._arguments[self._arguments[0] == "--" :] or [""]
        self._command = _bound_command(name)
        try:
            context = self._command.make_context(name, words, help_option_names=[])
        except click.ClickException as error:
            raise UncheckedError(f"its command is refused: {error.format_message()}") from None
        given = self._command.take_given(context.params)
        self._given = _harmless(given, self._command, permission)
        self._files = _load_files(self._given, stored, permission.model)
        self.notes: list[str] = []  # What the command said beside its certificate.

    def _call(self, params: Params) -> None:
        try:
            # A missed goal or a bad row sets an exit status, and the certificate is still written.
            with click.Context(self._command), suppress(click.exceptions.Exit):
                params.reconcile()
                self._command.function(params)
        except UncheckedError:
            raise
        except (VCBoundError, click.ClickException, ArithmeticError, MemoryError) as error:
            reason = params.describe(error) if isinstance(error, FieldError) else str(error)
            raise UncheckedError(f"its command fails: {reason or 'out of memory'}") from None

    def run(self, release: int | None = None) -> Certificate:
        """Return the certificate that the command writes, from the methods of any `release`."""
        params = _Repeated(self._given, self._arguments)
        params.opener, params.release = self._files.open, release
        written = io.BytesIO()
        output = io.TextIOWrapper(written, "utf-8")
        with redirect_stdout(output), redirect_stderr(io.StringIO()):
            self._call(params)
        self.notes = self.notes or list(map(params.describe, params.remarks.notes))
        if not (text := written.getvalue().decode()):
            raise UncheckedError("its command gives no bound")
        return read_certificate(text.split("\n"), "the repeated certificate")
