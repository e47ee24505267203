"""Users' text stays text: it never becomes a formula, markup or a terminal command."""

from __future__ import annotations

import re

# Controls, and the characters that break or reorder a line.
_UNSEEN = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_SIGNED_NUMBER = r"[+-](?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?"


def _spelled_out(text: str, characters: str) -> str:
    if text.isprintable():
        return text
    return re.sub(f"[{characters}]", lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return _spelled_out(text, _UNSEEN + "\t\n\r")


def delimited(text: str, delimiter: str) -> str:
    """Escape a CSV or TSV cell. An apostrophe keeps a spreadsheet from running it as a formula."""
    text = _spelled_out(text, _UNSEEN + "\t" if delimiter == "\t" else _UNSEEN)
    risky = text[:1] in ("\t", "\r") or text.lstrip()[:1] in ("=", "+", "-", "@")
    if risky and not re.fullmatch(_SIGNED_NUMBER, text.strip()):
        text = "'" + text
    if delimiter in text or '"' in text or "\n" in text or "\r" in text or text[:1] == " ":
        return '"' + text.replace('"', '""') + '"'
    return text


def markdown(text: str) -> str:
    # An underscore between letters is no emphasis, and column names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def paragraph(text: str) -> str:
    """Escape Markdown that starts a line, where a user's name could open a list or a heading."""
    return re.sub(r"^([0-9]*)([-+#=.)])", r"\1\\\2", markdown(text.strip()))
