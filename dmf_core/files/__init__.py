"""Files that appear whole or not at all."""

from dmf_core.files.atomic import atomic_write

__all__ = ["atomic_write"]
