"""Read a certificate, as `--format report` wrote it in any release."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError, quote
from ..rows.certificate_form import CLAIM, DIGEST, GOAL, HEADINGS, HOW_TO_CHECK, split_command

MAX_LENGTH = 2 * 10**7  # In characters.
_PARTS = {heading: part for part, heading in HEADINGS.items()}
_OPENINGS = {CLAIM: "claim", GOAL: "goal", "# ": "title"}
_DIGEST = re.compile(DIGEST.format("(.+)", "([0-9a-f]{64})"))
_VERSION = re.compile(r"vcbound ([0-9]\S{0,30})")


class Line(NamedTuple):
    """A line without its bullet or label. Markdown's escapes are undone, except in a table."""

    number: int
    text: str


class Certificate(NamedTuple):
    """The lines of a certificate by their part, and what its provenance says."""

    parts: dict[str, list[Line]]  # "text" holds the lines that belong to no part.
    version: str
    says_how_to_check: bool
    digests: dict[str, str]  # The SHA-256 of each file, by its name as printed.
    arguments: list[str]  # Of the command, after `vcbound`.

    def lines(self, part: str) -> list[Line]:
        return self.parts.get(part, [])

    def place(self, part: str) -> int:
        """Return the number of a part's first line, or of the claim if the part is absent."""
        return (self.lines(part) or self.lines("claim"))[0].number


def is_certificate(start: str) -> bool:
    """Return whether a file starts like Markdown and has any of a certificate's fixed lines."""
    text = start.lstrip()
    marks = "|".join(map(re.escape, (CLAIM, *HEADINGS.values())))
    return text.startswith(("#", "*", "<!--")) and bool(re.search(f"(?:^|[\r\n])(?:{marks})", text))


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\`*\[\]<>|&~$_])", r"\1", text).strip()


def _by_part(lines: Iterable[str], name: str) -> dict[str, list[Line]]:
    parts, section, length = defaultdict(list), "", 0
    for number, line in enumerate(lines, 1):
        if (length := length + len(line)) > MAX_LENGTH:
            raise InputError(f"{name}: a certificate has at most {MAX_LENGTH:,} characters")
        text = line.strip(" \t\r\n")
        opening = next((start for start in _OPENINGS if text.startswith(start)), "")
        if text in _PARTS:
            section = _PARTS[text]
        elif not text:
            continue
        elif opening and not section:
            parts[_OPENINGS[opening]].append(Line(number, _unescaped(text.removeprefix(opening))))
        elif section == "command":
            parts["text" if "command" in parts else "command"].append(Line(number, text))
        elif section == "numbers" and text.startswith("|"):
            parts["numbers"].append(Line(number, text))
        elif section == "numbers":
            parts["notes"].append(Line(number, _unescaped(text)))  # The table's legend.
        elif section and text[:2] in ("- ", "* "):
            parts[section].append(Line(number, _unescaped(text[2:])))
        else:
            parts["text"].append(Line(number, text))
    return dict(parts)


def read_certificate(lines: Iterable[str], name: str) -> Certificate:
    """Parse a certificate. One that lacks a part, or whose command is garbled, is bad input."""

    def damaged(fault: str) -> InputError:
        return InputError(f"{name}: is a damaged certificate: {fault}; get a whole copy")

    parts = _by_part(lines, name)
    for part, title in {"claim": CLAIM, "numbers": "", "provenance": "", "command": ""}.items():
        if part not in parts:
            raise damaged(f"it has no {quote(title or HEADINGS[part])}, or nothing follows that")
    provenance = [line.text for line in parts["provenance"]]
    if not (version := _VERSION.fullmatch(provenance[0])):
        raise damaged(f"line {parts['provenance'][0].number} does not name a release of vcbound")
    number, command = parts["command"][0]
    try:
        words = split_command(command)
    except ValueError as error:
        raise damaged(
            f"the command in line {number} cannot be read from {quote(str(error))}"
        ) from None
    if words[0] != "vcbound" or len(words) < 2 or "\0" in "".join(words):
        raise damaged(f"line {number} is not a command of vcbound")
    digests = {match[1]: match[2] for match in map(_DIGEST.fullmatch, provenance) if match}
    parts["provenance"] = [line for line in parts["provenance"][1:] if line.text != HOW_TO_CHECK]
    return Certificate(parts, version[1], HOW_TO_CHECK in provenance, digests, words[1:])
