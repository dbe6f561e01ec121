"""HDR and wide-gamut photos. The expected values come from the standards' own matrices and curves."""

import struct

import numpy as np
import pytest
from media.clips import PATCHES, chart, gap, patches_of, run
from media.photo_files import SUFFIXES, add_png_chunk, save_deep, tag_colours
from PIL import ExifTags, Image

from dmf_plugins.media.photo.formats import DEEP_AVIF
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.photo.profiles import cicp_profile
from dmf_plugins.media.photo.reader import open_photo, read_photo

BT2020, P3, SRGB_TRANSFER, PQ, HLG = 9, 12, 13, 16, 18
FROM_BT709 = {
    BT2020: [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
    P3: [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
    "adobe": [[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]],
}
TAGGED = [
    ".png",
    ".heic",
    pytest.param(".avif", marks=pytest.mark.skipif(not DEEP_AVIF, reason="no AVIF in OpenCV")),
]


def light_of_chart(primaries):
    signal = chart() / 255
    light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return light @ np.transpose(FROM_BT709[primaries])


def srgb_signal(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def pq_signal(nits):
    power = (nits / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def image_of(signal):
    return Image.fromarray(np.round(signal * 255).astype(np.uint8))


@pytest.mark.parametrize("suffix", TAGGED)
@pytest.mark.parametrize("primaries", [P3, BT2020])
def test_a_wide_gamut_named_by_numbers_alone_is_read_right(tmp_path, suffix, primaries):
    path = save_deep(tmp_path / ("in" + suffix), srgb_signal(light_of_chart(primaries)))
    assert gap(patches_of(read_photo(path)), PATCHES) > 15
    assert gap(patches_of(read_photo(tag_colours(path, primaries, SRGB_TRANSFER))), PATCHES) <= 3


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("bits", [8, 16])
def test_a_wide_gamut_looks_the_same_in_every_output(tmp_path, suffix, bits):
    path, signal = tmp_path / "in.png", srgb_signal(light_of_chart(P3))
    save_deep(path, signal) if bits == 16 else image_of(signal).save(path)
    report = run(tag_colours(path, P3, SRGB_TRANSFER), "out" + suffix)
    assert gap(patches_of(read_photo(report.output)), PATCHES) <= 4
    assert (open_photo(report.output).profile is None) == (suffix == ".bmp") == ("sRGB" in str(report.notes))


@pytest.mark.parametrize("suffix", TAGGED)
@pytest.mark.parametrize(("transfer", "paper_white"), [(PQ, 0.58), (HLG, 0.75)])
def test_hdr_is_tone_mapped_as_in_a_video(tmp_path, suffix, transfer, paper_white):
    path = save_deep(tmp_path / ("in" + suffix), np.full((300, 64, 3), paper_white))
    report = run(tag_colours(path, BT2020, transfer), "out" + suffix)
    assert gap(read_photo(report.output)[24:], 208) <= 3
    assert report.notes == (f"HDR ({'PQ' if transfer == PQ else 'HLG'}) was tone-mapped to SDR",)


# The table that video uses too is coarse in the darkest channel of a strong BT.2020 colour.
@pytest.mark.parametrize(("primaries", "tolerance"), [(P3, 5), (BT2020, 10)])
def test_the_mid_tones_of_hdr_keep_their_colour(tmp_path, primaries, tolerance):
    path = save_deep(tmp_path / "in.png", pq_signal(light_of_chart(primaries) * 203 / 4))
    shown = patches_of(read_photo(tag_colours(path, primaries, PQ)))
    light = patches_of(light_of_chart(primaries)) @ np.linalg.inv(FROM_BT709[primaries]).T / 4
    assert gap(shown, light ** (1 / 2.4) * 255) <= tolerance


@pytest.mark.parametrize("suffix", [".avif", ".jpg", ".webp"])
def test_hdr_of_8_bits_is_known_by_its_numbers_or_its_profile(tmp_path, suffix):
    path, profile = tmp_path / ("in" + suffix), bytearray(cicp_profile(BT2020, SRGB_TRANSFER))
    if suffix != ".avif":
        start = struct.unpack_from(">I", profile, entry := profile.index(b"cprt") + 4)[0]
        profile[entry - 4 : entry], profile[start : start + 12] = b"cicp", b"cicp\0\0\0\0\x09\x10\0\1"
    Image.new("RGB", (32, 32), (148,) * 3).save(path, icc_profile=bytes(profile))
    assert gap(read_photo(tag_colours(path, BT2020, PQ) if suffix == ".avif" else path), 208) <= 3


def test_a_png_in_video_range_is_stretched(tmp_path):
    image_of((16 + chart() / 255 * 219) / 255).save(tmp_path / "in.png")
    add_png_chunk(tmp_path / "in.png", b"cICP", bytes([1, SRGB_TRANSFER, 0, 0]))
    assert gap(read_photo(tmp_path / "in.png"), chart()) <= 1


def test_a_png_may_give_only_its_gamma_and_primaries(tmp_path):
    path = save_deep(tmp_path / "in.png", light_of_chart(P3) ** (1 / 1.8))
    add_png_chunk(path, b"gAMA", struct.pack(">I", 55556))
    add_png_chunk(path, b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
    assert gap(read_photo(path), chart()) <= 3


def test_a_camera_may_name_adobe_rgb_in_exif_alone(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    image_of(light_of_chart("adobe") ** (256 / 563)).save(tmp_path / "in.jpg", exif=exif, quality=100)
    assert gap(patches_of(read_photo(run(tmp_path / "in.jpg", "out.png").output)), PATCHES) <= 4


def test_a_faint_change_keeps_what_srgb_cannot_show():
    red = Photo(np.full((2, 2, 3), (240, 0, 0), np.uint8), cicp_profile(P3, SRGB_TRANSFER))
    red.write(red.whole, red.read(red.whole) - np.uint8((2, 0, 0)))
    assert gap(red.stored, (238, 0, 0)) <= 3  # sRGB's reddest is (234, 51, 35) here
    ramp = Photo(np.arange(20000, 20300, dtype=np.uint16).reshape(1, 100, 3))
    ramp.write(ramp.whole, ramp.read(ramp.whole) + 2)
    assert gap(ramp.stored.ravel(), np.arange(20000, 20300) + 2 * 257) <= 5
