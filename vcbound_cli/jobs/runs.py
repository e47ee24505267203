"""A request on a source of cases: checked at once, and then answered as a stream."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from typing import Literal

import numpy as np

from ..bounds.method import RISK
from ..bounds.question import Question, Request
from ..bounds.shells import Shell
from ..errors import FieldError
from ..inputs.sources import Batch, Grid, Source
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..problem import Problem, make_problem
from ..remarks import Condition, Prominence, Remarks
from ..rows.answer import BoundAnswer
from ..rows.results import Results
from ..rows.schema import RowSchema
from ..solve.evaluate import assign, evaluate
from ..solve.sweep import pages, work_through
from ..solve.workers import Workers, cores

Floors = Literal["none", "computed", "shown"]
NO_FLOOR = (
    "a floor is known only for a bound on the true risk that comes from a VC dimension, a finite "
    "class, thresholds, stumps, intervals, half-spaces or a linear model; elsewhere it is empty"
)
_SHELL = Condition(
    "shell",
    "Taken on trust from --shell: the rules whose true risk is at most {radius} have VC dimension "
    "at most {h}.",
    Prominence.TABLES,
)


def _notes_on_shells(request: Request, question: Question) -> list[FieldError]:
    """A row of `local-vc` does not store its shells, so say if they are lacking or unused."""
    is_local = any(method.name == "local-vc" for method in question.methods)
    if is_local == bool(request.shells or request.base):
        return []
    if is_local:
        return [FieldError("shells", None, "is not given, so local-vc has no shell")]
    return [FieldError("shells", None, "has an effect only on rows of local-vc")]


def shell_conditions(request: Request) -> list[Condition]:
    """Return what the user stated with --shell, on which `local-vc` rests."""
    shells = map(Shell.parse, request.shells)
    return [_SHELL.about(radius=shell.radius, h=shell.h) for shell in shells]


def reveal_derived_count(request: Request, problem: Problem, remarks: Remarks) -> None:
    """Tell a user who asks for published methods that the growth function is not published."""
    if "published" in request.words and problem.complexity.is_derived:
        derived = problem.complexity.conditions[1]
        remarks.condition(derived._replace(prominence=Prominence.EVERYWHERE))


def follow_grid(answer: BoundAnswer, grid: Grid) -> None:
    """Tell an answer how far through its grid a block is, and which inputs are log-spaced."""
    answer.progress = lambda rows: float(rows.case[-1] + 1) / grid.size
    answer.log_inputs = grid.log_inputs


class Run:
    """Bad input that the source can foresee is refused here, before the first row.

    With `by_row`, each batch will name its own method, even if the source does not. `jobs` is the
    number of processes, or None for one on each core. `floors` are `computed` for a user's curve.
    """

    def __init__(
        self,
        request: Request,
        source: Source,
        remarks: Remarks,
        *,
        by_row: bool = False,
        jobs: int | None = 1,
        floors: Floors = "none",
    ) -> None:
        self.request, self.source, self.remarks, self.floors = request, source, remarks, floors
        if floors == "shown" and request.side == "lower":
            raise FieldError("floor", None, "limits upper bounds, so it cannot take {side} lower")
        self.workers, fields = Workers(jobs or cores()), source.fields
        self._question_for = cache(lambda method, side: request.for_row(method, side).ask(fields))
        if source.names_methods or by_row:
            self.question = request._replace(shells=(), base=None).ask(fields)._replace(target=None)
        else:
            self.question = request.ask(fields)
            self.question.check_parameters(source.given)
        source.check_size(1 if self.question.picks_one else len(self.question.methods))
        foreseen = [assign(self.question, make_problem(inputs)) for inputs in source.extremes()]
        running = tuple({method.name: method for work in foreseen for method, _ in work}.values())
        if running:
            self.keep_methods([method.name for method in running])
        self._page_size = 4096 if source.names_methods else self.question.batch

    def keep_methods(self, names: Collection[str]) -> None:
        """Drop the other methods from a default list, where each would leave an empty column."""
        if not self.question.named:
            methods = (method for method in self.question.methods if method.name in names)
            self.question = self.question._replace(methods=tuple(methods))

    def answer(self, schema: RowSchema, blocks: Iterable[Results]) -> BoundAnswer:
        """Return this run's rows as an answer."""
        question = self.question
        answer = BoundAnswer(question, schema, blocks, self.remarks)
        answer.own_conditions += shell_conditions(self.request)
        has_choice = len(question.methods) > 1 or question.methods[0].tunes_on_r(self.source.given)
        if has_choice and not (question.picks_one or self.source.names_methods):
            claim = partial(evaluate, question._replace(claim=True))
            answer.claims_of = lambda rows: rows.for_each_case(claim)
        return answer

    def _note_unused_inputs(self, question: Question, batch: Batch) -> None:
        notes = list(filter(None, map(self.source.locate, question.unused_inputs(batch.inputs))))
        if self.source.names_methods:
            notes += _notes_on_shells(self.request, question)
        if batch.side and self.request.side:
            notes += [FieldError("side", None, "only fills blank cells, as the file has its own")]
        for note in notes:
            self.remarks.note(note)

    def _floors(self, question: Question, problem: Problem) -> Array:
        from ..bounds.floors import floor

        is_on_risk = any(m.target == RISK and question.competes(m) for m in question.methods)
        floors = floor(problem) if is_on_risk else blank(float, len(problem))
        if self.floors == "shown" and np.isnan(floors).any():
            self.remarks.note(NO_FLOOR)
        return floors

    def work(self, batch: Batch) -> Results:
        """Answer one batch of cases."""
        asks_its_own = batch.method or batch.side or self.source.names_methods
        question = self._question_for(batch.method, batch.side) if asks_its_own else self.question
        problem = make_problem(batch.inputs)
        rows = evaluate(question, problem.sharing(batch.parts), self.workers)
        if self.floors != "none":
            rows.floor = self._floors(question, problem)[rows.case]
        self._note_unused_inputs(question, batch)
        reveal_derived_count(self.request, problem, self.remarks)
        if question.claim or not np.any(batch.parts > 1):  # A claim has worked out its own share.
            return rows
        return rows.noting({"epsilon_share": (problem.epsilon / batch.parts)[rows.case]})

    def rows(self) -> Iterator[Results]:
        """Yield the rows of all the cases, a page at a time."""
        with closing(self.workers):
            yield from work_through(pages(self.source, self._page_size), self.work)

    def selection(self) -> Iterator[Results]:
        """Yield the rows of all the cases, taken as competing models that share epsilon."""
        from ..solve.sweep import select

        if self.request.side == "lower":
            rule = "compares upper bounds, so it cannot take {side} lower"
            raise FieldError("select", None, rule)
        with closing(self.workers):
            rows = select(pages(self.source, self._page_size), self.work)
        if rows is not None:
            if not rows.details["selected"].any():
                self.remarks.note(
                    "no model is selected: every bound is vacuous, so none is the least"
                )
            yield rows
