"""The release of vcbound."""

__version__ = "0.4.0"
