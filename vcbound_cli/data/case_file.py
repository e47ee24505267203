"""A table of cases: what its columns mean, and how they go with the options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..compat import is_later_input
from ..errors import FieldError, InputError, quote, suggest
from ..inputs.case import FIELDS, Inputs
from ..inputs.sources import Grid, Source
from ..problem import alternatives, missing_field
from ..remarks import Note
from ..rows.schema import StoredSchema, own_titles
from ..rows.wide import method_titles
from ..table.reader import Table
from .case_page import CaseLayout, CasePage

_NAMES = {
    name: f.columns for name, f in FIELDS.items() if f.is_text and f.role in ("given", "parameter")
}
_NAMES |= {"capacity": ["capacity"], "method": ["method"]}
# Inputs that came after the first release. A column of such a name may be the user's own.
_LATER = set(filter(is_later_input, FIELDS))
WANTED = [name for field in sorted(_NAMES, key=_LATER.__contains__) for name in _NAMES[field]]
_HINTS = [name for field in _NAMES.keys() - _LATER for name in _NAMES[field] if len(name) > 4]
_MAX_OPTION_CASES = 10**4
_OPTIONS_ONLY = {
    key: f.flags[0] for f in FIELDS.values() if f.role == "setting" for key in f.columns
}
_OPTIONS_ONLY |= {"family": "--family", "side": "--side", "confidence": "--epsilon"}


class CaseFile(Source):
    """A file with a case in each row.

    Parameters
    ----------
    from_options
        The options, which fill what a row lacks.
    overrides_method
        Whether the options choose the methods, whatever the file's column `method` says.
    on_fault
        Takes the error of each bad row. Without it, the first bad row stops the run.
    is_output
        Whether the caller knows that the file is an earlier answer.
    curves
        The columns that hold the user's own bounds.
    """

    def __init__(
        self,
        table: Table,
        from_options: Grid,
        *,
        overrides_method: bool,
        note: Callable[[Note], None],
        on_fault: Callable[[FieldError], None] | None = None,
        is_output: bool = False,
        curves: Sequence[str] = (),
    ) -> None:
        self.table, self.from_options = table, from_options
        self._curves = list(dict.fromkeys(map(table.need, curves)))
        for column in self._curves:
            table.hide(column)
        self.curves = list(map(table.title, self._curves))
        self.stored = StoredSchema.recognise(table.keys, is_sure=is_output)
        self.columns = self._input_columns(overrides_method)
        self.names_methods = "method" in self.columns and not overrides_method
        self.passed = self._passed_columns()
        self.given = from_options.given
        self.varying = [*from_options.varying, *self.columns.keys() & FIELDS.keys()]
        self._layout = CaseLayout(
            table,
            self.columns,
            self.passed,
            self._curves,
            from_options,
            self.stored,
            self.names_methods,
            note,
            on_fault,
        )
        self._check_options(note)
        if self.stored and overrides_method:
            table.note(f"{table.name}: k, m and alpha are tuned afresh, except a test set's size")

    def _input_columns(self, overrides_method: bool) -> dict[str, int]:
        table = self.table
        # A user may have two columns of a title that a later release made an input.
        unique = {f: n for f, n in _NAMES.items() if f not in _LATER or table.keys.count(n[0]) < 2}
        found = {field: table.find(*names) for field, names in unique.items()}
        if self.stored and self.stored.is_holdout:
            found["rule_class"] = None
        if overrides_method and not self.stored:
            found["method"] = None  # The user's own column, to be passed through.
        return {field: column for field, column in found.items() if column is not None}

    def stores(self, result: str) -> bool:
        """Return whether the file is an earlier answer with that column."""
        return self.stored is not None and result in self.table.keys

    @property
    def passed_inputs(self) -> dict[str, str]:
        """The inputs that passed columns give in some rows, by the column's title."""
        fields = {column: field for field, column in self.columns.items()}
        return {title: fields[column] for title, column in self.passed.items() if column in fields}

    @property
    def fields(self) -> set[str]:
        """The inputs that a case may give. A later input yields to one of the first release."""
        fields, later = super().fields, self.columns.keys() & _LATER
        if self.stored is None:
            settled = {FIELDS[name].gives for name in fields - _LATER} - {""}
            fields -= {name for name in later if FIELDS[name].yields_to in settled}
        else:  # There `h` is a column whether or not it is filled, and the rows have one kind.
            foreign = later.difference(own_titles(self.stored.evidence))
            fields -= {name for name in foreign if FIELDS[name].yields_to == "evidence"}
        return fields | ({"class_size"} if "capacity" in self.columns else set())

    @property
    def _has_wide_results(self) -> bool:
        return not method_titles().keys().isdisjoint(self.table.header)

    def _is_result(self, column: int) -> bool:
        """Return whether vcbound computed a column, in an earlier long or wide answer."""
        if self.stored:
            return self.table.keys[column] in self.stored.results
        method, _ = method_titles().get(self.table.title(column), ("", ""))
        is_json_details = self.table.keys[column] == "details" and self._has_wide_results
        return "capacity" in self.columns and bool(method or is_json_details)

    def _note_if_like_an_input(self, column: int) -> None:
        table, key = self.table, self.table.keys[column]
        hint = suggest(key, _HINTS, cutoff=0.8)
        if key in _OPTIONS_ONLY:
            hint = f"; to use it, give the option {_OPTIONS_ONLY[key]}"
        if hint and key not in WANTED and column not in (*self.columns.values(), *self._curves):
            title = quote(table.title(column))
            table.note(f"{table.name}: column {title} is only passed through{hint}")

    def _passed_columns(self) -> dict[str, int]:
        """Return the user's own columns by title, with any that the first release passed on."""
        passed: dict[str, int] = {}
        also_passed = _LATER | ({"errors"} if self.stored else set())
        inputs = [column for field, column in self.columns.items() if field not in also_passed]
        for column in range(len(self.table.keys)):
            if column in self._curves or not (column in inputs or self._is_result(column)):
                self._note_if_like_an_input(column)
                title = self.table.title(column)
                while title in passed:
                    title = f"input_{title}"
                passed[title] = column
        return passed

    def _check_options(self, note: Callable[[Note], None]) -> None:
        name, from_options = self.table.name, self.from_options
        own = self.columns.keys() & self.fields
        own |= {"class_size", "growth"} if "capacity" in self.columns else set()
        if from_options.size > _MAX_OPTION_CASES:
            raise FieldError(
                "input", None, f"takes at most {_MAX_OPTION_CASES:,} option values a row"
            )
        for field, axis in from_options.axes.items():
            if own.intersection(alternatives(field, own)):
                if axis.size > 1:
                    raise FieldError(field, None, f"is a column of {name}, and takes no list")
                note(FieldError(field, None, f"only fills blank cells, as {name} has its own"))
        if error := missing_field(self.fields):
            rule = f"missing, and {name} has no column {quote(error.field)}"
            raise FieldError(error.field, None, rule)

    def locate(self, remark: FieldError) -> InputError | None:
        if remark.field in self.from_options.axes or remark.field not in {*self.columns, *FIELDS}:
            return remark
        if self.stored or remark.field not in self.columns:  # Stored rows list what was tuned.
            return None
        title = quote(self.table.title(self.columns[remark.field]))
        return InputError(f"{self.table.name}: column {title} {remark.rule}")

    def extremes(self) -> Iterator[Inputs]:
        return iter(())  # A stream cannot be read ahead.

    def pages(self, sizes: Iterable[int]) -> Iterator[CasePage]:
        start, rows = 0, (max(1, size // self.from_options.size) for size in sizes)
        for block in self.table.blocks(rows, strict=False):
            yield CasePage(self._layout, block, start)
            start += len(block.lines) * self.from_options.size
