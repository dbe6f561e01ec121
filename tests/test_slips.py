"""A newcomer's slips each get one line that says what to do."""

import shutil
import subprocess
import sys

import pytest
from samples import PORTRAIT, ROOT, run_dmf

from dmf_plugins.publishing.scaffold import create_project

SLIPS = {
    "apply me.jpg -e burning-fire --faces 5": "`dmf faces` shows their numbers",
    "apply me.jpg -e burning-fire@2": "`dmf faces` shows their numbers",
    "apply me.jpg -e cat-ears": "give its folder: dmf-effect-cat-ears",
    "apply me.jpg -e burning-fire,green-bow": "give --effect for each",
    "effects build cat-ears": "Did you mean dmf-effect-cat-ears?",
    "effects template taken.png": "pass --overwrite",
    "eval gone.mp4 other.mp4 --plot taken.png --overwrite": "Cannot read gone.mp4",
    "faces gone.mp4 -o taken.png --overwrite": "Cannot read gone.mp4",
    "faces me.jpg -o taken.png": "pass --overwrite",
    "faces taken.png -o taken.png --overwrite": "is the input",
}
# Each command that needs an extra, and the commands that must work without any.
WITHOUT_EXTRAS = {
    "effects new my-hat": None,
    "effects template": None,
    "faces me.jpg -o faces.png": None,
    "apply me.jpg -e burning-fire -e hair-colour:colour=red -o plain.jpg": None,
    "effects preview dmf-effect-cat-ears": "author",
    "effects train dmf-effect-cat-ears": "author",
    "dataset dmf-effect-cat-ears --faces . -o data": "author",
    "apply me.jpg -e burning-fire --workers 1": "cluster",
    "eval clip.mp4 clip.mp4 --plot plot.png": "eval",
    "live clip.mp4 -e burning-fire": "live",
    "apply me.jpg -e burning-fire --device cuda": "gpu",
    "base train .": "author",
    "studio --port 0": "studio",
}
BARE = """
import sys
hidden = "cryptography dask distributed matplotlib mitsuba pyvirtualcam uvicorn"
sys.modules.update(dict.fromkeys([*hidden.split(), "diffusers", "peft", "scipy", "torch", "trimesh"]))
from dmf_core.cli import main
for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as stop:
        print(f"[{stop.code}]", file=sys.stderr)
"""


@pytest.fixture(autouse=True)
def newcomers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_project("cat-ears")
    for name in ("me.jpg", "taken.png"):
        shutil.copyfile(PORTRAIT, name)


@pytest.mark.parametrize(("command", "advice"), SLIPS.items())
def test_a_slip_gets_advice_and_costs_no_file(tmp_path, capfd, command, advice):
    status, _, err = run_dmf(capfd, *command.split())
    assert (status, err.count("\n")) == (1, 1) and advice in err
    assert (tmp_path / "taken.png").read_bytes() == PORTRAIT.read_bytes()


def test_a_missing_extra_is_named_with_the_command_that_installs_it():
    shutil.copyfile(ROOT / "examples" / "astronaut.mp4", "clip.mp4")
    result = subprocess.run([sys.executable, "-c", BARE, *WITHOUT_EXTRAS], capture_output=True, text=True)
    said = iter(result.stderr.splitlines())
    for command, extra in WITHOUT_EXTRAS.items():
        if extra:
            assert next(said).endswith(f'pip install ".[{extra}]"'), (command, result.stderr)
        assert next(said) == ("[1]" if extra else "[0]"), (command, result.stderr)
