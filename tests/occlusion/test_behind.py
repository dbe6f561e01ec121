import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import photo, quick

from dmf_core.compositing import Element, Patch
from dmf_core.compositing.compositor import blend, clear_of
from dmf_core.face import Face, head
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.light import TRUE_BLACK
from dmf_core.occlusion import Behind, Occlusion


@quick
@given(st.integers(-30, 60), st.integers(-30, 60), st.sampled_from([1, 2, 4]))
def test_hidden_pixels_keep_their_value_and_the_others_take_the_new_one(left, top, coarseness):
    frame, mask = ArrayFrame(photo()), np.ones((80 // coarseness, 40 // coarseness), np.float32)
    occlusion = Occlusion(Rect(left, top, left + 40, top + 80), mask)
    Behind(frame, occlusion).write(Rect(0, 0, 200, 200), np.full((200, 200, 3), 7, np.uint8))
    inner = Rect(left + 2, top + 2, left + 38, top + 78).within(256, 256).slices
    assert (frame.pixels[inner] == photo()[inner]).all()
    assert (frame.pixels[:200, left + 42 : 200] == 7).all() and (
        frame.pixels[top + 82 : 200, :200] == 7
    ).all()


def test_a_warp_pulls_no_copy_out_of_a_finger():
    frame, finger = ArrayFrame(np.zeros((256, 256, 3), np.uint8)), Rect(120, 0, 136, 256)
    frame.pixels[finger.slices], frame.pixels[:, 30] = 255, 100
    face, whole = Face(head.POINTS * 100 + (128, 128, 0)), Rect(0, 0, 256, 256)
    to_the_left = Patch(whole, np.full((256, 256, 2), (0.4, 0), np.float32))  # by ten pixels
    occlusion = Occlusion(finger, np.ones((256, 16), np.float32))
    element = clear_of(Element(displacement=to_the_left), face, occlusion)
    blend(Behind(frame, occlusion), face, element, TRUE_BLACK)
    assert frame.pixels[:, 40:120].max() == 0
    assert frame.pixels[:, 20].min() > 95
