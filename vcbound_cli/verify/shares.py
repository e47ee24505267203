"""Check that the stored rows of one run share no more than its epsilon.

A row does not name its run, and a file may hold several runs, or a part of each. So a run is taken
to end wherever the rows allow that it does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import Finding
from .claims import Claim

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
