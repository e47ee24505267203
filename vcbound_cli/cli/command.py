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


class _Command(click.Command):
    rare: Sequence[click.Parameter] = ()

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
    options = [parameter for parameter in parameters if isinstance(parameter, Option)]

    def decorate(function: Callable[..., None]) -> click.Command:
        def callback(**values: Any) -> None:
            texts = {option: values.pop(option.name) for option in options}
            given = {option: ("yes",) if x is True else x for option, x in texts.items() if x}
            params = Params(given, click.get_current_context().obj or ())
            try:
                params.reconcile()
                function(params, **values)
            except FieldError as error:
                raise InputError(params.describe(error)) from None

        made = _Command(
            function.__name__.replace("_", "-"),
            callback=callback,
            params=list(parameters),
            help=inspect.getdoc(function),
            short_help=short_help,
        )
        made.rare = rare
        return made

    return decorate
