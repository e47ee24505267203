"""vcbound holdout"""

from __future__ import annotations

from ..evidence.metrics import metric_names
from ..jobs.holdout import answer_counts, error_rate
from ..rows.answer import BoundAnswer
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .option_types import Names, Text
from .params import Params

_N, _RATE, _ERRORS = opt.inputs("N r1 errors")
_CHOICE = [*opt.inputs("class_size"), *opt.PRIOR]
# fmt: off
ACCURACY = Text(opt.SEEN, "--accuracy", "RATE", "Observed accuracy, in place of -r: 0.935, 93.5%. "
                "The metric is then accuracy, unless you give --metric error.")
METRIC = Names(
    opt.GUARANTEE, "--metric", "NAME", "error, accuracy, balanced-accuracy or auc; for a class, "
    "recall (sensitivity), specificity, precision, f1, fnr (misses), fpr (false alarms) or fdr "
    "(1 - precision); for numbers, mae, mse or rmse; for probabilities, brier. "
    "Repeat it or use commas.  [default: error]")
# fmt: on
_COUNTS = [_N, _RATE, _ERRORS, ACCURACY]
_FOR_FILES = [*opt.RESULT_FILES, opt.FOLDS, opt.BY, *opt.READING]


def _from_files(params: Params) -> BoundAnswer:
    from ..jobs.holdout import answer_holdout
    from ..jobs.statements import Asked
    from .reading import make_reading, results_spec

    params.refuse(_COUNTS, "does not go with {predictions}, whose rows are counted")
    metrics = metric_names(params[METRIC])
    asked = Asked(metrics, params[opt.SIDE], params.one_case(), params[opt.ANYTIME])
    return answer_holdout(results_spec(params), make_reading(params), asked, params.remarks)


def _from_counts(params: Params) -> BoundAnswer:
    params.refuse(_FOR_FILES, "needs {predictions}")
    if (accuracy := params[ACCURACY]) is not None:
        params.refuse([_RATE, _ERRORS], "conflicts with {accuracy}; give the test's result once")
        params.set_default(_RATE, repr(error_rate(accuracy)))
        params.set_default(METRIC, "accuracy")
    if not any(option in params for option in _CHOICE):
        params.set_default(_CHOICE[0], "1")
    params.set_default(opt.METHOD, "anytime" if params[opt.ANYTIME] else "occam")
    metrics = metric_names(params[METRIC])
    return answer_counts(params.request(), params.grid(lists=False), metrics, params.remarks)


@command(
    "How good is this model? Overall, by class or by group.",
    *_COUNTS,
    *opt.RESULT_FILES,
    opt.FOLDS,
    METRIC,
    opt.BY,
    *opt.CONFIDENCE,
    *_CHOICE,
    opt.SIDE,
    opt.ANYTIME,
    opt.FAIL_BELOW,
    *opt.READING,
    *opt.ONE_CASE_OUTPUT,
    rare=opt.PRIOR,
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
    output = BoundOutput(params)
    output.send_bounds(_from_files(params) if opt.PREDICTIONS in params else _from_counts(params))
