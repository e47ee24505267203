"""Every supported kind of model gets a class that really contains it."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from conftest import vcbound

import vcbound_cli
from vcbound_cli.errors import FieldError
from vcbound_cli.jobs.fitted import count_errors
from vcbound_cli.models.inspection import inspect_model

pytest.importorskip("sklearn")
pytest.importorskip("xgboost")
pytest.importorskip("lightgbm")

import lightgbm
import xgboost
from sklearn import compose, decomposition, ensemble, linear_model, preprocessing, svm, tree
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On tiny data, threads only wait for each other."""
    with threadpool_limits(1):
        yield


def noise(N, features, classes=2, seed=0):
    """Labels that are independent of the features, so every rule has a risk of at least 1/2."""
    random = np.random.default_rng(seed)
    return random.normal(size=(N, features)), random.integers(classes, size=N)


def xgb(**settings):
    return xgboost.XGBClassifier(**{"n_estimators": 4, "n_jobs": 1, **settings})


def lgbm(**settings):
    defaults = {"n_estimators": 4, "min_child_samples": 1, "n_jobs": 1, "verbose": -1}
    return lightgbm.LGBMClassifier(**{**defaults, **settings})


OVERFITTERS = {
    "tree": tree.DecisionTreeClassifier(max_leaf_nodes=12),
    "extra tree": tree.ExtraTreeClassifier(),
    "forest": ensemble.RandomForestClassifier(5),
    "extra trees": ensemble.ExtraTreesClassifier(5),
    "bagging": ensemble.BaggingClassifier(n_estimators=5, max_features=0.5),
    "adaboost": ensemble.AdaBoostClassifier(
        tree.DecisionTreeClassifier(max_depth=3), n_estimators=5
    ),
    "gradient": ensemble.GradientBoostingClassifier(n_estimators=4, learning_rate=1),
    "histogram": ensemble.HistGradientBoostingClassifier(max_iter=4, learning_rate=1, max_bins=16),
    "logistic": linear_model.LogisticRegression(C=100),
    "logistic cv": linear_model.LogisticRegressionCV(Cs=[100], cv=2),
    "ridge": linear_model.RidgeClassifier(),
    "ridge cv": linear_model.RidgeClassifierCV(),
    "perceptron": linear_model.Perceptron(),
    "sgd": linear_model.SGDClassifier(),
    "discriminant": LinearDiscriminantAnalysis(),
    "linear svm": svm.LinearSVC(),
    "one against rest": OneVsRestClassifier(svm.SVC(kernel="linear")),
    "network": MLPClassifier((4,), solver="lbfgs", max_iter=40),
    "xgboost": xgb(),
    "xgboost, pruned": xgb(tree_method="exact", gamma=2),
    "dart": xgb(booster="dart", rate_drop=0.3),
    "xgboost vector leaves": xgb(multi_strategy="multi_output_tree"),
    "xgboost forest": xgboost.XGBRFClassifier(n_estimators=4, n_jobs=1),
    "lightgbm": lgbm(learning_rate=1),
    "lightgbm dart": lgbm(boosting_type="dart", learning_rate=1),
    "lightgbm forest": lgbm(boosting_type="rf", subsample=0.8, subsample_freq=1),
    "selection": make_pipeline(SelectKBest(k=20), linear_model.LogisticRegression()),
    "scaled tree": make_pipeline(preprocessing.RobustScaler(), tree.DecisionTreeClassifier()),
    "projection": make_pipeline(LinearDiscriminantAnalysis(), linear_model.LogisticRegression()),
}
if hasattr(linear_model, "PassiveAggressiveClassifier"):  # Deprecated in scikit-learn 1.8.
    OVERFITTERS["passive"] = make_pipeline(
        preprocessing.MaxAbsScaler(), linear_model.PassiveAggressiveClassifier()
    )


def conditions(fitted):
    return " ".join(condition.text for condition in fitted.conditions)


def tightest_bound(model, X, y):
    fitted = inspect_model(model)
    N, errors = count_errors(fitted, X, y)
    assert (N, errors) == (len(y), np.sum(model.predict(X) != y))
    assert errors / N < 0.4, "the model should overfit"
    results = vcbound_cli.compare(N=N, errors=errors, rule_class=fitted.rule_class)
    return min(result.bound for result in results if result.bound is not None)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", OVERFITTERS)
def test_no_bound_on_noise_is_below_the_true_risk(kind, classes):
    X, y = noise(100, 60, classes)
    model = clone(OVERFITTERS[kind])
    model.set_params(**{name: 0 for name in model.get_params() if name.endswith("random_state")})
    assert tightest_bound(model.fit(X, y), X, y) >= 1 - 1 / classes


@pytest.mark.parametrize("model", [svm.SVC(kernel="linear"), svm.NuSVC(kernel="linear")])
def test_a_linear_kernel_with_two_classes(model):
    X, y = noise(100, 60)
    assert tightest_bound(model.fit(X, y), X, y) >= 0.5


def test_coefficients_may_be_sparse_and_are_never_counted():
    X, y = noise(100, 60)
    model = linear_model.SGDClassifier(penalty="l1", alpha=0.02, random_state=0).fit(X, y)
    assert np.count_nonzero(model.coef_) < 60
    assert inspect_model(model.sparsify()).rule_class == "linear:features=60"
    assert tightest_bound(model, X, y) >= 0.5


STUMPS = {
    "tree": tree.DecisionTreeClassifier(max_depth=1),
    "histogram": ensemble.HistGradientBoostingClassifier(
        max_iter=1, max_depth=1, min_samples_leaf=1, learning_rate=10
    ),
    "xgboost": xgb(n_estimators=1, max_depth=1, min_child_weight=0, reg_lambda=0, learning_rate=9),
    "lightgbm": lgbm(n_estimators=1, num_leaves=2, min_data_in_bin=1, learning_rate=9),
    "lightgbm, zero missing": lgbm(
        n_estimators=1, num_leaves=2, min_data_in_bin=1, learning_rate=9, zero_as_missing=True
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", STUMPS)
def test_the_labellings_of_one_split_with_missing_values(kind):
    """Fit every labelling of six points. One split can do no more than the class `tree` counts,
    but does more than thresholds on a single ordering of the feature."""
    X = np.array([[-2], [-1], [0], [1], [2], [np.nan]])
    labellings, features = set(), set()
    for y in itertools.product([0, 1], repeat=len(X)):
        if len(set(y)) == 2:
            fitted = inspect_model(STUMPS[kind].fit(X, np.array(y)))
            labellings.add(tuple(fitted.structure.predict(X)))
            features.add(fitted.rule_class.partition("features=")[2])

    def count(p):
        command = f"growth -N 6 --class tree:splits=1,features={p} --format csv"
        return int(vcbound(command).rows[0]["labellings"])

    (counted,) = features
    assert len(labellings) <= count(counted)
    # With zero and NaN as one value, there are in effect only five points.
    assert len(labellings) > (2 * 5 if "zero" in kind else count(1))


def test_a_tree_counts_its_splits_and_twice_its_features():
    X, y = noise(100, 5, classes=3)
    model = tree.DecisionTreeClassifier(max_leaf_nodes=8).fit(X, y)
    assert inspect_model(model).rule_class == "tree:splits=7,features=10,classes=3"


@pytest.mark.parametrize(
    ("model", "trees"),
    [
        (ensemble.RandomForestClassifier(4, max_depth=1), 4),
        (
            ensemble.BaggingClassifier(tree.DecisionTreeClassifier(max_depth=1), 4, max_features=2),
            4,
        ),
        (ensemble.AdaBoostClassifier(n_estimators=4), 4),
        (ensemble.GradientBoostingClassifier(n_estimators=4, max_depth=1, init="zero"), 12),
        (ensemble.HistGradientBoostingClassifier(max_iter=4, max_depth=1), 12),
        (xgb(max_depth=1), 12),
        (xgb(max_depth=1, num_parallel_tree=2), 24),
        (xgb(max_depth=1, booster="dart"), 12),
        (xgb(max_depth=1, multi_strategy="multi_output_tree"), 4),
        (lgbm(num_leaves=2), 12),
    ],
)
def test_every_tree_of_every_round_counts(model, trees):
    expected = f"forest:trees={trees},splits={trees},features=10,classes=3"
    assert inspect_model(model.fit(*noise(200, 5, classes=3))).rule_class == expected


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (tree.DecisionTreeClassifier(), "tree:splits=1,features=4"),
        (lgbm(), "forest:trees=1,splits=1,features=4"),
        (xgb(), "forest:trees=4,splits=1,features=4"),
    ],
)
def test_a_model_with_no_split_lies_in_the_class_with_one(model, expected):
    assert inspect_model(model.fit(np.ones((10, 2)), [0, 1] * 5)).rule_class == expected


def test_a_classifier_stops_at_its_best_round_and_a_booster_does_not():
    X, y = noise(100, 3)
    model = xgb(n_estimators=50, max_depth=1, early_stopping_rounds=3)
    model.fit(X, y, eval_set=[(X, 1 - y)], verbose=False)
    assert model.best_iteration == 0
    assert inspect_model(model).rule_class == "forest:trees=1,splits=1,features=6"
    booster = inspect_model(model.get_booster())
    assert booster.rule_class == "forest:trees=4,splits=4,features=6"
    all_rounds = model.predict(X, iteration_range=(0, 4))
    assert count_errors(booster, X, all_rounds) == (100, 0)

    model = lgbm(n_estimators=50, num_leaves=2)
    model.fit(X, y, eval_set=[(X, 1 - y)], callbacks=[lightgbm.early_stopping(3, verbose=False)])
    assert inspect_model(model).rule_class == "forest:trees=1,splits=1,features=6"


@pytest.mark.parametrize(
    ("objective", "classes"),
    [
        ("binary:logistic", 2),
        ("binary:logitraw", 2),
        ("binary:hinge", 2),
        ("reg:logistic", 2),
        ("multi:softmax", 3),
        ("multi:softprob", 3),
        ("multi:softprob", 2),
        ("binary", 2),
        ("cross_entropy", 2),
        ("multiclass", 3),
        ("multiclassova", 3),
    ],
)
def test_a_booster_predicts_its_most_probable_class(objective, classes):
    X = noise(90, 2)[0]
    y = X[:, 0].argsort().argsort() * classes // 90  # A threshold on one feature separates them.
    settings = {"objective": objective, "learning_rate": 1}
    if objective.startswith("multi"):
        settings["num_class"] = classes
    if ":" in objective:
        models = [xgboost.train(settings, xgboost.DMatrix(X, y), 3), xgb(**settings).fit(X, y)]
    else:
        settings["verbose"] = -1
        models = [lightgbm.train(settings, lightgbm.Dataset(X, y), 5)]
    assert [count_errors(inspect_model(model), X, y) for model in models] == [(90, 0)] * len(models)


@pytest.mark.parametrize(("make", "argument"), [(xgb, "base_margin"), (lgbm, "init_score")])
def test_a_starting_score_that_knows_the_labels_is_no_part_of_the_rule(make, argument):
    X, y = noise(400, 1)
    fitted = inspect_model(make(max_depth=1).fit(X, y, **{argument: 4.0 * y - 2}))
    assert count_errors(fitted, X, y)[1] > 150
    assert f"no {argument}" in conditions(fitted)


def test_a_mark_for_missing_values_is_used_by_the_classifier_and_forgotten_by_the_booster():
    X, y = np.repeat([[-1.0], [0.0], [1.0]], 20, axis=0), np.repeat([0, 1, 0], 20)
    model = xgb(n_estimators=1, max_depth=1, learning_rate=1, missing=0).fit(X, y)
    classifier, booster = inspect_model(model), inspect_model(model.get_booster())
    assert count_errors(classifier, X, y) == (60, 0)
    assert "reads 0 as a missing value" in conditions(classifier)
    assert count_errors(booster, X, y)[1] >= 20


def test_lightgbm_with_zero_as_missing_has_four_orderings_of_each_feature():
    model = lgbm(num_leaves=2, zero_as_missing=True).fit(*noise(100, 3))
    assert inspect_model(model).rule_class == "forest:trees=4,splits=4,features=12"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([SelectKBest(k=1), tree.DecisionTreeClassifier(max_depth=1)], "tree:splits=1,features=12"),
        (
            ["passthrough", preprocessing.MinMaxScaler(), xgb(n_estimators=1, max_depth=1)],
            "forest:trees=1,splits=1,features=12",
        ),
        ([decomposition.PCA(2), MLPClassifier((5, 3), max_iter=1)], "relu:6-5-3-1"),
        (
            [make_pipeline(SelectKBest(k=3), decomposition.PCA(2)), make_pipeline(svm.LinearSVC())],
            "linear:features=6",
        ),
        (
            [
                compose.make_column_transformer(
                    (preprocessing.StandardScaler(), [0]), ("passthrough", [1])
                ),
                linear_model.RidgeClassifier(),
            ],
            "linear:features=6",
        ),
    ],
)
def test_features_are_counted_where_they_enter_a_pipeline(steps, expected):
    X, y = noise(50, 6)
    pipeline = make_pipeline(*steps).fit(X, y)
    fitted = inspect_model(pipeline)
    assert fitted.rule_class == expected
    assert count_errors(fitted, X, y) == (50, np.sum(pipeline.predict(X) != y))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (tree.DecisionTreeClassifier(max_depth=1), "tree:splits=1,features=80,classes=5"),
        (linear_model.RidgeClassifier(), "linear:features=40,classes=5"),
        (MLPClassifier((7,), max_iter=1), "relu:40-7-5"),
    ],
)
def test_the_user_may_raise_the_features_and_the_classes(model, expected):
    fitted = inspect_model(model.fit(*noise(50, 3)), n_features=40, n_classes=5)
    assert (fitted.rule_class, fitted.structure.features) == (expected, 3)
    assert "selected from at most 40 features" in conditions(fitted)


@pytest.mark.parametrize("sizes", [{"n_features": 2}, {"n_classes": 2}, {"n_features": 3.5}])
def test_the_user_may_not_lower_them(sizes):
    model = linear_model.RidgeClassifier().fit(*noise(50, 3, classes=3))
    with pytest.raises(FieldError, match="at least the model's 3"):
        inspect_model(model, **sizes)


def test_the_conditions_name_what_no_model_can_show():
    text = conditions(inspect_model(MLPClassifier((2,), max_iter=1).fit(*noise(20, 3))))
    expected = ["widths", "selected, encoded or imputed", "resampled", "2 labels", "predict"]
    assert [words for words in expected if words not in text] == []


def test_no_library_is_imported_until_a_model_is_given():
    program = "import sys, vcbound_cli.models; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"sklearn", "xgboost", "lightgbm", "skops", "joblib", "pandas", "scipy"}.isdisjoint(
        loaded
    )
