"""The figures of Catoni 2004, and check values that were computed apart from this code."""

import math

import pytest
from conftest import PAPER, vcbound
from pytest import approx

from vcbound_cli import bound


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


def test_more_check_values():
    assert bound("ghost-moment", **PAPER, side="lower").lower == approx(0.079101, abs=5e-7)
    huge = bound("ghost-moment", N=10**12, h=10, epsilon=0.01, r1=0)
    assert huge.bound == approx(2.768022e-10, abs=5e-17)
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
