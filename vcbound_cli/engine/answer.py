"""Answer a question for a batch of cases."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError
from ..numerics.arrays import Array
from .cases import Cases
from .method import Method
from .question import Question
from .ranking import keep_best
from .rows import (
    STATUSES,
    Rows,
    blank,
    case_columns,
    looseness,
    merge_by_case,
    method_rows,
    take,
)


def _honoured(method: Method, cases: Cases, question: Question) -> tuple[Array, FieldError | None]:
    """The cases that a method can answer, and a reason why it leaves out the others."""
    rows, refusal = np.arange(cases.size), None
    while rows.size:
        try:
            method.check(cases if refusal is None else cases.take(rows), question.side)
            break
        except FieldError as error:
            if question.named:
                raise
            refusal = error
            rows = rows[:0] if error.rows is None else np.delete(rows, error.rows)
    return rows, refusal


def assign(question: Question, cases: Cases) -> list[tuple[Method, Array]]:
    """Each method with the cases that it will answer. Raises if a case is bad input."""
    work, answered, refusals = [], np.zeros(cases.size, bool), []
    for method in question.methods:
        rows, refusal = _honoured(method, cases, question)
        reference = question.target not in (None, method.target)
        if not reference:
            answered[rows] = True
            refusals += [refusal] if refusal else []
        if rows.size and not (reference and question.best):
            try:
                method.check_ranges(cases if refusal is None else cases.take(rows))
            except FieldError as error:
                error.rows = rows[error.rows]
                raise
            work.append((method, rows))
    if not answered.all():
        refusals[0].rows = np.flatnonzero(~answered)
        raise refusals[0]
    return work


def _evaluate(method: Method, cases: Cases, shared: Rows, question: Question) -> Rows:
    if question.side == "both":
        cases = cases.sharing(2)
    if question.side == "lower":
        rows = method_rows(shared, method, blank(float, cases.size), {})
    else:
        (bound, parameters), applies = method.upper(cases, clip=question.clip)
        post_hoc = method.is_post_hoc(cases)
        rows = method_rows(shared, method, bound, parameters, applies=applies, post_hoc=post_hoc)
    if question.side in ("lower", "both"):
        assert method.lower is not None
        rows["lower"] = method.lower(cases)
    if question.side == "lower":
        rows["status"] = STATUSES[np.where(rows["lower"] > 0, 0, 2)]
    return rows


def _all_rows(question: Question, cases: Cases) -> Rows:
    shared, parts = case_columns(cases), []
    for method, rows in assign(question, cases):
        if rows.size == cases.size:
            parts.append(_evaluate(method, cases, shared, question))
        else:
            parts.append(_evaluate(method, cases.take(rows), take(shared, rows), question))
    return merge_by_case(parts)


def answer(question: Question, cases: Cases) -> Rows:
    """A row for each case and method, by case and then in the question's order of methods.

    `merit` ranks the rows as choices must: at the rate named in advance, if there is one.
    """
    rows = _all_rows(question, cases)
    ahead = question.best and "tune_at" in cases.fixed
    rows["merit"] = looseness(_all_rows(question, cases.for_tuning()) if ahead else rows)
    return keep_best(rows, post_hoc=not ahead) if question.best else rows
