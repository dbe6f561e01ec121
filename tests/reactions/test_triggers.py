from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reactions.expressing import expressing
from samples import quick

from dmf_core.face import OUTLINES
from dmf_plugins.reactions.expressions import Expression
from dmf_plugins.reactions.hanging import Pendulum
from dmf_plugins.reactions.playing import Player, progress_at
from dmf_plugins.reactions.triggers import RULES, Switch

angle = st.floats(-0.5, 0.5)


def expression_of(face):
    return Expression(face, lambda: [face.mesh[list(OUTLINES[eye]), :2] for eye in ("left-eye", "right-eye")])


def states(trigger, amounts, rate=30, **face):
    switch = Switch(trigger)
    faces = (expressing(trigger, amount, **face) for amount in amounts)
    return [switch.is_on(index / rate, expression_of(face)) for index, face in enumerate(faces)]


@pytest.mark.parametrize("trigger", RULES)
@quick
@given(st.tuples(angle, angle, angle), st.floats(40, 900), st.sampled_from([12, 30]))
def test_an_expression_throws_its_switch_at_any_pose_size_and_rate(trigger, angles, scale, rate):
    seen = states(trigger, [0] * 2 + [1] * 2 + [0] * 8, rate, angles=angles, scale=scale)
    assert seen[:4] == [False, False, True, True] and not seen[-1]


@pytest.mark.parametrize("trigger", RULES)
def test_noise_at_the_threshold_does_not_chatter(trigger):
    rise = np.r_[np.zeros(5), np.linspace(0, 1, 25), np.linspace(1, 0, 25), np.zeros(10)]
    seen = states(trigger, rise + 0.08 * (-1) ** np.arange(len(rise)))
    assert sum(a != b for a, b in pairwise(seen)) == 2


@pytest.mark.parametrize("trigger, own", [("blink", 0.4), ("brows-raised", -0.8), ("brows-raised", 0.7)])
def test_eyes_and_brows_count_from_the_persons_rest(trigger, own):
    assert states(trigger, [0] * 5 + [0.7] * 2, own=own) == [False] * 5 + [True] * 2


def played(does, switches):
    player, seen = Player(does, period=0.4), []
    for frame, is_on in enumerate(switches):
        player.advance(frame / 20, bool(is_on))
        seen.append(round(progress_at(player.phase), 2) if player.opacity else None)
    return seen


def test_an_animation_plays_once_to_its_end_however_long_the_trigger_lasts():
    brief, long = played("play", [0, 1] + [0] * 12), played("play", [0] + [1] * 13)
    shown = [progress for progress in brief if progress is not None]
    assert brief == long and brief[-1] is None
    assert shown == sorted(set(shown)) and shown[-1] > 0.85


def test_a_held_animation_stays_at_its_end_and_then_plays_back():
    seen = played("play-and-hold", [0] + [1] * 12 + [0] * 6)
    assert seen[9:13] == [1] * 4 and 1 > seen[13] > seen[14] and seen[-1] is None


@pytest.mark.parametrize("rate", [12, 60])
def test_a_pendulum_lags_behind_a_move_and_comes_to_rest(rate):
    pendulum, times = Pendulum(), np.arange(0, 3, 1 / rate)
    rolls = [pendulum.roll(t, np.array([np.interp(t, (0.5, 0.8), (0, 60)), 0]), 100) for t in times]
    assert next(roll for roll in rolls if roll) > 0  # clockwise, so its weight is to the left
    assert 0.1 < max(rolls) < 0.6 and abs(rolls[-1]) < 0.005
