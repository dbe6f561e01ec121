import numpy as np
import pytest
from samples import SHARED, needs_shared, photo

from dmf_core.frame import ArrayFrame
from dmf_core.light import COLOURFULNESS, SIDE, WHITE
from dmf_core.media import read_frames
from dmf_plugins.collection import largest_face
from dmf_plugins.portraits import Portrait
from dmf_plugins.tracker.tracking import MeshTracker

EYES = (128, 139)  # between them, in `photo()`


def tracked(pictures, fps=30):
    tracker = MeshTracker()
    return [tracker.track(ArrayFrame(np.ascontiguousarray(p), n / fps)) for n, p in enumerate(pictures)]


@pytest.mark.parametrize("turns", range(4))
def test_a_face_is_found_whichever_way_up_it_is(turns):
    [[face]] = tracked([np.rot90(photo(), turns)])
    eyes = (complex(*EYES) - 128 - 128j) * (-1j) ** turns + 128 + 128j
    assert face.pose.offset[:2] == pytest.approx((eyes.real, eyes.imag), abs=5)
    assert np.exp(1j * face.pose.angles[2]) == pytest.approx((-1j) ** turns, abs=0.15)


def test_a_small_face_is_found_in_1080p():
    picture = np.full((1080, 1920, 3), 120, np.uint8)
    picture[700:956, 1500:1756] = photo(zoom=0.6)
    [[face]] = tracked([picture])
    assert face.pose.offset[:2] == pytest.approx((1628, 835), abs=6)


def test_faces_are_numbered_from_the_left_and_keep_their_numbers():
    frames = tracked(np.hstack([photo((3 * n, 0)), photo((-3 * n, 0), 1.2)]) for n in range(8))
    assert all([face.number for face in faces] == [1, 2] for faces in frames)
    assert [face.pose.offset[0] for face in frames[-1]] == pytest.approx((149, 363), abs=5)


def test_a_brief_loss_is_bridged_and_a_long_one_fades():
    hidden = photo()
    hidden[100:215, 75:180] = hidden[100:215, 75:180].mean((0, 1))
    frames = tracked([photo()] + [hidden] * 3 + [photo()] + [hidden] * 12)
    presence = [sum(face.presence for face in faces) for faces in frames]
    assert presence[:7] == [1] * 7
    assert any(0 < value < 1 for value in presence)
    assert presence[-1] == 0
    assert frames[4][0].number == 1


def test_at_a_cut_nothing_lingers_and_the_new_face_is_there_at_once():
    blank = np.zeros_like(photo())
    _, [face] = tracked([np.hstack([photo(), blank]), np.hstack([blank, photo()])])
    assert (face.presence, face.pose.offset[0]) == pytest.approx((1, 384), abs=5) and face.presence == 1


def light_of(pixels):
    return Portrait("", pixels.astype(np.uint8), largest_face(photo())).light


def test_the_light_follows_the_scene():
    plain, dim, warm = (light_of(photo() * gain) for gain in (1, 0.35, (1, 0.8, 0.55)))
    assert plain[WHITE].min() > 0.85
    assert dim[WHITE].max() < 0.55
    assert warm[2] < 0.75 * warm[0]
    assert light_of(photo().mean(2, keepdims=True).repeat(3, 2))[COLOURFULNESS] == 0
    ramp = np.linspace(0.1, 1, 256)[:, None]
    assert light_of(photo() * ramp[::-1])[SIDE] < plain[SIDE] < light_of(photo() * ramp)[SIDE]


@needs_shared
@pytest.mark.parametrize(("clip", "people"), [("intel_three_people.mp4", 3), ("intel_asl_again.mkv", 1)])
def test_real_clips_keep_one_track_for_each_person(clip, people):
    tracker = MeshTracker()
    for frame in read_frames(SHARED / "videos" / clip):
        assert [face.number for face in tracker.track(frame)] == list(range(1, people + 1))
