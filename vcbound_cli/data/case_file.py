"""A file with a case in each row, as `sweep --input` and `verify` read it.

`CaseFile` decides what the columns mean, and how they go with the options. It yields the rows a
`CasePage` at a time, as batches of inputs in which each fault can be traced to its row.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from ..bounds.method import TARGETS
from ..bounds.question import FAMILIES
from ..complexity import KINDS, inputs_spelled_by
from ..errors import FieldError, InputError, quote, suggest
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..inputs.sources import Batch, Grid, Page, Source
from ..numerics.arrays import Array
from ..numerics.columns import blank, map_texts
from ..problem import alternatives, missing_field
from ..rows.schema import AS_TYPED, StoredSchema, method_titles, own_titles
from ..table.files import pages
from ..table.table import Column, Table
from .score_doubts import DISAGREES, agree, half_units

# The inputs of a class of rules and its errors. A column with the name of any other input, such as
# `size`, may well be the user's own, and is read only in the rows that need it.
_MAIN = ["N", "h", "growth", "class_size", "rule_class", "epsilon", "r1", "errors"]
_MAIN += ["k", "m", "alpha", "zeta", "level", "tune_at"]
_OTHERS = [name for name in FIELDS if name not in _MAIN and FIELDS[name].is_text]
_OTHERS = [name for name in _OTHERS if FIELDS[name].role in ("given", "parameter")]
# The titles that each input can have.  The main ones come first, as they best show the header.
_NAMES = {name: FIELDS[name].columns for name in (*_MAIN, *_OTHERS)}
_NAMES |= {"capacity": ["capacity"], "method": ["method"]}
WANTED = [title for titles in _NAMES.values() for title in titles]
_LEVELS = ("confidence", "confidence_level", "conf", "significance", "significance_level")
_NUMBER = r"[\d.].*"
_SHARE = QUANTITIES["epsilon"]._replace(low=1e-307, rule="must be above 0 and below 1")
_MAX_OPTION_CASES = 10**4


class CaseFile(Source):
    """A file's cases, for each combination of the options' values.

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
        self.curve_places = list(dict.fromkeys(table.need(name).place for name in curves))
        for place in self.curve_places:
            table.hide(table[place])
        self.curves = list(map(table.title, self.curve_places))
        self.stored = StoredSchema.recognise(table.keys, is_sure=is_output)
        found = {field: table.find(*titles) for field, titles in _NAMES.items()}
        if self.stored and self.stored.is_holdout:
            found["rule_class"] = None  # There, `class` is a label.
        if overrides_method and not self.stored:
            found["method"] = None  # The user's own column, to be passed through.
        self.columns = {field: column.place for field, column in found.items() if column}
        self.names_methods = "method" in self.columns and not overrides_method
        self.given = from_options.given
        self.varying = [*from_options.varying, *self.columns.keys() & FIELDS.keys()]
        self.passed = self._passed_columns()  # The places, by title.
        self.lookalikes = [] if self.stored else list(self._lookalikes(overrides_method))
        self._check_options()
        if self.stored and overrides_method:
            table.remarks.note(f"{table.name}: k, m and alpha are tuned afresh, but no test size")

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
        fields, others = super().fields, self.columns.keys() & _OTHERS
        if self.stored is None:
            settled = {FIELDS[name].gives for name in fields & {*_MAIN}} - {""}
            fields -= {name for name in others if FIELDS[name].yields_to in settled}
        else:  # There `h` is a column whether or not it is filled, and the rows have one kind.
            foreign = others.difference(own_titles(self.stored.evidence))
            fields -= {name for name in foreign if FIELDS[name].yields_to == "evidence"}
        return fields | ({"class_size"} if "capacity" in self.columns else set())

    def _passed_columns(self) -> dict[str, int]:
        """Return the columns that are the user's own in any row, and a stored count of errors."""
        table, also_passed = self.table, [*_OTHERS, "errors"] if self.stored else _OTHERS
        ours = {place for field, place in self.columns.items() if field not in also_passed}
        if self.stored:  # Then add those that vcbound computed, in a long or a wide answer.
            ours |= {i for i, key in enumerate(table.keys) if key in self.stored.results}
        elif "capacity" in self.columns and (titles := method_titles().keys() & table.header):
            ours |= {i for i, title in enumerate(table.header) if title in {*titles, "details"}}
        passed: dict[str, int] = {}
        for place in sorted(set(range(len(table.keys))) - ours | set(self.curve_places)):
            title = table.title(place)
            while title in passed:
                title = f"input_{title}"
            passed[title] = place
        return passed

    def _lookalikes(self, overrides_method: bool) -> Iterator[tuple[int, str, str]]:
        """Yield the columns that are not read as an input, though they may be meant as one.

        Each comes with the pattern of a cell that is meant so, and the rule that this breaks.
        """
        fields, remedy = self.fields, "is not read; remove or rename the column, and give"
        absent = (x for x in _MAIN if x in QUANTITIES and fields.isdisjoint(alternatives(x)))
        lacking = [title for name in absent for title in _NAMES[name] if len(title) > 4]
        for place, key in enumerate(self.table.keys):
            if place in self.curve_places:
                continue
            if "epsilon" not in fields and key in _LEVELS:
                yield (place, _NUMBER, "could be the bound's level; give {epsilon}, such as 0.05")
            elif "epsilon" not in fields and key == "alpha":
                rule = "could be a significance level, but is a constant of a proof; give {epsilon}"
                yield place, r"0\.(1|05|01|001)", rule
            elif key == "side":
                yield place, "lower|both", remedy + " {side}"
            elif key == "family" and not (overrides_method or self.names_methods):
                yield place, "|".join(FAMILIES), remedy + " {family}"
            elif key in FIELDS["shells"].columns:
                yield place, f"{_NUMBER}:.*", remedy + " {shells}"
            elif key not in WANTED and (hint := suggest(key, lacking, cutoff=0.8)):
                yield place, _NUMBER, f"could be meant as an input{hint} Rename the column"

    def _check_options(self) -> None:
        name, own = self.table.name, self.columns.keys() & self.fields
        own |= {"class_size", "growth"} if "capacity" in self.columns else set()
        if self.from_options.size > _MAX_OPTION_CASES:
            raise FieldError("input", None, f"takes at most {_MAX_OPTION_CASES:,} cases a row")
        for field, axis in self.from_options.axes.items():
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
            if self.from_options.size > 1:
                page = page.take(np.arange(len(page)).repeat(self.from_options.size))
            yield CasePage(self, page, start)
            start += len(page)


def _same_input(field: str, one: object, other: object) -> bool:
    """Return whether two spellings, such as 1000 and 1e3, are of one value."""
    with suppress(FieldError):
        if isinstance(one, str) and isinstance(other, str) and not FIELDS[field].is_word:
            return bool(np.ptp(FIELDS[field].position(np.array([one, other], object))) == 0)
    return str(one).lower() == str(other).lower()


def _json_object(text: str) -> dict[str, object]:
    """Return the members of a JSON object, with numbers as typed. Other text has none."""
    with suppress(ValueError):
        if isinstance(members := json.loads(text, parse_float=str), dict):
            return members
    return {}


class CasePage(Page):
    """Some rows of a `CaseFile`. Each is repeated for each combination of the options' values."""

    def __init__(self, file: CaseFile, table: Table, start: int) -> None:
        self.file, self.table, self.start = file, table, start
        # The first fault of each bad row, by its line.
        self.faults: dict[int, FieldError] = {fault.line: fault for fault in table.faults}
        self.values: dict[str, Array] = {}
        self.given: dict[str, Array] = {}  # Whether each row gives the field.
        self.is_empty = (self._stored("N") == "0") & bool(file.stored and file.stored.is_holdout)
        self._parse()
        self.curves = {place: self._curve(place) for place in file.curve_places}
        for place, pattern, rule in file.lookalikes:
            self._refuse(self._matches(place, pattern), table[place], rule)
        self._fill()
        self._check()
        super().__init__(self._batches(), len(table) + len(table.faults))

    def _stored(self, name: str) -> Array:
        """Return a column of an earlier answer, or blanks if the file has none."""
        column = self.table.find(name) if self.file.stored else None
        return column.map(str.strip, object) if column else blank(object, len(self.table))

    def _class_size(self, cell: str) -> str:
        with suppress(FieldError):
            return self.table.numerals.plain(cell, "count")
        return f"{cell}?"  # Ambiguous: leave it in a form that will be refused with its row.

    def _read(self, field: str, cells: Sequence[str]) -> None:
        """Take the cells as the field's values, in the rows that have none yet."""
        if field in QUANTITIES:
            values, given, broken = self.table.numerals.quantities(cells, QUANTITIES[field])
        else:
            values, broken = np.array(map_texts(cells, str.strip), object), {}
            given = values != ""
        if field in self.values:
            earlier, has_earlier = self.values[field], self.given[field]
            for i in np.flatnonzero(given & has_earlier & (values != earlier)).tolist():
                if not _same_input(field, values[i], earlier[i]):
                    broken[i] = "contradicts the column 'capacity'; mend one, or leave it blank"
            values, given = np.where(has_earlier, earlier, values), given | has_earlier
        for row, rule in broken.items():
            self._refuse([row], field, rule)
        self.values[field], self.given[field] = values, given

    def _read_if_needed(self, field: str, place: int) -> None:
        """Read an input that is not a main one, in the rows where no main input gives the same."""
        cells, thing = np.array(self.table[place].texts(), object), FIELDS[field].yields_to
        rivals = [name for name in _MAIN if FIELDS[name].gives == thing]
        settled = self._gives_any(rivals)
        if options := [name for name in rivals if name in self.file.from_options.axes]:
            if FIELDS[field].gives and not self.file.stored:
                rule = f"could be the {thing} in place of {{{options[0]}}}; rename the column if it"
                has_number = self._matches(place, r".*\d") & ~settled
                self._refuse(has_number, self.table[place], f"{rule} is your own")
            settled[:] = True
        if any(cell.strip() for cell in cells[settled]):
            rule = f"is only passed through where a row's {thing} is given otherwise"
            title = quote(self.table.title(place))
            self.table.remarks.note(InputError(f"{self.table.name}: column {title} {rule}"))
        cells[settled] = ""
        if field in QUANTITIES:
            self.table.numerals.learn([cells.tolist()])
        self._read(field, cells.tolist())

    def _gives_any(self, fields: Iterable[str]) -> Array:
        masks = (self.given[field] for field in fields if field in self.given)
        return np.array([np.zeros(len(self.table), bool), *masks]).max(axis=0)

    def _parse(self) -> None:
        file, main = self.file, [field for field in self.file.columns if field in _MAIN]
        cells = {field: self.table[place].texts() for field, place in file.columns.items()}
        self.table.numerals.learn(cells[field] for field in main if field in QUANTITIES)
        if self.is_empty.any():  # One example, wrong, gives the same bound as none: 1.
            for field in cells.keys() & {"N", "errors"}:
                cells[field] = np.where(self.is_empty, "1", cells[field]).tolist()
        if "class_size" in cells:
            cells["class_size"] = map_texts(cells["class_size"], self._class_size)
        for field in [*main, *cells.keys() & {"method"}]:
            self._read(field, cells[field])
        capacities = cells.get("capacity", [])
        spelled = {cell: inputs_spelled_by(cell.strip().lower()) for cell in set(capacities)}
        for field in {field for inputs in spelled.values() for field in inputs}:
            self._read(field, [spelled[cell].get(field, "") for cell in capacities])
        for field in (field for field in file.columns if field in _OTHERS):
            self._read_if_needed(field, file.columns[field])
        if file.stored and file.names_methods:
            self._read_stored_choices(file.stored)
        elif file.stored:  # Another method tunes its own constants. Only a test set's size stays.
            on_test_set = [name for name, target in TARGETS.items() if target.is_on_test_set]
            is_test = np.isin(self._stored("target"), on_test_set)
            self.given["method"] = np.zeros(is_test.size, bool)
            for name in (name for name in main if FIELDS[name].column == "tuned"):
                self.given[name] &= is_test & (FIELDS[name].gives == "shadow")

    def _read_stored_choices(self, stored: StoredSchema) -> None:
        """Take from an earlier answer its side, and the parameters in JSON's `details`."""
        has_upper, has_lower = (self._stored(name) != "" for name in ("bound", "lower"))
        # Rows that always have the column `lower` get both sides by default.
        sides = np.array(["", "upper" if stored.always_has_lower else "", "lower", "both"])
        self._read("side", sides[has_upper + 2 * has_lower].tolist())
        if "details" in self.table.keys:
            details = [_json_object(cell) for cell in self._stored("details")]
            for name, field in FIELDS.items():
                if field.column == "given" and name not in self.values:
                    self._read(name, [str(each.get(name) or "") for each in details])

    def _curve(self, place: int) -> Array:
        column = self.table[place]
        self.table.numerals.learn([column.texts()])
        values, is_bad = column.reals()
        for row in np.flatnonzero(is_bad | (values < 0)).tolist():
            rule = self.table.numerals.ambiguity(column.cell(row))
            self._refuse([row], column, rule or "is no bound; write a number, or leave it blank")
        return values

    def _fill(self) -> None:
        """Fill in each option, in the rows that do not give its input in any way."""
        grid = self.file.from_options
        options = grid.at(np.arange(len(self.table)) % grid.size)
        for field in grid.axes:
            leads = [lead for lead, kind in KINDS.items() if field in kind.companions]
            own, led = self._gives_any([field]), self._gives_any(leads)
            free = ~self._gives_any(alternatives(field))
            lacking = np.where(led, ~own, free & (field in KINDS or not leads))
            if (free & ~lacking & ~led).any():
                rule = f"has no effect on the rows without {leads[0]}"
                self.table.remarks.note(FieldError(field, None, rule))
            values = np.where(lacking, options[field], self.values.get(field, options[field]))
            self.values[field], self.given[field] = values, lacking | own

    def _check(self) -> None:
        """Refuse a row that gives an input in two ways which disagree, and otherwise keep one."""
        values, given, columns = self.values, self.given, self.file.columns
        if "epsilon" in columns:
            self._refuse(~given["epsilon"], "epsilon", "is blank; fill it in, or give {epsilon}")
        if {"k", "m"} <= given.keys():
            both = given["N"] & given["k"] & given["m"]
            self._refuse(both & (values["m"] != values["k"] * values["N"]), "m", "is not k times N")
            given["m"] &= ~both
        if {"r1", "errors"} <= columns.keys():
            both = given["N"] & given["r1"] & given["errors"]
            rounding = half_units(self.table[columns["r1"]].texts())
            agrees = agree(values["r1"], rounding, values["errors"], values["N"])
            self._refuse(both & ~agrees, "r1", DISAGREES)
            given["r1"] &= ~both

    def _parts(self) -> Array:
        """Return among how many statements a stored row's epsilon was divided.

        If the share was printed with few digits, take the most statements that they allow.
        """
        if not (self.file.stores("epsilon_share") and "epsilon" in self.values):
            return np.ones(len(self.table))
        cells, epsilon = self._stored("epsilon_share").tolist(), self.values["epsilon"]
        share, given, broken = self.table.numerals.quantities(cells, _SHARE)
        self._refuse(list(broken), "epsilon_share", _SHARE.rule)
        parts = np.where(given, epsilon / share, 1)
        most = np.floor(epsilon / np.where(given, share - half_units(cells), epsilon))
        is_whole = np.abs(parts - np.rint(parts)) < 1e-9 * parts
        return np.maximum(np.where(is_whole, np.rint(parts), most), 1)

    def _batches(self) -> list[Batch]:
        """Return the sound cases in groups that give the same inputs, and the same words."""
        values, given, parts, batches = self.values, self.given, self._parts(), []
        words = [column for f, column in values.items() if f not in FIELDS or FIELDS[f].is_word]
        sound = np.flatnonzero(~np.isin(self.table.lines, list(self.faults)))
        varying = [x[sound].tolist() for x in (*given.values(), *words) if (x != x[:1]).any()]
        groups: dict[object, list[int]] = {(): sound.tolist()} if sound.size and not varying else {}
        for case, key in zip(sound.tolist(), zip(*varying, strict=True), strict=False):
            groups.setdefault(key, []).append(case)
        for group in map(np.array, groups.values()):
            inputs = {field: values[field][group] for field in values if given[field][group[0]]}
            method, side = (inputs.pop(word, [None])[0] for word in ("method", "side"))
            batches.append(Batch(self.start + group, inputs, method, side, parts[group]))
        return batches

    def _fault(self, row: int, field: str | Column, rule: str) -> FieldError:
        """Return the error for a cell, or for an input of a row, at the cell that gave it."""
        if isinstance(field, Column):
            return field.fault(row, rule)
        places = self.file.columns
        column = self.table[places[field]] if field in places else None
        if field not in FIELDS:  # A stored row gives its side by having a lower limit.
            column = self.table.find("lower" if field == "side" and self.file.stored else field)
        may_be_spelled = field in ("growth", *KINDS) and field != "h" and "capacity" in places
        if may_be_spelled and (column is None or not column.cell(row).strip()):
            column = self.table[places["capacity"]]
        if column is None:
            name = f"{{{field}}}" if field in self.table.reading.offers else field
            return self.table.fault(self.table.lines[row], None, None, f"{name}: {rule}")
        return column.fault(row, rule)

    def _matches(self, place: int, pattern: str) -> Array:
        return self.table[place].map(lambda cell: re.fullmatch(pattern, cell.strip().lower()))

    def _refuse(self, rows: Array | list[int], field: str | Column, rule: str) -> None:
        """Record a fault in the rows that are listed or marked, unless one has an earlier fault."""
        for row in np.arange(len(self.table))[rows].tolist():
            self.faults.setdefault(int(self.table.lines[row]), self._fault(row, field, rule))

    def blame(self, case: int, error: FieldError) -> FieldError:
        return self._fault(case - self.start, error.field, error.rule)

    def reject(self, cases: Array, error: FieldError) -> None:
        self._refuse(cases - self.start, error.field, error.rule)

    def close(self) -> None:
        for _, fault in sorted(self.faults.items()):
            if self.file.on_fault is None:
                raise fault
            self.file.on_fault(fault)

    def passed(self, cases: Array) -> dict[str, Array]:
        rows, passed = cases - self.start, {}
        for title, place in self.file.passed.items():
            passed[title] = np.array(self.table[place].texts(), object)[rows]
            if place in self.curves:  # Its last digit says how far it may have been rounded.
                passed[AS_TYPED + title], passed[title] = passed[title], self.curves[place][rows]
        return passed

    def was_post_hoc(self, cases: Array) -> Array:
        return (self._stored("choice")[cases - self.start] == "post-hoc") & self.file.names_methods

    def had_no_examples(self, cases: Array) -> Array:
        return self.is_empty[cases - self.start]
