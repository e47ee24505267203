"""Check stored rows against their own columns. Nothing that is read is ever run.

The rows of one run must also share no more than its epsilon. A row does not name its run, so a run
is taken to end wherever the rows allow that it does.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import find_method
from ..bounds.method import TARGETS, Method
from ..bounds.question import Request
from ..data.case_file import CaseFile, CasePage
from ..errors import FieldError, InputError
from ..evidence.base import CellKind, ErrorCount, Evidence
from ..evidence.metrics import METRICS
from ..evidence.test_sets import A_BETTER, B_BETTER, HoldoutScore, MetricScore
from ..inputs.case import QUANTITIES
from ..inputs.sources import Batch, Grid, Page
from ..jobs.runs import Run
from ..numerics.tails import binomial_tail
from ..problem import make_problem
from ..remarks import Remarks
from ..rows.columns import COLUMNS
from ..rows.results import A_PRIORI, NOT_APPLICABLE, OK, POST_HOC, VACUOUS, WEAK, Results
from ..rows.schema import StoredSchema, method_titles
from ..solve.evaluate import baseline
from ..solve.power import chance_to_pass
from ..solve.sweep import answer_page
from ..table.cells import listed
from ..table.files import pages
from ..table.table import Table
from . import TOLERANCE, Finding, Outcome

SIDES: dict[str, CellKind] = {"bound": "up", "lower": "down"}
# The results that a row of any kind may have, each with the way in which it is rounded.
RESULTS: dict[str, CellKind] = {
    "vapnik": "up",
    "gain": "down",
    "floor": "down",
    "r1_bound": "up",
    "power": "down",
}
INPUTS = ["epsilon", "epsilon_share", "alpha"]  # Those whose printed digits matter.
_BOLDNESS = {OK: 2, WEAK: 1, VACUOUS: 0, NOT_APPLICABLE: 0, "": 0}  # Of each status.
_MANTISSA = re.compile(r"[0-9.,]+")
_NOISE = 1e-9  # Of a gain, a power or a sum of shares, which magnify the noise of floats.
_NEEDS_FILE = "it needs the file that it was computed from; a certificate of it can be checked"
_PLANNED = ("true_risk", "true_only_a")  # Without one of these, a `power` is of no stated model.


class Printed(NamedTuple):
    """A stored number, and how many significant digits its cell has."""

    value: float
    digits: int

    def half_unit(self, digits: int = 0) -> float:
        """Return the most that rounding has moved the number, if it kept at least `digits`."""
        place = math.floor(math.log10(abs(self.value))) if self.value else 0
        return 0.5 * 10.0 ** (place + 1 - max(self.digits, digits))

    def stands_for(self, exact: float) -> bool:
        """Return whether a number rounds to this one."""
        half = Printed(exact, self.digits).half_unit() if math.isfinite(exact) else 0
        return abs(exact - self.value) <= half + TOLERANCE * abs(exact)


class Claim:
    """What a row says of one method's bound, and the `finding` on that."""

    def __init__(
        self,
        line: int,
        method: Method,
        evidence: type[Evidence],
        cells: Mapping[str, str],  # All of the row, by the key of their column.
        numbers: dict[str, Printed],  # The limits, the other results, and a wide table's `k`.
        inputs: dict[str, Printed],  # Those of `INPUTS`.
    ) -> None:
        self.line, self.method, self.evidence, self.cells = line, method, evidence, cells
        self.numbers, self.inputs = numbers, inputs
        self.finding = Finding(line, method.name, "unchecked", _NEEDS_FILE)
        self.side = "upper" if "lower" not in numbers else "both" if "bound" in numbers else "lower"
        # The fewest digits that the row can have been printed with, as it drops final zeros.
        self.digits = max(numbers[side].digits for side in SIDES if side in numbers)
        self.competes = cells.get("selected") in ("0", "1")  # It is one of several models.
        # The fewest and the most parts of epsilon that the printed digits of its share allow.
        self.fewest_parts = self.most_parts = 1.0
        self.has_share = inputs.keys() >= {"epsilon", "epsilon_share"}
        if self.has_share:
            epsilon, share = inputs["epsilon"].value, inputs["epsilon_share"]
            fewest = epsilon / (share.value + share.half_unit(self.digits))
            whole = max(round(epsilon / share.value), 1)  # Its column may have been rounded later.
            if share.stands_for(epsilon / whole):
                fewest = min(fewest, whole)
            self.fewest_parts = max(fewest, 1)
            self.most_parts = max(epsilon / (share.value - share.half_unit()), 1)

    def judge(self, outcome: Outcome, reason: str = "") -> None:
        self.finding = Finding(self.line, self.method.name, outcome, reason)

    def word(self, title: str) -> str:
        """Return a cell in lower case. In a wide table, which has no method, all are the user's."""
        return self.cells.get(title, "").lower() if "method" in self.cells else ""

    def says_nothing(self) -> bool:
        """Whether the row is true whatever its inputs are. In a metric's own units it never is."""
        idle = {"bound": 1, "vapnik": 1, "gain": 0, "lower": TARGETS[self.method.target].least}
        is_open = all(idle.get(name) == number.value for name, number in self.numbers.items())
        return is_open and not (self.evidence.results or self._left_over())

    def _left_over(self) -> list[str]:
        """Return the titles of the cells that look like claims, and that no check reaches."""
        is_claim = {
            "at_least": any(map(str.isdigit, self.word("at_least"))),
            "at_most": any(map(str.isdigit, self.word("at_most"))),
            "verdict": self.word("verdict") in (A_BETTER, B_BETTER),
            "status": self.word("status") not in _BOLDNESS,
            "choice": self.word("choice") not in (A_PRIORI, POST_HOC, ""),
        }
        return [t for t, claims in is_claim.items() if claims and t not in self.evidence.results]

    def _too_bold(self, rows: Results, i: int, is_trial: bool) -> Iterator[tuple[str, str, str]]:
        """Yield the title, the stored value and the due value of each cell that claims too much."""
        kinds: Mapping[str, CellKind] = {"k": "exact", **SIDES, **RESULTS, **self.evidence.results}
        for name in (name for name in kinds if name in self.numbers):
            stored = self.numbers[name]
            due = float((getattr(rows, name) if name in SIDES else rows.detail(name))[i])
            if kinds[name] in ("up", "down"):
                margin = stored.value - due if kinds[name] == "up" else due - stored.value
                holds = margin >= -TOLERANCE * abs(due)
            else:
                holds = stored.stands_for(due)
            if not holds:
                given = "none" if math.isnan(due) else f"{due:.13g}"
                yield name, repr(stored.value).removesuffix(".0"), given
        verdicts = self.evidence.verdicts
        words = {name: rows.detail(name, object)[i] for name in verdicts}
        words["target"] = rows.target[i]
        if self.word("origin") == "published":  # Rows of 0.3.0 say so of a preprint too.
            words["origin"] = "derived" if self.method.derived else "published"
        if _BOLDNESS.get(self.word("status"), 0) > _BOLDNESS[rows.status[i]]:
            words["status"] = rows.status[i]
        shows_tuning = self.cells.keys() >= {*self.method.parameters} and not is_trial
        if self.word("choice") == A_PRIORI and shows_tuning:
            words["choice"] = rows.choice[i]
        for name, word in words.items():
            if self.word(name) not in ("", word, verdicts.get(name)):
                yield name, repr(self.word(name)), repr(word)

    def compare(self, rows: Results, i: int, *, is_trial: bool = False) -> None:
        """Judge the claim by row i of the recomputed rows. A trial at another alpha only clears."""
        if bold := next(self._too_bold(rows, i, is_trial), None):
            if not is_trial:
                self.judge("too-bold", "its {} is {}, and its columns give {}".format(*bold))
        elif titles := self._left_over():
            self.judge("unchecked", f"its {titles[0]} cannot be worked out from its other columns")
        else:
            self.judge("confirmed")


def _printed(page: CasePage, place: int) -> list[Printed | None]:
    """Return the numbers of a column, with None for a blank cell."""
    cells, numbers = page.table[place].texts(), list[Printed | None]()
    for cell, value in zip(cells, page.table.numerals.reals(cells).tolist(), strict=True):
        mantissa = _MANTISSA.search(cell)
        digits = len(re.sub("[.,]", "", mantissa[0]).lstrip("0")) if mantissa else 17
        numbers.append(Printed(value, max(digits, 1)) if cell.strip() else None)
    return numbers


def _read_claims(
    page: CasePage, evidence: type[Evidence], name: str | None, places: Mapping[str, int]
) -> dict[int, Claim]:
    """Return a page's claims, by the number of their case. `places` are the columns of numbers.

    In a wide table they are the claims of the method with this `name`.
    """
    table, found = page.table, {}
    printed = {title: _printed(page, place) for title, place in places.items()}
    for i, row in enumerate(zip(*(column.texts() for column in table), strict=True)):
        if all(row[place].strip() == table.header[place] for place in places.values()):
            continue  # The header of another run, as `cat` leaves it.
        numbers = {title: x for title in places if (x := printed[title][i])}
        # The page has a fault for each input that is out of range.
        given = ((t, numbers.pop(t)) for t in INPUTS if t in numbers)
        inputs = {title: x for title, x in given if 1e-307 < x.value < math.inf}
        if "floor" in numbers and not 0 < numbers["floor"].value < 1:
            del numbers["floor"]  # The user's own column, such as a storey.
        if garbled := [title for title, x in numbers.items() if not math.isfinite(x.value)]:
            raise table[places[garbled[0]]].fault(i, "is not a number")
        if not numbers.keys() & SIDES:
            if name is None:
                raise table[next(iter(places.values()))].fault(i, "is blank")
            continue
        cells = dict(zip(table.keys, map(str.strip, row), strict=True))
        try:
            method = find_method(name or cells["method"]).form_for(evidence)
        except FieldError as error:
            raise page.blame(page.start + i, error) from None
        found[page.start + i] = Claim(int(table.lines[i]), method, evidence, cells, numbers, inputs)
    return found


def _statement(claim: Claim) -> tuple[str, ...]:
    """Return the cells that tell a run's rows apart, or none if the row is a claim by itself."""
    if claim.has_share and (claim.competes or claim.evidence.headings):
        of_test_sets = ["model group class metric", "model_a model_b"]  # holdout and difference.
        for titles in ["h capacity"] if claim.competes else of_test_sets:
            if claim.cells.keys() >= {*titles.split()}:
                return tuple(claim.cells[title] for title in titles.split())
    return ()


def _runs(claims: Iterable[Claim]) -> Iterator[list[Claim]]:
    """Split the claims into stretches of adjacent rows that may be one run. Some are empty."""
    run: dict[tuple[str, ...], Claim] = {}  # By statement.
    sizes: dict[str | None, str] = {}  # Of each group's test set.
    expected = None  # The line that would continue the run, and what all its rows have in common.
    for claim in claims:
        if not (statement := _statement(claim)):
            yield from (list(run.values()), [claim])
            run, expected = {}, None
            continue
        cells, (epsilon, share) = claim.cells, (claim.inputs[t].value for t in INPUTS[:2])
        common = epsilon if claim.competes else (epsilon, share, claim.side, cells.get("capacity"))
        # Within a class, N can differ from model to model.
        group, N = (None, "") if cells.get("class") else (cells.get("group", ""), cells["n"])
        if (claim.line, common) != expected or statement in run or sizes.get(group, N) != N:
            yield list(run.values())
            run, sizes = {}, {}
        run[statement], sizes[group], expected = claim, N, (claim.line + 1, common)
    yield list(run.values())


def _judged(run: list[Claim]) -> list[Finding]:
    """Return the findings on some adjacent rows, too bold if they claim too much together."""
    findings = [claim.finding for claim in run]
    if (total := sum(1 / claim.most_parts for claim in run)) <= 1 + _NOISE:
        return findings
    if not run[0].competes:
        parts = round(run[0].inputs["epsilon"].value / run[0].inputs["epsilon_share"].value)
        runs = len(run) // parts if parts > 1 and len(run) % parts == 0 else 1
    elif not (runs := sum(claim.cells["selected"] == "1" for claim in run)):
        return findings  # No row claims to have won.
    rows = f"the shares of rows {findings[0].row} to {findings[-1].row}"
    if total <= runs * (1 + _NOISE):
        remark = f"{rows} are those of {runs} runs, and do not hold together at epsilon"
        return [findings[0]._replace(reason=findings[0].reason or remark), *findings[1:]]
    remedy = "if they are separate runs, put a blank line or a header between them"
    reason = f"{rows} add up to more than their epsilon; {remedy}"
    return [x if x.outcome == "too-bold" else Finding(*x[:2], "too-bold", reason) for x in findings]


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
            parts = np.array([claim.fewest_parts for claim in own])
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
        parts = np.array([claim.most_parts for claim in own])
        gain = rows.replace(vapnik=baseline(problem.sharing(parts))).gain
        results = {"vapnik": whole, "gain": gain + _NOISE}
    if any("floor" in claim.numbers for claim in own):
        from ..bounds.floors import floor

        results["floor"] = floor(problem)
    if any("power" in claim.numbers for claim in own):
        powers = [_power(claim, rows.take(slice(i, i + 1))) for i, claim in enumerate(own)]
        results["power"] = np.array(powers) + _NOISE
    return rows.noting(results)


def _retry_alpha(work: Callable[[Batch], Results], page: CasePage, due: dict[int, Claim]) -> None:
    """Clear the claims that are not too bold at some alpha that rounds to the stored alpha."""
    for way in (0, -1, 1):  # Tuned afresh; then as low, and as high, as its printed digits allow.
        batches = []
        for batch in _batches(page, due):
            inputs, own = dict(batch.inputs), [due[case] for case in batch.cases.tolist()]
            halves = np.array([claim.inputs["alpha"].half_unit(claim.digits) for claim in own])
            moved = {"alpha": inputs.pop("alpha") + way * halves}
            batches.append(batch._replace(inputs=inputs | moved if way else inputs))
        if not (rows := answer_page(_Trial(batches, len(due)), work)):
            continue
        for i, case in enumerate(rows.case.tolist()):
            claim, before = due[case], due[case].finding
            if way or claim.inputs["alpha"].stands_for(rows.detail("alpha")[i]):
                claim.compare(rows, i, is_trial=True)
                if claim.finding != before or not way:  # The tuned alpha stands for itself.
                    del due[case]


def _check(run: Run, page: CasePage, stored: StoredSchema | None, every: dict[int, Claim]) -> None:
    """Judge each claim of a page. They go by the number of their case."""
    due = {}
    for case, claim in every.items():
        if claim.method.evidence.given_by and not claim.evidence.needs_file:
            due[case] = claim
        elif claim.says_nothing():
            claim.judge("confirmed")
    lines = {claim.line for claim in due.values()} | {fault.line for fault in page.table.faults}
    part, work = copy(page), partial(_recomputed, run, due)
    part.batches = list(_batches(page, due))
    part.faults = {line: fault for line, fault in page.faults.items() if line in lines}
    if rows := answer_page(part, work):
        rows = stored.completed(rows) if stored else rows
        for i, case in enumerate(rows.case.tolist()):
            due[case].compare(rows, i)
    failed = {case: claim for case, claim in due.items() if claim.finding.outcome == "too-bold"}
    for claim in failed.values():
        if claim.method.family == "local" and not run.request.shells:
            claim.judge("unchecked", "rows do not store their shells; give --shell")
    _retry_alpha(work, page, {case: x for case, x in failed.items() if "alpha" in x.inputs})


def _each_claim(file: CaseFile, request: Request) -> Iterator[Claim]:
    run, limits = Run(request, file, Remarks(), by_row=True), _limit_columns(file.table)
    has_claims = False
    for page in file.pages(repeat(1024)):
        stored, titles = _schema(page), ["floor"]  # The numbers that go with every claim of a row.
        evidence, found = stored.evidence if stored else ErrorCount, list[Claim]()
        if stored:
            titles = [title for title in RESULTS if title in {*stored.results, "floor"}] + INPUTS
            titles += [title for title, kind in evidence.results.items() if kind != "word"]
            if any(title in page.table.keys for title in _PLANNED):
                titles += ["power", *_PLANNED, "true_only_b", "goal"]
        for name, places in limits.items():
            every = _read_claims(page, evidence, name, places | _places(page.table, titles))
            _check(run, page, stored, every)
            found += every.values()
        has_claims |= bool(found)
        yield from sorted(found, key=lambda claim: claim.finding)
    if not has_claims:
        raise InputError(f"{file.table.name}: holds no bounds: every cell of a method is blank")


def check_rows(table: Table, request: Request, told: Remarks) -> Iterator[Finding]:
    """Yield the findings on stored rows, in their order. A row that cannot be read is bad input."""
    if {"best_rank", "worst_rank"} <= {*table.keys}:
        lines = (line for page in pages(table, repeat(1024)) for line in page.lines.tolist())
        return (Finding(line, "rank", "unchecked", _NEEDS_FILE) for line in lines)
    is_long = None in _limit_columns(table)
    for title in ("N", "epsilon"):  # No default may stand in for what a row claimed.
        table.need(title)
    file = CaseFile(table, Grid({}), overrides_method=False, is_output=is_long)
    if own := [title for title in file.passed if title not in {*COLUMNS, *file.passed_inputs}]:
        told.note(f"{table.name}: vcbound does not work out {listed(own)}, so that is not checked")
    return chain.from_iterable(map(_judged, _runs(_each_claim(file, request))))
