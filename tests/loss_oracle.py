"""Slow, exact versions of the bounds on losses, written from their definitions."""

import math
from fractions import Fraction

import mpmath as mp


def exact(x):
    """The decimal that a float stands for."""
    return Fraction(repr(float(x)))


def chance_positive(weights):
    """P(sum of w E >= 0) for independent standard exponentials E, in the weights' own type."""
    negatives = [-w for w in weights if w < 0]
    row = [1] + [0] * len(negatives)
    for a in (w for w in weights if w > 0):
        for j, b in enumerate(negatives, 1):
            row[j] = (a * row[j - 1] + b * row[j]) / (a + b)
    return row[-1]


def gaffke_chance(losses, m):
    """The chance that Gaffke's bound compares with epsilon."""
    return chance_positive([x - m for x in [*losses, 1]]) if m < 1 else 0


def anytime_wealth(losses, counts, m):
    """The wealth that the anytime bound compares with 1/epsilon."""
    if m >= 1:
        return mp.inf
    bets = [mp.mpf(2) ** (mp.mpf(-j) / 2) for j in range(24)]
    pairs = list(zip(losses, counts, strict=True))
    products = (
        mp.fprod((1 - bet + bet * (1 - x) / (1 - m)) ** n for x, n in pairs) for bet in bets
    )
    return mp.fsum(products) / 24


def outcomes(probabilities, N):
    """Every way in which N draws can fall on the values of a law, with its probability."""
    first, *others = probabilities
    if not others:
        yield (N,), first**N
        return
    for count in range(N + 1):
        for rest, chance in outcomes(others, N - count):
            yield (count, *rest), math.comb(N, count) * first**count * chance
