"""Decides which of a prompt's colours belong to which effect."""

from collections.abc import Collection, Iterator
from itertools import dropwhile, takewhile

from dmf_core import DmfError
from dmf_plugins.prompts.mentions import Mention, Vocabulary, is_content
from dmf_plugins.prompts.words import ARTICLES, FILLERS, NEGATIONS, PEOPLE, SCENERY, colours_of, is_link


def requested_variants(
    words: list[str], effects: list[Vocabulary], mentions: list[Mention], free: bool = False
) -> dict[str, str | None]:
    """Each effect's variant, by the effect's name; None where the prompt gives none."""
    colours = colours_of(words).union(*(effect.variants for effect in effects))
    asked: dict[str, list[str]] = {effect.name: [] for effect in effects}
    for run in _colour_runs(words, colours):
        for effect in _owners(words, run, effects, mentions):
            asked[effect.name] += [words[index] for index in run]
    pick = _variant_if_clear if free else _variant
    return {effect.name: pick(effect, asked[effect.name]) for effect in effects}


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
    return [effect for effect in effects if colour in effect.variants] or [
        max(effects, key=lambda effect: len(effect.variants))
    ]


def _variant_if_clear(effect: Vocabulary, asked: list[str]) -> str | None:
    try:
        return _variant(effect, asked)
    except DmfError:
        return None


def _variant(effect: Vocabulary, asked: list[str]) -> str | None:
    offered = ", ".join(reversed(effect.variants.values()))
    for colour in asked:
        if colour not in effect.variants and colour not in effect.own_words:
            choice = f"It comes in: {offered}." if offered else "It has no variants."
            raise DmfError(f"The effect {effect.name} does not come in {colour}. {choice}")
    variants = [colour for colour in dict.fromkeys(asked) if colour in effect.variants]
    # In "green-bow in red", green is only part of the name.
    variants = [colour for colour in variants if colour not in effect.name_words] or variants
    if len(variants) > 1:
        raise DmfError(
            f"The prompt asks for {effect.name} in {' and '.join(variants)}. Choose one of: {offered}."
        )
    return effect.variants[variants[0]] if variants else None
