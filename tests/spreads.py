"""Seeded cases that reach the corners of the limits, and their comparison with the oracle."""

import math

import oracle
from mpmath import mpf

from vcbound_cli import bound


def log_uniform(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def whole(rng, high):
    return round(log_uniform(rng, 1, high))


def draw_epsilon(rng):
    return rng.choice([0.05, 1e-300, 0.999999, float(f"{log_uniform(rng, 1e-30, 0.9):.3g}")])


def draw_nats(rng, N):
    """Mostly few enough to leave a bound below 1."""
    return rng.choice([0, 1e12, *(float(f"{log_uniform(rng, 1e-3, N):.6g}") for _ in range(6))])


def draw_model(rng, most):
    """A class whose sizes are at most `most`."""
    size, p = whole(rng, most), whole(rng, rng.choice([100, 10**6]))
    rest = f"features={p},classes={rng.choice([2, 2, 3, whole(rng, 1000) + 1])}"
    widths = [whole(rng, min(most, 10**5) ** 0.5) for _ in range(rng.randint(2, 5))]
    return rng.choice(
        [
            f"tree:splits={size},{rest}",
            f"tree:leaves={size + 1},{rest}",
            f"tree:depth={size.bit_length()},{rest}",
            f"forest:trees={whole(rng, min(size, 10**6))},splits={size},{rest}",
            f"linear:{rest}",
            f"linear:nonzero={min(size, p)},{rest}",
            f"boxes:{min(size, 10**6)}",
            f"relu:{'-'.join(map(str, widths))}",
            f"natarajan:dim={size},classes={rng.choice([2, 3, 1000])}",
        ]
    )


def _pac_bayes(rng, method, N, epsilon):
    given = {"kl": draw_nats(rng, N)}
    if "lambda_" in method.extras and rng.random() < 0.5:
        most = 1.99 * N if method.shadow else 100 * N
        given["lambda_"] = log_uniform(rng, N**0.5, most)
    if rng.random() < 0.5:
        given["draws"] = whole(rng, 10**12)
        if epsilon > 1e-290 and rng.random() < 0.5:
            given["draws_epsilon"] = epsilon * log_uniform(rng, 1e-6, 0.99)
    return given


def _compression(rng, method, N, r1):
    room = min(N - 1, N - oracle.errors(r1, N, math.ceil))
    size = min(room, rng.choice([0, room, whole(rng, N), whole(rng, N), whole(rng, 100)]))
    if method.needs == "stable":
        return {"size": size, "stable": True}
    return {"size": size} | rng.choice([{}, {"bits": draw_nats(rng, N)}])


def _capacity(rng, method, N):
    h = rng.choice([0, 1, 2 * N, whole(rng, N), whole(rng, 100)])
    least = int(method.name == "lugosi")
    capacities = [{"h": max(least, min(h, 10**12))}] * 3 + [
        {"h": max(least, h % 50), "growth": g} for g in ("sauer", "power")
    ]
    named = ("thresholds", "intervals", "stumps:30", "halfspaces:4")
    finite = [{"class_size": rng.choice([1, 7, 10**40])}]
    others = [*finite, {"rule_class": rng.choice(named)}]
    return rng.choice({"vc": capacities, "finite": finite, None: capacities + others}[method.needs])


def draw_case(rng, method, complexity=None):
    """`complexity` is a function of N that replaces the method's usual one."""
    # The oracle sums exact tails term by term, so their larger cases are tested one by one.
    most = 10**12 if method.max_samples == 10**12 else 10**5
    N = max(whole(rng, most), method.min_samples)
    case = {
        "N": N,
        "epsilon": draw_epsilon(rng),
        "r1": rng.choice(
            [0.0, 1.0, round(rng.random(), 3), round(log_uniform(rng, 1e-9, 0.5), 10)]
        ),
    }
    if method.without_errors and rng.random() < 0.8:
        case["r1"] = 0.0
    if complexity:
        case |= complexity(N)
    elif method.needs == "kl":
        case |= _pac_bayes(rng, method, N, case["epsilon"])
    elif method.needs in ("compression", "stable"):
        case |= _compression(rng, method, N, case["r1"])
    elif method.needs == "cuts":
        stumps, boxes = f"stumps:{whole(rng, 10**6)}", f"boxes:{whole(rng, 30)}"
        case["rule_class"] = rng.choice(["thresholds", "intervals", stumps, boxes])
    else:
        case |= _capacity(rng, method, N)
    if method.shadow in ("ratio", "given"):
        case["k"] = whole(rng, 10**6)
    if method.shadow == "size":
        case["m"] = whole(rng, 10**6 * N)
    if "alpha" in method.extras:
        case["alpha"] = log_uniform(rng, 1e-6, 1)
    if "zeta" in method.extras:
        case["zeta"] = 1 + log_uniform(rng, 1e-4, 1)
    if "level" in method.extras:
        case["level"] = rng.randint(1, int(math.log(N)))
    return case


def root_slack(method, case):
    """With no errors ghost-moment meets ln(|G|/epsilon) to 1e-13. That shows as epsilon nears 1."""
    is_root = method in ("ghost-moment", "local-vc")
    is_root = is_root and not oracle.errors(case["r1"], case["N"], math.ceil)
    return 1e-13 / -math.log(case["epsilon"]) if is_root and case["epsilon"] > 0.99 else 0


def assert_safe_and_close(method, case):
    """Returns the bound."""
    computed, expected = oracle.exact(bound(method, **case).bound), oracle.upper(method, **case)
    most = expected * (1 + mpf("1e-11") + root_slack(method, case))
    assert expected - mpf(10) ** -50 <= computed <= most, (method, case)
    return computed
