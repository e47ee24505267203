"""`verify`, and the stored rows of each release."""

import csv
import io

import pytest
from conftest import PAPER_OPTIONS, ROOT, WDBC, parse_csv, vcbound
from pytest import approx

from vcbound_cli import verify

STORED = sorted((ROOT / "tests" / "stored").glob("*-[0-9].*"))
COMMANDS = [
    f"inductive {PAPER_OPTIONS} --method all",
    f"inductive {PAPER_OPTIONS} --side both",
    f"inductive {PAPER_OPTIONS} --tune-at 0.05 --zeta 1.5",
    f"transductive {PAPER_OPTIONS} -k 4 --method all",
    "holdout -N 500 -r 0.031 --side lower --bits 3",
    "pac-bayes -N 1000 --kl 10 -r 0.2 --draws 5000 -k 2",
    "compression -N 1000 --size 20 --errors 5 --stable",
    "inductive -N 569 --errors 12 --class tree:depth=3,features=30",
    "inductive -N 1000 -r 0.2 -k 4 --entropy conditional:40 --mean-entropy 50",
    "difference -N 10000 --only-a 200 --only-b 300",
    "plan --target 0.05 --true-risk 0.02",
    "plan --solve only-a -N 1000 --only-b 50 --target 0",
    f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select",
    f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select -e 1e-300",
    # The best alpha lies just under e^d, where its eleventh digit moves the bound.
    "inductive -N 2 --errors 0 -h 0 -e 0.861856317 --method 4.3,4.5",
]


def written(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_stored_rows_hold_and_read_back(path):
    assert {finding.outcome for finding in verify(path)} == {"confirmed"}
    stored = parse_csv(path.with_suffix(".csv").read_text("utf-8"))
    for old, new in zip(stored, vcbound("sweep --input", path).rows, strict=True):
        for column, cell in old.items():
            assert new[column] == cell or float(new[column]) == approx(float(cell), rel=2e-9)


@pytest.mark.parametrize("options", ["--format csv", "--format json", "--format tsv --digits 3"])
@pytest.mark.parametrize("command", COMMANDS)
def test_what_vcbound_prints_is_confirmed(command, options):
    run = vcbound("verify -", stdin=vcbound(f"{command} {options}").out)
    assert (run.status, run.err, run.out.split(", ")[1:]) == (
        0,
        "",
        ["0 too-bold", "0 unchecked\n"],
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_a_bound_moved_inward_is_caught_and_one_moved_outward_is_not(command):
    rows = vcbound(command).rows
    for side, inward in (("bound", -1e-8), ("lower", 1e-8)):
        if rows[0].get(side):
            for step, status in ((inward, 3), (-inward, 0)):
                moved = [rows[0] | {side: repr(float(rows[0][side]) + step)}, *rows[1:]]
                run = vcbound("verify -", stdin=written(moved))
                assert (run.status, run.out.startswith("row 2, ")) == (status, bool(status))


@pytest.mark.parametrize(
    ("command", "change"),
    [
        ("difference -N 100 --only-a 5 --only-b 6", {"verdict": "a-better"}),
        (f"transductive {PAPER_OPTIONS} -k 4 --best", {"target": "risk"}),
        ("pac-bayes -N 1000 --kl 10 -r 0.2 --best", {"epsilon": "0.01"}),
        ("holdout -N 100 --errors 3", {"epsilon_share": "0.025"}),
    ],
)
def test_a_changed_claim_is_caught(command, change):
    assert vcbound("verify -", stdin=written([vcbound(command).rows[0] | change])).status == 3


@pytest.mark.parametrize("options", ["", "--side both", "--family transductive", "-k 1,4"])
def test_wide_rows(options):
    stored = vcbound(f"sweep -N 1000,1e6 -h 10 -r 0.2 --wide {options}").rows
    assert vcbound("verify -", stdin=written(stored)).status == 0
    name = "chernoff" if "transductive" in options else "ghost-moment"
    run = vcbound("verify -", stdin=written([stored[0] | {name: "0.3"}]))
    assert (run.status, run.out.count("too-bold:"), name in run.out) == (3, 1, True)


def test_rows_that_need_more_than_their_columns():
    for command in (
        f"local --data {WDBC} --label diagnosis --class stumps",
        f"local -N 10000 --candidates {ROOT}/examples/models.csv",
        f"local -N 1197 --candidates {ROOT}/examples/cv_results.csv --accuracy mean_test_score",
    ):
        run = vcbound("verify -", stdin=vcbound(command).out)
        assert (run.status, "needs the file" in run.out, "0 too-bold" in run.out) == (1, True, True)
    shells = vcbound(f"local {PAPER_OPTIONS} --shell 0.4:3").out
    assert [vcbound(f"verify - {more}", stdin=shells).status for more in ("", "--shell 0.4:3")] == [
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"bound": "nan"}, ["row 2", "'bound'"]),
        ({"bound": ""}, ["row 2", "blank"]),
        ({"method": "__import__('os')"}, ["row 2", "unknown method"]),
        ({"capacity": "$(touch x)"}, ["row 2", "'capacity'"]),
        ({"N": "many"}, ["row 2", "'N'"]),
    ],
)
def test_a_row_that_cannot_be_read_is_bad_input(change, words):
    row = vcbound("holdout -N 100 --errors 3").rows[0]
    assert vcbound("verify -", stdin=written([row | change])).is_refusal(*words)


def test_no_default_stands_in_for_a_missing_column():
    short = vcbound("holdout -N 100 --errors 3 --columns N,capacity,r1,method,bound").out
    assert vcbound("verify -", stdin=short).is_refusal("'epsilon'")
    assert vcbound("verify -", stdin="N,h,r1\n9,1,0\n").is_refusal("no bounds")


def test_a_fixed_alpha_does_not_pass_for_the_best_one():
    line = f"inductive {PAPER_OPTIONS} --method 4.3 -k 10"
    (row,), (best,) = vcbound(f"{line} --alpha 1").rows, vcbound(line).rows
    assert vcbound("verify -", stdin=written([row | {"bound": best["bound"]}])).status == 3
