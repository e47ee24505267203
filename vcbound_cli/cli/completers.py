"""What the shell offers when the user presses Tab after an option."""

from __future__ import annotations

import re

import click
from click.shell_completion import CompletionItem

from ..bounds.catalogue import METHODS
from ..bounds.question import LISTS
from ..complexity.named import CLASSES
from ..inputs.field import ENTROPY_KINDS


def complete_method(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    done, comma, last = typed.rpartition(",")
    names = {name: method.text.summary for name, method in METHODS.items()}
    names |= LISTS if param.name == "method" else {}
    return [CompletionItem(done + comma + n, help=names[n]) for n in names if n.startswith(last)]


def complete_class(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    usages = (kind.usage for kind in CLASSES.values())
    starts = {re.sub(r"(?<=:)[A-Z0-9].*|(?<==).*", "", usage): usage for usage in usages}
    return [CompletionItem(word, help=starts[word]) for word in starts if word.startswith(typed)]


def complete_kind(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(f"{kind}:") for kind in ENTROPY_KINDS if kind.startswith(typed)]
