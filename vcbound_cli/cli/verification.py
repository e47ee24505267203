"""Check a file of stored rows or a certificate, for the command and for the library.

This is not in `api`, because a certificate is checked by repeating its command.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from .. import __version__
from ..api.certificates import Certificate, by_part, differences, shortened
from ..api.earlier_certificates import RELEASE, differences_of_earlier, is_earlier
from ..api.findings import Finding
from ..api.listed_files import UncheckedError
from ..api.stored import open_stored
from ..bounds.question import Request
from ..bounds.shells import as_typed
from ..errors import FieldError
from ..inputs.quantities import Quantity
from ..jobs.files import Reading
from .repetition import DEFAULT_SECONDS, Permission, Repetition, limited_to

SECONDS = Quantity("time_limit", "rate", 1e-3, 1e8, "must be a number of seconds, such as 600")


def _todays_claim(repetition: Repetition) -> str:
    try:
        claim = repetition.run().lines("claim")[0].text
    except UncheckedError as error:
        return f"there is no claim to set beside it, as {error}"
    return f"today's claim is {shortened(claim)}"


def _differences(stored: Certificate, repetition: Repetition) -> list[Finding]:
    if is_earlier(stored):
        due = repetition.run(RELEASE)
        return list(differences_of_earlier(stored, due, lambda: _todays_claim(repetition)))
    found = list(differences(stored, repetition.run()))
    if stored.version == __version__:
        return found
    advice = f"; release {stored.version} wrote it, so verify it with that release"
    return [x._replace(outcome="unchecked", reason=x.reason + advice) for x in found]


def _check_certificate(
    stored: Certificate, permission: Permission, note: Callable[[str], None]
) -> list[Finding]:
    try:
        with limited_to(permission.seconds):
            repetition = Repetition(stored, permission)
            found = _differences(stored, repetition)
    except UncheckedError as error:
        return [Finding(stored.place("command"), "command", "unchecked", str(error))]
    for text in repetition.notes:
        note(f"its command notes: {text}")
    return by_part(stored, found)


def findings(
    path: str, reading: Reading, request: Request, permission: Permission
) -> Iterator[tuple[str, Finding]]:
    """Yield each finding in the order of the file, with what its number counts: row or line."""
    with open_stored(path, reading, request) as stored:
        if isinstance(stored, Certificate):
            yield from (("line", x) for x in _check_certificate(stored, permission, reading.note))
        else:
            yield from (("row", finding) for finding in stored)


def verify(
    path: str | os.PathLike[str],
    *,
    shells: Sequence[tuple[float, int]] = (),
    base: str | None = None,
    model: str | os.PathLike[str] | None = None,
    unpickle: bool = False,
    time_limit: float = DEFAULT_SECONDS,
    rows: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> list[Finding]:
    """Recompute the rows or the certificate in a file, and say whether they hold.

    While a certificate's command is repeated, `sys.stdout` and `sys.stderr` are redirected, so no
    other thread should print.

    Parameters
    ----------
    path : str or path-like
        Rows that vcbound wrote, in any format that it reads, or a certificate. The files that a
        certificate lists must lie below the working directory.
    shells, base : optional
        What rows of `local-vc` were computed with, since they do not store it.
    model : str or path-like, optional
        Your copy of the model that a certificate is about. Without it, that is `unchecked`.
    unpickle : bool, optional
        Open that model even if it is a pickle, which runs its code.
    time_limit : float, optional
        The seconds of processor time after which a certificate is `unchecked`. It applies in the
        main thread, and not on Windows.
    rows, decimal, encoding : str, optional
        Where the rows lie in a JSON document or a workbook, the decimal mark (`point` or `comma`),
        and the encoding, if they are not found correctly.

    Returns
    -------
    list of Finding
        For each stored claim, or part of a certificate: its `row`, its `method`, the `outcome` and
        the `reason`. The file holds only if every outcome is `confirmed`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rows.csv")
    ...     _ = path.write_text("N,h,epsilon,r1,method,bound\\n1000,10,0.01,0.2,vapnik,0.5\\n")
    ...     verify(path)[0].outcome
    'too-bold'
    """
    if decimal not in (None, "point", "comma"):
        raise FieldError("decimal", decimal, "must be 'point' or 'comma'")
    reading = Reading(decimal=decimal, encoding=encoding, rows=rows)
    request = Request(shells=as_typed(shells), base=base)
    own_model = None if model is None else os.fspath(model)
    permission = Permission(own_model, unpickle, SECONDS.parse(str(time_limit)))
    return [finding for _, finding in findings(os.fspath(path), reading, request, permission)]
