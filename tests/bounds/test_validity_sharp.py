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


# Two classes of VC dimension 10, on 1000 uniform points that are all labelled 0. A rule errs on
# the set that it labels 1. Each class sets a floor under every valid bound on the risk. No known
# bound is near these floors, so the controls cut the floors' own margins.

H_10 = {"N": 1000, "h": 10, "epsilon": 0.01}
FLOORS = {0: 0.0403, 0.2: 0.3039}


@pytest.mark.parametrize("rate", FLOORS)
def test_no_bound_for_a_vc_class_is_below_the_floor(rate):
    bounds = {
        n: x.bound for n, x in methods_that_take(**H_10, r1=rate).items() if x.target == "risk"
    }
    assert "ghost-moment" in bounds
    assert {name: upper for name, upper in bounds.items() if upper < FLOORS[rate]} == {}


def chance_of_ten_empty_cells(cells):
    occupied = np.arange(cells + 1)
    chances = (occupied == 0).astype(float)
    for _ in range(H_10["N"]):
        chances = chances * occupied / cells + np.roll(chances * (1 - occupied / cells), 1)
    return chances[: cells - 9].sum()


def test_the_floor_with_no_errors():
    """The class is any ten of n equal cells. Ten empty ones have no errors, and a risk of 10/n."""
    cells = math.floor(10 / FLOORS[0])
    assert chance_of_ten_empty_cells(cells) > H_10["epsilon"]
    assert chance_of_ten_empty_cells(math.floor(cells * CUT)) < H_10["epsilon"]


def longest_intervals(points, intervals, errors):
    """Return the greatest total length of so many open intervals that hold `errors` points.

    They cover `errors + intervals` of the gaps between the points. `best[t, s]` is the greatest
    length so far, once t gaps are taken and s are skipped.
    """
    ends = np.concatenate([[0], np.sort(points), [1]]).astype(np.float32)
    taken = errors + intervals
    position = np.lib.stride_tricks.sliding_window_view(ends, ends.size - taken)
    best = np.full(position.shape, -np.inf, np.float32)
    best[0] = 0
    for _ in range(intervals):
        best = position + np.maximum.accumulate(best - position, axis=0)
        best = np.maximum.accumulate(best, axis=1)
    return best[-1, -1]


def test_the_longest_intervals_of_a_small_sample():
    """The gaps are 0.3, 0.05, 0.05, 0.2, 0.25, 0.05 and 0.1."""
    points = [0.3, 0.35, 0.4, 0.6, 0.85, 0.9]
    assert longest_intervals(points, intervals=2, errors=1) == approx(0.3 + 0.2 + 0.25)


def test_the_floor_with_a_fifth_of_errors():
    """The class is the unions of five intervals. The floor is the 99% point of the worst risk."""
    rng, trials = np.random.default_rng(0), 400
    risks = np.array([longest_intervals(rng.random(1000), 5, 200) for _ in range(trials)])
    more_than_chance = binom.isf(0.01, trials, H_10["epsilon"])
    assert np.sum(risks > cut(FLOORS[0.2], 0.2)) > more_than_chance
    assert np.mean(risks > 0.2 + 1.1 * (FLOORS[0.2] - 0.2)) <= H_10["epsilon"]
