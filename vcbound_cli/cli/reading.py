"""Turn the options that describe a file into the library's typed requests."""

from __future__ import annotations

from ..errors import FieldError
from ..evidence.lines import ON_SAMPLES
from ..evidence.metrics import parse_range
from ..evidence.results import Kind, Scoring
from ..jobs.files import Reading, ResultsSpec, RuleSource, SampleSpec
from . import options as opt
from .option_types import Names
from .params import Params

_RESULTS: dict[Kind, Names] = {
    "correct": opt.CORRECT,
    "loss": opt.LOSS,
    "score": opt.SCORE,
    "probabilities": opt.PROBABILITIES,
    "classes": opt.FEATURES,
}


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


def results_spec(params: Params, *, against_rest: bool = False) -> ResultsSpec:
    """Return which files and columns hold a test set. An option that a command lacks is not given.

    With `against_rest`, a named positive label is set against all the others.
    """
    kind, *others = [kind for kind, option in _RESULTS.items() if option in params] or ["classes"]
    rule = f"conflicts with {{{kind}}}; name the columns of results with one option"
    params.refuse([_RESULTS[other] for other in others], rule)
    if kind not in ("loss", "score"):
        params.refuse([opt.RANGE], "needs {loss} or {score}")
    if kind == "classes":
        remedy = "name the column of true labels, or give each example's result with {correct}, "
        params.need(opt.LABEL, remedy + "{loss} or {score}")
    scoring = Scoring(
        kind,
        positive=params[opt.POSITIVE],
        threshold=params[opt.THRESHOLD],
        range=parse_range("0:1" if (typed := params[opt.RANGE]) is None else typed),
        against_rest=against_rest,
        exact_labels=params[opt.EXACT_LABELS],
        missing="worst" if params[opt.MISSING] == "worst" else "refuse",
        skip_incomplete=params[opt.SKIP_INCOMPLETE],
    )
    for option in (opt.CLUSTER, opt.COUNT, opt.NAME, opt.ID):
        if params[option] == "":  # As from an unset variable of a script.
            raise FieldError(option.name, None, "needs the name of a column")
    return ResultsSpec(
        params.every(opt.PREDICTIONS),
        scoring,
        params[_RESULTS[kind]],
        label=params[opt.LABEL],
        truth=params[opt.TRUTH],
        ignore=params[opt.IGNORE],
        by=params[opt.BY],
        folds=params[opt.FOLDS],
        cluster=params[opt.CLUSTER],
        count=params[opt.COUNT],
        name=params[opt.NAME],
        id=params[opt.ID],
    )


def rule_source(params: Params) -> RuleSource:
    """Return the request to read --predictions, or else --data with a class of rules."""
    if (path := params[opt.PREDICTIONS]) is not None:
        params.refuse([opt.DATA, opt.CLASS], "conflicts with {predictions}")
        if len(params.every(opt.PREDICTIONS)) > 1:
            rule = "is given twice; put the models' columns in one file"
            raise FieldError("predictions", None, rule)
        spec = _sample_spec(params, path)
        return RuleSource(spec, make_reading(params), threshold=params[opt.THRESHOLD])
    path = params.need(opt.DATA, "give a file of features, or else {predictions}")
    if (rule_class := params[opt.CLASS]) not in ON_SAMPLES:
        rule = f"with {{data}}, give one of {', '.join(ON_SAMPLES)}"
        raise FieldError("rule_class", rule_class, rule)
    params.refuse([opt.THRESHOLD], "is for the scores in {predictions}")
    return RuleSource(_sample_spec(params, path), make_reading(params), rule_class)
