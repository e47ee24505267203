"""Moved to verify/command.py."""

from importlib import import_module

verify = import_module("vcbound_cli.verify.command").verify
