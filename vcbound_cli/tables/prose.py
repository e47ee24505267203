"""The sentences around a table on the terminal, for a reader who has not seen the papers."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from ..engine.catalogue import METHODS
from ..engine.method import RISK, TEST_ERROR
from ..engine.rows import POST_HOC, Rows, is_blank, take
from ..numerics.arrays import Array
from ..numerics.rounding import error_counts
from .columns import COLUMNS, cells
from .report import Report

_GROWTHS = {"exp": "", "sauer": " (Sauer's sum)", "power": " (growth n^h + 1)"}
_UNKNOWNS = {
    "N": "The fewest examples N",
    "h": "The largest VC dimension h",
    "epsilon": "The least failure probability epsilon",
    "r1": "The largest training error r1",
}
_STATUS_NOTES = {
    "weak": "above 1/2, so no better than tossing a coin",
    "vacuous": "says nothing here; more examples or a smaller class would help",
    "not-applicable": "the theorem needs r1 and its bound below 1/2, so it gives only 1",
}


def constant(rows: Rows, key: str) -> str | None:
    """A column's value as text, if every row has the same one."""
    column = rows.get(key)
    if column is None or is_blank(column[:1])[0] or not (column == column[0]).all():
        return None
    return cells(COLUMNS[key], take({key: column}, slice(1)), 4)[0]


def _confidence(rows: Rows) -> str:
    epsilon = constant(rows, "epsilon")
    if epsilon is None or float(epsilon) < 1e-6:
        return f"with probability at least 1 - {epsilon or 'epsilon'}"
    percent = Context(prec=8, rounding=ROUND_FLOOR).fma(Decimal(epsilon), -100, 100)
    return f"with probability at least {float(percent):.8g}% (epsilon = {epsilon})"


def _subject(targets: set[str]) -> str:
    test = "the error rate on a test set of m = kN more examples"
    if targets == {TEST_ERROR}:
        return test
    return "the true risk (the error rate on new data)" + f" or {test}" * (len(targets) > 1)


def _capacity(rows: Rows) -> str | None:
    capacity, h = constant(rows, "capacity"), constant(rows, "h")
    if capacity is None:
        return None
    if capacity in _GROWTHS:
        return f"VC dimension h = {h}{_GROWTHS[capacity]}" if h else None
    kind, _, size = capacity.partition(":")
    if kind == "finite":
        return "one rule fixed in advance" if size == "1" else f"a class of {size} rules"
    if kind == "candidates":
        return f"{size} candidates" + (f", the winner with h = {h}" if h else "")
    return f"{kind} on {size} feature{'s' * (size != '1')}" if size else f"{kind} on a line"


def heading(report: Report, rows: Rows) -> list[str]:
    if "radius" in rows:
        return [
            f"The class labels these {rows['N'][0]} examples in {rows['all_patterns'][0]} ways: "
            f"its VC entropy is about {np.log(rows['all_patterns'][0]):.4f}."
        ]
    question = report.question
    about = {question.target} if question and question.target else set(rows["target"].tolist())
    sides = {"lower": "lower bound", "both": "two-sided bound"}
    bound = sides.get((question and question.side) or "", "upper bound")
    claim = f"{bound} on {_subject(about)}"
    if report.solved:
        goal = f"r1 + {constant(rows, 'goal') or 'goal'}" if "given_gap" in rows else None
        limit = goal or constant(rows, "goal") or "the goal"
        first = f"{_UNKNOWNS[report.solved]} at which the {claim} is at most {limit}"
    else:
        first = claim[0].upper() + claim[1:]
    facts = {
        "N": (N := constant(rows, "N")) and f"N = {N} examples",
        "h": _capacity(rows),
        "r1": (r := constant(rows, "r1")) and f"training error r1 = {_short(r)}",
    }
    lines = [f"{first}, {_confidence(rows)}.", ", ".join(filter(None, facts.values()))]
    if rule := constant(rows, "rule"):
        lines.append(f"Winner: {rule}")
    return [line for line in lines if line]


def _short(number: str) -> str:
    return number if len(number) <= 12 else f"{float(number):.6g}..."


def _names(methods: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(methods))


def notes(report: Report, rows: Rows) -> list[str]:
    """A line for each kind of row that needs one."""
    if "radius" in rows:
        return [
            "patterns: the labellings with a training error of at most the radius; entropy: ln of "
            "their number. min, max: the Rademacher complexity that so many labellings can have."
        ]
    lines, methods = [], rows["method"]
    for status, meaning in _STATUS_NOTES.items():
        if (which := rows["status"] == status).any():
            lines.append(f"{status} ({_names(methods[which])}): {meaning}.")
    late = rows["choice"] == POST_HOC
    advised = late & (rows["target"] == TEST_ERROR) & ~_fixed_shadow(rows) & (not report.from_file)
    if advised.any():
        lines.append(
            f"post-hoc ({_names(methods[advised])}): k is the test-set size that suits the bound "
            "best. For a guarantee about your own test set, give -k or --shadow-size."
        )
    if (late := late & ~advised).any():
        remedy = "Naming one --method" if report.from_file else "--tune-at R"
        lines.append(
            f"post-hoc ({_names(methods[late])}): chosen or tuned after seeing r1, which the "
            f"theorem does not pay for. {remedy} makes the choice in advance."
        )
    if rounded := _names(methods[_rounded(rows)]):
        lines.append(f"r1 is no whole count of errors; {rounded} round it outward to one.")
    if report.question and report.question.target == TEST_ERROR and RISK in rows["target"]:
        lines.append("vapnik bounds the true risk, and is shown for comparison.")
    if derived := _names(name for name in dict.fromkeys(methods) if METHODS[name].derived):
        lines.append(f"Derived for this project and not peer reviewed: {derived}.")
    if "competitors" in rows and not np.isnan(rows["competitors"]).all():
        count = np.nanmax(rows["competitors"])
        lines.append(
            f"Effective number of competitors: {count:.4g} (a tie with the best counts as 1)."
        )
    if "selected" in rows:
        share = constant(rows, "epsilon_share")
        paid = "pays for the choice of a model"
        if (rows["choice"] == POST_HOC).any():
            paid += ", and not for the post-hoc choices above"
        lines.append(f"Each model gets epsilon = {share}, which {paid}.")
    return lines


def _rounded(rows: Rows) -> Array:
    down, up = error_counts(rows["r1"], rows["N"].astype(float))
    counting = [METHODS[name].counts_errors or not METHODS[name].compute for name in rows["method"]]
    return (down != up) & np.array(counting)


def _fixed_shadow(rows: Rows) -> Array:
    given = [~is_blank(rows[key]) for key in ("given_k", "given_m") if key in rows]
    return np.any([*given, np.zeros(rows["case"].size, bool)], axis=0)
