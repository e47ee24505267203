"""Answer a question for one problem."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bounds.method import TARGETS, Method, UnsuitedError, Upper
from ..bounds.question import Question, joins
from ..bounds.textbook import VAPNIK
from ..bounds.tuning import shadow_of_size
from ..errors import FieldError
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..problem import Problem
from ..rows.results import (
    A_PRIORI,
    NOT_APPLICABLE,
    OK,
    POST_HOC,
    VACUOUS,
    WEAK,
    Results,
    keep_best,
    merge_by_case,
)
from .tightest import Work, bounds_to_compare, part_of
from .workers import ALONE, Workers

_STATUSES = np.array([OK, WEAK, VACUOUS, NOT_APPLICABLE], object)


def _accepted_cases(
    method: Method, problem: Problem, question: Question
) -> tuple[Array, FieldError | None]:
    """Return the cases that a method answers, and a reason why it leaves out the others."""
    rows, refusal = np.arange(len(problem)), None
    while rows.size:
        try:
            method.check(problem if refusal is None else problem.take(rows), question.side)
            break
        except FieldError as error:
            at_fault = np.arange(rows.size) if error.rows is None else error.rows
            if not isinstance(error, UnsuitedError):
                error.rows = rows[at_fault]
                raise
            if question.named:
                raise
            refusal = error.with_traceback(None)  # Its frames would keep the whole page alive.
            rows = np.delete(rows, at_fault)
    if rows.size and method.name in question.optional_methods:
        rows = rows[joins(method.name, problem)[rows]]
    return rows, refusal


def assign(question: Question, problem: Problem) -> list[tuple[Method, Array]]:
    """Return each method with the cases that it will answer. Raise if a case is bad input."""
    work, answered, refusals = [], np.zeros(len(problem), bool), []
    for method in question.methods:
        is_reference = question.target not in (None, method.target)
        if is_reference and question.picks_one:
            continue
        rows, refusal = _accepted_cases(method, problem, question)
        if not is_reference:
            answered[rows] = True
            refusals += [refusal] if refusal else []
        if rows.size:
            work.append((method, rows))
    if not answered.all():
        refusals[0].rows = np.flatnonzero(~answered)
        raise refusals[0]
    return work


def baseline(problem: Problem) -> Array | None:
    """Return Vapnik's bound for the cases that it answers, or None if it answers no case."""
    answers = np.broadcast_to(VAPNIK.can_take(problem.complexity), problem.N.shape)
    if not (isinstance(problem.evidence, VAPNIK.evidence) and answers.any()):
        return None
    return np.where(answers, VAPNIK.upper(problem)[0].bound, np.nan)


def _method_rows(
    method: Method, problem: Problem, shared: Results, side: str | None, upper: Upper | None
) -> Results:
    """Return one method's rows, given its `upper` bound unless only the lower side is wanted."""
    bound = lower = blank(float, len(problem))
    if side in ("lower", "both"):
        assert method.lower is not None
        lower = method.lower(problem)
    if upper:
        (bound, parameters), applies = upper
        status = np.where(applies, (bound > 0.5).astype(np.intp) + (bound >= 1), 3)
    else:
        parameters = shadow_of_size(problem, problem.fixed["m"]) if method.shadow else {}
        status = np.where(lower > TARGETS[method.target].least, 0, 2)
    rows = shared.answered(method, bound, lower, _STATUSES[status])
    if upper:
        rows.choice[np.broadcast_to(method.is_post_hoc(problem), bound.shape)] = POST_HOC
    observed = problem.evidence.to_row(bound, lower)
    return rows.noting({**problem.complexity.details(), **parameters, **observed})


def _all_rows(
    question: Question, work: Work, problem: Problem, vapnik: Array | None, workers: Workers
) -> Results:
    """Return the rows of each method, on the cases that the `work` gives it."""
    shared, side = Results(problem, vapnik), question.side
    problem = problem.sharing(2) if side == "both" else problem
    tasks = [(method, part_of(problem, cases)) for method, cases in work]
    uppers: Sequence[Upper | None] = [None] * len(work)
    if question.best and not question.claim and side in (None, "upper"):
        uppers = bounds_to_compare(work, problem, workers, clip=question.clip)
    elif side != "lower":
        uppers = workers.uppers(tasks, question.clip)
    parts = []
    for (method, part), (_, cases), upper in zip(tasks, work, uppers, strict=True):
        own = shared if cases.size == len(problem) else shared.take(cases)
        parts.append(_method_rows(method, part, own, side, upper))
    return merge_by_case(parts)


def _claim_rows(question: Question, problem: Problem, workers: Workers) -> Results:
    from .claim import Choice

    work, vapnik, parts = assign(question, problem), baseline(problem), []
    for target in dict.fromkeys(method.target for method, _ in work):
        choice = Choice(question, problem, [entry for entry in work if entry[0].target == target])
        for method, cases, own, details in choice.contenders(workers):
            his = None if vapnik is None else vapnik[cases]
            rows = _all_rows(question, [(method, np.arange(cases.size))], own, his, workers)
            parts.append(rows.replace(case=cases).noting(details))
    rows = keep_best(merge_by_case(parts), post_hoc=False)
    rows.choice[:] = A_PRIORI
    return rows


def evaluate(question: Question, problem: Problem, workers: Workers = ALONE) -> Results:
    """Return a row for each case and method, by case and then in the question's order.

    With `best` or `claim`, there is one row for each case and target.
    """
    if question.claim:
        return _claim_rows(question, problem, workers)
    work = assign(question, problem)
    rows = _all_rows(question, work, problem, baseline(problem), workers)
    if not question.best:
        return rows
    if "tune_at" not in problem.fixed:
        return keep_best(rows)
    # The pick is made at the rate named in advance. It still follows the data through a
    # complexity that depends on them.
    rows.cost = _all_rows(question, work, problem.for_tuning(), None, workers).cost
    follows_data = problem.complexity.has("kl") | problem.complexity.has("conditional")
    return keep_best(rows, post_hoc=np.broadcast_to(follows_data, problem.N.shape)[rows.case])
