"""Models' predictions and the true labels, in one set of codes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, quote
from ..numerics.arrays import Array
from .labels import label_key, last_label, sides

_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(e[+-]?[0-9]+)? ?%?", re.IGNORECASE)


class Predicted(NamedTuple):
    """The same code is the same label, and `labels` spells each code."""

    names: Sequence[str]
    labels: Sequence[str]
    truth: Array
    models: Array  # A row for each model. Columns beyond the truth's are unlabelled examples.
    positive: int | None  # None: there are not two labels, and none was named.
    remark: str = ""  # What the errors are of, if not of the plain predictions.
    is_named: bool = False  # The user named the positive label.


class Spellings(dict[str, int]):
    """Numbers each text when it is first looked up. A missing label is -1."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def __missing__(self, text: str) -> int:
        self[text] = code = -1 if label_key(text) is None else len(self.texts)
        if code >= 0:
            self.texts.append(text.strip())
        return code


class UnknownLabelError(FieldError):
    """A prediction that is no label."""

    def __init__(self, value: str, rule: str, model: int, row: int) -> None:
        self.model, self.row = model, row
        super().__init__("values", value, rule)


def _present(codes: Array, size: int) -> Array:
    return np.bincount(codes, minlength=size) > 0


class _Merged:
    """The labels that the spellings stand for, the true ones first.

    `Yes` is `yes`, unless the truth holds such a pair and is not binary: then `a` is not `A`.
    """

    def __init__(self, texts: Sequence[str], truth: Array) -> None:
        is_true = _present(truth, len(texts))
        true = [texts[i] for i in np.flatnonzero(is_true).tolist()]
        folded, exact = ({label_key(text, cased=case) for text in true} for case in (False, True))
        self.cased = len(exact) > len(folded) != 2
        self.true = len(exact if self.cased else folded)
        self.codes: dict[str, int] = {}
        self.shown: list[str] = []
        self.recode = np.empty(len(texts), np.min_scalar_type(-len(texts)))
        for i in np.argsort(~is_true, kind="stable").tolist():
            self.recode[i] = self.codes.setdefault(self._key(texts[i]), len(self.codes))
            if len(self.codes) > len(self.shown):
                self.shown.append(texts[i])

    def _key(self, text: str) -> str:
        return label_key(text, cased=self.cased) or ""

    def positive(self, named: str | None) -> int | None:
        if named is None:
            return self.codes[last_label(self.codes)] if len(self.codes) == 2 else None
        if self._key(named) not in self.codes:
            raise FieldError("positive", named, "no row has this label")
        return self.codes[self._key(named)]


def _check_strangers(
    merged: _Merged, names: Sequence[str], models: Array, named: bool, note: Callable[[str], None]
) -> None:
    """A class that is predicted but never true is an error; scores and misspellings are refused."""
    shown, true = merged.shown, merged.true
    known = ", ".join(map(quote, shown[: min(true, 4)])) + ", ..." * (true > 4)
    for model in np.flatnonzero(models.max(axis=1) >= true).tolist():
        codes = models[model]
        present = _present(codes, len(shown))
        strangers = (np.flatnonzero(present[true:]) + true).tolist()
        numbers = [code for code in strangers if _NUMBER.fullmatch(shown[code])]
        scores = [
            code for code in numbers if not (label_key(shown[code]) or "").lstrip("-").isdigit()
        ]
        binary = len(shown) == 2
        if scores or len(numbers) > true or not (binary or (present[:true].any() and not named)):
            row = int(np.isin(codes, scores or strangers).argmax())
            remedy = "for scores give {threshold}; otherwise " if numbers else ""
            rule = f"is not one of the true labels ({known}); {remedy}spell it as they are spelled"
            raise UnknownLabelError(shown[codes[row]], rule, model, row)
        if not binary:
            stranger = quote(shown[strangers[0]])
            note(f"{names[model]}: predicts {stranger}, which is no row's label, and so an error")


def from_labels(
    names: Sequence[str],
    texts: Sequence[str],
    truth: Array,
    models: Array,
    positive: str | None,
    note: Callable[[str], None] = lambda message: None,
    merge: bool = True,
) -> Predicted:
    """`truth` and `models` index `texts`. `merge` sets a positive label against all the others."""
    merged = _Merged(texts, truth)
    truth, models = merged.recode[truth], np.array([merged.recode[row] for row in models])
    _check_strangers(merged, names, models, positive is not None, note)
    predicted = reduce(np.logical_or, (_present(row, len(merged.shown)) for row in models))
    if merged.true > 2 and not predicted.all():
        note(f"the true label {quote(merged.shown[int(predicted.argmin())])} is never predicted")
    if merged.cased:
        note("some true labels differ only in case, and count as different classes")
    code = merged.positive(positive)
    if positive is None or code is None or not merge:
        return Predicted(names, merged.shown, truth, models, code, is_named=positive is not None)
    labels, remark = sides(merged.shown, code)
    truth, models = (truth == code).view(np.int8), (models == code).view(np.int8)
    return Predicted(names, labels, truth, models, 1, remark, True)


def from_scores(
    names: Sequence[str],
    texts: Sequence[str],
    truth: Array,
    reached: Array,
    positive: str | None,
    threshold: float,
) -> Predicted:
    """`reached` says which scores are at least the threshold, and so predict the positive label."""
    merged = _Merged(texts, truth)
    if (code := merged.positive(positive)) is None:
        raise FieldError("positive", None, "missing; name the label that a high score predicts")
    labels, remark = sides(merged.shown, code)
    remark = ", ".join(filter(None, [f"{labels[1]} from a score of {threshold!r} upward", remark]))
    truth = (merged.recode[truth] == code).view(np.int8)
    return Predicted(names, labels, truth, reached.view(np.int8), 1, remark, positive is not None)
