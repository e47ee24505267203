"""--claim, and the first sentence and certificate that rest on it."""

import csv
import io
import json

import pytest
from conftest import PAPER, PAPER_OPTIONS, ROOT, WDBC, vcbound
from pytest import approx

import vcbound_cli

LARGE = "-N 1e6 -h 10 -e 0.01"


@pytest.mark.parametrize(
    "case, bound, method, share",
    [
        (PAPER_OPTIONS, 0.367728, "ghost-moment", "0.01"),
        (f"{LARGE} -r 0.2", 0.205189, "probe-chaining", "0.005"),
        (f"{LARGE} -r 0", 1.313116e-4, "ghost-moment", "0.005"),
    ],
)
@pytest.mark.parametrize("command", ["inductive", "sweep"])
def test_a_claim_is_one_row_that_verifies(command, case, bound, method, share):
    run = vcbound(f"{command} {case} --claim")
    (row,) = run.rows
    assert float(row["bound"]) == approx(bound, rel=3e-6)
    assert (row["method"], row["choice"], row["epsilon_share"]) == (method, "a-priori", share)
    assert vcbound("verify -", stdin=run.out).status == 0


def test_the_first_sentence_is_the_claim_and_not_the_tightest_row(monkeypatch):
    monkeypatch.setattr(io, "TextIOWrapper", type("Terminal", (io.TextIOWrapper,), {}))
    monkeypatch.setattr(io.TextIOWrapper, "isatty", lambda self: True, raising=False)
    monkeypatch.setenv("NO_COLOR", "1")
    text = " ".join(vcbound(f"inductive {LARGE} -r 0.2 --digits 5").out.split())
    assert "is at most 0.20519, by probe-chaining" in text
    assert "probe-chaining 0.20517" in text


@pytest.mark.parametrize("more", ["", "--best", "--method all"])
def test_a_certificate_shows_one_theorem_beside_vapniks_bound(more):
    text = vcbound(f"inductive {LARGE} -r 0.2 --digits 5 --format report {more}").out
    header, _, row = (line for line in text.splitlines() if line.startswith("|"))
    assert "at most 0.20519, by probe-chaining" in text
    assert "vapnik" in header
    assert "a-priori" in row
    assert text.split("## Method")[1].split("##")[0].count("\n- ") == 1


def test_a_certificate_of_one_method_tunes_it_in_advance():
    text = vcbound(f"inductive {PAPER_OPTIONS} --method leboeuf --format report").out
    assert "a-priori" in text
    assert "post-hoc" not in text


def test_a_claim_carries_the_assumptions_of_all_its_contenders():
    (row,) = json.loads(vcbound(f"inductive {LARGE} -r 0.2 --claim --format json").out)
    assert row["details"]["contenders"] == "ghost-moment,probe-chaining"
    assert "from one distribution" in " ".join(row["details"]["conditions"])


def test_claim_and_best_conflict():
    assert vcbound(f"inductive {PAPER_OPTIONS} --claim --best").is_refusal("--best", "--claim")


def test_competing_models_share_epsilon_before_their_contenders_do():
    models = "h,r1\n10,0.2\n20,0.2\n"
    rows = vcbound("sweep --input - -N 1e6 -e 0.02 --select --claim", stdin=models).rows
    assert (rows[0]["epsilon_share"], rows[0]["selected"]) == ("0.005", "1")
    assert float(rows[0]["bound"]) == approx(0.205189, abs=1e-6)


def test_a_plan_solves_for_the_claim():
    N = vcbound_cli.plan("N", target=0.25, h=10, r1=0.2, claim=True).N
    assert vcbound("plan --target 0.25 -h 10 -r 0.2 --claim --format value").out == f"{N}\n"
    (claims,) = vcbound_cli.compare(N=[N - 1, N], h=10, r1=0.2, claim=True)
    assert claims.bound[0] > 0.25 >= claims.bound[1]


def test_the_claim_for_a_file_is_a_contender_at_its_share():
    data = f"local --data {WDBC} --label diagnosis --class stumps"
    (claim,) = vcbound(f"{data} --claim").rows
    (alone,) = vcbound(f"{data} --method {claim['method']} -e {claim['epsilon_share']}").rows
    assert (claim["epsilon_share"], claim["bound"]) == ("0.025", alone["bound"])


def test_the_library_gives_the_claim():
    (claim,) = vcbound_cli.compare(claim=True, **PAPER)
    assert claim.bound == approx(0.367728, abs=1e-6)
    with (ROOT / "examples" / "runs.csv").open() as file:
        errors = [int(row["errors"]) for row in csv.DictReader(file)]
    (claim,) = vcbound_cli.local_candidates(2000, errors=errors, claim=True)
    rows = vcbound_cli.local_candidates(2000, errors=errors, epsilon=0.025)
    assert claim.bound == approx(min(row.bound for row in rows), rel=1e-12)
