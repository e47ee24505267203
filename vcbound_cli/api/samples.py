"""The library's functions of candidates and of labelled samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..bounds.question import Request
from ..data.doubts import state_what_is_vouched_for
from ..data.samples import array_sample, rules_on_sample
from ..data.score_doubts import check_counts, check_meaning, rounding_of
from ..data.test_sets import make_test_set
from ..errors import FieldError
from ..evidence.contest import Candidates, fold_sizes
from ..evidence.results import Scoring
from ..evidence.rules import ON_SAMPLES, Predictions, RuleClass
from ..inputs.case import DEFAULT_GROWTH, QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, MAX_SAMPLES, count, refuse_confidence, share
from ..inputs.sources import Arrays
from ..jobs.local import best_candidate, best_rule
from ..jobs.measures import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, answer_entropy
from ..numerics.arrays import Array
from ..problem import make_problem
from ..rows.measures import Entropy
from ..table.arrays import array_table, has_names
from ..table.source import Reading
from .result import Result, answer_rows
from .test_sets import make_reading, make_scoring

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _epsilon(value: object) -> float:
    return refuse_confidence(QUANTITIES["epsilon"].parse(str(value)))


def _error_rates(r1: ArrayLike | None, accuracy: ArrayLike | None) -> ArrayLike | None:
    if accuracy is not None and r1 is not None:
        raise FieldError("accuracy", None, "conflicts with {r1}; give the scores once")
    return r1 if accuracy is None else 1 - share("accuracy").check(accuracy)


def _best_candidate(
    candidates: Candidates,
    scores: Mapping[str, Any],
    epsilon: float,
    growth: str,
    claim: bool,
    despite: str | Sequence[str],
) -> list[Result]:
    """Raise the doubts that these `scores` would raise in a file, and then bound the best."""
    N, rates, reading = candidates.N, candidates.rates, make_reading(despite)
    if len(candidates.names) != len(rates):
        raise FieldError("names", None, f"needs one name for each of the {len(rates)} candidates")
    if candidates.fold_size is not None:
        size = int(count(1, MAX_SAMPLES, "fold_size").parse(str(candidates.fold_size)))
        candidates = candidates._replace(fold_size=int(fold_sizes(N, 1, size)[0]))
    for argument, values in scores.items():
        if values is not None and np.size(values) == rates.size:  # One may serve many families.
            named = {getattr(values, "name", None) or argument: np.ravel(values)}
            (column,) = array_table({argument: named}, reading)[argument]
            state_what_is_vouched_for([column.table])
            check_meaning(column)
            if not (candidates.is_fractional or candidates.fold_size):
                rounding = rounding_of([column]).reshape(rates.shape)
                check_counts(column, rates, rounding, fold_sizes(N, rates.shape[1]))
    winner = best_candidate(candidates, _epsilon(epsilon), growth)
    return answer_rows(winner.answer(Request(claim=claim), reading.remarks))


def _names(names: Sequence[str] | None, rates: Array) -> list[str]:
    return list(map(str, range(len(rates)) if names is None else names))


def _rules(
    values: object,
    labels: object,
    rule_class: str | None,
    test: object,
    scoring: Scoring,
    reading: Reading,
) -> RuleClass:
    """Return the rules of a class on features, or with no class, the columns as single rules."""
    parts = [array_sample("values", values, labels, reading)]
    scoring = scoring._replace(against_rest=True)
    if labels is None:
        raise FieldError("labels", None, "missing; give the true labels")
    if test is not None:
        parts.append(replace(array_sample("test", test, None, reading), names=parts[0].names))
        titles = [[column.title for column in part.results] for part in parts]
        is_renamed = has_names(values) and has_names(test) and titles[0] != titles[1]
        if is_renamed or len(titles[0]) != len(titles[1]):
            raise FieldError("test", None, "must have the same columns as {values}")
    if rule_class is None:
        return Predictions(make_test_set(parts[:1], scoring, *parts[1:]).predicted)
    if scoring.threshold is not None:
        raise FieldError("threshold", None, "is for scores, and conflicts with {rule_class}")
    if rule_class not in ON_SAMPLES:
        raise FieldError("rule_class", rule_class, f"must be one of {', '.join(ON_SAMPLES)}")
    return rules_on_sample(parts, rule_class, scoring)


def local_candidates(
    N: int,
    *,
    errors: ArrayLike | None = None,
    r1: ArrayLike | None = None,
    accuracy: ArrayLike | None = None,
    h: ArrayLike = 0,
    names: Sequence[str] | None = None,
    epsilon: float = DEFAULT_EPSILON,
    growth: str = DEFAULT_GROWTH,
    claim: bool = False,
    fractional: bool = False,
    fold_size: int | None = None,
    despite: str | Sequence[str] = (),
) -> list[Result]:
    """Bound the true risk of the best of several candidates that were scored on one sample.

    List every candidate that was tried. The bounds do not hold if a candidate was proposed or
    stopped because of its score on these examples.

    Parameters
    ----------
    N : int
        The number of examples on which every candidate was scored.
    errors, r1, accuracy : array_like, optional
        Each candidate's count of errors, error rate or accuracy. Give exactly one of the three.
    h : array_like, default 0
        0 for a single rule. For a family of rules, its VC dimension; the family's score must then
        be the best of any of its rules.
    names : sequence of str, optional
        The candidates' names; by default, their positions.
    epsilon : float, default 0.05
        The probability that a bound fails.
    growth : str, optional
        The bound on a family's growth function, as in `bound`.
    claim : bool, default False
        Return one row, whose bound pays for the choice among the methods.
    fractional : bool, default False
        Each score is the mean of N numbers between 0 and 1. The only method is then `kl-union`.
    fold_size : int, optional
        Each score is a mean over folds of at least this size. The only method is then `fold-means`.
    despite : str or sequence of str, optional
        "r1" or "accuracy", to take scores that no count of errors among N examples gives.

    Returns
    -------
    list of Result
        The winner's bounds by `local-gibbs` and by the plain union bound, tightest first. Each is
        valid by itself. ``details["rule"]`` is the winner's name.

    Examples
    --------
    >>> best = local_candidates(1000, errors=[10, 20], names=["svm", "tree"])[0]
    >>> best.details["rule"], best.method, round(best.bound, 4)
    ('svm', 'occam', 0.0183)
    """
    N = int(QUANTITIES["N"].parse(str(N)))
    values = {"N": N, "errors": errors, "r1": _error_rates(r1, accuracy), "h": h}
    inputs = Arrays({name: value for name, value in values.items() if value is not None}).flat
    rates = make_problem(inputs).r[:, None]
    candidates = Candidates(_names(names, rates), N, rates, inputs["h"])
    candidates = candidates._replace(is_fractional=fractional, fold_size=fold_size)
    scores = {"r1": r1, "accuracy": accuracy}
    return _best_candidate(candidates, scores, epsilon, growth, claim, despite)


def folds(
    N: int,
    *,
    r1: ArrayLike | None = None,
    accuracy: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    epsilon: float = DEFAULT_EPSILON,
    fold_size: int | None = None,
    despite: str | Sequence[str] = (),
) -> Result:
    """Bound the mean true risk of the best setting's fold models in a cross-validation.

    The bound does not cover the model that is refitted on all the data.

    Parameters
    ----------
    N : int
        The number of all examples.
    r1, accuracy : array_like, optional
        The error rates or the accuracies, with a row for each setting and a column for each fold.
        Give exactly one of the two. A fit that failed must have the worst score, not the best.
    names : sequence of str, optional
        The settings' names; by default, their positions.
    epsilon : float, default 0.05
        The probability that a bound fails.
    fold_size : int, optional
        The number of test examples in the smallest split, for `ShuffleSplit` and for repeated or
        unequal folds. By default the folds partition the N examples, as those of `KFold` do.
    despite : str or sequence of str, optional
        As for `local_candidates`.

    Returns
    -------
    Result
        The bound of the method `folds`. ``details["rule"]`` is the winning setting's name, and
        ``details["partition"]`` says what was assumed of the folds' sizes.

    Examples
    --------
    >>> scores = [[0.95, 0.96, 0.94, 0.97, 0.95], [0.90, 0.91, 0.92, 0.90, 0.90]]
    >>> round(folds(1000, accuracy=scores).bound, 4)
    0.0984
    >>> round(folds(1000, accuracy=scores, fold_size=100).bound, 4)
    0.1291
    """
    if (scores := _error_rates(r1, accuracy)) is None:
        raise FieldError("accuracy", None, "missing; give the scores with this, or with {r1}")
    rates = np.atleast_2d(QUANTITIES["r1"].check(scores))
    if rates.ndim > 2 or rates.shape[1] < 2 or not rates.size:
        rule = "needs a row for each setting, with two folds or more"
        raise FieldError("r1" if accuracy is None else "accuracy", None, rule)
    N, h = int(QUANTITIES["N"].parse(str(N))), np.zeros(len(rates))
    candidates = Candidates(_names(names, rates), N, rates, h, fold_size=fold_size)
    given = {"r1": r1, "accuracy": accuracy}
    return _best_candidate(candidates, given, epsilon, DEFAULT_GROWTH, False, despite)[0]


def local_sample(
    values: ArrayLike,
    labels: ArrayLike,
    rule_class: str | None = None,
    *,
    test: ArrayLike | None = None,
    positive: object = None,
    threshold: float | None = None,
    epsilon: float = DEFAULT_EPSILON,
    exact_labels: bool = False,
    claim: bool = False,
    despite: str | Sequence[str] = (),
) -> list[Result]:
    """Bound the error of the rule that does best on a labelled sample, as `vcbound local` does.

    Parameters
    ----------
    values : array_like
        A row for each example. The columns are features if `rule_class` is given, and otherwise
        the predictions of single rules.
    labels : array_like
        The true label of each example.
    rule_class : {"thresholds", "intervals", "stumps"}, optional
        The class of rules on the features.
    test : array_like, optional
        Unlabelled rows with the same columns. The bounds are then on the error on these rows.
    positive : object, optional
        The positive class. With more than two labels, all the others count as negative.
    threshold : float, optional
        The columns hold scores, and a score of at least this value predicts the positive class.
    exact_labels : bool, default False
        Compare labels as they are written. By default "Yes" is "yes", and "1.0" is "1".
    despite : str or sequence of str, optional
        Columns of a data frame, or "labels", that only look as if they mattered and raise no doubt.
    epsilon : float, default 0.05
        The probability that a bound fails.
    claim : bool, default False
        Return one row, whose bound pays for the choice among the methods.

    Returns
    -------
    list of Result
        A result for each method that applies, tightest first. Each is valid by itself.
        ``details["rule"]`` describes the best rule.

    Examples
    --------
    The thresholds on a line label 100 points in 101 ways, and one of them makes no error.

    >>> x = range(100)
    >>> best = local_sample(list(x), [value >= 40 for value in x], "thresholds")[0]
    >>> best.r1, best.details["patterns"]
    (0.0, 101)
    """
    scoring, reading = make_scoring(positive, threshold, exact_labels), make_reading(despite)
    rules = _rules(values, labels, rule_class, test, scoring, reading)
    winner = best_rule(rules, _epsilon(epsilon))
    return answer_rows(winner.answer(Request(claim=claim), reading.remarks))


def entropy(
    values: ArrayLike,
    labels: ArrayLike,
    rule_class: str | None = None,
    *,
    radius: ArrayLike = 1.0,
    draws: int | None = DEFAULT_DRAWS,
    seed: int = 0,
    positive: object = None,
    threshold: float | None = None,
    exact_labels: bool = False,
    despite: str | Sequence[str] = (),
) -> Entropy:
    """Measure the local VC entropies and Rademacher complexities of a class on a sample.

    Parameters
    ----------
    values, labels, rule_class, positive, threshold, exact_labels, despite
        As for `local_sample`.
    radius : array_like, default 1.0
        Only the rules with at most this error rate on the sample count. 1 is the whole class.
    draws : int or None, default 1000
        The number of random sign vectors for the Rademacher averages. None skips the averages.
    seed : int, default 0
        The seed of those draws.

    Returns
    -------
    Entropy
        A named tuple of arrays with an entry for each radius: the columns of `vcbound entropy`.
        `patterns` counts the distinct vectors of predictions, and `entropy` is its logarithm.

    Examples
    --------
    >>> result = entropy([1, 2, 3, 4], [0, 0, 1, 1], "thresholds", radius=[0.25, 1], draws=None)
    >>> result.patterns.tolist()
    [3, 5]
    """
    scoring = make_scoring(positive, threshold, exact_labels)
    rules = _rules(values, labels, rule_class, None, scoring, make_reading(despite))
    number = None if draws is None else int(DRAWS.parse(str(draws)))
    radii = RADIUS.check(radius).ravel()
    (rows,) = answer_entropy(rules, radii, number, SEED.parse(str(seed))).blocks
    return rows
