"""The answers of `local` for a file: a table of scores, predictions, or features."""

from __future__ import annotations

from ..bounds.question import Question, Request
from ..data.candidate_file import read_candidates
from ..evidence.contest import Contest
from ..remarks import Condition, Prominence, Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import columns
from ..rows.schema import RowSchema
from ..solve.contests import Winner, best_candidate, best_rule
from .files import CandidateSpec, Reading, RuleSource

_NOT_ADAPTIVE = (
    "This holds only if no candidate was proposed or stopped by its score on these examples, as "
    "in a Bayesian search or with pruning."
)


def _answer(request: Request, winner: Winner, remarks: Remarks) -> BoundAnswer:
    rows = winner.rows(request)
    question = Question((), target=rows.target[0], claim=request.claim)
    schema = RowSchema(Contest, question, columns("rule competitors"))
    answer = BoundAnswer(question, schema, [rows], remarks)
    answer.is_first_look = not request.methods
    answer.find_claim = lambda: winner.rows(request._replace(best=False, claim=True))
    return answer


def answer_candidates(
    request: Request, spec: CandidateSpec, reading: Reading, remarks: Remarks
) -> BoundAnswer:
    """Bound the risk of the best candidate in a table of scores."""
    winner = best_candidate(read_candidates(spec, reading), spec.epsilon, spec.growth)
    answer = _answer(request, winner, remarks)
    # A table with a column of scores is likely to come from a search.
    prominence = Prominence.EVERYWHERE if spec.score else Prominence.TABLES
    answer.own_conditions.append(Condition("not-adaptive", _NOT_ADAPTIVE, prominence))
    return answer


def answer_rules(
    request: Request, source: RuleSource, epsilon: float, remarks: Remarks
) -> BoundAnswer:
    """Bound the risk of the best rule on a file's examples."""
    return _answer(request, best_rule(source.read(), epsilon), remarks)
