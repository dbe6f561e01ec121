"""The publishing commands. Each imports what it needs when it runs, to keep `dmf --help` quick."""

import shlex
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from dmf_core.cli import AsJson, ProjectFolder, effect_names, say, say_json, say_table
from dmf_core.effects.catalog import list_effects

RegistryOption = Annotated[
    str | None, typer.Option(metavar="PATH|URL", help="A registry to use in place of the bundled one.")
]


def search(
    words: Annotated[list[str] | None, typer.Argument(help="Leave out to see every effect.")] = None,
    registry: RegistryOption = None,
    as_json: AsJson = False,
) -> None:
    """Find published effects by name, summary or author.

    \b
    dmf effects search fire
    """
    from dmf_plugins.publishing.registry import search_effects

    entries = search_effects(" ".join(words or ()), registry)
    if as_json:
        say_json(msgspec.to_builtins(entries))
    elif not entries:
        say("No published effect matches.")
    else:
        installed = {listing.name: listing.location.version for listing in reversed(list_effects())}
        rows = [(e.name, e.version, installed.get(e.name, "no"), e.author, e.summary) for e in entries]
        say_table([("NAME", "VERSION", "INSTALLED", "AUTHOR", "SUMMARY"), *rows])


def install(
    names: Annotated[list[str], typer.Argument(help="Names in the registry, or wheel files.")],
    registry: RegistryOption = None,
) -> None:
    """Install or upgrade effects that prove to be data only.

    \b
    dmf effects install burning-fire
    """
    from dmf_plugins.publishing.install import install_effect

    for name in names:
        effect = install_effect(name, registry)
        say(f"Installed {effect.name} {effect.version}.")


def uninstall(
    names: Annotated[list[str], typer.Argument(help="Installed effects.", autocompletion=effect_names)],
) -> None:
    """Remove installed effects.

    \b
    dmf effects uninstall burning-fire
    """
    from dmf_plugins.publishing.install import uninstall_effect

    for name in names:
        say(f"Removed {uninstall_effect(name)}.")


def new(
    name: Annotated[str, typer.Argument(help="Such as cat-ears.")],
    author: Annotated[str, typer.Option(help="For the licence and the registry.")] = "Anonymous",
) -> None:
    """Start an effect in ./dmf-effect-NAME/.

    \b
    dmf effects new cat-ears --author "Ada Lovelace"
    """
    from dmf_plugins.publishing.scaffold import create_project

    folder = create_project(name, Path(), author)
    say(f"Created {folder}. Put your art in {folder / 'assets'}, then run:")
    say(f"  dmf effects train {shlex.quote(str(folder))}")


def check(folder: ProjectFolder) -> None:
    """Check an effect's manifest, adapters, score and wheel.

    \b
    dmf effects check dmf-effect-cat-ears
    """
    from dmf_plugins.publishing.quality import NOT_SCORED
    from dmf_plugins.publishing.release import check_project

    lines: list[str] = []
    effect = check_project(folder, lines.append)
    verdict = (
        "is well formed, but score it before you publish"
        if NOT_SCORED in str(lines)
        else "is ready to publish"
    )
    for line in [*lines, f"{effect.name} {effect.version} {verdict}."]:
        say(line)


def build(
    folder: ProjectFolder,
    url: Annotated[
        str | None, typer.Option(help="The web folder that will hold the wheel, if not a package index.")
    ] = None,
) -> None:
    """Check an effect and build its wheel in FOLDER/dist/.

    \b
    dmf effects build dmf-effect-cat-ears
    """
    from dmf_plugins.publishing.registry_writing import entries_as_toml
    from dmf_plugins.publishing.release import build_project

    release = build_project(folder, url, lambda line: say(f"# {line}"))
    say(f"# Built {release.wheel} ({release.wheel.stat().st_size / 1e6:.1f} MB).")
    say("# Once it is published, submit this entry to a registry:")
    for line in entries_as_toml([release.entry]).splitlines():
        say(line)


def index(
    folder: Annotated[Path, typer.Argument(help="Holds one project folder for each effect.")] = Path(
        "effects"
    ),
    registry: Annotated[Path, typer.Option(help="The registry file.")] = Path("registry.toml"),
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail if it is out of date.")] = False,
) -> None:
    """List a folder's trained effects in a registry file.

    \b
    dmf effects index --check
    """
    from dmf_plugins.publishing.registry_writing import check_registry, update_registry

    entries = (check_registry if check else update_registry)(registry, folder)
    say(f"{registry} lists: {', '.join(entry.name for entry in entries) or 'no effect'}")


COMMANDS = search, install, uninstall, new, check, build, index
