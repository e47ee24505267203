"""The answer of `fit`: a model drawn from the best of many candidates, and what is proven of it.

A certificate keeps a record of the candidates, from which the answer can be had again with no
fitting.
"""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..bounds.question import Question
from ..bounds.shortlist import SHORTLIST
from ..errors import InputError, quote
from ..evidence.metrics import METRICS, more_is_better, tidy
from ..evidence.shortlist import Shortlisted, ShortlistedOnClusters
from ..inputs.quantities import count
from ..models.learners import PLACES, as_table, built_in, draw, take_rows, word_columns
from ..models.structure import quiet
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import detail_column
from ..rows.results import Results, concatenate
from ..solve.workers import cores
from .candidates import (
    Candidate,
    Design,
    Sample,
    Settings,
    Test,
    Training,
    holdout_answers,
    holdout_rows,
    run_test,
    score,
    worst,
)
from .statements import from_evidence, statement_answer

_COLUMNS = [
    detail_column("learner", "word"),
    detail_column("estimate", "near"),
    detail_column("seed", "exact"),
]
_ROWS_TRIED_ALONE = 20
_JOBS = count(1, 10**6)._replace(name="jobs")


class Drawn(NamedTuple):
    model: Any
    test_rows: Array
    answer: BoundAnswer


class Outcome(NamedTuple):
    """What the candidates came to."""

    scores: Array  # Of every candidate: see `score`.
    test: Test  # Of the one that was drawn.
    estimates: Array  # For each statement, the mean loss over the splits of that one's learner.


def _drawn_rows(design: Design, outcome: Outcome, answers: Sequence[BoundAnswer]) -> Results:
    """Return the rows of `holdout` for the drawn model, as rows of the method `shortlist`."""
    candidate, share = draw(design.settings.seed, outcome.scores)
    rows = concatenate([rows for answer in answers for rows in answer.blocks])
    if design.counts_errors:
        evidence = Shortlisted(rows.N, rows.details["errors"], share)
        case = {"epsilon": design.settings.epsilon, "nats": design.price}
        rows = from_evidence(Question((SHORTLIST,)), evidence, case, 1).noting(rows.details)
    size, is_gain = len(rows), more_is_better(rows.details["metric"])
    rows = rows.replace(
        case=np.arange(size),
        method=constant_column(SHORTLIST.name, size),
        capacity=constant_column(f"shortlist:{PLACES}/{design.candidates}", size),
        vapnik=np.full(size, np.nan),
        given={},
    )
    details = {
        "epsilon_share": np.full(size, design.settings.epsilon / size),
        "learner": constant_column(design.learners[candidate // design.splits], size),
        "estimate": tidy(np.where(is_gain, 1 - outcome.estimates, outcome.estimates)),
        "seed": np.full(size, design.settings.seed),
    }
    return rows.noting(details)


def answer_outcome(design: Design, outcome: Outcome, remarks: Remarks) -> BoundAnswer:
    """Return what is proven of the model that was drawn."""
    answers = holdout_answers(design, outcome.test, design.price, remarks)
    rows = _drawn_rows(design, outcome, answers)
    kind = ShortlistedOnClusters if design.clusters else Shortlisted
    answer = statement_answer(Question((SHORTLIST,)), rows, remarks, kind=kind, extra=_COLUMNS)
    # What the methods behind the limits ask for still holds, though the rows do not name them.
    for inner in answers:
        conditions = inner.conditions(next(iter(inner.blocks)))
        answer.own_conditions += [c for c in conditions if c.key.startswith(("caveat", "notice"))]
    answer.record = _record(design, outcome)
    return answer


def _constant_test(design: Design, sample: Sample) -> Test:
    """Return how always predicting the commonest label does on all the examples."""
    predicted = np.full_like(sample.truth, np.bincount(sample.truth).argmax())
    scores = np.zeros(predicted.size) if "auc" in design.settings.metrics else None
    return Test(sample.truth, predicted, clusters=sample.clusters, scores=scores)


def preview(design: Design, sample: Sample) -> BoundAnswer:
    """Return an answer with the rows and columns that the real one will have, with no fitting."""
    outcome = Outcome(np.zeros(design.candidates), _constant_test(design, sample), np.zeros(1))
    return answer_outcome(design, outcome, Remarks())


def _compare(
    design: Design, sample: Sample, candidates: Sequence[Candidate], answer: BoundAnswer
) -> None:
    """Add to an answer how the learners, a constant prediction and a single split have done."""
    metric, (rows,) = METRICS[design.settings.metrics[0]], answer.blocks

    def shown(loss: float) -> str:
        return f"{1 - loss if metric.more_is_better else loss:.3g}"

    test = _constant_test(design, sample)
    constant = holdout_rows(design, test, 0)
    always = f"always predicting the commonest label, {quote(design.classes[test.predicted[0]])}"
    if worst(design, rows, rows.bound) >= (proven := worst(design, constant, constant.bound)):
        answer.remarks.note(
            f"This bound on the {metric.words} is no better than {always}, for which these "
            f"examples prove about {shown(proven)}."
        )
    losses = [worst(design, rows, np.broadcast_to(c.losses, len(rows))) for c in candidates]
    means = np.reshape(losses, (-1, design.splits)).mean(axis=1)
    lone = np.reshape([c.lone_limit for c in candidates], (-1, design.splits)).mean(axis=1)
    learners = ", ".join(f"{x} {shown(y)}" for x, y in zip(design.learners, means, strict=True))
    drawn = design.learners.index(rows.details["learner"][0])
    answer.hints += [
        f"Observed, and not guaranteed: the mean {metric.words} over {design.splits} splits is "
        f"{learners}; {always}, gets {shown(worst(design, constant, constant.r1))}; one split with "
        f"{design.learners[drawn]} would have proved {shown(lone[drawn])} on average.",
        f"To repeat this run, give --seed {design.settings.seed}.",
    ]


def _report_failures(design: Design, candidates: Sequence[Candidate], remarks: Remarks) -> None:
    if not (failed := [candidate for candidate in candidates if candidate.failure]):
        return
    learner = design.learners[failed[0].number // design.splits]
    first = f"the first with the learner {learner}: {failed[0].failure}"
    failures = f"{len(failed)} of the {design.candidates} candidates failed, {first}"
    drawn = draw(design.settings.seed, np.array([candidate.score for candidate in candidates]))
    if candidates[drawn.candidate].failure:
        raise InputError(f"there is no model, as {failures}")
    remarks.note(f"{failures}. Each counts as always wrong")


def _require_rows_predicted_alone(model: Any, sample: Sample, rows: Array, test: Test) -> None:
    """Refuse a model that looks at the other rows, since its errors are not independent."""
    with quiet():
        for place in range(min(rows.size, _ROWS_TRIED_ALONE)):
            (label,) = np.ravel(model.predict(take_rows(sample.X, rows[place : place + 1])))
            if label != sample.labels[test.predicted[place]]:
                raise InputError(
                    "the model predicts another label for a row when it is given that row alone, "
                    "so its test proves nothing; remove any step that looks at the other rows"
                )


def _can_be_sent(recipe: Any) -> bool:
    """Whether a model can pass between processes. One with a lambda in it cannot."""
    try:
        pickle.dumps(recipe)
    except (AttributeError, TypeError, pickle.PicklingError):
        return False
    return True


def fit_model(
    design: Design,
    sample: Sample,
    recipe: Any,
    jobs: int | None,
    remarks: Remarks,
    progress: Callable[[float], None] = lambda done: None,
) -> Drawn:
    """Fit all the candidates, and draw one. With no `recipe`, the learners are built-in ones."""
    recipes = [recipe]
    if recipe is None:
        sample = sample._replace(X=as_table(sample.X))
        recipes = [built_in(name, word_columns(sample.X)) for name in design.learners]
    jobs = cores() if jobs is None else _JOBS.parse(str(jobs))
    training = Training(design, sample, recipes)
    candidates = training.fit_all(jobs if _can_be_sent(recipe) else 1, progress)
    _report_failures(design, candidates, remarks)
    scores = np.array([candidate.score for candidate in candidates])
    drawn = candidates[draw(design.settings.seed, scores).candidate]
    assert drawn.test is not None
    test_rows = design.rows_of(drawn.number, sample)[1]
    if recipe is not None:
        _require_rows_predicted_alone(drawn.model, sample, test_rows, drawn.test)
    first = drawn.number - drawn.number % design.splits
    estimates = sum(c.losses for c in candidates[first : first + design.splits]) / design.splits
    answer = answer_outcome(
        design, Outcome(scores, drawn.test, tidy(np.asarray(estimates))), remarks
    )
    _compare(design, sample, candidates, answer)
    if hasattr(sample.X, "iloc") and all(isinstance(name, str) for name in sample.X.columns):
        # For `predict`: new rows cannot show that 1 and 2 are words, as they were beside 3+.
        kinds = zip(sample.X.columns, word_columns(sample.X).tolist(), strict=True)
        drawn.model.column_has_words_ = dict(kinds)
    return Drawn(drawn.model, test_rows, answer)


def _spelled(numbers: Array) -> str:
    return " ".join(f"{x:.13g}" if math.isfinite(x) else "failed" for x in numbers.tolist())


def _parsed(line: str, size: int, most: float) -> Array:
    numbers = np.array(line.replace("failed", "inf").split(), float).reshape(size)
    if not np.all((numbers >= 0) & (numbers <= most) | (numbers == math.inf)):
        raise ValueError(line)
    return numbers


def _scores_title(design: Design, learner: str) -> str:
    if design.counts_errors:
        return f"Test errors of each candidate of {learner}"
    return f"Limit on the loss of each candidate of {learner}"


def _record(design: Design, outcome: Outcome) -> dict[str, str]:
    """Return the lines of a certificate from which `answer_record` gives the same answer."""
    record = {"Examples": str(design.examples)}
    if design.clusters:
        record["Clusters"] = str(design.clusters)
    record |= {f"Class {i + 1}": name for i, name in enumerate(design.classes)}
    if design.positive is not None:
        record["Positive class"] = str(design.positive + 1)
    for learner, own in zip(
        design.learners, outcome.scores.reshape(-1, design.splits), strict=True
    ):
        record[_scores_title(design, learner)] = _spelled(own)
    learner_place, split = divmod(
        draw(design.settings.seed, outcome.scores).candidate, design.splits
    )
    record["Drawn"] = f"candidate {split + 1} of {design.learners[learner_place]}"
    for i, counts in enumerate(outcome.test.confusion(len(design.classes))):
        record[f"Its test examples of class {i + 1}, by predicted class"] = _spelled(counts)
    record["Mean losses of its learner"] = _spelled(outcome.estimates)
    return record


def _read_record(settings: Settings, record: Mapping[str, str]) -> tuple[Design, Outcome]:
    classes = [name for title, name in record.items() if title.startswith("Class ")]
    positive = (
        range(len(classes))[int(record["Positive class"]) - 1]
        if "Positive class" in record
        else None
    )
    design = Design(
        settings, classes, positive, int(record["Examples"]), int(record.get("Clusters", 0))
    )
    lines = [record[_scores_title(design, learner)] for learner in design.learners]
    scores = np.concatenate([_parsed(line, design.splits, design.test_size) for line in lines])
    lines = [line for title, line in record.items() if title.startswith("Its test examples")]
    confusion = np.array(" ".join(lines).split(), np.int64).reshape(len(classes), len(classes))
    if confusion.min() < 0 or not (design.clusters or confusion.sum() == design.test_size):
        raise ValueError(confusion)
    means = record["Mean losses of its learner"]
    estimates = _parsed(means, len(means.split()), 1)
    return design, Outcome(scores, Test.of_confusion(confusion), estimates)


def answer_record(
    settings: Settings,
    record: Mapping[str, str],
    remarks: Remarks,
    saved: tuple[Any, Design, Sample] | None = None,
) -> BoundAnswer:
    """Repeat the shortlist, the draw and the bound from a certificate's record, with no fitting.

    `saved` is the model with its data, if the verifier has them. Its test is then run again.
    """
    try:
        design, outcome = _read_record(settings, record)
    except (LookupError, OverflowError, ValueError):
        raise InputError("its record of the candidates is incomplete or damaged") from None
    drawn = draw(settings.seed, outcome.scores).candidate
    if saved:
        model, design, sample = saved
        with quiet():
            test = run_test(design, sample, model, design.rows_of(drawn, sample)[1])
        outcome = outcome._replace(test=test)
    elif design.clusters or "auc" in settings.metrics:
        raise InputError("a limit on an AUC or for clusters needs the model; give --model FILE")
    answer = answer_outcome(design, outcome, remarks)
    # If the record contradicts the drawn model's test, the new record must differ from it.
    outcome.scores[drawn], learner = score(design, outcome.test), drawn // design.splits
    own = outcome.scores.reshape(-1, design.splits)[learner]
    answer.record[_scores_title(design, design.learners[learner])] = _spelled(own)
    return answer
