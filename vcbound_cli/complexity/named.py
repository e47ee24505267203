"""The classes of rules that `--class` names. Defining a subclass adds it to `CLASSES`.

Each count is of the patterns of right and wrong that the class can show on n points, with p
features and c classes. docs/mathematics/growth.md has the counts of real models, and their proofs.
"""

from __future__ import annotations

import math
import re
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..errors import FieldError, suggest
from ..inputs.case import QUANTITIES, Inputs
from ..inputs.quantities import MAX_SAMPLES, count
from ..numerics.arrays import Array, Real
from ..numerics.stirling import log_choose
from ..numerics.tails import LN2, log_binomial_sum
from ..remarks import Condition, shown_in_tables
from .base import Growth

if TYPE_CHECKING:
    from typing_extensions import Self

CLASSES: dict[str, type[NamedClass]] = {}
_FEATURES = Condition(
    "features",
    "The features are counted before any selection, and none was encoded or imputed with these "
    "examples outside the model.",
)


def _refusal(rule: str) -> FieldError:
    return FieldError("rule_class", None, rule)


class NamedClass(Growth):
    """A class of rules that all the cases of a batch share, written `name` or `name:...`.

    This base class reads `name:P`, where P is the number of features. Subclasses read more.
    """

    name: ClassVar[str]
    usage: ClassVar[str]
    traits = (*Growth.traits, "cuts")
    further_conditions: tuple[Condition, ...] = (_FEATURES,)

    def __init_subclass__(cls, usage: str = "") -> None:
        if usage:
            cls.usage, cls.name = usage, usage.partition(":")[0]
            CLASSES[cls.name] = cls

    def __init__(self, features: str = "") -> None:
        try:
            self.features: int = QUANTITIES["N"].parse(features) if ":" in self.usage else 0
        except FieldError as error:
            raise _refusal(f"P {error.rule}") from None
        self.spelling = f"{self.name}:{self.features}" if self.features else self.name
        where = {0: "a line", 1: "1 feature"}.get(self.features, f"{self.features} features")
        self.description = f"{self.name} on {where}"

    @classmethod
    def parse(cls, inputs: Inputs) -> NamedClass:
        return named_class(inputs["rule_class"][0])

    def has(self, trait: str) -> bool:
        """A class whose rules cut a feature a few times shows that by defining `brackets`."""
        has_cuts = type(self).brackets is not NamedClass.brackets
        return has_cuts if trait == "cuts" else trait in self.traits

    def take(self, rows: Array | slice) -> Self:
        return self

    def brackets(self, G: Array) -> tuple[Array, float]:
        """Return ln of the ways to place a rule's cuts in G cells, and the number of cuts."""
        raise NotImplementedError


def named_class(text: str) -> NamedClass:
    """Return the class that a text such as `stumps:30` names."""
    name, colon, sizes = str(text).strip().lower().partition(":")
    if name not in CLASSES or (":" in CLASSES[name].usage) != bool(colon):
        from difflib import get_close_matches

        if nearest := get_close_matches(name[:100], CLASSES, n=1):
            rule = f"is no class; did you mean {CLASSES[nearest[0]].usage!r}?"
        else:
            rule = f"must be one of {', '.join(kind.usage for kind in CLASSES.values())}"
        raise FieldError("rule_class", text, rule)
    try:
        return CLASSES[name](sizes)
    except FieldError as error:
        raise FieldError("rule_class", text, error.rule) from None


class Thresholds(NamedClass, usage="thresholds"):
    """Rules on a line that predict the positive label on one fixed side of a threshold."""

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(G), 1

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n)


class Intervals(NamedClass, usage="intervals"):
    """Rules on a line that predict the positive label inside an interval."""

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(G * (G + 1) / 2), 2

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n * (n + 1) / 2)


class Stumps(NamedClass, usage="stumps:P"):
    """Rules that compare one of P features with a threshold, in either direction."""

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(2.0 * self.features * G), 1

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log(2 + 2 * float(self.features) * (n - 1))


def log_cells(q: Real, W: float) -> Real:
    """Return ln of the most cells that q hyperplanes through 0 cut in W dimensions (Cover 1965)."""
    return LN2 + log_binomial_sum(q - 1, W - 1)


class Halfspaces(NamedClass, usage="halfspaces:P"):
    """Rules that predict by the side of a hyperplane in P dimensions."""

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return log_cells(n, self.features + 1)

    def known_vc_dimension(self) -> Real:
        return self.features + 1


class Boxes(NamedClass, usage="boxes:P"):
    """Rules that predict the positive label inside an axis-parallel box in P dimensions."""

    def brackets(self, G: Array) -> tuple[Array, float]:
        return self.features * np.log(G * (G + 1) / 2), 2 * self.features

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return self.features * np.log1p(n * (n + 1) / 2)


MAX_DEPTH, MAX_WEIGHTS, MAX_LAYERS = 40, 10**12, 1000
_SIZES = {  # In the order in which they are spelled.
    "trees": count(1, MAX_SAMPLES),
    "splits": count(1, MAX_SAMPLES),
    "leaves": count(2, MAX_SAMPLES),
    "depth": count(1, MAX_DEPTH),
    "features": count(1, MAX_SAMPLES),
    "nonzero": count(0, MAX_SAMPLES),
    "dim": count(0, MAX_SAMPLES),
    "classes": count(2, 10**9),
}
_DERIVED = shown_in_tables(
    "derived-count",
    "The growth function of {model} is derived for this project, and not peer reviewed.",
)
_SPLITS = Condition(
    "splits",
    "Every split has the form x <= t on one numeric feature, and no leaf holds a linear model. No "
    "split is on a set of categories, and none picks a side for missing values unless features is "
    "twice the number of features.",
)
_ONE_LABEL = Condition(
    "one-label",
    "Each example has one label, and the number of classes counts every possible label.",
)
_TRAINING = Condition(
    "training-examples",
    "The examples were not resampled. Each has one label, and the number of classes counts every "
    "possible label.",
)
_OF_ANY_MODEL = (_FEATURES, _TRAINING)
_ONE_TREE = Condition(
    "one-tree",
    "The model is one tree, and the stated splits or leaves are its total, or the stated depth is "
    "its greatest.",
)
_SUM_OF_TREES = Condition(
    "sum-of-trees",
    "The model adds up the scores of its trees, starting from a constant. The stated trees count "
    "every tree of every class and round, and the splits or leaves are the total over all of them.",
)
_AFFINE = Condition(
    "affine",
    "The model predicts by the sign of an affine score, or by the largest of the classes' affine "
    "scores, and not by one-against-one votes.",
)
_NONZERO = Condition(
    "nonzero",
    "It was decided beforehand to state nonzero, which counts the original features that any of "
    "the scores uses.",
)
_LAYERS = Condition(
    "layers",
    "Every layer is fully connected, every hidden unit is a ReLU, and the widths were fixed "
    "beforehand.",
)


class _SizedClass(NamedClass):
    """A class that is written `name:size=X,size=Y`.

    Each size that training decides gets its own share of epsilon, so the user may read that size
    off the fitted model.
    """

    required: ClassVar[tuple[str, ...]]  # The sizes that must be given; `a|b` means a or b.
    optional: ClassVar[tuple[str, ...]] = ("classes",)
    advice: ClassVar[str] = ""  # Ends every message about a size that is wrong or missing.

    def __init__(self, text: str) -> None:
        known = [*"|".join(self.required).split("|"), *self.optional]
        self.sizes: dict[str, int] = {}
        for name, _, value in (item.partition("=") for item in text.replace(" ", "").split(",")):
            if name not in known or name in self.sizes:
                rule = f"takes {', '.join(known)}, each once, as in {self.usage}{self.advice}"
                raise _refusal(rule + suggest(name, set(known) - {name}))
            try:
                self.sizes[name] = _SIZES[name].parse(value)
            except FieldError as error:
                raise _refusal(f"{name} {error.rule}{self.advice}") from None
        for names in (choice.split("|") for choice in self.required):
            if sum(name in self.sizes for name in names) != 1:
                needed = f"{'one of ' if names[1:] else ''}{', '.join(names)}"
                raise _refusal(f"needs {needed}, as in {self.usage}{self.advice}")
        self.classes = self.sizes.setdefault("classes", 2)
        self.sizes = {name: self.sizes[name] for name in _SIZES if name in self.sizes}
        self.p, self.c = float(self.sizes.get("features", 0)), float(self.classes)
        self.price = sum(math.log(2 * (x + 1) * (x + 2)) for x in self.fitted_sizes())
        stated = [f"{name}={x}" for name, x in self.sizes.items() if (name, x) != ("classes", 2)]
        self.spelling = f"{self.name}:{','.join(stated)}"
        self.description = f"{self.name} with {', '.join(stated).replace('=', ' = ')}"

    def fitted_sizes(self) -> list[int]:
        """Return the sizes that training decides, each of which costs a share of epsilon."""
        return []

    def comparisons(self, n: Real) -> Real:
        """Return the number of comparisons between two classes' scores on n points."""
        return n * (self.c * (self.c - 1) / 2)


class Tree(_SizedClass, usage="tree:splits=S,features=P"):
    """One decision tree, sized by its splits, its leaves or its depth."""

    required = ("splits|leaves|depth", "features")
    advice = "; splits= and leaves= are totals of the whole tree"
    is_derived = True
    further_conditions = (_DERIVED.about(model="a tree"), _ONE_TREE, _SPLITS, *_OF_ANY_MODEL)

    def fitted_sizes(self) -> list[int]:
        return [self.sizes.get("depth") or self.sizes.get("splits") or self.sizes["leaves"] - 1]

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        c, s = self.c, float(self.fitted_sizes()[0])
        if "depth" in self.sizes:
            s = 2**s - 1
            shapes_and_labels = (s + 1) / 2 * math.log(c * (c - 1))
        else:
            catalan = log_choose(np.float64(2 * s), np.float64(s)) - math.log(s + 1)
            shapes_and_labels = catalan + s * math.log(c) + math.log(c - 1)
        return shapes_and_labels + s * math.log(self.p) + log_choose(n + s, np.minimum(n, s))


class Forest(_SizedClass, usage="forest:trees=T,splits=S,features=P"):
    """Bagged or boosted trees whose leaves add scores. Splits and leaves are totals."""

    required = ("trees", "splits|leaves", "features")
    advice = "; splits= and leaves= are totals over all the trees, not the size of one"
    is_derived = True
    further_conditions = (_DERIVED.about(model="a forest"), _SUM_OF_TREES, _SPLITS, *_OF_ANY_MODEL)

    def describe(self) -> str:
        return re.sub(r"(splits|leaves) = [0-9]+", r"\g<0> in total", self.description)

    def fitted_sizes(self) -> list[int]:
        trees = self.sizes["trees"]
        if (splits := self.sizes.get("splits") or self.sizes["leaves"] - trees) < 1:
            raise _refusal(f"needs more leaves than trees{self.advice}")
        return [trees, splits]

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        t, s = map(np.float64, self.fitted_sizes())
        splits = log_choose(2 * s + t, s) + s * math.log(self.p)
        counts = log_choose(t * n + s, np.minimum(t * n, s))
        return splits + counts + log_cells(self.comparisons(n), (self.c - 1) * (s + 1))


class Linear(_SizedClass, usage="linear:features=P"):
    """The largest of c affine scores, which use at most `nonzero` of the features."""

    required, optional = ("features",), ("nonzero", "classes")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        shape = [_AFFINE, _NONZERO] if "nonzero" in self.sizes else [_AFFINE]
        self.further_conditions = (*shape, *_OF_ANY_MODEL)

    def fitted_sizes(self) -> list[int]:
        if self.sizes.get("nonzero", 0) > self.p:
            raise _refusal("nonzero cannot exceed features")
        return [self.sizes["nonzero"]] if "nonzero" in self.sizes else []

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        p, u = np.float64(self.p), np.float64(self.sizes.get("nonzero", self.p))
        return log_choose(p, u) + log_cells(self.comparisons(n), (self.c - 1) * (u + 1))

    def known_vc_dimension(self) -> Real:
        u = self.sizes.get("nonzero", self.p)
        return u + 1 if u in (0, self.p) else None


class Natarajan(_SizedClass, usage="natarajan:dim=D"):
    """A class of multi-class rules with a known Natarajan dimension."""

    required, further_conditions = ("dim",), (_ONE_LABEL,)

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return self.sizes["dim"] * (np.log(n) + 2 * math.log(self.c))


class Relu(NamedClass, usage="relu:784-100-10"):
    """A fully connected ReLU network, given by its widths. The largest output picks the class."""

    def __init__(self, text: str) -> None:
        if not re.fullmatch(rf"[1-9][0-9]{{0,12}}(-[1-9][0-9]{{0,12}}){{1,{MAX_LAYERS}}}", text):
            rule = f"needs the widths from input to output, as in {self.usage}"
            raise _refusal(f"{rule}, for up to {MAX_LAYERS} layers")
        self.widths = list(map(int, text.split("-")))
        self.weights = list(accumulate((a + 1) * b for a, b in pairwise(self.widths)))
        if self.weights[-1] > MAX_WEIGHTS:
            raise _refusal("has more than 1e12 weights")
        self.classes, self.spelling = max(self.widths[-1], 2), f"relu:{text}"
        self.description = f"a ReLU network {text} with {self.weights[-1]} weights"
        self.is_derived = self.widths[-1] > 1  # The published count is for a single output.
        self.further_conditions = (_LAYERS, *_OF_ANY_MODEL)
        if self.is_derived:
            derived = _DERIVED.about(model="a network with several outputs")
            self.further_conditions = (derived, *self.further_conditions)

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        W = np.array(self.weights, float)
        units = np.array([*self.widths[1:-1], self.classes * (self.classes - 1) // 2], float)
        degree = np.arange(1, W.size + 1)
        # Each layer adds ln 2 + W ln(2e n units degree / W). Sum at n = W[-1], then scale to n.
        at_all_weights = np.sum(LN2 + W * (1 + np.log(2 * units * degree * (W[-1] / W))))
        return np.where(n >= W[-1], at_all_weights + W.sum() * np.log(n / W[-1]), np.inf)
