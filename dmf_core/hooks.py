"""What a plugin can add. Values are factories, so that loading a plugin imports nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import typer

    from dmf_core.effects.effect import EffectLocation
    from dmf_core.interfaces import Backbone, Captioner, Occluder, Stabilizer, Tracker
    from dmf_core.jobs import Cluster
    from dmf_core.training import Trainer

hookspec = pluggy.HookspecMarker("dmf")
hookimpl = pluggy.HookimplMarker("dmf")


@hookspec
def dmf_effect_sources() -> Iterable[EffectLocation]:
    """Say where effects lie."""
    raise NotImplementedError


@hookspec
def dmf_published_effects() -> Iterable[str]:
    """Name effects that can be installed, for suggestions."""
    raise NotImplementedError


@hookspec
def dmf_backbones() -> Mapping[str, Callable[[str], Backbone]]:
    """Name diffusion models; each factory takes a device name."""
    raise NotImplementedError


@hookspec
def dmf_trainers() -> Mapping[str, Callable[[], Trainer]]:
    """Give backbones their trainers, under the backbones' names."""
    raise NotImplementedError


@hookspec
def dmf_trackers() -> Mapping[str, Callable[[], Tracker]]:
    """Name face trackers; one is made for each video."""
    raise NotImplementedError


@hookspec
def dmf_occluders() -> Mapping[str, Callable[[], Occluder]]:
    """Name finders of things in front of faces; one is made for each video."""
    raise NotImplementedError


@hookspec
def dmf_stabilizers() -> Mapping[str, Callable[[], Stabilizer]]:
    """Name stabilizers; one is made for each face."""
    raise NotImplementedError


@hookspec
def dmf_captioners() -> Mapping[str, Callable[[str | None], Captioner]]:
    """Name captioners for `dmf dataset`; each factory takes a model's name or folder, if one was given."""
    raise NotImplementedError


@hookspec
def dmf_cluster() -> Cluster:
    """Give the function that runs `dmf apply`'s files on many workers."""
    raise NotImplementedError


@hookspec
def dmf_commands(app: typer.Typer, effects: typer.Typer) -> None:
    """Add commands to `dmf` and to `dmf effects`."""
