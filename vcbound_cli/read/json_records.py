"""The rows of a JSON array of objects, or of JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from ..errors import InputError
from .records import HEADER_WITHIN, CellError, Record, row_fault

_REMARKS = ("```", "#", "//")  # Lines that no JSON starts with.
_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|$))')


class _Number(str):
    """A number with the digits that were typed."""


def _has_json(line: str) -> bool:
    return not line.isspace() and not line.lstrip().startswith(_REMARKS)


def _first(head: list[str]) -> str:
    return next(filter(_has_json, head), "").lstrip()


def is_json(head: list[str]) -> bool:
    return bool(_START.match(_first(head)))


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a key is repeated")
    return members


_decode = json.JSONDecoder(
    parse_float=_Number, parse_int=_Number, parse_constant=str, object_pairs_hook=_members
).decode


def _parsed(text: str) -> object:
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return None


def _dumped(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_dumped(k)}: {_dumped(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_dumped, value)) + "]"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _cell(value: object) -> str:
    """A nested value stays JSON text."""
    if isinstance(value, str):
        return str(value)
    return "" if value is None else _dumped(value)


def json_records(
    name: str, head: list[str], lines: Iterable[str], skip: Callable[[CellError], None]
) -> Iterator[Record]:
    """The keys, and then each object's values. `skip` is told of each bad object."""
    lines, is_array = chain(head, lines), _first(head).startswith("[")
    items: Iterator[tuple[int, object]]
    if not is_array:
        items = ((line, _parsed(text)) for line, text in enumerate(lines, 1) if _has_json(text))
    elif isinstance(array := _parsed("".join(filter(_has_json, lines))), list):
        items = enumerate(array, 1)
    else:
        raise InputError(f"{name}: is not a valid JSON array, or an object repeats a key")
    early = list(islice(items, None if is_array else HEADER_WITHIN))
    header = dict.fromkeys(key for _, item in early if isinstance(item, dict) for key in item)
    if not header:
        raise InputError(f"{name}: has no valid JSON object with a key")
    yield 1, list(header)
    for line, item in chain(early, items):
        if not isinstance(item, dict):
            skip(row_fault(name, line, "is not a valid JSON object, or repeats a key"))
        elif not item.keys() <= header.keys():
            rule = f"is a key that the first {HEADER_WITHIN} rows lack"
            skip(row_fault(name, line, rule, min(item.keys() - header.keys())))
        else:
            try:
                yield line, [_cell(item.get(key)) for key in header]
            except RecursionError:
                skip(row_fault(name, line, "is nested too deeply"))
