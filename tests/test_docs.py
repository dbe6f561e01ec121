"""Runs the commands and the Python that the README and the docs show, each in a folder of its own."""

import ast
import inspect
import os
import re
import socket
import tomllib
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest
from manual.pages import PAGES, anchors, dmf_arguments, fenced, links, quoted_commands, shell_lines
from manual.stand_ins import TWO_FACES, make_checkout, make_stand_in
from samples import ROOT, run_dmf

from dmf_core.cli.app import build_app
from dmf_core.effects.catalog import list_effects
from dmf_core.plugins import plugin_manager

COMMANDS = [(page, words) for page, line in shell_lines() if (words := dmf_arguments(line))]
PYTHON = fenced("python")
# What matches one of these is checked against the real options or signatures, but not run.
NOT_RUN = {
    r"://|--scheduler|scheduler=": "it names another host",
    r"^live\b|LiveSession": "it needs a camera or a stream",
    r"^studio\b|\.wait\(\)$": "it serves until it is stopped",
    r"--workers|workers=": "each worker would load torch again; tests/cluster runs them",
    r"stable-diffusion|blip": "it downloads a model",
    r"^effects (un)?install\b|--(install|show)-completion": "it changes or asks the user's environment",
    r"--device (cuda|mps)|device=.(cuda|mps)": "it needs a GPU",
    r"--arcface|arcface=": "it needs a model that is not shipped",
}
SHORTER = {("effects", "train"): ["--steps", "2", "--views", "4"], ("base", "train"): ["--steps", "1"]}
PLACEHOLDERS = {"NAME|FOLDER": "burning-fire", "NAME": "burning-fire", "FACES_FOLDER": "photos"}
OUTPUT_OPTIONS = ("-o", "--output", "--plot", "template")
# What the Python blocks take for granted.
GIVEN = {"rgb": TWO_FACES, "camera": [(0.0, TWO_FACES), (0.04, TWO_FACES)], "Hold": object}


def each(cases):
    return [pytest.param(case, id=f"{page.stem}: {label(case)}") for page, case in cases]


def label(case):
    return " ".join(case) if isinstance(case, list) else case.strip().splitlines()[-1].strip()[:60]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working folder, from which Python reaches no other host."""
    look_up = socket.getaddrinfo

    def loopback_only(host, *others, **named):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"The docs' test would contact {host}. Add a reason to NOT_RUN.")
        return look_up(host, *others, **named)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("dmf_plugins.compact.training.charts.STAND_INS", 2)
    monkeypatch.setattr("dmf_plugins.authoring.scorer.SCORED_FACES", 1)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def example_plugin(monkeypatch):
    """As after the docs' `pip install examples/dmf-stabilizer-hold`."""
    monkeypatch.syspath_prepend(ROOT / "examples" / "dmf-stabilizer-hold")
    plugin_manager().register(import_module("dmf_stabilizer_hold"))
    yield
    plugin_manager.cache_clear()


def skip_unless_it_can_run(text, words):
    for pattern, reason in NOT_RUN.items():
        if re.search(pattern, text, re.MULTILINE):
            pytest.skip(f"only parsed: {reason}")
    installed = {listing.name for listing in list_effects()}
    published = {path.parent.name for path in ROOT.glob("effects/*/pyproject.toml")}
    own = {command[2] for _, command in COMMANDS if command[:2] == ["effects", "new"]}
    absent = (published | own) - installed
    named = {re.split("[@=]", word)[0] for word in words}
    prompts = " ".join(word for word in words if " " in word).split()
    named |= {name for name in published if name.rpartition("-")[2] in prompts}
    if words[:2] != ["effects", "new"] and absent & named:
        pytest.skip(f"only parsed: {min(absent & named)} is not installed")


def parsed(words):
    """The command line's exit status when no command does anything."""

    def disarm(command):
        command.callback = lambda **_: None
        for parameter in command.params:
            parameter.callback = None
        for inner in getattr(command, "commands", {}).values():
            disarm(inner)

    disarm(app := build_app())
    app.invoke_without_command = True
    with pytest.raises(SystemExit) as stop:
        app(words, prog_name="dmf")
    return stop.value.code


def test_the_pages_are_read_and_a_wrong_line_would_fail():
    assert len(COMMANDS) > 20 and len(PYTHON) > 3
    assert parsed(["live", "--fps", "30"]) == 0
    for wrong in ("live --fsp 30", "live --fps fast", "lve", "effects install", "studio extra"):
        assert parsed(wrong.split()) == 2


@pytest.mark.parametrize("words", each(COMMANDS))
def test_a_command(words, scratch, example_plugin, capfd):
    assert parsed(words) == 0, capfd.readouterr().err
    words = [PLACEHOLDERS.get(word, word) for word in words]
    skip_unless_it_can_run(" ".join(words), words)
    start = float(dict(pairwise(words)).get("--start", 0))
    for before, word in pairwise(words):
        if before not in OUTPUT_OPTIONS:
            make_stand_in(word, start)
    if words[:2] == ["effects", "index"]:
        make_checkout()
    if words[:2] == ["effects", "import-lora"]:  # the reader's project would have no preview yet
        next(Path().glob("*/*/preview.jpg")).unlink()
    status, out, err = run_dmf(capfd, *words, *SHORTER.get(tuple(words[:2]), ()))
    assert status == 0 and out, out + err


@pytest.mark.parametrize("code", each(PYTHON))
def test_python(code, scratch):
    nodes, names = list(ast.walk(ast.parse(code))), dict(GIVEN)
    exec(
        "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)), names
    )
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if callee := names.get(getattr(call.func, "id", None)):
            inspect.signature(callee).bind(*call.args, **{given.arg: given for given in call.keywords})
    words = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    skip_unless_it_can_run(re.sub(" *#.*", "", code), words)
    for word in words:
        if not word.startswith(("out", "edited")):
            make_stand_in(word)
    exec(code, names | {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for link in (link for link in links(page) if ":" not in link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_commands_in_running_text_exist_with_their_options():
    app = build_app()
    for name, words in ((page.name, words) for page in PAGES for words in quoted_commands(page)):
        command, rest = app, list(words)
        while rest and hasattr(command, "commands") and re.fullmatch(r"[a-z][a-z-]*", rest[0]):
            assert rest[0] in command.commands, (name, words)
            command = command.commands[rest.pop(0)]
        options = {"--help", *(option for parameter in command.params for option in parameter.opts)}
        assert {word for word in rest if word.startswith("-")} <= options, (name, words)


def test_the_scripts_extras_and_toml_that_are_shown_exist_and_parse():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for page in PAGES:
        text = page.read_text("utf-8")
        for script in re.findall(r"(?<![\w/])(?:benchmarks|scripts|tests)/[\w/]+(?:\.p[yt])?", text):
            assert (ROOT / script).exists(), (page.name, script)
        for listed in re.findall(r'"\.\[(.*?)\]"', text):
            assert set(listed.split(",")) <= set(extras), page.name
    assert all(tomllib.loads(text) for _, text in fenced("toml"))
