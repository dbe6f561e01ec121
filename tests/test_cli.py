import re
import shlex
from types import SimpleNamespace

import pytest
from effects.toys import dmf, site

from dmf_core import Settings
from dmf_core.cli.app import build_app
from dmf_core.sampling import PRESETS

__all__ = ["dmf", "site"]

SHOWS_SETTINGS = """
from dmf_plugins.shared.editor_options import with_editor
from dmf_core.hooks import hookimpl

def slow(device): ...
slow.preset = "paper"

@hookimpl
def dmf_backbones():
    return {"slow": slow, "compact": lambda device: None}

@hookimpl
def dmf_commands(app):
    @app.command()
    @with_editor
    def settings(editor, loud: bool = False):
        print(editor.settings, loud)
"""


@pytest.fixture
def settings_of(site, dmf, monkeypatch):
    """Runs a plugin's command that takes the shared options."""
    site.add_plugin("shows_settings", SHOWS_SETTINGS)
    monkeypatch.setattr(
        "dmf_core.Editor", lambda _, __, settings: SimpleNamespace(settings=settings, notes=[])
    )
    return lambda *arguments: dmf("settings", *arguments)


def test_the_options_default_to_the_apis_settings(settings_of):
    assert settings_of() == (0, f"{Settings()} False\n", "")


def test_the_preset_defaults_to_the_backbones_own(settings_of):
    assert repr(PRESETS["paper"]) in settings_of("--backbone", "slow")[1]
    assert repr(PRESETS["fast"]) in settings_of("--backbone", "slow", "--preset", "fast")[1]


def test_each_option_reaches_its_setting(settings_of):
    given = (
        "--occluder leaves --every-frame --model a --image-model b --strength hat=0.2 --strength .8 --loud"
    )
    expected = Settings(
        occluder="leaves", every_frame=True, model="a", image_model="b", strength=0.8, strengths={"hat": 0.2}
    )
    assert settings_of(*given.split())[1] == f"{expected} True\n"


@pytest.mark.parametrize("strength", ["half", "hat=", "hat=2", "nan", "-1"])
def test_a_bad_strength_gets_one_line(settings_of, strength):
    status, _, err = settings_of("--strength", strength)
    assert (status, err.count("\n")) == (1, 1) and "The strength must be" in err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("dmf ap", ["apply"]),
        ("dmf apply a.mp4 --effect ca", ["cat-ears", "cat-nose"]),
        ("dmf apply a.mp4 -e ''", ["cat-ears", "cat-nose", "hat"]),
        ("dmf effects show h", ["hat"]),
        ("dmf apply --backbone t", ["toy"]),
        ("dmf apply --preset p", ["paper"]),
    ],
)
def test_the_shell_completes_commands_and_names(site, dmf, monkeypatch, typed, offered):
    for name in ("cat-ears", "cat-nose", "hat"):
        site.add_effect(name)
    site.add_distribution("odd", "dmf.effects", {"cat$(reboot)": "nowhere"})
    monkeypatch.setenv("_DMF_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split()) - 1))
    status, out, _ = dmf()
    assert (status, out.split()) == (0, offered)


def commands(group, *path):
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, *path, name)


def test_the_examples_in_every_help_text_use_commands_and_options_that_exist():
    known = dict(commands(build_app()))
    examples = {
        path: re.findall(r"^\s*dmf (.*)", command.help or "", re.M) for path, command in known.items()
    }
    assert [path for path, found in examples.items() if not found] == []
    for words in (shlex.split(example, comments=True) for found in examples.values() for example in found):
        command = known.get(tuple(words[:2])) or known[words[0],]
        options = {"--help", *(name for item in command.params for name in item.opts + item.secondary_opts)}
        assert {word for word in words if word.startswith("-")} <= options, words
