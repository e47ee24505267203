"""vcbound entropy"""

from __future__ import annotations

from ..errors import FieldError
from ..evidence.lines import ON_SAMPLES
from ..evidence.rademacher import MAX_EXACT_ROWS
from ..inputs.ranges import parse_axis
from ..report.entropies import EntropyReport
from ..solve.entropies import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, entropies
from .command import command
from .options import (
    CHOICE,
    OUTPUT,
    PLOT,
    PREDICTIONS,
    READING,
    RULES,
    Option,
)
from .output import Output
from .params import Params
from .reading import read_rules

MAX_RADII = 10_000


@command(
    "And in how many ways does it label my data?",
    PREDICTIONS,
    "data",
    Option(RULES, "--class rule_class", "", "The class of rules.", choices=list(ON_SAMPLES)),
    Option(
        RULES,
        "--radius",
        "RATES",
        "Count the rules with at most this training error. A list or a range.",
        default="0:0.5:0.05,1",
    ),
    Option(CHOICE, "--no-rademacher", "", "Skip the slow Rademacher averages."),
    Option(
        CHOICE,
        "--draws",
        "COUNT",
        f"Monte Carlo draws. Up to {MAX_EXACT_ROWS} rows, the average is exact.",
        default=str(DEFAULT_DRAWS),
    ),
    Option(CHOICE, "--seed", "SEED", "Seed of the draws.", default="0"),
    READING,
    PLOT,
    OUTPUT,
)
def entropy(params: Params) -> None:
    """Measure a class of rules on a labelled sample.

    At each radius: the number of distinct prediction patterns with at most that training error, its
    logarithm (the local VC entropy of Oneto, Anguita and Ridella), the local Rademacher complexity
    with its standard error, and the range that the count allows it. Radius 1 is the whole class.

    \b
    Example:
      vcbound entropy --data examples/wdbc.csv --label diagnosis --class stumps
    """
    radii = parse_axis(RADIUS, params.text("radius") or "")
    if radii.size > MAX_RADII:
        raise FieldError("radius", params.text("radius"), f"takes at most {MAX_RADII:,} values")
    draws, seed = (quantity.parse(params.text(quantity.name) or "") for quantity in (DRAWS, SEED))
    output, rules = Output(params), read_rules(params)
    draws = None if "no_rademacher" in params else draws
    rows, patterns = entropies(rules, radii.values(), draws, seed, output.progress.update)
    output.send(EntropyReport(rules.labelled, patterns, rules.remark), [rows])
