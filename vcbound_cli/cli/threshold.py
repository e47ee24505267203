"""vcbound threshold"""

from __future__ import annotations

from ..jobs.threshold import Goal, answer_threshold
from ..report.thresholds import ThresholdReport
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .option_types import Names, Text
from .params import Params
from .reading import make_reading, results_spec

# fmt: off
METRIC = Names(opt.GOAL, "--metric", "NAME", "The rate to guarantee: recall (sensitivity), "
               "specificity or precision; or fnr (misses), fpr (false alarms) or fdr.")
TARGET = Text(opt.GOAL, "--target", "RATE", "The least recall, specificity or precision, or the "
              "most fnr, fpr or fdr. Fix it before you see the scores.")
MODELS = Names(opt.FILES, "--models --features --score features", "A,B",
               "The columns of scores, high for the positive label.  [default: all the others]")
RANGE = Text(opt.FILES, "--range score_range", "LO:HI", "For precision and fdr, the range within "
             "which thresholds are tried. Do not read it off the data.  [default: 0:1]")
CLUSTER = Text(opt.RARE, "--cluster", "COLUMN", "")
# fmt: on
CLUSTER.hidden = True  # It is taken only to say why it cannot be used.
_CHOICE = [*opt.inputs("class_size"), *opt.PRIOR]


@command(
    "At which score should it raise the alarm?",
    METRIC,
    TARGET,
    *(opt.PREDICTIONS, opt.TRUTH, opt.LABEL, MODELS, opt.POSITIVE, RANGE),
    *(opt.COUNT, opt.NAME, opt.ID, opt.MISSING, CLUSTER),
    *(opt.EXACT_LABELS, opt.IGNORE, opt.SKIP_INCOMPLETE),
    *opt.DOUBTS,
    opt.BY,
    *opt.CONFIDENCE,
    *_CHOICE,
    *opt.READING,
    *opt.FIGURE,
    *opt.BOUND_OUTPUT,
    rare=_CHOICE,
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
    output = BoundOutput(params)
    rule = "is not supported, as the proofs need independent examples; keep one row of each cluster"
    params.refuse([CLUSTER], rule + ", drawn at random")
    params.need(opt.PREDICTIONS, "give a file with the true labels and the scores")
    params.need(opt.LABEL, "name the column of true labels")
    target = params.need(TARGET, "give the goal for {metric}, such as 0.95")
    answer = answer_threshold(
        results_spec(params),
        make_reading(params),
        Goal.parse(params[METRIC], target, params[RANGE]),
        {name: value for name, value in params.one_case().items() if name != TARGET.name},
        params.remarks,
        on_miss=lambda reason: output.fail(reason, 1),
    )
    if output.figure:
        answer.add_curves()
    output.send_bounds(answer, ThresholdReport(answer))
