"""The figures of Catoni 2004, and check values that were computed apart from this code."""

import math

import pytest
from conftest import PAPER, vcbound
from pytest import approx

from vcbound_cli import bound, growth, plan
from vcbound_cli.bounds.ghost import moment_bound
from vcbound_cli.inputs.sources import Arrays
from vcbound_cli.problem import make_problem


def paper_alpha(k):
    d = 10 * math.log(math.e * (k + 1) * 100) + math.log(100)
    return 0.5 * math.sqrt(math.pi / d)


@pytest.mark.parametrize(
    ("method", "given", "printed", "computed", "best_k"),
    [
        ("vapnik", {}, "0.6104", 0.610364, None),
        ("2.1", {"k": 1}, "0.5098", 0.509743, 1),
        ("2.1", {}, "0.4872", 0.487147, 4),
        ("3.1", {}, "0.453", 0.452452, 1),
        ("3.4", {}, "0.4203", 0.420233, 16),
        ("4.2", {}, "0.4257", 0.425695, 19),
        ("4.3", {"k": 19, "alpha": paper_alpha(19)}, "0.4248", 0.424782, 19),
        ("4.4", {}, "0.516", 0.515912, 9),
        ("4.5", {"alpha": paper_alpha(1)}, "0.46", 0.459720, 1),
        ("4.6", {}, "0.4213", 0.421247, 18),
        ("3.4", {"N": 10**6, "k": 24}, "0.2076", 0.207599, 24),
        ("3.4", {"N": 10**6, "k": 46}, "0.2076", 0.207599, 46),
        ("5.4", {"N": 10**6, "k": 257}, "0.20672", 0.206714, 257),
    ],
)
def test_the_papers_figures(method, given, printed, computed, best_k):
    result = bound(method, **PAPER | given)
    assert (result.bound, result.k) == (approx(computed, abs=5e-7), best_k)
    options = " ".join(f"{'-' if len(n) == 1 else '--'}{n} {v}" for n, v in (PAPER | given).items())
    digits = max(len(printed) - 2, 3)
    shown = vcbound(f"sweep {options} --method {method} --format value --digits {digits}")
    assert shown.out == printed + "\n"


@pytest.mark.parametrize(
    ("method", "N", "ks", "limit"),
    [
        ("3.4", 1000, range(15, 19), 0.4203),
        ("4.6", 1000, range(17, 20), 0.4213),
        ("3.4", 10**6, range(24, 47), 0.2076),
        ("5.4", 10**6, range(24, 47), 0.2070),
    ],
)
def test_the_papers_ranges_of_k(method, N, ks, limit):
    assert bound(method, **PAPER | {"N": N}, k=list(ks)).bound.max() <= limit


def test_theorem_5_4_is_lowest_one_step_past_the_papers_k():
    best, paper = (bound("5.4", **PAPER | {"N": 10**6}, k=k) for k in (None, 257))
    assert (best.k, best.details["level"], paper.details["level"]) == (258, 7, 7)
    assert paper.bound - best.bound == approx(2e-11, rel=0.5)


def test_erratum_of_theorem_4_7():
    assert bound("4.7", **PAPER).bound == approx(0.459107, abs=5e-7)
    # The paper's 0.445 counts labellings on N points, as a class of (eN/h)^h rules would have.
    slip = bound("4.7", **PAPER | {"h": None}, class_size=round((math.e * 100) ** 10))
    assert 0.444 < slip.bound <= 0.445


TEXTBOOK = {"N": 10**4, "h": 50, "epsilon": 0.05, "r1": 0, "growth": "power"}


@pytest.mark.parametrize(
    ("method", "given", "expected"),
    [
        ("chernoff", {}, 0.409257),
        ("chernoff-median", {}, 0.410213),
        ("blum-langford", {"m": 16000}, 0.399250),
        ("leboeuf", {"m": 4000}, 0.400750),
        ("ghost-moment", {}, 0.367728),
        ("ghost-moment", {"N": 10**6}, 0.206592),
        ("occam", {"h": None, "class_size": 1}, 0.231098),
        ("vc-original", TEXTBOOK, 0.632175),
        ("rademacher", TEXTBOOK, 0.331309),
        ("parrondo", TEXTBOOK, 0.223698),
        ("devroye", TEXTBOOK, 0.215228),
        ("local-vc", {"shells": [(0.4, 3)]}, 0.308969),
    ],
)
def test_check_values(method, given, expected):
    assert bound(method, **PAPER | given).bound == approx(expected, abs=5e-7)


@pytest.mark.parametrize(
    ("N", "h", "usual", "by_sauer", "general"),
    [
        (100, 1, 0.106111, 0.0967616, 0.143079),
        (1000, 10, 0.0615355, 0.0595085, 0.0653906),
        (10**6, 10, 1.30617e-4, 1.28535e-4, 1.37146e-4),
        (10**12, 10, 2.68296e-10, 2.66216e-10, 2.76802e-10),
    ],
)
def test_ghost_moment_without_errors(N, h, usual, by_sauer, general):
    case = {"N": N, "h": h, "epsilon": 0.01}
    assert bound("ghost-moment", r1=0, **case).bound == approx(usual, rel=5e-6)
    assert bound("ghost-moment", r1=0, growth="sauer", **case).bound == approx(by_sauer, rel=5e-6)
    mirrored = bound("ghost-moment", r1=1, side="lower", **case).lower
    assert mirrored == approx(1 - usual, abs=5e-6 * usual + 1e-12)
    problem = make_problem(Arrays(case | {"r1": 0}).flat)
    assert moment_bound(problem).bound[0] == approx(general, rel=5e-6)


def test_more_check_values():
    assert bound("ghost-moment", **PAPER, side="lower").lower == approx(0.079101, abs=5e-7)
    assert [bound(name, **PAPER).k for name in ("chernoff", "chernoff-median")] == [16, 16]
    best = bound("leboeuf", **PAPER)
    assert (best.m, best.bound) == (7308, approx(0.3983305966, abs=5e-11))


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ("-N 1000 -h 10 -e 1e-300 --errors 200 -k 4 --method leboeuf", "0.846"),
        ("-N 1000 -h 160 -e 0.01 --errors 200 -k 4 --method leboeuf", "0.83"),
        ("-N 100 -h 1400 -r 0 --best", "1"),
        ("-N 100 -h 1000 -r 0.2 --best", "1"),
    ],
)
def test_cases_that_other_tools_get_wrong(options, printed):
    assert vcbound(f"inductive {options} --format value").out == printed + "\n"


CONDITIONAL = {"entropy": "conditional:40", "mean_entropy": 50}
WISCONSIN = {"N": 569, "r1": None, "epsilon": 0.05}
MILLION = {"N": 10**6, "h": 10}


@pytest.mark.parametrize(
    ("method", "given", "expected"),
    [
        ("occam", {"bits": 100.5}, 0.374437),
        ("catoni-4.6", CONDITIONAL | {"k": 18}, 0.351272),
        ("catoni-4.7", CONDITIONAL | {"k": 1}, 0.408712),
        ("maurer", {"kl": 10}, 0.284334),
        ("mcallester", {"kl": 10}, 0.296830),
        ("thiemann", {"kl": 10}, 0.307367),
        ("catoni-2007", {"kl": 10}, 0.281971),
        ("catoni-2007", {"kl": 10, "lambda_": 1000}, 0.305543),
        ("catoni-2.5", {"kl": 10, "k": 4}, 0.314264),
        (
            "maurer",
            {"N": 55000, "kl": 5144, "r1": 0.028, "draws": 150000, "epsilon": 0.035},
            0.163434,
        ),
        ("langford", {"size": 20, "r1": 0.005}, 0.121480),
        ("campi-garatti", {"size": 0, "r1": 0, "stable": True}, 0.006450),
        ("campi-garatti", {"size": 10, "r1": 0, "stable": True}, 0.024649),
        ("campi-garatti", {"size": 60, "r1": 0.04, "stable": True}, 0.137179),
        (
            "ghost-moment",
            WISCONSIN | {"errors": 12, "rule_class": "tree:depth=3,features=30"},
            0.184101,
        ),
        (
            "ghost-moment",
            WISCONSIN | {"errors": 12, "rule_class": "tree:splits=7,features=30"},
            0.198163,
        ),
        ("chaining", MILLION | {"k": 257}, 0.206377),
        ("chaining-median", MILLION, 0.206407),
        ("lugosi", MILLION, 0.367799),
        ("bracketing", {"rule_class": "thresholds"}, 0.257510),
        ("bracketing", {"rule_class": "intervals"}, 0.275822),
        ("bracketing", WISCONSIN | {"errors": 44, "rule_class": "stumps:30"}, 0.143030),
    ],
)
def test_check_values_of_other_complexities(method, given, expected):
    assert bound(method, **PAPER | {"h": None} | given).bound == approx(expected, abs=5e-7)


@pytest.mark.parametrize(
    ("N", "rule_class", "expected"),
    [
        (569, "tree:splits=7,features=30", "70.65286"),
        (569, "tree:depth=3,features=30", "62.51197"),
        (569, "linear:features=30,nonzero=3", "26.23671"),
        (10**5, "linear:features=64,classes=10", "5807.168"),
        (10**5, "forest:trees=10,splits=70,features=30", "1651.776"),
        (10**4, "relu:2-8-1", "504.0075"),
    ],
)
def test_check_values_of_growth(N, rule_class, expected):
    assert f"{growth(N=N, rule_class=rule_class).entropy:.7g}" == expected


def test_check_values_of_differences():
    paired = bound("paired", side="upper", N=10**4, only_a=200, only_b=300, epsilon=0.05)
    assert paired.bound == approx(-0.00547683, abs=5e-9)
    counts = {"N": 10**5, "only_a": 500, "only_b": 1500, "disagreement": 0.02}
    assert bound("5.2", **counts, h=10, k=4, epsilon=0.01).bound == approx(0.00414915, abs=5e-9)


def test_check_values_of_plans():
    test = plan("N", "occam", target=0.05, true_risk=0.02, power=0.9, epsilon=0.05)
    assert (test.N, test.details["errors"]) == (311, 9)
    sizes = plan("N", "hoeffding", gap=0.05, epsilon=0.03, class_size=[1, 100, 10**4]).N
    assert sizes.tolist() == [840, 1761, 2683]
