"""`dmf effects list` and `dmf effects show`."""

from typing import Annotated

import typer

from dmf_core.cli import AsJson, effect_names, say, say_json, say_table
from dmf_core.effects.catalog import list_effects
from dmf_plugins.listing.description import describe, describe_effect


def list_command(as_json: AsJson = False) -> None:
    """List the installed effects, and say why any can't be used.

    \b
    dmf effects list
    dmf effects list --json
    """
    effects = [describe(listing) for listing in list_effects()]
    if as_json:
        say_json(effects)
    elif not effects:
        say("No effect is installed. To find some, run: dmf effects search")
    else:
        rows = [
            (e["name"], e["version"], f"UNUSABLE. {e['problem']}" if e["problem"] else _summary(e))
            for e in effects
        ]
        say_table([("NAME", "VERSION", "SUMMARY"), *rows])


def show_command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME|FOLDER",
            help="An installed effect's name, or an effect's folder.",
            autocompletion=effect_names,
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Show an effect's prompts, variants, controls, licence and files.

    \b
    dmf effects show burning-fire
    """
    effect = describe_effect(name)
    if as_json:
        say_json(effect)
        return
    chart = effect.get("chart") or {}
    rows = [
        *((key, effect.get(key)) for key in ("name", "version", "summary", "license", "token")),
        *(("prompt", prompt) for prompt in effect.get("prompts", ())),
        ("variants", ", ".join(effect.get("variants", ()))),
        ("controls", ", ".join(_control(*each) for each in effect.get("controls", {}).items())),
        ("loop", effect.get("period") and f"{effect['period']:g} s"),
        ("anchor", chart.get("anchor")),
        *(("adapter", f"{key} (base {value['base']})") for key, value in effect.get("adapters", {}).items()),
        *((key, effect[key]) for key in ("folder", "preview", "problem")),
    ]
    say_table([(key, value) for key, value in rows if value])


def _control(name: str, values: dict) -> str:
    return f"{name} ({'any' if values['any'] else 'a variant'})" if name == "colour" else name


def _summary(effect: dict) -> str:
    variants = ", ".join(effect["variants"])
    return f"{effect['summary']} ({variants})" if variants else effect["summary"]
