"""Reading tables, writing rows and drawing plots."""
