"""What a user should know about a result: its conditions, and notes on how it was reached."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from .errors import InputError

# Text, or an error object that is not raised, so that each front end can name the input its way.
Note = str | InputError


class Prominence(IntEnum):
    """Where a condition is printed. Each level includes the outputs of the levels above it."""

    DOCUMENTS = 1  # Certificates, JSON and the library.
    TABLES = 2  # Also below a table on a terminal.
    EVERYWHERE = 3  # Also on standard error, when the format has no room for sentences.


class Condition(NamedTuple):
    """A sentence that must be true for a bound to hold, or that limits what the bound is about.

    The `key` and the names of the `values` never change, since stored certificates are matched by
    them. The `wording` may: it is a template, in which each value has its name in braces.
    """

    key: str
    wording: str
    prominence: Prominence = Prominence.DOCUMENTS
    values: tuple[tuple[str, str], ...] = ()

    def about(self, **values: object) -> Condition:
        """Return this condition with the values of one run filled in."""
        return self._replace(values=tuple((name, str(value)) for name, value in values.items()))

    @property
    def text(self) -> str:
        return self.wording.format_map(dict(self.values)) if self.values else self.wording


# The conditions that are printed in more places than documents.
shown_in_tables = partial(Condition, prominence=Prominence.TABLES)
shown_everywhere = partial(Condition, prominence=Prominence.EVERYWHERE)


class Remarks:
    """Collects the notes and conditions of one run, and passes each to `listener` once.

    The listener hears a remark at once, so a long stream or a later error does not hide it.
    """

    announces_conditions = True  # Turned off where the output itself will show them.

    def __init__(self, listener: Callable[[Note], None] = lambda note: None) -> None:
        self._listener = listener
        self._heard: set[str] = set()
        self.notes: list[Note] = []
        self.conditions: list[Condition] = []

    def _announce(self, remark: Note) -> bool:
        """Tell the listener, unless it has heard this before. Return whether the remark is new."""
        if str(remark) in self._heard:
            return False
        self._heard.add(str(remark))
        self._listener(remark)
        return True

    def note(self, note: Note) -> None:
        """Record something that does not change what the bound means."""
        if self._announce(note):
            self.notes.append(note)

    def condition(self, condition: Condition) -> None:
        """Record something about this input that limits what the bound means."""
        if condition not in self.conditions:
            self.conditions.append(condition)
        if self.announces_conditions and condition.prominence == Prominence.EVERYWHERE:
            self._announce(condition.text)
