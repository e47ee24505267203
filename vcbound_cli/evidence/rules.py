"""Classes of rules on a sample, with their counts of patterns and their Rademacher complexities.

A pattern is the set S of rows on which a rule predicts the positive label. With the labels as signs
(+1, -1, and 0 for an unlabelled test row) the rule's errors are the number of positive rows minus
the sum of the signs in S. So a class is enumerated exactly without a patterns-by-rows matrix.
With the rows sorted by a feature, the pattern of a threshold, a stump or an interval is a run of
them, and the sum of any weights over it is a difference of two running sums.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..complexity import named
from ..complexity.base import Complexity
from ..numerics.arrays import Array
from ..numerics.tails import binomial_log_mass
from .results import Predicted

MAX_EXACT_ROWS = 16  # Up to here, a Rademacher average takes every vector of signs.


class RuleClass(ABC):
    """A class on a sample. `values` has a row for each example and a column for each name."""

    def __init__(self, values: Array, signs: Array, names: Sequence[str], remark: str) -> None:
        self.values, self.signs, self.names = values, signs.astype(np.int64), names
        self.remark = remark  # What the errors are of, if not of the labels as they stand.
        self.labelled = int(np.count_nonzero(signs))
        self.positives = int(np.count_nonzero(signs > 0))

    @property
    def work(self) -> int:
        """About how many numbers `suprema` handles for each vector of signs."""
        return self.values.size

    @property
    def draws_at_once(self) -> int:
        return min(10**8 // self.work, 4096)

    def complexity(self, columns: int) -> Complexity | None:
        """Return the complexity of the rules on this many columns, or None for single rules."""
        return None

    def draws_needed(self, draws: int) -> int:
        """Return how many vectors of signs are used. A small sample uses every possible vector."""
        return 2**self.labelled if self.labelled <= MAX_EXACT_ROWS else draws

    @abstractmethod
    def histogram(self) -> Array:
        """Return how many distinct patterns have 0, 1, ..., N errors."""

    @abstractmethod
    def least_errors(self) -> Array:
        """Return the fewest errors that a rule on each column makes."""

    @abstractmethod
    def describe(self, column: int) -> str:
        """Return the best rule on a column, in words."""

    def _count(self, errors: Array) -> Array:
        return np.bincount(errors, minlength=self.labelled + 1)

    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        """Yield every pattern at least once, in batches, unless the class has its own `suprema`.

        A batch has each pattern's errors, and each column of weights summed over each pattern.
        """
        raise NotImplementedError

    def suprema(self, signs: Array, limits: Array) -> Array:
        """Return the largest sum over a pattern, by limit on its errors and by column of signs."""
        best = np.full((limits.size, signs.shape[1]), -np.inf)
        for errors, sums in self.sums(signs):
            shells = np.searchsorted(limits, errors)
            for shell in np.flatnonzero(np.bincount(shells)[: limits.size]):
                best[shell] = np.maximum(best[shell], sums[shells == shell].max(axis=0))
        return np.maximum.accumulate(best, axis=0)


class Predictions(RuleClass):
    """Single rules, given by their predictions.

    With no positive label, a rule's pattern is the set of rows that the rule gets wrong.
    """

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
        self._errors = self.positives - np.array([self.signs[rows].sum() for rows in patterns])

    def histogram(self) -> Array:
        # Errors on unlabelled rows are unknown, so then rules are alike only if they predict alike.
        has_test = self.labelled < len(self.signs)
        rules = self._models if has_test else np.packbits(self.values, axis=0).T
        distinct = {rule.tobytes(): i for i, rule in enumerate(rules)}
        return self._count(self._errors[list(distinct.values())])

    def least_errors(self) -> Array:
        return self._errors

    def describe(self, column: int) -> str:
        return self.names[column]

    def sums(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        step = max(1, 2**22 // max(weights.shape))
        for start in range(0, len(self.names), step):
            rules = self.values[:, start : start + step].T.astype(np.float32)
            yield self._errors[start : start + step], rules @ weights.astype(np.float32)


def average(
    rules: RuleClass, limits: Array, draws: int, seed: int, progress: Callable[[float], None]
) -> tuple[Array, Array]:
    """Return the Rademacher complexity for each limit on the errors, and its standard error.

    The limits must be in rising order, and some pattern must be within the lowest.
    """
    N, total = rules.labelled, rules.draws_needed(draws)
    exact, random = N <= MAX_EXACT_ROWS, np.random.default_rng(seed)
    step = max(1, min(2**22 // max(N, limits.size), rules.draws_at_once))
    first, second = np.zeros(limits.size), np.zeros(limits.size)
    for start in range(0, total, step):
        numbers = np.arange(start, min(start + step, total))
        if exact:
            bits = (numbers >> np.arange(N)[:, None]) & 1
        else:
            bits = random.integers(2, size=(numbers.size, N), dtype=np.int32).T
        signs = np.ascontiguousarray(2 * bits - 1, np.int32)
        # A prediction is +1 on its pattern and -1 off it.
        correlations = 2 * rules.suprema(signs, limits) - signs.sum(axis=0)
        first += correlations.sum(axis=1)
        second += (correlations**2).sum(axis=1)
        progress((start + numbers.size) / total)
    mean = first / total
    variance = np.maximum(second / total - mean**2, 0) / (total - 1)
    return mean / N, np.zeros(limits.size) if exact else np.sqrt(variance) / N


def allowed_range(N: int, patterns: Array) -> tuple[Array, Array]:
    """Return the least and the greatest complexity of a set with this many patterns of length N.

    The complexity is (2/N) times the sum over t of F(t) - Bin(t; N, 1/2), where F(t) is the share
    of sign vectors within distance t of the set. Harper's theorem bounds F from below, and the
    union of a ball around each pattern bounds it from above.
    """
    ball = np.cumsum(np.exp(binomial_log_mass(np.arange(float(N)), float(N), 0.5, 0.5)))
    ball = np.minimum(ball, 1)
    least, greatest = [], []
    for count in patterns.tolist():
        radius, volume = 0, 1
        while radius < N and (volume := volume + math.comb(N, radius + 1)) <= count:
            radius += 1
        least.append(radius - ball[:radius].sum())  # The sum telescopes.
        greatest.append((np.minimum(count * ball, 1) - ball).sum())
    # The running sum's rounding error grows with N, so it gets more room than a formula's.
    return np.array(least) * 2 / N * (1 - 1e-12), np.array(greatest) * 2 / N * (1 + 1e-11)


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

    def describe(self, column: int) -> str:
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

    def describe(self, column: int) -> str:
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

    def describe(self, column: int) -> str:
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
