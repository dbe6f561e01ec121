"""Reads manifests, asset packs and registries into typed values."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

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
        raise DmfError(f"{origin}: {' '.join(reason.split())}{_hint(str(error), schema)}") from error


def _hint(reason: str, schema: type) -> str:
    """What to write in place of an unknown key or a wrong choice."""
    fault = re.fullmatch(
        r"(?s)(?:Object contains unknown field `(.*?)`|Invalid enum .*?)(?: - at `\$(\S*)`)?", reason
    )
    if fault is None:
        return ""
    node: Any = inspect.type_info(schema)
    for step in re.findall(r"\w+|\[.*?\]", fault[2] or ""):
        if isinstance(node, inspect.StructType):
            node = next((field.type for field in node.fields if field.encode_name == step), None)
        elif isinstance(node, inspect.DictType | inspect.CollectionType):
            node = node.value_type if isinstance(node, inspect.DictType) else node.item_type
        node = node.types[0] if isinstance(node, inspect.UnionType) else node  # the other is None
    if isinstance(node, inspect.LiteralType):
        return f". Choose one of: {', '.join(map(str, node.values))}"
    keys = [field.encode_name for field in node.fields] if isinstance(node, inspect.StructType) else []
    nearest = get_close_matches((fault[1] or "").casefold(), keys, 1, 0.7)
    return f". Did you mean `{nearest[0]}`?" if nearest else f". The keys are: {', '.join(keys)}" * bool(keys)


def _quote_line(text: str, error: ValueError) -> str:
    """The line at fault, escaped, so that a no-break space or a curly quote shows."""
    place = re.search(r"\(at line (\d+), column \d+\)\Z", str(error))
    if place is None:
        return ""
    line = text.split("\n")[int(place[1]) - 1].removesuffix("\r")
    return f": {line[:80]!a}"
