"""Plans: the value of one input at which a bound just meets a goal, method by method."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method
from ..complexity import KINDS
from ..errors import FieldError
from ..inputs.case import FIELDS, Inputs
from ..inputs.quantities import probability
from ..numerics.arrays import Array
from ..numerics.columns import take
from ..problem import EVIDENCE, check_fields, rivals
from .evaluate import assign, evaluate
from .inverter import Inverter
from .question import Question
from .ranking import keep_best, ranked
from .results import Results, merge_by_case
from .unknowns import inverter_for
from .workers import ALONE, Workers, can_travel

UNKNOWNS = [name for name, field in FIELDS.items() if field.unknown]


def _solve(unknown: str, name: str, inputs: Inputs) -> Array:
    return inverter_for(unknown)(unknown, METHODS[name], inputs).solve()


def _points(inverters: Sequence[Inverter], workers: Workers) -> list[Array]:
    """Each one's answer. The search over m takes as long as all else, so it runs beside them."""
    methods = [inverter.method for inverter in inverters]
    is_long = [method.meets is not None for method in methods]
    if not (
        workers.jobs > 1 and len(methods) > 3 and any(is_long) and all(map(can_travel, methods))
    ):
        return [inverter.solve() for inverter in inverters]
    queue = sorted(inverters, key=lambda inverter: inverter.method.meets is None)
    points = workers.each([partial(_solve, i.unknown, i.method.name, i.inputs) for i in queue])
    return [points[queue.index(inverter)] for inverter in inverters]


class Plan(NamedTuple):
    unknown: str
    question: Question
    workers: Workers = ALONE

    def _implied(self, given: Collection[str]) -> dict[str, str]:
        """What goes without saying: one rule, for methods of finite classes; and r1 = 0, where it
        has no bearing on the answer or must be so."""
        methods, given, implied = self.question.methods, {*given, self.unknown}, {}
        if all(method.needs == "finite" for method in methods) and not KINDS.keys() & given:
            implied["class_size"] = "1"
        has_gap = "gap" in given and "draws" not in given
        needless = (m.without_errors or (m.additive and has_gap) for m in methods)
        return implied | ({"r1": "0"} if all(needless) and not EVIDENCE.keys() & given else {})

    def narrowed(self, given: Collection[str]) -> Plan:
        """With a gap and no r1, a default list that is mostly of additive bounds keeps to those."""
        question = self.question
        additive = tuple(method for method in question.methods if method.additive)
        has_rate = EVIDENCE.keys() & {*given, self.unknown}
        if (
            question.named
            or has_rate
            or "gap" not in given
            or 2 * len(additive) <= len(question.methods)
        ):
            return self
        return self._replace(question=question._replace(methods=additive))

    def completed(self, inputs: Inputs) -> Inputs:
        size, implied = next(iter(inputs.values())).size, self._implied(inputs)
        return {**inputs, **{n: FIELDS[n].array([x]).repeat(size) for n, x in implied.items()}}

    def check(self, inputs: Inputs) -> None:
        self._assign(self.completed(inputs))

    def check_fields(self, given: Collection[str]) -> None:
        if self.unknown not in UNKNOWNS:
            raise FieldError("solve", self.unknown, f"must be one of {', '.join(UNKNOWNS)}")
        if inverter_for(self.unknown).keeps_input:
            if self.unknown not in given:
                raise FieldError(
                    self.unknown, None, "missing; to solve for it, give its kind alone"
                )
            given = set(given) - {self.unknown}
        for field in rivals(self.unknown, given):
            if field in given and self.unknown in rivals(field, [self.unknown]):
                raise FieldError(field, None, f"cannot be given when solving for {self.unknown}")
        if "target" in given and "gap" in given:
            raise FieldError("target", None, "give either this or {gap}, and not both")
        if "target" not in given and "gap" not in given:
            raise FieldError("target", None, "missing; give the goal with this, or with {gap}")
        if "power" in given and "true_risk" not in given:
            raise FieldError("power", None, "applies only with {true_risk}")
        check_fields([*given, *self._implied(given), self.unknown])
        self.question.check_parameters({*given, self.unknown})

    def _assign(self, inputs: Inputs) -> list[tuple[Method, Array]]:
        """Each method with the cases that it will solve. Raises if a case is bad input."""
        question = self.question._replace(guests=())  # Whether one joins shows only at its answer.
        for method in question.methods:
            method.plan_guard(inputs, self.unknown)
        if self.unknown == "N" and "m" in inputs:
            able = tuple(method for method in question.methods if method.shadow in (None, "size"))
            if question.named and able != question.methods:
                raise FieldError("m", None, "is no multiple of every N; give {k} instead")
            question = question._replace(methods=able)
        if "target" in inputs and TARGETS[question.methods[0].target].least == 0:
            probability("target").check(inputs["target"])
        inverters = [inverter_for(self.unknown)(self.unknown, m, inputs) for m in question.methods]
        probe = np.max([inverter.probe() for inverter in inverters], axis=0)
        return assign(question, inverters[0].problem(np.arange(probe.size), probe))

    def solve(self, inputs: Inputs) -> tuple[Results | None, dict[int, str]]:
        """The rows of the cases found, best first for each goal, and why each other was missed.

        A method of a default list that falls short is a miss only where all of them do.
        """
        question, parts, reached = self.question, [], set()
        misses: dict[int, str] = {}
        work, kind = self._assign(inputs := self.completed(inputs)), inverter_for(self.unknown)
        inverters = [kind(self.unknown, method, take(inputs, rows)) for method, rows in work]
        points = _points(inverters, self.workers)
        for (method, rows), inverter, x in zip(work, inverters, points, strict=True):
            found, missed = np.flatnonzero(x >= 0), np.flatnonzero(x < 0)
            if method.joins and method.name in question.guests:
                missed = missed[:0]
                if found.size:
                    joins = method.joins(inverter.problem(found, x[found]))
                    found = found[np.broadcast_to(joins, found.shape)]
            if found.size:
                part = evaluate(Question((method,)), inverter.problem(found, x[found]))
                value = part.r1 if self.unknown == "r1" else inverter.value(x[found])
                sign = 1.0 if FIELDS[self.unknown].seeks_least else -1.0
                part = part.replace(case=rows[found], cost=sign * value)
                parts.append(part.noting({self.unknown: value}))
                if not question.named and question.target in (None, method.target):
                    reached.update(rows[found].tolist())
            if missed.size:
                misses = (
                    dict(zip(rows[missed].tolist(), inverter.reasons(missed), strict=True)) | misses
                )
        failures = {case: misses[case] for case in sorted(misses.keys() - reached)}
        if not parts:
            return None, failures
        table = merge_by_case(parts)
        return keep_best(table) if question.best else ranked(question, table), failures
