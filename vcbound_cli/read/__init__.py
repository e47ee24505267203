"""Files, as people really save them, into cases and evidence."""
