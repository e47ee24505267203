"""The format that the options, the file's extension or the terminal ask for."""

from __future__ import annotations

import os
import sys

from .. import __version__
from ..errors import FieldError
from ..inputs.quantities import count
from ..numerics.rounding import MAX_DIGITS
from ..report.base import Provenance, Style
from ..report.writers import EXTENSIONS
from .params import Params

_ONLY_IN = {
    "explain": ("table",),
    "booktabs": ("latex",),
    "bold_best": ("markdown", "latex", "report"),
    "title": ("table", "markdown", "latex", "report"),
}


def read_style(params: Params, path: str | None) -> Style:
    terminal = path is None and sys.stdout is not None and sys.stdout.isatty()
    name = params.text("format") or (
        "latex" if "booktabs" in params else "table" if terminal or "explain" in params else "csv"
    )
    extension = os.path.splitext(path or "")[1].lower()
    if extension and "format" not in params:
        if extension not in EXTENSIONS:
            rule = f"has no known extension ({', '.join(EXTENSIONS)}); give {{format}}"
            raise FieldError("output", path, rule)
        name = EXTENSIONS[extension]
    digits = params.number(count(1, MAX_DIGITS, "digits"))
    if "explain" in params:
        params.refuse(["columns"], "conflicts with {explain}")
    if name == "value":
        params.refuse(["columns"], "conflicts with --format value; use {no_header} instead")
    for option, formats in _ONLY_IN.items():
        if name not in formats and not (option == "title" and "plot" in params):
            params.refuse([option], f"applies only to the format {' or '.join(formats)}")
    if "plot" not in params:
        params.refuse(("x_scale", "y_scale"), "applies only with {plot}")
    return Style(
        name,
        None if digits is None else int(digits),
        "no_header" not in params,
        params.text("columns"),
        terminal,
        Provenance(__version__, params.arguments, params.digests),
        None if "plot" in params else params.text("title"),
        "booktabs" in params,
        "bold_best" in params,
    )
