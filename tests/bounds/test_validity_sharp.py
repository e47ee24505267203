"""Learning problems so hard that a bound fails on them if its margin is a few per cent too small.

Every method that takes such a problem's inputs is tested, so a new method needs no entry here.
The controls name the methods that are tight enough to fail once their margin is cut by 3%. The
others are loose by a constant factor, and only the comparison with the oracle guards that factor.
"""

import functools
import math

import numpy as np
import pytest
from catalogue import methods_that_take
from pytest import approx
from scipy.special import logsumexp, rel_entr
from scipy.stats import binom

from vcbound_cli import bound, methods

EPSILON = 0.05
CUT = 0.97


def cut(upper, rate):
    """Return the weakened bound of a control."""
    return rate + CUT * (upper - rate)


def fixed_test_set(name):
    """Return the size of the test set, for a method that bounds the error on one."""
    method = methods()[name]
    if "test" not in method.target:
        return {}
    return {"k": 1 if method.shadow == "one" else 100}


# PAC-Bayes. The prior is spread over endlessly many independent rules of risk R, so on any sample
# it makes their errors independent coin flips. A posterior can reweight them to flips of bias r,
# at a KL divergence of kl(r, R) for each example. So the bound fails surely unless it reaches R.

LOSS_AND_RISK = [(0, 0.01), (0.005, 0.0051), (0.2, 0.21), (0.2, 0.3), (0.45, 0.46)]


def bernoulli_kl(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def pac_bayes_bound(name, loss, actual, N=10**9):
    """Return the bound for a posterior whose risk, or loss on the test set, is `actual`."""
    fixed = fixed_test_set(name)
    if k := fixed.get("k"):  # The posterior reweights the errors on the test set too.
        risk = (loss + k * actual) / (k + 1)
        kl = N * (bernoulli_kl(loss, risk) + k * bernoulli_kl(actual, risk))
    else:
        kl = N * bernoulli_kl(loss, actual)
    return bound(name, N=N, r1=loss, kl=kl, epsilon=EPSILON, **fixed).bound


PAC_BAYES = methods_that_take(N=1000, r1=0.2, kl=10)


@pytest.mark.parametrize("name", PAC_BAYES)
def test_a_pac_bayes_bound_reaches_the_risk_of_the_worst_posterior(name):
    for loss, actual in LOSS_AND_RISK:
        assert pac_bayes_bound(name, loss, actual) >= actual


@pytest.mark.parametrize("name", ["maurer", "mcallester", "thiemann", "catoni-2007", "catoni-2.5"])
def test_a_pac_bayes_bound_with_a_cut_margin_falls_short(name):
    assert name in PAC_BAYES
    assert any(
        cut(pac_bayes_bound(name, loss, actual), loss) < actual for loss, actual in LOSS_AND_RISK
    )


# Finite classes: e^2000 independent rules of equal risk.

LOG_RULES = 2000
SAMPLES_AND_ERRORS = [(10**5, 0), (10**5, 20_000), (10**5, 40_000), (10**8, 500_000)]
SAMPLES_AND_ERRORS += [(10**7, 4_500_000)]
TAIL_TERMS = np.arange(20_000)  # These tails are so far out that the later terms add nothing.


def finite_class_failure(N, errors, upper, m):
    """Return the chance that some rule has at most `errors` errors, and yet exceeds `upper`.

    The rules get the worst risk: just above the bound or, with a test set of m examples, the
    error rate of the two sets together.
    """
    if upper >= 1:
        return 0.0
    risk, log_chance = upper, 0
    if m:
        too_many = math.floor(upper * m + 1e-6) + 1
        risk = (errors + too_many) / (N + m)
        log_chance = logsumexp(binom.logpmf(too_many + TAIL_TERMS, m, risk))
    log_chance += logsumexp(binom.logpmf(errors - TAIL_TERMS[: errors + 1], N, risk))
    return -math.expm1(-math.exp(min(LOG_RULES + log_chance, 10)))


@functools.cache
def finite_class_failures(name):
    """Return the worst chances of failure: of the method, and of the method with a cut margin."""
    fixed, chances = fixed_test_set(name), []
    for N, errors in SAMPLES_AND_ERRORS:
        if methods()[name].max_samples >= N:
            case = {"N": N, "errors": errors, "class_size": f"e^{LOG_RULES}", "epsilon": EPSILON}
            upper, m = bound(name, **case, **fixed).bound, fixed.get("k", 0) * N
            both = (upper, cut(upper, errors / N))
            chances.append([finite_class_failure(N, errors, each, m) for each in both])
    return np.max(chances, axis=0)


FOR_FINITE_CLASSES = methods_that_take(N=1000, errors=0, class_size=100)


@pytest.mark.parametrize("name", FOR_FINITE_CLASSES)
def test_a_bound_holds_for_the_best_of_very_many_rules(name):
    assert finite_class_failures(name)[0] <= EPSILON


TIGHT_FOR_FINITE_CLASSES = """occam ghost-moment leboeuf chernoff-median blum-langford chernoff
    local-vc hoeffding realizable devroye catoni-2.1 catoni-3.1 catoni-3.4 catoni-4.2 catoni-4.3
    catoni-4.4 catoni-4.6"""


@pytest.mark.parametrize("name", TIGHT_FOR_FINITE_CLASSES.split())
def test_a_cut_margin_fails_for_the_best_of_very_many_rules(name):
    assert name in FOR_FINITE_CLASSES
    assert finite_class_failures(name)[1] > EPSILON


# Compression: every subset of the sample rebuilds a rule of its own, independent of the others.


def compression_failure(name, N, error_share, is_cut=False):
    """Return the chance that some subset's rule breaks its bound.

    The rules of each size get a risk just above the bound for `error_share` errors on the rest.
    """
    sizes = np.arange(N)
    errors = ((N - sizes) * error_share).astype(int)
    upper = bound(name, N=N, size=sizes, errors=errors, epsilon=EPSILON).bound
    if is_cut:
        upper = cut(upper, errors / (N - sizes))
    subsets = np.array([float(math.comb(N, size)) for size in range(N)])
    return -math.expm1(subsets @ np.log1p(-binom.cdf(errors, N - sizes, upper)))


@pytest.mark.parametrize("error_share", [0, 0.2])
@pytest.mark.parametrize("N", [20, 100])
class TestCompression:
    @pytest.mark.parametrize("name", methods_that_take(N=100, size=5, errors=2))
    def test_a_bound_holds_with_a_rule_for_every_subset(self, name, N, error_share):
        assert compression_failure(name, N, error_share) <= EPSILON

    def test_langford_spends_all_of_epsilon(self, N, error_share):
        """Independent chances that add up to epsilon have a union of about 1 - exp(-epsilon)."""
        assert compression_failure("langford", N, error_share) == approx(0.0488, abs=1e-4)
        assert compression_failure("langford", N, error_share, is_cut=True) > EPSILON


# ghost-moment with no training error, on H independent rules whose risk is the bound.


@pytest.mark.parametrize(("rules", "expected"), [(1, 0.008572), (1000, 0.007240)])
def test_ghost_moment_without_errors_spends_most_of_epsilon(rules, expected):
    def failure(risk):
        return 1 - (1 - (1 - risk) ** 1000) ** rules

    upper = bound("ghost-moment", N=1000, errors=0, class_size=rules, epsilon=0.01).bound
    assert failure(upper) == approx(expected, abs=5e-7)
    assert failure(0.96 * upper) > 0.01


@pytest.mark.parametrize("epsilon", [0.5, 0.01, 1e-12])
def test_ghost_moment_without_errors_holds_for_any_number_of_rules(epsilon):
    N, rules = np.array([1, 2, 5, 30, 1000, 10**9])[:, None], np.array([1, 2, 7, 1000, 10**15])
    upper = bound("ghost-moment", N=N, errors=0, class_size=rules, epsilon=epsilon).bound
    with np.errstate(divide="ignore"):  # A bound of 1 never fails.
        is_clean = np.exp(N * np.log1p(-upper))
    assert (-np.expm1(rules * np.log1p(-is_clean)) <= epsilon).all()
