"""Find the examples of a test set in one or more files, by the names of their columns."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.results import Scoring, TestSet
from ..remarks import shown_everywhere
from ..table.delimited import NO_HEADER_ROW, NoHeaderError
from ..table.files import read_table
from ..table.source import Reading
from ..table.table import Column, Table
from .doubts import is_vouched_for
from .examples import Detail, Examples, Role, examples_of, guess_role, is_identifier
from .predicted import shared_prefix
from .selection import selected, selecting_columns
from .test_sets import check_scoring, make_separate_test_sets, make_test_set

MAX_FILES = 1000
_BLANK_ROWS = shown_everywhere(
    "blank-rows", "{source}: left out {count} rows whose cells are all blank"
)


@dataclass(frozen=True)
class ResultsSpec:
    """The files of a test set, and the names of their columns. Each field is one option."""

    paths: Sequence[str]  # Of --predictions.
    scoring: Scoring
    # The columns of results, from --models, --correct, --loss, --score or --probabilities as
    # `scoring.kind` says. For --models, empty means every column with no other role.
    columns: Sequence[str] = ()
    label: str | None = None
    truth: str | None = None  # A file with the true labels.
    ignore: Sequence[str] = ()
    by: Sequence[str] = ()
    folds: Sequence[str] = ()
    cluster: str | None = None
    count: str | None = None
    name: str | None = None
    id: str | None = None
    test: str | None = None  # A file of predictions for unlabelled examples, with one of `paths`.

    @property
    def option(self) -> str:
        """The option that names the columns of results."""
        kind = self.scoring.kind
        return kind if kind in ("probabilities", "correct", "loss", "score") else "models"

    def details(self) -> dict[Detail, str]:
        """Return the name of each column that describes the rows."""
        single: dict[Role, str | None] = {"label": self.label, "id": self.id, "name": self.name}
        single |= {"cluster": self.cluster, "count": self.count}
        names: dict[Detail, str] = {(role, 0): name for role, name in single.items() if name}
        names |= {("by", i): name for i, name in enumerate(self.by)}
        return names | {("folds", i): name for i, name in enumerate(self.folds)}


def refuse_two_pipes(option: str, paths: Sequence[str | None]) -> None:
    if paths.count("-") > 1:
        raise FieldError(option, "-", "standard input can be read only once")


def _check(spec: ResultsSpec) -> None:
    check_scoring(spec.scoring, spec.label is not None)
    refuse_two_pipes("test" if spec.test else "predictions", [*spec.paths, spec.truth, spec.test])
    if len(spec.paths) > MAX_FILES:
        raise FieldError("predictions", None, f"takes at most {MAX_FILES:,} files")
    paths = [os.path.abspath(path) for path in (*spec.paths, spec.truth) if path]
    if twice := [path for path in spec.paths if paths.count(os.path.abspath(path)) > 1]:
        raise FieldError("predictions", twice[0], "is given twice; give each file once")
    if spec.option != "models" and not spec.columns:
        raise FieldError(spec.option, None, "needs the name of a column")
    if spec.option == "probabilities" and len(set(spec.columns)) < 2:
        rule = "needs a column for each class; give one column of scores with {threshold} instead"
        raise FieldError("probabilities", spec.columns[0], rule)


def _read(path: str, spec: ResultsSpec, reading: Reading, *, is_truth: bool) -> Table:
    if is_truth:  # The option `rows` is about the results. True labels have a layout of their own.
        reading = replace(reading, rows=None)
    wanted = list(dict.fromkeys([*spec.columns, *spec.details().values()]))
    has_label = is_truth or (len(spec.paths) == 1 and spec.truth is None)
    if spec.label and has_label:
        wanted = [spec.label]
    try:
        return read_table(path, wanted, reading, advice=NO_HEADER_ROW, of_examples=True)
    except NoHeaderError:
        # A file of one model's predictions may have no column that an option names.
        if has_label or spec.columns or spec.id or not os.path.isfile(path):
            raise
    titles = [column.cell(0) for column in read_table(path, (), replace(reading, has_header=False))]
    return read_table(path, titles, reading, advice=NO_HEADER_ROW, of_examples=True)


def _with_blank_rows(examples: Examples) -> Examples:
    """Return some results with their rows of blank cells, which are missing values."""
    table = examples.table
    row_at = np.full(max([table.lines[-1], *table.blank_lines]) + 1, -2)  # -2 is no row.
    # With one column an empty line is such a row too, unless every other line is empty.
    is_one_column = len(table.header) == 1 and table.rows.is_hand_made and table.reading.has_header
    if is_one_column and (np.diff(table.lines, prepend=table.header_line) != 2).any():
        row_at[table.header_line + 1 : table.lines[-1]] = -1
    row_at[list(table.blank_lines)], row_at[table.lines] = -1, np.arange(len(table))
    return examples.take(row_at[row_at > -2], np.flatnonzero(row_at > -2))


def _details(table: Table, spec: ResultsSpec) -> dict[Detail, Column]:
    """Return the columns that describe a file's rows. Among several files, most may be in any."""
    found = {k: table.need(x) if k[0] == "id" else table.find(x) for k, x in spec.details().items()}
    return {key: column for key, column in found.items() if column}


def _results(table: Table, spec: ResultsSpec, file_title: str) -> Examples:
    """Return the rows of a file of results."""
    details = _details(table, replace(spec, label=None) if spec.truth else spec)
    left_out, label = list(filter(None, map(table.find, spec.ignore))), details.get(("label", 0))
    names = list(filter(table.find, spec.columns))
    if (names and spec.option == "probabilities") or not (names or label):
        names = list(spec.columns)
    if not spec.columns:
        # A column that selects rows or is vouched for is a model, unless its name or cells say not.
        labels = set(label.distinct() if label else ())
        for column in (*selecting_columns(table), *filter(is_vouched_for, table)):
            if guess_role(column.title) or not labels.issuperset(column.distinct()):
                left_out.append(column)
    examples = examples_of(table, details, names if spec.columns else None, left_out)
    if not (results := examples.results):
        if label and spec.paths[1:]:
            return examples
        raise InputError(f"{table.name}: has no column besides the label")
    has_copy = spec.truth and spec.label and not spec.columns and table.find(spec.label) in results
    if has_copy and sum(not is_identifier(column) for column in results) > 1:
        rule = f"missing; {table.name} has other columns beside {quote(spec.label)}, which may be "
        raise FieldError("models", None, rule + "a copy of the truth; name those to use")
    names = list(examples.names)
    if spec.option == "probabilities":
        names = [shared_prefix(names).strip(" _.:-([") or "probabilities"]
    # Models are named after their file, where the names of their columns would not tell them.
    is_vague = len(names) == 1 and names[0].casefold() in ("value", (spec.label or "").casefold())
    if not spec.name and (spec.paths[1:] or (spec.truth and is_vague)):
        names = [f"{file_title}: {name}" for name in names] if names[1:] else [file_title]
    return replace(examples, names=names)


def _read_parts(spec: ResultsSpec, reading: Reading) -> tuple[list[Examples], Scoring]:
    _check(spec)
    tables = [_read(path, spec, reading, is_truth=False) for path in spec.paths]
    if spec.name and spec.option == "models":  # The option may list columns and models alike.
        models = [name for name in spec.columns if not any(t.find(name) for t in tables)]
        columns = [name for name in spec.columns if name not in models]
        spec = replace(spec, columns=columns, scoring=spec.scoring._replace(models=models))
    if spec.truth is not None:
        tables.append(_read(spec.truth, spec, reading, is_truth=True))
    for name in (*spec.details().values(), *spec.columns, *spec.ignore):
        if not any(table.find(name) for table in tables):
            tables[0].need(name)
    # A file's title has no folder or extension, unless two would then be alike.
    stems = [Path(path.removesuffix(".gz")).stem or path for path in spec.paths]
    titles = stems if len(set(stems)) == len(stems) else spec.paths
    parts = [_results(table, spec, title) for table, title in zip(tables, titles, strict=False)]
    if spec.truth is not None:
        tables[-1].need(spec.label or "label")
        parts.append(examples_of(tables[-1], _details(tables[-1], spec), ()))
    for i, table in enumerate(tables):
        if len(parts[i].results) == len(table.header):  # Nothing else tells of a missing result.
            parts[i] = _with_blank_rows(parts[i])
        elif count := len(table.blank_lines):
            table.remarks.condition(_BLANK_ROWS.about(source=table.name, count=count))
    return selected(parts), spec.scoring


def read_unlabelled(path: str, labelled: Examples) -> Examples:
    """Read a file of unlabelled rows, which has the same columns of features or predictions."""
    first, label = labelled.table, labelled.details["label", 0]
    table = read_table(path, [c.title for c in labelled.results], replace(first.reading, where=()))
    width = len(first.header)
    widths = (width, width - 1) if label.place == width - 1 else (width,)
    if not first.reading.has_header and len(table.header) not in widths:
        rule = f"with no header, it needs the {width} columns of {first.name}"
        raise InputError(f"{table.name}: {rule}, less the label only if that is the last")
    if table.find(label.title):
        table.remarks.note(f"{table.name}: its column {quote(label.title)} is not used")
    return examples_of(table, {}, [column.title for column in labelled.results])


def read_results(spec: ResultsSpec, reading: Reading) -> TestSet:
    """Read, check and join the files of a test set."""
    parts, scoring = _read_parts(spec, reading)
    if len(labelled := [part.source for part in parts if part.having("label")]) > 1:
        rule = f"is a column of both {labelled[0]} and {labelled[1]}; give the file of true labels "
        rule += "as {truth}, or if the files are parts of one table, save them as one"
        raise FieldError("label", spec.label, rule)
    unlabelled = None if spec.test is None else read_unlabelled(spec.test, parts[0])
    return make_test_set(parts, scoring, unlabelled)


def read_separate_results(spec: ResultsSpec, reading: Reading) -> list[TestSet]:
    """Read a test set for each model, from a file for each or from a long table."""
    return make_separate_test_sets(*_read_parts(spec, reading))
