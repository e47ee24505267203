"""The options that commands share. Those of a case come from the inputs' declarations."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import click
from click.shell_completion import CompletionItem

from ..bounds.catalogue import METHODS
from ..complexity.named import CLASSES
from ..inputs.case import FIELDS
from ..inputs.field import ENTROPY_KINDS, Field
from ..report.columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS
from ..report.writers import WRITERS
from ..solve.question import FAMILIES, LISTS, SIDES

TOPICS = GOAL, SEEN, FILES, RULES, CLAIM, CHOICE, CONSTANTS, PARSING, SHOWING, PAPER, OTHER = (
    "The goal",
    "What you observed",
    "From a file",
    "How rich the rules are",
    "The guarantee",
    "Which methods",
    "Constants of the proofs",
    "Reading a file",
    "Output",
    "For a paper",
    "Options",
)
FILE = click.Path(allow_dash=True, readable=False)  # For completion; the readers check it.

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


class Option(click.Option):
    """With no metavar and no choices it is a flag."""

    def __init__(
        self,
        topic: str,
        flags: str,
        metavar: str,
        help: str,
        *,
        choices: Sequence[str] = (),
        repeats: bool = False,
        default: str | None = None,
    ) -> None:
        self.topic = topic
        if not (metavar or choices):
            super().__init__(flags.split(), is_flag=True, help=help)
            return
        super().__init__(
            flags.split(),
            metavar=metavar or None,
            type=click.Choice(list(choices)) if choices else FILE if metavar == "FILE" else str,
            help=help,
            multiple=repeats,
            default=default,
            show_default=default is not None,
            shell_complete=_COMPLETERS.get(metavar),
        )


def complete_method(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    done, comma, last = typed.rpartition(",")
    names = {name: method.summary for name, method in METHODS.items()}
    names |= LISTS if param.name == "method" else {}
    return [CompletionItem(done + comma + n, help=names[n]) for n in names if n.startswith(last)]


def _complete_class(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    usages = (kind.usage for kind in CLASSES.values())
    starts = {re.sub(r"(?<=:)[A-Z0-9].*|(?<==).*", "", usage): usage for usage in usages}
    return [CompletionItem(word, help=starts[word]) for word in starts if word.startswith(typed)]


def _complete_kind(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(f"{kind}:") for kind in ENTROPY_KINDS if kind.startswith(typed)]


_COMPLETERS: dict[str, Completer] = {
    "METHOD": complete_method,
    "CLASS": _complete_class,
    "KIND:H": _complete_kind,
}


def _of_field(field: Field) -> Option:
    topics = {"goal": GOAL, "evidence": SEEN, "complexity": RULES, "claim": CLAIM, "choice": CHOICE}
    topic, flags = topics.get(field.topic, CONSTANTS), " ".join([*field.flags, field.name])
    return Option(
        topic, flags, field.metavar, field.help, choices=field.choices, repeats=field.repeats
    )


# fmt: off
SHARED = {option.name: option for option in (
    *(_of_field(field) for field in FIELDS.values() if field.is_text),
    Option(CHOICE, "--jobs", "N", "Processes for the slow methods. Default: one for each core."),
    Option(CLAIM, "--delta", "P", "Another name for --epsilon."),
    Option(CLAIM, "--side", "", "Bound from above, from below, or both with epsilon/2 each.",
           choices=SIDES),
    Option(CLAIM, "--fail-above", "X", "Exit with 3 if some case's tightest bound is above X."),

    Option(CHOICE, "--family", "FAMILY", f"Whose methods to run: {', '.join(FAMILIES)}.  "
           "[default: the one that the inputs call for, or inductive]", choices=list(FAMILIES)),
    Option(CHOICE, "--method", "METHOD", "Repeat it or use commas; 4.6 is short for catoni-4.6. "
           "'all' adds the textbook bounds, and 'published' leaves out those derived for this "
           "project. The command 'methods' lists them.", repeats=True),
    Option(CHOICE, "--best", "", "Keep one row per case and target: the tightest."),
    Option(CHOICE, "--no-clip", "", "Let a textbook bound exceed 1."),

    Option(FILES, "--predictions", "FILE",
           "A column of predictions for each model, and the true labels."),
    Option(FILES, "--data", "FILE", "A column for each feature, and the labels. Needs --class."),
    Option(FILES, "--label", "COLUMN", "The column of true labels."),
    Option(FILES, "--models --features features", "A,B",
           "Use only these columns of predictions, or of features.", repeats=True),
    Option(FILES, "--positive", "LABEL", "The label that a high score or value predicts, or that "
           "--metric is about. Except in holdout it is set against all the others, so confusing "
           "those is no error.  [default: the later of two in numeric or alphabetical order]"),
    Option(FILES, "--threshold", "T", "The predictions are scores: the positive label is "
           "predicted from T upward. Choose T without looking at these examples."),

    Option(PARSING, "--exact-labels", "", "Labels are the same only if they are spelled the same: "
           "1 is not 1.0, and cat is not Cat."),
    Option(PARSING, "--ignore", "A,B", "Leave out these columns.", repeats=True),
    Option(PARSING, "--skip-incomplete", "", "Leave out rows with a missing cell."),
    Option(PARSING, "--decimal", "", "The file's decimal mark, where its numbers do not show it.",
           choices=("point", "comma")),
    Option(PARSING, "--encoding", "NAME", "The file's encoding, where it is not found correctly."),
    Option(PARSING, "--no-header-row", "",
           "The file has no header; its columns are named 1, 2, ..."),

    Option(SHOWING, "--explain", "", "Show the work: the formula, each quantity, and the result."),
    Option(SHOWING, "--format", "FORMAT", f"{', '.join(WRITERS)}.  "
           "[default: table on a terminal, csv in a pipe]", choices=list(WRITERS)),
    Option(SHOWING, "--digits", "D", "Significant digits; bounds are rounded outward.  "
           f"[default: {DEFAULT_DIGITS}; {MIN_TABLE_DIGITS} or more in tables]"),
    Option(SHOWING, "--columns", "A,B", "Only these columns, in this order."),
    Option(SHOWING, "--no-header", "", "Leave out the header."),
    Option(SHOWING, "-o --output", "FILE",
           "Write here, in the format of the extension, and only if the run succeeds."),

    Option(PAPER, "--plot", "FILE", "Also draw a figure: .svg, .png or .pdf."),
    Option(PAPER, "--x-scale", "", "The figure's x axis.", choices=("log", "linear")),
    Option(PAPER, "--y-scale", "", "The figure's y axis.", choices=("log", "linear")),
    Option(PAPER, "--title", "TEXT", "The title of the figure or, without one, of the table."),
    Option(PAPER, "--booktabs", "", "Rule a LaTeX table as the package booktabs does."),
    Option(PAPER, "--bold-best", "", "Set each case's best value in bold, in Markdown or LaTeX."),
)}
# fmt: on

CASE = "N r1 errors h growth class_size rule_class epsilon delta"
# What sweep and plan take: every input of a case.
ANY_CASE = " ".join([*(n for n, f in FIELDS.items() if f.is_text and f.role != "goal"), "delta"])
PRIOR = "bits nats prior_mass"
PREDICTIONS = "predictions label features positive threshold exact_labels ignore skip_incomplete"
READING = "decimal encoding no_header_row"
PLOT = "plot x_scale y_scale"
OUTPUT = "format digits columns no_header output title booktabs"
BOUNDS = f"{OUTPUT} bold_best"
