"""A file that contradicts its bound is refused with a remedy that works, and no other file is."""

import json
import re
import shlex
import warnings

import numpy as np
import pytest
from conftest import vcbound
from scipy.stats import beta

from vcbound_cli import InputError, entropy, holdout, local_sample, threshold

HOLDOUT = "holdout --predictions - --label y --models m"


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def outcome(i, is_wrong):
    return [i % 2, (i + is_wrong) % 2]


def limit(errors, N, epsilon=0.05):
    return beta.isf(epsilon, np.add(errors, 1), np.subtract(N, errors))


def bounds(run):
    return pytest.approx([float(row["bound"]) for row in run.rows], rel=1e-8)


def first_remedy(run):
    """The options after the first "give" of a refusal, as a shell would split them."""
    return shlex.split(re.search(r"; give ((?:--[-a-z]+ (?:'[^']*'|[^ ;]+)[ ;\n])+)", run.err)[1])


def patients(title):
    """One of 20 patients has all their 20 scans wrong."""
    return table(f"{title},y,m", [[f"p{i // 20}", *outcome(i, i < 20)] for i in range(400)])


def split(title, train, test):
    rows = [[train, *outcome(i, False)] for i in range(400)]
    return table(f"{title},y,m", rows + [[test, *outcome(i, i < 30)] for i in range(100)])


FOLDS = table("fold,y,m", [[i % 3, *outcome(i, i < 6)] for i in range(60)])
TUNED = table(
    "id,id2,.row,.config,y,m",
    [
        [f"Repeat{repeat}", f"Fold{i % 2}", i, f"setting{setting}", *outcome(i, i < 2 * setting)]
        for setting in (1, 2)
        for repeat in (1, 2)
        for i in range(40)
    ],
)
LONG = table(
    "model,y,m",
    [[name, *outcome(i, i < j)] for name, j in ("a5", "b9") for j in [int(j)] for i in range(50)],
)
COUNTS = table(
    "site,y,m,n", [[i // 2, *outcome(i, False), 5] for i in range(60)] + [[0, 1, 0, 300]]
)
# Each doubt: a file, the column that raises it, and the bounds after the first remedy.
DOUBTS = {
    **{
        title: (patients(title), title, [limit(1, 20)])
        for title in ("patient_id", "PatientID", "user", "question", "id", ".row", "image_path")
    },
    "split": (split("split", "train", "test"), "split", [limit(30, 100)]),
    "usage": (split("Usage", "Training", "test"), "Usage", [limit(30, 100)]),
    "validation": (split("set", "val", "test"), "set", [limit(30, 100)]),
    "is_train": (split("is_train", 1, 0), "is_train", [limit(30, 100)]),
    "is_test": (split("is test", False, True), "is test", [limit(30, 100)]),
    "folds": (FOLDS, "fold", [limit(2, 20, 0.05 / 3)]),
    "tuned": (TUNED, ".config", [limit(1, 20, 0.05 / 8), limit(2, 20, 0.05 / 8)]),
    "models": (LONG, "model", [limit(5, 50, 0.025), limit(9, 50, 0.025)]),
    "seeds": (LONG.replace("model", "seed"), "seed", [limit(5, 50, 0.025), limit(9, 50, 0.025)]),
    "counts": (COUNTS, "n", [limit(300, 600)]),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_is_refused_and_its_first_remedy_gives_the_right_bound(name):
    text, title, expected = DOUBTS[name]
    run = vcbound(HOLDOUT, stdin=text)
    assert run.is_refusal(f"column '{title}'")
    assert expected == bounds(vcbound(HOLDOUT, *first_remedy(run), stdin=text))


@pytest.mark.parametrize("name", DOUBTS)
def test_only_the_user_s_word_lifts_a_doubt_and_it_becomes_a_condition(name):
    text, title, _ = DOUBTS[name]
    run = vcbound(HOLDOUT, "--ignore", title, stdin=text)
    assert run.is_refusal("--despite")
    vouched = shlex.split(run.err.rpartition("give ")[2])
    (row,) = json.loads(vcbound(f"{HOLDOUT} --format json", *vouched, stdin=text).out)
    assert row["N"] == text.count("\n") - 1
    assert any(f"'{title}'" in condition for condition in row["details"]["conditions"])


@pytest.mark.parametrize(
    "command",
    [
        "difference --predictions - --label y --models m,y2",
        "threshold --predictions - --label y --models m --metric fnr --target 0.4",
        "local --predictions - --label y --models m",
        "local --data - --label y --features m --class stumps",
        "local --data - --label y --class stumps",
        "entropy --predictions - --label y --models m --no-rademacher",
    ],
)
def test_every_command_refuses_repeated_patients(command):
    text = table("patient_id,y,m,y2", [[i // 2, *outcome(i, i < 4), i % 2] for i in range(80)])
    run = vcbound(command, stdin=text)
    assert run.is_refusal("'patient_id'", "repeats")
    assert ("--cluster" in run.err) == command.startswith("difference")
    assert vcbound(f"{command} --despite patient_id", stdin=text).status == 0


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        *((title, "x") for title in ("patient", "id", "fold", "model", "split", "seed")),
        ("n", "7"),
        ("patient_id", "p{i}"),
        ("model", "m{i}"),
        ("type", "t{parity}"),
        ("difficulty", "average"),
        ("size", "{i}"),
        ("class_id", "{parity}"),
    ],
)
def test_an_ordinary_column_raises_nothing(title, cell):
    rows = [[cell.format(i=i, parity=i % 2), *outcome(i, i < 3)] for i in range(40)]
    run = vcbound(HOLDOUT, stdin=table(f"{title},y,m", rows))
    assert ([limit(3, 40)], run.err) == (bounds(run), "")


@pytest.mark.parametrize("name", ["model", "agent", "method", "0"])
def test_a_model_may_have_a_name_that_would_raise_a_doubt(name):
    text = table(f"y,{name}", [outcome(i, i < 3) for i in range(40)])
    assert [limit(3, 40)] == bounds(vcbound("holdout --predictions - --label y", stdin=text))


def test_missing_ids_do_not_repeat():
    assert vcbound(HOLDOUT, stdin="id,y,m\na,1,1\nb,0,0\n,1,1\n,1,1\nNA,0,0\nNA,0,0\n").rows


def test_a_file_that_was_appended_to_itself():
    text = table("id,y,m", [[i, *outcome(i, False)] for i in range(30)])
    assert vcbound(HOLDOUT, stdin=text * 2).is_refusal("'id'", "repeats")


def test_a_patient_must_stay_in_one_cluster_and_in_one_fold():
    text = table(
        "id,patient,visit,y,m", [[i, i // 4, i // 2, *outcome(i, False)] for i in range(40)]
    )
    assert vcbound(f"{HOLDOUT} --cluster visit", stdin=text).is_refusal("--cluster patient")
    assert vcbound(f"{HOLDOUT} --cluster patient", stdin=text).rows[0]["N"] == "10"
    leaky = table("id,patient,f,y,m", [[i, i // 2, i % 2, *outcome(i, False)] for i in range(40)])
    assert vcbound(f"{HOLDOUT} --folds f", stdin=leaky).is_refusal("'patient'")


def test_folds_may_overlap_but_not_repeat_an_example():
    command = "holdout --predictions - --correct ok --folds f"
    assert vcbound(command, stdin="row,f,ok\n1,a,1\n1,a,1\n2,b,0\n").is_refusal("'row'")
    assert vcbound(command, stdin="row,f,ok\n1,a,1\n1,b,1\n2,b,0\n").rows


def test_training_rows_get_no_group_of_their_own():
    run = vcbound(f"{HOLDOUT} --by split", stdin=split("split", "train", "test"))
    assert run.is_refusal("--where split=test")


def test_a_nested_field_raises_a_doubt():
    rows = [{"meta": {"patient_id": i // 2, "row": i}, "y": i % 2, "m": 1} for i in range(8)]
    run = vcbound(f"{HOLDOUT} --id meta.row", stdin="\n".join(map(json.dumps, rows)))
    assert run.is_refusal("--cluster meta.patient_id")


def test_clusters_that_differ_by_case_or_spaces_are_one():
    text = table(
        "p,ok", [[form.format(i), 1] for i in range(10) for form in ("P{}", "p{}", "P {} ")]
    )
    run = vcbound("holdout --predictions - --correct ok --cluster p", stdin=text)
    assert bounds(run) == [1 - 0.05**0.1]


@pytest.mark.parametrize(
    ("classes", "each", "is_refused"), [(21, 2, True), (20, 2, False), (21, 10, False)]
)
def test_folds_on_many_small_classes(classes, each, is_refused):
    text = table("f,y,m", [[i % 2, c, c] for c in range(classes) for i in range(each)])
    run = vcbound(f"{HOLDOUT} --folds f", stdin=text)
    assert run.is_refusal("stratified") if is_refused else run.rows


def test_a_name_needs_an_id():
    assert vcbound(f"{HOLDOUT} --name model", stdin=LONG).is_refusal("--id", "--by")


def test_models_with_examples_of_their_own_are_not_paired_by_position():
    rows = [[name, int(i >= errors)] for name, errors in (("a", 2), ("b", 8)) for i in range(20)]
    command, text = (
        "difference --predictions - --correct ok --name policy",
        table("policy,ok", rows),
    )
    assert vcbound(command, stdin=text).is_refusal("--id", "--unpaired")
    assert (
        vcbound(f"{command} --models a,b --unpaired", stdin=text).rows[0]["verdict"] == "undecided"
    )


@pytest.mark.parametrize("index", ["", "Unnamed: 0"])
def test_the_index_of_a_data_frame_hides_no_doubt(index):
    trials = table(f"{index},seed,y,m", [[i, i // 20, *outcome(i, False)] for i in range(40)])
    assert vcbound(HOLDOUT, stdin=trials).is_refusal("'seed'", "several times")
    counts = table(f"{index},y,m,size", [[0, 0, 0, 50], [1, 0, 1, 30], [2, 1, 1, 40]])
    assert vcbound(HOLDOUT, stdin=counts).is_refusal("--count size")


def test_row_numbers_are_no_counts():
    text = table("n,y,m", [[i + 1, *outcome(i, i < 3)] for i in range(40)])
    assert [limit(3, 40)] == bounds(vcbound(HOLDOUT, stdin=text))


def test_an_answer_never_replaces_its_cases(tmp_path):
    (path := tmp_path / "cases.csv").write_text(text := "N,h,r1\n100,1,0\n")
    assert vcbound(f"sweep --input {path} -o {path}").is_refusal("would replace")
    assert path.read_text() == text


def test_a_confidence_given_as_epsilon_passes_no_gate():
    assert vcbound("holdout -N 100 --errors 10 -e 0.95 --fail-above 0.08").is_refusal("0.05")


def test_a_log_with_several_kinds_of_record():
    records = [{"spec": {"split": "dev"}}]
    for i in range(20):
        records.append({"sample_id": i, "type": "sampling", "data": {"sampled": "x"}})
        records.append({"sample_id": i, "type": "match", "data": {"correct": i > 1}})
    command, text = (
        "holdout --predictions - --correct data.correct",
        "\n".join(map(json.dumps, records)),
    )
    for more in ("", " --missing worst"):
        run = vcbound(command + more, stdin=text)
        assert run.is_refusal("--where type=match") and "--missing" not in run.err
    assert [limit(2, 20)] == bounds(vcbound(command, *first_remedy(run), stdin=text))


SITES = table(
    "site,sex,y,m,correct", [[i % 4, i % 3 % 2, *outcome(i, i < 8), i >= 8] for i in range(48)]
)


def test_where_keeps_some_rows_and_says_so():
    run = vcbound(f"{HOLDOUT} --where site=0,1 --where sex=1", stdin=SITES)
    kept = [i for i in range(48) if i % 4 < 2 and i % 3 == 1]
    assert [limit(sum(i < 8 for i in kept), len(kept))] == bounds(run)
    assert "'site' is '0' or '1'" in run.err and "'sex' is '1'" in run.err


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("m=1", "column of results"),
        ("correct=True", "flatters"),
        ("site=9", "no row has '9'"),
        ("site=0 --where y=1", "leaves no row"),
        ("site", "COLUMN=VALUE"),
        ("town=1", "no column 'town'"),
    ],
)
def test_what_where_refuses(where, words):
    assert vcbound(f"{HOLDOUT} --where {where}", stdin=SITES).is_refusal(words)


def test_where_does_not_select_by_a_model_that_was_not_listed():
    text = table("y,svm,tree", [[*outcome(i, i < 8), 1] for i in range(48)])
    run = vcbound("holdout --predictions - --label y --where svm=1", stdin=text)
    assert run.is_refusal("column of results")


@pytest.mark.parametrize("join", ["--id id", ""])
def test_where_in_the_file_of_true_labels(join, tmp_path):
    (truth := tmp_path / "truth.csv").write_text(
        table("id,split,y", [[i, "test" if i < 30 else "train", i % 2] for i in range(100)])
    )
    guesses = table("id,m", [[i, outcome(i, i < 6)[1]] for i in range(100)])
    command = f"{HOLDOUT} --truth {truth} {join}"
    assert vcbound(command, stdin=guesses).is_refusal("--where split=test")
    assert [limit(6, 30)] == bounds(vcbound(f"{command} --where split=test", stdin=guesses))


def test_a_misspelt_despite_is_refused():
    assert vcbound(f"{HOLDOUT} --despite sit", stdin=SITES).is_refusal("did you mean 'site'")


def labelled(negative, positive):
    """The model finds 8 of 50 positive examples, and raises no false alarm."""
    return table(
        "y,m",
        [[positive, positive if i < 8 else negative] for i in range(50)] + [[negative] * 2] * 950,
    )


def test_with_no_usual_positive_label_each_class_has_a_row_and_the_gate_sees_them_all():
    command = f"{HOLDOUT} --metric recall"
    rows = vcbound(command, stdin=labelled("legit", "fraud")).rows
    assert [row["class"] for row in rows] == ["fraud", "legit"]
    assert float(rows[0]["at_least"]) == pytest.approx(1 - limit(42, 50, 0.025))
    assert vcbound(f"{command} --fail-below 0.95", stdin=labelled("legit", "fraud")).status == 3


@pytest.mark.parametrize("pair", ["0 1", "-1 +1", "False True", "no YES", "Negative Positive"])
def test_usual_labels_have_a_positive_one(pair):
    (row,) = vcbound(f"{HOLDOUT} --metric recall", stdin=labelled(*pair.split())).rows
    assert (row["class"], row["N"]) == (pair.split()[1], "50")


@pytest.mark.parametrize(
    "options",
    [
        "holdout --metric auc",
        "holdout --metric brier",
        "holdout --threshold 0.5",
        "local --threshold 0.5",
        "threshold --metric fnr --target 0.5",
    ],
)
def test_scores_need_the_positive_label(options):
    command, text = (
        f"{options} --predictions - --label y",
        "y,p\n" + "cancer,0.9\nhealthy,0.2\n" * 20,
    )
    assert vcbound(command, stdin=text).is_refusal("--positive", "'cancer', 'healthy'")
    assert vcbound(f"{command} --positive cancer", stdin=text).rows


def test_a_threshold_is_for_the_label_that_was_named():
    rows = [["cancer", (400 + i) / 1000] for i in range(200)] + [["healthy", 0.1]] * 200
    command = "threshold --predictions - --label y --metric recall --target 0.95 --positive cancer"
    (row,) = vcbound(command, stdin=table("y,p", rows)).rows
    misses = max(j for j in range(200) if limit(j, 200) <= 0.05)
    assert float(row["threshold"]) == (400 + misses) / 1000


def test_the_confidence_in_an_answer_is_no_score():
    command = "holdout --predictions - --label y --models p --metric auc"
    rows = [[i % 2, i % 2, 0.6 + i / 100] for i in range(30)]
    assert vcbound(command, stdin=table("y,predicted,p", rows)).is_refusal("confidence")
    # Here the labels come from a high threshold on the scores.
    rows = [[i % 2, int(i > 20), 0.6 + i / 100] for i in range(30)]
    assert vcbound(command, stdin=table("y,predicted,p", rows)).rows


@pytest.mark.parametrize("cells", ["80%\n90%", "0.8\n0.9"])
def test_shares_in_a_range_up_to_100(cells):
    command, text = "holdout --predictions - --loss x --range 0:100", f"x\n{cells}\n"
    run = vcbound(command, stdin=text)
    assert run.is_refusal("--range 0:1")
    assert vcbound(command[:-2], stdin=text).rows[0]["observed"] == "0.85"


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("q,s\nmean,.5\na,.4\nb,.6\n", 2),
        ("task,kind,q,s\nt,k,a,.4\nt,k,b,.6\nt,k,Average,.5\n", 4),
        ("q,s\na,.4\nb,.6\nmean,.5\nc,.1\nd,.3\nmean,.2\ne,.9\n", 4),
    ],
)
def test_a_mean_among_scores_is_refused_wherever_it_stands(text, row):
    run = vcbound("holdout --predictions - --score s", stdin=text)
    assert run.is_refusal(f"row {row},", "summary")


def test_a_total_below_labels_is_no_example():
    assert vcbound(HOLDOUT, stdin="y,m\na,a\nb,a\nTotal,Total\n").is_refusal("row 4", "summary")


def test_a_word_that_recurs_is_a_value():
    text = "grade,s\neasy,.9\naverage,.5\nhard,.1\naverage,.7\nhard,0\n"
    assert vcbound("holdout --predictions - --score s", stdin=text).rows[0]["N"] == "5"


# The same columns, for a command and for the library.
SAME_DATA = {
    "ordinary": {"labels": [0, 1] * 20, "m": [0, 1, 1, 1] * 10},
    "counts": {"labels": list("aabb"), "m": list("abab"), "count": [40, 10, 10, 40]},
    "a total": {
        "labels": [*"aabb", "Total"],
        "m": [*"abab", "Total"],
        "count": [40, 10, 10, 40, 100],
    },
    "None": {"labels": ["cat", "dog", "None"] * 5, "m": ["cat", "cat", "None"] * 5},
    "codes": {"labels": ["01", "1", "2"] * 5, "m": ["1", "01", "2"] * 5},
    "patients": {
        "labels": [0, 1] * 20,
        "m": [0, 1] * 20,
        "patient_id": [i // 4 for i in range(40)],
    },
    "folds": {"labels": [0, 1] * 20, "m": [0, 1] * 20, "fold": [0, 0, 1, 1] * 10},
    "clusters": {"labels": [0, 1] * 20, "m": [0, 1, 1, 1] * 10, "cluster": list("aAbB") * 10},
    "a gap": {"labels": [0, 1, 1], "m": [0, "NA", 1]},
}


@pytest.mark.parametrize("name", SAME_DATA)
def test_a_command_and_the_library_give_the_same_answer_or_the_same_refusal(name):
    columns = dict(SAME_DATA[name])
    text = table(",".join(columns), zip(*columns.values(), strict=True))
    roles = {key: columns.pop(key) for key in ("labels", "count", "cluster") if key in columns}
    options = [f"--{key.removesuffix('s')}={key}" for key in roles]
    run = vcbound("holdout --predictions -", *options, stdin=text)
    assert (run.status == 0) == (name in ("ordinary", "counts", "clusters"))
    if run.status == 0:
        assert [row.bound for row in holdout(columns, **roles)] == bounds(run)
    else:
        with pytest.raises(InputError) as refusal:
            holdout(columns, **roles)
        cause = re.findall(r"[a-z]+ [a-z]+", refusal.value.rule.partition(";")[0])[-1]
        assert cause in run.err


def test_the_library_takes_the_user_s_word():
    frame = {"patient_id": [i // 2 for i in range(40)], "x": [0, 1] * 20}
    labels = [0, 1] * 20
    calls = [
        lambda **more: holdout(frame, labels, **more),
        lambda **more: threshold(frame, labels, metric="fnr", target=0.5, **more),
        lambda **more: local_sample(frame, labels, "stumps", **more),
        lambda **more: [entropy(frame, labels, draws=None, **more)],
    ]
    for call in calls:
        with pytest.raises(InputError, match="despite patient_id"):
            call()
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            result = call(despite="patient_id")[0]
        assert "'patient_id'" in str(said[0].message)
        assert "'patient_id'" in " ".join(getattr(result, "conditions", ["'patient_id'"]))
