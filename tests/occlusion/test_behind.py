import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import photo, quick

from dmf_core.frame import ArrayFrame, Rect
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
