"""Every quick path is held to the plain one."""

import itertools
from dataclasses import replace

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from media.clips import make_video
from samples import FIRE, GLASSES, ON_COMPACT_1, ONE_STEP_LOOKS, mannequin, photo, quick

from dmf_core import Editor, Sampling, Settings
from dmf_core.charts import place_chart
from dmf_core.effects.choice import Choice
from dmf_core.effects.effect import load_effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame, Lut, Rect, identity_table
from dmf_core.interfaces import Tolerance
from dmf_core.light import NEUTRAL
from dmf_core.pipeline import LoadedEffect
from dmf_core.pipeline.key_frames import STRAYING, Blended
from dmf_core.pipeline.state import Placement
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.scoring import drawn_on, psnr_inside, with_lut
from dmf_plugins.camera.glow import glow_of
from dmf_plugins.compact.backbone import CompactBackbone
from dmf_plugins.media.timeline import Span
from dmf_plugins.media.video.reader import VideoSource
from dmf_plugins.seating.wearing import wearing_of

WHOLE = Rect(0, 0, 256, 256)


@pytest.fixture(scope="module")
def turning():
    """A head that rests, then turns faster and faster, while the light dims."""
    angles = [np.array([0.1, 0.02, 0]) + np.array([3, 1, 1]) * 1e-4 * max(n - 4, 0) ** 2 for n in range(20)]
    pictures = [turned(bundled_portrait(), pose, 384).pixels for pose in angles]
    return [(picture * (1 - n / 300)).astype(np.uint8) for n, picture in enumerate(pictures)]


def counted(editor):
    views, effect = [], editor.effects[0]
    if not effect.painter.has_black_level:
        glow_of(effect), wearing_of(effect)  # which draw once for all videos
    draw = effect.draw_batch
    effect.draw_batch = lambda batch: views.append(batch) or draw(batch)
    return views


def edited(run, pictures, rate=30):
    return [frame.pixels for frame, _ in run(ArrayFrame(p.copy(), n / rate) for n, p in enumerate(pictures))]


@pytest.mark.parametrize(
    "effect", [e for e in [*ON_COMPACT_1, *ONE_STEP_LOOKS] if e != FIRE], ids=lambda path: path.name
)
def test_key_frames_look_and_move_like_every_frame(effect, turning):
    plain = edited(Editor(effect, settings=Settings(every_frame=True)).edit, turning)
    editor = Editor(effect)
    batches, backgrounds = counted(editor), [with_lut(p, editor.effects[0].painter.grade) for p in turning]
    for run in (editor.edit, editor.edit_live):
        batches.clear()
        quickly = edited(run, turning)
        assert len(batches) < len(turning)
        assert min(psnr_inside([trial]) for trial in zip(backgrounds, plain, quickly, strict=True)) >= 38
        for n in range(1, len(turning)):
            steps = [
                np.sqrt(np.mean((clip[n] - clip[n - 1].astype(float)) ** 2)) for clip in (plain, quickly)
            ]
            assert steps[1] < 1.1 * steps[0] + 0.3


def test_an_animation_is_drawn_once_round():
    editor, pictures = Editor(FIRE), [photo()] * 24
    batches = counted(editor)
    quickly = edited(editor.edit, pictures, rate=5)
    assert len(batches) == 8
    plain = edited(Editor(FIRE, settings=Settings(every_frame=True)).edit, pictures, rate=5)
    assert psnr_inside(list(zip(pictures, plain, quickly, strict=True))) >= 38


def test_a_stabilizer_that_allows_no_gaps_sees_every_frame(monkeypatch):
    monkeypatch.delattr("dmf_core.stabilizers.lowpass.LowPass.allows_gaps")
    editor = Editor(GLASSES)
    batches = counted(editor)
    edited(editor.edit, [photo()] * 4)
    assert len(batches) == 4


@quick
@given(st.integers(0, 1000), st.integers(0, 12), st.floats(0.01, 5))
def test_every_placement_is_near_what_is_shown_for_it(seed, look_ahead, speed):
    places = np.random.default_rng(seed).normal(0, speed / 3, (60, 3)).cumsum(0).cumsum(0) / 5
    schedule, placements = Blended(Tolerance(np.ones(3), np.full(3, 10.0)), look_ahead, 20), []
    for place in places:
        placements.append(Placement(None, None, None, None, place, None))
        schedule.add(placements[-1])
        assert all(
            placement.keys
            for placement in placements[: len(placements) - look_ahead]
            if len(placements) > look_ahead
        )
    if not placements[-1].keys:
        schedule.settle()
    for placement in placements:
        first, second = (key.place for key in placement.keys)
        assert np.linalg.norm(first + placement.share * (second - first) - placement.place) <= STRAYING + 1e-9
        assert placement.share in (0, 1) or np.linalg.norm(second - first) <= 10


def test_a_head_that_turns_back_gets_its_earlier_layers():
    schedule = Blended(Tolerance(np.ones(1), np.full(1, 10.0)), 0, 20)
    turns = [Placement(None, None, None, None, np.array([yaw]), None) for yaw in (0, 3, 6, 3.5, 0.5, 6, 9)]
    assert [len(schedule.add(turn)) for turn in turns] == [1, 1, 1, 0, 0, 0, 1]
    assert [turn.keys[1].place[0] for turn in turns] == [0, 3, 6, 3, 0, 6, 9]


def through_torch():
    """As on a GPU."""
    backbone = CompactBackbone("cpu")
    backbone.torch_device = torch.device("cpu")
    return backbone


def test_batches_give_what_single_views_do(turning):
    settings = Settings(Sampling(2, 1, 0.9, 1.5))
    single, batched = Editor(GLASSES, settings=settings), Editor(GLASSES, settings=settings)
    batched.effects = [LoadedEffect(batched.choices[0], through_torch(), settings.sampling)]
    batched.effects[0].batch_size = 3
    batches, pictures = counted(batched), turning[::5]
    trials = zip(pictures, edited(single.edit, pictures), edited(batched.edit, pictures), strict=True)
    assert psnr_inside(list(trials)) >= 42
    assert list(map(len, batches)) == [3, 1]


@pytest.mark.parametrize(
    ("effect", "dtype", "least"),
    [
        (GLASSES, torch.float32, 60),
        (GLASSES, torch.float16, 42),
        (FIRE, torch.float32, 60),
        (FIRE, torch.float16, 42),
        (ONE_STEP_LOOKS[0], torch.float32, 60),
    ],
)
def test_the_graphs_draw_what_torch_does(effect, dtype, least, monkeypatch):
    monkeypatch.setattr("dmf_plugins.shared.torch_devices.inference_dtype", lambda device: dtype)
    choice, portrait = Choice(load_effect(effect)), bundled_portrait()
    sampling = Sampling(2, 1, 0.9, 1.5) if dtype == torch.float32 else Sampling()
    pictures = (
        drawn_on(portrait, LoadedEffect(choice, b, sampling))
        for b in (through_torch(), CompactBackbone("cpu"))
    )
    assert psnr_inside([(portrait.pixels, *pictures)], levels=2) >= least


def test_an_adapter_draws_in_a_chart_of_another_size():
    effect, backbone = load_effect(FIRE), CompactBackbone("cpu")
    backbone.load(effect)
    chart = ChartSpec("plane", effect.manifest.chart.box, (64, 32))
    other = replace(effect, manifest=msgspec.structs.replace(effect.manifest, chart=chart))
    loaded = LoadedEffect(Choice(other), backbone, Sampling())
    view = loaded.view(ArrayFrame(photo()), place_chart(chart, mannequin()), NEUTRAL)
    assert loaded.draw(view).shape == (32, 64, 9)


@quick
@given(st.floats(-0.7, 0.7), st.floats(-3, 3), st.floats(200, 900), st.integers(-50, 50))
def test_the_quick_map_of_the_skin_is_the_exact_one(yaw, roll, scale, left):
    chart = place_chart(ChartSpec("skin", (-0.7, -0.5, 0.7, 1)), mannequin((yaw, 0, roll), scale))
    rect = Rect(left, 7, left + 255, 240)
    misses = np.linalg.norm(chart.quick_points(rect)[0] - chart.chart_points(rect), axis=2)
    assert np.percentile(misses, 90) < 0.3


@pytest.fixture
def decoded(tmp_path):
    make_video(tmp_path / "in.mp4", [photo()])
    [frame] = itertools.islice(VideoSource(tmp_path / "in.mp4", Span()).frames(), 1)
    return frame


@pytest.mark.parametrize("strength", [1, 0.5])
def test_a_grade_in_yuv_is_the_one_in_rgb(decoded, strength):
    grade, plain = Lut(identity_table() ** (1.5, 1.3, 1.1) * 0.9), ArrayFrame(decoded.read(WHOLE))
    source = plain.pixels.copy()
    for frame in (decoded, plain):
        frame.apply_lut(grade, strength)
    assert psnr_inside([(source, plain.pixels, decoded.read(WHOLE))]) >= 40


@pytest.mark.parametrize("corner", [(-20.0, 90), (41, 73), (180, 181)])
def test_a_view_in_yuv_is_the_one_in_rgb(decoded, corner):
    to_frame = np.column_stack([[[1.3, 0.4], [-0.4, 1.3]], corner])
    views = [frame.view(to_frame, (128, 128)) for frame in (decoded, ArrayFrame(decoded.read(WHOLE)))]
    assert psnr_inside([(np.zeros_like(views[0]), *views)]) >= 38


def test_a_small_face_may_turn_further_before_it_is_drawn_again():
    tolerance = Editor(GLASSES).effects[0].tolerance
    tiny, small, usual, huge = (tolerance.at(width) for width in (20, 70, 200, 900))
    assert tiny.blend[0] > small.blend[0] > usual.blend[0] == huge.blend[0] == tolerance.blend[0]
    assert np.isinf(small.hold[2])  # glasses ignore the roll
