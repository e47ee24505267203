"""A table of cases: what its columns mean, and how they go with the options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..bounds.question import FAMILIES
from ..errors import FieldError, InputError, quote, suggest
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..inputs.sources import Grid, Source
from ..problem import alternatives, missing_field
from ..rows.schema import StoredSchema, own_titles
from ..rows.wide import method_titles
from ..table.files import pages
from ..table.table import Table
from .case_page import MAIN_INPUTS, CasePage, Lookalike

# The titles that each input can have. The main ones come first, as they best show the header.
_NAMES = {name: FIELDS[name].columns for name in MAIN_INPUTS}
_NAMES |= {"capacity": ["capacity"], "method": ["method"]}
_OTHER_INPUTS = [
    name
    for name, field in FIELDS.items()
    if name not in _NAMES and field.is_text and field.role in ("given", "parameter")
]
_NAMES |= {name: FIELDS[name].columns for name in _OTHER_INPUTS}
WANTED = [title for titles in _NAMES.values() for title in titles]
_LEVELS = ("confidence", "confidence_level", "conf", "significance", "significance_level")
_MAX_OPTION_CASES = 10**4


def _is_number(cell: str) -> bool:
    return cell[:1].isdigit() or cell[:1] == "."


class CaseFile(Source):
    """A file with a case in each row.

    Parameters
    ----------
    table
        The file's header, from which its rows are read as pages.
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
        on_fault: Callable[[FieldError], None] | None = None,
        is_output: bool = False,
        curves: Sequence[str] = (),
    ) -> None:
        self.table, self.from_options, self.on_fault = table, from_options, on_fault
        own_bounds = {column.place: column for column in map(table.need, curves)}
        for column in own_bounds.values():
            table.hide(column)
        self.curve_places = list(own_bounds)
        self.curves = list(map(table.title, own_bounds))
        self.stored = StoredSchema.recognise(table.keys, is_sure=is_output)
        self.columns = self._input_columns(overrides_method)  # The places, by input.
        self.names_methods = "method" in self.columns and not overrides_method
        self.given = from_options.given
        self.varying = [*from_options.varying, *self.columns.keys() & FIELDS.keys()]
        self.passed = self._passed_columns()  # The places, by title.
        self.lookalikes = [] if self.stored else list(self._lookalikes(overrides_method))
        self._check_options()
        if self.stored and overrides_method:
            note = f"{table.name}: k, m and alpha are tuned afresh, except a test set's size"
            table.remarks.note(note)

    def _input_columns(self, overrides_method: bool) -> dict[str, int]:
        found = {field: self.table.find(*titles) for field, titles in _NAMES.items()}
        if self.stored and self.stored.is_holdout:
            found["rule_class"] = None  # There, `class` is a label.
        if overrides_method and not self.stored:
            found["method"] = None  # The user's own column, to be passed through.
        return {field: column.place for field, column in found.items() if column is not None}

    def stores(self, result: str) -> bool:
        """Return whether the file is an earlier answer with that column."""
        return self.stored is not None and result in self.table.keys

    @property
    def passed_inputs(self) -> dict[str, str]:
        """The inputs that passed columns give in some rows, by the column's title."""
        fields = {place: field for field, place in self.columns.items()}
        return {title: fields[place] for title, place in self.passed.items() if place in fields}

    @property
    def fields(self) -> set[str]:
        """The inputs that a case may give. Any other input yields to a main one."""
        fields, others = super().fields, self.columns.keys() & _OTHER_INPUTS
        if self.stored is None:
            settled = {FIELDS[name].gives for name in fields & {*MAIN_INPUTS}} - {""}
            fields -= {name for name in others if FIELDS[name].yields_to in settled}
        else:  # There `h` is a column whether or not it is filled, and the rows have one kind.
            foreign = others.difference(own_titles(self.stored.evidence))
            fields -= {name for name in foreign if FIELDS[name].yields_to == "evidence"}
        return fields | ({"class_size"} if "capacity" in self.columns else set())

    def _result_columns(self) -> set[int]:
        """Return the columns that vcbound computed, in an earlier long or wide answer."""
        if self.stored:
            return {i for i, key in enumerate(self.table.keys) if key in self.stored.results}
        titles = method_titles().keys() & self.table.header
        if not (titles and "capacity" in self.columns):
            return set()
        return {i for i, title in enumerate(self.table.header) if title in {*titles, "details"}}

    def _passed_columns(self) -> dict[str, int]:
        """Return the columns that are the user's own in any row, and a stored count of errors."""
        also_passed = [*_OTHER_INPUTS, "errors"] if self.stored else _OTHER_INPUTS
        ours = {place for field, place in self.columns.items() if field not in also_passed}
        ours = (ours | self._result_columns()).difference(self.curve_places)
        passed: dict[str, int] = {}
        for place in sorted(set(range(len(self.table.keys))) - ours):
            title = self.table.title(place)
            while title in passed:
                title = f"input_{title}"
            passed[title] = place
        return passed

    def _lookalikes(self, overrides_method: bool) -> Iterator[Lookalike]:
        """Yield the columns that are not read as an input, though they may be meant as one."""
        fields = self.fields
        lacking = {
            title: name
            for name in MAIN_INPUTS
            for title in _NAMES[name]
            if name in QUANTITIES and len(title) > 4 and fields.isdisjoint(alternatives(name))
        }
        for place, key in enumerate(self.table.keys):
            if place in self.curve_places:
                continue
            if "epsilon" not in fields and key in _LEVELS:
                rule = "could be the level of the bound; give that as {epsilon}, such as 0.05"
                yield Lookalike(place, _is_number, rule)
            elif "epsilon" not in fields and key == "alpha":
                rule = "could be a significance level, but is a constant of a proof; give {epsilon}"
                yield Lookalike(place, {"0.1", "0.05", "0.01", "0.001"}.__contains__, rule)
            elif key == "side":
                rule = "is not read; remove or rename the column, and give {side}"
                yield Lookalike(place, {"lower", "both"}.__contains__, rule)
            elif key == "family" and not (overrides_method or self.names_methods):
                yield Lookalike(place, FAMILIES.__contains__, "is not read; give {family}")
            elif key in FIELDS["shells"].columns:
                rule = "is not read; remove or rename the column, and give {shells}"
                yield Lookalike(place, lambda cell: _is_number(cell) and ":" in cell, rule)
            elif key not in WANTED and (hint := suggest(key, lacking, cutoff=0.8)):
                rule = f"could be meant as an input{hint} Give the column that name, or another"
                yield Lookalike(place, _is_number, rule)

    def _check_options(self) -> None:
        name, from_options = self.table.name, self.from_options
        own = self.columns.keys() & self.fields
        own |= {"class_size", "growth"} if "capacity" in self.columns else set()
        if from_options.size > _MAX_OPTION_CASES:
            rule = f"takes at most {_MAX_OPTION_CASES:,} option values a row"
            raise FieldError("input", None, rule)
        for field, axis in from_options.axes.items():
            if own.intersection(alternatives(field, own)):
                if axis.size > 1:
                    raise FieldError(field, None, f"is a column of {name}, and takes no list")
                rule = f"only fills blank cells, as {name} has its own"
                self.table.remarks.note(FieldError(field, None, rule))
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
        for page in pages(self.table, rows):
            yield CasePage(self, page, start)
            start += len(page) * self.from_options.size
