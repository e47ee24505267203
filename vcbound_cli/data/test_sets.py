"""Check the columns of a test set, from files or from arrays, and make a `TestSet` of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import FieldError, quote
from ..evidence.results import NEED_LABELS, Groups, Losses, Predicted, Ranking, Scoring, TestSet
from ..inputs.quantities import MAX_SAMPLES, Quantity
from ..numerics.arrays import Array
from ..remarks import shown_everywhere, shown_in_tables
from ..table.cells import CellError, is_missing, listed
from ..table.files import check_size
from ..table.table import Column, learn_decimal_mark
from .doubts import check_rows, doubt, refuse_identifiers, state_what_is_vouched_for
from .examples import PLAIN, Examples, coded_as, combined_codes, complete_rows, is_gap, shared_codes
from .joining import joined, naming_columns, split_by_model
from .labels import label_order, spelling_key
from .predicted import Truth
from .summaries import check_summaries

MAX_LABELS = 10**6
_COUNT = Quantity("count", "count", 0, MAX_SAMPLES, f"must be a whole number up to {MAX_SAMPLES:,}")
_RIGHT = ("1", "yes", "y", "t", "c", "correct", "right", "pass", "passed", "resolved")
_WRONG = ("0", "no", "n", "f", "i", "incorrect", "wrong", "fail", "failed", "unresolved")
_VERDICTS = dict.fromkeys(_RIGHT, 0.0) | dict.fromkeys(_WRONG, 1.0)
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}  # Inspect's: correct, partial, incorrect, none.
_WORST = shown_everywhere(
    "missing-as-worst", "a missing result counts as the worst possible: {counts}"
)
_STOPPED = shown_everywhere(
    "stopped-early",
    "{source}: the evaluation has the status {status}; the bound holds only if which samples were "
    "logged did not depend on their results",
)
_CLIPPED = shown_in_tables(
    "clipped",
    "The true values lie in {range}, which was stated beforehand, and predictions are clipped to "
    "that range, here and in use.",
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


def _numbers(column: Column, scoring: Scoring) -> Array:
    """Return a column of results as numbers, with NaN where missing. A wrong answer is 1."""
    kind, threshold = scoring.kind, scoring.threshold
    if kind == "correct":
        values = column.map(lambda text: _VERDICTS.get(spelling_key(text), np.nan), np.float32)
        rule = "must be 1 or 0, true or false, yes or no, C or I, or pass or fail; for partial "
        rule += "credit, give the column as numbers with {score}"
        column.refuse(np.isnan(values) & ~column.map(is_missing), rule)
        return values
    if kind in ("loss", "score"):
        has_words = kind == "score" and column.reals()[1].any()
        if has_words and all(is_missing(x) or x.strip() in _GRADES for x in column.distinct()):
            values = column.map(lambda text: _GRADES.get(text.strip(), np.nan), float)
        else:
            values = column.numbers(", or if it says whether each answer was right, give {correct}")
        _check_range(column, values, *scoring.ends)
        return values
    is_cut = kind == "ranking" or threshold is not None
    values = column.numbers(", or leave the column out with {ignore}", as_stored=is_cut)
    if threshold is None:
        return values
    # Each column ties with the threshold in its own precision.
    return np.where(values == values.dtype.type(threshold), threshold, values.astype(float))


def _read_results(parts: Sequence[Examples], scoring: Scoring) -> tuple[list[str], Array]:
    """Return an array with a row for each column of results: numbers, or else codes of texts."""
    columns, texts = [column for part in parts for column in part.results], list[str]()
    if scoring.kind == "classes" and scoring.threshold is None:
        texts, values = shared_codes(columns)
        if len(texts) > MAX_LABELS:
            rule = f"has over {MAX_LABELS:,} different labels; for scores, give {{threshold}}"
            raise columns[0].fault(None, rule)
    else:
        true = parts[0].having("label") if scoring.kind == "values" else []
        learn_decimal_mark(columns + true)
        values = [_numbers(column, scoring) for column in columns]
    width = len(parts[0].results)
    return texts, np.hstack([values[i : i + width] for i in range(0, len(values), width)])


def _kept_rows(examples: Examples, scoring: Scoring, lacks_label: Array, missing: Array) -> Array:
    """Return which rows have every value that is needed, and stand for some examples."""
    # These say what a row is, and no remedy for a missing result mends them, so they come first.
    needed = [(column, lacks_label) for column in examples.having("label")]
    needed += [(column, column.map(is_gap)) for column in examples.having("cluster", "folds")]
    needed += [(c, ~c.map(str.strip)) for c in examples.having("by")]  # A place may be named NA.
    counts = [(column, column.quantities(_COUNT)) for column in examples.having("count")]
    needed += [(column, sizes < 0) for column, sizes in counts]
    if scoring.missing != "worst":
        needed += zip(examples.results, missing, strict=True)
    kept = complete_rows(examples, needed, scoring.skips)
    for column, sizes in counts:
        if not 0 < sizes[kept].sum(dtype=float) <= MAX_SAMPLES:
            rule = f"must add up to between 1 and {MAX_SAMPLES:,} examples"
            raise FieldError("count", column.title, rule)
        kept &= sizes > 0
    return kept


def _groups(columns: Sequence[Column]) -> Groups | None:
    """Return the combinations of some columns' values that occur, in order."""
    if not (coded := [coded_as(column, PLAIN["by"]) for column in columns]):
        return None
    ranks = []
    for texts, codes in coded:
        rank_of = {text: rank for rank, text in enumerate(sorted(texts, key=label_order))}
        ranks.append(np.array([rank_of[text] for text in texts])[codes])
    groups = combined_codes(ranks)
    rows = np.unique(groups, return_index=True)[1].tolist()
    return Groups([" / ".join(texts[codes[row]] for texts, codes in coded) for row in rows], groups)


def _counted_as_worst(examples: Examples, missing: Array) -> Array | None:
    """Return which results of each model are missing, if any is, and state that they count so."""
    if not missing.any():
        return None
    missing = missing.reshape(len(examples.names), -1, missing.shape[1]).max(axis=1)
    counts = zip(examples.names, missing.sum(axis=1), strict=True)
    some = [f"{n} of {missing.shape[1]} rows for {quote(name)}" for name, n in counts if n]
    shown = [*some[:5], "..."] if some[5:] else some
    examples.table.remarks.condition(_WORST.about(counts=", ".join(shown)))
    return missing


def _results(
    parts: Sequence[Examples], truth: Truth | None, values: Array, scoring: Scoring
) -> Predicted | Losses | Ranking:
    """Return the results of complete rows, judged against any true labels."""
    examples, names, kind, (low, high) = parts[0], parts[0].names, scoring.kind, scoring.ends
    if kind == "correct":
        wrong = np.nan_to_num(values, nan=-1).astype(np.int8)
        right = np.zeros_like(wrong[0])
        return Predicted(names, ("right", "wrong"), right, wrong, None, has_classes=False)
    if kind in ("loss", "score"):
        return Losses(names, values, low, high, kind == "score")
    if truth is None:
        true = examples.details["label", 0].numbers()
        _check_range(examples.details["label", 0], true, low, high)
        examples.table.remarks.condition(_CLIPPED.about(range=f"{quote(low)}:{quote(high)}"))
    elif kind == "chances":
        true = truth.ranking(examples, values).truth
        for column, row in zip(examples.results, values, strict=True):
            column.refuse((row < 0) | (row > 1), "is no probability, as the Brier score needs")
    else:
        return truth.judge(parts, values)
    errors = np.abs(np.clip(values, low, high) - true)
    return Losses(names, errors, 0.0, high - low, False, "mae").measured(scoring.measure)


def _judged(parts: Sequence[Examples], scoring: Scoring) -> TestSet:
    """Return the test set of some joined examples. A second part has no labels, and follows."""
    examples, size = parts[0], parts[0].lines.size
    check_size(examples.source, sum(part.lines.size for part in parts), len(examples.results))
    texts, values = _read_results(parts, scoring)
    missing = np.zeros(values.shape, bool) if texts else np.isnan(values)
    truth, lacks_label = None, np.zeros(size, bool)
    if scoring.kind == "values":
        lacks_label = np.isnan(examples.details["label", 0].numbers())
    elif scoring.kind in NEED_LABELS:
        truth = Truth(examples.details["label", 0], texts, scoring)
        lacks_label = truth.is_missing[truth.codes]
        for code in np.flatnonzero(truth.is_missing[len(truth.texts) :]).tolist():
            missing |= values == code
    own = zip(parts, np.split(missing, [size], axis=1), strict=False)
    kept = np.concatenate([_kept_rows(part, scoring, lacks_label, gaps) for part, gaps in own])
    if not kept.all():
        examples = examples.take(np.flatnonzero(kept[:size]))
        values, missing = values[:, kept], missing[:, kept]
        if truth:
            truth.keep(kept[:size])

    results = _results([examples, *parts[1:]], truth, values, scoring)
    if examples.having("folds") and isinstance(results, Predicted):
        sizes = np.unique(results.truth, return_counts=True)[1]
        if sizes.size > 20 and np.mean(sizes < 10) > 0.5:
            finding = (
                f"splits {sizes.size} classes, most with fewer than 10 examples, on which "
                "stratified folds give no bound; score one model on a test set drawn at random"
            )
            doubt(examples.details["folds", 0], finding)
    clusters = [coded_as(c, PLAIN["cluster"]).codes for c in examples.having("cluster")]
    counts = [column.quantities(_COUNT).astype(np.int64) for column in examples.having("count")]
    return TestSet(
        results,
        examples.lines.size,
        groups=_groups(examples.having("by")),
        folds=_groups(examples.having("folds")),
        clusters=combined_codes(clusters) if clusters else None,
        counts=counts[0] if counts else None,
        missing=_counted_as_worst(examples, missing),
    )


def _checked(
    parts: Sequence[Examples], scoring: Scoring, pairs: bool
) -> tuple[list[Examples], bool]:
    """Raise every doubt about the rows of some sources.

    Return a part for each file or model, and whether only the order of the rows put them so.
    """
    state_what_is_vouched_for([part.table for part in parts])
    has_clusters = any(part.having("cluster") for part in parts)
    for part in parts:
        if status := part.table.rows.stopped_as:
            if not scoring.anytime:
                rule = f"the run stopped early, as {listed([status])}, so its size may depend on "
                rule += "its results; give {anytime}, where there is one, or finish the run"
                raise CellError(part.source, rule)
            part.table.remarks.condition(_STOPPED.about(source=part.source, status=quote(status)))
        check_summaries(part, scoring.kind)
        check_rows(part, has_clusters=has_clusters, pairs=pairs)
        refuse_identifiers(part, "models")
        if pairs and part.having("name") and not part.having("id"):
            remedy = "for a bound on each model alone, give the column as {by} instead"
            if "unpaired" in part.table.reading.offers:
                remedy = "if each model had examples of its own, give {unpaired}"
            raise FieldError("name", None, f"needs {{id}}, the column of examples; {remedy}")
    split = split_by_model(parts, scoring.models)
    return split, len(split) > len(parts) and not scoring.models


def make_test_set(
    parts: Sequence[Examples], scoring: Scoring, unlabelled: Examples | None = None
) -> TestSet:
    """Check, join and judge the examples of some sources. Any `unlabelled` ones follow them."""
    split, by_rows = _checked(parts, scoring, pairs=True)
    examples = joined(split, scoring)
    test_set = _judged([examples, unlabelled] if unlabelled else [examples], scoring)
    return replace(test_set, is_ordered_by_rows=by_rows)


def make_separate_test_sets(parts: Sequence[Examples], scoring: Scoring) -> list[TestSet]:
    """Return a test set for each model, where each was scored on examples of its own."""
    split, by_rows = _checked(parts, scoring, pairs=False)
    if any(len(part.names) != 1 for part in split):
        rule = "needs a file for each model with its own labels, or a long table with {name}"
        raise FieldError("unpaired", None, f"{rule}; models that share their rows are paired")
    ids = defaultdict(list)
    for part in split:
        for column in part.having("id", "cluster") + naming_columns(part):
            ids[column.key].append(column)
    for columns in ids.values():
        values = [np.unique(codes[codes > 0]) for codes in shared_codes(columns, PLAIN["id"])[1]]
        if np.bincount(np.concatenate(values), minlength=1).max() > 1 and len(values[0]) > 1:
            finding = "has the same values for two models, so their test sets are not separate; "
            doubt(columns[0], finding + "leave out {unpaired}, and give the column as {id}")
    test_sets = (_judged([joined([part], scoring)], scoring) for part in split)
    return [replace(test_set, is_ordered_by_rows=by_rows) for test_set in test_sets]
