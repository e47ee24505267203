"""Judge a certificate of release 0.2.0, which showed every method and had fewer conditions.

It is compared with what its command gives today from that release's methods, with no claim made of
them. What today's would add is reported, but does not make the old certificate too bold.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from .certificate_file import Certificate
from .certificates import (
    Rows,
    added_lines,
    compare_numbers,
    compare_sentence,
    is_same,
    shortened,
    table_rows,
)
from .findings import Finding

RELEASE = 2  # Its number in compat.py.
_VERSION = "0.2.0"
_POST_HOC_MARK = "\N{DAGGER}"
_POST_HOC = (
    "it is post-hoc: a method or a constant was picked after a look at the errors, and the bound "
    "does not pay for that"
)
_NUMBER = re.compile(r"(?<!\w)-?[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?")
# Words of a claim that have changed since: a pattern for today's, and then the release's.
_REWORDED = {
    "error rate minus B's": "error rate less B's",
    "will err less on the test set": "is better",
    r"more examples \(k = [0-9]+\)": "more examples",
    r"(?<=[0-9]) in total": "",
    ", test error = ": ", training error r1 = ",
}
# Today's claim of `holdout`, whose parts the release put in another order.
_RATE = re.compile(
    r"(?P<confidence>With [^,]*), the (?:true )?(?P<words>[-a-z]+ rate) of "
    r"(?:the model \((?P<column>.*?)\)|(?P<model>.*?))(?P<group> in the group .*)? "
    r"is (?P<limits>(?:at most|at least|between \S+ and) \S+)\."
    r"(?: On new data, that is .*? the class (?P<label>.*) that (?:the model|are wrong).*)?"
)
# How each condition starts that the release stated wherever it applied.
_ALWAYS_STATED = (
    "All the rules were fixed before these examples were seen",
    "Derived for this project and not peer reviewed",
    "Every setting that was tried is listed",
    "Neither model was trained, tuned or picked",
    "New data come from the same source",
    "The class of rules was fixed before",
    "The class was fixed beforehand, and its entropy",
    "The examples were drawn independently",
    "The models, classes, groups and any threshold were listed",
    "The prior does not depend on these N examples",
    "The prior, or the prefix-free code, was fixed",
    "The rule is rebuilt from the kept examples",
    "The test examples must have played no part",
    "This holds only if no candidate was proposed",
)


def is_earlier(certificate: Certificate) -> bool:
    """Return whether release 0.2.0 wrote a certificate."""
    return certificate.version == _VERSION and not certificate.says_how_to_check


def _in_old_words(text: str) -> str:
    for new, old in _REWORDED.items():
        text = re.sub(new, old, text)
    if not (rate := _RATE.fullmatch(text)):
        return text
    words = rate["words"] + " (1 - precision)" * (rate["words"] == "false-discovery rate")
    label = f" for the class {rate['label']}" if rate["label"] else ""
    subject = f"the true {words} of {rate['column'] or rate['model']}{label}{rate['group'] or ''}"
    return f"{rate['confidence']}, {subject} is {rate['limits']}."


def _numbers(rows: Rows, titles: set[str]) -> Rows:
    """Return some columns, apart from what says post-hoc: today more rows are known to be so."""
    kept = titles - {"choice"}
    return [
        (line, {t: cell.replace(_POST_HOC_MARK, "") for t, cell in cells.items() if t in kept})
        for line, cells in rows
    ]


def _is_post_hoc(due: Certificate) -> bool:
    is_picked = any("post-hoc choice" in line.text for line in due.lines("notes"))
    names_a_winner = re.search(r", by [-.\w]+\.", due.lines("claim")[0].text) is not None
    rows = due.lines("numbers")
    return (is_picked and names_a_winner) or any(_POST_HOC_MARK in row.text for row in rows)


def _has_numbers_of(text: str, other: str) -> bool:
    """Return whether a text has all the numbers of the other, in their order."""
    numbers = iter(_NUMBER.findall(text))
    return all(any(is_same(x, y) for y in numbers) for x in _NUMBER.findall(other))


def _claim(stored: Certificate, due: Certificate, today: Callable[[], str]) -> Iterator[Finding]:
    (number, text), due_text = stored.lines("claim")[0], due.lines("claim")[0].text
    wordings = (due_text, _in_old_words(due_text))
    gives = f"its command gives {shortened(due_text)}"
    if len(stored.lines("claim")) > 1 or not any(_has_numbers_of(x, text) for x in wordings):
        yield Finding(number, "claim", "too-bold", gives)
    elif not any(is_same(text, wording) for wording in wordings):
        yield Finding(number, "claim", "unchecked", f"its words differ: {gives}")
    else:
        remarks = [f"release {_VERSION} wrote it, so its notes are not compared"]
        if not is_same(text, due_text):
            remarks.append(f"in today's words it is {shortened(due_text)}")
        if _is_post_hoc(due):
            remarks.append(f"{_POST_HOC}; {today()}")
        yield from (Finding(number, "claim", "confirmed", remark) for remark in remarks)


def _conditions(stored: Certificate, due: Certificate) -> Iterator[Finding]:
    said = " ".join(
        line.text for p in ("conditions", "notes", "methods") for line in stored.lines(p)
    )
    place = stored.place("conditions")
    for _, text in due.lines("conditions"):
        # The release put a method's caveat after its source, without the method's name.
        if re.sub(r"^[-.\w]+: ", "", text) in said:
            continue
        if text.startswith(_ALWAYS_STATED):
            yield Finding(place, "conditions", "too-bold", f"it lacks {shortened(text)}")
        else:
            yield Finding(place, "conditions", "confirmed", f"today's would add {shortened(text)}")


def differences_of_earlier(
    stored: Certificate, due: Certificate, today: Callable[[], str]
) -> Iterator[Finding]:
    """Yield the findings on an old certificate. `today` gives a sentence on today's claim."""
    yield from _claim(stored, due, today)
    if stored.lines("goal"):
        yield from compare_sentence(stored, due, "goal")
    elif due.lines("goal"):
        reason = f"today's would add {shortened(due.lines('goal')[0].text)}"
        yield Finding(stored.place("goal"), "goal", "confirmed", reason)
    rows = table_rows(stored)
    titles = {title for _, cells in rows for title in cells}
    kept, due_kept = (_numbers(each, titles) for each in (rows, table_rows(due)))
    yield from compare_numbers(kept, due_kept, stored.place("numbers"))
    yield from _conditions(stored, due)
    for part in ("title", "provenance", "text"):
        yield from added_lines(stored, due, part)
