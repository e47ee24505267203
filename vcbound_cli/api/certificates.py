"""Compare a stored certificate with the certificate that its command gives today."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from ..errors import quote
from .certificate_file import Certificate as Certificate
from .certificate_file import Line
from .certificate_file import read_certificate as read_certificate
from .findings import TOLERANCE, Finding

_DECIMAL = re.compile(r"(?<![0-9])([0-9]+\.[0-9]+(?:e[+-]?[0-9]+)?)")
_CELL = re.compile(r"\|((?:\\.|[^|])*)")

Rows = list[tuple[int, dict[str, str]]]  # Each row's line, and its cells by their column.


def is_same(stored: str, due: str) -> bool:
    """Return whether two texts agree, apart from spacing and the noise of a machine's floats."""
    if stored == due:
        return True
    first, second = (_DECIMAL.split(" ".join(text.split())) for text in (stored, due))
    return first[::2] == second[::2] and all(
        math.isclose(float(x), float(y), rel_tol=TOLERANCE)
        for x, y in zip(first[1::2], second[1::2], strict=True)
    )


def shortened(text: str) -> str:
    """Return a stranger's text in quotes, cut to a length that suits a message."""
    return '"' + (text if len(text) <= 400 else text[:397] + "...") + '"'


def table_rows(certificate: Certificate) -> Rows:
    """Return the filled cells of the table. A column with no title of its own goes by its place."""
    lines = certificate.lines("numbers")
    header, *body = ([x.strip() for x in _CELL.findall(line.text)] for line in lines)
    repeats = Counter(header)
    titles = {i: title for i, title in enumerate(header) if title and repeats[title] == 1}
    return [
        (line.number, {titles.get(i, f"column {i + 1}"): x for i, x in enumerate(cells) if x})
        for line, cells in zip(lines[1:], body, strict=True)
        if not re.fullmatch("[-:| ]+", line.text)
    ]


def compare_numbers(stored: Rows, due: Rows, place: int) -> Iterator[Finding]:
    """Yield a finding for each row that differs. `place` is the line of the table's header."""
    if len(stored) != len(due):
        reason = f"it has {len(stored)} rows, and its command gives {len(due)}"
        yield Finding(place, "numbers", "too-bold", reason)
        return
    for (number, cells), (_, due_cells) in zip(stored, due, strict=True):
        for title in {**due_cells, **cells}:
            cell, due_cell = cells.get(title, ""), due_cells.get(title, "")
            if not is_same(cell, due_cell):
                reason = f"its {quote(title)} is {quote(cell)}, and its command gives"
                yield Finding(number, "numbers", "too-bold", f"{reason} {quote(due_cell)}")
                break


def compare_sentence(stored: Certificate, due: Certificate, part: str) -> Iterator[Finding]:
    """Yield a finding if the claim, or the goal, is not the sentence that the command gives."""
    for line, due_line in zip_longest(stored.lines(part), due.lines(part)):
        if not (line and due_line and is_same(line.text, due_line.text)):
            gives = shortened(due_line.text) if due_line else f"no such {part}"
            number = line.number if line else stored.place(part)
            yield Finding(number, part, "too-bold", f"its command gives {gives}")
            return


def _absent(lines: list[Line], others: list[Line]) -> list[Line]:
    texts = {other.text for other in others}
    doubtful = [line for line in lines if line.text not in texts]
    unmatched = list(texts - {line.text for line in lines})[:100]
    return [line for line in doubtful if not any(is_same(line.text, x) for x in unmatched)]


def added_lines(stored: Certificate, due: Certificate, part: str) -> Iterator[Finding]:
    """Yield a finding for each line of a part that vcbound does not write."""
    for number, text in _absent(stored.lines(part), due.lines(part)):
        yield Finding(number, part, "unchecked", f"its command does not give {shortened(text)}")


def _compare_list(stored: Certificate, due: Certificate, part: str) -> Iterator[Finding]:
    for line in _absent(due.lines(part), stored.lines(part)):
        yield Finding(stored.place(part), part, "too-bold", f"it lacks {shortened(line.text)}")
    yield from added_lines(stored, due, part)


def differences(stored: Certificate, due: Certificate) -> Iterator[Finding]:
    """Yield each way in which a certificate departs from what its command writes."""
    for part in ("claim", "goal"):
        yield from compare_sentence(stored, due, part)
    yield from compare_numbers(table_rows(stored), table_rows(due), stored.place("numbers"))
    for part in ("conditions", "notes", "methods"):
        yield from _compare_list(stored, due, part)
    for part in ("title", "provenance", "text"):
        yield from added_lines(stored, due, part)


def by_part(stored: Certificate, found: list[Finding]) -> list[Finding]:
    """Add that each main part is confirmed if nothing was found in it, and sort by line."""
    parts = ["claim", "numbers", "conditions", *["goal"] * ("goal" in stored.parts)]
    sound = [part for part in parts if all(finding.method != part for finding in found)]
    said = {"goal": stored.lines("goal")[0].text} if "goal" in sound else {}
    confirmed = [Finding(stored.place(p), p, "confirmed", said.get(p, "")) for p in sound]
    return sorted([*found, *confirmed], key=lambda finding: finding.row)
