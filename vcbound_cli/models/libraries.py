"""Importing the optional libraries, and keeping their messages out of vcbound's output."""

from __future__ import annotations

import importlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from ..errors import InputError

INSTALL = "in vcbound's clone, run pip install '.[models]'"


def import_library(module: str, needed_for: str) -> Any:
    try:
        with quiet():
            return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(f"{needed_for} needs {package}; {INSTALL}") from None


@contextmanager
def quiet() -> Iterator[list[warnings.WarningMessage]]:
    """Discard what is printed, and collect the warnings. LightGBM logs to standard output."""
    with (
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        warnings.simplefilter("always")
        yield caught


def first_line(error: Exception) -> str:
    """A library's error in one short, printable line."""
    line = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return "".join(filter(str.isprintable, line)) or type(error).__name__
