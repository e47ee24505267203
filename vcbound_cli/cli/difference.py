"""vcbound difference"""

from __future__ import annotations

from ..api.one_case import answer_case
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .params import Params

_COUNTS = _N, _ONLY_A, _ONLY_B = opt.inputs("N only_a only_b")
_FOR_A_CLASS = opt.inputs("h growth class_size rule_class k m disagreement")


@command(
    "Is model A better than model B, and by how much?",
    *_COUNTS,
    *opt.CONFIDENCE,
    opt.SIDE,
    *opt.PREDICTION_FILE,
    *opt.READING,
    *_FOR_A_CLASS,
    opt.METHOD,
    *opt.ONE_CASE_OUTPUT,
    rare=_FOR_A_CLASS,
)
def difference(params: Params) -> None:
    """Bound A's error rate minus B's, from the examples on which only one of them errs.

    \b
    Examples:
      vcbound difference -N 10000 --only-a 200 --only-b 300
      vcbound difference --predictions examples/digits.csv --label truth --models svm,tree
      vcbound difference -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 --disagreement 0.02

    Give the two counts, or a file of predictions: the first model is A, and each other one is B in
    turn. Neither may have seen these examples. For two rules of one class that were trained on
    them, add the class, -k and --disagreement: Catoni's Proposition 5.2 then bounds the difference
    on a test set. --side is both by default, and upper with a class.
    """
    params.set_default(opt.FAMILY, "difference")
    request, output = params.request(), BoundOutput(params)
    if (path := params[opt.PREDICTIONS]) is None:
        params.refuse([*opt.PREDICTION_FILE, *opt.READING], "needs {predictions}")
        params.need(_ONLY_A, "give the examples on which only A errs, or else {predictions}")
        output.send_bounds(answer_case(request, params.grid(lists=False), params.remarks))
        return

    from ..api.scores import answer_difference
    from .reading import prediction_source

    params.refuse(_COUNTS, "does not go with {predictions}, whose rows are counted")
    case, source = params.one_case(), prediction_source(params, path)
    output.send_bounds(answer_difference(request, source, case, params.remarks))
