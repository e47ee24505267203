"""A request on a source of cases, checked at once and then answered as a stream."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from copy import copy
from functools import cache

import numpy as np

from ..errors import FieldError, InputError
from ..inputs.sources import Batch, Indexed, Source
from ..problem import make_problem
from ..solve.evaluate import assign, evaluate
from ..solve.question import Question, Request
from ..solve.results import Results
from ..solve.sweep import pages, work_through
from ..solve.workers import Workers

Remark = Callable[[InputError], None]  # Takes what the user should know, but that stops nothing.


def _idle_shells(request: Request, question: Question) -> list[FieldError]:
    """Rows that name their method do not store their shells."""
    is_local = any(method.name == "local-vc" for method in question.methods)
    if is_local == bool(request.shells or request.base):
        return []
    rule = (
        "is not given, so local-vc has no shell"
        if is_local
        else "has an effect only on rows of local-vc"
    )
    return [FieldError("shells", None, rule)]


class Run:
    """Bad input that the source can foresee is refused here, before the first row."""

    def __init__(
        self,
        request: Request,
        source: Source,
        remark: Remark,
        *,
        by_row: bool = False,
        jobs: int = 1,
    ) -> None:
        """`by_row`: each batch will name its method, even if the source does not."""
        self.request, self.source, self.remark = request, source, remark
        self.workers, fields = Workers(jobs), source.fields
        self._question_for = cache(lambda method, side: request.for_row(method, side).ask(fields))
        if source.names_methods or by_row:
            self.question = request._replace(shells=(), base=None).ask(fields)._replace(target=None)
        else:
            self.question = request.ask(fields)
            self.question.check_parameters(source.given)
        source.check_size(1 if request.best else len(self.question.methods))
        foreseen = [assign(self.question, make_problem(inputs)) for inputs in source.extremes()]
        if foreseen:
            self.keep_later(method.name for work in foreseen for method, _ in work)

    def keep_later(self, names: Iterable[str]) -> None:
        """Of a default list's later methods, keep only these, so that no column is left empty."""
        if not self.question.named:
            kept = set(names)
            methods = tuple(m for m in self.question.methods if m.release == 1 or m.name in kept)
            self.question = self.question._replace(methods=methods)

    def work(self, batch: Batch) -> Results:
        own = batch.method or batch.side or self.source.names_methods
        question = self._question_for(batch.method, batch.side) if own else self.question
        problem = make_problem(batch.inputs)
        rows = evaluate(question, problem.sharing(batch.parts), self.workers)
        for idle in filter(None, map(self.source.locate, question.idle(batch.inputs))):
            self.remark(idle)
        for idle in _idle_shells(self.request, question) if self.source.names_methods else ():
            self.remark(idle)
        if batch.side and self.request.side:
            self.remark(FieldError("side", None, "only fills blank cells, as the file has its own"))
        shares = (problem.epsilon / batch.parts)[rows.case]
        return rows.noting({"epsilon_share": shares}) if np.any(batch.parts > 1) else rows

    @property
    def _batch(self) -> int:
        return 4096 if self.source.names_methods else self.question.batch

    def rows(self) -> Iterator[Results]:
        with closing(self.workers):
            yield from work_through(pages(self.source, self._batch), self.work)

    def selection(self) -> Iterator[Results]:
        """The cases as competing models."""
        from ..solve.selection import select

        if self.request.side == "lower":
            raise FieldError(
                "select", None, "compares upper bounds, so it cannot take {side} lower"
            )
        with closing(self.workers):
            rows = select(pages(self.source, self._batch), self.work)
        if rows is not None:
            if not rows.details["selected"].any():
                self.remark(
                    InputError("no model is selected: every bound is vacuous, so none is the least")
                )
            yield rows


class PlanRun:
    """The same for a plan. Each goal that is out of reach goes to `on_miss`, with the reason."""

    def __init__(
        self, request: Request, unknown: str, source: Indexed, remark: Remark, jobs: int = 1
    ) -> None:
        from ..solve.plan import Plan

        kind = Plan
        if "true_risk" in source.given:
            from ..solve.power import PowerPlan

            kind, request = PowerPlan, request._replace(methods=request.methods or ["occam"])
        question = request.ask({*source.given, unknown})._replace(side=None)
        self.plan, self.source = (
            kind(unknown, question, Workers(jobs)).narrowed(source.given),
            source,
        )
        self.question = self.plan.question
        self.plan.check_fields(source.given)
        source.check_size(len(self.question.methods))
        for inputs in source.extremes():
            self.plan.check(inputs)
        for idle in self.question.idle(source.given):
            remark(idle)

    def rows(self, on_miss: Callable[[str], None]) -> Iterator[Results]:
        def work(batch: Batch) -> Results | None:
            rows, misses = self.plan.solve(batch.inputs)
            for case, reason in misses.items():
                where = ", ".join(f"{n} = {batch.inputs[n][case]}" for n in self.source.varying)
                on_miss(f"at {where}, {reason}" if where else reason)
            return rows

        with closing(self.plan.workers):  # A search tries many values, so its pages are small.
            yield from work_through(pages(self.source, self.question.batch // 4), work)

    def vapniks_rows(self) -> list[Results]:
        """For a figure, where the plan has none of its own."""
        if "true_risk" in self.source.given or "vapnik" in [m.name for m in self.question.methods]:
            return []
        reference = copy(self)
        reference.plan = self.plan._replace(question=Request(["vapnik"]).ask())
        with suppress(InputError):  # It does not answer every problem.
            return list(reference.rows(lambda reason: None))
        return []
