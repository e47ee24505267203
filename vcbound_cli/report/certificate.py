"""The format `report`: a short Markdown text for a reader who was not there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..bounds.catalogue import METHODS
from ..bounds.method import Method
from ..bounds.sources import WORKS
from ..errors import FieldError
from ..remarks import Condition
from ..rows import certificate_form as form
from ..rows.certificate_form import MAX_ROWS
from ..rows.conditions import every_condition, said_once
from ..rows.results import Results, concatenate
from .base import Report, Style
from .bound_view import BoundView
from .escaping import markdown
from .typeset import markdown_table

_PICKED = "Each row holds by itself. To take the tightest after seeing them is a post-hoc choice."


def _gathered(blocks: Iterable[Results]) -> list[Results]:
    parts: list[Results] = []
    for block in blocks:
        parts.append(block)
        if sum(map(len, parts)) > MAX_ROWS:
            raise FieldError("format", "report", f"takes at most {MAX_ROWS:,} rows; use markdown")
    return parts


def _section(part: str, items: Iterable[str]) -> str:
    lines = [f"- {markdown(item)}\n" for item in dict.fromkeys(items) if item]
    return f"\n{form.HEADINGS[part]}\n\n{''.join(lines)}" if lines else ""


def _method(method: Method) -> str:
    text = method.text
    review = "derived for this project, and not peer reviewed"
    review = review if text.derived else WORKS[text.cites[0]].review
    return f"{method.name}: {text.summary}. Source: {text.source} ({review})."


def write(
    report: Report[Any],
    style: Style,
    *,
    claims: Sequence[str],
    table: Iterable[str],
    conditions: Sequence[Condition],
    notes: Sequence[str],
    methods: Iterable[str],
    goal: str = "",
    record: Mapping[str, str] | None = None,
) -> Iterator[str]:
    """Yield a certificate. `record` holds what `verify` needs in place of repeating a long job."""
    report.answer.remarks.conditions = list(conditions)  # Where `verify` looks up their keys.
    # A paragraph must not begin with the user's text, which could be taken for a list or a heading.
    yield f"# {markdown(style.title or 'Certificate')}\n"
    yield f"\n{form.CLAIM} {markdown(' '.join(claims))}\n"
    if goal:
        yield f"\n{form.GOAL} {markdown(goal)}\n"
    yield f"\n{form.HEADINGS['numbers']}\n\n"
    yield from table
    stated = [condition.text for condition in said_once(conditions)]
    yield _section("conditions", stated)
    yield _section("notes", (note for note in notes if note not in stated))
    yield _section("methods", (_method(METHODS[name]) for name in dict.fromkeys(methods)))
    yield _section("record", (f"{name}: {value}" for name, value in (record or {}).items()))
    version, arguments, digests = style.provenance
    files = (form.DIGEST.format(name, digest.hexdigest()) for name, digest in digests.items())
    yield _section("provenance", [f"vcbound {version}", *files, form.HOW_TO_CHECK])
    yield f"\n{form.HEADINGS['command']}\n\n    {form.join_command(['vcbound', *arguments])}\n"


def certificate(report: BoundView, blocks: Iterable[Results], style: Style) -> Iterator[str]:
    """Yield the certificate of some rows of bounds."""
    if not (parts := _gathered(blocks)):
        return
    rows, answer = concatenate(parts), report.answer
    columns = () if style.columns else report.key_columns(rows)
    notes = report.notes(rows)
    if len(rows) > 1 and (rows.case == rows.case[0]).all():
        notes.append(_PICKED)
    given = [*answer.remarks.conditions, *answer.own_conditions]
    yield from write(
        report,
        style,
        claims=report.claims(rows, style.digits or report.digits(rows)),
        table=markdown_table(report, [rows], style._replace(header=True, title=None), columns),
        conditions=every_condition(rows, answer.schema.evidence, given),
        notes=notes,
        methods=rows.method,
        goal=answer.gate.verdict() if answer.gate else "",
        record=getattr(answer, "record", None),
    )
