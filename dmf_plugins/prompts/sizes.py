"""Decides which effects a prompt wants bigger or smaller."""

from collections.abc import Iterator

from dmf_plugins.prompts.mentions import Mention, Vocabulary, is_content
from dmf_plugins.prompts.words import COMPARATIVES, DEGREES, NEGATIONS, SCENERY, SIZES


def requested_sizes(
    words: list[str], effects: list[Vocabulary], mentions: list[Mention]
) -> tuple[dict[str, float], set[int]]:
    """A factor by the name of each effect that is given one, and the places of the words that say so."""
    sizes: dict[str, float] = {}
    used: set[int] = set()
    for index in (index for index, word in enumerate(words) if word in SIZES):
        degree = DEGREES.get(words[index - 1]) if index else None
        first = index - bool(degree)
        if NEGATIONS.isdisjoint(words[max(first - 1, 0) : first]):
            for effect in _owners(words, index, effects, mentions):
                sizes[effect.name] = round(SIZES[words[index]] ** (degree or 1), 2)
                used |= {first, index}
    return sizes, used


def _owners(
    words: list[str], index: int, effects: list[Vocabulary], mentions: list[Mention]
) -> Iterator[Vocabulary]:
    """`A big beard` may just be a beard, but `a bigger beard` is refused if a beard has no size."""
    insists = words[index] in COMPARATIVES
    if inside := [mention.effect for mention in mentions if mention.start <= index < mention.end]:
        yield from (effect for effect in inside if insists or effect.has_size)
    elif insists and not any(is_content(word) or word in SCENERY for word in words[index + 1 : index + 2]):
        earlier = [mention.effect for mention in mentions if mention.end <= index]
        yield from earlier[-1:] or [effect for effect in effects if effect.has_size] or effects
