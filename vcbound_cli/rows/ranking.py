"""Forwards to `..solve.ranking` while its users move."""

from ..solve.ranking import best_rows, ranked

__all__ = ["best_rows", "ranked"]
