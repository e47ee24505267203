"""The answer of `sweep`: many cases from a grid or a file, as a stream."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..bounds.question import Request
from ..errors import FieldError, InputError
from ..evidence.metrics import METRICS, UNIT_TITLES
from ..evidence.test_sets import MetricScore
from ..inputs.case import FIELDS
from ..inputs.sources import Grid
from ..problem import evidence_kind
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.columns import CASE, Column, columns, input_columns
from ..rows.results import Results
from ..rows.schema import (
    RESULT_TITLES,
    RowSchema,
    WideSchema,
    column_of,
    method_titles,
    own_titles,
    passed_columns,
)
from .runs import Run, follow_grid

if TYPE_CHECKING:
    from ..data.case_file import CaseFile
    from ..table.source import Reading


class Sweep(NamedTuple):
    """What `sweep` was asked, apart from a file."""

    request: Request
    grid: Grid  # With a file, these inputs fill what its rows lack.
    # For people: the overview if there is one, and else a wide table if that is possible.
    shape: Literal["long", "wide", "for-people"]
    jobs: int | None = None  # None: a process for each core.
    floor: bool = False


class CaseInput(NamedTuple):
    """A file of cases, and what to do with its rows."""

    path: str
    reading: Reading
    curves: Sequence[str] = ()  # The columns that hold the user's own bounds.
    select: bool = False  # The rows are competing models.
    on_fault: Callable[[FieldError], None] | None = None  # Takes a bad row. None: stop at it.
    reads_ahead: bool = False  # The writer gathers many rows before it writes a header.


def _has_overview(run: Run) -> bool:
    """Return whether the methods are a default list that holds Vapnik's and Catoni's bounds."""
    question, names = run.question, [method.name for method in run.question.methods]
    is_chosen = run.request.methods or run.source.names_methods or question.picks_one
    has_both = "vapnik" in names and any(name.startswith("catoni-") for name in names)
    return has_both and not is_chosen and question.side in (None, "upper")


def _is_wide(sweep: Sweep, run: Run) -> bool:
    evidence = evidence_kind(run.source.fields)
    if sweep.shape == "wide" and evidence.headings:
        raise FieldError("wide", None, f"does not go with {evidence.name}")
    if sweep.shape == "wide" and run.source.names_methods:
        raise FieldError("wide", None, "needs {method} when the file has a method column")
    metrics = [method.name for method in run.question.methods if method.name in METRICS]
    if sweep.shape == "wide" and metrics:  # Its column would be taken for the metric itself.
        raise FieldError("wide", None, f"does not go with {metrics[0]}")
    if metrics or run.source.names_methods or run.question.picks_one or evidence.headings:
        return False
    return sweep.shape == "wide" or (sweep.shape == "for-people" and not _has_overview(run))


def _answer(
    sweep: Sweep, run: Run, extra: Sequence[Column[Results]] = (), passed: Collection[str] = ()
) -> BoundAnswer:
    """`passed` are the inputs whose values one of the `extra` columns shows already."""
    evidence = evidence_kind(run.source.fields)
    extra = [*extra, *columns("floor" if sweep.floor else "")]
    given = [field for field in run.source.given if field not in passed]
    varying = [field for field in run.source.varying if field not in passed]
    if _is_wide(sweep, run):
        fixed = [name for name in (*given, *varying) if FIELDS[name].column != "never"]
        has_test_size = "k" in sweep.grid.given or "m" in sweep.grid.given
        schema: RowSchema = WideSchema(run.question, fixed, extra, has_test_size)
    else:
        every = [*input_columns(varying, ["given", "varying"]), *extra, *input_columns(given)]
        shown = (column for column in every if column.title not in own_titles(evidence))
        extra = sorted(shown, key=lambda column: column.title == "r1_bound")
        schema = RowSchema(evidence, run.question, extra)
    answer = run.answer(schema, run.rows())
    answer.plots_overview = _has_overview(run)
    answer.shows_overview = answer.plots_overview and sweep.shape == "for-people"
    return answer


def answer_grid(sweep: Sweep, remarks: Remarks) -> BoundAnswer:
    """Answer every case of the grid."""
    run = Run(sweep.request, sweep.grid, remarks, jobs=sweep.jobs, shows_floor=sweep.floor)
    follow_grid(answer := _answer(sweep, run), sweep.grid)
    return answer


def _file_columns(
    file: CaseFile, is_wide: bool, select: bool, floor: bool
) -> list[Column[Results]]:
    """Return the columns that a file adds to the output: the user's own, and stored results."""
    evidence, inputs = evidence_kind(file.fields), file.passed_inputs
    own = own_titles(evidence)
    titles = [title for title in file.passed if inputs.get(title) not in own]
    # A user's column must not be taken for a result when the output is read back.
    if is_wide:
        ours = [*(column.title for column in CASE), *method_titles(), "method", "details"]
    else:
        ours = [*own, *RESULT_TITLES]
    if floor:
        ours.append("floor")
        if "capacity" in file.columns:  # An earlier answer, whose floor is computed again.
            titles = [title for title in titles if title != "floor"]
    return [
        *columns("lower" if file.stores("lower") and file.names_methods else ""),
        *passed_columns(titles, ours, file.curves, inputs),
        *columns("r1_bound" if "draws" in file.columns and "draws" in file.fields else ""),
        *columns("epsilon_share selected" if select else ""),
        *columns("epsilon_share" if file.stores("epsilon_share") else ""),
    ]


@contextmanager
def answer_file(sweep: Sweep, cases: CaseInput, remarks: Remarks) -> Iterator[BoundAnswer]:
    """Answer each row of a file, which stays open while the answer is read."""
    from ..data.case_file import WANTED, CaseFile
    from ..table.files import open_header
    from ..table.source import open_source

    if cases.select and sweep.grid.size > 1:
        raise FieldError("select", None, "compares the file's rows, so no option takes a list")
    with open_source(cases.path, cases.reading, streams=True) as source:
        table, request = open_header(source, WANTED), sweep.request
        is_chosen, curves = bool(request.methods or request.family), cases.curves
        file = CaseFile(
            table, sweep.grid, overrides_method=is_chosen, curves=curves, on_fault=cases.on_fault
        )
        stored = file.stored.evidence if file.stored else None
        if stored and stored.needs_file:
            rule = "its rows were computed from each example's result, which they do not hold"
            raise InputError(f"{table.name}: {rule}; repeat the command that made them")
        if stored is MetricScore and is_chosen:
            rule = f"cannot be changed for {table.name}, as each row's metric has its own method"
            raise FieldError("method" if request.methods else "family", None, rule)
        run = Run(request, file, remarks, jobs=sweep.jobs, shows_floor=sweep.floor)
        run.needs_floor |= bool(curves)
        if cases.select and (evidence := evidence_kind(file.fields)).headings:
            raise FieldError("select", None, f"does not go with {evidence.name}")
        methods = [method.name for method in run.question.methods] if _is_wide(sweep, run) else []
        if methods and not cases.reads_ahead:
            # The header is written before we know whether any case will use an optional method.
            # Such a method gets a column only if the file has one for it, from an earlier run.
            # In an earlier wide answer, every method is optional.
            is_earlier = "capacity" in file.columns and not set(methods).isdisjoint(table.header)
            optional = set(methods if is_earlier else run.question.optional_methods)
            run.keep_methods(set(methods) - (optional - set(table.header)))
        extra = _file_columns(file, bool(methods), cases.select, sweep.floor)
        if stored is MetricScore:
            extra += [column_of(MetricScore, title) for title in UNIT_TITLES.split()]
        answer = _answer(sweep, run, extra, file.passed_inputs.values())
        blocks = run.selection() if cases.select else answer.blocks
        answer.blocks = map(file.stored.completed, blocks) if file.stored else blocks
        answer.progress = lambda rows: source.done()
        yield answer
