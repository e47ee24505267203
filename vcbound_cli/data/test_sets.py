"""Check the columns of a test set, from files or from arrays, and make a `TestSet` of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import FieldError, quote
from ..evidence.results import (
    NEED_LABELS,
    Groups,
    Losses,
    Predicted,
    Ranking,
    Scoring,
    TestSet,
    reaches,
)
from ..inputs.quantities import MAX_SAMPLES, Quantity
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from ..table.cells import CellError, listed
from ..table.files import check_size
from ..table.missing import is_missing
from ..table.table import Column, learn_decimal_mark
from .doubts import check_rows, doubt, guess_role, refuse_identifiers, state_what_is_vouched_for
from .examples import (
    Examples,
    Needed,
    cluster_name,
    coded_as,
    combined_codes,
    complete_rows,
    is_gap,
    plain_id,
    plain_name,
    shared_codes,
)
from .joining import joined, split_by_model
from .labels import spelling_key
from .predicted import Truth
from .summaries import check_summaries
from .tally import grouped

MAX_LABELS = 10**6
_COUNT = Quantity("count", "count", 0, MAX_SAMPLES, f"must be a whole number up to {MAX_SAMPLES:,}")
_RIGHT = {"1", "yes", "y", "t", "c", "correct", "right", "pass", "passed", "resolved"}
_WRONG = {"0", "no", "n", "f", "i", "incorrect", "wrong", "fail", "failed", "unresolved"}
_INSPECT_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}  # Correct, partial, incorrect and none.
_WORST = Condition(
    "missing-as-worst",
    "a missing result counts as the worst possible: {counts}",
    Prominence.EVERYWHERE,
)
_STOPPED = Condition(
    "stopped-early",
    "{source}: the evaluation has the status {status}; the bound holds only if which samples were "
    "logged did not depend on their results",
    Prominence.EVERYWHERE,
)
_CLIPPED = Condition(
    "clipped",
    "The true values lie in {range}, which was stated beforehand, and predictions are clipped to "
    "that range, here and in use.",
    Prominence.TABLES,
)


def check_scoring(scoring: Scoring, has_labels: bool) -> None:
    """Refuse options that do not go together, before any data is read."""
    kind = scoring.kind
    if kind in NEED_LABELS and not has_labels:
        raise FieldError("label", None, "missing; name the column of true labels")
    if kind not in NEED_LABELS and (has_labels or scoring.positive is not None):
        field = "label" if has_labels else "positive"
        raise FieldError(field, None, f"does not go with {{{kind}}}, which needs no true labels")
    if kind != "classes" and scoring.threshold is not None:
        raise FieldError("threshold", None, "is only for scores that are to be cut into labels")
    if kind not in ("loss", "score", "values") and scoring.range is not None:
        raise FieldError("range", None, "needs {loss}, {score}, or {metric} mae, mse or rmse")


def read_counts(column: Column) -> Array:
    """Return how many examples each row stands for, or -1 where that is missing."""
    texts, codes = coded_as(column)
    counts, _, faults = column.table.numerals.quantities(texts, _COUNT)
    for code, rule in faults.items():
        if not is_missing(texts[code]):
            column.refuse(codes == code, rule)
    return counts[codes]


def _numbers(column: Column, scoring: Scoring) -> Array:
    if scoring.kind == "score" and column.reals()[1].any():
        grades = column.map(lambda text: _INSPECT_GRADES.get(text.strip(), np.nan), float)
        if (column.map(is_missing) == np.isnan(grades)).all():
            return grades
    remedy = ", or leave the column out with {ignore}"
    if scoring.kind in ("loss", "score"):
        remedy = ", or if the column says whether each answer was right, give it as {correct}"
    is_cut = scoring.kind == "ranking" or scoring.threshold is not None
    return column.numbers(remedy, as_stored=is_cut)


def _check_range(column: Column, values: Array, low: float, high: float) -> None:
    rule = (
        f"is outside the range {quote(low)}:{quote(high)}; give the least and the greatest value "
        "that any example could take with {range}, and do not read them off the data"
    )
    column.refuse((values < low) | (values > high), rule)
    remedy = "a cell such as 80% is 0.8, so give {range} 0:1"
    if high > 1 and column.contains("%"):
        doubt(column, f"has percentages, and the range goes beyond 1; {remedy}")
    elif high == 100 and 0 < np.nanmax(np.abs(values), initial=0) <= 1:
        doubt(column, f"has no value above 1, and the range goes up to 100; {remedy}")


def _verdict(text: str) -> int:
    """Return 0 for a right answer, 1 for a wrong one, -1 for a missing one and 2 for other text."""
    if is_missing(text):
        return -1
    if spelling_key(text) in _RIGHT:
        return 0
    return 1 if spelling_key(text) in _WRONG else 2


def _read_results(parts: Sequence[Examples], scoring: Scoring) -> tuple[list[str], Array]:
    """Return an array with a row for each column of results: numbers, or else codes of texts."""
    columns, texts = [column for part in parts for column in part.results], list[str]()
    if scoring.kind == "correct":
        values = [column.map(_verdict, np.int8) for column in columns]
        rule = "must be 1 or 0, true or false, yes or no, C or I, or pass or fail; for partial "
        for column, verdicts in zip(columns, values, strict=True):
            column.refuse(verdicts == 2, rule + "credit, give the column as numbers with {score}")
    elif scoring.kind == "classes" and scoring.threshold is None:
        texts, values = shared_codes(columns)
        if len(texts) > MAX_LABELS:
            rule = f"has over {MAX_LABELS:,} different labels; for scores, give {{threshold}}"
            raise columns[0].fault(None, rule)
    else:
        learn_decimal_mark(
            [*columns, *(parts[0].having("label") if scoring.kind == "values" else ())]
        )
        values = [_numbers(column, scoring) for column in columns]
    if scoring.kind in ("loss", "score"):
        for column, numbers in zip(columns, values, strict=True):
            _check_range(column, numbers, *scoring.ends)
    if scoring.threshold is not None:  # Here, since each column has a precision of its own.
        values = [
            np.where(np.isnan(x), np.float16("nan"), reaches(x, scoring.threshold)) for x in values
        ]
    width = len(parts[0].results)
    if len(parts) > 1:
        values = list(map(np.append, values[:width], values[width:]))
    return texts, np.array(values)


def _remedy(examples: Examples, *, is_result: bool) -> str:
    """Say what to do about a missing cell. Leaving out missing results would flatter a model."""
    offers = examples.table.reading.offers
    if is_result and "missing" in offers:
        remedy = "fill it in, or count it against the model with {missing} worst"
        if "skip_incomplete" in offers:
            remedy += " ({skip_incomplete} leaves such rows out, which can flatter a model)"
        return remedy
    if "skip_incomplete" in offers:
        return "fill it in, or leave such rows out with {skip_incomplete}"
    return "fill it in, or leave its row out"


def _kept_rows(
    examples: Examples, scoring: Scoring, lacks_label: Array | None, missing: Array
) -> tuple[Array, Array | None]:
    """Return which rows have every value that is needed and stand for examples, and any counts."""
    remedy, counts = _remedy(examples, is_result=False), None
    # These say what a row is, and no remedy for a missing result mends them, so they come first.
    needed = []
    if lacks_label is not None:
        needed.append(Needed(examples.details["label", 0], lacks_label, remedy))
    needed += [Needed(c, c.map(is_gap), remedy) for c in examples.having("cluster", "folds")]
    # A group may be named NA, as a place is.
    needed += [Needed(c, ~c.map(str.strip), remedy) for c in examples.having("by")]
    for column in examples.having("count"):
        needed.append(Needed(column, (counts := read_counts(column)) < 0, remedy))
    if scoring.missing != "worst":
        remedy = _remedy(examples, is_result=True)
        pairs = zip(examples.results, missing, strict=True)
        needed += [Needed(column, is_absent, remedy) for column, is_absent in pairs]
    kept = complete_rows(examples, needed, skip=scoring.skips)
    if counts is None:
        return kept, None
    if not 0 < counts[kept].sum(dtype=float) <= MAX_SAMPLES:
        rule = f"must add up to between 1 and {MAX_SAMPLES:,} examples"
        raise FieldError("count", examples.details["count", 0].title, rule)
    kept &= counts > 0
    return kept, counts[kept].astype(np.int64)


def _groups(columns: Sequence[Column]) -> Groups | None:
    if not columns:
        return None
    coded = [coded_as(column, plain_name) for column in columns]
    return grouped([each.texts for each in coded], [each.codes for each in coded])


def _counted_as_worst(examples: Examples, missing: Array) -> Array | None:
    """Return which results of each model are missing, if any is, and state that they count so."""
    missing = np.logical_or.reduce(missing.reshape(len(examples.names), -1, missing.shape[1]), 1)
    counts = {name: int(row.sum()) for name, row in zip(examples.names, missing, strict=True)}
    some = [f"{n} of {missing.shape[1]} rows for {quote(name)}" for name, n in counts.items() if n]
    if not some:
        return None
    shown = [*some[:5], "..."] if some[5:] else some
    examples.table.remarks.condition(_WORST.about(counts=", ".join(shown)))
    return missing


def _check_small_classes(examples: Examples, predicted: Predicted) -> None:
    """Refuse folds on many small classes. There stratified folds break the bound."""
    sizes = np.bincount(predicted.truth)
    if (sizes := sizes[sizes > 0]).size > 20 and np.mean(sizes < 10) > 0.5:
        finding = (
            f"splits {sizes.size} classes, most with fewer than 10 examples, and stratified folds "
            "give no bound on so small classes; score one model on a test set drawn at random"
        )
        doubt(examples.details["folds", 0], finding)


def _regression(examples: Examples, truth: Array, values: Array, scoring: Scoring) -> Losses:
    """Return the errors of predicted numbers, or of probabilities against 0 and 1."""
    low, high = scoring.ends
    if scoring.kind == "values":
        _check_range(examples.details["label", 0], truth, low, high)
        examples.table.remarks.condition(_CLIPPED.about(range=f"{quote(low)}:{quote(high)}"))
    else:
        for column, row in zip(examples.results, values, strict=True):
            column.refuse((row < 0) | (row > 1), "is no probability, as the Brier score needs")
    errors = np.abs(np.clip(values, low, high) - truth)
    return Losses(examples.names, errors, 0.0, high - low, False, "mae").measured(scoring.measure)


def _judged(parts: Sequence[Examples], scoring: Scoring) -> TestSet:
    """Return the test set of some joined examples. A second part has no labels, and follows."""
    examples, size, kind = parts[0], parts[0].lines.size, scoring.kind
    check_size(examples.source, sum(part.lines.size for part in parts), len(examples.results))
    texts, values = _read_results(parts, scoring)
    missing: Array = np.isnan(values)
    truth, lacks_label = None, None
    if kind == "correct":
        missing = values < 0
    elif kind == "values":
        lacks_label = np.isnan(examples.details["label", 0].numbers())
    elif kind in NEED_LABELS:
        truth = Truth(examples.details["label", 0], texts, scoring)
        lacks_label = truth.is_missing[truth.codes]
        missing = truth.is_missing[len(truth.texts) :][values] if texts else missing

    kept, counts = _kept_rows(examples, scoring, lacks_label, missing[:, :size])
    more = [_kept_rows(part, scoring, None, missing[:, size:])[0] for part in parts[1:]]
    if not (every := np.concatenate([kept, *more])).all():
        examples = examples.take(np.flatnonzero(kept))
        values, missing = values[:, every], missing[:, every]
        truth = truth and truth.take(np.flatnonzero(kept))

    results: Predicted | Losses | Ranking
    if kind == "correct":
        right = np.zeros(examples.lines.size, np.int8)
        results = Predicted(
            examples.names, ("right", "wrong"), right, values, None, has_classes=False
        )
    elif kind == "values":
        results = _regression(examples, examples.details["label", 0].numbers(), values, scoring)
    elif truth is None:
        results = Losses(examples.names, values, *scoring.ends, kind == "score")
    elif kind == "chances":
        results = _regression(examples, truth.sides(examples, values)[0], values, scoring)
    else:
        results = truth.judge([examples, *parts[1:]], values)
    if examples.having("folds") and isinstance(results, Predicted):
        _check_small_classes(examples, results)
    clusters = [coded_as(column, cluster_name).codes for column in examples.having("cluster")]
    return TestSet(
        results,
        examples.lines.size,
        groups=_groups(examples.having("by")),
        folds=_groups(examples.having("folds")),
        clusters=combined_codes(clusters) if clusters else None,
        counts=counts,
        missing=_counted_as_worst(examples, missing),
    )


def _checked(parts: Sequence[Examples], scoring: Scoring, *, pairs: bool) -> list[Examples]:
    """Raise every doubt about the rows of some sources. Return a part for each file or model."""
    state_what_is_vouched_for([part.table for part in parts])
    has_clusters = any(part.having("cluster") for part in parts)
    for part in parts:
        if status := part.table.rows.stopped_as:
            if not scoring.anytime:
                rule = (
                    f"the evaluation stopped early, as {listed([status])}, so its size may depend "
                )
                rule += "on its results; give {anytime}, where there is one, or finish the run"
                raise CellError(part.source, 1, None, rule)
            part.table.remarks.condition(_STOPPED.about(source=part.source, status=quote(status)))
        check_summaries(part, scoring.kind)
        check_rows(part, has_clusters=has_clusters, pairs=pairs)
        refuse_identifiers(part, "models")
        if pairs and part.having("name") and not part.having("id"):
            rule = "needs {id}, the column that says which example a row is about"
            if "unpaired" in part.table.reading.offers:
                rule += "; if each model had examples of its own, give {unpaired}"
            else:
                rule += "; for a bound on each model alone, give the column as {by} instead"
            raise FieldError("name", None, rule)
    return split_by_model(parts, scoring.models)


def _is_ordered_by_rows(
    parts: Sequence[Examples], split: Sequence[Examples], scoring: Scoring
) -> bool:
    return len(split) > len(parts) and not scoring.models


def make_test_set(
    parts: Sequence[Examples], scoring: Scoring, unlabelled: Examples | None = None
) -> TestSet:
    """Check and join the examples of some sources, and judge their results.

    The predictions in `unlabelled` follow the others.
    """
    split = _checked(parts, scoring, pairs=True)
    examples = joined(split, scoring)
    test_set = _judged([examples, unlabelled] if unlabelled else [examples], scoring)
    return replace(test_set, is_ordered_by_rows=_is_ordered_by_rows(parts, split, scoring))


def make_separate_test_sets(parts: Sequence[Examples], scoring: Scoring) -> list[TestSet]:
    """Return a test set for each model, where each was scored on examples of its own."""
    split = _checked(parts, scoring, pairs=False)
    if any(len(part.names) != 1 for part in split):
        rule = "needs a file for each model with its own labels, or a long table with {name}"
        raise FieldError("unpaired", None, f"{rule}; models that share their rows are paired")
    ids = defaultdict(list)
    for part in split:
        named = (c for c in part.others if c.key and guess_role(c.title) in ("id", "cluster"))
        for column in (*part.having("id", "cluster"), *named):
            ids[column.key].append(column)
    for columns in ids.values():
        values = [np.unique(codes[codes > 0]) for codes in shared_codes(columns, plain_id)[1]]
        if np.bincount(np.concatenate(values), minlength=1).max() > 1 and len(values[0]) > 1:
            finding = "has the same values for two models, so their test sets are not separate; "
            doubt(columns[0], finding + "leave out {unpaired}, and give the column as {id}")
    test_sets = [_judged([joined([part], scoring)], scoring) for part in split]
    by_rows = _is_ordered_by_rows(parts, split, scoring)
    return [replace(test_set, is_ordered_by_rows=by_rows) for test_set in test_sets]
