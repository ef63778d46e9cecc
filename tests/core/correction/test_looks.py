import cv2
import numpy as np
import pytest
import tifffile

import truewhite
from benchmarks.looks import differences
from scripts.simulate import camera_light, digitize, mosaic, save_dng
from tests.helpers import LIGHT, SHARED, decoded, difference, dng, encoded, needs_shared, run, still_life
from tests.reviews import color_difference, reviewing, xyz_of
from truewhite.color.look import STANDARD_LOOK, Look
from truewhite.color.spaces import SPACES, SRGB
from truewhite.color.xyz import D65, lab_to_xyz, xyz_to_lab
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.tiff_structure import Tag

SKIN = lab_to_xyz([[70, 14, 17], [42, 15, 19]], D65) @ SRGB.from_xyz().T / 2**0.7
SCENE = cv2.GaussianBlur(0.7 * still_life(1)[:192], (0, 0), 2)  # or demosaicing would be measured too
SCENE[:32, :32], SCENE[:32, 32:64], SCENE[:32, 64:96], SCENE[:32, -32:] = 0.1, *SKIN, 1.5


def vivid(linear):
    """A style that is none of the looks that can be fitted."""
    levels = SRGB.curve.encode(np.clip(1.9 * linear, 0, 1))
    levels += 1.1 * levels * (1 - levels) * (levels - 0.55)
    grey = levels @ [[0.3], [0.59], [0.11]]
    return SRGB.curve.decode(np.clip(grey + 1.25 * (levels - grey), 0, 1))


def shot(path, preview=None, as_shot=LIGHT, orientation=1):
    dng(path, SCENE, tags={DngTag.AS_SHOT_NEUTRAL: ("2I", as_shot), Tag.ORIENTATION: ("H", orientation)})
    if preview is not None:
        tifffile.imwrite(
            path, encoded(preview), append="force", subfiletype=1, compression="jpeg", rowsperstrip=999
        )
    return path


def as_camera(path, **options):
    return decoded(truewhite.correct(path, **{"method": "as-shot", "look": "camera"} | options))


def lab_at(linear, x):
    return xyz_to_lab(linear[8:24, x + 8 : x + 24].mean(axis=(0, 1)) @ SRGB.to_xyz().T, D65)


@pytest.mark.parametrize("seed", range(5))
def test_any_look_keeps_greys_and_the_order_of_tones(seed):
    look = Look.of(np.random.default_rng(seed).normal(0, 0.5, len(STANDARD_LOOK.numbers)))
    greys = look.render(np.linspace(0, 1, 200)[:, None].repeat(3, axis=1), white=1.6)
    assert np.ptp(greys, axis=1).max() < 1e-9 and (np.diff(greys[:, 1]) > 0).all()
    assert greys[[0, -1], 1] == pytest.approx([0, 1])


@pytest.mark.parametrize("frame", ["whole", "cropped", "with bars", "turned", "upright already"])
def test_the_look_comes_near_the_preview(tmp_path, frame):
    wanted, is_turned = vivid(SCENE), frame in ("turned", "upright already")
    preview = {
        "cropped": wanted[24:-24],
        "with bars": np.pad(wanted, ((32, 32), (0, 0), (0, 0))),
        "upright already": np.rot90(wanted, -1),
    }.get(frame, wanted)
    path = shot(tmp_path / "a.dng", preview, orientation=6 if is_turned else 1)
    plain, camera = (np.rot90(as_camera(path, look=look), is_turned) for look in truewhite.LOOKS)
    assert difference(camera, wanted) < 1.5 and difference(plain, wanted) > 4


@pytest.mark.parametrize("has_preview", [True, False])
def test_greys_skin_and_blown_highlights_keep_their_hue(tmp_path, has_preview):
    """The camera was set to the wrong light, and its preview is greener still."""
    path = shot(tmp_path / "a.dng", as_shot=camera_light(5500))
    if has_preview:
        shot(path, vivid(as_camera(path, look="plain") / 1.6 * [0.9, 1, 0.9]), camera_light(5500))
    assert (truewhite.read(path).look != STANDARD_LOOK) == has_preview
    plain, camera = (as_camera(path, method="auto", temperature=4000, look=look) for look in truewhite.LOOKS)
    assert np.hypot(*lab_at(camera, 0)[1:]) < 0.3 and camera[8:24, -24:-8].min() > 0.995
    for x in (32, 64):
        before, after = (complex(*lab_at(each, x)[1:]) for each in (plain, camera))
        assert abs(np.angle(after / before, deg=True)) < 3 and abs(after) > 0.9 * abs(before)
    assert camera[40:].std() > 1.15 * plain[40:].std()


@pytest.mark.parametrize("kind", ["another picture", "black and white", "black", "damaged"])
def test_a_preview_that_cannot_be_matched_gives_the_standard_look(tmp_path, kind):
    preview = {"another picture": still_life(2), "black": 0 * SCENE}.get(kind, vivid(SCENE)[..., [1, 1, 1]])
    path = shot(tmp_path / "a.dng", preview)
    if kind == "damaged":
        path.write_bytes(path.read_bytes().replace(b"\xff\xc0\0\x11", b"\xff\xc0\0\x02"))
    assert (as_camera(path) == as_camera(shot(tmp_path / "b.dng"))).all()
    assert (
        "standard look"
        in truewhite.correct(path, tmp_path / "out", method="as-shot", look="camera")[0].message
    )


@pytest.mark.parametrize("look", truewhite.LOOKS)
def test_a_blue_lamp_stays_blue_and_pales_as_it_brightens(tmp_path, look):
    lamp = np.linspace(0.1, 0.95, 120)[:, None] * np.ones((40, 1, 1)) * [0.02, 0.25, 1]
    path = save_dng(tmp_path / "a.dng", digitize(mosaic(lamp)))
    lab = xyz_to_lab(as_camera(path, method="auto", temperature=2600, look=look)[20] @ SRGB.to_xyz().T, D65)
    hues = np.degrees(np.arctan2(lab[:, 2], lab[:, 1])) % 360
    assert hues.min() > 275 and hues.max() < 312  # sRGB's blue has 306, and its magenta 328
    assert lab[110, 0] > lab[60, 0] + 10


def test_it_is_the_same_in_every_space_and_call(tmp_path):
    path = shot(tmp_path / "a.dng", vivid(SCENE))
    correction, wanted = truewhite.find_correction(path, method="as-shot"), as_camera(path)
    for name, photo in (("prophoto", path), ("linear-rec2020", truewhite.read(path))):
        found = decoded(truewhite.apply(photo, correction, space=name, look="camera"), SPACES[name])
        assert difference(found.clip(0, 1), wanted) < 0.05


def test_a_copy_remembers_its_look(tmp_path):
    path, out = shot(tmp_path / "a.dng", vivid(SCENE)), tmp_path / "out"
    assert run("correct", path, "-o", out, "--method", "as-shot", "--look", "camera").returncode == 0
    assert (decoded(tifffile.imread(out / "a.tif")) == as_camera(path)).all()
    assert "--look camera" in truewhite.correct(path, out, method="as-shot")[0].message
    with pytest.raises(truewhite.UsageError, match="look"):
        truewhite.correct(path, faded=True, look="camera")


def test_a_review_shows_and_writes_both(tmp_path):
    (folder := tmp_path / "in").mkdir()
    shot(folder / "a.dng", vivid(SCENE))
    with reviewing(folder, method="as-shot") as client:
        photo = client.photos()["a.dng"]
        for look in truewhite.LOOKS:
            client.write(tmp_path / look, look=look)
        plain, camera = (xyz_of(tmp_path / look / "a.tif") for look in truewhite.LOOKS)
        for size in ("thumbnail", "large", "full"):
            shown = client.picture(photo, size, look="camera")
            assert color_difference(shown, camera) < color_difference(shown, plain) / 3


@needs_shared
@pytest.mark.parametrize("name", ["canon_g2_0305.crw", "nikon_d2h.nef", "panasonic_lx7.rw2"])
def test_real_previews(name):
    assert differences(SHARED / "raw" / name)["camera"] < 3
