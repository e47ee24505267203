"""Check the columns of a test set, from files or from arrays, and make a `TestSet` of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.results import NEED_LABELS, Groups, Losses, Predicted, Ranking, Scoring, TestSet
from ..inputs.quantities import MAX_SAMPLES
from ..numerics.arrays import Array
from ..table.missing import is_always_missing, is_missing
from .columns import Columns, Needed, Remarks, combined_codes, complete_rows, concatenated
from .joining import Sheet, joined
from .labels import is_out_of_place, spelling_key
from .predicted import class_names, find_missing, from_labels, from_scores, from_threshold
from .tally import grouped

COUNT_RULE = f"must be a whole number from 0 to {MAX_SAMPLES:,}"

_RIGHT = {"1", "yes", "y", "t", "c", "correct", "right", "pass", "passed", "resolved"}
_WRONG = {"0", "no", "n", "f", "i", "incorrect", "wrong", "fail", "failed", "unresolved"}


def check_scoring(scoring: Scoring, has_labels: bool) -> None:
    """Refuse options that do not go together, before any data is read."""
    kind = scoring.kind
    if kind in NEED_LABELS and not has_labels:
        raise FieldError("label", None, "missing; name the column of true labels")
    if kind not in NEED_LABELS and (has_labels or scoring.positive is not None):
        field = "label" if has_labels else "positive"
        raise FieldError(field, None, f"does not go with {{{kind}}}, which needs no true labels")
    if kind != "classes" and scoring.threshold is not None:
        raise FieldError("threshold", None, "is only for the scores of {models}")
    low, high = scoring.range
    if not (low < high and math.isfinite(high - low)):
        raise FieldError(
            "range", f"{low:g}:{high:g}", "must be two finite numbers, the lower first"
        )


def _remedy(scoring: Scoring, *, is_result: bool) -> str:
    """Say what to do about a missing cell. Leaving out missing results would flatter a model."""
    if is_result and scoring.missing is not None:
        remedy = "fill it in, or count it against the model with {missing} worst"
        skip = " ({skip_incomplete} leaves such rows out, which can flatter a model)"
        return remedy + skip * (scoring.skip_incomplete is not None)
    if scoring.skip_incomplete is None:
        return "fill it in, or leave its row out"
    return "fill it in, or leave such rows out with {skip_incomplete}"


def _check_numbers(sheet: Sheet, results: Columns, scoring: Scoring, remarks: Remarks) -> None:
    if scoring.kind in ("loss", "score"):
        low, high = scoring.range
        rule = (
            f"is outside the range {quote(low)}:{quote(high)}; give the least and the greatest "
            "value that any example could take with {range}, and do not read them off the data"
        )
        results.refuse((results.values < low) | (results.values > high), rule)
        if high == 100 and results.values.any() and not (np.abs(results.values) > 1).any():
            remarks.condition(
                "the range goes up to 100, but no value is above 1; a percentage such as 12% is "
                f"read as 0.12, and the limits are in those units, so {remarks.option('range')} "
                "may have to end at 1"
            )
    for counts in sheet.having("count"):
        values = np.nan_to_num(counts.values)
        counts.refuse((values < 0) | (values > MAX_SAMPLES) | (values % 1 != 0), COUNT_RULE)


def _check_cluster_names(sheet: Sheet, condition: Callable[[str], None]) -> None:
    """State a condition if one cluster may have been split by the case of its name."""
    for clusters in sheet.having("cluster"):
        first_spellings: dict[str, str] = {}
        for text in clusters.texts:
            if (first := first_spellings.setdefault(text.casefold(), text)) != text:
                condition(
                    f"{quote(first)} and {quote(text)} are taken for two independent clusters; if "
                    "they are one, spell them alike"
                )
                return


def _refuse_row_of_units(truth: Columns, missing: Array, positive: str | None) -> None:
    """Refuse a first row of units or dashes, which would count as an example that all get right."""
    counts, first = np.bincount(truth.values[0]), truth.values[0, 0]
    codes = np.flatnonzero((counts > 0) & ~missing[: counts.size]).tolist()
    others = [truth.texts[code] for code in codes if code != first]
    label = truth.texts[first]
    is_positive = positive is not None and spelling_key(positive) == spelling_key(label)
    if counts[first] == 1 and not is_positive and is_out_of_place(label, others):
        rule = "is unlike every other label; remove the row, or if it is an example, move it down"
        raise truth.fault(0, 0, label, rule)


def _missing_details(sheet: Sheet, remedy: str) -> list[Needed]:
    """Find the missing groups, clusters, folds and counts. A group may be named NA, as a place."""
    needed = [Needed(c, c.blank(), remedy) for c in sheet.having("by") + sheet.having("count")]
    for columns in sheet.having("cluster") + sheet.having("folds"):
        # Most of a long list of ids end in a digit, and so need no closer look.
        missing = [not text[-1:].isdigit() and is_always_missing(text) for text in columns.texts]
        needed.append(Needed(columns, np.array(missing)[columns.values], remedy))
    return needed


def _correctness(results: Columns) -> Predicted:
    """Return a prediction of 0 for a right answer and 1 for a wrong one, where the truth is 0."""
    keys = map(spelling_key, results.texts)
    recode = np.array([0 if key in _RIGHT else 1 if key in _WRONG else 2 for key in keys], np.int8)
    recode[list(map(is_missing, results.texts))] = -1
    codes = recode[results.values]
    rule = "must be 1 or 0, true or false, yes or no, C or I, or pass or fail; for partial "
    results.refuse(codes == 2, rule + "credit, give the column as numbers with {score}")
    truth = np.zeros(results.size, np.int8)
    return Predicted(results.names, ("right", "wrong"), truth, codes, None, has_classes=False)


def _groups(columns: Sequence[Columns]) -> Groups | None:
    if not columns:
        return None
    return grouped([each.texts for each in columns], [each.values[0] for each in columns])


def _without_empty_rows(sheet: Sheet) -> Sheet:
    """Drop the rows with a count of 0, and check the total of the other counts."""
    for counts in sheet.having("count"):
        if not 0 < counts.values.sum() <= MAX_SAMPLES:
            rule = f"must add up to between 1 and {MAX_SAMPLES:,} examples"
            raise FieldError("count", counts.names[0], rule)
        return sheet.take(np.flatnonzero(counts.values[0]))
    return sheet


class _Assembly:
    """The steps from a joined sheet to a test set, which share the table of missing texts."""

    def __init__(self, sheet: Sheet, results: Columns, scoring: Scoring, remarks: Remarks) -> None:
        self.scoring, self.remarks = scoring, remarks
        self.has_labels = scoring.kind in ("classes", "probabilities") and scoring.threshold is None
        self.missing_texts = np.zeros(0, bool)  # Of the true labels, and then of the predictions.
        for truth in sheet.having("label"):
            self.missing_texts = find_missing(truth, results if self.has_labels else None, scoring)

    def missing_results(self, results: Columns) -> Array:
        if self.has_labels:
            missing = self.missing_texts[-len(results.texts) :]
        elif self.scoring.kind == "correct":
            missing = np.array(list(map(is_missing, results.texts)))
        else:
            return results.blank()
        found = np.zeros(results.values.shape, bool)
        for code in np.flatnonzero(missing).tolist():
            found |= results.values == code
        return found

    def complete(self, sheet: Sheet) -> Sheet:
        """Return the rows that have every value that is needed."""
        scoring, needed = self.scoring, []
        if sheet.results and scoring.missing != "worst":
            remedy = _remedy(scoring, is_result=True)
            needed.append(Needed(sheet.results, self.missing_results(sheet.results), remedy))
        remedy = _remedy(scoring, is_result=False)
        needed += _missing_details(sheet, remedy)
        needed += [Needed(c, self.missing_texts[c.values], remedy) for c in sheet.having("label")]
        skip = bool(scoring.skip_incomplete)
        rows = complete_rows(needed, skip, sheet.source, sheet.lines, self.remarks)
        return sheet if rows is None else sheet.take(rows)

    def judge(self, sheet: Sheet, results: Columns) -> Predicted | Losses | Ranking:
        scoring = self.scoring
        if scoring.kind == "correct":
            return _correctness(results)
        if scoring.kind not in NEED_LABELS:
            return Losses(results.names, results.values, *scoring.range, scoring.kind == "score")
        arguments = sheet.details["label", 0], results, self.missing_texts, scoring, self.remarks
        if scoring.kind == "ranking":
            return from_scores(*arguments)
        return from_labels(*arguments) if self.has_labels else from_threshold(*arguments)

    def counted_as_worst(self, results: Columns) -> Array | None:
        if self.scoring.missing != "worst" or not (missing := self.missing_results(results)).any():
            return None
        counts = missing.sum(axis=1)
        models = np.flatnonzero(counts).tolist()
        some = [f"{counts[i]} of {results.size} rows for {quote(results.names[i])}" for i in models]
        self.remarks.condition(
            "a missing result counts as the worst possible: "
            + ", ".join(some[:5] + ["..."] * (len(some) > 5))
        )
        return missing


def _results(sheet: Sheet) -> Columns:
    if sheet.results is None:
        raise InputError(f"{sheet.source}: has no column besides the label")
    return sheet.results


def assemble(
    sheets: Sequence[Sheet],
    scoring: Scoring,
    remarks: Remarks,
    *,
    unlabelled: Sheet | None = None,
    may_have_units: bool = False,
) -> TestSet:
    """Join some sheets, check them and judge their results.

    The predictions in `unlabelled` follow the others, and share their texts. `may_have_units`
    says that the first row lay below a file's header, where people put a row of units.
    """
    sheet = joined(sheets, scoring, remarks)
    _check_cluster_names(sheet, remarks.condition)
    results = _results(sheet)
    if scoring.kind == "probabilities":
        names = class_names(results.texts[1:], sheet.details["label", 0], scoring.exact_labels)
        results = results._replace(texts=["", *names])
        sheet = sheet._replace(results=results)
    _check_numbers(sheet, results, scoring, remarks)
    steps = _Assembly(sheet, results, scoring, remarks)
    sheet = _without_empty_rows(steps.complete(sheet))
    if may_have_units and sheet.having("label") and not sheet.having("count"):
        _refuse_row_of_units(sheet.details["label", 0], steps.missing_texts, scoring.positive)
    parts = [sheet, steps.complete(unlabelled)] if unlabelled else [sheet]
    results = concatenated(list(map(_results, parts)))
    clusters, counts = sheet.having("cluster"), sheet.having("count")
    return TestSet(
        steps.judge(sheet, results),
        sheet.lines.size,
        groups=_groups(sheet.having("by")),
        folds=_groups(sheet.having("folds")),
        clusters=combined_codes([clusters[0].values[0]]) if clusters else None,
        counts=counts[0].values[0].astype(np.int64) if counts else None,
        missing=steps.counted_as_worst(results),
    )
