"""`verify`, and the stored rows of each release."""

import csv
import io
import json

import pytest
from conftest import PAPER_OPTIONS, ROOT, WDBC, parse_csv, vcbound

from vcbound_cli import verify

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
    "plan --target 0.05 --true-risk 0.01,0.02",
    "plan --true-only-a 0.05 --true-only-b 0.08 --target 0 --power 0.8",
    "difference -N 70 --errors 14 --versus 32/80",
    f"inductive {PAPER_OPTIONS} --floor",
    "plan --solve only-a -N 1000 --only-b 50 --target 0",
    f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select",
    f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select -e 1e-300",
    # The best alpha lies just under e^d, where its eleventh digit moves the bound.
    "sweep -N 2 --errors 0 -h 0 -e 0.861856317,0.86 --method 4.3,4.5",
    f"inductive {PAPER_OPTIONS} --claim --method 4.2,4.3,4.5",
    f"transductive {PAPER_OPTIONS} --claim",
    "inductive -N 1e6 -h 10 -r 0.2 --claim --side both",
    "sweep -N 1e4,1e5,1e6 -h 10 -r 0.1,0.2 --claim",
    "plan --target 0.25 -h 10 -r 0.2 --claim",
    "pac-bayes -N 1000 --kl 10 -r 0.2 --claim",
    f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select --claim",
]

DIGITS = f"holdout --predictions {ROOT}/examples/digits.csv --label truth"


def outcome(rows, *options):
    return vcbound("verify -", *options, stdin=written(rows))


def written(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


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


@pytest.mark.parametrize("digits", [1, 2, 3, 5])
@pytest.mark.parametrize(
    "command",
    [
        "sweep -N 500:5000:500 -h 3,10 -r 0:0.3:0.1 --method 4.2,4.3,4.4,4.5 --tune-at 0.05",
        "sweep -N 500:5000:500 -h 3,10 -r 0.1 --method 4.2,4.3 --alpha 0.123456,0.0555,1.49",
        f"{DIGITS} --models svm,tree --by ink --metric error,fnr,fdr --side both",
        f"{DIGITS} --models svm,tree,neighbours --metric recall,precision,accuracy",
    ],
)
def test_rounded_alphas_and_shares_are_confirmed(command, digits):
    assert outcome(vcbound(f"{command} --digits {digits}").rows).out.endswith(
        " 0 too-bold, 0 unchecked\n"
    )


def test_an_alpha_stands_only_for_what_its_digits_allow():
    (best,) = vcbound(f"inductive {PAPER_OPTIONS} --method 4.3").rows
    alpha = float(best["alpha"])
    assert outcome([best | {"alpha": f"{alpha:.3g}"}]).status == 0
    assert outcome([best | {"alpha": f"{alpha * 1.004:.10g}"}]).status == 3


def test_the_k_of_a_wide_table_is_part_of_its_claim():
    row = {"N": 2000, "h": 10, "capacity": "exp", "epsilon": 0.05, "r1": 0.2}
    row["catoni-3.4"] = 0.3552089336
    run = outcome([row | {"catoni-3.4_k": 1}])
    assert (run.status, "give 0.45326" in run.out) == (3, True)
    assert outcome([row | {"k": 19, "catoni-3.4": 0.9, "catoni-3.4_k": 1}]).status == 3
    assert outcome([row | {"catoni-3.4_k": 1, "catoni-3.4": 0.4533}]).status == 0
    assert outcome([row | {"catoni-3.4_k": 0.5}]).is_refusal("row 2", "'catoni-3.4_k'")


@pytest.mark.parametrize(
    ("command", "change", "status"),
    [
        (f"inductive {PAPER_OPTIONS} --method vapnik", {"status": "ok"}, 3),
        ("inductive -N 10 -h 10 -r 0.2 --method vapnik", {"status": "weak"}, 3),
        ("inductive -N 1000 --class-size 9 -r 0.2 --method realizable", {"status": "ok"}, 3),
        (f"inductive {PAPER_OPTIONS} --method 4.6", {"status": "weak"}, 0),
        (f"inductive {PAPER_OPTIONS} --method 4.6", {"choice": "post-hoc"}, 0),
        (f"inductive {PAPER_OPTIONS} --method 4.3", {"choice": "a-priori", "alpha": ""}, 3),
        (f"inductive {PAPER_OPTIONS} --method leboeuf", {"choice": "a-priori", "m": ""}, 3),
        ("difference -N 100 --only-a 5 --only-b 6", {"difference": "-0.1"}, 3),
        ("holdout -N 100 --errors 3", {"epsilon_share": "0.04"}, 3),
    ],
)
def test_a_row_may_understate_but_not_overstate(command, change, status):
    run = outcome([vcbound(command).rows[0] | change])
    assert run.status == status, run


@pytest.mark.parametrize("deleted", [(), ("at_most",), ("observed", "status")])
def test_limits_in_a_metrics_own_units(deleted):
    (row,) = vcbound(f"{DIGITS} --models tree --metric accuracy --side both").rows
    row = {title: cell for title, cell in row.items() if title not in deleted}
    assert outcome([row]).status == 0
    for title, step in {"at_least": 1e-6, "at_most": -1e-6, "observed": 1e-3}.items():
        if title in row:
            run = outcome([row | {title: float(row[title]) + step}])
            assert (run.status, f"its {title} is" in run.out) == (3, True)
    assert outcome([row | {"at_least": 0.5}]).status == 0
    assert outcome([row | {"bound": 1, "lower": 0, "at_least": 0.99}]).status == 3


def test_a_row_that_needs_its_file_is_never_confirmed():
    command = f"--predictions {ROOT}/examples/judged.csv --range 0:10 --score"
    for line in (f"holdout {command} large", f"difference {command} large,small"):
        assert outcome(vcbound(line).rows).status == 1


@pytest.mark.parametrize(
    "command",
    [
        f"{DIGITS} --models svm,tree",
        f"{DIGITS} --models svm,tree,neighbours",
        f"{DIGITS} --models svm --by ink --metric fnr",
        f"{DIGITS.replace('holdout', 'difference')} --models svm,tree,neighbours",
        f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select --best",
    ],
)
def test_the_shares_of_a_run_add_up_to_its_epsilon(command):
    rows = vcbound(command).rows
    run = outcome([row | {"epsilon": row["epsilon_share"]} for row in rows])
    assert (run.status, run.out.count("add up to more than")) == (3, len(rows))
    pretty = json.dumps([row | {"epsilon": row["epsilon_share"]} for row in rows], indent=2)
    assert vcbound("verify -", stdin=pretty).status == 3
    for honest in (rows * 2, rows[1:], rows[::-1], rows[1:] + rows + rows[:1]):
        assert outcome(honest).status == 0


def test_rows_of_separate_runs_are_confirmed():
    svm, tree = (vcbound(f"{DIGITS} --models {name}").out for name in ("svm", "tree"))
    assert vcbound("verify -", stdin=svm + tree).status == 0
    assert vcbound("verify -", stdin=svm + "\n" + tree.partition("\n")[2]).status == 0
    lines = [vcbound(f"{DIGITS} --models {name} --format jsonl").out for name in ("svm", "tree")]
    assert vcbound("verify -", stdin="\n".join(lines)).status == 0
    (row,) = parse_csv(svm)
    other_set = vcbound("holdout --predictions - --label y", stdin="y,net\n0,0\n1,1\n").rows
    assert outcome([row, *other_set]).status == 0
    pair = vcbound(f"{DIGITS} --models svm,tree").rows
    run = outcome([*pair, *(each | {"model": each["model"] + "2"} for each in pair)])
    assert (run.status, "are those of 2 runs" in run.out) == (0, True)


def test_the_reading_options(tmp_path):
    rows = json.loads(vcbound("holdout -N 100 --errors 3 --format json").out)
    path = tmp_path / "runs.json"
    path.write_text(json.dumps({"true": rows, "edited": [rows[0] | {"bound": 0.01}]}))
    assert [vcbound("verify", path, "--rows", name).status for name in ("true", "edited")] == [0, 3]
    assert [finding.outcome for finding in verify(path, rows="edited")] == ["too-bold"]


@pytest.mark.parametrize(
    ("command", "change"),
    [
        (f"inductive {PAPER_OPTIONS} --method 4.6", {"vapnik": "0.6"}),  # It is 0.6104.
        (f"inductive {PAPER_OPTIONS} --method 4.6", {"gain": "0.47"}),  # It is 0.4609.
        (f"inductive {PAPER_OPTIONS} --method 4.6", {"vapnik": "0.9", "gain": "0.68"}),
        ("inductive -N 10 -h 10 -r 0.2 --method 4.6", {"vapnik": "0.3"}),
        (f"inductive {PAPER_OPTIONS} --method ghost-moment", {"origin": "published"}),
        ("pac-bayes -N 1000 --kl 10 -r 0.2 --draws 1000 --best", {"r1_bound": "0.2"}),
        (f"inductive {PAPER_OPTIONS} --floor", {"floor": "0.3"}),  # It is 0.2925.
        (f"sweep {PAPER_OPTIONS} --floor --wide", {"floor": "0.3"}),
        ("plan --target 0.05 --true-risk 0.01,0.02", {"power": "0.99"}),
        ("plan --true-only-a 0.05 --true-only-b 0.08 --target 0 --power 0.8", {"power": "0.9"}),
        ("pac-bayes -N 1000 --kl 10 -r 0.2 --best", {"vapnik": "0.5"}),
    ],
)
def test_every_result_of_a_row_is_checked(command, change):
    run = outcome([vcbound(command).rows[0] | change])
    assert (run.status, f"its {list(change)[-1]} is" in run.out) == (3, True), run


@pytest.mark.parametrize(
    "change", [{"at_least": "0.99"}, {"at_most": "0"}, {"verdict": "a-better"}, {"status": "safe"}]
)
def test_a_claim_that_no_check_reaches_is_unchecked(change):
    run = outcome([vcbound("holdout -N 100 --errors 10").rows[0] | change])
    assert (run.status, f"its {next(iter(change))} cannot be" in run.out) == (1, True), run


def test_a_metrics_limit_is_not_confirmed_without_its_metric():
    (row,) = vcbound("holdout -N 100 --errors 10 --metric accuracy").rows
    del row["metric"]
    assert outcome([row | {"at_least": "0.99"}]).status == 1


def test_the_users_own_columns_are_named_as_not_checked():
    run = outcome([vcbound("holdout -N 100 --errors 10").rows[0] | {"audit": "passed"}])
    assert (run.status, "'audit', so that is not checked" in run.err) == (0, True)


def test_ranks_need_their_file():
    rows = vcbound(f"{DIGITS.replace('holdout', 'rank')} --models svm,tree").rows
    assert outcome(rows).out.endswith("0 confirmed, 0 too-bold, 2 unchecked\n")


def test_a_table_with_no_bound_is_not_confirmed():
    run = vcbound("verify -", stdin=b"N,h,epsilon,r1,vapnik\n1000,10,0.01,0.2,\n")
    assert (run.status, run.out) == (2, "")
    assert "holds no bounds" in run.err


@pytest.mark.parametrize(
    "table",
    [
        b"N,h,epsilon,r1,method,bound,lower\n1000,10,0.01,0.2,vapnik,0.7,0.1\n",
        b"N,h,epsilon,r1,vapnik,vapnik_lower\n1000,10,0.01,0.2,0.7,0.1\n",
    ],
)
def test_a_limit_that_the_method_lacks_is_blamed_on_no_option(table):
    run = vcbound("verify -", stdin=table)
    assert (run.status, "vapnik has no lower bound" in run.err) == (2, True)
    assert "--side" not in run.err
