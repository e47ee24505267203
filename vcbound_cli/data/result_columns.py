"""Read the chosen columns of one table of results, block by block."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..evidence.results import Scoring
from ..inputs.quantities import MAX_SAMPLES, Quantity
from ..numerics.arrays import Array
from ..table.missing import is_missing
from ..table.reader import Block, Table
from .assembly import COUNT_RULE
from .columns import Columns, Spellings
from .joining import Detail, Sheet
from .predicted import THRESHOLD_TEXTS, shared_prefix, threshold_codes, winner_codes
from .row_checks import RowChecks
from .sample_columns import (
    checked_blocks,
    file_columns,
    learn_decimal_mark,
    read_numbers,
    read_texts,
)
from .summary_checks import SummaryChecks

MAX_LABELS = 10**6

_COUNT = Quantity("count", "count", 0, MAX_SAMPLES, COUNT_RULE)

# The texts of each column that describes the rows, and under None those of the results.
SharedSpellings = Mapping[Detail | None, Spellings]


class Choice(NamedTuple):
    """The columns to read from one table."""

    results: Sequence[int]
    details: Mapping[Detail, int]
    ignored: set[int]
    is_listed: bool  # The user listed the columns of results, so no other column can be one.
    earlier_rows: int = 0  # Rows of another file that count towards the limit on size.


def _read_labels(table: Table, block: Block, column: int, spellings: Spellings) -> Array:
    if len(spellings) > MAX_LABELS:
        rule = f"has over {MAX_LABELS:,} different labels; for scores, give {{threshold}}"
        raise table.fault(block.lines[0], None, None, rule)
    return read_texts(block, column, spellings)


def _read_counts(table: Table, block: Block, column: int) -> Array:
    cells = block.columns[column]
    counts, given, faults = table.numerals.quantities(cells, _COUNT)
    for row, rule in faults.items():
        if not is_missing(cells[row]):
            raise table.fault(block.lines[row], column, cells[row], rule)
    return np.where(given, counts, np.nan)


def _read_names(cells: Sequence[str], spellings: Spellings) -> Array:
    """Return the codes of ids or names, ignoring outer spaces and how accents are encoded."""
    if not "".join(cells).isascii():
        cells = [normalize("NFC", cell) for cell in cells]
    return spellings.encode(map(str.strip, cells))


def _plain_ids(cells: Sequence[str]) -> Sequence[str]:
    """Return ids with 17.0 as 17. pandas writes whole numbers so once a column has a gap."""
    if ".0" not in "".join(cells):
        return cells
    return [cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell for cell in cells]


def _read_detail(
    table: Table, block: Block, key: Detail, column: int, spellings: SharedSpellings
) -> Array:
    if key[0] == "count":
        return _read_counts(table, block, column)
    if key[0] == "label":
        return _read_labels(table, block, column, spellings[key])
    if key[0] in ("id", "cluster"):  # These seldom repeat within a block.
        return _read_names(_plain_ids(block.columns[column]), spellings[key])
    texts, codes = block.factorized(column)
    return _read_names(texts, spellings[key])[codes]


def _read_results(
    table: Table, block: Block, columns: Sequence[int], scoring: Scoring, spellings: SharedSpellings
) -> Array:
    if scoring.kind in ("classes", "correct") and scoring.threshold is None:
        return np.array([_read_labels(table, block, column, spellings[None]) for column in columns])
    remedy = None
    if scoring.kind in ("loss", "score"):
        remedy = "if the column says whether each answer was right, give it as {correct}"
    learn_decimal_mark(table, block, columns)
    is_cut = scoring.kind == "ranking" or scoring.threshold is not None
    numbers = [read_numbers(table, block, column, remedy, as_stored=is_cut) for column in columns]
    if scoring.threshold is not None:
        return np.array([threshold_codes(scores, scoring.threshold) for scores in numbers])
    if scoring.kind == "probabilities":
        return winner_codes(np.array(numbers))[None]
    return np.array(numbers)


def _result_columns(
    table: Table, columns: Sequence[int], values: Array, lines: Array, scoring: Scoring
) -> Columns:
    results = file_columns(table, columns, values, lines)
    if scoring.kind == "probabilities":
        name = shared_prefix(results.names).strip(" _.:-([") or "probabilities"
        return Columns(
            [name],
            values,
            ["", *results.names],
            lambda column, row, value, rule: table.fault(
                int(lines[row]), None, None, f"a probability {rule}"
            ),
        )
    return results if scoring.threshold is None else results._replace(texts=THRESHOLD_TEXTS)


def read_sheet(
    table: Table,
    choice: Choice,
    scoring: Scoring,
    spellings: SharedSpellings,
    has_clusters: bool,
    on_summary: Callable[[str], None],
) -> Sheet:
    """Read a table, and check that its rows are what the options take them for.

    The columns that `spellings` encode lack their texts until `with_texts` adds them.
    `on_summary` takes the remark on a row that looks like a summary, but has been read.
    """
    used = {*choice.details.values(), *(choice.results if choice.is_listed else ())}
    unused = [column for column in range(len(table.keys)) if column not in used]
    checks = RowChecks(table, unused, {*choice.ignored, *choice.results})
    summaries = SummaryChecks(table, choice.results, choice.details, scoring.kind)
    if len(choice.results) == len(table.keys):  # Nothing else could tell of a missing result.
        table.keep_blank_rows()
    line_blocks, result_blocks = [], []
    detail_blocks: dict[Detail, list[Array]] = {key: [] for key in choice.details}
    ignored = None if choice.is_listed else choice.ignored | used
    for block in checked_blocks(table, len(choice.results), ignored, choice.earlier_rows):
        line_blocks.append(block.line_array())
        for key, column in choice.details.items():
            detail_blocks[key].append(_read_detail(table, block, key, column, spellings))
        if choice.results:
            result_blocks.append(_read_results(table, block, choice.results, scoring, spellings))
        checks.watch(block)
        summaries.watch(block)
    lines, results = np.concatenate(line_blocks), None
    details = {
        key: file_columns(table, [column], np.concatenate(detail_blocks[key])[None], lines)
        for key, column in choice.details.items()
    }
    if choice.results:
        results = _result_columns(table, choice.results, np.hstack(result_blocks), lines, scoring)
    sheet = Sheet(table.name, lines, results, details, checks.identifiers())
    summaries.check(sheet, on_summary)
    checks.check(sheet, has_clusters)
    if table.blank_rows:
        table.condition(
            f"{table.name}: left out {table.blank_rows} rows whose cells are all blank; if they "
            "stand for examples, write NA there"
        )
    return sheet


def with_texts(sheet: Sheet, texts: Mapping[Detail | None, Sequence[str]]) -> Sheet:
    """Give a sheet's columns their texts, once every file has been read."""
    results = sheet.results
    if results and None in texts:
        results = results._replace(texts=texts[None])
    details = {key: each._replace(texts=texts.get(key, ())) for key, each in sheet.details.items()}
    return sheet._replace(results=results, details=details)
