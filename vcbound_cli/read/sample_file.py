"""A labelled table of features, and an unlabelled one to go with it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..errors import FieldError
from ..evidence.labels import Labels, label_key
from ..evidence.lines import make_rules
from ..evidence.rules import RuleClass
from ..numerics.arrays import Array
from .reader import Block, Reading, Table
from .sample_columns import (
    LEAVE_OUT,
    Part,
    SampleSpec,
    SampleTable,
    identifier,
    numbers,
    open_labelled,
    open_test,
)

_CELLS_AT_ONCE = 1 << 18  # Many, because a block's numbers settle each other's decimal mark.
_NOT_A_FEATURE = f"is not a number, nor one of a column's two words; mend it, or {LEAVE_OUT}"


def _codes(table: Table, block: Block, column: int, labels: Labels, rule: str = "") -> Array:
    cells, codes = block.columns[column], {}
    for cell in dict.fromkeys(cells):
        try:
            codes[cell] = labels.code(cell)
        except FieldError as error:
            line = block.lines[cells.index(cell)]
            raise table.fault(line, column, cell, rule or error.rule) from None
    return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))


class _Loader:
    def __init__(self, positive: str | None) -> None:
        self.labels = Labels(positive)
        self.parts: list[Part] = []
        self.words: dict[str, Labels | None] = {}  # By column: its two words, or None for numbers.
        self.not_words: dict[str, FieldError] = {}  # What to raise if they are not just two words.

    def _words(self, table: Table, block: Block, column: int) -> Labels | None:
        """A column's first value decides whether it holds words."""
        key, cells = table.keys[column], block.columns[column]
        if key not in self.words and (first := next(filter(label_key, cells), None)):
            value, ambiguous = table.numerals.reals([first])
            self.words[key] = Labels() if np.isnan(value[0]) and not ambiguous else None
            line = block.lines[cells.index(first)]
            self.not_words[key] = table.fault(line, column, first, _NOT_A_FEATURE)
        return self.words.get(key)

    def _feature(self, table: Table, block: Block, column: int) -> Array:
        if (words := self._words(table, block, column)) is None:
            return numbers(table, block, column)
        if np.isfinite(table.numerals.reals(list(set(block.columns[column])))[0]).any():
            raise self.not_words[table.keys[column]]
        codes = _codes(table, block, column, words, _NOT_A_FEATURE)
        return np.where(codes < 0, np.nan, codes)

    def _label(self, table: Table, block: Block, column: int) -> Array:
        return _codes(table, block, column, self.labels)

    def load(self, sample: SampleTable, earlier_rows: int = 0) -> None:
        def blocks() -> Iterator[Block]:
            for block in sample.blocks(earlier_rows, _CELLS_AT_ONCE):
                numeric = [c for c in sample.columns if not self._words(sample.table, block, c)]
                sample.table.numerals.learn(block.columns[column] for column in numeric)
                yield block

        self.parts += sample.parts(blocks(), self._feature, self._label)


def _refuse_row_numbers(sample: SampleTable, parts: list[Part]) -> None:
    """A first column that counts 0, 1, 2, ... or 1, 2, 3, ... beside other features."""
    first = np.concatenate([part.values[0] for part in parts])
    counts = first.size >= 20 and first[0] in (0, 1) and np.all(np.diff(first) == 1)
    if counts and len(sample.columns) > 1:
        raise identifier(sample.table, sample.columns[0])


def read_sample(spec: SampleSpec, rule_class: str, reading: Reading) -> RuleClass:
    loader = _Loader(spec.positive)
    with open_labelled(spec, reading) as sample:
        if rule_class != "stumps" and len(sample.columns) > 1:
            rule = f"takes one feature and {sample.table.name} has {len(sample.columns)}"
            raise FieldError("rule_class", rule_class, rule + "; name it with {features}")
        loader.load(sample)
        if not spec.features:
            _refuse_row_numbers(sample, loader.parts)
    if spec.test is not None:
        with open_test(spec.test, sample, reading) as test:
            loader.load(test, sample.rows)
    values = np.concatenate([part.values for part in loader.parts], axis=1)
    truth = np.concatenate([part.truth for part in loader.parts])
    words = {}
    for i, column in enumerate(sample.columns):
        key = sample.table.keys[column]
        if pair := loader.words[key]:
            if len(pair.shown) < 2:
                raise loader.not_words[key]
            values[i], words[i] = values[i] == pair.positive_code(), pair.sides()[0]
    names = [name if reading.has_header else f"column {name}" for name in sample.names]
    return make_rules(rule_class, values.T, truth, names, loader.labels, words)
