"""vcbound local"""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from ..capacity import DEFAULT_GROWTH
from ..engine.cases import PARAMETERS
from ..engine.catalogue import find_method
from ..engine.local import candidate_rows, sample_rows
from ..engine.question import Question, named_methods
from ..engine.ranking import keep_best
from ..engine.rows import Rows, take
from ..errors import FieldError
from ..notation.quantities import DEFAULT_EPSILON, QUANTITIES
from ..tables.candidate_file import read_candidates
from ..tables.columns import columns
from .family import answer_one
from .messages import note
from .options import CASE, OUTPUT, file_option, options
from .output import Output, bound_report
from .params import Params, is_given, refuse
from .reading import READING_OPTIONS, make_reading, reading_options
from .samples import SAMPLE_OPTIONS, read_rules, sample_options

_FOR_NUMBERS = ("h", "r1", "errors", "class_size", *PARAMETERS, "tune_at", "shells", "base")
_NO_SHELL = (
    "h alone cannot localise, so this is the global bound. To go on, state what you know with "
    "--shell RHO:H, or give a file with --candidates, --predictions or --data."
)


def _chosen(rows: Rows, params: Params) -> Rows:
    methods, everything = named_methods(params["method"])
    if methods and not everything:
        shown = rows["method"].tolist()
        names = dict.fromkeys(method.name for method in methods)
        for name in names:
            if name not in shown:
                raise FieldError("method", name, f"this input gives only {', '.join(shown)}")
        rows = take(rows, np.array([shown.index(name) for name in names]))
    return keep_best(rows) if params["best"] else rows


def _from_file(params: Params) -> Rows:
    refuse(params, _FOR_NUMBERS, "does not go with a file, which gives the rules and their errors")
    epsilon = DEFAULT_EPSILON
    if params["epsilon"] is not None:
        epsilon = QUANTITIES["epsilon"].parse(params["epsilon"])
    if params["candidates"] is None:
        refuse(params, ("N", "growth"), "does not go with a sample, whose rows are counted")
        return sample_rows(read_rules(params), epsilon)
    others = ("predictions", "data", "rule_class", "test", *SAMPLE_OPTIONS)
    refuse(params, others, "conflicts with {candidates}")
    if params["N"] is None:
        raise FieldError("N", None, "missing; give the number of examples that were scored")
    N = QUANTITIES["N"].parse(params["N"])
    growth = params["growth"] or DEFAULT_GROWTH
    candidates = read_candidates(params["candidates"], N, epsilon, growth, make_reading(params))
    return candidate_rows(N, epsilon, candidates, growth)


@click.command(short_help="Bound the risk of the best of many rules.")
@options(CASE, "shells base k m alpha zeta tune_at")
@file_option(
    "--candidates",
    help="Every model that was scored on the N examples: columns name, errors or r1, and h for a "
    "family of rules, whose errors must be its least.",
)
@sample_options
@file_option("--test", help="Unlabelled rows with the same columns: bound the error on them.")
@reading_options
@options("method best fail_above", OUTPUT)
def local(**params: Any) -> None:
    """Bound the true risk, charging only for the rules that come close to the best.

    Give one of: numbers (N examples, VC dimension h, training error r1) with any --shell; a table
    of scores (--candidates); each rule's predictions (--predictions); or features (--data) with
    --class thresholds, intervals or stumps. The bound holds with probability at least 1 - epsilon
    if no candidate was chosen after a look at these examples, and none is left out.

    \b
    Examples:
      vcbound local -N 1000 -h 10 -e 0.01 -r 0.2 --shell 0.4:3
      vcbound local -N 2000 --candidates examples/runs.csv
      vcbound local --data examples/wdbc.csv --label diagnosis --class stumps
    """
    if not any(is_given(params, name) for name in ("candidates", "predictions", "data")):
        refuse(params, ("test", *SAMPLE_OPTIONS), "needs {data} or {predictions}")
        refuse(params, READING_OPTIONS, "needs {candidates}, {data} or {predictions}")
        answer_one(params, "local")
        if not params["shells"]:
            note(_NO_SHELL)
        return
    output = Output(params)
    rows = _chosen(_from_file(params), params)
    question = Question(tuple(map(find_method, rows["method"])), True, rows["target"][0])
    output.send(bound_report(question, columns("rule,competitors")), [rows])
