"""vcbound methods"""

from __future__ import annotations

import click

from ..bounds.catalogue import METHODS, find_method
from ..report.catalogue import BibliographyReport, CatalogueReport, MethodReport
from .command import command
from .options import (
    PAPER,
    Option,
    complete_method,
)
from .output import Output
from .params import Params


@command(
    "List the bounds, or describe or cite one.",
    click.Argument(["name"], required=False, shell_complete=complete_method),
    "format columns no_header output booktabs",
    Option(PAPER, "--bibtex", "", "Print the BibTeX entries of the sources."),
)
def methods(params: Params) -> None:
    """List the methods, or show one's formula, assumptions, source and caveats.

    A method bounds the true risk or the error on a test set. It assumes iid examples, or only
    independent ones. Its parameters (k, m, alpha, zeta, level) are optimised unless you fix them.

    \b
    Example:
      vcbound methods catoni-4.6
    """
    name = params.text("name")
    if "bibtex" in params:
        params.refuse(("format", "columns", "no_header", "booktabs"), "conflicts with {bibtex}")
        chosen = list(METHODS.values()) if name is None else [find_method(name)]
        Output(params.defaults(format="table")).send(BibliographyReport(), [chosen])
    elif name is None:
        Output(params).send(CatalogueReport(), [list(METHODS.values())])
    else:
        Output(params).send(MethodReport(), [[find_method(name)]])
