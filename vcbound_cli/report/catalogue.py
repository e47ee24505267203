"""The report of some methods: what they bound, and where they come from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bounds.catalogue import NOTATION
from ..bounds.method import TARGETS, Method
from ..bounds.sources import WORKS
from ..rows.catalogue import FACTS, ORIGINS
from ..rows.columns import Column
from .base import Report, Sheet, Style

_MARKS = {"derived": " *", "preprint": " +", "published": ""}
_ASSUMPTIONS = {
    "iid": "independent examples from one distribution (iid)",
    "independent": "independent examples, each perhaps with its own distribution",
}


class CatalogueReport(Report[Sequence[Method]]):
    def sheet(self, page: Sequence[Method], style: Style) -> Sheet[Sequence[Method]]:
        names = np.array([method.name + _MARKS[method.text.origin] for method in page], object)
        shown = self.schema.chosen("family,target,assumes,parameters")
        below = [
            f"* {ORIGINS['derived']}.",
            f"+ {ORIGINS['preprint']}. The others are published.",
            "For a formula, its source and caveats: vcbound methods NAME",
        ]
        return Sheet(page, [Column("method", "label", lambda _: names, True), *shown], below=below)


class MethodReport(Report[Sequence[Method]]):
    def text(self, page: Sequence[Method], style: Style) -> str:
        from .terminal import draw

        (method,) = page
        facts = {
            "Bounds": TARGETS[method.target].symbol + (", from below too" if method.lower else ""),
            "Assumes": _ASSUMPTIONS[method.assumes] + ", and a class fixed before they were seen",
            "Needs": FACTS["conditions"](method),
            "Formula": method.text.formula,
            "Optimises": ", ".join(method.parameters),
            "Origin": FACTS["origin"](method),
            "Source": method.text.source
            + ("" if method.text.derived else f" ({WORKS[method.text.cites[0]].review})"),
            "Caveat": FACTS["caveat"](method),
            "Notation": NOTATION,
        }
        lines = [f"{title}: {text.removesuffix('.')}." for title, text in facts.items() if text]
        heading = f"{method.name}: {method.text.summary}"
        return draw(Sheet(page, [], above=[heading], below=lines), style)


class BibliographyReport(Report[Sequence[Method]]):
    def text(self, page: Sequence[Method], style: Style) -> str:
        # The whole catalogue also cites the works behind the growth functions and the proofs.
        keys = WORKS if len(page) > 1 else page[0].text.cites
        return "\n".join(WORKS[key].bibtex(key) for key in keys)
