"""The answer of `fit`: a model drawn from the best of many candidates, and what is proven of it.

A certificate keeps a record of the candidates, from which the answer can be had again with no
fitting.
"""

from __future__ import annotations

import math
import pickle
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..bounds.occam import holdout
from ..bounds.question import Question
from ..bounds.shortlist import SHORTLIST
from ..errors import FieldError, InputError, quote, suggest
from ..evidence.metrics import METRICS, REGRESSION_METRICS, metric_names, more_is_better, tidy
from ..evidence.results import Predicted, Ranking, Scoring, TestSet
from ..evidence.test_sets import Shortlisted, ShortlistedOnClusters
from ..inputs.case import QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, Quantity, count
from ..models.design import MAX_ROWS, PLACES, Design, Settings, draw, shortlist
from ..models.features import Sample, as_table, word_columns
from ..models.learners import LEARNERS, Test, built_in, check_alone, run_test, train_and_test
from ..models.structure import first_line, quiet
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..numerics.rounding import round_up
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.results import Results
from ..rows.schema import column_of
from ..solve.workers import as_finished, cores
from .holdout import score_models
from .statements import Asked, from_evidence, statement_answer

_SEEDS = 10**15  # Below this, a spreadsheet keeps every digit.
_SEED, _JOBS = count(0, _SEEDS)._replace(name="seed"), count(1, 10**6)._replace(name="jobs")
_TEST_SHARE = Quantity("test_size", "rate", 0, 1, "must be a share of the rows, such as 0.25")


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
    """Check what the user typed. `learners` is None for the user's own estimator."""
    for name in learners or ():
        if name not in LEARNERS:
            rule = f"must be one of {', '.join(LEARNERS)}{suggest(name, LEARNERS)}"
            raise FieldError("learner", name, rule)
    metrics = metric_names(metrics) or ["error"]
    if numeric := [x for x in metrics if x in (*REGRESSION_METRICS, "brier", "loss", "score")]:
        raise FieldError("metric", numeric[0], "is not for predicted classes; try error or auc")
    Asked(metrics).check(Scoring(), ["cluster"] if has_clusters else [])
    share = "1/2" if test_size is None else str(test_size)
    _TEST_SHARE.parse(share)
    return Settings(
        ["own"] if learners is None else list(dict.fromkeys(learners)),
        list(metrics),
        names_positive,
        _TEST_SHARE.exact(share),
        DEFAULT_EPSILON if epsilon is None else QUANTITIES["epsilon"].parse(str(epsilon)),
        secrets.randbelow(_SEEDS) if seed is None else _SEED.parse(str(seed)),
    )


def _holdout(design: Design, test: Test, nats: float, remarks: Remarks) -> BoundAnswer:
    """Return what `holdout` proves of a test, all together, at epsilon divided by e^nats."""
    classes, positive, settings = design.classes, design.positive, design.settings
    truth, labels, counts, test_sets = test.truth, test.predicted, None, []
    if not design.clusters:
        # Every class keeps a row, even with no example, and so counts in the balanced accuracy.
        confusion = test.confusion(len(classes))
        truth, labels = np.nonzero(confusion + np.eye(len(classes)))
        counts = confusion[truth, labels]
    if settings.metrics != ["auc"]:
        is_named = settings.names_positive
        predicted = Predicted([""], classes, truth, labels[None], positive, is_named=is_named)
        test_sets.append(TestSet(predicted, truth.size, clusters=test.clusters, counts=counts))
    if test.scores is not None and positive is not None:
        sides = f"not {classes[positive]}", classes[positive]
        ranking = Ranking([""], sides, test.truth == positive, test.scores[None], is_named=True)
        test_sets.append(TestSet(ranking, test.truth.size))
    asked = Asked(settings.metrics, case={"epsilon": settings.epsilon, "nats": nats})
    return score_models(test_sets, asked, remarks)


def _worst(design: Design, rows: Results, losses: Array) -> float:
    """Return the largest of the first metric's losses. It can have a row for each class."""
    is_first = rows.details["metric"] == design.settings.metrics[0]
    return float(np.nan_to_num(losses, nan=1)[is_first].max())


def _score(design: Design, test: Test) -> float:
    """Return what ranks a candidate: its errors, or else its limit on the first metric."""
    if design.counts_errors:
        return float(np.sum(test.truth != test.predicted))
    (rows,) = _holdout(design, test, design.price, Remarks()).blocks
    return float(round_up(np.array(_worst(design, rows, rows.bound)), 6))


class _Candidate(NamedTuple):
    """One fit and its test. One that failed ranks last, and has every loss and limit at 1."""

    number: int
    score: float = math.inf
    losses: Array | float = 1.0  # Observed, for each statement.
    first_loss: float = 1.0  # Observed, for the first metric.
    lone_limit: float = 1.0  # What its split would prove of the first metric, if it were alone.
    fitted: tuple[Any, Test] | None = None
    failure: str = ""


def _fit_one(design: Design, sample: Sample, recipes: Sequence[Any], number: int) -> _Candidate:
    try:
        model, test = train_and_test(design, sample, recipes[number // design.splits], number)
    except MemoryError:
        raise
    except Exception as error:  # A learner can raise anything. It is never replaced.
        return _Candidate(number, failure=first_line(error))
    score = _score(design, test)
    if design.counts_errors:  # The count says it all, which spares the cost of a whole answer.
        loss, nats = score / design.test_size, -math.log(design.settings.epsilon)
        limit = holdout(design.test_size, score, nats)[0]
        return _Candidate(number, score, loss, loss, limit, (model, test))
    (alone,) = _holdout(design, test, 0, Remarks()).blocks
    loss, limit = _worst(design, alone, alone.r1), _worst(design, alone, alone.bound)
    losses = np.nan_to_num(alone.r1, nan=1)
    return _Candidate(number, score, losses, loss, limit, (model, test))


def fit_model(
    design: Design,
    sample: Sample,
    recipe: Any,
    jobs: int | None,
    remarks: Remarks,
    progress: Callable[[float], None] = lambda done: None,
) -> tuple[Any, Array, BoundAnswer]:
    """Fit all the candidates and draw one. Return its model, its test rows, and what they prove.

    With no `recipe`, the learners are built-in ones.
    """
    recipes, seed = [recipe], design.settings.seed
    if recipe is None:
        sample = sample._replace(X=as_table(sample.X))
        recipes = [built_in(name, word_columns(sample.X)) for name in design.learners]
    jobs = cores() if jobs is None else _JOBS.parse(str(jobs))
    try:
        pickle.dumps(recipe)
    except (AttributeError, TypeError, pickle.PicklingError):
        jobs = 1  # A model with a lambda in it cannot pass between processes.

    candidates = [_Candidate(number) for number in range(design.candidates)]
    scores = np.full(design.candidates, math.inf)
    # The learners take turns, so that progress is even.
    order = np.arange(design.candidates).reshape(-1, design.splits).T.ravel().tolist()
    work = partial(_fit_one, design, sample, recipes)
    for done, candidate in enumerate(as_finished(work, order, jobs), 1):
        candidates[candidate.number], scores[candidate.number] = candidate, candidate.score
        best = shortlist(seed, scores).tolist()  # Only these keep their models.
        candidates = [c if c.number in best else c._replace(fitted=None) for c in candidates]
        progress(done / design.candidates)

    drawn = candidates[draw(seed, scores)[0]]
    if failed := [candidate for candidate in candidates if candidate.failure]:
        failures = (
            f"{len(failed)} of the {design.candidates} candidates failed, the first with the "
            f"learner {design.learners[failed[0].number // design.splits]}: {failed[0].failure}"
        )
        if drawn.failure:
            raise InputError(f"there is no model, as {failures}")
        remarks.note(f"{failures}. Each counts as always wrong")
    assert drawn.fitted
    (model, test), test_rows = drawn.fitted, design.rows_of(drawn.number, sample.clusters)[1]
    if recipe is not None:
        check_alone(model, sample, test_rows, test)
    if hasattr(sample.X, "iloc") and all(isinstance(name, str) for name in sample.X.columns):
        # For `predict`: new rows cannot show that 1 and 2 are words, as they were beside 3+.
        model.column_has_words_ = dict(zip(sample.X, word_columns(sample.X).tolist(), strict=True))
    first = drawn.number - drawn.number % design.splits
    own = [candidate.losses for candidate in candidates[first : first + design.splits]]
    answer = _answer(design, scores, test, tidy(np.atleast_1d(sum(own) / design.splits)), remarks)
    _compare(design, sample, candidates, answer)
    return model, test_rows, answer


def _answer(
    design: Design, scores: Array, test: Test, mean_losses: Array, remarks: Remarks
) -> BoundAnswer:
    """Return what is proven of the drawn model: the rows of `holdout`, as rows of `shortlist`.

    `scores` are those of every candidate. The `mean_losses` over the splits of the drawn model's
    learner have an entry for each statement. Where errors are counted, the scores give them.
    """
    settings, question = design.settings, Question((SHORTLIST,))
    drawn, share = draw(settings.seed, scores)
    plain = _holdout(design, test, design.price, remarks)
    (rows,) = plain.blocks
    # What the methods behind the limits ask for still holds, though the rows will not name them.
    caveats = [c for c in plain.conditions(rows) if c.key.startswith(("caveat", "notice"))]
    remarks.conditions += caveats
    if design.counts_errors:
        evidence = Shortlisted(rows.N, rows.details["errors"], share)
        case = {"epsilon": settings.epsilon, "nats": design.price}
        rows = from_evidence(question, evidence, case, 1).noting(rows.details)
        errors = scores.reshape(-1, design.splits)[drawn // design.splits].clip(0, design.test_size)
        mean_losses = tidy(errors.mean(keepdims=True) / design.test_size)
    size, is_gain = len(rows), more_is_better(rows.details["metric"])
    mean_losses = np.resize(mean_losses, size)
    details = {
        "learner": constant_column(design.learners[drawn // design.splits], size),
        "estimate": tidy(np.where(is_gain, 1 - mean_losses, mean_losses)),
        "seed": np.full(size, settings.seed),
    }
    rows = rows.noting(details).replace(
        method=constant_column(SHORTLIST.name, size),
        capacity=constant_column(f"shortlist:{PLACES}/{design.candidates}", size),
        vapnik=np.full(size, np.nan),
        given={},
    )
    kind = ShortlistedOnClusters if design.clusters else Shortlisted
    extra = [column_of(kind, title) for title in ("learner", "estimate", "seed")]
    answer = statement_answer(question, rows, remarks, kind, extra=extra)
    answer.record = _record(design, scores, drawn, test, mean_losses)
    return answer


def _constant_test(design: Design, sample: Sample) -> Test:
    """Return how always predicting the commonest label does on all the examples."""
    predicted = np.full_like(sample.truth, np.bincount(sample.truth).argmax())
    scores = np.zeros(predicted.size) if "auc" in design.settings.metrics else None
    return Test(sample.truth, predicted, sample.clusters if design.clusters else None, scores)


def preview(design: Design, sample: Sample) -> BoundAnswer:
    """Return an answer with the rows and columns that the real one will have, with no fitting."""
    test = _constant_test(design, sample)
    return _answer(design, np.zeros(design.candidates), test, np.zeros(1), Remarks())


def _compare(
    design: Design, sample: Sample, candidates: Sequence[_Candidate], answer: BoundAnswer
) -> None:
    """Add to an answer how the learners, a constant prediction and a single split have done."""
    metric, (rows,) = METRICS[design.settings.metrics[0]], answer.blocks

    def shown(loss: float) -> str:
        return f"{1 - loss if metric.more_is_better else loss:.3g}"

    test = _constant_test(design, sample)
    (constant,) = _holdout(design, test, 0, Remarks()).blocks
    always = f"always predicting the commonest label, {quote(design.classes[test.predicted[0]])}"
    if _worst(design, rows, rows.bound) >= (proven := _worst(design, constant, constant.bound)):
        answer.remarks.note(
            f"This bound on the {metric.words} is no better than {always}, for which these "
            f"examples prove about {shown(proven)}."
        )
    observed = [(candidate.first_loss, candidate.lone_limit) for candidate in candidates]
    losses, limits = np.reshape(observed, (-1, design.splits, 2)).mean(axis=1).T
    learners = ", ".join(f"{x} {shown(y)}" for x, y in zip(design.learners, losses, strict=True))
    drawn = design.learners.index(rows.details["learner"][0])
    answer.hints += [
        f"Observed, and not guaranteed: the mean {metric.words} over {design.splits} splits is "
        f"{learners}; {always}, gets {shown(_worst(design, constant, constant.r1))}; one split "
        f"with {design.learners[drawn]} would have proved {shown(limits[drawn])} on average.",
        f"To repeat this run, give --seed {design.settings.seed}.",
    ]


def _score_titles(design: Design) -> list[str]:
    what = "Test errors" if design.counts_errors else "Limit on the loss"
    return [f"{what} of each candidate of {learner}" for learner in design.learners]


def _record(
    design: Design, scores: Array, drawn: int, test: Test, mean_losses: Array
) -> dict[str, str]:
    """Return the lines of a certificate from which `answer_record` gives the same answer."""

    def spelled(numbers: Array) -> str:
        return " ".join(f"{x:.13g}" for x in numbers.tolist()).replace("inf", "failed")

    record = {"Examples": str(design.rows)}
    if design.clusters:
        record["Clusters"] = str(design.clusters)
    record |= {f"Class {i + 1}": name for i, name in enumerate(design.classes)}
    if design.positive is not None:
        record["Positive class"] = str(design.positive + 1)
    scores = scores.copy()
    scores[drawn] = _score(design, test)  # So a record that contradicts its test is not repeated.
    for title, own in zip(_score_titles(design), scores.reshape(-1, design.splits), strict=True):
        record[title] = spelled(own)
    learner, split = divmod(drawn, design.splits)
    record["Drawn"] = f"candidate {split + 1} of {design.learners[learner]}"
    for i, counts in enumerate(test.confusion(len(design.classes))):
        record[f"Its test examples of class {i + 1}, by predicted class"] = spelled(counts)
    return record | {"Mean losses of its learner": spelled(mean_losses)}


def _recorded(record: Mapping[str, str], start: str, most: float) -> Array:
    """Return the numbers of the lines whose titles start so. A failed candidate's is infinite."""
    text = " ".join(line for title, line in record.items() if title.startswith(start))
    numbers = np.array(text.replace("failed", "inf").split(), float)
    if not np.all((numbers >= 0) & (numbers <= most) | (numbers == math.inf)):
        raise ValueError(text)
    return numbers


def answer_record(
    settings: Settings,
    record: Mapping[str, str],
    remarks: Remarks,
    saved: tuple[Any, Design, Sample] | None = None,
) -> BoundAnswer:
    """Repeat the shortlist, the draw and the bound from a certificate's record, with no fitting.

    `saved` is the model with its data, if the verifier has them. Its test is then run again. What
    follows from other lines is not read, so the new record differs if the old one contradicts them.
    """
    try:
        classes = [name for title, name in record.items() if title.startswith("Class ")]
        positive = None
        if "Positive class" in record:
            positive = range(len(classes))[int(record["Positive class"]) - 1]
        rows = min(int(record["Examples"]), MAX_ROWS)
        design = saved[1] if saved else Design(settings, classes, positive, rows, 0)
        lines = [_recorded(record, title, design.test_size) for title in _score_titles(design)]
        scores = np.reshape(lines, (len(design.learners), design.splits)).ravel()
        mean_losses = _recorded(record, "Mean losses", 1).clip(0, 1)
        if not saved:
            counts = _recorded(record, "Its test examples", rows).reshape(len(classes) ** 2)
            if counts.sum() != design.test_size:
                raise ValueError(counts)
            test = Test(*np.divmod(np.arange(counts.size).repeat(counts.astype(int)), len(classes)))
    except (LookupError, OverflowError, ValueError):
        raise InputError("its record of the candidates is incomplete or damaged") from None
    if saved:
        (model, _, sample), drawn = saved, draw(settings.seed, scores)[0]
        with quiet():
            test = run_test(design, sample, model, design.rows_of(drawn, sample.clusters)[1])
    return _answer(design, scores, test, mean_losses, remarks)
