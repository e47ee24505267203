"""What each stored row claims, and whether a recomputed row bears it out."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from ..bounds.catalogue import find_method
from ..bounds.method import TARGETS, Method
from ..data.case_page import CasePage
from ..errors import FieldError, InputError
from ..evidence.base import CellKind, Evidence
from ..evidence.errors import ErrorCount
from ..evidence.holdout import HoldoutScore, MetricScore
from ..evidence.metrics import METRICS, RELEASED_METRICS
from ..evidence.pair import A_BETTER, B_BETTER
from ..rows.results import A_PRIORI, NOT_APPLICABLE, OK, POST_HOC, VACUOUS, WEAK, Results
from ..rows.schema import StoredSchema
from ..rows.wide import method_titles
from ..table.reader import Table
from .findings import TOLERANCE, Finding, Outcome

SIDES: dict[str, CellKind] = {"bound": "up", "lower": "down"}
# The results that any row may have beside its limits, by the way in which they are cautious.
_COMPARISONS: dict[str, CellKind] = {"vapnik": "up", "gain": "down", "r1_bound": "up"}
# Columns that make a claim, and so must not be left over. None stands for any cell.
_CLAIMING = {"at_least": None, "at_most": None, "verdict": (A_BETTER, B_BETTER)}
_NUMERIC = ("up", "down", "near", "rate", "exact")
_BOLDNESS = {OK: 2, WEAK: 1, VACUOUS: 0, NOT_APPLICABLE: 0}  # Of each status.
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
    """The cells of a row that bear on one method's claim. Blank cells are left out."""

    line: int
    method: Method
    evidence: type[Evidence]
    numbers: dict[str, Printed]  # The limits, the other results, and a wide table's `k`.
    inputs: dict[str, Printed]  # `epsilon`, and the rounded inputs `epsilon_share` and `alpha`.
    words: dict[str, str]  # `target`, `status`, `choice`, `origin` and the evidence's verdicts.
    shows_tuning: bool  # The table has a column for each parameter that the method tunes on r1.
    left_over: list[str]  # The titles of cells that claim something which the row cannot show.

    def finding(self, outcome: Outcome, reason: str = "") -> Finding:
        return Finding(self.line, self.method.name, outcome, reason)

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
        return self.evidence.needs_file or not self.method.scope.evidence.given_by

    @property
    def says_nothing(self) -> bool:
        """Whether the row's limits are true whatever its inputs are."""
        has_units = any(self.evidence.results.get(n) in ("up", "down") for n in self.numbers)
        # A `bound` of 1 may say something in a metric's own units.
        if has_units or self.evidence.needs_file or self.left_over:
            return False
        least, value = TARGETS[self.method.target].least, {n: x[0] for n, x in self.numbers.items()}
        is_wide_open = (
            min(value.get("bound", 1), value.get("vapnik", 1)) >= 1
            and value.get("lower", least) <= least
        )
        verdicts = self.evidence.verdicts.items()
        return is_wide_open and all(self.words.get(name, word) == word for name, word in verdicts)

    @property
    def _boldness(self) -> int:
        return _BOLDNESS.get(self.words.get("status", "").lower(), 0)

    @property
    def most_parts(self) -> float:
        """The most parts of epsilon that the printed digits of the row's share allow."""
        if self.parts is None:
            return 1
        share = self.inputs["epsilon_share"]
        return max(self.inputs["epsilon"].value / (share.value - share.half_unit()), 1)

    @property
    def parts(self) -> float | None:
        """The fewest parts of epsilon that the printed digits of the row's share allow."""
        if not self.inputs.keys() >= {"epsilon", "epsilon_share"}:
            return None
        epsilon, share = self.inputs["epsilon"].value, self.inputs["epsilon_share"]
        parts = epsilon / (share.value + share.half_unit(self.digits))
        whole = max(round(epsilon / share.value), 1)  # Its column may have been rounded later.
        return max(min(parts, whole) if share.stands_for(epsilon / whole) else parts, 1)

    def _bold_numbers(self, rows: Results, i: int) -> Iterator[tuple[str, str, str]]:
        kinds: Mapping[str, CellKind] = {
            "k": "exact",
            **SIDES,
            **_COMPARISONS,
            **self.evidence.results,
        }
        for name, kind in kinds.items():
            if (stored := self.numbers.get(name)) is None:
                continue
            due = float((getattr(rows, name) if name in SIDES else rows.detail(name))[i])
            if kind in ("up", "down"):
                margin = stored.value - due if kind == "up" else due - stored.value
                holds = margin >= -TOLERANCE * abs(due)
            else:
                holds = stored.stands_for(due)
            if not holds:
                yield (
                    name,
                    repr(stored.value).removesuffix(".0"),
                    "none" if math.isnan(due) else f"{due:.13g}",
                )

    def _bold_words(self, rows: Results, i: int) -> Iterator[tuple[str, str, str]]:
        verdicts, said = self.evidence.verdicts, self.words
        due = {name: rows.detail(name, object)[i] for name in verdicts} | {"target": rows.target[i]}
        if said.get("origin") == "published" and self.method.text.derived:
            due["origin"] = "derived"
        for name, word in due.items():
            if said.get(name, word) not in (word, verdicts.get(name)):
                yield name, repr(said[name]), repr(word)
        if self._boldness > _BOLDNESS[rows.status[i]]:
            yield "status", repr(said["status"]), repr(rows.status[i])
        is_a_priori = said.get("choice", "").lower() == A_PRIORI
        if is_a_priori and self.shows_tuning and rows.choice[i] == POST_HOC:
            yield "choice", repr(said["choice"]), repr(POST_HOC)

    def against(self, rows: Results, i: int) -> Finding:
        """Compare the claim with row i of the recomputed rows."""
        if bold := next(chain(self._bold_numbers(rows, i), self._bold_words(rows, i)), None):
            return self.finding("too-bold", "its {} is {}, and its columns give {}".format(*bold))
        if self.left_over:
            reason = f"its {self.left_over[0]} cannot be worked out from its other columns"
            return self.finding("unchecked", reason)
        return self.finding("confirmed")


def claim_columns(table: Table) -> dict[str | None, dict[str, int]]:
    """Return the columns of each claim: by method in a wide table, and else under None."""
    long = {side: column for side in SIDES if (column := table.find(side)) is not None}
    if long and table.find("method") is not None:
        return {None: long}
    wide: dict[str | None, dict[str, int]] = {}
    for title, (name, part) in method_titles().items():
        if (column := table.find(title)) is not None:
            wide.setdefault(name, {})[part] = column
    wide = {name: columns for name, columns in wide.items() if columns.keys() & SIDES}
    if not wide:
        raise InputError(
            f"{table.name}: holds no bounds: it needs the columns 'method' and 'bound'"
        )
    return wide


def _digits(cell: str) -> int:
    mantissa = _MANTISSA.search(cell)
    return (
        max(len(mantissa[0].replace(".", "").replace(",", "").lstrip("0")), 1) if mantissa else 17
    )


def _printed(page: CasePage, column: int) -> list[Printed | None]:
    """Return the numbers of a column, with None for a blank cell."""
    cells = page.block.columns[column]
    values = page.file.table.numerals.reals(cells)[0].tolist()
    pairs = zip(values, cells, strict=True)
    return [Printed(value, _digits(cell)) if cell.strip() else None for value, cell in pairs]


def _columns(table: Table, titles: list[str]) -> dict[str, int]:
    return {title: column for title in titles if (column := table.find(title)) is not None}


def schema_of(page: CasePage) -> StoredSchema | None:
    """Return the rows' schema. A metric's limit counts even if its fellow columns were deleted."""
    stored, keys = page.file.stored, {*page.file.table.keys}
    is_plain = stored is not None and stored.evidence in (ErrorCount, HoldoutScore)
    if is_plain and "metric" in keys and keys & {*MetricScore.limits}:
        metrics = {*page.block.columns[page.file.table.need("metric")]}
        if metrics & METRICS.keys() - {*RELEASED_METRICS}:
            return StoredSchema(MetricScore, keys)
    return stored


def _left_over(said: Mapping[str, str], evidence: type[Evidence]) -> list[str]:
    """Return the titles of the cells that look like claims, and that no check would reach."""
    known = {"status": _BOLDNESS, "choice": (A_PRIORI, POST_HOC)}
    titles = [title for title in known if title in said and said[title].lower() not in known[title]]
    for title, claiming in _CLAIMING.items():
        if title in said.keys() - evidence.results and (not claiming or said[title] in claiming):
            titles.append(title)
    return titles


def claims(page: CasePage, name: str | None, own: dict[str, int]) -> dict[int, Claim]:
    """Return a page's claims for one item of `claim_columns`, by the number of their case."""
    table, cells, stored = page.file.table, page.block.columns, schema_of(page)
    evidence = stored.evidence if stored else ErrorCount
    own = own | _columns(table, [t for t, kind in evidence.results.items() if kind in _NUMERIC])
    own |= _columns(table, [t for t in _COMPARISONS if stored and t in stored.results and not name])
    rounded = _columns(table, ["epsilon", "alpha", "epsilon_share"] if stored else [])
    described = ["target", "status", "choice", "origin", *evidence.verdicts] if stored else []
    words = _columns(table, [*described, *_CLAIMING])
    printed = {title: _printed(page, column) for title, column in (own | rounded).items()}
    keys, found = set(table.keys), {}
    for i, line in enumerate(page.block.lines):
        if all(cells[column][i].strip() == table.header[column] for column in own.values()):
            continue  # The header of another run, as `cat` leaves it.
        numbers = {title: x for title in own if (x := printed[title][i])}
        if garbled := [own[title] for title, x in numbers.items() if not math.isfinite(x.value)]:
            raise table.fault(line, garbled[0], cells[garbled[0]][i], "is not a number")
        if not numbers.keys() & SIDES:
            if name is None:
                raise table.fault(line, next(iter(own.values())), None, "is blank")
            continue
        try:
            method = find_method(name or cells[table.need("method")][i]).form_for(evidence)
        except FieldError as error:
            raise page.blame(page.start + i, error) from None
        # The page has a fault for each input that is out of range.
        inputs = {t: x for t in rounded if (x := printed[t][i]) and 1e-307 < x.value < math.inf}
        said = {
            title: cell for title, column in words.items() if (cell := cells[column][i].strip())
        }
        shows_tuning = keys.issuperset(method.parameters)
        found[page.start + i] = Claim(
            line, method, evidence, numbers, inputs, said, shows_tuning, _left_over(said, evidence)
        )
    return found
