"""vcbound difference"""

from __future__ import annotations

from ..api.runs import Run
from ..report.rows import columns
from ..report.scores import DifferenceReport
from .command import command
from .gate import BoundOutput
from .messages import remarks
from .options import (
    BOUNDS,
    PREDICTIONS,
    READING,
)
from .params import Params


@command(
    "Is model A better than model B, and by how much?",
    "N only_a only_b epsilon delta side",
    PREDICTIONS,
    READING,
    "h growth class_size rule_class k m disagreement method fail_above explain",
    BOUNDS,
)
def difference(params: Params) -> None:
    """Bound A's error rate less B's, from the examples on which only one of them errs.

    Give the two counts, or a file of predictions: the first model is A, and each other one is B in
    turn. Neither may have seen these examples. For two rules of one class that were trained on
    them, add the class, -k and --disagreement: Catoni's Proposition 5.2 then bounds the difference
    on a test set. --side is both by default, and upper with a class.

    \b
    Examples:
      vcbound difference -N 10000 --only-a 200 --only-b 300
      vcbound difference --predictions examples/digits.csv --label truth --models svm,tree
      vcbound difference -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 --disagreement 0.02
    """
    request, output = params.defaults(family="difference").request(), BoundOutput(params)
    if (path := params.text("predictions")) is None:
        params.refuse([*PREDICTIONS.split(), *READING.split()], "needs {predictions}")
        params.need("only_a", "give the examples on which only A errs, or else {predictions}")
        run = Run(request, params.grid(lists=False), remarks())
        output.send_bounds(DifferenceReport(run.question), run.rows())
        return
    from ..api.scores import compare_models
    from ..read.prediction_file import read_predictions
    from .reading import THRESHOLD, make_reading, sample_spec

    params.refuse(
        ("N", "only_a", "only_b"), "does not go with {predictions}, whose rows are counted"
    )
    case, spec = params.one_case(), sample_spec(params, path)
    predicted, _ = read_predictions(spec, params.number(THRESHOLD), make_reading(params))
    question, rows = compare_models(request, predicted, case, remarks())
    extra = columns("model_a model_b epsilon_share" if len(rows) > 1 else "model_a model_b")
    output.send_bounds(DifferenceReport(question, extra), [rows])
