"""How rich the rules were that training could choose from: a file for each kind."""

from __future__ import annotations

from . import named
from .base import Complexity
from .finite import Finite
from .vc import VCDimension

# Each kind, by the input that gives it.
KINDS: dict[str, type[Complexity]] = {
    "h": VCDimension,
    "class_size": Finite,
    "rule_class": named.NamedClass,  # type: ignore[type-abstract]  # It parses to a subclass.
}


def inputs_spelled_by(capacity: str) -> dict[str, str]:
    """What a cell of the column `capacity` says, as the text of some inputs."""
    word, _, rest = capacity.partition(":")
    kind = next((kind for kind in KINDS.values() if word in kind.words), named.NamedClass)
    return kind.read(word, rest) if capacity else {}
