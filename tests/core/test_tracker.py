import json
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import GLASSES, SHARED, changed, needs_shared, photo, quick, run_dmf

from dmf_core import DmfError
from dmf_core.frame import ArrayFrame
from dmf_core.light import COLOURFULNESS, SIDE, WHITE
from dmf_plugins.collection import largest_face
from dmf_plugins.evaluation.trials import write_clip
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.media.reading import read_frames
from dmf_plugins.recognition.embedders import Embedder, dlib_embedder
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.tiles import tiled
from dmf_plugins.shared.trackers import new_tracker
from dmf_plugins.tracker import networks, tracking
from dmf_plugins.tracker.census import list_faces
from dmf_plugins.tracker.tracking import MeshTracker

EYES = (128, 139)  # between them, in `photo()`


def tracked(pictures, fps=30, selection="numbered"):
    tracker = new_tracker(selection)
    return [tracker.track(ArrayFrame(np.ascontiguousarray(p), n / fps)) for n, p in enumerate(pictures)]


@pytest.mark.parametrize("turns", range(4))
def test_a_face_is_found_whichever_way_up_it_is(turns):
    [[face]] = tracked([np.rot90(photo(), turns)])
    eyes = (complex(*EYES) - 128 - 128j) * (-1j) ** turns + 128 + 128j
    assert face.pose.offset[:2] == pytest.approx((eyes.real, eyes.imag), abs=5)
    assert np.exp(1j * face.pose.angles[2]) == pytest.approx((-1j) ** turns, abs=0.15)


def numbers(frames):
    return [[face.number for face in faces] for faces in frames]


def relative():
    """The portrait with other proportions: another person, in the same colours."""
    y, x = np.indices((256, 256), np.float32) - np.float32(EYES[::-1])[:, None, None]
    across, down = x + 3.5 * np.sin(x / 11) * np.cos(y / 25), y + 5 * np.sin(y / 12)
    return cv2.remap(photo(), across + EYES[0], down + EYES[1], cv2.INTER_LINEAR)


def stranger():
    """The relative mirrored, with dark skin and reddish hair."""
    return (255 * (relative()[:, ::-1] / 255) ** (1.3, 2.2, 2.6) * 0.8).astype(np.uint8)


def heads(*placed, size=(640, 256)):
    """Each (picture, x) as a head on a plain wall, the last in front."""
    wall = np.full((size[1], size[0], 3), 120, np.uint8)
    outline = cv2.ellipse(np.zeros((256, 256), np.uint8), (128, 140), (62, 85), 0, 0, 360, 1, -1)
    for picture, x in placed:
        move = np.array([[1, 0, x - 128], [0, 1, 0]], float)
        cv2.copyTo(cv2.warpAffine(picture, move, size), cv2.warpAffine(outline, move, size), wall)
    return wall


@pytest.mark.parametrize(("height", "zoom", "turns"), [(1080, 0.42, 0), (2160, 0.6, 0), (1080, 0.5, 1)])
def test_a_small_face_is_found_in_a_large_frame(height, zoom, turns):
    picture = np.full((height, height * 16 // 9, 3), 120, np.uint8)
    picture[700:956, 1500:1756] = np.rot90(photo(zoom=zoom), turns)
    [[face]] = tracked([picture])
    assert face.pose.offset[:2] == pytest.approx((1628, 828), abs=10)


def test_a_face_below_the_size_limit_is_left_alone():
    picture = np.full((1080, 1920, 3), 120, np.uint8)
    picture[700:956, 1500:1756] = photo(zoom=0.3)
    assert tracked([picture]) == [[]]


@pytest.mark.parametrize(("fps", "behind"), [(12, stranger), (30, stranger), (30, photo)])
def test_people_who_cross_keep_their_numbers(fps, behind):
    front, back, places = photo(), behind(), [*np.linspace(170, 470, round(1.3 * fps)), *[470] * 4]
    frames = tracked((heads((back, 640 - x), (front, x)) for x in places), fps)
    for faces, x in zip(frames, places, strict=True):
        assert (faces[0].number, faces[0].presence) == (1, 1)
        assert faces[0].pose.offset[0] == pytest.approx(x, abs=6)
    assert numbers(frames)[len(places) // 2 - 2] == [1]
    assert numbers(frames)[-1] == [1, 2]


def test_a_face_fades_in_as_it_enters_and_goes_with_it():
    face = photo()
    frames = tracked(heads((face, x), size=(400, 256)) for x in range(-80, 580, 16))
    presence = [sum(face.presence for face in faces) for faces in frames]
    assert 0 < next(filter(None, presence)) < 1
    assert presence[16:28] == [1] * 12
    assert presence[-3:] == [0] * 3


def test_a_cut_between_like_shots_is_noticed_and_each_person_keeps_a_number():
    shots = [heads((photo(), 320)), heads((stranger(), 324)), heads((photo(), 250))]
    frames = tracked(shot for shot in shots for _ in range(3))
    assert numbers(frames) == [[1]] * 3 + [[2]] * 3 + [[1]] * 3
    assert [(face.fresh, face.presence) for [face] in frames] == [(True, 1), (False, 1), (False, 1)] * 3


def test_a_jump_cut_to_someone_of_like_colours_changes_the_number_at_once():
    frames = tracked(shot for shot in (photo(), relative(), photo()) for _ in range(3))
    assert numbers(frames) == [[1]] * 3 + [[2]] * 3 + [[1]] * 3
    assert [(face.fresh, face.presence) for [face] in frames] == [(True, 1), (False, 1), (False, 1)] * 3


@pytest.mark.parametrize("seconds", [0.3, 1, 4])
def test_a_dissolve_hands_over_to_another_number_and_back(seconds):
    shares = [*np.linspace(0, 1, round(15 * seconds)), *[1] * 6]
    one, other = photo(), relative()
    frames = tracked((cv2.addWeighted(one, 1 - s, other, s, 0) for s in shares + [1 - s for s in shares]), 15)
    assert [number for number, _ in groupby(numbers(frames))] == [[1], [2], [1]]
    assert numbers(frames)[len(shares) - 3] == [2]


@pytest.mark.parametrize(("second", "number"), [(relative, 2), (photo, 1)])
def test_whoever_takes_a_leavers_place_gets_their_own_number(second, number):
    path = range(200, -101, -20)
    visits = [(photo(), path), (second(), path[::-1])]
    frames = tracked(heads((face, x), size=(400, 256)) for face, places in visits for x in places)
    assert {face.number for faces in frames[len(path) :] for face in faces} == {number}


def test_people_who_swap_places_at_a_cut_keep_their_numbers():
    one, other = photo(), relative()
    *_, faces = tracked([heads((one, 170), (other, 470)), heads((other, 170), (one, 470))])
    assert [(face.number, round(face.pose.offset[0], -2)) for face in faces] == [(1, 500), (2, 200)]


@quick
@given(st.lists(st.tuples(*[st.sampled_from([None, 0, 1])] * 2), min_size=2, max_size=3))
def test_through_any_cuts_a_number_is_one_persons_and_is_on_one_face(shots):
    people, places, owners = (photo(), relative()), (170, 470), {}
    cast = [[(people[p], x) for p, x in zip(shot, places, strict=True) if p is not None] for shot in shots]
    for shot, faces in zip(shots, tracked(heads(*placed) for placed in cast), strict=True):
        assert len({face.number for face in faces}) == len(faces)
        for face in faces:
            if (person := shot[int(face.pose.offset[0] > 320)]) is not None:
                assert owners.setdefault(face.number, person) == person


@pytest.mark.parametrize(
    ("selection", "second", "runs"),
    [("all", relative, 0), ("largest", relative, 0), ("numbered", photo, 0), ("numbered", relative, 2)],
)
def test_the_embedder_runs_only_where_numbers_matter_and_a_face_changes(monkeypatch, selection, second, runs):
    calls, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda *arguments: calls.append(1) or embed(*arguments))
    assert all(tracked([photo()] * 10 + [second()] * 10, selection=selection))
    assert len(calls) == runs


def test_neither_an_untold_tracker_nor_a_collection_loads_the_embedder():
    dlib_embedder.cache_clear()
    tracker = MeshTracker()
    assert all(tracker.track(ArrayFrame(p, n / 30)) for n, p in enumerate([photo(), photo(), relative()]))
    assert largest_face(photo()) and not dlib_embedder.cache_info().currsize


@pytest.mark.parametrize("choice", [["-e", GLASSES, "--faces", "1"], ["-e", f"{GLASSES}@1"]])
def test_a_stranger_after_a_jump_cut_is_not_edited(tmp_path, capfd, choice):
    clip = write_clip(tmp_path / "clip.mp4", [photo()] * 3 + [relative()] * 3, fps=10)
    assert run_dmf(capfd, "apply", clip, "-o", tmp_path / "out.mp4", *choice)[0] == 0
    pairs = zip(read_frames(clip), read_frames(tmp_path / "out.mp4"), strict=True)
    edited = [changed(a.thumbnail(256, 256), b.thumbnail(256, 256), 60).any() for a, b in pairs]
    assert edited == [True] * 3 + [False] * 3


@pytest.mark.parametrize("turns", [0, 1])
def test_a_face_that_fills_the_picture_is_found_and_followed(turns):
    close = np.rot90(cv2.resize(photo()[118:202, 86:170], (600, 600)), turns)
    frames = tracked([close] * 3)
    assert numbers(frames) == [[1]] * 3
    assert frames[-1][0].pose.scale > 550


def crowd(count, columns, side):
    tile = cv2.resize(photo()[50:230, 38:218], (side, side), interpolation=cv2.INTER_AREA)
    return tiled([tile] * count, columns)


@pytest.mark.parametrize(("count", "columns", "side"), [(40, 8, 100), (70, 10, 100), (150, 15, 52)])
def test_every_face_of_a_crowd_is_found(count, columns, side):
    [faces] = tracked([crowd(count, columns, side)], selection="all")
    cells = {tuple(face.pose.offset[:2] // side) for face in faces}
    assert len(faces) == len(cells) == count


def test_a_crowd_that_fades_in_is_found_too():
    picture = crowd(70, 10, 60)
    *_, faces = tracked((np.uint8(picture * gain) for gain in np.linspace(0, 1, 12)), 6, "all")
    assert len(faces) == 70


def test_too_many_faces_are_refused_unless_some_are_chosen(monkeypatch):
    monkeypatch.setattr(tracking, "MAX_FACES", 5)
    with pytest.raises(DmfError, match=r"6 faces.*--faces"):
        tracked([crowd(6, 3, 120)], selection="all")
    assert [len(tracked([crowd(6, 3, 120)], selection=s)[0]) for s in ("largest", "numbered")] == [6, 6]


def test_a_flash_or_a_black_frame_changes_no_number():
    frames = tracked([photo(), cv2.add(photo(), (70,) * 4), photo(), photo() * 0, photo()])
    assert numbers(frames) == [[1], [1], [1], [], [1]]


def test_a_fast_pan_is_not_a_cut_on_every_frame():
    frames = tracked(photo((x, 0)) for x in range(-66, 70, 12))
    assert numbers(frames) == [[1]] * 12
    assert not any(face.fresh for [face] in frames[4:])


def test_the_detector_rests_while_only_a_known_face_moves(monkeypatch):
    runs, run_model = [], networks.run_model
    monkeypatch.setattr(
        networks, "run_model", lambda name, image: runs.append(name) or run_model(name, image)
    )
    face = photo()
    tracked(heads((face, 300 + n)) for n in range(30))
    after_the_first_frame = runs[runs.index("face_landmark") :]
    assert sum("detection" in name for name in after_the_first_frame) <= 2


def test_faces_are_numbered_from_the_left_and_keep_their_numbers():
    frames = tracked(np.hstack([photo((3 * n, 0)), photo((-3 * n, 0), 1.2)]) for n in range(8))
    assert all([face.number for face in faces] == [1, 2] for faces in frames)
    assert [face.pose.offset[0] for face in frames[-1]] == pytest.approx((149, 363), abs=5)


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_a_brief_loss_is_bridged_and_a_long_one_fades(fps):
    hidden = photo()
    hidden[100:215, 75:180] = hidden[100:215, 75:180].mean((0, 1))
    brief = fps // 6
    frames = tracked([photo()] + [hidden] * brief + [photo()] + [hidden] * (fps * 5 // 12), fps)
    presence = [sum(face.presence for face in faces) for faces in frames]
    assert presence[: 2 * brief + 2] == [1] * (2 * brief + 2)
    assert any(0 < value < 1 for value in presence)
    assert presence[-1] == 0
    assert frames[brief + 1][0].number == 1


def test_at_a_cut_nothing_lingers_and_the_new_face_is_there_at_once():
    blank = np.zeros_like(photo())
    _, [face] = tracked([np.hstack([photo(), blank]), np.hstack([blank, photo()])])
    assert (face.presence, face.pose.offset[0]) == pytest.approx((1, 384), abs=5) and face.presence == 1


def test_dmf_faces_lists_and_shows_the_numbers(tmp_path, capfd):
    pictures = [heads((photo(), 450))] * 3 + [heads((stranger(), 150), (photo(), 450))] * 3
    clip, sheet = write_clip(tmp_path / "clip.mp4", pictures, fps=10), tmp_path / "faces.png"
    status, output, _ = run_dmf(capfd, "faces", clip, "-o", sheet, "--json")
    listed = [(face["number"], face["first"], round(face["centre"][0], -1)) for face in json.loads(output)]
    assert (status, listed) == (0, [(1, 0, 450), (2, 0.3, 150)])
    first, second = np.hsplit(read_photo(sheet), 2)
    assert first[60:110, 60:100].mean() > 1.3 * second[60:110, 60:100].mean()
    assert [face.centre[0] < 300 for face in list_faces(clip, start=0.3)] == [True, False]
    status, _, error = run_dmf(capfd, "faces", clip, "-o", sheet)
    assert status == 1 and "--overwrite" in error


def test_dmf_faces_fails_without_a_face(tmp_path, capfd):
    cv2.imwrite(tmp_path / "wall.png", heads())
    status, _, error = run_dmf(capfd, "faces", tmp_path / "wall.png")
    assert status == 1 and "No face" in error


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
def test_strangers_before_one_backdrop_each_get_a_number_and_get_it_back():
    london = SHARED / "faces" / "london"
    names = [f"00{person}_{mood}_front.jpg" for mood in ("neutral", "smiling") for person in range(1, 8)]
    frames = tracked(read_photo(london / name) for name in names for _ in range(2))
    assert numbers(frames) == [[number] for number in range(1, 8) for _ in range(2)] * 2


@needs_shared
@pytest.mark.parametrize(("clip", "people"), [("intel_three_people.mp4", 3), ("intel_asl_again.mkv", 1)])
def test_real_clips_keep_one_track_for_each_person(clip, people):
    tracker = new_tracker("numbered")
    for frame in read_frames(SHARED / "videos" / clip):
        assert [face.number for face in tracker.track(frame)] == list(range(1, people + 1))


@needs_shared
def test_three_men_filmed_in_one_place_get_three_numbers():
    clips = [SHARED / "videos" / f"intel_asl_{word}.mkv" for word in ("again", "bird", "sister")]
    frames = tracked(frame.thumbnail(640, 480) for clip in clips for frame in read_frames(clip))
    assert [number for number, _ in groupby(numbers(frames))] == [[1], [2], [3]]
