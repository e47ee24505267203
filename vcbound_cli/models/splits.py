"""Every random choice of `fit`: the splits, each candidate's random stream, and the draw.

All follow from the seed by SHAKE-256, which no new version of a library can change, so that a
certificate can still be checked years later.
"""

from __future__ import annotations

import hashlib
import math
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array

PLACES = 5  # On the shortlist.


def splits_per_learner(learners: int) -> int:
    """An even number, which makes about 100 candidates in all."""
    return 2 * math.ceil(50 / learners)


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


class Draw(NamedTuple):
    candidate: int
    share: float  # Its chance of being drawn, times the number of places: below 1 if it was tied.


def shortlist(seed: int, scores: Array) -> Array:
    """Return the candidates with the lowest scores, best first, with ties broken at random."""
    return np.lexsort((random_numbers(seed, "ties", scores.size), scores))[:PLACES]


def draw(seed: int, scores: Array) -> Draw:
    """Draw one candidate from the shortlist, each with the same chance."""
    best = shortlist(seed, scores)
    candidate = int(best[int(random_numbers(seed, "draw", 1)[0]) % PLACES])
    better, tied = np.sum(scores < scores[candidate]), np.sum(scores == scores[candidate])
    return Draw(candidate, min(float((PLACES - better) / tied), 1.0))
