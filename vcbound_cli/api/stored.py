"""Check stored rows against their own columns. Nothing that is read is ever run."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np

from ..bounds.catalogue import find_method
from ..bounds.method import TARGETS, Method
from ..bounds.question import Request
from ..bounds.shells import as_typed
from ..errors import FieldError, InputError
from ..inputs.sources import Batch, Grid
from ..read.case_file import WANTED, CaseFile
from ..read.case_page import CasePage
from ..read.reader import Reading, Table, open_table
from ..remarks import Remarks
from ..rows.results import Results
from ..rows.wide import method_titles
from ..solve.sweep import answer_page
from .runs import Run

# A stored bound was rounded outward from a padded one, so this allows only for another machine's
# floats.
_TOLERANCE = 1e-12
_SIGNS = {"bound": 1, "lower": -1}


class Finding(NamedTuple):
    """What `verify` makes of one stored claim. A row of a wide table has one for each method."""

    row: int
    method: str
    outcome: Literal["confirmed", "too-bold", "unchecked"]
    reason: str = ""


class _Claim(NamedTuple):
    line: int
    method: Method
    numbers: dict[str, float]  # `bound`, `lower`, or both.
    words: dict[str, str]  # `target` and the evidence's verdicts, where the row has them.
    verdicts: Mapping[str, str]  # For each verdict, the word that claims nothing.

    def finding(
        self, outcome: Literal["confirmed", "too-bold", "unchecked"], reason: str = ""
    ) -> Finding:
        return Finding(self.line, self.method.name, outcome, reason)

    @property
    def says_nothing(self) -> bool:
        least = TARGETS[self.method.target].least
        is_wide_open = (
            self.numbers.get("bound", 1) >= 1 and self.numbers.get("lower", least) <= least
        )
        return is_wide_open and all(
            self.words.get(n, word) == word for n, word in self.verdicts.items()
        )

    def against(self, rows: Results, i: int, has_shells: bool) -> Finding:
        for side, stored in self.numbers.items():
            due = float(getattr(rows, side)[i])
            if not _SIGNS[side] * (stored - due) >= -_TOLERANCE * abs(due):
                if self.method.family == "local" and not has_shells:
                    return self.finding("unchecked", "rows do not store their shells; give --shell")
                return self.finding(
                    "too-bold", f"its {side} is {stored!r}, and its columns give {due:.13g}"
                )
        due_words = {name: rows.detail(name, object)[i] for name in self.verdicts}
        due_words["target"] = rows.target[i]
        for name, word in self.words.items():
            if word not in (due_words[name], self.verdicts.get(name)):
                return self.finding(
                    "too-bold", f"its {name} is {word!r}, and its columns give {due_words[name]!r}"
                )
        return self.finding("confirmed")


def _claim_columns(table: Table) -> dict[str | None, dict[str, int]]:
    """The columns of each side: by method in a wide table, and else under None."""
    long = {side: column for side in _SIGNS if (column := table.find(side)) is not None}
    if long and table.find("method") is not None:
        return {None: long}
    wide: dict[str | None, dict[str, int]] = {}
    for title, (name, side) in method_titles().items():
        if side in _SIGNS and (column := table.find(title)) is not None:
            wide.setdefault(name, {})[side] = column
    if not wide:
        raise InputError(
            f"{table.name}: holds no bounds: it needs the columns 'method' and 'bound'"
        )
    return wide


def _claims(
    page: CasePage, name: str | None, sides: dict[str, int]
) -> Iterator[tuple[int, _Claim]]:
    table, cells = page.file.table, page.block.columns
    verdicts = page.file.stored.evidence.verdicts if page.file.stored else {}
    found = {word: table.find(word) for word in ("target", *verdicts)}
    words = {word: column for word, column in found.items() if column is not None}
    values = {side: table.numerals.reals(cells[column])[0] for side, column in sides.items()}
    for i, line in enumerate(page.block.lines):
        numbers = {side: float(values[side][i]) for side in sides if cells[sides[side]][i].strip()}
        for side in (side for side in numbers if not math.isfinite(numbers[side])):
            raise table.fault(line, sides[side], cells[sides[side]][i], "is not a number")
        if not numbers and name is None:
            raise table.fault(line, next(iter(sides.values())), None, "is blank")
        if numbers:
            try:
                method = find_method(name or cells[table.need("method")][i])
            except FieldError as error:
                raise page.blame(page.start + i, error) from None
            said = {
                w: cells[c][i].strip()
                for w, c in words.items()
                if name is None and cells[c][i].strip()
            }
            yield page.start + i, _Claim(line, method, numbers, said, verdicts)


def _recomputed(run: Run, batch: Batch) -> Results:
    """A stored alpha is rounded. If it is the best one to three digits, it stands for that."""
    rows = run.work(batch)
    if "alpha" not in batch.inputs or "alpha" not in rows.details:
        return rows
    tuned = run.work(batch._replace(inputs={n: x for n, x in batch.inputs.items() if n != "alpha"}))
    is_best = np.isclose(rows.details["alpha"], tuned.details["alpha"], rtol=5e-3, atol=0)
    return rows.replace(bound=np.where(is_best, np.minimum(rows.bound, tuned.bound), rows.bound))


def _check(run: Run, page: CasePage, claims: dict[int, _Claim]) -> Iterator[Finding]:
    """`claims` are by the number of their case."""
    due, batches = {}, []
    for case, claim in claims.items():
        if claim.says_nothing:
            yield claim.finding("confirmed")
        elif not claim.method.evidence.given_by:
            yield claim.finding("unchecked", "it needs the file that it was computed from")
        else:
            due[case] = claim
    for batch in page.batches:
        kinds = [
            (c.method.name, *c.numbers) if (c := due.get(n)) else () for n in batch.cases.tolist()
        ]
        for kind in filter(None, dict.fromkeys(kinds)):
            own = batch.without(np.flatnonzero([other != kind for other in kinds]))
            side = "both" if len(kind) == 3 else "lower" if kind[1] == "lower" else "upper"
            batches.append(own._replace(method=kind[0], side=side))
    lines = {claim.line for claim in due.values()} | {fault.line for fault in page.block.faults}
    part = copy(page)
    part.batches, part.faults = batches, [fault for fault in page.faults if fault.line in lines]
    if rows := answer_page(part, partial(_recomputed, run)):
        for i, case in enumerate(rows.case.tolist()):
            yield due[case].against(rows, i, bool(run.request.shells))


def findings(
    path: str, reading: Reading, shells: Sequence[str] = (), base: str | None = None
) -> Iterator[Finding]:
    """In the order of the file. A row that cannot be read is bad input."""
    with open_table(path, WANTED, reading._replace(note=lambda message: None)) as table:
        columns = _claim_columns(table)
        for name in ("N", "epsilon"):  # No default may stand in for what a row claimed.
            table.need(name)
        file = CaseFile(
            table,
            Grid({}),
            overrides_method=False,
            note=lambda note: None,
            is_output=None in columns,
        )
        run = Run(Request(shells=shells, base=base), file, Remarks(), by_row=True)
        for page in file.pages(repeat(1024)):
            claims = (dict(_claims(page, name, sides)) for name, sides in columns.items())
            yield from sorted(found for each in claims for found in _check(run, page, each))


def verify(
    path: str | os.PathLike[str],
    *,
    shells: Sequence[tuple[float, int]] = (),
    base: str | None = None,
) -> list[Finding]:
    """Recompute the rows that are stored in a file, and say of each whether it holds.

    Parameters
    ----------
    path : str or path-like
        A file that vcbound wrote, in CSV, TSV, JSON or JSON Lines.
    shells, base : optional
        What rows of `local-vc` were computed with, since they do not store it.

    Returns
    -------
    list of Finding
        For each stored claim: its `row`, its `method`, the `outcome` and the `reason`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rows.csv")
    ...     _ = path.write_text("N,h,epsilon,r1,method,bound\\n1000,10,0.01,0.2,vapnik,0.5\\n")
    ...     verify(path)[0].outcome
    'too-bold'
    """
    return list(findings(os.fspath(path), Reading(), as_typed(shells), base))
