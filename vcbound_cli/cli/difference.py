"""vcbound difference"""

from __future__ import annotations

from ..bounds.question import Request
from ..errors import FieldError
from ..evidence.metrics import metric_names
from ..jobs.one_case import answer_case
from ..rows.answer import BoundAnswer
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .option_types import Flag, Names
from .params import Params

_COUNTS = _N, _ONLY_A, _ONLY_B = opt.inputs("N only_a only_b")
_FOR_A_CLASS = opt.inputs("h growth class_size rule_class k m disagreement")
# fmt: off
METRIC = Names(opt.GUARANTEE, "--metric", "NAME", "error or accuracy; on the examples of a class, "
               "fnr or recall; on the others, fpr or specificity.  [default: error]")
ALL_PAIRS = Flag(opt.GUARANTEE, "--all-pairs", "Compare every pair of models and pay for them all, "
                 "so that you may pick the winner afterwards.")
_FOLDS = Names(opt.RARE, "--folds", "A,B", "")
# fmt: on
_FOLDS.hidden = True  # It is taken only to say why it cannot be used.
_FOR_FILES = [*opt.RESULT_FILES, METRIC, opt.BY, ALL_PAIRS, *opt.READING]
_NARROWER = "--method gaffke gives a narrower interval. Its proof is a preprint."


def _from_files(params: Params, request: Request) -> BoundAnswer:
    from ..jobs.difference import answer_difference
    from ..jobs.statements import Asked
    from .reading import make_reading, results_spec

    params.refuse(_COUNTS, "does not go with {predictions}, whose rows are counted")
    asked = Asked(
        metric_names(params[METRIC]),
        case=params.one_case(),
        anytime="anytime" in request.words,
        all_pairs=params[ALL_PAIRS],
    )
    spec = results_spec(params, against_rest=True)
    return answer_difference(request, spec, make_reading(params), asked, params.remarks)


def _from_counts(params: Params, request: Request) -> BoundAnswer:
    params.refuse(_FOR_FILES, "needs {predictions}")
    params.need(_ONLY_A, "give the examples on which only A errs, or else {predictions}")
    return answer_case(request, params.grid(lists=False), params.remarks)


@command(
    "Is model A better than model B, and by how much?",
    *_COUNTS,
    *opt.RESULT_FILES,
    METRIC,
    opt.BY,
    ALL_PAIRS,
    *opt.CONFIDENCE,
    opt.SIDE,
    opt.ANYTIME,
    opt.FAIL_BELOW,
    *opt.READING,
    *_FOR_A_CLASS,
    _FOLDS,
    opt.METHOD,
    *opt.ONE_CASE_OUTPUT,
    rare=_FOR_A_CLASS,
)
def difference(params: Params) -> None:
    """Bound A's error rate minus B's, or the difference of their losses or scores.

    \b
    Examples:
      vcbound difference -N 10000 --only-a 200 --only-b 300
      vcbound difference --predictions examples/digits.csv --label truth \\
          --models svm,tree
      vcbound difference --predictions examples/judged.csv --score large,small \\
          --range 0:10
      vcbound difference -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 \\
          --disagreement 0.02

    Give the examples on which only one of them errs, or files of results: the first model is A,
    and each other one is B in turn. Name A before you see the scores, or else give --all-pairs. No
    model may have seen these examples. For two rules of one class that were trained on them, add
    the class, -k and --disagreement: Catoni's Proposition 5.2 then bounds the difference on a test
    set. --side is both by default, and upper with a class.
    """
    rule = "does not go with difference; give both models to vcbound holdout --folds --side both"
    params.refuse([_FOLDS], rule)
    params.set_default(opt.FAMILY, "difference")
    if params[opt.ANYTIME]:
        params.set_default(opt.METHOD, "anytime")
    request, output = params.request(), BoundOutput(params)
    if params[opt.ANYTIME] and set(request.words) != {"anytime"}:
        raise FieldError("method", ",".join(request.words), "conflicts with {anytime}")
    answer = (_from_files if opt.PREDICTIONS in params else _from_counts)(params, request)
    if not request.methods and answer.question.methods[0].name == "paired":
        answer.hints.append(_NARROWER)
    output.send_bounds(answer)
