"""Line up the results of several models, from several files or from a long table, by example."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.results import Scoring
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import Cells, listed
from ..table.files import check_size
from ..table.table import Column
from .doubts import is_vouched_for
from .examples import PLAIN, Detail, Examples, coded_as, combined_codes, guess_role, shared_codes

MAX_JOINED_MODELS = 10**4
_BY_POSITION = shown_everywhere(
    "joined-by-position",
    "the rows were joined by position, so they must list the same examples in the same order; to "
    "join them by a column, give --id",
)


def split_by_model(parts: Sequence[Examples], picked: Sequence[str]) -> list[Examples]:
    """Split each long table by its models: those `picked`, or else all, in the rows' order."""
    split, found = [], {}
    for part in parts:
        if not (part.results and part.having("name")):
            split.append(part)
            continue
        column = part.details["name", 0]
        texts, codes = coded_as(column, PLAIN["name"])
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
    if picked:
        return [found[name] for name in picked] + [part for part in split if not part.results]
    return split


def naming_columns(part: Examples) -> list[Column]:
    """Return the unused columns whose titles say that they name examples or clusters."""
    return [c for c in part.others if c.key and guess_role(c.title) in ("id", "cluster")]


def _rows_by_position(parts: Sequence[Examples]) -> list[Array]:
    def refusal(finding: str) -> FieldError:
        rule = f"missing, so rows are joined by position, but {finding}; name the column of ids"
        return FieldError("id", None, rule)

    short, *_, long = sorted(parts, key=lambda part: part.lines.size)
    if (size := short.lines.size) < long.lines.size:
        sizes = f"{short.source} has {size} rows and {long.source} has {long.lines.size}"
        raise refusal(f"{sizes}, from its row {long.lines[size]} on unmatched")
    seen: dict[str, Column] = {}
    for column in (c for part in parts for c in naming_columns(part) if not is_vouched_for(c)):
        first = seen.setdefault(column.key, column)
        if (differ := np.not_equal(*shared_codes([first, column], PLAIN["id"])[1])).any():
            row = differ.argmax()
            places = " and ".join(f"row {c.lines[row]} of {c.table.name}" for c in (first, column))
            raise refusal(f"the column {quote(column.key)} differs between {places}")
    short.table.remarks.condition(_BY_POSITION)
    return [np.arange(size)] * len(parts)


def _codes(columns: Sequence[Array]) -> Array:
    """Return small numbers that tell the rows apart. A lone column of ids is its own numbers."""
    return columns[0] if len(columns) == 1 else combined_codes(columns)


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
    keys = {}  # The codes of each column that tells examples apart, for each part that has it.
    for key in parts[0].details:
        if key[0] in ("id", "by", "folds") and all(key in part.details for part in models):
            columns = {i: part.details[key] for i, part in enumerate(parts) if key in part.details}
            shared = shared_codes(list(columns.values()), PLAIN[key[0]])[1]
            keys[key] = dict(zip(columns, shared, strict=True))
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


def _refuse_absent(
    parts: Sequence[Examples], found: Sequence[Array], is_absent: Array, rule: str
) -> None:
    """Refuse the first of the marked examples, in a part that has a row for it."""
    if is_absent.any():
        holder = next(i for i, rows in enumerate(found) if rows[is_absent.argmax()] >= 0)
        raise parts[holder].details["id", 0].fault(found[holder][is_absent.argmax()], rule)


def _merged_detail(
    key: Detail, parts: Sequence[Examples], found: Sequence[Array], skip: bool
) -> Column:
    """Return a column for all the examples, from the parts that have it. Those must agree."""
    having = [(part, rows) for part, rows in zip(parts, found, strict=True) if key in part.details]
    first, *others = columns = [part.details[key].take(rows) for part, rows in having]
    rule = f"has no row in {having[0][0].source}; add a row with its {quote(first.title)}"
    if "skip_incomplete" in first.table.reading.offers:
        rule += ", or leave such examples out with {skip_incomplete}"
    if not skip:
        _refuse_absent(parts, found, np.max([rows for _, rows in having], axis=0) < 0, rule)
    if not others or (key[0] == "id" and (having[0][1] >= 0).all()):
        return first
    texts, codes = shared_codes(columns, PLAIN[key[0]])
    merged = np.zeros(len(first), np.int32)
    rule = "differs from the value that another row gives for the same example; make them agree, "
    rule += "or give each model's rows in a run of their own"
    for column, own in zip(columns, codes, strict=True):
        column.refuse((own != merged) & (own > 0) & (merged > 0), rule)
        merged = np.maximum(merged, own)
    cells = Cells(lambda: [np.array(texts, object)[merged].tolist()])
    return Column(first.table, first.place, lambda: cells, first.lines)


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
        if part.results and scoring.missing != "worst" and not scoring.skips:
            remedy = "add its result, or count it against the model with {missing} worst"
            _refuse_absent(parts, found, rows < 0, f"has no row in {part.source}; {remedy}")
        results += [column.take(rows) for column in part.results]
        names += part.names
    if twice := [name for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"two models are named {quote(twice[0])}; give each model once")
    keys = dict.fromkeys(key for part in parts for key in part.details)
    details = {key: _merged_detail(key, parts, found, scoring.skips) for key in keys}
    others = [column.take(found[0]) for column in parts[0].others]
    examples = Examples(parts[0].source, parts[0].table, results, details, names, others)
    if has_ids and examples.having("cluster"):
        ids = _codes([coded_as(c, PLAIN["id"]).codes for c in examples.having("id", "by")])
        clusters = coded_as(details["cluster", 0], PLAIN["cluster"]).codes
        cluster_of = np.zeros(int(ids.max()) + 1, np.int64)
        cluster_of[ids[clusters > 0]] = clusters[clusters > 0]
        rule = "occurs in two clusters; {cluster} must keep all the rows of an example together"
        details["id", 0].refuse((clusters > 0) & (cluster_of[ids] != clusters), rule)
    return examples
