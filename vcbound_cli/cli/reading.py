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
from .params import Params

THRESHOLD = Quantity("threshold", "rate", -1e300, 1e300, "must be a number, such as 0.5")


def make_reading(params: Params) -> Reading:
    has_header = "no_header_row" not in params
    digests = params.digests if params.text("format") == "report" else None
    return Reading(params.text("decimal"), note, params.text("encoding"), has_header, digests, note)


def sample_spec(params: Params, path: str) -> SampleSpec:
    return SampleSpec(
        path,
        params.need("label", "name the column of true labels"),
        params.text("test"),
        params.names("features"),
        params.names("ignore"),
        params.text("positive"),
        "skip_incomplete" in params,
        exact_labels="exact_labels" in params,
    )


def read_rules(params: Params) -> RuleClass:
    if (path := params.text("predictions")) is not None:
        params.refuse(("data", "rule_class"), "conflicts with {predictions}")
        spec, threshold = sample_spec(params, path), params.number(THRESHOLD)
        return Predictions(read_predictions(spec, threshold, make_reading(params))[0])
    path = params.need("data", "give a file of features, or else {predictions}")
    if (rule_class := params.text("rule_class")) is None or rule_class not in ON_SAMPLES:
        raise FieldError(
            "rule_class", rule_class, f"with {{data}}, give one of {', '.join(ON_SAMPLES)}"
        )
    params.refuse(["threshold"], "is for the scores in {predictions}")
    return read_sample(sample_spec(params, path), rule_class, make_reading(params))
