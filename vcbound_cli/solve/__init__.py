"""Run methods on problems: evaluate, rank, sweep, select and plan."""
