"""--explain: the formula, each quantity in it with its value, and the result."""

from __future__ import annotations

import re
import textwrap

from ..bounds.catalogue import METHODS
from ..bounds.method import Method
from ..bounds.working import MEANINGS, Working
from ..errors import FieldError
from ..numerics.columns import is_blank
from ..solve.results import NOT_APPLICABLE, POST_HOC, Results
from .base import Style
from .bounds import BoundReport
from .escaping import one_line
from .rows import COLUMNS

_SYMBOL = re.compile(r"T\([^()]*\)|\|G\||[A-Za-z]+")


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


def _work(method: Method, row: Results, side: str | None, digits: int) -> list[str]:
    problem = row.problem(0).sharing(2 if side == "both" else 1)
    used = {
        n: float(x[0])
        for n, x in row.details.items()
        if x.dtype.kind in "if" and not is_blank(x)[0]
    }
    working = Working(problem, used, float(row.bound[0]))
    own = method.terms(working) if side != "lower" else {}
    named = {*_SYMBOL.findall(method.formula), "N", "r", "epsilon"}
    if named & {"d", "kappa"}:
        named |= {"k", "M", "T(M)"}
    values = {s: x for s, x in working.symbols().items() if s in named} | own
    if working.price and "KL" not in own and "B" not in own:
        values["added to ln(1/epsilon)"] = working.price
    width = max(map(len, values))
    lines = [*_wrapped(f"{method.name}: {method.summary}", ""), "", *_wrapped(method.formula), ""]
    for symbol, value in values.items():
        lines.append(
            f"  {symbol:<{width}} = {_number(value):<13} {MEANINGS.get(symbol, '')}".rstrip()
        )
    lower, bound = (COLUMNS[name].cells(row, digits)[0] for name in ("lower", "bound"))
    remarks = {
        f"The theorem needs {method.range_rule}, so the bound is 1.": row.status[0]
        == NOT_APPLICABLE,
        "epsilon is this statement's share of the whole.": abs(working.epsilon / row.epsilon[0] - 1)
        > 1e-9,
        "The lower bound is the same formula, with errors and successes exchanged.": bool(lower),
        "A constant was tuned on the observed error, so the bound is post-hoc.": row.choice[0]
        == POST_HOC,
    }
    limits = " and ".join(
        f"{words} {x}" for words, x in (("at least", lower), ("at most", bound)) if x
    )
    lines += [
        "",
        *(line for remark, holds in remarks.items() if holds for line in _wrapped(remark)),
    ]
    return [*lines, f"  Result: {limits}, rounded outward."]


class Explanation(BoundReport):
    def table(self, page: Results, style: Style) -> str:
        if (page.case != page.case[0]).any() or not page.N[0]:
            raise FieldError("explain", None, "shows the work for one case, with some examples")
        methods, digits = METHODS | {m.name: m for m in self.question.methods}, style.digits or 7
        rows = ((methods[name], page.take(slice(i, i + 1))) for i, name in enumerate(page.method))
        parts = (_work(method, row, self.question.side, digits) for method, row in rows)
        return "\n\n".join(map("\n".join, parts)) + "\n"
