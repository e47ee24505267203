"""Forwards to `..rows.results` while its users move."""

from ..rows.results import (
    A_PRIORI,
    NOT_APPLICABLE,
    OK,
    POST_HOC,
    VACUOUS,
    WEAK,
    Results,
    concatenate,
    merge_by_case,
)

__all__ = [
    "A_PRIORI",
    "NOT_APPLICABLE",
    "OK",
    "POST_HOC",
    "VACUOUS",
    "WEAK",
    "Results",
    "concatenate",
    "merge_by_case",
]
