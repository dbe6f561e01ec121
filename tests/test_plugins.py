import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import numpy as np
import pytest
from effects.toys import dmf, site
from media.clips import SquareEditor
from PIL import Image

import dmf_core
from dmf_core import DmfError, OutputOptions
from dmf_core.jobs import edit_files, plan_outputs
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
ARRAYS = """
import numpy as np
from dmf_core import Report, hookimpl
from dmf_core.frame import ArrayFrame

class Arrays:
    suffixes = {".npy"}

    def reads(self, source):
        return source.suffix == ".npy"

    def result_suffix(self, source, codec):
        return ".npy"

    def edit(self, editor, source, destination, options, progress):
        [(frame, edited)] = editor.edit([ArrayFrame(np.load(source))])
        with destination.draft() as draft:
            with draft.open("wb") as file:
                np.save(file, frame.pixels)
            destination.publish(draft)
        return Report(source, destination.path, 1, int(edited))

@hookimpl
def dmf_media():
    return Arrays()
"""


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


def test_no_files_import_each_other():
    """Unlike import-linter's contracts, this counts a package's own `__init__` too."""
    graph = grimp.build_graph("dmf_core", "dmf_plugins", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200


def test_a_plugin_reads_and_writes_its_own_kind_of_file(site, tmp_path):
    site.add_plugin("arrays", ARRAYS)
    site.add_distribution("zz-media", "dmf.plugins", {"media": "dmf_plugins.media"})
    (folder := tmp_path / "in").mkdir()
    np.save(folder / "a.npy", np.zeros((64, 64, 3), np.uint8))
    Image.new("RGB", (64, 64)).save(folder / "b.png")
    jobs = plan_outputs([folder], None, "square")
    array, photo = (report.output for report in edit_files(SquareEditor(), jobs, OutputOptions()))
    assert (array.name, photo.name) == ("a-square.npy", "b-square.png")
    assert np.load(array).any() and (np.load(array) == Image.open(photo)).all()
