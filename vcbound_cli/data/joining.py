"""Line up the results of several models, from several files or from a long table, by example."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.results import Scoring
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from ..table.cells import Coded, TypedCells, listed
from ..table.files import check_size
from ..table.table import Column
from .doubts import guess_role, is_vouched_for
from .examples import (
    Detail,
    Examples,
    cluster_name,
    coded_as,
    combined_codes,
    plain_id,
    plain_name,
    shared_codes,
)

MAX_JOINED_MODELS = 10**4
_BY_POSITION = Condition(
    "joined-by-position",
    "the rows were joined by position, so they must list the same examples in the same order; to "
    "join them by a column, give --id",
    Prominence.EVERYWHERE,
)


def split_by_model(parts: Sequence[Examples], picked: Sequence[str]) -> list[Examples]:
    """Split each long table by its models: those `picked`, or else all, in the rows' order."""
    split, found = [], {}
    for part in parts:
        if not (part.results and part.having("name")):
            split.append(part)
            continue
        column = part.details["name", 0]
        texts, codes = coded_as(column, plain_name)
        column.refuse(codes == 0, "is missing; every row must name its model")
        if len(texts) > MAX_JOINED_MODELS + 1:
            raise FieldError("name", column.title, f"names over {MAX_JOINED_MODELS:,} models")
        order = np.argsort(codes, kind="stable")
        rest = replace(part, details={k: c for k, c in part.details.items() if k[0] != "name"})
        for rows in sorted(np.split(order, np.flatnonzero(np.diff(codes[order])) + 1), key=min):
            model = texts[codes[rows[0]]]
            names = [f"{model}: {name}" for name in part.names] if part.names[1:] else [model]
            source = f"{part.source}, model {quote(model)}"
            split.append(replace(rest.take(rows), source=source, names=names))
            found[model] = split[-1]
    if unknown := [name for name in picked if name not in found]:
        raise FieldError("models", unknown[0], f"is no column, nor one of {listed(list(found))}")
    return (
        [*map(found.__getitem__, picked), *(p for p in split if not p.results)] if picked else split
    )


def _rows_by_position(parts: Sequence[Examples]) -> list[Array]:
    first, start = parts[0], "missing, so rows are joined by position, but"
    seen: dict[str, tuple[Examples, Column]] = {}
    for part in parts:
        if part.lines.size != first.lines.size:
            short, long = sorted((first, part), key=lambda each: each.lines.size)
            rule = (
                f"{start} {short.source} has {short.lines.size} rows and {long.source} has "
                f"{long.lines.size}, from its row {long.lines[short.lines.size]} on unmatched"
            )
            raise FieldError("id", None, f"{rule}; name the column of ids")
        for column in part.others:
            if column.key and guess_role(column.title) in ("id", "cluster"):
                other, expected = seen.setdefault(column.key, (part, column))
                if column is expected or is_vouched_for(column):
                    continue
                if (differ := np.not_equal(*shared_codes([column, expected], plain_id)[1])).any():
                    row = int(differ.argmax())
                    rule = (
                        f"{start} the column {quote(column.key)} differs between row "
                        f"{other.lines[row]} of {other.source} and row {part.lines[row]} of "
                        f"{part.source}"
                    )
                    raise FieldError("id", None, f"{rule}; name the column of ids")
    first.table.remarks.condition(_BY_POSITION)
    return [np.arange(first.lines.size)] * len(parts)


def _codes(columns: Sequence[Array]) -> Array:
    """Return small numbers that tell the rows apart. A lone column of ids is its own numbers."""
    return columns[0] if len(columns) == 1 else combined_codes(columns)


def _detail_codes(parts: Sequence[Examples], key: Detail) -> tuple[list[str], dict[int, Array]]:
    """Return the texts of one detail, and its codes in each part that has it, by place."""
    having = [i for i, part in enumerate(parts) if key in part.details]
    plain = {"label": None, "cluster": cluster_name, "by": plain_name}.get(key[0], plain_id)
    texts, codes = shared_codes([parts[i].details[key] for i in having], plain)
    return texts, dict(zip(having, codes, strict=True))


def _twins(part: Examples, keys: Sequence[Array], has_clusters: bool) -> Array:
    """Return how many earlier rows are about the same example. Only with clusters may any be."""
    codes, ids = _codes(keys), part.details["id", 0]
    earlier = np.zeros(codes.size, np.int64)
    if np.bincount(codes).max() > 1:
        order = np.argsort(codes, kind="stable")
        earlier[order] = np.arange(codes.size) - np.searchsorted(codes[order], codes[order])
    if part.having("folds"):
        rule = "occurs twice in one fold; if there were several rounds of folds, list the column "
        ids.refuse(earlier > 0, rule + "of rounds in {folds} too")
    if not has_clusters:
        rule = "repeats within one model and group; if the rows are repeated trials of one "
        rule += "example, give {cluster}; if they are of different models, give {name}"
        ids.refuse(earlier > 0, rule)
    return earlier


def _rows_by_id(parts: Sequence[Examples]) -> list[Array]:
    """Return, for each part, its row for each example, or -1. A file of labels comes last."""
    models = [part for part in parts if part.results]
    details = [key for key in parts[0].details if key[0] in ("id", "by", "folds")]
    keys = {k: _detail_codes(parts, k)[1] for k in details if all(k in x.details for x in models)}
    has_clusters = any(part.having("cluster") for part in parts)
    found: list[Array] = []
    known = {key: np.zeros(0, np.int64) for key in keys}  # The keys of the examples so far.
    known_twins = np.zeros(0, np.int64)
    for i, part in enumerate(parts):
        part.details["id", 0].refuse(keys["id", 0][i] == 0, "is missing; every row needs an id")
        own = {key: codes[i] for key, codes in keys.items() if i in codes}
        twins = _twins(part, list(own.values()), has_clusters)
        pairs = [np.append(known[key], codes) for key, codes in own.items()]
        if twins.any() or (part.results and known_twins.any()):
            pairs.append(np.append(known_twins, twins))
        codes = _codes(pairs)
        old, new = np.split(codes, [known_twins.size])
        row_of = np.full(int(codes.max()) + 1, -1)
        row_of[new] = np.arange(new.size)
        rows = row_of[old]
        row_of[old] = -1
        extra = np.flatnonzero(row_of[new] >= 0)
        found.append(np.append(rows, extra))
        check_size(part.source, found[-1].size, len(models))
        if part.results:
            known = {key: np.append(known[key], own[key][extra]) for key in known}
            known_twins = np.append(known_twins, twins[extra])
    return [np.append(rows, np.full(found[-1].size - rows.size, -1)) for rows in found]


def _absent(
    part: Examples, rows: Array, parts: Sequence[Examples], found: Sequence[Array], remedy: str
) -> FieldError:
    """Return the error for the first example for which a part has no row."""
    example = int(rows.argmin())
    holder = next(i for i, each in enumerate(found) if each[example] >= 0)
    rule = f"has no row in {part.source}; {remedy}"
    return parts[holder].details["id", 0].fault(int(found[holder][example]), rule)


class _Merged(TypedCells):
    def __init__(self, coded: Coded) -> None:
        super().__init__()
        self.coded = coded


def _merged_detail(
    key: Detail, parts: Sequence[Examples], found: Sequence[Array], skip: bool
) -> Column:
    """Return a column for all the examples, from the parts that have it. Those must agree."""
    having = [i for i, part in enumerate(parts) if key in part.details]
    first = parts[having[0]].details[key].take(found[having[0]])
    rows = np.max([found[i] for i in having], axis=0)
    if (rows < 0).any() and not skip:
        remedy = f"add a row with its {quote(first.title)}"
        if "skip_incomplete" in first.table.reading.offers:
            remedy += ", or leave such examples out with {skip_incomplete}"
        raise _absent(parts[having[0]], rows, parts, found, remedy)
    if len(having) == 1 or (key[0] == "id" and (found[having[0]] >= 0).all()):
        return first
    texts, codes = _detail_codes(parts, key)
    merged = np.zeros(rows.size, np.int32)
    for i in having:
        own = np.where(found[i] < 0, 0, codes[i][found[i]])
        rule = "differs from the value that another row gives for the same example; make them "
        rule += "agree, or give each model's rows in a run of their own"
        if (differ := (own != merged) & (own > 0) & (merged > 0)).any():
            parts[i].details[key].take(found[i]).refuse(differ, rule)
        merged = np.maximum(merged, own)
    column = Column(first.table, first.place, _Merged(Coded(texts, merged)), None)
    column.lines = first.lines
    return column


def _refuse_split_examples(examples: Examples) -> None:
    """Refuse an id that lies in two clusters, since those clusters would not be independent."""
    if examples.having("id") and examples.having("cluster"):
        ids, clusters = examples.details["id", 0], examples.details["cluster", 0]
        keys = _codes([coded_as(each, plain_id).codes for each in (ids, *examples.having("by"))])
        codes = coded_as(clusters, cluster_name).codes
        cluster_of = np.zeros(int(keys.max()) + 1, np.int64)
        cluster_of[keys[codes > 0]] = codes[codes > 0]
        rule = "occurs in two clusters; {cluster} must keep all the rows of an example together"
        ids.refuse((codes > 0) & (cluster_of[keys] != codes), rule)


def joined(parts: Sequence[Examples], scoring: Scoring) -> Examples:
    """Return a row for each example, with the results of every model.

    The parts are joined by their ids if they have any, and otherwise by position.
    """
    parts = sorted(parts, key=lambda part: not part.results)
    has_ids = bool(parts[0].having("id"))
    if len(parts) == 1 and not has_ids:
        return parts[0]
    found = _rows_by_id(parts) if has_ids else _rows_by_position(parts)
    results, names = list[Column](), list[str]()
    for part, rows in zip(parts, found, strict=True):
        if part.results and (rows < 0).any() and scoring.missing != "worst" and not scoring.skips:
            remedy = "add its result, or count it against the model with {missing} worst"
            raise _absent(part, rows, parts, found, remedy)
        results += [column.take(rows) for column in part.results]
        names += part.names
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"two models are named {quote(twice)}; give each model once")
    keys = dict.fromkeys(key for part in parts for key in part.details)
    details = {key: _merged_detail(key, parts, found, scoring.skips) for key in keys}
    others = [column.take(found[0]) for column in parts[0].others]
    examples = Examples(parts[0].source, parts[0].table, results, details, names, others)
    _refuse_split_examples(examples)
    return examples
