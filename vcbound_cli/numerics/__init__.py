"""Special functions, searches and rounding. Nothing here depends on learning theory."""
