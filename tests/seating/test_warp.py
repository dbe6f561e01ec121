"""A warp moves the person, and not the wall."""

import numpy as np
from samples import changed
from seating.sitters import FACE, RED, SKIN, Shapes, Toy, X, Y, inner, is_colour, seated

from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame
from dmf_core.layer import DISPLACEMENT
from dmf_plugins.seating.holdout import Holdout

ON_SKIN = ChartSpec("skin", (-1.2, -1.0, 1.2, 1.4), (128, 128))


def widening(amount):
    effect = Toy(ON_SKIN, FACE & False)
    x, y = np.meshgrid(*[np.linspace(-1, 1, 128)] * 2)
    effect.layer[..., DISPLACEMENT.start] = -amount * np.sin(np.pi * x) * np.cos(np.pi * y / 2) ** 2
    return effect


def before_stripes():
    pixels = Shapes().picture()
    pixels[~FACE & (np.floor(X * 16) % 2 == 0)] = 255
    return ArrayFrame(pixels)


def test_the_face_widens_as_much_and_the_stripes_stay():
    plain, held = (
        seated(widening(0.4), Shapes(), finishers=each, frame=before_stripes()) for each in ((), None)
    )
    face, wall = is_colour(plain, SKIN, 5), np.hypot(X / 0.66, (Y - 0.15) / 0.75) > 1
    assert face.sum() > 1.1 * FACE.sum() and not changed(plain, held, 5)[inner(face, 1)].any()
    assert changed(plain, before_stripes().pixels, 60)[wall].sum() > 3000
    assert not changed(held, before_stripes().pixels)[wall].any()


def test_a_slimming_warp_bends_the_wall_rather_than_tear_it():
    plain, held = (
        seated(widening(-0.4), Shapes(), finishers=each, frame=before_stripes()) for each in ((), None)
    )
    assert is_colour(plain, SKIN, 5).sum() < 0.9 * FACE.sum() and np.array_equal(plain, held)


def test_paint_that_reaches_past_the_face_moves_with_it():
    def whiskered(finishers):
        frame = before_stripes()
        seated(
            Toy(ON_SKIN, (abs(X) < 0.8) & (abs(Y - 0.35) < 0.05)), Shapes(), finishers=finishers, frame=frame
        )
        return is_colour(seated(widening(0.4), Shapes(), finishers=finishers, frame=frame), RED)

    assert np.array_equal(whiskered([Holdout()]), whiskered(()))
