"""Counts and samples of losses from a test set, against plain loops in exact fractions."""

import random
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from vcbound_cli import InputError
from vcbound_cli.api.test_sets import _unread
from vcbound_cli.data.tally import Rate, difference_samples, loss_samples, rates, tally
from vcbound_cli.evidence.metrics import ERROR_RATES
from vcbound_cli.evidence.results import Scoring
from vcbound_cli.remarks import Remarks
from vcbound_cli.table.source import Reading

WORST = Scoring(missing="worst")


def results_from_arrays(results, scoring, **rows):
    unread = _unread({scoring.kind: results}, {"labels": None, **rows}, scoring, Reading(Remarks()))
    return unread.read(scoring)


def random_rows(seed):
    rng = random.Random(seed)
    choices = {"y": "abc", "m0": [*"abc", None], "m1": [*"abc", None], "group": "gh"}
    choices |= {"part": range(5), "count": range(1, 9)}
    return [{name: rng.choice(values) for name, values in choices.items()} for _ in range(80)]


def from_rows(rows, part):
    column = {name: [row[name] for row in rows] for name in rows[0]}
    details = {"by": column["group"], "count": column["count"], part: column["part"]}
    models = {name: column[name] for name in ("m0", "m1")}
    return results_from_arrays(models, WORST, labels=column["y"], **details)


def by_part(rows, model, group, label, metric):
    """Return each part's errors and examples, with the worst guess for a missing prediction."""
    totals = defaultdict(lambda: [0, 0])
    for row in rows:
        y, guess = row["y"], row[model] or ("other" if row["y"] == label else label)
        is_about = {"error": True, "fnr": y == label, "fpr": y != label, "fdr": guess == label}
        if row["group"] == group and is_about[metric]:
            errs = guess == label if metric == "fpr" else guess != y
            totals[row["part"]][0] += errs * row["count"]
            totals[row["part"]][1] += row["count"]
    return totals


@pytest.mark.parametrize("seed", range(3))
def test_counts_overall_and_by_fold(seed):
    rows = random_rows(seed)
    test_set = from_rows(rows, "folds")
    wanted = rates(test_set.results, ERROR_RATES)
    statements, examples, errors = tally(test_set, wanted)
    _, all_examples, all_errors = tally(replace(test_set, folds=None), wanted)
    assert len(statements) == 2 * 2 * (1 + 3 * 3)
    for i, statement in enumerate(statements):
        totals = by_part(rows, *statement)
        expected = np.array([totals[part] for part in range(5)]).T
        assert [errors[i].tolist(), examples[i].tolist()] == expected.tolist()
        assert [*all_errors[i], *all_examples[i]] == expected.sum(axis=1).tolist()


def assert_just_above(sample, exact):
    found = np.repeat(sample.losses, sample.counts).tolist()
    for value, truth in zip(found, sorted(exact), strict=True):
        assert truth <= Fraction(repr(value)) <= truth + Fraction(1, 10**9)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_means_of_clusters(seed, mirror):
    rows = random_rows(seed)
    samples = list(loss_samples(from_rows(rows, "cluster"), ERROR_RATES, mirror=mirror))
    assert len(samples) == 40
    for statement, sample in samples:
        totals = by_part(rows, *statement).values()
        assert_just_above(sample, [abs(mirror - Fraction(*total)) for total in totals])
        assert sample.rows == sum(examples for _, examples in totals)


@pytest.mark.parametrize("kind", ["loss", "score"])
@pytest.mark.parametrize("ends", [("0", "1"), ("1", "5"), ("-0.3", "0.7"), ("1000.1", "1000.4")])
def test_losses_and_differences_are_rounded_up(ends, kind):
    low, high = map(Fraction, ends)
    rng = random.Random(0)
    shares = [[Fraction(rng.randint(0, 100), 100) for _ in range(200)] + [0, 1] for _ in "ab"]
    values = np.array([[float(low + x * (high - low)) for x in row] for row in shares]).T
    test_set = results_from_arrays(values, Scoring(kind, range=(float(low), float(high))))
    a, b = ([1 - x if kind == "score" else x for x in row] for row in shares)
    for mirror in (False, True):
        _, sample = next(loss_samples(test_set, mirror=mirror))
        assert_just_above(sample, [abs(mirror - x) for x in a])
        assert sample.losses[[0, -1]].tolist() == [0, 1]
    halves = [Fraction(x - y + 1) / 2 for x, y in zip(a, b, strict=True)]
    assert_just_above(difference_samples(test_set, 0, 1, Rate())[0][0], halves)


def counts_by_loss(samples):
    return dict(zip(samples[0].losses.tolist(), samples[0].counts.tolist(), strict=True))


@pytest.mark.parametrize("kind", ["correct", "score"])
def test_a_missing_result_counts_against_the_statement(kind):
    results = {"a": [1, None, 1, None, 0], "b": [1, 1, None, None, 1]}
    test_set = results_from_arrays(results, WORST._replace(kind=kind))
    upper, lower, observed = map(counts_by_loss, difference_samples(test_set, 0, 1, Rate()))
    assert upper == {0.5: 2, 1: 3}
    assert lower == {0: 1, 0.5: 2, 1: 2}
    assert observed == {0: 1, 0.5: 2, 1: 2}


def test_two_models_are_compared_on_the_examples_of_a_class():
    models, count = {"a": list("ppnpn"), "b": list("nnnnp")}, [1, 2, 4, 8, 16]
    test_set = results_from_arrays(models, Scoring(), labels=list("pppnn"), count=count)
    for metric, expected in {"fnr": {0: 3, 0.5: 4}, "fpr": {0: 16, 1: 8}}.items():
        rate = Rate(metric, test_set.predicted.positive)
        assert counts_by_loss(difference_samples(test_set, 0, 1, rate)[0]) == expected


def test_probabilities_and_long_tables_from_arrays():
    scores = [[0.1, 0.2, 0.7], [0.5, 0.5, 0], [0, 1, 0], [1, 0, 0]]
    test_set = results_from_arrays(
        scores,
        Scoring("probabilities"),
        labels=[2, 1, 1, 2],
        name=list("aabb"),
        id=[7, 8, 8, 7],
    )
    assert test_set.names == ["a", "b"]
    assert (test_set.predicted.models != test_set.predicted.truth).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("values", "details", "message"),
    [
        ([0.5, 2], {}, "loss '2': row 1 is outside the range"),
        ([0.5, None], {}, "row 1 is missing"),
        ([0.5, 1], {"count": [1, -1]}, "count '-1': row 1 must be a whole number"),
        ([0.5, 1], {"cluster": ["a", None]}, "cluster: row 1 is missing"),
        ([0.5, 1], {"cluster": ["a"]}, "each of the 2 rows"),
    ],
)
def test_bad_arrays(values, details, message):
    with pytest.raises(InputError, match=message):
        results_from_arrays(values, Scoring("loss"), **details)
