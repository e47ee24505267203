"""vcbound entropy"""

from __future__ import annotations

from ..errors import FieldError
from ..evidence.lines import ON_SAMPLES
from ..evidence.rademacher import MOST_EXACT_ROWS
from ..inputs.ranges import parse_axis
from ..report.entropies import EntropyReport
from ..solve.entropies import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, entropies
from .options import OUTPUT, PREDICTIONS, READING, choice, command, flag, option
from .output import Output
from .params import Params
from .reading import read_rules

MOST_RADII = 10_000


@command(
    "A class's complexity, measured on your data.",
    PREDICTIONS,
    "data",
    choice("--class rule_class", list(ON_SAMPLES), "The class of rules."),
    option(
        "--radius",
        "RATES",
        "Count the rules with at most this training error. A list or a range.",
        default="0:0.5:0.05,1",
    ),
    flag("--no-rademacher", "Skip the slow Rademacher averages."),
    option(
        "--draws",
        "COUNT",
        f"Monte Carlo draws. Up to {MOST_EXACT_ROWS} rows, the average is exact.",
        default=str(DEFAULT_DRAWS),
    ),
    option("--seed", "SEED", "Seed of the draws.", default="0"),
    READING,
    "plot",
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
    if radii.size > MOST_RADII:
        raise FieldError("radius", params.text("radius"), f"takes at most {MOST_RADII:,} values")
    draws, seed = (quantity.parse(params.text(quantity.name) or "") for quantity in (DRAWS, SEED))
    output, rules = Output(params), read_rules(params)
    draws = None if "no_rademacher" in params else draws
    rows, patterns = entropies(rules, radii.values(), draws, seed, output.progress.update)
    output.send(EntropyReport(rules.labelled, patterns, rules.remark), [rows])
