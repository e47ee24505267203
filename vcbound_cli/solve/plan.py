"""Plans: the value of one input at which a bound just meets a goal, method by method.

The claim in the form of one method, so that a plan can solve for it like any bound.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method, Outcome, Requirement, Scope, Tuning
from ..bounds.question import Question, joins
from ..complexity import KINDS
from ..errors import FieldError
from ..evidence.base import BY_INPUT
from ..inputs.case import FIELDS, UNKNOWNS, Inputs
from ..inputs.quantities import probability
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from ..problem import alternatives, check_fields
from ..rows.ranking import keep_best, ranked
from ..rows.results import Results, merge_by_case
from .evaluate import assign, evaluate
from .inverter import Inverter, inverter_for
from .ties import with_ties_settled
from .workers import ALONE, Workers, is_in_catalogue


class _AllRequirements(Requirement):
    def __init__(self, methods: Sequence[Method]) -> None:
        self.methods = methods

    def plan_range(self, inputs: Inputs, unknown: str) -> tuple[Real, Real]:
        ranges = (method.scope.requirement.plan_range(inputs, unknown) for method in self.methods)
        lows, highs = zip(*ranges, strict=True)
        return reduce(np.maximum, lows), reduce(np.minimum, highs)


def claim_as_method(question: Question, inputs: Inputs) -> Method:
    """Return a method whose bound is the claim of a question that has one target."""
    methods = question.methods
    if len(methods) == 1 and not methods[0].parameters:
        return methods[0]  # There is nothing to choose or to tune.
    # Every named method must answer, but of a default list any one will do.
    lowest, highest = (max, min) if question.named else (min, max)
    keeps_size = "m" in inputs and any(method.tuning.shadow == "size" for method in methods)
    return replace(
        methods[0],
        name="the claim",
        compute=lambda problem: Outcome(evaluate(question, problem).bound),
        scope=Scope(
            min_samples=lowest(method.scope.min_samples for method in methods),
            max_samples=highest(method.scope.max_samples for method in methods),
            requirement=_AllRequirements(methods),
        ),
        tuning=Tuning(shadow="size" if keeps_size else None),
        counts_errors=any(method.counts_errors for method in methods),
        monotone=False,  # It jumps where the contenders change.
    )


def _solve(unknown: str, name: str, inputs: Inputs) -> Array:
    return inverter_for(unknown)(unknown, METHODS[name], inputs).solve()


def _points(inverters: Sequence[Inverter], workers: Workers) -> list[Array]:
    """Return each inverter's answer.

    The search over m takes as long as all the other methods together, so it runs beside them. In
    one process, the slowest plans of benchmarks/run.py miss their target.
    """
    methods = [inverter.method for inverter in inverters]
    is_worth_sharing = len(methods) > 3 and any(method.tuning.meets for method in methods)
    if not (workers.jobs > 1 and is_worth_sharing and all(map(is_in_catalogue, methods))):
        return [inverter.solve() for inverter in inverters]
    queue = sorted(inverters, key=lambda inverter: inverter.method.tuning.meets is None)
    points = workers.each([partial(_solve, i.unknown, i.method.name, i.inputs) for i in queue])
    return [points[queue.index(inverter)] for inverter in inverters]


class Plan(NamedTuple):
    """A question, and the input that each of its methods is to be solved for."""

    unknown: str
    question: Question
    workers: Workers = ALONE

    def _implied(self, given: Collection[str]) -> dict[str, str]:
        """Return the inputs that the user may leave out: a class of one rule, for methods of finite
        classes; and r1 = 0, where r1 does not change the answer or the theorems demand 0."""
        methods, given, implied = self.question.methods, {*given, self.unknown}, {}
        if all(method.scope.needs == "finite" for method in methods) and not KINDS.keys() & given:
            implied["class_size"] = "1"
        has_gap = "gap" in given and "draws" not in given
        needless = (m.scope.without_errors or (m.additive and has_gap) for m in methods)
        return implied | ({"r1": "0"} if all(needless) and not BY_INPUT.keys() & given else {})

    def narrowed(self, given: Collection[str]) -> Plan:
        """With a gap and no r1, keep only the additive bounds of a list that is mostly additive."""
        question = self.question
        additive = tuple(method for method in question.methods if method.additive)
        has_rate = BY_INPUT.keys() & {*given, self.unknown}
        if (
            question.named
            or has_rate
            or "gap" not in given
            or 2 * len(additive) <= len(question.methods)
        ):
            return self
        return self._replace(question=question._replace(methods=additive))

    def completed(self, inputs: Inputs) -> Inputs:
        """Return the inputs, with the implied ones added."""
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
        for field in alternatives(self.unknown, given):
            if field in given and self.unknown in alternatives(field, [self.unknown]):
                raise FieldError(field, None, f"cannot be given when solving for {self.unknown}")
        if "target" in given and "gap" in given:
            raise FieldError("target", None, "give either this or {gap}, and not both")
        if "target" not in given and "gap" not in given:
            raise FieldError("target", None, "missing; give the goal with this, or with {gap}")
        if "power" in given and "true_risk" not in given:
            raise FieldError("power", None, "applies only with {true_risk} or {true_only_a}")
        check_fields([*given, *self._implied(given), self.unknown])
        self.question.check_parameters({*given, self.unknown})

    def _assign(self, inputs: Inputs) -> list[tuple[Method, Array]]:
        """Return each method with the cases that it will solve. Raise if a case is bad input."""
        # Whether an optional method joins the list is known only once it has been solved.
        question = self.question._replace(optional_methods=())
        for method in question.methods:
            method.scope.requirement.plan_range(inputs, self.unknown)
        if self.unknown == "N" and "m" in inputs:
            able = tuple(
                method for method in question.methods if method.tuning.shadow in (None, "size")
            )
            if question.named and able != question.methods:
                raise FieldError("m", None, "is no multiple of every N; give {k} instead")
            question = question._replace(methods=able)
        if "target" in inputs and TARGETS[question.methods[0].target].least == 0:
            probability("target").check(inputs["target"])
        inverters = [inverter_for(self.unknown)(self.unknown, m, inputs) for m in question.methods]
        probe = np.max([inverter.probe() for inverter in inverters], axis=0)
        return assign(question, inverters[0].problem(np.arange(probe.size), probe))

    def _tasks(self, inputs: Inputs) -> Iterator[tuple[Method, Array, Question]]:
        """Yield each bound to solve for, its cases, and the question that gives its rows."""
        work = self._assign(inputs)
        if not self.question.claim:
            yield from ((method, cases, Question((method,))) for method, cases in work)
            return
        for target in dict.fromkeys(method.target for method, _ in work):
            methods, cases = zip(
                *(entry for entry in work if entry[0].target == target), strict=True
            )
            question = self.question._replace(methods=methods)
            yield claim_as_method(question, inputs), np.unique(np.concatenate(cases)), question

    def _rows(self, question: Question, inverter: Inverter, found: Array, x: Array) -> Results:
        """Return one method's rows for the cases `found`, at the points x that meet their goals."""
        problem = inverter.problem(found, x)
        rows = evaluate(question, problem)
        rows = with_ties_settled(rows, inverter.method, problem, inverter.goal(found, problem))
        value = rows.r1 if self.unknown == "r1" else inverter.value(x)
        sign = 1.0 if FIELDS[self.unknown].seeks_least else -1.0
        return rows.replace(cost=sign * value).noting({self.unknown: value})

    def solve(self, inputs: Inputs) -> tuple[Results | None, dict[int, str]]:
        """Return the rows that meet their goals, best first, and why each other case was missed.

        With a default list, a case is missed only if every method falls short.
        """
        question, parts, reached = self.question, [], set()
        misses: dict[int, str] = {}
        inputs = self.completed(inputs)
        tasks, kind = list(self._tasks(inputs)), inverter_for(self.unknown)
        inverters = [kind(self.unknown, method, take(inputs, cases)) for method, cases, _ in tasks]
        points = _points(inverters, self.workers)
        for (method, cases, for_rows), inverter, x in zip(tasks, inverters, points, strict=True):
            found, missed = np.flatnonzero(x >= 0), np.flatnonzero(x < 0)
            if method.name in question.optional_methods:
                missed = missed[:0]
                if found.size:
                    found = found[joins(method.name, inverter.problem(found, x[found]))]
            if found.size:
                parts.append(
                    self._rows(for_rows, inverter, found, x[found]).replace(case=cases[found])
                )
                if not question.named and question.target in (None, method.target):
                    reached.update(cases[found].tolist())
            if missed.size:
                reasons = zip(cases[missed].tolist(), inverter.reasons(missed), strict=True)
                misses = dict(reasons) | misses
        failures = {case: misses[case] for case in sorted(misses.keys() - reached)}
        if not parts:
            return None, failures
        table = merge_by_case(parts)
        is_pick = question.best and not question.claim
        return keep_best(table) if is_pick else ranked(question, table), failures
