"""The columns of a table of examples by what they are for, and the rows that have all of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from operator import or_
from typing import Literal

import numpy as np

from ..errors import FieldError, InputError
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import Coded, column_key, is_always_missing, is_placeholder, plain_name
from ..table.table import Column, Table

Role = Literal["label", "id", "name", "cluster", "count", "by", "folds"]
Detail = tuple[Role, int]  # A role, and a column's place among the columns that have this role.
Guess = Literal["cluster", "id", "fold", "model", "trial", "count", "size", "event"]

_INCOMPLETE = shown_everywhere(
    "incomplete-rows",
    "{source}: left out {count} of {rows} rows as incomplete{where}; the result is about complete "
    "rows only",
)
_UNITS = (
    "patient|subject|participant|person|user|username|customer|client|speaker|author|writer|"
    "student|session|question|prompt|problem|doc|document|passage|article|conversation|dialog|"
    "dialogue|query|item|study|video|lesion|slide|household|family|cluster|mrn|pid|uid|qid"
)
_SUFFIX = r"(_?(id|no|nr|num|number|name|key|hash|idx|index|code|uid))?"
_MODELS = (
    "model|method|system|algorithm|classifier|estimator|learner|checkpoint|agent|llm|policy|"
    "config|configuration|setting|wflow|workflow"
)
# The first pattern that matches the last part of a name decides. A "size" may be a count or not.
_PATTERNS: dict[Guess, str] = {
    "fold": rf"(.*_)?(k?fold|folds|resample){_SUFFIX}|(.*_)?split{_SUFFIX}|cv|rep(eat|etition)?"
    r"|set|partition|is_?(train|test|val|valid)",
    "trial": rf"(random_?)?seed|(epoch|trial|attempt|rollout){_SUFFIX}",
    "model": rf"({_MODELS}){_SUFFIX}|run(_?(id|name))?",
    "count": r"n|count|counts|freq|frequency|(n|num)_(rows|examples|cases|obs)",
    "size": r"size|total|number|num|cases|support|weight|0",
    "event": r"((event|record)_?)?(type|kind)|event",
    "cluster": rf"(.*_)?({_UNITS}){_SUFFIX}|(case|group|task|image|sample|instance)_?id",
    "id": r"(?!(.*_)?(class|label|category|target|pred|prediction|true|answer)_)(.*_)?(id|uuid)|"
    r"|\.?row(_?(index|id|no|number))?|index|idx|(file|image|img)_?(name|path)?|path|unnamed:?_0",
}
_MAX_NESTED = 20  # Fields of a JSON object that are looked at.
_PANDAS_INDEX = re.compile(r"unnamed:?_0(\.[0-9]+)?|index_level_0")
_IDENTIFIER = re.compile(r"(.*_)?(id|uuid|index|idx)|row(_?(id|no|number))?|unnamed:?_[0-9]+|")


@dataclass(frozen=True)
class Examples:
    """Rows from one source: some models' results or else features, and what describes them."""

    source: str
    table: Table  # Where the rows came from, and how to read them.
    results: Sequence[Column]  # Empty in a file of true labels.
    details: dict[Detail, Column]
    names: Sequence[str] = ()  # Of the models.
    others: Sequence[Column] = ()  # The user has not said what these are for.

    @property
    def lines(self) -> Array:
        """Each row's number in the source, or -1 for an example that the source lacks."""
        return [*self.results, *self.details.values()][0].lines

    def having(self, *roles: Role) -> list[Column]:
        """Return the columns that have any of these roles, in order."""
        return [column for role in roles for key, column in self.details.items() if key[0] == role]

    def take(self, rows: Array, lines: Array | None = None) -> Examples:
        """Return these rows, as `Column.take` does."""
        columns = (*self.results, *self.details.values(), *self.others)
        taken = {column: column.take(rows, lines) for column in columns}
        return replace(
            self,
            results=[taken[column] for column in self.results],
            details={key: taken[column] for key, column in self.details.items()},
            others=[taken[column] for column in self.others],
        )


def plain_id(text: str) -> str:
    """Return a `plain_name` with 17.0 as 17. pandas writes whole numbers so beside a gap."""
    name = text.strip() if text.isascii() else plain_name(text)
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def is_gap(text: str) -> bool:
    """Return whether an id is missing. Most ids end in a digit, and so need no closer look."""
    return not text[-1:].isdigit() and is_always_missing(text)


def cluster_name(text: str) -> str:
    """Return the same text for all the spellings of a cluster. To merge two is the safe error."""
    return "".join(plain_id(text).split()).casefold()


# What makes two texts the same value, by the role of their column.
PLAIN: defaultdict[str, Callable[[str], str]] = defaultdict(lambda: plain_id)
PLAIN |= {"label": str, "cluster": cluster_name, "by": plain_name, "name": plain_name}


def shared_codes(
    columns: Sequence[Column], plain: Callable[[str], str] | None = None
) -> tuple[list[str], list[Array]]:
    """Return the texts that occur in some columns, the blank first, and each column's indexes.

    Texts that are equal once they are made `plain` count as one.
    """
    index, found = defaultdict(count(1).__next__, {"": 0}), []
    for column in columns:
        if plain is plain_id and len(column) == len(column.table):  # Ids seldom repeat.
            found.append(np.fromiter(map(index.__getitem__, map(plain, column.texts())), np.int32))
            continue
        texts, codes = column.coded
        own = map(plain, column.distinct()) if plain else column.distinct()
        recode = np.zeros(len(texts), np.int32)
        recode[column.present] = np.fromiter(map(index.__getitem__, own), np.int32)
        found.append(recode.astype(np.min_scalar_type(-len(index) - 1))[codes])
    return list(index), found


def coded_as(column: Column, plain: Callable[[str], str] | None = None) -> Coded:
    """Return the `shared_codes` of one column."""
    texts, (codes,) = shared_codes([column], plain)
    return Coded(texts, codes)


def combined_codes(columns: Sequence[Array]) -> Array:
    """Number the different rows of some columns of codes, from 0 and in sorted order."""
    codes = np.zeros(columns[0].size, np.int64)
    for column in columns:
        codes = np.unique(codes * (int(column.max()) + 1) + column, return_inverse=True)[1]
    return codes


def is_identifier(column: Column) -> bool:
    """Return whether a column's title says that it numbers or names the rows."""
    return _IDENTIFIER.fullmatch(column.key) is not None


def is_index(column: Column) -> bool:
    """Return whether a column is the row index that pandas and R save, and not the user's own."""
    if column.place >= len(column.table.rows.header):  # JSON and Parquet keep it apart.
        return column.key == "id"
    return bool(_PANDAS_INDEX.fullmatch(column.key)) or (column.place == 0 and not column.key)


def guess_role(title: str) -> Guess | None:
    """Return what a column with this title seems to hold, if not results or features."""
    key = column_key(re.sub(r"(?<=[a-z])I[dD]$", "_id", title.strip()))  # As in PassengerId.
    # In a nested name such as item.id the whole name may tell, and in doc.question the last part.
    for name in (key.replace(".", "_"), key.rpartition(".")[2]):
        for guess, pattern in _PATTERNS.items():
            if re.fullmatch(pattern, name):
                return guess
    return None


def _remaining_columns(table: Table, taken: Collection[Column]) -> Iterator[Column]:
    """Yield the named columns that are not `taken`. A row index is skipped."""
    parents, nested = {c.key.partition(".")[0] for c in taken}, table.rows.nested_names
    for column in map(table.__getitem__, range(len(table.rows.header))):
        is_parent = column.key in parents and any(x.startswith(f"{column.title}.") for x in nested)
        if column in taken or is_parent:
            continue
        if is_index(column):
            note = f"column {column.place + 1} has no name, so it is skipped as a row index"
            table.remarks.note(f"{table.name}: {note}")
        elif column.key:
            yield table.need(column.key)
        else:
            rule = f"lies in a column with no name; name it, or give {{ignore}} {column.title}"
            column.refuse(column.map(str.strip), rule)


def examples_of(
    table: Table,
    details: dict[Detail, Column],
    names: Sequence[str] | None,
    left_out: Collection[Column] = (),
) -> Examples:
    """Return a file's rows. The results are the columns of these `names`, or with None the rest."""
    if names is None:
        results = list(_remaining_columns(table, [*details.values(), *left_out]))
    else:
        results = [c for c in dict.fromkeys(map(table.need, names)) if c not in left_out]
    for (role, _), column in details.items():
        if column in results and role != "by":
            raise FieldError(role, column.title, "cannot also be a feature, or hold results")
    telling = [x for x in table.rows.nested_names if guess_role(x) in ("cluster", "id", "fold")]
    for name in telling[:_MAX_NESTED]:
        table.find(name)  # This makes a column of the field, so that it can raise a doubt.
    used = {*details.values(), *(results if names else ())}
    others = [c for c in table if c not in used and c.place not in table.rows.unreadable]
    return Examples(table.name, table, results, details, [c.title for c in results], others)


def complete_rows(examples: Examples, missing: Sequence[tuple[Column, Array]], skip: bool) -> Array:
    """Return the rows that have a value in some columns, each given with the rows that have none.

    A missing value is refused unless `skip` is set.
    """
    incomplete = reduce(or_, (rows for _, rows in missing), np.zeros(examples.lines.size, bool))
    if incomplete.any() and not skip:
        row, offers = int(incomplete.argmax()), examples.table.reading.offers
        column, remedy = next(column for column, rows in missing if rows[row]), "leave its row out"
        if column in examples.results and "missing" in offers:
            remedy = "count it against the model with {missing} worst"
            if "skip_incomplete" in offers:
                remedy += " ({skip_incomplete} leaves such rows out, which can flatter a model)"
        elif "skip_incomplete" in offers:
            remedy = "leave such rows out with {skip_incomplete}"
        if is_placeholder(column.cell(row)):
            remedy += "; if it is a class, give the class another name"
        raise column.fault(row, f"is missing; fill it in, or {remedy}")
    if incomplete.all():
        raise InputError(f"{examples.source}: has no complete row")
    if (lines := examples.lines[incomplete]).size:
        shown = list(map(str, lines[lines >= 0][:5].tolist()))
        some = ", ".join([*shown, "..."] if lines.size > len(shown) else shown)
        where = f" ({'rows' if lines.size > 1 else 'row'} {some})" if shown else ""
        values = {"source": examples.source, "count": lines.size, "rows": incomplete.size}
        examples.table.remarks.condition(_INCOMPLETE.about(**values, where=where))
    return ~incomplete
