"""What a certificate must say about each class of rules."""

import numpy as np
import pytest
from conftest import vcbound

from vcbound_cli.complexity.kinds import Finite, VCDimension
from vcbound_cli.complexity.named import named_class

FOREST = "forest:trees=10,leaves=80,features=5"
SPLITS = ["x <= t", "categories", "missing values", "total", "before any selection"]


@pytest.mark.parametrize(
    ("text", "is_derived", "phrases"),
    [
        ("tree:splits=7,features=5", True, SPLITS),
        (FOREST, True, [*SPLITS, "every tree of every class", "constant"]),
        ("relu:5-8-3", True, ["fully connected"]),
        ("relu:5-8-1", False, ["fully connected"]),
        ("linear:features=5,classes=3", False, ["one-against-one", "before any selection"]),
        ("linear:features=5,nonzero=2", False, ["beforehand to state nonzero"]),
        ("natarajan:dim=4,classes=3", False, ["every possible label"]),
        ("stumps:5", False, ["before any selection"]),
    ],
)
def test_conditions_of_named_classes(text, is_derived, phrases):
    rules = named_class(text)
    said = " ".join(condition.text for condition in rules.conditions)
    assert rules.conditions[0] == rules.assumption
    assert rules.is_derived is is_derived
    assert ("not peer reviewed" in said) is is_derived
    assert [phrase for phrase in phrases if phrase not in said] == []


@pytest.mark.parametrize("complexity", [Finite(np.array([5])), VCDimension(np.array([3]))])
def test_a_plain_class_has_only_its_assumption(complexity):
    assert complexity.conditions == (complexity.assumption,)
    assert not complexity.is_derived


@pytest.mark.parametrize(
    "sizes", ["trees=100,leaves=31,features=5", "trees=9,depth=3,features=5", "trees=9,features=5"]
)
def test_a_refused_forest_says_that_its_sizes_are_totals(sizes):
    run = vcbound(f"inductive -N 1000 -r 0.1 --class forest:{sizes}")
    assert run.is_refusal("totals over all the trees")


def test_a_forest_is_described_by_its_total():
    assert "leaves = 80 in total" in named_class(FOREST).describe()
