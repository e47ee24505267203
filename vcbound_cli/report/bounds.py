"""The tables that compare methods: the columns that vary, with marks, between sentences.

A table has a row for each case and method, or else a row for each case: the wide table, with a
column for each method, and the overview, with Vapnik's bound, Catoni's best and the claim.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..numerics.arrays import Array, argmin_by_group
from ..numerics.rounding import round_up
from ..rows.answer import BoundAnswer, PlanAnswer
from ..rows.columns import (
    COLUMNS,
    DEFAULT_DIGITS,
    MIN_TABLE_DIGITS,
    Column,
    columns,
    constant,
    filled,
)
from ..rows.conditions import methods_relied_on
from ..rows.results import NOT_APPLICABLE, OK, POST_HOC, WEAK, Results, best_published, concatenate
from ..rows.schema import WideSchema, by_case
from . import prose
from .writers import Caveat, Marking, Sheet, Style

_SAID_ELSEWHERE = columns(
    "vapnik target status choice k m alpha rule competitors selected epsilon_share gain"
)
_TIGHTEST = 3  # The rows that a first look shows, besides the claim's and Vapnik's.
_THE_CLAIM = "* the claim, which is the number to quote. Below it, each method by itself."


def in_pages(blocks: Iterable[Results], size: int = 10_000) -> Iterator[Results]:
    """Join blocks into long pages, so that a table lines up and still takes bounded memory."""
    page: list[Results] = []
    for block in blocks:
        page.append(block)
        if sum(map(len, page)) >= size:
            yield concatenate(page)
            page = []
    if page:
        yield concatenate(page)


def _words(title: str, cells: Sequence[str], *, is_key: bool = False) -> Column[Results]:
    return Column(title, "label", lambda rows: np.array(cells, object), is_key)


def _stars(marks: Array) -> Column[Results]:
    return _words("", np.where(marks, "*", "").tolist(), is_key=True)


def _settings(rows: Results) -> Column[Results]:
    """Return the constants that each row used."""
    cells, used = [], (column.cells(rows, 3) for column in columns("k m alpha level best_lambda"))
    for k, m, alpha, level, best in zip(*used, strict=True):
        named = {"k": k, "m": "" if k else m, "alpha": alpha, "level": level, "lambda": best}
        cells.append(" ".join(f"{name}={value}" for name, value in named.items() if value))
    return _words("with", cells)


def _remarks(rows: Results) -> Column[Results]:
    cells = []
    for status, choice in zip(rows.status, rows.choice, strict=True):
        words = [] if status == OK else [status]
        if choice == POST_HOC and status != NOT_APPLICABLE:  # A bound of 1 needs no warning.
            words.append(choice)
        cells.append(", ".join(words))
    return _words("note", cells)


def _gains(rows: Results) -> Column[Results]:
    gains = np.where(rows.bound < 1, np.floor(100 * rows.gain), np.nan).tolist()
    column = _words("gain", ["" if np.isnan(gain) else f"{gain:.0f}%" for gain in gains])
    column.is_number = True
    return column


class BoundReport:
    """A table with a row for each case and method. The other reports of bounds build on it."""

    best_is = "the tightest row. Each row holds alone; to pick among them, use --claim"
    is_plain = False  # Its table is its claims, key columns and notes, with nothing added.

    def __init__(self, answer: BoundAnswer) -> None:
        self.answer, self.question = answer, answer.question
        self.schema, self.columns = answer.schema, answer.schema.columns

    def claims(self, rows: Results, digits: int) -> list[str]:
        """Return what the rows prove, in sentences."""
        first, *facts = self.heading(rows)
        if (rows.case == rows.case[0]).all():
            first = prose.one_claim(rows, rows.take(self.best(rows)), digits)
        return [first, *(f"{fact}." for fact in facts)]

    def notes(self, rows: Results) -> list[str]:
        """Return the lines that go below a table."""
        return [*prose.notes(self.answer, rows), *prose.conditions(self.answer, rows)]

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        """Return the columns that the reader of a certificate needs."""
        return filled((column for column in self.columns if column.title != "gain"), rows)

    def sentence(self, claim: str, page: Results) -> str:
        """Start a heading around such words as `upper bound on the true risk`."""
        return claim[0].upper() + claim[1:]

    def heading(self, rows: Results) -> list[str]:
        """Return what the bounds are on, and then what all the rows share."""
        about = {self.question.target} if self.question.target else set(rows.target.tolist())
        subject = " or ".join(target.subject for name, target in TARGETS.items() if name in about)
        first = self.sentence(f"{prose.side(self.question)} bound on {subject}", rows)
        return [f"{first}, {prose.confidence(rows)}.", *filter(None, prose.facts(rows))]

    def digits(self, page: Results) -> int:
        """Return the fewest digits that tell each case's bounds apart and show their margins."""
        curves = [x for x in page.passed.values() if x.dtype.kind == "f"]
        bound = round_up(np.concatenate([page.bound, *curves]), DEFAULT_DIGITS)
        case, r = (np.tile(column, 1 + len(curves)) for column in (page.case, page.r1))
        order = np.lexsort((bound, case))
        bound, case, r = bound[order], case[order], r[order]
        differ = (np.diff(bound) > 0) & (np.diff(case) == 0)
        for digits in range(MIN_TABLE_DIGITS, DEFAULT_DIGITS):
            shown = round_up(bound, digits)
            blurred = (bound > r) & (shown - bound > (bound - r) / 10)
            if not (blurred.any() or (np.diff(shown) == 0)[differ].any()):
                return digits
        return DEFAULT_DIGITS

    def best(self, rows: Results) -> Array:
        """Return the place of each case's best row, among the methods that were asked for."""
        targets = dict(zip(rows.method.tolist(), rows.target.tolist(), strict=True))
        methods = (replace(METHODS[name], target=target) for name, target in targets.items())
        asked = [method.name for method in methods if self.question.competes(method)]
        among = np.flatnonzero(np.isin(rows.method, asked) | (not asked))
        cost = rows.cost if isinstance(self.answer, PlanAnswer) else rows.width
        return among[argmin_by_group(rows.case[among], cost[among])]

    def marked(self, rows: Results) -> Array:
        """Return which rows to point out: the selected model, or each case's best of several."""
        marks = rows.detail("selected") == 1
        if rows.compares_methods:
            marks[self.best(rows)] = True
            marks &= np.isin(rows.status, (OK, WEAK))
        return marks

    def caveats(self, sheet: Sheet[Results]) -> Iterator[Marking[Results]]:
        """Yield the cells that each caveat on the methods is about."""
        rows, values = sheet.rows, [column.of for column in (*self.schema.value, COLUMNS["bound"])]
        last = [column for column in sheet.columns if column.of in values][-1:]
        outside = rows.status == NOT_APPLICABLE
        for column in [c for c in sheet.columns if c.of is COLUMNS["method"].of] or last:
            yield column, Caveat.DERIVED, COLUMNS["origin"].of(rows) == "derived"
        for column in last:
            yield column, Caveat.POST_HOC, (rows.choice == POST_HOC) & ~outside
            yield column, Caveat.NOT_APPLICABLE, outside

    def best_cells(self, sheet: Sheet[Results]) -> dict[Column[Results], Array]:
        """Return the cells that --bold-best sets in bold."""
        rows, marks, best = sheet.rows, self.marked(sheet.rows), {}
        if "contenders" in rows.details and not self.question.claim:  # Claims among other rows.
            marks = (rows.details["contenders"] != "") & (rows.width < 1)
        for curve, is_below in self.schema.below_floor(rows).items():
            if curve in sheet.columns:
                best[curve] = marks & (curve.of(rows) < rows.bound) & ~is_below
                marks &= ~best[curve]
        values = [column.of for column in self.schema.value]
        return best | {column: marks for column in sheet.columns if column.of in values}

    def marked_up(self, sheet: Sheet[Results], style: Style) -> Sheet[Results]:
        """Add to a sheet what only a document shows."""
        sheet.best = self.best_cells(sheet) if style.bold_best else {}
        sheet.caveats += self.caveats(sheet)
        for curve, is_below in self.schema.below_floor(sheet.rows).items():
            if curve in sheet.columns:
                sheet.caveats.append((curve, Caveat.BELOW_FLOOR, is_below))
        return sheet

    def sheets(self, blocks: Iterable[Results], style: Style) -> Iterator[Sheet[Results]]:
        """Yield a table for each page, with its sentences; or just the columns of --columns."""
        for page in in_pages(blocks):
            digits = style.digits or self.digits(page)
            if style.columns:
                sheet = Sheet(page, self.columns, digits)
            elif self.answer.shows_overview:
                sheet = self._overview(page, style)
            elif self.is_plain:
                notes = self.notes(page) + self.answer.hints
                sheet = Sheet(
                    page, self.key_columns(page), digits, self.claims(page, digits), notes
                )
            elif self.answer.is_first_look and style.header:
                sheet = self._first_look(page, style)
            else:
                sheet = self.comparison(page, digits, style)
            yield sheet if style.format == "table" else self.marked_up(sheet, style)

    def varying(self, rows: Results) -> list[Column[Results]]:
        """Return the columns that the sentences above and below the table do not already give."""
        said = [column for column in self.schema.case if constant(column, rows)] + _SAID_ELSEWHERE
        shown = (column for column in self.columns if column not in said)
        return sorted(shown, key=lambda column: column.title != "lower")  # As an interval reads.

    def framed(
        self, rows: Results, digits: int, shown: list[Column[Results]], legend: list[str]
    ) -> Sheet[Results]:
        """Put a heading above the filled columns, and below them what each mark or column means."""
        shown = sorted(filled(shown, rows), key=lambda column: not column.is_key)
        titles = [column.title for column in shown]
        if "gain" in titles:
            vapnik = constant(COLUMNS["vapnik"], rows, digits)
            whose = f"Vapnik's bound ({vapnik})" if vapnik else "Vapnik's bound"
            legend.append(f"gain: the share of the distance from r1 to {whose} that is saved.")
        if "with" in titles:
            legend.append("with: the constants used; a shadow or test sample has m = kN points.")
        sheet = Sheet(rows, shown, digits, self.heading(rows), legend + self.notes(rows))
        for curve, is_below in self.schema.below_floor(rows).items():
            if is_below.any():
                sheet.marks[curve] = np.where(is_below, "!", "")
        return sheet

    def comparison(self, rows: Results, digits: int, style: Style) -> Sheet[Results]:
        """Return a line for each row, with a star on the selected model or on each case's best."""
        marks, shown = self.marked(rows), self.varying(rows)
        meaning = "the selected model" if "selected" in rows.details else self.best_is
        # In a plan each row is another case, at which Vapnik's bound may be far off.
        if not isinstance(self.answer, PlanAnswer) and COLUMNS["gain"] in self.columns:
            shown.insert(shown.index(COLUMNS["bound"]) + 1, _gains(rows))
        if not self.question.target and len(set(rows.target)) > 1:
            shown.append(COLUMNS["target"])
        shown = [_stars(marks), *shown, _settings(rows), _remarks(rows)]
        return self.framed(rows, digits, shown, [f"* {meaning}."] if marks.any() else [])

    def _worth_showing(self, rows: Results, claim: Results) -> Array:
        """Pick the few tightest rows, the tightest published, the claim's and Vapnik's."""
        methods = [METHODS[name] for name in rows.method]
        tightest_first = np.argsort(rows.width, kind="stable")
        order = [i for i in tightest_first if self.question.competes(methods[i])]
        useful = [i for i in order if rows.width[i] < 1]
        published = [i for i in useful if methods[i].origin == "published"]
        shown = np.isin(rows.method, ["vapnik", *methods_relied_on(claim)])
        shown[[*order[:1], *useful[:_TIGHTEST], *published[:1]]] = True
        return shown | (np.count_nonzero(~shown) < 2)  # Hiding one row would save no line.

    def _first_look(self, every_row: Results, style: Style) -> Sheet[Results]:
        """Return one case's claim, and below it each method: on a terminal, only a few."""
        claim, rows, legend = self.answer.claims(every_row), every_row, []
        if style.terminal:
            rows = rows.take(self._worth_showing(rows, claim))
        hidden = len(every_row) - len(rows)
        is_repeated = (rows.method == claim.method[0]) & (rows.width == claim.width[0])
        if has_star := claim.width[0] < 1 and not is_repeated.all():
            rows = concatenate([claim, rows.take(~is_repeated)])
            legend.append(_THE_CLAIM)
        if hidden:
            legend.append(f"{hidden} more bounds are hidden; --method all shows them.")
        shown = [_stars((np.arange(len(rows)) == 0) & has_star), *self.varying(rows)]
        if not style.terminal:  # On a terminal, Vapnik's own row is near enough to compare with.
            shown.append(_gains(rows))
        if not style.terminal or TARGETS[rows.target[0]].is_on_test_set:
            shown.append(_settings(rows))
        digits = style.digits or self.digits(rows)
        sheet = self.framed(rows, digits, [*shown, _remarks(rows)], legend)
        side, (facts, *winner) = prose.side(self.question).capitalize(), prose.facts(rows)
        sentence = prose.one_claim(every_row, claim, digits)
        sheet.above = [sentence, f"{side} bounds for {facts}.", *winner]
        return sheet

    def _overview(self, page: Results, style: Style) -> Sheet[Results]:
        """Return a line for each case: Vapnik's bound, the best of Catoni's, and the claim."""
        rows = self.answer.claims(page)
        catoni, _ = best_published(page, rows.target[0])
        applies = catoni.bound < 1
        his = {
            "thm": [name.removeprefix("catoni-") for name in catoni.method],
            "k": COLUMNS["k"].cells(catoni, 3),
            "alpha": COLUMNS["alpha"].cells(catoni, 2),
        }
        others = [c for c in self.varying(rows) if c not in columns("method bound")]
        shown = [
            *(column for column in others if column.is_key),
            COLUMNS["vapnik"],
            Column("catoni", "up", lambda rows: catoni.bound),
            *(_words(title, np.where(applies, cells, "").tolist()) for title, cells in his.items()),
            COLUMNS["bound"].titled("claim"),
            COLUMNS["method"].titled("by"),
            *([_settings(rows)] if TARGETS[rows.target[0]].is_on_test_set else []),
            _gains(rows),
            *(column for column in others if not column.is_key),
        ]
        legend = [
            "catoni: the least of Catoni's bounds, a post-hoc pick, with its theorem.",
            "claim: the number to quote. --method all shows each method by itself.",
        ]
        digits = style.digits or max(map(self.digits, (rows, catoni)))
        return self.framed(rows, digits, shown, legend)


class WideReport(BoundReport):
    """A table with a row for each case, and a column for each method."""

    schema: WideSchema
    best_is = "the tightest of its row. Each bound holds alone; to pick among them, use --claim"

    def caveats(self, sheet: Sheet[Results]) -> Iterator[Marking[Results]]:
        rows = sheet.rows
        for column in (column for column in self.schema.bounds if column in sheet.columns):
            if column.method.derived:
                yield column, Caveat.DERIVED, None
            if column.kind == "up":
                is_outside = by_case(rows, column.method.name, rows.status) == NOT_APPLICABLE
                is_post_hoc = by_case(rows, column.method.name, rows.choice) == POST_HOC
                yield column, Caveat.POST_HOC, is_post_hoc & ~is_outside
                yield column, Caveat.NOT_APPLICABLE, is_outside

    def best_cells(self, sheet: Sheet[Results]) -> dict[Column[Results], Array]:
        """Return the best of each row as it is printed, ties and the user's own curves included."""
        below, best = self.schema.below_floor(sheet.rows), dict[Column[Results], Array]()
        asked = [c for c in self.schema.bounds if self.question.competes(c.method)]
        for kind, sign in (("up", 1), ("down", -1)):
            if compared := [c for c in (*asked, *below) if c.kind == kind and c in sheet.columns]:
                limits = [np.where(below.get(c, False), np.nan, c.of(sheet.rows)) for c in compared]
                shown = np.array([round_up(sign * each, sheet.digits) for each in limits])
                is_useful = (shown < (1 if sign > 0 else 0)) | (not self.question.clip)
                best.update(
                    zip(compared, is_useful & (shown == np.fmin.reduce(shown)), strict=True)
                )
        return best

    def comparison(self, rows: Results, digits: int, style: Style) -> Sheet[Results]:
        """A terminal stars each case's best cell, where a document can use bold."""
        shown, legend = self.varying(rows), []
        best = self.best_cells(Sheet(rows, shown, digits)) if style.format == "table" else {}
        if has_stars := len(best) > 1 and np.any(list(best.values())):
            legend.append(f"* {self.best_is}.")
        if any("" in column.cells(rows, 1) for column in shown if column.title in rows.method):
            legend.append("A blank cell: the method is left out for that case.")
        sheet = self.framed(rows, digits, shown, legend)
        for column in best if has_stars else ():
            sheet.marks[column] = np.where(best[column], "*", sheet.marks.get(column, " "))
        return sheet
