"""What each stored row claims, whether a recomputed row bears it out, and how rows share epsilon.

A row does not name its run, and a file may hold several runs, or a part of each. So a run is taken
to end wherever the rows allow that it does.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from ..bounds.catalogue import find_method
from ..bounds.method import TARGETS, Method
from ..data.case_file import CasePage
from ..errors import FieldError
from ..evidence.base import CellKind, Evidence
from ..evidence.pair import A_BETTER, B_BETTER
from ..rows.results import A_PRIORI, NOT_APPLICABLE, OK, POST_HOC, VACUOUS, WEAK, Results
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
INPUTS = ["epsilon", "alpha", "epsilon_share"]  # Those whose printed digits matter.
_BOLDNESS = {OK: 2, WEAK: 1, VACUOUS: 0, NOT_APPLICABLE: 0, "": 0}  # Of each status.
_MANTISSA = re.compile(r"[0-9.,]+")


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


class Claim(NamedTuple):
    """What a row says of one method's bound."""

    line: int
    method: Method
    evidence: type[Evidence]
    cells: Mapping[str, str]  # All of the row, by the key of their column.
    numbers: dict[str, Printed]  # The limits, the other results, and a wide table's `k`.
    inputs: dict[str, Printed]  # `epsilon`, and the rounded inputs `epsilon_share` and `alpha`.
    shows_tuning: bool  # The table has a column for each parameter that the method tunes on r1.

    def finding(self, outcome: Outcome, reason: str = "") -> Finding:
        return Finding(self.line, self.method.name, outcome, reason)

    def word(self, title: str) -> str:
        """Return a cell in lower case. In a wide table, which has no method, all are the user's."""
        return self.cells.get(title, "").lower() if "method" in self.cells else ""

    @property
    def side(self) -> str:
        if "lower" not in self.numbers:
            return "upper"
        return "both" if "bound" in self.numbers else "lower"

    @property
    def digits(self) -> int:
        """The fewest digits that the row can have been printed with, as it drops final zeros."""
        return max(self.numbers[side].digits for side in SIDES if side in self.numbers)

    @property
    def needs_file(self) -> bool:
        """Whether the row holds too little of its evidence to be computed again."""
        return self.evidence.needs_file or not self.method.evidence.given_by

    @property
    def says_nothing(self) -> bool:
        """Whether the row is true whatever its inputs are. In a metric's own units it never is."""
        idle = {"bound": 1, "vapnik": 1, "gain": 0, "lower": TARGETS[self.method.target].least}
        is_open = all(idle.get(name) == number.value for name, number in self.numbers.items())
        return is_open and not (self.evidence.results or self._left_over())

    @property
    def parts(self) -> tuple[float, float] | None:
        """The fewest and the most parts of epsilon that the printed digits of its share allow."""
        if not self.inputs.keys() >= {"epsilon", "epsilon_share"}:
            return None
        epsilon, share = self.inputs["epsilon"].value, self.inputs["epsilon_share"]
        fewest = epsilon / (share.value + share.half_unit(self.digits))
        whole = max(round(epsilon / share.value), 1)  # Its column may have been rounded later.
        if share.stands_for(epsilon / whole):
            fewest = min(fewest, whole)
        return max(fewest, 1), max(epsilon / (share.value - share.half_unit()), 1)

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

    def _bold_numbers(self, rows: Results, i: int) -> Iterator[tuple[str, str, str]]:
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

    def _bold_words(self, rows: Results, i: int) -> Iterator[tuple[str, str, str]]:
        verdicts = self.evidence.verdicts
        due = {name: rows.detail(name, object)[i] for name in verdicts} | {"target": rows.target[i]}
        if self.word("origin") == "published":
            due["origin"] = "derived" if self.method.derived else "published"
        if _BOLDNESS.get(self.word("status"), 0) > _BOLDNESS[rows.status[i]]:
            due["status"] = rows.status[i]
        if self.word("choice") == A_PRIORI and self.shows_tuning:
            due["choice"] = rows.choice[i]
        for name, word in due.items():
            if self.word(name) not in ("", word, verdicts.get(name)):
                yield name, repr(self.word(name)), repr(word)

    def against(self, rows: Results, i: int) -> Finding:
        """Compare the claim with row i of the recomputed rows."""
        if bold := next(chain(self._bold_numbers(rows, i), self._bold_words(rows, i)), None):
            return self.finding("too-bold", "its {} is {}, and its columns give {}".format(*bold))
        if left_over := self._left_over():
            reason = f"its {left_over[0]} cannot be worked out from its other columns"
            return self.finding("unchecked", reason)
        return self.finding("confirmed")


def _printed(page: CasePage, place: int) -> list[Printed | None]:
    """Return the numbers of a column, with None for a blank cell."""
    cells, numbers = page.table[place].texts(), list[Printed | None]()
    for cell, value in zip(cells, page.table.numerals.reals(cells).tolist(), strict=True):
        mantissa = _MANTISSA.search(cell)
        digits = len(re.sub("[.,]", "", mantissa[0]).lstrip("0")) if mantissa else 17
        numbers.append(Printed(value, max(digits, 1)) if cell.strip() else None)
    return numbers


def claims(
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
        line, shows_tuning = int(table.lines[i]), cells.keys() >= {*method.parameters}
        found[page.start + i] = Claim(line, method, evidence, cells, numbers, inputs, shows_tuning)
    return found


_SLACK = 1 + 1e-9


class _Share(NamedTuple):
    """One row's part of its run's epsilon."""

    finding: Finding
    run: tuple[object, ...]  # What all the rows of a run have in common.
    statement: tuple[str, ...]  # What no two of them have in common.
    test_set: tuple[str | None, str]  # The group that the row is about, and its size.
    least: float  # The least fraction of epsilon that the printed share allows.
    parts: int  # The nearest whole number of such shares in epsilon.
    is_selected: bool | None  # None unless the rows are competing models.


def _share_of(finding: Finding, claim: Claim) -> _Share | None:
    """Return a row's share, or None if the row is a claim by itself, as in a sweep."""
    cells, competes = claim.cells, claim.cells.get("selected") in ("0", "1")
    if claim.parts is None or not (competes or claim.evidence.headings):
        return None
    # The columns that tell a run's statements apart: with --select, in holdout and in difference.
    choices = ["h capacity"] if competes else ["model group class metric", "model_a model_b"]
    if not (names := next((x.split() for x in choices if cells.keys() >= {*x.split()}), None)):
        return None
    epsilon, share = claim.inputs["epsilon"].value, claim.inputs["epsilon_share"]
    return _Share(
        finding,
        (epsilon,) if competes else (epsilon, share.value, claim.side, cells.get("capacity")),
        tuple(cells[name] for name in names),
        # Within a class, N can differ from model to model.
        (None, "") if cells.get("class") else (cells.get("group", ""), cells["n"]),
        1 / claim.parts[1],
        round(epsilon / share.value),
        cells["selected"] == "1" if competes else None,
    )


def _judged(run: list[_Share]) -> list[Finding]:
    """Return the findings on some adjacent rows, too bold if they claim too much together."""
    findings, total = [share.finding for share in run], sum(share.least for share in run)
    if total <= _SLACK:
        return findings
    if run[0].is_selected is None:
        parts = run[0].parts
        runs = len(run) // parts if parts > 1 and len(run) % parts == 0 else 1
    elif not (runs := sum(bool(share.is_selected) for share in run)):
        return findings  # No row claims to have won.
    rows = f"the shares of rows {findings[0].row} to {findings[-1].row}"
    if total <= runs * _SLACK:
        remark = f"{rows} are those of {runs} runs, and do not hold together at epsilon"
        return [findings[0]._replace(reason=findings[0].reason or remark), *findings[1:]]
    remedy = "if they are separate runs, put a blank line or a header between them"
    reason = f"{rows} add up to more than their epsilon; {remedy}"
    return [x if x.outcome == "too-bold" else Finding(*x[:2], "too-bold", reason) for x in findings]


def with_shares_checked(rows: Iterable[tuple[Finding, Claim]]) -> Iterator[Finding]:
    """Yield the findings in order, too bold where the shares of a run exceed its epsilon."""
    run: dict[tuple[str, ...], _Share] = {}  # By statement.
    sizes: dict[str | None, str] = {}
    last = None
    for finding, claim in rows:
        share = _share_of(finding, claim)
        if not (
            share
            and last
            and finding.row == last.finding.row + 1  # No header or blank line is between them.
            and share.run == last.run
            and share.statement not in run
            and sizes.get(share.test_set[0], share.test_set[1]) == share.test_set[1]
        ):
            yield from _judged(list(run.values()))
            run, sizes = {}, {}
        if last := share:
            run[last.statement] = last
            sizes.update([last.test_set])
        else:
            yield finding
    yield from _judged(list(run.values()))
