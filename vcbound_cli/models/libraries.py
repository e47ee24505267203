"""Importing and calling the optional libraries, whose messages stay out of vcbound's output."""

from __future__ import annotations

import importlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array

INSTALL = "in vcbound's clone, run pip install '.[models]'"


def import_library(module: str, needed_for: str) -> Any:
    try:
        with quiet():
            return importlib.import_module(module)
    except ImportError:
        raise InputError(f"{needed_for} needs {module.partition('.')[0]}; {INSTALL}") from None


@contextmanager
def quiet() -> Iterator[list[warnings.WarningMessage]]:
    """Discard what is printed, and collect the warnings. LightGBM logs to standard output."""
    log = io.StringIO()
    with redirect_stdout(log), redirect_stderr(log), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


def first_line(error: Exception) -> str:
    """A library's error in one short, printable line."""
    line = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return "".join(filter(str.isprintable, line)) or type(error).__name__


def predictions(model: Any, X: Any, remedy_for_blanks: str) -> Array:
    """What a model predicts, or an error that says why it rejects the data."""
    try:
        with quiet():
            return np.asarray(model.predict(X))
    except InputError:
        raise
    except Exception as error:  # Each library has its own exceptions for data that it rejects.
        reason = first_line(error)
        if "NaN" in reason:
            reason = f"it takes no missing values; {remedy_for_blanks}"
        raise InputError(f"the model cannot predict on these data: {reason}") from None
