"""The format `report`: a short Markdown text for a reader who was not there.

`verify` reads a certificate by the fixed words here, and splits its command as it was quoted.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator

from ..bounds.catalogue import METHODS
from ..bounds.method import Method
from ..bounds.sources import WORKS
from ..errors import FieldError
from ..rows.conditions import every_condition, said_once
from ..rows.results import Results
from ..version import __version__
from .bounds import BoundReport, in_pages
from .escaping import markdown
from .writers import Sheet, Style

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
_PICKED = "Each row holds by itself. To take the tightest after seeing them is a post-hoc choice."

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


def _decoded(escapes: re.Match[str]) -> str:
    return os.fsdecode(bytes(int(code, 8) for code in escapes[0].split("\\")[1:]))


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
        words[-1].append(re.sub(r"(?:\\[0-7]{3})+", _decoded, text) if part["escaped"] else text)
        place = part.end()
    return list(map("".join, words))


def _section(part: str, items: Iterable[str]) -> str:
    lines = [f"- {markdown(item)}\n" for item in dict.fromkeys(items) if item]
    return f"\n{HEADINGS[part]}\n\n{''.join(lines)}" if lines else ""


def _method(method: Method) -> str:
    review = "derived for this project, and not peer reviewed"
    review = review if method.derived else WORKS[method.cites[0]].review
    return f"{method.name}: {method.summary}. Source: {method.source} ({review})."


def write_certificate(
    report: BoundReport, blocks: Iterable[Results], style: Style
) -> Iterator[str]:
    """Yield the certificate of all the rows, if there are any."""
    from .typeset import MARKDOWN, typeset

    if (rows := next(in_pages(blocks, MAX_ROWS + 1), None)) is None:
        return
    if len(rows) > MAX_ROWS:
        raise FieldError("format", "report", f"takes at most {MAX_ROWS:,} rows; use markdown")
    answer, digits = report.answer, style.digits or report.digits(rows)
    shown = report.columns if style.columns else report.key_columns(rows)
    claims, notes = report.claims(rows, digits), report.notes(rows)
    if len(rows) > 1 and (rows.case == rows.case[0]).all():
        notes.append(_PICKED)
    conditions = every_condition(rows, answer.schema.evidence, answer.remarks.conditions)
    answer.remarks.conditions = conditions  # Where `verify` looks up their keys.
    stated = [condition.text for condition in said_once(conditions)]
    # A paragraph must not begin with the user's text, which could be taken for a list or a heading.
    yield f"# {markdown(style.title or 'Certificate')}\n"
    yield f"\n{CLAIM} {markdown(' '.join(claims))}\n"
    if answer.gate:
        yield f"\n{GOAL} {markdown(answer.gate.verdict())}\n"
    lines, legend = typeset(MARKDOWN, report.marked_up(Sheet(rows, shown, digits), style))
    yield "\n" + "\n\n".join([HEADINGS["numbers"], "\n".join(lines), *legend]) + "\n"
    yield _section("conditions", stated)
    yield _section("notes", (note for note in notes if note not in stated))
    yield _section("methods", (_method(METHODS[name]) for name in dict.fromkeys(rows.method)))
    yield _section("record", (f"{name}: {value}" for name, value in answer.record.items()))
    files = (DIGEST.format(name, digest.hexdigest()) for name, digest in style.digests.items())
    yield _section("provenance", [f"vcbound {__version__}", *files, HOW_TO_CHECK])
    yield f"\n{HEADINGS['command']}\n\n    {join_command(['vcbound', *style.arguments])}\n"
