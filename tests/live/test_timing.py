import threading
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import quick

from dmf_plugins.live.clocks import SampleClock, Splicer, Thinner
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


@quick
@given(st.lists(st.floats(0, 0.5), min_size=1, max_size=20))
def test_a_microphones_samples_follow_on_however_late_they_are_read(stalls):
    clock, arrival, starts = SampleClock(), 0, []
    for index in range(100 * len(stalls)):
        arrival = max(arrival, (index + 1) / 100 + (stalls[index // 100] if index % 100 == 1 else 0))
        starts.append(clock.start_of(0.01, arrival))
    assert starts == pytest.approx(np.arange(len(starts)) / 100, abs=0.002)


def test_a_microphone_that_loses_samples_comes_back_in_step():
    clock = SampleClock()
    starts = [clock.start_of(0.01, index / 100 + 0.01) for index in [*range(50), *range(90, 250)]]
    assert starts[-1] == pytest.approx(2.49)


@quick
@given(st.integers(5, 240), st.integers(5, 60), st.integers(0, 99))
def test_frames_are_thinned_only_down_to_the_rate(has, most, seed):
    times = (np.arange(4 * has) + np.random.default_rng(seed).uniform(-0.4, 0.4, 4 * has)) / has
    thinner = Thinner()
    kept = list(thinner.run((SimpleNamespace(time=time) for time in times), most))
    assert len(kept) + thinner.dropped == len(times)
    assert len(kept) == pytest.approx(4 * min(has, most), abs=3 if has > most else 0)
