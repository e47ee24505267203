"""vcbound plan"""

from __future__ import annotations

from typing import Any

import click

from ..engine.cases import GOALS
from ..engine.plan import UNKNOWNS, Plan
from ..engine.sweep import sweep_plan, vapnik_plan
from ..tables.columns import COLUMNS, OWN_COLUMN, columns
from .options import CASE, OUTPUT, options
from .output import Output, bound_report
from .params import note_idle, read_grid, read_question


@click.command(short_help="The examples, or the class size, that a goal takes.")
@click.option(
    "--solve",
    type=click.Choice(UNKNOWNS),
    default="N",
    show_default=True,
    help="Find the least N or epsilon, or the largest h or r1.",
)
@click.option("--target", metavar="X", help="The bound must be at most X.")
@click.option("--gap", metavar="X", help="The bound must be at most r1 + X.")
@options(CASE, "family method best tune_at k m alpha zeta level shells base plot", OUTPUT)
def plan(**params: Any) -> None:
    """Solve for one input so that the bound meets a target, method by method.

    Give all but one of N (examples), h (VC dimension), epsilon (failure probability) and r1 (the
    training error that you expect). Numbers may be lists and ranges, as in sweep. The answer meets
    the target and its neighbour does not; a target out of reach gives exit status 1.

    \b
    Example:
      vcbound plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2
    """
    question, grid = read_question(params, params["family"]), read_grid(params, lists=True)
    output = Output(params)
    task = Plan(params["solve"], question, params["growth"], params["rule_class"])
    blocks = sweep_plan(task, grid, lambda reason: output.fail(reason, 1))
    goal = next(name for name in GOALS if name in grid.axes)
    note_idle(question, grid)
    fixed = [COLUMNS[name] for name in OWN_COLUMN if name in grid.axes]
    report = bound_report(question, columns("goal" * (goal in grid.varying)) + fixed)
    done = output.follow(grid, len(question.methods))
    if params["plot"] is not None:
        output.plotted += vapnik_plan(task, grid)
    output.send(
        report._replace(answer=[COLUMNS[task.solve]], solved=task.solve),
        (rows | {"goal": rows[f"given_{goal}"]} for rows in blocks),
        done,
    )
