import json
from importlib.metadata import PackageNotFoundError, version

import pytest
from effects.toys import dmf, site
from samples import run_dmf

from dmf_plugins.doctor import findings

__all__ = ["dmf", "site"]


@pytest.fixture
def doctor(site, dmf, monkeypatch):
    site.add_distribution("doctor", "dmf.plugins", {"doctor": "dmf_plugins.doctor"})
    monkeypatch.setattr(findings, "entry_points", site.entry_points)

    def run():
        status, out, _ = dmf("doctor", "--json")
        return status, {
            (row["topic"], row["name"]): (row["detail"], row["broken"]) for row in json.loads(out)
        }

    return run


def test_it_reports_on_this_installation(capfd):
    status, out, _ = run_dmf(capfd, "doctor")
    rows = [line.split() for line in out.splitlines()]
    assert (status, out.splitlines()[-1]) == (0, "No problem found.")
    assert ["version", "av", version("av")] in rows and ["tracker", "mesh", "runs"] in rows
    assert {"device", "codecs", "extra", "plugin", "effect"} <= {row[0] for row in rows}
    named = {row[1]: {word.strip(",") for word in row[2:]} for row in rows}
    assert {"libx264", "libx265", "libvpx-vp9", "prores_aw", "ffv1", "aac"} <= named["encoders"]
    assert "compact" in named["(trainers)"] and "PhotosAndVideos" in named["(media)"]


def test_a_broken_plugin_effect_codec_and_device_are_each_named(site, doctor, monkeypatch):
    site.add_plugin("bad_one", "raise RuntimeError('boom')")
    site.add_effect("cat-ears")
    (site.add_effect("hat") / "toy.safetensors").unlink()
    monkeypatch.setattr("av.codecs_available", {"aac"})
    monkeypatch.setattr("dmf_plugins.shared.networks.torch_device", lambda name: 1 / 0)
    status, rows = doctor()
    broken = {key for key, (_, broken) in rows.items() if broken}
    assert status == 1 and rows["effect", "cat-ears"] == ("1.0", False)
    assert broken == {
        ("plugin", "bad_one"),
        ("effect", "hat"),
        ("codecs", "encoders"),
        ("codecs", "decoders"),
        ("device", "check"),
    }


@pytest.mark.parametrize(("package", "status"), [("pyvirtualcam", 0), ("pillow", 1)])
def test_only_a_missing_extra_is_no_problem(doctor, monkeypatch, package, status):
    def version_without(name):
        if name == package:
            raise PackageNotFoundError(name)
        return version(name)

    monkeypatch.setattr(findings, "version", version_without)
    found, rows = doctor()
    assert found == status
    assert rows["version", "pillow"][1] if status else 'pip install ".[live]"' in rows["extra", "live"][0]
