"""vcbound plan"""

from __future__ import annotations

from ..api.runs import PlanRun
from ..report.plans import PlanReport, PowerReport
from ..report.rows import columns, input_columns
from ..solve.plan import UNKNOWNS
from .command import command
from .gate import BoundOutput
from .messages import remarks
from .options import (
    ANY_CASE,
    BOUNDS,
    GOAL,
    PLOT,
    Option,
)
from .params import Params

_UNKNOWNS = [name.replace("_", "-") for name in UNKNOWNS]


@command(
    "How much data, or how small a model, does a goal take?",
    Option(
        GOAL,
        "--solve",
        "INPUT",
        f"The input to find: {', '.join(_UNKNOWNS)}.",
        choices=_UNKNOWNS,
        default="N",
    ),
    "target gap true_risk power",
    ANY_CASE,
    "family method best jobs",
    PLOT,
    BOUNDS,
)
def plan(params: Params) -> None:
    """Solve for one input so that the bound meets a target, method by method.

    Give all but one of N (examples), a complexity such as h (VC dimension), epsilon (failure
    probability) and r1 (the training error that you expect).
    Numbers may be lists and ranges, as in sweep. The answer meets
    the target and its neighbour does not; a target out of reach gives exit status 1. With
    --true-risk it sizes a hold-out test instead, so that a model that good is likely to pass.

    \b
    Examples:
      vcbound plan --target 0.05 --true-risk 0.02 --power 0.9
      vcbound plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2
    """
    grid, output, unknown = (
        params.grid(lists=True),
        BoundOutput(params),
        (params.text("solve") or "N").replace("-", "_"),
    )
    run = PlanRun(params.request(), unknown, grid, remarks(), params.jobs())
    goal, fixed = (
        "gap" if "gap" in params else "target",
        input_columns([*grid.given, unknown], ["given"]),
    )
    kind = PowerReport if "true_risk" in params else PlanReport
    if "true_risk" in params:
        fixed = columns("errors power") + input_columns(grid.varying, ["varying"]) + fixed
    report = kind(run.question, unknown, goal, goal in grid.varying, fixed)
    if output.figure:
        output.figure.check(grid, len(run.question.methods))
        report.references = run.vapniks_rows()
    output.send_grid(report, run.rows(lambda reason: output.fail(reason, 1)), grid)
