"""The growth of models against the error patterns that brute force finds, and exact integers."""

import functools
import itertools
import math

import numpy as np
import oracle
import pytest

from vcbound_cli import growth


class Sample:
    """Points in general position. A set of them is a mask of bits."""

    def __init__(self, n, features, classes=2):
        rng = np.random.default_rng(0)
        self.X = rng.integers(10**7, size=(n, features))
        labels = rng.integers(classes, size=n)
        self.all = 2**n - 1
        self.wrong = [self.mask(labels != c) for c in range(classes)]
        self.cuts = [[0, *(self.mask(x <= t) for t in x)] for x in self.X.T]
        self.any_cut = set().union(*self.cuts)

    @staticmethod
    def mask(chosen):
        return sum(1 << int(i) for i in np.flatnonzero(chosen))


def trees(sample, size, by_depth):
    @functools.cache
    def patterns(points, size):
        found = {points & wrong for wrong in sample.wrong}
        shares = [(i, size - 1 - i) for i in range(size)]
        for a, b in [(size - 1, size - 1)] if by_depth and size else shares:
            for left in {points & cut for cut in sample.any_cut}:
                pairs = itertools.product(patterns(left, a), patterns(points ^ left, b))
                found.update(x | y for x, y in pairs)
        return found

    return patterns(sample.all, size)


def two_stumps(sample):
    """The sign of a sum of two stumps' scores is a threshold function of their two sides."""
    corners, scores = list(itertools.product((0, 1), repeat=2)), range(-3, 4)
    tables = {
        tuple(w + u * x + v * y > 0 for x, y in corners)
        for w, u, v in itertools.product(scores, repeat=3)
    }
    assert len(tables) == 14
    found = set()
    for a, b in itertools.combinations(sample.any_cut, 2):
        cells = [sample.all & ~(a | b), b & ~a, a & ~b, a & b]
        found.update(sum(itertools.compress(cells, table)) for table in tables)
    return found


def half_planes(sample):
    """On any two features. A line can be moved until it touches two points."""
    found = {0, sample.all}
    for features in itertools.combinations(sample.X.T, 2):
        X = np.column_stack(features)
        for i, j in itertools.permutations(range(len(X)), 2):
            dx, dy = X[j] - X[i]
            side = sample.mask((X - X[i]) @ [dy, -dx] > 0)
            found.update(side | touched for touched in (0, 1 << i, 1 << j, 1 << i | 1 << j))
    return found


def three_lines(sample):
    """The largest of three affine scores of one feature gives each class an interval."""
    return {
        low & a | high & ~low & b | ~high & c
        for low, high in itertools.combinations_with_replacement(sorted(sample.cuts[0]), 2)
        for a, b, c in itertools.permutations(sample.wrong)
    }


def boxes(sample):
    found = {sample.all}
    for cuts in sample.cuts:
        intervals = {high & ~low for low, high in itertools.product(cuts, repeat=2)}
        found = {box & interval for box in found for interval in intervals}
    return found


# The last number is the control: the count divided by it is too small.
ENUMERATED = [
    ("tree:splits=1,features=1", (20, 1), lambda s: trees(s, 1, False), 1.1),
    ("tree:splits=1,features=3,classes=3", (20, 3, 3), lambda s: trees(s, 1, False), 2),
    ("tree:splits=2,features=2", (24, 2), lambda s: trees(s, 2, False), 10),
    ("tree:splits=3,features=2", (24, 2), lambda s: trees(s, 3, False), 100),
    ("tree:splits=2,features=2,classes=3", (24, 2, 3), lambda s: trees(s, 2, False), 20),
    ("tree:depth=1,features=3", (30, 3), lambda s: trees(s, 1, True), 1.5),
    ("tree:depth=2,features=1", (24, 1), lambda s: trees(s, 2, True), 10),
    ("tree:depth=2,features=2", (24, 2), lambda s: trees(s, 2, True), 10),
    ("tree:depth=2,features=2,classes=3", (22, 2, 3), lambda s: trees(s, 2, True), 100),
    ("forest:trees=1,splits=1,features=2", (30, 2), lambda s: trees(s, 1, False), 100),
    ("forest:trees=2,splits=2,features=2", (32, 2), two_stumps, 10**5),
    ("linear:features=2", (20, 2), half_planes, 1.01),
    ("linear:features=4,nonzero=2", (20, 4), half_planes, 1.5),
    ("linear:features=3,nonzero=1", (20, 3), lambda s: trees(s, 1, False), 1.2),
    ("linear:features=1,classes=3", (24, 1, 3), three_lines, 1000),
    ("boxes:1", (20, 1), boxes, 1.01),
    ("boxes:2", (20, 2), boxes, 100),
]


@pytest.mark.parametrize(
    ("rule_class", "shape", "patterns", "factor"), ENUMERATED, ids=[row[0] for row in ENUMERATED]
)
def test_no_sample_has_more_patterns_than_the_count(rule_class, shape, patterns, factor):
    found = len(patterns(Sample(*shape)))
    count = int(growth(N=shape[0], rule_class=rule_class).labellings)
    assert count / factor < found <= count < 2 ** shape[0]


def cover(q, W):
    return 2 * sum(math.comb(q - 1, i) for i in range(W))


def tree(s, p):
    return lambda n: math.comb(2 * s, s) // (s + 1) * p**s * math.comb(n + s, s) * 2**s


def full_tree(depth, p):
    s = 2**depth - 1
    return lambda n: p**s * math.comb(n + s, s) * 2 ** (2 ** (depth - 1))


def forest(t, s, p):
    return lambda n: math.comb(2 * s + t, s) * p**s * math.comb(t * n + s, s) * cover(n, s + 1)


EXACT = {
    "thresholds": lambda n: n + 1,
    "intervals": lambda n: 1 + n * (n + 1) // 2,
    **{f"stumps:{p}": lambda n, p=p: 2 + 2 * p * (n - 1) for p in (1, 2, 3, 30, 10**6)},
    **{f"halfspaces:{p}": lambda n, p=p: cover(n, p + 1) for p in (1, 2, 30, 60, 150)},
    **{f"linear:features={p}": lambda n, p=p: cover(n, p + 1) for p in (1, 2, 30, 60, 150)},
    # With two choices of features, the count at n = 2(u + 1) is exactly 2^n.
    "linear:features=2,nonzero=1": lambda n: 2 * cover(n, 2),
    "linear:features=30,nonzero=3": lambda n: math.comb(30, 3) * cover(n, 4),
    "linear:features=41,nonzero=40": lambda n: 41 * cover(n, 41),
    **{f"boxes:{p}": lambda n, p=p: (1 + n * (n + 1) // 2) ** p for p in (1, 2, 10)},
    **{f"natarajan:dim={d}": lambda n, d=d: (4 * n) ** d for d in (1, 2, 20)},
    **{f"tree:splits={s},features={p}": tree(s, p) for s in (1, 2, 7, 25) for p in (1, 4, 30)},
    **{f"tree:depth={d},features={p}": full_tree(d, p) for d in (1, 3, 5) for p in (1, 30)},
    **{f"forest:trees={t},splits={s},features=5": forest(t, s, 5) for t, s in [(1, 1), (4, 12)]},
}


@pytest.mark.parametrize("rule_class", EXACT)
def test_short_counts_and_the_implied_vc_dimension_are_exact(rule_class):
    counts = {n: min(EXACT[rule_class](n), 2**n) for n in range(1, 500)}
    dimension = max(n for n, count in counts.items() if count == 2**n)
    short = {n: count for n, count in counts.items() if count < 10**12}
    result = growth(N=list(short), rule_class=rule_class)
    assert result.labellings.tolist() == list(short.values())
    assert set(result.vc_dim.tolist()) == {dimension}
    assert dimension < 400


@pytest.mark.parametrize("size", [1, 2, 7, 8, 9, 2**40 - 1, 2**53, 2**200, 2**200 + 1])
def test_the_vc_dimension_of_a_finite_class(size):
    assert growth(N=5, class_size=size).vc_dim == size.bit_length() - 1


def test_a_tie_that_a_float_cannot_break_counts_as_reached():
    assert growth(N=5, class_size=2**200 - 1).vc_dim == 200


@pytest.mark.parametrize("h", [0, 1, 2, 50, 10**6, 10**12])
def test_sauers_sum_implies_its_own_h(h):
    assert growth(N=5, h=h, growth="sauer").vc_dim == h


@pytest.mark.parametrize(
    "capacity",
    [
        *({"h": h, "growth": g} for h in (1, 2, 5, 1000) for g in ("exp", "power")),
        {"h": 10**11},
        {"rule_class": "relu:2-8-1"},
        {"rule_class": "relu:784-100-2"},
        {"rule_class": "tree:depth=30,features=1000"},
        {"rule_class": "forest:trees=500,splits=1000000,features=100"},
    ],
    ids=str,
)
def test_a_large_vc_dimension_is_the_last_n_that_reaches_the_cap(capacity):
    n, T = int(growth(N=5, **capacity).vc_dim), oracle.growth(**capacity)
    assert T(n) >= n * oracle.log(2) - oracle.mpf("1e-40")
    assert T(n + 1) < (n + 1) * oracle.log(2) - oracle.mpf("1e-40")
