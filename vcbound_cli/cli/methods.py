"""vcbound methods"""

from __future__ import annotations

import click

from ..bounds.catalogue import METHODS, find_method
from ..report.catalogue import CatalogueReport, MethodReport
from .options import command, complete_method
from .output import Output
from .params import Params


@command(
    "List the bounds, or describe one.",
    click.Argument(["name"], required=False, shell_complete=complete_method),
    "format columns no_header output",
)
def methods(params: Params) -> None:
    """List the methods, or show one's formula, assumptions, source and caveats.

    A method bounds the true risk or the error on a test set. It assumes iid examples, or only
    independent ones. Its parameters (k, m, alpha, zeta, level) are optimised unless you fix them.

    \b
    Example:
      vcbound methods catoni-4.6
    """
    if (name := params.text("name")) is None:
        Output(params).send(CatalogueReport(), [list(METHODS.values())])
    else:
        Output(params).send(MethodReport(), [[find_method(name)]])
