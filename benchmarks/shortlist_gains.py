"""How much tighter is `fit` than the best plain split? Prints the table of the guide to small data.

    python benchmarks/shortlist_gains.py

Given the data, a run's 50 shuffles are independent. So each learner is fitted on a pool of 100
shuffles, and each of the 20 runs takes 50 of them at random. The mean bound is then unbiased, at a
tenth of the cost of 20 separate runs.
"""

import statistics

import numpy as np
from scipy.stats import beta
from sklearn import datasets

from vcbound_cli.bounds.shortlist import shortlist_limit
from vcbound_cli.jobs.fit import parse_settings
from vcbound_cli.models.design import Design, draw
from vcbound_cli.models.features import Sample
from vcbound_cli.models.learners import LEARNERS, built_in, train_and_test

DATA = {
    "breast cancer": datasets.load_breast_cancer,
    "wine": datasets.load_wine,
    "iris": datasets.load_iris,
    "digits": datasets.load_digits,
}
EPSILON, RUNS = 0.05, 20


def split_errors(X, y, learner, test_percent, seed, splits):
    """Return the design of a run of `fit`, and the test errors of its first candidates."""
    labels = np.unique(y)
    settings = parse_settings([learner], [], test_size=f"{test_percent}%", seed=seed)
    design = Design(settings, list(map(str, labels)), None, len(y), 0)
    recipe = built_in(learner, np.zeros(X.shape[1], bool))
    sample = Sample(X, labels, y, np.arange(len(y)))
    tests = (train_and_test(design, sample, recipe, number)[1] for number in range(splits))
    return design, np.array([np.sum(test.truth != test.predicted) for test in tests])


def mean_holdout(errors, n):
    return beta.ppf(1 - EPSILON, errors + 1, n - errors).mean()


def compare(X, y, learner):
    """Return the best split's percentage of test rows, its mean bound, and the shortlist's."""
    halves = [split_errors(X, y, learner, 50, seed, 100) for seed in (0, 1)]
    design, pool = halves[0][0], np.concatenate([errors for _, errors in halves])
    plain = {50: mean_holdout(pool, design.test_size)}
    for percent in (20, 30):
        smaller, errors = split_errors(X, y, learner, percent, percent, 30)
        plain[percent] = mean_holdout(errors, smaller.test_size)
    bounds, nats = [], design.price - np.log(EPSILON)
    for run in range(RUNS):
        errors = np.random.default_rng(run).permutation(pool.reshape(-1, 2))[:50].ravel()
        candidate, share = draw(run, errors)
        bounds.append(shortlist_limit(design.test_size, errors[candidate], share, nats)[0])
    best = min(plain, key=plain.get)
    return best, plain[best], np.mean(bounds)


def main():
    print("| data | learner | best split | its bound | `fit` | gain |\n|---|---|--:|--:|--:|--:|")
    gains = []
    for name, load in DATA.items():
        X, y = load(return_X_y=True)
        title = f"{name} ({len(y)}) "
        for learner in LEARNERS:
            percent, plain, ours = compare(X, y, learner)
            gains.append(1 - ours / plain)
            cells = f"{title}| {learner} | {percent}% | {plain:.4f} | {ours:.4f}"
            print(f"| {cells} | {gains[-1]:.1%} |", flush=True)
            title = ""
    wins, median = sum(gain > 0 for gain in gains), statistics.median(gains)
    print(f"\nTighter in {wins} of {len(gains)}. Median gain: {median:.1%} (target: 8%).")


if __name__ == "__main__":
    main()
