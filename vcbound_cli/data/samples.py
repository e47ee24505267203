"""Labelled examples with features: for a class of rules on them, or for a model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.results import Scoring
from ..evidence.rules import RuleClass, make_rules
from ..numerics.arrays import Array
from ..table.arrays import array_table
from ..table.cells import is_always_missing, is_missing
from ..table.delimited import NO_HEADER_ROW
from ..table.files import check_size, read_table
from ..table.source import Reading
from ..table.table import Column, learn_decimal_mark
from .doubts import check_rows, is_vouched_for, refuse_identifiers, state_what_is_vouched_for
from .examples import Detail, Examples, complete_rows, examples_of, guess_role, is_identifier
from .labels import Classes
from .predicted import Truth
from .result_files import read_unlabelled, refuse_two_pipes
from .selection import selected_rows, selecting_columns

_TRUTH_VALUES = {"false": 0.0, "true": 1.0}
_OR_IGNORE = ", or leave the column out with {ignore}"


class SampleSpec(NamedTuple):
    """A file of labelled examples, and the options that say how to read it."""

    path: str
    label: str
    test: str | None = None  # A file of unlabelled examples with the same columns.
    features: Sequence[str] = ()  # The columns of features, or of models. Empty for all.
    ignore: Sequence[str] = ()
    positive: str | None = None
    skip_incomplete: bool = False
    exact_labels: bool = False  # Labels are the same only if they are spelled the same.
    cluster: str | None = None

    @property
    def scoring(self) -> Scoring:
        """How the labels are read. A named positive label is set against all the others."""
        scoring = Scoring(positive=self.positive, against_rest=True, skips=self.skip_incomplete)
        return scoring._replace(exact_labels=self.exact_labels)


def _is_vouched_id(column: Column) -> bool:
    return is_identifier(column) and is_vouched_for(column)


def read_sample(spec: SampleSpec, reading: Reading) -> Examples:
    """Return the selected rows of a file, with its features as their `results`."""
    table = read_table(spec.path, [spec.label], reading, advice=NO_HEADER_ROW)
    details: dict[Detail, Column] = {("label", 0): table.need(spec.label)}
    if spec.cluster is not None:
        details["cluster", 0] = table.need(spec.cluster)
    left_out = list(map(table.need, spec.ignore))
    if not spec.features:
        left_out += [*filter(_is_vouched_id, table), *selecting_columns(table)]
    examples = examples_of(table, details, spec.features or None, left_out)
    if not examples.results:
        raise InputError(f"{table.name}: has no column besides the label")
    check_size(table.name, len(table), len(examples.results))
    kept = selected_rows(table, [])
    return examples if kept.all() else examples.take(np.flatnonzero(kept))


def array_sample(
    argument: str, values: object, labels: object, reading: Reading, cluster: object = None
) -> Examples:
    """Return a program's features or predictions as examples. `argument` names the `values`."""
    columns = array_table({argument: values, "labels": labels, "cluster": cluster}, reading)
    roles: dict[Detail, str] = {("label", 0): "labels", ("cluster", 0): "cluster"}
    details = {key: columns[name][0] for key, name in roles.items() if name in columns}
    every = columns[argument]
    used = [column for column in every if not _is_vouched_id(column)]
    if not used:
        raise FieldError(argument, None, "has no column besides those that name its rows")
    return Examples(argument, every[0].table, used, details, [c.title for c in used], every)


def check_sample(examples: Examples) -> None:
    """Raise every doubt about the rows of a sample."""

    def may_name_units(feature: Column) -> bool:
        # A feature such as `student` or `family` may just as well be a yes or a small number.
        is_id = is_identifier(feature) or re.search(r"[a-z]I[dD]$", feature.title)
        is_unit = guess_role(feature.title) in ("cluster", "id")
        return is_unit and (bool(is_id) or len(feature.distinct()) > 10)

    state_what_is_vouched_for([examples.table])
    features = set(examples.results)
    others = [column for column in examples.others if column not in features]
    others += filter(may_name_units, examples.results)
    check_rows(replace(examples, others=others), are_results=False)


def feature_numbers(column: Column, remedy: str = _OR_IGNORE) -> Array:
    """Return a feature as numbers, with NaN where it is missing, and True as 1."""
    if has_words(column):
        values = column.map(lambda text: _TRUTH_VALUES.get(text.strip().lower(), np.nan), float)
        if (np.isnan(values) == column.map(is_missing)).all():
            return values
    return column.numbers(remedy)


def has_words(column: Column) -> bool:
    """Return whether the first value of a feature is no number."""
    if column.is_typed_number:
        return False
    if is_missing(first := column.cell(0)):
        first = next((text for text in column.distinct() if not is_missing(text)), "0")
    numerals = column.table.numerals
    return bool(np.isnan(numerals.reals([first])[0])) and not numerals.ambiguity(first)


def _two_words(columns: Sequence[Column]) -> tuple[Array, tuple[str, str]]:
    """Return a feature of two words as 0, 1 and NaN, and the words for 0 and 1."""
    texts = list(dict.fromkeys(text for column in columns for text in column.distinct()))
    for is_gap in (is_missing, is_always_missing):  # `None` or `-` may be the second word.
        words = Classes(texts, np.ones(len(texts), bool), np.array(list(map(is_gap, texts))))
        if len(words.names) > 1:
            break
    code_of = dict(zip(texts, words.codes.tolist(), strict=True))
    codes = [column.map(code_of.__getitem__, int) for column in columns]
    has_numbers = np.isfinite(columns[0].table.numerals.reals(texts)).any()
    if has_numbers or (later := words.positive(None)) is None:
        rule = f"is not a number, nor one of a column's two words; mend it{_OR_IGNORE}"
        for column, own in zip(columns, codes, strict=True):
            column.refuse(own == (0 if has_numbers or len(words.names) < 2 else 2), rule)
        raise columns[0].fault(None, rule)
    classes = np.concatenate(codes)
    return np.where(classes < 0, np.nan, classes == later), words.sides(later)[0]


def rules_on_sample(parts: Sequence[Examples], rule_class: str, scoring: Scoring) -> RuleClass:
    """Return the rules of a class on some features. A second part has no labels."""
    examples, sizes = parts[0], [part.lines.size for part in parts]
    if rule_class != "stumps" and len(examples.results) > 1:
        rule = f"takes one feature and {examples.source} has {len(examples.results)}"
        if "features" in examples.table.reading.offers:
            rule += "; name it with {features}"
        raise FieldError("rule_class", rule_class, rule)
    check_size(examples.source, sum(sizes), len(examples.results))
    for part in parts:
        check_sample(part if part is examples else replace(part, table=examples.table))
    refuse_identifiers(examples, "features")
    learn_decimal_mark(c for part in parts for c in part.results if not has_words(c))
    values, words = np.empty((len(examples.results), sum(sizes))), {}
    for i, columns in enumerate(zip(*(part.results for part in parts), strict=True)):
        if has_words(columns[0]):
            values[i], words[i] = _two_words(columns)
        else:
            values[i] = np.concatenate([column.numbers(_OR_IGNORE) for column in columns])

    truth, kept = Truth(examples.details["label", 0], (), scoring), []
    for part, own in zip(parts, np.split(values, sizes[:1], axis=1), strict=False):
        missing = [(label, truth.is_missing[truth.codes]) for label in part.having("label")]
        missing += zip(part.results, np.isnan(own), strict=True)
        kept.append(complete_rows(part, missing, scoring.skips))
    if not (every := np.concatenate(kept)).all():
        values = values[:, every]
        truth.keep(kept[0])
    classes = truth.classes()
    if (positive := classes.positive(scoring.positive)) is None:
        known = " and ".join(map(quote, classes.names[:2]))
        rule = f"is a third label, after {known}; to set one against the rest, give {{positive}}"
        truth.column.refuse(classes.codes[truth.codes] == 2, rule)
        rule = "is the only label; if that is right, name it with {positive}"
        raise FieldError("label", classes.names[0], rule)
    has_header = examples.table.reading.has_header
    names = [name if has_header else f"column {name}" for name in examples.names]
    is_positive = classes.codes[truth.codes] == positive
    return make_rules(rule_class, values.T, is_positive, names, classes.sides(positive), words)


def read_rules_on_sample(spec: SampleSpec, rule_class: str, reading: Reading) -> RuleClass:
    """Return the rules of a class on the features in a file, and in any file of unlabelled rows."""
    refuse_two_pipes("test", [spec.path, spec.test])
    parts = [read_sample(spec, reading)]
    if spec.test is not None:
        parts.append(read_unlabelled(spec.test, parts[0]))
    return rules_on_sample(parts, rule_class, spec.scoring)
