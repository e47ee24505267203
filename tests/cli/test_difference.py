"""The command `difference`. Its formulas have their oracles elsewhere."""

import pytest
from conftest import vcbound
from loss_oracle import gaffke_chance
from pytest import approx

from vcbound_cli import InputError, difference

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


def long_table(errors, sizes=(100, 100, 100), *, ids=True):
    """Each model is wrong on its first examples."""
    rows = [
        f"{model},{int(i >= wrong)}" + (f",{i}\n" if ids else "\n")
        for (model, wrong), size in zip(errors.items(), sizes, strict=False)
        for i in range(size)
    ]
    header = "model,ok,task\n" if ids else "model,ok\n"
    return header + "".join(rows), header + "".join(reversed(rows))


LONG = "difference --predictions - --correct ok --name model"


def test_the_order_of_the_rows_decides_nothing():
    command = f"{LONG} --id task"
    for text in long_table({"new": 10, "old": 30}):
        for options in ("--fail-above 0", "--side upper"):
            assert vcbound(f"{command} {options}", stdin=text).is_refusal("--models", "--all-pairs")
        gates = ("--models new,old", "--models old,new", "--all-pairs")
        statuses = [vcbound(f"{command} {x} --fail-above 0", stdin=text).status for x in gates]
        assert statuses == [0, 3, 3]
        assert len(vcbound(command, stdin=text).rows) == 1
    for text in long_table({"new": 10, "old": 30, "other": 20}):
        assert vcbound(command, stdin=text).is_refusal("--models")
        picked = vcbound(f"{command} --models other,new", stdin=text)
        assert limits(picked) == limits(vcbound("difference -N 100 --only-a 10 --only-b 0"))
    columns = {"correct": [1, 0, 1, 1], "name": ["b", "b", "a", "a"], "id": [1, 2, 1, 2]}
    with pytest.raises(InputError, match="order of the rows"):
        difference(**columns, side="upper")
    assert difference(**columns, side="upper", models=["a", "b"])[0].details["model_a"] == "a"


def test_separate_test_sets_from_a_file():
    text = long_table({"a": 14, "b": 32}, (70, 80), ids=False)[0]
    assert vcbound(LONG, stdin=text).is_refusal("--unpaired")
    run = vcbound(f"{LONG} --unpaired", stdin=text)
    assert limits(run) == [approx((-0.366694, -0.0236197), abs=5e-7)]
    assert vcbound("verify -", stdin=run.out).status == 0
    gains = vcbound(f"{LONG} --unpaired --metric accuracy", stdin=text)
    assert limits(gains) == [approx((0.0236197, 0.366694), abs=5e-7)]
    assert vcbound(f"{LONG} --unpaired --fail-above 0", stdin=text).is_refusal("--models")
    assert vcbound(f"{LONG} --unpaired".replace("correct", "score"), stdin=text).is_refusal(
        "holdout"
    )
    name, correct = zip(*(line.split(",") for line in text.split()[1:]), strict=True)
    (row,) = difference(correct=correct, name=name, unpaired=True)
    assert row.bound == approx(-0.0236197, abs=5e-8)


def test_a_missing_result_on_a_separate_test_set_counts_against_each_limit():
    text = long_table({"a": 14, "b": 32}, (69, 79), ids=False)[0] + "a,\nb,\n"
    lower = limits(vcbound("difference -N 70 --errors 14 --versus 33/80"))[0][0]
    upper = limits(vcbound("difference -N 70 --errors 15 --versus 32/80"))[0][1]
    assert limits(vcbound(f"{LONG} --unpaired --missing worst", stdin=text)) == [(lower, upper)]


def test_separate_test_sets_are_matched_by_the_names_of_their_classes():
    """Only the first sample has ants, so the two number their classes differently."""
    rows = ["a,ant,ant"] * 5 + ["a,cat,cat"] * 56 + ["a,cat,dog"] * 14 + ["a,dog,dog"] * 9
    rows += ["b,cat,cat"] * 48 + ["b,cat,dog"] * 32 + ["b,dog,dog"] * 7
    command = "difference --predictions - --label y --name model --unpaired --metric fnr -e 0.1"
    run = vcbound(command, stdin="\n".join(["model,y,guess", *rows]))
    assert [(row["class"], row["N"], row["N_b"]) for row in run.rows] == [
        ("cat", "70", "80"),
        ("dog", "9", "7"),
    ]
    assert limits(run)[0] == approx((-0.366694, -0.0236197), abs=5e-7) and "ant" in run.err


def test_predicted_numbers_are_compared_by_their_losses():
    text = "y,p,q,p_loss,q_loss\n" + "4,5,9,1,5\n6,4,1,2,5\n" * 20
    for command in ("difference", "rank"):
        command += " --predictions - --range 0:10"
        numbers = f"{command} --label y --models p,q --metric"
        losses = vcbound(f"{command} --loss p_loss,q_loss", stdin=text).out
        expected = losses.replace("_loss", "").replace("loss", "mae")
        assert vcbound(f"{numbers} mae", stdin=text).out == expected
        assert vcbound(f"{numbers} rmse", stdin=text).is_refusal("give mse")
        assert vcbound(f"{numbers} mae,mse", stdin=text).is_refusal("one of these")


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
