"""Forwards to `..solve.question` while its users move."""

from ..solve.question import FAMILIES, LISTS, SIDES, Question, Request

__all__ = ["FAMILIES", "LISTS", "SIDES", "Question", "Request"]
