"""The rows of bounds that answer some cases, held as columns, and the picks among them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method
from ..bounds.question import Question
from ..complexity.kinds import VCDimension
from ..complexity.named import NamedClass
from ..numerics.arrays import Array, argmin_by_group
from ..numerics.columns import Rowwise, blank, constant_column, stack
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
        """Start a row for each case, with the columns that do not depend on the method."""
        size, h = len(problem), problem.complexity.h
        self.case = np.arange(size)  # The number of each row's case in its source.
        # The `Problem` that each row answers, and the row's case within that problem.
        self.batch, self._place = constant_column(problem, size), np.arange(size)
        self.N, self.epsilon, self.r1 = problem.N.astype(np.int64), problem.epsilon, problem.r
        self.h = blank(np.int64, size) if h is None else h.astype(np.int64)
        self.capacity = problem.complexity.spell(size)
        self.vapnik = blank(float, size) if vapnik is None else vapnik
        self.floor = blank(float, size)  # It stays blank unless a run asks for it.
        self.details: dict[str, Array] = {}  # The constants used, and whatever else a run reports.
        self.given: dict[str, Array] = {}  # The inputs as they were given, by field.
        self.passed: dict[str, Array] = {}  # The user's own columns, by title.

    def __len__(self) -> int:
        return self.case.size

    def answered(self, method: Method, bound: Array, lower: Array, status: Array) -> Results:
        """Return these rows with one method's limits filled in."""
        rows, size = self.replace(), len(self)
        rows.method = constant_column(method.name, size)
        rows.target = constant_column(method.target, size)
        rows.bound, rows.lower, rows.status = bound, lower, status
        if method.by_name_only:
            rows.vapnik = blank(float, size)
        rows.choice, rows.cost = constant_column(A_PRIORI, size), rows.width
        return rows

    def noting(self, details: Mapping[str, Array]) -> Results:
        """Return these rows with more details."""
        return self.replace(details={**self.details, **details})

    def emptied(self, empty: Array) -> Results:
        """Turn the `empty` rows into statements about no examples.

        They were computed for one wrong example, which gives the same bound: 1.
        """
        if not empty.any():
            return self
        rows = self.take(np.arange(len(self)))
        rows.N[empty], rows.status[empty] = 0, VACUOUS
        rows.r1[empty] = rows.vapnik[empty] = np.nan
        least = [TARGETS[target].least for target in rows.target[empty]]
        rows.lower[empty] = 0 * rows.lower[empty] + least  # A blank limit stays blank.
        rows.bound[empty] = 0 * rows.bound[empty] + 1
        rows.input("errors")[empty] = 0
        return rows

    def detail(self, name: str, dtype: type = float) -> Array:
        return self.details[name] if name in self.details else blank(dtype, len(self))

    def input(self, field: str) -> Array:
        return self.given[field] if field in self.given else blank(float, len(self))

    def is_fixed(self, parameter: str) -> Array:
        return np.array([parameter in problem.fixed for problem in self.batch])

    def problems(self) -> list[Problem]:
        """Return the batches that the rows come from."""
        return list(dict.fromkeys(self.batch.tolist()))

    def problem(self, row: int) -> Problem:
        """Return the case that a row answers."""
        problem: Problem = self.batch[row]
        return problem.take(self._place[row : row + 1])

    def for_each_case(self, answer: Callable[[Problem], Results]) -> Results:
        """Return other rows for the same cases: those that `answer` gives for their problems."""
        parts = []
        for problem in self.problems():
            own = np.flatnonzero(self.batch == problem)
            own = own[np.diff(self.case[own], prepend=-1) != 0]
            rows = answer(problem.take(self._place[own]))
            same = vars(self.take(own[rows.case]))
            parts.append(rows.replace(**{x: same[x] for x in ("case", "given", "passed", "floor")}))
        return merge_by_case(parts)

    @property
    def cautions(self) -> list[str]:
        """The sentences that the methods want printed with their rows, in any format."""
        return list(filter(None, dict.fromkeys(self.details.get("caution", ()))))

    @property
    def compares_methods(self) -> bool:
        """Whether some case has several rows."""
        return not np.diff(self.case).all()

    @property
    def has_two_classes(self) -> bool:
        """Whether the rules are known to choose between two labels."""
        kinds = (problem.complexity for problem in self.problems())
        return all(
            isinstance(kind, VCDimension | NamedClass) and kind.classes == 2 for kind in kinds
        )

    @property
    def width(self) -> Array:
        """The bound, minus the lower bound where there is one."""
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
    """Join parts that are each sorted by case. Within a case, the parts keep their order."""
    rows = concatenate(parts)
    return rows if len(parts) == 1 else rows.take(np.argsort(rows.case, kind="stable"))


def keep_best(rows: Results, *, post_hoc: Array | bool = True) -> Results:
    """Return the row of least cost for each case and target.

    `post_hoc` says, for all rows or for each, whether a pick among several looks at the data.
    """
    present = sorted(set(rows.target.tolist()), key=list(TARGETS).index)
    group = len(present) * rows.case + sum(i * (rows.target == t) for i, t in enumerate(present))
    best = argmin_by_group(group, rows.cost)
    kept = rows.take(best)
    was_picked = np.unique(group, return_counts=True)[1] > 1
    kept.choice[was_picked & np.broadcast_to(post_hoc, group.shape)[best]] = POST_HOC
    return kept


def ranked(question: Question, rows: Results) -> Results:
    """Sort a default list: the best row first, references last. Named methods keep their order."""
    if question.named:
        return rows
    return rows.take(np.lexsort((rows.cost, rows.target != question.target, rows.case)))


def best_published(rows: Results, target: str) -> tuple[Results, Results]:
    """Return each case's best row by Catoni, and its best by anyone else but Vapnik.

    Where no method of a group answers a case, its bound is NaN.
    """

    def best_of(names: list[str]) -> Results:
        competes = np.isin(rows.method, names) & (rows.target == target)
        bounds = np.where(competes, rows.bound, np.nan)
        return rows.replace(bound=bounds).take(argmin_by_group(rows.case, bounds))

    published = [name for name, method in METHODS.items() if method.origin == "published"]
    his = [name for name in published if name.startswith("catoni-")]
    return best_of(his), best_of([name for name in published if name not in [*his, "vapnik"]])
