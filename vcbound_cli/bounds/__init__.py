"""The theorems, as pure functions of numbers or arrays. docs/bounds.md has the notation."""
