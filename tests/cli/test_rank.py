"""The command `rank`, against a plain version of the procedure and in simulations."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from conftest import vcbound
from loss_oracle import gaffke_chance
from scipy.stats import binom

from vcbound_cli.bounds.difference import rank_limits, sign_test

RANK = "rank --predictions -"


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)]) + "\n"


def wrong_on_the_first(errors, N=100):
    return [int(i >= errors) for i in range(N)]


FOUR = table(**{f"m{errors}": wrong_on_the_first(errors) for errors in (20, 12, 40, 10)})
OF_FOUR = f"{RANK} --correct m20,m12,m40,m10"


def ranges(run):
    return {row["model"]: (int(row["best_rank"]), int(row["worst_rank"])) for row in run.rows}


def by_hand(names, p_value, epsilon):
    """Holm's procedure one rejection at a time, and then transitivity."""
    left = {pair: p_value(*pair) for pair in itertools.permutations(names, 2)}
    beats = set()
    while min(left.values()) <= epsilon / len(left):
        beats.add(pair := min(left, key=left.get))
        del left[pair]
    while more := {(a, d) for a, b in beats for c, d in beats if b == c} - beats:
        beats |= more
    return {
        x: (1 + sum(b == x for _, b in beats), len(names) - sum(a == x for a, _ in beats))
        for x in names
    }


def test_four_models():
    run = vcbound(OF_FOUR, stdin=FOUR)
    assert [list(row.values())[:5] for row in run.rows] == [
        ["m10", "0.1", "1", "1", "2"],
        ["m12", "0.12", "2", "1", "2"],
        ["m20", "0.2", "3", "3", "3"],
        ["m40", "0.4", "4", "4", "4"],
    ]
    assert run.out.startswith("model,observed,rank,best_rank,worst_rank")
    said = vcbound(f"{OF_FOUR} --format table", stdin=FOUR).out
    assert said.startswith("The first could be m10 or m12.")
    accuracies = vcbound(f"{OF_FOUR} --metric accuracy", stdin=FOUR)
    assert [row["observed"] for row in accuracies.rows] == ["0.9", "0.88", "0.8", "0.6"]
    assert ranges(accuracies) == ranges(run)


@pytest.mark.parametrize("seed", range(5))
def test_right_and_wrong_by_hand(seed):
    """A missing answer is wrong for the model to be shown better, and right for its rival."""
    rng = np.random.default_rng(seed)
    chances = {f"m{i}": [risk, 0.99 - risk, 0.01] for i, risk in enumerate(rng.random(8) * 0.6)}
    answers = {name: rng.choice(["0", "1", ""], 150, p=p) for name, p in chances.items()}
    n = rng.integers(1, 3, 150)

    def p_value(a, b):
        u = n @ ((answers[a] != "1") & (answers[b] != "0"))
        w = n @ ((answers[a] == "1") & (answers[b] == "0"))
        return binom.cdf(u, u + w, 0.5)

    command = f"{RANK} --correct {','.join(answers)} --missing worst --count n"
    assert ranges(vcbound(command, stdin=table(**answers, n=n))) == by_hand(answers, p_value, 0.05)


@pytest.mark.parametrize("cluster_size", [1, 3])
def test_scores_and_clusters_by_hand(cluster_size):
    rng, N = np.random.default_rng(1), 24 * cluster_size
    scores = {f"m{i}": rng.binomial(10, p, N) for i, p in enumerate([0.1, 0.35, 0.5, 0.6, 0.9])}

    def p_value(a, b):
        sums = (scores[b] - scores[a] + 10).reshape(-1, cluster_size).sum(axis=1)
        return gaffke_chance([Fraction(int(x), 20 * cluster_size) for x in sums], Fraction(1, 2))

    command = f"{RANK} --score {','.join(scores)} --range 0:10"
    if cluster_size > 1:
        run = vcbound(f"{command} --cluster c", stdin=table(**scores, c=np.arange(N) // 3))
    else:
        run = vcbound(command, stdin=table(**scores))
    expected = by_hand(scores, p_value, 0.05)
    assert ranges(run) == expected and len(set(expected.values())) > 2
    assert float(run.rows[0]["observed"]) == pytest.approx(scores["m4"].mean())
    assert {row["N"] for row in run.rows} == {"24"}


def test_transitivity_adds_what_no_test_shows():
    log_p = np.zeros((1, 3, 3))
    log_p[0, 0, 1] = log_p[0, 1, 2] = -20
    assert np.ravel(rank_limits(log_p, 3)).tolist() == [1, 2, 3, 1, 2, 3]


def test_groups_share_epsilon():
    """Six lone errors have the p-value 1/64, which passes 0.05/2 but not 0.05/4."""
    one = {"a": [1] * 20, "b": wrong_on_the_first(6, 20)}
    assert ranges(vcbound(f"{RANK} --correct a,b", stdin=table(**one)))["a"] == (1, 1)
    two = table(a=one["a"] + one["b"], b=one["b"] + one["a"], g=["x"] * 20 + ["y"] * 20)
    rows = vcbound(f"{RANK} --correct a,b --by g", stdin=two).rows
    assert [(row["group"], row["model"], row["rank"], row["worst_rank"]) for row in rows] == [
        ("x", "a", "1", "2"),
        ("x", "b", "2", "2"),
        ("y", "b", "1", "2"),
        ("y", "a", "2", "2"),
    ]


def test_a_class_is_ranked_on_its_own_examples():
    labels = table(y=[1] * 30 + [0] * 30, eager=[1] * 60, shy=[0] * 60)
    for metric, first in (("recall", "eager"), ("specificity", "shy")):
        run = vcbound(f"{RANK} --label y --metric {metric}", stdin=labels)
        assert (ranges(run)[first], run.rows[0]["N"]) == ((1, 1), "30")


def test_the_order_of_a_long_table_does_not_matter():
    rows = [f"m{j},{i},{int(i >= j)}\n" for j in (10, 10 + 2, 40, 11) for i in range(60)]
    command = f"{RANK} --correct passed --name model --id task"
    runs = [vcbound(command, stdin="model,task,passed\n" + "".join(r)) for r in (rows, rows[::-1])]
    assert runs[0].rows == runs[1].rows
    assert vcbound(command, stdin="model,task,passed\n" + "".join(rows[1:])).is_refusal("m10")


def test_coverage_with_many_tied_models():
    """Of 20 equal models none may be shown better. The control tests each pair at epsilon."""
    rng, epsilon, honest, control = np.random.default_rng(0), 0.2, [], []
    for _ in range(300):
        errs = (rng.random((20, 400)) < 0.3) * 1.0
        alone = errs @ (1 - errs).T
        log_p = sign_test(alone, alone.T)
        best, worst = rank_limits(log_p[None], -np.log(epsilon))
        honest.append((best > 1).any() or (worst < 20).any())
        control.append((log_p <= np.log(epsilon)).any())
    assert 0 < np.mean(honest) <= epsilon and np.mean(control) > 0.9


def test_a_certificate_is_confirmed_and_a_forged_one_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "four.csv").write_text(FOUR)
    text = vcbound(OF_FOUR.replace("s -", "s four.csv"), "--format", "report").out
    assert vcbound("verify -", stdin=text).status == 0
    forged = text.replace("The first could be m10 or m12", "Only m10 could be first")
    assert vcbound("verify -", stdin=forged).status not in (0, 2)


def test_the_figure_names_the_models(tmp_path):
    pytest.importorskip("matplotlib")
    path = tmp_path / "ranks.svg"
    assert vcbound(OF_FOUR, "--plot", path, stdin=FOUR).status == 0
    places = [path.read_text().index(f"<!-- m{errors} -->") for errors in (10, 12, 20, 40)]
    assert places == sorted(places)


def many(models):
    return table(**{f"m{i}": [0, 1] for i in range(models)}), ",".join(
        f"m{i}" for i in range(models)
    )


def test_bad_input():
    assert vcbound("rank").is_refusal("--predictions", "missing")
    assert vcbound(f"{RANK} --correct m10", stdin=FOUR).is_refusal("two or more")
    assert vcbound(f"{RANK} --label m10 --metric f1", stdin=FOUR).is_refusal("--metric", "holdout")
    for option, models, limit in (("--correct", 1001, "1,000"), ("--loss", 201, "200")):
        text, names = many(models)
        assert vcbound(f"{RANK} {option} {names}", stdin=text).is_refusal(f"at most {limit}")
