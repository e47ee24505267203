"""From an answer to text and figures. Nothing here works out a bound."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..rows.answer import BoundAnswer
    from .bounds import BoundReport


def report_for(answer: BoundAnswer) -> BoundReport:
    """Return the report that shows an answer to people. Formats for programs never load one."""
    from ..evidence.test_sets import Pair
    from ..rows.answer import PlanAnswer
    from . import bounds, plans, statements

    evidence = answer.schema.evidence
    if isinstance(answer, PlanAnswer) and answer.sizes_a_test:
        return plans.PairedReport(answer) if evidence is Pair else plans.PowerReport(answer)
    if isinstance(answer, PlanAnswer):
        return plans.PlanReport(answer)
    if "best_rank" in evidence.limits:
        return statements.RankReport(answer)
    if evidence.headings:
        return statements.StatementReport(answer)
    return bounds.WideReport(answer) if answer.schema.is_wide else bounds.BoundReport(answer)
