"""What the stages promise, shown with a scripted tracker."""

import threading
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from samples import GLASSES, changed, mannequin, photo

from dmf_core import DmfError, Editor, Settings
from dmf_core.frame import ArrayFrame
from dmf_core.sampler.threads import claim, model_threads
from dmf_plugins.compact.residue import without_residue

BEARD, HAT = GLASSES.with_name("man-beard"), GLASSES.with_name("white-straw-hat")
CORNER = np.s_[:24, :24]


def scripted(monkeypatch, script):
    """Each step is the face's presence, or None for no face, and whether there is a cut."""

    class Scripted:
        def __init__(self):
            self._steps = iter(script)

        def track(self, frame):
            presence, self.at_cut = next(self._steps)
            return [] if presence is None else [replace(mannequin(), presence=presence)]

    monkeypatch.setattr("dmf_plugins.tracker.tracking.MeshTracker", Scripted)
    return [ArrayFrame(photo(), n / 4) for n in range(len(script))]


@pytest.mark.parametrize("draw_from", [0, 1])
def test_a_filter_holds_through_its_shot_and_ends_at_the_cut(monkeypatch, draw_from):
    frames = scripted(monkeypatch, [(1, True), (0.4, False), *[(None, False)] * 3, (None, True)])
    edited = [flag for _, flag in Editor(BEARD).edit(frames, draw_from=draw_from)]
    assert edited == [True, True, False, False, False, False]
    held = frames[4].pixels[CORNER]
    assert changed(photo()[CORNER], held, 3).mean() > 0.9
    assert all((frame.pixels[CORNER] == held).all() for frame in frames[:4] if frame.time >= draw_from)
    assert (frames[5].pixels == photo()).all()


def test_a_filter_fades_in_when_its_face_appears_within_a_shot(monkeypatch):
    frames = scripted(monkeypatch, [(None, True), *[(1, False)] * 4])
    changes = [np.abs(f.pixels - photo().astype(int))[CORNER].mean() for f, _ in Editor(BEARD).edit(frames)]
    assert np.divide(changes, changes[-1]) == pytest.approx([0, 0, 0.5, 1, 1], abs=0.03)


def test_a_head_that_goes_at_once_keeps_the_filter_but_another_scene_does_not():
    gone = photo()
    gone[50:230, 50:210] = np.random.default_rng(0).integers(0, 80, 3)
    pictures = [photo(), photo(), gone, gone, 255 - gone]
    first, *_, held, other = Editor(BEARD).apply_frames((n / 10, p) for n, p in enumerate(pictures))
    assert changed(photo(), first)[CORNER].any() and (held[CORNER] == first[CORNER]).all()
    assert (other == pictures[-1]).all()


def test_a_stream_that_ends_without_a_numbered_face_says_so(caplog):
    list(Editor([f"{GLASSES}@1", f"{GLASSES}@2"]).apply_frames([(0, photo())]))
    assert caplog.messages == ["No face numbered 2 was found."]


@pytest.mark.parametrize("effect", [GLASSES, HAT])
def test_nothing_changes_far_from_a_prop(effect):
    picture = np.pad(photo(zoom=2), ((250, 250), (250, 250), (0, 0)), constant_values=230)
    edited = Editor(effect).apply_image(picture)
    distances = cv2.distanceTransform((~changed(picture, edited, 8)).view(np.uint8), cv2.DIST_L2, 3)
    assert distances[changed(picture, edited)].max() < 30


def test_specks_go_but_freckles_and_a_faint_blush_stay():
    planes = np.zeros((9, 64, 64), np.float32)
    planes[4:7, 2:5, 2:5], planes[4:7, 2:4, 20:22], planes[4:7, 30:60, 30:60] = -0.02, -0.1, 0.01
    expected = planes.transpose(1, 2, 0).copy()
    expected[2:5, 2:5] = 0
    assert (without_residue(planes, [True] * 9) == expected).all()


@pytest.mark.parametrize(("device", "expected"), [("mps", 1), ("cpu", 4)])
def test_mps_is_used_by_one_thread_at_a_time_even_by_two_editors(device, expected):
    device, inside, most = torch.device(device), set(), []
    all_there = threading.Barrier(expected)

    def use():
        with claim(device):
            inside.add(threading.get_ident())
            all_there.wait(30)
            time.sleep(0.02)
            most.append(len(inside))
            inside.remove(threading.get_ident())

    with model_threads(device) as first, model_threads(device) as second:
        for future in [pool.submit(use) for pool in (first, second) * 2]:
            future.result()
    assert max(most) == expected


@pytest.mark.parametrize("item", [photo(), photo()[:2], (photo(), 0.0), (float("nan"), photo())])
def test_frames_without_their_times_are_told_what_to_write(item):
    with pytest.raises(DmfError, match=r"as \(seconds, rgb\)"):
        list(Editor(GLASSES).apply_frames([item, item]))


@pytest.mark.parametrize(
    ("suffix", "faces", "reason"),
    [("@2", (1,), "face 2, which --faces leaves out"), ("@1", (1, 2), "chooses face 2")],
)
def test_numbers_that_contradict_each_other_are_refused(suffix, faces, reason):
    with pytest.raises(DmfError, match=reason):
        Editor(f"{GLASSES}{suffix}", settings=Settings(faces=faces))
