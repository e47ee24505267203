"""Every complexity but the named classes: counts of rules, prices in nats, and the user's own."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import DEFAULT_GROWTH, VC_GROWTHS, Inputs
from ..inputs.field import ENTROPY_KINDS, KindAndNumber
from ..inputs.quantities import count, log_class_size
from ..numerics.arrays import Array, Real
from ..numerics.rounding import log_decimal
from ..numerics.tails import LN2, log_binomial_sum
from ..remarks import shown_in_tables
from .base import ALL, Complexity, Growth, exact_texts

_GROWTH_DESCRIPTIONS = {"exp": "", "sauer": " (Sauer's sum)", "power": " (growth n^h + 1)"}


class VCDimension(Growth):
    """A class of VC dimension h. `growth` picks the bound: (en/h)^h, Sauer's sum or n^h + 1."""

    companions, traits = ("growth",), (*Growth.traits, "vc")
    h: Array

    def __init__(self, h: Array, growth: str = DEFAULT_GROWTH) -> None:
        if np.size(growth) != 1 or growth not in VC_GROWTHS:
            raise FieldError("growth", growth, f"must be one of {', '.join(VC_GROWTHS)}")
        self.h, self.growth, self.spelling = h.astype(float), growth, growth

    @classmethod
    def parse(cls, inputs: Inputs) -> VCDimension:
        return cls(inputs["h"], inputs["growth"][0] if "growth" in inputs else DEFAULT_GROWTH)

    def describe(self) -> str:
        return f"VC dimension h = {self.h[0]:.0f}{_GROWTH_DESCRIPTIONS[self.growth]}"

    def known_vc_dimension(self) -> Real:
        return self.h if self.growth == "sauer" else None

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        h = self.h[rows]
        if self.growth == "sauer":
            return log_binomial_sum(n, h)
        if self.growth == "power":
            return np.logaddexp(h * np.log(n), 0)
        # (en/h)^h shrinks again once h passes n, where all 2^n labellings are possible.
        return np.where(n > h, h * (1 + np.log(n / np.maximum(h, 1))), np.inf)


class Families(VCDimension):
    """The winner among several candidate classes, which share epsilon equally.

    h = 0 stands for a candidate that is a single rule.
    """

    def __init__(self, h: Array, growth: str, candidates: int) -> None:
        super().__init__(h, growth)
        self.candidates, self.price = candidates, float(np.log(candidates))
        self.spelling = f"candidates:{candidates}"

    def describe(self) -> str:
        return f"{self.candidates} candidates, the winner with h = {self.h[0]:.0f}"


class Finite(Growth):
    """A class of H rules. H is kept as text, since a size like 2^5000 is beyond a float."""

    traits = (*Growth.traits, "finite")
    assumption = shown_in_tables(
        "fixed-rules",
        "All the rules were fixed before these examples were seen, and none is left out.",
    )

    def __init__(self, sizes: Array) -> None:
        texts, logs = list(map(str, sizes.tolist())), {}
        self.sizes = np.array(texts, object)
        for text in dict.fromkeys(texts):
            try:
                logs[text] = log_class_size(text)
            except FieldError as error:
                require(self.sizes != text, error.field, self.sizes, error.rule)
        self.log_size = np.array(list(map(logs.__getitem__, texts)))

    @classmethod
    def parse(cls, inputs: Inputs) -> Finite:
        return cls(inputs["class_size"])

    def spell(self, size: int) -> Array:
        return "finite:" + self.sizes

    def describe(self) -> str:
        size = self.sizes[0]
        return "one rule fixed in advance" if size == "1" else f"a class of {size} rules"

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return self.log_size[rows]


class Unchosen(Complexity):
    """Two models to be compared, neither of which was chosen on these examples."""

    traits = ("unchosen",)
    assumption = shown_in_tables(
        "unchosen", "Neither model was trained, tuned or picked on these examples."
    )


class FoldModels(Complexity):
    """A cross-validation's models, one for each setting and fold, which share epsilon equally."""

    traits = ("folds",)
    assumption = shown_in_tables("every-setting", "Every setting that was tried is listed.")

    def __init__(self, settings: int, folds: int) -> None:
        self.price, self.spelling = math.log(settings * folds), f"folds:{settings}x{folds}"
        self.description = f"{settings} settings in {folds} folds"


_BOOLEANS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class Compression(Complexity):
    """A rule that is rebuilt from `size` training examples and a message of `bits` bits."""

    companions, traits = ("bits", "stable"), ("compression", "stable")
    assumption = shown_in_tables(
        "rebuilt",
        "The rule is rebuilt from the kept examples and the message alone, by a procedure fixed "
        "beforehand. A kernel, a scaling or a penalty that was fitted to the same data is not.",
    )

    def __init__(self, size: Array, bits: Array, is_stable: bool) -> None:
        self.size, self.bits, self.is_stable, self.price = size, bits, is_stable, bits * LN2

    @classmethod
    def parse(cls, inputs: Inputs) -> Compression:
        size, stable = inputs["size"], inputs.get("stable", ["no"])[0]
        require(size < inputs["N"], "size", size, "must be below the number of examples")
        if str(stable).lower() not in _BOOLEANS:
            raise FieldError("stable", stable, "must be yes or no")
        return cls(size, inputs.get("bits", np.zeros(size.size)), _BOOLEANS[str(stable).lower()])

    def spell(self, size: int) -> Array:
        message = np.where(self.bits > 0, ",bits=" + exact_texts(self.bits), "")
        stable = ",stable" if self.is_stable else ""
        return "compression:size=" + exact_texts(self.size) + message + stable

    def describe(self) -> str:
        message = f" and {exact_texts(self.bits[:1])[0]} bits" if self.bits[0] else ""
        rule = "a stable rule" if self.is_stable else "a rule"
        return f"{rule} rebuilt from {self.size[0]} of them{message}"

    def has(self, trait: str) -> Array | bool:
        return self.is_stable & (self.bits == 0) if trait == "stable" else trait in self.traits


_PENALTIES = {  # The inputs that give one, each with its description.
    "kl": "KL = {} nats",
    "nats": "a rule of prior weight e^-{}",
    "bits": "a rule with a code of {} bits",
    "prior_mass": "a rule of prior weight {}",
}


class _Penalty(Complexity):
    """A price in nats for each case, which the input `name` gives in its own units."""

    def __init__(self, name: str, value: Array) -> None:
        self.name, self.value = name, value
        if name == "prior_mass":
            self.price = 0.0 - log_decimal(value)
        else:
            self.price = value * LN2 if name == "bits" else value

    @classmethod
    def parse(cls, inputs: Inputs) -> _Penalty:
        (name,) = _PENALTIES.keys() & inputs.keys()
        return cls(name, inputs[name])

    def spell(self, size: int) -> Array:
        return self.name.replace("_", "-") + ":" + exact_texts(self.value)

    def describe(self) -> str:
        return _PENALTIES[self.name].format(exact_texts(self.value[:1])[0])


class KL(_Penalty):
    """The KL divergence of a posterior from its prior, for the PAC-Bayes bounds."""

    traits = ("kl",)
    assumption = shown_in_tables(
        "fixed-prior",
        "The prior does not depend on these N examples, and the KL is exact or over-stated.",
    )


class PriorWeight(_Penalty):
    """A rule's weight under a prior. The rule is bounded alone, at that share of epsilon.

    A length in a prefix-free code is a weight of 2^-bits.
    """

    traits = ("growth", "finite")
    assumption = shown_in_tables(
        "fixed-code", "The prior, or the prefix-free code, was fixed before the examples were seen."
    )

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        return np.zeros(np.shape(n))


_POINT_COUNT = count(1, 2 * 10**18, "entropy")
_METHODS_ALLOWED = {
    "annealed": "vapnik, vapnik-pessimistic, leboeuf, ghost-moment, chernoff-median and two-ghost",
    "observed": "the methods of vcbound transductive",
    "conditional": "catoni-4.2 to catoni-4.7",
}
_UNCONFIRMED = (
    "With a conditional entropy, Theorems 4.2 to 4.7 rest on a step that the paper does not "
    "justify, and no other bound here confirms them."
)


class KnownEntropy(Growth):
    """An upper bound H on the logarithm of the number of labellings of M = N + m points.

    The kind says whether H is for the worst case, an average or the observed points. For more than
    M points, H is paid once for each group of M. The spelling KIND:H@M lets a stored row keep its
    M.
    """

    traits = (*Growth.traits, *ENTROPY_KINDS)
    assumption = shown_in_tables(
        "known-entropy",
        "The class was fixed beforehand, and its entropy is at most the stated one.",
    )
    is_concave = False

    def __init__(self, kind: Array, H: Array, M: Array) -> None:
        self.kind, self.H, self.M = kind, H, M

    @classmethod
    def parse(cls, inputs: Inputs) -> KnownEntropy:
        texts, parts = inputs["entropy"], {}
        for text in dict.fromkeys(texts.tolist()):
            head, at, points = text.partition("@")
            try:
                parts[text] = (*KindAndNumber.split(head), _POINT_COUNT.parse(points) if at else -1)
            except FieldError as error:
                require(texts != text, "entropy", texts, error.rule)
        kind, H, M = np.array([parts[text] for text in texts.tolist()], object).T
        M, N = M.astype(np.int64), inputs["N"]
        m = inputs["k"] * N if "k" in inputs else inputs.get("m")
        needs_m = (kind == "observed") | (kind == "conditional") | (M < 0)
        if m is None:
            require(~needs_m, "entropy", texts, "is of N + m points, so give {k} or {m}")
        else:
            M = np.where(M < 0, N + m, M)
            require(~needs_m | (N + m == M), "entropy", texts, "is not of these N + m points")
        return cls(kind, H.astype(float), M)

    def spell(self, size: int) -> Array:
        return self.kind + ":" + exact_texts(self.H) + "@" + exact_texts(self.M)

    def describe(self) -> str:
        kind = "worst-case" if self.kind[0] == "worst" else self.kind[0]
        return f"{kind} entropy {exact_texts(self.H[:1])[0]} on {self.M[0]} points"

    def has(self, trait: str) -> Array:
        return self.kind == ("worst" if trait in Growth.traits else trait)

    def refusal(self, row: int) -> str:
        if (kind := self.kind[row]) == "worst":
            return ""
        return f"cannot take an entropy that is {kind}, which allows {_METHODS_ALLOWED[kind]}"

    def details(self) -> dict[str, Array]:
        return {"caution": np.array(["", _UNCONFIRMED], object)[1 * self.has("conditional")]}

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        # Past 2^53, rounding can push n / M just above 1 at n = M; the factor undoes that.
        return np.ceil(n / self.M[rows] * (1 - 4e-16)) * self.H[rows]


class OwnGrowth(Growth):
    """A function T(n) that the library's caller supplies. It is called with one n at a time."""

    spelling, description = "log_growth", "a class with the given growth function"
    is_concave = False

    def __init__(self, function: Callable[[float], float]) -> None:
        self.function = function

    @classmethod
    def parse(cls, inputs: Inputs) -> OwnGrowth:
        if not callable(function := inputs["log_growth"][0]):
            raise FieldError("log_growth", None, "must be a function of the number of points")
        return cls(function)

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        def checked(n: float) -> float:
            value = self.function(int(n) if n < 2**63 else n)
            with suppress(TypeError, ValueError):
                if float(value) >= 0:
                    return float(value)
            rule = f"gave {value} at n = {n:.0f}, and must give 0 or more"
            raise FieldError("log_growth", None, rule)

        distinct, place = np.unique(n, return_inverse=True)
        return np.array(list(map(checked, distinct.tolist())))[place].reshape(np.shape(n))
