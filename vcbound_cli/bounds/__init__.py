"""The bounds. A theorem, its tuning and its entry in the catalogue stand in one file.

docs/mathematics/bounds.md has the notation.
"""
