"""Run a question or a plan over a grid, batch by batch."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from .answer import answer, assign
from .cases import check_fields, make_cases
from .catalogue import VAPNIK
from .grid import Grid
from .plan import Plan, assign_plan, solve
from .question import Question
from .rows import Rows, with_inputs


def sweep(
    question: Question, grid: Grid, growth: str | None = None, rule_class: str | None = None
) -> Iterator[Rows]:
    """The grid's rows. Bad input anywhere in it is refused by this call, before the first row."""
    check_fields(grid.axes, growth, rule_class)
    question.check_parameters(grid.axes)
    grid.check_size(1 if question.best else len(question.methods))
    for inputs in grid.extremes() if grid.size > 1 else ():
        assign(question, make_cases(inputs, growth, rule_class))

    def batches() -> Iterator[Rows]:
        for start, inputs in grid.batches(question.batch):
            rows = with_inputs(answer(question, make_cases(inputs, growth, rule_class)), inputs)
            yield rows | {"case": rows["case"] + start}

    return batches()


def sweep_plan(plan: Plan, grid: Grid, on_miss: Callable[[str], None]) -> Iterator[Rows]:
    """The same for a plan. Each goal that is out of reach goes to `on_miss`, with the reason."""
    plan.check_fields(grid.axes)
    grid.check_size(len(plan.question.methods))
    for inputs in grid.extremes():
        assign_plan(plan, inputs)

    def batches() -> Iterator[Rows]:
        for start, inputs in grid.batches(plan.question.batch):
            rows, misses = solve(plan, inputs)
            for miss in misses:
                where = ", ".join(f"{name} = {inputs[name][miss.case]}" for name in grid.varying)
                on_miss(f"at {where}, {miss.reason}" if where else miss.reason)
            if rows is not None:
                yield rows | {"case": rows["case"] + start}

    return batches()


def vapnik_plan(plan: Plan, grid: Grid) -> list[Rows]:
    """Vapnik's answers for a figure, where the plan has none of its own."""
    if VAPNIK in plan.question.methods:
        return []
    reference = plan._replace(question=Question((VAPNIK,), named=True))
    rows = solve(reference, grid.at(np.arange(grid.size)))[0]
    return [] if rows is None else [rows]
