"""A model's errors on a test set, overall or among one class or group."""

from __future__ import annotations

from collections.abc import Collection

from ..complexity.base import Complexity
from ..remarks import Condition, Prominence
from .base import Summary
from .errors import ErrorCount

_UNTOUCHED = "The test examples must have played no part in training, tuning or picking a model."
_LISTED = "The models, classes, groups and any threshold were listed before the scores were seen."


def _is_one_rule(complexity: Complexity) -> bool:
    return complexity.spell(1)[0] == "finite:1"


class HoldoutScore(ErrorCount):
    """The rows of `holdout`. They are counts of errors that speak of models and not of methods."""

    signature = frozenset({"status", "capacity", "metric"})
    headings = {
        "model": "model",
        "group": "group",
        "class": "class",
        "metric": "metric",
        "N": "examples",
        "errors": "errors",
        "r1": "test error",
        "lower": "at least",
        "bound": "at most",
    }

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        from .tally import METRICS

        if summary.rows > 1:
            return [
                f"{summary.confidence}, every true rate on new data is within its limits below."
            ]
        model, group, label, metric = map(summary.cell, ("model", "group", "class", "metric"))
        rate = f"the true {METRICS[metric or 'error'][0]} of {model or 'the model'}"
        rate += f" for the class {label}" if label else ""
        rate += f" in the group {group}" if group else ""
        return [f"{summary.confidence}, {rate} is {summary.limits}."]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        from .tally import METRICS

        shown = set(summary.distinct("metric")) - {"error"}
        lines = [
            f"{metric}: the {words}, among the {examples}."
            for metric, (words, examples) in METRICS.items()
            if metric in shown
        ]
        if "0" in summary.distinct("N"):
            lines.append("Where there are no examples, nothing is known, and the bound is 1.")
        lines += summary.sharing
        if not _is_one_rule(summary.complexity):
            lines.append(
                f"The bound pays for the choice of the model: {summary.complexity.describe()}."
            )
        return lines

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        first = _UNTOUCHED if _is_one_rule(complexity) else complexity.assumption
        listed = [Condition(_LISTED)] if "model" in columns else []
        return [Condition(first, Prominence.TABLES), *listed]
