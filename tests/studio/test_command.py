"""`dmf studio`, and the parts that need no server."""

import json
import os
import re
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FIRE, PORTRAIT, quick, run_dmf
from studio.browsing import PATIENCE

from dmf_core import DmfError, Editor
from dmf_plugins.studio.catalog import Catalog
from dmf_plugins.studio.edit.order import Order, Pick
from dmf_plugins.studio.options import StudioOptions
from dmf_plugins.studio.wording import for_page
from dmf_plugins.studio.workspace import MAX_NAME_BYTES, safe_name

pytest.importorskip("uvicorn", reason='needs the extra "studio"')

# The server, stopped from looking up or calling anyone, and telling when it tries.
WATCHED = """
import sys
from dmf_core.cli import main

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("tried", event, arguments, file=sys.stderr)
        raise OSError("refused by the test")

sys.addaudithook(refuse)
main(["studio", "--port", "0", "--effect", "burning-fire"])
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_the_command_calls_nobody_and_deletes_uploads_when_it_is_stopped(tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WATCHED], env=environment, **pipes) as server:
        try:
            server.stdout.readline()
            [url] = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            ask = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            ).open
            assert b"dmf studio" in ask(url).read()
            visit = json.load(ask(f"{url}/studio/state"))["visit"]
            address = f"{url}/studio/visits/{visit}/edit/uploads/footage?name=me.jpg"
            ask(urllib.request.Request(address, PORTRAIT.read_bytes(), method="PUT"))
            assert list(tmp_path.rglob("me.jpg"))
            still_open = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
        finally:
            server.terminate()
        assert (server.communicate(timeout=PATIENCE)[1], server.returncode) == ("", 0)
    still_open.close()
    assert not list(tmp_path.glob("dmf-studio-*"))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--host", "0.0.0.0"], "Add --password, or --public"),
        (["--host", ""], "Add --password, or --public"),
        (["--password", ""], "The password is empty"),
        (["--password", "secret", "--public"], "not both"),
        (["--port", "70000"], "from 0 to 65535"),
        (["--max-seconds", "nan"], "--max-seconds must be above 0"),
        (["--effect", "burning-fir"], "Did you mean burning-fire"),
    ],
)
def test_bad_options_get_one_line(capfd, arguments, reason):
    status, _, error = run_dmf(capfd, "studio", *arguments)
    assert (status, error.count("\n")) == (1, 1) and reason in error


def test_a_port_in_use_is_named(capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = run_dmf(capfd, "studio", "--port", port := taken.getsockname()[1])
    assert status == 1 and f"Cannot listen on port {port}" in error


def test_whoever_is_let_in_from_elsewhere_is_an_audience():
    assert not StudioOptions().audience
    assert StudioOptions(public=True).audience and StudioOptions(host="0.0.0.0", password="secret").audience


@pytest.fixture(scope="module")
def catalog():
    return Catalog(StudioOptions(effects=(FIRE,)))


WORDS = [
    "burning-fire",
    "burning-fire:blue",
    "fire",
    "green",
    "and",
    "black-full-frame-glasses",
    str(FIRE),
    "@1",
]
phrases = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=3).map(" ".join)


@quick
@given(picked=phrases, prompt=phrases)
def test_nothing_chooses_an_effect_that_is_not_served(catalog, picked, prompt):
    try:
        order = Order((Pick(picked),), prompt)
        choices = (order.with_prompt_read(catalog) if prompt.strip() else order).editor(catalog).choices
    except DmfError as error:
        assert "glasses" not in str(error)
    else:
        assert {choice.effect.name for choice in choices} == {"burning-fire"}


@pytest.mark.parametrize("prompt", ["blue fire", "a bigger fire", "#ff7f50 fire and a unicorn horn"])
def test_a_prompt_becomes_picks_that_mean_the_same(catalog, prompt):
    ours, commands = Order(prompt=prompt).with_prompt_read(catalog).editor(catalog), Editor(prompt=prompt)
    [own], [wanted] = ours.choices, commands.choices
    assert (own.variant, own.controls, ours.notes) == (wanted.variant, wanted.controls, commands.notes)


def test_a_name_keeps_its_vowel_signs():
    assert safe_name("मेरी तस्वीर.jpg") == "मेरी तस्वीर.jpg"


@quick
@given(st.text(st.sampled_from("./\\:\0 é$") | st.characters(codec="utf-8"), max_size=300))
def test_a_name_stays_inside_its_folder(name):
    safe = safe_name(name)
    assert Path("folder", safe).parent == Path("folder") and safe not in ("", "..")
    assert len(safe.encode()) <= MAX_NAME_BYTES and safe.isprintable()


@quick
@given(st.floats(-1.5, 1.5), st.floats(-2, 1))
def test_a_sticker_is_put_where_the_page_shows_it(x, y):
    from dmf_plugins.authoring.pack import Sticker
    from dmf_plugins.authoring.rendering.stickers import centre_of
    from dmf_plugins.studio.create.art import sitter
    from dmf_plugins.studio.create.design import Design

    pose = sitter().face.pose
    drawn = pose.place(centre_of(Sticker(file="art.png", **Design(x=x, y=y).as_part(is_model=False))))
    shown = pose.place(np.zeros(3))[:2] + pose.scale * np.array([x, y])
    assert np.abs(drawn[:2] - shown).max() < 0.03 * pose.scale


def test_errors_lose_their_paths_and_their_advice_about_options():
    error = DmfError(
        "/my files/7f/a1/my clip.mp4 is truncated after 2.0 s; --end 1.5 edits the part that is whole"
    )
    assert for_page(error, Path("/my files")) == "my clip.mp4 is truncated after 2.0 s."
