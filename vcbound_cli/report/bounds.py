"""Reports of bounds: with a row for each case and method."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..bounds.catalogue import METHODS
from ..complexity import KINDS
from ..numerics.arrays import Array
from ..numerics.rounding import round_up
from ..solve.question import Question
from ..solve.ranking import best_rows
from ..solve.results import NOT_APPLICABLE, OK, POST_HOC, WEAK, Results, concatenate
from .base import Caveat, Report, Style, gathered
from .columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS, Column
from .rows import (
    CASE,
    COLUMNS,
    DETAILS,
    STANDARD,
    Curve,
    columns,
    input_columns,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ADAPTIVE = (
    "This holds only if no candidate was proposed or stopped by its score on these examples, as "
    "in a Bayesian search or with pruning."
)


class BoundReport(Report[Results]):
    best_is = "the tightest bound; to pick it after seeing r1 is a post-hoc choice"
    in_advance = "--tune-at R"  # What makes a post-hoc choice a-priori.
    shows_gain = True
    is_first_look = False  # One case, and no method was named.
    optional: Sequence[Column[Results]] = (COLUMNS["origin"],)
    logs: Collection[str] | None = None  # The inputs that are log-spaced, if that is known.

    def __init__(self, question: Question, extra: Sequence[Column[Results]] = ()) -> None:
        self.question, self.details = question, DETAILS
        self.curves: Sequence[Column[Results]] = [c for c in extra if isinstance(c, Curve)]
        self.curve_keys = [c.key for c in extra if isinstance(c, Curve)]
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
        curves = [x for x in page.passed.values() if x.dtype.kind == "f"]
        bound = round_up(np.concatenate([page.bound, *curves]), DEFAULT_DIGITS)
        case, r = (np.tile(column, 1 + len(curves)) for column in (page.case, page.r1))
        order = np.lexsort((bound, case))
        bound, case, r = bound[order], case[order], r[order]
        differ = (np.diff(bound) > 0) & (np.diff(case) == 0)
        for digits in range(MIN_TABLE_DIGITS, DEFAULT_DIGITS):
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

    def best(self, rows: Results) -> Array:
        """Each case's best row among those that were asked for."""
        asked = [
            name
            for name in set(rows.method.tolist())
            if self.question.competes(
                METHODS[name]._replace(target=rows.target[rows.method == name][0])
            )
        ]
        among = np.flatnonzero(np.isin(rows.method, asked) | (not asked))
        return among[best_rows(rows.take(among), self.cost(rows)[among], None)]

    def marked(self, rows: Results) -> Array:
        """The rows to point out: the selected model, or each case's best among several."""
        marks = rows.detail("selected") == 1
        if not np.diff(rows.case).all():
            marks[self.best(rows)] = True
            marks &= np.isin(rows.status, (OK, WEAK))
        return marks

    def caveats(
        self, columns: Sequence[Column[Results]], rows: Results
    ) -> Iterator[tuple[Column[Results], Caveat, Array | None]]:
        numbers = [c for c in columns if c.of in [a.of for a in (*self.answer, COLUMNS["bound"])]]
        names = [c for c in columns if c is COLUMNS["method"]] or numbers[-1:]
        outside = rows.status == NOT_APPLICABLE
        for column in names:
            yield column, Caveat.DERIVED, COLUMNS["origin"].of(rows) == "derived"
        for column in numbers[-1:]:
            yield column, Caveat.POST_HOC, (rows.choice == POST_HOC) & ~outside
            yield column, Caveat.NOT_APPLICABLE, outside

    def best_cells(
        self, columns: Sequence[Column[Results]], rows: Results, digits: int
    ) -> Iterator[tuple[Column[Results], Array]]:
        marks = self.marked(rows)
        for curve in (curve for curve in self.curves if curve in columns):
            beats = marks & (curve.of(rows) < rows.bound)
            marks &= ~beats
            yield curve, beats
        yield from ((column, marks) for column in self.answer if column in columns)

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
        from .first_look import first_look

        if self.is_first_look and style.terminal and style.header:
            return first_look(self, page, style)
        return long_table(self, page, style)

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from .bound_plot import plot_bounds

        plot_bounds(figure, concatenate(blocks), self.logs, self.curve_keys)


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
