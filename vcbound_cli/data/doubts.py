"""Doubts: signs in a table that its rows are not the independent examples that a bound assumes.

A script reads the number and never a note, so a doubt is a refusal. It names the option for each
meaning that the table may have. The user can vouch for a column, which becomes a condition.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, quote, suggest
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import column_key, is_always_missing, listed
from ..table.table import Column, Table
from .examples import PLAIN, Examples, Guess, coded_as, guess_role, is_gap, is_identifier, is_index

Guesses = dict[Column, Guess]

_VOUCHED = shown_everywhere(
    "despite", "Taken on the user's word: what the column {column} seems to show does not matter."
)
# A column with such a name says which part of the data a row is in, if its values do.
_PART_NAMES = re.compile(r"id[0-9]?|usage|phase|stage|(sub|data_?)set|data|type|part|mode|group")
_PARTS = re.compile(r"(?i)(train|test|val|valid|validation|dev|eval|hold[ _-]?out)(ing)?([ _]set)?")
_FOLDS = re.compile(r"(?i)(fold|repeat|resample|bootstrap)[ _]?[0-9]+")


def typed(name: str) -> str:
    """Return a name as the user would type it after an option."""
    return shlex.quote(name[:80]).replace("{", "{ ")


def is_vouched_for(column: Column) -> bool:
    return column_key(column.title) in map(column_key, column.table.reading.despite)


def doubt(column: Column, finding: str, row: int | None = None) -> None:
    """Refuse a column, unless the user has vouched for it. `finding` ends in the remedies."""
    if not is_vouched_for(column):
        remedy = f"if it only looks so, give {{despite}} {typed(column.title)}"
        raise column.fault(row, f"{finding}; {remedy}")


def state_what_is_vouched_for(tables: Sequence[Table]) -> None:
    """Make a condition of each column in `despite`, and refuse a name that no table has."""
    for name in tables[0].reading.despite:
        if not any(column_key(name) in table.keys or table.find(name) for table in tables):
            raise FieldError("despite", name, "is no column" + suggest(name, tables[0].header))
        tables[0].remarks.condition(_VOUCHED.about(column=quote(name)))


def _guess(column: Column) -> Guess | None:
    if _PART_NAMES.fullmatch(column.key):
        values = [text for text in column.distinct()[:100] if text]
        if values and any(all(map(form.fullmatch, values)) for form in (_PARTS, _FOLDS)):
            return "fold"
    return guess_role(column.table.header[column.place])


def _count_different(codes: Sequence[Array]) -> int:
    """Return how many different rows some columns have, as far as a 64-bit hash can tell."""
    mixed = np.zeros(codes[0].size, np.int64)
    for column in codes:
        mixed = mixed * np.int64(0x5851F42D4C957F2D) + column
    return min(mixed.size, 1) + int(np.count_nonzero(np.diff(np.sort(mixed))))


def _repeats(*columns: Column) -> bool:
    """Return whether two rows agree in all these columns."""
    return _count_different([column.coded.codes for column in columns]) < len(columns[0])


def _is_numbering(column: Column) -> bool:
    """Return whether a column numbers the rows, of which there are too many for chance."""
    values = column.reals()[0]
    return values.size >= 20 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _where(column: Column, value: str | None = None) -> str:
    """Return the option that keeps the rows with this value, or with that of the first row."""
    return "{where} " + typed(f"{column.title}={column.cell(0) if value is None else value}")


class _Doubt(NamedTuple):
    """What some columns show, and the remedies: the likeliest first, each with its options."""

    columns: Sequence[Column]
    finding: str
    remedies: dict[str, str]  # When it applies, by what the user would type.
    otherwise: str  # What to do with the file, where the command lacks the first option.


def _events(results: Column, column: Column) -> _Doubt | None:
    """A log may have several kinds of record, of which only one holds a result."""
    has_result, codes = ~results.map(is_always_missing), column.coded.codes
    first = int(has_result.argmax())
    if has_result.all() or (has_result != (codes == codes[first])).any():
        return None
    finding = "names several kinds of record, of which one has the results"
    remedies = {_where(column, column.cell(first)): "to keep those"}
    return _Doubt([column], finding, remedies, "keep only those")


def _parts(column: Column) -> _Doubt | None:
    """Rows that a model was trained or tuned on are no test."""
    values = tests = column.distinct()
    if flag := re.fullmatch(r"is_?(train|test|valid|val)", column.key):
        true = [text for text in values if text.strip().lower() in ("1", "1.0", "true", "yes")]
        tests = [text for text in values if (text in true) == (flag[1] != "train")]
    elif any(map(_PARTS.fullmatch, values)):
        tests = [text for text in values if not re.match(r"(?i)train|val|dev", text)]
        tests = tests or [text for text in values if not re.match(r"(?i)train", text)]
    if len(values) in (1, len(tests)):
        return None
    finding = "seems to mark rows on which the model was trained or tuned"
    remedies = {_where(column, ",".join(filter(None, tests))): "to keep the test rows"}
    return _Doubt([column], finding, remedies, "keep only the test rows")


def _models(column: Column, ids: Sequence[Column]) -> _Doubt:
    title, remedies = typed(column.title), {}
    if shared := next(filter(_repeats, ids), None):
        remedies[f"{{name}} {title} {{id}} {typed(shared.title)}"] = "for a long table"
    elif "unpaired" in column.table.reading.offers:
        remedies[f"{{name}} {title} {{unpaired}}"] = "if each model had examples of its own"
    remedies |= {f"{{by}} {title}": "for a bound on each", _where(column): "for one of them"}
    finding = "seems to name several models or settings, whose rows would be pooled"
    return _Doubt([column], finding, remedies, "give a column of results for each")


def _refusal(doubts: Sequence[_Doubt], hidden: Sequence[_Doubt]) -> FieldError:
    """Word the first doubt. Its first remedy also settles the others, so it works as printed.

    The `hidden` doubts would arise only if the user vouched for the columns of the others.
    """
    first, *others = doubts
    offers = first.columns[0].table.reading.offers

    def offered(doubt: _Doubt) -> list[str]:
        return [words for words in doubt.remedies if words[1 : words.index("}")] in offers]

    options, remedies = offered(first), []
    if not options or "COLUMN" in options[0]:
        remedies.append(first.otherwise)
    more = [words for each in others for words in offered(each)[:1] if "COLUMN" not in words]
    for words in options:
        remedies.append(f"give {' '.join([words, *more])} {first.remedies[words]}")
        more = []
    titles = [column.title for each in doubts for column in each.columns]
    finding = first.finding
    if others:
        finding += f" (and there is a doubt about {listed(titles[len(first.columns) :])})"
    titles += [each.columns[0].title for each in hidden if each.columns[0].title not in titles]
    last = f"if it only looks so, give {{despite}} {typed(','.join(titles))}"
    return first.columns[0].fault(None, f"{finding}; {'; or '.join(remedies)}; {last}")


def _named(guesses: Guesses, *kinds: Guess) -> list[Column]:
    """Return the columns with these guesses that have several values."""
    columns = (column for column, guess in guesses.items() if guess in kinds)
    return [column for column in columns if sum(map(bool, column.distinct())) > 1]


def _units(guesses: Guesses) -> list[Column]:
    """Return the columns that name examples or clusters. The index of a data frame does not."""
    return [x for x in _named(guesses, "cluster", "id") if _repeats(x) or not is_index(x)]


def _doubts_on_models(examples: Examples, guesses: Guesses) -> list[_Doubt]:
    """Return the signs that the results are not those of one fixed model on new examples."""
    for results, column in product(examples.results[:1], _named(guesses, "event")):
        if _repeats(column) and (events := _events(results, column)):
            return [events]  # The other columns cannot be judged among records of several kinds.
    divisions = [c for c in examples.having("by", "folds") if not is_vouched_for(c)]
    divisions += [column for column, guess in guesses.items() if guess == "fold"]
    doubts = list(filter(None, map(_parts, divisions)))
    ids = examples.having("id") + _units(guesses)
    if not examples.having("name"):
        doubts += [_models(column, ids) for column in filter(_repeats, _named(guesses, "model"))]
    if folds := [c for c in _named(guesses, "fold") if _repeats(c) and not _parts(c)]:
        titles = typed(",".join(column.title for column in examples.having("folds") + folds))
        remedies = {f"{{folds}} {titles}": "if the predictions were made out of fold"}
        remedies[" ".join(map(_where, folds))] = "for the model of one fold"
        finding = "looks like a fold, and the bound needs one fixed model for all the rows"
        doubts.append(_Doubt(folds, finding, remedies, "keep the rows of one fold"))
    if not (ids or examples.having("cluster")):
        for column in filter(_repeats, _named(guesses, "trial")):
            remedies = {f"{{by}} {typed(column.title)}": "for a bound on each round"}
            remedies[_where(column)] = "for one round"
            remedies["{cluster} COLUMN"] = "with a column that names the example"
            finding = "suggests that each example was tried several times"
            doubts.append(_Doubt([column], finding, remedies, "keep one try of each"))
    return doubts


def _doubts_on_counts(examples: Examples, guesses: Guesses, are_results: bool) -> Iterator[_Doubt]:
    """Yield the signs that a row stands for many examples."""
    for column in (column for column, guess in guesses.items() if guess in ("count", "size")):
        digits = [re.sub(r"[, ]|\.0$", "", text.strip()) for text in column.distinct()[:1000]]
        are_counts = all(map(str.isdecimal, digits)) and not set(digits) <= {"0", "1"}
        if not are_counts or _is_numbering(column):
            continue
        # A table of counts lists each outcome once, and has no ids.
        described = [*examples.having("label", "name", "by", "folds"), *examples.results]
        outcomes = [each for each in described if each is not column and are_results]
        has_ids = examples.having("id") or not all(map(_repeats, _units(guesses)))
        is_table = outcomes and not has_ids and not _repeats(*outcomes)
        if is_table or (guesses[column] == "count" and len(digits) > 1):
            remedy = {"{count} " + typed(column.title): "if a row stands for that many examples"}
            yield _Doubt([column], "looks like a count", remedy, "give a row for each example")


def _doubts_on_units(examples: Examples, guesses: Guesses, within: list[Column]) -> list[_Doubt]:
    """Return the signs that rows which agree in `within` share a patient, a question or an id."""
    units = _named(guesses, "cluster", "id")
    # Folds may overlap. But where each example is in one fold, so must each patient be.
    ids = [*examples.having("id"), *(column for column in units if guesses[column] == "id")]
    if examples.having("folds") and all(_repeats(column, *within) for column in ids):
        within = within + examples.having("folds")
    # Rows may share a value within one cluster. Without clusters, each row is its own.
    clusters, finding = np.arange(examples.lines.size), "repeats, so the rows are not independent"
    when, doubts = "if rows with one value belong together", list[_Doubt]()
    for column in examples.having("cluster"):
        clusters, when = coded_as(column, PLAIN["cluster"]).codes, "instead, if it is larger"
        finding = "repeats across the clusters, so they are not independent"
    # The column with the fewest values is the largest unit, whose clusters hold the others.
    for column in sorted(units, key=lambda c: (len(c.distinct()), not c.key.endswith("id"))):
        texts, codes = coded_as(column, PLAIN[guesses[column]])
        rows = ~np.array(list(map(is_gap, texts)))[codes]
        keys = [codes[rows], *(each.coded.codes[rows] for each in within)]
        if _count_different(keys) < _count_different([*keys, clusters[rows]]):
            remedies = {f"{{cluster}} {typed(column.title)}": when}
            remedies["{by} COLUMN"] = "if another column tells the repeats apart"
            remedies["{where} COLUMN=VALUE"] = "to keep one row of each"
            otherwise = "keep one row for each value, drawn at random"
            doubts.append(_Doubt([column], finding, {} if doubts else remedies, otherwise))
    return doubts


def check_rows(
    examples: Examples, *, are_results: bool = True, has_clusters: bool = False, pairs: bool = True
) -> None:
    """Refuse rows that the `others` of some examples show not to be independent examples.

    Features raise fewer doubts than results. `has_clusters` says that some file names the
    clusters, and `pairs` that the models of a long table may share their examples.
    """
    guesses = {c: guess for c in examples.others if not is_vouched_for(c) and (guess := _guess(c))}
    for column in examples.results:
        if guesses.get(column) in ("model", "size", "event"):  # Such a name suits a model too.
            labels = {text for label in examples.having("label") for text in label.distinct()}
            if labels.intersection(column.distinct()) or not column.reals()[1].any():
                del guesses[column]
    doubts = _doubts_on_models(examples, guesses) if are_results else []
    within = examples.having("by", "name") if pairs else examples.having("by")
    dividing = [column for each in doubts for column in each.columns]
    if not examples.having("count"):
        doubts += _doubts_on_counts(examples, guesses, are_results)
    hidden = []
    if examples.having("cluster") or not has_clusters:
        doubts += _doubts_on_units(examples, guesses, within + dividing)
        hidden = _doubts_on_units(examples, guesses, within) if dividing else []
    if doubts:
        raise _refusal(doubts, hidden)


def refuse_identifiers(examples: Examples, option: str) -> None:
    """Refuse a column of ids that would be used only because the user has not listed the others.

    `option` is the one that lists them: models or features.
    """
    unlisted = set(examples.others)
    for column in (c for c in examples.results if c in unlisted):
        is_first = option == "features" and column is examples.results[0] and examples.results[1:]
        if is_identifier(column) or (is_first and _is_numbering(column)):
            offers, remedy = column.table.reading.offers, "leave the column out"
            if "ignore" in offers:
                remedy += f" with {{ignore}}, or keep it by naming it in {{{option}}}"
            if "id" in offers and not examples.having("id"):
                remedy = f"give it as {{id}} if it names the examples, or {remedy}"
            raise column.fault(None, f"looks like an identifier; {remedy}")
