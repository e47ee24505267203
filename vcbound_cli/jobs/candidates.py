"""The candidates of `fit`: a fresh model for each learner and split, and what its test proves."""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..data.tally import rates
from ..errors import FieldError, InputError
from ..evidence.metrics import metric_names
from ..evidence.results import Predicted, Ranking, Scoring, TestSet
from ..inputs.case import QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, Quantity, count
from ..models.learners import (
    PLACES,
    class_scores,
    fresh_copy,
    learner_names,
    shortlist,
    split_rows,
    splits_per_learner,
    take_rows,
)
from ..models.structure import first_line
from ..numerics.arrays import Array
from ..numerics.rounding import pad_up, round_up
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.results import Results, concatenate
from ..solve.workers import as_finished
from .holdout import score_models
from .statements import Asked

OWN = "own"  # The name of a learner that the user supplies.
MIN_EXAMPLES = 10
_SEEDS = 10**15  # Below this, a spreadsheet keeps every digit.
_SEED = count(0, _SEEDS)._replace(name="seed")
_TEST_SHARE = Quantity("test_size", "rate", 0, 1, "must be a share of the rows, such as 0.25")


class Sample(NamedTuple):
    """The labelled examples."""

    X: Any  # The features, as the learners take them.
    labels: Array  # Each class's label, as the model is to predict it.
    truth: Array  # Each example's class, as an index into `labels`.
    clusters: Array  # Numbered from 0. Without clusters, each example is one of its own.


class Settings(NamedTuple):
    """What the user asks of `fit`."""

    learners: Sequence[str] | None  # None for the user's own. If empty, the data's size decides.
    metrics: Sequence[str]  # The first ranks the candidates.
    names_positive: bool  # The user named the positive class.
    test_share: Fraction
    epsilon: float
    seed: int


def parse_settings(
    learners: Sequence[str] | None,
    metrics: Sequence[str],
    *,
    names_positive: bool = False,
    has_clusters: bool = False,
    test_size: object = None,
    epsilon: object = None,
    seed: object = None,
) -> Settings:
    """Check what the user typed. With no seed, the operating system gives one."""
    metrics = metric_names(metrics) or ["error"]
    Asked(metrics).check(Scoring(), {"folds": False, "by": False, "cluster": has_clusters})
    share = "1/2" if test_size is None else str(test_size)
    _TEST_SHARE.parse(share)
    return Settings(
        learners,
        metrics,
        names_positive,
        _TEST_SHARE.exact(share),
        DEFAULT_EPSILON if epsilon is None else QUANTITIES["epsilon"].parse(str(epsilon)),
        secrets.randbelow(_SEEDS) if seed is None else _SEED.parse(str(seed)),
    )


@dataclass(frozen=True)
class Design:
    """All that is settled before any candidate is fitted."""

    settings: Settings
    classes: Sequence[str]
    positive: int | None
    examples: int
    clusters: int = 0  # 0 if the examples are independent.

    def __post_init__(self) -> None:
        units = "clusters" if self.clusters else "examples"
        if self.units < MIN_EXAMPLES:
            raise InputError(
                f"there are {self.units} {units}, and fit needs at least {MIN_EXAMPLES}"
            )
        if not 0 < self.test_size <= self.units - 2:
            rule = f"must leave at least 1 of the {self.units} {units} to test, and 2 to train on"
            raise FieldError("test_size", float(self.settings.test_share), rule)
        if "auc" in self.settings.metrics and self.positive is None:
            raise FieldError("positive", None, "missing; name the class whose AUC is wanted")

    @property
    def learners(self) -> list[str]:
        typed = self.settings.learners
        return [OWN] if typed is None else learner_names(typed, self.examples)

    @property
    def units(self) -> int:
        """The number of independent things that are split: clusters, or else examples."""
        return self.clusters or self.examples

    @property
    def test_size(self) -> int:
        return math.floor(self.units * self.settings.test_share)

    @property
    def splits(self) -> int:
        return splits_per_learner(len(self.learners))

    @property
    def candidates(self) -> int:
        """Their number. They are numbered by learner, and within a learner by split."""
        return len(self.learners) * self.splits

    @property
    def price(self) -> float:
        """What the draw from the shortlist adds to ln(1/epsilon)."""
        return float(pad_up(math.log(self.candidates / PLACES)))

    @property
    def counts_errors(self) -> bool:
        """Whether a count of errors is all that is asked of a test. Only then do ties pay."""
        return not self.clusters and list(self.settings.metrics) in (["error"], ["accuracy"])

    def rows_of(self, candidate: int, sample: Sample) -> tuple[Array, Array]:
        """Return a candidate's training rows and its test rows."""
        return split_rows(
            self.settings.seed, candidate % self.splits, sample.clusters, self.test_size
        )


class Test(NamedTuple):
    """A model's results on its test rows. A row stands for `counts` examples, if that is given."""

    truth: Array
    predicted: Array
    counts: Array | None = None
    clusters: Array | None = None
    scores: Array | None = None  # For the positive class, if the AUC is wanted.

    @classmethod
    def of_confusion(cls, confusion: Array) -> Test:
        """Every class keeps a row, even with no example, and so counts in the balanced accuracy."""
        truth, predicted = np.nonzero(confusion + np.eye(len(confusion)))
        return cls(truth, predicted, confusion[truth, predicted])

    def confusion(self, classes: int) -> Array:
        """Return the number of examples, by true class and by predicted class."""
        cells = np.bincount(
            self.truth * np.int64(classes) + self.predicted, self.counts, classes**2
        )
        return cells.astype(np.int64).reshape(classes, classes)


def run_test(design: Design, sample: Sample, model: Any, rows: Array) -> Test:
    """Return a model's results on some of the examples."""
    X, codes = take_rows(sample.X, rows), {x: i for i, x in enumerate(sample.labels.tolist())}
    predicted = np.array([codes.get(label, -1) for label in np.ravel(model.predict(X)).tolist()])
    if predicted.shape != rows.shape or predicted.min() < 0:
        raise InputError("the model does not predict one of the labels for each example")
    test = Test(sample.truth[rows], predicted)
    if design.clusters:
        return test._replace(clusters=np.unique(sample.clusters[rows], return_inverse=True)[1])
    if "auc" in design.settings.metrics:
        scores = class_scores(model, X, sample.labels[design.positive])
        if np.isnan(scores).any():
            raise InputError("some of the model's scores are not numbers")
        return test._replace(scores=scores)
    return test


def holdout_answers(design: Design, test: Test, nats: float, remarks: Remarks) -> list[BoundAnswer]:
    """Return what `holdout` proves of a test, all together, at epsilon divided by e^nats."""
    classes, positive = design.classes, design.positive
    counted = test if design.clusters else Test.of_confusion(test.confusion(len(classes)))
    predicted = Predicted(
        [""],
        classes,
        counted.truth,
        counted.predicted[None],
        positive,
        "",
        design.settings.names_positive,
    )
    parts = []  # Test sets, each with its metrics and its number of statements.
    if metrics := [name for name in design.settings.metrics if name != "auc"]:
        size = counted.truth.size
        test_set = TestSet(predicted, size, clusters=counted.clusters, counts=counted.counts)
        parts.append(
            (test_set, metrics, len(rates(predicted, metrics, design.settings.names_positive)))
        )
    if test.scores is not None and positive is not None:
        sides = f"not {classes[positive]}", classes[positive]
        ranking = Ranking([""], sides, test.truth == positive, test.scores[None], "", True)
        parts.append((TestSet(ranking, test.truth.size), ["auc"], 1))
    answers, statements = [], sum(own for _, _, own in parts)
    for test_set, names, own in parts:
        case = {"epsilon": design.settings.epsilon, "nats": nats + math.log(statements / own)}
        answers.append(score_models(test_set, Asked(names, case=case), remarks))
    return answers


def holdout_rows(design: Design, test: Test, nats: float) -> Results:
    answers = holdout_answers(design, test, nats, Remarks())
    return concatenate([rows for answer in answers for rows in answer.blocks])


def worst(design: Design, rows: Results, losses: Array) -> float:
    """Return the largest of the first metric's losses. It can have a row for each class."""
    return float(
        np.nan_to_num(losses, nan=1)[rows.details["metric"] == design.settings.metrics[0]].max()
    )


def score(design: Design, test: Test) -> float:
    """Return what ranks a candidate: its errors, or else its limit on the first metric."""
    if design.counts_errors:
        confusion = test.confusion(len(design.classes))
        return float(confusion.sum() - confusion.trace())
    rows = holdout_rows(design, test, design.price)
    return float(round_up(np.array(worst(design, rows, rows.bound)), 6))


class Candidate(NamedTuple):
    """One fit and its test. One that failed ranks last, and has every loss and limit at 1."""

    number: int
    score: float = math.inf
    losses: Array | float = 1.0  # Observed, for each statement.
    lone_limit: float = 1.0  # What its split would prove of the first metric, if it were alone.
    model: Any = None
    test: Test | None = None
    failure: str = ""


class Training(NamedTuple):
    """Fits any one of the candidates, in this process or in another."""

    design: Design
    sample: Sample
    recipes: Sequence[Any]  # One for each learner.

    def fit(self, number: int) -> Candidate:
        design, sample = self.design, self.sample
        training_rows, test_rows = design.rows_of(number, sample)
        try:
            with fresh_copy(
                self.recipes[number // design.splits], design.settings.seed, number
            ) as model:
                labels = sample.labels[sample.truth[training_rows]]
                model.fit(take_rows(sample.X, training_rows), labels)
                test = run_test(design, sample, model, test_rows)
        except MemoryError:
            raise
        except Exception as error:  # A learner can raise anything. It is never replaced.
            return Candidate(number, failure=first_line(error))
        alone = holdout_rows(design, test, 0)
        losses, lone_limit = np.nan_to_num(alone.r1, nan=1), worst(design, alone, alone.bound)
        return Candidate(number, score(design, test), losses, lone_limit, model, test)

    def fit_all(self, jobs: int, progress: Callable[[float], None]) -> list[Candidate]:
        """Return the candidates in order. Only those on the shortlist keep their model and test."""
        design, finished = self.design, {}
        scores = np.full(design.candidates, math.inf)
        # The learners take turns, so that progress is even.
        order = np.arange(design.candidates).reshape(-1, design.splits).T.ravel().tolist()
        for candidate in as_finished(self.fit, order, jobs):
            finished[candidate.number], scores[candidate.number] = candidate, candidate.score
            for number in finished.keys() - shortlist(design.settings.seed, scores).tolist():
                finished[number] = finished[number]._replace(model=None, test=None)
            progress(len(finished) / design.candidates)
        return [finished[number] for number in range(design.candidates)]
