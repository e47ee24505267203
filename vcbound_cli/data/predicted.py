"""Compare models' predictions, or their scores, with the true labels."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import takewhile

import numpy as np

from ..errors import FieldError, quote
from ..evidence.results import Predicted, Ranking, Scoring, reaches
from ..numerics.arrays import Array
from ..table.missing import is_missing, is_plainly_missing
from .columns import Columns, Remarks
from .labels import (
    Classes,
    Matching,
    is_number,
    is_whole_number,
    missing_spellings,
    occurring,
    spelling_key,
)

__all__ = [
    "THRESHOLD_TEXTS",
    "Predicted",
    "class_names",
    "find_missing",
    "from_labels",
    "from_scores",
    "from_threshold",
    "shared_prefix",
    "threshold_codes",
    "winner_codes",
]

# The texts of columns of scores that `threshold_codes` has compared with a threshold.
THRESHOLD_TEXTS = ("", "below the threshold", "at or above the threshold")

_NEARLY_ALL = 0.8  # With this share of errors, the positive label is probably the other label.


def threshold_codes(scores: Array, threshold: float) -> Array:
    """Return indexes into THRESHOLD_TEXTS."""
    return np.where(np.isnan(scores), 0, 1 + reaches(scores, threshold)).astype(np.int8)


def winner_codes(scores: Array) -> Array:
    """Return 1 + the row with each column's largest score, or 0 where a score is missing."""
    return np.where(np.isnan(scores).any(axis=0), 0, 1 + scores.argmax(axis=0)).astype(np.int32)


def shared_prefix(texts: Sequence[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in agreeing)


def class_names(titles: Sequence[str], truth: Columns, exact: bool) -> list[str]:
    """Return the class of each column of probabilities.

    A class is the column's title, less the shortest prefix and suffix that all titles share and
    that must go for every true label to have a column.
    """
    matching: Matching = "exact" if exact else "any case"
    labels = {
        spelling_key(text, matching): text.strip()
        for text, occurs in zip(truth.texts, occurring(truth.values, len(truth.texts)), strict=True)
        if occurs and not is_missing(text)
    }
    prefix = len(shared_prefix(titles))
    suffix = len(shared_prefix([title[::-1] for title in titles]))
    cuts = sorted(((p, s) for p in range(prefix + 1) for s in range(suffix + 1)), key=sum)
    unmatched = set(labels)
    for start, end in cuts:
        names = [title[start : len(title) - end] for title in titles]
        lacking = labels.keys() - {spelling_key(name, matching) for name in names}
        if not lacking and all(map(str.strip, names)):
            return names
        unmatched = min(unmatched, lacking or unmatched, key=len)
    label = quote(labels[min(unmatched)]) if unmatched else ""
    rule = f"has no column for the true label {label}; name each column after its class"
    raise FieldError("probabilities", None, rule + ", with any prefix or suffix that all share")


def find_missing(truth: Columns, models: Columns | None, scoring: Scoring) -> Array:
    """Return which texts are missing values: the truth's texts, and then the models'."""
    texts = [*truth.texts, *(models.texts if models else ())]
    is_true = occurring(truth.values, len(texts))
    missing = missing_spellings(texts, is_true, scoring.positive)
    true_keys = {spelling_key(texts[i]) for i in np.flatnonzero(is_true & ~missing).tolist()}
    # A prediction such as `None` that is no true label can be counted as a plain error. With a
    # positive label it could pass for a right answer, so then it must be treated as missing.
    is_plain_error = scoring.positive is None and not scoring.skip_incomplete
    for i, text in enumerate(models.texts if models else (), len(truth.texts)):
        if scoring.missing == "worst":
            missing[i] |= is_missing(text) and spelling_key(text) not in true_keys
        elif missing[i] and is_plain_error:
            missing[i] = is_plainly_missing(text)
    return missing


def _matching(texts: Sequence[str], is_true: Array, scoring: Scoring) -> Matching:
    """Decide whether case matters. It does for true labels such as a, A, b and B."""
    if scoring.exact_labels:
        return "exact"
    true = [texts[i] for i in np.flatnonzero(is_true).tolist()]
    cased = {spelling_key(text, "same case") for text in true}
    folded = {spelling_key(text) for text in true}
    if len(cased) == len(folded) or len(folded) == 2:
        return "any case"
    if scoring.positive is None:
        return "same case"
    # Cat and cat are one positive label, but a letter or two may be a code in which case matters.
    is_word = scoring.against_rest and len(scoring.positive.strip()) > 2
    is_careless = any(
        spelling_key(text) in folded and spelling_key(text, "same case") not in cased
        for text in texts
    )
    return "any case" if is_word or is_careless else "same case"


def _classes(
    texts: Sequence[str], truth: Columns, missing: Array, scoring: Scoring, remarks: Remarks
) -> Classes:
    is_true = occurring(truth.values, len(texts))
    classes = Classes(texts, is_true, missing, _matching(texts, is_true, scoring))
    classes.report(remarks)
    return classes


def _look_like_scores(classes: Classes, unknown: list[int], merges: bool) -> list[int]:
    """Return the unknown classes of one model that are numbers, if they seem to be scores."""
    true = classes.names[: classes.true_count]
    numbers = [code for code in unknown if is_number(classes.names[code])]
    fractions = [code for code in numbers if not is_whole_number(classes.names[code])]
    if fractions and not any(is_number(name) and not is_whole_number(name) for name in true):
        return fractions
    is_zero_one = {spelling_key(name) for name in true} <= {"-1", "0", "1"}
    may_be_many = merges and not fractions and not is_zero_one
    return numbers if len(numbers) > len(true) and not may_be_many else []


def _not_the_rest(
    classes: Classes, unknown: list[int], knows_a_label: bool, name: str
) -> list[int]:
    """Return the unknown classes of one model that may not be taken for "not the positive label".

    They are those of a model with other names for all the classes, and misspellings of the label.
    """
    first = classes.names[unknown[0]]
    if not knows_a_label and (
        len(unknown) > 1 or (is_number(first) and spelling_key(first) != "0")
    ):
        return unknown
    if classes.true_count > 2 or is_number(name):
        return []
    return [
        code
        for code in unknown
        if spelling_key(classes.names[code]).startswith(spelling_key(name))
        and classes.find(name) != code
    ]


def _check_unknown_labels(
    classes: Classes, models: Columns, codes: Array, scoring: Scoring, remarks: Remarks
) -> None:
    """Note a class that is predicted but never true, and refuse scores and misspellings."""
    names, true = classes.names, classes.true_count
    known = ", ".join(map(quote, names[: min(true, 4)])) + ", ..." * (true > 4)
    named = scoring.positive
    for model in np.flatnonzero(codes.max(axis=1) >= true).tolist():
        present = occurring(codes[model], len(names))
        unknown = (np.flatnonzero(present[true:]) + true).tolist()
        knows_a_label, merges = bool(present[:true].any()), bool(named) and scoring.against_rest
        refused = _look_like_scores(classes, unknown, merges and knows_a_label)
        if not refused and len(names) > 2:
            if named and merges:
                refused = _not_the_rest(classes, unknown, knows_a_label, named)
            elif named or not knows_a_label:
                refused = unknown
        if refused:
            row = int(np.isin(codes[model], refused).argmax())
            for_scores = "for scores give {threshold} or {metric} auc; otherwise "
            remedy = for_scores if is_number(names[refused[0]]) else ""
            rule = f"is not one of the true labels ({known}); {remedy}spell it as they are spelled"
            raise models.error(model, row, rule + models.advice(model))
        others = [code for code in unknown if not named or code != classes.find(named)]
        if others and len(names) > 2:
            said = f"{models.names[model]}: predicts {quote(names[others[0]])}, which is no row's"
            if merges:
                remarks.condition(f"{said} label, and counts as not {quote(named)}")
            else:
                remarks.note(f"{said} label, and so an error")


def from_labels(
    truth: Columns, models: Columns, missing: Array, scoring: Scoring, remarks: Remarks
) -> Predicted:
    """Return the classes of predicted labels. `missing` comes from `find_missing`."""
    classes = _classes([*truth.texts, *models.texts], truth, missing, scoring, remarks)
    true, recode = classes.codes[truth.values[0]], classes.codes[len(truth.texts) :]
    codes = np.array([recode.take(row) for row in models.values])
    if scoring.kind == "classes":
        _check_unknown_labels(classes, models, codes, scoring, remarks)
    predicted = reduce(np.logical_or, (occurring(row, len(classes.names)) for row in codes))
    positive, is_named = classes.positive(scoring.positive), scoring.positive is not None
    if positive is not None and is_named and scoring.against_rest:
        labels, remark = classes.sides(positive)
        sides = np.where(codes < 0, np.int8(-1), codes == positive)
        true = (true == positive).view(np.int8)
        return Predicted(models.names, labels, true, sides, 1, remark, is_named)
    if classes.true_count > 2 and not predicted[: classes.true_count].all():
        never = classes.names[int(predicted.argmin())]
        remarks.note(f"the true label {quote(never)} is never predicted")
    return Predicted(models.names, classes.names, true, codes, positive, is_named=is_named)


def _binary_truth(
    truth: Columns, missing: Array, scoring: Scoring, remarks: Remarks
) -> tuple[Array, tuple[str, str], str]:
    """Return which examples are positive, the names of the two sides, and a remark on merging."""
    classes = _classes(truth.texts, truth, missing, scoring, remarks)
    if (positive := classes.positive(scoring.positive)) is None:
        rule = "missing; name the label that a high score predicts"
        if classes.true_count == 1:
            rule += f". All the examples are of one class, {quote(classes.names[0])}"
        raise FieldError("positive", None, rule)
    return classes.codes[truth.values[0]] == positive, *classes.sides(positive)


def _doubt_positive(labels: Sequence[str], finding: str, remarks: Remarks) -> None:
    remarks.note(
        f"a high score was taken to predict {quote(labels[1])}, and then {finding}; "
        f"{remarks.option('positive')} may be the other label, {quote(labels[0])}"
    )


def from_threshold(
    truth: Columns, models: Columns, missing: Array, scoring: Scoring, remarks: Remarks
) -> Predicted:
    """Return the predictions of scores. `models` holds their `threshold_codes`."""
    is_positive, labels, merging = _binary_truth(truth, missing, scoring, remarks)
    rule = f"{labels[1]} from a score of {scoring.threshold!r} upward"
    true, codes = is_positive.view(np.int8), models.values - 1
    is_named = scoring.positive is not None
    if not is_named and (codes[:, : true.size] == 1 - true).mean(axis=1).max() >= _NEARLY_ALL:
        _doubt_positive(labels, "nearly every prediction is wrong", remarks)
    remark = ", ".join(filter(None, [rule, merging]))
    return Predicted(models.names, labels, true, codes, 1, remark, is_named)


def _is_reversed(scores: Array, is_positive: Array) -> bool:
    """Return whether most pairs of a positive and a negative example are in the wrong order."""
    known = ~np.isnan(scores)
    positives, negatives = scores[known & is_positive], scores[known & ~is_positive]
    positives = positives[:: 1 + positives.size // 5000]
    negatives = np.sort(negatives[:: 1 + negatives.size // 5000])
    above = negatives.size - np.searchsorted(negatives, positives, "right")
    return bool(above.sum() >= _NEARLY_ALL * positives.size * negatives.size > 0)


def from_scores(
    truth: Columns, models: Columns, missing: Array, scoring: Scoring, remarks: Remarks
) -> Ranking:
    """Return raw scores with the truth as positive or negative."""
    is_positive, labels, remark = _binary_truth(truth, missing, scoring, remarks)
    scores, is_named = models.values, scoring.positive is not None
    if not is_named and any(_is_reversed(row, is_positive) for row in scores):
        _doubt_positive(labels, "nearly every pair of examples is in the wrong order", remarks)
    if (blank := models.blank()).any():
        scores = np.where(blank, np.where(is_positive, -np.inf, np.inf), scores).astype(
            scores.dtype
        )
    return Ranking(models.names, labels, is_positive, scores, remark, is_named)
