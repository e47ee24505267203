"""Exact failure probabilities of the PAC-Bayes and compression bounds.

Each control divides the margin above the training error by a factor, and must then fail.
"""

import itertools

import numpy as np
import pytest
from failures import risk_failure, shrunk, transductive_failure
from scipy.special import rel_entr
from scipy.stats import beta, multinomial

from vcbound_cli import bound

# Four rules on three kinds of example: a row of losses for each, and a prior that is not uniform.
LOSSES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]])
PRIOR = np.array([0.4, 0.3, 0.2, 0.1])
LAWS = [(1 / 3, 1 / 3, 1 / 3), (0.1, 0.45, 0.45), (0.05, 0.15, 0.8)]
EPSILON = 0.05


def compositions(total, parts):
    heads = itertools.product(range(total + 1), repeat=parts - 1)
    return np.array([(*head, total - sum(head)) for head in heads if sum(head) <= total])


def small_class_failure(method, factor, N=36, **fixed):
    """The chance, over all samples, that some posterior on a grid breaks its bound."""
    samples, posteriors = compositions(N, 3), np.vstack([compositions(4, 4) / 4, PRIOR])
    losses, kl = posteriors @ LOSSES, rel_entr(posteriors, PRIOR).sum(axis=1)
    rates = np.clip(samples @ losses.T / N, 0, 1)
    bounds = bound(method, N=N, r1=rates, kl=kl, epsilon=EPSILON, **fixed).bound
    bounds = rates + (bounds - rates) / factor
    chances = [multinomial.pmf(samples, N, law) for law in LAWS]
    if method == "catoni-2.5":  # With k = 1 the test sets are the same list of samples.
        broken = (rates[None, :, :] > bounds[:, None, :]).any(axis=2)
        return max(chance @ broken @ chance for chance in chances)
    return max(
        chance @ (losses @ law > bounds).any(axis=1)
        for law, chance in zip(LAWS, chances, strict=True)
    )


@pytest.mark.parametrize(
    ("method", "fixed", "factor"),
    [
        ("maurer", {}, 2),
        ("mcallester", {}, 2),
        ("thiemann", {}, 3),
        ("catoni-2007", {}, 2),
        ("catoni-2007", {"lambda_": 36}, 2),
        ("catoni-2.5", {"k": 1}, 2),
        ("catoni-2.5", {"k": 1, "lambda_": 20}, 2),
    ],
)
def test_every_posterior_on_a_small_class(method, fixed, factor):
    assert small_class_failure(method, 1, **fixed) <= EPSILON
    assert small_class_failure(method, factor, **fixed) > EPSILON


def best_rule_failure(method, factor, N=200, rules=10**6, **fixed):
    """The posterior sits on the best of many independent rules, so its KL is ln of their number."""
    case = {"N": N, "errors": np.arange(N + 1), "kl": np.log(rules), "epsilon": EPSILON}
    bounds = shrunk(bound(method, **case, **fixed).bound, factor)
    if method == "catoni-2.5":
        return transductive_failure(bounds, rules, fixed["k"] * N)
    return risk_failure(bounds, rules)


@pytest.mark.parametrize(
    ("method", "fixed", "factor"),
    [
        ("maurer", {}, 2),
        ("mcallester", {}, 2),
        ("thiemann", {}, 2),
        ("catoni-2007", {}, 2),
        ("catoni-2007", {"lambda_": 1000}, 2),
        ("catoni-2.5", {"k": 3}, 2),
    ],
)
def test_the_best_of_a_million_rules(method, fixed, factor):
    assert 0 < best_rule_failure(method, 1, **fixed) <= EPSILON
    assert best_rule_failure(method, factor, **fixed) > EPSILON


@pytest.mark.parametrize("method", ["maurer", "mcallester", "thiemann", "catoni-2007"])
def test_a_loss_that_is_estimated_from_draws(method):
    """The prior mixes a rule that always errs with one that never does, so only the draws vary."""
    case = {"N": 10**9, "kl": 0, "r1": np.arange(101) / 100, "epsilon": EPSILON}
    corrected = bound(method, **case, draws=100, draws_epsilon=0.045).bound
    assert 0 < risk_failure(corrected, 1) <= EPSILON
    assert risk_failure(bound(method, **case).bound, 1) > EPSILON


def largest_observation_failure(method, N, epsilon, factor):
    """The rule is a threshold at the K-th largest observation, whose risk is Beta(K, N + 1 - K).

    It keeps that observation and errs on the K - 1 above it. Returns the worst K's chance.
    """
    K = np.arange(1, N)
    bounds = bound(method, N=N, size=1, errors=K - 1, stable=True, epsilon=epsilon).bound
    rates = (K - 1) / N
    return beta.sf(rates + (bounds - rates) / factor, K, N + 1 - K).max()


@pytest.mark.parametrize(("N", "epsilon"), [(5, 0.3), (100, 0.05), (1000, 1e-6)])
@pytest.mark.parametrize(("method", "factor"), [("campi-garatti", 3), ("langford", 3)])
def test_the_law_of_a_largest_observation(method, factor, N, epsilon):
    assert 0 < largest_observation_failure(method, N, epsilon, 1) <= epsilon
    assert largest_observation_failure(method, N, epsilon, factor) > epsilon
