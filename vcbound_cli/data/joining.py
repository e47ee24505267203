"""Line up the results of several models, from several files or from a long table, by example."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.results import Scoring
from ..numerics.arrays import Array
from .columns import Columns, Remarks, check_size, combined_codes, concatenated

MAX_JOINED_MODELS = 10**4

Role = Literal["label", "id", "name", "cluster", "count", "by", "folds"]
Detail = tuple[Role, int]  # A role, and a column's place among the columns that have this role.


class Sheet(NamedTuple):
    """Rows from one source: the results of some models, and columns that describe the rows.

    In sheets that are joined, the columns of one role share their texts.
    """

    source: str
    lines: Array  # Each row's number in the source, or -1 for an example that the source lacks.
    results: Columns | None  # None in a file of true labels.
    details: Mapping[Detail, Columns]
    # Hashes of the unused columns that look like ids, by name, to check a join by position.
    identifiers: Mapping[str, Array]

    def having(self, role: Role) -> list[Columns]:
        """Return the columns that have a role, in order."""
        return [self.details[key] for key in sorted(self.details) if key[0] == role]

    def take(self, rows: Array) -> Sheet:
        return Sheet(
            self.source,
            self.lines[rows],
            self.results and self.results.take(rows),
            {key: columns.take(rows) for key, columns in self.details.items()},
            {name: hashes[rows] for name, hashes in self.identifiers.items()},
        )


def _split_by_model(sheet: Sheet) -> list[Sheet]:
    """Return a sheet for each model of a long table, in the order of the models' first rows."""
    if sheet.results is None or (names := sheet.details.get(("name", 0))) is None:
        return [sheet]
    names.refuse(names.blank(), "is missing; every row must name its model")
    codes, titles = names.values[0], sheet.results.names
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order])) + 1
    if starts.size >= MAX_JOINED_MODELS:
        raise FieldError("name", names.names[0], f"names over {MAX_JOINED_MODELS:,} models")
    details = {key: columns for key, columns in sheet.details.items() if key[0] != "name"}
    sheets = []
    for rows in sorted(np.split(order, starts), key=lambda rows: rows[0]):
        model = names.texts[codes[rows[0]]]
        models = [model] if len(titles) == 1 else [f"{model}: {title}" for title in titles]
        source, results = (
            f"{sheet.source}, model {quote(model)}",
            sheet.results._replace(names=models),
        )
        sheets.append(Sheet(source, sheet.lines, results, details, sheet.identifiers).take(rows))
    return sheets


def _rows_by_position(sheets: Sequence[Sheet], remarks: Remarks) -> list[Array]:
    first = sheets[0]
    seen: dict[str, tuple[Sheet, Array]] = {}
    for sheet in sheets:
        if sheet.lines.size != first.lines.size:
            short, long = sorted((first, sheet), key=lambda each: each.lines.size)
            raise FieldError(
                "id",
                None,
                f"missing, so rows are joined by position, but {short.source} has "
                f"{short.lines.size} rows and {long.source} has {long.lines.size}, from its row "
                f"{long.lines[short.lines.size]} on unmatched; name the column of ids",
            )
        for name, hashes in sheet.identifiers.items():
            other, expected = seen.setdefault(name, (sheet, hashes))
            if (differ := hashes != expected).any():
                row = int(differ.argmax())
                raise FieldError(
                    "id",
                    None,
                    f"missing, so rows are joined by position, but the column {quote(name)} "
                    f"differs between row {other.lines[row]} of {other.source} and row "
                    f"{sheet.lines[row]} of {sheet.source}; name the column of ids",
                )
    remarks.condition(
        "the rows were joined by position, so they must list the same examples in the same "
        f"order; to join them by a column, give {remarks.option('id')}"
    )
    return [np.arange(first.lines.size)] * len(sheets)


def _codes(columns: Sequence[Array]) -> Array:
    """Return small numbers that tell the rows apart. A lone column of ids is its own numbers."""
    return columns[0] if len(columns) == 1 else combined_codes(columns)


def _occurrences(codes: Array) -> Array:
    """Return, for each row, how many earlier rows have the same code."""
    earlier = np.zeros(codes.size, np.int64)
    if np.bincount(codes).max() > 1:
        order = np.argsort(codes, kind="stable")
        earlier[order] = np.arange(codes.size) - np.searchsorted(codes[order], codes[order])
    return earlier


def _keys(sheet: Sheet, keys: Sequence[Detail], clustered: bool) -> tuple[list[Array], Array]:
    """Return the columns that identify a sheet's examples, and each row's number among its twins.

    Only with clusters may an example have several rows.
    """
    ids = sheet.details["id", 0]
    ids.refuse(ids.blank(), "is missing; every row needs an id")
    columns = [sheet.details[key].values[0] for key in keys]
    twins = _occurrences(_codes(columns))
    if not clustered:
        rule = "repeats within one model and group; if the rows are repeated trials of one "
        rule += "example, give {cluster}; if they are of different models, give {name}"
        if any(role == "folds" for role, _ in keys):
            rule = "occurs twice in one fold; if there were several rounds of folds, list the "
            rule += "column of rounds in {folds} too"
        ids.refuse(twins[None] > 0, rule)
    return columns, twins


def _rows_by_id(sheets: Sequence[Sheet]) -> list[Array]:
    """Return, for each sheet, its row for each example, or -1. A file of labels comes last."""
    models = [sheet for sheet in sheets if sheet.results]
    keys = [key for key in sheets[0].details if key[0] in ("id", "by", "folds")]
    keys = [key for key in keys if all(key in sheet.details for sheet in models)]
    clustered = any(sheet.having("cluster") for sheet in sheets)
    examples, example_twins = _keys(sheets[0], keys, clustered)
    found = [np.arange(example_twins.size)]
    for sheet in sheets[1:]:
        shared = [i for i, key in enumerate(keys) if key in sheet.details]
        columns, twins = _keys(sheet, [keys[i] for i in shared], clustered)
        pairs = [np.append(examples[i], new) for i, new in zip(shared, columns, strict=True)]
        if twins.any() or (sheet.results and example_twins.any()):
            pairs.append(np.concatenate([example_twins, twins]))
        codes = _codes(pairs)
        old, new = np.split(codes, [example_twins.size])
        row_of = np.full(int(codes.max()) + 1, -1)
        row_of[new] = np.arange(new.size)
        rows = row_of[old]
        row_of[old] = -1
        extra = np.flatnonzero(row_of[new] >= 0)
        found.append(np.concatenate([rows, extra]))
        check_size(sheet.source, found[-1].size, len(models))
        if sheet.results:
            examples = [np.append(a, b[extra]) for a, b in zip(examples, columns, strict=True)]
            example_twins = np.append(example_twins, twins[extra])
    size = found[-1].size
    return [np.append(rows, np.full(size - rows.size, -1)) for rows in found]


def _lacks_id(
    sheet: Sheet, example: int, sheets: Sequence[Sheet], found: Sequence[Array], remedy: str
) -> FieldError:
    holder = next(i for i, rows in enumerate(found) if rows[example] >= 0)
    rule = f"has no row in {sheet.source}; {remedy}"
    return sheets[holder].details["id", 0].error(0, int(found[holder][example]), rule)


def _refuse_absent_results(sheets: Sequence[Sheet], found: Sequence[Array]) -> None:
    for sheet, rows in zip(sheets, found, strict=True):
        if sheet.results and (rows < 0).any():
            remedy = "add its result, or count it against the model with {missing} worst"
            raise _lacks_id(sheet, int(rows.argmin()), sheets, found, remedy)


def _merged_detail(
    key: Detail, sheets: Sequence[Sheet], found: Sequence[Array], skip: bool | None
) -> Columns:
    """Return a column for all the examples, from the sheets that have it. Those must agree."""
    having = [i for i, sheet in enumerate(sheets) if key in sheet.details]
    column = concatenated([sheets[i].details[key] for i in having])
    values, blank = column.values[0], column.blank()[0]
    chosen, start = np.full(found[0].size, -1), 0
    for i in having:
        rows = np.where(found[i] < 0, -1, found[i] + start)
        is_open = (chosen < 0) | blank[chosen]
        differ = (rows >= 0) & ~blank[rows] & ~is_open & (values[rows] != values[chosen])
        if differ.any():
            rule = "differs from the value that another row gives for the same example; make "
            rule += "them agree, or give each model's rows in a run of their own"
            raise column.error(0, int(rows[differ.argmax()]), rule)
        chosen = np.where(is_open & (rows >= 0), rows, chosen)
        start += sheets[i].lines.size
    if (chosen < 0).any() and not skip:
        remedy = f"add a row with its {quote(column.names[0])}"
        remedy += ", or leave such examples out with {skip_incomplete}" * (skip is not None)
        raise _lacks_id(sheets[having[0]], int(chosen.argmin()), sheets, found, remedy)
    return column.take(chosen)


def _refuse_split_examples(sheet: Sheet) -> None:
    """Refuse an id that lies in two clusters, since those clusters would not be independent."""
    for ids, clusters in zip(sheet.having("id"), sheet.having("cluster"), strict=False):
        codes = _codes([each.values[0] for each in (ids, *sheet.having("by"))])
        known = ~clusters.blank()[0]
        cluster_of = np.zeros(int(codes.max()) + 1, np.int64)
        cluster_of[codes[known]] = clusters.values[0, known]
        rule = "occurs in two clusters; {cluster} must keep all the rows of an example together"
        ids.refuse(known & (cluster_of[codes] != clusters.values), rule)


def joined(sheets: Sequence[Sheet], scoring: Scoring, remarks: Remarks) -> Sheet:
    """Return one sheet with a row for each example and a column of results for each model.

    Sheets are joined by their ids if they have any, and otherwise by position.
    """
    sheets = [part for sheet in sheets for part in _split_by_model(sheet)]
    sheets.sort(key=lambda sheet: sheet.results is None)
    has_ids = bool(sheets[0].having("id"))
    if len(sheets) == 1 and not has_ids:
        return sheets[0]
    found = _rows_by_id(sheets) if has_ids else _rows_by_position(sheets, remarks)
    if scoring.missing != "worst" and not scoring.skip_incomplete:
        _refuse_absent_results(sheets, found)
    keys = dict.fromkeys(key for sheet in sheets for key in sheet.details)
    details = {key: _merged_detail(key, sheets, found, scoring.skip_incomplete) for key in keys}
    pairs = zip(sheets, found, strict=True)
    parts = [sheet.results.take(rows) for sheet, rows in pairs if sheet.results]
    results = concatenated(parts, side_by_side=True)
    if len(set(results.names)) < len(results.names):
        twice = next(name for name in results.names if results.names.count(name) > 1)
        raise InputError(f"two models are named {quote(twice)}; give each model once")
    lines = np.where(found[0] < 0, -1, sheets[0].lines[found[0]])
    sheet = Sheet(sheets[0].source, lines, results, details, {})
    _refuse_split_examples(sheet)
    return sheet
