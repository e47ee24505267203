"""The format that the options, the file's extension or the terminal ask for."""

from __future__ import annotations

import os
import sys
from typing import Any

from .. import __version__
from ..errors import FieldError
from ..report.base import Provenance, Style
from ..report.writers import EXTENSIONS
from . import options as opt
from .option_types import Option
from .params import Params

_ONLY_IN: dict[Option[Any], tuple[str, ...]] = {  # The formats in which an option has a meaning.
    opt.EXPLAIN: ("table",),
    opt.BOOKTABS: ("latex",),
    opt.BOLD_BEST: ("markdown", "latex", "report"),
    opt.TITLE: ("table", "markdown", "latex", "report"),
}


def _format(params: Params, path: str | None, terminal: bool) -> str:
    if name := params[opt.FORMAT]:
        return name
    if extension := os.path.splitext(path or "")[1].lower():
        if extension not in EXTENSIONS:
            rule = f"has no known extension ({', '.join(EXTENSIONS)}); give {{format}}"
            raise FieldError("output", path, rule)
        return EXTENSIONS[extension]
    if params[opt.BOOKTABS]:
        return "latex"
    return "table" if terminal or params[opt.EXPLAIN] else "csv"


def _refuse_misfits(params: Params, name: str) -> None:
    """Refuse the options that would have no effect in this format."""
    if params[opt.EXPLAIN]:
        params.refuse([opt.COLUMNS], "conflicts with {explain}")
    if name == "value":
        params.refuse([opt.COLUMNS], "conflicts with --format value; use {no_header} instead")
    for option, formats in _ONLY_IN.items():
        if name not in formats and not (option is opt.TITLE and opt.PLOT in params):
            params.refuse([option], f"applies only to the format {' or '.join(formats)}")
    if opt.PLOT not in params:
        params.refuse([opt.X_SCALE, opt.Y_SCALE], "applies only with {plot}")


def read_style(params: Params, path: str | None) -> Style:
    """Return the style for output to this file, or to standard output."""
    terminal = path is None and sys.stdout is not None and sys.stdout.isatty()
    name = _format(params, path, terminal)
    _refuse_misfits(params, name)
    return Style(
        format=name,
        digits=params[opt.DIGITS],
        header=not params[opt.NO_HEADER],
        columns=params[opt.COLUMNS],
        terminal=terminal,
        provenance=Provenance(__version__, params.arguments, params.digests),
        title=None if opt.PLOT in params else params[opt.TITLE],
        booktabs=params[opt.BOOKTABS],
        bold_best=params[opt.BOLD_BEST],
    )
