"""The types of option, and the options that commands share.

An option's declaration says what type its value has in the code. The options for the inputs of a
case come from `inputs/case.py`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import click

from ..bounds.catalogue import METHODS
from ..bounds.question import FAMILIES, LISTS, SIDES
from ..complexity.named import CLASSES
from ..inputs.case import FIELDS
from ..inputs.field import ENTROPY_KINDS, Field
from ..inputs.quantities import Quantity, count
from ..numerics.rounding import MAX_DIGITS
from ..report.writers import FORMATS
from ..rows.columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS
from ..rows.gate import GATE

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


T = TypeVar("T")
Offers: TypeAlias = "list[CompletionItem]"
# What the shell offers when the user presses Tab after an option, given what is typed.
Completer = Callable[[click.Context, click.Parameter, str], Offers]

FILE = click.Path(allow_dash=True, readable=False)  # For completion; the readers check it.


class Option(click.Option, Generic[T]):
    """An option whose value is a T. `topic` is its section of the help.

    `flags` are separated by spaces, and may end in the name by which messages know the option.
    """

    name: str
    repeats = False  # Whether every occurrence counts. Otherwise see `Params.reconcile`.

    def __init__(
        self,
        topic: str,
        flags: str,
        metavar: str,
        help: str,
        *,
        choices: Sequence[str] = (),
        default: str | None = None,
        complete: Completer | None = None,
    ) -> None:
        self.topic = topic
        super().__init__(
            flags.split(),
            metavar=metavar or None,
            type=click.Choice(list(choices)) if choices else FILE if metavar == "FILE" else str,
            help=help,
            multiple=True,  # So that we see an option that is given twice.
            default=() if default is None else (default,),
            show_default=default is not None,
            shell_complete=complete,
        )

    def read(self, texts: tuple[str, ...]) -> T:
        """Return the value, given the text of each occurrence of the option."""
        raise NotImplementedError


class Flag(Option[bool]):
    def __init__(self, topic: str, flags: str, help: str) -> None:
        self.topic = topic
        click.Option.__init__(self, flags.split(), is_flag=True, help=help)

    def read(self, texts: tuple[str, ...]) -> bool:
        return bool(texts)


class Text(Option[str | None]):
    def read(self, texts: tuple[str, ...]) -> str | None:
        return texts[-1] if texts else None


class Texts(Option[tuple[str, ...]]):
    """An option that may be repeated."""

    repeats = True

    def read(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        return texts


class Names(Option[list[str]]):
    """An option that may be repeated, and takes comma-separated lists."""

    repeats = True

    def read(self, texts: tuple[str, ...]) -> list[str]:
        return [item.strip() for text in texts for item in text.split(",")]


class InputFile(Text):
    """A file that the command reads, or several for `Params.every`. No output may replace one."""

    def __init__(self, topic: str, flags: str, help: str, *, repeats: bool = False) -> None:
        super().__init__(topic, flags, "FILE", help)
        self.repeats = repeats


class Number(Option[Any]):
    """An option whose value is None, or else an int or a float as its `quantity` says."""

    def __init__(
        self, topic: str, flags: str, metavar: str, help: str, quantity: Quantity, default: str = ""
    ) -> None:
        super().__init__(topic, flags, metavar, help, default=default or None)
        self.quantity = quantity._replace(name=self.name)

    def read(self, texts: tuple[str, ...]) -> Any:
        return self.quantity.parse(texts[-1]) if texts else None


def _offer(words: Mapping[str, str], typed: str) -> Offers:
    from click.shell_completion import CompletionItem

    return [CompletionItem(x, help=words[x] or None) for x in words if x.startswith(typed)]


def complete_method(ctx: click.Context, option: click.Parameter, typed: str) -> Offers:
    done = typed[: typed.rfind(",") + 1]
    names = {name: method.summary for name, method in METHODS.items()}
    names |= LISTS if option.name == "method" else {}
    return _offer({done + name: text for name, text in names.items()}, typed)


def _complete_class(ctx: click.Context, option: click.Parameter, typed: str) -> Offers:
    usages = (kind.usage for kind in CLASSES.values())
    return _offer({re.sub(r"(?<=:)[A-Z0-9].*|(?<==).*", "", x): x for x in usages}, typed)


# The sections of --help-all, in order.
TOPICS = (
    GOAL := "The goal",
    SEEN := "What you observed",
    FILES := "From a file",
    ROW := "If a row is not one independent example",
    RULES := "How rich the rules are",
    GUARANTEE := "The guarantee",
    CHOICE := "Which methods",
    SHOWING := "Output",
    PARSING := "If a file is not read as you mean it",
    RARE := "Less common",
    CONSTANTS := "Constants of the proofs",
    PAPER := "For a paper",
    HELP := "Help",
)


_COMPLETERS: dict[str, Completer] = {
    "METHOD": complete_method,
    "CLASS": _complete_class,
    "KIND:H": lambda ctx, option, typed: _offer({f"{x}:": "" for x in ENTROPY_KINDS}, typed),
}


def _option_for(field: Field) -> Option[Any]:
    topics = {
        "goal": GOAL,
        "evidence": SEEN,
        "complexity": RULES,
        "claim": GUARANTEE,
        "choice": CHOICE,
    }
    topic, flags = topics.get(field.topic, CONSTANTS), " ".join([*field.flags, field.name])
    if field.is_switch:
        return Flag(topic, flags, field.help)
    kind, complete = Texts if field.repeats else Text, _COMPLETERS.get(field.metavar)
    return kind(topic, flags, field.metavar, field.help, choices=field.choices, complete=complete)


_INPUTS = {name: _option_for(field) for name, field in FIELDS.items() if field.is_text}


def inputs(names: str) -> list[Option[Any]]:
    """Return the options for some inputs of a case. A misspelt name raises a KeyError."""
    return [_INPUTS[name] for name in names.split()]


N: Option[str | None] = _INPUTS["N"]
EPSILON: Option[str | None] = _INPUTS["epsilon"]
GROWTH: Option[str | None] = _INPUTS["growth"]
CLASS: Option[str | None] = _INPUTS["rule_class"]
KL: Option[str | None] = _INPUTS["kl"]
SIZE: Option[str | None] = _INPUTS["size"]
SHELLS: Option[tuple[str, ...]] = _INPUTS["shells"]
BASE: Option[str | None] = _INPUTS["base"]

# fmt: off
DELTA = Text(RARE, "--delta", "P", "Another name for --epsilon.")
SIDE = Text(GUARANTEE, "--side", "", "Bound from above, from below, or both with epsilon/2 each.",
            choices=SIDES)
FAIL_ABOVE = Number(GUARANTEE, "--fail-above", "X",
                    "Exit with 3 if some case's claim is above X.", GATE)
FAIL_BELOW = Number(GUARANTEE, "--fail-below", "X", "Exit with 3 if a metric of which more is "
                    "better, such as the accuracy, is not proven to be at least X.", GATE)
ANYTIME = Flag(GUARANTEE, "--anytime", "The test set grows, and you look as it grows: the bound "
               "holds at every size at once, so you may stop when you like.")
BY = Names(GUARANTEE, "--by", "COLUMN", "A statement for each value of this column.")

FAMILY = Text(CHOICE, "--family", "FAMILY", f"Whose methods to run: {', '.join(FAMILIES)}.  "
              "[default: the one that the inputs call for, or inductive]", choices=list(FAMILIES))
METHOD = Texts(CHOICE, "--method", "METHOD", "Repeat it or use commas; 4.6 is short for "
               "catoni-4.6. 'all' adds the textbook bounds, and 'published' leaves out those "
               "derived for this project, and gaffke, whose proof is a preprint. The command "
               "'methods' lists them.",
               complete=complete_method)
CLAIM = Flag(CHOICE, "--claim", "Give one bound for each case, which pays for the choice among the "
             "methods. This is the number to quote.")
BEST = Flag(CHOICE, "--best", "Keep each case's tightest row. Unlike --claim, this pick is not "
            "paid for.")
NO_CLIP = Flag(CHOICE, "--no-clip", "Let a textbook bound exceed 1.")
JOBS = Number(CHOICE, "--jobs", "N", "Processes for the slow methods. Default: one for each core.",
              count(1, 10**6))

PREDICTIONS = InputFile(FILES, "--predictions", "A column of predictions for each model, and the "
                        "true labels. Or a file for each model, except in local and entropy.",
                        repeats=True)
TRUTH = InputFile(FILES, "--truth", "The true labels, if they are in a file of their own.")
DATA = InputFile(FILES, "--data", "A column for each feature, and the labels. Needs --class.")
TEST = InputFile(FILES, "--test", "Unlabelled rows with the same columns: bound the error on them.")
LABEL = Text(FILES, "--label", "COLUMN", "The column of true labels.")
FEATURES = Names(FILES, "--models --features features", "A,B",
                 "Use only these columns, or these models of a long table.")
POSITIVE = Text(FILES, "--positive", "LABEL", "The positive class, which a high score predicts. "
                "With more than two labels, all the others count as negative; holdout's error rate "
                "still tells them apart.  [default: 1, true, yes or positive]")
THRESHOLD = Number(FILES, "--threshold", "T", "The predictions are scores: the positive label is "
                   "predicted from T upward. Choose T without looking at these examples.",
                   Quantity("", "rate", -1e300, 1e300, "must be a number, such as 0.5"))
PROBABILITIES = Names(FILES, "--probabilities", "A,B,C", "One model's score for each class, in "
                      "columns named after the classes. The largest wins.")
CORRECT = Names(FILES, "--correct", "A,B", "Columns that say whether each example was right: 1 or "
                "0, true or false, yes or no, C or I, pass or fail. No --label is needed.")
LOSS = Names(FILES, "--loss", "A,B", "Columns of numbers, of which less is better.")
SCORE = Names(FILES, "--score", "A,B", "Columns of numbers, of which more is better.")
RANGE = Text(FILES, "--range", "LO:HI", "The least and the greatest value that a loss, a score or "
             "a true value could take. Do not read them off the data.  [default: 0:1]")

CLUSTER = Text(ROW, "--cluster", "COLUMN", "Rows with the same value belong together, as the scans "
               "of one patient do. The bound is then about the mean over new clusters.")
COUNT = Text(ROW, "--count", "COLUMN", "Each row stands for this many examples, as in a confusion "
             "table.")
NAME = Text(ROW, "--name", "COLUMN", "In a long table, the model that a row is about. Needs --id.")
ID = Text(ROW, "--id", "COLUMN", "The example that a row is about, by which files are joined.")
MISSING = Text(ROW, "--missing", "", "What to do about a missing or blank result: worst counts it "
               "against the model.  [default: refuse]", choices=("refuse", "worst"))
FOLDS = Names(ROW, "--folds", "A,B", "The predictions were made out of fold, by one model for each "
              "combination of these columns, such as repeat,fold.")

WHERE = Texts(ROW, "--where", "COLUMN=A,B", "Keep only the rows with one of these values. Repeat "
              "it for several columns.")
DESPITE = Names(ROW, "--despite", "A,B", "These columns only look as if they mattered: answer as "
                "if they raised no doubt. That becomes a condition.")
EXACT_LABELS = Flag(PARSING, "--exact-labels", "Labels are the same only if they are spelled the "
                    "same: 1 is not 1.0, and cat is not Cat.")
IGNORE = Names(PARSING, "--ignore", "A,B", "Leave out these columns.")
SKIP_INCOMPLETE = Flag(PARSING, "--skip-incomplete", "Leave out rows with a missing cell.")
DECIMAL = Text(PARSING, "--decimal", "", "The file's decimal mark, where its numbers do not show "
               "it.", choices=("point", "comma"))
ENCODING = Text(PARSING, "--encoding", "NAME",
                "The file's encoding, where it is not found correctly.")
NO_HEADER_ROW = Flag(PARSING, "--no-header-row",
                     "The file has no header; its columns are named 1, 2, ...")
ROWS = Text(PARSING, "--rows", "PATH", "Where the rows lie in a JSON document: a path such as "
            "samples, or a JMESPath expression. Or the sheet of a workbook.")

EXPLAIN = Flag(SHOWING, "--explain", "Show the work: the formula, each quantity, and the result.")
FLOOR = Flag(SHOWING, "--floor", "Also show the floor, below which no bound for every such class "
             "can lie. It says nothing of your own risk.")
FORMAT = Text(SHOWING, "--format", "FORMAT", f"{', '.join(FORMATS)}.  "
              "[default: table on a terminal, csv in a pipe]", choices=FORMATS)
DIGITS = Number(SHOWING, "--digits", "D", "Significant digits; bounds are rounded outward.  "
                f"[default: {DEFAULT_DIGITS}; {MIN_TABLE_DIGITS} or more in tables]",
                count(1, MAX_DIGITS))
COLUMNS = Text(SHOWING, "--columns", "A,B", "Only these columns, in this order.")
NO_HEADER = Flag(SHOWING, "--no-header", "Leave out the header.")
OUTPUT = Text(SHOWING, "-o --output", "FILE",
              "Write here, in the format of the extension, and only if the run succeeds.")

PLOT = Text(PAPER, "--plot", "FILE", "Also draw a figure: .svg, .png or .pdf.")
X_SCALE = Text(PAPER, "--x-scale", "", "The figure's x axis.", choices=("log", "linear"))
Y_SCALE = Text(PAPER, "--y-scale", "", "The figure's y axis.", choices=("log", "linear"))
Y_AXIS = Text(PAPER, "--y-axis", "", "Draw the bound, or its margin above r1 on a logarithmic "
              "axis.  [default: bound]", choices=("bound", "margin"))
TITLE = Text(PAPER, "--title", "TEXT", "The title of the figure or, without one, of the table.")
BOOKTABS = Flag(PAPER, "--booktabs", "Rule a LaTeX table as the package booktabs does.")
BOLD_BEST = Flag(PAPER, "--bold-best", "Set each case's best value in bold, in Markdown or LaTeX.")
# fmt: on

# Groups of options that several commands take.
Group = list[Option[Any]]
WHICH_METHODS: Group = [METHOD, CLAIM, BEST]
CONFIDENCE: Group = [EPSILON, DELTA]
CASE: Group = [*inputs("N r1 errors h growth class_size rule_class"), *CONFIDENCE]
ANY_CASE: Group = [*(x for name, x in _INPUTS.items() if FIELDS[name].role != "goal"), DELTA]
PRIOR: Group = inputs("bits nats prior_mass")
DOUBTS: Group = [WHERE, DESPITE]
PREDICTION_FILE: Group = [PREDICTIONS, LABEL, FEATURES, POSITIVE, THRESHOLD, EXACT_LABELS]
PREDICTION_FILE += [IGNORE, SKIP_INCOMPLETE, *DOUBTS]
RESULT_FILES: Group = [PREDICTIONS, TRUTH, LABEL, FEATURES, POSITIVE, THRESHOLD, PROBABILITIES]
RESULT_FILES += [CORRECT, LOSS, SCORE, RANGE, CLUSTER, COUNT, NAME, ID, MISSING]
RESULT_FILES += [EXACT_LABELS, IGNORE, SKIP_INCOMPLETE, *DOUBTS]
READING: Group = [DECIMAL, ENCODING, NO_HEADER_ROW, ROWS]
FIGURE: Group = [PLOT, X_SCALE, Y_SCALE]
TABLE_OUTPUT: Group = [FORMAT, DIGITS, COLUMNS, NO_HEADER, OUTPUT, TITLE, BOOKTABS]
BOUND_OUTPUT: Group = [*TABLE_OUTPUT, BOLD_BEST]
ONE_CASE_OUTPUT: Group = [FAIL_ABOVE, EXPLAIN, *BOUND_OUTPUT]
