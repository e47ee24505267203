"""Counting a model's errors: matching the columns and the labels to the model's own."""

import numpy as np
import pytest
from scipy import sparse

from vcbound_cli.errors import InputError
from vcbound_cli.jobs.fitted import count_errors
from vcbound_cli.models.features import feature_columns
from vcbound_cli.models.inspection import inspect_model

pytest.importorskip("sklearn")
pytest.importorskip("xgboost")
pytest.importorskip("lightgbm")
pytest.importorskip("pandas")

import pandas
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

# The first feature decides the label, except in three rows that no threshold can get right.
NAMES = ["blood pressure", "age"]
X = np.column_stack([np.repeat([1.0, 2.0], 30), np.full(60, 5.0)])
Y = np.repeat([1, 0, 1], [3, 27, 30])
FRAME = pandas.DataFrame(X, columns=NAMES)
MODELS = {
    "tree": lambda X: DecisionTreeClassifier().fit(X, Y),
    "linear": lambda X: LogisticRegression(C=100).fit(X, Y),
    "xgboost": lambda X: XGBClassifier(n_estimators=3).fit(X, Y),
    "xgboost booster": lambda X: MODELS["xgboost"](X).get_booster(),
    "lightgbm": lambda X: LGBMClassifier(n_estimators=9, verbose=-1).fit(X, Y),
    "lightgbm booster": lambda X: MODELS["lightgbm"](X).booster_,
}
every_model = pytest.mark.parametrize("kind", MODELS)


def tree_with_labels(first, second):
    return inspect_model(DecisionTreeClassifier().fit(X, np.where(Y, second, first)))


@every_model
def test_every_form_of_table(kind, capfd):
    fitted = inspect_model(MODELS[kind](X))
    assert fitted.structure.feature_names is None
    tables = [X, X.tolist(), FRAME, pandas.DataFrame(X), sparse.csc_matrix(X), sparse.coo_array(X)]
    assert [count_errors(fitted, table, Y) for table in tables] == [(60, 3)] * len(tables)
    assert count_errors(fitted, X, Y.astype(str)) == (60, 3)
    assert count_errors(fitted, X[:1], Y[:1]) == (1, 1)
    assert capfd.readouterr() == ("", "")


@every_model
def test_named_columns_are_found_in_any_order(kind):
    fitted = inspect_model(MODELS[kind](FRAME))
    assert count_errors(fitted, X, Y) == (60, 3)
    assert count_errors(fitted, FRAME[NAMES[::-1]].assign(id="x"), Y) == (60, 3)
    columns = ["id", "age", "blood pressure"]
    assert feature_columns(fitted.structure.feature_names, columns) == [2, 1]


def test_a_column_transformer_that_picks_by_name_takes_the_columns_of_a_file():
    step = make_column_transformer((StandardScaler(), NAMES[:1]))
    fitted = inspect_model(make_pipeline(step, LogisticRegression()).fit(FRAME, Y))
    assert count_errors(fitted, X, Y) == (60, 3)


@every_model
def test_data_made_for_other_columns(kind, capfd):
    named, unnamed = inspect_model(MODELS[kind](FRAME)), inspect_model(MODELS[kind](X))
    with pytest.raises(InputError, match="feature 'age'; did you mean 'ages'"):
        count_errors(named, FRAME.rename(columns={"age": "ages"}), Y)
    with pytest.raises(InputError, match="2 columns for the feature 'age'"):
        count_errors(named, FRAME[[*NAMES, "age"]], Y)
    for table in (X[:, :1], FRAME.assign(id=1), sparse.csr_matrix(X[:, :1])):
        with pytest.raises(InputError, match="takes 2 features"):
            count_errors(unnamed, table, Y)
    with pytest.raises(InputError, match="cannot predict on these data"):
        count_errors(unnamed, np.full((60, 2), "text"), Y)
    assert capfd.readouterr() == ("", "")


def test_missing_values_go_to_the_model():
    holes = np.where(X == 1, np.nan, X)
    assert count_errors(inspect_model(MODELS["xgboost booster"](holes)), holes, Y) == (60, 3)
    with pytest.raises(InputError, match="takes no missing values"):
        count_errors(inspect_model(MODELS["linear"](X)), holes, Y)


@pytest.mark.parametrize(
    ("table", "labels", "message"),
    [
        (X, Y[1:], "60 rows of features but 59 labels"),
        (X[:0], [], "at least one example"),
        (X, np.column_stack([Y, Y]), "one label for each"),
        (X[:, 0], Y, "must be a table"),
        (X, [*Y[:-1], None], "example 60 has no label"),
        (X, [np.nan, *Y[1:]], "example 1 has no label"),
        (X, ["", *map(str, Y[1:])], "example 1 has no label"),
        (X, Y + 1, "'2': is not one of the model's"),
    ],
)
def test_examples_that_cannot_be_scored(table, labels, message):
    with pytest.raises(InputError, match=message):
        count_errors(inspect_model(MODELS["tree"](X)), table, labels)


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ((0, 1), ("0.0", "1.0")),
        ((0, 1), (False, True)),
        ((-1.0, 1.0), ("-1", "+1")),
        ((False, True), ("FALSE", "TRUE")),
        (("yes", "no"), (" Yes", "NO")),
        (("a", "A"), ("a", "A")),
        (("NA", "EU"), ("NA", "EU")),
        (("1", "01"), ("1", "01")),
    ],
)
def test_labels_are_matched_by_their_spelling(trained, given):
    fitted = tree_with_labels(*trained)
    assert count_errors(fitted, X, np.where(Y, given[1], given[0])) == (60, 3)
    assert count_errors(fitted, X, np.where(Y, given[0], given[1])) == (60, 57)


def test_labels_as_a_series_or_a_single_column():
    fitted, labels = tree_with_labels("b", "m"), pandas.Series(np.where(Y, "m", "b"))
    forms = [labels, labels.astype("category"), labels.to_frame(), list(labels)]
    assert [count_errors(fitted, X, form) for form in forms] == [(60, 3)] * 4


def test_a_spelling_that_could_mean_two_labels():
    with pytest.raises(InputError, match="'AB': is not one of the model's"):
        count_errors(tree_with_labels("ab", "Ab"), X, np.where(Y, "AB", "ab"))


@pytest.mark.parametrize("kind", ["xgboost", "xgboost booster", "lightgbm booster"])
@pytest.mark.parametrize("labels", [("benign", "malignant"), ("1", "2"), ("-1", "1")])
def test_the_labels_of_a_booster_are_never_guessed(kind, labels):
    with pytest.raises(InputError, match="only as 0 to 1"):
        count_errors(inspect_model(MODELS[kind](X)), X, np.where(Y, labels[1], labels[0]))


def test_a_further_class_is_an_error_once_the_class_allows_for_it():
    fitted = inspect_model(MODELS["tree"](X), n_classes=3)
    assert count_errors(fitted, X, [*Y[:-2], 7, 7]) == (60, 5)
    with pytest.raises(InputError, match="raise n_classes"):
        count_errors(fitted, X, [*Y[:-2], 7, 8])
