"""vcbound methods"""

from __future__ import annotations

from collections.abc import Sequence

import click

from ..bounds.method import Method
from ..jobs.methods import answer_methods
from ..report.base import Report
from ..report.catalogue import BibliographyReport, CatalogueReport, MethodReport
from . import options as opt
from .command import command
from .completers import complete_method
from .option_types import Flag, as_click_completer
from .output import Output
from .params import Params

_BIBTEX = Flag(opt.PAPER, "--bibtex", "Print the BibTeX entries of the sources.")
_LAYOUT: opt.Group = [opt.FORMAT, opt.COLUMNS, opt.NO_HEADER, opt.BOOKTABS]


@command(
    "List the bounds, or describe or cite one.",
    click.Argument(["name"], required=False, shell_complete=as_click_completer(complete_method)),
    *_LAYOUT,
    opt.OUTPUT,
    _BIBTEX,
)
def methods(params: Params, name: str | None) -> None:
    """List the methods, or show one's formula, assumptions, source and caveats.

    \b
    Example:
      vcbound methods catoni-4.6

    A method bounds the true risk or the error on a test set. It assumes iid examples, or only
    independent ones. Its parameters (k, m, alpha, zeta, level) are optimised unless you fix them.
    """
    report: type[Report[Sequence[Method]]] = CatalogueReport if name is None else MethodReport
    if params[_BIBTEX]:
        params.refuse(_LAYOUT, "conflicts with {bibtex}")
        params.set_default(opt.FORMAT, "table")
        report = BibliographyReport
    Output(params).send(report(answer_methods(name)))
