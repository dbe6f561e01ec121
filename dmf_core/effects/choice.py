"""Turns `--effect` and `--prompt` into the effects to draw."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os.path import isdir
from pathlib import Path

from dmf_core.controls import Controls
from dmf_core.effects.catalog import find_effect, list_effects, published_names, usable
from dmf_core.effects.effect import Effect, load_effect
from dmf_core.effects.manifest import Manifest
from dmf_core.errors import DmfError
from dmf_core.hooks import Request
from dmf_core.plugins import plugin_manager

MAX_PROMPT_CHARACTERS = 2000


@dataclass(frozen=True)
class Choice:
    effect: Effect
    variant: str | None = None  # None is the effect's default
    face: int | None = None  # None is every face
    prompt: str = ""
    ignored: tuple[str, ...] = ()  # the prompt's phrases that were not understood; the same in each choice
    controls: Controls = field(default_factory=Controls)

    @property
    def colour(self) -> str | None:
        """What its layers are recoloured to: the colour asked for, or else the effect's default."""
        if not (spec := self.effect.manifest.colour):
            return None
        return self.controls.colour or (None if self.variant else spec.default)

    @property
    def follows_hair(self) -> bool:
        """Whether it takes the colour of the person's hair."""
        return self.colour == "hair"

    def with_controls(self, asked: Mapping[str, object]) -> "Choice":
        """In place of those that it has. The keys are those of `--effect`; values are text or numbers."""
        if not asked:
            return replace(self, controls=Controls())
        manifest = self.effect.manifest
        if not (controls := plugin_manager().hook.dmf_read_controls(asked=asked, manifest=manifest)):
            raise DmfError("No plugin that reads controls is installed.")
        if controls.colour in manifest.variants:
            return replace(self, variant=controls.colour, controls=replace(controls, colour=None))
        drawn_in = next((colour.variant for colour in manifest.colours), None)
        return replace(self, variant=drawn_in if controls.colour else self.variant, controls=controls)


def choose(effects: Sequence[str | Path], prompt: str | None = None, *, free: bool = False) -> list[Choice]:
    """Each of `effects` is `NAME|FOLDER[@FACE][:KEY=VALUE,...]`. The prompt adjusts them, or picks them.

    A `free` prompt is one that the model itself will read, so it may ask for colours that are no variant.
    """
    if effects:
        return _choose_named(effects, prompt or "", free)
    if prompt and prompt.strip():
        return _choose_by_prompt(prompt, free)
    raise DmfError("Give an effect with --effect or --prompt. To see those installed, run: dmf effects list")


def choose_among(effects: Mapping[str, Effect], prompt: str) -> list[Choice]:
    """What the prompt asks for of these effects alone, whatever else is installed."""
    request = _read(prompt, {name: effect.manifest for name, effect in effects.items()}, [*effects])
    return [_requested(request, prompt, effects[name]) for name in request.variants]


def resolve_effect(reference: str | Path) -> Effect:
    """The effect that a name or a folder stands for."""
    return load_effect(reference) if means_folder(reference) else find_effect(str(reference))


def means_folder(reference: str | Path) -> bool:
    """An installed effect's name wins over a folder that happens to be called the same; `./NAME` does not."""
    if isinstance(reference, Path) or Path(reference).name != reference:
        return True
    return _is_folder(reference) and all(listing.name != reference for listing in list_effects())


def _read(
    prompt: str, manifests: Mapping[str, Manifest | None], installed: list[str] | None, free: bool = False
) -> Request:
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise DmfError(f"The prompt is longer than the limit of {MAX_PROMPT_CHARACTERS} characters.")
    request = plugin_manager().hook.dmf_read_prompt(
        prompt=prompt, manifests=manifests, installed=installed, free=free
    )
    if request is None:
        raise DmfError("No plugin that reads prompts is installed.")
    return request


def _choose_named(references: Sequence[str | Path], prompt: str, free: bool) -> list[Choice]:
    split = [(*_split_face(rest), asked) for rest, asked in map(_split_controls, references)]
    picked = [(resolve_effect(name), face, asked) for name, face, asked in split]
    manifests = {effect.name: effect.manifest for effect, _, _ in picked}
    request = _read(prompt, manifests, None, free) if prompt else Request({})
    return list(dict.fromkeys(_requested(request, prompt, *each) for each in picked))


def _choose_by_prompt(prompt: str, free: bool) -> list[Choice]:
    listings = {listing.name: listing for listing in reversed(list_effects())}
    manifests: dict[str, Manifest | None] = dict.fromkeys(published_names())
    manifests |= {
        name: listing.effect.manifest if listing.effect else None for name, listing in listings.items()
    }
    request = _read(prompt, manifests, sorted(listings), free)
    return [_requested(request, prompt, usable(listings[name])) for name in request.variants]


def _requested(
    request: Request, prompt: str, effect: Effect, face: int | None = None, asked: Mapping[str, str] = {}
) -> Choice:
    """What is `asked` after the effect's name wins over the prompt."""
    choice = Choice(effect, request.variants.get(effect.name), face, prompt, request.ignored)
    return choice.with_controls({**request.controls.get(effect.name, {}), **asked})


def _split_controls(reference: str | Path) -> tuple[str | Path, dict[str, str]]:
    parts = re.fullmatch(r"(.+?):(\s*\w+\s*=[^/\\]*|[^/\\:]*)", str(reference))
    if not parts or _is_folder(reference):
        return reference, {}
    pairs = [item.partition("=") for item in parts[2].split(",")]
    asked = {key.strip().lower().replace("color", "colour"): value for key, equals, value in pairs if equals}
    if len(asked) < len(pairs):
        raise DmfError(f"{str(reference)!r}: give each control once, as KEY=VALUE with commas between.")
    return type(reference)(parts[1]), asked


def _split_face(reference: str | Path) -> tuple[str | Path, int | None]:
    name, at, face = str(reference).rpartition("@")
    if not at or _is_folder(reference) or Path(face).name != face:
        return reference, None
    if not re.fullmatch(r"\s*[0-9]{1,6}\s*", face) or int(face) < 1:
        raise DmfError(f"{str(reference)!r}: after @ comes the number of one face, from 1, as in {name}@1.")
    return type(reference)(name), int(face)


def _is_folder(reference: str | Path) -> bool:
    return isdir(reference)  # noqa: PTH112  Path.is_dir takes "" for "." and raises on a long name
