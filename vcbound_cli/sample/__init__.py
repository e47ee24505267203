"""Classes of rules on a data set: their patterns and Rademacher averages."""
