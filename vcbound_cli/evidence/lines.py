"""Thresholds, stumps and intervals on a sample.

With the rows sorted by a feature, a rule predicts the positive label on a run of them, so the sum
of any weights over its pattern is a difference of two running sums.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..complexity import named
from ..numerics.arrays import Array
from .rules import RuleClass

_NO_CUT = 2**30
Words = Mapping[int, tuple[str, str]]  # By column of text: the words that 0 and 1 stand for.
Sides = tuple[tuple[str, str], str]  # The negative and the positive label, and a remark on them.


class _Line:
    """One feature in sorted order.

    A cut lies before the first value, after the last, or between two values that differ, so tied
    values are never split. `walk` is the sum of the labels' signs below each cut.
    """

    def __init__(self, values: Array, signs: Array) -> None:
        self.order = np.argsort(values).astype(np.int32)
        ordered = values[self.order]
        edges = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
        self.cuts = np.flatnonzero(edges).astype(np.int32)
        self.walk = self.below(signs).astype(np.int32)

    def below(self, weights: Array, add: np.ufunc = np.add) -> Array:
        """Return the sum of the weights below each cut."""
        running = np.zeros((len(weights) + 1, *weights.shape[1:]), weights.dtype)
        add.accumulate(weights[self.order], axis=0, out=running[1:])
        return running if len(self.cuts) == len(running) else running[self.cuts]


class _OnLines(RuleClass):
    """A class whose rules each cut one feature."""

    kind: ClassVar[type[named.NamedClass]]

    def __init__(
        self, values: Array, signs: Array, names: Sequence[str], sides: Sides, words: Words
    ) -> None:
        (self.negative, self.positive), remark = sides
        super().__init__(values, signs, names, remark)
        self.words = words

    def complexity(self, columns: int) -> named.NamedClass:
        return self.kind(str(columns))

    @cached_property
    def _lines(self) -> list[_Line]:
        return [_Line(column, self.signs) for column in self.values.T]

    def _errors_above(self, line: _Line) -> Array:
        """Return the errors of predicting the positive label above each cut."""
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
    """Rules that predict the positive label above a threshold on one feature."""

    kind = named.Thresholds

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
    """Rules that predict either label above a threshold on any one feature."""

    kind = named.Stumps

    def histogram(self) -> Array:
        """Count the patterns by their errors. A hash finds splits that two features share.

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
            hashes[:, start:stop] = below[1:-1].T
            errors[start:stop] = self._errors_above(line)[1:-1]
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
    """Count the pairs a < b with walk[a] - walk[b] = -R, ..., R, where R is the walk's range.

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


def interval_suprema(walk: Array, sums: Array, allowances: Array) -> Array:
    """Return the largest sums[b] - sums[a] over a <= b with walk[a] - walk[b] <= allowance.

    The interval between the cuts a and b is then within a limit on its errors. One pass over b
    needs only, for each height of the walk, the least sum at an earlier cut that is no higher. A
    new cut lowers that entry at its own height and at all above it. A stretch of cuts keeps to a
    band of heights, so the entries above the band are brought up to date once a stretch.

    `sums` has a row for each cut, and the result a row for each allowance; both have a column for
    each draw. Some pair must be within every allowance.
    """
    heights = np.unique(walk)
    # Row i is for the i lowest heights, so that row 0 stays empty.
    least = np.full((heights.size + 1, sums.shape[1]), _NO_CUT, np.int32)
    best = np.full((allowances.size, sums.shape[1]), -_NO_CUT, np.int32)
    stretch = max(16, math.isqrt(heights.size))
    for start in range(0, walk.size, stretch):
        part = slice(start, start + stretch)
        own = np.searchsorted(heights, walk[part], "right")
        reach = np.searchsorted(heights, walk[part, None] + allowances, "right")
        top = int(own.max())
        steps = zip(own.tolist(), sums[part], reach, np.minimum(reach, top), strict=True)
        for row, running, allowed, in_band in steps:
            band = least[row : top + 1]
            np.minimum(band, running, out=band)
            lowest = np.minimum(least.take(allowed, axis=0), least.take(in_band, axis=0))
            np.maximum(best, running - lowest, out=best)
        np.minimum(least[top + 1 :], least[top], out=least[top + 1 :])
    return best


class Intervals(_OnLines):
    """Rules that predict the positive label inside an interval of one feature."""

    kind = named.Intervals
    draws_at_once = 4096  # The pass over the cuts is quickest on many draws.

    @property
    def work(self) -> int:
        return self.values.size * max(16, math.isqrt(len(self._lines[0].cuts)))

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

    def suprema(self, signs: Array, limits: Array) -> Array:
        line = self._lines[0]
        return interval_suprema(line.walk, line.below(signs), limits - self.positives).astype(float)


ON_SAMPLES = {rules.kind.name: rules for rules in (Thresholds, Intervals, Stumps)}


def make_rules(
    rule_class: str,
    values: Array,
    is_positive: Array,
    names: Sequence[str],
    sides: Sides,
    words: Words,
) -> RuleClass:
    """Return a class on a sample. The rows beyond those of `is_positive` are unlabelled."""
    signs = np.zeros(len(values), np.int8)
    signs[: is_positive.size] = np.where(is_positive, 1, -1)
    return ON_SAMPLES[rule_class](values, signs, names, sides, words)
