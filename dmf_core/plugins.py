"""Loads plugins and calls their hooks one at a time, so that a broken plugin harms no other."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from types import FunctionType, MethodType
from typing import Any, TypeVar, cast

import pluggy

import dmf_core.hooks as hooks
from dmf_core.errors import DmfError

ENTRY_POINT_GROUP = "dmf.plugins"

T = TypeVar("T")


@cache
def plugin_manager() -> pluggy.PluginManager:
    """Every installed plugin that loads and whose hooks match ours."""
    manager = _empty_manager()
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        label = f"{entry.name} ({entry.value})"
        with contained(label):
            plugin = entry.load()
            _check_hooks(plugin, label)
            manager.register(plugin, label)
    return manager


@contextmanager
def contained(plugin_name: str) -> Iterator[None]:
    """Name the plugin on stderr if the block fails, and carry on."""
    try:
        yield
    except (Exception, SystemExit) as error:
        print(f"dmf: skipped the broken plugin {plugin_name}: {error!r}", file=sys.stderr)


def implementations(hook_name: str) -> list[pluggy.HookImpl]:
    return getattr(plugin_manager().hook, hook_name).get_hookimpls()


def call_each(hook_name: str, check: Callable[[Any], Any] = list) -> list[Any]:
    """Each working plugin's answer, passed through `check`, which also runs a generator to its end."""
    answers = []
    for hook in implementations(hook_name):
        with contained(hook.plugin_name):
            if (answer := hook.function()) is not None:
                answers.append(check(answer))
    return answers


def factories(hook_name: str) -> dict[str, Any]:
    """What all plugins name through one of the mapping hooks."""
    return {name: factory for mapping in call_each(hook_name, dict) for name, factory in mapping.items()}


def named(hook_name: str, name: str) -> Any:
    """The factory of that name from a mapping hook such as `dmf_backbones`."""
    found = factories(hook_name)
    if name not in found:
        kind = hook_name.removeprefix("dmf_").removesuffix("s")
        raise DmfError(f"There is no {kind} named {name!r}. Installed: {', '.join(sorted(found)) or 'none'}.")
    return found[name]


def backbone_named(name: str) -> hooks.BackboneFactory:
    return with_defaults(named("dmf_backbones", name), hooks.BackboneFactory)


def with_defaults(plugin: object, interface: Callable[..., T]) -> T:
    """A plugin's object need not inherit from its interface: what it leaves out is taken from there."""
    return cast(T, plugin if interface in type(plugin).__mro__ else _WithDefaults(plugin, interface))


class _WithDefaults:
    def __init__(self, plugin: Any, interface: object) -> None:
        self._plugin, self._interface = plugin, interface

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return self._plugin(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(self._plugin, name)
        except AttributeError:
            default = getattr(self._interface, name)
        return MethodType(default, self) if isinstance(default, FunctionType) else default


def _empty_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("dmf")
    manager.add_hookspecs(hooks)
    return manager


def _check_hooks(plugin: object, label: str) -> None:
    # On a manager of its own, so that a rejected plugin leaves no hook behind.
    trial = _empty_manager()
    trial.register(plugin, label)
    trial.check_pending()
