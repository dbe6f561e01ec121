"""Decides which of a prompt's colours belong to which effect."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import dropwhile, takewhile

from dmf_core import DmfError
from dmf_plugins.prompts.mentions import Mention, Vocabulary, is_content
from dmf_plugins.prompts.words import (
    ARTICLES,
    FILLERS,
    NEGATIONS,
    PEOPLE,
    SCENERY,
    SHADES,
    colours_of,
    is_link,
)
from dmf_plugins.shared.colour_names import as_hex

_Asked = tuple[str, str]  # a colour's word, after the word before it


def requested_colours(
    words: list[str], effects: list[Vocabulary], mentions: list[Mention], free: bool = False
) -> tuple[dict[str, str | None], set[int]]:
    """A variant, `#rrggbb` or None by each effect's name, and the places of the words that say so."""
    colours = colours_of(words).union(*(effect.variants for effect in effects))
    asked: dict[str, list[_Asked]] = {effect.name: [] for effect in effects}
    used: set[int] = set()
    for run in _colour_runs(words, colours):
        for effect in _owners(words, run, effects, mentions):
            asked[effect.name] += [(words[index - 1] if index else "", words[index]) for index in run]
            if effect.takes_any_colour:
                used |= {*run, *(index - 1 for index in run if index and words[index - 1] in SHADES)}
    pick = _colour_if_clear if free else _colour
    return {effect.name: pick(effect, asked[effect.name]) for effect in effects}, used


def _colour_runs(words: list[str], colours: Collection[str]) -> Iterator[list[int]]:
    """The places of colours that describe one thing, as in `black and white`."""
    run: list[int] = []
    for index, word in enumerate([*words, "."]):
        if word in colours:
            run.append(index)
        elif run and word not in FILLERS and word not in ("and", "or"):
            yield run
            run = []


def _owners(
    words: list[str], run: list[int], effects: list[Vocabulary], mentions: list[Mention]
) -> list[Vocabulary]:
    first, last = run[0], run[-1]
    before = list(dropwhile((ARTICLES | FILLERS).__contains__, reversed(words[:first])))
    if before and before[0] in NEGATIONS:
        return []
    if inside := [mention.effect for mention in mentions if mention.start <= last < mention.end]:
        return inside
    nouns = list(takewhile(lambda word: not is_link(word), words[last + 1 :]))
    nouns = [word for word in nouns if word not in FILLERS]
    if parts := [effect for effect in effects if _has_part(effect, nouns)]:
        if any(words[last] in effect.summary_words - set(effect.variants) for effect in parts):
            return []  # "a hat with a black band", as its summary says
        return _those_with(words[last], parts)  # "makeup with red lips"
    if nouns and (before or not SCENERY.isdisjoint(nouns) or any(map(is_link, words[last + 1 :]))):
        return []  # "a man in a red shirt"
    if before[:1] == ["wearing"]:
        return []
    earlier = [mention for mention in mentions if mention.end <= first]
    since = words[earlier[-1].end if earlier else 0 : first]
    if any(map(is_content, since)) or not (PEOPLE.isdisjoint(since) and SCENERY.isdisjoint(since[-2:])):
        return []  # "a man in red", "her hair is red"
    return [earlier[-1].effect] if earlier else _those_with(words[last], effects)


def _has_part(effect: Vocabulary, nouns: list[str]) -> bool:
    known = effect.own_words | effect.summary_words
    return bool(nouns) and is_content(nouns[-1]) and nouns[-1] in known


def _those_with(colour: str, effects: list[Vocabulary]) -> list[Vocabulary]:
    """Those that come in the colour; failing that, one that will refuse it."""
    return (
        [effect for effect in effects if colour in effect.variants]
        or [effect for effect in effects if effect.takes_any_colour]
        or [max(effects, key=lambda effect: len(effect.variants))]
    )


def _colour_if_clear(effect: Vocabulary, asked: list[_Asked]) -> str | None:
    try:
        return _colour(replace(effect, takes_any_colour=False), asked)
    except DmfError:
        return None


def _colour(effect: Vocabulary, asked: list[_Asked]) -> str | None:
    offered = ", ".join(reversed(effect.variants.values()))
    found = {}
    for shade, word in asked:
        colour = as_hex(word) if effect.takes_any_colour else None
        if colour and shade in SHADES:
            found[f"{shade} {word}"] = _shaded(colour, *SHADES[shade])
        elif word in effect.variants:
            found[word] = effect.variants[word]
        elif word in effect.own_words:
            continue
        elif colour:
            found[word] = colour
        else:
            choice = f"It comes in: {offered}." if offered else "It has no variants."
            raise DmfError(f"The effect {effect.name} does not come in {word}. {choice}")
    # In "green-bow in red", green is only part of the name.
    words = [word for word in found if word not in effect.name_words] or list(found)
    if len(words) > 1:
        choice = "Choose one." if effect.takes_any_colour else f"Choose one of: {offered}."
        raise DmfError(f"The prompt asks for {effect.name} in {' and '.join(words)}. {choice}")
    return found[words[0]] if words else None


def _shaded(colour: str, towards: int, share: float) -> str:
    return "#" + bytes(round(level + share * (towards - level)) for level in bytes.fromhex(colour[1:])).hex()
