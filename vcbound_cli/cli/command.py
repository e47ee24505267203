"""Make a command of a function, with its options grouped by topic in the help."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import click

from .option_types import Option
from .options import OTHER, TOPICS
from .params import Params


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        for topic in TOPICS:
            own = (p for p in options if (p.topic if isinstance(p, Option) else OTHER) == topic)
            if records := [record for p in own if (record := p.get_help_record(ctx))]:
                with formatter.section(topic):
                    formatter.write_dl(records)


def command(
    short_help: str, *parameters: click.Parameter
) -> Callable[[Callable[..., None]], click.Command]:
    """The function gets the options as `Params`, and any positional arguments as keywords."""
    options = [parameter for parameter in parameters if isinstance(parameter, Option)]

    def decorate(function: Callable[..., None]) -> click.Command:
        def callback(**values: Any) -> None:
            texts = {option: values.pop(option.name) for option in options}
            given = {option: ("yes",) if x is True else x for option, x in texts.items() if x}
            function(Params(given, click.get_current_context().obj or ()), **values)

        return _Command(
            function.__name__.replace("_", "-"),
            callback=callback,
            params=list(parameters),
            help=inspect.getdoc(function),
            short_help=short_help,
        )

    return decorate
