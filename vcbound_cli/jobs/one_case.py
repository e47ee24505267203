"""The answer of the commands that take one case as numbers."""

from __future__ import annotations

from ..bounds.question import Request
from ..evidence.base import Evidence
from ..inputs.sources import Grid
from ..problem import evidence_kind
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import input_columns
from ..rows.ranking import ranked
from ..rows.schema import RowSchema, own_titles
from .runs import Run


def answer_case(
    request: Request, case: Grid, remarks: Remarks, evidence: type[Evidence] | None = None
) -> BoundAnswer:
    """Answer one case, tightest row first. By default the inputs decide the kind of `evidence`."""
    run, evidence = Run(request, case, remarks), evidence or evidence_kind(case.given)
    extra = [c for c in input_columns(case.given) if c.title not in own_titles(evidence)]
    blocks = [ranked(run.question, rows) for rows in run.rows()]
    answer = run.answer(RowSchema(evidence, run.question, extra), blocks)
    answer.is_first_look = not request.methods
    return answer
