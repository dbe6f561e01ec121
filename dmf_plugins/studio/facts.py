"""What the page needs to know, and what never changes while the studio runs."""

import math

from dmf_core.effects.choice import MAX_PROMPT_CHARACTERS
from dmf_plugins.media.formats import CODECS, VIDEO_SUFFIXES
from dmf_plugins.media.photo.formats import PHOTO_SUFFIXES
from dmf_plugins.media.video.encoding import OVERLAY_FORMATS
from dmf_plugins.studio.edit.order import MAX_STACKED
from dmf_plugins.studio.options import StudioOptions
from dmf_plugins.studio.product import Shown


def page_facts(options: StudioOptions) -> Shown:
    limits = options.limits
    kept = f"{limits.away_seconds / 60:g} minutes after you close this page"
    if limits.idle_seconds < math.inf:
        kept += f", or after {limits.idle_seconds / 60:g} minutes in which you do nothing"
    length = f"{limits.seconds:g} seconds" if limits.seconds < 600 else f"{limits.seconds // 60:g} minutes"
    return {
        "title": options.title,
        "tagline": "Put an effect on your video, photo or camera."
        if options.audience
        else "Face effects for real video",
        "privacy": f"Your uploads and results are not shown to other visitors, and are deleted {kept}.",
        "limit": f"Up to {limits.megabytes:g} MB and {length}",
        "megabytes": limits.megabytes,
        "seconds": limits.seconds,
        "accept": ",".join(["video/*", "image/*", *sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)]),
        "codecs": {name: CODECS[name].title for name in limits.codecs},
        "overlay_codecs": list(OVERLAY_FORMATS),
        "most_stacked": MAX_STACKED,
        "longest_prompt": MAX_PROMPT_CHARACTERS,
    }
