"""What a copy's record says bore on it, and what a rerun makes of that."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import truewhite
from tests.helpers import exiftool, needs_exiftool, still_life, warm
from tests.shoots import shoot
from truewhite.batch import provenance
from truewhite.batch.batch import Batch
from truewhite.batch.copies import write_copy
from truewhite.color.spaces import SRGB
from truewhite.estimation.model_files import digest_of, shipped_model
from truewhite.formats.icc import write_profile
from truewhite.formats.segments import RECORD_PREFIX
from truewhite.formats.source import open_source
from truewhite.storage.cameras import write_cameras
from truewhite.storage.record import source_digest

CAMERA, GAINS = "Truewhite Simulated", (1.05, 0.97)


@pytest.fixture(autouse=True)
def _photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shoot(tmp_path / "in/a.dng", still_life(0), 4000)
    shoot(tmp_path / "in/b.dng", still_life(1), 4000, model="Another")
    Image.fromarray(warm()).save("in/c.jpg")


def rerun(**options):
    """Planned in this process, which a test can give another shipped model."""
    plan = Batch.of(options).plan_corrections([Path("in")], Path("out"), overwrite=False)
    return [result.status for result in plan]


def ship_another(monkeypatch, kind):
    other = Path("retrained.onnx")
    other.write_bytes(shipped_model(kind).read_bytes() + b"retrained")
    monkeypatch.setattr(
        "truewhite.estimation.model_files.shipped_model",
        lambda name: other if name == kind else shipped_model(name),
    )


def test_a_calibration_bears_only_on_its_own_cameras_raw_files():
    truewhite.correct("in", "out")
    write_cameras({CAMERA: GAINS})
    assert rerun() == ["skipped", "finished", "finished"]
    assert rerun(calibration=False) == ["finished"] * 3
    assert "another calibration" in truewhite.correct("in", "out")[0].message
    truewhite.correct("in", "out", overwrite=True)
    write_cameras({CAMERA: GAINS, "Some other body": GAINS})
    assert rerun() == ["finished"] * 3


def test_a_new_shipped_model_bears_on_the_copies_that_used_it(monkeypatch):
    truewhite.correct("in", "out")
    ship_another(monkeypatch, "scene")
    assert rerun() == ["finished", "finished", "skipped"]
    ship_another(monkeypatch, "shufflenet")
    assert rerun() == ["finished"] * 3


def test_no_model_bears_on_a_light_that_was_given(monkeypatch):
    truewhite.correct("in", "out", temperature=4000)
    ship_another(monkeypatch, "sensor")
    write_cameras({CAMERA: GAINS})
    assert rerun(temperature=4000) == ["finished"] * 3


def test_ones_own_model_bears_only_on_photos_of_its_kind():
    truewhite.correct("in", "out")
    shutil.copy(shipped_model("sensor"), "mine.onnx")
    with Path("mine.onnx").open("ab") as model:
        model.write(b"\x32\x04mine")  # the model's doc string
    assert rerun(model="mine.onnx") == ["skipped", "skipped", "finished"]


def copy_as_version_1(monkeypatch, photo, name, settings):
    Path("out").mkdir(exist_ok=True)
    with monkeypatch.context() as patch, open_source(photo) as source, Path("out", name).open("wb") as out:
        fields = {
            "source": source_digest(source),
            "modified": int(photo.stat().st_mtime),
            "settings": settings,
        }
        record = RECORD_PREFIX + json.dumps({"version": 1, **fields}).encode()
        patch.setattr("truewhite.batch.copies.make_record", lambda *_, **__: record)
        write_copy(source, Batch.of({}).job(photo), out)


@pytest.fixture
def _sensor_model_of_version_1(monkeypatch):
    """As if the built-in model had not changed since, so that only the rest of a record counts."""
    monkeypatch.setitem(provenance._MODELS_OF_VERSION_1, "sensor", digest_of(shipped_model("sensor")))


@pytest.mark.usefixtures("_sensor_model_of_version_1")
def test_copies_with_version_1_of_the_record_are_judged_alike(monkeypatch):
    cameras = {CAMERA: GAINS}
    digest = {"calibration": hashlib.sha256(repr(cameras).encode()).hexdigest()[:12]}
    for photo, name, settings in (
        ("a.dng", "a.tif", digest),
        ("b.dng", "b.tif", digest),
        ("c.jpg", "c.jpg", {}),
    ):
        copy_as_version_1(monkeypatch, Path("in", photo), name, settings)
    write_cameras(cameras)
    assert rerun() == ["finished", "finished", "skipped"]  # the JPEG's model was that of histograms
    with_old_model = truewhite.correct("in", "out", model=shipped_model("rendered"))
    assert [result.status for result in with_old_model] == ["finished"] * 3
    write_cameras(cameras | {"Truewhite Another": GAINS})
    assert rerun()[:2] == ["finished", "skipped"]
    assert [result.status for result in truewhite.correct("in", "out", overwrite=True)] == ["corrected"] * 3


@needs_exiftool
@pytest.mark.parametrize("name", ["d.jpg", "d.png", "d.tif"])
@pytest.mark.parametrize(
    "edit",
    [
        "-Title=Mine",
        "-IPTC:Keywords=mine",
        "-EXIF:Artist=Me",
        "-GPS:all=",
        "-XResolution=360",
        "-ICC_Profile<=a.icc",
    ],
)
def test_a_version_1_copy_with_other_metadata_is_never_replaced(monkeypatch, name, edit):
    Image.fromarray(warm()).save(name)
    exiftool("-overwrite_original", "-GPSLatitude=5", name)
    Path("a.icc").write_bytes(write_profile(replace(SRGB, name="Mine")))
    copy_as_version_1(monkeypatch, Path(name), name, {})
    exiftool("-overwrite_original", edit, Path("out", name))
    assert "edited" in truewhite.correct(name, "out", overwrite=True)[0].message


def rate(stars, exposure=0):
    Path("in/a.xmp").write_text(f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
      xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
      xmp:Rating="{stars}" crs:Exposure2012="{exposure}"/></rdf:RDF></x:xmpmeta>""")


def test_a_sidecars_rating_bears_on_the_copy_and_its_editing_settings_do_not():
    rate(3)
    truewhite.correct("in", "out")
    rate(3, exposure=1)
    assert rerun() == ["finished"] * 3
    rate(5)
    assert rerun() == ["skipped", "finished", "finished"]


@needs_exiftool
@pytest.mark.usefixtures("_sensor_model_of_version_1")
def test_a_rating_that_a_version_1_copy_has_from_its_original_is_no_edit(monkeypatch):
    exiftool("-overwrite_original", "-XMP:Rating=1", "in/a.dng")
    copy_as_version_1(monkeypatch, Path("in/a.dng"), "a.tif", {})
    rate(5)
    assert truewhite.correct("in/a.dng", "out")[0].status == "finished"
    assert truewhite.correct("in/a.dng", "out", overwrite=True)[0].status == "corrected"
