"""Each measure of complexity, through the commands. The formulas have their oracles elsewhere."""

import math
from decimal import Decimal

import pytest
from conftest import PAPER, parse_csv, vcbound
from pytest import approx

from vcbound_cli import InputError, bound, compare, compression, pac_bayes

CASE = "-N 1000 -e 0.01 -r 0.2"


def bounds(command):
    return {row["method"]: float(row["bound"]) for row in vcbound(command).rows}


def test_the_ways_to_give_a_prior_agree():
    ways = ["--bits 100.5", f"--nats {100.5 * math.log(2)}", f"--prior-mass {2**-100.5}"]
    ways += ["--class-size 2^100.5", f"--class-size e^{100.5 * math.log(2)}"]
    assert [bounds(f"holdout {CASE} {way}")["occam"] for way in ways] == approx(
        [0.374437] * 5, abs=5e-7
    )


def test_a_code_length_is_not_capped_as_a_growth_function_is():
    options = "inductive -N 10 -r 0 --method vc-original --no-clip"
    expected = [math.sqrt(0.8 * (bits * math.log(2) + math.log(80))) for bits in (500, 20)]
    assert [
        bounds(f"{options} {way}")["vc-original"] for way in ("--bits 500", "--class-size 2^500")
    ] == approx(expected)


@pytest.mark.parametrize(
    ("command", "methods"),
    [
        (
            "inductive -k 4 --entropy annealed:40",
            "ghost-moment two-ghost leboeuf chernoff-median vapnik vapnik-pessimistic",
        ),
        (
            "transductive -k 4 --entropy observed:40 --method all",
            "blum-langford chernoff probe-chaining-test catoni-2.1 catoni-3.4",
        ),
        ("inductive -k 4 --entropy conditional:40", "catoni-4.2 catoni-4.3 catoni-4.4"),
        (
            "inductive -k 4 --entropy conditional:40 --mean-entropy 50",
            "catoni-4.2 catoni-4.3 catoni-4.4 catoni-4.6",
        ),
        ("pac-bayes --kl 3", "maurer mcallester thiemann catoni-2007"),
        ("pac-bayes --kl 3 -k 2 --best", "catoni-2.5"),
        ("sweep --kl 3 --method all", "maurer mcallester thiemann catoni-2007"),
        ("compression --size 9", "langford"),
        ("compression --size 9 --stable", "langford campi-garatti"),
        ("compression --size 9 --stable --bits 1", "langford"),
    ],
)
def test_a_default_list_holds_what_the_complexity_allows(command, methods):
    assert set(bounds(f"{command} {CASE}")) == set(methods.split())


def test_vapnik_is_empty_where_it_does_not_answer():
    for command, has_it in (
        ("inductive -k 1 --entropy annealed:40", True),
        ("transductive -k 1 --entropy observed:40", False),
        ("pac-bayes --kl 3", False),
        ("compression --size 3", False),
    ):
        row = vcbound(f"{command} {CASE}").rows[0]
        assert (bool(row["vapnik"]), bool(row["gain"])) == (has_it, has_it)


def test_a_conditional_entropy_is_unconfirmed_and_its_alpha_post_hoc():
    command = f"inductive {CASE} -k 4 --entropy conditional:40 --method 4.2 --tune-at 0.2"
    runs = [vcbound(command + more) for more in ("", " --alpha 0.1")]
    assert [run.rows[0]["choice"] for run in runs] == ["post-hoc", "a-priori"]
    assert "no other bound here confirms" in runs[0].err


def test_pac_bayes_shows_where_epsilon_went():
    command = "pac-bayes -N 55000 --kl 5144 -r 0.028 --draws 150000 -e 0.035"
    run = vcbound(command)
    assert (run.rows[0]["draws_epsilon"], "best of several estimates" in run.err) == (
        "0.0035",
        True,
    )
    text = " ".join(vcbound(f"{command} --format table").out.split())
    assert all(
        words in text
        for words in (
            "randomised classifier",
            "0.0035 goes to the draws",
            "0.0315",
            "best of 24 values",
        )
    )
    assert pac_bayes(N=55000, kl=5144, r1=0.028, draws=150000, epsilon=0.035)[0].bound == approx(
        0.163434, abs=5e-7
    )
    assert compression(N=1000, size=20, errors=5, epsilon=0.01)[0].bound == approx(
        0.121480, abs=5e-7
    )


@pytest.mark.parametrize(
    "command",
    [
        f"sweep {CASE} --kl 0:50:10",
        f"sweep {CASE} --kl 10 --lambda 10:1e4:log9 --method catoni-2007",
        f"sweep {CASE} --size 1:50:7 --stable",
        f"sweep {CASE} --entropy observed:10:50:10 -k 2 --family transductive",
        "sweep -N 1000 --only-a 10:50:10 --only-b 30",
        "plan --kl 10,100,1000 -r 0.1 --target 0.2",
        f"plan --solve bits {CASE} --target 0.3,0.4 --method occam",
        "plan --target 0.05 --true-risk 0.01,0.02",
    ],
)
def test_figures(command, tmp_path):
    assert vcbound(f"{command} --plot", tmp_path / "a.svg").rows
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()


def test_a_vacuous_bound_says_what_it_would_take():
    case = "-r 0.01 --class relu:784-100-10 --method ghost-moment"
    text = " ".join(vcbound(f"inductive -N 60000 {case} --format table").out.split())
    N = int(text.partition("At the same error rate, about ")[2].split()[0].replace(",", ""))
    assert [bounds(f"inductive -N {n} {case}")["ghost-moment"] < 1 for n in (N * 9 // 10, N)] == [
        False,
        True,
    ]


def test_a_growth_function_of_ones_own():
    case = PAPER | {"h": None, "log_growth": lambda n: 10 * math.log(math.e * n / 10)}
    results = {result.method: result.bound for result in compare(**case)}
    assert (results["ghost-moment"], results["catoni-4.6"]) == approx(
        (0.367728, 0.421247), abs=5e-7
    )
    for wrong in (-1, math.nan, None):
        with pytest.raises(InputError, match="log_growth"):
            bound("vapnik", **case | {"log_growth": lambda n, wrong=wrong: wrong})


def test_the_growth_command():
    run = vcbound("growth -N 1:4,1e6 --class intervals")
    assert run.out.split()[0] == "N,capacity,labellings,entropy,vc_dim"
    expected = [1 + n * (n + 1) // 2 for n in (1, 2, 3, 4, 10**6)]
    assert [(int(row["labellings"]), row["vc_dim"]) for row in run.rows] == [
        (x, "2") for x in expected
    ]
    long = Decimal(vcbound("growth -N 5000 -h 5000 --format value").out)
    assert 0 <= long / 2**5000 - 1 < Decimal("1e-8")
    assert (
        parse_csv(vcbound("growth -N 9 --class linear:features=3,classes=3").out)[0]["vc_dim"] == ""
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("inductive --bits 3 -h 3", ["--bits", "conflicts"]),
        ("inductive --bits -1", ["--bits", "0 to 1e12"]),
        ("inductive --bits 2e12", ["--bits", "1e12"]),
        ("inductive --prior-mass 0", ["--prior-mass", "above 0"]),
        ("inductive --prior-mass 1.5", ["--prior-mass"]),
        ("inductive --entropy 41", ["--entropy", "KIND:H"]),
        ("inductive --entropy worst:41", ["--entropy", "-k"]),
        ("inductive --entropy worst:-1 -k 1", ["--entropy", "0 to"]),
        ("inductive --entropy observed:41 -k 1", ["observed", "transductive"]),
        ("inductive --entropy annealed:41 -k 1 --method 4.6", ["annealed", "ghost-moment"]),
        ("inductive --entropy conditional:41 -k 1 --method 4.6", ["--mean-entropy"]),
        ("inductive -h 3 --mean-entropy 5", ["--mean-entropy", "conditional"]),
        ("relative --bits 3 --method 5.4", ["VC dimension"]),
        ("inductive -h 3 --method maurer", ["pac-bayes"]),
        ("inductive -h 3 --method langford", ["compression"]),
        ("sweep --kl 3 --method vapnik", ["vapnik", "needs"]),
        ("pac-bayes", ["--kl", "missing"]),
        ("pac-bayes --kl 2e12", ["--kl", "1e12"]),
        ("pac-bayes --kl 3 --method 2.5", ["-k"]),
        ("pac-bayes --kl 3 -k 1 --lambda 2000", ["--lambda", "2N"]),
        ("pac-bayes --kl 3 --draws-epsilon 0.001", ["--draws"]),
        ("pac-bayes --kl 3 --draws 9 --draws-epsilon 0.01", ["--draws-epsilon", "below"]),
        ("compression --size 1000", ["--size", "below"]),
        ("compression --size 900", ["--size", "exceed"]),
        ("compression --size 9 --method campi-garatti", ["--stable"]),
        ("inductive --class tree:depth=41,features=3", ["depth", "40"]),
        ("inductive --class tree:splits=2e12,features=3", ["splits", "1e12"]),
        ("inductive --class tree:depth=3", ["needs features"]),
        ("inductive --class tree:depth=3,splits=2,features=3", ["one of splits"]),
        ("inductive --class tree:dept=3,features=3", ["did you mean 'depth'"]),
        ("inductive --class linear:features=3,nonzero=4", ["nonzero"]),
        ("inductive --class relu:784", ["widths"]),
        ("inductive --class relu:1000000-1000000-1", ["1e12 weights"]),
    ],
)
def test_bad_input(command, words):
    assert vcbound(f"{command} {CASE}").is_refusal(*words)


@pytest.mark.parametrize(
    "name",
    [
        "tree:splits=7,features=30",
        "forest:trees=2,splits=5,features=3",
        "linear:features=30,nonzero=2",
        "natarajan:dim=2,classes=3",
        "relu:2-2-1",
        "boxes:2",
    ],
)
def test_a_named_class_reaches_every_view(name):
    case = f"-N 5000 --errors 12 --class {name}"
    expected = vcbound(f"inductive {case} --method ghost-moment --digits 4").rows[0]["bound"]
    for view in ("--format table", "--format markdown", "--explain --method ghost-moment"):
        shown = vcbound(f"inductive {case} {view} --digits 4")
        assert (shown.status, expected in shown.out) == (0, True), shown
    # Only some of these cases suit each method.
    mixed = vcbound(f"sweep -N 2,5000,1e10 --errors 1 --class {name} --format table")
    assert mixed.status == 0, mixed.err
    assert vcbound(f"plan --target 0.2 -r 0.1 --class {name} --format table").status == 0


def test_a_table_speaks_of_lambda_only_where_a_row_has_one():
    run = vcbound("sweep -N 1e3,1e4 -r 1 --kl 1e12 --best --format table")
    assert (run.status, "maurer" in run.out, "lambda" in run.out) == (0, True, False)
