"""JSON values: parsing them, writing them as cells, and reaching into them by dotted names."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from .cells import TypedNumber, column_key

Path = tuple[str | int, ...]  # The keys and positions that lead to a nested value.
JsonObject = dict[str, Any]

_MAX_LISTED_DEPTH = 4


class AmbiguousObject(dict[str, Any]):
    """An object that gives some keys twice, with different values. It holds the later values."""

    repeated: set[str]


def _object(pairs: list[tuple[str, object]]) -> JsonObject:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    ambiguous = AmbiguousObject(members)
    ambiguous.repeated = {key for key, value in pairs if members[key] != value}
    return ambiguous


DECODER = json.JSONDecoder(
    parse_float=TypedNumber, parse_int=TypedNumber, parse_constant=str, object_pairs_hook=_object
)


def repeated_keys(value: object) -> set[str]:
    """Return the keys to which an object gives two different values."""
    return value.repeated if isinstance(value, AmbiguousObject) else set()


def is_nested(value: object) -> bool:
    return isinstance(value, (dict, list))


def _dumped(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_dumped(k)}: {_dumped(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_dumped, value)) + "]"
    return value if isinstance(value, TypedNumber) else json.dumps(value, ensure_ascii=False)


def as_cell(value: object) -> str:
    """Return a value as the text of a cell. A nested value stays JSON text, and null is blank."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else _dumped(value)


def _steps(value: object, name: str) -> list[str | int]:
    """Return the keys or positions of a value that go by a name, with the exact spelling first."""
    if isinstance(value, list):
        is_position = name.isascii() and name.isdigit() and len(name) < 10
        return [int(name)] if is_position and int(name) < len(value) else []
    if not isinstance(value, dict):
        return []
    if name in value:
        return [name]
    wanted = column_key(name)
    return [key for key in value if column_key(key) == wanted]


def find_path(value: Any, name: str) -> Path | None:
    """Return the path that a dotted name stands for. A key with a real dot comes first."""
    parts = name.split(".")
    for size in range(len(parts), 0, -1):
        for step in _steps(value, ".".join(parts[:size])):
            rest = find_path(value[step], ".".join(parts[size:])) if parts[size:] else ()
            if rest is not None:
                return (step, *rest)
    return None


def value_at(value: Any, path: Path) -> Any:
    """Return the value at a path, or None. Raise a ValueError if the path meets a repeated key."""
    for step in path:
        if isinstance(value, dict) and isinstance(step, str):
            if step in repeated_keys(value):
                raise ValueError(f"repeats a key, {step!r}")
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def named_values(
    members: JsonObject, prefix: str = "", depth: int = 1
) -> Iterator[tuple[str, Any]]:
    """Yield the dotted name and the value of each member, and of those of nested objects."""
    for key, value in members.items():
        yield prefix + key, value
        if isinstance(value, dict) and depth < _MAX_LISTED_DEPTH:
            yield from named_values(value, f"{prefix}{key}.", depth + 1)
