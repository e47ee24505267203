"""The commands that take lists and ranges of cases: plan and sweep."""

from __future__ import annotations

from typing import Literal

from ..errors import FieldError
from ..inputs.case import UNKNOWNS
from ..inputs.quantities import parse_axis, share
from ..jobs.counts import error_rate
from ..jobs.sweep import CaseInput, Sweep, answer_file, answer_grid
from . import options as opt
from .command import Params, command
from .model import MODEL_OPTIONS, take_model
from .options import Flag, InputFile, Text, Texts
from .output import BoundOutput

_UNKNOWNS = [name.replace("_", "-") for name in UNKNOWNS]
_MAX_ACCURACIES = 10_000
_TABLES = ("table", "markdown", "latex")
# fmt: off
_SOLVE = Text(opt.GOAL, "--solve", "INPUT", f"The input to find: {', '.join(_UNKNOWNS)}.",
              choices=_UNKNOWNS, default="N")
_ACCURACY = Text(opt.SEEN, "--accuracy", "RATE", "The accuracy that you expect, in place of -r. "
                 "--target is still an error rate.")
# fmt: on
_RATE, *_OTHER_RATES = opt.inputs("r1 errors true_risk true_only_a true_only_b only_a rate_a")


def _take_accuracy(params: Params, accuracy: str, unknown: str) -> None:
    """Act as if the user had given 1 minus each accuracy as the error rate."""
    params.refuse([_RATE, *_OTHER_RATES], "conflicts with {accuracy}")
    if unknown == "r1":
        raise FieldError("accuracy", None, "cannot be given when solving for r1")
    target = params.grid(lists=True).axes.get("target")
    if target is not None and (largest := target.ends().max()) > 0.5:
        rule = f"is an error rate; for an accuracy of at least {largest:g}, give {1 - largest:g}"
        raise FieldError("target", None, rule)
    axis = parse_axis(share("accuracy"), accuracy)
    if axis.size > _MAX_ACCURACIES:
        raise FieldError("accuracy", accuracy, f"takes at most {_MAX_ACCURACIES:,} values")
    params.set_default(_RATE, ",".join(repr(error_rate(x)) for x in axis.values().tolist()))


@command(
    "How much data, or how small a model, does a goal take?",
    [_SOLVE, *opt.inputs("target gap true_risk true_only_a true_only_b power"), opt.SIDE],
    [*opt.ANY_CASE, _ACCURACY, *MODEL_OPTIONS],
    [opt.FAMILY, *opt.WHICH_METHODS, opt.JOBS],
    [*opt.FIGURE, opt.EXPLAIN, *opt.BOUND_OUTPUT],
    common="--solve --target --true-risk --true-only-a --true-only-b --power -N -h -r --accuracy "
    "-e --method --claim --format",
)
def plan(params: Params) -> None:
    """Solve for one input so that the bound meets a target, method by method.

    \b
    Examples:
      vcbound plan --target 0.05 --true-risk 0.02 --power 0.9
      vcbound plan --target 0 --true-only-a 0.05 --true-only-b 0.08 --power 0.8
      vcbound plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2
      vcbound plan --model booster.json --target 0.1 -r 0.02

    Give all but one of N (examples), a complexity such as h (VC dimension), epsilon (failure
    probability) and r1 (the training error that you expect). Numbers may be lists and ranges, as in
    sweep. A target out of reach gives exit status 1. --true-risk sizes a hold-out test instead, and
    --true-only-a a comparison, in which --target is the most by which A may be worse than B.
    """
    from ..jobs.plan import answer_plan

    params.grid(lists=True)  # This refuses bad numbers before a model is loaded.
    unknown, output = (params[_SOLVE] or "N").replace("-", "_"), BoundOutput(params)
    if (accuracy := params[_ACCURACY]) is not None:
        _take_accuracy(params, accuracy, unknown)
    take_model(params, [name for name in ("N", "r1") if name != unknown])
    grid = params.grid(lists=True)
    output.checks_epsilon = unknown != "epsilon"
    request, jobs = params.request(), params[opt.JOBS]
    output.send_bounds(answer_plan(request, unknown, grid, params.remarks, output.fail, jobs), grid)


# fmt: off
INPUT = InputFile(
    opt.FILES, "--input", "A case for each row ('-' is standard input), in columns named like the "
    "options or the output. Options fill what it lacks, and other columns pass through.")
KEEP_GOING = Flag(opt.FILES, "--keep-going", "Report a bad row, answer the rest, and exit with 2.")
SELECT = Flag(opt.FILES, "--select",
              "The rows are competing models: share epsilon among them and mark the least claim.")
WIDE = Flag(opt.SHOWING, "--wide", "A row for each case, a column for each method.")
LONG = Flag(opt.SHOWING, "--long", "A row for each case and method, even in tables.")
CURVE = Texts(opt.PAPER, "--curve", "COLUMN", "This column of --input holds your own bound: set it "
              "beside the methods, and check it against the floor. Repeatable.")
# fmt: on


def _shape(params: Params, output: BoundOutput) -> Literal["long", "wide", "for-people"]:
    if params[WIDE]:
        params.refuse([LONG, opt.CLAIM, opt.BEST, SELECT], "conflicts with --wide")
        if not params.request().claim:
            return "wide"
        params.remarks.note("a claim has one row for each case, so --wide has no effect")
    is_long = params[LONG] or opt.COLUMNS in params or output.style.format not in _TABLES
    return "long" if is_long else "for-people"


@command(
    "Many cases: a grid, or a file of them.",
    [*opt.ANY_CASE, INPUT, KEEP_GOING, SELECT, *opt.READING],
    [opt.FAMILY, *opt.WHICH_METHODS, opt.SIDE, opt.NO_CLIP, opt.JOBS],
    [WIDE, LONG, opt.FLOOR, CURVE, opt.FAIL_ABOVE, *opt.FIGURE, opt.Y_AXIS, *opt.BOUND_OUTPUT],
    common="-N -h -r -e --input --select --curve --floor --method --claim --wide --plot --y-axis "
    "--format -o",
)
def sweep(params: Params) -> None:
    """Compute bounds over a grid or a file of cases, each beside Vapnik's.

    \b
    Examples:
      vcbound sweep -N 1e3:1e6:log20 -h 5,10 -e 0.01 -r 0:0.3:0.05 > bounds.csv
      vcbound sweep --input examples/mine.csv -h 10 -r 0.2 --curve ours --floor

    A case has N examples, VC dimension h, failure probability epsilon and training error r1. Each
    number may be a list (5,10), an inclusive range (0:0.3:0.05) or a log-spaced range
    (1e3:1e6:log20), and the grid is their product. k and alpha are optimised unless you give them.
    """
    grid, output, request = params.grid(lists=True), BoundOutput(params), params.request()
    if params[SELECT] and not request.best:
        request = request._replace(claim=True)
    asked = Sweep(request, grid, _shape(params, output), params[opt.JOBS], params[opt.FLOOR])
    if (path := params[INPUT]) is None:
        params.refuse([KEEP_GOING, SELECT, CURVE, *opt.READING], "applies only with {input}")
        output.send_bounds(answer_grid(asked, params.remarks), grid)
        return
    from .reading import make_reading

    def report(error: FieldError) -> None:
        output.fail(params.describe(error), 2)

    on_fault, is_table = report if params[KEEP_GOING] else None, output.style.format == "table"
    cases = CaseInput(path, make_reading(params), params[CURVE], params[SELECT], on_fault, is_table)
    with answer_file(asked, cases, params.remarks) as answer:
        output.send_bounds(answer)
