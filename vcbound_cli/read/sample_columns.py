"""Which columns and rows of a labelled table are used, be they features or predictions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.labels import label_key
from ..evidence.rules import MAX_SAMPLE_ROWS, check_size
from ..numerics.arrays import Array
from .reader import Block, Reading, Table, open_table

_IDENTIFIER = re.compile(r"(.*_)?(id|uuid|index|idx)|row(_?(id|no|number))?|unnamed:?_[0-9]+|")
_CELLS_AT_ONCE = 1 << 15
LEAVE_OUT = "leave the column out with {ignore}"

Coder = Callable[[Table, Block, int], Array]  # A column's values: NaN, or a code of -1, if missing.


class SampleSpec(NamedTuple):
    path: str
    label: str
    test: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    positive: str | None = None
    skip_incomplete: bool = False
    by: Sequence[str] = ()  # Columns that put the rows in groups.
    exact_labels: bool = False  # Labels are the same only if they are spelled the same.


class Part(NamedTuple):
    """Some complete rows. `values` has a row for each column of the file."""

    lines: Array
    values: Array
    truth: Array  # Empty in a test file.
    groups: Array  # A row for each column of `by`.


def numbers(table: Table, block: Block, column: int) -> Array:
    cells = block.columns[column]
    values, faults = table.numerals.reals(cells)
    for i in np.flatnonzero(~np.isfinite(values)).tolist():
        if label_key(cells[i]) is not None:
            rule = faults.get(i, f"is not a number; mend it, or {LEAVE_OUT}")
            raise table.fault(block.lines[i], column, cells[i], rule)
    return values


def identifier(table: Table, column: int) -> FieldError:
    rule = f"looks like an identifier; {LEAVE_OUT}, or keep it by naming it in {{features}}"
    return table.fault(table.header_line, column, None, rule)


class SampleTable:
    """A table with its columns chosen. A test file has no `label`."""

    def __init__(
        self, table: Table, spec: SampleSpec, columns: list[int], label: int | None
    ) -> None:
        self.table, self.spec, self.columns, self.label = table, spec, columns, label
        self.names = [table.title(column) for column in columns]
        self.rows = 0
        self.by = [table.need(name) for name in spec.by]

    def _refuse_unnamed(self, block: Block) -> None:
        """Columns with no name are taken for the stray separators that spreadsheets leave."""
        table = self.table
        for column, key in enumerate(table.keys):
            if key or table.title(column) in self.spec.ignore:
                continue
            for line, cell in zip(block.lines, block.columns[column], strict=True):
                if cell.strip():
                    rule = "lies in a column with no name; name it, or give {ignore} "
                    raise table.fault(line, column, cell, rule + table.title(column))

    def blocks(self, earlier_rows: int = 0, cells: int = _CELLS_AT_ONCE) -> Iterator[Block]:
        table, width = self.table, len(self.columns)
        if table.source.size > 2 * MAX_SAMPLE_ROWS:
            check_size(table.name, earlier_rows + (table.source.count_lines() or 0) - 50, width)
        for block in table.blocks(repeat(max(16, cells // len(table.header)))):
            if not self.spec.features:
                self._refuse_unnamed(block)
            yield block
            check_size(table.name, earlier_rows + self.rows, width)

    def parts(
        self,
        blocks: Iterator[Block],
        read: Coder,
        read_label: Coder,
        read_group: Coder | None = None,
    ) -> Iterator[Part]:
        table, label = self.table, self.label
        skipped: list[int] = []
        for block in blocks:
            truth = np.empty(0, np.int32) if label is None else read_label(table, block, label)
            values = np.array([read(table, block, column) for column in self.columns])
            missing = np.isnan(values) if values.dtype.kind == "f" else values < 0
            groups = np.empty((len(self.by), len(block.lines)), np.int32)
            for i, column in enumerate(self.by):
                groups[i] = (read_group or read_label)(table, block, column)
            if label is not None:
                missing = np.vstack([missing, groups < 0, truth < 0])
            lines, complete = np.array(block.lines), ~missing.any(axis=0)
            if not complete.all():
                if not self.spec.skip_incomplete:
                    i = int(complete.argmin())
                    column = [*self.columns, *self.by, label or 0][missing[:, i].argmax()]
                    rule = "is missing; fill it in, or leave such rows out with {skip_incomplete}"
                    raise table.fault(block.lines[i], column, block.columns[column][i], rule)
                skipped += lines[~complete].tolist()
                lines, values, groups = lines[complete], values[:, complete], groups[:, complete]
                truth = truth if label is None else truth[complete]
            self.rows += lines.size
            yield Part(lines, values, truth, groups)
        if not self.rows:
            raise InputError(f"{table.name}: has no complete row")
        if skipped:
            some = ", ".join(map(str, skipped[:5])) + ", ..." * (len(skipped) > 5)
            table.note(
                f"{table.name}: left out {len(skipped)} incomplete rows: {some}; "
                "the result is about complete rows only"
            )


def _choose_columns(table: Table, spec: SampleSpec, label: int) -> list[int]:
    unnamed = {table.title(column) for column, key in enumerate(table.keys) if not key}
    ignored = {table.need(name) for name in spec.ignore if name not in unnamed}
    ignored |= {table.need(name) for name in spec.by if not spec.features}
    if spec.features:
        columns = list(dict.fromkeys(table.need(name) for name in spec.features))
        if label in columns:
            raise FieldError("features", spec.label, "is the label, and cannot also be a feature")
    else:
        columns = [table.need(key) for key in table.keys if key]
    columns = [column for column in columns if column != label and column not in ignored]
    if not columns:
        raise InputError(f"{table.name}: has no column besides the label")
    for column in columns if not spec.features else ():
        if _IDENTIFIER.fullmatch(table.keys[column]):
            raise identifier(table, column)
    return columns


@contextmanager
def open_labelled(spec: SampleSpec, reading: Reading) -> Iterator[SampleTable]:
    if spec.path == spec.test == "-":
        raise FieldError("test", "-", "standard input can be read only once")
    with open_table(spec.path, [spec.label], reading, numbered=True) as table:
        label = table.need(spec.label)
        yield SampleTable(table, spec, _choose_columns(table, spec, label), label)


@contextmanager
def open_test(path: str, labelled: SampleTable, reading: Reading) -> Iterator[SampleTable]:
    """Unlabelled rows with the same columns."""
    spec, width = labelled.spec._replace(features=labelled.names), len(labelled.table.header)
    with open_table(path, labelled.names, reading) as table:
        widths = (width, width - 1) if labelled.label == width - 1 else (width,)
        if not reading.has_header and len(table.header) not in widths:
            rule = f"with no header, it needs the {width} columns of {labelled.table.name}"
            raise InputError(f"{table.name}: {rule}, less the label only if that is the last")
        yield SampleTable(table, spec, [table.need(name) for name in labelled.names], None)
        if table.find(spec.label) is not None:
            table.note(f"{table.name}: its column {quote(spec.label)} is not used")
