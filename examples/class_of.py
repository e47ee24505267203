"""Turn a fitted scikit-learn estimator into the arguments that vcbound needs for it.

Usage: python examples/class_of.py fits some models to the Wisconsin data, and prints a command for
each. It needs scikit-learn. The features must be raw, with no missing values, and `classes` must
count every label that could occur, whether or not the training set has it.
"""

from pathlib import Path

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

FORESTS = (RandomForestClassifier, ExtraTreesClassifier, GradientBoostingClassifier)
LINEAR = (LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier, LinearSVC)


def class_of(model, classes=None, sparse=False):
    """The text for --class. Decide on `sparse` before fitting: it counts the features in use."""
    p, c = model.n_features_in_, classes or len(model.classes_)
    labels = f",classes={c}" if c > 2 else ""
    if isinstance(model, DecisionTreeClassifier):
        return f"tree:splits={max(model.get_n_leaves() - 1, 1)},features={p}{labels}"
    if isinstance(model, FORESTS):
        if getattr(model, "init", None) not in (None, "zero"):
            raise TypeError("boosting that starts from another model is more than a forest")
        trees = np.ravel(model.estimators_)
        splits = max(sum(tree.get_n_leaves() - 1 for tree in trees), 1)
        return f"forest:trees={len(trees)},splits={splits},features={p}{labels}"
    if isinstance(model, LINEAR):
        used = f",nonzero={np.count_nonzero(np.any(model.coef_, axis=0))}" if sparse else ""
        return f"linear:features={p}{used}{labels}"
    if isinstance(model, MLPClassifier) and model.activation == "relu":
        hidden = [weights.shape[1] for weights in model.coefs_[:-1]]
        return "relu:" + "-".join(map(str, [p, *hidden, c if c > 2 else 1]))
    raise TypeError(f"no --class for {type(model).__name__}; score it with vcbound holdout")


def command(model, X, y):
    wrong = model.predict(X) != y
    if isinstance(model, SVC):  # With a kernel, gamma and C that were fixed in advance.
        others = np.delete(wrong, model.support_).sum()
        return f"vcbound compression -N {len(y)} --size {len(model.support_)} --errors {others}"
    return f"vcbound inductive -N {len(y)} --errors {wrong.sum()} --class {class_of(model)}"


if __name__ == "__main__":
    table = np.loadtxt(Path(__file__).with_name("wdbc.csv"), str, delimiter=",", skiprows=1)
    X, y = np.log1p(table[:, :-1].astype(float)), table[:, -1]  # A transform that fits nothing.
    for model in (
        DecisionTreeClassifier(max_depth=3, random_state=0),
        LogisticRegression(C=100, max_iter=10_000),
        RandomForestClassifier(10, max_depth=3, random_state=0),
        SVC(C=100, gamma=0.1),
        MLPClassifier((8,), learning_rate_init=0.01, max_iter=5000, random_state=0),
    ):
        print(command(model.fit(X, y), X, y))
