"""Scaffolds, checks, builds, finds and installs effect packages."""

import typer

from dmf_core import hookimpl
from dmf_plugins.publishing.commands import COMMANDS


@hookimpl
def dmf_commands(effects: typer.Typer) -> None:
    for command in COMMANDS:
        effects.command()(command)


@hookimpl
def dmf_published_effects() -> list[str]:
    from dmf_plugins.publishing.registry import open_registry

    return [entry.name for entry in open_registry().entries]
