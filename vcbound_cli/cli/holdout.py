"""vcbound holdout"""

from __future__ import annotations

from ..api.runs import Run
from ..problem import one_rule
from ..report.rows import columns, input_columns
from ..report.scores import HoldoutReport
from .command import command
from .gate import BoundOutput
from .messages import remarks
from .options import (
    BOUNDS,
    FILES,
    PREDICTIONS,
    PRIOR,
    READING,
    Option,
)
from .params import Params


def _from_predictions(params: Params, path: str, output: BoundOutput) -> None:
    from ..api.scores import score_models
    from ..read.prediction_file import read_predictions
    from .reading import THRESHOLD, make_reading, sample_spec

    params.refuse(("N", "r1", "errors"), "does not go with {predictions}, whose rows are counted")
    case, spec = params.one_case(), sample_spec(params, path)._replace(by=params.names("by"))
    predicted, groups = read_predictions(
        spec, params.number(THRESHOLD), make_reading(params), merge=False
    )
    question, rows = score_models(
        predicted, params.names("metric"), groups, params.text("side"), case, remarks()
    )
    extra = columns("model group class metric errors epsilon_share") + input_columns(
        case, ["given"]
    )
    output.send_bounds(HoldoutReport(question, extra), [rows])


@command(
    "How good is this model? Overall, by class or by group.",
    "N epsilon delta r1 errors class_size",
    PRIOR,
    "side",
    PREDICTIONS,
    Option(
        FILES,
        "--metric",
        "NAME",
        "error, or for each class: fnr (misses), fpr (false alarms), fdr (1 - precision). Repeat "
        "it or use commas.  [default: error]",
        repeats=True,
    ),
    Option(FILES, "--by", "COLUMN", "A statement for each value of this column.", repeats=True),
    READING,
    "fail_above explain",
    BOUNDS,
)
def holdout(params: Params) -> None:
    """Bound a model's true error rate from its errors on a held-out test set.

    Give the counts, or a file with the true labels and a column of predictions for each model. The
    test examples must have played no part in choosing a model; if you took the best of several on
    them, list them all, or give their number as --class-size. The statements of one run hold
    together, with confidence 1 - epsilon.

    \b
    Examples:
      vcbound holdout -N 2000 --errors 130 --side both
      vcbound holdout --predictions examples/digits.csv --label truth --models svm
    """
    output = BoundOutput(params)
    if (path := params.text("predictions")) is not None:
        _from_predictions(params, path, output)
        return
    params.refuse([*PREDICTIONS.split(), "metric", "by", *READING.split()], "needs {predictions}")
    params = params.defaults(**one_rule(params.values))
    run = Run(params.defaults(method=("occam",)).request(), params.grid(lists=False), remarks())
    output.send_bounds(
        HoldoutReport(run.question, input_columns(run.source.given, ["given"])), run.rows()
    )
