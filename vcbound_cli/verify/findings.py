"""What `verify` reports."""

from __future__ import annotations

from typing import Literal, NamedTuple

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
