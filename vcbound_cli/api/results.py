"""The arguments of the library's functions that hold a test set, and how they become one."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from ..data.doubts import guess_role, is_vouched_for
from ..data.examples import Detail, Examples, Role
from ..data.test_sets import check_scoring, make_separate_test_sets, make_test_set
from ..errors import FieldError
from ..evidence.metrics import metric_names, parse_range
from ..evidence.results import Kind, Scoring, TestSet
from ..inputs.case import Case
from ..inputs.quantities import Quantity
from ..jobs.statements import with_measure
from ..remarks import Remarks
from ..table.arrays import array_table, as_text
from ..table.source import Reading
from ..table.table import Column
from .cases import given_values

_KINDS: tuple[Kind, ...] = ("classes", "probabilities", "correct", "loss", "score")
_ROLES: dict[str, Role] = {
    "labels": "label",
    "by": "by",
    "cluster": "cluster",
    "count": "count",
    "folds": "folds",
    "name": "name",
    "id": "id",
}
_THRESHOLD = Quantity("threshold", "rate", -1e300, 1e300, "must be a finite number")


def as_list(words: str | Sequence[str] | None) -> list[str]:
    """Return a list of names, which may be given as one text with commas."""
    return words.split(",") if isinstance(words, str) else list(map(str, words or ()))


def as_metrics(metric: str | Sequence[str] | None) -> list[str]:
    return metric_names(as_list(metric))


def as_range(ends: Sequence[float] | str | None) -> str | None:
    return ends if ends is None or isinstance(ends, str) else ":".join(map(str, np.ravel(ends)))


def one_case(case: Case, *counted: str) -> dict[str, object]:
    """Return the inputs that were given. Each must be one value, and none may be `counted`."""
    values = given_values(case)
    for name, value in values.items():
        if name in counted:
            raise FieldError(name, None, "does not go with predictions, which are counted")
        if np.ndim(value):  # type: ignore[arg-type]
            raise FieldError(name, None, "takes one value here")
    return values


def make_scoring(
    positive: object = None,
    threshold: object = None,
    exact_labels: bool = False,
    missing: str = "refuse",
    range: Sequence[float] | str | None = None,
) -> Scoring:
    """Return the `Scoring` for a program's arguments. A threshold may be text, such as "70%"."""
    if isinstance(threshold, str):
        threshold = _THRESHOLD.parse(threshold)
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise FieldError("threshold", threshold, _THRESHOLD.rule)
    if missing not in ("refuse", "worst"):
        raise FieldError("missing", missing, "must be refuse or worst")
    return Scoring(
        positive=None if positive is None else as_text(positive),
        threshold=None if threshold is None else float(threshold),
        range=None if (ends := as_range(range)) is None else parse_range(ends),
        exact_labels=exact_labels,
        missing="worst" if missing == "worst" else "refuse",
    )


class Data(NamedTuple):
    """The arguments that hold a test set. Each is None if it was not given."""

    results: Sequence[object]  # Predictions, probabilities, correct, loss and score.
    rows: Mapping[str, object]  # Those with a value for each row, such as `labels` and `cluster`.
    scoring: Scoring
    despite: str | Sequence[str] = ()

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind, x in zip(_KINDS, self.results, strict=False) if x is not None]

    @property
    def divisions(self) -> dict[str, bool]:
        return {name: self.rows.get(name) is not None for name in ("by", "cluster", "folds")}

    def refuse_for_counts(self) -> None:
        scoring = self.scoring
        given = (*self.rows.values(), scoring.positive, scoring.threshold, scoring.range)
        if any(value is not None for value in given) or self.despite:
            raise FieldError("predictions", None, "missing; labels and scores need them")

    def checked_scoring(self, metrics: Sequence[str]) -> Scoring:
        """Return how the results are read and judged, for these metrics."""
        kind, *others = self.kinds
        if others:
            first = "predictions" if kind == "classes" else kind
            raise FieldError(others[0], None, f"conflicts with {first}; give the results once")
        if kind in ("classes", "probabilities") and self.rows["labels"] is None:
            raise FieldError("labels", None, "missing; give the true labels")
        return with_measure(self.scoring._replace(kind=kind), metrics)

    def _examples(self, scoring: Scoring, remarks: Remarks) -> Examples:
        check_scoring(scoring, self.rows["labels"] is not None)
        kind, reading = (
            self.kinds[0],
            Reading(remarks, despite=as_list(self.despite), offers={"missing"}),
        )
        argument = "predictions" if kind == "classes" else kind
        columns = array_table(
            {argument: self.results[_KINDS.index(kind)], **self.rows},
            reading,
            prefix="" if kind == "probabilities" else "x",  # Their numbers are the classes.
            wide=("by", "folds"),
        )
        every = columns.pop(argument)
        results = [c for c in every if not (is_vouched_for(c) and guess_role(c.title))] or every
        if kind == "probabilities" and len(results) < 2:
            raise FieldError(argument, None, "needs a column for each class, so at least two")
        details: dict[Detail, Column] = {
            (_ROLES[name], i): column
            for name, own in columns.items()
            for i, column in enumerate(own)
        }
        names = [argument] if kind == "probabilities" else [column.title for column in results]
        return Examples(argument, every[0].table, results, details, names, every)

    def read(self, scoring: Scoring, remarks: Remarks) -> TestSet:
        return make_test_set([self._examples(scoring, remarks)], scoring)

    def read_separately(self, scoring: Scoring, remarks: Remarks) -> list[TestSet]:
        """Return a test set for each model of a long table, which had examples of its own."""
        return make_separate_test_sets([self._examples(scoring, remarks)], scoring)
