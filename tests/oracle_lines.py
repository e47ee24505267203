"""`two-ghost` and `probe-chaining` in high precision, transcribed from their theorems.

Nothing here comes from vcbound_cli. T is a growth function, such as `oracle.growth(h=10)`.
"""

import mpmath
from mpmath import exp, log, mpf, sqrt


def _ceiling(x):
    return int(mpmath.ceil(mpmath.nint(x * 10**6) / 10**6))


def effective_dimension(N, T):
    return max(mpf(1), (T(2 * N) - T(N)) / log(2))


def rates(N, T, epsilon):
    """Each rate q, with the level of its line."""
    octaves = mpmath.nint(log(N / effective_dimension(N, T), 2) * 10**9) / 10**9
    count = max(1, int(mpmath.floor(octaves)))
    listed = [(mpf(2) ** -i, epsilon / (i * (i + 1))) for i in range(1, count + 1)]
    return [*listed, (mpf(2) ** (-count - 2), epsilon / (count + 1))]


def _kl_inverse(q, x):
    low, high = q, mpf(1)
    for _ in range(130):
        p = (low + high) / 2
        below = q * log(q / p) + (1 - q) * log((1 - q) / (1 - p)) <= x
        low, high = (p, high) if below else (low, p)
    return high


def _least_log_gap(g, a):
    """The minimum over [0, 1] of ln(g[0] + g[1] y + g[2] y^2) - ay."""
    A, B, C = a * g[2], a * g[1] - 2 * g[2], a * g[0] - g[1]
    points = [0, 1]
    if B * B >= 4 * A * C:
        points += [(-B + sign * sqrt(B * B - 4 * A * C)) / (2 * A) for sign in (-1, 1)]
    return min(log(g[0] + g[1] * y + g[2] * y * y) - a * y for y in points if 0 <= y <= 1)


def two_ghost_lines(N, T, epsilon):
    """Each line, as its values at r = 0 and r = 1."""
    for q, level in rates(N, T, epsilon):
        x = (T(3 * N) - log(level)) / N
        p = _kl_inverse(q, x)
        s = mpf(1) / 2 if p == 1 else min((p - q) / (p * (1 - p)), 1 / (2 * p))
        u = s - s * s * p
        v = min(s * s, 2 - u)
        g0, g1 = (1, u, v), (1 - u, u - v, v)
        log_slopes = [(g[1] + 2 * g[2] * p) / (g[0] + g[1] * p + g[2] * p * p) for g in (g0, g1)]
        a = (1 - q) * log_slopes[0] + q * log_slopes[1]
        if 0 <= u < 1 and 0 <= v <= 2 - u and a > 0:
            yield [(x - _least_log_gap(g, a)) / a for g in (g0, g1)]


def majorant_slopes(t, W):
    """The slope on each segment of the least concave majorant of the points (t[i], W[i])."""
    slopes = []
    while (i := len(slopes)) < len(t) - 1:
        slope, end = max(((W[j] - W[i]) / (t[j] - t[i]), j) for j in range(i + 1, len(t)))
        slopes += [slope] * (end - i)
    return slopes


def _probe_cost(T, h_star, lambdas, c):
    U = [(exp(x) - (exp(x) - 1) / x) / (4 * log(2)) for x in lambdas]
    t, W = [0], [0]
    for i in range(1, len(lambdas)):
        this, following, rise = lambdas[i - 1], lambdas[i], U[i] - U[i - 1]
        probes = mpf("1.35") * c * this * following * rise / (following - this) + 3 * h_star
        t.append(_ceiling(probes) + i - 1)
        W.append(W[-1] + (t[i] - t[i - 1]) * (1 / this - 1 / lambdas[-1]) + c * rise)
    growth = [0, *map(T, t[1:])]
    return sum(w * (growth[i + 1] - growth[i]) for i, w in enumerate(majorant_slopes(t, W)))


def probe_chaining_lines(N, T, epsilon, k=None):
    """Each line, as its values at r = 0 and r = 1."""
    h_star, ratio = effective_dimension(N, T), mpf("1.1")
    k = k or min(10**6, _ceiling(4 * sqrt(N / h_star)))
    for q, level in rates(N, T, epsilon):
        D, variance = -log(level), q * (1 - q)
        first = min(mpf(3), sqrt(2 * (T(_ceiling(3 * h_star / variance)) + D) / (N * variance)))
        lambdas = [first * ratio**i for i in range(1 + int(log(3 / first) / log(ratio)))]
        z = log(1 + q * (exp(first) - 1))
        C = _probe_cost(T, h_star, lambdas, N * exp(z - first)) + T((k + 1) * N) / lambdas[-1]
        rest, divisor = (D + first * C) / N + exp(z) - 1 - z, exp(z) * (1 - exp(-first))
        yield [r + (1 + mpf(1) / k) * ((first * r + rest) / divisor - r) for r in (0, 1)]


def least(lines, r):
    return min([mpf(1), *((1 - r) * at_zero + r * at_one for at_zero, at_one in lines)])


def two_ghost(N, r, T, epsilon):
    return least(two_ghost_lines(N, T, epsilon), r)


def probe_chaining(N, r, T, epsilon, k=None):
    return least(probe_chaining_lines(N, T, epsilon, k), r)
