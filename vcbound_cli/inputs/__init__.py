"""Every input, declared once, and the ways in which people write numbers and ranges."""
