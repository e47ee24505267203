"""The one-case commands, `methods` and the help, end to end."""

import json
import re

import oracle
import pytest
from conftest import PAPER, PAPER_OPTIONS, ROOT, vcbound
from pytest import approx

import vcbound_cli

HEADER = "N,h,capacity,epsilon,r1,method,target,k,m,alpha,bound,vapnik,gain,status,choice"
COMMANDS = ["holdout", "difference", "rank", "threshold", "local", "fit", "predict", "inductive"]
COMMANDS += ["transductive", "relative", "pac-bayes", "compression", "plan", "sweep", "growth"]
COMMANDS += ["entropy", "verify", "methods", "completion"]


def test_the_default_list_is_tightest_first():
    run = vcbound(f"inductive {PAPER_OPTIONS}")
    assert (run.out.splitlines()[0], run.err) == (HEADER, "")
    names, bounds = zip(*((row["method"], float(row["bound"])) for row in run.rows), strict=True)
    assert list(bounds) == sorted(bounds)
    assert (names[0], names[-1]) == ("ghost-moment", "vapnik")
    assert not {"devroye", "occam", "catoni-3.4"} & set(names)


def test_a_row_says_what_it_is():
    rows = vcbound(f"inductive {PAPER_OPTIONS}").by_method
    row = rows["catoni-4.6"]
    assert [row[name] for name in ("k", "m", "alpha", "target")] == ["18", "18000", "", "risk"]
    assert float(row["gain"]) == approx(1 - (0.421247 - 0.2) / (0.610364 - 0.2), abs=1e-5)
    assert [rows[name]["status"] for name in ("catoni-4.6", "vapnik")] == ["ok", "weak"]
    late = {name for name, row in rows.items() if row["choice"] == "post-hoc"}
    assert late == {"leboeuf", "chernoff-median", "catoni-4.3", "catoni-4.5"}


def test_a_vacuous_answer_is_an_answer():
    rows = vcbound("inductive -N 100 -h 1400 -r 0 --method all").rows
    assert {row["bound"] for row in rows} == {"1"}
    outside = {row["method"] for row in rows if row["status"] == "not-applicable"}
    assert outside == oracle.ONLY_BELOW_HALF - {"catoni-3.4"}


def test_transductive_and_relative():
    rows = vcbound(f"transductive {PAPER_OPTIONS} -k 4").by_method
    assert list(rows) == ["blum-langford", "chernoff", "catoni-3.4", "catoni-2.1", "vapnik"]
    assert (rows["chernoff"]["target"], rows["vapnik"]["target"]) == ("test-error", "risk")
    relative = vcbound("relative -N 1e6 -h 10 -e 0.01 -r 0.2").by_method
    assert list(relative) == [
        "probe-chaining-test",
        "chaining",
        "catoni-5.4",
        "catoni-3.4",
        "vapnik",
    ]
    odd = vcbound(f"transductive {PAPER_OPTIONS} --shadow-size 1500").by_method
    assert list(odd) == ["blum-langford", "vapnik"]
    assert (odd["blum-langford"]["k"], odd["blum-langford"]["m"]) == ("", "1500")


def test_named_methods_keep_their_order():
    run = vcbound(f"inductive {PAPER_OPTIONS} --method vapnik,4.7 --method Ghost-Moment")
    assert list(run.by_method) == ["vapnik", "catoni-4.7", "ghost-moment"]


def test_best():
    (row,) = vcbound(f"inductive {PAPER_OPTIONS} --best").rows
    assert (row["method"], row["choice"]) == ("ghost-moment", "post-hoc")
    (row,) = vcbound(f"inductive {PAPER_OPTIONS} --best --tune-at 0.1").rows
    assert row["choice"] == "a-priori"
    assert list(vcbound(f"transductive {PAPER_OPTIONS} --best").by_method) == ["blum-langford"]
    both = vcbound(f"sweep {PAPER_OPTIONS} --best --method all").rows
    assert [row["target"] for row in both] == ["risk", "test-error"]


@pytest.mark.parametrize(
    "spelling",
    [
        "-n 1e3 --vc-dim 10 --delta 1% -r 20%",
        "--samples 1_000 -h 1e1 --epsilon 1e-2 --r1 1/5",
        "-N 1000.0 -h 10 -e .01 --errors 200",
    ],
)
def test_spellings(spelling):
    assert vcbound(f"inductive {spelling}") == vcbound(f"inductive {PAPER_OPTIONS}")


def test_holdout():
    assert vcbound("holdout -N 1000 -r 0.2 -e 0.01 --format value --digits 6").out == "0.231098\n"
    (row,) = vcbound("holdout -N 100 --errors 0 --side both --class-size 5").rows
    assert (float(row["bound"]), row["lower"]) == (approx(1 - 0.005**0.01), "0")
    (row,) = vcbound("holdout -N 100 --errors 100 --side lower").rows
    assert (row["bound"], float(row["lower"]), row["status"]) == ("", approx(0.05**0.01), "ok")


def test_two_sides_spend_half_of_epsilon_each():
    (row,) = vcbound("inductive -N 1000 -h 10 -e 0.02 -r 0.2 --side both").rows
    assert (float(row["lower"]), float(row["bound"])) == approx((0.079101, 0.367728), abs=5e-7)


def test_no_clip():
    options = "inductive -N 5 -h 50 -r 0 --growth power --method vc-original --format value"
    assert vcbound(options).out == "1\n"
    expected = oracle.sqrt(8 * (10 * oracle.log(2) + oracle.log(80)) / 5)
    assert float(vcbound(f"{options} --no-clip").out) == approx(float(expected))


def test_huge_capacities():
    rows = vcbound("inductive -N 1e9 --class-size 2^100000 -r 0.1").by_method
    assert rows["occam"]["capacity"] == "finite:2^100000"
    assert 0.1 < float(rows["occam"]["bound"]) < float(rows["ghost-moment"]["bound"]) < 0.11
    assert "leboeuf" not in vcbound("inductive -N 1e10 -h 1e6 --growth sauer -r 0.1").by_method


def test_a_large_epsilon_in_a_list_warns():
    run = vcbound("sweep -N 1000 -h 10 -r 0.2 -e 0.05,0.95 --method vapnik")
    assert len(run.rows) == 2
    assert "for 95% confidence, give 0.05" in run.err


@pytest.mark.parametrize(("limit", "status"), [(0.37, 0), (0.36, 3)])
def test_the_gate(limit, status):
    run = vcbound(f"inductive {PAPER_OPTIONS} --fail-above {limit}")
    assert (run.status, len(run.out.splitlines())) == (status, 14)
    assert vcbound(f"sweep -N 1e3,1e6 -h 10 -e 0.01 -r 0.2 --fail-above {limit}").status == status


def test_json_has_details():
    (row,) = json.loads(
        vcbound("relative -N 1e6 -h 10 -e 0.01 -r 0.2 --method 5.4 --format json").out
    )
    assert (row["details"]["level"], row["alpha"], row["k"]) == (7, None, 258)


def test_methods():
    rows = vcbound("methods").by_method
    assert list(rows) == list(vcbound_cli.methods())
    assert "not peer reviewed" in rows["ghost-moment"]["origin"]
    assert rows["leboeuf"]["origin"] == "published"
    assert all("infinite class" in rows[f"catoni-4.{i}"]["caveat"] for i in range(2, 8))
    page = " ".join(vcbound("methods 4.7 --format table").out.split())
    assert all(fact in page for fact in ("W(2d)", "Theorem 4.7", "0.445", "k = 1"))


def test_version_and_help():
    assert vcbound("--version").out == f"vcbound {vcbound_cli.__version__}\n"
    assert vcbound("-h") == vcbound("--help") == vcbound("")
    assert re.findall(r"^  (\w[\w-]*)  ", vcbound("-h").out, re.MULTILINE) == COMMANDS


@pytest.mark.parametrize("command", [c for c in COMMANDS[:-1] if c not in ("fit", "predict")])
def test_the_examples_in_the_help_run(command, monkeypatch, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    text = vcbound(f"{command} --help").out
    opening = text.partition("Common options:")[0].replace("\\\n", "")
    # tests/models runs those that need a fitted model.
    examples = re.findall(r"^ +vcbound (?!.*--model )([^>\n]*)", opening, re.MULTILINE)
    assert text.isascii()
    assert examples
    assert all(run.status == 0 and run.out for run in map(vcbound, examples))


def test_the_library_gives_the_commands_numbers():
    printed = vcbound(f"inductive {PAPER_OPTIONS} --digits 15").rows
    results = vcbound_cli.compare(**PAPER)
    assert [result.method for result in results] == [row["method"] for row in printed]
    assert [r.bound for r in results] == approx([float(row["bound"]) for row in printed], rel=1e-14)


@pytest.mark.parametrize(
    ("family", "guest"), [("inductive", "chaining-median"), ("transductive", "chaining")]
)
def test_chaining_joins_a_default_list_only_at_a_large_N(family, guest):
    sweep = f"sweep -N 9999,1e4,29999,3e4 -h 0,3 -r 0.2 --family {family}"
    joined = [(row["N"], row["h"]) for row in vcbound(sweep).rows if row["method"] == guest]
    assert joined == [("10000", "0"), ("29999", "0"), ("30000", "0"), ("30000", "3")]
    small, large = (
        list(vcbound(f"sweep -N {N} -h 3 -r 0.2 --family {family} --wide").rows[0])
        for N in (99, "1e5")
    )
    assert [name for name in large if "chaining" not in name] == small
    assert large.index(guest) > large.index("vapnik")
    assert guest in vcbound(f"{family} {PAPER_OPTIONS} --method all").by_method
    plans = (
        vcbound(f"plan --gap {gap} -h 10 -r 0.2 --family {family}").by_method
        for gap in (0.1, 0.005)
    )
    assert [guest in rows for rows in plans] == [False, True]
