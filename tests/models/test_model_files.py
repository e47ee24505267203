"""Saved models: each format, and files that are damaged or of another kind."""

import io
import json
import pickle
import sys
import zipfile

import numpy as np
import pytest

from vcbound_cli.errors import FieldError, InputError
from vcbound_cli.jobs.fitted import count_errors
from vcbound_cli.models.files import load_model
from vcbound_cli.models.inspection import inspect_model

pytest.importorskip("skops")
pytest.importorskip("xgboost")
pytest.importorskip("lightgbm")

import joblib
import skops.io
from lightgbm import LGBMClassifier
from sklearn import base, ensemble, feature_selection
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegressionCV, RidgeClassifier, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.random((100, 3)), RANDOM.integers(3, size=100)
TREE = DecisionTreeClassifier(max_depth=2).fit(X, Y)
XGB = XGBClassifier(n_estimators=2, max_depth=2, n_jobs=1).fit(X, Y)
LGBM = LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1).fit(X, Y)
JSON, UBJSON = (bytes(XGB.get_booster().save_raw(kind)) for kind in ("json", "ubj"))
TEXT = LGBM.booster_.model_to_string().encode()
SKOPS = skops.io.dumps(TREE)


def joblib_file(model, compress):
    file = io.BytesIO()
    joblib.dump(model, file, compress)
    return file.getvalue()


def assert_same_model(data, model, unpickle=False):
    loaded = inspect_model(load_model(data, "model", unpickle=unpickle))
    assert loaded.rule_class == inspect_model(model).rule_class
    assert count_errors(loaded, X, model.predict(X)) == (100, 0)


def edited_json(edit):
    document = json.loads(JSON)
    edit(document["learner"]["gradient_booster"]["model"])
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("data", "model"),
    [
        (b"\xef\xbb\xbf" + json.dumps(json.loads(JSON), indent=2).encode(), XGB),
        (UBJSON, XGB),
        (TEXT.replace(b"\n", b"\r\n"), LGBM),
        (TEXT.replace(b"[boosting:", b"[from_a_later_version: 1]\n[boosting:"), LGBM),
    ],
    ids=["json, reformatted", "ubjson", "text, Windows line ends", "text, unknown parameter"],
)
def test_boosters(data, model, capfd):
    assert_same_model(data, model)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(2, max_depth=2),
        ensemble.GradientBoostingClassifier(n_estimators=1),
        ensemble.HistGradientBoostingClassifier(max_iter=1),
        ensemble.AdaBoostClassifier(n_estimators=2),
        LogisticRegressionCV(Cs=1, cv=2),
        SGDClassifier(),
        MLPClassifier((2,), max_iter=1),
        MLPClassifier((2,), max_iter=1, solver="sgd"),
        make_pipeline(feature_selection.SelectKBest(k=2), RidgeClassifier()),
        make_pipeline(feature_selection.SelectKBest(feature_selection.chi2, k=2), base.clone(XGB)),
        make_pipeline(
            make_column_transformer((StandardScaler(), [0]), remainder="passthrough"),
            base.clone(LGBM),
        ),
    ],
    ids=lambda model: type(model).__name__,
)
def test_skops(model):
    assert_same_model(skops.io.dumps(model.fit(X, Y)), model)


def test_skops_builds_no_other_type_without_consent():
    data = skops.io.dumps(make_pipeline(FunctionTransformer(json.dumps), TREE))
    with pytest.raises(FieldError, match=r"m\.skops': holds a 'dumps'.*give unpickle"):
        load_model(data, "m.skops", unpickle=False)
    assert load_model(data, "m.skops", unpickle=True)[0].func is json.dumps


def test_a_compressed_skops_file_is_opened_unless_it_unpacks_to_too_much():
    data = skops.io.dumps(TREE, compression=zipfile.ZIP_DEFLATED)
    assert_same_model(data, TREE)
    archive = io.BytesIO(data)
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("zeros.npy", bytes(102 * 10**6))
    with pytest.raises(InputError, match=r"big: unpacks to 102,0.* at most 100,000,000"):
        load_model(archive.getvalue(), "big", unpickle=False)


def test_a_file_from_another_version_of_sklearn_gets_a_note(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(base, "__version__", "1.3.0")
        data = skops.io.dumps(TREE)
    notes = []
    load_model(data, "old.skops", unpickle=False, note=notes.append)
    assert "old.skops was saved by scikit-learn 1.3.0" in notes[0]


@pytest.mark.parametrize("save", [skops.io.dumps, pickle.dumps])
def test_a_file_that_is_too_old_to_open_is_refused_with_its_version(save, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(base, "__version__", "0.24.2")
        patch.setattr(base, "SinceRemoved", Unreadable, raising=False)
        model = RidgeClassifier(alpha=Unreadable())
        data = save(model)
    with pytest.raises(InputError, match=r"saved by scikit-learn 0\.24\.2"):
        load_model(data, "old", unpickle=True)


class Unreadable:
    __module__, __qualname__ = "sklearn.base", "SinceRemoved"


class MakesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_is_never_opened_without_consent(tmp_path):
    content = [TREE, MakesAFile(tmp_path / "opened")]
    files = [pickle.dumps(TREE, protocol) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    files += [joblib_file(content, way) for way in (0, 3, "gzip", "bz2", "xz", "lzma")]
    for data in files:
        with pytest.raises(FieldError, match="give unpickle if you trust it"):
            load_model(data, "model.json", unpickle=False)
    assert list(tmp_path.iterdir()) == []


def test_a_pickle_with_consent():
    assert_same_model(joblib_file(TREE, 3), TREE, unpickle=True)


def test_a_pickle_that_needs_a_missing_module():
    with pytest.raises(InputError, match="needs the module 'no_such_library'"):
        load_model(b"\x80\x02cno_such_library\nModel\n.", "model", unpickle=True)


DAMAGED = {
    "json, cut": JSON[:500],
    "json, a loop": edited_json(lambda model: model["trees"][0]["left_children"].__setitem__(1, 0)),
    "json, a wrong class": edited_json(lambda model: model["tree_info"].__setitem__(0, 7)),
    "ubjson, cut": UBJSON[: len(UBJSON) // 2],
    "text, cut between trees": TEXT[: TEXT.index(b"Tree=3")],
    "text, cut in the last line": TEXT[:-12],
    "text, a field lost": TEXT.replace(b"left_child", b"lost_child"),
    "text, a wrong feature": TEXT.replace(b"max_feature_idx=2", b"max_feature_idx=0"),
    "skops, cut": SKOPS[:-30],
    "skops, a changed byte": SKOPS[:200] + bytes([SKOPS[200] ^ 1]) + SKOPS[201:],
    "pickle, cut": pickle.dumps(TREE)[:10],
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_file_gives_one_message_and_no_crash(damage, capfd):
    with pytest.raises(InputError, match=r"^[^\n]*damaged[^\n]*$"):
        inspect_model(load_model(DAMAGED[damage], "saved", unpickle=True))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("field", "value"), [("left_child", 0), ("right_child", 99), ("feature", 3)]
)
def test_a_tree_with_a_wrong_index_is_never_run(field, value):
    model = DecisionTreeClassifier(max_depth=2).fit(X, Y)
    model.tree_.__getstate__()["nodes"][field][0] = value
    with pytest.raises(InputError, match="damaged"):
        inspect_model(load_model(skops.io.dumps(model), "model", unpickle=False))


@pytest.mark.parametrize(
    "selector", [DecisionTreeClassifier(max_depth=2), ensemble.RandomForestClassifier(2)]
)
@pytest.mark.parametrize(("field", "value"), [("left_child", 10**8), ("feature", 10**8)])
def test_a_damaged_tree_inside_a_selector_is_never_run(selector, field, value):
    model = make_pipeline(feature_selection.SelectFromModel(selector), RidgeClassifier()).fit(X, Y)
    inner = model[0].estimator_
    getattr(inner, "estimators_", [inner])[-1].tree_.__getstate__()["nodes"][field][0] = value
    with pytest.raises(InputError, match="saved: the model is damaged"):
        load_model(skops.io.dumps(model), "saved", unpickle=False)
    with pytest.raises(InputError, match="damaged"):
        inspect_model(model)


def test_a_forest_with_a_tree_for_more_features_than_it_takes():
    forest = ensemble.RandomForestClassifier(1).fit(X[:, :1], Y)
    forest.estimators_ = [DecisionTreeClassifier().fit(X, Y)]
    with pytest.raises(InputError, match="damaged"):
        inspect_model(forest)


def test_other_formats():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("config.json", "{}")
    dump = json.dumps(LGBM.booster_.dump_model()).encode()
    for data in (b"", b"x,label\n1,0\n", b"binf\0\0", b"\x89HDF\r\n", dump, archive.getvalue()):
        with pytest.raises(InputError, match=r"saved: is not .* use save_model"):
            load_model(data, "saved", unpickle=True)


@pytest.mark.parametrize(
    ("data", "module"),
    [(SKOPS, "skops.io"), (JSON, "xgboost"), (TEXT, "lightgbm")],
    ids=["skops", "xgboost", "lightgbm"],
)
def test_without_the_extra(data, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"pip install '\.\[models\]'"):
        load_model(data, "model", unpickle=False)
