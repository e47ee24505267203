"""vcbound verify: tell rows from a certificate, check either, and count the findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import click

from ..bounds.question import Request
from ..cli import options as opt
from ..cli.command import Params, command
from ..cli.destination import write_standard_output
from ..cli.model import UNPICKLE
from ..cli.options import FILE, InputFile, Number
from ..cli.output import FAILED_GATE
from ..cli.reading import make_reading
from ..data.case_file import WANTED
from ..inputs.quantities import Quantity
from ..remarks import Remarks
from ..report.escaping import one_line
from ..table.files import is_text, open_header
from ..table.source import Reading, open_source
from ..version import __version__
from . import DEFAULT_SECONDS, OUTCOMES, Finding
from .certificates import Certificate, differences, is_certificate, read_certificate
from .migrations import WORDINGS, differences_of_earlier
from .replay import Permission, Replay, UncheckedError, limited_to
from .rows import check_rows

SECONDS = Quantity("time_limit", "rate", 1e-3, 1e8, "must be a number of seconds, such as 600")
# fmt: off
_MODEL = InputFile(opt.FILES, "--model", "Your copy of the model that a certificate is about. No "
                   "model is opened without this.")
_TIME_LIMIT = Number(opt.RARE, "--time-limit", "SECONDS", "Give up on a certificate after so much "
                     "processor time.", SECONDS, default=str(DEFAULT_SECONDS))
# fmt: on


def _check_certificate(stored: Certificate, permission: Permission, told: Remarks) -> list[Finding]:
    """Return the findings by line. Each main part in which none is found is confirmed."""
    try:
        with limited_to(permission.seconds):
            replay = Replay(stored, permission)
            if stored.version in WORDINGS:
                found, repeated = differences_of_earlier(stored, replay)
            else:
                repeated = replay.run()
                found = list(differences(stored, repeated.certificate))
    except UncheckedError as error:
        return [Finding(stored.place("command"), "command", "unchecked", str(error))]
    if stored.version not in (__version__, *WORDINGS):
        advice = f"; release {stored.version} wrote it, so verify it with that release"
        found = [x._replace(outcome="unchecked", reason=x.reason + advice) for x in found]
    for text in repeated.notes:
        told.note(f"its command notes: {text}")
    faulty = {finding.method for finding in found}
    for part in ("claim", "goal", "numbers", "conditions"):
        if stored.parts[part] and part not in faulty:
            reason = stored.texts(part)[0] if part == "goal" else ""  # It may have been missed.
            found.append(Finding(stored.place(part), part, "confirmed", reason))
    return sorted(found, key=lambda finding: finding.row)


def findings(
    path: str, reading: Reading, request: Request, permission: Permission
) -> Iterator[tuple[str, Finding]]:
    """Yield each finding in the order of the file, with what its number counts: row or line.

    `request` has the shells and the base of any rows of `local-vc`.
    """
    told = reading.remarks
    with open_source(path, replace(reading, remarks=Remarks()), streams=True) as source:
        if is_text(source) and is_certificate(source.preview()):
            stored = read_certificate(source.lines(), source.name)
            yield from (("line", x) for x in _check_certificate(stored, permission, told))
        else:
            yield from (("row", x) for x in check_rows(open_header(source, WANTED), request, told))


@command(
    "Recompute stored rows or a certificate: do they hold?",
    [click.Argument(["file"], type=FILE), _MODEL, UNPICKLE],
    [opt.SHELLS, opt.BASE, *opt.READING, _TIME_LIMIT],
    common="--model --unpickle --rows --encoding --time-limit",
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
