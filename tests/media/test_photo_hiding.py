"""What a photo hides, under its alpha or outside its crop, does not come back."""

import numpy as np
import pytest
import tifffile
from hypothesis import example, given, settings
from hypothesis import strategies as st
from media.clips import PATCHES, chart, gap, patches_of, run
from media.photo_files import SUFFIXES, add_png_chunk, save_cropped
from PIL import ExifTags, Image
from samples import photo as portrait

from dmf_core import DmfError
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.photo.profiles import cicp_profile
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.tracker.census import list_faces


class Warp:
    """Moves the picture sideways, as a warp does with a cheek."""

    def edit(self, frames, draw_from):
        for frame in frames:
            frame.write(frame.whole, np.roll(frame.read(frame.whole), 20, axis=1))
            yield frame, True


def cut_out(path, secret):
    stored = np.dstack([chart(), np.full((64, 96), 255, np.uint8)])
    stored[:, :41] = (*secret, 0)
    Image.fromarray(stored).save(path)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("compare", [False, True])
def test_a_result_looks_the_same_whatever_lay_under_the_alpha(tmp_path, suffix, compare):
    sources = cut_out(tmp_path / "a.png", (255, 0, 255)), cut_out(tmp_path / "b.png", (0, 90, 0))
    results = [run(path, f"{path.stem}-out{suffix}", Warp(), compare=compare).output for path in sources]
    assert np.array_equal(*map(read_photo, sources))
    assert np.array_equal(*map(read_photo, results))
    assert read_photo(results[0])[:, :24].min() >= 254


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.sampled_from([np.uint8, np.uint16]), st.booleans(), st.booleans())
@example(0, np.uint16, False, True)
def test_no_read_or_write_depends_on_hidden_colours(seed, dtype, wide, painted):
    random, top = np.random.default_rng(seed), np.iinfo(dtype).max
    first, second = random.integers(0, top, (2, 12, 12, 4), dtype)
    first[..., 3] = random.choice([0, 1, top // 2, top], (12, 12))
    second = np.where(first[..., 3:] == 0, second * dtype((1, 1, 1, 0)), first)
    photos = [Photo(stored, cicp_profile(12, 13) if wide else None) for stored in (first, second)]
    assert np.array_equal(*(photo.thumbnail(5, 5) for photo in photos))
    edit = random.integers(0, 255, (12, 12, 3), np.uint8)
    cover = random.choice(np.float32([0, 0.01, 0.5, 1]), (12, 12)) if painted else None
    for photo in photos:
        photo.write(photo.whole, edit, cover)
    assert np.array_equal(*(photo.read(photo.whole) for photo in photos))


def test_a_filter_leaves_no_fringe_on_a_soft_edge():
    photo = Photo(np.array([[(100, 100, 100, alpha) for alpha in (5, 60, 128, 255)]], np.uint8))
    photo.write(photo.whole, (photo.read(photo.whole) * 0.9).round().astype(np.uint8))
    assert gap(photo.stored[..., :3] / 255 * photo.stored[..., 3:], 90 / 255 * photo.stored[..., 3:]) < 5


def test_a_face_under_the_alpha_is_not_found(tmp_path):
    for alpha, faces in ((255, 1), (0, 0)):
        Image.fromarray(np.dstack([portrait(), np.full((256, 256), alpha, np.uint8)])).save(
            tmp_path / "in.png"
        )
        assert len(list_faces(tmp_path / "in.png")) == faces


def test_other_kinds_of_transparency_count_at_16_bits(tmp_path):
    Image.fromarray(np.array([[7, 8]], np.uint16)).save(tmp_path / "key.png")
    add_png_chunk(tmp_path / "key.png", b"tRNS", b"\0\7")
    assert read_photo(tmp_path / "key.png")[0, :, 0].tolist() == [255, 0]
    premultiplied = np.full((2, 2, 4), (32768, 0, 0, 32768), np.uint16)
    tifffile.imwrite(tmp_path / "in.tif", premultiplied, photometric="rgb", extrasamples=["assocalpha"])
    assert gap(read_photo(tmp_path / "in.tif"), (255, 127, 127)) <= 1


@pytest.mark.parametrize("suffix", [".heic", ".avif"])
@pytest.mark.parametrize("turned", [False, True])
def test_what_a_crop_cut_away_stays_away(tmp_path, suffix, turned):
    whole, exif = np.full((128, 160, 3), (255, 0, 255), np.uint8), Image.Exif()
    whole[16:80, 48:144], exif[ExifTags.Base.Orientation] = chart(), 6 if turned else 1
    path = save_cropped(tmp_path / ("in" + suffix), whole, 48, 16, 96, 64, exif=exif.tobytes())
    result = np.rot90(read_photo(run(path, "out.png").output), turned)
    assert result.shape == chart().shape
    assert gap(patches_of(result), PATCHES) <= 3


def test_a_crop_that_leaves_nothing_is_refused(tmp_path):
    with pytest.raises(DmfError, match="Cannot read the photo"):
        read_photo(save_cropped(tmp_path / "in.avif", chart(), 200, 0, 10, 10))
