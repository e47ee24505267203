"""Read a labelled table of features, and an unlabelled table to go with it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError
from ..evidence.lines import make_rules
from ..evidence.rules import RuleClass
from ..numerics.arrays import Array
from ..table.missing import is_missing, is_placeholder
from ..table.reader import Block, Reading, Table, open_table
from .column_roles import leave_out
from .columns import Columns, Needed, Remarks, Spellings, complete_rows, concatenated
from .labels import Classes, missing_spellings, two_sides
from .row_checks import RowChecks
from .sample_columns import (
    SampleSpec,
    checked_blocks,
    file_columns,
    file_remarks,
    identifier_error,
    ignored_columns,
    learn_decimal_mark,
    open_test,
    read_numbers,
    read_texts,
    refuse_two_pipes,
    remaining_columns,
)

_CELLS_AT_ONCE = 1 << 18  # Many, because a block's numbers settle each other's decimal mark.
_REMEDY = "fill it in, or leave such rows out with {skip_incomplete}"


def _not_a_feature(table: Table, block: Block, column: int, cell: str) -> FieldError:
    rule = "is not a number, nor one of a column's two words; mend it, or "
    line = block.lines[block.columns[column].index(cell)]
    return table.fault(line, column, cell, rule + leave_out(table.header[column]))


class _Feature:
    """Reads one feature, whose first value decides whether it holds numbers or two words."""

    def __init__(self) -> None:
        self.has_numbers = False
        self._spellings = Spellings()
        self._early_rows = 0  # The rows that were read as words before a number was met.
        self._not_two_words: FieldError | None = None  # Set by the first word.

    def decide(self, table: Table, block: Block, column: int) -> None:
        if self.has_numbers or self._not_two_words:
            return
        if first := next((cell for cell in block.columns[column] if not is_missing(cell)), None):
            value, ambiguous = table.numerals.reals([first])
            self.has_numbers = bool(ambiguous) or not np.isnan(value[0])
            if not self.has_numbers:
                self._not_two_words = _not_a_feature(table, block, column, first)

    def read(self, table: Table, block: Block, column: int) -> Array:
        """Return a block's numbers, or the codes of its words."""
        if self.has_numbers:
            return read_numbers(table, block, column)
        texts, codes = block.factorized(column)
        if self._not_two_words and np.isfinite(table.numerals.reals(texts)[0]).any():
            raise self._not_two_words
        codes = self._spellings.encode(texts)[codes]
        self._early_rows += codes.size
        if len((words := self._words(placeholders=False)).names) > 2:
            third = self._spellings.texts()[int((words.codes == 2).argmax())]
            raise _not_a_feature(table, block, column, third)
        return codes.astype(float)

    def _words(self, *, placeholders: bool) -> Classes:
        texts = self._spellings.texts()
        missing = [is_missing(t) and not (placeholders and is_placeholder(t)) for t in texts]
        return Classes(texts, np.ones(len(texts), bool), np.array(missing))

    def finish(self, values: Array) -> tuple[str, str] | None:
        """Turn all the codes that were read into 0, 1 and NaN, and return the words for 0 and 1."""
        if self.has_numbers or not self._not_two_words:
            values[: self._early_rows] = np.nan
            return None
        words = self._words(placeholders=False)
        if len(words.names) < 2:  # Then `None` or `-` may be the second word.
            words = self._words(placeholders=True)
        if (later := words.positive(None)) is None:
            raise self._not_two_words
        codes = words.codes[values.astype(np.int64)]
        values[:] = np.where(codes < 0, np.nan, codes == later)
        return words.sides(later)[0]


class _Part(NamedTuple):
    """The rows of one file."""

    source: str
    lines: Array
    features: Columns
    truth: Columns | None


def _read_part(
    table: Table,
    columns: Sequence[int],
    features: Sequence[_Feature],
    label: int | None,
    ignored: Collection[int] | None,
    earlier_rows: int = 0,
) -> _Part:
    unused = sorted(set(range(len(table.keys))) - {label, *columns})
    checks, spellings = RowChecks(table, unused, unused), Spellings()
    pairs = list(zip(features, columns, strict=True))
    line_blocks, value_blocks, label_blocks = [], [], []
    for block in checked_blocks(table, len(columns), ignored, earlier_rows, _CELLS_AT_ONCE):
        for feature, column in pairs:
            feature.decide(table, block, column)
        learn_decimal_mark(table, block, [column for each, column in pairs if each.has_numbers])
        line_blocks.append(block.line_array())
        value_blocks.append(np.array([each.read(table, block, column) for each, column in pairs]))
        if label is not None:
            label_blocks.append(read_texts(block, label, spellings)[None])
        checks.watch(block)
    checks.check_clusters()
    lines, truth = np.concatenate(line_blocks), None
    if label is not None:
        truth = file_columns(table, [label], np.hstack(label_blocks), lines, spellings.texts())
    values = file_columns(table, columns, np.hstack(value_blocks), lines)
    return _Part(table.name, lines, values, truth)


def _choose_features(table: Table, spec: SampleSpec, label: int, ignored: set[int]) -> list[int]:
    if spec.features:
        columns = list(dict.fromkeys(table.need(name) for name in spec.features))
        if label in columns:
            raise FieldError("features", spec.label, "is the label, and cannot also be a feature")
        columns = [column for column in columns if column not in ignored]
    else:
        columns = remaining_columns(table, {label, *ignored}, "features")
    if not columns:
        raise InputError(f"{table.name}: has no column besides the label")
    return columns


def _is_row_numbers(values: Array) -> bool:
    """Return whether a column counts 0, 1, 2, ... or 1, 2, 3, ..."""
    return bool(values.size >= 20 and values[0] in (0, 1) and np.all(np.diff(values) == 1))


def _label_classes(
    truth: Columns, spec: SampleSpec, remarks: Remarks
) -> tuple[Array, Array, tuple[tuple[str, str], str]]:
    """Return which labels are missing, which are positive, and the `Classes.sides`."""
    is_true = np.ones(len(truth.texts), bool)
    missing = missing_spellings(truth.texts, is_true, spec.positive)
    if missing.all():
        raise truth.error(0, 0, "is missing, and so is every other label")
    classes = Classes(truth.texts, is_true, missing, "exact" if spec.exact_labels else "any case")
    codes = classes.codes[truth.values]
    positive = two_sides(
        classes, spec.positive, lambda label, rule: truth.error(0, int((codes == 2).argmax()), rule)
    )
    classes.report(remarks)
    return codes < 0, codes[0] == positive, classes.sides(positive)


def _read_parts(
    spec: SampleSpec, rule_class: str, reading: Reading
) -> tuple[list[_Part], list[_Feature]]:
    refuse_two_pipes("test", [spec.path, spec.test])
    with open_table(spec.path, [spec.label], reading, numbered=True) as table:
        label, ignored = table.need(spec.label), ignored_columns(table, spec.ignore)
        columns = _choose_features(table, spec, label, ignored)
        if rule_class != "stumps" and len(columns) > 1:
            rule = f"takes one feature and {table.name} has {len(columns)}"
            raise FieldError("rule_class", rule_class, rule + "; name it with {features}")
        features = [_Feature() for _ in columns]
        parts = [_read_part(table, columns, features, label, None if spec.features else ignored)]
    if not spec.features and len(columns) > 1 and _is_row_numbers(parts[0].features.values[0]):
        raise identifier_error(table, columns[0], "features")
    if spec.test is not None:
        with open_test(spec.test, table, label, columns, reading) as (test, places):
            parts.append(_read_part(test, places, features, None, None, parts[0].lines.size))
    return parts, features


def read_sample(spec: SampleSpec, rule_class: str, reading: Reading) -> RuleClass:
    """Return the rules of a class on the features in a file."""
    parts, features = _read_parts(spec, rule_class, reading)
    remarks, columns = file_remarks(reading), concatenated([part.features for part in parts])
    pairs = (feature.finish(row) for feature, row in zip(features, columns.values, strict=True))
    words = {i: pair for i, pair in enumerate(pairs) if pair}
    (truth,) = (part.truth for part in parts if part.truth)
    unlabelled, is_positive, sides = _label_classes(truth, spec, remarks)
    kept, start = [], 0
    for part in parts:
        size = part.lines.size
        own = part.features._replace(values=columns.values[:, start : start + size])
        needed = [Needed(own, own.blank(), _REMEDY)]
        needed += [Needed(truth, unlabelled, _REMEDY)] if part.truth else []
        rows = complete_rows(needed, spec.skip_incomplete, part.source, part.lines, remarks)
        kept.append(start + (np.arange(size) if rows is None else rows))
        start += size
    rows = np.concatenate(kept)
    values = columns.values if rows.size == start else columns.values.take(rows, axis=1)
    names = [name if reading.has_header else f"column {name}" for name in columns.names]
    return make_rules(rule_class, values.T, is_positive[kept[0]], names, sides, words)
