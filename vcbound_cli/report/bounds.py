"""Reports of bounds: a row for each case and method, or for each case, or for each plan."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import methodcaller
from typing import TYPE_CHECKING

import numpy as np

from ..bounds.method import TEST_ERROR
from ..complexity import KINDS
from ..inputs.case import FIELDS, QUANTITIES
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..numerics.rounding import round_up
from ..solve.question import Question
from ..solve.results import Results, concatenate
from .base import Report, Style, gathered
from .columns import DEFAULT_DIGITS, LEAST_TABLE_DIGITS, Column
from .rows import (
    CASE,
    COLUMNS,
    DETAILS,
    STANDARD,
    columns,
    constant,
    given,
    input_columns,
    is_about_pairs,
    pair_columns,
    percent,
    retitled,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ADAPTIVE = (
    "This holds only if no candidate was proposed or stopped by its score on these examples, as "
    "in a Bayesian search or with pruning."
)
_SUFFIXES = {"bound": "", "lower": "_lower"}


class BoundReport(Report[Results]):
    best_is = "the tightest bound; to pick it after seeing r1 is a post-hoc choice"
    in_advance = "--tune-at R"  # What makes a post-hoc choice a-priori.
    logs: Collection[str] | None = None  # The inputs that are log-spaced, if that is known.

    def __init__(self, question: Question, extra: Sequence[Column[Results]] = ()) -> None:
        self.question, self.details = question, DETAILS
        self.columns = list(
            dict.fromkeys([*STANDARD, *columns("lower" if question.side else ""), *extra])
        )
        self.answer = columns(
            {"lower": "lower", "both": "lower bound"}.get(question.side or "", "bound")
        )
        self.in_heading = [
            *CASE,
            *input_columns(KINDS, ["given"]),
        ]  # Said once above a table, where all rows agree.

    def pages(self, blocks: Iterable[Results]) -> Iterator[Results]:
        return gathered(blocks, len, concatenate)

    def digits(self, page: Results) -> int:
        """The fewest that tell each case's bounds from each other and show their margins."""
        bound = round_up(page.bound, DEFAULT_DIGITS)
        order = np.lexsort((bound, page.case))
        bound, case, r = bound[order], page.case[order], page.r1[order]
        differ = (np.diff(bound) > 0) & (np.diff(case) == 0)
        for digits in range(LEAST_TABLE_DIGITS, DEFAULT_DIGITS):
            shown = round_up(bound, digits)
            blurred = (bound > r) & (shown - bound > (bound - r) / 10)
            if not (blurred.any() or (np.diff(shown) == 0)[differ].any()):
                return digits
        return DEFAULT_DIGITS

    def sentence(self, claim: str, page: Results) -> str:
        """The start of a heading, around such words as `upper bound on the true risk`."""
        return claim[0].upper() + claim[1:]

    def cost(self, page: Results) -> Array:
        """What the row that a table points out has least of."""
        return page.width

    def claims(self, rows: Results, digits: int) -> list[str]:
        """What the rows prove, in sentences."""
        from .prose import answer, heading

        first, *facts = heading(self, rows)
        first = answer(self, rows, digits) if (rows.case == rows.case[0]).all() else first
        return [first, *(f"{fact}." for fact in facts)]

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        """Those that a reader of a certificate needs."""
        return [
            c for c in self.columns if c.title not in ("vapnik", "gain") and any(c.cells(rows, 1))
        ]

    def assumptions(self, rows: Results) -> list[str]:
        return list(dict.fromkeys(problem.complexity.assumption for problem in rows.problems()))

    def notes(self, rows: Results) -> list[str]:
        from .prose import notes

        return notes(self, rows)

    def certificate(self, blocks: Iterable[Results], style: Style) -> Iterator[str]:
        from .certificate import certificate

        return certificate(self, blocks, style)

    def table(self, page: Results, style: Style) -> str:
        from .bound_table import long_table

        return long_table(self, page, style)

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from .bound_plot import plot_bounds

        plot_bounds(figure, concatenate(blocks), self.logs)


class ContestReport(BoundReport):
    """The rules come from a file, so nothing can be tuned ahead."""

    in_advance = "Naming one --method"

    def __init__(self, rows: Results) -> None:
        super().__init__(Question((), target=rows.target[0]), columns("rule competitors"))
        self.were_scored = "candidates" in rows.details

    def assumptions(self, rows: Results) -> list[str]:
        return (
            [*super().assumptions(rows), ADAPTIVE]
            if self.were_scored
            else super().assumptions(rows)
        )

    def notes(self, rows: Results) -> list[str]:
        return [*super().notes(rows), ADAPTIVE] if self.were_scored else super().notes(rows)


class PlanReport(BoundReport):
    best_is = "the best answer"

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


def _starts(rows: Results) -> Array:
    return np.diff(rows.case, prepend=-1) != 0


def _of_case(column: Column[Results]) -> Column[Results]:
    return Column(
        column.title, column.kind, lambda rows: column.of(rows)[_starts(rows)], column.is_key
    )


def _of_method(name: str, title: str, value: Column[Results]) -> Column[Results]:
    def of(rows: Results) -> Array:
        place, own, values = np.cumsum(_starts(rows)) - 1, rows.method == name, value.of(rows)
        column = blank(values.dtype, place[-1] + 1)
        column[place[own]] = values[own]
        return column

    return Column(title, value.kind, of)


class WideReport(BoundReport):
    """The case, the parameters that were fixed, and a column for each method."""

    def __init__(
        self,
        question: Question,
        fixed: Collection[str],
        extra: Sequence[Column[Results]],
        sized: bool,
    ) -> None:
        """Unless the test set is `sized`, each method speaks of a test set of its own."""
        super().__init__(question)
        self.in_heading, self.details = list(map(_of_case, CASE)), ()
        bounds, sizes = [], []
        for method in question.methods:
            for side in self.answer if method.lower or question.side in (None, "upper") else ():
                bounds.append(_of_method(method.name, method.name + _SUFFIXES[side.title], side))
            if method.target == TEST_ERROR and not sized:
                sizes.append(_of_method(method.name, f"{method.name}_k", COLUMNS["k"]))
        held = [_of_case(given(name)) for name in FIELDS if name in fixed]
        self.columns = [*self.in_heading, *held, *bounds, *map(_of_case, extra), *sizes]

    def table(self, page: Results, style: Style) -> str:
        from .bound_table import wide_table

        return wide_table(self, page, style)
