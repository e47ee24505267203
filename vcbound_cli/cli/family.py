"""The commands that answer one case: inductive, transductive, relative and holdout."""

from __future__ import annotations

from typing import Any

import click

from ..engine.ranking import ranked
from ..engine.sweep import sweep
from ..tables.columns import COLUMNS, OWN_COLUMN
from .options import CASE, OUTPUT, options
from .output import Output, bound_report
from .params import Params, note_idle, read_grid, read_question

_CHOICE = "method best tune_at"


def answer_one(params: Params, family: str) -> None:
    question, grid = read_question(params, family), read_grid(params, lists=False)
    blocks = sweep(question, grid, params.get("growth"), params.get("rule_class"))
    note_idle(question, grid)
    report = bound_report(question, [COLUMNS[name] for name in OWN_COLUMN if name in grid.axes])
    Output(params).send(report, (ranked(question, rows) for rows in blocks))


@click.command(short_help="Bound the error on new data.")
@options(CASE, _CHOICE, "k m alpha zeta side no_clip fail_above", OUTPUT)
def inductive(**params: Any) -> None:
    """Bound the true risk: the error rate on new data from the same source.

    A rule from a class of VC dimension h has error rate r1 on N training examples. With probability
    at least 1 - epsilon, its true risk is at most the bound. Each row is one theorem; k, m and
    alpha are constants of its proof, which are optimised unless you fix them.

    \b
    Example:
      vcbound inductive -N 1000 -h 10 -e 0.01 -r 0.2
    """
    answer_one(params, "inductive")


@click.command(short_help="Bound the error on a test set of a given size.")
@options(CASE, _CHOICE, "k m level fail_above", OUTPUT)
def transductive(**params: Any) -> None:
    """Bound the error rate on a test set of m = kN more examples.

    A rule from a class of VC dimension h has error rate r1 on N training examples. With probability
    at least 1 - epsilon, its error rate on the test set is at most the bound. Give the size of your
    own test set with -k or --shadow-size; otherwise each row shows the size that suits it best.

    \b
    Example:
      vcbound transductive -N 1000 -h 10 -e 0.01 -r 0.2 -k 4
    """
    answer_one(params, "transductive")


@click.command(short_help="The same by Catoni's relative bound, for large N.")
@options(CASE, _CHOICE, "k m level fail_above", OUTPUT)
def relative(**params: Any) -> None:
    """Bound the error rate on a test set of kN examples by Catoni's Theorem 5.4, beside 3.4.

    It pays off when the number of training examples N and their error rate r1 are both large. h is
    the VC dimension, and the bound holds with probability at least 1 - epsilon.

    \b
    Example:
      vcbound relative -N 1e6 -h 10 -e 0.01 -r 0.2
    """
    answer_one(params, "relative")


@click.command(short_help="Bound the true risk from a held-out score.")
@options("N epsilon r1 errors class_size side fail_above", OUTPUT)
def holdout(**params: Any) -> None:
    """Bound the true risk of a rule from its error rate r1 on N held-out examples.

    The examples must have played no part in choosing the rule. If you took the best of several
    models on them, give their number as --class-size (1 when left out). The bound holds with
    probability at least 1 - epsilon.

    \b
    Example:
      vcbound holdout -N 2000 --errors 130 --side both
    """
    size = "1" if params["class_size"] is None else params["class_size"]
    answer_one(params | {"method": ["occam"], "class_size": size}, "inductive")
