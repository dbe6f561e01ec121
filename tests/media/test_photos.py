import struct

import cv2
import numpy as np
import pytest
from media.clips import ORANGE, PATCHES, chart, gap, patches_of, run
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from dmf_core.errors import DmfError
from dmf_core.media import read_photo


def noise(channels, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (24, 32, channels), dtype)


def red_green_swapped_profile():
    data = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return data.replace(b"rXYZ", b"tXYZ").replace(b"gXYZ", b"rXYZ").replace(b"tXYZ", b"gXYZ")


@pytest.mark.parametrize("profile", [None, red_green_swapped_profile()], ids=["plain", "icc"])
@pytest.mark.parametrize("channels", [3, 4])
def test_an_untouched_region_of_a_png_is_exact(tmp_path, channels, profile):
    stored = noise(channels)
    Image.fromarray(stored).save(tmp_path / "in.png", icc_profile=profile)
    output = run(tmp_path / "in.png", "out.png").output
    with Image.open(output) as image:
        result = np.array(image)
        assert image.info.get("icc_profile") == profile
    assert gap(read_photo(output)[:8, :8], ORANGE) <= 2
    stored[:8, :8, :3] = result[:8, :8, :3]
    assert np.array_equal(result, stored)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_png_of_16_bits_keeps_them(tmp_path, channels):
    stored = noise(channels, np.uint16)
    cv2.imwrite(str(tmp_path / "in.png"), stored)
    result = cv2.imread(str(run(tmp_path / "in.png", "out.png").output), cv2.IMREAD_UNCHANGED)
    assert (result[8:] == stored[8:]).all()
    assert result[0, 0, 2::-1].tolist() == [level * 257 for level in ORANGE]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(tmp_path, orientation):
    image = Image.fromarray(chart())
    exif = image.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    expected = np.array(ImageOps.exif_transpose(image))
    image.save(tmp_path / "in.jpg", exif=exif, quality=98, subsampling=0)
    assert gap(read_photo(run(tmp_path / "in.jpg", "out.jpg").output)[8:], expected[8:]) <= 4

    deep = cv2.imencode(".png", chart()[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
    with (tmp_path / "deep.png").open("wb") as file:
        file.write(deep[:33])
        PngImagePlugin.putchunk(file, b"eXIf", exif.tobytes()[6:])
        file.write(deep[33:])
    assert np.array_equal(read_photo(tmp_path / "deep.png"), expected)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".avif", ".tif", ".bmp"])
def test_each_format_keeps_its_colours_and_drops_the_location(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "SECRET-PLACE"}
    stored = Image.fromarray(chart()[..., [1, 0, 2]])
    stored.save(tmp_path / "in.png", exif=exif, icc_profile=red_green_swapped_profile())
    output = run(tmp_path / "in.png", "out" + suffix).output
    assert gap(patches_of(read_photo(output)), PATCHES) <= 2
    assert b"SECRET-PLACE" in (tmp_path / "in.png").read_bytes()
    assert b"SECRET-PLACE" not in output.read_bytes()


@pytest.mark.parametrize("mode", ["CMYK", "L", "P", "1", "LA"])
def test_other_modes_read_as_rgb(tmp_path, mode):
    image = Image.fromarray(chart()).convert(mode)
    path = tmp_path / ("in.jpg" if mode == "CMYK" else "in.png")
    image.save(path, quality=98)
    assert gap(patches_of(read_photo(path)), patches_of(np.array(image.convert("RGB")))) <= 2


def test_a_broken_profile_is_ignored(tmp_path):
    Image.fromarray(chart()).save(tmp_path / "in.png", icc_profile=b"nonsense" * 40)
    assert np.array_equal(read_photo(tmp_path / "in.png"), chart())


def test_an_hdr_heif_is_tone_mapped(tmp_path):
    tags = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9}
    paper_white = 148  # 203 cd/m2 in PQ
    Image.new("RGB", (64, 64), (paper_white,) * 3).save(tmp_path / "in.heic", **tags)
    report = run(tmp_path / "in.heic", "out.png")
    assert 200 < read_photo(report.output)[40, 40, 0] < 220
    assert "tone-mapped" in report.notes[0]


def test_transparency_becomes_white_in_a_jpeg(tmp_path):
    Image.new("RGBA", (32, 32), (9, 9, 9, 0)).save(tmp_path / "in.png")
    report = run(tmp_path / "in.png", "out.jpg")
    assert read_photo(report.output)[16:].min() == 255
    assert "no transparency" in report.notes[0]


def test_a_photo_is_known_by_its_content(tmp_path):
    Image.fromarray(chart()).save(tmp_path / "in.mp4", "WEBP", lossless=True)
    assert np.array_equal(read_photo(run(tmp_path / "in.mp4", "out.png").output)[8:], chart()[8:])


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".avif", ".tif", ".bmp"])
def test_a_cut_photo_is_refused(tmp_path, suffix):
    path = tmp_path / ("in" + suffix)
    Image.fromarray(noise(3)).save(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(DmfError, match="Cannot read the photo"):
        run(path, "out.png")


def test_an_animation_is_not_cut_to_its_first_frame(tmp_path):
    Image.fromarray(chart()).save(
        tmp_path / "in.webp", save_all=True, append_images=[Image.new("RGB", (96, 64))]
    )
    with pytest.raises(DmfError, match="animated WEBP"):
        run(tmp_path / "in.webp", "out.webp")


@pytest.mark.parametrize("side", [17_000, 100_000])
def test_a_huge_photo_is_refused_from_its_header(tmp_path, side):
    with (tmp_path / "in.png").open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        PngImagePlugin.putchunk(file, b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
        PngImagePlugin.putchunk(file, b"IDAT", b"")
    with pytest.raises(DmfError, match="past the limit"):
        read_photo(tmp_path / "in.png")
