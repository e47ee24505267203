"""Every kind of evidence and of complexity that `bound` takes, and random cases of each.

A new kind needs an entry in EVIDENCE or COMPLEXITIES. Which methods take it is found by asking.
"""

import functools
import math
import random
from collections.abc import Callable
from typing import NamedTuple

import oracle
from catalogue import answer, methods_that_take
from hypothesis import strategies as st
from spreads import draw_model

from vcbound_cli import methods


def counts(low, high):
    spread = st.floats(0, math.log(high or 1)).map(
        lambda x: min(max(round(math.exp(x)), low), high)
    )
    return st.one_of(spread, st.integers(low, high), st.sampled_from([low, high]))


rates = st.one_of(st.integers(0, 1000).map(lambda n: n / 1000), st.floats(0, 1))
epsilons = st.one_of(
    st.floats(1e-300, 1, exclude_max=True), st.floats(-300, -0.01).map(lambda x: max(10**x, 1e-300))
)
nats = st.one_of(counts(0, 10**12), st.floats(0, 100))


class Kind(NamedTuple):
    example: dict  # Inputs for N = 1000, with which to ask each method whether it takes this kind.
    draw: Callable  # Given Hypothesis's `draw` and the case so far, returns more inputs.


def independent(example, **strategies):
    """Return a kind whose inputs do not depend on the rest of the case."""
    return Kind(example, lambda draw, case: draw(st.fixed_dictionaries(strategies)))


def observed(case):
    """Return what a case's evidence shows: the error rate, or the difference of two."""
    if "only_a" in case:
        return (case["only_a"] - case["only_b"]) / case["N"]
    return case["errors"] / case["N"] if "errors" in case else case["r1"]


def room(case):
    """Return the largest compression set that the errors leave room for."""
    return case["N"] - max(1, oracle.errors(observed(case), case["N"], math.ceil))


def _count(draw, case):
    return {"errors": draw(counts(0, case["N"]))}


def _pair(draw, case):
    differing = draw(counts(0, case["N"]))
    only_a = draw(st.integers(0, differing))
    return {"only_a": only_a, "only_b": differing - only_a}


def _pair_with_disagreement(draw, case):
    pair = _pair(draw, case)
    least = min(1.0, sum(pair.values()) / case["N"] * (1 + 1e-9))
    return pair | {"disagreement": max(least, round(draw(rates), 12))}


PAIR = {"only_a": 20, "only_b": 30}
EVIDENCE = {
    "rate": independent({"r1": 0}, r1=rates),
    "count": Kind({"errors": 0}, _count),
    "estimated-loss": independent({"r1": 0, "draws": 100}, r1=rates, draws=counts(1, 10**12)),
    "pair": Kind(PAIR, _pair),
    "pair-with-disagreement": Kind(PAIR | {"disagreement": 0.1}, _pair_with_disagreement),
}


def _entropy(kind, example=None, **more):
    return independent(
        {"entropy": f"{kind}:10", "k": 1} | (example or {}),
        entropy=nats.map(f"{kind}:{{}}".format),
        k=st.just(1),
        **more,
    )


def _compression_set(draw, case):
    return {"size": draw(counts(0, room(case))), "bits": draw(nats)}


def _stable_compression_set(draw, case):
    return {"size": draw(counts(0, room(case))), "stable": True}


def _polynomial_growth(degree):
    return lambda n: degree * math.log(n + 1)


COMPLEXITIES = {
    "none": independent({}),
    "vc": independent({"h": 3}, h=counts(1, 10**12)),
    "vc-zero": independent({"h": 0}, h=st.just(0)),
    "vc-growth": independent(
        {"h": 3, "growth": "sauer"}, h=counts(1, 60), growth=st.sampled_from(["sauer", "power"])
    ),
    "finite": independent({"class_size": 9}, class_size=counts(1, 10**40)),
    "cuts": independent(
        {"rule_class": "intervals"},
        rule_class=st.sampled_from(["thresholds", "intervals", "stumps:30", "boxes:3"]),
    ),
    "halfspaces": independent(
        {"rule_class": "halfspaces:3"}, rule_class=counts(1, 30).map("halfspaces:{}".format)
    ),
    "model": independent(
        {"rule_class": "tree:splits=3,features=9"},
        rule_class=st.integers(0, 999).map(lambda seed: draw_model(random.Random(seed), 100)),
    ),
    "own-growth": independent(
        {"log_growth": _polynomial_growth(3)}, log_growth=counts(1, 100).map(_polynomial_growth)
    ),
    "bits": independent({"bits": 9}, bits=nats),
    "nats": independent({"nats": 9}, nats=nats),
    "prior-mass": independent({"prior_mass": 0.1}, prior_mass=epsilons),
    "worst-entropy": _entropy("worst"),
    "annealed-entropy": _entropy("annealed"),
    "observed-entropy": _entropy("observed"),
    "conditional-entropy": _entropy("conditional", {"mean_entropy": 10}, mean_entropy=nats),
    "kl": independent({"kl": 9}, kl=nats),
    "compression": Kind({"size": 9, "bits": 1}, _compression_set),
    "stable-compression": Kind({"size": 9, "stable": True}, _stable_compression_set),
}


class Combination(NamedTuple):
    method: str
    evidence: str
    complexity: str


COMBINATIONS = [
    Combination(method, evidence, complexity)
    for evidence, shown in EVIDENCE.items()
    for complexity, charged in COMPLEXITIES.items()
    for method in methods_that_take(N=1000, **shown.example, **charged.example)
]


@functools.cache
def needs_test_set(combination):
    kinds = EVIDENCE[combination.evidence], COMPLEXITIES[combination.complexity]
    return answer(combination.method, {"N": 1000} | kinds[0].example | kinds[1].example) is None


@st.composite
def cases(draw, combination, max_samples=10**12):
    method = methods()[combination.method]
    N = draw(counts(method.min_samples, min(method.max_samples, max_samples)))
    case = {"N": N, "epsilon": draw(epsilons)}
    case |= EVIDENCE[combination.evidence].draw(draw, case)
    if method.without_errors and draw(st.integers(0, 3)) < 3:
        case |= {name: 0 for name in ("r1", "errors") if name in case}
    if needs_test_set(combination):
        case["k"] = draw(counts(1, 10**6))
    return case | COMPLEXITIES[combination.complexity].draw(draw, case)
