"""vcbound methods"""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from ..engine.catalogue import METHODS, NOTATION, find_method
from ..engine.method import Method
from ..notation.quantities import MOST_SAMPLES
from ..tables.columns import Column
from ..tables.report import Report
from .options import complete_method, options
from .output import Output

_ASSUMPTIONS = {
    "iid": "independent examples from one distribution (iid)",
    "independent": "independent examples, each perhaps with its own distribution",
}
_TARGETS = {"risk": "the true risk R", "test-error": "the error rate r2 on a test set"}
_DERIVED = "derived for this project; not peer reviewed"


def _record(method: Method) -> dict[str, str]:
    return {
        "method": method.name,
        "family": method.family,
        "target": method.target,
        "assumes": method.assumes,
        "parameters": " ".join(method.parameters),
        "origin": _DERIVED if method.derived else "published",
        "summary": method.summary,
        "formula": method.formula,
        "conditions": "; ".join(_conditions(method)),
        "source": method.source,
        "caveat": method.caveat,
    }


def _conditions(method: Method) -> list[str]:
    conditions = {
        "k = 1": method.shadow == "one",
        "r < 1/2 and a bound of at most 1/2": method.below_half,
        "0 < alpha < e^d": "alpha" in method.extras,
        "a VC dimension": method.needs == "vc",
        "a finite class": method.needs == "finite",
        f"N >= {method.least_samples}": method.least_samples > 1,
        f"N <= {method.most_samples:,}": method.most_samples < MOST_SAMPLES,
        "a file for vcbound local": method.compute is None,
    }
    return [condition for condition, holds in conditions.items() if holds]


def _page(method: Method, output: Output) -> str:
    from ..tables.terminal import draw

    record = _record(method)
    facts = {
        "Bounds": _TARGETS[method.target] + ", from below too" * (method.lower is not None),
        "Assumes": _ASSUMPTIONS[method.assumes] + ", and a class fixed before they were seen",
        "Needs": record["conditions"],
        "Formula": method.formula,
        "Optimises": ", ".join(method.parameters),
        "Origin": record["origin"],
        "Source": method.source,
        "Caveat": method.caveat,
        "Notation": NOTATION,
    }
    lines = [f"{title}: {text.removesuffix('.')}." for title, text in facts.items() if text]
    return draw([f"{method.name}: {method.summary}"], [], lines, output.style)


def _overview(records: list[dict[str, str]], output: Output) -> str:
    from ..tables.terminal import Shown, draw

    keys = ("method", "family", "target", "assumes", "parameters", "origin")
    table = [Shown(key, [record[key].split(" for ")[0] for record in records]) for key in keys]
    table[0] = table[0]._replace(is_key=True)
    below = [f"derived: {_DERIVED}.", "For a formula, its source and caveats: vcbound methods NAME"]
    return draw([], table, below * output.style.header, output.style)


@click.command(short_help="List the bounds, or describe one.")
@click.argument("name", required=False, shell_complete=complete_method)
@options("format columns no_header output")
def methods(name: str | None, **params: Any) -> None:
    """List the methods, or show one's formula, assumptions, source and caveats.

    A method bounds the true risk or the error on a test set. It assumes iid examples, or only
    independent ones. Its parameters (k, m, alpha, zeta, level) are optimised unless you fix them.

    \b
    Example:
      vcbound methods catoni-4.6
    """
    chosen = list(METHODS.values()) if name is None else [find_method(name)]
    records, output = list(map(_record, chosen)), Output(params | {"digits": None})
    if output.style.format == "table" and not output.style.chosen:
        output.write(_overview(records, output) if name is None else _page(chosen[0], output))
        output.finish()
        return
    columns = [Column(key, key, "text") for key in records[0]]
    rows = {key: np.array([record[key] for record in records], object) for key in records[0]}
    output.send(Report(columns, columns[:1]), [rows])
