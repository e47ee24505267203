"""vcbound sweep"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import click

from ..engine import sweep as engine
from ..engine.cases import PARAMETERS
from ..engine.grid import Grid
from ..engine.question import Question
from ..errors import FieldError
from ..tables.columns import COLUMNS, OWN_COLUMN, Column, columns
from ..tables.report import Report, size_columns, wide_columns
from ..tables.writers import FOR_PEOPLE
from .messages import describe, note
from .options import CASE, OUTPUT, file_option, options
from .output import Output, bound_report
from .params import Params, is_given, note_idle, read_grid, read_question, refuse
from .reading import READING_OPTIONS, make_reading, reading_options

_UNPRINTED = ("zeta", "level", "tune_at")  # Inputs that get a column only when they vary.


def _report(
    params: Params,
    question: Question,
    output: Output,
    fields: Iterable[str],
    extra: list[Column],
    can_be_wide: bool = True,
) -> Report:
    """`fields` are the inputs that may differ from case to case."""
    fields, can_be_wide = set(fields), can_be_wide and not question.best
    if params["wide"]:
        refuse(params, ("long", "best", "select"), "conflicts with --wide")
        if not can_be_wide:
            raise FieldError("wide", None, "needs {method} when the file has a method column")
    for_people = output.style.format in FOR_PEOPLE and not (params["long"] or output.style.chosen)
    varied = [COLUMNS[name] for name in _UNPRINTED if name in fields]
    held = [COLUMNS[name] for name in OWN_COLUMN if is_given(params, name)]
    report = bound_report(question, varied + extra + held)
    if params["wide"] or (for_people and can_be_wide):
        fixed = [
            name for name in (*PARAMETERS, "tune_at") if name in fields or is_given(params, name)
        ]
        sizes = [] if is_given(params, "k") or is_given(params, "m") else size_columns(question)
        return report._replace(columns=wide_columns(question, fixed) + extra + sizes, wide=True)
    return report


def _sweep_file(params: Params, fills: Grid, output: Output) -> None:
    from ..tables.case_file import WANTED, CaseFile, Request
    from ..tables.case_sweep import FileSweep
    from ..tables.reader import open_table

    asked = {**params, "best": params["best"] or params["select"]}
    overrides = is_given(params, "method") or is_given(params, "family")
    no_shells = {"shells": (), "base": None}

    def for_row(name: str | None, side: str | None) -> Question:
        if name is None:
            return question._replace(side=side)
        local = {} if name.lower() == "local-vc" else no_shells
        own = {"method": [name], "side": side, "no_clip": False, **local}
        return read_question({**asked, **own}, None)._replace(clip=not params["no_clip"])

    with open_table(params["input"], WANTED, make_reading(params)) as table:
        if not overrides and table.find("method") is not None:
            question = read_question({**asked, **no_shells, "no_clip": False}, None)
        else:
            question = read_question(asked, params["family"])
        request = Request(
            question,
            for_row,
            fills,
            params["growth"],
            params["rule_class"],
            overrides_method=overrides,
            has_shells=is_given(params, "shells") or is_given(params, "base"),
            on_fault=(lambda e: output.fail(describe(e), 2)) if params["keep_going"] else None,
            on_idle=cache(note),
            describe=describe,
        )
        file = CaseFile(table, request)
        extra = columns("lower" * file.has_lower) + list(file.passed.values())
        extra += columns("epsilon_share,selected" * params["select"])
        extra += columns("epsilon_share" * (file.has_shares and not params["select"]))
        if file.names_methods:
            question = question._replace(target=None)
        fields = [*fills.varying, *file.columns]
        report = _report(params, question, output, fields, extra, not file.names_methods)
        blocks = FileSweep(file).selection() if params["select"] else FileSweep(file).rows()
        output.send(report, blocks, lambda rows: table.source.done())


@click.command(short_help="Many cases: a grid, or a file of them.")
@options(CASE, "family method best tune_at k m alpha zeta level side no_clip shells base")
@file_option(
    "--input",
    help="A case for each row ('-' is standard input), in columns named like the options or the "
    "output. Options fill what it lacks, and other columns pass through.",
)
@click.option(
    "--keep-going", is_flag=True, help="Report a bad row, answer the rest, and exit with 2."
)
@click.option(
    "--select",
    is_flag=True,
    help="The rows are competing models: share epsilon among them and mark the least bound.",
)
@reading_options
@click.option("--wide", is_flag=True, help="A row for each case, a column for each method.")
@click.option("--long", is_flag=True, help="A row for each case and method, even in tables.")
@options("fail_above plot", OUTPUT)
def sweep(**params: Any) -> None:
    """Compute bounds over a grid or a file of cases, each beside Vapnik's.

    A case has N examples, VC dimension h, failure probability epsilon and training error r1. Each
    number may be a list (5,10), an inclusive range (0:0.3:0.05) or a log-spaced range
    (1e3:1e6:log20), and the grid is their product. k and alpha are optimised unless you give them.

    \b
    Example:
      vcbound sweep -N 1e3:1e6:log20 -h 5,10 -e 0.01 -r 0:0.3:0.05 > bounds.csv
    """
    if params["select"] and params["side"] == "lower":
        raise FieldError("select", None, "compares upper bounds, so it cannot take {side} lower")
    grid, output = read_grid(params, lists=True), Output(params)
    if params["input"] is not None:
        _sweep_file(params, grid, output)
        return
    question = read_question(params, params["family"])
    refuse(params, ("keep_going", "select", *READING_OPTIONS), "applies only with {input}")
    blocks = engine.sweep(question, grid, params["growth"], params["rule_class"])
    note_idle(question, grid)
    report = _report(params, question, output, grid.varying, [])
    output.send(report, blocks, output.follow(grid, len(question.methods)))
