"""Moved to verify/."""

from importlib import import_module

verify = import_module("vcbound_cli.verify").verify
