"""The command group, and the one place where a failure becomes a message and an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

from ..errors import InputError, VCBoundError, suggest
from ..version import __version__
from .messages import say

# The commands by the question that they answer, each with its module. A module is imported only
# when its command runs, to keep start-up short.
_QUESTIONS = {
    "I have test scores or predictions": {
        **dict.fromkeys(("holdout", "difference", "rank", "threshold"), "test_sets"),
        "local": "local",
    },
    "I have labelled data, and want a model with a guarantee": {"fit": "fit", "predict": "fit"},
    "I have a training error: how bad can the error on new data be": dict.fromkeys(
        ("inductive", "transductive", "relative", "pac-bayes", "compression"), "family"
    ),
    "I am planning, or comparing many cases": {"plan": "planning", "sweep": "planning"},
    "How rich is a class of rules": {"growth": "measures", "entropy": "measures"},
    "Checking and looking up": {
        "verify": ".verify.command",
        **dict.fromkeys(("methods", "completion"), "reference"),
    },
}
_MODULES = {name: module for names in _QUESTIONS.values() for name, module in names.items()}
INTERRUPTED, BROKEN_PIPE = 130, 141


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for question, names in _QUESTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(question):
                formatter.write_dl([(f"{c.name:<{width}}", c.short_help or "") for c in commands])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            module = import_module(f".{_MODULES[cmd_name]}", __package__)
            return getattr(module, cmd_name.replace("-", "_"))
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
    """How bad can a classifier really be, given its errors on the examples at hand?

    \b
    Examples:
      vcbound holdout -N 2000 --errors 130
      vcbound inductive -N 1000 -h 10 -e 0.01 -r 0.2
      vcbound plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2

    Each bound holds with probability at least 1 - epsilon (95% unless you give -e), under the
    conditions printed with it. Each command has its own --help and --help-all.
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
    """Discard output that cannot be written, or Python would try again at exit and complain."""
    with suppress(OSError, ValueError, AttributeError):
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    if os.environ.get("_VCBOUND_COMPLETE"):
        import_module(".reference", __package__)  # It registers the completer for fish.
        group.main(arguments, "vcbound")
    try:
        with group.make_context("vcbound", list(arguments), obj=arguments) as context:
            group.invoke(context)
        return 0
    except click.exceptions.Exit as end:
        return end.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except click.ClickException as error:
        message, status = _usage(error), 2
    except InputError as error:
        message, status = str(error), 2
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
