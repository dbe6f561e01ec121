"""What is installed, and whether it works. It must run where the rest does not, so each check is apart."""

import os
import platform
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, entry_points, metadata, requires, version
from typing import NamedTuple

from packaging.requirements import Requirement

from dmf_core.effects.catalog import list_effects
from dmf_core.plugins import ENTRY_POINT_GROUP, call_each, factories, plugin_manager
from dmf_plugins.shared.extras import install_command

DISTRIBUTION = "dmf-core"
_BUNDLES = ("all", "dev")
_PARTS = ("backbones", "trainers", "trackers", "occluders", "stabilizers", "finishers")
_DECODERS = ("h264", "hevc", "vp9", "libvpx-vp9", "libdav1d", "prores", "ffv1", "mjpeg", "aac", "opus", "mp3")


class Finding(NamedTuple):
    topic: str
    name: str
    detail: str
    broken: bool = False


_Row = tuple[str, str, bool]


def examine() -> list[Finding]:
    checks = {
        "version": _versions,
        "device": _device,
        "codecs": _codecs,
        "tracker": _tracker,
        "cache": _cache,
        "extra": _extras,
        "plugin": _plugins,
        "effect": _effects,
    }
    findings = []
    for topic, check in checks.items():
        try:
            for row in check():
                findings.append(Finding(topic, *row))
        except Exception as error:
            findings.append(Finding(topic, "check", repr(error), True))
    return findings


def _versions() -> Iterator[_Row]:
    yield DISTRIBUTION, version(DISTRIBUTION), False
    yield "python", f"{platform.python_version()} on {platform.platform()}", False
    for requirement in _requirements(""):
        yield requirement.name, *_installed(requirement)


def _device() -> Iterator[_Row]:
    from dmf_plugins.shared.networks import torch_device

    device = torch_device("auto")
    yield "auto", f"{device}, through torch" if device else "cpu, through ONNX Runtime", False
    yield "cpu", f"{platform.machine()}, {os.cpu_count()} cores", False


def _codecs() -> Iterator[_Row]:
    import av

    from dmf_plugins.media.formats import ALPHA_CODECS, CODECS, EDITING_CODECS, VIDEO_OUTPUTS

    yield "ffmpeg", av.ffmpeg_version_info, False
    encoders = {codec.encoder for table in (CODECS, EDITING_CODECS, ALPHA_CODECS) for codec in table.values()}
    encoders |= {output.sound_encoder for output in VIDEO_OUTPUTS.values() if output.sound_encoder}
    for kind, names in (("encoders", sorted(encoders)), ("decoders", _DECODERS)):
        missing = [name for name in names if name not in av.codecs_available]
        advice = f"PyAV lacks {', '.join(missing)}; install PyAV's own wheel"
        yield kind, advice if missing else ", ".join(names), bool(missing)


def _tracker() -> Iterator[_Row]:
    import numpy as np

    from dmf_core.frame import ArrayFrame
    from dmf_plugins.shared.trackers import new_tracker

    for name in factories("dmf_trackers"):
        new_tracker("all", name).track(ArrayFrame(np.zeros((64, 64, 3), np.uint8)))
        yield name, "runs", False


def _cache() -> Iterator[_Row]:
    from platformdirs import user_cache_path

    folder = user_cache_path("dmf", appauthor=False)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    yield "folder", f"{folder} ({size / 1e6:.0f} MB; safe to delete)", False


def _extras() -> Iterator[_Row]:
    for extra in metadata(DISTRIBUTION).get_all("Provides-Extra") or ():
        if extra not in _BUNDLES:
            found = {requirement.name: _installed(requirement) for requirement in _requirements(extra)}
            if missing := [name for name, (_, unmet) in found.items() if unmet]:
                yield extra, f"lacks {', '.join(missing)}; in dmf's checkout: {install_command(extra)}", False
            else:
                yield extra, ", ".join(f"{name} {detail}" for name, (detail, _) in found.items()), False


def _plugins() -> Iterator[_Row]:
    working = [label for label, _ in plugin_manager().list_name_plugin()]
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        origin = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
        loaded = any(label.startswith(f"{entry.name} (") for label in working)
        yield entry.name, origin if loaded else f"It does not load ({origin}); see stderr", not loaded
    for part in _PARTS:
        yield f"({part})", ", ".join(sorted(factories(f"dmf_{part}"))) or "none", False
    yield "(media)", ", ".join(call_each("dmf_media", lambda media: type(media).__name__)) or "none", False


def _effects() -> Iterator[_Row]:
    listings = list_effects()
    for listing in listings:
        yield listing.name, listing.problem or listing.location.version or "", bool(listing.problem)
    if not listings:
        yield "none", "To find some, run: dmf effects search", False


def _requirements(extra: str) -> list[Requirement]:
    """What that extra adds; "" is the core."""
    stated = [Requirement(line) for line in requires(DISTRIBUTION) or ()]
    return [r for r in stated if (r.marker.evaluate({"extra": extra}) if r.marker else not extra)]


def _installed(requirement: Requirement) -> tuple[str, bool]:
    """The version, or what is wrong with it; and whether something is."""
    try:
        found = version(requirement.name)
    except PackageNotFoundError:
        return "It is not installed", True
    if requirement.specifier.contains(found, prereleases=True):
        return found, False
    return f"{found} is installed, but {requirement.specifier} is needed", True
