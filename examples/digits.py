"""From scikit-learn's digits to a certificate: search, predict, compare, certify.

Usage: python examples/digits.py FOLDER. It needs scikit-learn and pandas, and writes cv_results.csv
and digits.csv there. examples/digits.sh then runs vcbound on the two files.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

folder = Path(sys.argv[1])
X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X / 16, y, test_size=600, random_state=0)

# A grid fixed in advance, and folds that do not look at the labels.
grid = {"C": [0.1, 1, 10], "gamma": [0.01, 0.1, 1]}
search = GridSearchCV(SVC(), grid, cv=KFold(3, shuffle=True, random_state=0)).fit(X_train, y_train)
scores = pd.DataFrame(search.cv_results_)
scores.loc[:, ~scores.columns.str.endswith("_time")].to_csv(folder / "cv_results.csv")

models = {
    "svm": search.best_estimator_,
    "neighbours": KNeighborsClassifier(3).fit(X_train, y_train),
    "tree": DecisionTreeClassifier(max_depth=10, random_state=0).fit(X_train, y_train),
}
ink = np.where(X_test.sum(axis=1) > 20, "heavy", "light")
table = {"truth": y_test, "ink": ink} | {name: m.predict(X_test) for name, m in models.items()}
pd.DataFrame(table).to_csv(folder / "digits.csv", index=False)
