"""The answer of `predict`: the rows of a file, each with a saved model's prediction."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

import numpy as np

from ..errors import FieldError
from ..models.features import feature_columns, feature_frame
from ..models.structure import predictions
from ..numerics.arrays import Array
from ..rows.answer import Answer
from ..rows.columns import Column, Schema
from ..table.files import read_table
from ..table.source import Reading

_ROWS_AT_ONCE = 10_000


def answer_predict(model: Any, path: str, reading: Reading) -> Answer[Array]:
    """Predict every row of a file. A block of the answer is a matrix of cells."""
    # Each feature, with whether it has words if `fit` has noted that.
    names = map(str, getattr(model, "feature_names_in_", ()))
    kinds = getattr(model, "column_has_words_", None) or dict.fromkeys(names)
    if not (kinds and hasattr(model, "predict")):
        rule = "must be a model that vcbound fit saved, or another that was fitted to a data frame"
        raise FieldError("model", None, rule)
    table = read_table(path, list(kinds)[:1], reading)
    places = feature_columns(list(kinds), [column.title for column in table])
    X = feature_frame([table[place] for place in places], kinds)
    starts = range(0, len(table), _ROWS_AT_ONCE)
    parts = (X[start : start + _ROWS_AT_ONCE] for start in starts)
    labels = np.concatenate([predictions(model, part, "fill them in") for part in parts])
    cells = [column.texts() for column in table] + [list(map(str, labels.tolist()))]
    titles = [f"input_{title}" if title == "prediction" else title for title in table.header]
    columns: list[Column[Array]] = [
        Column(title, "text", itemgetter(np.s_[:, place]))
        for place, title in enumerate([*titles, "prediction"])
    ]
    blocks = np.split(np.array(cells, object).T, starts[1:])
    return Answer(Schema(columns, columns[-1:]), blocks)
