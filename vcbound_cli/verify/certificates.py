"""Read a certificate, and compare it line by line with the one that its command writes.

Lines keep Markdown's escapes, since a text means something else to a reader without them.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from ..bounds.catalogue import METHODS
from ..errors import InputError, quote
from ..report.certificate import CLAIM, DIGEST, GOAL, HEADINGS, HOW_TO_CHECK, split_command
from . import TOLERANCE, Finding

MAX_LENGTH = 2 * 10**7  # In characters.
_PARTS = {heading: part for part, heading in HEADINGS.items()}
_OPENINGS = {CLAIM: "claim", GOAL: "goal", "# ": "title"}
_DIGEST = re.compile(DIGEST.format("(.+)", "([0-9a-f]{64})"))
_VERSION = re.compile(r"vcbound ([0-9]+(?:\.[0-9]+){1,2}(?:\.?(?:a|b|rc|dev|post)[0-9]+)?)")
_DECIMAL = re.compile(r"(?<![0-9])([0-9]+\.[0-9]+(?:e[+-]?[0-9]+)?)")
_MARKED_NUMBER = re.compile(r"(\**)(-?[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?)(\D*)")
_BEFORE_LIMIT = r"( is (?:at most|at least|between|between \S+ and))"
_CELL = re.compile(r"\|((?:\\.|[^|])*)")
# The columns of limits, each with the way in which it becomes more cautious.
_OUTWARD = {"lower": -1, "at least": -1, "bound": 1, "at most": 1} | dict.fromkeys(METHODS, 1)


class Line(NamedTuple):
    """A line without its bullet or label."""

    number: int
    text: str


class Certificate(NamedTuple):
    """The lines of a certificate by their part, its table, and what its provenance says."""

    parts: defaultdict[str, list[Line]]  # "text" holds the lines that belong to no part.
    rows: list[dict[str, str]]  # The table's cells by their title.
    version: str
    digests: dict[str, str]  # The SHA-256 of each file, by its name as printed.
    arguments: list[str]  # Of the command, after `vcbound`.

    def texts(self, part: str) -> list[str]:
        return [line.text for line in self.parts[part]]

    def place(self, part: str) -> int:
        """Return the number of a part's first line, or of the claim if the part is absent."""
        return (self.parts[part] or self.parts["claim"])[0].number


def is_certificate(start: str) -> bool:
    """Return whether a file starts like Markdown and has any of a certificate's fixed lines."""
    text = start.lstrip()
    marks = "|".join(map(re.escape, (CLAIM, *HEADINGS.values())))
    return text.startswith(("#", "*", "<!--")) and bool(re.search(f"(?:^|[\r\n])(?:{marks})", text))


def unescaped(text: str) -> str:
    """Undo Markdown's escapes."""
    return re.sub(r"\\([\\`*\[\]<>|&~$_])", r"\1", text)


def shortened(text: str) -> str:
    """Return a stranger's text in quotes, cut to a length that suits a message."""
    return '"' + (text if len(text) <= 400 else text[:397] + "...") + '"'


def _by_part(lines: Iterable[str], name: str) -> defaultdict[str, list[Line]]:
    parts, section, length = defaultdict(list), "", 0
    for number, line in enumerate(lines, 1):
        if (length := length + len(line)) > MAX_LENGTH:
            raise InputError(f"{name}: a certificate has at most {MAX_LENGTH:,} characters")
        if not (text := line.strip(" \t\r\n")):
            continue
        opening = next((start for start in _OPENINGS if text.startswith(start)), "")
        if section == "command":  # It comes last, so that nothing in it can hide another line.
            parts["text" if "command" in parts else "command"].append(Line(number, text))
        elif text in _PARTS:
            section = _PARTS[text]
        elif opening and not section:
            parts[_OPENINGS[opening]].append(Line(number, text.removeprefix(opening).strip()))
        elif section == "numbers":
            parts["numbers" if text.startswith("|") else "legend"].append(Line(number, text))
        elif section and text[:2] in ("- ", "* "):
            parts[section].append(Line(number, text[2:].strip()))
        else:
            parts["text"].append(Line(number, text))
    return parts


def _table(lines: list[Line]) -> list[dict[str, str]]:
    """Return the rows below the header. A column with no title of its own goes by its place."""
    header, *body = ([x.strip() for x in _CELL.findall(line.text.rstrip("|"))] for line in lines)
    repeats = Counter(header)
    if body and re.fullmatch("[-:| ]+", lines[1].text):
        del body[0]
    return [
        {
            title if repeats[title] == 1 else f"{title} (column {place})": cell
            for place, (title, cell) in enumerate(zip_longest(header, cells, fillvalue=""), 1)
        }
        for cells in body
    ]


def read_certificate(lines: Iterable[str], name: str) -> Certificate:
    """Parse a certificate. One that lacks a part, or whose command is garbled, is bad input."""

    def damaged(fault: str) -> InputError:
        return InputError(f"{name}: is a damaged certificate: {fault}; get a whole copy")

    parts = _by_part(lines, name)
    for part in ("claim", "numbers", "provenance", "command"):
        if part not in parts:
            raise damaged(f"it has no {quote(HEADINGS.get(part, CLAIM))}, or nothing follows that")
    first, *provenance = parts["provenance"]
    if not (version := _VERSION.fullmatch(first.text)):
        raise damaged(f"line {first.number} does not name a release of vcbound")
    number, command = parts["command"][0]
    try:
        words = split_command(command)
    except ValueError as error:
        fault = f"the command in line {number} cannot be read from {quote(str(error))}"
        raise damaged(fault) from None
    if words[0] != "vcbound" or len(words) < 2 or "\0" in "".join(words):
        raise damaged(f"line {number} is not a command of vcbound")
    matches = (_DIGEST.fullmatch(unescaped(line.text)) for line in provenance)
    digests = {match[1].strip(): match[2] for match in matches if match}
    parts["provenance"] = [line for line in provenance if line.text != HOW_TO_CHECK]
    return Certificate(parts, _table(parts["numbers"]), version[1], digests, words[1:])


def is_same(stored: str, due: str) -> bool:
    """Return whether two texts agree, apart from spacing and the noise of a machine's floats."""
    if stored == due:
        return True
    first, second = (_DECIMAL.split(" ".join(text.split())) for text in (stored, due))
    return first[::2] == second[::2] and all(
        math.isclose(float(x), float(y), rel_tol=TOLERANCE)
        for x, y in zip(first[1::2], second[1::2], strict=True)
    )


def _more_cautious(title: str, stored: str, due: str) -> tuple[str, str] | None:
    """Return the numbers in two cells that differ only in that the first is more cautious."""
    first, second = _MARKED_NUMBER.fullmatch(stored), _MARKED_NUMBER.fullmatch(due)
    if not (first and second and first.group(1, 3) == second.group(1, 3)):
        return None
    is_outward = _OUTWARD.get(title, 0) * (float(first[2]) - float(second[2])) > 0
    return (first[2], second[2]) if is_outward else None


def _compare_numbers(stored: Certificate, due: Certificate) -> Iterator[Finding]:
    if len(stored.rows) != len(due.rows):
        reason = f"it has {len(stored.rows)} rows, and its command gives {len(due.rows)}"
        yield Finding(stored.place("numbers"), "numbers", "too-bold", reason)
        return
    lines = stored.parts["numbers"][-len(stored.rows) :]
    for line, row, due_row in zip(lines, stored.rows, due.rows, strict=True):
        for title in due_row | row:
            cell, due_cell = row.get(title, ""), due_row.get(title, "")
            if title not in due_row:
                reason = f"its command gives no column {quote(title)}"
                yield Finding(stored.place("numbers"), "numbers", "too-bold", reason)
                return
            if not (is_same(cell, due_cell) or _more_cautious(title, cell, due_cell)):
                reason = f"its {quote(title)} is {quote(cell)}, and its command gives"
                yield Finding(line.number, "numbers", "too-bold", f"{reason} {quote(due_cell)}")
                break


def _compare_sentence(stored: Certificate, due: Certificate, part: str) -> Iterator[Finding]:
    for line, text in zip_longest(stored.parts[part], due.texts(part)):
        cautious = text or ""  # The sentence with those limits of a stored row that are wider.
        for title, cell in stored.rows[0].items() if len(stored.rows) == 1 and due.rows else ():
            if numbers := _more_cautious(title, cell, due.rows[0].get(title, "")):
                limit = rf"{_BEFORE_LIMIT} {re.escape(numbers[1])}\b"
                cautious = re.sub(limit, rf"\1 {numbers[0]}", cautious)
        if not (line and text and (is_same(line.text, text) or is_same(line.text, cautious))):
            reason = f"its command gives {shortened(text) if text else f'no such {part}'}"
            yield Finding(line.number if line else stored.place(part), part, "too-bold", reason)
            return


def _absent(lines: list[Line], others: list[Line]) -> list[Line]:
    texts = {other.text for other in others}
    doubtful = [line for line in lines if line.text not in texts]
    unmatched = list(texts - {line.text for line in lines})[:100]
    return [line for line in doubtful if not any(is_same(line.text, x) for x in unmatched)]


def differences(stored: Certificate, due: Certificate) -> Iterator[Finding]:
    """Yield each way in which a certificate departs from what its command writes."""
    for part in ("claim", "goal"):
        yield from _compare_sentence(stored, due, part)
    yield from _compare_numbers(stored, due)
    needed = ("legend", "conditions", "notes", "methods", "record")
    for part in needed:
        for line in _absent(due.parts[part], stored.parts[part]):
            yield Finding(stored.place(part), part, "too-bold", f"it lacks {shortened(line.text)}")
    for part in (*needed, "title", "provenance", "text"):
        for number, text in _absent(stored.parts[part], due.parts[part]):
            yield Finding(number, part, "unchecked", f"its command does not give {shortened(text)}")
