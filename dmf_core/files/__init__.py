"""Writing files so that they appear whole or not at all, and reading TOML."""

from dmf_core.files.atomic import atomic_write, hidden_prefix
from dmf_core.files.destination import Destination
from dmf_core.files.toml import MAX_BYTES, convert_table, parse_toml, read_toml

__all__ = [
    "MAX_BYTES",
    "Destination",
    "atomic_write",
    "convert_table",
    "hidden_prefix",
    "parse_toml",
    "read_toml",
]
