import os
import pickle
import signal
import socket
import sys
import threading
from dataclasses import replace

import pytest
from live.rtmp import wait_until
from PIL import Image
from samples import GLASSES, PORTRAIT, changed, photo, run_dmf

from dmf_core import DmfError, Editor, OutputOptions
from dmf_plugins.cluster.task import Recipe, edit
from dmf_plugins.media.photo.reader import read_photo

dask = pytest.importorskip("dask", reason='needs the extra "cluster"')


def test_a_local_worker_draws_a_real_effect(tmp_path, capfd):
    Image.fromarray(photo()).save(tmp_path / "in.png")
    arguments = ["apply", tmp_path / "in.png", "-e", GLASSES, "-o", tmp_path / "out.png", "--workers", 2]
    status, out, err = run_dmf(capfd, *arguments)
    assert (status, err) == (0, "") and "edited 1 of 1" in out
    drawn = changed(photo(), read_photo(tmp_path / "out.png"), 60)
    assert drawn.sum() > 200 and not drawn[:90].any()


def test_a_local_worker_that_is_slow_to_restart_is_kept():
    from dmf_plugins.cluster.connection import local

    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"}), local(1) as client:
        killed = client.submit(os.getpid, pure=False).result(60)
        os.kill(killed, signal.SIGKILL)
        assert client.submit(os.getpid, pure=False).result(60) != killed
        assert client.scheduler.address.startswith("tls://127.0.0.1:")


def test_a_worker_with_other_versions_refuses_the_file(tmp_path):
    recipe = replace(Recipe.of(Editor(f"{GLASSES}@2")), fingerprint="older")
    assert recipe.editor().choices[0].face == 2
    with pytest.raises(DmfError, match="another version"):
        edit(recipe, PORTRAIT, tmp_path / "out.jpg", OutputOptions())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--workers", 0], "from 1 to"),
        (["--workers", 1, "--scheduler", "127.0.0.1:1"], "either"),
        (["--scheduler", "nonsense://127.0.0.1:1"], "Cannot reach"),
        (["--scheduler", ""], "address"),
    ],
)
def test_bad_options_get_one_line(capfd, tmp_path, arguments, message):
    status, _, err = run_dmf(capfd, "apply", PORTRAIT, "-e", GLASSES, "-o", tmp_path, *arguments)
    assert (status, err.count("\n")) == (1, 1) and message in err


def test_an_unreachable_scheduler_gets_one_line(capfd, tmp_path):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = run_dmf(
            capfd, "apply", PORTRAIT, "-e", GLASSES, "-o", tmp_path, "--scheduler", address
        )
    assert (status, err.count("\n")) == (1, 1) and f"Cannot reach the scheduler '{address}'" in err


def test_a_missing_extra_gives_the_command_that_installs_it(capfd, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = run_dmf(capfd, "apply", PORTRAIT, "-e", GLASSES, "-o", tmp_path, "--workers", 1)
    assert status == 1 and 'pip install ".[cluster]"' in err


def test_a_prompt_alone_gives_workers_the_same_effects():
    editor = Editor(prompt="blue burning fire and bigger red full frame glasses")
    recipe = Recipe.of(editor)
    assert [name for name, *_ in recipe.effects] == ["burning-fire", "black-full-frame-glasses"]
    assert pickle.loads(pickle.dumps(recipe)).editor().choices == editor.choices


def test_a_lost_scheduler_gets_one_line(capfd, tmp_path):
    from distributed import LocalCluster

    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", n_workers=0, scheduler_kwargs=quiet) as cluster:

        def close_once_busy():
            wait_until(lambda: cluster.scheduler.tasks)
            cluster.close()

        (closer := threading.Thread(target=close_once_busy)).start()
        arguments = ["-e", GLASSES, "-o", tmp_path, "--scheduler", cluster.scheduler_address]
        with dask.config.set({"distributed.comm.timeouts.connect": "3s"}):
            status, _, err = run_dmf(capfd, "apply", PORTRAIT, *arguments)
        closer.join()
    assert status == 1 and "no workers yet" in err and "Lost the scheduler" in err and "Traceback" not in err
