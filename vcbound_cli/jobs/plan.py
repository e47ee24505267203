"""The answer of `plan`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from copy import copy

from ..bounds.question import Request
from ..complexity import KINDS
from ..errors import FieldError, InputError
from ..evidence.base import BY_INPUT
from ..evidence.test_sets import Pair
from ..inputs.sources import Batch, Grid, Indexed
from ..problem import evidence_kind
from ..remarks import Remarks
from ..rows.answer import PlanAnswer
from ..rows.columns import columns, input_column, input_columns
from ..rows.results import Results
from ..rows.schema import PlanSchema
from ..solve.plan import Plan
from ..solve.sweep import pages_of, work_through
from ..solve.workers import Workers, cores
from .runs import follow_grid, state_assumptions


def _plan(request: Request, unknown: str, given: Collection[str], workers: Workers) -> Plan:
    """Return the kind of plan that some inputs call for."""
    if "true_only_a" in given or "true_only_b" in given:
        from ..solve.power import PairedPlan

        request = request._replace(methods=request.methods or ["gaffke"])
        return PairedPlan(unknown, request.ask({"only_a"}))
    if request.side:
        raise FieldError("side", None, "applies only with {true_only_a} and {true_only_b}")
    if "true_risk" in given:
        from ..solve.power import PowerPlan

        request = request._replace(methods=request.methods or ["occam"])
        return PowerPlan(unknown, request.ask({*given, unknown})._replace(side=None))
    question = request.ask({*given, unknown})._replace(side=None)
    # With a gap and no r1, a list that is mostly additive keeps only its additive bounds.
    additive = tuple(method for method in question.methods if method.additive)
    has_only_gap = "gap" in given and not BY_INPUT.keys() & {*given, unknown}
    if has_only_gap and not question.named and 2 * len(additive) > len(question.methods):
        question = question._replace(methods=additive)
    return Plan(unknown, question, workers)


class PlanRun:
    """A plan for each case of a source. Bad input is refused here, before the first row."""

    def __init__(
        self, request: Request, unknown: str, source: Indexed, remarks: Remarks, jobs: int = 1
    ) -> None:
        self.plan = _plan(request, unknown, source.given, Workers(jobs))
        self.source, self.question = source, self.plan.question
        self.request, self.remarks = request, remarks
        try:
            self.plan.check_fields(source.given)
        except FieldError as error:
            if error.field == "h" and not KINDS.keys() & {*source.given, unknown}:
                rule = f"{error.rule}. To size a test set instead, give {{true_risk}}"
                raise FieldError(error.field, None, rule) from None
            raise
        source.check_size(len(self.question.methods))
        for inputs in source.extremes():
            self.plan.check(inputs)
        for unused in self.question.unused_inputs(source.given):
            remarks.note(unused)

    def rows(self, on_miss: Callable[[str], None]) -> Iterator[Results]:
        """Yield the plans. `on_miss` is told why each goal that is out of reach is so."""

        def work(batch: Batch) -> Results | None:
            rows, misses = self.plan.solve(batch.inputs)
            for problem in rows.problems() if rows else ():
                state_assumptions(self.request, problem, self.remarks)
            for case, reason in misses.items():
                where = ", ".join(f"{n} = {batch.inputs[n][case]}" for n in self.source.varying)
                on_miss(f"at {where}, {reason}" if where else reason)
            return rows

        with closing(self.plan.workers):  # A search tries many values, so its pages are small.
            yield from work_through(pages_of(self.source, self.question.batch // 4), work)

    def vapniks_rows(self) -> list[Results]:
        """Return Vapnik's plans for a figure, unless they are among the rows already."""
        if type(self.plan) is not Plan or "vapnik" in [m.name for m in self.question.methods]:
            return []
        reference = copy(self)
        reference.plan = self.plan._replace(question=Request(["vapnik"]).ask())
        with suppress(InputError):  # Vapnik's bound does not answer every problem.
            return list(reference.rows(lambda reason: None))
        return []


def answer_plan(
    request: Request,
    unknown: str,
    grid: Grid,
    remarks: Remarks,
    on_miss: Callable[[str], None],
    jobs: int | None,
) -> PlanAnswer:
    """Solve each case of the grid for `unknown`."""
    run = PlanRun(request, unknown, grid, remarks, jobs or cores())
    goal_field = "gap" if "gap" in grid.given else "target"
    goal = input_column(goal_field, "goal")
    evidence = evidence_kind([*grid.given, unknown])
    extra = [goal] if goal_field in grid.varying else []
    if "true_only_a" in grid.given:
        evidence, extra = Pair, [goal, *columns("power")]
    elif "true_risk" in grid.given:
        extra += [*columns("errors power"), *input_columns(grid.varying, ["varying"])]
    extra += input_columns([*grid.given, unknown])
    schema = PlanSchema(evidence, run.question, extra, unknown, goal)
    answer = PlanAnswer(run.question, schema, run.rows(on_miss), remarks)
    answer.is_gap, answer.sizes_a_test = goal_field == "gap", type(run.plan) is not Plan
    answer.reference = run.vapniks_rows
    follow_grid(answer, grid)
    return answer
