"""Proves that a wheel is one effect's data and nothing else, before any installer sees it."""

import csv
import lzma
import re
import stat
import zlib
from collections import Counter
from email.parser import HeaderParser
from importlib.metadata import version as installed_version
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from dmf_core import DmfError
from dmf_core.effects.catalog import listing_of, usable
from dmf_core.effects.effect import (
    DISTRIBUTION_PREFIX,
    ENTRY_POINT_GROUP,
    MAX_ADAPTER_BYTES,
    PREVIEW_NAMES,
    Effect,
    distribution_name,
    package_name,
    read_package,
)
from dmf_core.effects.manifest import MANIFEST_NAME, Manifest
from dmf_core.files import MAX_BYTES

MAX_WHEEL_BYTES = MAX_ADAPTER_BYTES + 44_000_000
MAX_WHEEL_FILES = 100
CORE = "dmf-core"

_DATA_FILE = r"__init__\.py|effect\.toml|preview\.[a-z]+|[\w-]+\.safetensors"
_INFO_FILE = (
    r"METADATA|WHEEL|RECORD|entry_points\.txt|top_level\.txt"
    r"|(licenses/)?(LICEN[CS]E|COPYING|NOTICE|AUTHORS)[\w-]*(\.(txt|md|rst))?"
)
_UNREADABLE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, zlib.error, lzma.LZMAError, csv.Error)


def package_files(manifest: Manifest) -> set[str]:
    """All that an effect's package may hold."""
    tables = manifest.adapters, *(part.adapters for part in manifest.parts)
    return {"__init__.py", MANIFEST_NAME, *PREVIEW_NAMES, *(a.file for t in tables for a in t.values())}


def verify_wheel(wheel: Path, scratch: Path) -> Effect:
    """The wheel's effect, unpacked under `scratch`, if it is data only, whole and usable here."""
    try:
        return _verify(wheel, scratch)
    except (ValueError, *_UNREADABLE) as error:
        raise DmfError(f"{wheel.name} is refused: {error}.") from error


def _verify(wheel: Path, scratch: Path) -> Effect:
    distribution, version, _, _ = parse_wheel_filename(wheel.name)
    if not distribution.startswith(DISTRIBUTION_PREFIX):
        raise ValueError(f"an effect's distribution is called {distribution_name('NAME')}")
    name = distribution.removeprefix(DISTRIBUTION_PREFIX)
    package, info = package_name(name), f"{package_name(name)}-{version}.dist-info"
    if wheel.stat().st_size > MAX_WHEEL_BYTES:
        raise ValueError(f"it is over the limit of {MAX_WHEEL_BYTES:,} bytes")
    with ZipFile(wheel) as archive:
        _check_members(archive, package, info)
        _check_metadata(_text(archive, f"{info}/METADATA"), distribution, version)
        _check_entry_points(_text(archive, f"{info}/entry_points.txt"), name)
        _check_record(_text(archive, f"{info}/RECORD"), archive)
        if _text(archive, f"{package}/__init__.py").strip():
            raise ValueError(f"{package}/__init__.py is not empty, and an effect holds no code")
        _text(archive, f"{package}/{MANIFEST_NAME}")
        archive.extractall(scratch)
    return _read_contents(scratch / package, name, str(version))


def _check_members(archive: ZipFile, package: str, info: str) -> None:
    members = archive.infolist()
    if len(members) > MAX_WHEEL_FILES or sum(member.file_size for member in members) > MAX_WHEEL_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_WHEEL_FILES} files or {MAX_WHEEL_BYTES:,} bytes")
    allowed = re.compile(rf"{package}/({_DATA_FILE})?|{re.escape(info)}/({_INFO_FILE}|licenses/)?", re.ASCII)
    # Without case, because two such names are one file on Windows and macOS.
    counts = Counter(member.filename.casefold() for member in members)
    for member in members:
        if not allowed.fullmatch(member.orig_filename):
            raise ValueError(f"it holds {member.orig_filename}, which is no part of an effect's data")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise ValueError(f"{member.filename} is a link")
        if counts[member.filename.casefold()] > 1:
            raise ValueError(f"it holds {member.filename} twice")


def _text(archive: ZipFile, name: str) -> str:
    if name not in archive.namelist():
        raise ValueError(f"it lacks {name}")
    if archive.getinfo(name).file_size > MAX_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_BYTES:,} bytes")
    with archive.open(name) as file:
        return file.read(MAX_BYTES).decode()


def _check_metadata(text: str, distribution: str, version: Version) -> None:
    metadata = HeaderParser().parsestr(text)
    names = [canonicalize_name(name) for name in metadata.get_all("Name", [])]
    if names != [distribution] or [Version(text) for text in metadata.get_all("Version", [])] != [version]:
        raise ValueError("its metadata gives another name or version than its file name")
    for requirement in map(Requirement, metadata.get_all("Requires-Dist", [])):
        if canonicalize_name(requirement.name) != CORE or requirement.url:
            raise ValueError(f"it depends on {requirement}, and an effect may depend on {CORE} alone")
        if not requirement.specifier.contains(installed_version(CORE), prereleases=True):
            raise ValueError(f"it needs {requirement}, and this is {installed_version(CORE)}")


def _check_entry_points(text: str, name: str) -> None:
    # Compared as text, so that no installer can read a script or a plugin where we read none.
    group, entry = f"[{ENTRY_POINT_GROUP}]", f"{name} = {package_name(name)}"
    lines = [line.replace(" ", "") for line in text.splitlines() if line.strip()]
    if lines != [group, entry.replace(" ", "")]:
        raise ValueError(f"its only entry point must be `{entry}` in {group}, with no scripts or plugins")


def _check_record(text: str, archive: ZipFile) -> None:
    # Uninstalling deletes whatever RECORD lists.
    members = set(archive.namelist())
    for row in csv.reader(text.splitlines()):
        if row and row[0] not in members:
            raise ValueError(f"its RECORD claims {row[0]}, which is not in it")


def _read_contents(folder: Path, name: str, version: str) -> Effect:
    effect = read_package(folder, version)
    if effect.name != name:
        raise ValueError(f"its manifest is for {effect.name}, not {name}")
    if extra := sorted({path.name for path in folder.iterdir()} - package_files(effect.manifest)):
        raise ValueError(f"it holds {extra[0]}, which its manifest does not name")
    for backbone in effect.manifest.adapters:
        effect.intact_adapter_file(backbone)
    return usable(listing_of(effect))
