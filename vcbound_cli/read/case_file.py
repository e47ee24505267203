"""A table of cases: what its columns mean, and how they go with the options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ..bounds.catalogue import METHODS
from ..errors import FieldError, InputError, quote, suggest
from ..inputs.case import FIELDS, Inputs, rivals
from ..inputs.sources import Grid, Page, Source
from ..problem import check_fields
from .case_page import CasePage, Layout
from .reader import Table

_NAMES = {name: f.columns for name, f in FIELDS.items() if f.role in ("given", "parameter")}
_NAMES |= {"capacity": ["capacity"], "method": ["method"]}
WANTED = [name for names in _NAMES.values() for name in names]
_MOST_FILLS = 10**4
_RESULTS = {"target", "bound", "lower", "vapnik", "gain", "status", "choice", "details", "goal"}
_RESULTS |= {"selected", "epsilon_share"}
_OPTIONS_ONLY = {
    key: f.flags[0] for f in FIELDS.values() if f.role == "setting" for key in f.columns
}
_OPTIONS_ONLY |= {"family": "--family", "side": "--side", "confidence": "--epsilon"}


class CaseFile(Source):
    """`fills` are the options. `on_fault` takes a bad row; without it, the first stops the run."""

    def __init__(
        self,
        table: Table,
        fills: Grid,
        *,
        overrides_method: bool,
        remark: Callable[[InputError], None],
        on_fault: Callable[[FieldError], None] | None = None,
    ) -> None:
        self.table, self.fills = table, fills
        found = {field: table.find(*names) for field, names in _NAMES.items()}
        self.columns = {field: column for field, column in found.items() if column is not None}
        self.is_output = {"method", "bound", "status"} <= set(table.keys)
        if overrides_method and "method" in self.columns and not self.is_output:
            del self.columns["method"]  # The user's own column, to be passed through.
        self.names_methods = "method" in self.columns and not overrides_method
        self.passed = self._passed_columns()
        self.given, self.varying = fills.given, [*fills.varying, *self.columns]
        self._layout = Layout(
            table,
            self.columns,
            self.passed,
            fills,
            self.is_output,
            self.names_methods,
            remark,
            on_fault,
        )
        self._check_options(remark)
        if self.is_output and overrides_method:
            table.note(f"{table.name}: k, m and alpha are tuned afresh, except a test set's size")

    def stores(self, result: str) -> bool:
        """Whether it is an earlier answer with that column."""
        return self.is_output and result in self.table.keys

    def _passed_columns(self) -> dict[str, int]:
        table, passed = self.table, {}
        is_wide = "capacity" in self.columns and not self.is_output
        for column, key in enumerate(table.keys):
            title = table.title(column)
            is_earlier = is_wide and title.removesuffix("_lower").removesuffix("_k") in METHODS
            if (
                column in self.columns.values()
                or (self.is_output and key in _RESULTS)
                or is_earlier
            ):
                continue
            hint = suggest(key, [name for name in WANTED if len(name) > 4], cutoff=0.8)
            if key in _OPTIONS_ONLY:
                hint = f"; to use it, give the option {_OPTIONS_ONLY[key]}"
            if hint:
                table.note(f"{table.name}: column {quote(title)} is only passed through{hint}")
            while title in passed:
                title = f"input_{title}"
            passed[title] = column
        return passed

    def _check_options(self, remark: Callable[[InputError], None]) -> None:
        name, fills = self.table.name, self.fills
        own = self.columns.keys() & FIELDS.keys()
        own |= {"class_size", "growth"} if "capacity" in self.columns else set()
        if fills.size > _MOST_FILLS:
            raise FieldError("input", None, f"takes at most {_MOST_FILLS:,} option values a row")
        for field, axis in fills.axes.items():
            if own.intersection(rivals(field)):
                if axis.size > 1:
                    raise FieldError(field, None, f"is a column of {name}, and takes no list")
                remark(FieldError(field, None, f"only fills blank cells, as {name} has its own"))
        try:
            check_fields({rivals(field)[0] for field in own | set(fills.axes)})
        except FieldError as error:
            rule = f"missing, and {name} has no column {quote(error.field)}"
            raise FieldError(error.field, None, rule) from None

    def locate(self, remark: FieldError) -> InputError | None:
        if remark.field in self.fills.axes or remark.field not in {*self.columns, *FIELDS}:
            return remark
        if self.is_output or remark.field not in self.columns:  # Stored rows list what was tuned.
            return None
        title = quote(self.table.title(self.columns[remark.field]))
        return InputError(f"{self.table.name}: column {title} {remark.rule}")

    def extremes(self) -> Iterator[Inputs]:
        return iter(())  # A stream cannot be read ahead.

    def pages(self, sizes: Iterable[int]) -> Iterator[Page]:
        start, rows = 0, (max(1, size // self.fills.size) for size in sizes)
        for block in self.table.blocks(rows, strict=False):
            yield CasePage(self._layout, block, start)
            start += len(block.lines) * self.fills.size
