"""The schemas of long and wide rows of bounds, which the writers, `sweep` and `verify` share."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from operator import methodcaller

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method
from ..bounds.question import Question
from ..complexity import KINDS as COMPLEXITIES
from ..complexity.base import exact_texts
from ..evidence.base import KINDS, ErrorCount, Evidence
from ..evidence.metrics import METRICS, in_units
from ..evidence.test_sets import MetricScore, Pairing, Statements
from ..inputs.case import FIELDS, QUANTITIES
from ..numerics.arrays import Array
from ..numerics.columns import blank, is_blank
from ..problem import evidence_kind
from .columns import (
    CASE,
    COLUMNS,
    Column,
    Schema,
    columns,
    detail_column,
    input_column,
    input_columns,
)
from .results import Results

AS_TYPED = "\0"  # Before a curve's title, this gives the key of its cells as they were typed.


class Curve(Column[Results]):
    """A user's own bound, which is rounded like ours. `key` is its title in the user's file."""

    def __init__(self, title: str, key: str) -> None:
        super().__init__(title, "up", lambda rows: rows.passed[key])
        self.key = key

    def is_below_floor(self, rows: Results) -> Array:
        """Return which cells lie below the floor even with one unit added to their last digit."""
        values = self.of(rows)
        is_below = values < rows.floor
        for i in np.flatnonzero(is_below).tolist():
            digits = re.sub(r"[eE].*|[^0-9]", "", rows.passed[AS_TYPED + self.key][i])
            unit = values[i] / float(digits) if values[i] else 10.0 ** (1 - len(digits))
            is_below[i] = values[i] + unit < rows.floor[i]
        return is_below


def passed_columns(
    titles: Iterable[str], ours: Iterable[str], curves: Collection[str], fields: Mapping[str, str]
) -> list[Column[Results]]:
    """Return a column for each of the user's `titles`, renamed if it is one of `ours`.

    `fields` maps a title to the input that its column gives in some rows. Those rows show the
    number that was used.
    """

    def column(key: str) -> Column[Results]:
        title, field = key, fields.get(key, "")
        while title in taken or title.lower() in taken:
            title = f"input_{title}"
        taken.add(title)
        if key in curves:
            return Curve(title, key)
        if field not in QUANTITIES:
            return Column(title, "text", lambda rows: rows.passed[key])

        def of(rows: Results) -> Array:
            used = rows.input(field)
            return np.where(is_blank(used), rows.passed[key], exact_texts(used))

        sometimes_input = Column(title, "text", of)
        sometimes_input.numbers = lambda rows: ~is_blank(rows.input(field))
        return sometimes_input

    taken = set(ours)
    return list(map(column, titles))


_VALUES = {"lower": "lower", "both": "lower bound"}
# In a stored row of any kind, vcbound computed the columns that have these titles.
RESULT_TITLES = (
    *("target", "bound", "lower", "vapnik", "gain", "status", "choice"),
    *("details", "goal", "selected", "epsilon_share"),
)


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
    details = columns("zeta level tune_at patterns candidates best_lambda lambdas contenders")
    optional = columns("origin")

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
        before = evidence.columns.split() + (["lower"] if question.side else [])
        after = evidence.class_columns.split() if has_class else []
        if question.claim:
            after.append("epsilon_share")
        named = partial(column_of, evidence)
        every = dict.fromkeys([*map(named, before), *extra, *map(named, after)])
        value = [named(title) for title in _VALUES.get(question.side or "", "bound").split()]
        super().__init__(sorted(every, key=lambda column: column is COLUMNS["floor"]), value)

    def below_floor(self, rows: Results) -> dict[Column[Results], Array]:
        """Return which cells of each column of a user's curve lie below the floor."""
        return {curve: is_below.of(rows) for curve, is_below in self.curves.items()}

    def show_limits_of(self, rows: Results) -> None:
        """Let the format `value` print the limits that these rows have, in the metric's units."""
        sides = [column_of(self.evidence, title) for title in self.evidence.limits]
        complete = [side for side in sides if not np.isnan(side.of(rows)).any()]
        self.value = complete or [_EitherLimit(*sides)]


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
        if "draws" in titles:
            self.results.add("r1_bound")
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
        methods = {name: METRICS[name].method for name in METRICS.keys() - {"loss", "score"}}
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


# What follows a method's name in the title of each of its columns.
SUFFIXES = {"bound": "", "lower": "_lower", "k": "_k"}


def method_titles() -> dict[str, tuple[str, str]]:
    """Map each title that a stored wide table can have to its method and its long column.

    A method named like a metric would be taken for it, and has no title: a user's `auc` is theirs.
    """
    return {
        name + suffix: (name, column)
        for name, method in METHODS.items()
        if method.form_for(ErrorCount).evidence is ErrorCount and name not in METRICS
        for column, suffix in SUFFIXES.items()
    }


def _starts_case(rows: Results) -> Array:
    return np.diff(rows.case, prepend=-1) != 0


def by_case(rows: Results, method: str, values: Array) -> Array:
    """Return one method's values with an entry for each case, blank where it has no row."""
    place, own = np.cumsum(_starts_case(rows)) - 1, rows.method == method
    column = blank(values.dtype, place[-1] + 1)
    column[place[own]] = values[own]
    return column


def _case_column(column: Column[Results]) -> Column[Results]:
    title, kind, is_key = column.title, column.kind, column.is_key
    return Column(title, kind, lambda rows: column.of(rows)[_starts_case(rows)], is_key)


class MethodColumn(Column[Results]):
    """One method's part of a long column."""

    def __init__(self, method: Method, column: Column[Results]) -> None:
        self.method, name = method, method.name
        title = name + SUFFIXES[column.title]
        super().__init__(title, column.kind, lambda rows: by_case(rows, name, column.of(rows)))


class WideSchema(RowSchema):
    """The case, the parameters that were `fixed`, the methods, and the user's own columns."""

    is_wide = True

    def __init__(
        self,
        question: Question,
        fixed: Collection[str],
        extra: Sequence[Column[Results]],
        has_test_size: bool,
    ) -> None:
        """Without `has_test_size`, each method speaks of a test set of its own, and shows its k."""
        super().__init__(ErrorCount, question, extra)
        self.details = self.optional = []
        self.case = list(map(_case_column, CASE))
        self.bounds = [
            MethodColumn(method, side)
            for method in question.methods
            if method.lower or question.side in (None, "upper")
            for side in self.value
        ]
        sizes = [
            MethodColumn(method, COLUMNS["k"])
            for method in question.methods
            if TARGETS[method.target].is_on_test_set and not has_test_size
        ]
        held = [_case_column(input_column(name)) for name in FIELDS if name in fixed]
        users = {column: _case_column(column) for column in extra}
        self.curves = {users[curve]: _case_column(below) for curve, below in self.curves.items()}
        floor = _case_column(Column("floor", "down", lambda rows: rows.floor))
        floors = [floor] if users.pop(COLUMNS["floor"], None) else []
        self.columns = [*self.case, *held, *self.bounds, *users.values(), *sizes, *floors]
