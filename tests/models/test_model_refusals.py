"""A model that is not known to lie in a class is refused, with the reason."""

import numpy as np
import pytest

from vcbound_cli.errors import InputError
from vcbound_cli.jobs.fitted import count_errors
from vcbound_cli.models.inspection import inspect_model

pytest.importorskip("sklearn")
pytest.importorskip("xgboost")
pytest.importorskip("lightgbm")

import lightgbm
import xgboost
from lightgbm import LGBMClassifier
from scipy.sparse import csr_matrix
from sklearn import ensemble, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import GaussianRandomProjection
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(8, size=(120, 3)).astype(float)
TWO, THREE = RANDOM.integers(2, size=120), RANDOM.integers(3, size=120)
SEVERAL = RANDOM.integers(2, size=(120, 2))
SMALL = {"n_estimators": 2, "n_jobs": 1}
QUIET = {**SMALL, "verbose": -1}


def assert_refused(model, reason):
    with pytest.raises(InputError, match=f"^no training bound for this .*{reason}") as refusal:
        inspect_model(model)
    assert "vcbound fit" in str(refusal.value)
    assert "vcbound holdout -N" in str(refusal.value)


def before_a_linear_model(step):
    return make_pipeline(step, LogisticRegression())


@pytest.mark.parametrize(
    ("model", "y", "reason"),
    [
        (KNeighborsClassifier(1), TWO, "knows only"),
        (DecisionTreeRegressor(), TWO, "knows only classifiers"),
        (xgboost.XGBRegressor(**SMALL), TWO, "knows only classifiers"),
        (GridSearchCV(RidgeClassifier(), {"alpha": [1]}, cv=2), TWO, "a search"),
        (make_pipeline(GridSearchCV(RidgeClassifier(), {"alpha": [1]}, cv=2)), TWO, "a search"),
        (SVC(), TWO, "kernel"),
        (SVC(kernel="linear"), THREE, "one class against another"),
        (OneVsOneClassifier(RidgeClassifier()), THREE, "one class against another"),
        (OneVsRestClassifier(SVC()), THREE, "kernel"),
        (OneVsRestClassifier(DecisionTreeClassifier()), THREE, "not a linear classifier"),
        (MLPClassifier((2,), activation="tanh", max_iter=1), TWO, "activation"),
        (DecisionTreeClassifier(), SEVERAL, "several labels"),
        (ensemble.RandomForestClassifier(2), SEVERAL, "several labels"),
        (RidgeClassifier(), SEVERAL, "several labels"),
        (OneVsRestClassifier(RidgeClassifier()), SEVERAL, "several labels"),
        (MLPClassifier((2,), max_iter=1), SEVERAL, "several labels"),
        (XGBClassifier(**SMALL), SEVERAL, "several labels"),
        (ensemble.BaggingClassifier(KNeighborsClassifier(1), 2), TWO, "not a decision tree"),
        (
            ensemble.AdaBoostClassifier(LogisticRegression(), n_estimators=2),
            TWO,
            "not a decision tree",
        ),
        (
            ensemble.GradientBoostingClassifier(n_estimators=1, init=KNeighborsClassifier(1)),
            TWO,
            "starting score",
        ),
        (
            ensemble.GradientBoostingClassifier(
                n_estimators=1, init=DummyClassifier(strategy="stratified")
            ),
            TWO,
            "starting score",
        ),
        (
            ensemble.HistGradientBoostingClassifier(max_iter=1, categorical_features=[0]),
            TWO,
            "categorical",
        ),
        (
            XGBClassifier(**SMALL, feature_types=["c", "q", "q"], enable_categorical=True),
            TWO,
            "categorical",
        ),
        (XGBClassifier(**SMALL, booster="gblinear"), TWO, "not made of trees"),
        (XGBClassifier(**SMALL, objective="count:poisson"), TWO, "objective"),
        (LGBMClassifier(**QUIET, linear_tree=True), TWO, "linear models in its leaves"),
        (LGBMClassifier(**QUIET, pred_early_stop=True), TWO, "pred_early_stop"),
        (LGBMClassifier(**QUIET, objective="multiclass", num_class=3), TWO, "num_class"),
        (
            LGBMClassifier(**QUIET, objective=lambda y, score: (score - y, score * 0 + 1)),
            TWO,
            "objective",
        ),
        (make_pipeline(PCA(2), DecisionTreeClassifier()), TWO, "PCA combines features"),
        (make_pipeline(PCA(2), make_pipeline(XGBClassifier(**SMALL))), TWO, "PCA combines"),
        (before_a_linear_model(preprocessing.MinMaxScaler(clip=True)), TWO, "clips"),
        (before_a_linear_model(preprocessing.StandardScaler(copy=False)), TWO, "overwritten"),
        (before_a_linear_model(preprocessing.Normalizer()), TWO, "Normalizer does more"),
        (before_a_linear_model(preprocessing.OneHotEncoder()), TWO, "OneHotEncoder does more"),
        (before_a_linear_model(preprocessing.TargetEncoder()), TWO, "TargetEncoder does more"),
        (before_a_linear_model(preprocessing.FunctionTransformer(np.sin)), TWO, "does more"),
        (before_a_linear_model(make_pipeline(SimpleImputer())), TWO, "SimpleImputer does more"),
        (
            before_a_linear_model(
                make_column_transformer((PCA(1), [0]), remainder=SimpleImputer())
            ),
            TWO,
            "SimpleImputer does more",
        ),
        (
            make_pipeline(preprocessing.RobustScaler(), XGBClassifier(**SMALL, missing=0)),
            TWO,
            "mark for a missing value",
        ),
        (
            make_pipeline(
                preprocessing.RobustScaler(), LGBMClassifier(**QUIET, zero_as_missing=True)
            ),
            TWO,
            "mark for a missing value",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_model_outside_every_class(model, y, reason):
    assert_refused(model.fit(X.copy(), y), reason)


@pytest.mark.parametrize(
    "steps",
    [
        [GaussianRandomProjection(300), TruncatedSVD(100), preprocessing.StandardScaler()],
        [GaussianRandomProjection(300), PCA(2)],
        [make_column_transformer((make_pipeline(GaussianRandomProjection(9), PCA(1)), [0, 1]))],
        [make_column_transformer((PCA(), [0, 1]), (preprocessing.StandardScaler(), [0, 1]))],
    ],
)
def test_a_pipeline_that_widens_its_features(steps):
    assert_refused(make_pipeline(*steps, RidgeClassifier()).fit(X, TWO), "widens its 3 features")


def categorical_stump():
    return DecisionTreeClassifier(max_depth=1, categorical_features=[0])


@pytest.mark.skipif(
    "categorical_features" not in DecisionTreeClassifier().get_params(),
    reason="trees have categorical features from scikit-learn 1.10",
)
@pytest.mark.parametrize(
    "make",
    [
        categorical_stump,
        lambda: ensemble.RandomForestClassifier(2, max_depth=1, categorical_features=[0]),
        lambda: ensemble.ExtraTreesClassifier(1, max_depth=1, categorical_features=[0]),
        lambda: ensemble.BaggingClassifier(categorical_stump(), 2),
        lambda: ensemble.AdaBoostClassifier(categorical_stump(), n_estimators=2),
    ],
)
def test_categories_in_a_tree(make, monkeypatch):
    model = make().fit(RANDOM.integers(250, size=(500, 1)), np.arange(500) % 2)
    assert_refused(model, "categorical")
    # Its predictions give it away even if the option is not known.
    monkeypatch.setattr("vcbound_cli.models.from_sklearn._require_numeric_splits", lambda _: None)
    assert_refused(model, "depend on more than its splits' thresholds")


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=2),
        ensemble.HistGradientBoostingClassifier(max_iter=2),
        LGBMClassifier(**QUIET),
        RidgeClassifier(),
        MLPClassifier((2,), max_iter=1),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_future_library_whose_model_remembers_its_examples(model, monkeypatch):
    """Only the examples show this: on any other row, the model behaves."""
    examples, predict = RANDOM.normal(size=(120, 3)), type(model).predict
    memory = dict(zip(map(tuple, examples), TWO, strict=True))

    def remembering(self, rows):
        pairs = zip(rows, predict(self, rows), strict=True)
        return np.array([memory.get(tuple(row), label) for row, label in pairs])

    model.fit(examples, TWO)
    monkeypatch.setattr(type(model), "predict", remembering)
    with pytest.raises(InputError, match=r"no training bound.*its predictions"):
        count_errors(inspect_model(model), examples, TWO)


def test_a_future_library_whose_scaler_bends_the_features(monkeypatch):
    model = before_a_linear_model(preprocessing.RobustScaler()).fit(X, TWO)
    monkeypatch.setattr(preprocessing.RobustScaler, "transform", lambda self, rows: np.tanh(rows))
    assert_refused(model, "RobustScaler does more")


def test_categories_in_lightgbm():
    y = X[:, 0] % 2
    model = LGBMClassifier(**QUIET, min_child_samples=1, min_data_per_group=1, cat_smooth=0)
    model.fit(X, y, categorical_feature=[0])
    assert_refused(model, "categorical")
    assert_refused(model.booster_, "categorical")


def test_ordered_categories_whose_codes_a_file_of_numbers_would_not_have():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"size": pandas.Categorical(X[:, 0] * 10, ordered=True)})
    assert_refused(LGBMClassifier(**QUIET).fit(frame, TWO), "categorical")


def test_boosters_for_regression():
    assert_refused(xgboost.train({}, xgboost.DMatrix(X, TWO), 1), "reg:squarederror")
    assert_refused(lightgbm.train({"verbose": -1}, lightgbm.Dataset(X, TWO), 1), "regression")


def test_a_step_that_may_hand_trees_a_sparse_matrix():
    step = make_column_transformer(("passthrough", [0, 1]), sparse_threshold=1)
    assert_refused(make_pipeline(step, XGBClassifier(**SMALL)).fit(csr_matrix(X), TWO), "sparse")


def test_a_subclass_even_of_the_same_name():
    subclass = type("DecisionTreeClassifier", (DecisionTreeClassifier,), {"__module__": "mine"})
    assert_refused(subclass().fit(X, TWO), "no subclass")
    assert_refused(ensemble.BaggingClassifier(subclass(), 2).fit(X, TWO), "not a decision tree")


def test_a_replaced_method():
    model = RidgeClassifier().fit(X, TWO)
    model.predict = lambda X: TWO
    assert_refused(model, "predict method has been replaced")


@pytest.mark.parametrize("value", [None, "model.json", {"weights": [1]}, RidgeClassifier])
def test_something_that_is_no_model(value):
    assert_refused(value, "knows only")


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        ensemble.GradientBoostingClassifier(),
        LogisticRegression(),
        before_a_linear_model(PCA()),
        XGBClassifier(),
        LGBMClassifier(),
        xgboost.Booster(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_that_is_not_fitted(model):
    with pytest.raises(InputError, match="not fitted"):
        inspect_model(model)
