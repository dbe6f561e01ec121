"""`dmf apply` on a real scheduler with worker processes."""

import logging
import os
import shutil
from pathlib import Path

import pytest
from cluster.stand_in import KILLS_ALWAYS, KILLS_ONCE, RAISES
from media.clips import ORANGE, decode, gap, make_video, moving
from samples import FIRE, GLASSES, run_dmf

distributed = pytest.importorskip("distributed", reason='needs the extra "cluster"')


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return tmp_path_factory.mktemp("notes")


@pytest.fixture(scope="module")
def cluster(notes):
    import dask

    from dmf_plugins.cluster.connection import KEEP_WORKERS

    with (
        dask.config.set(KEEP_WORKERS),
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0", "allowed_failures": 0},
            preload=["cluster.stand_in"],
            env={"NOTES": str(notes)},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@pytest.fixture
def apply(cluster, capfd, tmp_path, monkeypatch):
    """Edits in/, which holds a.mp4 and b.mp4, into out/. The workers are in another folder."""
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name, count in (("a", 4), ("b", 5)):
        make_video(Path(f"in/{name}.mp4"), count=count)

    def run(*others, effect=GLASSES):
        arguments = ["in", "-o", "out", "-e", os.path.relpath(effect), *others]
        return run_dmf(capfd, "apply", *arguments, "--scheduler", cluster.scheduler_address)

    return run


def result(name):
    return Path(f"out/{name}-{GLASSES.name}.mp4")


def test_each_worker_loads_the_model_once_and_a_rerun_does_only_what_is_missing(apply, notes):
    for name in "cdef":
        shutil.copy("in/a.mp4", f"in/{name}.mp4")
    status, out, err = apply()
    assert (status, err, out.splitlines()[-1]) == (0, "", "6 of 6 files written, 0 failed.")
    assert f"Wrote {result('b')}: edited 5 of 5 frames" in out
    assert gap(decode(result("b"))[1][0][2, 2], ORANGE) < 20
    written = result("a").stat().st_mtime_ns
    result("b").unlink()
    os.utime("in/a.mp4", (1, 1))
    status, out, _ = apply("--allow-no-face")
    assert (status, out.splitlines()[-1]) == (0, "1 of 6 files written, 5 skipped, 0 failed.")
    assert result("a").stat().st_mtime_ns == written and result("b").exists()
    loads = (notes / "loads").read_text().split()
    assert len(loads) == len(set(loads))


@pytest.mark.parametrize("change", ["input", "strength", "quality", "variant", "output", "stranger"])
def test_a_stale_or_foreign_output_is_neither_kept_silently_nor_replaced(apply, change):
    effect = FIRE if change == "variant" else GLASSES
    apply(effect=effect)
    output = next(Path("out").glob("a-*"))
    if change == "input":
        before = Path("in/a.mp4").stat()
        Path("in/a.mp4").write_bytes(Path("in/a.mp4").read_bytes().replace(b"Lavf", b"lavf"))
        os.utime("in/a.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    if change == "output":
        output.write_text("precious")
    if change == "stranger":
        for receipt in Path("out").glob(".*"):
            receipt.unlink()
    changed = {
        "strength": ["--strength", 0.5],
        "quality": ["--quality", "low"],
        "variant": ["--prompt", "blue"],
    }
    content = output.read_bytes()
    status, out, err = apply(*changed.get(change, ()), effect=effect)
    assert status == 1 and output.name not in out and output.read_bytes() == content
    assert output.name in err and "--overwrite" in err
    assert "2 of 2 files written" in apply(*changed.get(change, ()), "--overwrite", effect=effect)[1]
    assert "2 skipped" in apply(*changed.get(change, ()), effect=effect)[1]


def test_a_killed_workers_file_is_resumed_by_another(apply, notes):
    make_video(Path("in/long.mp4"), moving(420, KILLS_ONCE, 32))
    status, out, _ = apply()
    assert (notes / "killed").exists()
    assert status == 0 and "edited 420 of 420 frames" in out and "resumed after" in out
    assert decode(result("long"))[0] == pytest.approx(decode("in/long.mp4")[0], abs=1e-4)
    assert all(path.suffix in (".mp4", ".done") for path in Path("out").iterdir())


def test_bad_files_do_not_stop_the_rest(apply):
    Path("in/0-text.mp4").write_text("nonsense")
    make_video(Path("in/0-crash.mp4"), moving(2, KILLS_ALWAYS, 32))
    make_video(Path("in/0-bug.mp4"), moving(2, RAISES, 32))
    status, out, err = apply()
    assert status == 1 and out.endswith("3 failed.\n") and result("a").exists() and result("b").exists()
    for problem in ("0-text.mp4 is not a supported", "0-crash.mp4 crashed", "0-bug.mp4: ZeroDivisionError"):
        assert problem in err
