"""The errors that vcbound raises on purpose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

import numpy as np

from .numerics.arrays import Array


class VCBoundError(Exception):
    """A failure with a message for the user. The command exits with 1."""


class UnreachableError(VCBoundError):
    """No value within the limits meets a plan's target."""


class InputError(VCBoundError, ValueError):
    """Bad input. The command exits with 2."""


class FieldError(InputError):
    """One input breaks a rule. Each front end calls the field by its own name for it.

    `rows` are the cases at fault, and `value` is the first one's. The rule may mention other
    fields, in braces.
    """

    def __init__(self, field: str, value: object, rule: str, rows: Array | None = None) -> None:
        self.field, self.value, self.rule, self.rows = field, value, rule, rows
        super().__init__(self.naming(str))

    def naming(self, label: Callable[[str], str]) -> str:
        """Return the message, with each field called what `label` calls it."""
        shown = "" if self.value is None else f" {quote(self.value)}"
        rule = re.sub(r"\{(\w+)\}", lambda match: label(match[1]), self.rule)
        return f"{label(self.field)}{shown}: {rule}"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.field, self.value, self.rule, self.rows)


def quote(value: object) -> str:
    """Return a value as it appears in a message: short, and with no control characters."""
    if isinstance(value, str):
        return repr(str(value) if len(value) <= 40 else value[:37] + "...")
    return str(value).removesuffix(".0")


def require(holds: Array, field: str, values: Array, rule: str) -> None:
    """Raise a FieldError for the cases in which a rule does not hold."""
    if not holds.all():
        rows = np.flatnonzero(~holds)
        raise FieldError(field, values.flat[rows[0]], rule, rows)


def suggest(word: str, choices: Iterable[str], cutoff: float = 0.5) -> str:
    """Return "; did you mean ...?" with the nearest known word, or "" if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word[:100], list(choices), n=1, cutoff=cutoff)
    return f"; did you mean {quote(nearest[0])}?" if nearest else ""
