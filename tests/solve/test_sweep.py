"""Sweeps over grids of inputs."""

import itertools

import oracle
import pytest
from conftest import PAPER_OPTIONS, vcbound
from pytest import approx


def values(option, text, column):
    others = {"-N": "1000", "-h": "1", "-r": "0"} | {option: text}
    if option == "--class-size":
        del others["-h"]
    options = " ".join(f"{name} {value}" for name, value in others.items())
    return [row[column] for row in vcbound(f"sweep {options} --method vapnik").rows]


def test_ranges():
    assert values("-r", "0:0.3:0.05", "r1") == ["0", "0.05", "0.1", "0.15", "0.2", "0.25", "0.3"]
    assert values("-r", "10%:25%:10%,1/2", "r1") == ["0.1", "0.2", "0.5"]
    assert values("-N", "1e3:1e6:log4,7", "N") == ["1000", "10000", "100000", "1000000", "7"]
    assert values("-e", "1e-4:0.1:log4", "epsilon") == ["0.0001", "0.001", "0.01", "0.1"]
    sizes = values("--class-size", "2^9,1:100:log3", "capacity")
    assert sizes == ["finite:2^9", "finite:1", "finite:10", "finite:100"]


@pytest.mark.parametrize(("low", "high", "n"), [(1, 10, 50), (1, 1000, 40), (3, 10**6, 200)])
def test_a_log_range_of_whole_numbers_has_no_repeats(low, high, n):
    expected = sorted({round(low * (high / low) ** (i / (n - 1))) for i in range(n)})
    assert values("-N", f"{low}:{high}:log{n}", "N") == list(map(str, expected))


def test_the_grid_is_the_product_in_order():
    rows = vcbound("sweep -N 1e3,1e4 -h 1:30:1 -r 0,0.1 -k 2,3 --method 4.6,4.2").rows
    grid = itertools.product((1000, 10000), range(1, 31), (0.0, 0.1), (2, 3), ("4.6", "4.2"))
    for row, (N, h, r1, k, method) in zip(rows, grid, strict=True):
        assert (row["N"], row["h"], float(row["r1"]), row["k"]) == (str(N), str(h), r1, str(k))
        if method == "4.6" and h % 10 == 0:
            expected = oracle.upper("catoni-4.6", N, 0.05, r1, k=k, h=h)
            assert float(row["bound"]) == approx(float(expected), rel=1e-9)


def test_a_default_list_leaves_out_only_the_cases_that_a_method_cannot_take():
    rows = vcbound(f"sweep {PAPER_OPTIONS} -k 1,4").rows
    assert [row["k"] for row in rows if row["method"] == "catoni-4.7"] == ["1"]
    wide = vcbound(f"sweep {PAPER_OPTIONS} -k 1,4 --wide --digits 4").rows
    assert [(row["k"], row["catoni-4.7"]) for row in wide] == [("1", "0.4592"), ("4", "")]
    assert [row["leboeuf"] for row in wide][1] == "0.4008"


def test_tables_for_people_are_wide():
    options = f"sweep {PAPER_OPTIONS} --method 4.6,vapnik --format markdown"
    wide, long = (vcbound(options + more).out.splitlines() for more in ("", " --long"))
    assert [sum(line.startswith("|") for line in lines) for lines in (wide, long)] == [3, 4]


def test_the_local_family():
    rows = vcbound(f"sweep {PAPER_OPTIONS} --family local --shell 0.4:3").by_method
    assert list(rows) == ["local-vc", "vapnik", "ghost-moment"]
    assert float(rows["local-vc"]["bound"]) == approx(0.308969, abs=5e-7)
