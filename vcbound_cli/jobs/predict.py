"""The answer of `predict`: the rows of a file, each with a saved model's prediction."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

import numpy as np

from ..errors import FieldError, InputError
from ..models import feature_columns
from ..models.structure import first_line, quiet
from ..numerics.arrays import Array
from ..rows.answer import Answer
from ..rows.columns import Column, Schema
from ..table.files import read_table
from ..table.source import Reading
from .features import feature_frame

_ROWS_AT_ONCE = 10_000


def _kinds_of_column(model: Any) -> dict[str, bool | None]:
    """Return the model's features, and for each whether it has words, if `fit` has noted that."""
    if kinds := getattr(model, "column_has_words_", None):
        return kinds
    if not (hasattr(model, "feature_names_in_") and hasattr(model, "predict")):
        rule = "must be a model that vcbound fit saved, or another that was fitted to a data frame"
        raise FieldError("model", None, rule)
    return dict.fromkeys(map(str, model.feature_names_in_))


def answer_predict(model: Any, path: str, reading: Reading) -> Answer[Array]:
    """Predict every row of a file. A block of the answer is a matrix of cells."""
    kinds = _kinds_of_column(model)
    table = read_table(path, list(kinds)[:1], reading)
    places = feature_columns(list(kinds), [column.title for column in table])
    X = feature_frame([table[place] for place in places], kinds)
    starts = range(0, len(table), _ROWS_AT_ONCE)
    try:
        with quiet():
            labels = np.concatenate([model.predict(X[i : i + _ROWS_AT_ONCE]) for i in starts])
    except Exception as error:  # Each library has its own exceptions for data that it rejects.
        raise InputError(f"the model cannot predict on these data: {first_line(error)}") from None
    cells = [column.texts() for column in table] + [list(map(str, labels.tolist()))]
    titles = [f"input_{title}" if title == "prediction" else title for title in table.header]
    columns: list[Column[Array]] = [
        Column(title, "text", itemgetter(np.s_[:, place]))
        for place, title in enumerate([*titles, "prediction"])
    ]
    blocks = np.split(np.array(cells, object).T, starts[1:])
    return Answer(Schema(columns, columns[-1:]), blocks)
