"""The `dmf` command."""

from dmf_core.cli.app import main

__all__ = ["main"]
