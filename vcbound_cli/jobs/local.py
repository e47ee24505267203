"""The answers of `local` for candidates' scores, for rules' predictions, or for features."""

from __future__ import annotations

from ..bounds.question import Question, Request
from ..evidence.contest import Candidates, Contest
from ..evidence.rules import RuleClass
from ..remarks import Condition, Prominence, Remarks
from ..rows.answer import BoundAnswer
from ..rows.columns import columns
from ..rows.schema import RowSchema
from ..solve.contests import Winner, best_candidate, best_rule

_NOT_ADAPTIVE = Condition(
    "not-adaptive",
    "This holds only if no candidate was proposed or stopped by its score on these examples, as "
    "in a Bayesian search or with pruning.",
    Prominence.TABLES,
)


def _answer(request: Request, winner: Winner, remarks: Remarks) -> BoundAnswer:
    rows = winner.rows(request)
    question = Question((), target=rows.target[0], claim=request.claim)
    schema = RowSchema(Contest, question, columns("rule competitors"))
    answer = BoundAnswer(question, schema, [rows], remarks)
    answer.is_first_look = not request.methods
    if not request.claim:
        answer.claims_of = lambda rows: winner.rows(request._replace(best=False, claim=True))
    return answer


def answer_candidates(
    request: Request, candidates: Candidates, epsilon: float, growth: str, remarks: Remarks
) -> BoundAnswer:
    """Bound the risk of the best of some candidates, from their scores."""
    remarks.condition(_NOT_ADAPTIVE)
    return _answer(request, best_candidate(candidates, epsilon, growth), remarks)


def answer_rules(
    request: Request, rules: RuleClass, epsilon: float, remarks: Remarks
) -> BoundAnswer:
    """Bound the risk of the best rule of a class on its sample."""
    return _answer(request, best_rule(rules, epsilon), remarks)
