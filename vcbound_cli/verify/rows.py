"""Check stored rows against their own columns. Nothing that is read is ever run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import repeat

import numpy as np

from ..bounds.question import Request
from ..data.case_file import CaseFile
from ..data.case_page import CasePage
from ..errors import FieldError
from ..inputs.case import QUANTITIES
from ..inputs.sources import Batch, Grid, Page
from ..jobs.runs import Run
from ..problem import make_problem
from ..remarks import Remarks
from ..rows.results import Results
from ..solve.evaluate import baseline
from ..solve.sweep import answer_page
from ..table.reader import Table
from .claims import Claim, claim_columns, claims, schema_of
from .findings import Finding
from .shares import Share, share_of, with_shares_checked

_GAIN_NOISE = 1e-9  # A gain is a ratio of differences, which magnify the noise of floats.
_NEEDS_FILE = "it needs the file that it was computed from; a certificate of it can be checked"


class _Trial(Page):
    """Cases with another value of a rounded input. A value that the method refuses is left out."""

    def reject(self, cases: object, error: FieldError) -> None:
        return


def _batches(page: CasePage, due: dict[int, Claim]) -> Iterator[Batch]:
    """Yield the cases of these claims, each with its claim's method, side, share and k."""
    for batch in page.batches:
        has_size = "k" in batch.inputs or "m" in batch.inputs
        kinds: dict[tuple[str, str, bool], list[int]] = {}
        for i, case in enumerate(batch.cases.tolist()):
            if claim := due.get(case):
                kind = (claim.method.name, claim.side, "k" in claim.numbers and not has_size)
                kinds.setdefault(kind, []).append(i)
        for (method, side, has_own_k), places in kinds.items():
            part = batch.without(np.delete(np.arange(batch.cases.size), places))
            own, inputs = [due[case] for case in part.cases.tolist()], dict(part.inputs)
            if has_own_k:
                inputs["k"] = np.array([_stored_k(page, claim) for claim in own])
            parts = np.array(
                [c.parts or x for c, x in zip(own, np.asarray(part.parts), strict=True)]
            )
            yield Batch(part.cases, inputs, method, side, parts)


def _stored_k(page: CasePage, claim: Claim) -> int:
    """Return the k of one method in a wide table."""
    table, text = page.file.table, f"{claim.numbers['k'].value:.17g}"
    try:
        return int(QUANTITIES["k"].parse(text))
    except FieldError as error:
        raise table.fault(
            claim.line, table.find(f"{claim.method.name}_k"), text, error.rule
        ) from None


def _with_alpha(batch: Batch, due: dict[int, Claim], way: int) -> Batch:
    """Move alpha down (-1) or up (1) as far as its printed digits allow, or leave it free (0)."""
    inputs = {name: values for name, values in batch.inputs.items() if name != "alpha"}
    if way:
        own = (due[case] for case in batch.cases.tolist())
        halves = np.array([claim.inputs["alpha"].half_unit(claim.digits) for claim in own])
        inputs["alpha"] = batch.inputs["alpha"] + way * halves
    return batch._replace(inputs=inputs)


def _hold_at_unrounded_alpha(
    work: Callable[[Batch], Results], page: CasePage, failed: dict[int, Claim]
) -> Iterator[int]:
    """Yield the cases whose claim holds at some alpha that rounds to the stored alpha."""
    due = {case: claim for case, claim in failed.items() if "alpha" in claim.inputs}
    for way in (0, -1, 1):
        batches = [_with_alpha(batch, due, way) for batch in _batches(page, due)]
        if not (rows := answer_page(_Trial(batches, len(due)), work)):
            continue
        for i, case in enumerate(rows.case.tolist()):
            claim = due[case]._replace(shows_tuning=False)  # The row itself has its alpha fixed.
            if way or claim.inputs["alpha"].stands_for(rows.detail("alpha")[i]):
                holds = claim.against(rows, i).outcome == "confirmed"
                if holds or not way:  # An alpha that rounds the tuned one stands for it alone.
                    del due[case]
                if holds:
                    yield case


def _recomputed(run: Run, due: dict[int, Claim], batch: Batch) -> Results:
    """Answer a batch, and note the boldest comparisons with Vapnik that are true of its rows.

    A run gives Vapnik the share of epsilon of a statement, but not that of a method within it.
    """
    rows, problem = run.work(batch), make_problem(batch.inputs)
    if (whole := baseline(problem)) is None or np.isnan(rows.vapnik).all():
        return rows
    parts = np.array([due[case].most_parts for case in batch.cases.tolist()])
    gain = rows.replace(vapnik=baseline(problem.sharing(parts))).gain
    return rows.noting({"vapnik": whole, "gain": gain + _GAIN_NOISE})


def _check(run: Run, page: CasePage, every: dict[int, Claim]) -> dict[int, Finding]:
    """Return a finding for each claim. Both are by the number of their case."""
    found, due = {}, {}
    for case, claim in every.items():
        if claim.needs_file and claim.says_nothing:
            found[case] = claim.finding("confirmed")
        elif claim.needs_file:
            found[case] = claim.finding("unchecked", _NEEDS_FILE)
        else:
            due[case] = claim
    lines = {claim.line for claim in due.values()} | {fault.line for fault in page.block.faults}
    part, work = copy(page), partial(_recomputed, run, due)
    part.batches = list(_batches(page, due))
    part.faults = [fault for fault in page.faults if fault.line in lines]
    if rows := answer_page(part, work):
        rows = stored.completed(rows) if (stored := schema_of(page)) else rows
        found |= {case: due[case].against(rows, i) for i, case in enumerate(rows.case.tolist())}
    failed = {case: claim for case, claim in due.items() if found[case].outcome == "too-bold"}
    for case in list(_hold_at_unrounded_alpha(work, page, failed)):
        found[case] = failed.pop(case).finding("confirmed")
    for case, claim in failed.items():
        if claim.method.family == "local" and not run.request.shells:
            found[case] = claim.finding("unchecked", "rows do not store their shells; give --shell")
    return found


def _each_row(table: Table, request: Request) -> Iterator[tuple[Finding, Share | None]]:
    columns = claim_columns(table)
    for title in ("N", "epsilon"):  # No default may stand in for what a row claimed.
        table.need(title)
    file = CaseFile(
        table, Grid({}), overrides_method=False, note=lambda note: None, is_output=None in columns
    )
    run = Run(request, file, Remarks(), by_row=True)
    for page in file.pages(repeat(1024)):
        found = []
        for name, own in columns.items():
            every = claims(page, name, own)
            checked = _check(run, page, every).items()
            found += [(finding, share_of(page, case, every[case])) for case, finding in checked]
        yield from sorted(found, key=lambda pair: pair[0])


def check_rows(table: Table, request: Request) -> Iterator[Finding]:
    """Yield the findings on stored rows, in their order. A row that cannot be read is bad input."""
    return with_shares_checked(_each_row(table, request))
