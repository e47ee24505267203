"""--explain: the formula, each quantity in it with its value, and the result."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from ..bounds.catalogue import METHODS
from ..bounds.method import MEANINGS, Method
from ..evidence.metrics import METRICS
from ..rows.bound_columns import COLUMNS, columns, detail_column
from ..rows.columns import Column
from ..rows.results import NOT_APPLICABLE, POST_HOC, Results
from .base import Style
from .bounds import BoundReport
from .escaping import one_line


def _number(value: float) -> str:
    return f"{value:.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:.7g}"


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        one_line(text),
        80,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_on_hyphens=False,
    )


def _limits(row: Results, digits: int, sides: Iterable[Column[Results]]) -> str:
    cells = zip(
        ("at least", "at most"), (side.cells(row, digits)[0] for side in sides), strict=True
    )
    return " and ".join(f"{words} {limit}" for words, limit in cells if limit)


def _work(method: Method, row: Results, digits: int) -> list[str]:
    values: dict[str, float] = row.details["work"][0]
    width = max(map(len, values))
    lines = [
        *_wrapped(f"{method.name}: {method.text.summary}", ""),
        "",
        *_wrapped(method.text.formula),
        "",
    ]
    for symbol, value in values.items():
        lines.append(
            f"  {symbol:<{width}} = {_number(value):<13} {MEANINGS.get(symbol, '')}".rstrip()
        )
    lower = COLUMNS["lower"].cells(row, digits)[0]
    is_outside, is_post_hoc = row.status[0] == NOT_APPLICABLE, row.choice[0] == POST_HOC
    is_share = abs(values["epsilon"] / row.epsilon[0] - 1) > 1e-9
    remarks = {
        f"The theorem needs {method.range_rule}, so the bound is 1.": is_outside,
        "epsilon is this statement's share of the whole.": is_share,
        "The lower bound is the same formula, with errors and successes exchanged.": bool(lower),
        "r is for losses from 0 to 1, and the result is in the metric's units.": "range"
        in row.details
        and "difference" in row.details,
        "A constant was tuned on the observed error, so the bound is post-hoc.": is_post_hoc,
    }
    lines += [
        "",
        *(line for remark, holds in remarks.items() if holds for line in _wrapped(remark)),
    ]
    lines.append(f"  Result: {_limits(row, digits, columns('lower bound'))}, rounded outward.")
    if "observed" in row.details:
        units = [detail_column("at_least", "down"), detail_column("at_most", "up")]
        words = METRICS[row.details["metric"][0]].words
        lines.append(
            f"  That is for a loss from 0 to 1. The {words} is {_limits(row, digits, units)}."
        )
    return lines


class Explanation(BoundReport):
    """Shows rows to which `api.commentary.add_work` has added their quantities."""

    def text(self, page: Results, style: Style) -> str:
        methods, digits = METHODS | {m.name: m for m in self.question.methods}, style.digits or 7
        rows = ((methods[name], page.take(slice(i, i + 1))) for i, name in enumerate(page.method))
        parts = (_work(method, row, digits) for method, row in rows)
        return "\n\n".join(map("\n".join, parts)) + "\n"
