import struct

import imagecodecs
import numpy as np
import pytest
import tifffile

from tests.helpers import WARM, corrected, decoded, difference, scene, warm
from truewhite.color.spaces import ADOBE_RGB, LINEAR, SPACES, SRGB, RgbSpace
from truewhite.color.xyz import D50
from truewhite.errors import TruewhiteError
from truewhite.formats.icc import assemble_profile, read_profile, tags_of, write_profile

VALUES = np.random.default_rng(0).random((20, 20, 3), np.float32)
WIDE = RgbSpace("wide", SPACES["prophoto"].primaries, D50, LINEAR)


def fixed(*values):
    return np.round(np.array(values) * 65536).astype(">i4").tobytes()


def with_tags(profile, changes):
    """Point tags at new data. A pair as the key also renames the tag."""
    result = bytearray(profile)
    for key, data in changes.items():
        old, new = key if isinstance(key, tuple) else (key, key)
        struct.pack_into(">4sII", result, result.index(old, 128), new, len(result), len(data))
        result += data + bytes(-len(data) % 4)
    struct.pack_into(">I", result, 0, len(result))
    return bytes(result)


def by_littlecms(profile):
    linear = imagecodecs.cms_transform(
        VALUES, profile, write_profile(WIDE), colorspace="rgb", outcolorspace="rgb", intent=1
    )
    return linear @ WIDE.to_xyz().T


@pytest.mark.parametrize("space", SPACES.values(), ids=list(SPACES))
def test_our_profiles_mean_their_space_to_us_and_to_littlecms(space):
    expected, encoding = space.curve.decode(VALUES) @ space.to_xyz().T, read_profile(write_profile(space))
    assert by_littlecms(write_profile(space)) == pytest.approx(expected, abs=3e-4)
    assert encoding.decode(VALUES) @ encoding.to_xyz.T == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "curve",
    [
        b"curv" + struct.pack(">4xI", 0),
        b"curv" + struct.pack(">4xIH", 1, 461),
        b"curv" + struct.pack(">4xI", 256) + (np.linspace(0, 1, 256) ** 2.6 * 65535).astype(">u2").tobytes(),
        b"para" + struct.pack(">4xH2x", 1) + fixed(2.2, 1.1, -0.1),
        b"para" + struct.pack(">4xH2x", 2) + fixed(2.2, 1.05, -0.06, 0.02),
        b"para" + struct.pack(">4xH2x", 4) + fixed(2, 0.99, 0, 0.098, 0.1, 0.01, 0.01),
    ],
    ids=["identity", "gamma", "table", "type 1", "type 2", "type 4"],
)
def test_every_kind_of_curve_reads_as_in_littlecms(curve):
    profile = with_tags(write_profile(SRGB), {b"gTRC": curve})
    encoding = read_profile(profile)
    assert encoding.decode(VALUES) @ encoding.to_xyz.T == pytest.approx(by_littlecms(profile), abs=5e-4)
    above_the_floor = 0.2 + 0.8 * VALUES
    assert encoding.encode(encoding.decode(above_the_floor)) == pytest.approx(above_the_floor, abs=1e-4)


def scanner_profile():
    corners = np.array(list(np.ndindex(2, 2, 2))) @ ADOBE_RGB.to_xyz(D50).T
    curves = np.tile(ADOBE_RGB.curve.decode(np.linspace(0, 1, 1024)) * 65535, 3)
    numbers = np.concatenate([curves, corners.ravel() * 32768, [0, 65535] * 3]).round().astype(">u2")
    table = b"mft2" + struct.pack(">4x4B", 3, 3, 2, 0) + fixed(*np.eye(3).flat) + struct.pack(">HH", 1024, 2)
    return with_tags(write_profile(SRGB), {(b"rXYZ", b"A2B0"): table + numbers.tobytes()}).replace(
        b"mntr", b"scnr"
    )


def test_a_scanner_profile_that_only_works_one_way(tmp_path):
    pixels = warm(np.uint16, ADOBE_RGB)
    pixels[-1] = 65535
    tifffile.imwrite(tmp_path / "a.tif", pixels, iccprofile=scanner_profile())
    for light in (WARM, {"grey": (0, 0, 16, 16)}):
        result = tifffile.imread(corrected(tmp_path / "a.tif", **light))
        assert difference(decoded(result, ADOBE_RGB)[:-1], scene()[:-1]) < 0.1
        assert result[-1].min() == 65535


def test_a_damaged_profile_reads_or_is_refused():
    rng, whole, refused = np.random.default_rng(0), write_profile(SRGB), 0
    for _ in range(400):
        profile = bytearray(whole[: rng.integers(100, 2 * len(whole))])
        profile[rng.integers(len(profile))] = rng.integers(256)
        try:
            assert np.isfinite(read_profile(bytes(profile)).to_xyz).all()
        except TruewhiteError:
            refused += 1
    assert 100 < refused < 400


def test_a_working_spaces_white_is_white_even_if_its_colorants_are_not_adapted():
    tags = tags_of(write_profile(SRGB))
    for letter, colorant in zip((b"r", b"g", b"b"), SRGB.to_xyz().T, strict=True):
        tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(colorant)
    encoding = read_profile(assemble_profile(tags, 0x02100000, b"mntrRGB XYZ "))
    assert encoding.to_xyz @ encoding.decode(np.ones(3)) == pytest.approx(SRGB.to_xyz().sum(axis=1), abs=1e-4)
