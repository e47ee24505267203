"""A labelled table of features or of predictions, and an unlabelled one to go with it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..numerics.arrays import Array
from ..sample.classes import (
    MOST_SAMPLE_ROWS,
    RuleClass,
    check_size,
    make_rules,
)
from ..sample.labels import Labels, label_key
from .reader import Block, Reading, Table, open_table

_IDENTIFIER = re.compile(r"(.*_)?(id|uuid|index|idx)|row(_?(id|no|number))?|unnamed:?_[0-9]+|")
_CELLS_AT_ONCE = 1 << 18
_LEAVE_OUT = "leave the column out with {ignore}"


class SampleSpec(NamedTuple):
    path: str
    label: str
    rule_class: str | None  # None: the columns are the predictions of single rules.
    test: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    positive: str | None = None
    skip_incomplete: bool = False


class _Loader:
    def __init__(self, spec: SampleSpec) -> None:
        self.spec, self.labels = spec, Labels(spec.positive)
        self.parts: list[Array] = []  # Each has a row for each column of the file.
        self.codes: list[Array] = []
        self.rows = 0

    def _label_codes(self, table: Table, block: Block, column: int) -> Array:
        cells, codes = block.columns[column], {}
        for cell in dict.fromkeys(cells):
            try:
                codes[cell] = self.labels.code(cell)
            except FieldError as error:
                more = "" if table.find(self.spec.label) == column else f", or {_LEAVE_OUT}"
                line = block.lines[cells.index(cell)]
                raise table.fault(line, column, cell, error.rule + more) from None
        return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))

    def _numbers(self, table: Table, block: Block, column: int) -> Array:
        cells = block.columns[column]
        values, faults = table.numerals.reals(cells)
        for i in np.flatnonzero(~np.isfinite(values)).tolist():
            if label_key(cells[i]) is not None:
                rule = faults.get(i, f"is not a number; mend it, or {_LEAVE_OUT}")
                raise table.fault(block.lines[i], column, cells[i], rule)
        return values

    def load(self, table: Table, columns: list[int], label: int | None) -> None:
        if table.source.size > 2 * MOST_SAMPLE_ROWS:
            check_size(table.name, self.rows + (table.source.count_lines() or 0) - 50, len(columns))
        read = self._numbers if self.spec.rule_class else self._label_codes
        skipped: list[int] = []
        for block in table.blocks(repeat(max(16, _CELLS_AT_ONCE // len(table.header)))):
            self._refuse_unnamed(table, block)
            if self.spec.rule_class:
                table.numerals.learn(block.columns[column] for column in columns)
            codes = None if label is None else self._label_codes(table, block, label)
            values = np.array([read(table, block, column) for column in columns])
            missing = np.isnan(values) if self.spec.rule_class else values < 0
            if codes is not None:
                missing = np.vstack([missing, codes < 0])
            incomplete = missing.any(axis=0)
            if incomplete.any() and not self.spec.skip_incomplete:
                i = incomplete.argmax()
                column = [*columns, label or 0][missing[:, i].argmax()]
                rule = "is missing; fill it in, or leave such rows out with {skip_incomplete}"
                raise table.fault(block.lines[i], column, block.columns[column][i], rule)
            skipped += [block.lines[i] for i in np.flatnonzero(incomplete)]
            self.parts.append(values[:, ~incomplete])
            self.codes += [] if codes is None else [codes[~incomplete]]
            self.rows += self.parts[-1].shape[1]
            check_size(table.name, self.rows, len(columns))
        if skipped:
            some = ", ".join(map(str, skipped[:5])) + ", ..." * (len(skipped) > 5)
            table.note(f"{table.name}: left out {len(skipped)} incomplete rows: {some}")

    def _refuse_unnamed(self, table: Table, block: Block) -> None:
        """Columns with no name are taken for the stray separators that spreadsheets leave."""
        for column, key in enumerate(table.keys):
            if key or self.spec.features or table.title(column) in self.spec.ignore:
                continue
            for line, cell in zip(block.lines, block.columns[column], strict=True):
                if cell.strip():
                    rule = "lies in a column with no name; name it, or give {ignore} "
                    raise table.fault(line, column, cell, rule + table.title(column))


def _choose_columns(table: Table, spec: SampleSpec, label: int) -> list[int]:
    unnamed = {table.title(column) for column, key in enumerate(table.keys) if not key}
    ignored = {table.need(name) for name in spec.ignore if name not in unnamed}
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
            raise _identifier(table, column)
    if spec.rule_class in ("thresholds", "intervals") and len(columns) > 1:
        rule = f"takes one feature and {table.name} has {len(columns)}; name it with {{features}}"
        raise FieldError("rule_class", spec.rule_class, rule)
    return columns


def _identifier(table: Table, column: int) -> FieldError:
    rule = f"looks like an identifier; {_LEAVE_OUT}, or keep it by naming it in {{features}}"
    return table.fault(table.header_line, column, None, rule)


def _refuse_row_numbers(table: Table, columns: list[int], parts: list[Array]) -> None:
    """A first column that counts 0, 1, 2, ... or 1, 2, 3, ... beside other features."""
    first = np.concatenate([part[0] for part in parts])
    counts = first.size >= 20 and first[0] in (0, 1) and np.all(np.diff(first) == 1)
    if counts and len(columns) > 1:
        raise _identifier(table, columns[0])


def read_sample(spec: SampleSpec, reading: Reading) -> RuleClass:
    if spec.path == spec.test == "-":
        raise FieldError("test", "-", "standard input can be read only once")
    loader = _Loader(spec)
    with open_table(spec.path, [spec.label], reading) as table:
        label = table.need(spec.label)
        columns = _choose_columns(table, spec, label)
        loader.load(table, columns, label)
        names = [table.title(column) for column in columns]
        if not loader.rows:
            raise InputError(f"{table.name}: has no complete row")
        if spec.rule_class and not spec.features:
            _refuse_row_numbers(table, columns, loader.parts)
    labelled = loader.rows
    if spec.test is not None:
        with open_table(spec.test, names, reading) as table:
            loader.spec = spec._replace(features=names)
            loader.load(table, [table.need(name) for name in names], None)
            if loader.rows == labelled:
                raise InputError(f"{table.name}: has no complete row")
            if table.find(spec.label) is not None:
                table.note(f"{table.name}: its column {quote(spec.label)} is not used")

    values = np.concatenate(loader.parts, axis=1).T
    return make_rules(spec.rule_class, values, np.concatenate(loader.codes), names, loader.labels)
