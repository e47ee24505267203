"""The ways to state how many rules training could choose from, each in its own file."""

from __future__ import annotations

from . import named
from .base import Complexity
from .kinds import (
    KL,
    Bits,
    Compression,
    Finite,
    KnownEntropy,
    Nats,
    OwnGrowth,
    PriorMass,
    VCDimension,
)

# Each kind of complexity, under the name of the input that selects it.
KINDS: dict[str, type[Complexity]] = {
    "h": VCDimension,
    "class_size": Finite,
    "rule_class": named.NamedClass,  # type: ignore[type-abstract]  # parse gives a subclass.
    "kl": KL,
    "size": Compression,  # Must come before `bits`, which then gives the message's length.
    "bits": Bits,
    "nats": Nats,
    "prior_mass": PriorMass,
    "entropy": KnownEntropy,
    "log_growth": OwnGrowth,
}


def inputs_spelled_by(capacity: str) -> dict[str, str]:
    """Return the inputs, as text, that a cell of the column `capacity` stands for."""
    word, _, rest = capacity.partition(":")
    kind = next((kind for kind in KINDS.values() if word in kind.words), named.NamedClass)
    return kind.read(word, rest) if capacity else {}
