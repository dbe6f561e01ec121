import pytest
import tomlkit
from authoring.packs import square

from dmf_core import DmfError, Editor
from dmf_core.effects.effect import load_effect
from dmf_plugins.authoring import scorer
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.splitting import MAX_CHARTS
from dmf_plugins.authoring.training import train_effect
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.training import charts
from dmf_plugins.compact.training.lora import lora_for
from dmf_plugins.compact.weights import load_base
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.publishing.wheel import package_files
from dmf_plugins.shared.adapter_file import LoraWeights


def test_charts_are_trained_stored_replaced_and_restored(tmp_path, monkeypatch):
    monkeypatch.setattr(scorer, "SCORED_FACES", 1)
    monkeypatch.setattr(charts, "STAND_INS", 1)
    folder = create_project("jewels", tmp_path)
    art = {"file": square(folder / "assets" / "blue.png"), "width": 0.2}

    def train(*stickers):
        pack = {"format": 1, "sticker": [art | each for each in stickers], "chart": {"size": [32, 32]}}
        (folder / "assets" / "pack.toml").write_text(tomlkit.dumps(pack))
        assert train_effect(folder, Budget(1, steps=1), views=2).score
        return load_effect(folder)

    effect = train({"at": "forehead", "when": "smile"}, {"at": "lobes", "recolour": {"art": "#0000ff"}})
    files = {path.name for path in effect.folder.glob("*.safetensors")}
    assert effect.manifest.format == 2 and len(files) == 2 and files < package_files(effect.manifest)
    rigs = [part.painter.chart.rig for part in Editor(f"{folder}:colour=red").effects]
    assert [rig.when or rig.follows for rig in rigs] == ["smile", "left-lobe", "right-lobe"]

    assert not train({"at": "forehead"}).manifest.parts
    assert not (effect.folder / "compact-2.safetensors").exists()
    Project(folder).restore(1)
    assert load_effect(folder).manifest == effect.manifest

    (effect.folder / "compact-2.safetensors").write_bytes(b"")
    with pytest.raises(DmfError, match=r"damaged.*compact-2"):
        Editor(folder)


def test_any_number_of_charts_fits_in_five_megabytes(tmp_path):
    base = load_base()
    for count in range(1, MAX_CHARTS + 1):
        LoraWeights(*lora_for(base, charts=count).stored()).write(path := tmp_path / "lora", {})
        assert (
            count * (path.stat().st_size + 4_000) < 4_900_000
        )  # tokens; a preview and a filter take the rest
