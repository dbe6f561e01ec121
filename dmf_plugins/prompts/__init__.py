"""Matches a prompt's English words to effects, their colours and their sizes."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from dmf_core import hookimpl
from dmf_core.effects.manifest import Manifest
from dmf_core.hooks import Request
from dmf_plugins.prompts.colours import requested_colours
from dmf_plugins.prompts.effects import ignored_phrases, requested_mentions
from dmf_plugins.prompts.mentions import read_prompt
from dmf_plugins.prompts.sizes import requested_sizes


@hookimpl(trylast=True)
def dmf_read_prompt(
    prompt: str, manifests: Mapping[str, Manifest | None], installed: Collection[str] | None, free: bool
) -> Request:
    reading = read_prompt(prompt, manifests)
    if installed is None:
        mentions = [mention for group in reading.groups for mention in group]
    else:
        mentions = requested_mentions(reading, installed)
        reading = replace(reading, effects=list({m.effect.name: m.effect for m in mentions}.values()))
    colours, of_colours = requested_colours(reading.words, reading.effects, mentions, free)
    if free:  # the model reads the rest itself
        return Request(colours)
    sizes, of_sizes = requested_sizes(reading.words, reading.effects, mentions)
    controls: dict[str, dict[str, object]] = {name: {"size": size} for name, size in sizes.items()}
    for name, colour in colours.items():
        if colour and colour.startswith("#"):
            controls.setdefault(name, {})["colour"], colours[name] = colour, None
    return Request(colours, ignored_phrases(prompt, reading, mentions, of_colours | of_sizes), controls)
