"""vcbound sweep"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..api.runs import Run
from ..errors import FieldError
from ..inputs.case import FIELDS
from ..inputs.sources import Grid
from ..report.bounds import BoundReport
from ..report.columns import Column
from ..report.rows import COLUMNS, columns, input_columns, passed_columns
from ..report.scores import DifferenceReport
from ..report.wide import WideReport
from ..report.writers import FOR_PEOPLE
from ..solve.results import Results
from .command import command
from .gate import BoundOutput
from .messages import describe, remarks
from .options import (
    ANY_CASE,
    BOUNDS,
    FILES,
    PAPER,
    PLOT,
    READING,
    SHOWING,
    Option,
)
from .params import Params

_OF_A_PAIR = ("only_a", "only_b", "disagreement")


def _is_wide(params: Params, run: Run, output: BoundOutput) -> bool:
    if "wide" in params:
        params.refuse(("long", "best", "select"), "conflicts with --wide")
        if run.source.names_methods:
            raise FieldError("wide", None, "needs {method} when the file has a method column")
        return True
    for_people = output.style.format in FOR_PEOPLE and not ("long" in params or "columns" in params)
    return for_people and not (run.source.names_methods or run.question.best)


def _report(
    params: Params,
    run: Run,
    output: BoundOutput,
    extra: Sequence[Column[Results]] = (),
    passed: Collection[str] = (),
) -> BoundReport:
    source = run.source

    def own(fields: Collection[str]) -> list[str]:
        """Those whose value no passed column shows already."""
        return [field for field in fields if field not in passed]

    if "only_a" in source.fields:
        params.refuse(("wide", "select"), "does not go with a difference")
        return DifferenceReport(run.question, extra)
    if _is_wide(params, run, output):
        fixed = [n for n in own([*source.given, *source.varying]) if FIELDS[n].column != "never"]
        return WideReport(run.question, fixed, extra, "k" in params or "m" in params)
    varied = input_columns(own(source.varying), ["given", "varying"])
    held = input_columns(own(source.given), ["given"])
    last = COLUMNS["r1_bound"]
    return BoundReport(run.question, sorted([*varied, *extra, *held], key=lambda c: c is last))


def _sweep_file(params: Params, path: str, fills: Grid, output: BoundOutput) -> None:
    from ..read.case_file import WANTED, CaseFile
    from ..read.reader import open_table
    from .reading import make_reading

    if "select" in params and fills.size > 1:
        raise FieldError("select", None, "compares the file's rows, so no option takes a list")
    with open_table(path, WANTED, make_reading(params)) as table:
        file = CaseFile(
            table,
            fills,
            overrides_method="method" in params or "family" in params,
            curves=params.texts("curve"),
            remark=(remark := remarks()),
            on_fault=(lambda e: output.fail(describe(e), 2)) if "keep_going" in params else None,
        )
        run = Run(params.request(), file, remark, jobs=params.jobs())
        extra = columns("lower" if file.stores("lower") and file.names_methods else "")
        inputs = {
            t: f for t, c in file.passed.items() for f in file.columns if file.columns[f] == c
        }
        is_pair = "only_a" in file.fields  # Its rows have these three as their own.
        shown = [
            title for title in file.passed if not (is_pair and inputs.get(title) in _OF_A_PAIR)
        ]
        own = [m.name for m in run.question.methods] if _is_wide(params, run, output) else []
        if own and output.style.format != "table":
            # A stream does not show in time whether a guest will join, unless it did so before.
            run.keep_later(
                name for name in own if name not in run.question.guests or name in table.header
            )
        extra += passed_columns(
            shown, ["difference", "verdict"] if is_pair else own, file.curves, inputs
        )
        extra += columns("r1_bound" if "draws" in file.columns and "draws" in file.fields else "")
        extra += columns("epsilon_share selected" if "select" in params else "")
        extra += columns("epsilon_share" if file.stores("epsilon_share") else "")
        blocks = run.selection() if "select" in params else run.rows()
        output.send_bounds(
            _report(params, run, output, extra, inputs.values()),
            blocks,
            lambda _: table.source.done(),
        )


@command(
    "Many cases: a grid, or a file of them.",
    ANY_CASE,
    "family method best side no_clip",
    Option(
        FILES,
        "--input",
        "FILE",
        "A case for each row ('-' is standard input), in columns named like the options or the "
        "output. Options fill what it lacks, and other columns pass through.",
    ),
    Option(FILES, "--keep-going", "", "Report a bad row, answer the rest, and exit with 2."),
    Option(
        FILES,
        "--select",
        "",
        "The rows are competing models: share epsilon among them and mark the least bound.",
    ),
    READING,
    "jobs",
    Option(SHOWING, "--wide", "", "A row for each case, a column for each method."),
    Option(SHOWING, "--long", "", "A row for each case and method, even in tables."),
    Option(
        PAPER,
        "--curve",
        "COLUMN",
        "This column of --input holds your own bound: set it beside the methods, in tables and "
        "figures. Repeatable.",
        repeats=True,
    ),
    "fail_above",
    PLOT,
    BOUNDS,
)
def sweep(params: Params) -> None:
    """Compute bounds over a grid or a file of cases, each beside Vapnik's.

    A case has N examples, VC dimension h, failure probability epsilon and training error r1. Each
    number may be a list (5,10), an inclusive range (0:0.3:0.05) or a log-spaced range
    (1e3:1e6:log20), and the grid is their product. k and alpha are optimised unless you give them.

    \b
    Examples:
      vcbound sweep --input examples/mine.csv -h 10 -r 0.2 --curve ours --method published
      vcbound sweep -N 1e3:1e6:log20 -h 5,10 -e 0.01 -r 0:0.3:0.05 > bounds.csv
    """
    grid, output = params.grid(lists=True), BoundOutput(params)
    if (path := params.text("input")) is not None:
        _sweep_file(params, path, grid, output)
        return
    params.refuse(("keep_going", "select", "curve", *READING.split()), "applies only with {input}")
    run = Run(params.request(), grid, remarks(), jobs=params.jobs())
    output.send_grid(_report(params, run, output), run.rows(), grid)
