"""Finds the places where a prompt speaks of an effect."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile

from dmf_core.effects.manifest import Manifest
from dmf_plugins.controls.offered import ranges_of
from dmf_plugins.prompts.words import (
    COLOURS,
    FILLERS,
    PEOPLE,
    SCENERY,
    Speller,
    colours_of,
    compound_colours,
    is_link,
)


@dataclass(frozen=True)
class Vocabulary:
    """The words by which one effect is known."""

    name: str
    name_words: list[str]
    aliases: list[list[str]]  # the token, and default prompts that say it another way; these match whole
    variants: dict[str, str]  # a word of the prompt, and the variant that it means
    own_words: frozenset[str]  # of its name, token and prompts, and the colour that its summary gives it
    summary_words: frozenset[str]
    has_size: bool = False
    takes_any_colour: bool = False


@dataclass(frozen=True)
class Mention:
    effect: Vocabulary
    start: int
    end: int
    matched: int  # how many words of the name or alias are there
    whole: bool
    may_describe: bool = False  # as `red hair` does, in a caption


@dataclass(frozen=True)
class Reading:
    """A prompt's words and, in their order, its mentions. Those in one group fit their place equally well."""

    words: list[str]
    effects: list[Vocabulary]
    groups: list[list[Mention]]


def read_prompt(prompt: str, manifests: Mapping[str, Manifest | None]) -> Reading:
    """Look for these effects in the prompt. One without a manifest is known by its name alone."""
    speller = Speller(
        manifests, [*(word for m in manifests.values() if m for word in m.variants), *compound_colours()]
    )
    words = speller.words(prompt)
    effects = [_vocabulary(name, manifest, speller) for name, manifest in manifests.items()]
    found = [mention for effect in effects for mention in (*_mentions(words, effect), *_dyed(words, effect))]
    best = [mention for mention in found if not any(_beats(other, mention) for other in found)]
    ends = sorted({mention.end for mention in best})
    return Reading(words, effects, [[mention for mention in best if mention.end == end] for end in ends])


def is_content(word: str) -> bool:
    """Whether the word can tell one effect from another."""
    return not (is_link(word) or word in SCENERY or word in COLOURS or word in FILLERS)


def _vocabulary(name: str, manifest: Manifest | None, speller: Speller) -> Vocabulary:
    name_words = speller.words(name)
    if manifest is None:
        return Vocabulary(name, name_words, [], {}, frozenset(name_words), frozenset())
    token = speller.words(manifest.token)
    prompts = [speller.words(prompt) for prompt in manifest.prompts]
    variants = {speller.words(variant)[-1]: variant for variant in reversed(manifest.variants)}
    summary = speller.words(manifest.summary)
    looks = summary[: summary.index(name_words[-1])] if name_words[-1] in summary else []
    phrases = [_core(words, variants) for words in (token, *prompts)]
    return Vocabulary(
        name,
        name_words,
        aliases=[words for words in phrases if words and not set(words) <= set(name_words)],
        variants=variants,
        own_words=frozenset(name_words).union(token, *prompts, COLOURS.intersection(looks)),
        summary_words=frozenset(word for word in summary if not is_link(word)) - PEOPLE,
        has_size="size" in ranges_of(manifest),
        takes_any_colour=bool(manifest.colours),
    )


def _core(words: list[str], variants: Mapping[str, str]) -> list[str]:
    """`a person with blue flames on the head` becomes `flames`."""
    words = [word for word in words if word not in variants]
    for _ in ("front", "back"):
        words = list(dropwhile(lambda word: not is_content(word), words))[::-1]
    return words


def _mentions(words: list[str], effect: Vocabulary) -> Iterator[Mention]:
    """A mention ends in a phrase's last word, and reaches back over its other words and over adjectives."""
    for phrase in filter(None, (effect.name_words, *effect.aliases)):
        may_be_partial = phrase is effect.name_words and is_content(phrase[-1])
        allowed = {*phrase, *effect.variants, *effect.summary_words, *colours_of(words), *FILLERS}
        for last in (index for index, word in enumerate(words) if word == phrase[-1]):
            start = last
            while start and words[start - 1] in allowed and words[start - 1 : start] != phrase[-1:]:
                start -= 1
            matched = set(phrase).intersection(words[start : last + 1])
            whole = matched == set(phrase)
            if whole or may_be_partial:
                yield Mention(effect, start, last + 1, len(matched), whole)


def _dyed(words: list[str], effect: Vocabulary) -> Iterator[Mention]:
    """An effect that is named for the colour of some part, as hair-colour is, answers to `pink hair`."""
    if len(effect.name_words) != 2 or effect.name_words[1] not in ("colour", "color"):
        return
    colours = {*colours_of(words), *effect.variants, "colour", "color"}
    for index in (index for index, word in enumerate(words) if word == effect.name_words[0]):
        before, after = (any(word in colours for word in words[i : i + 1]) for i in (index - 1, index + 1))
        if (before or after) and words[index : index + 2] != effect.name_words:
            yield Mention(effect, index - before, index + 1 + after, 2, True, may_describe=True)


def _beats(one: Mention, other: Mention) -> bool:
    overlap = one.start < other.end and other.start < one.end
    return overlap and (one.matched, one.whole) > (other.matched, other.whole)
