"""Moved to verify/findings.py."""

from importlib import import_module

Finding = import_module("vcbound_cli.verify.findings").Finding
