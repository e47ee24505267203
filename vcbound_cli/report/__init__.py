"""Results into formats, prose and figures."""
