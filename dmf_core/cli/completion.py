"""What the shell offers for an option's value."""

import re
from collections.abc import Callable, Iterable

from dmf_core.effects.catalog import list_effects
from dmf_core.plugins import factories


def effect_names() -> list[str]:
    return shell_safe(listing.name for listing in list_effects())


def plugin_names(hook_name: str, *others: str) -> Callable[[], list[str]]:
    return lambda: shell_safe([*factories(hook_name), *others])


def one_of(*values: str) -> Callable[[], list[str]]:
    return lambda: list(values)


def shell_safe(names: Iterable[str]) -> list[str]:
    """Strangers choose names, and zsh evaluates what we offer."""
    return sorted({name for name in names if re.fullmatch(r"[\w.-]+", name)})
