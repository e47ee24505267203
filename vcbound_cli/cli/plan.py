"""vcbound plan"""

from __future__ import annotations

from ..inputs.case import UNKNOWNS
from ..jobs.plan import answer_plan
from ..report.plans import PlanReport, PowerReport
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .model import MODEL_OPTIONS, take_model
from .option_types import Text
from .params import Params

_UNKNOWNS = [name.replace("_", "-") for name in UNKNOWNS]
_SOLVE = Text(
    opt.GOAL,
    "--solve",
    "INPUT",
    f"The input to find: {', '.join(_UNKNOWNS)}.",
    choices=_UNKNOWNS,
    default="N",
)


@command(
    "How much data, or how small a model, does a goal take?",
    _SOLVE,
    *opt.inputs("target gap true_risk power"),
    *opt.ANY_CASE,
    *MODEL_OPTIONS,
    opt.FAMILY,
    opt.METHOD,
    *opt.PICKS,
    opt.JOBS,
    *opt.FIGURE,
    *opt.BOUND_OUTPUT,
    rare=[*opt.RARE_INPUTS, opt.JOBS],
)
def plan(params: Params) -> None:
    """Solve for one input so that the bound meets a target, method by method.

    \b
    Examples:
      vcbound plan --target 0.05 --true-risk 0.02 --power 0.9
      vcbound plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2
      vcbound plan --model booster.json --target 0.1 -r 0.02

    Give all but one of N (examples), a complexity such as h (VC dimension), epsilon (failure
    probability) and r1 (the training error that you expect).
    Numbers may be lists and ranges, as in sweep. The answer meets
    the target and its neighbour does not; a target out of reach gives exit status 1. With
    --true-risk it sizes a hold-out test instead, so that a model that good is likely to pass.
    """
    params.grid(lists=True)  # This refuses bad numbers before a model is loaded.
    unknown, output = (params[_SOLVE] or "N").replace("-", "_"), BoundOutput(params)
    take_model(params, [name for name in ("N", "r1") if name != unknown])
    grid = params.grid(lists=True)
    output.checks_epsilon = unknown != "epsilon"
    answer = answer_plan(
        params.request(),
        unknown,
        grid,
        params.remarks,
        on_miss=lambda reason: output.fail(reason, 1),
        jobs=params[opt.JOBS],
    )
    if output.figure:
        output.figure.check(grid, len(answer.question.methods))
        answer.add_reference()
    output.send_bounds(answer, PowerReport(answer) if answer.sizes_a_test else PlanReport(answer))
