"""Turn the spellings of labels into classes, and choose the positive class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import Array
from ..table.cells import is_always_missing, is_missing, normalized, plain_name

# How alike two spellings of one class must be. Except under "exact", +1 is 1.0 and True is 1.
Matching = Literal["exact", "same case", "any case"]

_WHOLE = re.compile(r"\+?(-?[0-9]{1,18})(?:[.,]0*)?")
_EXPONENT = re.compile(r"[+-]?[0-9](\.[0-9]{0,30})?[eE][+-][0-9]{2}")  # As numpy.savetxt writes.
_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(e[+-]?[0-9]+)? ?%?", re.IGNORECASE)
_USUAL_PAIRS = ({"0", "1"}, {"-1", "1"}, {"no", "yes"}, {"negative", "positive"})
_BOOLEANS = {"true": "1", "false": "0"}


def spelling_key(text: str, matching: Matching = "any case") -> str:
    """Return a text that is the same for all the spellings of one class."""
    if matching == "exact":
        return plain_name(text)
    key = normalized(text)
    if _EXPONENT.fullmatch(key) and Fraction(key).denominator == 1:
        return str(Fraction(key))
    if match := _WHOLE.fullmatch(key):
        return str(int(match[1]))
    return _BOOLEANS.get(key.casefold(), key if matching == "same case" else key.casefold())


def label_key(text: str) -> str | None:
    """Return the `spelling_key` of a cell, or None if the cell is a missing value."""
    return None if is_missing(text) else spelling_key(text)


def is_number(label: str) -> bool:
    """Return whether a label is a number. True and False count as 1 and 0."""
    return _NUMBER.fullmatch(spelling_key(label)) is not None


def is_whole_number(label: str) -> bool:
    return _WHOLE.fullmatch(spelling_key(label)) is not None


class Classes:
    """The classes that some spellings stand for, numbered from 0 with the true classes first.

    `is_true` marks the texts that occur among the true labels, and `missing` the missing values.
    `codes[i]` is the class of `texts[i]`, or -1 for a missing value. `names` has the first
    spelling of each class, and the first `true_count` classes occur among the true labels.
    """

    def __init__(
        self, texts: Sequence[str], is_true: Array, missing: Array, matching: Matching = "any case"
    ) -> None:
        self.matching = matching
        self.names: list[str] = []
        self.codes = np.full(len(texts), -1, np.min_scalar_type(-len(texts) - 1))
        self._by_key: dict[str, int] = {}
        self.merged: list[tuple[str, str]] = []  # Pairs of spellings among the true labels.
        self.true_count = 0
        for i in sorted(np.flatnonzero(~missing).tolist(), key=lambda i: not is_true[i]):
            key, name = spelling_key(texts[i], matching), texts[i].strip()
            self.codes[i] = code = self._by_key.setdefault(key, len(self.names))
            if code == len(self.names):
                self.names.append(name)
                self.true_count += bool(is_true[i])
            elif is_true[i] and plain_name(name) != plain_name(self.names[code]):
                self.merged.append((self.names[code], name))

    def find(self, label: str) -> int | None:
        return self._by_key.get(spelling_key(label, self.matching))

    def positive(self, named: str | None) -> int | None:
        """Return the positive class: the named label, or else the later of exactly two.

        Later is meant in numeric or alphabetical order, which picks 1, yes and true.
        """
        if named is None and len(self.names) != 2:
            return None
        if named is None:
            are_whole = all(map(is_whole_number, self.names))
            keys = [label_order(x) if are_whole else (x.casefold(), x) for x in self.names]
            return keys.index(max(keys))
        if is_always_missing(named):
            raise FieldError("positive", named, "is not a label")
        if (code := self.find(named)) is None:
            raise FieldError("positive", named, "no row has this label")
        return code

    def sides(self, positive: int) -> tuple[tuple[str, str], str]:
        """Return the names of the negative and the positive side, and a remark on any merging."""
        name = self.names[positive]
        other = self.names[1 - positive] if len(self.names) == 2 else f"not {name}"
        return (other, name), f"{name} against the rest" if len(self.names) > 2 else ""


def has_usual_positive(labels: Sequence[str]) -> bool:
    """Return whether there are two labels, and everyone knows which of them is the positive one."""
    return {spelling_key(label) for label in labels} in _USUAL_PAIRS


def label_order(text: str) -> tuple[bool, int, str]:
    """Return a key that sorts whole numbers first, by value, and other labels alphabetically."""
    match = None if text.strip().isalpha() else _WHOLE.fullmatch(spelling_key(text))
    return not match, int(match[1]) if match else 0, text.casefold()
