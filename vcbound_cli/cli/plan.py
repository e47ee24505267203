"""vcbound plan"""

from __future__ import annotations

from ..errors import FieldError
from ..inputs.case import UNKNOWNS
from ..inputs.quantities import parse_axis, share
from ..jobs.plan import answer_plan
from ..report.plans import ExplainedPlan, plan_report
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .model import MODEL_OPTIONS, take_model
from .option_types import Text
from .params import Params

_UNKNOWNS = [name.replace("_", "-") for name in UNKNOWNS]
_MAX_ACCURACIES = 10_000
_SOLVE = Text(
    opt.GOAL,
    "--solve",
    "INPUT",
    f"The input to find: {', '.join(_UNKNOWNS)}.",
    choices=_UNKNOWNS,
    default="N",
)
# fmt: off
_ACCURACY = Text(opt.SEEN, "--accuracy", "RATE", "The accuracy that you expect, in place of -r. "
                 "--target is still an error rate.")
# fmt: on
_RATE, *_OTHER_RATES = opt.inputs("r1 errors true_risk true_only_a true_only_b only_a rate_a")


def _take_accuracy(params: Params, accuracy: str, unknown: str) -> None:
    """Act as if the user had given 1 minus each accuracy as the error rate."""
    from ..jobs.holdout import error_rate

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
    _SOLVE,
    *opt.inputs("target gap true_risk true_only_a true_only_b power"),
    opt.SIDE,
    *opt.ANY_CASE,
    _ACCURACY,
    *MODEL_OPTIONS,
    opt.FAMILY,
    opt.METHOD,
    *opt.PICKS,
    opt.JOBS,
    *opt.FIGURE,
    opt.EXPLAIN,
    *opt.BOUND_OUTPUT,
    rare=[*opt.RARE_INPUTS, opt.JOBS],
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
    params.grid(lists=True)  # This refuses bad numbers before a model is loaded.
    unknown, output = (params[_SOLVE] or "N").replace("-", "_"), BoundOutput(params)
    if (accuracy := params[_ACCURACY]) is not None:
        _take_accuracy(params, accuracy, unknown)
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
    if params[opt.EXPLAIN]:
        from ..jobs.commentary import add_work

        add_work(answer)
        output.send(ExplainedPlan(answer))
    else:
        output.send_bounds(answer, plan_report(answer))
