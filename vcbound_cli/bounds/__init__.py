"""The bounds. A theorem, its tuning and its entry in the catalogue stand in one file.

docs/bounds.md has the notation.
"""
