"""vcbound holdout"""

from __future__ import annotations

from ..api.one_case import answer_case
from ..evidence.holdout import HoldoutScore
from ..rows.answer import BoundAnswer
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .option_types import Names
from .params import Params

_COUNTS, _CHOICE = opt.inputs("N r1 errors"), [*opt.inputs("class_size"), *opt.PRIOR]
METRIC = Names(
    opt.FILES,
    "--metric",
    "NAME",
    "error, or for each class: fnr (misses), fpr (false alarms), fdr (1 - precision). Repeat "
    "it or use commas.  [default: error]",
)
BY = Names(opt.FILES, "--by", "COLUMN", "A statement for each value of this column.")


def _from_predictions(params: Params, path: str) -> BoundAnswer:
    from ..api.scores import answer_holdout
    from .reading import prediction_source

    params.refuse(_COUNTS, "does not go with {predictions}, whose rows are counted")
    case, source = params.one_case(), prediction_source(params, path)
    source = source._replace(spec=source.spec._replace(by=params[BY]))
    return answer_holdout(source, params[METRIC], params[opt.SIDE], case, params.remarks)


def _from_counts(params: Params) -> BoundAnswer:
    params.refuse([*opt.PREDICTION_FILE, METRIC, BY, *opt.READING], "needs {predictions}")
    if not any(option in params for option in _CHOICE):
        params.set_default(_CHOICE[0], "1")
    params.set_default(opt.METHOD, "occam")
    return answer_case(params.request(), params.grid(lists=False), params.remarks, HoldoutScore)


@command(
    "How good is this model? Overall, by class or by group.",
    *_COUNTS,
    *opt.CONFIDENCE,
    *_CHOICE,
    opt.SIDE,
    *opt.PREDICTION_FILE,
    METRIC,
    BY,
    *opt.READING,
    *opt.ONE_CASE_OUTPUT,
    rare=opt.PRIOR,
)
def holdout(params: Params) -> None:
    """Bound a model's true error rate from its errors on a held-out test set.

    \b
    Examples:
      vcbound holdout -N 2000 --errors 130 --side both
      vcbound holdout --predictions examples/digits.csv --label truth --models svm

    Give the counts, or a file with the true labels and a column of predictions for each model. The
    test examples must have played no part in choosing a model; if you took the best of several on
    them, list them all, or give their number as --class-size. The statements of one run hold
    together, with confidence 1 - epsilon.
    """
    output, path = BoundOutput(params), params[opt.PREDICTIONS]
    output.send_bounds(_from_counts(params) if path is None else _from_predictions(params, path))
