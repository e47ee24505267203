"""A request on a source of cases: checked at once, and then answered as a stream."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache, partial

import numpy as np

from ..bounds.local import Shell
from ..bounds.method import RISK
from ..bounds.question import Question, Request
from ..errors import FieldError, InputError
from ..evidence.base import Evidence
from ..inputs.case import FIELDS
from ..inputs.quantities import Axis
from ..inputs.sources import Arrays, Batch, Grid, Source
from ..numerics.columns import is_blank
from ..numerics.rounding import round_up
from ..problem import Problem, evidence_kind, make_problem
from ..remarks import Prominence, Remarks, shown_in_tables
from ..rows.answer import BoundAnswer
from ..rows.columns import columns, input_columns
from ..rows.results import Results, concatenate, ranked
from ..rows.schema import RowSchema, own_titles
from ..solve.evaluate import assign, evaluate
from ..solve.sweep import pages_of, work_through
from ..solve.workers import Workers, cores

MAX_MODELS = 10**6  # Of a selection.
_USEFUL = {"1": 0.999, "1/2": 0.5}  # For a vacuous bound, the user hears what N would beat these.
NO_FLOOR = (
    "a floor is known only for a bound on the true risk that comes from a VC dimension, a finite "
    "class, thresholds, stumps, intervals, half-spaces or a linear model; elsewhere it is empty"
)
_SHELL = shown_in_tables(
    "shell",
    "Taken on trust from --shell: the rules whose true risk is at most {radius} have VC dimension "
    "at most {h}.",
)


def state_assumptions(request: Request, problem: Problem, remarks: Remarks) -> None:
    """State what --shell vouches for, and reveal a derived count where all should be published."""
    for shell in map(Shell.parse, request.shells):
        remarks.condition(_SHELL.about(radius=shell.radius, h=shell.h))
    if "published" in request.words and problem.complexity.is_derived:
        derived = problem.complexity.conditions[1]
        remarks.condition(derived._replace(prominence=Prominence.EVERYWHERE))


def follow_grid(answer: BoundAnswer, grid: Grid) -> None:
    """Tell an answer how far through its grid a block is, and which inputs are log-spaced."""
    answer.progress = lambda rows: float(rows.case[-1] + 1) / grid.size
    answer.log_inputs = grid.log_inputs


def vacuous_advice(question: Question, rows: Results) -> list[str]:
    """Say what N would mend the first case whose bounds are all vacuous, by its first method."""
    case = rows.case - rows.case.min()
    row = rows.take(np.flatnonzero(np.bincount(case, ~(rows.bound >= 1))[case] == 0)[:1])
    methods = tuple(method for method in question.methods if method.name in row.method)
    if not methods or "N" not in row.given or "entropy" in row.given:
        return []
    from ..solve.plan import Plan

    inputs = {
        name: value.repeat(len(_USEFUL))
        for name, value in {**row.given, "r1": row.r1}.items()
        if name not in ("N", "errors") and (FIELDS[name].is_word or not is_blank(value)[0])
    }
    inputs["target"] = np.array(list(_USEFUL.values()))
    found = None
    with suppress(InputError):
        found = Plan("N", Question(methods)).solve(inputs)[0]
    if found is None:
        return []
    needed = zip(round_up(found.N * 1.0, 2), np.array(list(_USEFUL))[found.case], strict=True)
    remedies = ", and ".join(f"about {N:,.0f} examples would bring it below {x}" for N, x in needed)
    which = f" in the first such case (N = {row.N[0]})" if case.any() else ""
    return [f"The bound is vacuous{which}. At the same error rate, {remedies} ({row.method[0]})."]


class Run:
    """Bad input that the source can foresee is refused here, before the first row.

    With `by_row`, each batch will name its own method, even if the source does not. `jobs` is the
    number of processes, or None for one on each core.
    """

    def __init__(
        self,
        request: Request,
        source: Source,
        remarks: Remarks,
        *,
        by_row: bool = False,
        jobs: int | None = 1,
        shows_floor: bool = False,
    ) -> None:
        self.request, self.source, self.remarks = request, source, remarks
        self.shows_floor = self.needs_floor = shows_floor  # A curve needs one that is not shown.
        if shows_floor and request.side == "lower":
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
        if running := {method.name for work in foreseen for method, _ in work}:
            self.keep_methods(running)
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
        if not schema.evidence.headings:
            answer.advice = partial(vacuous_advice, question)
        has_choice = len(question.methods) > 1 or question.methods[0].tunes_on_r(self.source.given)
        if has_choice and not (question.picks_one or self.source.names_methods):
            claim = partial(evaluate, question._replace(claim=True))
            answer.claims_of = lambda rows: rows.for_each_case(claim)
        return answer

    def _note_unused_inputs(self, question: Question, batch: Batch) -> None:
        notes = list(filter(None, map(self.source.locate, question.unused_inputs(batch.inputs))))
        is_local = any(method.name == "local-vc" for method in question.methods)
        if self.source.names_methods and is_local != bool(self.request.shells or self.request.base):
            rule = "is not given, so local-vc has no shell"  # Its rows do not store their shells.
            if not is_local:
                rule = "has an effect only on rows of local-vc"
            notes += [FieldError("shells", None, rule)]
        if batch.side and self.request.side:
            notes += [FieldError("side", None, "only fills blank cells, as the file has its own")]
        for note in notes:
            self.remarks.note(note)

    def work(self, batch: Batch) -> Results:
        """Answer one batch of cases."""
        asks_its_own = batch.method or batch.side or self.source.names_methods
        question = self._question_for(batch.method, batch.side) if asks_its_own else self.question
        problem = make_problem(batch.inputs)
        rows = evaluate(question, problem.sharing(batch.parts), self.workers)
        if self.needs_floor:
            from ..bounds.floors import floor

            if any(m.target == RISK and question.competes(m) for m in question.methods):
                rows.floor = floor(problem)[rows.case]
            if self.shows_floor and np.isnan(rows.floor).any():
                self.remarks.note(NO_FLOOR)
        self._note_unused_inputs(question, batch)
        state_assumptions(self.request, problem, self.remarks)
        if question.claim or not np.any(batch.parts > 1):  # A claim has worked out its own share.
            return rows
        return rows.noting({"epsilon_share": (problem.epsilon / batch.parts)[rows.case]})

    def rows(self) -> Iterator[Results]:
        """Yield the rows of all the cases, a page at a time."""
        with closing(self.workers):
            yield from work_through(pages_of(self.source, self._page_size), self.work)

    def selection(self) -> Iterator[Results]:
        """Yield the rows of all the cases, as models that share epsilon, and mark the least bound.

        A bad row still takes its share.
        """
        if self.request.side == "lower":
            rule = "compares upper bounds, so it cannot take {side} lower"
            raise FieldError("select", None, rule)
        pages, models = [], 0
        for page in pages_of(self.source, self._page_size):
            pages.append(page)
            if (models := models + page.size) > MAX_MODELS:
                raise FieldError("select", None, f"compares at most {MAX_MODELS:,} models")

        def work(batch: Batch) -> Results:
            return self.work(batch._replace(parts=np.maximum(batch.parts, models)))

        with closing(self.workers):
            if not (parts := list(work_through(pages, work))):
                return
        rows = concatenate(parts)
        if odd := rows.take(rows.epsilon != rows.epsilon[0]):
            page = next(p for p in pages if any(odd.case[0] in batch.cases for batch in p.batches))
            rule = "differs from the first row's; competing models share one epsilon"
            raise page.blame(odd.case[0], FieldError("epsilon", odd.epsilon[0], rule))
        if len(set(rows.target)) > 1:
            raise FieldError("select", None, "cannot compare a risk with a test error")
        if np.isnan(rows.bound).any():
            rule = "compares upper bounds, and a row has only a lower one"
            raise FieldError("select", None, rule)
        selected = np.zeros(len(rows), np.int64)
        selected[np.argmin(rows.bound)] = rows.bound.min() < 1
        if not selected.any():
            self.remarks.note("no model is selected: every bound is vacuous, so none is the least")
        details = {"epsilon_share": rows.epsilon / models, **rows.details, "selected": selected}
        yield rows.noting(details)


def answer_case(
    request: Request,
    case: Mapping[str, object],
    remarks: Remarks,
    evidence: type[Evidence] | None = None,
    *,
    floor: bool = False,
) -> BoundAnswer:
    """Answer one case, tightest row first. By default the inputs decide the kind of `evidence`."""
    grid = Grid({name: Axis.of(value) for name, value in Arrays(case).flat.items()})
    run, evidence = Run(request, grid, remarks, shows_floor=floor), evidence or evidence_kind(case)
    extra = [column for column in input_columns(case) if column.title not in own_titles(evidence)]
    extra += columns("floor" if floor else "")
    blocks = [ranked(run.question, rows) for rows in run.rows()]
    answer = run.answer(RowSchema(evidence, run.question, extra), blocks)
    answer.is_first_look = not request.methods
    return answer
