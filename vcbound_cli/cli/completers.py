"""What the shell offers when the user presses Tab after an option: words, each with its help."""

from __future__ import annotations

import re

from ..bounds.catalogue import METHODS
from ..bounds.question import LISTS
from ..complexity.named import CLASSES
from ..inputs.field import ENTROPY_KINDS


def complete_method(option: str, typed: str) -> dict[str, str]:
    done, comma, last = typed.rpartition(",")
    names = {name: method.text.summary for name, method in METHODS.items()}
    names |= LISTS if option == "method" else {}
    return {done + comma + name: text for name, text in names.items() if name.startswith(last)}


def complete_class(option: str, typed: str) -> dict[str, str]:
    usages = (kind.usage for kind in CLASSES.values())
    starts = {re.sub(r"(?<=:)[A-Z0-9].*|(?<==).*", "", usage): usage for usage in usages}
    return {word: usage for word, usage in starts.items() if word.startswith(typed)}


def complete_kind(option: str, typed: str) -> dict[str, str]:
    return {f"{kind}:": "" for kind in ENTROPY_KINDS if kind.startswith(typed)}
