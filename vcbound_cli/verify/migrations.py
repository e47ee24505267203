"""Judge a certificate of an earlier release, by writing today's answer as that release would have.

The command is repeated with the release's methods, and its certificate is put into the release's
words. The two are then compared as strictly as any others, so a claimed version excuses no line.

wordings.json has, for each release, the lines that it wrote for each condition, by the condition's
key, and for each method, in the order of its lists. So both may be reworded at will. Any other
sentence that is reworded needs an entry in `_REWORDED`.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..bounds.catalogue import METHODS
from ..bounds.ghost import GHOST_MOMENT, moment_bound
from ..bounds.local import Shell, localised
from ..bounds.method import Method
from ..bounds.question import Question, Request
from ..cli import options as opt
from ..cli.output import FAILED_GATE
from ..cli.planning import SELECT
from ..report.escaping import markdown
from ..rows.conditions import said_once
from . import Finding
from .certificates import Certificate, Line, differences, shortened, unescaped
from .replay import Given, Repeated, Replay, UncheckedError

WORDINGS = json.loads(Path(__file__).with_name("wordings.json").read_text("utf-8"))
_BEFORE_CLAIMS = "0.2.0"  # It showed each method's row, and had some conditions among its notes.
_POST_HOC_MARK = "\N{DAGGER}"
_METHOD = f"(?:{'|'.join(map(re.escape, METHODS))})"
_RATE = r"the (?:true )?([-a-z]+ rate) of (?:the model \((.*?)\)|(.*?))( in the group .*)?"
_LIMITS = r"is ((?:at most|at least|between \S+ and) \S+)\."

# For each release, newest first: a pattern for the next release's words, and then its own words.
_REWORDED: dict[str, dict[str, str]] = {
    "0.3.0": {},
    "0.2.0": {
        rf"{_RATE} {_LIMITS} On new data, that is .*? the class (.*) that (?:the model|are).*": (
            r"the true \1 of \2\3 for the class \6\4 is \5."
        ),
        r"(?<=the true error rate of )the model \((.*?)\)(?= i[sn] )": r"\1",
        "^(With .*true false-discovery rate)": r"\1 (1 - precision)",
        "error rate minus B's": "error rate less B's",
        "will err less on the test set": "is better",
        r"more examples \(k = [0-9]+\)": "more examples",
        r"(?<=[0-9]) in total": "",
        ", test error = ": ", training error r1 = ",
        "^(fnr|fpr|fdr): the share .*": "",
        "and no limit is proven": "and the bound is 1",
        "so it says little": "so no better than tossing a coin",
        "the bound is 1, which says nothing;": "says nothing here;",
        r"The rate gives no whole count of errors; the count is rounded outward for (.*)\.": (
            r"The rate is no whole count of errors; for \1 it is rounded outward to one."
        ),
        " --power sets the least chance to pass.": "",
        r"^post-hoc \(.*\): tuned or picked after seeing the errors.*": "",
        "^(catoni-4.7: for its example|An answer holds only if|Each method's rows hold).*": "",
    },
}
# Notes that a release wrote, and that cannot be worked out today. None can hold free text.
_WITHDRAWN_ADVICE = (
    r" A fifth of the examples, kept out of training as a test set, would prove a risk of at most "
    r"[-.e0-9]+ at the same error rate \(vcbound holdout -N [0-9]+ --errors [0-9]+\), but expect "
    r"more errors on a test set than in training\."
)
_NO_ADVICE = r"The bound is vacuous( in the first such case \(N = [0-9]+\))?\."
_POST_HOC_NOTE = (
    rf"post-hoc \({_METHOD}(, {_METHOD})*\): chosen or tuned after seeing r1, which the theorem "
    r"does not pay for\. (--tune-at R|Naming one --method) makes the choice in advance\."
)
_JOINT = r"(?<=\.) (?=Scored as: |Some scores are no whole count)"  # Two conditions in one line.
# The conditions of a cautious reading, which can make an honest certificate bolder than today's.
_REREADINGS = {"worst-count", "means-of-folds"}
_LAST_METHODS = ("union", "bracketing")  # Of 0.1.0 and 0.2.0. A list had the later ones last.
_METRIC_NOTES = {  # Of 0.2.0.
    "fnr": "fnr: the miss rate, among the examples of the class.",
    "fpr": "fpr: the false-alarm rate, among the examples of the other classes.",
    "fdr": "fdr: the false-discovery rate (1 - precision), among the examples predicted to be of "
    "the class.",
}
_GHOST_MOMENT = replace(GHOST_MOMENT, compute=moment_bound)  # It was looser with no errors.


def _request_of(version: str, picks_best: bool, request: Request) -> Request:
    """Return a request that asks for what it did in a release."""
    names = list(WORDINGS["0.3.0"]["methods"])
    later_than = [names[names.index(last) + 1 :] for last in _LAST_METHODS]

    def as_released(method: Method) -> Method:
        if method.base == GHOST_MOMENT.name:
            return localised(_GHOST_MOMENT, list(map(Shell.parse, request.shells)))
        return _GHOST_MOMENT if method is GHOST_MOMENT else method

    class Earlier(Request):
        def whole_list(self, name: str) -> list[Method]:
            had = [m for m in super().whole_list(name) if m.name in WORDINGS[version]["methods"]]
            return sorted(had, key=lambda method: [method.name in later for later in later_than])

        def among(self, allowed: Sequence[Method]) -> list[Method]:
            had = [m for m in allowed if m.name in WORDINGS[version]["methods"]]
            return list(map(as_released, super().among(had)))

        def ask(self, given: Collection[str] = ()) -> Question:
            question = super().ask(given)
            return question._replace(methods=tuple(map(as_released, question.methods)))

    if version == _BEFORE_CLAIMS:
        request = request._replace(claim=False, best=picks_best)
    return Earlier(*request)


def _repeat_as_released(stored: Certificate, replay: Replay) -> Repeated:
    """Repeat the command, with each default that has changed since set as the certificate shows."""
    picks_best = opt.BEST in replay.given or SELECT in replay.given
    run = partial(replay.run, migrate=partial(_request_of, stored.version, picks_best))
    more: Given = {}
    asked = ",".join(replay.given.get(opt.METHOD, ["all"])).lower()
    if replay.name == "difference" and stored.parts["methods"] and "all" in asked:
        more = {opt.METHOD: tuple(text.partition(":")[0] for text in stored.texts("methods"))}
    repeated = run(more)
    # Of two labels, a release took the later for the positive one. Today each has its rows.
    labels = {unescaped(row.get("class", "")) for row in stored.rows} - {""}
    has_more_rows = len(repeated.certificate.rows) > len(stored.rows)
    if opt.POSITIVE in replay.given or not has_more_rows or len(labels) != 1:
        return repeated
    of_one_class = run({**more, opt.POSITIVE: tuple(labels)})
    if repeated.status == FAILED_GATE != of_one_class.status:
        raise UncheckedError(
            "its command does not say which class is positive, and misses its goal for the other "
            "class; make it again with --positive"
        )
    return of_one_class


def _reworded(text: str, version: str) -> str:
    for release, changes in _REWORDED.items():
        for pattern, words in changes.items():
            text = re.sub(pattern, words, text)
        if release == version:
            break
    return text


def _put_in_released_words(stored: Certificate, repeated: Repeated) -> list[str]:
    """Reword the repeated certificate. Return the conditions that only today's has."""
    wordings, due = WORDINGS[stored.version], repeated.certificate
    texts = {part: due.texts(part) for part in ("claim", "goal", "legend", "notes")}
    texts["conditions"] = [
        markdown(wording.format_map(defaultdict(str, condition.values)))
        for condition in repeated.conditions
        for wording in wordings["conditions"].get(condition.key, ())
    ]
    later = [c for c in said_once(repeated.conditions) if c.key not in wordings["conditions"]]
    texts["conditions"] += {markdown(c.text) for c in later} & {*stored.texts("conditions")}
    for part, own in texts.items():
        due.parts[part] = [Line(0, old) for x in own if (old := _reworded(x, stored.version))]
    names = [text.partition(":")[0] for text in due.texts("methods")]
    due.parts["methods"] = [Line(0, markdown(wordings["methods"].get(x, x))) for x in names]
    return [c.text for c in later if markdown(c.text) not in texts["conditions"]]


def _take_out_withdrawn(stored: Certificate) -> Iterator[Finding]:
    """Drop the withdrawn sentences, and give each condition that was joined its own line."""
    lines, stored.parts["notes"] = stored.parts["notes"], []
    withdrawn = _POST_HOC_NOTE if stored.version == _BEFORE_CLAIMS else _NO_ADVICE
    for number, text in lines:
        if advice := re.search(_WITHDRAWN_ADVICE, text):
            reason = f"vcbound has withdrawn the advice {shortened(advice[0].strip())}"
            yield Finding(number, "notes", "confirmed", reason)
            text = text.replace(advice[0], "")
        if not re.fullmatch(withdrawn, text):
            stored.parts["notes"].append(Line(number, text))
    for part in ("notes", "conditions"):
        lines = stored.parts[part]
        stored.parts[part] = [Line(n, x) for n, text in lines for x in re.split(_JOINT, text)]


def _post_hoc_remark(due: Certificate, replay: Replay) -> Iterator[str]:
    """Say if a certificate of 0.2.0 claims a bound that was picked or tuned on the errors."""
    is_picked = any("post-hoc choice" in text for text in due.texts("notes"))
    names_a_winner = re.search(r", by [-.\w]+\.", due.texts("claim")[0])
    if (is_picked and names_a_winner) or _POST_HOC_MARK in "".join(due.texts("numbers")):
        try:
            today = f"today's claim is {shortened(replay.run().certificate.texts('claim')[0])}"
        except UncheckedError as error:
            today = f"there is no claim to set beside it, as today {error}"
        yield (
            "it is post-hoc: a method or a constant was picked after a look at the errors, and the "
            f"bound does not pay for that; {today}"
        )


def _arrange_as_before_claims(stored: Certificate, due: Certificate) -> None:
    """Take out of both certificates what 0.2.0 arranged otherwise."""
    if stored.rows and "vapnik" not in stored.rows[0]:
        for row in due.rows:
            row.pop("vapnik", None)
    metrics = _METRIC_NOTES.keys() & {row.get("metric", "") for row in due.rows}
    due.parts["notes"] += [Line(0, _METRIC_NOTES[metric]) for metric in sorted(metrics)]
    legend = f"{_POST_HOC_MARK} post-hoc: chosen or tuned on the observed error."
    for each in (stored, due):
        each.parts["conditions"] += each.parts.pop("notes", [])
        # Today more rows are known to be post-hoc than were then.
        each.parts["legend"] = [line for line in each.parts["legend"] if line.text != legend]
        for row in each.rows:
            for title, cell in row.items():
                row[title] = cell.replace(_POST_HOC_MARK, "").replace("post-hoc", "a-priori")


def differences_of_earlier(stored: Certificate, replay: Replay) -> tuple[list[Finding], Repeated]:
    """Return the findings on a certificate of a release in `WORDINGS`, and the run behind them."""
    repeated = _repeat_as_released(stored, replay)
    due, added = repeated.certificate, {"conditions": _put_in_released_words(stored, repeated)}
    remarks = list(_take_out_withdrawn(stored))
    if stored.version == _BEFORE_CLAIMS:
        for reason in _post_hoc_remark(due, replay):
            remarks.append(Finding(stored.place("claim"), "claim", "confirmed", reason))
        if not stored.parts["goal"]:
            added["goal"] = [line.text for line in due.parts.pop("goal", [])]
        _arrange_as_before_claims(stored, due)
    for part, texts in added.items():
        reasons = (f"today's would add {shortened(text)}" for text in texts)
        remarks += [Finding(stored.place(part), part, "confirmed", reason) for reason in reasons]
    found = list(differences(stored, due))
    faulty = {finding.method for finding in found}
    rereadings = [c.text for c in repeated.conditions if c.key in _REREADINGS]
    if "numbers" in faulty and rereadings:
        raise UncheckedError(f"its input is read more cautiously today: {rereadings[0]}")
    return found + [remark for remark in remarks if remark.method not in faulty], repeated
