"""The arms: a class of VC dimension h whose rules err on the first part of h among many segments.

The space has the length mu, and holds Poisson(mu) examples. With j = ah + w, a rule may meet a
examples on each of its arms, and w on an atom that all rules share. `rest` is 1 - x.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Array
from ...numerics.quick_tails import binomial_cdf, poisson_cdf
from .search import SAFETY, Cases, highest_passing

_STEPS = np.arange(64.0)[:, None]  # The shortfalls of an arm that are counted, in sigma/16.
_MOST_CONVOLVED = 100
_MOST_ARMS = 1e15  # Floats count exactly up to here. Fewer arms only lower the chance.

Chance = Callable[[Array], Array]


class _Space(Cases):
    """The cases, each with its VC dimension and the length of its space."""

    def __init__(self, cases: Cases, h: Array, mu: Array) -> None:
        super().__init__(cases.N, cases.j, cases.epsilon)
        self.h, self.mu = h, mu
        self.a, self.w = np.divmod(cases.j, h)

    def reaches(self, length: Array) -> Array:
        """Return the chance that an arm holds at most a examples within this length."""
        return np.clip(poisson_cdf(self.a, length), 1e-300, 1 - 1e-5)

    def enough_of(self, arms: Array, chance: Array) -> Array:
        """Return the chance that at least h of so many arms succeed, each with this chance."""
        return binomial_cdf(arms - self.h, arms, 1 - chance, chance)

    def search(self, chance_of_length: Chance) -> Array:
        """Return the floor, given the chance that the h best arms add up to a length."""
        N, mu, epsilon = self.N, self.mu, self.epsilon
        atom_is_quiet, too_few = poisson_cdf(self.w, self.w), poisson_cdf(N - 1, mu)

        def passes(x: Array, rest: Array) -> Array:
            # The most chance that a Poisson sample can have, if one of N has at most epsilon.
            exponent = -N * np.where(x < 0.5, np.log1p(-x), np.log(rest)) - mu * x
            topped_up = np.exp(np.minimum(exponent, 30)) * poisson_cdf(N - 1, mu * rest)
            second = np.where(exponent > 30, np.inf, epsilon * (1 - too_few + topped_up))
            allowed = np.minimum(epsilon + too_few, second)
            return atom_is_quiet * chance_of_length(x * mu - self.w) > SAFETY * allowed

        return highest_passing(passes, len(self))


def _cells(space: _Space) -> Array:
    """Return the floor from arms that are just long enough, so that a rule takes h whole ones."""

    def chance(length: Array) -> Array:
        each = np.maximum(length, 1e-100) / space.h
        arms = np.minimum(np.floor((space.mu - space.w) / each), _MOST_ARMS)
        return np.where(length > 0, space.enough_of(arms, space.reaches(each)), 1)

    return space.search(chance)


def _convolved(h: Array, within: Array, weights: Array) -> Chance:
    """Return the law of the h least shortfalls' sum, as a function of the most that it may be."""
    laws = np.zeros((h.size, _STEPS.size * int(h.max())))
    for law, count, cdf, weight in zip(laws, h.astype(int), within.T, weights.T, strict=True):
        if not (worst := np.flatnonzero(weight > 1e-14)).size:
            continue
        conditioned = np.where(worst[:, None] >= _STEPS.T, np.diff(cdf, prepend=0), 0)
        size = (count - 1) * worst[-1] + 1
        padded = max(_STEPS.size, 1 << int(size).bit_length())
        spectra = np.fft.rfft(conditioned / cdf[worst, None], padded)
        for i, others in zip(worst, np.fft.irfft(spectra ** (count - 1)), strict=True):
            law[i : i + size] += weight[i] * others[:size]
    cdfs = np.hstack([np.zeros((h.size, 1)), laws.cumsum(axis=1)])
    return lambda most: cdfs[np.arange(h.size), np.clip(most + 1, 0, laws.shape[1]).astype(int)]


def _by_cantelli(h: Array, within: Array, weights: Array) -> Chance:
    """Return a lower bound on the law that `_convolved` computes, from two moments."""
    masses = np.diff(within, axis=0, prepend=0)
    first, second = ((masses * _STEPS**power).cumsum(axis=0) / within for power in (1, 2))
    mean, variance = _STEPS + (h - 1) * first, (h - 1) * np.maximum(second - first**2, 0)

    def chance(most: Array) -> Array:
        square = np.maximum(most[:, None] + 1 - mean, 0) ** 2
        return (weights * square / (square + variance + 1e-9)).sum(axis=1)

    return chance


def _longer_arms(
    space: _Space, cell: Array, stretch: Array, law: Callable[[Array, Array, Array], Chance]
) -> Array:
    """Return the floor from arms that are longer than a `cell`, by `stretch` times its spread."""
    a, h, room = space.a, space.h, space.mu - space.w
    sigma = 2 * cell / np.maximum(2, cell - a + np.sqrt((cell - a) ** 2 + 4 * a))
    arms = np.clip(np.floor(room / (cell + stretch * sigma)), h, _MOST_ARMS)
    length, step = room / arms, sigma / 16
    # The chance that one arm falls short by at most i steps, and that the h-th best does by i.
    within = np.maximum.accumulate(space.reaches(length - _STEPS * step))
    weights = np.diff(space.enough_of(arms, within), axis=0, prepend=0)
    at_most = law(h, within, weights)
    return space.search(lambda needed: at_most(np.floor((h * length - needed) / step)) - 1e-11)


def arms(cases: Cases, h: Array) -> Array:
    """Return the floor of the arms, for h >= 1: the best of two spaces, with three designs each."""
    N, twice = cases.N, np.tile(np.arange(h.size), 2)
    surplus = np.concatenate([np.sqrt(N) / 2, np.sqrt(-1.5 * N * np.log(cases.epsilon))])
    space = _Space(cases.take(twice), h[twice], N[twice] + surplus)
    found = _cells(space)
    cell = (found * space.mu - space.w) / space.h
    floors = np.where(cell > 0, found, 0)
    is_small = space.h <= _MOST_CONVOLVED
    for law, suits in ((_convolved, is_small), (_by_cantelli, ~is_small)):
        rows = np.flatnonzero(suits & (cell > 0) & (space.h > 1)).repeat(2)
        if rows.size:
            stretch = np.resize([1.0, 2.0], rows.size)
            np.maximum.at(floors, rows, _longer_arms(space.take(rows), cell[rows], stretch, law))
    return floors.reshape(2, -1).max(axis=0)
