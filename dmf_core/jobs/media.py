"""Finds the plugin that reads a file."""

from pathlib import Path

from dmf_core.errors import DmfError
from dmf_core.interfaces import Media
from dmf_core.plugins import call_each, with_defaults


def media_for(source: Path) -> Media:
    for media in _installed():
        if media.reads(source):
            return with_defaults(media, Media)
    raise DmfError(f"No installed plugin reads {source}")


def media_suffixes() -> set[str]:
    return {suffix for media in _installed() for suffix in media.suffixes}


def _installed() -> list[Media]:
    """In pluggy's order, which puts a hook that says `trylast` last."""
    return call_each("dmf_media", lambda media: media)[::-1]
