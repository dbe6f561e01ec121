"""Gets the wheel that a registry entry points to."""

from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urljoin, urlsplit

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from dmf_core import DmfError
from dmf_core.effects.effect import file_inside, file_sha256
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.download import download
from dmf_plugins.publishing.installer import download_wheel
from dmf_plugins.publishing.registry import Entry, Registry
from dmf_plugins.publishing.wheel import MAX_WHEEL_BYTES


def fetch_wheel(entry: Entry, registry: Registry, folder: Path) -> Path:
    """The entry's wheel, downloaded or built into the empty `folder` where need be. Not yet verified."""
    source = entry.source
    if source.path:
        wheel = _from_path(entry.name, source.path, registry.base, folder)
    elif source.url:
        wheel = _from_url(source.url, folder)
    else:
        wheel = download_wheel(f"{source.index}=={Version(entry.version)}", folder)
    if source.sha256 and file_sha256(wheel) != source.sha256:
        raise DmfError(f"{wheel.name} is refused: it does not have the SHA-256 that the registry gives.")
    return wheel


def _from_path(name: str, path: str, base: Path | str | None, folder: Path) -> Path:
    is_wheel = path.endswith(".whl")
    if isinstance(base, str) and is_wheel:
        return _from_url(urljoin(base, quote(path)), folder)
    if not isinstance(base, Path):
        raise DmfError(
            f"The effect {name} is not published as a wheel: it lies at {path} in the repository that holds "
            f"the registry. In a clone of that, run: dmf effects install {name} --registry registry.toml "
            "(or give the effect's wheel file in place of its name)."
        )
    source = file_inside(base, path)
    if not source.exists():
        raise DmfError(f"The registry says that {name} is at {source}, and nothing is there.")
    return source if is_wheel else Distribution(source).pack(folder)


def _from_url(url: str, folder: Path) -> Path:
    try:
        name = PurePosixPath(unquote(urlsplit(url).path).replace("\\", "/")).name
        parse_wheel_filename(name)
    except ValueError as error:
        raise DmfError(f"{url} does not end in the name of a wheel.") from error
    wheel = file_inside(folder, name)
    wheel.write_bytes(download(url, MAX_WHEEL_BYTES))
    return wheel
