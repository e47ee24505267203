"""Compare models' predictions, or their scores, with the true labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ..errors import FieldError, quote
from ..evidence.results import Predicted, Ranking, Scoring
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import is_always_missing, is_missing, is_placeholder, listed
from ..table.table import Column
from .doubts import doubt
from .examples import Examples, coded_as
from .labels import Classes, Matching, has_usual_positive, is_number, is_whole_number, spelling_key

_PLAINLY_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
_PREDICTED_LABEL = re.compile(r"pred|label|class|guess|answer|hat")
_MERGED = shown_everywhere(
    "merged-labels", "these spellings of the true labels count as one class: {pairs}"
)
_NOT_POSITIVE = shown_everywhere(
    "unknown-as-negative",
    "{model}: predicts {label}, which is no row's label, and counts as not {positive}",
)


def shared_prefix(texts: Sequence[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in agreeing)


def _class_names(titles: Sequence[str], labels: Column, exact: bool) -> list[str]:
    """Return the class of each column of probabilities.

    A class is the column's title, less the shortest prefix and suffix that all titles share and
    that must go for every true label to have a column.
    """
    matching: Matching = "exact" if exact else "any case"
    true = {spelling_key(x, matching): x.strip() for x in labels.distinct() if not is_missing(x)}
    prefix, suffix = len(shared_prefix(titles)), len(shared_prefix([x[::-1] for x in titles]))
    cuts = sorted(((p, s) for p in range(prefix + 1) for s in range(suffix + 1)), key=sum)
    unmatched = list(true.values())
    for start, end in cuts:
        names = [title[start : len(title) - end] for title in titles]
        keys = {spelling_key(name, matching) for name in names}
        if not (lacking := [true[key] for key in true if key not in keys]) and "" not in keys:
            return names
        unmatched = min(unmatched, lacking or unmatched, key=len)
    rule = f"has no column for the true label {listed(unmatched)}; name each after its class"
    raise FieldError("probabilities", None, rule + ", with any prefix or suffix that all share")


def _matching(true: Sequence[str], predicted: Sequence[str], scoring: Scoring) -> Matching:
    """Decide whether case matters. It does for true labels such as a, A, b and B."""
    if scoring.exact_labels:
        return "exact"
    cased, folded = {spelling_key(text, "same case") for text in true}, set(map(spelling_key, true))
    if len(folded) in (2, len(cased)):
        return "any case"
    if scoring.positive is None:
        return "same case"
    # Cat and cat are one positive label, but a letter or two may be a code in which case matters.
    is_word = scoring.against_rest and len(scoring.positive.strip()) > 2
    strangers = (text for text in predicted if spelling_key(text, "same case") not in cased)
    return "any case" if is_word or folded & set(map(spelling_key, strangers)) else "same case"


def _missing(true: Sequence[str], predicted: Sequence[str], scoring: Scoring) -> Array:
    """Return which of the true texts, and then of the predicted ones, are missing values.

    `None` or `-` is missing among numbers. It is a class among words, or as the positive label,
    and `-` is a class wherever `+` occurs.
    """
    texts, named = [*true, *predicted], scoring.positive
    labels = [x for x in true if not is_missing(x)] or [x for x in predicted if not is_missing(x)]
    classes = {spelling_key(named)} if named and is_placeholder(named) else set()
    classes |= {"-"} if "+" in map(str.strip, texts) else set()
    is_gap = is_missing if all(map(is_number, labels)) else is_always_missing
    missing = [is_gap(text) and spelling_key(text) not in classes for text in texts]
    # A prediction such as `None` that is no true label can be counted as a plain error. With a
    # positive label it could pass for a right answer, so then it must be treated as missing.
    known = {spelling_key(text) for i, text in enumerate(true) if not missing[i]}
    for i, text in enumerate(predicted, len(true)):
        if scoring.missing == "worst":
            missing[i] |= is_missing(text) and spelling_key(text) not in known
        elif named is None and not scoring.skips:
            missing[i] = spelling_key(text) in _PLAINLY_MISSING
    return np.array(missing)


def _refused_labels(
    classes: Classes, own: Sequence[str], knows_a_label: bool, scoring: Scoring
) -> Sequence[str]:
    """Return those of a model's `own` labels, which are never true, that are no plain errors.

    They are scores, other names for all the classes, or misspellings of the positive label.
    """
    true, named = classes.names[: classes.true_count], scoring.positive
    numbers = list(filter(is_number, own))
    fractions = [label for label in numbers if not is_whole_number(label)]
    if fractions and all(is_whole_number(label) for label in true if is_number(label)):
        return fractions
    has_rest = bool(named) and scoring.against_rest
    is_zero_one = set(map(spelling_key, true)) <= {"-1", "0", "1"}
    if len(numbers) > len(true) and (fractions or is_zero_one or not (has_rest and knows_a_label)):
        return numbers
    if len(classes.names) <= 2:
        return []
    if not (named and has_rest):
        return own if named or not knows_a_label else []
    if not knows_a_label and (own[1:] or (numbers and spelling_key(own[0]) != "0")):
        return own
    key = spelling_key(named)
    longer = [x for x in own if spelling_key(x).startswith(key) and spelling_key(x) != key]
    return longer if len(true) <= 2 and not is_number(named) else []


def _check_confidences(examples: Examples, classes: Classes, scores: Array) -> None:
    """Refuse the confidence in an answer, which passes for the positive label's probability."""
    for column, row in zip(examples.results, scores, strict=True):
        if not 0.5 <= np.nanmin(row, initial=1) < np.nanmax(row, initial=0) <= 1:
            continue
        for other in (c for c in examples.others if _PREDICTED_LABEL.search(c.key)):
            if {classes.find(text) for text in other.distinct() if text} == {0, 1}:
                is_first = other.map(lambda text: classes.find(text) == 0)
                low, high = sorted((row[is_first], row[~is_first]), key=np.nanmin)
                if np.nanmax(low) > np.nanmin(high):  # No threshold gave those labels.
                    finding = f"is never below 0.5, although {listed([other.title])} predicts both "
                    finding += "labels, so it is the confidence in that answer; save the "
                    doubt(column, finding + "probability of the positive label instead")


class Truth:
    """The true labels, and the texts of the predictions that are to be compared with them.

    `is_missing` has an entry for each of the true `texts`, and then for each predicted text.
    """

    def __init__(self, column: Column, predicted: Sequence[str], scoring: Scoring) -> None:
        self.column, self._predicted, self._scoring = column, predicted, scoring
        self.texts, self.codes = coded_as(column)
        self.is_missing = _missing(self.texts, predicted, scoring)

    def keep(self, rows: Array) -> None:
        """Keep only the marked rows."""
        self.column, self.codes = self.column.take(np.flatnonzero(rows)), self.codes[rows]

    def classes(self, more: Sequence[str] = ()) -> Classes:
        """Return the classes of the true and the predicted texts, and of any `more`."""
        texts, remarks = [*self.texts, *self._predicted, *more], self.column.table.remarks
        matching = _matching(self.column.distinct(), texts, self._scoring)
        is_true = np.bincount(self.codes, minlength=len(texts)) > 0
        classes = Classes(texts, is_true, np.pad(self.is_missing, (0, len(more))), matching)
        for first, second in classes.merged:
            if is_number(first):  # As 01 and 1 may be two classes, so may a and A.
                are_codes = any(re.fullmatch("0[0-9]+", text) for text in (first, second))
            else:
                are_codes = len(first) <= 2 and first.lower() not in ("y", "n", "no", "t", "f")
            if are_codes:
                finding = f"has both {listed([first])} and {listed([second])}, which would count "
                doubt(self.column, finding + "as one class; give {exact_labels} if they are two")
        if classes.merged:
            pairs = "; ".join(f"{quote(a)} and {quote(b)}" for a, b in classes.merged[:3])
            remarks.condition(_MERGED.about(pairs=f"{pairs}; ..." if classes.merged[3:] else pairs))
        if matching == "same case":
            remarks.note("some true labels differ only in case, and count as different classes")
        for code, name in enumerate(classes.names[: classes.true_count]):
            is_sign = spelling_key(name) == "-" and classes.find("+") is not None
            is_named = code == classes.find(self._scoring.positive or "")
            if is_placeholder(name) and not (is_sign or is_named):
                finding = "may mark a missing label, which would count as a class; blank such cells"
                doubt(self.column, finding, int((classes.codes[self.codes] == code).argmax()))
        return classes

    def _refuse_row_of_units(self) -> None:
        """Refuse a first row of units or dashes, which would be an example that all get right."""
        label = self.column.cell(0)
        others = [spelling_key(text) for text in self.column.distinct() if text != label]
        is_named = spelling_key(self._scoring.positive or "") == spelling_key(label)
        if (self.codes == self.codes[0]).sum() == 1 and len(others) > 1 and not is_named:
            for is_usual in (is_whole_number, re.compile(r"\w").search):
                if all(map(is_usual, others)) and not is_usual(label):
                    rule = "is unlike every other label; remove the row, or if it is an example, "
                    raise self.column.fault(0, rule + "move it down")

    def ranking(self, examples: Examples, scores: Array) -> Ranking:
        """Return some scores, which have a row for each model, beside the truth."""
        classes, named = self.classes(), self._scoring.positive
        positive = classes.positive(named)
        if positive is None or (named is None and not has_usual_positive(classes.names)):
            rule = f"missing; name the label that a high score predicts: {listed(classes.names)}"
            if classes.true_count == 1:
                rule += ". All the examples are of one class"
            raise FieldError("positive", None, rule)
        truth, (labels, remark) = classes.codes[self.codes] == positive, classes.sides(positive)
        _check_confidences(examples, classes, scores[:, : truth.size])
        if named is None and 0 < truth.mean() < 1:
            rows = scores[:, : truth.size]
            if any(np.mean(row[truth] < np.median(row[~truth])) >= 0.9 for row in rows):
                note = f"nearly every {quote(labels[1])} has a low score, so --positive may be the "
                examples.table.remarks.note(f"{note}other label, {quote(labels[0])}")
        return Ranking(examples.names, labels, truth, scores, remark, named is not None)

    def _check_strangers(self, parts: Sequence[Examples], classes: Classes, codes: Array) -> None:
        """Note a class that is predicted but never true, and refuse scores and misspellings."""
        true, named = classes.names[: classes.true_count], self._scoring.positive
        for model in np.flatnonzero(codes.max(axis=1) >= len(true)).tolist():
            present = np.unique(codes[model][codes[model] >= 0]).tolist()
            own = [classes.names[code] for code in present if code >= len(true)]
            if refused := _refused_labels(classes, own, len(own) < len(present), self._scoring):
                rule = f"is not one of the true labels ({listed(true, 4)}); "
                if is_number(refused[0]):
                    rule += "for scores give {threshold} or {metric} auc; otherwise "
                rule += "spell it as they are spelled, or leave the column out with {ignore}"
                wrong = set(map(classes.find, refused))
                texts = {text for text in self._predicted if classes.find(text) in wrong}
                for column in (part.results[model] for part in parts):
                    column.refuse(column.map(texts.__contains__), rule)
            own = [quote(x) for x in own if not named or classes.find(x) != classes.find(named)]
            name, remarks = parts[0].names[model], self.column.table.remarks
            if own and classes.names[2:] and named and self._scoring.against_rest:
                condition = _NOT_POSITIVE.about(model=name, label=own[0], positive=quote(named))
                remarks.condition(condition)
            elif own and classes.names[2:]:
                remarks.note(f"{name}: predicts {own[0]}, which is no row's label, and so an error")

    def judge(self, parts: Sequence[Examples], values: Array) -> Predicted | Ranking:
        """Return predictions or scores beside the truth. `values` has a row for each column."""
        scoring, names = self._scoring, parts[0].names
        if parts[0].table.rows.is_hand_made and not parts[0].having("count"):
            self._refuse_row_of_units()
        if scoring.threshold is not None:
            cut = self.ranking(parts[0], values).cut(scoring.threshold)
            return cut._replace(models=np.where(np.isnan(values), np.int8(-1), cut.models))
        if scoring.kind == "ranking":
            ranking = self.ranking(parts[0], values)
            worst = np.where(ranking.truth, -np.inf, np.inf).astype(values.dtype)
            return ranking._replace(scores=np.where(np.isnan(values), worst, values))
        if scoring.kind == "probabilities":
            titles = [column.title for column in parts[0].results[: len(values) // len(names)]]
            classes = self.classes(_class_names(titles, self.column, scoring.exact_labels))
            scores = values.reshape(len(names), len(titles), -1)
            winners = classes.codes[len(self.texts) :][scores.argmax(axis=1)]
            codes = np.where(np.isnan(scores).any(axis=1), -1, winners)
        else:
            classes = self.classes()
            codes = np.array([classes.codes[len(self.texts) :].take(row) for row in values])
            self._check_strangers(parts, classes, codes)
        true, is_named = classes.codes[self.codes], scoring.positive is not None
        positive = classes.positive(scoring.positive)
        if positive is not None and is_named and scoring.against_rest:
            (labels, remark), true = classes.sides(positive), (true == positive).view(np.int8)
            sides = np.where(codes < 0, np.int8(-1), codes == positive)
            return Predicted(names, labels, true, sides, 1, remark, True)
        spelled = set(classes.codes[len(self.texts) :].tolist())
        never = [classes.names[code] for code in range(classes.true_count) if code not in spelled]
        if never and classes.true_count > 2:
            self.column.table.remarks.note(f"the true label {quote(never[0])} is never predicted")
        return Predicted(names, classes.names, true, codes, positive, is_named=is_named)
