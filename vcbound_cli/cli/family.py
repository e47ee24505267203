"""The commands that answer one case: inductive, transductive and relative."""

from __future__ import annotations

from ..api.runs import Run
from ..report.bounds import BoundReport
from ..report.rows import input_columns
from ..solve.ranking import ranked
from .gate import BoundOutput
from .messages import remarks
from .options import CASE, OUTPUT, command
from .params import Params


def answer_one(params: Params, family: str) -> None:
    run = Run(params.defaults(family=family).request(), params.grid(lists=False), remarks())
    report = BoundReport(run.question, input_columns(run.source.given, ["given"]))
    BoundOutput(params).send_bounds(report, (ranked(run.question, rows) for rows in run.rows()))


@command(
    "Bound the error on new data.",
    CASE,
    "method best tune_at k m alpha zeta side no_clip fail_above",
    OUTPUT,
)
def inductive(params: Params) -> None:
    """Bound the true risk: the error rate on new data from the same source.

    A rule from a class of VC dimension h has error rate r1 on N training examples. With probability
    at least 1 - epsilon, its true risk is at most the bound. Each row is one theorem; k, m and
    alpha are constants of its proof, which are optimised unless you fix them.

    \b
    Example:
      vcbound inductive -N 1000 -h 10 -e 0.01 -r 0.2
    """
    answer_one(params, "inductive")


@command(
    "Bound the error on a test set of a given size.",
    CASE,
    "method best tune_at k m level fail_above",
    OUTPUT,
)
def transductive(params: Params) -> None:
    """Bound the error rate on a test set of m = kN more examples.

    A rule from a class of VC dimension h has error rate r1 on N training examples. With probability
    at least 1 - epsilon, its error rate on the test set is at most the bound. Give the size of your
    own test set with -k or --shadow-size; otherwise each row shows the size that suits it best.

    \b
    Example:
      vcbound transductive -N 1000 -h 10 -e 0.01 -r 0.2 -k 4
    """
    answer_one(params, "transductive")


@command(
    "The same by Catoni's relative bound, for large N.",
    CASE,
    "method best tune_at k m level fail_above",
    OUTPUT,
)
def relative(params: Params) -> None:
    """Bound the error rate on a test set of kN examples by Catoni's Theorem 5.4, beside 3.4.

    It pays off when the number of training examples N and their error rate r1 are both large. h is
    the VC dimension, and the bound holds with probability at least 1 - epsilon. For the paper's
    bound on the difference between two rules, see vcbound difference.

    \b
    Example:
      vcbound relative -N 1e6 -h 10 -e 0.01 -r 0.2
    """
    answer_one(params, "relative")
