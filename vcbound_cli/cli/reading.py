"""Turn the options that describe a file into the library's typed requests."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from ..errors import FieldError
from ..evidence.metrics import parse_range
from ..evidence.results import Kind, Scoring
from ..table.source import Reading
from . import options as opt
from .command import Params
from .options import Names

if TYPE_CHECKING:
    from ..data.samples import SampleSpec
    from ..evidence.rules import RuleClass
    from ..jobs.statements import Unread

_RESULTS: dict[Kind, Names] = {
    "correct": opt.CORRECT,
    "loss": opt.LOSS,
    "score": opt.SCORE,
    "probabilities": opt.PROBABILITIES,
}


def make_reading(params: Params) -> Reading:
    """Return how the user wants any file to be read."""
    options = click.get_current_context().command.params
    offers = {option.name or "" for option in options if not getattr(option, "hidden", False)}
    if "id" not in offers:  # There --name is about candidates.
        offers.discard("name")
    return Reading(
        params.remarks,
        decimal=params[opt.DECIMAL],
        encoding=params[opt.ENCODING],
        has_header=not params[opt.NO_HEADER_ROW],
        rows=params[opt.ROWS],
        where=params[opt.WHERE],
        despite=params[opt.DESPITE],
        offers=offers,
        digests=params.digests if params[opt.FORMAT] == "report" else None,
        opener=params.opener,
    )


def sample_spec(params: Params, path: str) -> SampleSpec:
    """Return which columns of a file hold labelled examples."""
    from ..data.samples import SampleSpec

    return SampleSpec(
        path=path,
        label=params.need(opt.LABEL, "name the column of true labels"),
        test=params[opt.TEST],
        features=params[opt.FEATURES],
        ignore=params[opt.IGNORE],
        positive=params[opt.POSITIVE],
        skip_incomplete=params[opt.SKIP_INCOMPLETE],
        exact_labels=params[opt.EXACT_LABELS],
        cluster=params[opt.CLUSTER],
    )


def unread_results(params: Params) -> Unread:
    """Return the test set in the files and columns that the options name."""
    from ..data.result_files import ResultsSpec, read_results, read_separate_results
    from ..jobs.statements import Unread

    kind, *others = [kind for kind, option in _RESULTS.items() if option in params] or ["classes"]
    if kind == "classes":
        remedy = "name the column of true labels, or give each example's result with {correct}, "
        params.need(opt.LABEL, remedy + "{loss} or {score}")
    else:
        rivals = [_RESULTS[other] for other in others]
        if opt.NAME not in params:  # In a long table, --models picks models and not columns.
            rivals.append(opt.FEATURES)
        remedy = "name the columns of results with one option"
        params.refuse(rivals, f"conflicts with {{{kind}}}; {remedy}")
    scoring = Scoring(
        kind,
        positive=params[opt.POSITIVE],
        threshold=params[opt.THRESHOLD],
        range=None if (typed := params[opt.RANGE]) is None else parse_range(typed),
        exact_labels=params[opt.EXACT_LABELS],
        missing="worst" if params[opt.MISSING] == "worst" else "refuse",
        skips=params[opt.SKIP_INCOMPLETE],
        models=() if kind == "classes" else params[opt.FEATURES],
    )
    for option in (opt.CLUSTER, opt.COUNT, opt.NAME, opt.ID):
        if params[option] == "":  # As from an unset variable of a script.
            raise FieldError(option.name, None, "needs the name of a column")
    spec = partial(
        ResultsSpec,
        params.every(opt.PREDICTIONS),
        columns=params[_RESULTS.get(kind, opt.FEATURES)],
        label=params[opt.LABEL],
        truth=params[opt.TRUTH],
        ignore=params[opt.IGNORE],
        by=params[opt.BY],
        folds=params[opt.FOLDS],
        cluster=params[opt.CLUSTER],
        count=params[opt.COUNT],
        name=params[opt.NAME],
        id=params[opt.ID],
        test=params[opt.TEST],
    )
    return Unread(
        scoring,
        [option.name for option in (opt.BY, opt.CLUSTER, opt.FOLDS) if option in params],
        lambda scoring: read_results(spec(scoring), make_reading(params)),
        lambda scoring: read_separate_results(spec(scoring), make_reading(params)),
    )


def read_rules(params: Params) -> RuleClass:
    """Return the columns of --predictions as single rules, or else a class of rules on --data."""
    from ..data.samples import read_rules_on_sample
    from ..evidence.rules import ON_SAMPLES, Predictions

    if opt.PREDICTIONS in params:
        params.refuse([opt.DATA, opt.CLASS], "conflicts with {predictions}")
        params.need(opt.LABEL, "name the column of true labels")
        if len(params.every(opt.PREDICTIONS)) > 1:
            rule = "is given twice; put the models' columns in one file"
            raise FieldError("predictions", None, rule)
        data = unread_results(params)
        return Predictions(data.read(data.scoring._replace(against_rest=True)).predicted)
    path = params.need(opt.DATA, "give a file of features, or else {predictions}")
    if (rule_class := params[opt.CLASS]) not in ON_SAMPLES:
        rule = f"with {{data}}, give one of {', '.join(ON_SAMPLES)}"
        raise FieldError("rule_class", rule_class, rule)
    params.refuse([opt.THRESHOLD], "is for the scores in {predictions}")
    return read_rules_on_sample(sample_spec(params, path), rule_class, make_reading(params))
