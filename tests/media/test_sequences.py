import av
import cv2
import numpy as np
import pytest
from media.clips import ORANGE, SquareEditor, gap, make_video, moving

from dmf_core import DmfError, OutputOptions
from dmf_core.jobs import edit_file, plan_outputs
from dmf_plugins.cluster.receipts import Receipt
from dmf_plugins.media.sequence.pattern import as_sequences


def write_frames(folder, name="shot.{:04}.png", numbers=range(1001, 1005), deep=False):
    folder.mkdir(exist_ok=True)
    noise = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint16)
    pictures = [each * np.uint16(256) + noise if deep else each for each in moving(len(numbers))]
    for number, picture in zip(numbers, pictures, strict=True):
        cv2.imwrite(str(folder / name.format(number)), picture[..., ::-1])
    return pictures


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., ::-1]


def edit(source, output=None, editor=None, **options):
    options = OutputOptions(**options)
    [job] = plan_outputs([source], output, "paint", options.codec, options.overlay)
    return edit_file(editor or SquareEditor(), *job, options)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


class Timed(SquareEditor):
    times = ()

    def edit(self, frames, **options):
        for frame, edited in super().edit(frames, **options):
            self.times += (frame.time,)
            yield frame, edited


@pytest.mark.parametrize(("name", "deep"), [("shot.{:04}.png", False), ("shot.{:04}.tif", True)])
def test_frames_keep_their_names_depth_and_untouched_pixels_and_get_times(tmp_path, name, deep):
    pictures, editor = write_frames(tmp_path, name, deep=deep), Timed()
    report = edit(tmp_path / name.replace("{:04}", "####"), editor=editor, fps=25, start=0.04)
    assert editor.times == (0.04, 0.08, 0.12) and report.frames == 3
    assert names(tmp_path / "paint") == [name.format(number) for number in (1002, 1003, 1004)]
    result = read(tmp_path / "paint" / name.format(1002))
    touched = (result != pictures[1]).any(2)
    assert result.dtype == pictures[1].dtype and 0 < touched.mean() < 0.2
    assert gap(np.median(result[touched], 0) / (257 if deep else 1), ORANGE) < 1


@pytest.mark.parametrize(
    ("output", "codec"), [("out.mp4", "h264"), ("out.mov", "prores"), ("out.mkv", "ffv1")]
)
def test_frames_become_a_video_at_the_rate_given(tmp_path, output, codec):
    pictures = write_frames(tmp_path, "{}.png", range(8, 12), deep=True)
    edit(tmp_path / "%d.png", tmp_path / output, fps=23.976)
    with av.open(str(tmp_path / output)) as video:
        frames = list(video.decode(video=0))
        assert video.streams.video[0].cctx.codec.canonical_name == codec
    assert [frame.time for frame in frames] == pytest.approx(np.arange(4) * 1001 / 24000, abs=1e-3)
    last = frames[3].to_ndarray(format="rgb48le")
    assert gap(last[-8:], pictures[3][-8:]) / 257 <= (0 if codec == "ffv1" else 24)


@pytest.mark.parametrize("bits", [None, 16])
def test_a_video_becomes_frames(tmp_path, bits):
    pictures = list(moving(3))
    make_video(tmp_path / "in.mp4", pictures, sound=["aac"])
    report = edit(tmp_path / "in.mp4", tmp_path / "out" / "%03d.png", bits=bits)
    assert names(tmp_path / "out") == ["001.png", "002.png", "003.png"] and report.sound == "dropped"
    last = read(tmp_path / "out" / "003.png")
    assert last.itemsize * 8 == (bits or 8)
    assert np.abs(last[-8:] / (257 if bits else 1) - pictures[2][-8:]).mean() < 5


def test_frames_of_an_odd_size_become_prores_under_a_name_without_the_counter(tmp_path):
    cv2.imwrite(str(tmp_path / "shot_7.png"), next(moving(1, 33, 21)))
    report = edit(tmp_path / "shot_%d.png", codec="prores")
    assert report.output.name == "shot-paint.mov" and "34x21" in report.notes[-1]


def test_nothing_is_lost_or_half_written(tmp_path):
    write_frames(tmp_path / "in")
    source, output = tmp_path / "in" / "shot.%04d.png", tmp_path / "out" / "%04d.png"
    with pytest.raises(DmfError, match="is the input"):
        edit(source, tmp_path / "in" / "shot.####.png", overwrite=True)
    edit(source, output)
    with pytest.raises(DmfError, match="exists"):
        edit(source, output)
    assert "2 older files" in edit(source, output, overwrite=True, fps=10, end=0.2).notes[-1]
    cv2.imwrite(str(tmp_path / "in" / "shot.1004.png"), np.zeros((8, 8, 3), np.uint8))
    with pytest.raises(DmfError, match=r"1004\.png is not 96x64"):
        edit(source, tmp_path / "new" / "%04d.png")
    assert names(tmp_path / "new") == []
    with pytest.raises(DmfError, match="No file is named like"):
        edit(tmp_path / "in" / "other.%04d.png", tmp_path / "a.mp4")


def test_numbered_photos_are_a_sequence_only_when_asked(tmp_path):
    write_frames(tmp_path, "take2_{:02}.png", range(98, 102))
    files = sorted(tmp_path.iterdir())
    assert [source for source, _ in plan_outputs([tmp_path], None, "paint")] == files
    assert as_sequences([tmp_path]) == as_sequences(files) == [tmp_path / "take2_%02d.png"]
    with pytest.raises(DmfError, match="only some frames"):
        as_sequences(files[2:])
    real = files[0].rename(tmp_path / "100%done##.png")
    assert edit(real).frames == 1


def test_a_worker_knows_a_finished_sequence_again(tmp_path):
    write_frames(tmp_path)
    job = tmp_path / "shot.%04d.png", tmp_path / "out.%04d.png", OutputOptions()
    receipt = Receipt("paint", *job)
    edit_file(SquareEditor(), *job, on_whole=receipt.write)
    assert receipt.is_finished()
    (tmp_path / "out.1002.png").unlink()
    assert not receipt.is_finished()
