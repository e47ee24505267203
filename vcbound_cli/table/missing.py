"""The ways in which people and programs write a missing value. Every reader uses this list."""

from __future__ import annotations

import re
import unicodedata

# These never name a class: R, pandas, SQL, Weka, C's printf, and the errors of spreadsheets.
_ALWAYS_MISSING = re.compile(
    r"""
    | \? | na | n/a | n\.a\. | null | \\n
    | [<(\[] (na|n/a|nan|nat|null|nil|none|missing) [>)\]]
    | (np\.|numpy\.)? [+-]? nan (\(\w*\))? %? | pd\.na | [+-]? 1\.\#(ind|qnan|snan) 0*
    | \#(n/a(\ n/a)?|na|nv|n/[bd]|getting_data) | \#[¡¿]?[^\W\d][\w/.]*[!?] | \#{3,} | err:[0-9]{3}
    """,
    re.VERBOSE,
)
# These stand for a missing value too, but some tasks have a class of the same name.
_WORD_PLACEHOLDERS = {"none", "nil", "nat", "undefined", "missing"}
_MARK_PLACEHOLDERS = {"-", "--", "---", ".", "..", "\N{EN DASH}", "\N{EM DASH}"}


def _normalized(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-").casefold()


def is_missing(text: str) -> bool:
    """Return whether a cell holds a missing value, such as a blank, `NA`, `None` or `#DIV/0!`."""
    return is_always_missing(text) or is_placeholder(text)


def is_always_missing(text: str) -> bool:
    """Return whether a cell is a missing value that could not also be the name of a class."""
    return _ALWAYS_MISSING.fullmatch(_normalized(text)) is not None


def is_placeholder(text: str) -> bool:
    """Return whether a cell is missing among numbers, but could be a class: `None`, `-`, `.`."""
    key = _normalized(text)
    return key in _WORD_PLACEHOLDERS or key in _MARK_PLACEHOLDERS


def is_plainly_missing(text: str) -> bool:
    """Return whether a cell is blank, or one of the commonest marks for that, such as `NA`."""
    return _normalized(text) in {"", "na", "n/a", "#n/a", "nan", "null", "?"}
