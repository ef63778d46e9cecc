"""Each editor's settings are a translation of a `Correction`, so the editor must show what `apply` gives.

Tone curves are off on both sides, and colours are compared by their angle in linear sRGB, which leaves out
brightness. The correction is a partial one, so that nothing passes only because the scene's grey turns grey.
"""

import numpy as np
import pytest
from colour.temperature import CCT_to_uv_Robertson1968
from PIL import Image

import truewhite
from scripts.simulate import CAMERA, camera_light, digitize, mosaic, on_sensor, save_dng, with_cast
from tests.editors import NEW, OLD
from tests.helpers import encoded
from tests.hosts.rendering import by_darktable, by_rawtherapee
from truewhite.color.difference import angular_error
from truewhite.color.spaces import LINEAR_REC2020, SRGB
from truewhite.color.xyz import xy_to_xyz
from truewhite.editors.xmp_packet import Packet
from truewhite.formats.raw.dng import DngTag

LIGHT = {"temperature": 3400, "tint": 25}
OPTIONS = LIGHT | {"strength": 0.8, "tint_offset": -5}
COLORS = np.random.default_rng(0).uniform(0.08, 0.3, (4, 6, 3))  # linear sRGB


def chart(colors):
    return colors.repeat(120, axis=0).repeat(120, axis=1)


def patches(pixels):
    """The middle of each. An editor may crop a few pixels at the edges."""
    return np.array(
        [
            pixels[y : y + 40, x : x + 40].mean((0, 1))
            for y in range(40, 480, 120)
            for x in range(40, 720, 120)
        ]
    )


def save(path, colors, tags=None):
    if path.suffix == ".png":
        Image.fromarray(encoded(chart(colors))).save(path)
    else:
        save_dng(path, digitize(mosaic(chart(colors))), tags=tags)


def applied(path, correction):
    """Its patches in linear sRGB."""
    pixels = truewhite.apply(path, correction, space="linear-rec2020")
    if path.suffix == ".png":
        return patches(SRGB.curve.decode(pixels / 255))
    return patches(pixels / 65535) @ (SRGB.from_xyz() @ LINEAR_REC2020.to_xyz()).T


@pytest.fixture
def expected(tmp_path):
    """Writes two charts, whose first patch has the colour that the correction makes grey."""
    (tmp_path / "in").mkdir()
    charts = {
        tmp_path / "in/raw.dng": on_sensor(COLORS, camera_light(*LIGHT.values())),
        tmp_path / "in/picture.png": with_cast(COLORS, *LIGHT.values()),
    }
    result = {}
    for path, colors in charts.items():
        save(path, colors)
        correction = truewhite.find_correction(path, **OPTIONS)
        colors[0, 0] = 0.18 * np.array(correction.light)
        save(path, colors)
        result[path.stem] = applied(path, correction)
    return result


def errors(outputs, expected):
    """For the RAW file and the picture: the degrees by which the grey patch, and the worst patch, differ."""
    result = {}
    for name, path in outputs.items():
        picture, kind = truewhite.read(path), name.partition(".")[0]
        linear = picture.encoding.decode(patches(picture.normalised(picture.pixels)[0]))
        angles = angular_error(linear @ (SRGB.from_xyz() @ picture.encoding.to_xyz).T, expected[kind])
        result[kind] = np.array([angles[0], angles.max()])
    return result["raw"], result["picture"]


@pytest.mark.parametrize("workflow", ["any", "modern"])
def test_darktable_shows_what_apply_gives(tmp_path, expected, workflow):
    """The modern workflow adapts a RAW file by CAT16, not by the sensor's gains, so only grey matches."""
    truewhite.write_sidecars(tmp_path / "in", "darktable", workflow=workflow, **OPTIONS)
    outputs = by_darktable(tmp_path, "5.0 modern", core=["--conf", "plugins/darkroom/workflow=none"])
    raw, picture = errors(outputs, expected)
    assert all(picture < (0.3, 1)) and raw[0] < 0.1 and raw[1] < (3.5 if workflow == "modern" else 0.1), (
        raw,
        picture,
    )


@pytest.mark.parametrize("release", [OLD, NEW])
def test_rawtherapee_shows_what_apply_gives(tmp_path, expected, release):
    """It multiplies a picture's encoded values, which matches an adaptation only near middle grey."""
    for photo in list((tmp_path / "in").iterdir()):
        photo.with_name(f"{photo.name}.pp3").write_text("[Exposure]\nHistogramMatching=false\n")
    truewhite.write_sidecars(tmp_path / "in", "rawtherapee", **OPTIONS)
    raw, picture = errors(by_rawtherapee(tmp_path, release), expected)
    assert all(raw < 0.1) and all(picture < (0.5, 8)), (raw, picture)


@pytest.mark.parametrize("temperature", [2600, 4100, 9000])
def test_the_colour_that_adobes_sliders_call_grey_is_grey_after_apply(tmp_path, temperature):
    """In place of an Adobe program, the DNG specification turns the sliders into a camera neutral."""
    warm_matrix = CAMERA * [[1.12], [1], [0.9]] + 0.02
    tags = {DngTag.COLOR_MATRIX + 1: ("2i", warm_matrix), DngTag.ILLUMINANT + 1: ("H", 17)}
    save(photo := tmp_path / "a.nef", COLORS, tags)
    [result] = truewhite.write_sidecars(photo, "adobe", **OPTIONS | {"temperature": temperature})

    fields = Packet(result.output.read_bytes()).fields
    kelvin, tint = int(fields.get("crs:Temperature")), int(fields.get("crs:Tint"))
    u, v = CCT_to_uv_Robertson1968(np.array([kelvin, tint / 3000]))
    share = np.clip((1 / kelvin - 1 / 6504) / (1 / 2856 - 1 / 6504), 0, 1)
    xyz = xy_to_xyz(np.array([3 * u, 2 * v]) / (2 * u - 8 * v + 4))
    neutral = (share * warm_matrix + (1 - share) * CAMERA) @ xyz
    save(photo, np.broadcast_to(0.18 * neutral / neutral[1], COLORS.shape), tags)
    assert angular_error(applied(photo, result.correction)[0], np.ones(3)) < 0.3
