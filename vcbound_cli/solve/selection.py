"""Structural risk minimisation: the cases are models, which share epsilon and compete."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..errors import FieldError
from ..inputs.sources import Page
from ..rows.results import Results, concatenate
from .sweep import Work, work_through

MAX_MODELS = 10**6


def select(pages: Iterable[Page], work: Work) -> Results | None:
    """Answer all the models and mark the least bound. A bad row still takes its share."""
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
    return rows.noting(
        {"epsilon_share": rows.epsilon / models, **rows.details, "selected": selected}
    )
