"""The schema of rows of bounds. The writers, `sweep --input` and `verify` all use it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from operator import methodcaller

import numpy as np

from ..bounds.question import Question
from ..complexity import KINDS as COMPLEXITIES
from ..evidence.base import KINDS, Evidence
from ..evidence.holdout import MetricScore, Statements
from ..evidence.metrics import METRICS, in_units
from ..evidence.pair import Pairing
from ..inputs.case import QUANTITIES
from ..problem import evidence_kind
from .columns import CASE, COLUMNS, Column, Schema, columns, detail_column, input_columns
from .passed import Curve
from .results import Results

_DETAILS = columns("zeta level tune_at patterns candidates best_lambda lambdas contenders")
_VALUES = {"lower": "lower", "both": "lower bound"}
# In a stored row of any kind, vcbound computed the columns that have these titles.
RESULT_TITLES = (
    *("target", "bound", "lower", "vapnik", "gain", "status", "choice"),
    *("details", "goal", "selected", "epsilon_share"),
)
# Results that are not the evidence's, each with the input that a stored table must have beside it.
_RESULTS_OF_INPUTS = {"r1_bound": "draws"}


def column_of(evidence: type[Evidence], title: str) -> Column[Results]:
    """Return the column with this title in the rows of a kind of evidence."""
    if title in evidence.results or title not in COLUMNS:
        return detail_column(title, evidence.results.get(title, "exact"))
    return COLUMNS[title]


def own_titles(evidence: type[Evidence]) -> list[str]:
    """Return the titles that the rows of a kind of evidence have without being asked."""
    return f"{evidence.columns} {evidence.class_columns}".split()


class _EitherLimit(Column[Results]):
    """Each row's only limit, which is the lower in some rows and the upper in the others."""

    def __init__(self, lower: Column[Results], upper: Column[Results]) -> None:
        super().__init__("limit", "near", lambda rows: np.fmin(lower.of(rows), upper.of(rows)))
        self._sides = lower, upper

    def cells(self, rows: Results, digits: int, empty: str = "", *, pad: bool = False) -> list[str]:
        sides = (side.cells(rows, digits, pad=pad) for side in self._sides)
        return [lower or upper or empty for lower, upper in zip(*sides, strict=True)]


class RowSchema(Schema[Results]):
    """A row for each case and method: the evidence's columns, and the run's `extra` columns."""

    is_wide = False
    details: Sequence[Column[Results]] = _DETAILS
    optional: Sequence[Column[Results]] = columns("origin")

    def __init__(
        self, evidence: type[Evidence], question: Question, extra: Iterable[Column[Results]] = ()
    ) -> None:
        self.evidence, extra = evidence, list(extra)
        self.own_curves = [column for column in extra if isinstance(column, Curve)]
        # The columns that show those curves, each with the column of its cells below the floor.
        self.curves: dict[Column[Results], Column[Results]] = {
            curve: Column("", "exact", curve.is_below_floor) for curve in self.own_curves
        }
        # The columns that describe the case. A table says them once if all its rows agree.
        self.case = [*CASE, *input_columns(COMPLEXITIES)]
        has_class = any(method.needs != "unchosen" for method in question.methods)
        every = [
            *self._named(evidence.columns),
            *self._named("lower" if question.side else ""),
            *extra,
            *self._named(evidence.class_columns if has_class else ""),
            *self._named("epsilon_share" if question.claim else ""),
        ]
        every.sort(key=lambda column: column is COLUMNS["floor"])
        value = self._named(_VALUES.get(question.side or "", "bound"))
        super().__init__(list(dict.fromkeys(every)), value)

    def show_limits_of(self, rows: Results) -> None:
        """Let the format `value` print the limits that these rows have, in the metric's units."""
        sides = [column_of(self.evidence, title) for title in self.evidence.limits]
        complete = [side for side in sides if not np.isnan(side.of(rows)).any()]
        self.value = complete or [_EitherLimit(*sides)]

    def _named(self, titles: str) -> list[Column[Results]]:
        return [column_of(self.evidence, title) for title in titles.split()]


class PlanSchema(RowSchema):
    """The rows of a plan. Their value is the input `unknown`, which was solved for."""

    def __init__(
        self,
        evidence: type[Evidence],
        question: Question,
        extra: Iterable[Column[Results]],
        unknown: str,
        goal: Column[Results],
    ) -> None:
        super().__init__(evidence, question, extra)
        self.unknown, self.goal = unknown, goal
        # An input that is more than a number, such as an entropy with its kind, keeps its title.
        title = unknown if unknown in QUANTITIES else f"{unknown}_found"
        found = Column(title, "exact", methodcaller("detail", unknown))
        columns = (found if column.title == unknown else column for column in self.columns)
        self.columns, self.value = list(dict.fromkeys([*columns, found])), [found]
        self.case = [*self.case, goal]


class StoredSchema:
    """Which columns of a stored table vcbound computed. All the others are inputs or the user's.

    A result of one kind of evidence counts as ours only if the table also has the columns that are
    always written with it. So a user's own `verdict` stays theirs.
    """

    def __init__(self, evidence: type[Evidence], titles: Collection[str]) -> None:
        self.evidence = evidence
        self.results = {*RESULT_TITLES, *evidence.results}
        self.results |= {title for title, given in _RESULTS_OF_INPUTS.items() if given in titles}
        # There, `class` is a label and not a class of rules, and a row may be about no examples.
        is_by_class = issubclass(evidence, Pairing) and {"class", "metric"}.issubset(titles)
        self.is_holdout = issubclass(evidence, Statements) or is_by_class
        self.always_has_lower = "lower" in evidence.columns.split()

    def completed(self, rows: Results) -> Results:
        """Add to rows that were computed again the results that depend on their stored metric.

        Those results are blank where a row's method does not bound its metric.
        """
        if self.evidence is not MetricScore:
            return rows
        metrics = next(cells for title, cells in rows.passed.items() if title.lower() == "metric")
        pairs = zip(metrics.tolist(), rows.method.tolist(), strict=True)
        methods = {
            name: each.method for name, each in METRICS.items() if name not in ("loss", "score")
        }
        fits = [methods.get(name) == (used if used in METRICS else "") for name, used in pairs]
        units = in_units(metrics, rows.r1, rows.lower, rows.bound)
        return rows.noting({title: np.where(fits, x, np.nan) for title, x in units.items()})

    @classmethod
    def recognise(cls, titles: Collection[str], *, is_sure: bool = False) -> StoredSchema | None:
        """Return the schema of a table with these titles, or None if it is not an earlier answer.

        With `is_sure`, a table that lacks every kind's signature is judged by its inputs.
        """
        if is_sure or {"method", "bound"}.issubset(titles):
            kinds = [kind for kind in KINDS if kind.signature and kind.signature.issubset(titles)]
            if kinds:  # Of unrelated kinds the oldest, and then its most specific variant.
                family = [kind for kind in kinds if kind.signature >= kinds[0].signature]
                return cls(max(family, key=lambda kind: len(kind.signature)), titles)
        return cls(evidence_kind(titles), titles) if is_sure else None
