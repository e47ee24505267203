"""What the terminal's tables say in words about a bound."""

import math
import re

from conftest import vcbound
from pytest import approx
from scipy.stats import beta

MODELS = "model,h,errors\nweak,1,40\ngood,3,20\n"


def table(command, **more):
    run = vcbound(f"{command} --format table", **more)
    assert run.status == 0, run.err
    return " ".join(run.out.split())


def test_the_advice_under_the_best_candidate_can_be_followed():
    text = table("local -N 200 --candidates - --best", stdin="name,errors\na,10\nb,14\n")
    assert ("--tune-at" in text, "nan" in text, "--claim makes" in text) == (False, False, True)


def test_select_says_what_it_pays_for():
    select = "sweep --input - -N 900 --select"
    assert "not for the post-hoc choices" in table(f"{select} --best", stdin=MODELS)
    assert "post-hoc" not in table(select, stdin=MODELS)


def test_a_rounded_rate_is_said():
    assert "no whole count" in table("holdout -N 200 -r 0.016")
    assert "no whole count" not in table("holdout -N 200 -r 0.015000000000000013")
    (row,) = vcbound("holdout -N 200 -r 0.015000000000000013").rows
    assert (row["r1"], float(row["bound"])) == ("0.015", approx(0.038310, abs=5e-7))


def cells(markdown):
    return [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in markdown.splitlines()
        if line.startswith("|")
    ]


def test_the_star_goes_to_a_row_that_was_asked_for():
    case = "-N 1e5 -h 10 -r 0.001 --family textbook --format table"
    assert next(iter(vcbound(f"inductive {case} --format csv").by_method)) == "vapnik"
    assert re.findall(r"^\*  (\S+)", vcbound(f"inductive {case}").out, re.M) == ["devroye"]
    assert (
        "%"
        not in vcbound("plan --gap 0.05 -h 10 -r 0 --family textbook --format table").out.partition(
            "method"
        )[2]
    )


def test_a_theorem_for_no_errors_says_so():
    run = vcbound("inductive -N 1000 -h 10 -r 0.1 --method blumer --format table")
    assert "needs a rule with no training error" in " ".join(run.out.split())


def test_rates_in_tables_get_the_digits_of_bounds():
    command = "sweep -N 369 -h 3 --errors 4,5 --method vapnik --columns r1 --no-header --format"
    assert [row[0] for row in cells(vcbound(f"{command} markdown").out)] == ["0.01084", "0.01355"]
    assert vcbound(f"{command} csv").out.split() == [repr(4 / 369), repr(5 / 369)]


# truth, prediction, site, and how many such rows there are.
CELLS = [("cat", "cat", "NA", 50), ("cat", "dog", "NA", 3), ("dog", "dog", "NA", 40)]
CELLS += [("dog", "fox", "NA", 2), ("fox", "fox", "NA", 20), ("cat", "cat", "EU", 30)]
CELLS += [("dog", "cat", "EU", 5), ("dog", "dog", "EU", 10)]
ROWS = [cell[:3] for cell in CELLS for _ in range(cell[3])]
PETS = "truth,net,site,lazy\n" + "".join(f"{t},{p},{s},cat\n" for t, p, s in ROWS)
HOLDOUT = "holdout --predictions - --label truth"
SHOWN = f"{math.ceil(beta.ppf(0.95, 11, 150) * 1e4) / 1e4:.4f}"  # For 10 errors of 160.


def words(run):
    assert run.status == 0, run.err
    return " ".join(run.out.split())


def test_the_table_speaks_of_models_and_test_errors():
    for run in (
        vcbound(f"{HOLDOUT} --models net --format table", stdin=PETS),
        vcbound("holdout -N 160 --errors 10 --format table"),
    ):
        text = words(run)
        assert all(word in text for word in ("95% confidence", "test error", "model", SHOWN))
        assert not any(word in text for word in ("Vapnik", "gain", "r1", "training error"))


def test_a_plan_says_that_each_answer_is_for_its_method_alone():
    plan, advice = "plan --target 0.3 -h 3 -r 0.2", "use its method alone"
    for rivals in ("--method vapnik,4.6", "--method vapnik,4.6 --best"):
        assert advice in table(f"{plan} {rivals}")
    for settled in ("--method vapnik", "--claim"):
        assert advice not in table(f"{plan} {settled}")


def test_a_shell_is_the_users_own_statement():
    text = table("local -N 1000 -h 10 -r 0.2 --shell 0.4:3 --claim")
    assert "Taken on trust from --shell: the rules whose true risk is at most 0.4 have" in text
    assert "The bound is the least of the bounds by local-vc, ghost-moment." in text
    assert "claim" not in text


def test_a_wide_table_explains_its_stars_and_blanks():
    text = table("sweep -N 1000,1e5 -h 5 -r 0.1 --wide")
    assert "* the tightest of its row." in text
    assert "A blank cell" in text
    assert "A blank cell" not in table("sweep -N 1000,1e5 -h 5 -r 0.1 --wide --method vapnik,4.6")
