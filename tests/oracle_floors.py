"""Every floor again, one case at a time, as docs/mathematics/floors.md defines it.

Nothing here comes from vcbound_cli. Tails are SciPy's, which suffice up to a million examples; the
relay is in 60-digit arithmetic, and sums of shortfalls are convolved term by term.
"""

import math
from typing import NamedTuple

import mpmath
import numpy as np
import oracle
from mpmath import mpf
from scipy.special import bdtr, bdtrc, pdtr
from scipy.stats import binom

SAFETY = 1 + 1e-6


def search(passes):
    """Bisect the log-odds. If `passes` returns None, move up without keeping the point."""
    low, high, found = -40, 30, 0
    for _ in range(44):
        middle = (low + high) / 2
        outcome = passes(x := 1 / (1 + math.exp(-middle)))
        low, high = (middle, high) if outcome or outcome is None else (low, middle)
        found = x if outcome else found
    return found * (1 - 1e-12)


def cdf(j, n, p):
    return 0.0 if j < 0 else 1.0 if j >= n else float(bdtr(j, n, p))


def any_of(count, chance):
    return 1.0 if chance >= 1 else -math.expm1(count * math.log1p(-chance))


def finite(N, j, epsilon, rules):
    """Exact, with no bound on the far tail."""

    def passes(x):
        tail = mpmath.exp(oracle.log_binomial_cdf(j, N, mpf(x)))
        return -mpmath.expm1(rules * mpmath.log1p(-tail)) > SAFETY * epsilon

    return search(passes)


def coupling(n, M):
    return mpmath.sqrt(max(n * (M - n + 1), 0))


def krawtchouk(z, M, x, degree):
    """The functions of degrees 0 to `degree`, at z."""
    values = [0, mpmath.sqrt(mpmath.binomial(M, z) * x**z * (1 - x) ** (M - z))]
    for n in range(degree):
        step = (M * x + n * (1 - 2 * x) - z) * values[-1] / mpmath.sqrt(x * (1 - x))
        values.append((step - coupling(n, M) * values[-2]) / coupling(n + 1, M))
    return values[1:]


def relay_chance(N, j, h, x):
    """The exact chance that some rule of the relay makes at most j errors."""
    rows = mpmath.matrix([krawtchouk(z, N + h, mpf(x), h) for z in range(j + 1)])
    return float(1 - mpmath.det(mpmath.eye(h + 1) - rows.T * rows))


def relay(N, j, epsilon, h):
    M, k, y = N + h, min(h, j), max(h, j)
    s = [coupling(n, M) for n in range(k + 3)]

    def by_trace(x):
        u, v = (krawtchouk(z, M, x := mpf(x), k) for z in (y, y + 1))
        if min(u) <= 0:
            return None
        mixed = (x * u[n + 1] * v[n] + (1 - x) * u[n] * v[n + 1] for n in range(k))
        mean = coupling(y + 1, M) * sum((k - n) / s[n + 1] * z for n, z in enumerate(mixed))
        mean += (k + 1) * mpmath.exp(oracle.log_binomial_cdf(y, M, x))
        return -mpmath.expm1(-mean) > SAFETY * epsilon

    W = min(k + 1, math.ceil(3 * k ** (1 / 3) - 1e-9) + 1)
    e = np.zeros(k + 3)  # The last entry also serves as e[-1].
    e[k - W + 1 : k + 1] = np.sqrt(2 / (W + 1)) * np.sin(np.pi * np.arange(1, W + 1) / (W + 1))

    def by_window(x):
        n, links = np.arange(k + 2), np.array(s, float)
        g = (M * x + n * (1 - 2 * x) - y - 1) * e[n]
        g -= math.sqrt(x * (1 - x)) * (links[n] * e[n - 1] + links[n + 1] * e[n + 1])
        return e[n] @ g < 0 and (e[n] @ g) ** 2 / (g @ g) > SAFETY * epsilon

    return max(search(by_window), search(by_trace) if k <= 2000 else 0)


class Arms(NamedTuple):
    """A floor, with the space that gives it."""

    x: float
    mu: float
    count: int
    length: float


def _longer_arms(h, n, length, step, reaches):
    """Return the chance that the h best of n arms add up to a given length."""
    steps = np.arange(64)
    within = np.array([reaches(length - i * step) for i in steps])
    weights, sums = np.diff(binom.sf(h - 1, n, within), prepend=0), {}
    for i in np.flatnonzero(weights > 1e-15):
        one = np.diff(within[: i + 1], prepend=0) / within[i]
        if h > 100:
            mean = one @ steps[: i + 1]
            sums[i] = (h - 1) * mean, (h - 1) * (one @ (steps[: i + 1] - mean) ** 2)
        else:
            law = np.ones(1)
            for _ in range(h - 1):
                law = np.convolve(law, one)
            sums[i] = law

    def others_within(i, most):
        if h <= 100:
            return sums[i][: max(most + 1, 0)].sum()
        z = max(0, most + 1 - sums[i][0])
        return z * z / (z * z + sums[i][1] + 1e-9)

    def chance(s):
        d = math.floor((h * length - s) / step)
        return sum(weights[i] * others_within(i, d - i) for i in sums) - 1e-11

    return chance


def _arms_in_space(N, j, epsilon, h, mu):
    a, w = divmod(j, h)

    def reaches(t):
        return min(pdtr(a, max(t, 0)), 1 - 1e-5)

    def floor_of(chance):
        def passes(x):
            few, C = pdtr(N - 1, mu), -N * math.log1p(-x) - mu * x
            allowed = epsilon + few
            if C <= 30:
                topped_up = math.exp(C) * pdtr(N - 1, mu * (1 - x))
                allowed = min(allowed, epsilon * (1 - few + topped_up))
            return pdtr(w, w) * chance(x * mu - w) > SAFETY * allowed

        return search(passes)

    def of_cells(s):
        if s <= 0:
            return 1
        n = min(math.floor((mu - w) / (s / h)), 2**31 - 1)
        return bdtrc(h - 1, n, reaches(s / h)) if n >= h else 0

    x = floor_of(of_cells)
    if (t := (x * mu - w) / h) <= 0:
        return
    yield Arms(x, mu, math.floor((mu - w) / t), t)
    spread = t - a + math.sqrt((t - a) ** 2 + 4 * a)
    sigma = min(t, 2 * t / spread)
    for stretch in (1, 2) if h > 1 else ():
        n = max(h, math.floor((mu - w) / (t + stretch * sigma)))
        length = (mu - w) / n
        yield Arms(floor_of(_longer_arms(h, n, length, sigma / 16, reaches)), mu, n, length)


def arms(N, j, epsilon, h):
    spaces = (N + math.sqrt(N) / 2, N + math.sqrt(-1.5 * N * math.log(epsilon)))
    found = (each for mu in spaces for each in _arms_in_space(N, j, epsilon, h, mu))
    return max(found, default=Arms(0, 0, 0, 0))


def zones_chance(N, j, x, p):
    if x >= 0.5:
        return 0
    F = cdf(j, N, x)
    q = F * (2 - F) + binom.pmf(j, N, x) * max(0, (N - j) * x / (1 - x) - j - 1)
    return any_of(min(p, math.floor(1 / (2 * x))), q)


def coins_chance(N, j, x, p):
    if x >= 0.5 or 2 * p * x <= 1:
        return 0
    width, v, chance = math.isqrt(N) // 16 + 1, (1 - 2 * x) / (2 - 2 * x), 0
    for low in range(-(-N // 2), N + 1, width)[:24]:
        high = min(low + width - 1, N)
        n = high + N - low
        below = cdf(high - j - 1, n - j, v) + cdf(N - low - j - 1, n - j, v) - 1 - 1e-6
        q = math.exp(binom.logpmf(j, n, x) - binom.logpmf(high, n, 0.5)) * max(0, below)
        chance += (2 * (high - low + 1) - (2 * low == N)) * binom.pmf(high, N, 0.5) * any_of(p, q)
    return chance


def stumps(N, j, epsilon, p):
    def passes(x):
        plain, level = any_of(p, cdf(j, N, x)), SAFETY * epsilon
        return max(plain, zones_chance(N, j, x, p)) > level or coins_chance(N, j, x, p) > level

    return max(search(passes), relay(N, j, epsilon, 1))


def floor(N, errors, epsilon, h=None, class_size=None, rule_class=None):
    case = N, errors, max(epsilon, 1e-250)
    if errors == N:
        return 1
    if class_size or h == 0:
        return finite(*case, class_size or 1)
    if h:
        return max(relay(*case, h), arms(*case, h).x)
    name, _, p = rule_class.partition(":")
    if name == "intervals":
        zones = search(lambda x: zones_chance(N, errors, x, math.inf) > SAFETY * case[2])
        return max(stumps(*case, 1), zones)
    if name in ("thresholds", "stumps"):
        return stumps(*case, int(p or 1))
    sizes = oracle.model_sizes(rule_class)
    p = sizes.get("nonzero", sizes["features"]) if name == "linear" else int(p)
    if p == 0:
        return finite(*case, 1)
    return max(relay(*case, p), arms(*case, (p - 1) // 2).x if p >= 3 else stumps(*case, p))
