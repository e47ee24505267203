"""Work through a source of cases, page by page, or let its cases compete as models."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat

import numpy as np

from ..errors import FieldError, InputError
from ..inputs.quantities import MAX_ROWS
from ..inputs.sources import Batch, Page, Source
from ..numerics.columns import take
from ..rows.results import POST_HOC, Results, concatenate, merge_by_case

MAX_MODELS = 10**6
Work = Callable[[Batch], "Results | None"]


def pages(source: Source, largest: int) -> Iterator[Page]:
    """Yield the pages of a source, none much larger than `largest`."""
    return source.pages(chain([source.first_page(largest)], repeat(largest)))


def _answer(page: Page, batch: Batch, work: Work) -> Results | None:
    """Return the rows of a batch, leaving out the cases that the page rejects as bad input."""
    while batch.cases.size:
        try:
            rows = work(batch)
        except FieldError as error:
            wrong = np.arange(batch.cases.size) if error.rows is None else error.rows
            page.reject(batch.cases[wrong], error)
            batch = batch.without(wrong)
        else:
            if not rows:
                return None
            return rows.replace(given=take(batch.inputs, rows.case), case=batch.cases[rows.case])
    return None


def answer_page(page: Page, work: Work) -> Results | None:
    """Return the rows of a page, in the order of its cases."""
    parts = [rows for batch in page.batches if (rows := _answer(page, batch, work))]
    page.close()
    if not parts:
        return None
    rows = merge_by_case(parts)
    rows.passed = page.passed(rows.case)
    rows.choice[page.was_post_hoc(rows.case)] = POST_HOC
    return rows.emptied(page.had_no_examples(rows.case))


def work_through(some_pages: Iterable[Page], work: Work) -> Iterator[Results]:
    """Yield the rows of each page that has any."""
    written = 0
    for rows in filter(None, (answer_page(page, work) for page in some_pages)):
        if (written := written + len(rows)) > MAX_ROWS:
            raise InputError(f"a sweep has at most {MAX_ROWS:,} rows")
        yield rows


def select(pages: Iterable[Page], work: Work) -> Results | None:
    """Let the cases share epsilon, and mark the least bound. A bad row still takes its share."""
    held, models = [], 0
    for page in pages:
        held.append(page)
        if (models := models + page.size) > MAX_MODELS:
            raise FieldError("select", None, f"compares at most {MAX_MODELS:,} models")
    parts = list(work_through(held, lambda b: work(b._replace(parts=np.maximum(b.parts, models)))))
    if not parts:
        return None
    rows = concatenate(parts)
    for row in np.flatnonzero(rows.epsilon != rows.epsilon[0])[:1]:
        page = next(p for p in held if any(rows.case[row] in batch.cases for batch in p.batches))
        rule = "differs from the first row's; competing models share one epsilon"
        raise page.blame(rows.case[row], FieldError("epsilon", rows.epsilon[row], rule))
    if len(set(rows.target)) > 1:
        raise FieldError("select", None, "cannot compare a risk with a test error")
    if np.isnan(rows.bound).any():
        raise FieldError("select", None, "compares upper bounds, and a row has only a lower one")
    selected = np.zeros(len(rows), np.int64)
    selected[np.argmin(rows.bound)] = rows.bound.min() < 1
    share = rows.epsilon / models
    return rows.noting({"epsilon_share": share, **rows.details, "selected": selected})
