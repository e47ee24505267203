"""vcbound verify"""

from __future__ import annotations

from collections import Counter

import click

from ..api.stored import findings
from ..report.escaping import one_line
from . import options as opt
from .bound_output import FAILED_GATE
from .command import command
from .option_types import FILE
from .params import Params
from .reading import make_reading
from .sink import write_standard_output


@command(
    "Recompute stored rows, and say whether they hold.",
    click.Argument(["file"], type=FILE),
    opt.SHELLS,
    opt.BASE,
    opt.DECIMAL,
    opt.ENCODING,
)
def verify(params: Params, file: str) -> None:
    """Recompute each row of a stored CSV, TSV, JSON or JSON Lines file from its own columns.

    \b
    Example:
      vcbound verify examples/bounds.csv

    The exit status is 0 if every stored bound is at least as cautious as its recomputation, 3 if
    one is not, and 1 if a row cannot be checked without the file that it was computed from. The
    rows' own inputs are taken on trust.
    """
    counts: Counter[str] = Counter()
    found = findings(file, make_reading(params), params[opt.SHELLS], params[opt.BASE])
    for row, method, outcome, reason in found:
        counts[outcome] += 1
        if reason:
            write_standard_output(
                one_line(f"row {row}, {method}: {outcome}: {reason}") + "\n", in_locale=True
            )
    summary = ", ".join(f"{counts[name]} {name}" for name in ("confirmed", "too-bold", "unchecked"))
    write_standard_output(summary + "\n", in_locale=True)
    if counts["too-bold"] or counts["unchecked"]:
        raise click.exceptions.Exit(FAILED_GATE if counts["too-bold"] else 1)
