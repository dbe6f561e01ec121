"""Writing files so that they appear whole or not at all, and reading TOML."""

from dmf_core.files.atomic import atomic_write, draft_of, hidden_prefix, put_in_place
from dmf_core.files.destination import Destination
from dmf_core.files.numbering import COUNTER, is_numbered
from dmf_core.files.toml import MAX_BYTES, convert_table, parse_toml, read_toml

__all__ = [
    "COUNTER",
    "MAX_BYTES",
    "Destination",
    "atomic_write",
    "convert_table",
    "draft_of",
    "hidden_prefix",
    "is_numbered",
    "parse_toml",
    "put_in_place",
    "read_toml",
]
