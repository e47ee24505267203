"""Make a command of a function, with its options grouped by topic in the help."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import click

from ..errors import FieldError, InputError
from .option_types import Option
from .options import OTHER, RARE, TOPICS
from .params import Params


class Command(click.Command):
    """A command, whose `function` does the work once the options are parsed."""

    function: Callable[..., None]
    rare: Sequence[click.Parameter] = ()

    def take_given(self, values: dict[str, Any]) -> dict[Option[Any], tuple[str, ...]]:
        """Remove the options from click's values. Return the texts of those that were given."""
        texts = {p: values.pop(p.name) for p in self.params if isinstance(p, Option)}
        return {option: ("yes",) if x is True else x for option, x in texts.items() if x}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Hand click the long flag for each short one, such as --samples for -N.

        Click searches for a misspelt long flag before it accepts a short one, which takes longer
        than most bounds do.
        """
        options = (p for p in self.params if isinstance(p, Option) and not p.is_flag)
        long_flags = {flag: max(option.opts, key=len) for option in options for flag in option.opts}
        words, i = list(args), 0
        while i < len(words) - 1 and words[i] != "--":
            takes_value = words[i] in long_flags
            words[i] = long_flags.get(words[i], words[i])
            i += 1 + takes_value
        return super().parse_args(ctx, words)

    def _topic(self, option: click.Option) -> str:
        return (
            RARE if option in self.rare else option.topic if isinstance(option, Option) else OTHER
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        for topic in TOPICS:
            own = (option for option in options if self._topic(option) == topic)
            if records := [record for p in own if (record := p.get_help_record(ctx))]:
                with formatter.section(topic):
                    formatter.write_dl(records)


def command(
    short_help: str, *parameters: click.Parameter, rare: Sequence[click.Parameter] = ()
) -> Callable[[Callable[..., None]], click.Command]:
    """The function gets the options as `Params`, and any positional arguments as keywords.

    The help puts those of the options that are `rare` after the others, whatever their topics.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        def callback(**values: Any) -> None:
            params = Params(made.take_given(values), click.get_current_context().obj or ())
            try:
                params.reconcile()
                function(params, **values)
            except FieldError as error:
                raise InputError(params.describe(error)) from None

        made = Command(
            function.__name__.replace("_", "-"),
            callback=callback,
            params=list(parameters),
            help=inspect.getdoc(function),
            short_help=short_help,
        )
        made.function, made.rare = function, rare
        return made

    return decorate
