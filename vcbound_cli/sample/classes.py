"""Classes of rules, enumerated exactly on a sample without a patterns-by-rows matrix.

A pattern is the set S of rows on which a rule predicts the positive label. With the labels as signs
(+1, -1, and 0 for an unlabelled test row) its errors are the number of positive rows less the sum
of the signs in S. For the classes on a line that sum is a difference of running sums.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .labels import Labels
from .predicted import Predicted

MOST_CELLS = 10**8
MOST_SAMPLE_ROWS = 10**7

Words = Mapping[int, tuple[str, str]]


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MOST_SAMPLE_ROWS or rows * columns > MOST_CELLS:
        limits = f"{MOST_SAMPLE_ROWS:,} rows and {MOST_CELLS:,} cells"
        raise InputError(f"{name}: is too large; a sample has at most {limits}")


class RuleClass(ABC):
    """A class on a sample. `values` has a row for each example and a column for each name."""

    def __init__(self, values: Array, signs: Array, names: Sequence[str], remark: str) -> None:
        self.values, self.signs, self.names = values, signs.astype(np.int64), names
        self.remark = remark  # What the errors are of, if not of the labels as they stand.
        self.labelled = int(np.count_nonzero(signs))
        self.positives = int(np.count_nonzero(signs > 0))

    @property
    @abstractmethod
    def capacity(self) -> str | None:
        """The named class that bounds the growth, or None for a list of single rules."""

    @property
    def work(self) -> int:
        """About how many numbers `sums` makes for each vector of weights."""
        return self.values.size

    @abstractmethod
    def histogram(self) -> Array:
        """How many distinct patterns have 0, 1, ..., N errors."""

    @abstractmethod
    def least_errors(self) -> Array:
        """The least errors of each column's rules."""

    @abstractmethod
    def _best_rule(self, column: int) -> str: ...

    def describe(self, column: int) -> str:
        """That column's best rule, in words."""
        return self._best_rule(column) + (f" ({self.remark})" if self.remark else "")

    @abstractmethod
    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        """Every pattern at least once, in groups: their errors, and each column of weights summed
        over each pattern."""

    def _count(self, errors: Array) -> Array:
        return np.bincount(errors, minlength=self.labelled + 1)


class Predictions(RuleClass):
    """Single rules. With no positive label, a pattern is the rows that a rule gets wrong."""

    capacity = None

    def __init__(self, predicted: Predicted) -> None:
        truth, self._models = predicted.truth, predicted.models
        signs = np.zeros(self._models.shape[1], np.int8)
        if predicted.positive is None:
            signs[: truth.size] = -1
            patterns = np.zeros(self._models.shape, bool)
            patterns[:, : truth.size] = self._models[:, : truth.size] != truth
        else:
            signs[: truth.size] = np.where(truth == predicted.positive, 1, -1)
            patterns = self._models == predicted.positive
        super().__init__(patterns.T, signs, predicted.names, predicted.remark)

    @cached_property
    def _errors(self) -> Array:
        return self.positives - np.array([self.signs[column].sum() for column in self.values.T])

    def histogram(self) -> Array:
        # Errors on unlabelled rows are unknown, so then rules are alike only if they predict alike.
        has_test = self.labelled < len(self.signs)
        rules = self._models if has_test else np.packbits(self.values, axis=0).T
        distinct = {rule.tobytes(): i for i, rule in enumerate(rules)}
        return self._count(self._errors[list(distinct.values())])

    def least_errors(self) -> Array:
        return self._errors

    def _best_rule(self, column: int) -> str:
        return self.names[column]

    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        step = max(1, 2**22 // max(weights.shape))
        for start in range(0, len(self.names), step):
            rules = self.values[:, start : start + step].T.astype(np.float32)
            yield self._errors[start : start + step], rules @ weights.astype(np.float32)


class _Line:
    """One feature in sorted order. A cut lies before the first value, after the last, or between
    two that differ, so that tied values are never split."""

    def __init__(self, values: Array, signs: Array) -> None:
        self.order = np.argsort(values).astype(np.int32)
        ordered = values[self.order]
        edges = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
        self.cuts = np.flatnonzero(edges).astype(np.int32)
        self.walk = self.below(signs).astype(np.int32)

    def below(self, weights: Array, add: np.ufunc = np.add) -> Array:
        """The sum of the weights below each cut."""
        running = np.zeros((len(weights) + 1, *weights.shape[1:]), weights.dtype)
        add.accumulate(weights[self.order], axis=0, out=running[1:])
        return running if len(self.cuts) == len(running) else running[self.cuts]


class _OnLines(RuleClass):
    """`words` are the two words that 0 and 1 stand for, in the columns that held text."""

    def __init__(
        self, values: Array, signs: Array, names: Sequence[str], labels: Labels, words: Words
    ) -> None:
        super().__init__(values, signs, names, labels.remark())
        self.negative, self.positive = labels.names()
        self.words = words

    @cached_property
    def _lines(self) -> list[_Line]:
        return [_Line(column, self.signs) for column in self.values.T]

    def _errors_above(self, line: _Line) -> Array:
        """The errors of predicting the positive label above each cut."""
        return self.positives - (line.walk[-1] - line.walk)

    def _value(self, column: int, place: int) -> str:
        value = float(self.values[self._lines[column].order[place], column])
        return repr(value).removesuffix(".0")

    def _split(self, column: int, cut: int, above: str, below: str) -> str:
        place = self._lines[column].cuts[cut]
        if place in (0, len(self.signs)):
            return f"always predict {above if place == 0 else below}"
        test = f"{self.names[column]} > {self._value(column, place - 1)}"
        if column in self.words:
            test = f"{self.names[column]} is {self.words[column][1]}"
        return f"predict {above} if {test}, else {below}"


class Thresholds(_OnLines):
    """The positive label above a threshold on one feature."""

    capacity = "thresholds"

    def histogram(self) -> Array:
        return self._count(self._errors_above(self._lines[0]))

    def least_errors(self) -> Array:
        return self._errors_above(self._lines[0]).min(keepdims=True)

    def _best_rule(self, column: int) -> str:
        cut = int(self._errors_above(self._lines[0]).argmin())
        return self._split(column, cut, self.positive, self.negative)

    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        below = self._lines[0].below(weights)
        yield self._errors_above(self._lines[0]), below[-1] - below


class Stumps(_OnLines):
    """Either label above a threshold on any one feature."""

    @property
    def capacity(self) -> str:
        return f"stumps:{len(self.names)}"

    def histogram(self) -> Array:
        """Two features can split the rows alike, so splits are told apart by a hash.

        A side of a split hashes to the XOR of its rows' random 128-bit keys. Two different sets
        collide with probability exactly 2^-128, so among 1e8 splits any collision at all, which
        would under-count, has probability below 2e-23. Sorting on only the first 64 bits can part
        two equal hashes, which over-counts and is safe.
        """
        keys = np.random.default_rng(0).integers(2**64, size=(len(self.signs), 2), dtype=np.uint64)
        splits = sum(len(line.cuts) - 2 for line in self._lines)
        hashes, errors = np.empty((2, splits), np.uint64), np.empty(splits, np.int32)
        start = 0
        for line in self._lines:
            below = line.below(keys, np.bitwise_xor)
            below[line.cuts > line.order.argmin()] ^= below[-1].copy()  # The side without row 0.
            stop = start + len(line.cuts) - 2
            hashes[:, start:stop], errors[start:stop] = (
                below[1:-1].T,
                self._errors_above(line)[1:-1],
            )
            start = stop
        order = np.argsort(hashes[0])
        counts = self._count(errors) + self._count(np.array([self.positives]))
        for start in range(0, splits, 2**20):
            part = order[start : start + 2**20 + 1]
            first = hashes[0, part]
            tied = np.flatnonzero(first[1:] == first[:-1])
            repeated = tied[hashes[1, part[tied]] == hashes[1, part[tied + 1]]]
            counts -= self._count(errors[part[repeated + 1]])
        return counts + counts[::-1]  # Each split gives a pattern and its complement.

    def least_errors(self) -> Array:
        errors = map(self._errors_above, self._lines)
        return np.array([min(each.min(), self.labelled - each.max()) for each in errors])

    def _best_rule(self, column: int) -> str:
        errors = self._errors_above(self._lines[column])
        if errors.min() <= self.labelled - errors.max():
            return self._split(column, int(errors.argmin()), self.positive, self.negative)
        return self._split(column, int(errors.argmax()), self.negative, self.positive)

    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        for line in self._lines:
            below, errors = line.below(weights), self._errors_above(line)
            yield errors, below[-1] - below
            yield self.labelled - errors, below


def _drops(walk: Array) -> Array:
    """How many pairs a < b have walk[a] - walk[b] = -R, ..., R, where R is the walk's range.

    The pairs that straddle the middle are a correlation of the two halves' histograms.
    """
    walk = walk - walk.min()
    reach = int(walk.max())
    if walk.size <= 256:
        drops = (walk[:, None] - walk)[~np.tri(walk.size, dtype=bool)]
        return np.bincount(drops + reach, minlength=2 * reach + 1)
    from scipy.signal import fftconvolve

    halves = np.array_split(walk, 2)
    before, after = (np.bincount(half, minlength=reach + 1) for half in halves)
    straddling = fftconvolve(before, after[::-1])
    counts = np.rint(straddling).astype(np.int64)
    if np.abs(straddling - counts).max() > 0.1:
        raise ArithmeticError("the intervals could not be counted exactly")
    for inner in map(_drops, halves):
        counts[reach - inner.size // 2 : reach + inner.size // 2 + 1] += inner
    return counts


class Intervals(_OnLines):
    """The positive label inside an interval of one feature."""

    capacity = "intervals"

    @property
    def work(self) -> int:
        return self.values.size + len(self._lines[0].cuts) ** 2 // 2

    def histogram(self) -> Array:
        drops = _drops(self._lines[0].walk)
        counts = self._count(np.array([self.positives]))  # The empty interval.
        present = np.flatnonzero(drops)
        counts[self.positives + present - drops.size // 2] += drops[present]
        return counts

    def _rises(self) -> Array:
        walk = self._lines[0].walk
        return walk - np.minimum.accumulate(walk)

    def least_errors(self) -> Array:
        return self.positives - self._rises().max(keepdims=True)

    def _best_rule(self, column: int) -> str:
        line, stop = self._lines[0], int(self._rises().argmax())
        if stop == 0:
            return f"always predict {self.negative}"
        low = self._value(0, line.cuts[line.walk[:stop].argmin()])
        high = self._value(0, line.cuts[stop] - 1)
        test = f"{low} <= {self.names[0]} <= {high}"
        if 0 in self.words:
            test = f"{self.names[0]} is {' or '.join(self.words[0][int(low) : int(high) + 1])}"
        return f"predict {self.positive} if {test}, else {self.negative}"

    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        walk, below = self._lines[0].walk, self._lines[0].below(weights)
        for start in range(walk.size - 1):
            yield self.positives - (walk[start:] - walk[start]), below[start:] - below[start]


CLASSES: dict[str, type[_OnLines]] = {
    "thresholds": Thresholds,
    "intervals": Intervals,
    "stumps": Stumps,
}


def make_rules(
    rule_class: str, values: Array, codes: Array, names: Sequence[str], labels: Labels, words: Words
) -> RuleClass:
    """`codes` are the labels of the first rows, and any further rows are unlabelled."""
    signs = np.zeros(len(values), np.int8)
    signs[: codes.size] = np.where(codes == labels.positive_code(), 1, -1)
    return CLASSES[rule_class](values, signs, names, labels, words)
