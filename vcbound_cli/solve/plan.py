"""Plans: the value of one input at which a bound, or the claim, just meets a goal."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method, Outcome
from ..bounds.question import Question, joins
from ..complexity import KINDS
from ..errors import FieldError, require
from ..evidence.base import BY_INPUT
from ..evidence.test_sets import Pairing
from ..inputs.case import FIELDS, UNKNOWNS, Inputs
from ..inputs.quantities import probability
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from ..problem import alternatives, check_fields, evidence_kind
from ..rows.results import Results, keep_best, merge_by_case, ranked
from .evaluate import assign, evaluate
from .inverter import Inverter, make_inverter
from .ties import with_ties_settled
from .workers import ALONE, Workers, is_in_catalogue


def _claim_as_method(question: Question, inputs: Inputs) -> Method:
    """Return a method whose bound is the claim of a question that has one target."""
    methods = question.methods
    if len(methods) == 1 and not methods[0].parameters:
        return methods[0]  # There is nothing to choose or to tune.

    def plan_range(inputs: Inputs, unknown: str) -> tuple[Real, Real]:
        lows, highs = zip(*(method.plan_range(inputs, unknown) for method in methods), strict=True)
        return reduce(np.maximum, lows), reduce(np.minimum, highs)

    # Every named method must answer, but of a default list any one will do.
    lowest, highest = (max, min) if question.named else (min, max)
    keeps_size = "m" in inputs and any(method.shadow == "size" for method in methods)
    return Method(
        "the claim",
        lambda problem: Outcome(evaluate(question, problem).bound),
        summary="",
        formula="",
        source="",
        target=methods[0].target,
        counts_errors=any(method.counts_errors for method in methods),
        monotone=False,  # It jumps where the contenders change.
        min_samples=lowest(method.min_samples for method in methods),
        max_samples=highest(method.max_samples for method in methods),
        plan_range=plan_range,
        shadow="size" if keeps_size else None,
    )


def _solve(unknown: str, name: str, inputs: Inputs) -> Array:
    return make_inverter(unknown, METHODS[name], inputs).solve()


def _points(inverters: Sequence[Inverter], workers: Workers) -> list[Array]:
    """Return each inverter's answer.

    The search over m takes as long as all the other methods together, so it runs beside them. In
    one process, the slowest plans of benchmarks/run.py miss their target.
    """
    methods = [inverter.method for inverter in inverters]
    is_worth_sharing = len(methods) > 3 and any(method.meets for method in methods)
    if not (workers.jobs > 1 and is_worth_sharing and all(map(is_in_catalogue, methods))):
        return [inverter.solve() for inverter in inverters]
    queue = sorted(inverters, key=lambda inverter: inverter.method.meets is None)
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
        if all(method.needs == "finite" for method in methods) and not KINDS.keys() & given:
            implied["class_size"] = "1"
        has_gap = "gap" in given and "draws" not in given
        needless = (m.without_errors or (m.additive and has_gap) for m in methods)
        return implied | ({"r1": "0"} if all(needless) and not BY_INPUT.keys() & given else {})

    def completed(self, inputs: Inputs) -> Inputs:
        """Return the inputs, with the implied ones added."""
        size, implied = next(iter(inputs.values())).size, self._implied(inputs)
        return {**inputs, **{n: FIELDS[n].array([x]).repeat(size) for n, x in implied.items()}}

    def check(self, inputs: Inputs) -> None:
        self._assign(self.completed(inputs))

    def check_fields(self, given: Collection[str]) -> None:
        if self.unknown not in UNKNOWNS:
            raise FieldError("solve", self.unknown, f"must be one of {', '.join(UNKNOWNS)}")
        if self.unknown == "entropy":
            if self.unknown not in given:
                rule = "missing; to solve for it, give its kind alone"
                raise FieldError(self.unknown, None, rule)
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
        if self.unknown == "N" and "level" in given:
            raise FieldError("level", None, "cannot be fixed when solving for N")
        if self.unknown == "N" and issubclass(evidence_kind(given), Pairing):
            raise FieldError("solve", "N", "cannot be found for counts, which would grow with it")

    def _assign(self, inputs: Inputs) -> list[tuple[Method, Array]]:
        """Return each method with the cases that it will solve. Raise if a case is bad input."""
        # Whether an optional method joins the list is known only once it has been solved.
        question = self.question._replace(optional_methods=())
        if "alpha" in inputs:
            rule = "must be at most 1 in a plan, so that it is valid at every step"
            require(inputs["alpha"] <= 1, "alpha", inputs["alpha"], rule)
        if self.unknown == "N" and "m" in inputs:
            able = tuple(method for method in question.methods if method.shadow in (None, "size"))
            if question.named and able != question.methods:
                raise FieldError("m", None, "is no multiple of every N; give {k} instead")
            question = question._replace(methods=able)
        if "target" in inputs and TARGETS[question.methods[0].target].least == 0:
            probability("target").check(inputs["target"])
        inverters = [make_inverter(self.unknown, m, inputs) for m in question.methods]
        probe = np.max([inverter.probe() for inverter in inverters], axis=0)
        return assign(question, inverters[0].problem(np.arange(probe.size), probe))

    def _tasks(self, inputs: Inputs) -> Iterator[tuple[Method, Array, Question]]:
        """Yield each bound to solve for, its cases, and the question that gives its rows."""
        work = self._assign(inputs)
        if not self.question.claim:
            yield from ((method, cases, Question((method,))) for method, cases in work)
            return
        for target in dict.fromkeys(method.target for method, _ in work):
            own = (entry for entry in work if entry[0].target == target)
            methods, cases = zip(*own, strict=True)
            question = self.question._replace(methods=methods)
            yield _claim_as_method(question, inputs), np.unique(np.concatenate(cases)), question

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
        tasks = list(self._tasks(inputs))
        inverters = [make_inverter(self.unknown, m, take(inputs, cases)) for m, cases, _ in tasks]
        points = _points(inverters, self.workers)
        for (method, cases, for_rows), inverter, x in zip(tasks, inverters, points, strict=True):
            found, missed = np.flatnonzero(x >= 0), np.flatnonzero(x < 0)
            if method.name in question.optional_methods:
                missed = missed[:0]
                if found.size:
                    found = found[joins(method.name, inverter.problem(found, x[found]))]
            if found.size:
                rows = self._rows(for_rows, inverter, found, x[found])
                parts.append(rows.replace(case=cases[found]))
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
