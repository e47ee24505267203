"""Wherever vcbound reduces several methods to a number or a decision, it uses the claim."""

import pytest
from conftest import ROOT, parse_csv, vcbound
from pytest import approx

import vcbound_cli

# Here two methods contend. The tightest row is 0.205162, and the claim 0.205189.
LARGE = "-N 1e6 -h 10 -e 0.01 -r 0.2"
RUNS = f"local -N 2000 --candidates {ROOT / 'examples' / 'runs.csv'}"


@pytest.mark.parametrize(
    ("case", "tightest", "claim"),
    [
        (f"inductive {LARGE}", 0.205162, 0.205189),
        (f"sweep {LARGE}", 0.205162, 0.205189),
        (RUNS, 0.07197, 0.073341),
    ],
)
def test_a_gate_and_a_bare_number_are_the_claim(case, tightest, claim):
    between = (tightest + claim) / 2
    missed = vcbound(f"{case} --fail-above {between}")
    assert (missed.status, missed.out) == (3, vcbound(case).out)
    assert "the goal was missed: the claim is" in missed.err
    met = vcbound(f"{case} --fail-above {claim + 1e-6}")
    assert met.status == 0
    assert "the goal was met" in met.err
    assert float(vcbound(f"{case} --format value").out) == approx(claim, abs=1e-6)
    assert vcbound(f"{case} --best --fail-above {between}").status == 0
    assert float(vcbound(f"{case} --best --format value").out) == approx(tightest, abs=1e-5)


def test_a_gate_pays_for_the_choice_among_named_methods():
    case = f"inductive {LARGE} --fail-above 0.20517 --method probe-chaining"
    assert vcbound(case).status == 0
    assert vcbound(f"{case},ghost-moment").status == 3


def test_a_gate_judges_every_case_of_a_file():
    cases = "h,class_size,r1\n,5,0.1\n10,,0.2\n,7,0.1\n2,,0.2\n"
    run = vcbound("sweep --input - -N 1e6 -e 0.01 --fail-above 0.20517", stdin=cases)
    assert run.status == 3
    assert "the claim is 0.205189" in run.err


def test_models_are_selected_by_their_claims():
    command = "sweep --input - -N 1e6 -e 0.02 -r 0.2 --select"
    first, _ = parse_csv(vcbound(command, stdin="h\n10\n20\n").out)
    assert (float(first["bound"]), first["choice"]) == (approx(0.205189, abs=1e-6), "a-priori")
    first, _ = parse_csv(vcbound(f"{command} --best", stdin="h\n10\n20\n").out)
    assert (float(first["bound"]), first["choice"]) == (approx(0.205162, abs=1e-6), "post-hoc")
    first, _ = vcbound_cli.select(N=10**6, h=[10, 20], r1=0.2, epsilon=0.02)
    assert (first.bound, first.choice) == (approx(0.205189, abs=1e-6), "a-priori")


@pytest.mark.parametrize(
    "command",
    [
        "holdout -N 100 --errors 10 -e 0.95 --fail-above 0.08",
        "inductive -N 100 -h 1 -r 0 --delta 95%",
        "plan --target 0.05 --true-risk 0.02 -e 0.95",
        f"{RUNS} -e 0.95",
    ],
)
def test_a_confidence_given_as_epsilon_is_refused(command):
    assert vcbound(command).is_refusal("probability of failure", "give 0.05")


def test_a_list_a_range_or_a_stored_row_may_pass_a_half():
    stored = vcbound("sweep -N 100 -h 1 -r 0 -e 0.5:0.9:0.4 --method vapnik").out
    assert vcbound("sweep --input -", stdin=stored).out == stored
    case = {"N": 100, "h": 1, "r1": 0}
    assert vcbound_cli.sweep(methods=["vapnik"], epsilon="0.5,0.9", **case).bound.size == 2
    assert vcbound_cli.bound("vapnik", epsilon=[0.5, 0.9], **case).bound.size == 2
    with pytest.raises(vcbound_cli.InputError, match=r"give 0\.1"):
        vcbound_cli.bound("vapnik", epsilon=0.9, **case)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("cases.csv", "-o cases.csv"),
        ("cases.csv", "-o link.csv"),
        ("cases.csv.partial", "--keep-going -o cases.csv"),
        ("cases.svg", "--plot cases.svg"),
    ],
)
def test_no_output_replaces_an_input(source, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / source).write_text("N\n10\n20\n")
    (tmp_path / "link.csv").symlink_to(source)
    assert vcbound(f"sweep --input {source} -h 1 -r 0 {options}").is_refusal("--input")
    assert (tmp_path / source).read_text() == "N\n10\n20\n"
