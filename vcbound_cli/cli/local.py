"""vcbound local"""

from __future__ import annotations

from ..api.contests import best_candidate, best_rule
from ..inputs.case import DEFAULT_GROWTH, FIELDS, QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, MAX_SAMPLES, count
from ..read.candidate_file import CandidateSpec, read_candidates
from ..read.score_columns import Score
from ..report.bounds import ADAPTIVE, ContestReport
from ..solve.results import Results
from .command import command
from .family import answer_one
from .gate import BoundOutput
from .messages import note
from .options import (
    BOUNDS,
    CASE,
    FILES,
    PREDICTIONS,
    READING,
    Option,
)
from .params import Params
from .reading import make_reading, read_rules

_FOR_NUMBERS = [name for name in FIELDS if name not in ("N", "epsilon", "growth", "rule_class")]
_FOR_SCORES = ("accuracy", "error_rate", "percent", "name", "fold_size")
_NO_SHELL = (
    "h alone cannot localise, so this is the global bound. To go on, state what you know with "
    "--shell RHO:H, or give a file with --candidates, --predictions or --data."
)


def _score(params: Params) -> Score | None:
    if (column := params.text("accuracy")) is not None:
        params.refuse(["error_rate"], "conflicts with {accuracy}; name one column of scores")
    elif (column := params.text("error_rate")) is None:
        params.refuse(["percent"], "needs {accuracy} or {error_rate}")
        return None
    return Score(column, "accuracy" in params, "percent" in params)


def _from_file(params: Params) -> Results:
    params.refuse(_FOR_NUMBERS, "does not go with a file, which gives the rules and their errors")
    epsilon = params.number(QUANTITIES["epsilon"]) or DEFAULT_EPSILON
    if (path := params.text("candidates")) is None:
        params.refuse(("N", "growth"), "does not go with a sample, whose rows are counted")
        return best_rule(params.request(), read_rules(params), epsilon)
    others = {*PREDICTIONS.split(), "data", "rule_class", "test"} - {"ignore", "skip_incomplete"}
    params.refuse(sorted(others), "conflicts with {candidates}")
    N = QUANTITIES["N"].parse(params.need("N", "give the number of examples that were scored"))
    growth, ignore = params.text("growth") or DEFAULT_GROWTH, params.names("ignore")
    spec = CandidateSpec(
        path,
        N,
        epsilon,
        growth,
        _score(params),
        params.text("name"),
        ignore,
        "skip_incomplete" in params,
        params.number(count(1, MAX_SAMPLES, "fold_size")),  # type: ignore[arg-type]
    )
    return best_candidate(
        params.request(), read_candidates(spec, make_reading(params)), epsilon, growth
    )


@command(
    "I tried many models: what does the winner's score prove?",
    CASE,
    "shells base k m alpha zeta tune_at",
    Option(
        FILES,
        "--candidates",
        "FILE",
        "Every model that was scored on the N examples: columns name, errors or r1, and h for a "
        "family of rules, whose errors must be its least. Or the table of a search, with "
        "--accuracy or --error-rate.",
    ),
    Option(
        FILES, "--accuracy", "COLUMN", "The candidates' scores are the accuracies in this column."
    ),
    Option(FILES, "--error-rate", "COLUMN", "Or the error rates in this one."),
    Option(FILES, "--percent", "", "Those scores run from 0 to 100."),
    Option(
        FILES,
        "--fold-size",
        "COUNT",
        "The examples that scored each split, where the splits do not partition the N examples, "
        "as with ShuffleSplit or repeated folds.",
    ),
    Option(FILES, "--name", "COLUMN", "The column that names the candidates."),
    PREDICTIONS,
    "data",
    Option(
        FILES, "--test", "FILE", "Unlabelled rows with the same columns: bound the error on them."
    ),
    READING,
    "method best fail_above explain",
    BOUNDS,
)
def local(params: Params) -> None:
    """Bound the true risk, charging only for the rules that come close to the best.

    Give one of: numbers (N examples, VC dimension h, training error r1) with any --shell; a table
    of scores or a cross-validation (--candidates); each rule's predictions (--predictions); or
    features (--data) with --class thresholds, intervals or stumps. The bound holds with probability
    at least 1 - epsilon if no candidate was chosen after a look at these examples, and none is left
    out.

    \b
    Examples:
      vcbound local -N 1000 -h 10 -e 0.01 -r 0.2 --shell 0.4:3
      vcbound local -N 2000 --candidates examples/runs.csv
      vcbound local -N 1197 --candidates examples/cv_results.csv --accuracy mean_test_score
      vcbound local --data examples/wdbc.csv --label diagnosis --class stumps
    """
    if "candidates" not in params:
        params.refuse(_FOR_SCORES, "needs {candidates}")
    if any(name in params for name in ("candidates", "predictions", "data")):
        output, rows = BoundOutput(params), _from_file(params)
        if _score(params) and not output.style.has_notes:
            note(ADAPTIVE)
        report = ContestReport(rows)
        report.is_first_look = "method" not in params
        output.send_bounds(report, [rows])
        return
    params.refuse(("test", *PREDICTIONS.split()), "needs {data} or {predictions}")
    params.refuse(READING.split(), "needs {candidates}, {data} or {predictions}")
    answer_one(params, "local")
    if "shells" not in params:
        note(_NO_SHELL)
