"""vcbound local"""

from __future__ import annotations

from ..data.candidates import CandidateSpec, Score, read_candidates
from ..inputs.case import DEFAULT_GROWTH, QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, MAX_SAMPLES, count
from ..jobs.local import Winner, best_candidate, best_rule
from . import options as opt
from .command import Params, command
from .family import answer_one
from .options import Flag, InputFile, Number, Text
from .output import BoundOutput
from .reading import make_reading, read_rules

# fmt: off
CANDIDATES = InputFile(
    opt.FILES, "--candidates", "Every model that was scored on the N examples: columns name, "
    "errors or r1, and h for a family of rules, whose errors must be its least. Or the table of a "
    "search, with --accuracy or --error-rate.")
ACCURACY = Text(opt.FILES, "--accuracy", "COLUMN",
                "The candidates' scores are the accuracies in this column.")
ERROR_RATE = Text(opt.FILES, "--error-rate", "COLUMN", "Or the error rates in this one.")
PERCENT = Flag(opt.FILES, "--percent", "Those scores run from 0 to 100.")
FRACTIONAL = Flag(opt.FILES, "--fractional", "Each score is a mean of numbers from 0 to 1, such as "
                  "partial credit, and not a share of right answers.")
FOLD_SIZE = Number(
    opt.FILES, "--fold-size", "COUNT", "The examples in the smallest fold, where the scores are "
    "means over folds, or the splits do not partition the N examples.", count(1, MAX_SAMPLES))
NAME = Text(opt.FILES, "--name", "COLUMN", "The column that names the candidates.")
# fmt: on

_FOR_SCORES: opt.Group = [ACCURACY, ERROR_RATE, PERCENT, FRACTIONAL, FOLD_SIZE, NAME]
_FOR_SHELLS = opt.inputs("shells base k m alpha zeta tune_at")
_FOR_NUMBERS = [*opt.inputs("h class_size r1 errors"), *_FOR_SHELLS]
_NO_SHELL = (
    "h alone cannot localise, so this is the global bound. To go on, state what you know with "
    "--shell RHO:H, or give a file with --candidates, --predictions or --data."
)


def _from_candidates(params: Params, path: str, epsilon: float) -> Winner:
    shared = (opt.IGNORE, opt.SKIP_INCOMPLETE, *opt.DOUBTS)
    others = [option for option in opt.PREDICTION_FILE if option not in shared]
    params.refuse([*others, opt.DATA, opt.CLASS, opt.TEST], "conflicts with {candidates}")
    N = QUANTITIES["N"].parse(params.need(opt.N, "give the number of examples that were scored"))
    if (column := params[ACCURACY]) is not None:
        params.refuse([ERROR_RATE], "conflicts with {accuracy}; name one column of scores")
    elif (column := params[ERROR_RATE]) is None:
        params.refuse([PERCENT], "needs {accuracy} or {error_rate}")
    spec = CandidateSpec(
        path=path,
        N=N,
        epsilon=epsilon,
        growth=params[opt.GROWTH] or DEFAULT_GROWTH,
        score=None if column is None else Score(column, ACCURACY in params, params[PERCENT]),
        name=params[NAME],
        ignore=params[opt.IGNORE],
        skip_incomplete=params[opt.SKIP_INCOMPLETE],
        fold_size=params[FOLD_SIZE],
        fractional=params[FRACTIONAL],
    )
    return best_candidate(read_candidates(spec, make_reading(params)), epsilon, spec.growth)


@command(
    "I tried many models: what does the winner's score prove?",
    [*opt.CASE, *_FOR_SHELLS],
    [CANDIDATES, *_FOR_SCORES, *opt.PREDICTION_FILE, opt.DATA, opt.TEST, *opt.READING],
    [*opt.WHICH_METHODS, *opt.ONE_CASE_OUTPUT],
    common="-N --candidates --accuracy --error-rate --name --fold-size --predictions --data "
    "--label --despite -e --fail-above --format",
)
def local(params: Params) -> None:
    """Bound the true risk of the best of many models or rules, paying for having picked it.

    \b
    Examples:
      vcbound local -N 2000 --candidates examples/runs.csv
      vcbound local -N 1197 --candidates examples/cv_results.csv \\
        --accuracy mean_test_score
      vcbound local --data examples/wdbc.csv --label diagnosis --class stumps
      vcbound local -N 1000 -h 10 -e 0.01 -r 0.2 --shell 0.4:3

    Give one of: a table of scores or a cross-validation (--candidates), with the number N of all
    the examples; each rule's predictions (--predictions); features (--data) with --class
    thresholds, intervals or stumps; or N, a VC dimension h and a training error r1, with any
    --shell. The bound holds with probability at least 1 - epsilon if no candidate was chosen after
    a look at these examples, and none is left out.
    """
    if CANDIDATES not in params:
        params.refuse(_FOR_SCORES, "needs {candidates}")
    if not any(option in params for option in (CANDIDATES, opt.PREDICTIONS, opt.DATA)):
        params.refuse([opt.TEST, *opt.PREDICTION_FILE], "needs {data} or {predictions}")
        params.refuse(opt.READING, "needs {candidates}, {data} or {predictions}")
        answer_one(params, "local")
        if opt.SHELLS not in params:
            params.remarks.note(_NO_SHELL)
        return
    output, typed = BoundOutput(params), params[opt.EPSILON]
    params.refuse(_FOR_NUMBERS, "does not go with a file, which gives the rules and their errors")
    epsilon = DEFAULT_EPSILON if typed is None else QUANTITIES["epsilon"].parse(typed)
    if (path := params[CANDIDATES]) is not None:
        winner = _from_candidates(params, path, epsilon)
    else:
        params.refuse([opt.N, opt.GROWTH], "does not go with a sample, whose rows are counted")
        winner = best_rule(read_rules(params), epsilon)
    output.send_bounds(winner.answer(params.request(), params.remarks))
