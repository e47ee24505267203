"""A `Table` into a test set, a sample, candidates or cases, and every doubt about it."""
