"""The options by which `local` and `entropy` read a labelled sample."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from ..errors import FieldError
from ..notation.quantities import Quantity
from ..sample.classes import CLASSES, Predictions, RuleClass
from ..tables.prediction_file import read_predictions
from ..tables.sample_columns import SampleSpec
from ..tables.sample_file import read_sample
from .options import file_option
from .params import Params, refuse
from .reading import make_reading

SAMPLE_OPTIONS = ("label", "features", "ignore", "positive", "threshold", "skip_incomplete")
_THRESHOLD = Quantity("threshold", "rate", -1e300, 1e300, "must be a number, such as 0.5")
_OPTIONS = (
    file_option("--predictions", help="A column of predictions for each rule, and the labels."),
    file_option("--data", help="A column for each feature, and the labels. Needs --class."),
    click.option("--label", metavar="COLUMN", help="The column of true labels."),
    click.option(
        *("--features", "--models", "features"),
        metavar="A,B",
        multiple=True,
        help="Use only these columns of features, or of predictions.",
    ),
    click.option("--ignore", metavar="A,B", multiple=True, help="Leave out these columns."),
    click.option(
        "--positive",
        metavar="LABEL",
        help="The label above a threshold or inside an interval. It is set against all the others, "
        "so confusing those is no error.  "
        "[default: the later of two in numeric or alphabetical order]",
    ),
    click.option(
        "--threshold",
        metavar="T",
        help="The predictions are scores: the positive label is predicted from T upward. "
        "Choose T without looking at these examples.",
    ),
    click.option("--skip-incomplete", is_flag=True, help="Leave out rows with a missing cell."),
)


def sample_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def read_rules(params: Params) -> RuleClass:
    rule_class = params["rule_class"]
    if params["predictions"] is not None:
        refuse(params, ("data", "rule_class"), "conflicts with {predictions}")
    elif params["data"] is None:
        raise FieldError("data", None, "missing; give a file of features, or else {predictions}")
    elif rule_class not in CLASSES:
        raise FieldError(
            "rule_class", rule_class, f"with {{data}}, give one of {', '.join(CLASSES)}"
        )
    else:
        refuse(params, ("threshold",), "is for the scores in {predictions}")
    if params["label"] is None:
        raise FieldError("label", None, "missing; name the column of true labels")
    features, ignore = (
        [name.strip() for names in params[option] for name in names.split(",")]
        for option in ("features", "ignore")
    )
    spec = SampleSpec(
        params["data"] if rule_class else params["predictions"],
        params["label"],
        params.get("test"),
        features,
        ignore,
        params["positive"],
        params["skip_incomplete"],
    )
    if rule_class:
        return read_sample(spec, rule_class, make_reading(params))
    threshold = None if params["threshold"] is None else _THRESHOLD.parse(params["threshold"])
    return Predictions(read_predictions(spec, threshold, make_reading(params)))
