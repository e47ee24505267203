"""The form of an answer: its rows, their columns, and the schema that writers and readers share."""
