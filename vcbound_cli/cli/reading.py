"""Turn the options that describe a file into the library's typed requests."""

from __future__ import annotations

from ..api.files import Reading, RuleSource, SampleSpec
from ..errors import FieldError
from ..evidence.lines import ON_SAMPLES
from . import options as opt
from .params import Params


def make_reading(params: Params) -> Reading:
    """Return how the user wants any file to be read."""
    return Reading(
        decimal=params[opt.DECIMAL],
        encoding=params[opt.ENCODING],
        has_header=not params[opt.NO_HEADER_ROW],
        rows=params[opt.ROWS],
        digests=params.digests if params[opt.FORMAT] == "report" else None,
        note=params.remarks.note,
        condition=params.remarks.condition,
        opener=params.opener,
    )


def _sample_spec(params: Params, path: str) -> SampleSpec:
    return SampleSpec(
        path=path,
        label=params.need(opt.LABEL, "name the column of true labels"),
        test=params[opt.TEST],
        features=params[opt.FEATURES],
        ignore=params[opt.IGNORE],
        positive=params[opt.POSITIVE],
        skip_incomplete=params[opt.SKIP_INCOMPLETE],
        exact_labels=params[opt.EXACT_LABELS],
    )


def prediction_source(params: Params, path: str) -> RuleSource:
    """Return the request to read a file of predictions."""
    spec = _sample_spec(params, path)
    return RuleSource(spec, make_reading(params), threshold=params[opt.THRESHOLD])


def rule_source(params: Params) -> RuleSource:
    """Return the request to read --predictions, or else --data with a class of rules."""
    if (path := params[opt.PREDICTIONS]) is not None:
        params.refuse([opt.DATA, opt.CLASS], "conflicts with {predictions}")
        return prediction_source(params, path)
    path = params.need(opt.DATA, "give a file of features, or else {predictions}")
    if (rule_class := params[opt.CLASS]) not in ON_SAMPLES:
        rule = f"with {{data}}, give one of {', '.join(ON_SAMPLES)}"
        raise FieldError("rule_class", rule_class, rule)
    params.refuse([opt.THRESHOLD], "is for the scores in {predictions}")
    return RuleSource(_sample_spec(params, path), make_reading(params), rule_class)
