"""Turns art or before/after photos into effects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import typer

from dmf_core import hookimpl
from dmf_plugins.authoring import base_commands, commands, train_command

if TYPE_CHECKING:
    from dmf_core.interfaces import Captioner


@hookimpl
def dmf_commands(app: typer.Typer, effects: typer.Typer) -> None:
    app.command()(commands.dataset)
    app.add_typer(base_commands.base_app, name="base")
    training = train_command.train, train_command.score, train_command.history, train_command.restore
    for command in (commands.preview, commands.template, *training):
        effects.command()(command)


@hookimpl
def dmf_captioners() -> Mapping[str, Callable[[str | None], Captioner]]:
    from dmf_plugins.authoring.captioners import BlipCaptioner, PlainCaptioner

    return {"plain": PlainCaptioner, "blip": BlipCaptioner}
