"""The commands about models on a test set: holdout, difference, rank and threshold.

The code for files is imported only when there is a file, so that an answer from counts comes soon.
"""

from __future__ import annotations

from ..bounds.question import Request
from ..evidence.metrics import metric_names
from ..jobs.counts import answer_test_score, difference_request, versus_case, with_methods
from ..jobs.runs import answer_case
from ..rows.answer import BoundAnswer
from . import options as opt
from .command import Params, command
from .options import Flag, Names, Text
from .output import BoundOutput

_N, _RATE, _ERRORS, _ONLY_A, _ONLY_B = opt.inputs("N r1 errors only_a only_b")
_CHOICE: opt.Group = [*opt.inputs("class_size"), *opt.PRIOR]
_FOR_A_CLASS = opt.inputs("h growth class_size rule_class k m disagreement")
# fmt: off
_ACCURACY = Text(opt.SEEN, "--accuracy", "RATE", "Observed accuracy, in place of -r: 0.935, 93.5%.")
_METRIC = Names(
    opt.GUARANTEE, "--metric", "NAME", "error, accuracy, balanced-accuracy or auc; for a class, "
    "recall (sensitivity), specificity, precision, f1, fnr, fpr or fdr; for numbers, mae, mse or "
    "rmse; for probabilities, brier. Takes a list.  [default: error; accuracy with --accuracy]")
_PAIRED_METRIC = Names(
    opt.GUARANTEE, "--metric", "NAME", "error or accuracy; on the examples of a class, fnr or "
    "recall; on the others, fpr or specificity; for numbers, mae, mse or brier.  [default: error]")
_ALL_PAIRS = Flag(opt.GUARANTEE, "--all-pairs", "Compare every pair of models and pay for them "
                  "all, so that you may pick the winner afterwards.")
_VERSUS = Text(opt.SEEN, "--versus", "ERRORS/N", "B's errors on a test set of its own: 32/80. "
               "-N and --errors are then A's.")
_UNPAIRED = Flag(opt.FILES, "--unpaired", "Each model was scored on different examples.")
_GOAL_METRIC = Names(opt.GOAL, "--metric", "NAME", "The rate to guarantee: recall (sensitivity), "
                     "specificity or precision; or fnr (misses), fpr (false alarms) or fdr.")
_TARGET = Text(opt.GOAL, "--target", "RATE", "The least recall, specificity or precision, or the "
               "most fnr, fpr or fdr. Fix it before you see the scores.")
_SCORES = Names(opt.FILES, "--models --features --score features", "A,B",
                "The columns of scores, high for the positive label.  [default: all the others]")
_RANGE = Text(opt.FILES, "--range score_range", "LO:HI", "For precision and fdr, the range within "
              "which thresholds are tried. Do not read it off the data.  [default: 0:1]")
# fmt: on
# These are taken only to say why they cannot be used.
_NO_FOLDS, _NO_CLUSTER = Names(opt.ROW, "--folds", "", ""), Text(opt.ROW, "--cluster", "", "")
_NO_FOLDS.hidden = _NO_CLUSTER.hidden = True
_SCORE_COUNTS = [_N, _RATE, _ERRORS, _ACCURACY]
_PAIR_COUNTS = [*_SCORE_COUNTS, _ONLY_A, _ONLY_B, _VERSUS]
_FILES = [*opt.RESULT_FILES, opt.BY, *opt.READING]
_PAIR_FILES = [*_FILES, _UNPAIRED, _PAIRED_METRIC, _ALL_PAIRS]
_GUARANTEE: opt.Group = [*opt.CONFIDENCE, opt.SIDE, opt.ANYTIME, opt.FAIL_BELOW]
_ARE_COUNTED = "does not go with {predictions}, whose rows are counted"


@command(
    "How good is this model? Overall, by class or by group.",
    [*_SCORE_COUNTS, *_FILES, opt.FOLDS],
    [_METRIC, *_CHOICE, *_GUARANTEE, *opt.ONE_CASE_OUTPUT],
    common="-N --errors --predictions --label --models --correct --metric --by --cluster --where "
    "--despite -e --side --fail-above --format",
)
def holdout(params: Params) -> None:
    """Bound a model's true error rate, or another metric, from its results on a test set.

    \b
    Examples:
      vcbound holdout -N 2000 --errors 130 --side both
      vcbound holdout --predictions examples/digits.csv --label truth --models svm
      vcbound holdout -N 2000 --accuracy 93.5% --anytime --fail-below 0.9
      vcbound holdout --predictions examples/digits.csv --label truth --models svm \\
          --metric f1
      vcbound holdout --predictions examples/judged.csv --score large --range 0:10

    Give the counts, or a file with a row for each example: the true labels and each model's
    predictions, or else what each model scored (--correct, --loss, --score). The test examples must
    have played no part in choosing a model; if you took the best of several on them, list them all,
    or give their number as --class-size. The statements of one run hold together, with confidence
    1 - epsilon.
    """
    output, metrics, case = BoundOutput(params), metric_names(params[_METRIC]), params.one_case()
    if opt.PREDICTIONS in params:
        from ..jobs.holdout import answer_holdout
        from ..jobs.statements import Asked
        from .reading import unread_results

        params.refuse(_SCORE_COUNTS, _ARE_COUNTED)
        asked = Asked(metrics, params[opt.SIDE], case, params[opt.ANYTIME])
        answer = answer_holdout(unread_results(params), asked, params.remarks)
    else:
        params.refuse([*_FILES, opt.FOLDS], "needs {predictions}")
        params.set_default(opt.METHOD, "anytime" if params[opt.ANYTIME] else "occam")
        request = params.request()
        answer = answer_test_score(request, case, params[_ACCURACY], metrics, params.remarks)
    output.send_bounds(answer)


def _compare_files(params: Params, request: Request) -> BoundAnswer:
    from ..jobs.difference import compare_paired, compare_unpaired
    from ..jobs.statements import Asked
    from .reading import unread_results

    params.refuse(_PAIR_COUNTS, _ARE_COUNTED)
    asked = Asked(
        metric_names(params[_PAIRED_METRIC]),
        case=params.one_case(),
        anytime="anytime" in request.words,
        all_pairs=params[_ALL_PAIRS],
        has_gate=opt.FAIL_ABOVE in params or opt.FAIL_BELOW in params,
    )
    compare = compare_unpaired if params[_UNPAIRED] else compare_paired
    return compare(request, unread_results(params), asked, params.remarks)


def _compare_counts(params: Params, request: Request) -> BoundAnswer:
    params.refuse(_PAIR_FILES, "needs {predictions}")
    case = params.one_case()
    if (versus := params[_VERSUS]) is None:
        rule = "needs {versus}, B's result on a test set of its own"
        params.refuse([_ERRORS, _RATE, _ACCURACY], rule)
        params.need(_ONLY_A, "give the examples on which only A errs, or else {predictions}")
    else:
        params.refuse([_ONLY_A, _ONLY_B, *_FOR_A_CLASS], "does not go with {versus}")
        case = versus_case(case, params[_ACCURACY], versus)
    return answer_case(with_methods(request, case), case, params.remarks)


@command(
    "Is model A better than model B, and by how much?",
    [*_PAIR_COUNTS, *_PAIR_FILES, _NO_FOLDS, *_FOR_A_CLASS],
    [*_GUARANTEE, opt.METHOD, *opt.ONE_CASE_OUTPUT],
    common="-N --only-a --only-b --versus --predictions --label --models --correct --name --id "
    "--unpaired --cluster --despite -e --side --fail-above --format",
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
    params.refuse([_NO_FOLDS], rule)
    request, output = difference_request(params.request(), params[opt.ANYTIME]), BoundOutput(params)
    compare = _compare_files if opt.PREDICTIONS in params else _compare_counts
    output.send_bounds(compare(params, request))


@command(
    "Which of many models could be the best?",
    [*_FILES, _PAIRED_METRIC, *opt.CONFIDENCE, opt.PLOT, *opt.BOUND_OUTPUT],
    common="--predictions --label --models --correct --score --loss --range --name --id --ignore "
    "--cluster --where --despite -e --plot --format",
)
def rank(params: Params) -> None:
    """Give each model the best and the worst rank that it could truly have.

    \b
    Examples:
      vcbound rank --predictions examples/digits.csv --label truth --ignore ink
      vcbound rank --predictions examples/judged.csv --score large,medium,small \\
          --range 0:10 --plot ranks.svg

    Give every model that was scored on these examples; none may have been trained or tuned on them.
    All the ranges hold together, with confidence 1 - epsilon. It takes up to 1,000 models, or 200
    with losses, scores or clusters.
    """
    from ..jobs.rank import answer_rank
    from ..jobs.statements import Asked
    from .reading import unread_results

    output = BoundOutput(params)
    params.need(opt.PREDICTIONS, "give a file with each model's result on each example")
    asked = Asked(metric_names(params[_PAIRED_METRIC]), case=params.one_case())
    output.send_bounds(answer_rank(unread_results(params), asked, params.remarks))


@command(
    "At which score should it raise the alarm?",
    [_GOAL_METRIC, _TARGET, opt.PREDICTIONS, opt.TRUTH, opt.LABEL, _SCORES, opt.POSITIVE, _RANGE],
    [opt.COUNT, opt.NAME, opt.ID, opt.MISSING, _NO_CLUSTER, *opt.DOUBTS],
    [opt.EXACT_LABELS, opt.IGNORE, opt.SKIP_INCOMPLETE, *opt.READING],
    [opt.BY, *opt.CONFIDENCE, *_CHOICE, *opt.FIGURE, *opt.BOUND_OUTPUT],
    common="--metric --target --predictions --label --models --positive --by --where --despite -e "
    "--plot --format",
)
def threshold(params: Params) -> None:
    """Choose a threshold on a test set, so that one rate is guaranteed to meet a target.

    \b
    Examples:
      vcbound threshold --predictions examples/scores.csv --label truth \\
        --metric recall --target 0.95
      vcbound threshold --predictions examples/scores.csv --label truth \\
        --metric precision --target 0.8 --format value

    The positive label is predicted from the threshold upward. The guarantee pays for choosing the
    threshold on these examples, which must have played no part in training. Several models or
    groups share epsilon. If no threshold is proven, the exit status is 1.
    """
    from ..jobs.threshold import Goal, answer_threshold
    from .reading import unread_results

    output = BoundOutput(params)
    rule = "is not supported, as the proofs need independent examples; keep one row of each cluster"
    params.refuse([_NO_CLUSTER], rule + ", drawn at random")
    params.need(opt.PREDICTIONS, "give a file with the true labels and the scores")
    params.need(opt.LABEL, "name the column of true labels")
    target = params.need(_TARGET, "give the goal for {metric}, such as 0.95")
    data, goal = unread_results(params), Goal.parse(params[_GOAL_METRIC], target, params[_RANGE])
    case = {name: value for name, value in params.one_case().items() if name != _TARGET.name}
    output.send_bounds(answer_threshold(data, goal, case, params.remarks, output.fail))
