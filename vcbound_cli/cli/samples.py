"""The options by which `local` and `entropy` read a labelled sample."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from ..errors import FieldError
from ..sample.classes import CLASSES, RuleClass
from ..tables.reader import Reading
from ..tables.sample_file import SampleSpec, read_sample
from .messages import note
from .options import file_option
from .params import Params, refuse

SAMPLE_OPTIONS = ("label", "features", "ignore", "positive", "skip_incomplete")
_OPTIONS = (
    file_option("--predictions", help="A column of predictions for each rule, and the labels."),
    file_option("--data", help="A column for each feature, and the labels. Needs --class."),
    click.option("--label", metavar="COLUMN", help="The column of true labels."),
    click.option("--features", metavar="A,B", multiple=True, help="Use only these columns."),
    click.option("--ignore", metavar="A,B", multiple=True, help="Leave out these columns."),
    click.option(
        "--positive",
        metavar="LABEL",
        help="The label above a threshold or inside an interval; all others are negative.  "
        "[default: the later of two in numeric or alphabetical order]",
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
    if params["label"] is None:
        raise FieldError("label", None, "missing; name the column of true labels")
    features, ignore = (
        [name.strip() for names in params[option] for name in names.split(",")]
        for option in ("features", "ignore")
    )
    spec = SampleSpec(
        params["data"] if rule_class else params["predictions"],
        params["label"],
        rule_class,
        params.get("test"),
        features,
        ignore,
        params["positive"],
        params["skip_incomplete"],
    )
    return read_sample(spec, Reading(params["decimal"], note))
