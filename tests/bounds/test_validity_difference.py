"""Coverage of differences, folds and the rates of classes, each beside a control that fails."""

import numpy as np
import pytest
from limits import any_epsilon  # noqa: F401
from scipy.stats import binom, multinomial

from vcbound_cli import bound, folds, holdout, local_candidates


def outcomes(N):
    """Every count of the errors of A alone and of B alone."""
    b, n = np.triu_indices(N + 1)
    return b, n - b


def paired_failure(N, side, epsilon):
    """The worst chance of a miss, over a grid of laws that includes the edges of the simplex."""
    b, c = outcomes(N)
    result = bound("paired", N=N, only_a=b, only_b=c, side=side, epsilon=epsilon)
    upper = 1 if side == "lower" else result.bound
    lower = -1 if side == "upper" else result.lower
    share, worst = np.linspace(0, 1, 201)[:, None], 0
    given = binom.pmf(b, b + c, share)
    for p in np.linspace(0.01, 1, 100):
        truth = p * (2 * share - 1)
        missed = (truth > upper) | (truth < lower)
        worst = max(worst, ((given * missed) @ binom.pmf(b + c, N, p)).max())
    return worst


@pytest.mark.parametrize("side", ["upper", "lower", "both"])
@pytest.mark.parametrize(("N", "epsilon"), [(3, 0.3), (12, 0.05), (40, 0.1), (40, 0.001)])
def test_the_exact_coverage_of_paired(N, epsilon, side):
    assert 0 < paired_failure(N, side, epsilon) <= epsilon
    assert paired_failure(N, side, (2.5 if side == "both" else 1.3) * epsilon) > epsilon


def unpaired_failure(sizes, side, epsilon):
    """The worst chance of a miss, over a grid of the two risks."""
    (N, N_b), (j, j_b) = sizes, np.indices(np.add(sizes, 1))
    case = {"N": N, "rate_a": j / N, "N_b": N_b, "rate_b": j_b / N_b}
    result = bound("unpaired", **case, side=side, epsilon=epsilon)
    lower = -1 if side == "upper" else result.lower
    risks = np.linspace(0, 1, 101)
    of_a, of_b = (binom.pmf(np.arange(n + 1), n, risks[:, None]) for n in sizes)
    return max(
        a @ ((p - q > result.bound) | (p - q < lower)) @ b
        for p, a in zip(risks, of_a, strict=True)
        for q, b in zip(risks, of_b, strict=True)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "side"), [((1, 30), "upper"), ((12, 9), "upper"), ((7, 7), "both")]
)
def test_the_exact_coverage_of_unpaired(sizes, side):
    assert 0 < unpaired_failure(sizes, side, 0.05) <= 0.05 < unpaired_failure(sizes, side, 0.45)


def relative_failure(factor, N=40, epsilon=0.1):
    """Two fixed rules and k = 1: the worst chance that the test set's difference is too large."""
    b, c = outcomes(N)
    shares = (b + c)[:, None] + np.arange(N + 1)
    case = {"N": N, "k": 1, "class_size": 2, "epsilon": epsilon}
    counts = {"only_a": b[:, None], "only_b": c[:, None], "disagreement": shares / (2 * N)}
    bounds, seen = bound("5.2", **case, **counts).bound[:, b + c], (b - c) / N
    broken = seen > seen[:, None] + (bounds - seen[:, None]) / factor
    laws = [(0.5, 0.5, 0), (0.2, 0.2, 0.6), (0.05, 0.1, 0.85), (0.7, 0.1, 0.2)]
    chances = (multinomial.pmf(np.column_stack([b, c, N - b - c]), N, law) for law in laws)
    return max(chance @ broken @ chance for chance in chances)


def test_the_exact_coverage_of_proposition_5_2():
    assert 0 < relative_failure(1) <= 0.1 < relative_failure(3)


@pytest.mark.slow
def test_folds_in_a_simulation():
    """Each fold model has its own risk. The control reports the winner as if it were alone."""
    rng, sizes, epsilon, failures = np.random.default_rng(0), np.array([51, 50]), 0.2, []
    for _ in range(150):
        risks = rng.uniform(0.28, 0.32, (300, 2))
        rates = rng.binomial(sizes, risks) / sizes
        result = folds(101, r1=rates, epsilon=epsilon, names=list(map(str, range(300))))
        winner = int(result.details["rule"])
        alone = folds(101, r1=rates[[winner]], epsilon=epsilon)
        failures.append(risks[winner].mean() > np.array([result.bound, alone.bound]))
    honest, control = np.mean(failures, axis=0)
    assert honest <= epsilon < control


def fold_means_failure(epsilon, n=40):
    """The worst chance of a miss for one setting whose two folds always err alike.

    That is the strongest dependence that folds can have.
    """
    means = np.arange(n) / n
    results = [local_candidates(2 * n, r1=[r], fold_size=n, epsilon=epsilon)[0] for r in means]
    assert {result.method for result in results} == {"fold-means"}
    return binom.cdf(np.arange(n), n, [result.bound for result in results]).max()


def test_the_exact_coverage_of_fold_means():
    assert 0 < fold_means_failure(0.05) <= 0.05 < fold_means_failure(3 * 0.05)


def true_rate(law, row):
    """`law` is indexed by group, label and prediction."""
    table, c = law[int(row.details["group"])], int(row.details["class"])
    hit, labelled, predicted = table[c, c], table[c].sum(), table[:, c].sum()
    return {
        "fnr": 1 - hit / labelled,
        "fpr": (predicted - hit) / (table.sum() - labelled),
        "fdr": 1 - hit / predicted,
    }[row.details["metric"]]


def rates_failure(epsilon, runs=100):
    """The share of test sets on which any of 18 statements is false."""
    rng = np.random.default_rng(0)
    law = rng.uniform(0.5, 1.5, (2, 3, 3)) * (1 + 3 * np.eye(3)) * [[1], [0.5], [0.15]]
    law /= law.sum()
    failures = 0
    for _ in range(runs):
        group, label, predicted = np.unravel_index(rng.choice(18, 1500, p=law.ravel()), law.shape)
        rows = holdout(predicted, label, metric="fnr,fpr,fdr", by=group, epsilon=epsilon)
        assert len(rows) == 18
        failures += any(true_rate(law, row) > row.bound for row in rows)
    return failures / runs


@pytest.mark.slow
def test_the_rates_of_classes_and_groups_hold_together():
    assert 0 < rates_failure(0.15) <= 0.15 < rates_failure(3 * 0.15)
