"""The options that commands share, and the decorator that makes a command of them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence

import click
from click.shell_completion import CompletionItem

from ..bounds.catalogue import METHODS
from ..complexity.named import CLASSES
from ..errors import FieldError, quote
from ..inputs.case import FIELDS
from ..inputs.field import ENTROPY_KINDS, Field
from ..report.columns import DEFAULT_DIGITS, LEAST_TABLE_DIGITS
from ..report.writers import WRITERS
from ..solve.question import FAMILIES, SIDES
from .params import Params, Value

FILE = click.Path(allow_dash=True, readable=False)  # For completion; the readers check it.


def complete_method(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    done, comma, last = typed.rpartition(",")
    names = {name: method.summary for name, method in METHODS.items()}
    names |= {"all": "every method that applies"} if param.name == "method" else {}
    return [CompletionItem(done + comma + n, help=names[n]) for n in names if n.startswith(last)]


def option(
    flags: str, metavar: str, help: str, *, repeats: bool = False, default: str | None = None
) -> click.Option:
    return click.Option(
        flags.split(),
        metavar=metavar,
        help=help,
        multiple=repeats,
        default=default,
        show_default=default is not None,
    )


def choice(
    flags: str, choices: Sequence[str], help: str, metavar: str | None = None
) -> click.Option:
    return click.Option(flags.split(), type=click.Choice(list(choices)), help=help, metavar=metavar)


def flag(flags: str, help: str) -> click.Option:
    return click.Option(flags.split(), is_flag=True, help=help)


def file_option(flags: str, help: str) -> click.Option:
    return click.Option(flags.split(), metavar="FILE", type=FILE, help=help)


def _complete_class(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    starts = {
        re.sub(r"(?<=:)[A-Z0-9].*|(?<==).*", "", kind.usage): kind.usage
        for kind in CLASSES.values()
    }
    return [
        CompletionItem(start, help=starts[start]) for start in starts if start.startswith(typed)
    ]


def _complete_kind(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(f"{kind}:") for kind in ENTROPY_KINDS if kind.startswith(typed)]


def _of_field(field: Field) -> click.Option:
    if field.is_switch:
        return flag(" ".join(field.flags), field.help)
    completers = {"NAME": complete_method, "CLASS": _complete_class, "KIND:H": _complete_kind}
    return click.Option(
        [*field.flags, field.name],
        metavar=field.metavar or None,
        type=click.Choice(field.choices) if field.choices else str,
        help=field.help,
        multiple=field.repeats,
        shell_complete=completers.get(field.metavar),
    )


_SHARED = (
    *(_of_field(field) for field in FIELDS.values() if field.is_text),
    option("--delta", "P", "Another name for --epsilon."),
    choice("--family", list(FAMILIES), "Whose methods to run.  [default: inductive]"),
    click.Option(
        ["--method"],
        metavar="NAME",
        multiple=True,
        shell_complete=complete_method,
        help="Repeat it or use commas; 4.6 is short for catoni-4.6; 'all' adds the textbook "
        "bounds. 'vcbound methods' lists them.",
    ),
    flag("--best", "Keep one row per case and target: the tightest."),
    choice("--side", SIDES, "Bound the risk from above, from below, or both with epsilon/2 each."),
    flag("--no-clip", "Let a textbook bound exceed 1."),
    option("--fail-above", "X", "Exit with 3 if some case's tightest bound is above X."),
    choice(
        "--decimal",
        ["point", "comma"],
        "The file's decimal mark, where its numbers do not show it.",
    ),
    option("--encoding", "NAME", "The file's encoding, where it is not found correctly."),
    flag("--no-header-row", "The file has no header; its columns are named 1, 2, ..."),
    file_option("--predictions", "A column of predictions for each rule, and the labels."),
    file_option("--data", "A column for each feature, and the labels. Needs --class."),
    option("--label", "COLUMN", "The column of true labels."),
    option(
        "--features --models features",
        "A,B",
        "Use only these columns of features, or of predictions.",
        repeats=True,
    ),
    option("--ignore", "A,B", "Leave out these columns.", repeats=True),
    option(
        "--positive",
        "LABEL",
        "The label that a high score or value predicts, or that --metric is about. Except in "
        "holdout it is set against all the others, so confusing those is no error.  "
        "[default: the later of two in numeric or alphabetical order]",
    ),
    option(
        "--threshold",
        "T",
        "The predictions are scores: the positive label is predicted from T upward. "
        "Choose T without looking at these examples.",
    ),
    flag("--skip-incomplete", "Leave out rows with a missing cell."),
    file_option("--plot", "Also draw a figure: .svg, .png or .pdf."),
    choice(
        "--format",
        list(WRITERS),
        f"{', '.join(WRITERS)}.  [default: table on a terminal, csv in a pipe]",
        "FORMAT",
    ),
    option(
        "--digits",
        "D",
        "Significant digits; bounds are rounded outward.  "
        f"[default: {DEFAULT_DIGITS}; {LEAST_TABLE_DIGITS} or more in tables]",
    ),
    option("--columns", "A,B", "Only these columns, in this order."),
    flag("--no-header", "Leave out the header."),
    file_option(
        "-o --output", "Write here, in the format of the extension, and only if the run succeeds."
    ),
)
CASE = "N h epsilon delta r1 errors growth class_size rule_class"
PRIOR = "bits nats prior_mass"
PREDICTIONS = "predictions label features ignore positive threshold skip_incomplete"
READING = "decimal encoding no_header_row"
OUTPUT = "format digits columns no_header output"


# What sweep and plan take: every input of a case.
ANY_CASE = " ".join(
    [
        CASE,
        *(n for n, f in FIELDS.items() if f.is_text and f.role != "goal" and n not in CASE.split()),
    ]
)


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
    shared = {option.name: option for option in _SHARED}
    params: list[click.Parameter] = []
    for item in options:
        params += map(shared.__getitem__, item.split()) if isinstance(item, str) else [item]

    def decorate(function: Callable[[Params], None]) -> click.Command:
        def callback(**values: Value) -> None:
            function(_one_epsilon(Params(values, click.get_current_context().obj or ())))

        name, text = function.__name__.replace("_", "-"), inspect.getdoc(function)
        return click.Command(
            name, callback=callback, params=params, help=text, short_help=short_help
        )

    return decorate
