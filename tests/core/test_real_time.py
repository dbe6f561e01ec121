"""Frames that cannot wait for the model."""

import threading

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import GLASSES, quick

from dmf_core import Editor, Settings
from dmf_core.frame import ArrayFrame
from dmf_core.interfaces import Tolerance
from dmf_core.pipeline.anticipation import Anticipated
from dmf_core.pipeline.state import Placement
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.scoring import psnr_inside
from dmf_plugins.camera.glow import glow_of
from dmf_plugins.seating.wearing import wearing_of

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
