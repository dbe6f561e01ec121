import struct

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from media.clips import ORANGE, PATCHES, SquareEditor, chart, gap, patches_of, run
from media.photo_files import SUFFIXES, save_deep
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from dmf_core import DmfError
from dmf_plugins.media.photo.formats import DEEP_AVIF
from dmf_plugins.media.photo.reader import open_photo, read_photo


def noise(channels, dtype=np.uint8):
    pixels = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (24, 32, channels), dtype)
    pixels[:8, :8, 3:] = np.iinfo(dtype).max  # where the square goes
    return pixels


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


@pytest.mark.parametrize("suffix", SUFFIXES)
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


def test_transparency_becomes_white_in_a_jpeg(tmp_path):
    Image.new("RGBA", (32, 32), (9, 9, 9, 0)).save(tmp_path / "in.png")
    report = run(tmp_path / "in.png", "out.jpg")
    assert read_photo(report.output)[16:].min() == 255
    assert "no transparency" in report.notes[0]


def test_a_photo_is_known_by_its_content(tmp_path):
    Image.fromarray(chart()).save(tmp_path / "in.mp4", "WEBP", lossless=True)
    assert np.array_equal(read_photo(run(tmp_path / "in.mp4", "out.png").output)[8:], chart()[8:])


@pytest.mark.parametrize("suffix", SUFFIXES)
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


TIFF_LAYOUTS = {
    "strips": {},
    "tiles": {"tile": (16, 16)},
    "big-endian": {"byteorder": ">"},
    "planes": {"planarconfig": "separate"},
}


@pytest.mark.parametrize("layout", TIFF_LAYOUTS)
@pytest.mark.parametrize("channels", [3, 4])
def test_a_tiff_of_16_bits_keeps_them_with_its_profile(tmp_path, channels, layout):
    stored, profile = noise(channels, np.uint16), red_green_swapped_profile()
    laid_out = stored.transpose(2, 0, 1) if layout == "planes" else stored
    settings = {"photometric": "rgb", "compression": "zlib", "iccprofile": profile, **TIFF_LAYOUTS[layout]}
    tifffile.imwrite(tmp_path / "in.tif", laid_out, **settings)
    report = run(tmp_path / "in.tif", "out.tif")
    assert np.array_equal(tifffile.imread(report.output)[8:], stored[8:])
    assert (open_photo(report.output).profile, report.notes) == (profile, ())


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["8 bits", "16 bits", "planes", "grey"])
def test_a_tiff_is_turned_once(tmp_path, orientation, kind):
    image = Image.fromarray(chart()).convert("L" if kind == "grey" else "RGB")
    image.getexif()[ExifTags.Base.Orientation] = orientation
    stored = np.array(image) * (np.uint8(1) if kind == "8 bits" else np.uint16(257))
    tifffile.imwrite(
        tmp_path / "in.tif",
        stored.transpose(2, 0, 1) if kind == "planes" else stored,
        photometric="minisblack" if kind == "grey" else "rgb",
        resolution=(300, 150),
        extratags=[(ExifTags.Base.Orientation, "H", 1, orientation)],
    )
    assert np.array_equal(read_photo(tmp_path / "in.tif"), ImageOps.exif_transpose(image).convert("RGB"))
    assert open_photo(tmp_path / "in.tif").dpi == ((300, 150) if orientation < 5 else (150, 300))


@pytest.mark.parametrize("target", [".png", ".tif", ".heic", ".avif"])
@pytest.mark.parametrize("source", [".heic", ".avif"])
def test_ten_bits_are_kept_where_the_format_holds_them(tmp_path, source, target):
    if ".avif" in (source, target) and not DEEP_AVIF:
        pytest.skip("this OpenCV has no AVIF")
    levels = np.arange(400, 404).repeat(32) / 1023  # all one level at 8 bits, or two
    save_deep(tmp_path / ("in" + source), np.broadcast_to(levels[:, None], (64, 128, 3)))
    report = run(
        tmp_path / ("in" + source), "out" + target, SquareEditor(finds_face=False), allow_no_face=True
    )
    assert gap(open_photo(report.output).stored[32, 16::32, 1] / 65535 * 1023, range(400, 404)) < 0.6
    assert report.notes == ()


@pytest.mark.parametrize(("target", "bits"), [(".jpg", 8), (".webp", 8), (".bmp", 8), (".heic", 10)])
def test_lost_depth_is_named(tmp_path, target, bits):
    report = run(save_deep(tmp_path / "in.png", chart() / 255), "out" + target)
    assert report.notes == (f"16 bits were reduced to {bits}",)
    assert gap(patches_of(read_photo(report.output)), PATCHES) <= 2


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_resolution_is_kept(tmp_path, suffix, dtype):
    tifffile.imwrite(tmp_path / "in.tif", noise(3, dtype), resolution=(300, 300))
    assert gap(open_photo(run(tmp_path / "in.tif", "out" + suffix).output).dpi, (300, 300)) < 0.02


def test_a_lossless_webp_stays_so_unless_a_lower_quality_is_asked_for(tmp_path):
    Image.fromarray(noise(4)).save(tmp_path / "in.webp", lossless=True, exact=True, icc_profile=b"odd")
    assert np.array_equal(open_photo(run(tmp_path / "in.webp", "out.webp").output).stored[8:], noise(4)[8:])
    assert not open_photo(run(tmp_path / "in.webp", "small.webp", quality="low").output).lossless


@pytest.mark.parametrize(
    ("kind", "kept"), [("TIFF", "first page"), ("HEIF", "main image"), ("MPO", "main image")]
)
def test_further_images_are_named(tmp_path, kind, kept):
    others = [Image.new("RGB", (96, 64))] * 2
    Image.fromarray(chart()).save(tmp_path / "in", kind, save_all=True, append_images=others)
    report = run(tmp_path / "in", "out.png")
    assert report.notes == (f"only the {kept} of 3 was kept",)
    assert gap(patches_of(read_photo(report.output)), PATCHES) <= 4


@pytest.mark.parametrize(
    "xmp",
    [
        b'<x hdrgm:Version="1.0" xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/"/>',
        b"photo:2020:aux:hdrgainmap",
    ],
)
def test_a_gain_map_is_named_as_one(tmp_path, xmp):
    gains = [Image.new("L", (24, 16))]
    Image.fromarray(chart()).save(tmp_path / "in.jpg", "MPO", save_all=True, append_images=gains, xmp=xmp)
    assert run(tmp_path / "in.jpg", "out.jpg").notes == ("the HDR gain map was dropped",)


def test_the_thumbnail_of_the_unedited_photo_is_not_carried_over(tmp_path):
    Image.fromarray(chart(192, 128)).save(tmp_path / "in.heic", thumbnails=[64])
    output = run(tmp_path / "in.heic", "out.heic").output
    assert [pillow_heif.open_heif(path).info["thumbnails"] for path in (tmp_path / "in.heic", output)] == [
        [64],
        [],
    ]


def test_options_that_do_not_apply_are_named(tmp_path):
    Image.fromarray(chart()).save(tmp_path / "in.png")
    notes = run(tmp_path / "in.png", "out.png", start=0, end=2, codec="prores", quality="low").notes
    assert [note.split()[0] for note in notes] == ["--start", "--end", "--codec", "--quality"]
    assert run(tmp_path / "in.png", "out.jpg", quality="low").notes == ()


@pytest.mark.parametrize("suffix", [".jpg", ".webp"])
def test_broken_exif_is_skipped(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF}  # without the directory that says more
    for data in (exif.tobytes(), b"Exif\0\0nonsense"):
        Image.fromarray(chart()).save(tmp_path / ("in" + suffix), exif=data, quality=98)
        assert gap(patches_of(read_photo(tmp_path / ("in" + suffix))), PATCHES) <= 3


def test_a_tiff_with_private_tags_prints_nothing(tmp_path, capfd):
    tifffile.imwrite(tmp_path / "in.tif", noise(3, np.uint16), extratags=[(65000, "H", 1, 1)])
    read_photo(tmp_path / "in.tif")
    assert capfd.readouterr().err == ""
