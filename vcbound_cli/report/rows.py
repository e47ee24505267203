"""The columns of a row of bounds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from decimal import ROUND_FLOOR, Context, Decimal
from operator import attrgetter, methodcaller

import numpy as np

from ..bounds.catalogue import METHODS
from ..complexity.base import spelled
from ..evidence.pair import Pair
from ..inputs.case import FIELDS, QUANTITIES
from ..numerics.arrays import Array
from ..numerics.columns import is_blank, map_texts
from ..solve.question import Question
from ..solve.results import Results
from .columns import Column, Kind


def _own(titles: str, kind: Kind, is_key: bool = False) -> list[Column[Results]]:
    return [Column(title, kind, attrgetter(title), is_key) for title in titles.split()]


def _details(titles: str, kind: Kind) -> list[Column[Results]]:
    dtype = object if kind in ("word", "text") else float
    return [Column(title, kind, methodcaller("detail", title, dtype)) for title in titles.split()]


def given(field: str, title: str = "") -> Column[Results]:
    """An input as the user gave it."""
    return Column(
        title or FIELDS[field].title, "exact", lambda rows: rows.input(field), is_key=True
    )


def _origins(rows: Results) -> Array:
    origins = map_texts(
        rows.method.tolist(), lambda n: "derived" if METHODS[n].derived else "published"
    )
    return np.array(origins, object)


COLUMNS = {
    column.title: column
    for column in (
        *(given(name) for name, field in FIELDS.items() if field.column != "never"),
        *_own("N h epsilon", "exact", is_key=True),
        *_own("r1", "rate", is_key=True),
        *_own("capacity", "label", is_key=True),
        *_own("method", "word", is_key=True),
        *_own("target status choice", "word"),
        *_own("bound vapnik", "up"),
        *_own("lower gain", "down"),
        *_details("k m zeta level selected patterns candidates", "exact"),
        *_details("errors only_a only_b draws_epsilon lambdas", "exact"),
        *_details("difference", "rate"),
        *_details("r1_bound", "up"),
        *_details("alpha competitors epsilon_share best_lambda", "near"),
        *_details("power", "down"),
        *_details("metric verdict", "word"),
        *_details("rule model group class model_a model_b", "text"),
        Column("origin", "word", _origins),
    )
}


def columns(titles: str) -> list[Column[Results]]:
    return [COLUMNS[title] for title in titles.split()]


CASE = columns("N h capacity epsilon r1")
STANDARD = CASE + columns("method target k m alpha bound vapnik gain status choice")
DETAILS = columns("zeta level tune_at patterns candidates")
# A user's column of one of these titles is renamed, whether or not the run has such a column.
_RESERVED = {column.title for column in (*STANDARD, *DETAILS)}
DETAILS += columns("best_lambda lambdas")
_RESERVED |= {name for name, method in METHODS.items() if method.release == 1}
_RESERVED |= {"details", "goal", "lower", "selected", "epsilon_share", "rule", "competitors"}
_RESERVED |= {"radius", "entropy", "rademacher_error", "rademacher_min", "rademacher_max"}


def retitled(**titles: str) -> list[Column[Results]]:
    pairs = ((COLUMNS[name], title) for name, title in titles.items())
    return [Column(title, column.kind, column.of) for column, title in pairs]


def input_columns(fields: Collection[str], when: Collection[str]) -> list[Column[Results]]:
    """The columns of those inputs that have one at those times."""
    own = [f.title for name, f in FIELDS.items() if name in fields and f.column in when]
    # An estimate from draws shows what it came to, and what it cost.
    return columns(" ".join([*own, "draws_epsilon r1_bound" if "draws" in own else ""]))


def is_about_pairs(question: Question) -> bool:
    return all(method.evidence is Pair for method in question.methods)


def pair_columns(question: Question, extra: Iterable[Column[Results]]) -> list[Column[Results]]:
    own = columns("N only_a only_b epsilon method target difference lower bound verdict choice")
    has_class = any(method.needs != "unchosen" for method in question.methods)
    return list(
        dict.fromkeys([*own, *extra, *columns("h capacity k m disagreement" if has_class else "")])
    )


class Curve(Column[Results]):
    """A user's own bound, which is rounded like ours."""

    def __init__(self, title: str, key: str) -> None:
        super().__init__(title, "up", lambda rows: rows.passed[key])
        self.key = key


class _Shared(Column[Results]):
    """A user's column that is an input in some rows, and shows there the number that was used."""

    def __init__(self, title: str, key: str, field: str) -> None:
        def of(rows: Results) -> Array:
            return np.where(self.numbers(rows), spelled(rows.input(field)), rows.passed[key])

        super().__init__(title, "text", of)
        self.field = field

    def numbers(self, rows: Results) -> Array:
        return ~is_blank(rows.input(self.field))


def passed_columns(
    titles: Iterable[str], own: Iterable[str], curves: Collection[str], fields: Mapping[str, str]
) -> list[Column[Results]]:
    """`own` are the titles that this run has besides the usual ones; `fields`, those of inputs."""

    def column(key: str) -> Column[Results]:
        title = key
        while title in taken or title.lower() in taken:
            title = f"input_{title}"
        taken.add(title)
        if key in curves:
            return Curve(title, key)
        if fields.get(key) in QUANTITIES:
            return _Shared(title, key, fields[key])
        return Column(title, "text", lambda rows: rows.passed[key])

    taken = {*_RESERVED, *own}
    return list(map(column, titles))


def constant(column: Column[Results], rows: Results, digits: int = 4) -> str | None:
    """A column's value as text, if every row has the same one."""
    values = column.of(rows)
    if is_blank(values[:1])[0] or not (values == values[0]).all():
        return None
    return column.cells(rows.take(slice(1)), digits)[0]


def limits(rows: Results, digits: int) -> str:
    """The first row's, in words."""
    lower, bound = (c.cells(rows.take(slice(1)), digits)[0] for c in columns("lower bound"))
    if lower and bound:
        return f"between {lower} and {bound}"
    return f"at least {lower}" if lower else f"at most {bound}"


def percent(epsilon: str) -> str:
    """1 - epsilon, rounded down."""
    if float(epsilon) < 1e-6:
        return f"1 - {epsilon}"
    return f"{float(Context(prec=8, rounding=ROUND_FLOOR).fma(Decimal(epsilon), -100, 100)):.8g}%"
