"""The values of the shared options, checked and in the form that the engine takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..engine.cases import FIELDS, GOALS
from ..engine.grid import Grid
from ..engine.question import Question, ask
from ..engine.shells import Shell
from ..errors import FieldError
from ..notation.quantities import QUANTITIES
from ..notation.ranges import parse_axis, parse_class_sizes
from .messages import describe, note, say

Params = Mapping[str, Any]


def is_given(params: Params, name: str) -> bool:
    return params.get(name) not in (None, False, ())


def refuse(params: Params, names: Iterable[str], rule: str) -> None:
    for name in names:
        if is_given(params, name):
            raise FieldError(name, None, rule)


def warn_of_large_epsilon(epsilon: float) -> bool:
    if epsilon > 0.5:
        message = f"epsilon is the probability of failure; for {epsilon:.4%} confidence, give"
        say("warning", f"{message.replace('.0000%', '%')} {1 - epsilon:.6g}, not {epsilon}")
    return epsilon > 0.5


def note_idle(question: Question, grid: Grid) -> None:
    for idle in question.idle(grid.axes):
        note(describe(idle))


def read_grid(params: Params, *, lists: bool) -> Grid:
    """The numeric options. Without `lists`, each is one number."""
    axes = {}
    for field in (*FIELDS, *GOALS):
        if (text := params.get(field)) is None:
            continue
        if not lists and ("," in text or ":" in text):
            rule = "takes one number, with a decimal point; for lists and ranges use vcbound sweep"
            raise FieldError(field, text, rule)
        is_size = field == "class_size"
        axes[field] = parse_class_sizes(text) if is_size else parse_axis(QUANTITIES[field], text)
    return Grid(axes)


def read_question(params: Params, family: str | None) -> Question:
    question = ask(
        params.get("method", ()),
        family,
        side=params.get("side"),
        clip=not params.get("no_clip"),
        best=bool(params.get("best")),
        shells=[Shell.parse(text) for text in params.get("shells", ())],
        base=params.get("base"),
    )
    if not question.clip and not any(method.family == "textbook" for method in question.methods):
        say("warning", "--no-clip applies only to the textbook methods; try --method all")
    return question
