"""Checks what a user asks of an effect."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from dmf_core import Controls, DmfError
from dmf_core.effects.manifest import Manifest
from dmf_plugins.controls.offered import Range, controls_of, ranges_of
from dmf_plugins.shared.colour_names import HAIR, as_hex, colour_names

_FIELDS = {"from": "start", "to": "end"}


def read_controls(asked: Mapping[str, object], manifest: Manifest) -> Controls:
    """`asked` has text or numbers, under the names that `--effect` takes."""
    offered, ranges = controls_of(manifest), ranges_of(manifest)
    values: dict[str, Any] = {}
    for name, value in asked.items():
        if name not in offered:
            raise DmfError(
                f"The effect {manifest.name} has no control {name!r}. It has: {', '.join(offered)}."
            )
        text = str(value).strip().lower()
        read = _colour(text, manifest) if name == "colour" else _number(name, text, ranges[name])
        values[_FIELDS.get(name, name)] = read
    controls = Controls(**values)
    if controls.end <= controls.start:
        raise DmfError(f"`to` ({controls.end:g} s) must come after `from` ({controls.start:g} s).")
    return controls


def _colour(text: str, manifest: Manifest) -> str:
    if text in manifest.variants:
        return text
    if not manifest.colours:
        variants = ", ".join(manifest.variants)
        raise DmfError(f"The effect {manifest.name} does not come in {text!r}. It comes in: {variants}.")
    if colour := (HAIR if text == HAIR else as_hex(text)):
        return colour
    nearest = get_close_matches(text, [*manifest.variants, *colour_names()], 1)
    choices = ", ".join([*manifest.variants, "a CSS name or #rrggbb"])
    raise DmfError(
        f"{text!r} is no colour. Give {choices}.{f' Did you mean {nearest[0]}?' if nearest else ''}"
    )


def _number(name: str, text: str, limits: Range) -> float:
    try:
        if limits.least <= (number := float(text)) <= limits.most:
            return number
    except ValueError:
        pass
    raise DmfError(f"`{name}` is {limits.unit}, from {limits.least:,} to {limits.most:,}; not {text!r}.")
