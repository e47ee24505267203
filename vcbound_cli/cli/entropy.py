"""vcbound entropy"""

from __future__ import annotations

from typing import Any

import click

from ..engine.entropy import DEFAULT_DRAWS, DEFAULT_RADII, MOST_RADII, entropy_rows
from ..engine.rows import words
from ..errors import FieldError
from ..notation.quantities import QUANTITIES
from ..notation.ranges import parse_axis
from ..sample.classes import CLASSES
from ..sample.rademacher import MOST_EXACT_ROWS
from ..tables.columns import ENTROPY, columns
from ..tables.report import Report
from .options import OUTPUT, options
from .output import Output
from .reading import reading_options
from .samples import read_rules, sample_options


@click.command(short_help="A class's complexity, measured on your data.")
@sample_options
@click.option("--class", "rule_class", type=click.Choice(list(CLASSES)), help="The class of rules.")
@click.option(
    "--radius",
    metavar="RATES",
    default=DEFAULT_RADII,
    show_default=True,
    help="Count the rules with at most this training error. A list or a range.",
)
@click.option("--no-rademacher", is_flag=True, help="Skip the slow Rademacher averages.")
@click.option(
    "--draws",
    metavar="COUNT",
    default=str(DEFAULT_DRAWS),
    show_default=True,
    help=f"Monte Carlo draws. Up to {MOST_EXACT_ROWS} rows, the average is exact.",
)
@click.option("--seed", metavar="SEED", default="0", show_default=True, help="Seed of the draws.")
@reading_options
@options("plot", OUTPUT)
def entropy(**params: Any) -> None:
    """Measure a class of rules on a labelled sample.

    At each radius: the number of distinct prediction patterns with at most that training error, its
    logarithm (the local VC entropy of Oneto, Anguita and Ridella), the local Rademacher complexity
    with its standard error, and the range that the count allows it. Radius 1 is the whole class.

    \b
    Example:
      vcbound entropy --data examples/wdbc.csv --label diagnosis --class stumps
    """
    radii = parse_axis(QUANTITIES["radius"], params["radius"])
    if radii.size > MOST_RADII:
        raise FieldError("radius", params["radius"], f"takes at most {MOST_RADII:,} values")
    draws, seed = (QUANTITIES[name].parse(params[name]) for name in ("draws", "seed"))
    output = Output(params)
    rules = read_rules(params)
    draws = None if params["no_rademacher"] else draws
    rows = entropy_rows(rules, radii.values(), draws, seed, output.progress.update)
    shown = ENTROPY
    if rules.remark:
        rows["rule"], shown = words(rules.remark, radii.size), ENTROPY + columns("rule")
    output.send(Report(shown, columns("entropy")), [rows])
