"""The values of a command's options, in the forms that the library takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING

from ..errors import FieldError
from ..inputs.case import FIELDS
from ..inputs.quantities import Quantity, count
from ..inputs.sources import Grid
from ..solve.question import Request
from ..solve.workers import cores

if TYPE_CHECKING:
    from ..read.source import Digest

Value = str | bool | tuple[str, ...] | None


class Params:
    """An option that the command lacks counts as not given."""

    def __init__(self, values: Mapping[str, Value], arguments: Sequence[str]) -> None:
        self.values = {name: x for name, x in values.items() if x not in (None, False, ())}
        self.arguments = arguments  # As typed.
        self.digests: dict[str, Digest] = {}  # Of the files read, if a report is to name them.

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def defaults(self, **values: Value) -> Params:
        params = copy(self)
        params.values = {**{n: x for n, x in values.items() if x is not None}, **self.values}
        return params

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        return value if isinstance(value, str) else None

    def need(self, name: str, what: str) -> str:
        if (text := self.text(name)) is None:
            raise FieldError(name, None, f"missing; {what}")
        return text

    def texts(self, name: str) -> tuple[str, ...]:
        value = self.values.get(name)
        return value if isinstance(value, tuple) else ()

    def names(self, name: str) -> list[str]:
        """The items of a repeated option's comma-separated lists."""
        return [item.strip() for text in self.texts(name) for item in text.split(",")]

    def number(self, quantity: Quantity) -> float | None:
        text = self.text(quantity.name)
        return None if text is None else quantity.parse(text)

    def jobs(self) -> int:
        return int(self.number(count(1, 10**6, "jobs")) or cores())

    def refuse(self, names: Iterable[str], rule: str) -> None:
        for name in names:
            if name in self:
                raise FieldError(name, None, rule)

    def grid(self, *, lists: bool) -> Grid:
        """The inputs of the cases. Without `lists`, each is one number."""
        axes = {}
        for name, field in FIELDS.items():
            if field.role == "setting" or name not in self:
                continue
            text = "yes" if field.is_switch else self.text(name) or ""
            if field.is_list(text) and not lists:
                rule = (
                    "takes one number, with a decimal point; for lists and ranges use vcbound sweep"
                )
                raise FieldError(name, text, rule)
            axes[name] = field.axis(text)
        return Grid(axes)

    def one_case(self) -> dict[str, object]:
        return {name: axis.values() for name, axis in self.grid(lists=False).axes.items()}

    def request(self) -> Request:
        return Request(
            self.texts("method"),
            self.text("family"),
            self.text("side"),
            clip="no_clip" not in self,
            best="best" in self or "select" in self,
            shells=self.texts("shells"),
            base=self.text("base"),
        )
