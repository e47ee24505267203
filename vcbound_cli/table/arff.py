"""The rows of a dense ARFF file, as Weka writes it.

SciPy's reader refuses quoted class names, and neither it nor liac-arff takes a comment at the end
of a line, so the format is parsed here.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..errors import InputError, quote
from .cells import CellError, TypedNumber
from .delimited import Record

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_COMMENT = re.compile(rf"(?<!\w)({_QUOTED})|%.*")
_VALUE = re.compile(rf"((?:{_QUOTED})[^,\t]*|[^,\s][^,\t]*)")
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(numeric|real|int).*|string|date.*)"
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(start: str) -> bool:
    first = re.search(r"(?m)(?:^|\r)[ \t]*([^%\s].{0,8})", start)
    return first is not None and first[1].lower() == "@relation"


def _unquoted(text: str) -> str:
    if not (text := text.strip()).startswith(("'", '"')):
        return text
    if not re.fullmatch(_QUOTED, text):
        raise ValueError("lacks a closing quote, or has text after it")
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])


def _cell(value: str, attribute: tuple[str, bool, set[str]]) -> str:
    text, (name, is_numeric, classes) = _unquoted(value), attribute
    if classes and text not in classes and text != "?":
        raise ValueError(f"has {quote(text)}, which is no class of {quote(name)}")
    if is_numeric:
        return TypedNumber(str(float("nan" if text == "?" else text)).removesuffix(".0"))
    return text


def arff_records(name: str, lines: Iterable[str]) -> Iterator[Record]:
    """Yield the attributes' names, and then the values of each row."""
    bare = enumerate((_COMMENT.sub(r"\1", text).strip() for text in lines), 1)
    content, attributes = ((line, text) for line, text in bare if text), []
    try:
        for line, text in content:
            if match := _ATTRIBUTE.fullmatch(text):
                classes = set(map(_unquoted, _VALUE.findall(match[2] or "")))
                attributes.append((_unquoted(match[1]), bool(match[3]), classes))
            elif text.lower().startswith("@attribute"):
                raise ValueError("is no numeric or nominal attribute, or has a % outside quotes")
            elif text.lower().startswith("@data"):
                yield line, [attribute[0] for attribute in attributes]
                break
        for line, text in content:
            if text.startswith("{"):
                raise ValueError("is a sparse row, and only dense ones are read")
            if len(values := _VALUE.findall(text)) != len(attributes):
                amount = "more" if len(values) > len(attributes) else "fewer"
                raise ValueError(f"has {amount} values than the {len(attributes)} attributes")
            yield line, list(map(_cell, values, attributes))
    except InputError:
        raise
    except ValueError as error:
        raise CellError(name, f"{error}; mend the ARFF, or save it as CSV", line) from None
