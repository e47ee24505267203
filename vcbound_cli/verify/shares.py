"""Check that the stored rows of one run share no more than its epsilon.

A row does not name its run, and a file may hold several runs, or a part of each. So a run is taken
to end wherever the rows allow that it does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..data.case_page import CasePage
from .claims import Claim
from .findings import Finding

# The columns that tell a run's statements apart: in `holdout`, in `difference`, and with --select.
_NAMES = (("model", "group", "class", "metric"), ("model_a", "model_b"), ("h", "capacity"))
_SLACK = 1 + 1e-9


class Share(NamedTuple):
    """One row's part of its run's epsilon."""

    run: tuple[object, ...]  # What all the rows of a run have in common.
    statement: tuple[str, ...]  # What no two of them have in common.
    test_set: tuple[tuple[str, ...], str]  # Which examples the row is about, and their number.
    least: float  # The least fraction of epsilon that the printed share allows.
    parts: int  # The nearest whole number of such shares in epsilon.
    is_selected: bool | None  # None unless the rows are competing models.


def share_of(page: CasePage, case: int, claim: Claim) -> Share | None:
    """Return a row's share, or None if the row is a claim by itself, as in a sweep."""
    if claim.parts is None:
        return None
    table, i = page.file.table, case - page.start
    cells = {
        key: column[i].strip() for key, column in zip(table.keys, page.block.columns, strict=False)
    }
    competes = cells.get("selected") in ("0", "1")
    choices = _NAMES[2:] if competes else _NAMES[:2] if claim.evidence.headings else ()
    if not (names := next((names for names in choices if cells.keys() >= {*names}), None)):
        return None
    epsilon, share = claim.inputs["epsilon"].value, claim.inputs["epsilon_share"]
    is_whole_set = not cells.get("class")  # Within a class, N can differ from model to model.
    return Share(
        (epsilon,) if competes else (epsilon, share.value, claim.side, cells.get("capacity")),
        tuple(cells[name] for name in names),
        ((cells.get("group", ""),), cells["n"]) if is_whole_set else ((), ""),
        (share.value - share.half_unit()) / epsilon,
        round(epsilon / share.value),
        cells["selected"] == "1" if competes else None,
    )


def _remark(shares: Sequence[Share], first: int, last: int) -> tuple[bool, str]:
    """Return whether some adjacent rows claim too much together, and what to say of them."""
    if sum(share.least for share in shares) <= _SLACK:
        return False, ""
    rows, parts = f"the shares of rows {first} to {last}", shares[0].parts
    if shares[0].is_selected is None:
        runs = len(shares) // parts if parts > 1 and len(shares) % parts == 0 else 1
    elif not (runs := sum(bool(share.is_selected) for share in shares)):
        return False, ""  # No row claims to have won.
    if sum(share.least for share in shares) <= runs * _SLACK:
        return False, f"{rows} are those of {runs} runs, and do not hold together at epsilon"
    remedy = "if they are separate runs, put a blank line or a header between them"
    return True, f"{rows} add up to more than their epsilon; {remedy}"


def _judged(run: list[tuple[Finding, Share]]) -> Iterator[Finding]:
    if not run:
        return
    is_bold, remark = _remark([share for _, share in run], run[0][0].row, run[-1][0].row)
    for number, (finding, _) in enumerate(run):
        if is_bold and finding.outcome != "too-bold":
            yield finding._replace(outcome="too-bold", reason=remark)
        else:
            yield finding._replace(reason=finding.reason or (remark if number == 0 else ""))


def with_shares_checked(rows: Iterable[tuple[Finding, Share | None]]) -> Iterator[Finding]:
    """Yield the findings in order, too bold where the shares of a run exceed its epsilon."""
    run: list[tuple[Finding, Share]] = []
    statements: set[tuple[str, ...]] = set()
    sizes: dict[tuple[str, ...], str] = {}
    for finding, share in rows:
        if run and not (
            share
            and finding.row == run[-1][0].row + 1  # No header or blank line is between them.
            and share.run == run[-1][1].run
            and share.statement not in statements
            and sizes.get(share.test_set[0], share.test_set[1]) == share.test_set[1]
        ):
            yield from _judged(run)
            run, statements, sizes = [], set(), {}
        if share is None:
            yield finding
            continue
        run.append((finding, share))
        statements.add(share.statement)
        sizes.update([share.test_set])
    yield from _judged(run)
