"""Notice when the rows of a table are not independent examples, from columns that go unused."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from ..errors import quote
from ..numerics.arrays import Array
from ..table.reader import Block, Table, column_key
from ..table.records import listed
from .column_roles import Guess, guess_role
from .columns import combined_codes
from .joining import Sheet

_MAX_WATCHED = 20  # Columns of one table.


def _repeats(columns: Sequence[Array]) -> bool:
    """Return whether two rows agree in every column, as far as a 64-bit hash can tell."""
    mixed = columns[0].astype(np.int64)
    for column in columns[1:]:
        mixed = mixed * np.int64(0x5851F42D4C957F2D) + column
    mixed.sort()
    return bool((mixed[1:] == mixed[:-1]).any())


def _whole_number(text: str) -> int:
    digits = text.strip().removesuffix(".0").replace(",", "").replace(" ", "")
    return int(digits) if digits.isdecimal() and len(digits) < 16 else -1


def nested_names(table: Table, parent: str = "") -> list[str]:
    """Return the dotted names of a table's nested fields, or only of those within one column."""
    names = table.nested_names()
    return [name for name in names if not parent or column_key(name).startswith(f"{parent}.")]


class RowChecks:
    """Watches the columns whose names suggest clusters, folds, models or counts.

    `candidates` are the columns to which the user gave no role. A column that is `excused`,
    because it is ignored or is read as a model, draws a condition and never a refusal.
    """

    def __init__(self, table: Table, candidates: Sequence[int], excused: Collection[int]) -> None:
        self._table, self._excused = table, excused
        width = len(table.keys)
        names = [n for n in nested_names(table) if guess_role(n) in ("cluster", "id", "fold")]
        for name in names[:_MAX_WATCHED]:
            table.find(name)  # This makes a column of a nested field that has none yet.
        candidates = [*candidates, *range(width, len(table.keys))]
        guesses = [(column, guess_role(table.header[column])) for column in candidates]
        watched = [(column, guess) for column, guess in guesses if guess]
        self._guesses: dict[int, Guess] = dict(watched[:_MAX_WATCHED])
        self._blocks: dict[int, list[Array]] = {column: [] for column in self._guesses}

    def watch(self, block: Block) -> None:
        """Keep the counts of a block, and a hash of its other watched cells: 0 for a blank."""
        for column, guess in self._guesses.items():
            if guess in ("cluster", "id"):
                cells = block.columns[column]
                values = np.fromiter(map(hash, cells), np.int64, len(cells))
            else:
                texts, codes = block.factorized(column)
                convert = _whole_number if guess in ("count", "size") else hash
                values = np.fromiter(map(convert, texts), np.int64, len(texts))[codes]
            self._blocks[column].append(values)

    def _columns(self, *guesses: Guess) -> dict[int, Array]:
        return {
            column: np.concatenate(self._blocks[column])
            for column, guess in self._guesses.items()
            if guess in guesses
        }

    def identifiers(self) -> dict[str, Array]:
        """Return the hashes of the columns that could say which example a row is about."""
        columns = self._columns("id", "cluster").items()
        keys = self._table.keys
        return {keys[c]: hashes for c, hashes in columns if keys[c] and c not in self._excused}

    def _condition(self, column: int, text: str) -> None:
        table = self._table
        table.condition(f"{table.name}: the column {quote(table.title(column))} {text}")

    def check_clusters(self, within: Sequence[Array] = (), clusters: Array | None = None) -> None:
        """Remark on ids that repeat among rows that agree in `within`, unless in one cluster."""
        repeating = []
        for column, hashes in self._columns("cluster", "id").items():
            rows = np.flatnonzero(hashes)
            if clusters is not None and rows.size:
                codes = combined_codes([each[rows] for each in (hashes, clusters, *within)])
                rows = rows[np.unique(codes, return_index=True)[1]]
            if _repeats([each[rows] for each in (hashes, *within)]):
                repeating.append(column)
        if repeating:
            others = listed([self._table.title(column) for column in repeating[1:]])
            self._condition(
                repeating[0],
                f"repeats{' across clusters' * (clusters is not None)}"
                + f" (as {'do' if repeating[2:] else 'does'} {others})" * bool(others)
                + f", but the bound takes the {'rows' if clusters is None else 'clusters'} to be "
                "independent; if rows with the same value belong together, give the column to "
                "holdout or difference as --cluster, or separate them with --by",
            )

    def _check_folds(self) -> None:
        for column, hashes in self._columns("fold").items():
            if hashes.min() != hashes.max() and _repeats([hashes]):
                self._condition(
                    column,
                    "looks like a fold, but the bound takes every row to be new to one fixed "
                    "model; if the predictions were made out of fold, give the column to holdout "
                    "in --folds, and if it marks training rows, remove them",
                )

    def _check_trials(self) -> None:
        for column, hashes in self._columns("trial").items():
            if hashes.min() != hashes.max() and _repeats([hashes]):
                self._condition(
                    column,
                    "suggests that each example was tried several times, but the bound takes the "
                    "rows to be independent; if so, add a column that names the example, and give "
                    "that to holdout or difference as --cluster",
                )

    def _check_long_table(self, within: Sequence[Array]) -> None:
        for column, models in self._columns("model").items():
            if models.min() == models.max() or not _repeats([models]):
                continue
            for other, ids in self._columns("id", "cluster").items():
                is_paired = _repeats([ids, *within]) and not _repeats([ids, models, *within])
                if is_paired and column not in self._excused:
                    rule = (
                        f"names several models that share the examples in "
                        f"{quote(self._table.title(other))}, so this is a long table; give "
                        "holdout or difference these two columns as {name} and {id}"
                    )
                    raise self._table.fault(self._table.header_line, column, None, rule)
            self._condition(
                column,
                "has several values, but the bound takes all the rows to be of one model; if it "
                "names each row's model, give it to holdout or difference as --name, with --id",
            )

    def _check_counts(self, outcomes: Sequence[Array]) -> None:
        """Refuse a table in which every outcome is listed once, beside a column of counts."""
        has_ids = any(not _repeats([ids]) for ids in self._columns("id", "cluster").values())
        for column, counts in self._columns("count", "size").items():
            if counts.min() < 0 or counts.max() < 2:
                continue
            is_table = bool(outcomes) and not has_ids and not _repeats(outcomes)
            is_count = self._guesses[column] == "count"
            if is_table and is_count and column not in self._excused:
                rule = (
                    "looks like the counts of a table in which a row stands for many examples; "
                    "give it to holdout or difference as {count}, or if each row is one example, "
                    "leave it out with {ignore}"
                )
                raise self._table.fault(self._table.header_line, column, None, rule)
            if is_table or is_count:
                self._condition(
                    column,
                    "looks like a count, but the bound takes each row for one example; if a row "
                    "stands for that many, give the column to holdout or difference as --count",
                )

    def check(self, sheet: Sheet, has_clusters: bool) -> None:
        """Run every check on a sheet of results. `has_clusters` is true if any file names them."""
        roles = sheet.having("name") + sheet.having("by") + sheet.having("folds")
        within = [each.values[0] for each in roles]
        if not sheet.having("name"):
            self._check_long_table(within)
        if not sheet.having("count"):
            outcomes = []
            if sheet.results and sheet.results.values.dtype.kind != "f" and not sheet.having("id"):
                labels = [each.values[0] for each in sheet.having("label")]
                outcomes = [*sheet.results.values, *labels, *within]
            self._check_counts(outcomes)
        self._check_folds()
        if clusters := sheet.having("cluster"):
            self.check_clusters(within, clusters[0].values[0])
        elif not has_clusters:
            self.check_clusters(within)
            if not (sheet.having("id") or self._columns("cluster", "id")):
                self._check_trials()
