"""vcbound sweep"""

from __future__ import annotations

from typing import Literal

from ..jobs.sweep import CaseInput, Sweep, answer_file, answer_grid
from ..report.writers import FOR_PEOPLE
from . import options as opt
from .bound_output import FLOOR, BoundOutput
from .command import command
from .option_types import Flag, InputFile, Text, Texts
from .params import Params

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
Y_AXIS = Text(opt.PAPER, "--y-axis", "", "Draw the bound, or its margin above r1 on a logarithmic "
              "axis.  [default: bound]", choices=("bound", "margin"))
# fmt: on


def _shape(params: Params, output: BoundOutput) -> Literal["long", "wide", "for-people"]:
    if params[WIDE]:
        params.refuse([LONG, *opt.PICKS, SELECT], "conflicts with --wide")
        if not params.request().claim:
            return "wide"
        params.remarks.note("a claim has one row for each case, so --wide has no effect")
    is_long = params[LONG] or opt.COLUMNS in params or output.style.format not in FOR_PEOPLE
    return "long" if is_long else "for-people"


def _case_input(params: Params, path: str, output: BoundOutput) -> CaseInput:
    from .reading import make_reading

    return CaseInput(
        path,
        make_reading(params),
        curves=params[CURVE],
        select=params[SELECT],
        on_fault=(lambda error: output.fail(params.describe(error), 2))
        if params[KEEP_GOING]
        else None,
        reads_ahead=output.style.format == "table",
    )


@command(
    "Many cases: a grid, or a file of them.",
    *opt.ANY_CASE,
    opt.FAMILY,
    opt.METHOD,
    *opt.PICKS,
    opt.SIDE,
    opt.NO_CLIP,
    INPUT,
    KEEP_GOING,
    SELECT,
    *opt.READING,
    opt.JOBS,
    WIDE,
    LONG,
    FLOOR,
    CURVE,
    opt.FAIL_ABOVE,
    *opt.FIGURE,
    Y_AXIS,
    *opt.BOUND_OUTPUT,
    rare=[*opt.RARE_INPUTS, opt.NO_CLIP, opt.JOBS],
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
    if not output.figure:
        params.refuse([Y_AXIS], "applies only with {plot}")
    shape, plots_margin = _shape(params, output), params[Y_AXIS] == "margin"
    asked = Sweep(request, grid, shape, params[opt.JOBS], params[FLOOR], plots_margin)
    if (path := params[INPUT]) is not None:
        with answer_file(asked, _case_input(params, path, output), params.remarks) as answer:
            output.send_bounds(answer)
        return
    params.refuse([KEEP_GOING, SELECT, CURVE, *opt.READING], "applies only with {input}")
    answer = answer_grid(asked, params.remarks)
    if output.figure:
        output.figure.check(grid, len(answer.question.methods))
    output.send_bounds(answer)
