"""When two labels are the same, and which of them is positive."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from fractions import Fraction

from ..errors import FieldError, quote

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
_WHOLE = re.compile(r"\+?(-?[0-9]{1,18})(?:[.,]0*)?")
_EXPONENT = re.compile(r"[+-]?[0-9](\.[0-9]{0,30})?[eE][+-][0-9]{2}")  # As numpy.savetxt writes.


def label_key(text: str, *, cased: bool = False) -> str | None:
    """What makes two labels the same: Yes is yes, and +1 is 1.0. None for a missing label."""
    key = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if _EXPONENT.fullmatch(key) and Fraction(key).denominator == 1:
        return str(Fraction(key))
    if match := _WHOLE.fullmatch(key):
        return str(int(match[1]))
    if key.casefold() in _MISSING:
        return None
    return key if cased else key.casefold()


class Labels:
    """The labels of a sample, in the order in which they were met.

    With no positive label named, there are at most two, and the later in numeric or alphabetical
    order is positive: 1, yes, true. With one named, every other label is negative.
    """

    def __init__(self, positive: str | None = None) -> None:
        self._named = None if positive is None else label_key(positive)
        if positive is not None and self._named is None:
            raise FieldError("positive", positive, "is not a label")
        self._codes: dict[str, int] = {}
        self.shown: list[str] = []

    def code(self, text: str) -> int:
        """The label's number, or -1 for a missing one."""
        key = label_key(text)
        if key is None:
            return -1
        if key not in self._codes:
            if len(self._codes) == 2 and self._named is None:
                known = " and ".join(map(quote, self.shown))
                rule = f"is a third label, after {known}; to set one against the rest, give"
                raise FieldError("label", text, f"{rule} {{positive}}")
            self._codes[key] = len(self._codes)
            self.shown.append(text.strip())
        return self._codes[key]

    def positive_code(self) -> int:
        if self._named is not None:
            if self._named not in self._codes:
                raise FieldError("positive", self._named, "no row has this label")
            return self._codes[self._named]
        if len(self._codes) < 2:
            rule = "is the only label; if that is right, name it with {positive}"
            raise FieldError("label", self.shown[0], rule)
        return self._codes[last_label(self._codes)]

    def sides(self) -> tuple[tuple[str, str], str]:
        return sides(self.shown, self.positive_code())


def sides(shown: Sequence[str], positive: int) -> tuple[tuple[str, str], str]:
    """The names of the negative and the positive side, and what to say of them."""
    name = shown[positive]
    other = shown[1 - positive] if len(shown) == 2 else f"not {name}"
    return (other, name), f"{name} against the rest" if len(shown) > 2 else ""


def last_label(keys: Collection[str]) -> str:
    """The later in numeric or alphabetical order."""
    return max(keys, key=int) if all(map(_WHOLE.fullmatch, keys)) else max(keys)


def is_out_of_place(label: str, others: Collection[str]) -> bool:
    """Whether a label is the only one that is no number, or the only one that is mere marks."""
    keys = [label_key(text) or "" for text in (label, *others)]
    tests = _WHOLE.fullmatch, re.compile(r"\w").search
    return len(others) > 1 and any(not test(keys[0]) and all(map(test, keys[1:])) for test in tests)


def label_order(text: str) -> tuple[bool, int, str]:
    """Whole numbers first, in their own order."""
    match = _WHOLE.fullmatch(label_key(text) or "")
    return not match, int(match[1]) if match else 0, text.casefold()
