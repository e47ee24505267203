"""Grids, and cases from files."""

import itertools
import json
import math

import oracle
import pytest
from conftest import PAPER_OPTIONS, parse_csv, vcbound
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
    assert [len(vcbound(options + more).out.splitlines()) for more in ("", " --long")] == [3, 4]


def test_the_local_family():
    rows = vcbound(f"sweep {PAPER_OPTIONS} --family local --shell 0.4:3").by_method
    assert list(rows) == ["local-vc", "vapnik", "ghost-moment"]
    assert float(rows["local-vc"]["bound"]) == approx(0.308969, abs=5e-7)


@pytest.mark.parametrize("name", ["csv", "tsv", "jsonl", "json"])
@pytest.mark.parametrize(
    "options",
    [
        "-N 569,2000 -h 3 --errors 1:44:14 --growth sauer --method all",
        "-N 500 --class-size 7,1e40 -r 0.1 --side both",
        "-N 500 --class stumps:4 -r 0.1 --side lower",
        "-N 1e12 -h 0 -r 0.1 --method 4.6,3.4",
        "-N 500,900 -h 4 -r 0.1 --best",
    ],
)
def test_its_own_output_reads_back(name, options):
    stored = vcbound(f"sweep {options} --format {name}")
    again = vcbound(f"sweep --input - --format {name}", stdin=stored.out)
    assert again == stored


def test_another_method_on_stored_cases():
    stored = vcbound(f"inductive {PAPER_OPTIONS} --method leboeuf").out
    (row,) = vcbound("sweep --input - --method 4.6", stdin=stored).rows
    assert (row["k"], float(row["bound"])) == ("18", approx(0.421247, abs=5e-7))
    wide = vcbound(f"sweep {PAPER_OPTIONS} --wide").out
    assert vcbound("sweep --input - --wide", stdin=wide).out == wide


MIXED = """\
id,Samples,VC dim,class-size,errors,r1,k,status
a,1000,10,,200,,4,old
b,1000,,1,,20%,,new
c,1000,10,,,0.2,,old
"""


def test_rows_may_differ_in_kind_and_other_columns_pass_through():
    rows = vcbound("sweep --input - -e 0.01 --best", stdin=MIXED).rows
    assert [(r["id"], r["input_status"], r["method"]) for r in rows] == [
        ("a", "old", "ghost-moment"),
        ("b", "new", "occam"),
        ("c", "old", "ghost-moment"),
    ]
    assert [float(r["bound"]) for r in rows] == approx([0.367728, 0.231098, 0.367728], abs=5e-7)


def test_options_fill_what_is_missing():
    rows = vcbound(
        "sweep --input - -h 10 -e 0.01,0.1 -r 0.2 --method vapnik", stdin="N,h\n5,\n6,1\n"
    ).rows
    cases = [(row["N"], row["h"], row["epsilon"]) for row in rows]
    assert cases == [("5", "10", "0.01"), ("5", "10", "0.1"), ("6", "1", "0.01"), ("6", "1", "0.1")]


BAD = "N,h,errors\n100,1,0\nmany,1,0\n100,1,101\n100,,0\n100,1,0,9\n200,1,0\n"


def test_a_bad_row_stops_the_run():
    run = vcbound("sweep --input - --method vapnik", stdin=BAD)
    assert run.is_refusal("standard input, row 3, column 'N'", "'many'", "whole number")


def test_keep_going(tmp_path):
    run = vcbound("sweep --input - --method vapnik --keep-going", stdin=BAD)
    assert (run.status, [row["N"] for row in parse_csv(run.out)]) == (2, ["100", "200"])
    assert [line.split(", ")[1] for line in run.err.splitlines()] == [
        f"row {i}" for i in (3, 4, 5, 6)
    ]
    target = tmp_path / "out.csv"
    target.write_text("old")
    assert vcbound("sweep --input - --method vapnik --keep-going -o", target, stdin=BAD).status == 2
    assert (target.read_text(), (tmp_path / "out.csv.partial").read_text()) == ("old", run.out)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("N,h,r1,epsilon\n9,1,0,\n", ["row 2", "'epsilon'", "blank"]),
        ("N,h,r1,errors\n100,1,0.5,3\n", ["row 2", "'r1'", "disagrees"]),
        ("N,h,r1,k,m\n100,1,0,2,300\n", ["row 2", "'m'", "k times N"]),
        ("N,r1,class_size\n9,0,5\n9,0,x\n", ["row 3", "'class_size'", "'x'"]),
        ("N,h,r1,method\n9,1,0,svm\n", ["row 2", "'method'", "unknown method"]),
        ("N,n,h,r1\n9,9,1,0\n", ["row 1", "same as column 1"]),
        ("N,h\n9,1\n", ["-r", "no column 'r1'"]),
    ],
)
def test_rows_that_do_not_add_up(text, words):
    assert vcbound("sweep --input -", stdin=text).is_refusal(*words)


def test_select_shares_epsilon_and_marks_the_least_bound():
    models = [("small", 2, 0.2), ("middle", 10, 0.1), ("large", 300, 0.02)]
    text = "".join(json.dumps({"name": n, "h": h, "r1": r}) + "\n" for n, h, r in models)
    rows = vcbound(
        "sweep --input - -N 5000 -e 0.03 --select --method ghost-moment", stdin=text
    ).rows
    assert [(row["epsilon"], row["epsilon_share"]) for row in rows] == [("0.03", "0.01")] * 3
    expected = [float(oracle.upper("ghost-moment", 5000, 0.01, r, h=h)) for _, h, r in models]
    assert [float(row["bound"]) for row in rows] == approx(expected, rel=1e-9)
    assert [row["selected"] for row in rows] == [str(int(b == min(expected))) for b in expected]


def test_a_bad_model_still_takes_its_share():
    run = vcbound("sweep --input - -N 99 --select --keep-going", stdin="h,r1\n1,0\n2,x\n")
    assert run.status == 2
    assert math.isclose(float(parse_csv(run.out)[0]["epsilon_share"]), 0.025)
    mixed = vcbound("sweep --input - -N 99 --select", stdin="h,r1,epsilon\n1,0,0.1\n2,0,0.2\n")
    assert mixed.is_refusal("row 3", "one epsilon")
