"""The command `difference`. Its formulas have their oracles elsewhere."""

import pytest
from conftest import vcbound
from loss_oracle import gaffke_chance
from pytest import approx

from vcbound_cli import difference

PAIRED = "difference --method paired"
HEADER = "N,only_a,only_b,epsilon,method,target,difference,lower,bound,verdict,choice"
# With three classes, two models can differ and both be wrong.
ROWS = (
    [("x", "x", "x")] * 9490
    + [("x", "y", "z")] * 10
    + [("y", "z", "y")] * 200
    + [("z", "z", "x")] * 300
)
FILE = "truth,new,old,twin\n" + "".join(f"{t},{a},{b},{a}\n" for t, a, b in ROWS)


def test_counts_and_a_file_agree():
    counted = vcbound(f"{PAIRED} -N 10000 --only-a 200 --only-b 300 -e 0.1")
    read = vcbound(f"{PAIRED} --predictions - --label truth --models new,old -e 0.1", stdin=FILE)
    assert counted.out.split()[0] == HEADER
    assert read.out.split() == [f"{HEADER},model_a,model_b", f"{counted.out.split()[1]},new,old"]
    (row,) = counted.rows
    assert (float(row["bound"]), row["verdict"]) == (approx(-0.00547683, abs=5e-9), "a-better")
    (swapped,) = vcbound(f"{PAIRED} -N 10000 --only-a 300 --only-b 200 -e 0.1").rows
    assert (swapped["lower"], swapped["verdict"]) == (row["bound"][1:], "b-better")


def test_each_model_is_set_against_the_first_and_the_pairs_share_epsilon():
    run = vcbound(f"{PAIRED} --predictions - --label truth -e 0.2", stdin=FILE)
    assert [(row["model_b"], row["verdict"]) for row in run.rows] == [
        ("old", "a-better"),
        ("twin", "undecided"),
    ]
    assert float(run.rows[0]["bound"]) == approx(-0.00547683, abs=5e-9)
    assert vcbound("sweep --input -", stdin=run.out).out == run.out
    truth, new, old = zip(*ROWS, strict=True)
    (result,) = difference({"new": new, "old": old}, truth, side="upper", method="paired")
    assert (result.bound, result.details["model_b"]) == (approx(-0.00547683, abs=5e-9), "old")


@pytest.mark.parametrize(
    ("counts", "sentence"),
    [
        ("20 --only-b 60", "A is better than B."),
        ("60 --only-b 20", "B is better than A."),
        ("5 --only-b 6", "do not show"),
    ],
)
def test_the_verdict_in_words(counts, sentence):
    assert (
        sentence
        in vcbound(f"difference -N 1000 --only-a {counts} --format table").out.splitlines()[0]
    )


def test_the_gate_takes_a_negative_limit():
    command = "difference -N 10000 --only-a 200 --only-b 300 --side upper --fail-above"
    assert [vcbound(command, limit).status for limit in (0, -0.005, -0.007)] == [0, 0, 3]
    assert vcbound("holdout -N 9 -r 0 --fail-above -0.1").is_refusal("--fail-above", "0 to 1")


def test_the_default_is_gaffke():
    """Its limits are quantiles of P+ - P-, under a Dirichlet law with one more error for a side."""
    (row,) = vcbound("difference -N 12 --only-a 1 --only-b 5").rows
    losses = [1] + [0.5] * 6 + [0] * 5
    assert row["method"] == "gaffke"
    assert gaffke_chance(losses, (float(row["bound"]) + 1) / 2) == approx(0.025)
    assert difference(N=12, only_a=1, only_b=5)[0].bound == approx(float(row["bound"]))
    assert difference({"a": [0, 1], "b": [1, 1]}, [1, 1])[0].method == "gaffke"


def limits(run):
    return [(float(row["lower"]), float(row["bound"])) for row in run.rows]


@pytest.mark.parametrize(
    ("counts", "expected", "verdict"),
    [
        ("-N 70 --errors 14 --versus 32/80", (-0.366694, -0.0236197), "a-better"),
        ("-N 70 -r 0.2 --versus 32/80", (-0.366694, -0.0236197), "a-better"),
        ("-N 50 --accuracy 80% --versus 17/50", (-0.347952, 0.0739639), "undecided"),
    ],
)
def test_two_separate_test_sets(counts, expected, verdict):
    run = vcbound(f"difference {counts}")
    assert (limits(run), run.rows[0]["verdict"]) == ([approx(expected, abs=5e-7)], verdict)
    assert vcbound("verify -", stdin=run.out).status == 0
    assert vcbound("verify -", stdin=run.out.replace(run.rows[0]["bound"], "-0.1")).status == 3


def test_a_rate_between_two_counts_takes_the_worse_for_each_limit():
    fewer, between, more = (
        limits(vcbound(f"difference -N 70 {result} --versus 32/80"))[0]
        for result in ("--errors 14", "-r 0.21", "--errors 15")
    )
    assert between == (fewer[0], more[1])


def test_two_rules_of_a_class():
    command = "difference -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 -e 0.01 --disagreement 0.02"
    run = vcbound(command)
    (row,) = run.rows
    assert [row[name] for name in ("method", "target", "lower")] == [
        "catoni-5.2",
        "test-difference",
        "",
    ]
    assert float(row["bound"]) == approx(0.00414915, abs=5e-9)
    assert vcbound("sweep --input -", stdin=run.out).out == run.out
    assert "difference" in vcbound("relative --help").out


def test_a_sweep_of_counts():
    rows = vcbound("sweep -N 1e4 --only-a 200,400 --only-b 300 -e 0.1").rows
    assert [row["verdict"] for row in rows] == ["a-better", "b-better"]
    from_file = vcbound(
        "sweep --input - -e 0.1", stdin="N,only_a,only_b\n1e4,200,300\n1e4,400,300\n"
    )
    assert from_file.rows == rows


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("difference -N 10 --only-a 6 --only-b 5", ["--only-b", "exceed"]),
        ("difference -N 10 --only-a 6", ["--only-b", "missing"]),
        ("difference -N 10", ["--only-a", "--predictions"]),
        ("difference -N 99 --only-a 1 --only-b 5 -k 4", ["-k", "gaffke"]),
        ("difference -N 99 --only-a 1 --only-b 5 --class-size 9", ["5.2", "holdout", "rank"]),
        ("difference -N 99 --only-a 1 --only-b 5 --method published", ["preprint"]),
        ("difference -N 70 --errors 14", ["--errors", "--versus"]),
        ("difference -N 70 --versus 3/9", ["--versus", "--errors"]),
        ("difference --errors 14 --versus 3/9", ["-N", "missing"]),
        ("difference -N 7 --errors 14 --versus 3/9", ["--errors", "exceed"]),
        ("difference -N 70 --errors 14 -r 0.2 --versus 3/9", ["once"]),
        ("difference -N 70 --only-a 14 --versus 3/9", ["--only-a", "--versus"]),
        ("difference -N 70 --errors 14 --versus 3/9 --anytime", ["--anytime", "same examples"]),
        ("difference -N 70 --errors 14 --versus 3/9 --method gaffke", ["unpaired"]),
        *(
            (f"difference -N 70 --errors 14 --versus {text}", ["--versus", "32/80"])
            for text in ("0.4", "9/3", "0/0", "1.5/9", "1/2/3", "1/1e10")
        ),
        ("difference -N 99 --only-a 1 --only-b 5 -h 2 --disagreement 0.5", ["-k", "missing"]),
        ("difference -N 99 --only-a 1 --only-b 5 -h 2 -k 1", ["--disagreement", "missing"]),
        ("difference -N 99 --only-a 9 --only-b 9 -h 2 -k 1 --disagreement 0.05", ["below"]),
        ("difference -N 99 --only-a 1 --only-b 5 -h 2 --method paired", ["paired", "no class"]),
        (
            "sweep -N 99 --only-a 1 --only-b 5 --bits 3 -k 1 --disagreement 1 --method 5.2",
            ["both rules"],
        ),
        ("difference --predictions - --label truth --models new", ["two models"]),
    ],
)
def test_bad_input(command, words):
    assert vcbound(command, stdin=FILE).is_refusal(*words)
