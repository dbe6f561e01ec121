"""What the text-control model reads, in training and after it."""

import re


def instance_prompt(identifier: str, variant: str | None) -> str:
    return " ".join(filter(None, ("a photo of a person with", variant, identifier)))


def effect_prompt(words: str, identifier: str, variant: str | None, default_variant: str | None) -> str:
    """The user's words, with whatever they lack to call up the effect; without any, the training prompt."""
    if not words.strip():
        return instance_prompt(identifier, variant or default_variant)
    # No default here: the words may ask for a colour that is no variant.
    lacking = [word for word in (variant, identifier) if word and not _holds(words, word)]
    return ", ".join(filter(None, (words.strip(), " ".join(lacking))))


def _holds(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE))
