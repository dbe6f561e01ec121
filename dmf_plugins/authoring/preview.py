"""Shows an effect on faces: as it was trained, and its art before any training."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from dmf_core import Editor, OutputOptions
from dmf_core.effects.choice import Choice
from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect
from dmf_core.frame import Pixels
from dmf_plugins.authoring.art_editor import ArtEditor
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.placing import triggered
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.authoring.splitting import rig_of
from dmf_plugins.shared.look_base import is_look
from dmf_plugins.shared.portraits import Portrait

ANGLES = ((-35, 0, 0), (0, 0, 0), (35, 0, 0), (-15, -15, 0), (0, 0, 20), (15, 15, 0))
CLIP_SECONDS = 10


def preview_project(
    project: Project, faces: Sequence[Portrait] = (), clip: Path | None = None
) -> Iterator[tuple[str, Path]]:
    """Writes each preview that the project has something for, and gives what it shows and where it lies."""
    is_trained = DEFAULT_BACKBONE in project.effect.manifest.adapters
    if is_trained:
        if clip:
            yield (
                "the trained effect on the clip",
                _play(Editor(project.package), clip, project.work / "preview"),
            )
        preview_effect(project.effect, sheet := project.work / "preview.jpg", faces)
        yield "the trained effect", sheet
    if not is_trained or (project.assets.is_dir() and not is_look(project.effect)):
        if clip:
            editor = ArtEditor(Renderer.for_each_chart(read_pack(project.assets), project.assets))
            yield "the art in assets/ on the clip", _play(editor, clip, project.work / "pack-preview")
        preview_pack(project.assets, sheet := project.work / "pack-preview.jpg", faces)
        yield "the art in assets/", sheet


def preview_effect(effect: Effect, output: Path, faces: Sequence[Portrait] = ()) -> None:
    """A sheet of what `dmf apply` draws, going through the variants, with every part out."""
    _sheet_of(lambda v: Editor.of([Choice(triggered(effect), v)]), effect.manifest.variants, output, faces)


def _sheet_of(
    new_editor: Callable[[str | None], Editor], named: Sequence[str], output: Path, faces: Sequence[Portrait]
) -> None:
    variants: Sequence[str | None] = named or (None,)
    editor_for, portraits, tiles = cache(new_editor), _portraits(faces), []
    for index in range(max(len(portraits), len(variants))):
        portrait, editor = portraits[index % len(portraits)], editor_for(variants[index % len(variants)])
        tiles.append(head_tile(editor.apply_image(portrait.pixels, allow_no_face=True), portrait.face))
    _save(tiles, output)


def preview_pack(assets: Path, output: Path, faces: Sequence[Portrait] = ()) -> None:
    """A sheet of the renderer's pictures, going through the variants and the animation."""
    pack = read_pack(assets)
    if any(map(rig_of, pack.parts)):
        charts = Renderer.for_each_chart(pack, assets)
        _sheet_of(lambda variant: ArtEditor(charts, variant, all_out=True), charts[0].variants, output, faces)
        return
    renderer, portraits, tiles = Renderer.of_pack(pack, assets), _portraits(faces), []
    for index, portrait in enumerate(portraits):
        shot = Shot(renderer.variant_for(index), phase=index / len(portraits))
        tiles.append(head_tile(renderer.on_photo(portrait, shot), portrait.face))
    _save(tiles, output)


def _play(editor: Editor, clip: Path, output: Path) -> Path:
    output.parent.mkdir(exist_ok=True)
    options = OutputOptions(end=CLIP_SECONDS, overwrite=True)
    return editor.apply_file(clip, output.with_suffix(".mp4"), options).output


def _portraits(faces: Sequence[Portrait]) -> Sequence[Portrait]:
    return faces or [turned(bundled_portrait(), np.radians(angles)) for angles in ANGLES]


def _save(tiles: Sequence[Pixels], output: Path) -> None:
    save_sheet(tiles, 3 if len(tiles) == len(ANGLES) else 4, output)
