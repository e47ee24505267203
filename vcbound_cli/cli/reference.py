"""The commands that tell of vcbound itself: methods and completion."""

from __future__ import annotations

import click
from click.shell_completion import (
    CompletionItem,
    FishComplete,
    add_completion_class,
    get_completion_class,
)

from ..jobs.methods import answer_methods, bibliography
from . import options as opt
from .command import Params, command
from .options import Flag
from .output import Output

_BIBTEX = Flag(opt.PAPER, "--bibtex", "Print the BibTeX entries of the sources.")
_LAYOUT: opt.Group = [opt.FORMAT, opt.COLUMNS, opt.NO_HEADER, opt.BOOKTABS]


@command(
    "List the bounds, or describe or cite one.",
    [click.Argument(["name"], required=False, shell_complete=opt.complete_method)],
    [*_LAYOUT, opt.OUTPUT, _BIBTEX],
    common="--bibtex --format --columns -o",
)
def methods(params: Params, name: str | None) -> None:
    """List the methods, or show one's formula, assumptions, source and caveats.

    \b
    Example:
      vcbound methods catoni-4.6

    A method bounds the true risk or the error on a test set. It assumes iid examples, or only
    independent ones. Its parameters (k, m, alpha, zeta, level) are optimised unless you fix them.
    """
    if params[_BIBTEX]:
        params.refuse(_LAYOUT, "conflicts with {bibtex}")
        params.set_default(opt.FORMAT, "table")
        Output(params).write([bibliography(name)])
    else:
        output = Output(params)
        output.send(answer_methods(name, as_text=output.style.format == "table"))


class _Fish(FishComplete):
    """Click's own script for fish differs by release: some fail, and some cut text at a comma."""

    name = "fish-tabs"
    source_template = """\
function %(complete_func)s
    for line in (env %(complete_var)s=fish-tabs_complete COMP_WORDS=(commandline -cp) \\
            COMP_CWORD=(commandline -t) %(prog_name)s)
        set -l item (string split --max 1 \\t -- $line)
        if test "$item[1]" = plain
            echo $item[2]
        else if test -n "$item[1]"
            __fish_complete_path "$item[2]"
        end
    end
end

complete --no-files --command %(prog_name)s --arguments "(%(complete_func)s)"
"""

    def format_completion(self, item: CompletionItem) -> str:
        return "\t".join([item.type, item.value, *filter(None, [item.help])]).replace("\n", " ")


add_completion_class(_Fish)  # As a decorator it returns None in click 8.1.3.


@click.command(short_help="Print the tab-completion script for a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a script that completes commands, options and method names.

    \b
    Examples:
      eval "$(vcbound completion bash)"
      eval "$(vcbound completion zsh)"
      vcbound completion fish | source

    Put the line for your shell in its start-up file. In zsh it must come after the line
    `autoload -Uz compinit && compinit`.
    """
    completer = _Fish if shell == "fish" else get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "vcbound", "_VCBOUND_COMPLETE").source())
