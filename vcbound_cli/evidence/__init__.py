"""What was observed: a count of errors, the scores of candidates, or a labelled sample."""
