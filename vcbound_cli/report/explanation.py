"""--explain: the formula, each quantity in it with its value, and the result."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator

from ..bounds.catalogue import METHODS
from ..bounds.method import MEANINGS, Method, Working
from ..errors import FieldError
from ..evidence.metrics import METRICS
from ..numerics.columns import is_blank
from ..rows.answer import PlanAnswer
from ..rows.columns import COLUMNS, Column, columns, detail_column
from ..rows.results import NOT_APPLICABLE, POST_HOC, Results
from .bounds import BoundReport, in_pages
from .escaping import one_line
from .terminal import draw
from .writers import Style

_SYMBOL = re.compile(r"T\([^()]*\)|\|G\||[A-Za-z]+")


def _number(value: float) -> str:
    return f"{value:.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:.7g}"


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    wrapper = textwrap.TextWrapper(80, indent, indent + "  ", break_on_hyphens=False)
    return wrapper.wrap(one_line(text))


def _limits(row: Results, digits: int, *sides: Column[Results]) -> str:
    lower, upper = (side.cells(row, digits)[0] for side in sides)
    return " and ".join(filter(None, [lower and f"at least {lower}", upper and f"at most {upper}"]))


def _quantities(method: Method, row: Results, side: str | None) -> dict[str, float]:
    """Return the shared symbols that the method's formula names, and then the method's own."""
    numbers = {title: x for title, x in row.details.items() if x.dtype.kind in "if"}
    used = {title: float(x[0]) for title, x in numbers.items() if not is_blank(x)[0]}
    working = Working(row.problem(0).sharing(2 if side == "both" else 1), used, float(row.bound[0]))
    own = method.terms(working) if side != "lower" else {}
    named = {*_SYMBOL.findall(method.formula), "N", "r", "epsilon"}
    if named & {"d", "kappa"}:
        named |= {"k", "M", "T(M)"}
    values = {symbol: x for symbol, x in working.symbols().items() if symbol in named} | own
    if working.price and "KL" not in own and "B" not in own:
        values["added to ln(1/epsilon)"] = working.price
    return values


def _work(method: Method, row: Results, side: str | None, digits: int) -> list[str]:
    values = _quantities(method, row, side)
    width, summary = max(map(len, values)), f"{method.name}: {method.summary}"
    lines = [*_wrapped(summary, ""), "", *_wrapped(method.formula), ""]
    for symbol, value in values.items():
        meaning = MEANINGS.get(symbol, "")
        lines.append(f"  {symbol:<{width}} = {_number(value):<13} {meaning}".rstrip())
    lower = COLUMNS["lower"].cells(row, digits)[0]
    is_outside, is_post_hoc = row.status[0] == NOT_APPLICABLE, row.choice[0] == POST_HOC
    has_units = row.details.keys() >= {"range", "difference"}
    is_share = abs(values["epsilon"] / row.epsilon[0] - 1) > 1e-9
    remarks = {
        f"The theorem needs {method.range_rule}, so the bound is 1.": is_outside,
        "epsilon is this statement's share of the whole.": is_share,
        "The lower bound is the same formula, with errors and successes exchanged.": bool(lower),
        "r is for losses from 0 to 1, and the result is in the metric's units.": has_units,
        "A constant was tuned on the observed error, so the bound is post-hoc.": is_post_hoc,
    }
    lines.append("")
    lines += [line for remark, holds in remarks.items() if holds for line in _wrapped(remark)]
    lines.append(f"  Result: {_limits(row, digits, *columns('lower bound'))}, rounded outward.")
    if "observed" in row.details:
        units = detail_column("at_least", "down"), detail_column("at_most", "up")
        words, limits = METRICS[row.details["metric"][0]].words, _limits(row, digits, *units)
        lines.append(f"  That is for a loss from 0 to 1. The {words} is {limits}.")
    return lines


def explain(report: BoundReport, blocks: Iterable[Results], style: Style) -> Iterator[str]:
    """Yield the work behind each row of one case. For a plan, it follows the table of the plan."""
    methods = METHODS | {method.name: method for method in report.question.methods}
    for page in in_pages(blocks):
        if (page.case != page.case[0]).any() or not page.N[0]:
            raise FieldError("explain", None, "shows the work for one case, with some examples")
        if isinstance(report.answer, PlanAnswer):
            yield draw(next(report.sheets([page], style)), style)
        for i, name in enumerate(page.method):
            row = page.take(slice(i, i + 1))
            lines = _work(methods[name], row, report.question.side, style.digits or 7)
            yield "\n".join(lines) + "\n"
