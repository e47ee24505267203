"""Guess from a column's name what it says about the rows, and advise the user to match."""

from __future__ import annotations

import re
from typing import Literal

from ..table.records import column_key

Guess = Literal["cluster", "id", "fold", "model", "trial", "count", "size"]

_UNITS = (
    "patient|subject|participant|person|user|username|customer|client|speaker|author|writer|"
    "student|session|question|prompt|problem|doc|document|passage|article|conversation|dialog|"
    "dialogue|query|item|study|video|lesion|slide|household|family|cluster|mrn|pid|uid|qid"
)
_SUFFIX = r"(_?(id|no|nr|num|number|name|key|hash|idx|index|code|uid))?"
_MODELS = "model|method|system|algorithm|classifier|estimator|learner|checkpoint|agent|llm"
# The first pattern that matches the last part of a name decides. A "size" may be a count or not.
_PATTERNS: dict[Guess, str] = {
    "fold": rf"(.*_)?(k?fold|folds|resample){_SUFFIX}|(cv_?)?split{_SUFFIX}|cv|rep(eat|etition)?"
    r"|set|partition|is_?(train|test|val|valid)",
    "trial": rf"(random_?)?seed|(epoch|trial|attempt|rollout){_SUFFIX}",
    "model": rf"({_MODELS}){_SUFFIX}|run(_?(id|name))?",
    "count": r"n|count|counts|freq|frequency|(n|num)_(rows|examples|cases|obs)",
    "size": r"size|total|number|num|cases|support|weight|0",
    "cluster": rf"(.*_)?({_UNITS}){_SUFFIX}|(case|group|task|image|sample|instance)_?id",
    "id": r"(?!(.*_)?(class|label|category|target|pred|prediction|true|answer)_)(.*_)?(id|uuid)|"
    r"|\.?row(_?(index|id|no|number))?|index|idx|(file|image|img)_?(name|path)?|path",
}
_IDENTIFIER = re.compile(r"(.*_)?(id|uuid|index|idx)|row(_?(id|no|number))?|unnamed:?_[0-9]+|")
_ADVICE: dict[Guess | None, str] = {
    "cluster": "if rows with the same value belong together, they are not independent, and "
    "holdout and difference must be given the column as {cluster}; otherwise ",
    "fold": "if the predictions were made out of fold, give holdout the column as {folds}; "
    "otherwise ",
    "model": "if it names each row's model, give holdout the column as {name}; otherwise ",
    "count": "if each row stands for that many examples, give holdout the column as {count}; "
    "otherwise ",
}


def guess_role(title: str) -> Guess | None:
    """Return what a column with this title seems to hold, if not results or features."""
    key = column_key(re.sub(r"(?<=[a-z])I[dD]$", "_id", title.strip()))  # As in PassengerId.
    # In a nested name such as item.id the whole name may tell, and in doc.question the last part.
    for name in (key.replace(".", "_"), key.rpartition(".")[2]):
        for guess, pattern in _PATTERNS.items():
            if re.fullmatch(pattern, name):
                return guess
    return None


def is_identifier(title: str) -> bool:
    """Return whether a column's title says that it numbers or names the rows."""
    return _IDENTIFIER.fullmatch(column_key(title)) is not None


def leave_out(title: str) -> str:
    """Return the advice to ignore a column, after any use that the column seems to call for."""
    guess = guess_role(title)
    if guess == "id" and column_key(title) not in ("id", "uuid", "index", "idx", "row", ""):
        guess = "cluster"
    return _ADVICE.get(guess, "") + "leave the column out with {ignore}"
