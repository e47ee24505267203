"""The options by which commands read a file, and a labelled sample from it."""

from __future__ import annotations

from ..errors import FieldError
from ..evidence.lines import ON_SAMPLES
from ..evidence.rules import Predictions, RuleClass
from ..inputs.quantities import Quantity
from ..read.prediction_file import read_predictions
from ..read.reader import Reading
from ..read.sample_columns import SampleSpec
from ..read.sample_file import read_sample
from .messages import note
from .options import file_option, flag, option
from .params import Params

SAMPLE_OPTIONS = ("label", "features", "ignore", "positive", "threshold", "skip_incomplete")
THRESHOLD = Quantity("threshold", "rate", -1e300, 1e300, "must be a number, such as 0.5")
SAMPLE = (
    file_option("--predictions", "A column of predictions for each rule, and the labels."),
    file_option("--data", "A column for each feature, and the labels. Needs --class."),
    option("--label", "COLUMN", "The column of true labels."),
    option(
        "--features --models features",
        "A,B",
        "Use only these columns of features, or of predictions.",
        repeats=True,
    ),
    option("--ignore", "A,B", "Leave out these columns.", repeats=True),
    option(
        "--positive",
        "LABEL",
        "The label above a threshold or inside an interval. It is set against all the others, "
        "so confusing those is no error.  "
        "[default: the later of two in numeric or alphabetical order]",
    ),
    option(
        "--threshold",
        "T",
        "The predictions are scores: the positive label is predicted from T upward. "
        "Choose T without looking at these examples.",
    ),
    flag("--skip-incomplete", "Leave out rows with a missing cell."),
)


def make_reading(params: Params) -> Reading:
    has_header = "no_header_row" not in params
    return Reading(params.text("decimal"), note, params.text("encoding"), has_header)


def sample_spec(params: Params, path: str) -> SampleSpec:
    return SampleSpec(
        path,
        params.need("label", "name the column of true labels"),
        params.text("test"),
        params.names("features"),
        params.names("ignore"),
        params.text("positive"),
        "skip_incomplete" in params,
    )


def read_rules(params: Params) -> RuleClass:
    if (path := params.text("predictions")) is not None:
        params.refuse(("data", "rule_class"), "conflicts with {predictions}")
        spec, threshold = sample_spec(params, path), params.number(THRESHOLD)
        return Predictions(read_predictions(spec, threshold, make_reading(params)))
    path = params.need("data", "give a file of features, or else {predictions}")
    if (rule_class := params.text("rule_class")) is None or rule_class not in ON_SAMPLES:
        raise FieldError(
            "rule_class", rule_class, f"with {{data}}, give one of {', '.join(ON_SAMPLES)}"
        )
    params.refuse(["threshold"], "is for the scores in {predictions}")
    return read_sample(sample_spec(params, path), rule_class, make_reading(params))
