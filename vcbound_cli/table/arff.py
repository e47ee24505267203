"""The rows of a Weka ARFF file.

SciPy's reader refuses quoted class names, and neither it nor liac-arff takes a comment at the end
of a line, so the format is parsed here.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import InputError, quote
from .cells import TypedNumber, row_fault
from .rows import Record

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_KIND = re.compile(r"(numeric|real|int)|string|date", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_REMEDY = "mend the ARFF, or save it as CSV"


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    classes: dict[str, None] | None  # The values of a nominal attribute, in order.


def _has_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "%")


def arff_start(head: list[str]) -> bool | None:
    """Return whether a text is ARFF, or None if its first lines hold only comments."""
    first = next(filter(_has_content, head), None)
    return None if first is None else first.lstrip().lower().startswith("@relation")


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])


def _split(text: str, end: str, start: int = 0) -> list[str]:
    """Return the values, with their quotes, up to the first character of `end` outside quotes."""
    # In a sparse row, a position comes before the value.
    value = re.compile(rf" *((?:[0-9]+ +)?(?:{_QUOTED}) *|[^,\t{end}]*)(\t*,\t*|\t+)?")
    values = []
    while match := value.match(text, start):
        values.append(match[1].strip())
        start = match.end()
        if match[2] is None or (end and "," not in match[2] and text[start : start + 1] in end):
            break
    if text[start : start + 1] not in end:
        raise ValueError("has text after a closing quote")
    return values


def _attribute(text: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(text)
    if match and match[2].startswith("{"):
        classes = map(_unquoted, _split(match[2], "}", 1))
        return _Attribute(_unquoted(match[1]), False, dict.fromkeys(classes))
    if match and (kind := _KIND.match(match[2])):
        return _Attribute(_unquoted(match[1]), bool(kind[1]), None)
    raise ValueError("is not an attribute of the type numeric, nominal, string or date")


def _has_bare_percent(declaration: str) -> bool:
    """Return whether a class such as 10% lacks its quotes, so that % cannot start a comment."""
    return bool(re.match(r"[^{%]*\{[^}]*%", re.sub(_QUOTED, "", declaration)))


def _cell(text: str, attribute: _Attribute) -> str:
    text = _unquoted(text) if text.startswith(("'", '"')) else text
    if attribute.is_numeric:
        try:
            return TypedNumber(str(float("nan" if text == "?" else text)).removesuffix(".0"))
        except ValueError:
            raise ValueError(f"has {quote(text)} for the number {quote(attribute.name)}") from None
    if attribute.classes is not None and text not in attribute.classes and text != "?":
        raise ValueError(f"has {quote(text)}, which is no class of {quote(attribute.name)}")
    return text


def _sparse_values(text: str, attributes: list[_Attribute]) -> list[str]:
    """Return all the values of a row such as {1 5, 3 yes}. The others are 0, or the first class."""
    values = [next(iter(attribute.classes or ["0"])) for attribute in attributes]
    for entry in filter(None, _split(text, "}", 1)):
        place, _, value = entry.partition(" ")
        if not place.isdecimal() or int(place) >= len(values):
            raise ValueError(f"has {quote(entry)}, which starts with no attribute's position")
        values[int(place)] = value.strip()
    if re.search(r"\}\s*,\s*\{[^}]*\}\s*(%.*)?$", text):
        raise ValueError("has a weight, but every row counts as one example")
    return values


def _row(text: str, attributes: list[_Attribute], comment_mark: str) -> list[str]:
    is_sparse = text.startswith("{")
    values = _sparse_values(text, attributes) if is_sparse else _split(text, comment_mark)
    if len(values) != len(attributes):
        amount = "more" if len(values) > len(attributes) else "fewer"
        raise ValueError(f"has {amount} values than the {len(attributes)} attributes")
    return list(map(_cell, values, attributes))


def arff_records(name: str, lines: Iterable[str]) -> Iterator[Record]:
    """Yield the attributes' names, and then the values of each row."""
    content = ((line, text.strip()) for line, text in enumerate(lines, 1) if _has_content(text))
    attributes, comment_mark, first_line = [], "%", next(content)[0]
    try:
        for line, text in content:  # noqa: B007
            if text.lower().startswith("@data"):
                break
            if text.lower().startswith("@attribute"):
                attributes.append(_attribute(text))
                comment_mark = "" if _has_bare_percent(text) else comment_mark
        yield first_line, [attribute.name for attribute in attributes]
        for line, text in content:
            yield line, _row(text, attributes, comment_mark)
    except InputError:
        raise
    except ValueError as error:
        raise row_fault(name, line, f"{error}; {_REMEDY}") from None
