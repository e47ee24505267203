"""The answer of `methods`."""

from __future__ import annotations

from collections.abc import Sequence

from ..bounds.catalogue import METHODS, find_method
from ..bounds.method import Method
from ..rows.answer import Answer
from ..rows.catalogue import SCHEMA


def answer_methods(name: str | None) -> Answer[Sequence[Method]]:
    """Return the catalogue's entry for one method, or for all."""
    return Answer(SCHEMA, [list(METHODS.values()) if name is None else [find_method(name)]])
