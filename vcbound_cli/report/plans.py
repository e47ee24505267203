"""Reports of plans."""

from __future__ import annotations

from collections.abc import Sequence

from ..inputs.case import FIELDS
from ..inputs.quantities import DEFAULT_EPSILON
from ..rows.answer import PlanAnswer
from ..rows.columns import COLUMNS, Column, columns, constant
from ..rows.results import Results
from ..rows.schema import PlanSchema
from .bounds import BoundReport
from .prose import percent, same

_SIZE, _POWER = COLUMNS["N"].titled("examples"), COLUMNS["power"].titled("chance to pass")
_ONE_METHOD = (
    "An answer holds only if you then use its method alone, with --method. To let the methods "
    "compete, plan with --claim."
)


class PlanReport(BoundReport):
    answer: PlanAnswer
    schema: PlanSchema
    best_is = "the best answer"

    def sentence(self, claim: str, page: Results) -> str:
        goal = constant(self.schema.goal, page)
        limit = f"r1 + {goal or 'goal'}" if self.answer.is_gap else goal or "the goal"
        return f"{FIELDS[self.schema.unknown].unknown} at which the {claim} is at most {limit}"

    def claims(self, rows: Results, digits: int) -> list[str]:
        first, *facts = self.heading(rows)
        warning = "A plan, and no guarantee until the examples are drawn."
        return [f"{warning} {first}", *(f"{fact}." for fact in facts)]

    def notes(self, rows: Results) -> list[str]:
        has_rivals = self.question.best or len(set(rows.method.tolist())) > 1
        if has_rivals and not self.question.claim:
            return [_ONE_METHOD, *super().notes(rows)]
        return super().notes(rows)


def _confidence(rows: Results) -> str:
    epsilon = same(rows, "epsilon")
    return f"with {percent(epsilon) if epsilon else '1 - epsilon'} confidence"


class PowerReport(PlanReport):
    """The plan of a hold-out test."""

    is_plain = True

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        asked = [self.schema.goal, *columns("true_risk epsilon capacity")]
        varying = [column for column in asked if not constant(column, rows)]
        allowed = COLUMNS["errors"].titled("errors allowed")
        return [*varying, _SIZE, allowed, _POWER, COLUMNS["bound"].titled("then proves")]

    def claims(self, rows: Results, digits: int) -> list[str]:
        goal, risk = constant(self.schema.goal, rows) or "the goal", same(rows, "true_risk")
        return [
            f"The smallest test that shows a true error rate of at most {goal}, "
            f"{_confidence(rows)}, and that a model whose true error rate is "
            f"{risk or 'as shown'} is likely enough to pass."
        ]

    def notes(self, rows: Results) -> list[str]:
        return [
            "Use exactly this size: the chance to pass can dip for a slightly larger test. "
            "--power sets the least chance to pass."
        ]


class PairedReport(PowerReport):
    """The plan of a comparison of two models."""

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        varying = [c for c in (self.schema.goal, COLUMNS["epsilon"]) if not constant(c, rows)]
        return [*columns("true_only_a true_only_b"), *varying, _SIZE, _POWER]

    def claims(self, rows: Results, digits: int) -> list[str]:
        goal = constant(self.schema.goal, rows) or "the goal"
        claim = f"A's true error rate minus B's is at most {goal}"
        shown = f"{_confidence(rows)}, that {'A is better than B' if goal == '0' else claim}"
        return [f"The size of a test that is likely enough to show, {shown}."]

    def notes(self, rows: Results) -> list[str]:
        command = f"vcbound difference -N {same(rows, 'N') or 'N'} --only-a COUNT --only-b COUNT"
        if (rows.epsilon != DEFAULT_EPSILON).any():
            command += f" -e {same(rows, 'epsilon') or 'EPSILON'}"
        if self.question.side == "upper":
            command += " --side upper"
        command += f" --fail-above {constant(self.schema.goal, rows) or 'GOAL'}"
        method = "The test is by gaffke, whose proof is a preprint. Once it is scored, run:"
        return [*super().notes(rows), method, command]
