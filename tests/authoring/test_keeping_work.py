"""Training costs no earlier work, whoever's trainer it is. A toy plugin stands for a third party's."""

import os
import shutil
from functools import cache
from types import SimpleNamespace

import pytest
from samples import ROOT, run_dmf

from dmf_core import DmfError, hookimpl
from dmf_core.effects.effect import load_effect
from dmf_core.interfaces import TrainedAdapter
from dmf_core.plugins import plugin_manager
from dmf_plugins.authoring import scorer, training_loop
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.training import train_effect
from dmf_plugins.compact.backbone import CompactBackbone
from dmf_plugins.compact.training import charts, loop
from dmf_plugins.publishing.scaffold import create_project

WHISKERS = ROOT / "examples" / "dmf-effect-whiskers"


@cache
def whiskers():
    return CompactBackbone("cpu").load(load_effect(WHISKERS))


class Toy:
    """Its adapter is the list of its steps. It draws whiskers, whatever it was taught."""

    stop_at = None
    device = "cpu"

    def __init__(self, *_):
        self.options = {"steps": 3, "views": 2, "seed": 0}

    def train(self, job):
        [example, *_] = job.data.examples(job.options["views"], 64)
        assert example.after.shape == (64, 64, 3) and (example.before != example.after).any()
        checkpoint = job.checkpoints / "steps"
        steps = checkpoint.read_text().split() if checkpoint.exists() else []
        while len(steps) < job.options["steps"]:
            if len(steps) == Toy.stop_at:
                Toy.stop_at = None
                raise KeyboardInterrupt
            steps.append(f"{job.options['seed']}:{'new' if Toy.stop_at is None else 'old'}")
            checkpoint.write_text(" ".join(steps))
        return TrainedAdapter("toy-1", lambda path: shutil.copy(checkpoint, path), len(steps), 2)

    def load(self, effect, variant=None):
        if effect.adapter_file("toy", "toy-1").read_text().startswith("13:"):
            raise DmfError("An unlucky adapter.")
        return whiskers()


class ToyPlugin:
    @hookimpl
    def dmf_backbones(self):
        return {"toy": Toy}

    @hookimpl
    def dmf_trainers(self):
        return {"toy": Toy}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(scorer, "SCORED_FACES", 1)
    monkeypatch.setattr(charts, "STAND_INS", 2)


@pytest.fixture
def toy(tmp_path, capfd):
    plugin_manager().register(ToyPlugin())
    folder = create_project("ears", tmp_path)
    package = load_effect(folder).folder

    def dmf(command, *words):
        status, out, err = run_dmf(capfd, "effects", command, folder, *words)
        return SimpleNamespace(status=status, said=out + err)

    def train(*options, stop_at=None):
        Toy.stop_at = stop_at
        return dmf("train", "--backbone", "toy", *options)

    def steps():
        return (package / "toy.safetensors").read_text().split()

    yield SimpleNamespace(folder=folder, package=package, dmf=dmf, train=train, steps=steps)
    plugin_manager.cache_clear()


def test_a_plugins_trainer_trains_is_scored_and_gets_only_its_own_options(toy):
    assert "Trained for 3 steps" in (said := toy.train().said) and "failed to learn" in said
    assert load_effect(toy.folder).preview and toy.steps() == ["0:new"] * 3
    for command in ("check", "build"):
        assert (refusal := toy.dmf(command)).status == 1 and "where drawing nothing scores" in refusal.said
    assert not (toy.folder / "dist").exists()
    assert (refusal := toy.train("--minutes", 1)).status == 1 and "takes no --minutes" in refusal.said


def test_the_first_adapter_comes_back_after_several_bad_runs_and_the_creators_lines_stay(toy):
    toy.train()
    (toy.package / "preview.jpg").write_bytes(b"the creator's own")
    first = files(toy.package)
    assert f"dmf effects restore {toy.folder} 1" in toy.train("--seed", 1).said
    toy.train("--seed", 2)
    assert [line.split()[0] for line in toy.dmf("history").said.splitlines()] == ["VERSION", "1", "2", "now"]
    assert toy.dmf("restore", 1).status == 0 and files(toy.package) == first

    manifest = toy.package / "effect.toml"
    manifest.write_text(manifest.read_text().replace('"Ears"', '"Fine ears"'))
    toy.dmf("restore", 3)
    assert toy.steps() == ["2:new"] * 3 and load_effect(toy.folder).manifest.summary == "Fine ears"
    assert "It has: 1, 2, 3, 4" in toy.dmf("restore", 9).said


def test_an_adapter_that_does_not_load_changes_nothing_and_keeps_its_checkpoint(toy):
    toy.train()
    before = files(toy.package)
    assert toy.train("--seed", 13).status == 1 and files(toy.package) == before
    assert list(toy.folder.glob(".training/run-*/steps"))


def test_a_disk_that_fills_up_changes_nothing(toy, monkeypatch):
    toy.train()
    before, copy = files(toy.package), shutil.copy2

    def copy_but_no_weights(source, target):
        if target.parent == toy.package and source.suffix == ".safetensors":
            raise OSError(28, "No space left on device")
        return copy(source, target)

    monkeypatch.setattr(shutil, "copy2", copy_but_no_weights)
    assert toy.train("--seed", 1).status == 1 and files(toy.package) == before


def test_a_run_goes_on_after_a_touch_with_the_options_that_it_had(toy):
    toy.train("--views", 1, "--steps", 4, stop_at=2)
    os.utime(toy.folder / "assets" / "ears.png", (1, 1))
    said = toy.train().said
    assert "--views 1" in said and "--steps 4" in said and toy.steps() == ["0:old"] * 2 + ["0:new"] * 2
    assert not list(toy.folder.glob(".training/run-*"))


def test_a_run_that_does_not_fit_is_named_and_kept(toy):
    toy.train("--views", 1, stop_at=2)
    assert "it was begun with --views 1. It is kept" in toy.train("--views", 3).said
    assert "it was begun with --views 1" in toy.train().said  # it is not taken up unasked any more
    art = (pack := toy.folder / "assets" / "pack.toml").read_text()
    pack.write_text(art + "opacity = 0.9\n")
    assert "it was begun with other art" in toy.train("--views", 1).said and toy.steps() == ["0:new"] * 3
    pack.write_text(art)
    assert "Going on" in toy.train("--views", 1).said and toy.steps() == ["0:old", "0:old", "0:new"]


def test_a_checkpoint_of_release_0_3_0_is_named_and_kept(toy):
    (checkpoint := toy.folder / ".training" / "run-f3925e47433b5a25" / "checkpoint.pt").parent.mkdir(
        parents=True
    )
    checkpoint.write_bytes(b"weights")
    assert "an earlier release began it" in toy.train().said and checkpoint.read_bytes() == b"weights"


def test_the_command_goes_on_with_the_studios_run_without_rendering_again(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(training_loop, "CHECKPOINT_SECONDS", 0)
    project = create_project("cat-ears", tmp_path)

    def stop(stage, _):
        if stage == "Training":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_effect(project, loop.Budget(1, steps=2), views=1, progress=stop)
    monkeypatch.setattr(charts, "render_examples", None)
    status, out, err = run_dmf(capfd, "effects", "train", project)
    assert status == 0 and "Going on" in err and "2 steps on 1 examples" in out


def test_fewer_views_than_variants_train_them_all_and_a_released_adapter_comes_back(tmp_path):
    project, notes = Project(shutil.copytree(ROOT / "effects" / "sweet-makeup", tmp_path / "copy")), []
    released = files(project.package)
    report = train_effect(tmp_path / "copy", loop.Budget(1, steps=1), views=2, notify=notes.append)
    assert report.views == 3 and report.score.failed and "each variant needs one" in notes[-1]
    project.restore(report.replaced)
    assert files(project.package) == released
