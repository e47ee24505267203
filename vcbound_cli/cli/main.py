"""The command group, and the one place where a failure becomes a message and an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

import click

from .. import __version__
from ..errors import InputError, VCBoundError, suggest
from .messages import describe, say

# A command's module is imported only when it runs, to keep start-up short.
_MODULES = {
    "inductive": "family",
    "transductive": "family",
    "relative": "family",
    "holdout": "holdout",
    "difference": "difference",
    "pac-bayes": "family",
    "compression": "family",
    "local": "local",
    "growth": "growth",
    "entropy": "entropy",
    "sweep": "sweep",
    "plan": "plan",
    "verify": "verify",
    "methods": "methods",
    "completion": "completion",
}


INTERRUPTED, BROKEN_PIPE = 130, 141


@contextmanager
def _quiet_when_the_pipe_closes() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # Click would exit with 1.
        raise click.exceptions.Exit(BROKEN_PIPE) from None


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _quiet_when_the_pipe_closes():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _quiet_when_the_pipe_closes():
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            return getattr(
                import_module(f".{_MODULES[cmd_name]}", __package__), cmd_name.replace("-", "_")
            )
        if not ctx.resilient_parsing:
            ctx.fail(f"no command {cmd_name!r}{suggest(cmd_name, _MODULES) or '; see --help'}")
        return None


@click.group(
    "vcbound",
    cls=_Commands,
    invoke_without_command=True,
    no_args_is_help=False,
    subcommand_metavar="COMMAND [ARGS]...",
)
@click.help_option("-h", "--help")
@click.version_option(__version__, prog_name="vcbound", message="%(prog)s %(version)s")
@click.pass_context
def group(ctx: click.Context) -> None:
    """How bad can a classifier really be, given its training error?

    Every number is a guarantee. It holds with probability at least 1 - epsilon for a class of rules
    with VC dimension h, chosen before the N examples were seen, and a training error r1.

    \b
    Examples:
      vcbound inductive -N 1000 -h 10 -e 0.01 -r 0.2
      vcbound plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2
    """
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


def _usage(error: click.ClickException) -> str:
    if getattr(error, "option_name", None) == "-h":
        if isinstance(error, click.NoSuchOption):
            return "this command has no option -h; for help, use --help"
        return "after a command, -h is the VC dimension and takes a number; for help, use --help"
    return " ".join(error.format_message().split())


def _drop_unwritten_output() -> None:
    """Otherwise Python tries again at exit, and prints the failure."""
    with suppress(OSError, ValueError, AttributeError):
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    if "_VCBOUND_COMPLETE" in os.environ:
        import_module(".completion", __package__)  # It registers the completer for fish.
    try:
        return group.main(arguments, "vcbound", standalone_mode=False, obj=arguments) or 0
    except click.Abort:
        return INTERRUPTED
    except click.ClickException as error:
        message, status = _usage(error), 2
    except InputError as error:
        message, status = describe(error), 2
    except VCBoundError as error:
        message, status = str(error), 1
    except OSError as error:
        message, status = error.strerror or str(error), 1
    except MemoryError:
        message, status = "out of memory", 1
    except ArithmeticError as error:
        message, status = f"no bound can be guaranteed: {error}", 1
    finally:
        _drop_unwritten_output()
    say("error", message)
    return status
