"""The one list of conditions that tables, certificates, JSON and the library draw on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..evidence.base import Evidence
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from .results import Results

_SAMPLING = {
    "iid": "The {} were drawn independently, from one distribution.",
    "independent": "The {} were drawn independently; each may have its own distribution, and "
    "the bound is then about their average.",
}
_NO_SHIFT = "New data come from the same source as these examples. No bound covers a shift."


def methods_relied_on(rows: Results) -> list[str]:
    """Return the rows' methods, and then the other contenders of any claim among the rows."""
    contenders = dict.fromkeys(rows.detail("contenders", object).tolist())
    names = [*rows.method.tolist(), *(name for text in contenders for name in text.split(","))]
    return list(filter(None, dict.fromkeys(names)))


def _of_test(rows: Results, evidence: type[Evidence]) -> Condition:
    """Return how a test set must have been gathered, and the options that relax each demand."""
    text = f"The {'clusters' if evidence.is_clustered else 'examples'} must be independent"
    options = [] if evidence.is_clustered else ["--cluster"]
    if set(rows.method.tolist()) != {"anytime"}:
        text += ", and their number fixed before any look at the results"
        options.append("--anytime")
    text += f"; otherwise see {' and '.join(options)}" if options else ""
    return Condition("independent-test", f"{text}.", Prominence.EVERYWHERE)


def _of_methods(
    rows: Results, evidence: type[Evidence], cautions: Sequence[str]
) -> Iterator[Condition]:
    seen = type(rows.batch[0].evidence)
    methods = [METHODS[name].form_for(seen) for name in methods_relied_on(rows)]
    if evidence.is_holdout and not any(TARGETS[m.target].is_on_test_set for m in methods):
        yield _of_test(rows, evidence)
    for method in methods:
        # A caution on the rows may already say what the catalogue does, and a test set's own
        # conditions say what occam's caveat does.
        is_said = any(c[:60] in method.text.caveat for c in cautions)
        if method.text.caveat and not (is_said or (evidence.is_holdout and method.name == "occam")):
            yield Condition("caveat", f"{method.name}: {method.text.caveat}")
        if method.text.notice:
            yield Condition("notice", method.text.notice, Prominence.TABLES)
    if derived := ", ".join(method.name for method in methods if method.text.derived):
        text = f"Derived for this project and not peer reviewed: {derived}."
        yield Condition("derived", text, Prominence.TABLES)
    # "iid" sorts first, and is the stronger assumption.
    sampling = _SAMPLING[min(method.assumes for method in methods)]
    yield Condition(
        "sampling", sampling.format("clusters" if evidence.is_clustered else "examples")
    )


def conditions_of(
    rows: Results, evidence: type[Evidence], others: Sequence[Condition] = ()
) -> list[Condition]:
    """Return everything that the rows rest on, each condition once.

    The evidence, the complexity, the target and the methods each add theirs. `others` are those of
    the reader and the command.
    """
    conditions = [
        *others,
        *(Condition("caution", text, Prominence.EVERYWHERE) for text in rows.cautions),
    ]
    for problem in rows.problems():
        conditions += evidence.conditions(problem.complexity, rows.details)
    notes = (TARGETS[target].note for target in dict.fromkeys(rows.target.tolist()))
    conditions += [Condition("target", note, Prominence.TABLES) for note in notes if note]
    conditions += [*_of_methods(rows, evidence, rows.cautions), Condition("no-shift", _NO_SHIFT)]
    first_of_each: dict[str, Condition] = {}
    for condition in conditions:
        first_of_each.setdefault(condition.text, condition)
    return list(first_of_each.values())


def rows_alike(rows: Results) -> Iterator[Array]:
    """Return the places of the rows, in groups whose conditions are the same."""
    words = (rows.detail(name, object).tolist() for name in ("contenders", "caution"))
    groups: dict[tuple[object, ...], list[int]] = {}
    for i, key in enumerate(zip(rows.batch.tolist(), rows.method.tolist(), *words, strict=True)):
        groups.setdefault(key, []).append(i)
    return map(np.array, groups.values())
