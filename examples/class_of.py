"""Bound the true error rate of fitted scikit-learn models, from their training examples alone.

Usage: python examples/class_of.py fits five models to the Wisconsin data. It needs scikit-learn.
"""

from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import vcbound_cli


def compression_command(svm, X, y):
    """The command for a two-class SVC whose kernel, gamma and C were fixed beforehand.

    The bound holds only if the support vectors alone determine the rule.
    """
    if type(svm) is not SVC or len(svm.classes_) != 2:
        raise ValueError("this is not an SVC for two classes; use vcbound holdout")
    if (svm.gamma == "scale" and svm.kernel != "linear") or svm.class_weight == "balanced":
        raise ValueError("gamma or the class weights come from all the data; use vcbound holdout")
    weights = svm.dual_coef_[0]
    limits = svm.C * svm.class_weight_[(weights > 0).astype(int)]
    if np.allclose(np.abs(weights), limits, atol=0):  # No support vector lies on the margin.
        raise ValueError("examples outside the support set the intercept; use vcbound holdout")
    errors = np.delete(svm.predict(X) != y, svm.support_).sum()
    return f"vcbound compression -N {len(y)} --size {len(svm.support_)} --errors {errors}"


if __name__ == "__main__":
    table = np.loadtxt(Path(__file__).with_name("wdbc.csv"), str, delimiter=",", skiprows=1)
    X, y = np.log1p(table[:, :-1].astype(float)), table[:, -1]  # A transform that fits nothing.
    for model in (
        DecisionTreeClassifier(max_depth=3, random_state=0),
        LogisticRegression(C=100, max_iter=10_000),
        RandomForestClassifier(10, max_depth=3, random_state=0),
        MLPClassifier((8,), learning_rate_init=0.01, max_iter=5000, random_state=0),
    ):
        model.fit(X, y)
        print(vcbound_cli.model_class(model), vcbound_cli.certify(model, X, y, epsilon=0.05).bound)
    print(compression_command(SVC(C=100, gamma=0.1, tol=1e-8).fit(X, y), X, y))
