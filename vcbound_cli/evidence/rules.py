"""Classes of rules on a sample, with their counts of patterns and their Rademacher complexities.

A pattern is the set S of rows on which a rule predicts the positive label. With the labels as signs
(+1, -1, and 0 for an unlabelled test row) the rule's errors are the number of positive rows minus
the sum of the signs in S. So a class is enumerated exactly without a patterns-by-rows matrix.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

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
    def _best_rule(self, column: int) -> str: ...

    def describe(self, column: int) -> str:
        """Return the best rule on a column, in words."""
        return self._best_rule(column) + (f" ({self.remark})" if self.remark else "")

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
