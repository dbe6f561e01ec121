"""Decides which effects a prompt asks for, and refuses to guess."""

from collections.abc import Collection
from itertools import dropwhile

from dmf_core.effects.catalog import nearest_names, not_installed, suggestion
from dmf_core.effects.prompt_mentions import Mention, Reading
from dmf_core.effects.prompt_words import (
    ARTICLES,
    COLOURS,
    FILLERS,
    JOINERS,
    LINKS,
    NEGATIONS,
    PEOPLE,
    is_link,
)
from dmf_core.errors import DmfError


def requested_mentions(reading: Reading, installed: Collection[str]) -> list[Mention]:
    """One mention, of an installed effect, for each place where the prompt asks for one."""
    words = reading.words
    groups = [_prefer_installed(group, installed) for group in reading.groups if _is_request(words, group[0])]
    clear = [group[0] for group in groups if len(group) == 1 and not _is_bare(words, group[0])]
    mentions = []
    for group in groups:
        names = [mention.effect.name for mention in group]
        if group[0] not in clear and any(mention.effect.name in names for mention in clear):
            continue  # "a man in glasses wearing half-frame glasses"
        _refuse_doubt(words, group, clear, list(installed))
        mentions.append(group[0])
    if not mentions:
        content = " ".join(word for word in words if word not in PEOPLE | COLOURS | LINKS)
        nearest = nearest_names(content, (effect.name for effect in reading.effects))
        raise DmfError(f"The prompt names no installed effect. {suggestion(nearest, list(installed))}")
    return mentions


def _refuse_doubt(words: list[str], group: list[Mention], clear: list[Mention], installed: list[str]) -> None:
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
    ends_phrase = is_link(after) or after in COLOURS | FILLERS or after in mention.effect.variants
    return mention.whole or mention.matched > 1 or ends_phrase


def _is_bare(words: list[str], mention: Mention) -> bool:
    """A lone noun, such as `hat`, which a caption might use as well."""
    has_variant = any(word in mention.effect.variants for word in words[mention.start : mention.end])
    return not (mention.whole or mention.matched > 1 or has_variant)
