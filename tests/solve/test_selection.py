"""Choosing among models with `sweep --select`."""

import json
import math

import oracle
from conftest import parse_csv, vcbound
from pytest import approx

MODELS = "model,h,errors\nweak,1,40\ngood,3,20\n"


def test_select_needs_an_upper_bound_that_says_something():
    select = "sweep --input - --select"
    assert vcbound(f"{select} -N 900 --side lower", stdin=MODELS).is_refusal("--select", "--side")
    run = vcbound(f"{select} -N 90 --method vapnik", stdin=MODELS)
    assert [(row["bound"], row["selected"]) for row in run.rows] == [("1", "0")] * 2
    assert "no model is selected" in run.err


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
    run = vcbound("sweep --input - -N 99 --select --best --keep-going", stdin="h,r1\n1,0\n2,x\n")
    assert run.status == 2
    assert math.isclose(float(parse_csv(run.out)[0]["epsilon_share"]), 0.025)
    mixed = vcbound("sweep --input - -N 99 --select", stdin="h,r1,epsilon\n1,0,0.1\n2,0,0.2\n")
    assert mixed.is_refusal("row 3", "one epsilon")
