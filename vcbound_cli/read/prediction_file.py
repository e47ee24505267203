"""A table of true labels and of models' predictions, as label codes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from operator import getitem
from unicodedata import normalize

import numpy as np

from ..evidence.labels import is_out_of_place
from ..evidence.predicted import Predicted, Spellings, UnknownLabelError, from_labels, from_scores
from ..evidence.tally import Groups, grouped
from ..numerics.arrays import Array
from .reader import Block, Reading, Table
from .sample_columns import (
    LEAVE_OUT,
    Part,
    SampleSpec,
    SampleTable,
    numbers,
    open_labelled,
    open_test,
)

_MAX_SPELLINGS = 10**6


class _Loader:
    def __init__(self, threshold: float | None) -> None:
        self.threshold, self.spellings = threshold, Spellings()
        self.parts: list[Part] = []
        self.groups: dict[str, int] = {"": -1}  # NA may be a place, so only a blank is missing.

    def _group(self, table: Table, block: Block, column: int) -> Array:
        cells, known = block.columns[column], self.groups
        names = {cell: normalize("NFC", cell.strip()) for cell in set(cells)}
        codes = {cell: known.setdefault(name, len(known) - 1) for cell, name in names.items()}
        return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))

    def _codes(self, table: Table, block: Block, column: int) -> Array:
        cells = block.columns[column]
        if len(self.spellings) > _MAX_SPELLINGS:
            rule = f"has over {_MAX_SPELLINGS:,} different labels; for scores, give {{threshold}}"
            raise table.fault(block.lines[0], None, None, rule)
        return np.fromiter(map(getitem, repeat(self.spellings), cells), np.int32, len(cells))

    def _reached(self, table: Table, block: Block, column: int) -> Array:
        scores = numbers(table, block, column)
        return np.where(np.isnan(scores), -1, scores >= self.threshold).astype(np.int8)

    def _with_marks(self, sample: SampleTable, blocks: Iterator[Block]) -> Iterator[Block]:
        for block in blocks:
            sample.table.numerals.learn(block.columns[column] for column in sample.columns)
            yield block

    def load(self, sample: SampleTable, earlier_rows: int = 0) -> None:
        blocks = sample.blocks(earlier_rows)
        if self.threshold is None:
            self.parts += sample.parts(blocks, self._codes, self._codes, self._group)
        else:
            self.parts += sample.parts(
                self._with_marks(sample, blocks), self._reached, self._codes, self._group
            )


def _refuse_units(table: Table, line: int, texts: list[str], truth: Array) -> None:
    """A row of units or dashes below the header would count as an example that all get right."""
    counts, first = np.bincount(truth), truth[0]
    others = [texts[code] for code in np.flatnonzero(counts).tolist() if code != first]
    if counts[first] == 1 and is_out_of_place(texts[first], others):
        rule = "is unlike every other label; remove the row, or if it is an example, move it down"
        raise table.fault(line, None, texts[first], rule)


def read_predictions(
    spec: SampleSpec, threshold: float | None, reading: Reading, *, merge: bool = True
) -> tuple[Predicted, Groups | None]:
    """With a threshold, the models' columns hold scores. `merge` is as in `from_labels`."""
    loader = _Loader(threshold)
    with open_labelled(spec, reading) as sample:
        loader.load(sample)
    test = sample
    if spec.test is not None:
        with open_test(spec.test, sample, reading) as test:
            loader.load(test, sample.rows)
    lines, models, truth, by = (np.concatenate(p, axis=-1) for p in zip(*loader.parts, strict=True))
    loader.parts.clear()
    texts = loader.spellings.texts
    _refuse_units(sample.table, int(lines[0]), texts, truth)
    groups = grouped([list(loader.groups)[1:]] * len(by), list(by)) if spec.by else None
    if threshold is not None:
        return from_scores(sample.names, texts, truth, models > 0, spec.positive, threshold), groups
    try:
        return from_labels(
            sample.names, texts, truth, models, spec.positive, reading.note, merge
        ), groups
    except UnknownLabelError as error:
        place = sample if error.row < sample.rows else test
        line, column = int(lines[error.row]), place.columns[error.model]
        rule = f"{error.rule}, or {LEAVE_OUT}"
        raise place.table.fault(line, column, error.value, rule) from None
