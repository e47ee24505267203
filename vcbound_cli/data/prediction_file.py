"""Read the results of models on a test set from one or more files."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ..errors import FieldError, InputError, quote
from ..evidence.results import Groups, Predicted, Scoring, TestSet
from ..table.layout import NoHeaderError
from ..table.reader import Reading, Table, open_table
from .assembly import assemble, check_scoring
from .columns import Spellings, check_size
from .joining import Detail, Role, Sheet
from .result_columns import Choice, read_sheet, with_texts
from .sample_columns import (
    SampleSpec,
    file_remarks,
    ignored_columns,
    open_test,
    refuse_two_pipes,
    remaining_columns,
)
from .summary_checks import refuse_margins

MAX_FILES = 1000


@dataclass(frozen=True)
class ResultsSpec:
    """The files of a test set, and the names of their columns. Each field is one option."""

    paths: Sequence[str]  # Of --predictions.
    scoring: Scoring
    # The columns of results, from --models, --correct, --loss, --score or --probabilities as
    # `scoring.kind` says. For classes and rankings, empty means every column with no other role.
    columns: Sequence[str] = ()
    label: str | None = None
    truth: str | None = None  # A file with the true labels.
    ignore: Sequence[str] = ()
    by: Sequence[str] = ()
    folds: Sequence[str] = ()
    cluster: str | None = None
    count: str | None = None
    name: str | None = None
    id: str | None = None
    test: str | None = None  # A file of predictions for unlabelled examples, with one of `paths`.

    @property
    def option(self) -> str:
        """The option that names the columns of results."""
        return "models" if self.scoring.kind in ("classes", "ranking") else self.scoring.kind

    def divisions(self) -> dict[str, bool]:
        """Return whether each option that divides the rows is given."""
        return {"by": bool(self.by), "cluster": self.cluster is not None, "folds": bool(self.folds)}

    def details(self) -> dict[Detail, str]:
        """Return the name of each column that describes the rows."""
        single: dict[Role, str | None] = {"label": self.label, "id": self.id, "name": self.name}
        single |= {"cluster": self.cluster, "count": self.count}
        names: dict[Detail, str] = {(role, 0): name for role, name in single.items() if name}
        names |= {("by", i): name for i, name in enumerate(self.by)}
        return names | {("folds", i): name for i, name in enumerate(self.folds)}


def _check(spec: ResultsSpec) -> None:
    check_scoring(spec.scoring, spec.label is not None)
    refuse_two_pipes("test" if spec.test else "predictions", [*spec.paths, spec.truth, spec.test])
    if len(spec.paths) > MAX_FILES:
        raise FieldError("predictions", None, f"takes at most {MAX_FILES:,} files")
    paths = [os.path.abspath(path) for path in (*spec.paths, spec.truth) if path]
    if len(set(paths)) < len(paths):
        twice = next(path for path in spec.paths if paths.count(os.path.abspath(path)) > 1)
        raise FieldError("predictions", twice, "is given twice; give each file once")
    if spec.option != "models" and not spec.columns:
        raise FieldError(spec.option, None, "needs the name of a column")
    if spec.option == "probabilities" and len(set(spec.columns)) < 2:
        rule = "needs a column for each class; give one column of scores with {threshold} instead"
        raise FieldError("probabilities", spec.columns[0], rule)


@contextmanager
def _open(path: str, wanted: Sequence[str], reading: Reading, may_lack: bool) -> Iterator[Table]:
    """Open a table. If it `may_lack` all the wanted columns, its first row is then its header."""
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(path, wanted, reading, numbered=True))
        except NoHeaderError:
            if not (may_lack and os.path.isfile(path)):
                raise
            with open_table(path, (), reading._replace(has_header=False)) as plain:
                titles = [column[0] for column in next(plain.blocks([1])).columns]
            table = stack.enter_context(open_table(path, titles, reading, numbered=True))
        yield table


def _file_titles(paths: Sequence[str]) -> list[str]:
    """Return each file's name with no folder or extension, or if any two are alike, the paths."""
    names = [os.path.basename(path).removesuffix(".gz") for path in paths]
    stems = [os.path.splitext(name)[0] for name in names]
    return stems if len(set(stems)) == len(stems) else list(paths)


class _Files:
    """Reads the files of a test set in turn. A column that describes the rows may be in any."""

    def __init__(self, spec: ResultsSpec, reading: Reading) -> None:
        self.spec, self.reading = spec, reading._replace(id_values=True)
        self.is_alone = len(spec.paths) == 1 and spec.truth is None
        self.spellings: defaultdict[Detail | None, Spellings] = defaultdict(Spellings)
        self.sheets: list[Sheet] = []
        self.tables: list[Table] = []
        self.unlabelled: Sheet | None = None
        self.summaries: list[str] = []  # Remarks on rows, to be made only if none is refused.

    def _present(self, table: Table, names: Sequence[str]) -> list[str]:
        """Return the names to look for in a table: among several files, only those that it has."""
        return [name for name in names if self.is_alone or table.find(name) is not None]

    def _details(self, table: Table, is_truth: bool) -> dict[Detail, int]:
        names = self.spec.details()
        if self.spec.truth is not None and not is_truth:
            names.pop(("label", 0), None)
        required = ("id", "label") if is_truth else ("id",)
        details = {
            key: table.need(name)
            for key, name in names.items()
            if key[0] in required or self._present(table, [name])
        }
        labelled = [sheet.source for sheet in self.sheets if sheet.having("label")]
        if labelled and ("label", 0) in details:
            rule = f"is a column of both {labelled[0]} and {table.name}; give the file of true "
            rule += "labels as {truth}, or if the files are parts of one table, save them as one"
            raise FieldError("label", self.spec.label, rule)
        return details

    def _named_results(self, table: Table, details: Mapping[Detail, int]) -> list[int]:
        spec = self.spec
        names = self._present(table, spec.columns)
        if (names and spec.option == "probabilities") or not (names or ("label", 0) in details):
            names = list(spec.columns)
        columns = list(dict.fromkeys(map(table.need, names)))
        for (role, _), column in details.items():
            if column in columns and role != "by":
                rule = f"is the column of {{{role}}}, and cannot also hold a model's results"
                rule = "is the label, and cannot also be a model" if role == "label" else rule
                raise FieldError(spec.option, table.title(column), rule)
        return columns

    def _remaining_results(self, table: Table, taken: set[int]) -> list[int]:
        spec = self.spec
        join = "" if spec.id or (self.is_alone and not spec.name) else "join by it with {id}, or "
        if (
            join
            and len(spec.paths) > 1
            and not spec.truth
            and table.find(spec.label or "") in taken
        ):
            join = "give a file that holds only true labels as {truth}, and " + join
        columns = remaining_columns(table, taken, "models", join)
        if spec.truth and spec.label and len(columns) > 1 and table.find(spec.label) in columns:
            rule = f"missing; {table.name} has other columns beside {quote(spec.label)}, which "
            rule += "may be a copy of the truth; name those to use"
            rule += ", or if one is the example's id, give it as {id}" * (spec.id is None)
            raise FieldError("models", None, rule)
        return columns

    def _choose(self, table: Table, is_truth: bool) -> Choice:
        details = self._details(table, is_truth)
        ignored = ignored_columns(table, self._present(table, self.spec.ignore))
        if is_truth:
            return Choice([], details, ignored, is_listed=True)
        if self.spec.columns:
            results = [c for c in self._named_results(table, details) if c not in ignored]
        else:
            results = self._remaining_results(table, {*details.values(), *ignored})
        if not results and (len(self.spec.paths) == 1 or ("label", 0) not in details):
            raise InputError(f"{table.name}: has no column besides the label")
        return Choice(results, details, ignored, is_listed=bool(self.spec.columns))

    def _model_names(self, sheet: Sheet, file_title: str) -> Sheet:
        """Name models after their file, where the names of their columns would not tell them."""
        if (results := sheet.results) is None or sheet.having("name"):
            return sheet
        names, spec = list(results.names), self.spec
        is_vague = names[0].casefold() in ("value", (spec.label or "").casefold())
        if len(spec.paths) > 1 or (spec.truth and len(names) == 1 and is_vague):
            names = [file_title] if len(names) == 1 else [f"{file_title}: {n}" for n in names]
        return sheet._replace(results=results._replace(names=names))

    def _sheet(self, table: Table, choice: Choice) -> Sheet:
        scoring, has_clusters = self.spec.scoring, bool(self.spec.cluster)
        return read_sheet(
            table, choice, scoring, self.spellings, has_clusters, self.summaries.append
        )

    def read(self, path: str, file_title: str, *, is_truth: bool = False) -> None:
        spec = self.spec
        wanted = [spec.label] if spec.label and (self.is_alone or is_truth) else None
        wanted = wanted or list(dict.fromkeys([*spec.columns, *spec.details().values()]))
        may_lack = not (self.is_alone or is_truth or spec.columns or spec.id)
        # --rows is about the results. The file of true labels has a layout of its own.
        reading = self.reading._replace(rows=None) if is_truth else self.reading
        with _open(path, wanted, reading, may_lack) as table:
            choice = self._choose(table, is_truth)
            sheet = self._sheet(table, choice)
        self.tables.append(table)
        self.sheets.append(self._model_names(sheet, file_title))
        cells = sum(each.results.values.size for each in self.sheets if each.results)
        check_size(table.name, 1, cells)
        if spec.test is not None:
            label, rows = choice.details["label", 0], sheet.lines.size
            with open_test(spec.test, table, label, choice.results, reading) as (test, columns):
                choice = Choice(columns, {}, set(), is_listed=True, earlier_rows=rows)
                self.unlabelled = self._sheet(test, choice)

    def check_names(self) -> None:
        """Refuse the name of a column that none of several files has."""
        spec = self.spec
        for name in (
            () if self.is_alone else (*spec.details().values(), *spec.columns, *spec.ignore)
        ):
            if all(table.find(name) is None for table in self.tables):
                self.tables[0].need(name)


def read_results(spec: ResultsSpec, reading: Reading) -> TestSet:
    """Read, join and check the files of a test set.

    Notes, and the conditions that limit what a bound on the test set means, go to `reading`.
    """
    _check(spec)
    files = _Files(spec, reading)
    for path, title in zip(spec.paths, _file_titles(spec.paths), strict=True):
        files.read(path, title)
    if spec.truth is not None:
        files.read(spec.truth, "", is_truth=True)
    files.check_names()
    texts = {key: spellings.texts() for key, spellings in files.spellings.items()}
    files.spellings.clear()
    sheets = [with_texts(sheet, texts) for sheet in files.sheets]
    for sheet in sheets:
        refuse_margins(sheet)
    test_set = assemble(
        sheets,
        spec.scoring,
        file_remarks(reading),
        unlabelled=files.unlabelled and with_texts(files.unlabelled, texts),
        may_have_units=True,
    )
    for remark in files.summaries:
        reading.condition(remark)
    return test_set


def read_predictions(
    spec: SampleSpec, threshold: float | None, reading: Reading, *, merge: bool = True
) -> tuple[Predicted, Groups | None]:
    """Read one file of predicted labels, or with a threshold, of scores.

    `merge` sets a named positive label against all the others.
    """
    scoring = Scoring(
        positive=spec.positive,
        threshold=threshold,
        against_rest=merge,
        exact_labels=spec.exact_labels,
        missing=None,
        skip_incomplete=spec.skip_incomplete,
    )
    results = ResultsSpec(
        [spec.path],
        scoring,
        spec.features,
        spec.label,
        ignore=spec.ignore,
        by=spec.by,
        test=spec.test,
    )
    test_set = read_results(results, reading)
    return test_set.predicted, test_set.groups
