"""The format that the options, the file's extension or the terminal ask for."""

from __future__ import annotations

import os
import sys

from .. import __version__
from ..errors import FieldError
from ..inputs.quantities import count
from ..numerics.rounding import MOST_DIGITS
from ..report.base import Provenance, Style
from ..report.writers import EXTENSIONS
from .params import Params


def read_style(params: Params, path: str | None) -> Style:
    terminal = path is None and sys.stdout is not None and sys.stdout.isatty()
    name = params.text("format") or ("table" if terminal else "csv")
    extension = os.path.splitext(path or "")[1].lower()
    if extension and "format" not in params:
        if extension not in EXTENSIONS:
            rule = f"has no known extension ({', '.join(EXTENSIONS)}); give {{format}}"
            raise FieldError("output", path, rule)
        name = EXTENSIONS[extension]
    digits = params.number(count(1, MOST_DIGITS, "digits"))
    if name == "value":
        params.refuse(["columns"], "conflicts with --format value; use {no_header} instead")
    header, columns = "no_header" not in params, params.text("columns")
    return Style(
        name,
        None if digits is None else int(digits),
        header,
        columns,
        terminal,
        Provenance(__version__, params.arguments, params.digests),
    )
