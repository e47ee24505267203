"""Numbers and ranges as people type them, and the limits that they must keep."""
