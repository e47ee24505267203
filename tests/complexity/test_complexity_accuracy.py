"""Priors, entropies and the growth of models against the oracle, in each method that takes them."""

import math
import random

import oracle
import pytest
from conftest import NUMERIC
from limits import any_epsilon  # noqa: F401
from mpmath import mpf
from spreads import assert_safe_and_close, draw_case, draw_model, draw_nats, log_uniform, whole

from vcbound_cli import bound, growth, methods
from vcbound_cli.errors import FieldError

WITH_GROWTH = [m.name for m in NUMERIC if m.needs is None and m.name != "local-vc"]
WITH_PRIOR = WITH_GROWTH + [m.name for m in NUMERIC if m.needs == "finite"]
KINDS = {
    "worst": WITH_GROWTH,
    "annealed": [
        "vapnik",
        "vapnik-pessimistic",
        "leboeuf",
        "ghost-moment",
        "chernoff-median",
        "two-ghost",
    ],
    "observed": [
        "catoni-2.1",
        "catoni-3.1",
        "catoni-3.4",
        "chernoff",
        "blum-langford",
        "probe-chaining-test",
    ],
    "conditional": [f"catoni-4.{i}" for i in range(2, 8)],
}


def check_spread(rng, name, complexity, count):
    """Compare until that many bounds were below 1, since a vacuous one shows little."""
    for _ in range(30 * count):
        case = draw_case(rng, methods()[name], complexity)
        if "entropy" in case and not {"k", "m"} & case.keys():
            case["k"] = 1 if methods()[name].shadow else rng.choice([1, 1, 3, 1000])
        count -= assert_safe_and_close(name, case) < 1
        if count == 0:
            return
    pytest.fail("too few bounds below 1")


def draw_prior(rng, N):
    x = draw_nats(rng, N)
    mass = rng.choice([1, 1e-300, 0.999999, log_uniform(rng, 1e-20, 1)])
    power = {"class_size": f"{rng.choice('2e')}^{min(x, 5000.5):f}"}
    return rng.choice([{"bits": x}, {"nats": x}, {"prior_mass": mass}, power])


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_PRIOR)
def test_priors(name):
    rng = random.Random(name)
    check_spread(rng, name, lambda N: draw_prior(rng, N), 6)


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_GROWTH)
def test_models_with_the_price_of_their_sizes(name):
    rng = random.Random(name)

    def model(N):
        return {"rule_class": draw_model(rng, N**0.6)}

    check_spread(rng, name, model, 150 if name == "vapnik" else 3)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), [(k, n) for k, names in KINDS.items() for n in names])
def test_entropies(kind, name):
    rng = random.Random(kind + name)

    def entropy(N):
        given = {"entropy": f"{kind}:{draw_nats(rng, N)}"}
        if kind == "conditional" and name in ("catoni-4.6", "catoni-4.7"):
            given["mean_entropy"] = draw_nats(rng, N)
        return given

    check_spread(rng, name, entropy, {"worst": 2, "conditional": 15}.get(kind, 4))


@pytest.mark.parametrize("kind", KINDS)
def test_no_other_method_takes_an_entropy(kind):
    for name in {m.name for m in NUMERIC} - {*KINDS[kind], "local-vc"}:
        with pytest.raises(FieldError):
            bound(name, N=1000, r1=0, k=1, entropy=f"{kind}:10")


@pytest.mark.parametrize("name", ["vapnik", "ghost-moment"])
@pytest.mark.parametrize("m", [1, 999, 1000, 1001, 2500])
def test_an_entropy_counts_once_for_each_block_of_points(name, m):
    case = {"N": 1000, "epsilon": 0.05, "r1": 0.1, "entropy": "annealed:12.3", "m": m}
    assert assert_safe_and_close(name, case) < 1


@pytest.mark.parametrize("name", ["ghost-moment", "vapnik", "chernoff", "devroye"])
def test_the_users_own_growth_function(name):
    rng = random.Random(name)
    check_spread(rng, name, lambda N: {"log_growth": lambda n: 3.5 * math.log(n + 1)}, 3)


@pytest.mark.parametrize("name", ["ghost-moment", "occam"])
def test_lower_bounds(name):
    rng = random.Random(name)

    def complexity(N):
        models = [{"rule_class": draw_model(rng, N**0.5)}] * (name != "occam")
        return rng.choice([draw_prior(rng, N), *models])

    for _ in range(40):
        case = draw_case(rng, methods()[name], complexity)
        computed = oracle.exact(bound(name, side="lower", **case).lower)
        expected = oracle.lower(name, **case)
        assert expected * (1 - mpf("1e-11")) - mpf("1e-299") <= computed <= expected, case


@pytest.mark.parametrize(
    "complexity",
    [
        {"bits": 1e12},
        {"nats": 1e12},
        {"rule_class": "tree:depth=40,features=1000000,classes=1000"},
        {"rule_class": "tree:depth=33,features=1"},
        {"rule_class": "tree:splits=1000000000000,features=30"},
        {"rule_class": "tree:splits=10000000000,features=30"},
        {"rule_class": "forest:trees=1000000,splits=1000000000,features=30,classes=10"},
        {"rule_class": "forest:trees=1000,splits=1000000000000,features=30,classes=3"},
        {"rule_class": "linear:features=1000000000"},
        {"rule_class": "linear:features=1000000000,nonzero=999999999"},
        {"rule_class": "relu:999998-999999-1"},
        {"rule_class": "relu:100000-100000-1000"},
        {"rule_class": "natarajan:dim=10000000000,classes=1000"},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ["ghost-moment", "devroye"])
def test_the_largest_sizes(name, complexity):
    assert_safe_and_close(name, {"N": 10**12, "epsilon": 1e-300, "r1": 0.0} | complexity)


def assert_entropy_is_safe_and_close(n, rule_class):
    """`growth` gives ten digits, rounded up."""
    computed = oracle.exact(float(growth(N=n, rule_class=rule_class).entropy))
    expected = oracle.growth(rule_class=rule_class)(n)
    assert expected <= computed <= expected * (1 + mpf("1.01e-9")), (n, rule_class)


def test_the_entropy_that_growth_reports():
    rng = random.Random(0)
    for _ in range(200):
        n = whole(rng, 10**12)
        assert_entropy_is_safe_and_close(n, draw_model(rng, rng.choice([n**0.7, 10**12 - 1])))
    for n in (1, 2, 32, 33, 34, 200, 400):  # This network has 33 weights.
        assert_entropy_is_safe_and_close(n, "relu:2-8-1")
