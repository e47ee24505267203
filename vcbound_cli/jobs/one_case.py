"""The answer of the commands that take one case as numbers."""

from __future__ import annotations

from ..bounds.question import Request
from ..evidence.base import Evidence
from ..inputs.sources import Grid
from ..problem import evidence_kind
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import columns, input_columns
from ..rows.ranking import ranked
from ..rows.schema import RowSchema, own_titles
from .runs import Run


def answer_case(
    request: Request,
    case: Grid,
    remarks: Remarks,
    evidence: type[Evidence] | None = None,
    *,
    floor: bool = False,
) -> BoundAnswer:
    """Answer one case, tightest row first. By default the inputs decide the kind of `evidence`."""
    run = Run(request, case, remarks, floors="shown" if floor else "none")
    evidence = evidence or evidence_kind(case.given)
    extra = [c for c in input_columns(case.given) if c.title not in own_titles(evidence)]
    extra += columns("floor" if floor else "")
    blocks = [ranked(run.question, rows) for rows in run.rows()]
    answer = run.answer(RowSchema(evidence, run.question, extra), blocks)
    answer.is_first_look = not request.methods
    return answer
