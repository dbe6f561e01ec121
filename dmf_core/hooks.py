"""What a plugin can add. Values are factories, so that loading a plugin imports nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

import pluggy

if TYPE_CHECKING:
    import typer

    from dmf_core import interfaces
    from dmf_core.controls import Controls
    from dmf_core.effects.effect import Effect, EffectLocation
    from dmf_core.effects.manifest import Manifest

hookspec = pluggy.HookspecMarker("dmf")
hookimpl = pluggy.HookimplMarker("dmf")


class BackboneFactory(Protocol):
    """Says what a backbone can do without loading it. All but the call is optional."""

    bases: tuple[str, ...] = ()  # the ids of the base models whose adapters it loads; any, if there are none
    preset: str = "fast"
    reads_prompts: bool = False  # any prompt is accepted beside an effect, and arrives as `View.prompt`
    takes_models: bool = False  # it is called with `model` and `image_model` when the user gives them
    model_variables: Mapping[str, str] = {}  # the environment variables that stand in for those two

    def __call__(self, device: str, **models: str) -> interfaces.Backbone: ...

    def check(self, effect: Effect) -> None:
        """Raise a DmfError unless the adapter fits. A backbone that is a download should need no weights."""
        self("cpu").load(effect)


class StabilizerFactory(Protocol):
    allows_gaps: bool = False  # if every stabilizer does, `steady_layer` sees key frames only

    def __call__(self) -> interfaces.Stabilizer: ...


class Request(NamedTuple):
    """What a prompt asks for."""

    variants: Mapping[str, str | None]  # by the name of each effect; None is its default
    ignored: tuple[str, ...] = ()  # phrases that were not understood
    controls: Mapping[str, Mapping[str, object]] = {}  # by the name of an effect, as `--effect` takes them


@hookspec(firstresult=True)
def dmf_read_prompt(
    prompt: str, manifests: Mapping[str, Manifest | None], installed: Collection[str] | None, free: bool
) -> Request | None:
    """Pick among the `installed` effects or, if that is None, only the variants of all `manifests`."""


@hookspec(firstresult=True)
def dmf_read_controls(asked: Mapping[str, object], manifest: Manifest) -> Controls | None:
    """Check what follows the colon of `--effect`. The colour that it gives may be a variant."""


@hookspec(firstresult=True)
def dmf_adjuster() -> interfaces.Finisher | None:
    """Make the finisher that carries out one face's controls. It runs before the others."""


@hookspec
def dmf_effect_sources() -> Iterable[EffectLocation]:
    """Say where effects lie."""
    raise NotImplementedError


@hookspec
def dmf_published_effects() -> Iterable[str]:
    """Name effects that can be installed, for suggestions."""
    raise NotImplementedError


@hookspec
def dmf_media() -> interfaces.Media:
    """Give a reader and writer of files. It is asked about each input before the built-in one."""
    raise NotImplementedError


@hookspec(firstresult=True)
def dmf_pictures(array: object, overlay: bool) -> interfaces.Pictures | None:
    """Take an array or a tensor that was given to an `Editor`."""


@hookspec
def dmf_backbones() -> Mapping[str, BackboneFactory]:
    """Name diffusion models."""
    raise NotImplementedError


@hookspec
def dmf_trainers() -> Mapping[str, Callable[[], interfaces.Trainer]]:
    """Give backbones their trainers, under the backbones' names."""
    raise NotImplementedError


@hookspec
def dmf_trackers() -> Mapping[str, Callable[[], interfaces.Tracker]]:
    """Name face trackers; one is made for each video."""
    raise NotImplementedError


@hookspec(firstresult=True)
def dmf_segmenter() -> interfaces.Segmenter:
    """Make the finder of mattes for one video."""
    raise NotImplementedError


@hookspec(firstresult=True)
def dmf_rig() -> interfaces.Rig:
    """Make what moves the charts that have a `rig`, for one face."""
    raise NotImplementedError


@hookspec
def dmf_finishers() -> Mapping[str, Callable[[], interfaces.Finisher]]:
    """Name finishers; one is made for each face."""
    raise NotImplementedError


@hookspec
def dmf_occluders() -> Mapping[str, Callable[[], interfaces.Occluder]]:
    """Name finders of things in front of faces; one is made for each video."""
    raise NotImplementedError


@hookspec
def dmf_stabilizers() -> Mapping[str, StabilizerFactory]:
    """Name stabilizers; one is made for each face."""
    raise NotImplementedError


@hookspec
def dmf_captioners() -> Mapping[str, Callable[[str | None], interfaces.Captioner]]:
    """Name captioners for `dmf dataset`; each factory takes a model's name or folder, if one was given."""
    raise NotImplementedError


@hookspec
def dmf_cluster() -> Callable[..., Iterable[interfaces.Outcome]]:
    """Give the function that runs `dmf apply`'s files on many workers; see `jobs.Cluster`."""
    raise NotImplementedError


@hookspec
def dmf_commands(app: typer.Typer, effects: typer.Typer) -> None:
    """Add commands to `dmf` and to `dmf effects`."""
