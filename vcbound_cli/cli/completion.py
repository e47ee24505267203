"""vcbound completion"""

from __future__ import annotations

import click
from click.shell_completion import get_completion_class


@click.command(short_help="Print the tab-completion script for a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a script that completes commands, options and method names.

    Put the line for your shell in its start-up file.

    \b
    Examples:
      eval "$(vcbound completion bash)"
      eval "$(vcbound completion zsh)"
      vcbound completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "vcbound", "_VCBOUND_COMPLETE").source())
