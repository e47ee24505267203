"""vcbound growth"""

from __future__ import annotations

from ..jobs.measures import answer_growth
from ..report.growths import GrowthReport
from . import options as opt
from .command import command
from .model import MODEL_OPTIONS, take_model
from .output import Output
from .params import Params


@command(
    "In how many ways can a class label N points?",
    *opt.inputs("N h growth class_size rule_class"),
    *MODEL_OPTIONS,
    *opt.TABLE_OUTPUT,
)
def growth(params: Params) -> None:
    """Print a class's growth function, its logarithm, and the VC dimension that it implies.

    \b
    Examples:
      vcbound growth -N 1:10 --class intervals
      vcbound growth -N 569 --class tree:depth=3,features=30

    For more than two classes it counts error patterns, and not labellings. Numbers may be
    lists and ranges, as in sweep.
    """
    params.grid(lists=True)  # This refuses bad numbers before a model is loaded.
    output = Output(params)
    take_model(params, ["N"])
    grid = params.grid(lists=True)
    params.need(opt.N, "give the number of points")
    answer = answer_growth(grid, params.remarks)
    if not (answer.has_two_classes or output.style.has_notes):
        params.remarks.note("for more than two classes, labellings counts error patterns")
    output.send(GrowthReport(answer))
