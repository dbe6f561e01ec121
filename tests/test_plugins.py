import re
import subprocess
import sys
from pathlib import Path

import pytest
from effects.toys import dmf, site

import dmf_core
from dmf_core import DmfError
from dmf_core.plugins import named

__all__ = ["dmf", "site"]

HEAD = "from dmf_core.hooks import hookimpl\nfrom dmf_core.errors import DmfError\n"
BROKEN = {
    "raises on import": "raise RuntimeError('boom')",
    "exits on import": "raise SystemExit(3)",
    "syntax": "def (",
    "misspelt hook": "@hookimpl\ndef dmf_backbone(): return {}",
    "unknown argument": "@hookimpl\ndef dmf_backbones(device): return {}",
    "hook raises": "@hookimpl\ndef dmf_backbones(): raise KeyError('boom')",
    "wrong answer": "@hookimpl\ndef dmf_backbones(): return 7",
    "source fails midway": "@hookimpl\ndef dmf_effect_sources():\n yield from ()\n raise OSError('boom')",
    "source yields text": "@hookimpl\ndef dmf_effect_sources(): return ['folder']",
    "command signature": "@hookimpl\ndef dmf_commands(app):\n @app.command()\n def odd(a: 'Nowhere'): pass",
    "command taken": "@hookimpl\ndef dmf_commands(effects):\n effects.command('list')(lambda: None)",
}


def add_command(site, body):
    site.add_plugin("extra", f"{HEAD}@hookimpl\ndef dmf_commands(app):\n @app.command()\n def go(): {body}")


@pytest.mark.parametrize("source", BROKEN.values(), ids=BROKEN)
def test_a_broken_plugin_is_named_and_harms_no_other(site, dmf, source):
    site.add_plugin("a_bad_one", HEAD + source)
    site.add_effect("cat-ears")
    status, out, err = dmf("effects", "list")
    assert (status, out.splitlines()[1].split()) == (0, ["cat-ears", "1.0", "Cat", "ears"])
    assert "a_bad_one" in err and err.count("\n") == 1


def test_named_gives_the_factory_or_lists_those_that_exist(site):
    assert named("dmf_backbones", "toy")("cpu").device == "cpu"
    with pytest.raises(DmfError, match=r"no backbone named 'tyo'.*toy"):
        named("dmf_backbones", "tyo")


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("print('done')", (0, "done\n", "")),
        (r"raise DmfError('no\n\x1b[2Jface')", (1, "", "dmf: no\\n\\x1b[2Jface\n")),
        ("raise OSError(28, 'No space left', 'out.mp4')", (1, "", "dmf: out.mp4: No space left\n")),
        ("raise KeyboardInterrupt", (130, "", "")),
    ],
)
def test_a_plugins_command_ends_with_a_status_and_at_most_one_line(site, dmf, body, outcome):
    add_command(site, body)
    assert dmf("go") == outcome


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["effects", "list"]])
def test_help_and_listing_import_nothing_heavy(arguments):
    script = "import sys\nfrom dmf_core.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    modules = set(result.stdout.splitlines()[-1].split())
    assert result.returncode == 0 and "dmf_plugins.publishing" in modules
    assert not modules & {"torch", "cv2", "av", "numpy"}


def test_the_core_names_no_plugin_package():
    sources = list(Path(dmf_core.__file__).parent.rglob("*.py"))
    assert len(sources) > 50
    assert [path for path in sources if re.search(r"\bdmf_plugins\b", path.read_text("utf-8"))] == []
