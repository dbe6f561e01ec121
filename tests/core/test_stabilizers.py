import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FIRE, GLASSES, photo, quick

from dmf_core.effects.effect import load_effect
from dmf_core.face import Face, head
from dmf_core.frame import ArrayFrame
from dmf_core.interfaces import Drawing, Sighting
from dmf_core.layer import empty_layer
from dmf_core.light import NEUTRAL
from dmf_core.plugins import named
from dmf_core.stabilizers.blending import gain
from dmf_plugins.collection import largest_face

CHAINS = [("flow",), ("lowpass",), ("flow", "lowpass")]
MESH = largest_face(photo()).mesh


def through(chain, method, items):
    stabilizers = [named("dmf_stabilizers", name)() for name in chain]
    for item in items:
        for stabilizer in stabilizers:
            item = getattr(stabilizer, method)(item)
        yield item


def track_error(chain, path, jitter, fps=30):
    """How far the steadied mesh is from the true one in each frame, in pixels."""
    rng, true = np.random.default_rng(0), [MESH + np.array([*shift, 0]) for shift in path]
    sightings = (
        Sighting(ArrayFrame(photo(shift), n / fps), Face(mesh + rng.normal(0, jitter, 3)), NEUTRAL)
        for n, (shift, mesh) in enumerate(zip(path, true, strict=True))
    )
    steadied = np.array([sighting.face.mesh for sighting in through(chain, "steady_face", sightings)])
    return np.linalg.norm((steadied - true)[..., :2], axis=2).mean(1)


@pytest.mark.parametrize("fps", [12, 30, 60])
@pytest.mark.parametrize("chain", CHAINS)
def test_jitter_on_a_still_face_is_reduced(chain, fps):
    still = [(0, 0)] * 2 * fps
    assert (
        track_error(chain, still, 0.25, fps)[fps:].mean()
        < 0.6 * track_error((), still, 0.25, fps)[fps:].mean()
    )


def test_a_fast_head_is_followed_within_one_percent_of_its_width():
    path = [(45 * np.sin(n / 4), 20 * np.sin(n / 3)) for n in range(40)]
    assert track_error(CHAINS[2], path, 0.25).max() < 0.01 * Face(MESH).pose.scale


def test_a_mouth_that_opens_is_not_held_back():
    opened = MESH + np.outer(head.FLAT[:, 1] > 0.495, (0, 4, 0))
    sightings = [
        Sighting(ArrayFrame(photo(), n / 30), Face(m), NEUTRAL) for n, m in enumerate([MESH] * 3 + [opened])
    ]
    *_, last = through(CHAINS[2], "steady_face", sightings)
    assert last.face.mesh[14] == pytest.approx(opened[14], abs=0.2)


def test_a_blink_is_not_held_back():
    closed = MESH.copy()
    closed[[157, 158, 159, 160, 161], 1] += 0.02 * Face(MESH).pose.scale
    meshes = enumerate([MESH] * 3 + [closed])
    *_, last = through(
        CHAINS[2], "steady_face", (Sighting(ArrayFrame(photo(), n / 60), Face(m), NEUTRAL) for n, m in meshes)
    )
    assert last.face.mesh[159] == pytest.approx(closed[159], abs=0.1)


@quick
@given(st.lists(st.floats(0.002, 0.2), min_size=1, max_size=8), st.floats(0.01, 1), st.floats(0, 2))
def test_a_filter_goes_as_far_in_many_short_steps_as_in_one_long(steps, time_constant, surprise):
    left = np.prod([1 - gain(step, time_constant, surprise) for step in steps])
    assert left == pytest.approx(1 - gain(sum(steps), time_constant, surprise), abs=1e-9)


@pytest.mark.parametrize("chain", CHAINS)
def test_frame_rates_settle_alike_on_a_small_step(chain):
    def after_a_quarter_second(times):
        meshes = [MESH] + [MESH + np.array([0.3, 0, 0])] * (len(times) - 1)
        sightings = (
            Sighting(ArrayFrame(photo(), t), Face(m), NEUTRAL) for t, m in zip(times, meshes, strict=True)
        )
        *_, last = through(chain, "steady_face", sightings)
        return (last.face.mesh - MESH)[:, 0].mean() / 0.3

    clocks = [np.linspace(0, 0.25, 4), np.linspace(0, 0.25, 16), [0, 0.01, 0.09, 0.11, 0.2, 0.25]]
    shares = [after_a_quarter_second(times) for times in clocks]
    assert 0.2 < min(shares) <= max(shares) < min(min(shares) + 0.15, 0.95)


def disc(x, brightness=1.0):
    layer = empty_layer(96, 96)
    layer[..., :4] = cv2.GaussianBlur(cv2.circle(np.zeros((96, 96)), (x, 48), 20, 0.8, -1), (0, 0), 2)[
        ..., None
    ]
    return layer * np.float32(brightness)


def steadied_layers(chain, effect, layers):
    drawings = [Drawing(load_effect(effect), n / 30, layer) for n, layer in enumerate(layers)]
    return np.array([drawing.layer for drawing in through(chain, "steady_layer", drawings)])


def test_flicker_in_a_layer_is_halved():
    layers = np.array([disc(48, 1 + 0.01 * (-1) ** n) for n in range(20)])
    assert steadied_layers(CHAINS[2], GLASSES, layers)[5:].std(0).max() < 0.5 * layers.std(0).max()


def test_dense_flow_carries_the_previous_layer_to_the_new_one():
    drawings = [Drawing(load_effect(GLASSES), n / 30, disc(46 + 2 * n)) for n in range(2)]
    *_, last = through(["flow"], "steady_layer", drawings)
    assert np.abs(last.carry(disc(46)) - disc(48)).mean() < 0.4 * np.abs(disc(46) - disc(48)).mean()


def test_after_a_gap_nothing_of_the_old_layer_is_left():
    drawings = [Drawing(load_effect(GLASSES), time, disc(48, level)) for time, level in ((0, 1), (0.2, 1.01))]
    *_, last = through(CHAINS[2], "steady_layer", drawings)
    assert (last.layer == drawings[1].layer).all()


def test_an_animation_is_never_smoothed():
    layers = np.array([disc(48, 1 + 0.01 * (-1) ** n) for n in range(4)])
    assert (steadied_layers(CHAINS[2], FIRE, layers) == layers).all()
