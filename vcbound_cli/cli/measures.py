"""The commands that measure a class of rules: growth and entropy."""

from __future__ import annotations

from ..errors import FieldError
from ..evidence.rules import MAX_EXACT_ROWS, ON_SAMPLES
from ..inputs.quantities import parse_axis
from ..jobs.measures import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, answer_entropy, answer_growth
from . import options as opt
from .command import Params, command
from .model import MODEL_OPTIONS, take_model
from .options import Flag, Number, Text
from .output import Output
from .reading import read_rules

MAX_RADII = 10_000

# fmt: off
_CLASS = Text(opt.RULES, "--class rule_class", "", "The class of rules.", choices=list(ON_SAMPLES))
_RADIUS = Text(opt.RULES, "--radius", "RATES", "Count the rules with at most this training error. "
               "A list or a range.", default="0:0.5:0.05,1")
_NO_RADEMACHER = Flag(opt.CHOICE, "--no-rademacher", "Skip the slow Rademacher averages.")
_DRAWS = Number(opt.CHOICE, "--draws", "COUNT", f"Monte Carlo draws. Up to {MAX_EXACT_ROWS} rows, "
                "the average is exact.", DRAWS, default=str(DEFAULT_DRAWS))
_SEED = Number(opt.CHOICE, "--seed", "SEED", "Seed of the draws.", SEED, default="0")
# fmt: on


@command(
    "In how many ways can a class label N points?",
    [*opt.inputs("N h growth class_size rule_class"), *MODEL_OPTIONS, *opt.TABLE_OUTPUT],
    common="-N -h --class --model --format",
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
    output.send(answer_growth(grid, params.remarks, has_heading=output.style.has_notes))


@command(
    "And in how many ways does it label my data?",
    [*opt.PREDICTION_FILE, opt.DATA, *opt.READING],
    [_CLASS, _RADIUS, _NO_RADEMACHER, _DRAWS, _SEED],
    [*opt.FIGURE, *opt.TABLE_OUTPUT],
    common="--data --predictions --label --class --radius --no-rademacher --plot --format",
)
def entropy(params: Params) -> None:
    """Measure a class of rules on a labelled sample.

    \b
    Example:
      vcbound entropy --data examples/wdbc.csv --label diagnosis --class stumps

    At each radius: the number of distinct prediction patterns with at most that training error, its
    logarithm (the local VC entropy of Oneto, Anguita and Ridella), the local Rademacher complexity
    with its standard error, and the range that the count allows it. Radius 1 is the whole class.
    """
    radii = parse_axis(RADIUS, params[_RADIUS] or "")
    if radii.size > MAX_RADII:
        raise FieldError("radius", params[_RADIUS], f"takes at most {MAX_RADII:,} values")
    draws, output = None if params[_NO_RADEMACHER] else params[_DRAWS], Output(params)
    seed, rules = params[_SEED], read_rules(params)
    output.send(answer_entropy(rules, radii.values(), draws, seed, output.progress.update))
