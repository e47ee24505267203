"""Which report shows an answer of bounds."""

from __future__ import annotations

from ..rows.answer import BoundAnswer
from .bounds import BoundReport


def bound_report(answer: BoundAnswer) -> BoundReport:
    """Return the report that suits the answer's schema."""
    if answer.schema.is_wide:
        from .wide import WideReport

        return WideReport(answer)
    if answer.schema.evidence.headings:
        from .statements import StatementReport

        return StatementReport(answer)
    return BoundReport(answer)
