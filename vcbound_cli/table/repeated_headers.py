"""Leave out the copies of a header that lie among the rows, as they do when files are joined."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, compress

from .block import Block
from .records import row_fault

_SKIPPED = "repeats the header, so it is skipped, as is any later copy"
_KEPT = (
    "has the words of the header, but could be data, so it counts as a row; if files were "
    "joined, remove every header but the first"
)
_REORDERED = "is the header in another order; give the files that were joined the same order"


def _plain(cell: str) -> str:
    """Return a cell without the byte order mark of a joined file, which also shields its quotes."""
    return cell.replace("\ufeff", "").strip().strip('"')


def _copies(block: Block, titles: list[str], spellings: set[str]) -> dict[int, list[str]]:
    """Return the cells of the rows that hold the titles in any order, by their place.

    `spellings` are the titles, both plain and as the header has them.
    """
    # Most blocks have none, which a look at one column shows. Only the first can have a mark.
    last = block.columns[-1]
    if spellings.isdisjoint(last):
        return {}
    suspects = (row for row, cell in enumerate(last) if cell in spellings)
    rows = ((row, [_plain(cells[row]) for cells in block.columns]) for row in suspects)
    in_order = sorted(titles)
    return {row: cells for row, cells in rows if sorted(cells) == in_order}


def _without(block: Block, rows: Collection[int]) -> Block:
    kept = [row not in rows for row in range(len(block.lines))]
    columns = [tuple(compress(cells, kept)) for cells in block.columns]
    return Block(list(compress(block.lines, kept)), columns, block.faults)


def _could_be_data(titles: list[str], other_rows: Sequence[Block]) -> bool:
    """Return whether a row of these titles could be data: `0,1`, or `cat,dog` among such labels."""
    values = {cell for block in other_rows for cells in block.columns for cell in cells}
    words = {title for title in titles if any(map(str.isalpha, title))}
    return not values or 2 * len(words - values) <= len(words)


def without_repeated_headers(
    blocks: Iterator[Block], name: str, header: Sequence[str], note: Callable[[str], None]
) -> Iterator[Block]:
    """Yield the blocks of the file `name`, less the copies of its header.

    The first copy settles whether such rows could be data, in which case they are all kept.
    """
    titles = list(map(_plain, header))
    spellings = {*header, *titles}
    first, has_copies = None, False
    for block in blocks:
        if not (copies := _copies(block, titles, spellings)):
            first = first or block
            yield block
            continue
        rest, line = _without(block, copies), block.lines[min(copies)]
        if not has_copies and _could_be_data(titles, [first or rest, rest]):
            note(f"{name}, row {line}: {_KEPT}")
            yield from chain([block], blocks)
            return
        for row in (row for row, cells in copies.items() if cells != titles):
            raise row_fault(name, block.lines[row], _REORDERED)
        if not has_copies:
            note(f"{name}, row {line}: {_SKIPPED}")
        has_copies = True
        if rest.lines or rest.faults:
            yield rest
