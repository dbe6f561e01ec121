"""Reads before/after photos as people save them."""

import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core import DmfError
from dmf_core.frame import Pixels
from dmf_plugins.collection import around_face, largest_face, list_photos
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.stages import Notify, StageProgress

MIN_PAIRS, MOST_PAIRS = 3, 60
MIN_CHANGED_AREA = 0.002  # square face widths
MIN_LIKENESS = 0.5
NOISE_LEVELS = 9


class Pair(NamedTuple):
    before: Portrait
    after: Pixels


def read_pairs(folder: Path, progress: StageProgress, notify: Notify) -> list[Pair]:
    """The pairs that can be used; each of the others is named to `notify`, with the reason."""
    befores, afters = _photos_by_name(folder, "before"), _photos_by_name(folder, "after")
    names = sorted(befores.keys() | afters.keys())
    pairs: list[Pair] = []
    for index, name in enumerate(names):
        progress("Reading pairs", index / len(names))
        if len(pairs) == MOST_PAIRS:
            notify(f"Using the first {MOST_PAIRS} pairs; {len(names) - index} more are left out.")
            break
        try:
            pairs.append(_read_pair(name, _only(befores[name], "before"), _only(afters[name], "after")))
        except DmfError as error:
            notify(f"Left out the pair {name}: {error}")
    if len(pairs) < MIN_PAIRS:
        raise DmfError(
            f"{folder} holds {len(pairs)} usable pairs. It takes at least {MIN_PAIRS}; ten are better."
        )
    return pairs


def _photos_by_name(folder: Path, side: str) -> dict[str, list[Path]]:
    found = [path for path in folder.glob("*") if path.name.lower() == side and path.is_dir()]
    if len(found) != 1:
        raise DmfError(f"{folder} must hold one folder before/ and one folder after/, with matching names.")
    photos = defaultdict(list)
    for path in list_photos(found[0]):
        name = path.relative_to(found[0]).with_suffix("").as_posix()
        photos[unicodedata.normalize("NFC", name).casefold()].append(path)
    return photos


def _only(paths: list[Path], side: str) -> Path:
    if len(paths) > 1:
        raise DmfError(f"{side}/ has several photos of that name ({', '.join(path.name for path in paths)})")
    if not paths:
        raise DmfError(f"{side}/ has no photo of that name")
    return paths[0]


def _read_pair(name: str, before_path: Path, after_path: Path) -> Pair:
    before, after = read_photo(before_path), read_photo(after_path)
    (height, width), (other_height, other_width) = before.shape[:2], after.shape[:2]
    if abs(np.log(width / height * other_height / other_width)) > 0.015:
        raise DmfError(f"the photos have different shapes, {width}x{height} and {other_width}x{other_height}")
    size = min((width, height), (other_width, other_height))
    before, after = (
        np.asarray(cv2.resize(p, size, interpolation=cv2.INTER_AREA), np.uint8) for p in (before, after)
    )
    if not (face := largest_face(before)):
        raise DmfError(f"no face was found in {before_path.name}, or it is turned too far")
    pair = Pair(Portrait(name, *around_face(before, face)), around_face(after, face)[0])
    if _likeness(pair) < MIN_LIKENESS:
        raise DmfError("the two are not the same photo; the after must be an edit of the before")
    change = cv2.absdiff(*(cv2.GaussianBlur(p, (0, 0), 1.2) for p in (pair.before.pixels, pair.after))).max(2)
    if (change > NOISE_LEVELS).sum() < MIN_CHANGED_AREA * pair.before.face.pose.scale**2:
        raise DmfError("nothing changed between the two")
    return pair


def _likeness(pair: Pair) -> float:
    """The share of the before's edges that the after has too, pointing the same way."""
    width = pair.before.face.pose.scale / 100
    greys = (cv2.GaussianBlur(p.mean(2), (0, 0), max(width, 1)) for p in (pair.before.pixels, pair.after))
    before, after = (np.array(np.gradient(grey)).reshape(2, -1) for grey in greys)
    strength = np.hypot(*before)
    agrees = (before * after).sum(0) > 0.9 * strength * np.hypot(*after)
    return float(agrees[strength >= np.quantile(strength, 0.85)].mean())
