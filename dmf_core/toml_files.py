"""Reads manifests, asset packs and registries into typed values."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dmf_core.errors import DmfError

MAX_BYTES = 1_000_000
MAX_KEY_PARTS = 32

# tomllib's time and memory grow with the square of a dotted key's length.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)

T = TypeVar("T")


def read_toml(path: Path | str, schema: type[T]) -> T:
    """The file as a `schema`, or a DmfError that names the file and the key at fault."""
    path = Path(path)
    try:
        if not path.is_file():
            raise DmfError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DmfError(f"{path}: {error.strerror}") from error
    return parse_toml(data, schema, str(path))


def parse_toml(data: bytes, schema: type[T], origin: str) -> T:
    """Like `read_toml`, for bytes; `origin` names them in errors."""
    if len(data) > MAX_BYTES:
        raise DmfError(f"{origin}: larger than the limit of {MAX_BYTES:,} bytes")
    try:
        text = data.decode("utf-8-sig")
        if _DEEP_KEY.search(text):
            raise DmfError(f"{origin}: a dotted key has more than the limit of {MAX_KEY_PARTS} parts")
        table = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise DmfError(f"{origin}: not UTF-8 text; save it again with the encoding UTF-8") from error
    except RecursionError as error:
        raise DmfError(f"{origin}: values are nested too deeply") from error
    except ValueError as error:
        raise DmfError(f"{origin}: not valid TOML: {error}{_quote_line(text, error)}") from error
    return convert_table(table, schema, origin)


def convert_table(table: dict[str, Any], schema: type[T], origin: str) -> T:
    """A parsed table as a `schema`."""
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        reason = str(error).replace("`$.", "`").replace("field", "key", 1)
        raise DmfError(f"{origin}: {' '.join(reason.split())}") from error


def _quote_line(text: str, error: ValueError) -> str:
    """The line at fault, escaped, so that a no-break space or a curly quote shows."""
    place = re.search(r"\(at line (\d+), column \d+\)\Z", str(error))
    if place is None:
        return ""
    line = text.split("\n")[int(place[1]) - 1].removesuffix("\r")
    return f": {line[:80]!a}"
