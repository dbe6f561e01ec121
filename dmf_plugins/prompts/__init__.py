"""Matches a prompt's English words to effects and their variants."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from dmf_core import hookimpl
from dmf_core.effects.manifest import Manifest
from dmf_core.hooks import Request
from dmf_plugins.prompts.effects import ignored_phrases, requested_mentions
from dmf_plugins.prompts.mentions import read_prompt
from dmf_plugins.prompts.variants import requested_variants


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
    variants = requested_variants(reading.words, reading.effects, mentions, free)
    return Request(variants, () if free else ignored_phrases(prompt, reading, mentions))
