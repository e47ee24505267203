"""Every bound again, in 60-digit arithmetic, from its defining inequality.

Nothing here comes from vcbound_cli: roots are found by bisection, not from closed forms, and tails
are plain sums of binomial coefficients.
"""

import bisect
import math
from fractions import Fraction

import mpmath
from mpmath import exp, log, loggamma, mpf, pi, sqrt

mpmath.mp.dps = 60
HALF = mpf(1) / 2
ONLY_BELOW_HALF = {f"catoni-{number}" for number in ("3.4", "4.2", "4.3", "4.5", "4.6", "4.7")}


def exact(number):
    """A float as the decimal that it was typed as."""
    return mpf(repr(number)) if isinstance(number, float) else mpf(number)


def log_choose(n, k):
    return loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1)


def growth(h=None, growth="exp", class_size=None, rule_class=None):
    def labellings(n):
        if class_size is not None:
            return log(class_size)
        if rule_class is not None:
            name, _, p = rule_class.partition(":")
            p = int(p or 0)
            counts = {
                "thresholds": n + 1,
                "intervals": 1 + n * (n + 1) // 2,
                "stumps": 2 + 2 * p * (n - 1),
                "halfspaces": 2 * sum(math.comb(n - 1, i) for i in range(p + 1)),
            }
            return log(counts[name])
        if growth == "sauer":
            return log(sum(math.comb(n, i) for i in range(min(h, n) + 1)))
        if growth == "power":
            return log(mpf(n) ** h + 1)
        return 0 if h == 0 else h * log(mpmath.e * n / h) if n > h else mpmath.inf

    return lambda n: min(labellings(int(n)), n * log(2))


def last_true(holds, low, high):
    """The end of the interval, starting at `low`, on which something holds."""
    if holds(high):
        return high
    while high - low > mpf(10) ** -22 * high and high > mpf(10) ** -320:
        middle = (low + high) / 2 if low > 0 else high / 1024
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def phi(p):
    return min(p, HALF) * (1 - min(p, HALF))


def kl(a, b):
    if b >= 1:
        return 0 if a == 1 else mpmath.inf
    return (a * log(a / b) if a else 0) + (1 - a) * mpmath.log1p((b - a) / (1 - b))


def _falling_sum(ratio, most):
    total = term = mpf(1)
    for i in range(most):
        term *= ratio(i)
        total += term
        if term < total * mpf(10) ** -40:
            break
    return total


def log_binomial_cdf(j, n, p, q=None):
    q = 1 - p if q is None else q
    if j >= n or p == 0:
        return mpf(0)
    if q == 0:
        return -mpmath.inf
    if j > n * p + 1:
        return mpmath.log1p(-exp(log_binomial_cdf(n - j - 1, n, q, p)))
    mass = log_choose(n, j) + j * log(p) + (n - j) * log(q)
    return mass + log(_falling_sum(lambda i: (j - i) * q / ((n - j + i + 1) * p), j))


def log_hypergeometric_cdf(j, n, marked, total):
    if j >= min(n, marked):
        return mpf(0)
    if n - j > total - marked:
        return -mpmath.inf
    if j * total > n * marked + total:
        return mpmath.log1p(-exp(log_hypergeometric_cdf(n - j - 1, n, total - marked, total)))
    rest = total - marked - n + j
    mass = log_choose(marked, j) + log_choose(total - marked, n - j) - log_choose(total, n)

    def ratio(i):
        return mpf((j - i) * (rest - i)) / ((marked - j + i + 1) * (n - j + i + 1))

    return mass + log(_falling_sum(ratio, min(j, rest)))


def largest_count(j, n, m, level):
    low, high = 0, m + 1
    while high - low > 1:
        middle = (low + high) // 2
        above = log_hypergeometric_cdf(j, n, j + middle, n + m) > level + mpf(10) ** -45
        low, high = (middle, high) if above else (low, middle)
    return low


def ghost(N, j, T, epsilon):
    sizes = {int(mpmath.ceil(mpf(2) ** (mpf(i) / 2) - mpf(10) ** -30)) for i in range(90)}
    sizes = [m for m in sizes if m <= 4 * N]
    price = log(len(sizes) / epsilon)
    exponents = (
        (T(N + m) + price + log_choose(j + m, m) - log_choose(N + m, m)) / m for m in sizes
    )
    return min(exp(min(exponents)), mpf(1))


def holdout(N, j, level):
    return last_true(lambda p: log_binomial_cdf(j, N, p) >= level, mpf(0), mpf(1))


def relative(N, r, h, T, epsilon, k, level):
    M = (k + 1) * N
    xi = mpmath.floor(M * exp(-level)) / M
    net = h * log(2 * mpmath.e / xi) + log(mpmath.e * (h + 1) * log(N) / (epsilon / 2))
    D, kappa = net + T(M), 1 + mpf(1) / k
    x = sqrt(8 * D / (xi * N))
    u = ((mpmath.expm1(x) - x) / x**2 + HALF) * kappa * sqrt(2 * xi * D / N)
    v = kappa * sqrt(2 * net / N)
    return last_true(lambda y: y - r <= u + v * sqrt(phi((r + k * y) / (k + 1) + xi)), r, mpf(1))


def _variances(N, r, T, epsilon, k, alpha, zeta):
    """For each theorem, the right side of (R - r)^2 <= f(R)."""
    kappa, d = 1 + mpf(1) / k, T((k + 1) * N) - log(epsilon)
    a = d - log(alpha)
    c = 2 * alpha * sqrt(a / pi) + alpha**2 / pi
    s = 1 - log(alpha) / (2 * d) + alpha / sqrt(pi * d)
    x = T(2 * N) + log(4 / epsilon)

    def pooled(R):
        return (r + k * R) / (k + 1)

    def mixed(R):
        return r + R - 2 * r * R

    return {
        "vapnik": lambda R: 4 * x * R / N,
        "catoni-1.1": lambda R: (
            2 * zeta * (T(2 * N) + log(log(2 * zeta * N) / (epsilon * log(zeta)))) * (R + r) / N
        ),
        "catoni-2.1": lambda R: 2 * d * (r / k + R) / N,
        "catoni-3.1": lambda R: 2 * d * mixed(R) / N,
        "catoni-3.4": lambda R: 2 * kappa**2 * d * phi(pooled(R)) / N,
        "catoni-4.2": lambda R: 2 * kappa**2 * s**2 * d * phi(R) / N,
        "catoni-4.3": lambda R: 2 * kappa**2 * (a * phi(pooled(R)) + c * phi(R)) / N,
        "catoni-4.4": lambda R: 2 * kappa * s**2 * d * R / N,
        "catoni-4.5": lambda R: 2 * (a * mixed(R) + 2 * c * phi(R)) / N,
        "catoni-4.6": lambda R: 2 * kappa**2 * d * phi(R) / N,
        "catoni-4.7": lambda R: 4 * d * phi(R) / N,
        "vapnik-pessimistic": lambda R: (mpf(1) / N + sqrt(x / N)) ** 2,
        "vc-original": lambda R: 8 * x / N,
        "rademacher": lambda R: (
            (sqrt(2 * (log(2 * N) + T(N)) / N) + sqrt(-2 * log(epsilon) / N) + mpf(1) / N) ** 2
        ),
        "parrondo": lambda R: (2 * (R - r) + T(2 * N) + log(6 / epsilon)) / N,
        "devroye": lambda R: (4 * (R - r) * (1 + R - r) + T(N * N) + log(4 / epsilon)) / (2 * N),
    }


def errors(r1, N, outward):
    """The count of errors. A rate within 1e-7 and 0.01/N of a count is that count."""
    count = Fraction(repr(r1)) * N
    is_noise = abs(count - round(count)) < min(Fraction(N, 10**7), Fraction(1, 100))
    return round(count) if is_noise else outward(count)


def upper(method, N, epsilon, r1, k=1, m=None, alpha=1, zeta=2, level=None, **capacity):
    """A method's upper bound with its parameters fixed."""
    T, epsilon, r = growth(**capacity), exact(epsilon), exact(r1)
    j, m = errors(r1, N, math.ceil), k * N if m is None else m
    if method in ("ghost-moment", "local-vc"):
        return ghost(N, j, T, epsilon)
    if method == "occam":
        return holdout(N, j, log(epsilon / capacity["class_size"]))
    if method == "blum-langford":
        return mpf(largest_count(j, N, m, log(epsilon) - T(N + m))) / m
    if method == "leboeuf":
        return mpf(max(1, largest_count(j, N, m, log(epsilon / 4) - T(N + m)))) / m
    if method in ("chernoff", "chernoff-median"):
        median = method == "chernoff-median"
        d = T(N + m) - log(epsilon / (1 + median))
        p = last_true(lambda p: N * kl(r, p) <= d, r, mpf(1))
        return min(r + (1 + mpf(1) / k) * (p - r) + mpf(median) / m, mpf(1))
    if method == "catoni-5.4":
        levels = [level] if level else range(1, int(math.log(N)) + 1)
        return min(relative(N, r, capacity["h"], T, epsilon, k, i) for i in levels)
    variance = _variances(N, r, T, epsilon, k, exact(alpha), exact(zeta))[method]
    bound = last_true(lambda R: (R - r) ** 2 <= variance(R), r, mpf(1))
    return mpf(1) if method in ONLY_BELOW_HALF and (r >= HALF or bound > HALF) else bound


def lower(method, N, epsilon, r1, **capacity):
    j, epsilon = errors(r1, N, math.floor), exact(epsilon)
    if method == "ghost-moment":
        return 1 - ghost(N, N - j, growth(**capacity), epsilon)
    level = log(epsilon / capacity["class_size"])
    if j == 0:
        return mpf(0)
    return last_true(lambda p: log_binomial_cdf(N - j, N, 1 - p, p) < level, mpf(0), mpf(1))


def _mean_entropy(bits, delta):
    def within(mu):
        return mu - bits - (bits * log(mu / bits) if bits else 0) <= -log(delta)

    return last_true(within, mpf(bits), 4 * bits - 4 * log(delta))


def global_entropy(N, j, epsilon, within):
    """`within[t]` is the number of patterns with at most t errors."""
    mu = _mean_entropy(log(within[N], 2), epsilon / 2)
    return ghost(N, j, lambda n: mu * n / N, epsilon / 2)


def local_entropy(N, j, epsilon, within):
    delta, bounds = epsilon / 48, []

    def B(count, mu):
        return ghost(N, count, lambda n: mu * n / N, delta)

    for i in range(1, 17):
        rho, J, previous = (mpf(i) / 16) ** 2, N, None
        while previous != J:
            mu, previous = _mean_entropy(log(max(1, within[J]), 2), delta), J
            J = bisect.bisect(range(J + 1), False, key=lambda t: B(N - t, mu) < 1 - rho) - 1
        if B(j, mu) > (mpf(i - 1) / 16) ** 2:
            bounds.append(min(rho, B(j, mu)))
    return max(bounds)
