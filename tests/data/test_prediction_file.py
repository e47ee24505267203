"""Files of predictions, as `holdout --predictions` reads and counts them."""

import numpy as np
import pytest
from conftest import vcbound
from pytest import approx
from scipy.stats import beta

from vcbound_cli import InputError, holdout

# truth, prediction, site, and how many such rows there are.
CELLS = [("cat", "cat", "NA", 50), ("cat", "dog", "NA", 3), ("dog", "dog", "NA", 40)]
CELLS += [("dog", "fox", "NA", 2), ("fox", "fox", "NA", 20), ("cat", "cat", "EU", 30)]
CELLS += [("dog", "cat", "EU", 5), ("dog", "dog", "EU", 10)]
ROWS = [cell[:3] for cell in CELLS for _ in range(cell[3])]
PETS = "truth,net,site,lazy\n" + "".join(f"{t},{p},{s},cat\n" for t, p, s in ROWS)
HOLDOUT = "holdout --predictions - --label truth"


def upper(errors, N, epsilon=0.05):
    return approx(beta.ppf(1 - epsilon, errors + 1, N - errors), rel=1e-9)


def counts(rows):
    return [(r["group"], r["class"], r["metric"], int(r["errors"]), int(r["N"])) for r in rows]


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


@pytest.mark.parametrize(("unit", "labels"), [("-", "abcab"), ("===", "01010"), ("class", "01210")])
def test_a_row_of_units_is_no_example(unit, labels):
    def table(column):
        return "truth,net\n" + "".join(f"{label},{label}\n" for label in column)

    assert vcbound(HOLDOUT, stdin=table([unit, *labels])).is_refusal("row 2", "unlike")
    assert vcbound(f"{HOLDOUT} --despite truth", stdin=table([*labels, unit])).rows[0]["N"] == "6"
    assert vcbound(HOLDOUT, stdin=table("-++")).rows[0]["N"] == "3"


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


@pytest.mark.parametrize(
    ("options", "text", "said"),
    [
        ("--models nets", PETS, ["no column 'nets'", "'net'"]),
        ("--models net --by town", PETS, ["no column 'town'"]),
        ("--models net --metric recal", PETS, ["--metric", "fnr"]),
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
