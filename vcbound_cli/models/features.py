"""From a file or from arrays to what a model takes: features, labels and clusters.

Every command that runs or trains a model on examples comes through here, and so raises the same
doubts.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..data.doubts import doubt, typed
from ..data.examples import Examples, cluster_name, coded_as, guess_role
from ..data.predicted import Truth
from ..data.samples import array_sample, check_sample, feature_numbers
from ..errors import FieldError, InputError, quote, suggest
from ..evidence.results import Scoring
from ..numerics.arrays import Array
from ..table.arrays import has_names
from ..table.cells import is_always_missing
from ..table.source import Reading
from ..table.table import Column, learn_decimal_mark
from .design import MAX_CELLS, MAX_CLASSES, MAX_ROWS, Design, Settings
from .structure import import_library

# Among words, pandas reads just these as missing. So a saved model suits its data frames too.
_BLANKS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}
_WHOLE = r"0|-?[1-9][0-9]{0,14}"
_MANY = 20  # With fewer different values, a pattern among them may be chance.


class Sample(NamedTuple):
    """The labelled examples of `fit`."""

    X: Any  # The features, as the learners take them.
    labels: Array  # Each class's label, as the model is to predict it.
    truth: Array  # Each example's class, as an index into `labels`.
    clusters: Array  # Numbered from 0. Without clusters, each example is one of its own.

    def features_of(self, rows: Array) -> Any:
        """Return some rows of X, which is a data frame, an array, a sparse matrix or a list."""
        from sklearn.utils import _safe_indexing  # Despite its name, it is in the public reference.

        return _safe_indexing(self.X, rows)


def examples_of_arrays(X: Any, y: Any, reading: Reading, cluster: Any = None) -> Examples:
    """Return a program's examples. An X that is no table, such as a list of texts, is left out."""
    if has_names(X) or (not hasattr(X, "tocsr") and np.ndim(X[:1]) == 2):
        return array_sample("X", X, y, reading, cluster)
    placeholder = np.zeros(X.shape[0] if hasattr(X, "shape") else len(X))
    return replace(array_sample("X", placeholder, y, reading, cluster), results=[])


def _values(column: Column) -> Array:
    """Return numbers that are equal where a column's cells are."""
    numbers, is_word = column.reals()
    return column.coded.codes * 1.0 if is_word.any() else np.nan_to_num(numbers, nan=np.inf)


def check_examples(examples: Examples) -> None:
    """Raise every doubt about some examples, among them that rows were copied.

    Coarse features repeat by chance. So copies count only if every row has as many, or if several
    features are so fine that each tells most rows apart.
    """
    check_sample(examples)
    if examples.having("cluster") or not examples.results:
        return
    (label,) = examples.having("label")
    hashes = label.coded.codes.astype(np.int64)
    for column in examples.results:
        hashes = (hashes ^ (hashes >> 29) ^ _values(column).view(np.int64)) * 0x5851F42D4C957F2D
    _, distinct, counts = np.unique(hashes, return_index=True, return_counts=True)
    copies = hashes.size - distinct.size
    if distinct.size < _MANY or copies < 0.05 * hashes.size:
        return
    fine = sum(np.unique(_values(c)[distinct]).size > distinct.size / 2 for c in examples.results)
    if fine >= 3 or np.gcd.reduce(counts) > 1:
        finding = f"with the features, shows {copies} rows to be copies, as after oversampling"
        doubt(label, f"{finding}, so the rows are not independent; keep each example once")


def feature_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of a model's `wanted` features among the data's columns, in that order."""
    exact, loose = defaultdict(list), defaultdict(list)
    for position, name in enumerate(names):
        exact[name].append(position)
        loose[_loose_name(name)].append(position)
    positions = []
    for name in wanted:
        found = exact.get(name) or loose.get(_loose_name(name))
        if not found:
            hint = suggest(name, set(names) - set(wanted))
            raise InputError(f"the data have no column for the model's feature {quote(name)}{hint}")
        if len(found) > 1:
            raise InputError(f"the data have {len(found)} columns for the feature {quote(name)}")
        positions.append(found[0])
    if len(set(positions)) < len(positions):
        raise InputError("two of the model's features match one column: spell the names exactly")
    return positions


def _loose_name(name: str) -> str:
    """Ignore case and spaces. LightGBM stores those as underscores, in set_feature_names."""
    return re.sub(r"\s", "_", name).strip("_").casefold()


def _read_feature(column: Column, has_words: bool | None) -> Array:
    """Return a feature as floats or as words, NaN where missing. With None, the cells decide."""
    if not has_words:
        try:
            return feature_numbers(column)
        except InputError:
            # A stray word must not turn a measurement into categories.
            if has_words is not None or np.unique(column.reals()[0]).size > _MANY:
                raise
    return column.map(lambda text: np.nan if text in _BLANKS else text, object)


def feature_frame(columns: Sequence[Column], kinds: dict[str, bool | None]) -> Any:
    """Return a data frame. `kinds` gives each column its name, and says if it has words."""
    learn_decimal_mark(c for c, words in zip(columns, kinds.values(), strict=True) if not words)
    values = map(_read_feature, columns, kinds.values())
    return import_library("pandas", "a model").DataFrame(dict(zip(kinds, values, strict=True)))


def word_columns(frame: Any) -> Array:
    """Return which columns of a data frame hold something other than numbers."""
    from pandas.api.types import infer_dtype

    numeric = ("boolean", "empty", "floating", "integer", "mixed-integer-float")
    return np.array([infer_dtype(np.asarray(x)) not in numeric for _, x in frame.items()], bool)


def as_table(X: Any) -> Any:
    """Return a data frame of floats and words, with NaN for every missing value."""
    pandas = import_library("pandas", "fit")
    if hasattr(X, "tocsr"):
        raise FieldError("X", None, "is sparse; make it dense, or give your own {learner}")
    frame = pandas.DataFrame(X, columns=getattr(X, "columns", None))
    columns = (
        x.astype(object).where(x.notna(), np.nan) if has_words else x.astype(float)
        for (_, x), has_words in zip(frame.items(), word_columns(frame), strict=True)
    )
    return pandas.concat(columns, axis=1)


def _refuse_names_of_rows(column: Column, takes_text: bool) -> None:
    """Refuse an id or free text. In a sorted file an id gives the label away; in new data not."""
    numbers, is_word = column.reals()
    if is_word.any():
        words, rows = len(column.distinct()), len(column)
        is_useless = not takes_text and (words > max(_MANY, rows / 2) or words == rows)
    else:
        is_id = guess_role(column.title) in ("id", "cluster")
        is_distinct = (numbers % 1 == 0).all() and np.unique(numbers).size == numbers.size
        is_useless = is_distinct and (is_id or np.ptp(numbers) == numbers.size - 1)
    if is_useless:
        remedy = "leave it out"
        if "ignore" in column.table.reading.offers:
            remedy += f" with {{ignore}} {typed(column.title)}"
        doubt(column, f"looks like an id or free text, and not like a feature; {remedy}")


def _as_pandas_reads(names: Sequence[str]) -> Array:
    """Return a file's labels as numbers or truth values, if that keeps their spelling."""
    for pattern, kind in ((_WHOLE, int), (rf"({_WHOLE})\.0", float), ("True|False", "True".__eq__)):
        if all(re.fullmatch(pattern, name) for name in names):
            return np.array(list(map(kind, names)))
    return np.array(names)


def prepare(
    examples: Examples, settings: Settings, scoring: Scoring, X: Any = None, y: Any = None
) -> tuple[Design, Sample]:
    """Check some examples for `fit`. A program also gives X and y, in the form that it will use."""
    (label,), rows = examples.having("label"), examples.lines.size
    if rows > MAX_ROWS or rows * len(examples.results) > MAX_CELLS:
        limits = f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        raise InputError(f"fit takes at most {limits}; with more, split once and use holdout")
    check_examples(examples)
    labels = Truth(label, (), scoring)
    label.refuse(labels.is_missing[labels.codes], "is missing; fill it in, or leave its row out")
    classes = labels.classes()
    if len(classes.names) < 2:
        raise label.fault(None, f"has only the label {quote(classes.names[0])}, and fit needs two")
    clusters, count = np.arange(rows), 0
    for column in examples.having("cluster"):
        column.refuse(column.map(is_always_missing), "is missing; every row needs a cluster")
        codes = coded_as(column, cluster_name).codes
        _, first, index = np.unique(codes, return_index=True, return_inverse=True)
        clusters, count = np.argsort(np.argsort(first))[index], first.size  # As they first appear.
    design = Design(settings, classes.names, classes.positive(scoring.positive), rows, count)
    if len(classes.names) > min(rows / 2, MAX_CLASSES):
        rule = f"has {len(classes.names)} different labels in {rows} rows; fit predicts classes"
        raise label.fault(None, f"{rule}, at most {MAX_CLASSES:,} and on average two rows to each")
    truth = classes.codes[labels.codes].astype(np.int64)
    if X is None:
        X = feature_frame(examples.results, dict.fromkeys(examples.names))
        values = _as_pandas_reads(classes.names)
    else:
        values = np.array(np.ravel(y)[np.unique(truth, return_index=True)[1]].tolist())
    for column in examples.results:
        _refuse_names_of_rows(column, takes_text=settings.learners == ["own"])
    return design, Sample(X, values, truth, clusters)
