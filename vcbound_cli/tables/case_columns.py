"""The names by which a file's columns give the inputs of a bound."""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Array, Real

# The output's name or the field's own first, then the long option's and other usual ones.
NAMES = {
    "N": ("n", "samples"),
    "h": ("h", "vc_dim", "vc_dimension", "vcdim"),
    "class_size": ("class_size",),
    "epsilon": ("epsilon", "delta", "eps", "\N{GREEK SMALL LETTER EPSILON}"),
    "r1": ("r1", "r"),
    "errors": ("errors",),
    "k": ("k", "shadow_ratio"),
    "m": ("m", "shadow_size"),
    "alpha": ("alpha", "\N{GREEK SMALL LETTER ALPHA}"),
    "zeta": ("zeta",),
    "level": ("level",),
    "tune_at": ("tune_at",),
    "capacity": ("capacity",),
    "growth": ("growth",),
    "rule_class": ("class",),
    "method": ("method",),
}
DISAGREES = "disagrees with the count of errors in the same row"


def agree(r: Array, errors: Array, N: Real) -> Array:
    """Whether a rate is a count of errors, rounded as far as a whole percent."""
    return np.abs(r - errors / N) <= 0.005001
