"""Exposure, flash and white balance mode, as the camera recorded them."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

import truewhite
from tests.core.formats.test_dng import adobe_data, makn
from tests.formats import damaged
from tests.helpers import SHARED, dng, exiftool, needs_exiftool, needs_shared
from truewhite.formats.metadata.camera import read_capture
from truewhite.labelled.sets import read_set

SUNNY = {Base.ExposureTime: 1 / 512, Base.FNumber: 8.0, Base.ISOSpeedRatings: 100}  # EV 15
FIRST_NOTE_AT = 64  # in the file that a DNG was converted from


def directory(tag, value, start, type_=3):
    """A directory with this tag and a spare one. `start` is the offset that its first byte counts as."""
    count = len(value) // {2: 1, 3: 2, 13: 4}[type_]
    field, after = (value.ljust(4, b"\0"), b"") if len(value) <= 4 else (struct.pack("<I", start + 30), value)
    spare = struct.pack("<HHII", 0xFFF0, 3, 1, 0)  # ExifTool passes over a Sony note with just one
    return struct.pack("<HHHI", 2, tag, type_, count) + field + spare + bytes(4) + after


def short(*numbers):
    return struct.pack(f"<{len(numbers)}H", *numbers)


def nikon(name, start):
    return b"Nikon\0\2\x10\0\0II*\0\x08\0\0\0" + directory(5, name.ljust(12).encode() + b"\0", 8, 2)


def olympus(code, start):
    pointer = directory(0x2020, struct.pack("<I", 42), 12, 13)
    return b"OLYMPUS\0II\3\0" + pointer + directory(0x500, short(code), 42)


NOTES = {  # each maker's note with a white balance code, to lie at an offset in its file
    "Canon": lambda code, start: directory(4, short(16, *[0] * 6, code), start),
    "FUJIFILM": lambda code, start: b"FUJIFILM\x0c\0\0\0" + directory(0x1002, short(code), 12),
    "NIKON": nikon,
    "OLYMPUS": olympus,
    "Panasonic": lambda code, start: b"Panasonic\0\0\0" + directory(3, short(code), start + 12),
    "PENTAX": lambda code, start: b"AOC\0II" + directory(0x19, short(code), start + 6),
    "SONY": lambda code, start: directory(0x115, short(code), start),
    "SONY DSC": lambda code, start: b"SONY DSC \0\0\0" + directory(0xB054, short(code), start + 12),
}
CODES = [  # with ExifTool's name for each
    ("Canon", 23, "Auto (ambience priority)", "auto"),
    ("Canon", 6, "Custom", "measured"),
    ("Canon", 9, "Manual Temperature (Kelvin)", "preset"),
    ("Canon", 10, "PC Set1", "preset"),
    ("FUJIFILM", 1, "Auto (white priority)", "auto"),
    ("FUJIFILM", 0xF02, "Custom3", "measured"),
    ("FUJIFILM", 0xFF0, "Kelvin", "preset"),
    ("NIKON", "AUTO1", "Auto1", "auto"),
    ("NIKON", "NATURAL AUTO", "Natural Auto", "auto"),
    ("NIKON", "PRESET0", "Preset0", "measured"),
    ("NIKON", "5000K", "5000K", "preset"),
    ("OLYMPUS", 1, "Auto (Keep Warm Color Off)", "auto"),
    ("OLYMPUS", 257, "One Touch WB 2", "measured"),
    ("OLYMPUS", 512, "Custom WB 1", "preset"),
    ("Panasonic", 1, "Auto", "auto"),
    ("Panasonic", 11, "Manual 2", "measured"),
    ("Panasonic", 13, "Kelvin", "preset"),
    ("PENTAX", 14, "Multi Auto", "auto"),
    ("PENTAX", 5, "Manual", "measured"),
    ("PENTAX", 17, "Kelvin", "preset"),
    ("SONY", 0, "Auto", "auto"),
    ("SONY", 0x70, "Custom", "measured"),
    ("SONY", 1, "Color Temperature/Color Filter", "preset"),
    ("SONY DSC", 4, "Custom", "measured"),
    ("SONY DSC", 5, "Daylight", "preset"),
]


def jpeg(tags, make=None, code=None):
    def saved(note):
        exif = Image.Exif()
        exif.endian = "<"
        exif[Base.Make], exif[Base.Model] = make or "Maker", "Model"
        exif[IFD.Exif] = tags | ({Base.MakerNote: note} if note else {})
        Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG", exif=exif)
        return file.getvalue()

    if make is None:
        return saved(None)
    draft = saved(note := NOTES[make](code, 0))
    return saved(NOTES[make](code, draft.index(note) - draft.index(b"II*\0")))


def converted(path, make, code, tags=None):
    """A DNG with the maker note where Adobe's converter keeps it."""
    private = adobe_data(makn(b"II", FIRST_NOTE_AT, NOTES[make](code, FIRST_NOTE_AT)))
    return dng(path, tags={271: ("s", make), 50740: ("B", private)} | (tags or {}))


def settings(info):
    return info.exposure_value, info.flash_fired, info.balance_mode


@pytest.mark.parametrize(("make", "code", "name", "mode"), CODES)
def test_each_makers_balance_mode(tmp_path, make, code, name, mode):
    assert read_capture(jpeg({}, make, code)).balance_mode == mode
    if mode == "measured":
        assert read_capture(converted(tmp_path / "a.dng", make, code).read_bytes()).balance_mode == mode


@needs_exiftool
def test_exiftool_reads_the_made_up_notes_as_they_are_meant(tmp_path):
    paths = [tmp_path / f"{number}.jpg" for number in range(len(CODES))]
    for path, (make, code, *_) in zip(paths, CODES, strict=True):
        path.write_bytes(jpeg({}, make, code))
    read = json.loads(exiftool("-j", "-WhiteBalance", "-WhiteBalance2", *paths))
    assert [tags.get("WhiteBalance", tags.get("WhiteBalance2")) for tags in read] == [row[2] for row in CODES]


def test_a_pentax_dng_has_its_note_in_private_data(tmp_path):
    private = b"PENTAX \0II" + directory(0x19, short(5), 10)
    path = dng(tmp_path / "a.dng", tags={271: ("s", "PENTAX"), 50740: ("B", private)})
    assert truewhite.read(path).info.balance_mode == "measured"


@pytest.mark.parametrize(
    ("standard", "make", "code", "mode"),
    [
        (0, None, None, "auto"),
        (1, None, None, "preset"),
        (7, None, None, None),
        (1, "Canon", 6, "measured"),
        (0, "Canon", 6, None),
        (1, "Canon", 0, "preset"),  # as in a PowerShot's underwater mode
        (0, "Canon", 99, "auto"),
    ],
)
def test_the_standard_tag_alone_and_beside_the_makers(standard, make, code, mode):
    assert read_capture(jpeg({Base.WhiteBalance: standard}, make, code)).balance_mode == mode


@pytest.mark.parametrize(
    ("changes", "value"),
    [
        ({}, 15),
        ({Base.ISOSpeedRatings: 800}, 12),
        ({Base.ExposureTime: 4.0}, 4),
        ({Base.ExposureTime: None, Base.ShutterSpeedValue: 7.0}, 13),
        ({Base.ISOSpeedRatings: 65535, Base.SensitivityType: 2, Base.RecommendedExposureIndex: 102400}, 5),
        *(({tag: wrong}, None) for tag in SUNNY for wrong in (None, 0)),
        ({Base.FNumber: 1.0}, None),
        ({Base.ExposureTime: 1e-8}, None),
    ],
)
def test_the_exposure_value(changes, value):
    tags = {tag: given for tag, given in (SUNNY | changes).items() if given is not None}
    assert read_capture(jpeg(tags)).exposure_value == pytest.approx(value)


@pytest.mark.parametrize(("flash", "fired"), [(0, False), (0x18, False), (0x59, True), (0xFFFF, None)])
def test_the_flash(flash, fired):
    assert read_capture(jpeg({Base.Flash: flash})).flash_fired is fired


def test_damage_beside_the_settings_gives_none_or_sound_values():
    data, rng = jpeg(SUNNY | {Base.Flash: 1}, "Canon", 6), np.random.default_rng(0)
    found = [read_capture(damaged(data, rng)).exposure_value for _ in range(300)]
    assert None in found and all(value is None or -15 <= value <= 25 for value in found)


def test_every_way_to_a_raw_file_gives_its_settings(tmp_path):
    tags = {33434: ("2I", (1 / 512,)), 33437: ("2I", (8,)), 34855: ("H", 100), 37385: ("H", 1)}
    path = converted(tmp_path / "a.dng", "Canon", 6, tags)
    (tmp_path / "lights.csv").write_text("name,r,g,b\na.dng,0.5,1,0.6\n")
    [estimated], [labelled] = truewhite.estimate_files(path), read_set(tmp_path)
    stored = truewhite.Correction.from_json(truewhite.find_correction(path).to_json())
    for info in (truewhite.read(path).info, estimated.correction.info, labelled.sample.info, stored.info):
        assert settings(info) == (pytest.approx(15, abs=0.01), True, "measured")


@pytest.mark.parametrize(
    "wrong",
    [
        *({"exposure_value": value} for value in ("15", True, 1e300, [15])),
        *({"flash_fired": value} for value in ("False", 1)),
        *({"balance_mode": value} for value in ("custom", 0, {})),
    ],
    ids=str,
)
def test_damaged_settings_in_a_stored_correction_are_refused(wrong):
    stored = json.loads(truewhite.find_correction(np.full((8, 8, 3), 0.5), method="as-shot").to_json())
    stored["info"] |= wrong
    with pytest.raises(truewhite.TruewhiteError, match="damaged"):
        truewhite.Correction.from_json(json.dumps(stored))


@needs_shared
@needs_exiftool
def test_real_files_agree_with_exiftool():
    wanted = ("-LightValue#", "-Flash#", "-FlashBits#", "-WhiteBalance#", "-EXIF:WhiteBalance#")
    folders = (SHARED / name for name in ("raw", "jpeg", "faults/raw"))
    files = json.loads(exiftool("-j", "-G", "-x", "XMP:all", "--ext", "md", *wanted, *folders))
    assert sum("Composite:LightValue" in tags for tags in files) > 10
    for tags in files:
        found = read_capture((SHARED / tags["SourceFile"]).read_bytes())
        flash = tags.get("EXIF:Flash", tags.get("MakerNotes:FlashBits"))
        mode = tags.get("EXIF:WhiteBalance", tags.get("MakerNotes:WhiteBalance"))
        assert settings(found) == (
            pytest.approx(tags.get("Composite:LightValue"), abs=0.2),  # a CRW file has two of each number
            None if flash is None else flash % 2 == 1,
            {0: "auto", 1: "preset", None: None}[mode],
        ), tags
