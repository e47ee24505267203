"""The ways to state how many rules training could choose from."""

from __future__ import annotations

from ..inputs.case import VC_GROWTHS
from ..inputs.field import ENTROPY_KINDS
from .base import Complexity
from .kinds import KL, Compression, Finite, KnownEntropy, OwnGrowth, PriorWeight, VCDimension
from .named import NamedClass

# Each kind of complexity, under the name of the input that selects it.
KINDS: dict[str, type[Complexity]] = {
    "h": VCDimension,
    "class_size": Finite,
    "rule_class": NamedClass,
    "kl": KL,
    "size": Compression,  # Must come before `bits`, which then gives the message's length.
    "bits": PriorWeight,
    "nats": PriorWeight,
    "prior_mass": PriorWeight,
    "entropy": KnownEntropy,
    "log_growth": OwnGrowth,
}


def inputs_spelled_by(capacity: str) -> dict[str, str]:
    """Return the inputs, as text, that a cell of `capacity` stands for. This reverses `spell`."""
    word, _, rest = capacity.partition(":")
    if word in VC_GROWTHS:
        return {"growth": capacity}
    if word in ENTROPY_KINDS:
        return {"entropy": capacity}
    if word in ("kl", "bits", "nats", "prior-mass"):
        return {word.replace("-", "_"): rest}
    if word == "finite":
        return {"class_size": rest}
    if word == "compression":
        pairs = dict(item.partition("=")[::2] for item in rest.split(","))
        if pairs.keys() - {"size", *Compression.companions}:
            return {"size": rest}  # The parser of `size` then refuses the whole text.
        return {"size": "", "bits": "0", "stable": "no"} | {k: v or "yes" for k, v in pairs.items()}
    return {"rule_class": capacity} if capacity else {}
