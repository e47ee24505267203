"""The columns of a row of bounds."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from operator import attrgetter

from ..bounds.catalogue import METHODS
from ..inputs.case import FIELDS
from ..numerics.columns import is_blank
from ..solve.results import Results
from .columns import Column, Kind


def _own(titles: str, kind: Kind, is_key: bool = False) -> list[Column[Results]]:
    return [Column(title, kind, attrgetter(title), is_key) for title in titles.split()]


def _detail(title: str, kind: Kind) -> Column[Results]:
    return Column(title, kind, lambda rows: rows.detail(title, object if kind == "text" else float))


def given(field: str, title: str = "") -> Column[Results]:
    """An input as the user gave it."""
    return Column(title or field, "exact", lambda rows: rows.input(field), is_key=True)


COLUMNS = {
    column.title: column
    for column in (
        *_own("N h epsilon r1", "exact", is_key=True),
        *_own("capacity method", "word", is_key=True),
        *_own("target status choice", "word"),
        *_own("bound vapnik", "up"),
        *_own("lower gain", "down"),
        *(
            _detail(title, "exact")
            for title in ("k", "m", "zeta", "level", "selected", "patterns", "candidates")
        ),
        *(_detail(title, "near") for title in ("alpha", "competitors", "epsilon_share")),
        _detail("rule", "text"),
        given("tune_at"),
    )
}


def columns(titles: str) -> list[Column[Results]]:
    return [COLUMNS[title] for title in titles.split()]


CASE = columns("N h capacity epsilon r1")
STANDARD = CASE + columns("method target k m alpha bound vapnik gain status choice")
DETAILS = columns("zeta level tune_at patterns candidates")
# A user's column of one of these titles is renamed, whether or not the run has such a column.
_RESERVED = {*COLUMNS, *METHODS, "details", "goal", "radius", "entropy", "rademacher_error"}
_RESERVED |= {"rademacher_min", "rademacher_max"}


def input_columns(fields: Collection[str], when: Collection[str]) -> list[Column[Results]]:
    """The columns of those inputs that have one at those times."""
    return [
        COLUMNS[name] for name, field in FIELDS.items() if name in fields and field.column in when
    ]


def passed_columns(titles: Iterable[str]) -> list[Column[Results]]:
    def column(key: str) -> Column[Results]:
        title = key
        while title in taken or title.lower() in taken:
            title = f"input_{title}"
        taken.add(title)
        return Column(title, "text", lambda rows: rows.passed[key])

    taken = set(_RESERVED)
    return list(map(column, titles))


def constant(column: Column[Results], rows: Results, digits: int = 4) -> str | None:
    """A column's value as text, if every row has the same one."""
    values = column.of(rows)
    if is_blank(values[:1])[0] or not (values == values[0]).all():
        return None
    return column.cells(rows.take(slice(1)), digits)[0]
