"""What a worker does with one file."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dmf_core import Controls, DmfError, Editor, OutputOptions, Report, Settings
from dmf_core.effects.catalog import list_effects
from dmf_core.effects.choice import Choice, resolve_effect
from dmf_core.jobs import PortableEditor, Skipped, edit_file
from dmf_plugins.cluster.receipts import Receipt

_loading = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """How to make an editor again on another machine, where installed effects lie elsewhere."""

    effects: tuple[tuple[str, str | None, int | None, Controls], ...]  # with each one's variant and face
    prompt: str
    settings: Settings
    fingerprint: str

    @classmethod
    def of(cls, editor: PortableEditor) -> "Recipe":
        installed = {listing.effect.folder for listing in list_effects() if listing.effect}
        effects = []
        for choice in editor.choices:
            folder = choice.effect.folder
            reference = choice.effect.name if folder in installed else str(folder.absolute())
            effects.append((reference, choice.variant, choice.face, choice.controls))
        return cls(tuple(effects), editor.choices[0].prompt, editor.settings, editor.fingerprint)

    def editor(self) -> Editor:
        choices = [
            Choice(resolve_effect(reference), variant, face, self.prompt, controls=controls)
            for reference, variant, face, controls in self.effects
        ]
        return Editor.of(choices, self.settings)


def edit(recipe: Recipe, source: Path, output: Path, options: OutputOptions) -> Report | Skipped:
    receipt = Receipt(recipe.fingerprint, source, output, options)
    if not options.overwrite and receipt.is_finished():
        return Skipped(source, output)
    with _loading:
        editor = _editor(recipe)
    return edit_file(editor, source, output, options, on_whole=receipt.write)


@lru_cache(maxsize=2)  # a worker may serve two commands at once, but must not keep every model it has seen
def _editor(recipe: Recipe) -> Editor:
    editor = recipe.editor()
    if editor.fingerprint != recipe.fingerprint:
        raise DmfError("A worker has another version of dmf or of the effects; install the same on each")
    _ = editor.effects
    return editor
