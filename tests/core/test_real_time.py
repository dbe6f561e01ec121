"""Frames that cannot wait for the model."""

import os
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import GLASSES, quick

from dmf_core import Editor, Settings
from dmf_core.frame import ArrayFrame
from dmf_core.interfaces import Cue, Sighting, Tolerance
from dmf_core.pipeline.anticipation import Anticipated, Trailing
from dmf_core.pipeline.key_frames import Looped
from dmf_core.pipeline.state import Placement
from dmf_core.sampler import in_background
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.scoring import psnr_inside
from dmf_plugins.camera.glow import glow_of
from dmf_plugins.seating.wearing import wearing_of

DOT = np.zeros((1, 1, 3), np.uint8)
TOLERANCE = Tolerance(np.array([0.01, 0.01, 0.01, np.inf]), np.array([0.08, 0.08, 0.08, np.inf]))


def scheduled(angles, delay):
    """Each frame's placement and draws, with a model that takes `delay` frames."""
    schedule = Anticipated(TOLERANCE, 20, lambda key: round(30 * key.time) + delay <= frame)
    for frame, turn in enumerate(angles):
        placement = Placement(None, None, None, None, np.append(turn, frame / 30), None)
        yield placement, [key for _, key in schedule.add(placement)]


@quick
@given(st.integers(0, 1000), st.integers(1, 8))
def test_only_finished_layers_are_shown_and_each_is_shown_once_it_is(seed, delay):
    angles = np.random.default_rng(seed).normal(0, 0.003, (50, 3)).cumsum(0).cumsum(0)
    started = {}
    for frame, (placement, draws) in enumerate(scheduled(angles, delay)):
        running = [key for key, at in started.items() if at and frame < at + delay]
        finished = [key for key, at in started.items() if at and frame == at + delay]
        assert not set(running) & set(placement.keys)
        assert set(finished) <= set(placement.keys)
        assert len(running) + len(draws) <= 1
        started |= dict.fromkeys(draws, frame)


def test_a_steady_turn_gets_layers_that_do_not_lag_by_the_wait():
    placements = [placement for placement, _ in scheduled(np.outer(np.arange(40), [0.01, 0, 0]), 5)]
    lags = [each.place[0] - max(key.place[0] for key in each.keys) for each in placements[15:]]
    assert max(lags) < 0.05 - 1e-6  # without aiming ahead, they would run from 0.05 to 0.09


def test_a_still_head_is_drawn_once():
    assert sum(len(draws) for _, draws in scheduled(np.zeros((30, 3)), 3)) == 1


def played(frames, delay, period=12):
    """For each of those frames of a still head: when its layer was drawn, the frame, and its draws."""
    schedule = Trailing(Looped(TOLERANCE, 20), lambda key: round(30 * key.time) + delay <= frame)
    for frame in frames:
        cue = Cue(None, phase=frame % period)
        effect = SimpleNamespace(phase=lambda *_: 0)
        placement = Placement(
            effect, None, Sighting(ArrayFrame(DOT), None, None), None, np.r_[0, 0, 0, frame / 30], cue
        )
        draws = schedule.add(placement)
        yield round(30 * placement.keys[0].time), frame, len(draws)


@quick
@given(st.integers(1, 6))
def test_an_animation_never_waits_and_soon_has_every_frame(delay):
    rows = list(played(range(240), delay))
    assert all(drawn_at == 0 or drawn_at + delay <= frame for drawn_at, frame, _ in rows)
    assert all(drawn_at % 12 == frame % 12 and not draws for drawn_at, frame, draws in rows[-12:])


def test_a_part_that_comes_out_again_starts_at_its_own_phase():
    drawn_at, frame, _ = list(played([0, 1, 2, 3, 4, 45], 2))[-1]
    assert drawn_at == frame


def test_frames_go_on_with_their_effect_while_the_model_is_stuck():
    pictures = [turned(bundled_portrait(), np.array([0.02 * n, 0, 0]), 384).pixels for n in range(8)]
    editor, released, draws = Editor(GLASSES), threading.Event(), []
    [effect] = editor.effects
    glow_of(effect), wearing_of(effect)
    draw = effect.draw_batch

    def stuck(views):
        draws.append(views)
        assert len(draws) == 1 or released.wait(30)
        return draw(views)

    def frames():
        return (ArrayFrame(picture.copy(), n / 30) for n, picture in enumerate(pictures))

    effect.draw_batch, stream = stuck, editor.edit_live(frames(), real_time=True)
    edited = [next(stream)[0].pixels for _ in pictures]
    released.set()
    assert not list(stream)
    assert len(draws) == 2
    plain = [f.pixels for f, _ in Editor(GLASSES, settings=Settings(every_frame=True)).edit(frames())]
    trials = list(zip(pictures, plain, edited, strict=True))
    assert psnr_inside(trials) > psnr_inside(trials, untouched=True) + 15


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
@pytest.mark.parametrize("real_time", [True, False])
def test_the_model_gives_way_only_to_frames_that_do_not_wait(real_time):
    editor, seen, own = Editor(GLASSES), set(), os.nice(0)
    [effect] = editor.effects
    glow_of(effect), wearing_of(effect)
    draw = effect.draw_batch
    effect.draw_batch = lambda views: seen.add((in_background(), os.nice(0) > own)) or draw(views)
    list(editor.edit_live([ArrayFrame(bundled_portrait().pixels.copy())], real_time=real_time))
    assert seen == {(real_time, real_time and own < 19)}
    assert os.nice(0) == own and not in_background()
