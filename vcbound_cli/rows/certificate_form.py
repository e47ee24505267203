"""The fixed words of a certificate and the quoting of its command, for its writer and reader."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable

CLAIM, GOAL = "**Claim.**", "**Goal.**"
HEADINGS = {
    "numbers": "## Numbers",
    "conditions": "## What the reader must check",
    "notes": "## Notes",
    "methods": "## Method",
    "record": "## Record",
    "provenance": "## Provenance",
    "command": "To repeat it:",
}
DIGEST = "SHA-256 of {}: {}"
HOW_TO_CHECK = "To check this certificate: vcbound verify FILE"
MAX_ROWS = 10_000

# A part of a word: plain characters, '...', "..." with nothing to expand, or $'...'.
_PART = re.compile(
    r"""(?P<plain>[^\s'"\\$`;&|<>()]+)|'(?P<single>[^']*)'|"(?P<double>[^"\\$`]*)"|"""
    r"""\$'(?P<escaped>(?:[^'\\]|\\[0-3][0-7]{2})*)'"""
)


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)

    def escaped(character: str) -> str:
        if character.isprintable() and character not in "'\\":
            return character
        return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))

    return f"$'{''.join(map(escaped, word))}'"


def join_command(words: Iterable[str]) -> str:
    """Return one printable line that a shell, or `split_command`, reads as exactly these words."""
    return " ".join(map(_quoted, words))


def _unescaped(text: str) -> str:
    def decoded(run: re.Match[str]) -> str:
        return os.fsdecode(bytes(int(code, 8) for code in run[0].split("\\")[1:]))

    return re.sub(r"(?:\\[0-7]{3})+", decoded, text)


def split_command(line: str) -> list[str]:
    """Return the words of a line that `join_command` wrote. Raise ValueError for any other."""
    words: list[list[str]] = []
    place = 0
    while place < len(line):
        if line[place] == " ":
            place += 1
            continue
        if not (part := _PART.match(line, place)):
            raise ValueError(line[place:])
        if place == 0 or line[place - 1] == " ":
            words.append([])
        text = part[part.lastgroup or 0]
        words[-1].append(_unescaped(text) if part.lastgroup == "escaped" else text)
        place = part.end()
    return list(map("".join, words))
