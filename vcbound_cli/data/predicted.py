"""Compare models' predictions, or their scores, with the true labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import copy
from itertools import takewhile

import numpy as np

from ..errors import FieldError, quote
from ..evidence.results import Predicted, Ranking, Scoring
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from ..table.cells import listed
from ..table.missing import is_missing, is_placeholder, is_plainly_missing
from ..table.table import Column
from .doubts import doubt
from .examples import Examples, coded_as
from .labels import (
    Classes,
    Matching,
    has_usual_positive,
    is_number,
    is_out_of_place,
    is_whole_number,
    missing_spellings,
    occurring,
    spelling_key,
)

_NEARLY_ALL = 0.8  # With this share of errors, the positive label is probably the other label.
_PREDICTED_LABEL = re.compile(r"pred|label|class|guess|answer|hat")
_MERGED = Condition(
    "merged-labels",
    "these spellings of the true labels count as one class: {pairs}",
    Prominence.EVERYWHERE,
)
_NOT_POSITIVE = Condition(
    "unknown-as-negative",
    "{model}: predicts {label}, which is no row's label, and counts as not {positive}",
    Prominence.EVERYWHERE,
)


def shared_prefix(texts: Sequence[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in agreeing)


def _class_names(titles: Sequence[str], labels: Sequence[str], exact: bool) -> list[str]:
    """Return the class of each column of probabilities.

    A class is the column's title, less the shortest prefix and suffix that all titles share and
    that must go for every true label to have a column.
    """
    matching: Matching = "exact" if exact else "any case"
    true = {spelling_key(text, matching): text.strip() for text in labels if not is_missing(text)}
    prefix, suffix = len(shared_prefix(titles)), len(shared_prefix([x[::-1] for x in titles]))
    cuts = sorted(((p, s) for p in range(prefix + 1) for s in range(suffix + 1)), key=sum)
    unmatched = set(true)
    for start, end in cuts:
        names = [title[start : len(title) - end] for title in titles]
        lacking = true.keys() - {spelling_key(name, matching) for name in names}
        if not lacking and all(map(str.strip, names)):
            return names
        unmatched = min(unmatched, lacking or unmatched, key=len)
    label = quote(true[min(unmatched)]) if unmatched else ""
    rule = f"has no column for the true label {label}; name each column after its class"
    raise FieldError("probabilities", None, rule + ", with any prefix or suffix that all share")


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


def _is_reversed(scores: Array, is_positive: Array) -> bool:
    """Return whether most pairs of a positive and a negative example are in the wrong order."""
    known = ~np.isnan(scores)
    positives, negatives = scores[known & is_positive], scores[known & ~is_positive]
    positives = positives[:: 1 + positives.size // 5000]
    negatives = np.sort(negatives[:: 1 + negatives.size // 5000])
    above = negatives.size - np.searchsorted(negatives, positives, "right")
    return bool(above.sum() >= _NEARLY_ALL * positives.size * negatives.size > 0)


def _may_be_codes(first: str, second: str) -> bool:
    """Return whether two spellings of one class could be two classes, as 01 and 1, or a and A."""
    if is_number(first):
        return any(re.fullmatch("0[0-9]+", text) for text in (first, second))
    return len(first) <= 2 and spelling_key(first) not in ("y", "n", "no", "t", "f")


def _check_confidences(examples: Examples, classes: Classes, scores: Array) -> None:
    """Refuse the confidence in an answer, which passes for the positive label's probability."""
    for column, row in zip(examples.results, scores[:, : examples.lines.size], strict=True):
        if not 0.5 <= np.nanmin(row, initial=1) < np.nanmax(row, initial=0) <= 1:
            continue
        for other in (c for c in examples.others if _PREDICTED_LABEL.search(c.key)):
            if {classes.find(text) for text in other.distinct() if text} == {0, 1}:
                is_first = other.map(lambda text: classes.find(text) == 0)
                low, high = sorted((row[is_first], row[~is_first]), key=np.nanmin)
                if np.nanmax(low) > np.nanmin(
                    high
                ):  # No threshold on the scores gave those labels.
                    finding = (
                        f"is never below 0.5, although {listed([other.title])} predicts both "
                        "labels, so it is the confidence in that answer; save the probability of "
                        "the positive label instead"
                    )
                    doubt(column, finding)


class Truth:
    """The true labels, and the texts of the predictions that are to be compared with them.

    `is_missing` has an entry for each of the true `texts`, and then for each predicted text.
    """

    def __init__(self, column: Column, predicted: Sequence[str], scoring: Scoring) -> None:
        self.column, self._predicted, self._scoring = column, predicted, scoring
        self.texts, self.codes = coded_as(column)
        texts = [*self.texts, *predicted]
        is_true = occurring(self.codes, len(texts))
        self.is_missing = missing_spellings(texts, is_true, scoring.positive)
        true = {spelling_key(texts[i]) for i in np.flatnonzero(is_true & ~self.is_missing).tolist()}
        # A prediction such as `None` that is no true label can be counted as a plain error. With a
        # positive label it could pass for a right answer, so then it must be treated as missing.
        is_plain_error = scoring.positive is None and not scoring.skips
        for i, text in enumerate(predicted, len(self.texts)):
            if scoring.missing == "worst":
                self.is_missing[i] |= is_missing(text) and spelling_key(text) not in true
            elif self.is_missing[i] and is_plain_error:
                self.is_missing[i] = is_plainly_missing(text)

    def take(self, rows: Array) -> Truth:
        truth = copy(self)
        truth.column, truth.codes = self.column.take(rows), self.codes[rows]
        return truth

    def classes(self, more: Sequence[str] = ()) -> Classes:
        """Return the classes of the true and the predicted texts, and of any `more`."""
        texts, remarks = [*self.texts, *self._predicted, *more], self.column.table.remarks
        is_true, named = occurring(self.codes, len(texts)), self._scoring.positive
        missing = np.append(self.is_missing, np.zeros(len(more), bool))
        classes = Classes(texts, is_true, missing, _matching(texts, is_true, self._scoring))
        for first, second in classes.merged:
            if _may_be_codes(first, second):
                finding = (
                    f"has both {listed([first])} and {listed([second])}, which would count as "
                )
                doubt(self.column, finding + "one class; give {exact_labels} if they are two")
        if classes.merged:
            pairs = "; ".join(f"{quote(a)} and {quote(b)}" for a, b in classes.merged[:3])
            remarks.condition(_MERGED.about(pairs=f"{pairs}; ..." if classes.merged[3:] else pairs))
        if classes.matching == "same case":
            remarks.note("some true labels differ only in case, and count as different classes")
        for code, name in enumerate(classes.names[: classes.true_count]):
            is_sign = spelling_key(name) == "-" and classes.find("+") is not None
            if is_placeholder(name) and not is_sign and code != classes.find(named or ""):
                finding = "may mark a missing label, which would count as a class; blank such cells"
                doubt(self.column, finding, int((classes.codes[self.codes] == code).argmax()))
        return classes

    def _refuse_row_of_units(self) -> None:
        """Refuse a first row of units or dashes, which would be an example that all get right."""
        counts, first = np.bincount(self.codes), self.codes[0]
        label, named = self.texts[first], self._scoring.positive
        if counts[first] == 1 and spelling_key(named or "") != spelling_key(label):
            others = [self.texts[code] for code in np.flatnonzero(counts).tolist() if code != first]
            if is_out_of_place(label, others):
                rule = "is unlike every other label; remove the row, or if it is an example, move "
                raise self.column.fault(0, rule + "it down")

    def sides(self, examples: Examples, scores: Array) -> tuple[Array, tuple[str, str], str]:
        """Return which examples are positive, the two sides' names, and a remark on merging."""
        classes, named = self.classes(), self._scoring.positive
        positive = classes.positive(named)
        if positive is None or (named is None and not has_usual_positive(classes.names)):
            rule = f"missing; name the label that a high score predicts: {listed(classes.names)}"
            if classes.true_count == 1:
                rule += ". All the examples are of one class"
            raise FieldError("positive", None, rule)
        if self._scoring.threshold is not None:  # The scores have been cut already.
            scores = np.array([column.reals()[0] for column in examples.results])
        _check_confidences(examples, classes, scores)
        return classes.codes[self.codes] == positive, *classes.sides(positive)

    def _check_unknown_labels(
        self, parts: Sequence[Examples], classes: Classes, codes: Array
    ) -> None:
        """Note a class that is predicted but never true, and refuse scores and misspellings."""
        names, true, named = classes.names, classes.true_count, self._scoring.positive
        merges, remarks = bool(named) and self._scoring.against_rest, self.column.table.remarks
        for model in np.flatnonzero(codes.max(axis=1) >= true).tolist():
            present = occurring(codes[model], len(names))
            unknown = (np.flatnonzero(present[true:]) + true).tolist()
            knows_a_label = bool(present[:true].any())
            refused = _look_like_scores(classes, unknown, merges and knows_a_label)
            if not refused and len(names) > 2:
                if named and merges:
                    refused = _not_the_rest(classes, unknown, knows_a_label, named)
                elif named or not knows_a_label:
                    refused = unknown
            if refused:
                rule = f"is not one of the true labels ({listed(names[:true], 4)}); "
                if is_number(names[refused[0]]):
                    rule += "for scores give {threshold} or {metric} auc; otherwise "
                rule += "spell it as they are spelled, or leave the column out with {ignore}"
                wrong = {text for text in self._predicted if classes.find(text) in refused}
                for column in (part.results[model] for part in parts):
                    column.refuse(column.map(wrong.__contains__), rule)
            others = [code for code in unknown if not named or code != classes.find(named)]
            if others and len(names) > 2:
                name, label = parts[0].names[model], quote(names[others[0]])
                if merges:
                    remarks.condition(
                        _NOT_POSITIVE.about(model=name, label=label, positive=quote(named))
                    )
                else:
                    remarks.note(
                        f"{name}: predicts {label}, which is no row's label, and so an error"
                    )

    def _of_labels(self, parts: Sequence[Examples], values: Array) -> Predicted:
        """`values` has codes of the predicted texts, or a row of probabilities for each class."""
        scoring, names = self._scoring, parts[0].names
        if scoring.kind == "probabilities":
            titles = [column.title for column in parts[0].results[: len(values) // len(names)]]
            true_texts = [self.texts[code] for code in np.unique(self.codes).tolist()]
            classes = self.classes(_class_names(titles, true_texts, scoring.exact_labels))
            scores = values.reshape(len(names), len(titles), -1)
            winners = classes.codes[len(self.texts) :][scores.argmax(axis=1)]
            codes = np.where(np.isnan(scores).any(axis=1), -1, winners)
        else:
            classes = self.classes()
            codes = np.array([classes.codes[len(self.texts) :].take(row) for row in values])
            self._check_unknown_labels(parts, classes, codes)
        true, is_named = classes.codes[self.codes], scoring.positive is not None
        positive = classes.positive(scoring.positive)
        if positive is not None and is_named and scoring.against_rest:
            labels, remark = classes.sides(positive)
            sides = np.where(codes < 0, np.int8(-1), codes == positive)
            return Predicted(
                names, labels, (true == positive).view(np.int8), sides, 1, remark, True
            )
        is_predicted = occurring(codes, len(classes.names))
        if classes.true_count > 2 and not is_predicted[: classes.true_count].all():
            never = classes.names[int(is_predicted.argmin())]
            self.column.table.remarks.note(f"the true label {quote(never)} is never predicted")
        return Predicted(names, classes.names, true, codes, positive, is_named=is_named)

    def judge(self, parts: Sequence[Examples], values: Array) -> Predicted | Ranking:
        """Return the predictions or scores beside the truth. `values` has a row for each column."""
        scoring, examples = self._scoring, parts[0]
        if examples.table.rows.is_hand_made and not examples.having("count"):
            self._refuse_row_of_units()
        if scoring.kind != "ranking" and scoring.threshold is None:
            return self._of_labels(parts, values)
        is_positive, labels, remark = self.sides(examples, values)
        is_named = scoring.positive is not None
        if not is_named and any(
            _is_reversed(row[: is_positive.size], is_positive) for row in values
        ):
            examples.table.remarks.note(
                f"a high score was taken to predict {quote(labels[1])}, and then nearly all the "
                f"examples are in the wrong order; --positive may be the other label, "
                + quote(labels[0])
            )
        if scoring.threshold is not None:
            rule = f"{labels[1]} from a score of {scoring.threshold!r} upward"
            codes, remark = (
                np.nan_to_num(values, nan=-1).astype(np.int8),
                ", ".join(filter(None, [rule, remark])),
            )
            return Predicted(
                examples.names, labels, is_positive.view(np.int8), codes, 1, remark, is_named
            )
        worst = np.where(is_positive, -np.inf, np.inf).astype(values.dtype)
        scores = np.where(np.isnan(values), worst, values)
        return Ranking(examples.names, labels, is_positive, scores, remark, is_named)
