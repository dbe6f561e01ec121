import socket
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st
from live.rtmp import free_port
from live.stand_ins import Painter, numbered_clip
from samples import GLASSES, PORTRAIT, quick, run_dmf

from dmf_core import DmfError
from dmf_plugins.live.addresses import Address
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.session import LiveSession

KEY = "s3cr3t"
URL = f"rtmp://127.0.0.1:1/live/{KEY}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([URL, URL], "after -o"),
        ([URL.removeprefix("rtmp://"), "-o", URL], "no such source"),
        (["-o", URL.removeprefix("rtmp://")], "The output must be"),
        (["-o", f"file:///{KEY}"], "must start with"),
        (["-o", f"rtmp://127.0.0.1:{KEY}/live"], "needs the form"),
        ([f"rtmp:///{KEY}", "-o", URL], "needs the form"),
        ([PORTRAIT, "-o", URL], "is a photo"),
        ([__file__, "-o", URL], "not a supported video"),
        ([URL, "-o", URL, "--microphone", "default"], "goes with a camera"),
        (["--microphone", "default"], "has no sound"),
        (["--bitrate", "3000"], "not compressed"),
        (["--size", "huge"], "like 1280x720"),
        (["--fps", "nan"], "fps must be"),
        (["--bitrate", "0"], "bitrate must be"),
        (["--timeout", "0"], "timeout must be"),
    ],
)
def test_bad_input_gets_one_line_without_the_key(capfd, arguments, message):
    status, out, err = run_dmf(capfd, "live", "-e", GLASSES, *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err and KEY not in err


@pytest.mark.parametrize("side", ["source", "output"])
@pytest.mark.parametrize("listens", [False, True], ids=["refusing", "silent"])
def test_an_unreachable_server_is_given_up_on(tmp_path, capfd, side, listens):
    clip = numbered_clip(tmp_path / "in.mp4", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1] if listens else free_port()
        url = f"rtmp://me:{KEY}@127.0.0.1:{port}/live/{KEY}"
        session = LiveSession(Painter(), url if side == "source" else clip, url, LiveOptions(timeout=1))
        with pytest.raises(DmfError, match=f"Cannot (read|send to) rtmp://127.0.0.1:{port}/") as caught:
            session.run()
    assert KEY not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


@quick
@given(
    st.sampled_from(["u:{}@host/app", "host/app/{}", "host?key={}", "host#{}", "{}@host", "host:1/{}"]),
    st.text("/@:?#%[] 1\n", max_size=3),
    st.text("/@:?#%[] 1\n", max_size=3),
)
def test_no_part_of_a_secret_is_in_an_addresss_name(shape, before, after):
    try:
        shown = Address("rtmp://" + shape.format(f"{before}{KEY}{after}"), ["rtmp"], "output").name
    except DmfError as error:
        shown = str(error)
    assert KEY not in shown
