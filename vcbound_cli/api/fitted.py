"""From a fitted model to its bound: the library's functions, and the inputs that --model gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..bounds.question import Request
from ..errors import FieldError, InputError
from ..inputs.sources import Arrays
from ..jobs.commentary import with_advice
from ..jobs.files import Reading, SampleSpec
from ..jobs.runs import Run
from ..models import FittedModel, count_errors, feature_columns, inspect_model, load_model
from ..remarks import Remarks
from ..rows.advice import vacuous_advice
from .cases import given_values, warn
from .result import Result, as_result


class ModelSource(NamedTuple):
    """The file of a fitted model, and what the user has said about it."""

    path: str
    reading: Reading
    unpickle: bool = False
    n_features: int | None = None
    n_classes: int | None = None
    examples: SampleSpec | None = None  # The file of its training examples.


class ModelCase(NamedTuple):
    """What a fitted model gives a bound. Without its examples, N and the errors are unknown."""

    rule_class: str
    conditions: tuple[str, ...]
    N: int | None = None
    errors: int | None = None


def _errors_on_file(fitted: FittedModel, spec: SampleSpec, reading: Reading) -> tuple[int, int]:
    from ..data.example_file import read_examples

    if not reading.has_header:
        fitted = replace(fitted, feature_names=None)

    def choose(names: Sequence[str]) -> list[int]:
        if fitted.feature_names is None and len(names) > fitted.features:
            rule = (
                f"has {len(names)} columns besides the label, but the model takes "
                f"{fitted.features} and does not name them; leave out the others with {{ignore}}"
            )
            raise FieldError("data", spec.path, rule)
        return feature_columns(fitted, names, reading.condition)

    examples = read_examples(spec, reading, choose)
    return count_errors(fitted, examples.features, examples.labels, names=fitted.feature_names)


def read_model(source: ModelSource) -> ModelCase:
    """Open a model's file, find its class, and count its errors if its examples are given."""
    from ..table.source import read_whole

    reading = source.reading
    if source.examples and source.path == source.examples.path == "-":
        raise FieldError("data", "-", "standard input can be read only once")
    data = read_whole(source.path, reading)
    model = load_model(data, source.path, unpickle=source.unpickle, note=reading.note)
    fitted = inspect_model(model, n_features=source.n_features, n_classes=source.n_classes)
    case = ModelCase(fitted.rule_class, fitted.conditions)
    if source.examples is None:
        return case
    N, errors = _errors_on_file(fitted, source.examples, reading)
    return case._replace(N=N, errors=errors)


def model_class(
    model: object, *, n_features: int | None = None, n_classes: int | None = None
) -> str:
    """Find a class of rules that contains a fitted classifier.

    Parameters
    ----------
    model
        A fitted tree, forest, boosted ensemble, linear classifier or ReLU network of scikit-learn,
        a classifier or booster of XGBoost or LightGBM, or a pipeline that ends in one of these.
    n_features : int, optional
        The number of features that the model's own were selected from.
    n_classes : int, optional
        The number of labels that can occur, if that is more than the model has seen.

    Returns
    -------
    str
        The class, as `rule_class` and --class take it. A tree counts each feature twice, because
        a split can send missing values to either side.

    Raises
    ------
    InputError
        If the model is not known to lie in a class that has a bound. The message says why.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model_class(DecisionTreeClassifier().fit([[0], [1], [2]], ["a", "b", "a"]))
    'tree:splits=2,features=2'
    """
    return inspect_model(model, n_features=n_features, n_classes=n_classes).rule_class


def certify(
    model: object,
    X: Any,
    y: Any,
    *,
    epsilon: float | None = None,
    methods: Iterable[str] = (),
    n_features: int | None = None,
    n_classes: int | None = None,
) -> Result:
    """Bound the true risk of a fitted classifier, from its training examples alone.

    Parameters
    ----------
    model
        A fitted classifier that `model_class` knows.
    X : array_like, data frame or sparse matrix
        The features of the training examples. Columns are matched by name if both they and the
        model have names, and otherwise in order.
    y : array_like
        Their labels, as the model spells them.
    epsilon : float, optional
        The probability that the bound fails. The default is 0.05.
    methods : iterable of str
        The methods that may contend for the claim, in place of the default list.
    n_features, n_classes : int, optional
        As for `model_class`.

    Returns
    -------
    Result
        The claim. Read its `conditions`: no model shows what was done to the data before it. If
        the bound is vacuous, a warning says what would help, and `details` has the numbers.

    Raises
    ------
    InputError
        If the model is not known to lie in a class that has a bound, or does not fit the data.

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifier
    >>> X, y = [[x] for x in range(1000)], [x >= 500 for x in range(1000)]
    >>> claim = certify(RidgeClassifier().fit(X, y), X, y, epsilon=0.05)
    >>> claim.capacity, claim.r1, claim.bound < 0.02
    ('linear:features=1', 0.0, True)
    """
    remarks = Remarks(warn)
    fitted = inspect_model(model, n_features=n_features, n_classes=n_classes)
    N, errors = count_errors(fitted, X, y, note=remarks.condition)
    inputs = {"N": N, "errors": errors, "rule_class": fitted.rule_class, "epsilon": epsilon}
    case = Arrays(given_values(inputs))
    if case.shape:
        raise InputError("epsilon must be one number")
    names = [methods] if isinstance(methods, str) else list(methods)
    run = Run(Request(names, claim=True), case, remarks)
    rows = with_advice(run.question, next(run.rows()).take(slice(1)))
    if advice := vacuous_advice(rows):
        remarks.note(" ".join(advice))
    claim = as_result(rows)
    own = (*(condition.text for condition in remarks.conditions), *fitted.conditions)
    return replace(claim, conditions=(*own, *claim.conditions))
