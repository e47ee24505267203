"""Reports of plans."""

from __future__ import annotations

from collections.abc import Sequence
from operator import methodcaller
from typing import TYPE_CHECKING

from ..inputs.case import FIELDS, QUANTITIES
from ..numerics.arrays import Array
from ..solve.question import Question
from ..solve.results import Results, concatenate
from .base import Style
from .bounds import BoundReport
from .columns import Column
from .rows import (
    COLUMNS,
    STANDARD,
    columns,
    constant,
    given,
    is_about_pairs,
    pair_columns,
    percent,
    retitled,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PlanReport(BoundReport):
    best_is = "the best answer"
    shows_gain = False  # Each row is another case, at which Vapnik's bound may be far off.

    def __init__(
        self,
        question: Question,
        unknown: str,
        goal: str,
        varies: bool,
        extra: Sequence[Column[Results]],
    ) -> None:
        self.unknown, self.is_gap, self.goal = unknown, goal == "gap", given(goal, "goal")
        super().__init__(question, [self.goal, *extra] if varies else extra)
        title = (
            unknown if unknown in QUANTITIES else f"{unknown}_found"
        )  # Else it is more than a number.
        found = Column(title, "exact", methodcaller("detail", unknown))
        own = (
            pair_columns(question, self.columns[len(STANDARD) :])
            if is_about_pairs(question)
            else self.columns
        )
        self.columns = list(
            dict.fromkeys([*(found if c.title == unknown else c for c in own), found])
        )
        self.answer, self.in_heading = [found], [*self.in_heading, self.goal]
        self.references: list[Results] = []  # Drawn, but not printed.

    def sentence(self, claim: str, page: Results) -> str:
        goal = constant(self.goal, page)
        limit = f"r1 + {goal or 'goal'}" if self.is_gap else goal or "the goal"
        return f"{FIELDS[self.unknown].unknown} at which the {claim} is at most {limit}"

    def claims(self, rows: Results, digits: int) -> list[str]:
        from .prose import heading

        first, *facts = heading(self, rows)
        return [
            f"A plan, and no guarantee until the examples are drawn. {first}",
            *(f"{x}." for x in facts),
        ]

    def cost(self, page: Results) -> Array:
        return page.cost

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from .bound_plot import plot_plans

        plot_plans(figure, concatenate([*self.references, *blocks]), self.logs, self.unknown)


class PowerReport(PlanReport):
    """The plan of a hold-out test."""

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        asked = [self.goal, COLUMNS["true_risk"], COLUMNS["epsilon"], COLUMNS["capacity"]]
        found = retitled(
            N="examples", errors="errors allowed", power="chance to pass", bound="then proves"
        )
        return [*(column for column in asked if not constant(column, rows)), *found]

    def claims(self, rows: Results, digits: int) -> list[str]:
        goal, risk, epsilon = (
            constant(c, rows) for c in (self.goal, *columns("true_risk epsilon"))
        )
        return [
            f"The smallest test that shows a true error rate of at most {goal or 'the goal'}, with "
            f"{percent(epsilon) if epsilon else '1 - epsilon'} confidence, and that a model whose "
            f"true error rate is {risk or 'as shown'} is likely enough to pass."
        ]

    def notes(self, rows: Results) -> list[str]:
        return ["Use exactly this size: the chance to pass can dip for a slightly larger test."]

    def table(self, page: Results, style: Style) -> str:
        from .bound_table import plain_table

        return plain_table(self, page, style)
