"""The options that say how to read a file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from ..tables.reader import Reading
from .messages import note
from .options import options
from .params import Params

READING_OPTIONS = ("decimal", "encoding", "no_header_row")
_OPTIONS = (
    options("decimal"),
    click.option(
        "--encoding", metavar="NAME", help="The file's encoding, where it is not found correctly."
    ),
    click.option(
        "--no-header-row",
        is_flag=True,
        help="The file has no header; its columns are named 1, 2, ...",
    ),
)


def reading_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def make_reading(params: Params) -> Reading:
    return Reading(params["decimal"], note, params["encoding"], not params["no_header_row"])
