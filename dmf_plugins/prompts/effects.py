"""Decides which effects a prompt asks for, and refuses to guess."""

import re
from collections.abc import Collection
from itertools import dropwhile, groupby

from dmf_core import DmfError
from dmf_core.effects.catalog import nearest_names, not_installed, suggestion
from dmf_plugins.prompts.mentions import Mention, Reading, is_content
from dmf_plugins.prompts.words import (
    ARTICLES,
    COLOURS,
    FILLERS,
    JOINERS,
    LINKS,
    NEGATIONS,
    PEOPLE,
    PRAISE,
    SCENERY,
    SUBJECTS,
    colours_of,
    is_link,
    singular,
    split_words,
)


def requested_mentions(reading: Reading, installed: Collection[str]) -> list[Mention]:
    """One mention, of an installed effect, for each place where the prompt asks for one."""
    words = reading.words
    groups = [_prefer_installed(group, installed) for group in reading.groups if _is_request(words, group[0])]
    groups = [group for group in groups if not _is_description(words, group[0], [each[0] for each in groups])]
    clear = [group[0] for group in groups if len(group) == 1 and not _is_bare(words, group[0])]
    mentions = []
    for group in groups:
        names = [mention.effect.name for mention in group]
        if group[0] not in clear and any(mention.effect.name in names for mention in clear):
            continue  # "a man in glasses wearing half-frame glasses"
        _refuse_unclear(words, group, clear, list(installed))
        mentions.append(group[0])
    if not mentions:
        content = " ".join(word for word in words if word not in PEOPLE | colours_of(words) | LINKS)
        described = [e.name for e in reading.effects if any(map(is_content, e.summary_words & {*words}))]
        nearest = described[:3] or nearest_names(content, (effect.name for effect in reading.effects))
        raise DmfError(f"The prompt names no installed effect. {suggestion(nearest, list(installed))}")
    return mentions


def ignored_phrases(
    prompt: str, reading: Reading, mentions: list[Mention], used: set[int]
) -> tuple[str, ...]:
    """What the prompt says beyond the reading's effects and a caption's plain account of the person.

    `used` has the places of the words that set a control.
    """
    words, effects, breaks, phrases = reading.words, reading.effects, LINKS - NEGATIONS - ARTICLES, []
    typed = {singular(word): raw for raw in re.findall(r"[^\W_]+", prompt) for word in split_words(raw)}
    known = PRAISE.union(
        SUBJECTS, ARTICLES, *({*e.own_words, *e.summary_words, *e.variants} for e in effects)
    )
    dyed = {i for i in range(1, len(words)) if words[i - 1] in COLOURS and words[i] in SCENERY - SUBJECTS}
    first = min((mention.start for mention in mentions), default=len(words))
    caption = 0 if PEOPLE.isdisjoint(words[:first]) else first
    for is_phrase, places in groupby(range(len(words)), lambda i: words[i] not in breaks):
        odd = [i for i in places if i not in used and (words[i] not in known or dyed & {i, i + 1})]
        if is_phrase and any(i >= caption or is_content(words[i]) for i in odd):
            phrases.append(" ".join(typed.get(word, word) for word in words[odd[0] : odd[-1] + 1]))
    return tuple(dict.fromkeys(phrases))


def _refuse_unclear(
    words: list[str], group: list[Mention], clear: list[Mention], installed: list[str]
) -> None:
    mention, names = group[0], sorted(mention.effect.name for mention in group)
    before = words[mention.start - 1] if mention.start else "."
    qualified = not (
        is_link(before) or before in PEOPLE or any(other.end == mention.start for other in clear)
    )
    if qualified and not mention.whole:
        raise DmfError(
            f"The prompt asks for a kind ({before!r}) that no effect has. {suggestion(names, installed)}"
        )
    if len(group) > 1:
        raise DmfError(f"The prompt fits several effects. {suggestion(names, installed)}")
    later = next((other for other in clear if other.start >= mention.end), None)
    if later and _is_bare(words, mention) and JOINERS.isdisjoint(words[mention.end : later.start]):
        raise DmfError(
            f"The prompt may describe the person or ask for {names[0]} as well as {later.effect.name}. "
            f"Join the two with 'and' for both, or give --effect {later.effect.name} for that one alone."
        )
    if mention.effect.name not in installed:
        raise not_installed(mention.effect.name)


def _prefer_installed(group: list[Mention], installed: Collection[str]) -> list[Mention]:
    by_name = {mention.effect.name: mention for mention in group}
    return [mention for name, mention in by_name.items() if name in installed] or list(by_name.values())


def _is_request(words: list[str], mention: Mention) -> bool:
    """Not so in `without a beard`, nor in `a fire truck`."""
    before = dropwhile(ARTICLES.__contains__, reversed(words[: mention.start]))
    if next(before, "") in NEGATIONS:
        return False
    after = words[mention.end] if mention.end < len(words) else "."
    ends_phrase = is_link(after) or after in colours_of(words) | FILLERS or after in mention.effect.variants
    return mention.whole or mention.matched > 1 or ends_phrase


def _is_description(words: list[str], mention: Mention, mentions: list[Mention]) -> bool:
    """Beside another effect, `red hair` is asked for only if the two are joined."""
    between = [words[min(mention.end, m.end) : max(mention.start, m.start)] for m in mentions if m != mention]
    joined = any(JOINERS & {*gap} and {*gap} <= JOINERS | ARTICLES for gap in between)
    return mention.may_describe and bool(between) and not joined


def _is_bare(words: list[str], mention: Mention) -> bool:
    """A lone noun, such as `hat`, which a caption might use as well."""
    has_variant = any(word in mention.effect.variants for word in words[mention.start : mention.end])
    return not (mention.whole or mention.matched > 1 or has_variant)
