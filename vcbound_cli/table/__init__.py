"""Files and arrays into one `Table` of whole columns."""
