"""Plans: the least N or epsilon, or the largest h or r1, that meets a goal, method by method."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, require
from ..numerics.arrays import Array
from .answer import answer, assign
from .cases import GOALS, Inputs, check_fields, rivals
from .inverter import Inverter
from .method import Method
from .question import Question
from .ranking import keep_best
from .rows import Rows, concatenate, length, take, with_inputs

UNKNOWNS = ("N", "h", "epsilon", "r1")


class Plan(NamedTuple):
    solve: str
    question: Question
    growth: str | None = None
    rule_class: str | None = None

    def check_fields(self, given: Collection[str]) -> None:
        given = [*given, "rule_class"] if self.rule_class is not None else given
        if self.solve not in UNKNOWNS:
            raise FieldError("solve", self.solve, f"must be one of {', '.join(UNKNOWNS)}")
        for field in rivals(self.solve):
            if field in given:
                raise FieldError(field, None, f"cannot be given when solving for {self.solve}")
        if all(goal in given for goal in GOALS):
            raise FieldError("target", None, "give either this or {gap}, and not both")
        if not any(goal in given for goal in GOALS):
            raise FieldError("target", None, "missing; give the goal with this, or with {gap}")
        check_fields([*given, self.solve], self.growth)
        self.question.check_parameters(given)


class Miss(NamedTuple):
    """A goal that one method cannot reach."""

    case: int
    reason: str


def assign_plan(plan: Plan, inputs: Inputs) -> list[tuple[Method, Array]]:
    """Each method with the cases that it will solve. Raises if a case is bad input."""
    if "alpha" in inputs:
        rule = "must be at most 1 in a plan, so that it is valid at every step"
        require(inputs["alpha"] <= 1, "alpha", inputs["alpha"], rule)
    question = plan.question
    if plan.solve == "N" and "level" in inputs:
        raise FieldError("level", None, "cannot be fixed when solving for N")
    if plan.solve == "N" and "m" in inputs:
        able = tuple(method for method in question.methods if method.shadow in (None, "size"))
        if question.named and able != question.methods:
            raise FieldError("m", None, "is no multiple of every N; give {k} instead")
        question = question._replace(methods=able)
    # Whether a method applies is the same all along the scale, so any point will do.
    inverter = Inverter(plan, question.methods[0], inputs)
    easiest, hardest = inverter.ends()
    probe = np.maximum(hardest, 3) if plan.solve == "N" else easiest
    return assign(question, inverter.cases(np.arange(inverter.size), probe))


def solve(plan: Plan, inputs: Inputs) -> tuple[Rows | None, list[Miss]]:
    """The rows of the cases found, best first for each goal, and the goals that were missed.

    A method of a default list that falls short is a miss only where all of them do.
    """
    question, parts = plan.question, []
    misses: dict[int, Miss] = {}
    reached = np.zeros(length(inputs), bool)
    for method, rows in assign_plan(plan, inputs):
        inverter = Inverter(plan, method, take(inputs, rows))
        x = inverter.solve()
        found, missed = np.flatnonzero(x >= 0), np.flatnonzero(x < 0)
        if found.size:
            part = answer(Question((method,), named=True), inverter.cases(found, x[found]))
            part["case"] = rows[found]
            part["merit"] = part[plan.solve] * (1.0 if plan.solve in ("N", "epsilon") else -1.0)
            parts.append(with_inputs(part, inputs))
            reached[rows[found]] |= question.target in (None, method.target)
        if missed.size:
            for row, reason in zip(rows[missed].tolist(), inverter.reasons(missed), strict=True):
                misses.setdefault(row, Miss(row, reason))
    failures = [miss for row, miss in sorted(misses.items()) if question.named or not reached[row]]
    if not parts:
        return None, failures
    table = concatenate(parts)
    if question.best:
        return keep_best(table), failures
    keys = () if question.named else (table["merit"], table["target"] != question.target)
    return take(table, np.lexsort((*keys, table["case"]))), failures
