"""Reports of plans."""

from __future__ import annotations

from collections.abc import Sequence

from ..inputs.case import FIELDS
from ..inputs.quantities import DEFAULT_EPSILON
from ..numerics.arrays import Array
from ..rows.answer import PlanAnswer
from ..rows.columns import COLUMNS, Column, columns, constant
from ..rows.results import Results
from ..rows.schema import PlanSchema
from .bounds import BoundReport
from .prose import percent

_TEST_HEADINGS = {
    "N": "examples",
    "errors": "errors allowed",
    "power": "chance to pass",
    "bound": "then proves",
}
_ONE_METHOD = (
    "An answer holds only if you then use its method alone, with --method. To let the methods "
    "compete, plan with --claim."
)


class PlanReport(BoundReport):
    answer: PlanAnswer
    schema: PlanSchema
    best_is = "the best answer"
    shows_gain = False  # Each row is another case, at which Vapnik's bound may be far off.

    def sentence(self, claim: str, page: Results) -> str:
        goal = constant(self.schema.goal, page)
        limit = f"r1 + {goal or 'goal'}" if self.answer.is_gap else goal or "the goal"
        return f"{FIELDS[self.schema.unknown].unknown} at which the {claim} is at most {limit}"

    def claims(self, rows: Results, digits: int) -> list[str]:
        first, *facts = self.heading(rows)
        return [
            f"A plan, and no guarantee until the examples are drawn. {first}",
            *(f"{x}." for x in facts),
        ]

    def notes(self, rows: Results) -> list[str]:
        has_rivals = self.question.best or len(set(rows.method.tolist())) > 1
        if has_rivals and not self.question.claim:
            return [_ONE_METHOD, *super().notes(rows)]
        return super().notes(rows)

    def cost(self, page: Results) -> Array:
        return page.cost


class PowerReport(PlanReport):
    """The plan of a hold-out test."""

    is_plain = True

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        asked = [self.schema.goal, COLUMNS["true_risk"], COLUMNS["epsilon"], COLUMNS["capacity"]]
        found = [COLUMNS[title].titled(heading) for title, heading in _TEST_HEADINGS.items()]
        return [*(column for column in asked if not constant(column, rows)), *found]

    def claims(self, rows: Results, digits: int) -> list[str]:
        goal, risk, epsilon = (
            constant(c, rows) for c in (self.schema.goal, *columns("true_risk epsilon"))
        )
        return [
            f"The smallest test that shows a true error rate of at most {goal or 'the goal'}, with "
            f"{percent(epsilon) if epsilon else '1 - epsilon'} confidence, and that a model whose "
            f"true error rate is {risk or 'as shown'} is likely enough to pass."
        ]

    def notes(self, rows: Results) -> list[str]:
        return [
            "Use exactly this size: the chance to pass can dip for a slightly larger test. "
            "--power sets the least chance to pass."
        ]


class PairedReport(PowerReport):
    """The plan of a comparison of two models."""

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        chances = columns("true_only_a true_only_b")
        varying = [c for c in (self.schema.goal, COLUMNS["epsilon"]) if not constant(c, rows)]
        found = [COLUMNS[title].titled(_TEST_HEADINGS[title]) for title in ("N", "power")]
        return [*chances, *varying, *found]

    def claims(self, rows: Results, digits: int) -> list[str]:
        goal, epsilon = constant(self.schema.goal, rows), constant(COLUMNS["epsilon"], rows)
        claim = f"A's true error rate minus B's is at most {goal or 'the goal'}"
        return [
            f"The size of a test that is likely enough to show, with "
            f"{percent(epsilon) if epsilon else '1 - epsilon'} confidence, that "
            f"{'A is better than B' if goal == '0' else claim}."
        ]

    def notes(self, rows: Results) -> list[str]:
        command = f"vcbound difference -N {constant(COLUMNS['N'], rows) or 'N'}"
        command += " --only-a COUNT --only-b COUNT"
        if (rows.epsilon != DEFAULT_EPSILON).any():
            command += f" -e {constant(COLUMNS['epsilon'], rows) or 'EPSILON'}"
        if self.question.side == "upper":
            command += " --side upper"
        command += f" --fail-above {constant(self.schema.goal, rows) or 'GOAL'}"
        return [
            *super().notes(rows),
            "The test is by gaffke, whose proof is a preprint. Once it is scored, run:",
            command,
        ]
