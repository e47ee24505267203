"""Check stored rows and certificates. This lies above the commands, since it repeats them.

The package imports this file at start-up, so that `vcbound_cli.verify` is the function and not the
folder. So it imports nothing heavy.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

DEFAULT_SECONDS = 300
Outcome = Literal["confirmed", "too-bold", "unchecked"]
OUTCOMES: tuple[Outcome, ...] = ("confirmed", "too-bold", "unchecked")
# A stored bound was rounded outward from a padded one, so this relative tolerance allows only for
# another machine's floats.
TOLERANCE = 1e-12


class Finding(NamedTuple):
    """What `verify` makes of one stored claim, or of one part of a certificate.

    Attributes
    ----------
    row : int
        The row of the table, or the line of the certificate. A row of a wide table has a finding
        for each method.
    method : str
        The row's method, or the part of the certificate, such as `claim` or `conditions`.
    outcome : {"confirmed", "too-bold", "unchecked"}
    reason : str
        Why, or what the reader should know about a claim that is confirmed.
    """

    row: int
    method: str
    outcome: Outcome
    reason: str = ""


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
    from ..bounds.local import as_typed
    from ..bounds.question import Request
    from ..errors import FieldError
    from ..table.source import Reading
    from .command import SECONDS, findings
    from .replay import Permission

    if decimal not in (None, "point", "comma"):
        raise FieldError("decimal", decimal, "must be 'point' or 'comma'")
    reading = Reading(decimal=decimal, encoding=encoding, rows=rows)
    request = Request(shells=as_typed(shells), base=base)
    own_model = None if model is None else os.fspath(model)
    permission = Permission(own_model, unpickle, SECONDS.parse(str(time_limit)))
    return [finding for _, finding in findings(os.fspath(path), reading, request, permission)]
