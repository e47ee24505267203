"""Reports for people who hold a test set: what its scores prove, and which model is better."""

from __future__ import annotations

from collections.abc import Sequence

from ..evidence.pair import A_BETTER, B_BETTER
from ..solve.question import Question
from ..solve.results import Results
from .base import Style
from .bounds import BoundReport
from .columns import Column
from .rows import COLUMNS, columns, constant, limits, pair_columns, percent, retitled

_TOGETHER = "Each of the {} statements gets an equal share of epsilon, so that all hold together."


class _TestSetReport(BoundReport):
    """It speaks of models and confidence, and leaves Vapnik out."""

    shown: Sequence[Column[Results]]

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        return [column for column in self.shown if any(column.cells(rows, 1))]

    def table(self, page: Results, style: Style) -> str:
        from .bound_table import plain_table

        return plain_table(self, page, style)

    def _confidence(self, rows: Results) -> str:
        epsilon = constant(COLUMNS["epsilon"], rows)
        return f"With {percent(epsilon)} confidence" if epsilon else "With confidence 1 - epsilon"


class HoldoutReport(_TestSetReport):
    def __init__(self, question: Question, extra: Sequence[Column[Results]] = ()) -> None:
        super().__init__(question, extra)
        counts = retitled(
            N="examples", errors="errors", r1="test error", lower="at least", bound="at most"
        )
        self.shown = [*columns("model group class metric"), *counts]

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        only_errors = constant(COLUMNS["metric"], rows) == "error"
        return [c for c in super().key_columns(rows) if not (only_errors and c.title == "metric")]

    def claims(self, rows: Results, digits: int) -> list[str]:
        from ..evidence.tally import METRICS

        if len(rows) > 1:
            return [
                f"{self._confidence(rows)}, every true rate on new data is within its limits below."
            ]
        model, group, label, metric = (c.of(rows)[0] for c in columns("model group class metric"))
        rate = f"the true {METRICS[metric or 'error'][0]} of {model or 'the model'}"
        where = (f" for the class {label}" if label else "") + (
            f" in the group {group}" if group else ""
        )
        return [f"{self._confidence(rows)}, {rate}{where} is {limits(rows, digits)}."]

    def notes(self, rows: Results) -> list[str]:
        from ..evidence.tally import METRICS
        from .prose import rounding

        metrics = dict.fromkeys(COLUMNS["metric"].of(rows).tolist()).keys() - {"", "error"}
        lines = [
            f"{m}: the {METRICS[m][0]}, among the {METRICS[m][1]}." for m in METRICS if m in metrics
        ]
        if (rows.N == 0).any():
            lines.append("Where there are no examples, nothing is known, and the bound is 1.")
        if len(rows) > 1:
            lines.append(_TOGETHER.format(len(rows)))
        if rows.capacity[0] != "finite:1":
            lines.append(
                "The bound pays for the choice of the model: "
                f"{rows.problem(0).complexity.describe()}."
            )
        return [*lines, *rounding(rows), *rows.cautions, *self.assumptions(rows)[:1]]

    def assumptions(self, rows: Results) -> list[str]:
        if rows.capacity[0] == "finite:1":
            first = (
                "The test examples must have played no part in training, tuning or picking a model."
            )
        else:
            first = rows.problem(0).complexity.assumption
        listed = (
            "The models, classes, groups and any threshold were listed before the scores were seen."
        )
        return [first, listed] if "model" in rows.details else [first]


class DifferenceReport(_TestSetReport):
    def __init__(self, question: Question, extra: Sequence[Column[Results]] = ()) -> None:
        super().__init__(question)
        self.columns = pair_columns(question, extra)
        self.details = ()
        self.shown = [
            *retitled(model_a="A", model_b="B", N="N", only_a="only A", only_b="only B"),
            *retitled(difference="A - B", lower="at least", bound="at most", verdict="verdict"),
        ]

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        varying = [
            c for c in columns("epsilon h capacity k disagreement") if constant(c, rows) is None
        ]
        return [*(c for c in varying if any(c.cells(rows, 1))), *super().key_columns(rows)]

    def claims(self, rows: Results, digits: int) -> list[str]:
        from ..bounds.method import TARGETS

        subject = TARGETS[rows.target[0]].subject
        if len(rows) > 1:
            return [f"{self._confidence(rows)}, {subject} is within the limits below."]
        a, b = (rows.detail(f"model_{x}", object)[0] or x.upper() for x in "ab")
        verdicts = {A_BETTER: f"{a} is better than {b}.", B_BETTER: f"{b} is better than {a}."}
        verdict = verdicts.get(
            rows.details["verdict"][0], f"These examples do not show whether {a} or {b} is better."
        )
        return [verdict, f"{self._confidence(rows)}, {subject} is {limits(rows, digits)}."]

    def notes(self, rows: Results) -> list[str]:
        from .prose import origins

        lines = ["only A, only B: of the N examples, those on which that model alone errs."]
        lines += [_TOGETHER.format(len(rows))] * ("model_b" in rows.details and len(rows) > 1)
        return [*lines, *rows.cautions, *self.assumptions(rows), *origins(rows)]
