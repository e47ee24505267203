"""Make a command of a function, with its options grouped by topic in the help."""

from __future__ import annotations

import inspect
from collections.abc import Callable

import click

from ..errors import FieldError, quote
from ..inputs.case import FIELDS
from .options import OTHER, SHARED, TOPICS, Option
from .params import Params, Value


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        for topic in TOPICS:
            own = (p for p in options if (p.topic if isinstance(p, Option) else OTHER) == topic)
            if records := [record for p in own if (record := p.get_help_record(ctx))]:
                with formatter.section(topic):
                    formatter.write_dl(records)


def _one_epsilon(params: Params) -> Params:
    epsilon, delta = params.text("epsilon"), params.text("delta")
    if epsilon is not None and delta is not None:
        ends = [FIELDS["epsilon"].axis(text).ends().tolist() for text in (epsilon, delta)]
        if ends[0] != ends[1]:
            rule = (
                f"differs from {{epsilon}} {quote(epsilon)}. Both name the probability of "
                "failure, so give one; for an accuracy that a text calls epsilon, see vcbound "
                "plan --gap"
            )
            raise FieldError("delta", delta, rule)
    return params.defaults(epsilon=delta)


def command(
    short_help: str, *options: str | click.Parameter
) -> Callable[[Callable[[Params], None]], click.Command]:
    """A text names shared options, separated by spaces."""
    params: list[click.Parameter] = []
    for item in options:
        params += map(SHARED.__getitem__, item.split()) if isinstance(item, str) else [item]

    def decorate(function: Callable[[Params], None]) -> click.Command:
        def callback(**values: Value) -> None:
            function(_one_epsilon(Params(values, click.get_current_context().obj or ())))

        name, text = function.__name__.replace("_", "-"), inspect.getdoc(function)
        return _Command(name, callback=callback, params=params, help=text, short_help=short_help)

    return decorate
