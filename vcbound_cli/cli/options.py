"""The options that commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click
import numpy as np
from click.shell_completion import CompletionItem

from ..capacity import DEFAULT_GROWTH, NAMED_CLASSES, VC_GROWTHS
from ..engine.catalogue import GHOST_MOMENT, METHODS
from ..engine.question import FAMILIES, SIDES
from ..errors import FieldError, quote
from ..notation.quantities import DEFAULT_EPSILON, QUANTITIES
from ..notation.ranges import parse_axis
from ..tables.columns import DEFAULT_DIGITS, LEAST_TABLE_DIGITS
from ..tables.writers import WRITERS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def complete_method(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    done, comma, last = typed.rpartition(",")
    names = {name: method.summary for name, method in METHODS.items()}
    names |= {"all": "every method that applies"} if param.name == "method" else {}
    return [CompletionItem(done + comma + n, help=names[n]) for n in names if n.startswith(last)]


def file_option(*names: str, help: str) -> Decorator:
    path = click.Path(allow_dash=True, readable=False)  # For completion; the readers check it.
    return click.option(*names, metavar="FILE", type=path, help=help)


def _flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


def _one_epsilon(ctx: click.Context, param: click.Parameter, epsilon: str | None) -> str | None:
    delta = ctx.meta.get("delta")
    if epsilon is None or delta is None or ctx.resilient_parsing:
        return delta if epsilon is None else epsilon
    ends = [parse_axis(QUANTITIES["epsilon"], x).ends().tolist() for x in (epsilon, delta)]
    if ends[0] != ends[1]:
        raise FieldError(
            "delta",
            delta,
            f"differs from {{epsilon}} {quote(epsilon)}. Both name the probability of failure, so "
            "give one; for an accuracy that a text calls epsilon, see vcbound plan --gap",
        )
    return epsilon


def _epsilon(function: Callable[..., Any]) -> Callable[..., Any]:
    function = click.option(
        "--delta",
        metavar="P",
        is_eager=True,
        expose_value=False,
        callback=lambda ctx, param, value: ctx.meta.update(delta=value),
        help="Another name for --epsilon.",
    )(function)
    return click.option(
        *("-e", "--epsilon", "epsilon"),
        metavar="P",
        callback=_one_epsilon,
        help="Probability that the bound fails: 0.05 means 95% confidence. It is not the margin, "
        f"which other texts call epsilon.  [default: {DEFAULT_EPSILON}]",
    )(function)


_OPTIONS: dict[str, Decorator] = {
    "N": click.option(
        "-N", "-n", "--samples", "N", metavar="N", help="Number of examples: 1000, 1e6."
    ),
    "h": click.option(
        "-h", "--vc-dim", "h", metavar="H", help="VC dimension of the class of rules."
    ),
    "epsilon": _epsilon,
    "r1": click.option("-r", "--r1", metavar="RATE", help="Observed error rate: 0.2, 20%, 44/569."),
    "errors": click.option("--errors", metavar="COUNT", help="Observed errors, in place of -r."),
    "growth": click.option(
        "--growth",
        type=click.Choice(VC_GROWTHS),
        help="How h limits the labellings of n points: (en/h)^h, Sauer's exact sum, or n^h + 1."
        f"  [default: {DEFAULT_GROWTH}]",
    ),
    "class_size": click.option(
        "--class-size", metavar="SIZE", help="Number of rules in a finite class: 500, 1e40, 2^256."
    ),
    "rule_class": click.option(
        *("--class", "rule_class"),
        metavar="CLASS",
        help=f"A class in place of -h: {', '.join(NAMED_CLASSES)}, on P features.",
    ),
    "k": click.option(
        *("-k", "--shadow-ratio", "k"),
        metavar="K",
        help="The shadow (or test) sample has kN points. Optimised when left out.",
    ),
    "m": click.option("--shadow-size", "m", metavar="M", help="The same as a number of points."),
    "alpha": click.option(
        "--alpha",
        metavar="X",
        help="Free constant of Theorems 4.2 to 4.5. Optimised when left out.",
    ),
    "zeta": click.option("--zeta", metavar="X", help="The same for catoni-1.1, in (1, 2]."),
    "level": click.option("--level", metavar="I", help="The same for catoni-5.4, from 1 to ln N."),
    "tune_at": click.option(
        "--tune-at",
        metavar="RATE",
        help="Make every choice at this rate, named before seeing the data, and evaluate at r1.",
    ),
    "family": click.option(
        "--family",
        type=click.Choice(list(FAMILIES)),
        help="Whose methods to run.  [default: inductive]",
    ),
    "method": click.option(
        "--method",
        metavar="NAME",
        multiple=True,
        shell_complete=complete_method,
        help="Repeat it or use commas; 4.6 is short for catoni-4.6; 'all' adds the textbook "
        "bounds. 'vcbound methods' lists them.",
    ),
    "best": _flag("--best", help="Keep one row per case and target: the tightest."),
    "side": click.option(
        "--side",
        type=click.Choice(SIDES),
        help="Bound the risk from above, from below, or both with epsilon/2 each.",
    ),
    "no_clip": _flag("--no-clip", help="Let a textbook bound exceed 1."),
    "shells": click.option(
        *("--shell", "shells"),
        metavar="RHO:H",
        multiple=True,
        help="You know that the rules with true risk at most RHO have VC dimension at most H. "
        "Repeatable.",
    ),
    "base": click.option(
        "--base",
        metavar="NAME",
        shell_complete=complete_method,
        help=f"The method that local-vc tightens.  [default: {GHOST_MOMENT.name}]",
    ),
    "fail_above": click.option(
        "--fail-above", metavar="X", help="Exit with 3 if some case's tightest bound is above X."
    ),
    "decimal": click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        help="The file's decimal mark, where its numbers do not show it.",
    ),
    "plot": file_option("--plot", help="Also draw a figure: .svg, .png or .pdf."),
    "format": click.option(
        "--format",
        metavar="FORMAT",
        type=click.Choice(list(WRITERS)),
        help=f"{', '.join(WRITERS)}.  [default: table on a terminal, csv in a pipe]",
    ),
    "digits": click.option(
        "--digits",
        metavar="D",
        help="Significant digits; bounds are rounded outward.  "
        f"[default: {DEFAULT_DIGITS}; {LEAST_TABLE_DIGITS} or more in tables]",
    ),
    "columns": click.option("--columns", metavar="A,B", help="Only these columns, in this order."),
    "no_header": _flag("--no-header", help="Leave out the header."),
    "output": file_option(
        "-o",
        "--output",
        help="Write here, in the format of the extension, and only if the run succeeds.",
    ),
}
CASE = "N h epsilon r1 errors growth class_size rule_class"
OUTPUT = "format digits columns no_header output"


def options(*groups: str) -> Decorator:
    """The shared options with these names, separated by spaces."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for name in reversed(" ".join(groups).split()):
            function = _OPTIONS[name](function)
        return function

    return decorate
