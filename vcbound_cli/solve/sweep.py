"""Work through a source of cases, page by page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat

import numpy as np

from ..errors import FieldError, InputError
from ..inputs.quantities import MAX_ROWS
from ..inputs.sources import Batch, Page, Source
from ..numerics.columns import take
from ..rows.results import POST_HOC, Results, merge_by_case

Work = Callable[[Batch], "Results | None"]


def pages_of(source: Source, largest: int) -> Iterator[Page]:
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


def work_through(pages: Iterable[Page], work: Work) -> Iterator[Results]:
    """Yield the rows of each page that has any."""
    written = 0
    for rows in filter(None, (answer_page(page, work) for page in pages)):
        if (written := written + len(rows)) > MAX_ROWS:
            raise InputError(f"a sweep has at most {MAX_ROWS:,} rows")
        yield rows
