"""A table of cases: what its columns mean, and how they go with the options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..bounds.catalogue import METHODS
from ..errors import FieldError, InputError, quote, suggest
from ..inputs.case import FIELDS, Inputs
from ..inputs.sources import Grid, Source
from ..problem import missing_field, rivals
from .case_page import CasePage, Layout
from .reader import Table

_NAMES = {
    name: f.columns for name, f in FIELDS.items() if f.is_text and f.role in ("given", "parameter")
}
_NAMES |= {"capacity": ["capacity"], "method": ["method"]}
_LATER = {name for name, field in FIELDS.items() if field.release > 1}
WANTED = [name for field in sorted(_NAMES, key=_LATER.__contains__) for name in _NAMES[field]]
_HINTS = [name for field in _NAMES.keys() - _LATER for name in _NAMES[field] if len(name) > 4]
_MAX_FILLS = 10**4
_RESULTS = {"target", "bound", "lower", "vapnik", "gain", "status", "choice", "details", "goal"}
_RESULTS |= {"selected", "epsilon_share", "r1_bound"}
_OF_A_PAIR = {"difference", "verdict"}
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
        is_output: bool = False,
        curves: Sequence[str] = (),
    ) -> None:
        self.table, self.fills = table, fills
        self._curves = list(dict.fromkeys(map(table.need, curves)))
        for column in self._curves:
            table.hide(column)
        self.curves = list(map(table.title, self._curves))  # Columns of the user's own bounds.
        # A repeated title was no fault before it named an input.
        unique = {f: n for f, n in _NAMES.items() if f not in _LATER or table.keys.count(n[0]) < 2}
        found = {field: table.find(*names) for field, names in unique.items()}
        self.columns = {field: column for field, column in found.items() if column is not None}
        has_results = {"method", "bound"} <= (keys := set(table.keys)) and keys & {
            "status",
            "verdict",
        }
        self.is_output = is_output or bool(has_results)
        if self.stores("metric") and "capacity" in self.columns:
            self.columns.pop("rule_class", None)  # There, `class` is a label.
        if overrides_method and "method" in self.columns and not self.is_output:
            del self.columns["method"]  # The user's own column, to be passed through.
        self.names_methods = "method" in self.columns and not overrides_method
        self.passed = self._passed_columns()
        self.given, self.varying = (
            fills.given,
            [*fills.varying, *self.columns.keys() & FIELDS.keys()],
        )
        self._layout = Layout(
            table,
            self.columns,
            self.passed,
            self._curves,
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

    @property
    def fields(self) -> set[str]:
        """A later input counts only if no earlier one gives the same thing."""
        fields = super().fields
        settled = {FIELDS[name].gives for name in fields - _LATER} - {""}
        if not self.is_output:  # There `h` is a column whether or not it is filled.
            fields -= {n for n in self.columns.keys() & _LATER if FIELDS[n].yields_to in settled}
        elif not self.stores("verdict"):
            fields -= {n for n in self.columns.keys() & _LATER if FIELDS[n].yields_to == "evidence"}
        return fields | ({"class_size"} if "capacity" in self.columns else set())

    def _passed_columns(self) -> dict[str, int]:
        """Those that are no input, and those that were none in the first release."""
        table, passed = self.table, {}
        is_wide = "capacity" in self.columns and not self.is_output
        results = (
            _RESULTS | (_OF_A_PAIR if self.stores("verdict") else set())
            if self.is_output
            else set()
        )
        again = _LATER | ({"errors"} if self.is_output else set())
        taken = [column for field, column in self.columns.items() if field not in again]
        for column, key in enumerate(table.keys):
            title = table.title(column)
            is_earlier = is_wide and title.removesuffix("_lower").removesuffix("_k") in METHODS
            if column not in self._curves and (column in taken or key in results or is_earlier):
                continue
            hint = suggest(key, _HINTS, cutoff=0.8)
            if key in _OPTIONS_ONLY:
                hint = f"; to use it, give the option {_OPTIONS_ONLY[key]}"
            if hint and key not in WANTED and column not in (*self.columns.values(), *self._curves):
                table.note(f"{table.name}: column {quote(title)} is only passed through{hint}")
            while title in passed:
                title = f"input_{title}"
            passed[title] = column
        return passed

    def _check_options(self, remark: Callable[[InputError], None]) -> None:
        name, fills = self.table.name, self.fills
        own = self.columns.keys() & self.fields
        own |= {"class_size", "growth"} if "capacity" in self.columns else set()
        if fills.size > _MAX_FILLS:
            raise FieldError("input", None, f"takes at most {_MAX_FILLS:,} option values a row")
        for field, axis in fills.axes.items():
            if own.intersection(rivals(field, own)):
                if axis.size > 1:
                    raise FieldError(field, None, f"is a column of {name}, and takes no list")
                remark(FieldError(field, None, f"only fills blank cells, as {name} has its own"))
        if error := missing_field(self.fields):
            rule = f"missing, and {name} has no column {quote(error.field)}"
            raise FieldError(error.field, None, rule)

    def locate(self, remark: FieldError) -> InputError | None:
        if remark.field in self.fills.axes or remark.field not in {*self.columns, *FIELDS}:
            return remark
        if self.is_output or remark.field not in self.columns:  # Stored rows list what was tuned.
            return None
        title = quote(self.table.title(self.columns[remark.field]))
        return InputError(f"{self.table.name}: column {title} {remark.rule}")

    def extremes(self) -> Iterator[Inputs]:
        return iter(())  # A stream cannot be read ahead.

    def pages(self, sizes: Iterable[int]) -> Iterator[CasePage]:
        start, rows = 0, (max(1, size // self.fills.size) for size in sizes)
        for block in self.table.blocks(rows, strict=False):
            yield CasePage(self._layout, block, start)
            start += len(block.lines) * self.fills.size
