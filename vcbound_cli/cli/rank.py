"""vcbound rank"""

from __future__ import annotations

from ..evidence.metrics import metric_names
from . import options as opt
from .bound_output import BoundOutput
from .command import command
from .difference import METRIC
from .params import Params


@command(
    "Which of many models could be the best?",
    *opt.RESULT_FILES,
    METRIC,
    opt.BY,
    *opt.CONFIDENCE,
    *opt.READING,
    opt.PLOT,
    *opt.BOUND_OUTPUT,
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
    from ..data.result_files import read_results
    from ..jobs.difference import check_comparison
    from ..jobs.rank import rank_models
    from ..jobs.statements import Asked
    from ..report.ranks import RankReport
    from .reading import make_reading, results_spec

    output = BoundOutput(params)
    params.need(opt.PREDICTIONS, "give a file with each model's result on each example")
    asked = Asked(metric_names(params[METRIC]), case=params.one_case())
    spec = results_spec(params, against_rest=True)
    check_comparison(asked, spec.scoring, spec.divisions())
    answer = rank_models(read_results(spec, make_reading(params)), asked, params.remarks)
    output.send_bounds(answer, RankReport(answer))
