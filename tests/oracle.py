"""Every bound again, in 60-digit arithmetic, from its defining inequality.

Nothing here comes from vcbound_cli: roots are found by bisection, not from closed forms, and tails
are plain sums of binomial coefficients.
"""

import bisect
import functools
import itertools
import math
from fractions import Fraction

import loss_oracle
import mpmath
import oracle_lines
from mpmath import exp, log, loggamma, mpf, pi, sqrt

mpmath.mp.dps = 60
HALF = mpf(1) / 2
ONLY_BELOW_HALF = {f"catoni-{number}" for number in ("3.4", "4.2", "4.3", "4.5", "4.6", "4.7")}
MODELS = ("tree", "forest", "linear", "boxes", "relu", "natarajan")
GHOST_SIZES = {int(mpmath.ceil(mpf(2) ** (mpf(i) / 2) - mpf(10) ** -30)) for i in range(90)}
PAC_BAYES = ("maurer", "mcallester", "thiemann", "catoni-2007", "catoni-2.5")


def exact(number):
    """A float as the decimal that it was typed as."""
    return mpf(repr(number)) if isinstance(number, float) else mpf(number)


@functools.cache
def log_choose(n, k):
    return loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1)


def log_cover(q, W):
    return log_binomial_cdf(W - 1, q - 1, HALF) + q * log(2)


def model_sizes(rule_class):
    pairs = (item.split("=") for item in rule_class.partition(":")[2].split(",") if "=" in item)
    sizes = {name: int(value) for name, value in pairs}
    if "leaves" in sizes:
        sizes["splits"] = sizes.pop("leaves") - sizes.get("trees", 1)
    return sizes


def log_relu(widths, n):
    weights = list(itertools.accumulate((a + 1) * b for a, b in itertools.pairwise(widths)))
    units = [*widths[1:-1], max(1, math.comb(widths[-1], 2))]
    if n < weights[-1]:
        return mpmath.inf
    layers = enumerate(zip(units, weights, strict=True), 1)
    return sum(log(2) + W * log(2 * mpmath.e * n * k * i / W) for i, (k, W) in layers)


def log_model(rule_class, n):
    (name, _, rest), sizes = rule_class.partition(":"), model_sizes(rule_class)
    s, p, c = sizes.get("splits"), sizes.get("features"), sizes.get("classes", 2)
    q = n * math.comb(c, 2)
    if name == "relu":
        return log_relu(list(map(int, rest.split("-"))), n)
    if name == "boxes":
        return int(rest) * log(1 + n * (n + 1) // 2)
    if name == "natarajan":
        return sizes["dim"] * log(n * c**2)
    if name == "linear":
        u = sizes.get("nonzero", p)
        return log_choose(p, u) + log_cover(q, (c - 1) * (u + 1))
    if name == "forest":
        t = sizes["trees"]
        partitions = log_choose(2 * s + t, s) + s * log(p) + log_choose(t * n + s, s)
        return partitions + log_cover(q, (c - 1) * (s + 1))
    if "depth" in sizes:
        s = 2 ** sizes["depth"] - 1
        return s * log(p) + log_choose(n + s, s) + 2 ** (sizes["depth"] - 1) * log(c * (c - 1))
    shapes = log_choose(2 * s, s) - log(s + 1)
    return shapes + s * log(p) + log_choose(n + s, s) + s * log(c) + log(c - 1)


def log_size(class_size):
    base, _, power = str(class_size).partition("^") if isinstance(class_size, str) else ("",) * 3
    return mpf(power) * (1 if base == "e" else log(int(base))) if power else log(class_size)


def paid(epsilon, bits=0, nats=0, prior_mass=None, **capacity):
    """What a prior weight and the sizes of a model leave of epsilon, and the capacity to use."""
    epsilon = exact(epsilon) * exact(prior_mass or 1) * exp(-exact(nats) - exact(bits) * log(2))
    for name, x in model_sizes(capacity.get("rule_class", "")).items():
        if name in ("splits", "depth", "trees", "nonzero"):
            epsilon /= 2 * (x + 1) * (x + 2)
    return epsilon, capacity or {"class_size": 1}


def growth(
    h=None, growth="exp", class_size=None, rule_class=None, log_growth=None, entropy=None, M=None
):
    def labellings(n):
        if class_size is not None:
            return log_size(class_size)
        if log_growth is not None:
            return mpf(log_growth(n))
        if entropy is not None:
            return -(-n // M) * mpf(entropy.partition(":")[2])
        if rule_class is not None and rule_class.partition(":")[0] in MODELS:
            return log_model(rule_class, n)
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
    # In integers with 200 binary places, since a long sum of mpf is slow.
    odds, term, total = int(mpmath.ldexp(q / p, 200)), 1 << 200, 1 << 200
    for i in range(j):
        term = (term * odds >> 200) * (j - i) // (n - j + i + 1)
        total += term
        if term < 1 << 60:
            break
    return mass + log(mpmath.ldexp(total, -200))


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
    """The general formula of ghost-moment, which the local bounds use even at j = 0."""
    sizes = [m for m in GHOST_SIZES if m <= 4 * N]
    price = log(len(sizes) / epsilon)
    exponents = (
        (T(N + m) + price + log_choose(j + m, m) - log_choose(N + m, m)) / m for m in sizes
    )
    return min(exp(min(exponents)), mpf(1))


def ghost_moment(N, j, T, epsilon):
    """At j = 0 it is the R at which the sum of e^-T(N+m) Bin(m; N+m, R)/(1-R)^N is |G|/epsilon."""
    general = ghost(N, j, T, epsilon)
    if j:
        return general
    growth = {m: T(N + m) for m in GHOST_SIZES if m <= 4 * N}

    def excess(logit):
        R, rest = 1 / (1 + exp(-logit)), 1 / (1 + exp(logit))
        # Further above the mean, the tail is within e^-150 of 1.
        far = {m for m in growth if m > 10 * (N + m) * R + 150}
        tails = {m: 0 if m in far else log_binomial_cdf(m, N + m, R, rest) for m in growth}
        total = mpmath.fsum(exp(tails[m] - growth[m]) for m in growth)
        return log(total * epsilon / len(growth)) - N * log(rest)

    high = log(general / (1 - general)) if general < 1 else mpf(80)
    if excess(high) <= 0:
        return general
    low, step = high - HALF, 1
    while excess(low) > 0:
        high, low, step = low, low - step, 2 * step
    root = mpmath.findroot(excess, (low, high), "anderson", tol=1e-40, maxsteps=300, verify=False)
    assert excess(root - mpf("1e-20")) < 0 < excess(root + mpf("1e-20"))
    return 1 / (1 + exp(-root))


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


def kl_inverse(q, c):
    return last_true(lambda p: kl(q, p) <= c, q, mpf(1))


def pac_bayes(method, N, r, epsilon, k, kl, lambda_=None, draws=None, draws_epsilon=None):
    if draws:
        spent = exact(draws_epsilon) if draws_epsilon else epsilon / 10
        r, epsilon = kl_inverse(r, -log(spent) / draws), epsilon - spent
    c = (exact(kl) + log(2 * sqrt(N) / epsilon)) / N
    if method == "maurer":
        return kl_inverse(r, c)
    if method == "mcallester":
        return r + sqrt(c / 2)
    if method == "thiemann":
        return (sqrt(r + c / 2) + sqrt(c / 2)) ** 2
    squares = [mpf(2**i) for i in range(100) if N <= 2**i <= 256 * N**2]
    grid = [exact(lambda_)] if lambda_ else list(map(sqrt, squares))
    d = exact(kl) + log(len(grid) / epsilon)
    if method == "catoni-2007":
        return min(mpmath.expm1(-(x * r + d) / N) / mpmath.expm1(-x / N) for x in grid)
    return min((r * (1 + x / (2 * k * N)) + d / x) / (1 - x / (2 * N)) for x in grid if x < 2 * N)


def campi_garatti(N, K, epsilon):
    def below_root(R):
        if R == 1:
            return False
        mass = log_choose(N, K) + K * log(R) + (N - K) * mpmath.log1p(-R)
        return log(epsilon) + log_binomial_cdf(N - K - 1, N, 1 - R, R) <= log(N * R) + mass

    return mpf(1) if K == N else last_true(below_root, mpf(K) / N, mpf(1))


def chaining(N, r, h, T, epsilon, k):
    M = (k + 1) * N
    L = int(mpmath.ceil(log(M)))
    S = {i: min(T(M), 1 + log(h + 1) + h * (i + 1 + log(2))) for i in range(1, L)} | {L: T(M)}
    x = {i: (S[i] + log(L**2 / epsilon)) / N for i in S}
    t, X = {L: 0}, {L: 0}
    for i in range(L - 1, 0, -1):
        share = exp(-i)
        t[i] = min(sqrt(2 * share * x[n]) + x[n] / 3 + t[n] for n in range(i + 1, L + 1))
        X[i] = share * mpmath.e / (mpmath.e - 1)
    spread = {i: 2 * (S[i] + log(2 * L / epsilon)) / N for i in S}

    def allowed(i, y):
        return t[i] + sqrt(spread[i] * phi(y + X[i]))

    least = mpf(1)
    for i in sorted(S, key=lambda i: allowed(i, r)):  # The order only saves time.
        least = last_true(lambda y, i=i: y - r <= allowed(i, y), r, least)
    return r + (1 + mpf(1) / k) * (least - r)


def brackets(N, rule_class):
    """The number of fixed sets, and the probability that they leave out."""
    name, _, p = rule_class.partition(":")
    p, G = int(p or 1), math.isqrt(144 * N - 1) + 1
    pairs = mpf(G * (G + 1) // 2)
    H, z = {
        "thresholds": (G, 1),
        "stumps": (2 * p * G, 1),
        "intervals": (pairs, 2),
        "boxes": (pairs**p, 2 * p),
    }[name]
    return H, mpf(z) / G


def lugosi(N, r, h, epsilon):
    a = (h + 1) * (2 + log(2)) / (2 * h)
    integral = sqrt(a) + sqrt(pi) / 2 * exp(a) * mpmath.erfc(sqrt(a))
    return r + 24 * sqrt(mpf(2 * h) / N) * integral + sqrt(-log(epsilon) / (2 * N))


def _variances(N, r, T, epsilon, k, alpha, zeta, mean_entropy):
    """For each theorem, the right side of (R - r)^2 <= f(R)."""
    kappa, d = 1 + mpf(1) / k, T((k + 1) * N) - log(epsilon)
    a = d - log(alpha)
    c = 2 * alpha * sqrt(a / pi) + alpha**2 / pi
    s = 1 - log(alpha) / (2 * d) + alpha / sqrt(pi * d)
    x = T(2 * N) + log(4 / epsilon)
    mean = d if mean_entropy is None else exact(mean_entropy) - log(epsilon)
    general = (d + mean) ** 2 / (4 * mean)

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
        "catoni-4.6": lambda R: 2 * kappa**2 * general * phi(R) / N,
        "catoni-4.7": lambda R: 4 * general * phi(R) / N,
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


def upper(method, N, epsilon, r1, **given):
    """A method's upper bound with its parameters fixed."""
    r, j = exact(r1), errors(r1, N, math.ceil)
    if method in PAC_BAYES:
        bound = pac_bayes(method, N, r, exact(epsilon), given.pop("k", None), **given)
    elif method == "langford":
        s, level = given["size"], log(paid(epsilon, given.get("bits", 0))[0] / N)
        bound = holdout(N - s, j, level - log_choose(N, s))
    elif method == "campi-garatti":
        bound = campi_garatti(N, given["size"] + j, exact(epsilon))
    elif method == "bracketing":
        H, slack = brackets(N, given["rule_class"])
        bound = holdout(N, j, log(exact(epsilon) / H)) + slack
    elif method == "two-ghost" or method.startswith("probe-chaining"):
        bound = _of_lines(method, N, epsilon, r, **given)
    elif method in ("gaffke", "anytime", "kl-union", "f1", "auc"):
        epsilon, capacity = paid(epsilon, **given)
        bound = _of_a_test(method, N, epsilon / exp(log_size(capacity["class_size"])), r1)
    else:
        k = given.pop("k", 1000 if method.startswith("chaining") else 1)
        bound = _of_a_class(method, N, epsilon, r, j, k, **given)
    return min(bound, mpf(1))


def _is_plausible_auc(R, N, u, epsilon):
    masses = (mpmath.binomial(N, i) * R**i * (1 - R) ** (N - i) for i in range(N))
    sums = itertools.accumulate(itertools.accumulate(masses))
    return all(total / (t - u) >= epsilon for t, total in enumerate(sums, 1) if t > u)


def _of_a_test(method, N, epsilon, r1):
    r, j = exact(r1), errors(r1, N, math.ceil)
    if method == "gaffke":  # On zeros and ones it is the binomial bound.
        if j == errors(r1, N, math.floor):
            return holdout(N, j, log(epsilon))
        return max(holdout(N, j, log(epsilon)), kl_inverse(r, -log(epsilon) / N))
    if method == "anytime":
        return _anytime([0, 1], [N - j, j], epsilon)
    if method == "kl-union":
        return kl_inverse(r, -log(epsilon) / N)
    if method == "f1":
        jaccard = 1 - holdout(N, errors(2 * r1 / (1 + r1), N, math.ceil), log(epsilon))
        return 1 - 2 * jaccard / (1 + jaccard)
    return last_true(lambda R: _is_plausible_auc(R, N, N * r, epsilon), mpf(0), mpf(1))


def _anytime(losses, counts, epsilon):
    wealth = loss_oracle.anytime_wealth
    return last_true(lambda m: wealth(losses, counts, m) < 1 / epsilon, mpf(0), mpf(1))


def _of_lines(method, N, epsilon, r, k=None, **given):
    epsilon, capacity = paid(epsilon, **given)
    T = growth(**capacity, M=N + (k or 1) * N)
    if method == "two-ghost":
        return oracle_lines.two_ghost(N, r, T, epsilon)
    return oracle_lines.probe_chaining(N, r, T, epsilon, k)


def _of_a_class(  # noqa: C901, PLR0912 (a branch for each formula)
    method, N, epsilon, r, j, k, m=None, alpha=1, zeta=2, level=None, mean_entropy=None, **given
):
    (epsilon, capacity), m = paid(epsilon, **given), k * N if m is None else m
    T = growth(**capacity, M=N + m)
    if method in ("realizable", "blumer") and r > 0:
        return mpf(1)
    if method == "hoeffding":
        return r + sqrt((log_size(capacity["class_size"]) + log(2 / epsilon)) / (2 * N))
    if method == "realizable":
        return (log_size(capacity["class_size"]) - log(epsilon)) / N
    if method == "blumer":
        return 2 * (T(2 * N) + log(2 / epsilon)) / (N * log(2))
    if method == "lugosi":
        return lugosi(N, r, capacity["h"], epsilon)
    if method == "chaining":
        return chaining(N, r, capacity["h"], T, epsilon, k)
    if method == "chaining-median":
        return chaining(N, r, capacity["h"], T, epsilon / 2, k) + mpf(1) / m
    if method in ("ghost-moment", "local-vc"):
        return ghost_moment(N, j, T, epsilon)
    if method == "occam":
        return holdout(N, j, log(epsilon) - log_size(capacity["class_size"]))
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
    variance = _variances(N, r, T, epsilon, k, exact(alpha), exact(zeta), mean_entropy)[method]
    bound = last_true(lambda R: (R - r) ** 2 <= variance(R), r, mpf(1))
    return mpf(1) if method in ONLY_BELOW_HALF and (r >= HALF or bound > HALF) else bound


def holdout_lower(N, j, level):
    if j == 0:
        return mpf(0)
    return last_true(lambda p: log_binomial_cdf(N - j, N, 1 - p, p) < level, mpf(0), mpf(1))


def lower(method, N, epsilon, r1, **given):
    j, (epsilon, capacity) = errors(r1, N, math.floor), paid(epsilon, **given)
    if method == "ghost-moment":
        return 1 - ghost_moment(N, N - j, growth(**capacity), epsilon)
    if method == "bracketing":
        H, slack = brackets(N, capacity["rule_class"])
        return max(holdout_lower(N, j, log(epsilon / H)) - slack, mpf(0))
    return holdout_lower(N, j, log(epsilon) - log_size(capacity["class_size"]))


def paired(N, b, c, epsilon):
    n, level = b + c, log(epsilon / 10)
    v = 2 * holdout(n, b, log(9 * epsilon / 10)) - 1
    return v * (holdout(N, n, level) if v > 0 else holdout_lower(N, n, level))


def catoni_5_2(N, b, c, epsilon, k, disagreement, **given):
    (epsilon, capacity), share = paid(epsilon, **given), exact(disagreement)
    D = 2 * growth(**capacity, M=(k + 1) * N)((k + 1) * N) - log(epsilon)
    if share == 0:
        return mpf(b - c) / N
    x = last_true(lambda x: share * (x * exp(x) - mpmath.expm1(x)) <= 4 * D / N, mpf(0), mpf(999))
    margin = (share * (mpmath.expm1(x) - x) / 2 + 2 * D / N) / x
    return min(mpf(b - c) / N + (1 + mpf(1) / k) * margin, mpf(1))


def difference(method, N, only_a, only_b, epsilon, **given):
    """The upper bound on A's error less B's."""
    counts = [only_b, N - only_a - only_b, only_a]
    if method == "anytime":
        return 2 * _anytime([0, HALF, 1], counts, exact(epsilon)) - 1
    if method == "gaffke":
        losses = [x for x, count in zip([0, HALF, 1], counts, strict=True) for _ in range(count)]
        chance = loss_oracle.gaffke_chance
        return 2 * last_true(lambda m: chance(losses, m) > exact(epsilon), mpf(0), mpf(1)) - 1
    formula = {"paired": paired, "catoni-5.2": catoni_5_2}[method]
    return formula(N, only_a, only_b, exact(epsilon), **given)


def unpaired(N, j, N_b, j_b, epsilon):
    """The largest p + q - 1 whose two log-tails add up to at least minus a quantile of Gamma(2)."""
    gamma = last_true(lambda x: (1 + x) * exp(-x) >= exact(epsilon), mpf(0), mpf(999))

    def total(spent):  # A's tail takes `spent` of gamma. The sum is concave in that.
        return holdout(N, j, -spent) + holdout(N_b, N_b - j_b, spent - gamma) - 1

    low, high = mpf(0), gamma
    for _ in range(45):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if total(left) < total(right) else (low, right)
    return max(total(low), total(high))


def folds(sizes, counts, settings, epsilon):
    level = log(exact(epsilon) / (settings * len(sizes)))
    return sum(holdout(n, j, level) for n, j in zip(sizes, counts, strict=True)) / len(sizes)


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
