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
_PLACEHOLDER = re.compile(r"none|nil|nat|undefined|missing|-{1,3}|\.\.?|\N{EN DASH}|\N{EM DASH}")


def normalized(text: str) -> str:
    """Return a cell without outer spaces, and with one form for each letter, digit and sign."""
    return unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")


def is_missing(text: str) -> bool:
    """Return whether a cell holds a missing value, such as a blank, `NA`, `None` or `#DIV/0!`."""
    return is_always_missing(text) or is_placeholder(text)


def is_always_missing(text: str) -> bool:
    """Return whether a cell is a missing value that could not also be the name of a class."""
    return _ALWAYS_MISSING.fullmatch(normalized(text).casefold()) is not None


def is_placeholder(text: str) -> bool:
    """Return whether a cell is missing among numbers, but could be a class: `None`, `-`, `.`."""
    return _PLACEHOLDER.fullmatch(normalized(text).casefold()) is not None
