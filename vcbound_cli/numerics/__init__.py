"""Special functions, searches and rounding. Nothing here knows of learning theory."""
