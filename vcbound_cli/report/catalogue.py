"""The report of some methods: what they bound, and where they come from."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..bounds.catalogue import NOTATION
from ..bounds.method import TARGETS, Method
from ..bounds.sources import WORKS
from .base import Report, Style
from .columns import Column

_ASSUMPTIONS = {
    "iid": "independent examples from one distribution (iid)",
    "independent": "independent examples, each perhaps with its own distribution",
}
_DERIVED = "derived for this project; not peer reviewed"
_FACTS: dict[str, Callable[[Method], str]] = {
    "method": lambda method: method.name,
    "family": lambda method: method.family,
    "target": lambda method: method.target,
    "assumes": lambda method: method.assumes,
    "parameters": lambda method: " ".join(method.parameters),
    "origin": lambda method: _DERIVED if method.derived else "published",
    "summary": lambda method: method.summary,
    "formula": lambda method: method.formula,
    "conditions": lambda method: "; ".join(method.conditions),
    "source": lambda method: method.source,
    "caveat": lambda method: method.caveat,
}


def _column(title: str) -> Column[Sequence[Method]]:
    return Column(
        title, "text", lambda methods: np.array(list(map(_FACTS[title], methods)), object)
    )


class CatalogueReport(Report[Sequence[Method]]):
    columns = tuple(map(_column, _FACTS))
    answer = (_column("method"),)

    def table(self, page: Sequence[Method], style: Style) -> str:
        from .terminal import TableColumn, draw

        names = [method.name + " *" * method.derived for method in page]
        table = [TableColumn("method", names, is_key=True)]
        for title in ("family", "target", "assumes", "parameters"):
            table.append(TableColumn(title, list(map(_FACTS[title], page))))
        below = [
            f"* {_DERIVED}. The others are published.",
            "For a formula, its source and caveats: vcbound methods NAME",
        ]
        return draw([], table, below, style)


class MethodReport(CatalogueReport):
    def table(self, page: Sequence[Method], style: Style) -> str:
        from .terminal import draw

        (method,) = page
        facts = {
            "Bounds": TARGETS[method.target].symbol + (", from below too" if method.lower else ""),
            "Assumes": _ASSUMPTIONS[method.assumes] + ", and a class fixed before they were seen",
            "Needs": _FACTS["conditions"](method),
            "Formula": method.formula,
            "Optimises": ", ".join(method.parameters),
            "Origin": _FACTS["origin"](method),
            "Source": method.source
            + ("" if method.derived else f" ({WORKS[method.cites[0]].review})"),
            "Caveat": method.caveat,
            "Notation": NOTATION,
        }
        lines = [f"{title}: {text.removesuffix('.')}." for title, text in facts.items() if text]
        return draw([f"{method.name}: {method.summary}"], [], lines, style)


class BibliographyReport(CatalogueReport):
    def table(self, page: Sequence[Method], style: Style) -> str:
        keys = dict.fromkeys(key for method in page for key in method.cites)
        return "\n".join(WORKS[key].bibtex(key) for key in keys)
