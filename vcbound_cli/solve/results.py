"""The rows of an answer, held as columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..bounds.method import Method
from ..numerics.arrays import Array
from ..numerics.columns import Rowwise, blank, same, stack
from ..problem import Problem

OK, WEAK, VACUOUS, NOT_APPLICABLE = "ok", "weak", "vacuous", "not-applicable"
A_PRIORI, POST_HOC = "a-priori", "post-hoc"


class Results(Rowwise):
    """A row for each case and method. Bounds are safe, but not yet rounded to some digits."""

    method: Array
    target: Array
    bound: Array
    lower: Array
    status: Array
    choice: Array
    cost: Array  # What a choice among the rows minimises.

    def __init__(self, problem: Problem, vapnik: Array | None = None) -> None:
        """What all rows of each case share."""
        size, h = len(problem), problem.complexity.h
        self.case, self._place, self._problem = (
            np.arange(size),
            np.arange(size),
            same(problem, size),
        )
        self.N, self.epsilon, self.r1 = problem.N.astype(np.int64), problem.epsilon, problem.r
        self.h = blank(np.int64, size) if h is None else h.astype(np.int64)
        self.capacity = problem.complexity.spell(size)
        self.vapnik = blank(float, size) if vapnik is None else vapnik
        self.details: dict[str, Array] = {}  # The constants used, and whatever else a run reports.
        self.given: dict[str, Array] = {}  # The inputs as they were given, by field.
        self.passed: dict[str, Array] = {}  # The user's own columns, by title.

    def __len__(self) -> int:
        return self.case.size

    def answered(self, method: Method, bound: Array, lower: Array, status: Array) -> Results:
        rows, size = self.replace(), len(self)
        rows.method, rows.target = same(method.name, size), same(method.target, size)
        rows.bound, rows.lower, rows.status, rows.choice = (
            bound,
            lower,
            status,
            same(A_PRIORI, size),
        )
        rows.cost = rows.width
        return rows

    def noting(self, details: Mapping[str, Array]) -> Results:
        return self.replace(details={**self.details, **details})

    def emptied(self, empty: Array) -> Results:
        """Those rows, answered for one wrong example, as statements about no examples at all."""
        if not empty.any():
            return self
        rows = self.take(np.arange(len(self)))
        rows.N[empty], rows.r1[empty], rows.vapnik[empty], rows.status[empty] = (
            0,
            np.nan,
            np.nan,
            VACUOUS,
        )
        rows.lower[empty] *= 0
        rows.input("errors")[empty] = 0
        return rows

    def detail(self, name: str, dtype: type = float) -> Array:
        return self.details[name] if name in self.details else blank(dtype, len(self))

    def input(self, field: str) -> Array:
        return self.given[field] if field in self.given else blank(float, len(self))

    def is_fixed(self, parameter: str) -> Array:
        return np.array([parameter in problem.fixed for problem in self._problem])

    def problems(self) -> list[Problem]:
        """The batches that the rows come from."""
        return list(dict.fromkeys(self._problem.tolist()))

    def problem(self, row: int) -> Problem:
        """The case that a row answers."""
        problem: Problem = self._problem[row]
        return problem.take(self._place[row : row + 1])

    @property
    def cautions(self) -> list[str]:
        """What the methods want said in any format."""
        return list(filter(None, dict.fromkeys(self.details.get("caution", ()))))

    @property
    def width(self) -> Array:
        """The bound, less the lower bound where there is one."""
        return np.nan_to_num(self.bound, nan=1.0) - np.nan_to_num(self.lower)

    @property
    def gain(self) -> Array:
        """The share of Vapnik's margin that the bound removes."""
        margin = self.vapnik - self.r1
        return (self.vapnik - self.bound) / np.where(margin > 0, margin, np.nan)


def concatenate(parts: Sequence[Results]) -> Results:
    if len(parts) == 1:
        return parts[0]
    sizes, whole = list(map(len, parts)), parts[0].replace()
    for name, value in vars(parts[0]).items():
        columns = [vars(part)[name] for part in parts]
        vars(whole)[name] = (
            stack(columns, sizes) if isinstance(value, dict) else np.concatenate(columns)
        )
    return whole


def merge_by_case(parts: Sequence[Results]) -> Results:
    """Parts that are each in order of case, as one. Within a case the parts keep their order."""
    rows = concatenate(parts)
    return rows if len(parts) == 1 else rows.take(np.argsort(rows.case, kind="stable"))
