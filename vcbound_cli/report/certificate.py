"""The format `report`: a short Markdown text for a reader who was not there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..bounds.catalogue import METHODS
from ..bounds.method import Method
from ..bounds.sources import WORKS
from ..errors import FieldError
from ..rows import certificate_form as form
from ..rows.certificate_form import MAX_ROWS
from ..rows.results import Results, concatenate
from .base import Style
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


def certificate(report: BoundView, blocks: Iterable[Results], style: Style) -> Iterator[str]:
    if not (parts := _gathered(blocks)):
        return
    rows = concatenate(parts)
    digits = style.digits or report.digits(rows)
    # A paragraph must not begin with the user's text, which could be taken for a list or a heading.
    yield (
        f"# {markdown(style.title or 'Certificate')}\n\n{form.CLAIM} "
        f"{markdown(' '.join(report.claims(rows, digits)))}\n"
    )
    if gate := report.answer.gate:
        yield f"\n{form.GOAL} {markdown(gate.verdict())}\n"
    yield f"\n{form.HEADINGS['numbers']}\n\n"
    yield from markdown_table(
        report,
        [rows],
        style._replace(header=True, title=None),
        () if style.columns else report.key_columns(rows),
    )
    assumptions = [condition.text for condition in report.answer.conditions(rows)]
    yield _section("conditions", assumptions)
    notes = [note for note in report.notes(rows) if note not in assumptions]
    notes += [_PICKED] if len(rows) > 1 and (rows.case == rows.case[0]).all() else []
    yield _section("notes", notes)
    yield _section("methods", (_method(METHODS[name]) for name in dict.fromkeys(rows.method)))
    version, arguments, digests = style.provenance
    files = (form.DIGEST.format(name, digest.hexdigest()) for name, digest in digests.items())
    yield _section("provenance", [f"vcbound {version}", *files, form.HOW_TO_CHECK])
    yield f"\n{form.HEADINGS['command']}\n\n    {form.join_command(['vcbound', *arguments])}\n"
