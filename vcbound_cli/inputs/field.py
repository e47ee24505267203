"""The types with which inputs are declared."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from ..errors import FieldError, suggest
from ..numerics.arrays import Array
from .quantities import (
    Axis,
    Quantity,
    log_class_size,
    parse_axis,
    parse_class_sizes,
    real,
    unmasked,
)

# A `parameter` belongs to some methods, a `goal` to a plan, and a `setting` to the whole run.
Role = Literal["given", "parameter", "goal", "setting"]
ENTROPY_KINDS = ("worst", "annealed", "observed", "conditional")


@dataclass(repr=False, eq=False)
class Field:
    """The declaration of an input whose value is a word.

    The input's name is the library's keyword and, by default, the option's and the column's name.
    """

    metavar: str
    help: str
    options: str = ""  # Its flags, if they are not just its name.
    aliases: str = ""  # More names for its column.
    role: Role = "given"
    gives: str = ""  # What it is one way to give: `evidence`, `complexity` or `shadow`.
    # A file's column of such a name as `size` may be the user's own. So it is read only in the rows
    # that do not give this, such as the `complexity`, by a main input such as h.
    yields_to: str = ""
    topic: str = ""  # Where the help puts it.
    label: str = ""
    symbol: str = ""
    unknown: str = ""  # The words that open the sentence of a plan that solves for it.
    seeks_least: bool = False
    # When it has an output column. A `tuned` one is filled even if the user gave no value.
    column: Literal["never", "tuned", "given", "varying"] = "never"
    choices: tuple[str, ...] = ()
    repeats: bool = False
    is_switch: bool = False
    is_text: bool = True  # An input that is not text has no option.
    is_word: ClassVar[bool] = True

    def declare(self, name: str) -> Field:
        """Name the input, and fill in what follows from its name or from what it gives."""
        self.name, self.title = name, name.rstrip("_")  # `lambda` is reserved in Python.
        self.label, self.symbol = self.label or self.title, self.symbol or self.title
        self.topic = self.topic or self.gives or self.yields_to or self.role
        self.yields_to = self.yields_to or self.gives
        self.flags = self.options.split() or ["--" + self.title.replace("_", "-")]
        spellings = (flag.lstrip("-").lower().replace("-", "_") for flag in self.flags)
        self.columns = list(dict.fromkeys([*spellings, *self.aliases.split()]))
        return self

    def axis(self, text: str) -> Axis:
        """Return the values that an option's text stands for."""
        return Axis.of(self.array(text).ravel())

    def is_list(self, text: str) -> bool:
        return not self.is_word and ("," in text or ":" in text)

    def array(self, values: object) -> Array:
        """Check the values that a program gave, and return them as an array."""
        if isinstance(values, np.ndarray) and values.size == 1:
            values = values.item()
        array = np.empty((), object)
        array[()] = values
        return array

    def position(self, values: Array) -> Array:
        """Return where the values lie along the axis of a figure."""
        return values.astype(float)


class Number(Field):
    is_word = False
    quantity: Quantity

    def within(self, quantity: Quantity) -> Number:
        self.quantity = quantity
        return self

    def declare(self, name: str) -> Field:
        self.quantity = self.quantity._replace(name=name)
        return super().declare(name)

    def axis(self, text: str) -> Axis:
        return parse_axis(self.quantity, text)

    def array(self, values: object) -> Array:
        return self.quantity.check(values)


class ClassSize(Field):
    """A number of rules. It stays text, as no number type holds 2^100000."""

    is_word = False

    def axis(self, text: str) -> Axis:
        return parse_class_sizes(text)

    def array(self, values: object) -> Array:
        def text(size: object) -> str:
            if isinstance(size, int) and size.bit_length() > 1000:  # Too long to write: round up.
                places = int(size.bit_length() * math.log10(2)) - 17
                return f"{-(-size // 10**places)}e{places}"
            return str(size).strip()

        unmasked(self.name, values)
        array = np.asarray(values, object)
        return np.array([text(size) for size in array.flat], object).reshape(array.shape)

    def position(self, values: Array) -> Array:
        return np.array([log_class_size(size) / math.log(2) for size in values])


class KindAndNumber(Field):
    """Text such as `observed:41.5`, whose number may be a list or a range."""

    is_word = False
    _NUMBER = real()._replace(name="entropy")

    @classmethod
    def split(cls, text: str) -> tuple[str, float]:
        kind, colon, number = text.strip().lower().partition(":")
        if kind not in ENTROPY_KINDS or not colon:
            rule = f"must be KIND:H, where KIND is one of {', '.join(ENTROPY_KINDS)}"
            raise FieldError("entropy", text, rule + suggest(kind, set(ENTROPY_KINDS) - {kind}))
        return kind, cls._NUMBER.parse(number)

    def is_list(self, text: str) -> bool:
        return super().is_list(text.partition(":")[2])

    def axis(self, text: str) -> Axis:
        kind, _, numbers = text.partition(":")
        if not self.is_list(text):
            return super().axis(text)
        return parse_axis(self._NUMBER, numbers).as_text(f"{kind}:")

    def array(self, values: object) -> Array:
        return unmasked(self.name, values).astype(str).astype(object)

    def position(self, values: Array) -> Array:
        return np.array([self.split(text.partition("@")[0])[1] for text in values])
