"""The paper's training records, in the Hugging Face imagefolder layout."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from dmf_core import DmfError
from dmf_core.files import atomic_write
from dmf_core.interfaces import Captioner
from dmf_core.plugins import named
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.project import Project, art_digest, art_files, digest
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.collection import largest_face, list_photos, person_of
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.face_crop import cropped
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.stages import StageProgress

CONJUNCTIONS = ("with", "wearing", "and")
RECIPE_NAME = ".recipe.json"  # hidden, so that loaders do not take it for data
SAMPLES = 25


@dataclass(frozen=True)
class DatasetRecipe:
    size: int = 256
    captioner: str = "plain"
    captioner_model: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class DatasetReport:
    records: int
    added: int
    unusable: list[Path]


def make_dataset(
    effects: Sequence[Path],
    faces: Path,
    output: Path,
    recipe: DatasetRecipe | None = None,
    count: int | None = None,
    progress: StageProgress = lambda *_: None,
) -> DatasetReport:
    """One record for each effect on each photo, up to `count` photos. Records that exist are kept."""
    recipe = recipe or DatasetRecipe()
    assets = {project.effect.name: project.assets for project in map(Project, effects)}
    renderers = {name: Renderer.of_pack(read_pack(folder), folder) for name, folder in assets.items()}
    photos = [path for path in list_photos(faces) if not path.resolve().is_relative_to(output.resolve())]
    captioner: Captioner = named("dmf_captioners", recipe.captioner)(recipe.captioner_model)
    _claim(output, recipe, assets)
    split = output / "train"
    done = _finished_records(split / "metadata.jsonl")
    before, used, unusable = len(done), 0, []
    photos.sort(key=lambda path: _key(path, faces, recipe.seed))
    for index, path in enumerate(photos):
        if used == count:
            break
        progress("Rendering", max(index / len(photos), used / (count or len(photos))))
        key = _key(path, faces, recipe.seed)
        missing = [name for name in renderers if f"{name}/{key}.png" not in done]
        mirrored = int(key, 16) % 2 == 1
        try:
            portrait = _cropped(path, mirrored, recipe.size) if missing else None
        except DmfError:
            unusable.append(path)
            continue
        used += 1
        for name in missing:
            assert portrait
            record = _render_record(split, key, name, renderers[name], portrait, captioner)
            with (split / "metadata.jsonl").open("a", encoding="utf-8") as file:
                file.write(json.dumps(record | {"mirrored": mirrored}) + "\n")
            done.add(record["edited_file_name"])
    if not done:
        raise DmfError(f"{faces} holds no photo of a face.")
    return DatasetReport(len(done), len(done) - before, unusable)


def _key(path: Path, faces: Path, seed: int) -> str:
    """Names a photo's records and decides its place in the order and its mirroring."""
    return hashlib.sha256(f"{seed}/{path.relative_to(faces).as_posix()!a}".encode()).hexdigest()[:16]


def _claim(output: Path, recipe: DatasetRecipe, assets: dict[str, Path]) -> None:
    """Refuse a folder that holds anything but this dataset."""
    path = output / RECIPE_NAME
    if not path.exists() and output.exists() and any(output.iterdir()):
        raise DmfError(f"{output} is not empty and holds no dataset of ours. Give another --output.")
    earlier = json.loads(path.read_bytes()) if path.exists() else {}
    settings = asdict(recipe)
    for name, folder in assets.items():
        settings[key := f"the art of {name}"] = art_digest(folder)
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in art_files(folder)]
        if earlier.get(key) == digest(stamps, ()):  # as release 0.3.0 recorded the same art
            del earlier[key]
    if changed := [key for key, value in settings.items() if earlier.get(key, value) != value]:
        raise DmfError(f"{output} was begun before {changed[0]} changed. Give another --output.")
    output.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(earlier | settings))


def _finished_records(metadata: Path) -> set[str]:
    """A record's line is written last, so a whole line means whole pictures. A torn line is removed."""
    if not metadata.exists():
        return set()
    with metadata.open("r+b") as file:
        text = file.read()
        file.truncate(whole := text.rfind(b"\n") + 1)
    return {json.loads(line)["edited_file_name"] for line in text[:whole].splitlines()}


def _cropped(path: Path, mirrored: bool, size: int) -> Portrait:
    pixels = np.ascontiguousarray(read_photo(path)[:, :: -1 if mirrored else 1])
    if not (face := largest_face(pixels)):
        raise DmfError(f"No face was found in {path}.")
    return cropped(Portrait(person_of(path), pixels, face), size)


def _render_record(
    split: Path, key: str, name: str, renderer: Renderer, portrait: Portrait, captioner: Captioner
) -> dict:
    rng = np.random.default_rng([int(key, 16), zlib.crc32(name.encode())])
    variant = str(rng.choice(renderer.variants)) if renderer.variants else ""
    edited = renderer.on_photo(portrait, Shot(variant or None, rng.random(), samples=SAMPLES))
    files = {"source_file_name": f"_source/{key}.png", "edited_file_name": f"{name}/{key}.png"}
    for file, pixels in zip(files.values(), (portrait.pixels, edited), strict=True):
        (split / file).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(split / file) as draft:
            Image.fromarray(pixels).save(draft, "PNG", compress_level=3)
    words = [word for word in name.split("-") if word not in renderer.variants]
    prompt = " ".join(
        filter(None, [captioner.caption(edited), str(rng.choice(CONJUNCTIONS)), variant, *words])
    )
    return files | {"prompt": prompt, "effect": name, "variant": variant, "person": portrait.person}
