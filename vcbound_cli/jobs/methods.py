"""The answer of `methods`: what each method bounds, and where it comes from."""

from __future__ import annotations

from operator import itemgetter

import numpy as np

from ..bounds.catalogue import METHODS, NOTATION, find_method
from ..bounds.method import TARGETS, Method
from ..bounds.sources import WORKS
from ..numerics.arrays import Array
from ..rows.answer import Answer
from ..rows.columns import Column, Schema

_ORIGINS = {
    "derived": "derived for this project; not peer reviewed",
    "preprint": "proved in a preprint; not peer reviewed",
    "published": "published",
}
_MARKS = {"derived": " *", "preprint": " +", "published": ""}
_ASSUMPTIONS = {
    "iid": "independent examples from one distribution (iid)",
    "independent": "independent examples, each perhaps with its own distribution",
}


def _row(method: Method) -> dict[str, str]:
    return {
        "method": method.name,
        "family": method.family,
        "target": method.target,
        "assumes": method.assumes,
        "parameters": " ".join(method.parameters),
        "origin": _ORIGINS[method.origin],
        "summary": method.summary,
        "formula": method.formula,
        "conditions": "; ".join(method.conditions),
        "source": method.source,
        "caveat": f"{method.caveat} {method.notice}".strip(),
    }


def _description(method: Method) -> list[str]:
    row = _row(method)
    facts = {
        "Bounds": TARGETS[method.target].symbol + (", from below too" if method.lower else ""),
        "Assumes": _ASSUMPTIONS[method.assumes] + ", and a class fixed before they were seen",
        "Needs": row["conditions"],
        "Formula": method.formula,
        "Optimises": ", ".join(method.parameters),
        "Origin": row["origin"],
        "Source": method.source + ("" if method.derived else f" ({WORKS[method.cites[0]].review})"),
        "Caveat": row["caveat"],
        "Notation": NOTATION,
    }
    return [f"{title}: {fact.removesuffix('.')}." for title, fact in facts.items() if fact]


def answer_methods(name: str | None, *, as_text: bool) -> Answer[Array]:
    """Return the catalogue's entry for one method, `as_text` or as a row; or the rows of all."""
    methods = list(METHODS.values()) if name is None else [find_method(name)]
    rows = list(map(_row, methods))
    columns: list[Column[Array]] = [
        Column(title, "text", itemgetter(np.s_[:, place])) for place, title in enumerate(rows[0])
    ]
    cells = np.array([list(row.values()) for row in rows], object)
    answer = Answer(Schema(columns, columns[:1]), [cells])
    if name is None:
        names = np.array([method.name + _MARKS[method.origin] for method in methods], object)
        answer.schema.for_people = [Column("method", "label", lambda _: names, True), *columns[1:5]]
        answer.hints = [
            f"* {_ORIGINS['derived']}.",
            f"+ {_ORIGINS['preprint']}. The others are published.",
            "For a formula, its source and caveats: vcbound methods NAME",
        ]
    elif as_text:
        (method,), answer.schema.for_people = methods, []
        answer.heading = [f"{method.name}: {method.summary}"]
        answer.hints = _description(method)
    return answer


def bibliography(name: str | None) -> str:
    """Return one method's sources as BibTeX, or all, with those of the growth functions."""
    keys = WORKS if name is None else find_method(name).cites
    return "\n".join(WORKS[key].bibtex(key) for key in keys)
