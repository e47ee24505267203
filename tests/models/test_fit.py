"""`fit` and `predict`: the details that the guarantee rests on, and the commands in use."""

import io
import re
import subprocess
import sys
import weakref
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from conftest import vcbound
from scipy.optimize import brentq
from scipy.stats import beta, binom

import vcbound_cli
from vcbound_cli import InputError, fit
from vcbound_cli.evidence.metrics import METRICS
from vcbound_cli.models.design import draw, split_rows
from vcbound_cli.models.files import dump_model, load_model
from vcbound_cli.models.learners import LEARNERS, built_in

pytest.importorskip("skops")
pytest.importorskip("pandas")

import pandas as pd
import skops.io
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 2))
Y = (X[:, 0] + RANDOM.normal(size=120) / 2 > 0.5).astype(int)
TABLE = pd.DataFrame(
    {
        "dose": np.where(np.arange(120) % 17 == 0, np.nan, X[:, 0]),
        "stage": np.where(X[:, 1] > 1, "3+", np.where(X[:, 1] > 0, "2", "1")),
        "site": [None, "arm", "leg", "back"] * 30,
        "smokes": X[:, 1] > 0.3,
        "y": np.where(Y | (X[:, 1] > 0) & (X[:, 1] < 1), "sick", "well"),
    }
)
FIT = "fit --data train.csv --label y --save model.skops --jobs 1"
QUICK = "fit --data numbers.csv --label y --save model.skops --jobs 1 --model bayes.skops"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("train.csv", index=False)
    pd.DataFrame(X, columns=["a", "b"]).assign(y=Y).to_csv("numbers.csv", index=False)
    skops.io.dump(GaussianNB(), "bayes.skops")


class Spy(ClassifierMixin, BaseEstimator):
    """Predicts 1 above a random cut, and logs its training. It fails at the calls in `fails`."""

    log, alive = [], weakref.WeakSet()

    def __init__(self, random_state=0, fails=()):
        self.random_state, self.fails = random_state, fails

    def fit(self, X, y):
        assert not hasattr(self, "cut_"), "a candidate was fitted twice"
        self.cut_, self.classes_ = np.random.default_rng(self.random_state).random(), np.unique(y)
        Spy.alive.add(self)
        Spy.log.append({"X": X, "y": y, "seed": self.random_state, "alive": len(Spy.alive)})
        if len(Spy.log) - 1 in self.fails:
            raise RuntimeError("no luck")
        return self

    def predict(self, X):
        return (X[:, 0] > self.cut_).astype(int)


def interrupt(*_):
    raise KeyboardInterrupt


def spied(learner=None, X=X, y=Y, **options):
    Spy.log.clear()
    Spy.alive.clear()
    return fit(X, y, learner=learner or Spy(), jobs=1, **options)


def spied_errors():
    """Each logged candidate's errors on the rows that it was not trained on."""
    cuts = [np.random.default_rng(call["seed"]).random() for call in Spy.log]
    unseen = [~np.isin(X[:, 0], call["X"][:, 0]) for call in Spy.log]
    return np.array(
        [np.sum(((X[:, 0] > c) != Y)[rows]) for c, rows in zip(cuts, unseen, strict=True)]
    )


def test_each_candidate_is_a_fresh_copy_with_its_own_stream_and_half_the_rows():
    own = Spy()
    spied(own)
    assert not hasattr(own, "cut_")
    assert [len(call["y"]) for call in Spy.log] == [60] * 100
    assert len({call["seed"] for call in Spy.log}) == 100
    assert max(call["alive"] for call in Spy.log) <= 7


def test_the_splits_are_not_stratified_and_undo_a_sorting_by_label():
    order = np.argsort(Y)
    spied(X=X[order], y=Y[order], seed=1)
    positives = [call["y"].sum() for call in Spy.log]
    hypergeometric = 60 * Y.mean() * (1 - Y.mean()) * 60 / 119
    assert 0.6 * hypergeometric < np.var(positives) < 1.6 * hypergeometric
    assert not any((np.diff(call["y"]) >= 0).all() for call in Spy.log)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_follows_from_the_candidates_errors(seed):
    fitted = spied(seed=seed)
    errors = spied_errors()
    j = np.sum(fitted.model.predict(X[fitted.test_rows]) != Y[fitted.test_rows])
    assert j <= np.sort(errors)[4]
    v = min(1, (5 - np.sum(errors < j)) / np.sum(errors == j))
    limit = brentq(lambda R: binom.cdf(j - 1, 60, R) + v * binom.pmf(j, 60, R) - 0.0025, 0, 1)
    result = fitted.result
    assert (result.method, result.N, result.details["errors"]) == ("shortlist", 60, j)
    assert result.bound == pytest.approx(limit, rel=1e-9)
    assert result.details["estimate"] == pytest.approx(errors.mean() / 60)
    assert result.lower is None


def test_the_draw_is_not_always_the_best():
    assert any(spied(seed=s).result.details["errors"] > spied_errors().min() for s in range(6))


def test_a_failed_candidate_is_not_replaced_and_counts_as_always_wrong():
    with pytest.warns(UserWarning, match="30 of the 100 candidates failed.*no luck"):
        fitted = spied(Spy(fails=range(30)), seed=1)
    assert len(Spy.log) == 100
    errors = [60] * 30 + list(spied_errors()[30:])
    assert fitted.result.details["estimate"] == pytest.approx(np.mean(errors) / 60)


def test_there_is_no_second_draw():
    scores = np.array([0, *[np.inf] * 99])
    seed = next(seed for seed in range(9) if draw(seed, scores)[0] != 0)
    with pytest.raises(InputError, match="no model, as 99 of the 100"):
        spied(Spy(fails=range(1, 100)), seed=seed)
    assert len(Spy.log) == 100


def test_nobody_picks_the_seed_and_it_repeats_the_run():
    np.random.seed(0)
    first = spied()
    np.random.seed(0)
    assert spied().result.details["seed"] != first.result.details["seed"]
    again = spied(seed=first.result.details["seed"])
    assert (again.result, again.model.cut_) == (first.result, first.model.cut_)


@pytest.mark.slow
def test_the_result_does_not_depend_on_the_jobs_even_if_a_part_has_no_seed():
    tree = DecisionTreeClassifier(splitter="random")
    search = GridSearchCV(tree, {"max_depth": [1, 3]}, cv=KFold(2, shuffle=True))
    one, two = (fit(X, Y, learner=search, seed=5, jobs=jobs) for jobs in (1, 2))
    assert one.result == two.result
    assert one.model.predict(X).tolist() == two.model.predict(X).tolist()


def test_a_built_in_learner_fits_nothing_to_the_test_rows():
    fitted = fit(TABLE.drop(columns="y"), TABLE.y, learner="logistic", jobs=1)
    imputer, scaler = fitted.model[0].named_transformers_["numbers"]
    training = TABLE.drop(index=fitted.test_rows)
    assert imputer.statistics_[0] == pytest.approx(training.dose.mean())
    assert scaler.n_samples_seen_ == len(training) == 60
    new = pd.DataFrame(
        {"dose": [np.nan], "stage": ["unheard of"], "site": [np.nan], "smokes": [True]}
    )
    assert fitted.model.predict(new)[0] in ("sick", "well")
    encoded = [fitted.model[0].transform(new.assign(site=[blank])) for blank in (np.nan, None)]
    assert encoded[0].tolist() == encoded[1].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
def test_coin_flips_get_no_bound_below_a_half(learner, monkeypatch):
    # Ten trees or rounds overfit as well as a hundred do.
    fewer = {"forest": {"n_estimators": 10}, "boosting": {"max_iter": 10}}.get(learner, {})
    path, settings = LEARNERS[learner]
    monkeypatch.setitem(LEARNERS, learner, (path, settings | fewer))
    random = np.random.default_rng(1)
    noise, coins = random.normal(size=(100, 5)), np.sort(random.integers(2, size=100))
    with pytest.warns(UserWarning, match="no better than always predicting"):
        assert fit(noise, coins, learner=learner, seed=1, jobs=1).result.bound >= 0.5


def test_a_forest_that_keeps_its_trees_starts_afresh():
    coins = RANDOM.integers(2, size=120)
    forest = RandomForestClassifier(2, warm_start=True, bootstrap=False).fit(X, coins)
    assert fit(X, coins, learner=forest, seed=1, jobs=1).result.bound >= 0.5


def test_a_part_that_stays_fitted_is_refused():
    scaler = StandardScaler().fit(X)
    learners = [make_pipeline(FunctionTransformer(scaler.transform), GaussianNB())]
    if find_spec("sklearn.frozen"):  # From scikit-learn 1.6.
        from sklearn import frozen

        kept = frozen.FrozenEstimator(LogisticRegression().fit(X, Y))
        in_a_grid = GridSearchCV(make_pipeline(GaussianNB()), {"gaussiannb": [kept]})
        learners += [kept, CalibratedClassifierCV(kept), in_a_grid]
    for learner in learners:
        with pytest.raises(InputError, match="stays fitted when it is cloned"):
            fit(X, Y, learner=learner)


def test_a_model_that_looks_at_the_other_rows_is_refused():
    centred = make_pipeline(FunctionTransformer(lambda rows: rows - rows.mean(axis=0)), Spy())
    with pytest.raises(InputError, match="that row alone"):
        fit(X, Y, learner=centred, seed=1, jobs=2)


def test_other_metrics_are_those_of_holdout_at_a_twentieth_of_epsilon():
    metrics = ["balanced-accuracy", "f1", "recall", "auc"]
    fitted = fit(X, Y, learner=GaussianNB(), metric=metrics, jobs=1)
    rows, share = fitted.test_rows, 0.05 / 20 / 4
    for result in fitted.results:
        name = result.details["metric"]
        given = (
            fitted.model.predict_proba(X[rows])[:, 1]
            if name == "auc"
            else fitted.model.predict(X[rows])
        )
        (alone,) = vcbound_cli.holdout(given, Y[rows], metric=name, epsilon=share)
        assert result.details["at_least"] == pytest.approx(alone.details["at_least"], rel=1e-6)
    assert sorted(result.details["metric"] for result in fitted.results) == sorted(metrics)


@pytest.mark.parametrize("cluster", ["", "--cluster b"])
@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_is_refused_or_reaches_the_fitting(metric, cluster, monkeypatch):
    monkeypatch.setattr("vcbound_cli.jobs.fit.fit_model", interrupt)
    finished = vcbound(f"{QUICK} --metric {metric} {cluster}")
    assert finished.status == 130 or finished.is_refusal("--metric")


def test_a_class_that_the_test_lacks_counts_as_always_wrong():
    labels = np.array([2, *(X[1:, 0] > 0)])
    for seed in range(2):
        fitted = spied(Spy(), X + 10 * np.sign(X), labels, metric="balanced-accuracy", seed=seed)
        assert 0.5 < fitted.result.details["at_least"] < 2 / 3


def test_clusters_are_split_whole_and_counted():
    patients = np.arange(120) % 20
    fitted = spied(cluster=patients)
    assert (fitted.result.N, fitted.result.target) == (10, "cluster-risk")
    for call in Spy.log:
        assert len(set(patients[np.isin(X[:, 0], call["X"][:, 0])])) == 10
    rows = fitted.test_rows
    predicted = fitted.model.predict(X[rows])
    (alone,) = vcbound_cli.holdout(predicted, Y[rows], cluster=patients[rows], epsilon=0.0025)
    assert fitted.result.bound == pytest.approx(alone.bound, rel=1e-6)


def test_an_own_learner_gets_its_features_as_they_are():
    texts = [f"{'good' if label else 'bad'} film number{i}" for i, label in enumerate(Y)]
    fitted = fit(texts, Y == 1, learner=make_pipeline(CountVectorizer(), MultinomialNB()), jobs=1)
    assert fitted.model.predict(["good"]).tolist() == [True]
    assert fit(csr_matrix(np.abs(X)), Y, learner=MultinomialNB(), jobs=1).result.N == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": Y * 0}, "only the label"),
        ({"y": Y[1:]}, "for each"),
        ({"y": X[:, 0]}, "fit predicts classes"),
        ({"y": [None, *Y[1:]]}, "missing"),
        ({"X": X[:9], "y": [0, 1] * 4 + [0]}, "at least 10"),
        ({"X": csr_matrix(X)}, "sparse"),
        ({"X": np.vstack([X, X]), "y": [*Y, *Y]}, "120 rows to be copies"),
        ({"X": TABLE[["dose"]].assign(patient_id=np.arange(120) // 3)}, "repeats.*cluster"),
        ({"learner": "forrest"}, "did you mean 'forest'"),
        ({"learner": LinearRegression()}, "must be a classifier"),
        ({"learner": LogisticRegression}, "must be a classifier"),
        ({"learner": Spy(fails=range(10**6))}, "100 of the 100 candidates failed.*no luck"),
        ({"test_size": 1}, "test_size"),
        ({"test_size": 0.001}, "test_size"),
        ({"seed": -1}, "seed"),
        ({"epsilon": 2}, "epsilon"),
        *(({"metric": name}, "not for predicted classes") for name in ("loss", "mae", "brier")),
        ({"metric": "f1", "cluster": np.arange(120) // 2}, "no bound with cluster"),
        ({"metric": "auc", "y": np.arange(120) % 3}, "positive"),
    ],
)
def test_bad_input_to_the_library(arguments, message):
    with pytest.raises(InputError, match=message):
        fit(**{"X": X, "y": Y, "jobs": 1} | arguments)


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def test_the_saved_model_gives_the_certified_errors_without_vcbound(monkeypatch):
    (row,) = vcbound(f"{FIT} --learner logistic").rows
    test_rows = split_rows_of_drawn(row)
    program = (
        "import sys; sys.modules['vcbound_cli'] = None; import pandas, skops.io\n"
        "model = skops.io.load('model.skops', trusted=['numpy.dtype'])\n"
        f"rows = pandas.read_csv('train.csv').iloc[{test_rows.tolist()}]\n"
        "print(type(model).__name__, (model.predict(rows) != rows.y).sum())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["Pipeline", row["errors"]]
    assert (row["method"], row["learner"], row["N"]) == ("shortlist", "logistic", "60")

    new = TABLE[TABLE.stage != "3+"].iloc[:, ::-1].assign(prediction="old", site=None)
    new.to_csv("new.csv", index=False)
    predicted = vcbound("predict --model model.skops --data new.csv").rows
    model = skops.io.load("model.skops", trusted=["numpy.dtype"])
    assert [row["prediction"] for row in predicted] == model.predict(new).tolist()
    assert list(predicted[0]) == [*new.columns[:-1], "input_prediction", "prediction"]
    assert [row["stage"] for row in predicted] == new.stage.tolist()

    with monkeypatch.context() as patch:
        patch.setenv("NO_COLOR", "1")
        patch.setattr("io.TextIOWrapper", Terminal)
        shown = vcbound("predict --model model.skops --data new.csv")
    assert shown.out.splitlines()[0].split() == [*new.columns[:4], "prediction"]
    assert "for all, give -o" in shown.err

    for lost in ("dose", "smokes"):
        new.drop(columns=lost).to_csv("new.csv", index=False)
        assert vcbound("predict --model model.skops --data new.csv").is_refusal(
            "column", repr(lost)
        )
    new.assign(dose="high").to_csv("new.csv", index=False)
    assert vcbound("predict --model model.skops --data new.csv").is_refusal("row 2", "'high'")


def split_rows_of_drawn(row):
    """The test rows of the one split on whose other rows the saved model's imputer was fitted."""
    model = skops.io.load("model.skops", trusted=["numpy.dtype"])
    mean = model[0].named_transformers_["numbers"][0].statistics_[0]
    splits = (split_rows(int(row["seed"]), split, np.arange(120), 60) for split in range(100))
    (test,) = [test for rows, test in splits if abs(TABLE.dose[rows].mean() - mean) < 1e-12]
    return test


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_built_in_learner_can_be_saved_and_opened_without_consent(learner):
    features = TABLE.drop(columns="y")
    with threadpool_limits(1):
        model = built_in(learner, np.array([False, True, True, False])).fit(features, TABLE.y)
    loaded = load_model(dump_model(model), "saved", unpickle=False)
    assert loaded.predict(features).tolist() == model.predict(features).tolist()


def test_people_see_what_was_observed_but_not_the_drawn_models_own_error():
    text = " ".join(vcbound(f"{QUICK} --format table").out.split())
    assert "test error" not in text
    constant = f"commonest label, '0', gets {Y.mean():.3g}"
    assert re.search(f"Observed, and not guaranteed: .* 100 splits .*{constant}; one split", text)
    assert re.search(r"give --seed \d+", text)


def test_a_bound_that_a_constant_rule_beats_says_so():
    pd.DataFrame({"a": X[:, 1], "y": Y}).to_csv("numbers.csv", index=False)
    proven = beta.ppf(0.95, Y.sum() + 1, 120 - Y.sum())
    assert re.search(f"no better.*'0'.*{proven:.3g}", vcbound(f"{QUICK} --seed 1").err)


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"id": np.arange(120) * 7}, "", ["'id'", "--ignore id"]),
        ({"n0": np.arange(120)[::-1]}, "", ["'n0'", "--ignore n0"]),
        ({"notes": [f"seen on day {i}" for i in range(120)]}, "", ["free text", "--ignore notes"]),
        ({"patient": np.arange(120) // 3}, "", ["'patient'", "--cluster patient"]),
        ({"dose": ["1.5 mg", *X[1:, 0]]}, "", ["row 2", "'1.5 mg'"]),
        ({"y": "sick"}, "", ["only the label 'sick'"]),
        ({}, "--learner tree --model bayes.skops", ["--learner", "conflicts"]),
        ({}, "-o model.skops --format csv", ["--save", "of its own"]),
        ({}, "--metric accuracy --fail-above 0.1", ["--fail-above"]),
        ({}, "--columns nothing", ["--columns"]),
    ],
)
def test_bad_input_is_refused_before_any_fitting(change, options, words, monkeypatch):
    monkeypatch.setattr("vcbound_cli.jobs.fit.fit_model", None)
    Path("model.skops").write_text("old")
    TABLE.assign(**change).to_csv("train.csv", index=False)
    assert vcbound(f"{FIT} {options}").is_refusal(*words)
    assert Path("model.skops").read_text() == "old"


def test_a_model_that_cannot_be_saved_is_refused_before_any_fitting(monkeypatch):
    monkeypatch.setattr("vcbound_cli.jobs.fit.fit_model", None)
    assert "cannot write" in vcbound(FIT.replace("model.skops", "absent/model.skops")).err
    assert vcbound(FIT.replace("model.skops", "train.csv")).is_refusal("would replace")
    unsavable = make_pipeline(FunctionTransformer(lambda rows: rows), GaussianNB())
    monkeypatch.setattr("vcbound_cli.cli.fit.open_model", lambda *_: unsavable)
    assert vcbound(QUICK).is_refusal("cannot be saved", "lambda")


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("vcbound_cli.models.features.MAX_ROWS", 119)
    assert vcbound(FIT).is_refusal("at most 119 rows", "holdout")


def test_a_run_that_does_not_succeed_leaves_the_old_model(monkeypatch):
    Path("model.skops").write_text("old")
    assert vcbound(f"{QUICK} --fail-above 0.01").status == 3
    assert isinstance(skops.io.load("model.skops.rejected"), GaussianNB)

    monkeypatch.setattr(GaussianNB, "fit", interrupt)
    assert vcbound(QUICK).status == 130
    assert Path("model.skops").read_text() == "old"
    assert not list(Path().glob(".vcbound*"))


def test_the_auc_of_a_class_that_some_training_sets_lack():
    y = np.where(np.arange(120) == 0, 2, Y)
    with pytest.warns(UserWarning) as notes:
        fit(X, y, learner=GaussianNB(), metric=["error", "auc"], positive=2, seed=1, jobs=1)
    said = " ".join(str(note.message) for note in notes)
    # The one example of the class is a test row in one half of each shuffle.
    assert "50 of the 100 candidates failed" in said
    assert "no example of the positive class" in said
    assert "has no effect" not in said
