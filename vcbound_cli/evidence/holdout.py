"""Statements about models on a test set, overall or among one class or group."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..complexity.base import Complexity
from ..remarks import Condition, Prominence
from .base import ErrorCount, Evidence, Summary, headed
from .metrics import METRICS

_UNTOUCHED = Condition(
    "untouched",
    "The test examples must have played no part in training, tuning or picking a model.",
    Prominence.TABLES,
)
_LISTED = Condition(
    "listed",
    "The models, classes, groups and any threshold were listed before the scores were seen.",
)
# A column with such a name holds a model's results, but its name is not the model's.
_NO_NAME = (
    r"(?i)(y_?)?(scores?|p|prob\w*|pred\w*|hat|guess|output|value|result|loss|acc(uracy)?|correct|"
    r"pass(ed)?|resolved|exact_match|judge|grade)|.*\.value|x?[0-9]+|"
)
NAMES = "model group class metric"  # The columns that say what a statement is about.


def _is_one_rule(complexity: Complexity) -> bool:
    return complexity.spell(1)[0] == "finite:1"


def explain_metrics(summary: Summary) -> list[str]:
    """Return a line that defines each of the rows' metrics, unless its name says it all."""
    shown = summary.distinct("metric")
    return [
        f"{name}: {metric.meaning.format('the class')}."
        for name, metric in METRICS.items()
        if name in shown and metric.meaning
    ]


class Statements(Evidence):
    """The words that all the rows of `holdout` share. They speak of models and not of methods."""

    is_holdout = True
    whose = "{metric} of {model}"  # What a statement is about.

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        if summary.rows > 1:
            noun = "rate" if cls.limits == Evidence.limits else "value"
            sentence = f"every true {noun} on new data is within its limits below"
            return [f"{summary.confidence}, {sentence}."]
        model, group, label, name = map(summary.cell, NAMES.split())
        metric = METRICS[name or "error"]
        is_plain = metric.counted == (name or "error") and not metric.meaning
        subject = "the true " if is_plain else "the "
        if re.fullmatch(_NO_NAME, model):
            model = f"the model ({model})" if model else "the model"
        subject += cls.whose.format(metric=metric.words, model=model)
        subject += f" in the group {group}" if group else ""
        subject += ", averaged over its folds," if summary.complexity.has("folds") else ""
        lines = [f"{summary.confidence}, {subject} is {summary.limits}."]
        meaning = metric.meaning.format(f"the class {label}")
        return [*lines, f"On new data, that is {meaning}."] if meaning else lines

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        lines = explain_metrics(summary) if summary.rows > 1 else []
        lines += [
            f"For {name}, the table counts the {METRICS[name].among}."
            for name in summary.distinct("metric")
            if name in ("f1", "auc")
        ]
        if "0" in summary.distinct("N"):
            lines.append("Where there are no examples, nothing is known, and no limit is proven.")
        lines += summary.sharing
        if summary.complexity.has("finite") and not _is_one_rule(summary.complexity):
            choice = summary.complexity.describe()
            lines.append(f"The bound pays for the choice of the model: {choice}.")
        return lines

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        first = _UNTOUCHED if _is_one_rule(complexity) else complexity.assumption
        return [first, _LISTED] if "model" in columns else [first]


class HoldoutScore(Statements, ErrorCount):
    """The rows of `holdout` for rates of errors."""

    signature = frozenset({"status", "capacity", "metric"})
    headings = headed(f"{NAMES} N errors r1 lower bound", N="examples", r1="test error")


class InUnits(Statements):
    """Rows that also give their numbers in the metric's own units, as people are shown them."""

    limits = ("at_least", "at_most")
    results = {"observed": "near", "at_least": "down", "at_most": "up"}
    headings = headed(f"{NAMES} N errors observed at_least at_most", N="examples")


class MetricScore(InUnits, ErrorCount):
    """The rows of `holdout` with a metric such as the accuracy or the AUC."""

    signature = HoldoutScore.signature.union(InUnits.results)
