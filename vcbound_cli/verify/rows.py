"""Check stored rows against their own columns. Nothing that is read is ever run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import repeat

import numpy as np

from ..bounds.question import Request
from ..data.case_file import CaseFile, CasePage
from ..errors import FieldError, InputError
from ..evidence.base import ErrorCount
from ..evidence.holdout import HoldoutScore, MetricScore
from ..evidence.metrics import METRICS
from ..inputs.case import QUANTITIES
from ..inputs.sources import Batch, Grid, Page
from ..jobs.runs import Run
from ..numerics.tails import binomial_tail
from ..problem import make_problem
from ..remarks import Remarks
from ..rows.columns import COLUMNS
from ..rows.results import Results
from ..rows.schema import StoredSchema
from ..rows.wide import method_titles
from ..solve.evaluate import baseline
from ..solve.power import chance_to_pass
from ..solve.sweep import answer_page
from ..table.cells import listed
from ..table.files import pages
from ..table.table import Table
from . import Finding
from .claims import INPUTS, RESULTS, SIDES, Claim, claims, with_shares_checked

_NOISE = 1e-9  # Of a gain or a power, whose formulas magnify the noise of floats.
_NEEDS_FILE = "it needs the file that it was computed from; a certificate of it can be checked"
_PLANNED = ("true_risk", "true_only_a")  # Without one of these, a `power` is of no stated model.


class _Trial(Page):
    """Cases with another value of a rounded input. A value that the method refuses is left out."""

    def reject(self, cases: object, error: FieldError) -> None:
        return


def _places(table: Table, titles: list[str]) -> dict[str, int]:
    return {title: column.place for title in titles if (column := table.find(title)) is not None}


def _limit_columns(table: Table) -> dict[str | None, dict[str, int]]:
    """Return the columns of each claim's limits: by method in a wide table, and else under None."""
    if (long := _places(table, list(SIDES))) and table.find("method") is not None:
        return {None: long}
    wide: dict[str | None, dict[str, int]] = {}
    for title, place in _places(table, list(method_titles())).items():
        name, part = method_titles()[title]
        wide.setdefault(name, {})[part] = place
    if not (wide := {name: own for name, own in wide.items() if own.keys() & SIDES}):
        rule = "holds no bounds: it needs the columns 'method' and 'bound'"
        raise InputError(f"{table.name}: {rule}")
    return wide


def _schema(page: CasePage) -> StoredSchema | None:
    """Return the rows' schema. A metric's limit counts even if its fellow columns were deleted."""
    stored, keys = page.file.stored, {*page.table.keys}
    is_plain = stored is not None and stored.evidence in (ErrorCount, HoldoutScore)
    if is_plain and "metric" in keys and keys & {*MetricScore.limits}:
        metrics = METRICS.keys() & page.table.need("metric").distinct()
        if any(METRICS[name].more_is_better for name in metrics):
            return StoredSchema(MetricScore, keys)
    return stored


def _number_columns(table: Table, stored: StoredSchema | None) -> dict[str, int]:
    """Return the columns of numbers that go with every claim of a row."""
    if stored is None:
        return _places(table, ["floor"])
    titles = [title for title in RESULTS if title in {*stored.results, "floor"}]
    titles += [title for title, kind in stored.evidence.results.items() if kind != "word"]
    if any(title in table.keys for title in _PLANNED):
        titles += ["power", *_PLANNED, "true_only_b", "goal"]
    return _places(table, [*titles, *INPUTS])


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
            parts = np.array([claim.parts[0] if claim.parts else 1 for claim in own])
            yield Batch(part.cases, inputs, method, side, parts)


def _stored_k(page: CasePage, claim: Claim) -> int:
    """Return the k of one method in a wide table."""
    text, column = f"{claim.numbers['k'].value:.17g}", page.table.need(f"{claim.method.name}_k")
    try:
        return int(QUANTITIES["k"].parse(text))
    except FieldError as error:
        raise page.table.fault(claim.line, column.place, text, error.rule) from None


def _power(claim: Claim, row: Results) -> float:
    """Return the chance that a planned test is passed, by the true rates that its row names."""
    given = {name: x.value for name, x in claim.numbers.items()}
    N, risk = int(row.N[0]), given.get("true_risk", math.nan)
    if 0 < risk < 1 and isinstance(errors := row.problem(0).evidence, ErrorCount):
        return float(np.exp(binomial_tail(errors.down, errors.N, risk, 1 - risk)[0])[0])
    a, b, goal = (given.get(name, math.nan) for name in ("true_only_a", "true_only_b", "goal"))
    if min(a, b) >= 0 and a + b <= 1 and abs(goal) < 1:
        nats = math.log((2 if claim.side == "both" else 1) / row.epsilon[0])
        return float(chance_to_pass(N, a, b, goal, nats))
    return 1.0 if risk == 0 else math.nan


def _recomputed(run: Run, due: dict[int, Claim], batch: Batch) -> Results:
    """Answer a batch, and note the boldest value that each other result of its rows may have."""
    rows, problem = run.work(batch), make_problem(batch.inputs)
    own, results = [due[case] for case in batch.cases.tolist()], {}
    if (whole := baseline(problem)) is not None and not np.isnan(rows.vapnik).all():
        # A run gives Vapnik the share of epsilon of a statement, but not that of a method in it.
        parts = np.array([claim.parts[1] if claim.parts else 1 for claim in own])
        gain = rows.replace(vapnik=baseline(problem.sharing(parts))).gain
        results = {"vapnik": whole, "gain": gain + _NOISE}
    if any("floor" in claim.numbers for claim in own):
        from ..bounds.floors import floor

        results["floor"] = floor(problem)
    if any("power" in claim.numbers for claim in own):
        powers = [_power(claim, rows.take(slice(i, i + 1))) for i, claim in enumerate(own)]
        results["power"] = np.array(powers) + _NOISE
    return rows.noting(results)


def _with_alpha(batch: Batch, due: dict[int, Claim], way: int) -> Batch:
    """Move alpha down (-1) or up (1) as far as its printed digits allow, or leave it free (0)."""
    inputs = {name: values for name, values in batch.inputs.items() if name != "alpha"}
    if way:
        own = (due[case] for case in batch.cases.tolist())
        halves = np.array([claim.inputs["alpha"].half_unit(claim.digits) for claim in own])
        inputs["alpha"] = batch.inputs["alpha"] + way * halves
    return batch._replace(inputs=inputs)


def _at_unrounded_alpha(
    work: Callable[[Batch], Results], page: CasePage, failed: dict[int, Claim]
) -> Iterator[tuple[int, Finding]]:
    """Yield the cases that are not too bold at some alpha that rounds to the stored alpha."""
    due = {case: claim for case, claim in failed.items() if "alpha" in claim.inputs}
    for way in (0, -1, 1):
        batches = [_with_alpha(batch, due, way) for batch in _batches(page, due)]
        if not (rows := answer_page(_Trial(batches, len(due)), work)):
            continue
        for i, case in enumerate(rows.case.tolist()):
            claim = due[case]._replace(shows_tuning=False)  # The row itself has its alpha fixed.
            if way or claim.inputs["alpha"].stands_for(rows.detail("alpha")[i]):
                finding = claim.against(rows, i)
                if finding.outcome != "too-bold":
                    yield case, finding
                if finding.outcome != "too-bold" or not way:  # The tuned alpha stands for itself.
                    del due[case]


def _check(run: Run, page: CasePage, every: dict[int, Claim]) -> dict[int, Finding]:
    """Return a finding for each claim. Both are by the number of their case."""
    found, due = {}, {}
    for case, claim in every.items():
        if not claim.needs_file:
            due[case] = claim
        elif claim.says_nothing:
            found[case] = claim.finding("confirmed")
        else:
            found[case] = claim.finding("unchecked", _NEEDS_FILE)
    lines = {claim.line for claim in due.values()} | {fault.line for fault in page.table.faults}
    part, work = copy(page), partial(_recomputed, run, due)
    part.batches = list(_batches(page, due))
    part.faults = {line: fault for line, fault in page.faults.items() if line in lines}
    if rows := answer_page(part, work):
        rows = stored.completed(rows) if (stored := _schema(page)) else rows
        found |= {case: due[case].against(rows, i) for i, case in enumerate(rows.case.tolist())}
    failed = {case: claim for case, claim in due.items() if found[case].outcome == "too-bold"}
    for case, claim in failed.items():
        if claim.method.family == "local" and not run.request.shells:
            found[case] = claim.finding("unchecked", "rows do not store their shells; give --shell")
    return found | dict(_at_unrounded_alpha(work, page, failed))


def _each_claim(file: CaseFile, request: Request) -> Iterator[tuple[Finding, Claim]]:
    run, limits = Run(request, file, Remarks(), by_row=True), _limit_columns(file.table)
    for page in file.pages(repeat(1024)):
        found, stored = [], _schema(page)
        evidence = stored.evidence if stored else ErrorCount
        for name, places in limits.items():
            every = claims(page, evidence, name, places | _number_columns(page.table, stored))
            found += [(x, every[case]) for case, x in _check(run, page, every).items()]
        yield from sorted(found, key=lambda pair: pair[0])


def check_rows(table: Table, request: Request, note: Callable[[str], None]) -> Iterator[Finding]:
    """Yield the findings on stored rows, in their order. A row that cannot be read is bad input."""
    if {"best_rank", "worst_rank"} <= {*table.keys}:
        lines = (line for page in pages(table, repeat(1024)) for line in page.lines.tolist())
        return (Finding(line, "rank", "unchecked", _NEEDS_FILE) for line in lines)
    is_long = None in _limit_columns(table)
    for title in ("N", "epsilon"):  # No default may stand in for what a row claimed.
        table.need(title)
    file = CaseFile(table, Grid({}), overrides_method=False, is_output=is_long)
    if own := [title for title in file.passed if title not in {*COLUMNS, *file.passed_inputs}]:
        note(f"{table.name}: vcbound does not work out {listed(own)}, so that is not checked")
    return with_shares_checked(_each_claim(file, request))
