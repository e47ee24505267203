"""The working that `--explain` shows."""

import re

from conftest import NUMERIC, PAPER_OPTIONS, ROOT, WDBC, vcbound
from pytest import approx

from vcbound_cli import methods


def explained(command):
    run = vcbound(f"{command} --explain")
    assert run.status == 0, run.err
    values = {
        name: float(x)
        for name, x in re.findall(r"^  (\S.*?) += ([-0-9.e+]+)(?: |$)", run.out, re.M)
    }
    return values, float(re.search(r"at most ([-0-9.e]+),", run.out)[1])


def test_the_work_can_be_followed_by_hand():
    x, result = explained(f"inductive {PAPER_OPTIONS} --method vapnik")
    assert (x["T(2N)"], x["x"]) == approx((62.983174, 68.974638))  # 10 ln(200e), and ln 400 more.
    assert result == approx(
        x["r"] + 2 * x["x"] / x["N"] * (1 + (1 + x["N"] * x["r"] / x["x"]) ** 0.5)
    )
    x, result = explained("pac-bayes -N 1000 --kl 10 -r 0.2 -e 0.01 --method mcallester")
    assert result == approx(0.2 + (x["c"] / 2) ** 0.5)
    x, result = explained(f"inductive {PAPER_OPTIONS} --method 4.6")
    assert (x["x"], x["W(x)"]) == approx((x["kappa"] ** 2 * x["d"], result), rel=2e-6)
    assert vcbound(f"inductive {PAPER_OPTIONS} --explain --format csv").is_refusal("--explain")


def test_every_method_shows_its_work():
    commands = [
        *(
            f"{command} {PAPER_OPTIONS} --method all"
            for command in ("inductive", "transductive", "local")
        ),
        "inductive -N 1000 -r 0 --bits 5 --method all",
        "inductive -N 1000 -r 0.1 --class boxes:2 --side both",
        "inductive -N 1000 -r 0.1 --entropy conditional:9 --mean-entropy 9 -k 1",
        "pac-bayes -N 1000 --kl 10 -r 0.2 --draws 999 -k 1",
        "compression -N 1000 --size 9 --errors 0 --stable",
        "holdout -N 100 --errors 3 --side lower",
        "holdout -N 100 --errors 3 --anytime",
        f"holdout --predictions {ROOT}/examples/judged.csv --score large --range 0:10",
        *(
            f"holdout --predictions {ROOT}/examples/scans.csv --label truth --models cnn "
            f"--threshold 0.5 --metric {metric} --despite patient"
            for metric in ("f1", "balanced-accuracy", "auc")
        ),
        f"local -N 2000 --candidates {ROOT}/examples/runs.csv --fractional",
        "difference -N 100 --only-a 3 --only-b 9 --method paired",
        "difference -N 70 --errors 14 --versus 32/80",
        "difference -N 100 --only-a 3 --only-b 9 -h 1 -k 1 --disagreement 0.2",
        f"local --data {WDBC} --label diagnosis --class stumps",
        f"local -N 10000 --candidates {ROOT}/examples/models.csv",
        f"local -N 1197 --candidates {ROOT}/examples/cv_results.csv --accuracy mean_test_score",
        "local -N 2000 --candidates - --accuracy acc --fold-size 200",
    ]
    text = "".join(
        vcbound(f"{command} --explain", stdin="acc\n0.8123\n0.7711\n").out for command in commands
    )
    # threshold, rank and fit have no --explain.
    explained = methods().keys() - {"order-statistic", "fallback", "holm", "shortlist"}
    assert set(re.findall(r"^([\w.-]+): ", text, re.M)) == explained > {m.name for m in NUMERIC}
    assert "nan" not in text.split()
