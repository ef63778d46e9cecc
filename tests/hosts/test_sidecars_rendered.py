"""Sidecars and styles in real darktable and RawTherapee."""

import shutil
import sqlite3

import pytest
import tifffile

from scripts.simulate import CAMERA
from tests.editors import NEW, OLD, run_in
from tests.helpers import SHARED, needs_shared, run
from tests.hosts.real_raws import EDITORS, errors_in
from tests.hosts.rendering import (
    GREY,
    LIGHTS,
    WORKFLOWS,
    by_darktable,
    by_rawtherapee,
    card_in,
    chroma,
    raw_photo,
    rendered_photo,
)
from truewhite.files.raw.dng import DngTag

TUNED = {
    DngTag.ANALOG_BALANCE: ("2I", [1.1, 1, 0.92]),
    DngTag.COLOR_MATRIX: ("2i", CAMERA / [[1.1], [1], [0.92]]),
}


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for light in LIGHTS:
        raw_photo(folder / f"{light}.dng", light)
    raw_photo(folder / "tuned.dng", tags=TUNED)
    rendered_photo(folder / "camera.jpg")
    rendered_photo(folder / "scan.png", "shade")
    return folder


def sidecars(folder, editor, *options):
    assert run("sidecar", folder, "--for", editor, "--grey", GREY, *options).returncode == 0


def assert_grey(outputs, count=6):
    chromas = {name: round(chroma(path), 2) for name, path in outputs.items()}
    assert len(chromas) == count and max(chromas.values()) <= 1.5, chromas


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_grey_is_grey_in_darktable_whatever_its_workflow(photos, workflow):
    raw_photo(bare := photos.with_name("bare.dng"), "shade")
    without = card_in(by_darktable(photos.parent, workflow, source=bare)["bare.dng"])
    sidecars(photos, "darktable")
    outputs = by_darktable(photos.parent, workflow)
    assert_grey(outputs)
    assert without[2] < -8
    assert card_in(outputs["shade.dng"])[0] == pytest.approx(without[0], abs=3)  # its default tones are there


def test_the_modern_sidecar_uses_color_calibration(photos):
    sidecars(photos, "darktable", "--workflow", "modern")
    assert 'darktable:params=""' in (photos / "shade.dng.xmp").read_text()
    assert_grey(by_darktable(photos.parent, "5.0 modern"))


@pytest.mark.parametrize("release", [OLD, NEW])
def test_grey_is_grey_in_rawtherapee_and_its_default_profile_stays(photos, release):
    run_in(release, photos.parent, "truewhite", "sidecar", "in", "--for", "rawtherapee", "--grey", GREY)
    assert "[HLRecovery]" in (photos / "shade.dng.pp3").read_text()
    assert "[HLRecovery]" not in (photos / "camera.jpg.pp3").read_text()
    assert_grey(by_rawtherapee(photos.parent, release))


@pytest.mark.parametrize("workflow", ["4.2 legacy", "5.0 modern"])
def test_a_style_serves_darktable_cli(tmp_path, workflow):
    (tmp_path / "in").mkdir()
    name = "Tom & Jerry's <hall>"
    style = tmp_path / f"{name}.dtstyle"
    assert run("style", raw_photo(tmp_path / "in/a.dng"), "--grey", GREY, "-o", style).returncode == 0
    script = f"require('darktable').styles.import([[{style}]])"
    by_darktable(tmp_path, workflow)
    run_in(
        WORKFLOWS[workflow][0],
        tmp_path,
        "xvfb-run",
        "-a",
        "darktable",
        "--conf",
        "ui/show_welcome_screen=false",
        "--luacmd",
        f"{script}; os.exit()",
    )
    with sqlite3.connect(tmp_path / ".config/darktable/data.db") as data:
        assert (name,) in data.execute("SELECT name FROM styles").fetchall()
    assert_grey(by_darktable(tmp_path, workflow, "--style", name), count=1)


@needs_shared
@pytest.mark.parametrize("editor", EDITORS)
def test_real_raw_files_land_on_our_light_where_the_matrices_agree(tmp_path, editor):
    errors = errors_in(editor, tmp_path, ["canon_30d.cr2", "canon_eos_6d.dng", "panasonic_lx7.rw2"])
    assert len(errors) == 3 and max(errors.values()) < 0.5, errors


@needs_shared
def test_a_sensor_of_four_colours_renders_alike_in_both_darktables(tmp_path):
    (tmp_path / "in").mkdir()
    photo = shutil.copyfile(SHARED / "raw/canon_g1_cmyg.crw", tmp_path / "in/a.crw")
    for options in (["--method", "as-shot"], []):
        run("sidecar", photo, "--for", "darktable", *options)
    old = tifffile.imread(by_darktable(tmp_path, "4.2 legacy")["a.crw"]).mean(axis=(0, 1))
    shutil.rmtree(tmp_path / ".config")  # they cannot share a library
    new = tifffile.imread(by_darktable(tmp_path, "5.0 legacy")["a.crw"]).mean(axis=(0, 1))
    assert new / new[1] == pytest.approx(old / old[1], abs=0.06) and new[1] > 0.5 * old[1]
