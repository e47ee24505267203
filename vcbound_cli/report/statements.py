"""The report of evidence that speaks for itself, such as a test score or a difference.

The kind of evidence supplies the headline, the headings and the legend. Vapnik is left out.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..bounds.method import TARGETS
from ..evidence.base import Summary
from ..numerics.arrays import Array
from ..numerics.rounding import round_up
from ..rows.columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS, NAMES, Column, constant, filled
from ..rows.results import Results
from ..rows.schema import column_of
from . import prose
from .bounds import BoundReport

_TOGETHER = "Each of the {} statements gets an equal share of epsilon, so that all hold together."
_EACH_ALONE = "Each method's rows hold by themselves. Choose the method before you see them."
_MAX_NAMED = 10  # Models in a sentence.


class StatementReport(BoundReport):
    is_plain = True

    def digits(self, page: Results) -> int:
        """Return the fewest digits that also show the margins in the metric's own units."""
        if "observed" not in page.details:
            return super().digits(page)
        limits = np.concatenate([-page.details["at_least"], page.details["at_most"]])
        margins = np.abs(limits - np.outer([-1, 1], page.details["observed"]).ravel())
        for digits in range(MIN_TABLE_DIGITS, DEFAULT_DIGITS):
            if not (round_up(limits, digits) - limits > margins / 10).any():
                return digits
        return DEFAULT_DIGITS

    def _summary(self, rows: Results, digits: int) -> Summary:
        column, target = partial(column_of, self.schema.evidence), TARGETS[rows.target[0]]
        epsilon = prose.same(rows, "epsilon")
        confidence = f"{prose.percent(epsilon)} confidence" if epsilon else "confidence 1 - epsilon"
        sharing = []
        if rows.compares_methods:
            sharing = [_EACH_ALONE]
        elif len(rows) > 1 and "epsilon_share" in rows.details and not rows.passed:
            sharing = [_TOGETHER.format(len(rows))]
        return Summary(
            len(rows),
            f"With {confidence}",
            target.subject,
            target.is_on_test_set,
            prose.limits(rows, digits, map(column, self.schema.evidence.limits)),
            sharing,
            lambda title: list(dict.fromkeys(column(title).cells(rows, digits))),
            rows.problem(0).complexity,
        )

    def claims(self, rows: Results, digits: int) -> list[str]:
        return self.schema.evidence.headline(self._summary(rows, digits))

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        """Return the inputs that vary from row to row, and the filled columns of the evidence."""
        evidence = self.schema.evidence
        inputs = [t for t in ("epsilon", *evidence.class_columns.split()) if t != "m"]
        varying = [t for t in inputs if constant(column_of(evidence, t), rows) is None]
        if rows.compares_methods:
            varying.append("method")
        headings = {**{title: title for title in varying}, **evidence.headings}
        if prose.same(rows, "metric") == "error":  # That goes without saying.
            headings.pop("metric", None)
        named = ((column_of(evidence, title), text) for title, text in headings.items())
        # A table that is too wide repeats its key columns: the names, or else the inputs.
        has_names = not {"model", "model_a"}.isdisjoint(rows.details)
        shown = (
            Column(text, c.kind, c.of, c.title in (*NAMES, "method") if has_names else c.is_key)
            for c, text in named
        )
        return filled(shown, rows)

    def notes(self, rows: Results) -> list[str]:
        advice, conditions = self.answer.advice(rows), prose.conditions(self.answer, rows)
        legend = self.schema.evidence.legend(self._summary(rows, 1))
        return [*advice, *legend, *prose.rounding(rows), *conditions]


def rankings(rows: Results) -> dict[str, Results]:
    """Return the rows of each ranking, by its group, class and metric if there are several."""
    parts = [rows.details[title] for title in ("group", "class", "metric")]
    parts = [part for part in parts if (part != part[0]).any()]
    names = np.array([", ".join(part[i] for part in parts) for i in range(len(rows))], object)
    return {name: rows.take(names == name) for name in dict.fromkeys(names)}


def _leaders(rows: Results) -> str:
    """Say which models of one ranking could be first."""
    names = rows.details["model"][rows.details["best_rank"] == 1].tolist()
    if len(names) == 1:
        return f"Only {names[0]} could be first."
    if len(names) == len(rows):
        return f"Any of the {len(names)} models could be first."
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"any of {len(names) - _MAX_NAMED + 1} others"]
    return f"The first could be {', '.join(names[:-1])} or {names[-1]}."


class RankReport(StatementReport):
    def digits(self, page: Results) -> int:
        return MIN_TABLE_DIGITS

    def marked(self, rows: Results) -> Array:
        return rows.details["best_rank"] == 1

    def claims(self, rows: Results, digits: int) -> list[str]:
        leaders = {name: _leaders(own) for name, own in rankings(rows).items()}
        sentences = [f"{name}: {text}" if name else text for name, text in leaders.items()]
        return sentences + super().claims(rows, digits)
