"""vcbound entropy"""

from __future__ import annotations

from ..errors import FieldError
from ..evidence.lines import ON_SAMPLES
from ..evidence.rules import MAX_EXACT_ROWS
from ..inputs.quantities import parse_axis
from ..jobs.measures import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, answer_entropy
from ..report.entropies import EntropyReport
from . import options as opt
from .command import command
from .option_types import Count, Flag, Text
from .output import Output
from .params import Params
from .reading import read_rules

MAX_RADII = 10_000

# fmt: off
_CLASS = Text(opt.RULES, "--class rule_class", "", "The class of rules.", choices=list(ON_SAMPLES))
_RADIUS = Text(opt.RULES, "--radius", "RATES", "Count the rules with at most this training error. "
               "A list or a range.", default="0:0.5:0.05,1")
_NO_RADEMACHER = Flag(opt.CHOICE, "--no-rademacher", "Skip the slow Rademacher averages.")
_DRAWS = Count(opt.CHOICE, "--draws", "COUNT", f"Monte Carlo draws. Up to {MAX_EXACT_ROWS} rows, "
               "the average is exact.", DRAWS, default=str(DEFAULT_DRAWS))
_SEED = Count(opt.CHOICE, "--seed", "SEED", "Seed of the draws.", SEED, default="0")
# fmt: on


@command(
    "And in how many ways does it label my data?",
    *opt.PREDICTION_FILE,
    opt.DATA,
    _CLASS,
    _RADIUS,
    _NO_RADEMACHER,
    _DRAWS,
    _SEED,
    *opt.READING,
    *opt.FIGURE,
    *opt.TABLE_OUTPUT,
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
    draws, seed, output = params[_DRAWS], params[_SEED] or 0, Output(params)
    answer = answer_entropy(
        read_rules(params),
        radii.values(),
        None if params[_NO_RADEMACHER] else draws,
        seed,
        params.remarks,
        output.progress.update,
    )
    output.send(EntropyReport(answer))
