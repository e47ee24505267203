"""How rich the rules were that training could choose from: a file for each kind."""

from __future__ import annotations

from . import models, named
from .base import Complexity
from .compression import Compression
from .finite import Finite
from .known import KnownEntropy, OwnGrowth
from .penalties import KL, Bits, Nats, PriorMass
from .vc import VCDimension

__all__ = ["KINDS", "inputs_spelled_by", "models"]  # Loading `models` enters its classes.

# Each kind, by the input that gives it.
KINDS: dict[str, type[Complexity]] = {
    "h": VCDimension,
    "class_size": Finite,
    "rule_class": named.NamedClass,  # type: ignore[type-abstract]  # It parses to a subclass.
    "kl": KL,
    "size": Compression,  # Before `bits`, which is then its message.
    "bits": Bits,
    "nats": Nats,
    "prior_mass": PriorMass,
    "entropy": KnownEntropy,
    "log_growth": OwnGrowth,
}


def inputs_spelled_by(capacity: str) -> dict[str, str]:
    """What a cell of the column `capacity` says, as the text of some inputs."""
    word, _, rest = capacity.partition(":")
    kind = next((kind for kind in KINDS.values() if word in kind.words), named.NamedClass)
    return kind.read(word, rest) if capacity else {}
