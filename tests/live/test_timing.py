import threading
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import quick

from dmf_plugins.live.clocks import Splicer
from dmf_plugins.live.threads import Handover


@quick
@given(st.lists(st.integers() | st.text()))
def test_only_the_newest_frame_waits_and_no_sound_is_lost(items):
    handover = Handover(threading.Event())
    for item in items:
        handover.put(item, replacing=int if isinstance(item, int) else None)
    handover.close()
    taken = list(handover.taken())
    assert [i for i in taken if isinstance(i, str)] == [i for i in items if isinstance(i, str)]
    assert [i for i in taken if isinstance(i, int)] == [i for i in items if isinstance(i, int)][-1:]
    assert handover.dropped == len(items) - len(taken)


@quick
@given(st.lists(st.integers(0, 3).map(lambda n: 1000 * n), min_size=1, max_size=5), st.booleans())
def test_restarts_keep_time_running_forwards_and_tracks_in_step(starts, sound_first):
    splicer, times = Splicer(), ([], [])
    for start in starts:
        for step in range(10):
            for track in (1, 0) if sound_first else (0, 1):
                moment = start + Fraction(step, 30) + Fraction(track, 100)
                times[track].append(moment + splicer.shift(track, moment))
    assert all(0 < step < 0.1 for step in np.diff(times[0]))
    assert set(np.subtract(times[1], times[0])) == {Fraction(1, 100)}
