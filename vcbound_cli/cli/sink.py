"""Where a command's text goes: standard output, or a file that appears only on success."""

from __future__ import annotations

import io
import os
import sys

import click

from ..errors import FieldError, VCBoundError
from ..report.destination import Destination, writing
from .params import Params

PARTIAL = ".partial"


def _is_same_file(source: str, target: str) -> bool:
    try:
        return os.path.samestat(os.stat(0 if source == "-" else source), os.stat(target))
    except OSError:  # The reader will say what is wrong with the source.
        return False


def open_target(option: str, path: str, params: Params) -> Destination:
    """Open the file that an option names. Its draft is removed however the command ends."""
    if not os.path.basename(path):
        raise FieldError(option, path, "must name a file")
    # A run that answers only some rows writes them beside the target.
    for target in filter(os.path.isfile, (path, path + PARTIAL)):
        for source in params.input_files:
            if any(_is_same_file(name, target) for name in params.every(source)):
                rule = f"would replace the file of {{{source.name}}}; choose another name"
                raise FieldError(option, path, rule)
    destination = Destination(path)
    click.get_current_context().call_on_close(destination.discard)
    return destination


def write_standard_output(text: str, *, in_locale: bool) -> None:
    if sys.stdout is None:
        raise VCBoundError("cannot write standard output: it is closed")
    assert isinstance(sys.stdout, io.TextIOWrapper)
    data = memoryview(
        text.encode(sys.stdout.encoding if in_locale else "utf-8", "backslashreplace")
    )
    with writing("standard output"):
        while data:  # An unbuffered stream may take only a part.
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()
