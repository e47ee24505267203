"""What `fit` settles without a look at the results: its candidates, their splits, and the draw.

Every random choice follows from the seed by SHAKE-256, which no new version of a library can
change, so that a certificate can still be checked years later.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError
from ..numerics.arrays import Array
from ..numerics.rounding import pad_up

PLACES = 5  # On the shortlist.
MIN_EXAMPLES, MAX_ROWS, MAX_CELLS, MAX_CLASSES = 10, 10**6, 3 * 10**7, 1000
_MAX_ROWS_FOR_SVM = 10**4  # Its time grows with the square of the rows.


class Settings(NamedTuple):
    """What the user asks of `fit`."""

    learners: Sequence[str]  # The user's own is called "own". If empty, the data's size decides.
    metrics: Sequence[str]  # The first ranks the candidates.
    names_positive: bool  # The user named the positive class.
    test_share: Fraction
    epsilon: float
    seed: int


class Design:
    """About 100 candidates, which are numbered by learner, and within a learner by split.

    `clusters` counts the clusters, and is 0 if the examples are independent.
    """

    def __init__(
        self, settings: Settings, classes: list[str], positive: int | None, rows: int, clusters: int
    ) -> None:
        self.settings, self.classes, self.positive = settings, classes, positive
        self.rows, self.clusters = rows, clusters
        default = ["logistic", "svm", "forest"]
        if rows > _MAX_ROWS_FOR_SVM:
            default.remove("svm")
        self.learners = list(settings.learners) or default
        self.splits = 2 * math.ceil(50 / len(self.learners))
        self.candidates = len(self.learners) * self.splits
        self.price = float(pad_up(math.log(self.candidates / PLACES)))  # Added to ln(1/epsilon).
        # Only where a count of errors is all that is asked of a test do ties lower the price.
        self.counts_errors = not clusters and settings.metrics in (["error"], ["accuracy"])

        count, units = (clusters, "clusters") if clusters else (rows, "examples")
        self.test_size = math.floor(count * settings.test_share)
        if count < MIN_EXAMPLES:
            raise InputError(f"there are {count} {units}, and fit needs at least {MIN_EXAMPLES}")
        if not 0 < self.test_size <= count - 2:
            rule = f"must leave at least 1 of the {count} {units} to test, and 2 to train on"
            raise FieldError("test_size", float(settings.test_share), rule)
        if "auc" in settings.metrics and positive is None:
            raise FieldError("positive", None, "missing; name the class whose AUC is wanted")

    def rows_of(self, candidate: int, clusters: Array) -> tuple[Array, Array]:
        """Return a candidate's training rows and its test rows."""
        return split_rows(self.settings.seed, candidate % self.splits, clusters, self.test_size)


def random_numbers(seed: int, purpose: str, size: int) -> Array:
    """Return independent whole numbers below 2^64. Each purpose has a stream of its own."""
    return np.frombuffer(hashlib.shake_256(f"{seed} {purpose}".encode()).digest(8 * size), ">u8")


def split_rows(seed: int, split: int, clusters: Array, test_size: int) -> tuple[Array, Array]:
    """Return the training rows and the test rows of one split, each in shuffled order.

    `clusters` numbers each row's cluster from 0, and `test_size` counts clusters. A shuffle is cut
    into as many disjoint test sets as fit. The labels play no part: stratifying breaks the proof.
    """
    units = int(clusters.max()) + 1
    shuffle, piece = divmod(split, units // test_size)
    order = np.argsort(random_numbers(seed, f"shuffle {shuffle}", units), kind="stable")
    place = np.argsort(order)[clusters]
    rows = np.argsort(place, kind="stable")
    is_test = place[rows] // test_size == piece
    return rows[~is_test], rows[is_test]


def shortlist(seed: int, scores: Array) -> Array:
    """Return the candidates with the lowest scores, best first, with ties broken at random."""
    return np.lexsort((random_numbers(seed, "ties", scores.size), scores))[:PLACES]


def draw(seed: int, scores: Array) -> tuple[int, float]:
    """Return one candidate of the shortlist, and its share of a place: below 1 if it was tied."""
    candidate = int(shortlist(seed, scores)[int(random_numbers(seed, "draw", 1)[0]) % PLACES])
    better, tied = np.sum(scores < scores[candidate]), np.sum(scores == scores[candidate])
    return candidate, min(float((PLACES - better) / tied), 1.0)
