"""The rows of `methods`: what each method bounds, and where it comes from."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..bounds.method import Method
from .columns import Column, Schema

ORIGINS = {
    "derived": "derived for this project; not peer reviewed",
    "preprint": "proved in a preprint; not peer reviewed",
    "published": "published",
}
FACTS: dict[str, Callable[[Method], str]] = {
    "method": lambda method: method.name,
    "family": lambda method: method.family,
    "target": lambda method: method.target,
    "assumes": lambda method: method.assumes,
    "parameters": lambda method: " ".join(method.parameters),
    "origin": lambda method: ORIGINS[method.text.origin],
    "summary": lambda method: method.text.summary,
    "formula": lambda method: method.text.formula,
    "conditions": lambda method: "; ".join(method.conditions),
    "source": lambda method: method.text.source,
    "caveat": lambda method: f"{method.text.caveat} {method.text.notice}".strip(),
}


def _column(title: str) -> Column[Sequence[Method]]:
    return Column(title, "text", lambda methods: np.array(list(map(FACTS[title], methods)), object))


SCHEMA = Schema(list(map(_column, FACTS)), [_column("method")])
