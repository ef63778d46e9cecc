"""The real files in ../shared/data."""

import csv

import imagecodecs
import numpy as np
import pytest
import rawpy
import tifffile

import truewhite
from tests.helpers import SHARED, WARM, decoded, exiftool, needs_exiftool, needs_shared, tags_of
from truewhite.color.difference import angular_error

pytestmark = needs_shared
RAW = SHARED / "raw"
NO_COLOR = {
    "green_monochrome.dng",
    "flower-minisblack-16.tif",
    "flower-separated-contig-16.tif",
    "pil_16bit.MM.deflate.tif",
    "pil_tiff_strip_cmyk_jpeg.tif",
    "rs_int16_zstd.tif",
    "rs_issue_69_packbits.tiff",
    "tm_grayscale-alpha.tiff",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folders = [SHARED / name for name in ("raw", "tiff", "jpeg")]
    return {result.path.name: result for result in truewhite.correct(folders, tmp_path_factory.mktemp("out"))}


def test_all_are_corrected_or_have_no_colour(results):
    assert {name: r.status for name, r in results.items() if r.status != "corrected"} == dict.fromkeys(
        NO_COLOR, "skipped"
    )


def test_each_tiff_copy_holds_the_corrected_pixels(results):
    for result in results.values():
        if result.output and result.path.parent.name == "tiff":
            written, expected = (
                truewhite.correct(result.output, method="as-shot"),
                truewhite.correct(result.path),
            )
            with tifffile.TiffFile(result.output) as file:
                tolerance = 2 if file.pages[0].compression == tifffile.COMPRESSION.JPEG else 0
            assert np.abs(written.astype(float) - expected).mean() <= tolerance, result.path


@needs_exiftool
@pytest.mark.parametrize(
    "name", ["canon_30d.cr2", "nikon_d2h.nef", "panasonic_lx7.rw2", "canon_g2_0304.crw", "tungsten_box.jpg"]
)
def test_exif_and_maker_notes_are_carried(results, name):
    wanted = (
        "-Make",
        "-Model",
        "-DateTimeOriginal",
        "-LensID",
        "-FirmwareVersion",
        "-FocusMode",
        "-MacroMode",
    )
    before, after = (
        {key.partition(":")[2]: value for key, value in tags_of(path, *wanted).items() if ":" in key}
        for path in (results[name].path, results[name].output)
    )
    assert len(after) >= 4
    assert after.items() <= before.items()


@pytest.mark.parametrize(
    "name", ["canon_30d.cr2", "nikon_d2h.nef", "panasonic_lx7.rw2", "colorchart.dng", "remosaiced_xtrans.dng"]
)
def test_as_shot_colours_match_libraws(name):
    assert angle_to_libraw(name, {"method": "as-shot"}, use_camera_wb=True) < 1.5


def test_four_colours_in_daylight_match_libraws():
    assert angle_to_libraw("canon_g1_cmyg.crw", {"temperature": 6504, "tint": 9.7}, use_camera_wb=False) < 0.5


def angle_to_libraw(name, light, use_camera_wb):
    ours = decoded(truewhite.correct(RAW / name, exposure=-0.7, **light)[::4, ::4])
    with rawpy.imread(str(RAW / name)) as raw:
        theirs = raw.postprocess(
            use_camera_wb=use_camera_wb, no_auto_bright=True, gamma=(1, 1), output_bps=16
        )
    return angular_error(*(np.median(picture, axis=(0, 1)) for picture in (ours, theirs[::4, ::4])))


@pytest.mark.parametrize("name", ["canon_g2_0304.crw", "nikon_d2h.nef"])
def test_a_charts_grey_patch_gives_the_measured_light(name):
    rows = list(csv.DictReader((SHARED / f"devices/camera_cc24_{name[:-4]}.csv").read_text().splitlines()))
    patch = rows[20]
    height, width = truewhite.correct(RAW / name).shape[:2]
    x, y = round(float(patch["x_frac"]) * width), round(float(patch["y_frac"]) * height)
    found = truewhite.estimate(RAW / name, grey=(x - 20, y - 20, 40, 40))
    assert angular_error(found.illuminant, [float(patch[color]) for color in "RGB"]) < 0.5
    result = decoded(truewhite.correct(RAW / name, grey=(x - 20, y - 20, 40, 40)))
    assert angular_error(result[y - 20 : y + 20, x - 20 : x + 20].mean(axis=(0, 1)), (1, 1, 1)) < 0.3


def test_lamps_that_clip_under_the_white_level_are_white(results):
    with rawpy.imread(str(RAW / "canon_d30_xmas.crw")) as raw:
        cells = raw.raw_image_visible[6:1446, 8:2168].reshape(180, 8, 270, 8)
        blown = cells.min(axis=(1, 3)) > 3700
    assert blown.sum() > 100
    assert imagecodecs.imread(results["canon_d30_xmas.crw"].output)[4::8, 4::8][blown].min() > 65000


@pytest.mark.parametrize("name", ["canon_d30_xmas.crw", "kodak_dc120_08.kdc", "kodak_dc50_0008.kdc"])
def test_nonsense_as_shot_values_are_not_used(name):
    assert truewhite.estimate(RAW / name, method="as-shot").method == "auto"


@pytest.mark.parametrize("share", [0.02, 0.5, 0.99])
def test_every_truncated_raw_is_called_truncated(tmp_path, share):
    paths = [path for path in RAW.iterdir() if path.suffix != ".md"]
    for path in paths:
        data = path.read_bytes()
        (tmp_path / path.name).write_bytes(data[: int(share * len(data))])
    causes = {result.path.name: str(result.message)[:9] for result in truewhite.estimate_files(tmp_path)}
    assert causes == dict.fromkeys((path.name for path in paths), "truncated")


@pytest.mark.parametrize("name", ["canon_30d.cr2", "nikon_d2h.nef"])
def test_a_raw_file_named_tif(tmp_path, name):
    (tmp_path / "a.TIF").symlink_to(RAW / name)
    assert truewhite.estimate(tmp_path / "a.TIF") == truewhite.estimate(RAW / name)


def test_the_cameras_own_frame_upright(results):
    sizes = {
        "canon_30d.cr2": (2336, 3504),
        "blackmagic_pocket.dng": (1080, 1920),
        "sony_a7c_lossy.dng": (6000, 4000),
    }
    assert {name: tifffile.imread(results[name].output).shape[:2] for name in sizes} == sizes


@needs_exiftool
def test_a_long_exposure_in_a_crw_file(results):
    assert tags_of(results["canon_g1_cmyg.crw"].output)["ExifIFD:ExposureTime"] == pytest.approx(8, rel=0.05)


@needs_exiftool
def test_keywords_in_an_rw2_file(tmp_path):
    exiftool("-o", tmp_path / "a.rw2", "-XMP:Subject=trees", "-IPTC:City=Oslo", RAW / "panasonic_lx7.rw2")
    tags = tags_of(truewhite.correct(tmp_path / "a.rw2", tmp_path / "out")[0].output)
    assert (tags["XMP-dc:Subject"], tags["IPTC:City"]) == ("trees", "Oslo")


@needs_exiftool
@pytest.mark.parametrize(
    ("name", "group"), [("sony_a7c_lossy.dng", "Sony"), ("panasonic_lx7.rw2", "Panasonic")]
)
def test_a_whole_maker_note_is_carried(results, name, group):
    wanted = (f"-{group}:all", "--Preview*")
    before, after = (tags_of(path, *wanted) for path in (results[name].path, results[name].output))
    assert len(before) > 50
    assert after | {"SourceFile": ""} == before | {"SourceFile": ""}


@needs_exiftool
def test_real_jpegs_with_a_voice_memo_sloppy_exif_and_a_break(tmp_path):
    paths = [SHARED / f"faults/pictures/{name}.jpg" for name in ("cut", "trust_powercam", "voice_memo")]
    cut, sloppy, memo = (truewhite.correct(path, tmp_path, **WARM)[0] for path in paths)
    assert "breaks off" in cut.message
    assert tags_of(sloppy.output)["IFD0:Model"] == tags_of(sloppy.path)["IFD0:Model"]
    before, after = (exiftool("-b", "-AudioStream", path) for path in (memo.path, memo.output))
    assert (len(after), after) == (154_046, before)
