"""Read the labelled examples on which a fitted model is to be run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..table.missing import is_always_missing, is_missing
from ..table.reader import Block, Reading, Table, open_table
from .row_checks import RowChecks
from .sample_columns import (
    SampleSpec,
    checked_blocks,
    ignored_columns,
    learn_decimal_mark,
    read_numbers,
)

_CELLS_AT_ONCE = 1 << 18
_TRUTH_VALUES = {"false": 0.0, "true": 1.0}
_REMEDY = "save the numbers that the model was given in training"


class Examples(NamedTuple):
    features: Array  # A row for each example, with NaN for a missing value.
    labels: Array  # As they are spelled in the file.


def _read_feature(table: Table, block: Block, column: int) -> Array:
    """Return a block's column as numbers. pandas writes a column of zeros and ones as True."""
    first = next((cell for cell in block.columns[column] if not is_missing(cell)), "")
    if first.strip().lower() in _TRUTH_VALUES:
        texts, codes = block.factorized(column)
        values = [np.nan if is_missing(t) else _TRUTH_VALUES.get(t.strip().lower()) for t in texts]
        if None not in values:
            return np.array(values)[codes]
    return read_numbers(table, block, column, _REMEDY)


def _read_labels(table: Table, block: Block, column: int) -> Array:
    texts, codes = block.factorized(column)
    for code, text in enumerate(texts):
        if is_always_missing(text):
            line = block.lines[int((codes == code).argmax())]
            rule = "is missing; give exactly the examples that the model was fitted to"
            raise table.fault(line, column, text or None, rule)
    return np.array(texts, object)[codes]


def read_examples(
    spec: SampleSpec, reading: Reading, choose: Callable[[Sequence[str]], Sequence[int]]
) -> Examples:
    """Return a file's labels, and the features that a model takes, in the model's order.

    `choose` is given the titles of the columns that could be features, and returns the positions
    of the model's features among them.
    """
    with open_table(spec.path, [spec.label], reading, numbered=True) as table:
        label, ignored = table.need(spec.label), ignored_columns(table, spec.ignore)
        others = [c for c, key in enumerate(table.keys) if key and c not in {label, *ignored}]
        columns = [others[i] for i in choose([table.title(column) for column in others])]
        unused = sorted(set(range(len(table.keys))) - {label, *columns})
        checks, features, labels = RowChecks(table, unused, unused), [], []
        for block in checked_blocks(table, len(columns), ignored, cells=_CELLS_AT_ONCE):
            learn_decimal_mark(table, block, columns)
            features.append(np.column_stack([_read_feature(table, block, c) for c in columns]))
            labels.append(_read_labels(table, block, label))
            checks.watch(block)
        checks.check_clusters()
    return Examples(np.concatenate(features), np.concatenate(labels))
