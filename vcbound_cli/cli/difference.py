"""vcbound difference"""

from __future__ import annotations

from ..bounds.question import Request
from ..errors import FieldError
from ..evidence.metrics import metric_names
from ..inputs.quantities import Axis
from ..inputs.sources import Arrays, Grid
from ..jobs.difference_case import versus_case, with_methods
from ..jobs.one_case import answer_case
from ..rows.answer import BoundAnswer
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .option_types import Flag, Names, Text
from .params import Params

_N, _ONLY_A, _ONLY_B, _ERRORS, _RATE = opt.inputs("N only_a only_b errors r1")
_FOR_A_CLASS = opt.inputs("h growth class_size rule_class k m disagreement")
# fmt: off
METRIC = Names(opt.GUARANTEE, "--metric", "NAME", "error or accuracy; on the examples of a class, "
               "fnr or recall; on the others, fpr or specificity. For predicted numbers, "
               "mae, mse or brier.  [default: error]")
_ALL_PAIRS = Flag(opt.GUARANTEE, "--all-pairs", "Compare every pair of models and pay for them "
                  "all, so that you may pick the winner afterwards.")
_ACCURACY = Text(opt.SEEN, "--accuracy", "RATE", "A's accuracy, in place of -r.")
_VERSUS = Text(opt.SEEN, "--versus", "ERRORS/N", "B's errors on a test set of its own: 32/80. "
               "-N and --errors are then A's.")
_UNPAIRED = Flag(opt.FILES, "--unpaired", "Each model was scored on different examples.")
_FOLDS = Names(opt.RARE, "--folds", "A,B", "")
# fmt: on
_FOLDS.hidden = True  # It is taken only to say why it cannot be used.
_RESULT_OF_A = [_ERRORS, _RATE, _ACCURACY]
_COUNTS = [_N, _ONLY_A, _ONLY_B, _VERSUS, *_RESULT_OF_A]
_FOR_FILES = [*opt.RESULT_FILES, _UNPAIRED, METRIC, opt.BY, _ALL_PAIRS, *opt.READING]


def _from_files(params: Params, request: Request) -> BoundAnswer:
    from ..data.result_files import read_results, read_separate_results
    from ..jobs.difference import check_comparison, compare_models, compare_unpaired
    from ..jobs.statements import Asked
    from .reading import make_reading, results_spec

    params.refuse(_COUNTS, "does not go with {predictions}, whose rows are counted")
    asked = Asked(
        metric_names(params[METRIC]),
        case=params.one_case(),
        anytime="anytime" in request.words,
        all_pairs=params[_ALL_PAIRS],
    )
    spec = results_spec(params, against_rest=True)
    check_comparison(asked, spec.scoring, spec.divisions())
    has_gate = opt.FAIL_ABOVE in params or opt.FAIL_BELOW in params
    reading, remarks = make_reading(params), params.remarks
    if params[_UNPAIRED]:
        test_sets = read_separate_results(spec, reading)
        return compare_unpaired(request, test_sets, spec.scoring, asked, remarks, has_gate=has_gate)
    return compare_models(request, read_results(spec, reading), asked, remarks, has_gate=has_gate)


def _from_counts(params: Params, request: Request) -> BoundAnswer:
    params.refuse(_FOR_FILES, "needs {predictions}")
    if (versus := params[_VERSUS]) is None:
        params.refuse(_RESULT_OF_A, "needs {versus}, B's result on a test set of its own")
        params.need(_ONLY_A, "give the examples on which only A errs, or else {predictions}")
        case = params.one_case()
    else:
        params.refuse([_ONLY_A, _ONLY_B, *_FOR_A_CLASS], "does not go with {versus}")
        case = versus_case(params.one_case(), params[_ACCURACY], versus)
    grid = Grid({name: Axis.of(values) for name, values in Arrays(case).flat.items()})
    return answer_case(with_methods(request, case), grid, params.remarks)


@command(
    "Is model A better than model B, and by how much?",
    *_COUNTS,
    *opt.RESULT_FILES,
    _UNPAIRED,
    METRIC,
    opt.BY,
    _ALL_PAIRS,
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
      vcbound difference -N 70 --errors 14 --versus 32/80

    The first model named is A, and each other one is B in turn. Name A before you see the scores,
    or else see vcbound rank. No model may have seen these examples; for two rules that were trained
    on them, Catoni's 5.2 takes their class, -k and --disagreement. --side is both by default.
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
    output.send_bounds(answer)
