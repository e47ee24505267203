"""The rows of a Weka ARFF file."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator

from ..errors import InputError
from .records import Record, row_fault

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


def _has_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "%")


def arff_start(head: list[str]) -> bool | None:
    """Whether the text is ARFF, or None if it has only comments so far."""
    first = next(filter(_has_content, head), None)
    return None if first is None else first.lstrip().lower().startswith("@relation")


def _cell(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value).removesuffix(".0")


def arff_records(name: str, lines: Iterable[str]) -> Iterator[Record]:
    from scipy.io.arff import loadarff

    content = {line: text.strip() for line, text in enumerate(lines, 1) if _has_content(text)}
    try:
        data, meta = loadarff(io.StringIO("\n".join(content.values())))
    except (OSError, ValueError, LookupError, RuntimeError, StopIteration, csv.Error) as error:
        rule = "is not dense ARFF of numbers and ASCII nominal values"
        raise InputError(f"{name}: {rule} ({error}); mend it, or save it as CSV") from None
    header = [title.strip("'\"") for title in meta.names()]
    yield min(content), header
    for line, row in zip(list(content)[len(content) - len(data) :], data.tolist(), strict=True):
        # loadarff drops surplus values in silence.
        if len(re.split("[,\t]+", _QUOTED.sub("_", content[line]))) > len(header):
            raise row_fault(name, line, f"has more values than the {len(header)} attributes")
        yield line, list(map(_cell, row))
