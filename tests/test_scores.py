"""From a file of predictions, or a table of scores, to a certificate."""

import gzip
import hashlib
import math
import shlex

import numpy as np
import pytest
from conftest import PAPER_OPTIONS, ROOT, vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError, __version__, folds, holdout, local_candidates

# truth, prediction, site, and how many such rows there are.
CELLS = [("cat", "cat", "NA", 50), ("cat", "dog", "NA", 3), ("dog", "dog", "NA", 40)]
CELLS += [("dog", "fox", "NA", 2), ("fox", "fox", "NA", 20), ("cat", "cat", "EU", 30)]
CELLS += [("dog", "cat", "EU", 5), ("dog", "dog", "EU", 10)]
ROWS = [cell[:3] for cell in CELLS for _ in range(cell[3])]
PETS = "truth,net,site,lazy\n" + "".join(f"{t},{p},{s},cat\n" for t, p, s in ROWS)
HOLDOUT = "holdout --predictions - --label truth"
SHOWN = f"{math.ceil(beta.ppf(0.95, 11, 150) * 1e4) / 1e4:.4f}"  # For 10 errors of 160.


def upper(errors, N, epsilon=0.05):
    return approx(beta.ppf(1 - epsilon, errors + 1, N - errors), rel=1e-9)


def counts(rows):
    return [(r["group"], r["class"], r["metric"], int(r["errors"]), int(r["N"])) for r in rows]


def words(run):
    assert run.status == 0, run.err
    return " ".join(run.out.split())


def test_models_share_epsilon():
    run = vcbound(f"{HOLDOUT} --models net,lazy", stdin=PETS)
    assert run.out.split("\n")[0].endswith("choice,model,group,class,metric,errors,epsilon_share")
    assert [
        (r["model"], r["epsilon"], r["epsilon_share"], float(r["bound"])) for r in run.rows
    ] == [
        ("net", "0.05", "0.025", upper(10, 160, 0.025)),
        ("lazy", "0.05", "0.025", upper(77, 160, 0.025)),
    ]


def test_each_metric_is_among_its_own_examples():
    rows = vcbound(f"{HOLDOUT} --models net --metric fnr,fpr,fdr --positive dog", stdin=PETS).rows
    assert counts(rows) == [
        ("", "dog", "fnr", 7, 57),
        ("", "dog", "fpr", 3, 103),
        ("", "dog", "fdr", 3, 53),
    ]
    assert float(rows[0]["bound"]) == upper(7, 57, 0.05 / 3)
    overall = vcbound(f"{HOLDOUT} --models net --positive dog", stdin=PETS)
    assert (counts(overall.rows), "--positive: has no effect" in overall.err) == (
        [("", "", "error", 10, 160)],
        True,
    )


def test_groups_and_a_class_with_no_examples():
    run = vcbound(f"{HOLDOUT} --ignore lazy --metric fnr --by site --side both", stdin=PETS)
    expected = [("EU", "cat", 0, 30), ("EU", "dog", 5, 15), ("EU", "fox", 0, 0)]
    expected += [("NA", "cat", 3, 53), ("NA", "dog", 2, 42), ("NA", "fox", 0, 20)]
    assert counts(run.rows) == [(g, c, "fnr", j, N) for g, c, j, N in expected]
    empty, dogs = run.rows[2], run.rows[1]
    assert [empty[name] for name in ("r1", "lower", "bound", "status")] == ["", "0", "1", "vacuous"]
    assert "EU, fox: there are no examples of the class" in run.err
    assert float(dogs["bound"]) == upper(5, 15, 0.05 / 12)
    assert float(dogs["lower"]) == approx(beta.ppf(0.05 / 12, 5, 11), rel=1e-9)
    assert vcbound("verify -", stdin=run.out).status == 0
    assert vcbound("sweep --input -", stdin=run.out).out == run.out


def test_an_accent_is_the_same_group_however_it_is_encoded():
    text = "truth,net,site\n1,1,Z\u00fcrich\n0,1,Zu\u0308rich\n0,0,Oslo\n"
    assert counts(vcbound(f"{HOLDOUT} --by site", stdin=text).rows) == [
        ("Oslo", "", "error", 0, 1),
        ("Z\u00fcrich", "", "error", 1, 2),
    ]


@pytest.mark.parametrize("form", ["{:.18e}", "{:.0E}"])
def test_labels_as_numpy_saves_them(form):
    pairs = [(10, 10), (10, 2), (2, 2), (-1, -1), (-1, -1)]
    text = "truth,net\n" + "".join(f"{form.format(y)},{guess}\n" for y, guess in pairs)
    rows = vcbound(f"{HOLDOUT} --metric fnr", stdin=text).rows
    assert [(float(label), *rest) for _, label, _, *rest in counts(rows)] == [
        (-1, 0, 2),
        (2, 0, 1),
        (10, 1, 2),
    ]


@pytest.mark.parametrize(("unit", "labels"), [("-", "abcab"), ("---", "01010"), ("class", "01210")])
def test_a_row_of_units_is_no_example(unit, labels):
    def table(column):
        return "truth,net\n" + "".join(f"{label},{label}\n" for label in column)

    assert vcbound(HOLDOUT, stdin=table([unit, *labels])).is_refusal("row 2", "unlike")
    assert vcbound(HOLDOUT, stdin=table([*labels, unit])).rows[0]["N"] == "6"
    assert vcbound(HOLDOUT, stdin=table("-++")).rows[0]["N"] == "3"


def test_a_percentage_is_refused_as_one():
    line = "local -N 100 --candidates - --accuracy top1 --percent"
    assert vcbound(line, stdin="model,top1\na,about 76\n").is_refusal("from 0 to 100")


def test_a_last_column_with_no_name():
    line = "local -N 100 --candidates - --accuracy top1"
    assert vcbound(line, stdin="model,top1,\na,0.7,0\n").is_refusal("name the others")
    assert vcbound(line, stdin="model,top1,row\na,0.7,0\n").rows[0]["r1"] == "0.3"


def test_scores_and_the_gate():
    text = "y,p\n" + "1,0.9\n" * 60 + "1,0.49\n" * 4 + "0,0.5\n" * 6 + "0,0.1\n" * 130
    command = "holdout --predictions - --label y --threshold 0.5 --metric fnr,fpr --positive 1"
    assert counts(vcbound(command, stdin=text).rows) == [
        ("", "1", "fnr", 4, 64),
        ("", "1", "fpr", 6, 136),
    ]
    worst = beta.ppf(0.975, 5, 60)
    statuses = [
        vcbound(f"{command} --fail-above {worst + x:.6f}", stdin=text).status for x in (1e-4, -1e-4)
    ]
    assert statuses == [0, 3]


def test_the_table_speaks_of_models_and_test_errors():
    for run in (
        vcbound(f"{HOLDOUT} --models net --format table", stdin=PETS),
        vcbound("holdout -N 160 --errors 10 --format table"),
    ):
        text = words(run)
        assert all(word in text for word in ("95% confidence", "test error", "model", SHOWN))
        assert not any(word in text for word in ("Vapnik", "gain", "r1", "training error"))


@pytest.mark.parametrize(
    ("options", "text", "said"),
    [
        ("--models nets", PETS, ["no column 'nets'", "'net'"]),
        ("--models net --by town", PETS, ["no column 'town'"]),
        ("--models net --metric recall", PETS, ["--metric", "fnr"]),
        ("--models net -N 5", PETS, ["-N", "counted"]),
        ("--models net", PETS + "cat,,EU,cat\n", ["row 162", "missing"]),
        ("--models net --by site", PETS + "cat,cat,,cat\n", ["row 162", "'site'", "missing"]),
        ("", "truth,p\n1,0.9\n0,0.2\n", ["--threshold"]),
        ("--metric fpr --positive a", "truth,p\na,a\nb,b\nb,A.\n", ["'A.'"]),
    ],
)
def test_bad_predictions(options, text, said):
    assert vcbound(f"{HOLDOUT} {options}", stdin=text).is_refusal(*said)


def test_the_library_takes_lists_mappings_and_data_frames():
    pd = pytest.importorskip("pandas")
    truth, net, site = map(list, zip(*ROWS, strict=True))
    frame = pd.DataFrame({"truth": truth, "net": net, "site": site})
    for predictions, labels, by in (
        ({"net": net}, truth, site),
        (frame[["net"]], frame["truth"], frame["site"]),
        (frame["net"].astype("category"), np.array(truth), frame[["site"]]),
    ):
        found = [
            (r.details["model"], r.details["group"], r.bound)
            for r in holdout(predictions, labels, by=by)
        ]
        assert found == [("net", "EU", upper(5, 45, 0.025)), ("net", "NA", upper(5, 115, 0.025))]
    with pytest.raises(InputError, match="indexes differ"):
        holdout(frame["net"][::-1], frame["truth"])


TABLES = {
    "leaderboard": (
        "model,top1,top1_err\nnet,90.125,9.875\nold,88.500,11.500\n",
        "--accuracy top1 --percent",
    ),
    "its errors": (
        "model,top1,top1_err\nnet,90.125,9.875\nold,88.5,11.5\n",
        "--error-rate top1_err --percent",
    ),
    "percent signs": ("team;score\nnet;90,125 %\nold;88,5 %\n", "--accuracy score --name team"),
    "Optuna": (
        "number,value,state\nnet,0.90125,COMPLETE\n1,,FAIL\n2,0.885,COMPLETE\n",
        "--accuracy value --skip-incomplete",
    ),
    "Keras": (
        f"epoch,loss,val_accuracy\n0,0.6,0.885\nnet,0.3,{float(np.float32(0.90125))}\n",
        "--accuracy val_accuracy",
    ),
    "W&B": (
        '"Name","epsilon","val/acc"\n"net","1e-8","0.90125"\n"b","1e-8","0.885"\n',
        "--accuracy val/acc --ignore epsilon",
    ),
    "MLflow": (
        "run_id,metrics.error,tags.mlflow.runName\n1a,0.09875,net\n2b,0.115,x\n",
        "--error-rate metrics.error",
    ),
    "one split": (
        "params,split0_test_score,mean_test_score\nnet,0.90125,0.90125\nb,0.885,0.885\n",
        "--accuracy mean_test_score",
    ),
}


@pytest.mark.parametrize("tool", TABLES)
def test_score_tables_as_they_are_saved(tool):
    text, options = TABLES[tool]
    run = vcbound(f"local -N 8000 --candidates - {options}", stdin=text)
    row = run.by_method["occam"]
    assert (row["rule"], float(row["bound"])) == ("net", upper(790, 8000, 0.025))
    assert "proposed or stopped by its score" in run.err


SEARCH = """\
,params,split0_test_score,split1_test_score,split2_test_score,mean_test_score,mean_train_score
0,"{'depth': 2}",0.8118811881188119,0.8,0.83,0.8139603960396039,0.9
1,"{'depth': 4}",0.8613861386138614,0.88,0.85,0.8637953795379538,1
"""


def test_a_cross_validation():
    run = vcbound("local -N 301 --candidates - --accuracy mean_test_score", stdin=SEARCH)
    (row,) = run.rows
    assert [row[name] for name in ("method", "target", "rule", "vapnik")] == [
        "folds",
        "fold-risk",
        "{'depth': 4}",
        "",
    ]
    assert float(row["bound"]) == approx(0.238172, abs=5e-7)
    assert ("refitted" in run.err, "check N" in run.err) == (True, False)
    assert (
        "check N"
        in vcbound("local -N 400 --candidates - --accuracy mean_test_score", stdin=SEARCH).err
    )
    scores = [[82 / 101, 0.8, 0.83], [87 / 101, 0.88, 0.85]]
    assert folds(301, accuracy=scores).bound == approx(0.238172, abs=5e-7)
    assert local_candidates(100, accuracy=[0.81, 0.86])[0].bound == upper(14, 100, 0.025)


@pytest.mark.parametrize(
    ("options", "text", "said"),
    [
        ("", TABLES["leaderboard"][0], ["'top1'", "--accuracy", "--error-rate", "--percent"]),
        ("", "number,value\n0,0.9\n", ["'value'", "--accuracy"]),
        ("--accuracy top1", TABLES["leaderboard"][0], ["row 2", "--percent"]),
        ("--accuracy top1 --error-rate top1_err", TABLES["leaderboard"][0], ["conflicts"]),
        ("--percent", "errors\n5\n", ["--percent", "--accuracy"]),
        ("--accuracy s", "s\n-0.31\n", ["row 2", "0 to 1"]),
        ("--accuracy s --percent", "s\n101\n", ["row 2", "0 to 100"]),
        ("--accuracy value", TABLES["Optuna"][0], ["row 3", "--skip-incomplete"]),
        ("--accuracy val/acc", TABLES["W&B"][0], ["'epsilon'", "--ignore"]),
        ("--accuracy mean_train_score", SEARCH, ["mean_test"]),
        ("--accuracy mean_test_score", "mean_test_score\n0.9\n", ["split0_test_score"]),
        ("--accuracy mean_test_score", SEARCH.replace("params", "n_resources"), ["halving"]),
        ("--accuracy mean_test_score -N 2", SEARCH, ["-N", "3 folds"]),
    ],
)
def test_a_score_is_never_guessed(options, text, said):
    assert vcbound(f"local -N 301 --candidates - {options}", stdin=text).is_refusal(*said)


def test_scores_with_too_few_digits_draw_a_note():
    command = "local --candidates - --accuracy s --percent -N"
    notes = [
        "too few digits" in vcbound(f"{command} {N}", stdin="s\n76.1\n80\n").err
        for N in (1000, 50000)
    ]
    assert notes == [False, True]


def test_a_test_that_a_good_model_passes():
    (row,) = vcbound("plan --target 0.05 --true-risk 0.02 --power 0.9").rows
    assert (row["N"], row["errors"], float(row["bound"])) == ("311", "9", upper(9, 311))
    assert vcbound("plan --target 0.05 --true-risk 0.05").is_refusal("--true-risk", "below")
    assert vcbound("plan --target 0.05 -h 3 -r 0 --power 0.9").is_refusal("--power", "--true-risk")
    assert vcbound("plan --target 0.05 --true-risk 0.02 -h 3").is_refusal("occam", "finite")
    assert vcbound("plan --target 0.5 --true-risk 0.499999").status == 1
    assert vcbound("plan --target 0.01 --errors 0 --method occam --format value").out == "299\n"


def test_a_report_stands_alone(tmp_path):
    name = "<b>[x](y)|*z*"
    path = tmp_path / "my file.csv.gz"
    path.write_bytes(gzip.compress(PETS.replace("net", name).encode()))
    arguments = [
        "holdout",
        "--predictions",
        str(path),
        "--label",
        "truth",
        "--models",
        name,
        "--format",
        "report",
    ]
    run = vcbound("", *arguments)
    *text, _, command = run.out.splitlines()
    assert shlex.split(command) == ["vcbound", *arguments]
    assert command.startswith("    ")
    text = "\n".join(text)
    facts = (
        f"at most {SHOWN}",
        "independently",
        "Clopper",
        "peer reviewed",
        f"vcbound {__version__}",
    )
    assert all(fact in text for fact in (*facts, hashlib.sha256(path.read_bytes()).hexdigest()))
    assert (name in text, r"\<b\>\[x\](y)\|\*z\*" in text) == (False, True)


def test_the_digest_of_a_long_pipe():
    text = "truth,a\n" + "yes,yes\nno,no\n" * 200_000
    assert (
        hashlib.sha256(text.encode()).hexdigest()
        in vcbound(f"{HOLDOUT} --format report", stdin=text).out
    )


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        (f"inductive {PAPER_OPTIONS}", "not peer reviewed"),
        (f"transductive {PAPER_OPTIONS} -k 4", "4000 more examples"),
        (f"relative {PAPER_OPTIONS}", "a preprint"),
        (f"sweep {PAPER_OPTIONS} -k 1,2", "post-hoc"),
        ("plan --target 0.25 -h 10 -r 0.2", "no guarantee until"),
        ("plan --target 0.05 --true-risk 0.02", "311"),
        ("pac-bayes -N 1000 --kl 10 -r 0.2 --draws 1000", "randomised"),
        ("compression -N 1000 --size 20 --errors 5 --stable", "cannot check"),
        ("difference -N 10000 --only-a 200 --only-b 300", "A is better than B"),
        (f"local -N 2000 --candidates {ROOT}/examples/runs.csv", "proposed or stopped"),
        (f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select", "SHA-256"),
    ],
)
def test_every_bound_has_a_report(command, phrase):
    text = words(vcbound(f"{command} --format report"))
    assert all(part in text for part in (phrase, "## What the reader must check", "## Method"))


def test_what_gives_no_bound_has_no_report():
    assert vcbound("growth -N 5 -h 2 --format report").is_refusal("--format", "bound")
