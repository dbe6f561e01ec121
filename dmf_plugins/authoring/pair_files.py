"""Reads before/after photos as people save them."""

import unicodedata
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

import cv2
import msgspec
import numpy as np

from dmf_core import DmfError
from dmf_core.effects.manifest import Word
from dmf_core.face import Face
from dmf_core.frame import Pixels
from dmf_plugins.authoring.pair_alignment import face_area, reframed
from dmf_plugins.collection import MAX_FACE_WIDTH, around_face, largest_face, list_photos
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.stages import Notify, StageProgress

MIN_PAIRS, MOST_PAIRS = 3, 400  # of each variant, and in all
FULL_SIZE_PAIRS = 120  # more are made smaller, so that they take no more memory
MIN_CHANGED_AREA = 0.002  # square face widths
MIN_LIKENESS = 0.5
MOST_STRETCH = 0.07  # generators round a picture's sides
NOISE_LEVELS = 9
LEAST_SOFTENING = 0.05  # the share of the skin's detail that a retouch takes away


class Pair(NamedTuple):
    before: Portrait
    after: Pixels
    variant: str | None = None


def read_pairs(folder: Path, progress: StageProgress, notify: Notify) -> list[Pair]:
    """The pairs that can be used; each of the others is named to `notify`, with the reason."""
    befores, afters = _photos_by_name(_side(folder, "before")), _afters(folder)
    wanted = [(name, variant) for variant, photos in afters.items() for name in photos]
    lonely = befores.keys() - {name for name, _ in wanted}
    wanted = sorted([*wanted, *((name, next(iter(afters))) for name in lonely)])
    zoom = min(1, FULL_SIZE_PAIRS / min(len(wanted) + 1, MOST_PAIRS)) ** 0.5
    read_before = lru_cache(1)(_read_before)  # variants share it
    pairs: list[Pair] = []
    for index, (name, variant) in enumerate(wanted):
        progress("Reading pairs", index / len(wanted))
        if len(pairs) == MOST_PAIRS:
            notify(f"Using the first {MOST_PAIRS} pairs; {len(wanted) - index} more are left out.")
            break
        try:
            paths = _only(befores[name], "before"), _only(afters[variant][name], _after(variant))
            pairs.append(
                _checked(_pair(name, *read_before(paths[0]), paths[1], zoom)._replace(variant=variant))
            )
        except DmfError as error:
            notify(f"Left out the pair {name}{f' in {variant}' if variant else ''}: {error}")
    for variant in afters:
        if (count := sum(pair.variant == variant for pair in pairs)) < MIN_PAIRS:
            raise DmfError(
                f"{folder} holds {count} usable pairs{f' in {variant}' if variant else ''}. "
                f"It takes at least {MIN_PAIRS}; ten are better."
            )
    return pairs


def pair_name(photo: Path) -> str:
    """A before and its after have the same. `photo` is a path from either's folder."""
    return unicodedata.normalize("NFC", photo.with_suffix("").as_posix()).casefold()


def _after(variant: str | None) -> str:
    return f"after-{variant}" if variant else "after"


def _afters(folder: Path) -> dict[str | None, dict[str, list[Path]]]:
    """By variant."""
    names = {path.name.lower() for path in folder.iterdir() if path.is_dir()}
    variants = sorted(name.removeprefix("after-") for name in names if name.startswith("after-"))
    if "after" in names or not variants:
        return {None: _photos_by_name(_side(folder, "after"))}
    try:
        msgspec.convert(variants, Annotated[list[Word], msgspec.Meta(max_length=64)])
    except msgspec.ValidationError as error:
        raise DmfError(
            f"In {folder}, name up to 64 variants with a-z, digits and hyphens, as after-pink/."
        ) from error
    return {variant: _photos_by_name(_side(folder, _after(variant))) for variant in variants}


def _side(folder: Path, name: str) -> Path:
    found = [path for path in folder.glob("*") if path.name.lower() == name and path.is_dir()]
    if len(found) != 1:
        raise DmfError(f"{folder} must hold one folder before/ and one folder after/, with matching names.")
    return found[0]


def _photos_by_name(side: Path) -> dict[str, list[Path]]:
    photos = defaultdict(list)
    for path in list_photos(side):
        photos[pair_name(path.relative_to(side))].append(path)
    return photos


def _only(paths: list[Path], side: str) -> Path:
    if len(paths) > 1:
        raise DmfError(f"{side}/ has several photos of that name ({', '.join(path.name for path in paths)})")
    if not paths:
        raise DmfError(f"{side}/ has no photo of that name")
    return paths[0]


def _read_before(path: Path) -> tuple[Pixels, Face]:
    if not (face := largest_face(pixels := read_photo(path))):
        raise DmfError(f"no face was found in {path.name}, or it is turned too far")
    return pixels, face


def _pair(name: str, before: Pixels, face: Face, after_path: Path, zoom: float) -> Pair:
    """At the smaller photo's size, and no larger than training needs."""
    after = read_photo(after_path)
    (height, width), (other_height, other_width) = before.shape[:2], after.shape[:2]
    if abs(np.log(width / height * other_height / other_width)) > MOST_STRETCH:
        raise DmfError(f"the photos have different shapes, {width}x{height} and {other_width}x{other_height}")
    scale = min(1, other_width / width, zoom * MAX_FACE_WIDTH / face.pose.scale)
    size, face = (round(width * scale), round(height * scale)), Face(face.mesh * scale)
    before, after = (
        np.asarray(cv2.resize(p, size, interpolation=cv2.INTER_AREA), np.uint8) for p in (before, after)
    )
    portrait, after = Portrait(name, *around_face(before, face)), around_face(after, face)[0]
    return Pair(*reframed(portrait, after))


def _checked(pair: Pair) -> Pair:
    if _likeness(pair) < MIN_LIKENESS:
        raise DmfError("the two are not the same photo; the after must be an edit of the before")
    change = cv2.absdiff(*(cv2.GaussianBlur(p, (0, 0), 1.2) for p in (pair.before.pixels, pair.after))).max(2)
    is_slight = (change > NOISE_LEVELS).sum() < MIN_CHANGED_AREA * pair.before.face.pose.scale**2
    if is_slight and _softening(pair) < LEAST_SOFTENING:
        raise DmfError("nothing changed between the two")
    return pair


def _softening(pair: Pair) -> float:
    """The share of the skin's faint blotches that the after has lost. A JPEG keeps them."""
    width, skin = pair.before.face.pose.scale, face_area(pair.before.face, pair.after.shape)
    before, after = (
        np.subtract(*(cv2.GaussianBlur(grey, (0, 0), radius * width)[skin] for radius in (0.008, 0.025)))
        for grey in (pair.before.pixels.mean(2), pair.after.mean(2))
    )
    faint = np.abs(before) <= np.median(np.abs(before))
    return float(before[faint] @ (before - after)[faint] / (before[faint] @ before[faint] + 1))


def _likeness(pair: Pair) -> float:
    """The share of the before's edges that the after has too, pointing the same way."""
    width = pair.before.face.pose.scale / 100
    greys = (cv2.GaussianBlur(p.mean(2), (0, 0), max(width, 1)) for p in (pair.before.pixels, pair.after))
    before, after = (np.array(np.gradient(grey)).reshape(2, -1) for grey in greys)
    strength = np.hypot(*before)
    agrees = (before * after).sum(0) > 0.9 * strength * np.hypot(*after)
    return float(agrees[strength >= np.quantile(strength, 0.85)].mean())
