"""From a file or from arrays to what a model takes: features, labels and clusters.

Every command that runs or trains a model on examples comes through here, and so raises the same
doubts.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.doubts import doubt, guess_role, typed
from ..data.examples import Examples, cluster_name, coded_as
from ..data.predicted import Truth
from ..data.samples import array_sample, check_sample, feature_numbers
from ..errors import InputError, quote
from ..evidence.results import Scoring
from ..models.structure import import_library
from ..numerics.arrays import Array
from ..table.arrays import has_names
from ..table.missing import is_always_missing
from ..table.source import Reading
from ..table.table import Column, learn_decimal_mark
from .candidates import Design, Sample, Settings

MAX_ROWS, MAX_CELLS, MAX_CLASSES = 10**6, 3 * 10**7, 1000  # For fit.
# Among words, pandas reads just these as missing. So a saved model suits its data frames too.
_BLANKS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}
_WHOLE = r"0|-?[1-9][0-9]{0,14}"
_MANY = 20  # With fewer different values, a pattern among them may be chance.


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


def _refuse_names_of_rows(column: Column, takes_text: bool) -> None:
    """Refuse an id or free text. In a sorted file an id gives the label away; in new data not."""
    numbers, is_word = column.reals()
    if is_word.any():
        words = len(column.distinct())
        is_useless = not takes_text and (
            words > max(_MANY, len(column) / 2) or words == len(column)
        )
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


def _cluster_numbers(column: Column) -> Array:
    """Number the clusters in the order in which they first appear."""
    column.refuse(column.map(is_always_missing), "is missing; every row needs a cluster")
    codes = coded_as(column, cluster_name).codes
    _, first, index = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[index]


def prepare(
    examples: Examples, X: Any, settings: Settings, scoring: Scoring
) -> tuple[Design, Sample]:
    """Check some examples for `fit`. X holds their features, and is None for those of a file."""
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
    clusters = np.arange(rows)
    if named := examples.having("cluster"):
        clusters = _cluster_numbers(named[0])
    positive, count = classes.positive(scoring.positive), int(clusters.max()) + 1 if named else 0
    design = Design(settings, classes.names, positive, rows, count)
    if len(classes.names) > min(rows / 2, MAX_CLASSES):
        rule = f"has {len(classes.names)} different labels in {rows} rows; fit predicts classes"
        raise label.fault(None, f"{rule}, at most {MAX_CLASSES:,} and on average two rows to each")
    if X is None:
        X = feature_frame(examples.results, dict.fromkeys(examples.names))
    for column in examples.results:
        _refuse_names_of_rows(column, takes_text=settings.learners is None)
    truth = classes.codes[labels.codes].astype(np.int64)
    return design, Sample(X, _as_pandas_reads(classes.names), truth, clusters)
