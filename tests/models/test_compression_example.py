"""examples/class_of.py gives a compression bound only where the support determines the rule."""

import runpy

import numpy as np
import pytest
from conftest import ROOT

pytest.importorskip("sklearn")

from sklearn.svm import SVC

compression_command = runpy.run_path(str(ROOT / "examples" / "class_of.py"))["compression_command"]
X, Y = np.array([[-3.0], [-1.0], [1.0], [2.0], [4.0]]), np.array([0, 0, 1, 1, 1])


def test_a_hard_margin_keeps_the_two_nearest_examples():
    svm = SVC(kernel="linear", C=100).fit(X, Y)
    assert compression_command(svm, X, Y) == "vcbound compression -N 5 --size 2 --errors 0"


@pytest.mark.parametrize("settings", [{}, {"gamma": 1, "class_weight": "balanced"}])
def test_settings_that_come_from_all_the_data(settings):
    with pytest.raises(ValueError, match="come from all the data"):
        compression_command(SVC(**settings).fit(X, Y), X, Y)


def test_an_intercept_that_other_examples_set():
    svm = SVC(kernel="linear", C=0.25).fit(X, Y)
    rebuilt = SVC(kernel="linear", C=0.25).fit(X[svm.support_], Y[svm.support_])
    assert abs(svm.intercept_[0] - rebuilt.intercept_[0]) > 0.1
    with pytest.raises(ValueError, match="set the intercept"):
        compression_command(svm, X, Y)
