"""vcbound verify"""

from __future__ import annotations

from collections import Counter

import click

from ..api.findings import OUTCOMES
from ..bounds.question import Request
from ..report.escaping import one_line
from . import options as opt
from .bound_output import FAILED_GATE
from .command import command
from .model import UNPICKLE
from .option_types import FILE, InputFile, Number
from .params import Params
from .reading import make_reading
from .repetition import DEFAULT_SECONDS, Permission
from .sink import write_standard_output
from .verification import SECONDS, findings

# fmt: off
_MODEL = InputFile(opt.FILES, "--model", "Your copy of the model that a certificate is about. No "
                   "model is opened without this.")
_TIME_LIMIT = Number(opt.RARE, "--time-limit", "SECONDS", "Give up on a certificate after so much "
                     "processor time.", SECONDS, default=str(DEFAULT_SECONDS))
# fmt: on


@command(
    "Recompute stored rows or a certificate: do they hold?",
    click.Argument(["file"], type=FILE),
    _MODEL,
    UNPICKLE,
    opt.SHELLS,
    opt.BASE,
    *opt.READING,
    _TIME_LIMIT,
    rare=[opt.SHELLS, opt.BASE],
)
def verify(params: Params, file: str) -> None:
    """Recompute each stored row from its own columns, or repeat the command of a certificate.

    \b
    Example:
      vcbound verify examples/bounds.csv

    It counts the rows, or a certificate's parts: the claim, the numbers, the conditions and any
    goal. Each is confirmed (exit status 0), too-bold if it claims more than its recomputation (3),
    or unchecked, as for lack of a file (1). The inputs, and that the conditions are true, are taken
    on trust. A certificate's command writes nothing, and reads only the files that it lists, below
    the working directory.
    """
    if _MODEL not in params:
        params.refuse([UNPICKLE], "applies only with {model}")
    request = Request(shells=params[opt.SHELLS], base=params[opt.BASE])
    seconds = params[_TIME_LIMIT] or DEFAULT_SECONDS
    permission = Permission(params[_MODEL], params[UNPICKLE], seconds)
    counts: Counter[str] = Counter()
    for unit, found in findings(file, make_reading(params), request, permission):
        counts[found.outcome] += 1
        if found.reason:
            line = f"{unit} {found.row}, {found.method}: {found.outcome}: {found.reason}"
            write_standard_output(one_line(line) + "\n", in_locale=True)
    summary = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES)
    write_standard_output(summary + "\n", in_locale=True)
    if counts["too-bold"] or counts["unchecked"]:
        raise click.exceptions.Exit(FAILED_GATE if counts["too-bold"] else 1)
