"""Floors: numbers below which no valid bound on the risk can lie.

Each floor x comes with a design: a class of rules and a law under which, with a chance above
epsilon, some rule of risk x makes at most j errors on N examples. A floor that is too high would
call a true bound impossible, so everything here errs downward.

Derived for this project; docs/mathematics/floors.md has the proofs.
Throughout, x is the risk on trial and `rest` is 1 - x.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..complexity.base import Complexity
from ..complexity.kinds import Finite, VCDimension
from ..complexity.named import Halfspaces, Intervals, Linear, Stumps, Thresholds
from ..evidence.base import ErrorCount
from ..numerics.arrays import Array, Real
from ..numerics.columns import Rowwise
from ..numerics.newton import from_logit
from ..numerics.quick_tails import binomial_cdf, poisson_cdf
from ..numerics.rounding import floor_and_ceiling
from ..numerics.tails import binomial_log_mass
from ..problem import Problem

# A chance must exceed epsilon by this factor, which is far more than its rounding error.
SAFETY = 1 + 1e-6
_LOWEST_LOGIT, _LOGIT_SPAN, _BISECTIONS = -40.0, 70.0, 44
_MOST_CELLS = 1 << 18
_LONGEST_TRACE = 2000  # The most degrees in the relay's recurrence.
_STEPS = np.arange(64.0)[:, None]  # The shortfalls of an arm that are counted, in sigma/16.
_MOST_CONVOLVED = 100
_MOST_ARMS = 1e15  # Floats count exactly up to here. Fewer arms only lower the chance.
_BINS = 24  # Of the commoner label's count, for stumps.
_LEAST_EPSILON = 1e-250  # A smaller chance could underflow. A larger epsilon only lowers a floor.
_BATCH = 256  # A case can need a quarter of a megabyte.

# Takes x and 1 - x, with a column for each case, and returns where x passes. A design that cannot
# judge an x that is too low returns NaN there: the search moves up, and does not keep that x.
Test = Callable[[Array, Array], Array]
Chance = Callable[[Array], Array]


class Cases(Rowwise):
    """Some cases, each with j < N errors on N examples."""

    def __init__(self, N: Array, j: Array, epsilon: Array) -> None:
        self.N, self.j, self.epsilon = N, j, epsilon


def highest_passing(passes: Test, size: int) -> Array:
    """Bisect the log-odds of x, and return just under the last x that passed, or 0 if none did.

    Any x that passes is a floor, so the test need not be monotone.
    """
    low, found, every = np.zeros(size), np.zeros(size), np.arange(size)
    if not size:
        return found
    # For few cases the overhead of a test dominates, so one test covers several bisections.
    levels = 4 if size <= 8 else 1
    for done in range(levels, _BISECTIONS + 1, levels):
        unit = 2.0**-done
        points = low + unit * np.arange(1, 2**levels)[:, None]
        x, rest = from_logit(_LOWEST_LOGIT + _LOGIT_SPAN * points)
        with np.errstate(divide="ignore"):  # A certain event has ln(1 - chance) = -inf.
            outcomes = passes(x, rest)
        steps = np.zeros(size, int)
        for level in reversed(range(levels)):
            middle = steps + 2**level - 1, every
            found = np.where(outcomes[middle] == 1, x[middle], found)
            steps += np.where(outcomes[middle] == 0, 0, 2**level)
        low += unit * steps
    return found * (1 - 1e-12)


def in_groups(floors_of: Callable[[Array], Array], cells: Array) -> Array:
    """Call `floors_of` on groups of rows that need about as many `cells` of memory each."""
    floors, order = np.zeros(cells.size), np.argsort(-cells)
    while order.size:
        most = cells[order[0]]
        size = np.count_nonzero(cells[order[: int(_MOST_CELLS // most) + 1]] > most / 4)
        floors[order[:size]] = floors_of(order[:size])
        order = order[size:]
    return floors


def _coupling(n: Array, M: Array) -> Array:
    """Return the coefficients s(n) of the recurrence, which are 0 outside 1..M."""
    return np.sqrt(np.maximum(n * (M - n + 1), 0))


def _trace(cases: Cases, h: Array) -> Array:
    """Return the floor from the mean number of particles at or below y."""
    M, k, y = cases.N + h, np.minimum(h, cases.j), np.maximum(h, cases.j)
    degrees = np.arange(k.max())[:, None, None]
    n = np.minimum(degrees, k)  # A case with a smaller k than others of its group marks time.
    following = _coupling(n + 1, M)
    back, weight = _coupling(n, M) / following, (k - n) / following

    def passes(x: Array, rest: Array) -> Array:
        scale = np.sqrt(x * rest) * following
        at_y = ((M - y) * x - y * rest + n * (rest - x)) / scale
        # The ratios phi(n + 1)/phi(n) of the Krawtchouk functions, at y and at y + 1.
        ratios = np.stack([at_y, at_y - 1 / scale], axis=1)
        with np.errstate(over="ignore", invalid="ignore"):  # Only where the result is not used.
            for degree in range(1, len(ratios)):
                ratios[degree] -= back[degree] / ratios[degree - 1]
            u, v = ratios[:, 0], ratios[:, 1]
            growth = np.concatenate([np.ones((1, *x.shape)), u * v])[:-1]
            log_first = binomial_log_mass(y, M, x, rest) + np.log((M - y) * np.sqrt(x / rest))
            products = np.exp(log_first + np.log(np.abs(growth)).cumsum(axis=0))
            terms = weight * products * np.sign(growth).cumprod(axis=0) * (x * u + rest * v)
            mean = (k + 1) * binomial_cdf(y, M, x, rest) + terms.sum(axis=0, where=degrees < k)
            is_passed = -np.expm1(-mean) > SAFETY * cases.epsilon
        is_trusted = (u > 0).all(axis=0, where=degrees < k)
        return np.where(is_trusted, is_passed, np.nan)

    return highest_passing(passes, cases.N.size)


def _window_width(k: Array) -> Array:
    return np.minimum(k + 1, np.ceil(3 * np.cbrt(k)) + 1)


def _window(cases: Cases, h: Array) -> Array:
    """Return the floor from Cantelli's inequality, for a sine wave over the highest degrees."""
    M, k, y = cases.N + h, np.minimum(h, cases.j), np.maximum(h, cases.j)
    width = _window_width(k)
    i = np.arange(width.max() + 2)[:, None, None]

    def wave(i: Array) -> Array:
        sine = np.sqrt(2 / (width + 1)) * np.sin(np.pi * i / (width + 1))
        return np.where((i >= 1) & (i <= width), sine, 0)

    n, e = k - width + i, wave(i)
    neighbours = _coupling(n, M) * wave(i - 1) + _coupling(n + 1, M) * wave(i + 1)

    def passes(x: Array, rest: Array) -> Array:
        g = ((M - y) * x - y * rest - 1 + n * (rest - x)) * e - np.sqrt(x * rest) * neighbours
        mean = (e * g).sum(axis=0)
        return (mean < 0) & (mean**2 > SAFETY * cases.epsilon * (g * g).sum(axis=0))

    return highest_passing(passes, cases.N.size)


def relay(cases: Cases, h: Array) -> Array:
    """Return the floor of the relay, whose rules hand over h >= 1 times among h + 1 noisy marks.

    Its fewest errors are the lowest particle of a Krawtchouk ensemble, whose law has two lower
    bounds here. As in the proof, M = N + h, k = min(h, j) and y = max(h, j).
    """
    k = np.minimum(h, cases.j)
    floors = in_groups(lambda rows: _window(cases.take(rows), h[rows]), _window_width(k) + 16)
    is_short = k <= _LONGEST_TRACE
    cases, h = cases.take(is_short), h[is_short]
    traces = in_groups(lambda rows: _trace(cases.take(rows), h[rows]), k[is_short] + 16)
    floors[is_short] = np.maximum(floors[is_short], traces)
    return floors


class _Space(Cases):
    """The cases of the arms, each with its h and a space of length mu for Poisson(mu) examples.

    With j = ah + w, a rule may meet a examples on each of its arms, and w on a shared atom.
    """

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

        return highest_passing(passes, N.size)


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
    """Return the floor of rules that err on the first part of h >= 1 among many segments."""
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


def _any_of(count: Real, chance: Array) -> Array:
    """Return the chance that at least one of so many independent events happens."""
    return -np.expm1(count * np.log1p(-np.minimum(chance, 1)))


def _log_far_tail(cases: Cases, x: Array, rest: Array) -> Array:
    """Return a lower bound on ln Bin(j; N, x), from a geometric series under its last terms."""
    N, j = cases.N, cases.j
    terms = np.minimum(j, np.floor(np.sqrt(j)) + 30)
    ratio = (j - terms + 1) * rest / ((N - j + terms) * x)
    return binomial_log_mass(j, N, x, rest) + np.log((1 - ratio ** (terms + 1)) / (1 - ratio))


def finite(cases: Cases, log_size: Array) -> Array:
    """Return the floor of e^log_size independent rules."""
    # A size such as 2^2.5 is rounded down. Above e^27, the factor 1 - 1e-12 does that.
    whole = np.floor(np.exp(np.minimum(log_size, 27)) * (1 + 1e-14))
    log_size = np.where(log_size < 27, np.log(whole), log_size) * (1 - 1e-12)
    level = SAFETY * cases.epsilon

    def passes(x: Array, rest: Array) -> Array:
        tail = binomial_cdf(cases.j, cases.N, x, rest)
        log_rate = np.log(-np.log1p(-tail))  # -ln(1 - F), which is at least F.
        if (is_tiny := tail < 1e-280).any():
            their_cases = cases.take(np.nonzero(is_tiny)[1])
            log_rate[is_tiny] = _log_far_tail(their_cases, x[is_tiny], rest[is_tiny])
        return log_size + log_rate > np.log(-np.log1p(-np.minimum(level, 1)))

    return highest_passing(passes, cases.N.size)


def _zone_chance(cases: Cases, features: float, tail: Array, x: Array, rest: Array) -> Array:
    """Each feature decides the label except in its own zone, of mass 2x. `tail` is Bin(j; N, x)."""
    N, j = cases.N, cases.j
    mass = np.exp(binomial_log_mass(j, N, x, rest))
    in_one = tail * (2 - tail) + mass * np.maximum(0, (N - j) * x / rest - j - 1)
    count = np.clip(np.floor(1 / (2 * x)), 1, features)
    return np.where(x < 0.5, _any_of(count, in_one), 0)


def _coin_chance(cases: Cases, features: float, x: Array, rest: Array) -> Array:
    """The zones overlap, independently. Each row is one bin of the commoner label's count."""
    N, j = cases.N, cases.j
    width = np.floor(np.sqrt(N) / 16) + 1
    start = np.ceil(N / 2) + width * np.arange(_BINS)[:, None]
    low, high = np.minimum(start, N), np.minimum(start + width - 1, N)
    n, v = high + N - low, (rest - x) / (2 * rest)
    first, second = (binomial_cdf(count - j - 1, n - j, v, 1 - v) for count in (high, N - low))
    both_below = first + second - 1 - 1e-6
    log_ratio = binomial_log_mass(j, n, x, rest) - binomial_log_mass(high, n, 0.5, 0.5)
    in_one = np.exp(log_ratio) * np.maximum(both_below, 0)
    counts = np.where(start <= N, 2 * (high - low + 1) - (2 * low == N), 0)
    weight = counts * np.exp(binomial_log_mass(high, N, 0.5, 0.5))
    return (weight * _any_of(features, in_one)).sum(axis=0)


def zones(cases: Cases) -> Array:
    """Return the floor of as many zones as fit on a line, each with an interval sliding in it."""

    def passes(x: Array, rest: Array) -> Array:
        tail = binomial_cdf(cases.j, cases.N, x, rest)
        return _zone_chance(cases, np.inf, tail, x, rest) > SAFETY * cases.epsilon

    return highest_passing(passes, cases.N.size)


def marks(cases: Cases, features: int) -> Array:
    """Return the floor of stumps, from the best of three designs."""

    def passes(x: Array, rest: Array) -> Array:
        tail = binomial_cdf(cases.j, cases.N, x, rest)
        chance = np.maximum(_any_of(features, tail), _zone_chance(cases, features, tail, x, rest))
        crowded = (x < rest) & (2 * features * x > 1) & (chance <= SAFETY * cases.epsilon)
        their_cases = cases.take(np.nonzero(crowded)[1])
        chance[crowded] = _coin_chance(their_cases, features, x[crowded], rest[crowded])
        return chance > SAFETY * cases.epsilon

    return highest_passing(passes, cases.N.size)


def _of_complexity(cases: Cases, complexity: Complexity) -> Array:
    """Return the best floor among the designs that fit into the class, or NaN if none is known."""
    ones = np.ones(cases.N.size)
    if isinstance(complexity, Finite):
        return finite(cases, complexity.log_size)
    if type(complexity) is VCDimension:  # The winner among several classes is another complexity.
        h, floors = complexity.h, 0 * ones
        floors[h == 0] = finite(cases.take(h == 0), h[h == 0])
        richer = cases.take(h > 0), h[h > 0]
        floors[h > 0] = np.maximum(relay(*richer), arms(*richer))
        return floors
    if isinstance(complexity, (Thresholds, Intervals, Stumps)):
        floors = np.maximum(marks(cases, complexity.features or 1), relay(cases, ones))
        return np.maximum(floors, zones(cases)) if isinstance(complexity, Intervals) else floors
    if isinstance(complexity, Linear):
        p = complexity.sizes.get("nonzero", complexity.sizes["features"])
    elif isinstance(complexity, Halfspaces):
        p = complexity.features
    else:
        return np.nan * ones
    if p == 0:
        return finite(cases, 0 * ones)
    other = arms(cases, (p - 1) // 2 * ones) if p >= 3 else _of_complexity(cases, Stumps(str(p)))
    return np.maximum(relay(cases, p * ones), other)


def floor(problem: Problem) -> Array:
    """Return each case's floor at its whole epsilon, or NaN if its complexity has none."""
    floors = np.full(len(problem), np.nan)
    if not isinstance(problem.evidence, ErrorCount):
        return floors
    N, j = problem.N, floor_and_ceiling(problem.r, problem.N)[0]
    cases = Cases(N, np.minimum(j, N - 1), np.maximum(problem.epsilon, _LEAST_EPSILON))
    for start in range(0, len(problem), _BATCH):
        rows = slice(start, start + _BATCH)
        floors[rows] = _of_complexity(cases.take(rows), problem.complexity.take(rows))
    return np.where((j == N) & (floors >= 0), 1.0, floors)
