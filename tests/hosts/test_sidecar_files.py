"""What `truewhite sidecar` does to the files that are there already."""

import base64
import json
import os
import re
import struct
import zlib

import numpy as np
import pytest
import rawpy
from colour.temperature import uv_to_CCT_Robertson1968
from lxml import etree
from PIL import Image

import truewhite
from scripts.simulate import CAMERA
from tests.helpers import SHARED, dng, exiftool, files_in, needs_exiftool, needs_shared, run, tags_of, warm
from truewhite.color import CameraMatrices
from truewhite.color.locus import temperature_and_green
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import xy_to_xyz
from truewhite.editors.darktable.steps import decoded
from truewhite.editors.rawtherapee.keyfile import KeyFile
from truewhite.editors.rawtherapee.probe import matrix_between
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.editors.xmp_packet import NAMESPACES, Packet
from truewhite.errors import TruewhiteError
from truewhite.formats.info import PhotoInfo
from truewhite.formats.raw.dng import DngTag

DT = f"{{{NAMESPACES['darktable']}}}"
OPENING = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">'


def xmp(attributes, content=""):
    spaces = " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in ("darktable", "crs"))
    return (
        f'{OPENING}<rdf:Description rdf:about="" {spaces} xmlns:other="urn:other" other:note="one&#10;two" '
        f"{attributes}><!-- kept -->{content}</rdf:Description></rdf:RDF></x:xmpmeta>"
    )


def history(*steps, end=None, masks=""):
    items = "".join(
        f'<rdf:li darktable:num="{number}" darktable:operation="{operation}" darktable:enabled="1" '
        f'darktable:modversion="3" darktable:params="{parameters}" darktable:multi_priority="0"/>'
        for number, (operation, parameters) in enumerate(steps)
    )
    return xmp(
        f'darktable:xmp_version="5" darktable:auto_presets_applied="1" darktable:history_current_hash="ab" '
        f'darktable:history_end="{len(steps) if end is None else end}"',
        f"{masks}<darktable:history><rdf:Seq>{items}</rdf:Seq></darktable:history>",
    )


def steps_in(path):
    items = etree.parse(path).iterfind(".//darktable:history//rdf:li", NAMESPACES)
    return [(int(item.get(f"{DT}num")), item.get(f"{DT}operation")) for item in items]


def sidecar(path, editor, *options):
    return run("sidecar", path, "--for", editor, *options)


@pytest.fixture
def photo(tmp_path, monkeypatch):
    monkeypatch.setenv("RT_SETTINGS", os.fspath(tmp_path / "settings"))
    return dng(tmp_path / "a.dng")


@pytest.fixture
def maker_raw(photo):
    """Adobe's programs go by the name."""
    return photo.rename(photo.with_suffix(".NEF"))


def test_darktable_keeps_undone_steps_and_a_rerun_adds_none(photo):
    masks = (
        '<darktable:masks_history><rdf:Seq><rdf:li darktable:mask_num="0"/><rdf:li darktable:mask_num="1"/>'
    )
    path = photo.with_name("a.dng.xmp")
    path.write_text(
        history(
            ("exposure", "00"), ("retouch", "01"), end=1, masks=f"{masks}</rdf:Seq></darktable:masks_history>"
        )
    )
    result = sidecar(photo, "darktable")
    assert "1 written" in result.stderr and "already imported" in result.stderr
    expected = list(enumerate(["exposure", "temperature", "channelmixerrgb", "retouch"]))
    text = path.read_text()
    assert steps_in(path) == expected and re.findall(r'mask_num="(\d)"', text) == ["0", "3"]
    assert all(
        kept in text for kept in ('history_end="3"', "one&#10;two", "<!-- kept -->", 'presets_applied="1"')
    )
    assert "hash" not in text

    assert "1 already done" in sidecar(photo, "darktable").stderr and path.read_text() == text
    for options in (["--strength", 0.5], ["--workflow", "modern"], ["--method", "as-shot"], []):
        assert "1 written" in sidecar(photo, "darktable", *options).stderr and steps_in(path) == expected
    assert path.read_text() == text


@needs_exiftool
def test_darktable_history_that_another_program_has_laid_out(photo):
    sidecar(photo, "darktable")
    exiftool("-overwrite_original", "-XMP:Subject=Oslo", path := photo.with_name("a.dng.xmp"))
    assert "parseType" in path.read_text()
    assert "1 written" in sidecar(photo, "darktable", "--strength", 0.5, "--overwrite").stderr
    tags = tags_of(path, "-struct")
    assert tags["XMP-dc:Subject"] == ["Oslo"] and len(tags["XMP-darktable:History"]) == 2


@needs_exiftool
def test_a_new_darktable_sidecar_starts_with_what_the_photo_and_lightroom_say(tmp_path):
    Image.fromarray(warm()).save(photo := tmp_path / "a.jpg")
    exiftool(
        "-overwrite_original",
        "-EXIF:Artist=Truewhite",
        "-EXIF:ImageDescription=DIGITAL CAMERA",
        "-IPTC:Caption-Abstract=two\nlines",
        "-IPTC:Keywords=a",
        "-IPTC:Keywords=Troms\N{LATIN SMALL LETTER O WITH STROKE}",
        "-XMP:Rating=2",
        "-XMP:Title=Harbour",
        photo,
    )
    exiftool("-XMP:Rating=5", "-XMP-crs:Tint=3", tmp_path / "a.xmp")
    sidecar(photo, "darktable")
    tags = {key.split(":")[-1]: value for key, value in tags_of(tmp_path / "a.jpg.xmp").items()}
    assert [tags.get(key) for key in ("Description", "Creator", "Subject", "Rating", "Title", "Tint")] == [
        "two\nlines",
        "Truewhite",
        ["a", "Troms\N{LATIN SMALL LETTER O WITH STROKE}"],
        5,
        "Harbour",
        None,
    ]


BY_HAND = {
    "darktable": ("a.NEF.xmp", history(("temperature", struct.pack("<4f", 1.2, 1, 3.1, 1).hex()))),
    "rawtherapee": ("a.NEF.pp3", "[White Balance]\r\nSetting=Tungsten\r\n\r\n[Crop]\r\nX=5"),
    "adobe": ("a.xmp", xmp('crs:Exposure2012="+0.5"', "<crs:WhiteBalance>Cloudy</crs:WhiteBalance>")),
}


@pytest.mark.parametrize("editor", BY_HAND)
def test_a_white_balance_set_by_hand_needs_overwrite(maker_raw, editor):
    (path := maker_raw.with_name(BY_HAND[editor][0])).write_bytes(content := BY_HAND[editor][1].encode())
    result = sidecar(maker_raw, editor)
    assert result.returncode == 0 and "set by hand" in result.stderr and path.read_bytes() == content
    assert "1 written" in sidecar(maker_raw, editor, "--overwrite").stderr
    assert (b"[Crop]\r\nX=5\r\n" if editor == "rawtherapee" else b"one&#10;two") in path.read_bytes()
    assert "1 already done" in sidecar(maker_raw, editor).stderr
    assert "1 written" in sidecar(maker_raw, editor, "--temperature", 3000).stderr

    # The user's own change to our value is by hand again.
    changed = re.sub(rb'(Temperature="?)\d+', rb"\g<1>4400", path.read_bytes())
    path.write_bytes(re.sub(rb'(?<=params=")\w{8}(?=\w{24}")', b"00004040", changed))
    assert "set by hand" in sidecar(maker_raw, editor).stderr


@pytest.mark.parametrize("editor", BY_HAND)
@pytest.mark.parametrize(
    "content", [b"\xff\0junk", b"<a/>", f'<!DOCTYPE a [<!ENTITY e "x">]>{xmp("")}'.encode()]
)
def test_a_sidecar_that_cannot_be_parsed_is_left_alone_and_the_batch_goes_on(maker_raw, editor, content):
    (path := maker_raw.with_name(BY_HAND[editor][0])).write_bytes(content)
    maker_raw.with_stem("b").write_bytes(maker_raw.read_bytes())
    result = sidecar(maker_raw.parent, editor, "--overwrite")
    assert (
        result.returncode == 1 and f"{path} is left alone" in result.stderr and "1 written" in result.stderr
    )
    assert path.read_bytes() == content


def test_a_link_stays_a_link_and_permissions_count(photo):
    (real := photo.with_name("real")).write_text("[Crop]\nX=5\n")
    real.chmod(0o440)
    (link := photo.with_name("a.dng.pp3")).symlink_to(real)
    assert "read-only" in sidecar(photo, "rawtherapee").stderr
    real.chmod(0o640)
    row = json.loads(sidecar(photo, "rawtherapee", "--json", "--series", "lock").stdout)
    assert row["output"] == str(link) and row["group"] == 1
    assert link.is_symlink() and "Custom" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


def test_rawtherapee_starts_from_the_users_own_default(photo):
    (profiles := photo.with_name("settings") / "profiles").mkdir(parents=True)
    profiles.with_name("options").write_text("[Profiles]\nRawDefault=${U}/Mine\n")
    (profiles / "Mine.pp3").write_text("[White Balance]\nSetting=Daylight\n[Exposure]\nContrast=20\n")
    sidecar(photo, "rawtherapee")
    profile = KeyFile(photo.with_name("a.dng.pp3").read_bytes())
    assert (profile.get("Exposure", "Contrast"), profile.get("White Balance", "Setting")) == ("20", "Custom")


def test_what_rawtherapee_cannot_be_asked_is_noted(photo, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(photo.parent))
    Image.fromarray(warm()).save(jpeg := photo.with_suffix(".jpg"))
    assert "note" not in sidecar(jpeg, "rawtherapee").stderr
    assert sidecar(photo, "rawtherapee").stderr.count("found no rawtherapee-cli") == 1
    (program := photo.with_name("rawtherapee-cli")).write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o755)
    result = sidecar(photo, "rawtherapee", "--strength", 0.5)
    assert "1 written" in result.stderr and "rawtherapee-cli could not render it" in result.stderr


def test_four_colours_fix_a_matrix():
    rng = np.random.default_rng(0)
    for _ in range(50):
        matrix, colors = np.eye(3) + rng.uniform(-0.3, 0.3, (3, 3)), rng.uniform(0.1, 2, (4, 3))
        found = matrix_between(colors, colors @ matrix.T * rng.uniform(0.5, 2, (4, 1)))
        assert found / found[1, 1] == pytest.approx(matrix / matrix[1, 1], abs=1e-6)


def by_the_dng_specification(neutral, warm_matrix, daylight_matrix):
    """From a camera neutral to xy by iteration, with Robertson's method for the temperature."""
    xy = (0.3457, 0.3585)
    for _ in range(30):
        kelvin, duv = uv_to_CCT_Robertson1968(np.array([4 * xy[0], 6 * xy[1]]) / (12 * xy[1] - 2 * xy[0] + 3))
        share = np.clip((1 / kelvin - 1 / 6504) / (1 / 2856 - 1 / 6504), 0, 1)
        xyz = np.linalg.solve(share * warm_matrix + (1 - share) * daylight_matrix, neutral)
        xy = xyz[:2] / xyz.sum()
    return kelvin, 3000 * duv


@pytest.mark.parametrize("light", [(2400, -20), (2856, 0), (4100, 45), (5500, 10), (12000, -30)])
def test_adobes_sliders_follow_the_dng_specification(tmp_path, light):
    warm_matrix = CAMERA * [[1.12], [1], [0.9]] + 0.02
    tags = {DngTag.COLOR_MATRIX + 1: ("2i", warm_matrix), DngTag.ILLUMINANT + 1: ("H", 17)}
    photo = dng(tmp_path / "a.nef", tags=tags)
    row = json.loads(
        sidecar(
            photo, "adobe", "--json", "--temperature", light[0], "--tint", light[1], "--ambience", 0.1
        ).stdout
    )
    kelvin, tint = by_the_dng_specification(row["applied"], warm_matrix, CAMERA)
    fields = Packet((tmp_path / "a.xmp").read_bytes()).fields
    assert 1e6 / int(fields.get("crs:Temperature")) == pytest.approx(1e6 / kelvin, abs=0.3)
    assert int(fields.get("crs:Tint")) == pytest.approx(tint, abs=1.1)


@pytest.mark.parametrize(
    ("light", "sliders"),
    [((0.19, 1, 0.48), {"Tint": "+150"}), ((0.09, 1, 3.3), {"Temperature": "50000", "Tint": "-150"})],
)
def test_a_light_beyond_adobes_sliders_gets_their_limits_and_a_note(tmp_path, light, sliders):
    photo = dng(tmp_path / "a.nef", tags={DngTag.AS_SHOT_NEUTRAL: ("2I", light)})
    assert "beyond Adobe's sliders" in sidecar(photo, "adobe", "--method", "as-shot").stderr
    fields = Packet((tmp_path / "a.xmp").read_bytes()).fields
    assert {name: fields.get(f"crs:{name}") for name in sliders} == sliders
    assert 2000 <= int(fields.get("crs:Temperature")) <= 50_000


@needs_shared
def test_deep_water_gets_the_nearest_of_rawtherapees_three_sliders(photo):
    """With these values, RawTherapee leaves the least colour in that grey."""
    photo.write_bytes((SHARED / "faults/raw/water_custom_balance.dng").read_bytes())
    assert "beyond RawTherapee's sliders" in sidecar(photo, "rawtherapee", "--grey", "232,275,14,14").stderr
    profile = KeyFile(photo.with_name("a.dng.pp3").read_bytes())
    values = [float(profile.get("White Balance", key)) for key in ("Temperature", "Green", "Equal")]
    assert values == pytest.approx([60_000, 0.29, 1.5], abs=0.01)


def test_adobe_gets_a_copy_of_a_dng_and_nothing_for_a_jpeg(photo):
    Image.fromarray(warm()).save(photo.with_suffix(".jpg"))
    folder, original = photo.parent, photo.read_bytes()
    assert "-o DIR" in sidecar(folder, "adobe").stderr and files_in(folder) == ["a.dng", "a.jpg"]
    assert "is left alone" in sidecar(photo, "adobe", "-o", folder, "--overwrite").stderr
    for expected, options in (
        ("1 written", []),
        ("1 already done", []),
        ("1 written", ["--temperature", 3000]),
    ):
        assert f"{expected}, 1 skipped" in sidecar(folder, "adobe", "-o", folder / "out", *options).stderr
    copy = folder / "out/a.dng"
    assert photo.read_bytes() == original and copy.read_bytes().count(b"crs:Temperature") == 1
    assert b'crs:Temperature="3000"' in copy.read_bytes()
    assert np.array_equal(truewhite.correct(copy), truewhite.correct(photo))


@needs_shared
@needs_exiftool
@pytest.mark.parametrize("name", ["canon_eos_6d.dng", "colorchart.dng", "blackmagic_pocket.dng"])
def test_the_copy_of_a_real_dng_loses_nothing(tmp_path, name):
    original = SHARED / "raw" / name
    assert sidecar(original, "adobe", "-o", tmp_path, "--overwrite").returncode == 0
    before, after = (tags_of(path, "--System:all", "--Composite:all") for path in (original, tmp_path / name))
    changed = {key for key in before if before[key] != after.get(key)} - {"SourceFile"}
    assert all(key.startswith("XMP-crs:") for key in changed) and after["XMP-crs:WhiteBalance"] == "Custom"
    with rawpy.imread(str(original)) as one, rawpy.imread(str(tmp_path / name)) as other:
        assert np.array_equal(one.raw_image, other.raw_image)


def test_two_raw_files_of_one_name_do_not_share_adobes_sidecar(maker_raw):
    maker_raw.with_suffix(".cr2").write_bytes(maker_raw.read_bytes())
    assert (
        "2 failed" in sidecar(maker_raw.parent, "adobe").stderr and not maker_raw.with_suffix(".xmp").exists()
    )


def test_a_style_replaces_no_file_unasked(photo):
    style = photo.with_name("hall.dtstyle")
    assert run("style", photo, "-o", photo, "--overwrite").returncode == 2
    assert [run("style", photo, "-o", style, *more).returncode for more in ([], [], ["--overwrite"])] == [
        0,
        1,
        0,
    ]
    assert etree.parse(style).findtext("info/name") == "hall"


def test_darktables_chromaticity_of_a_known_light():
    matrix = (np.array([[7034, -804, -1014], [-4420, 12564, 2058], [-851, 1994, 5758]]) / 1e4).tolist()
    balance = EditorWhiteBalance(
        matrix @ xy_to_xyz((0.43, 0.42)), PhotoInfo.of(CameraMatrices((np.array(matrix),)))
    )
    assert balance.xy_under_d50(untuned=True) == pytest.approx((0.45545, 0.42873), abs=1e-4)


@pytest.mark.parametrize(
    ("kelvin", "xy"), [(2300, (0.4985, 0.4092)), (3500, (0.4064, 0.3834)), (8000, (0.2930, 0.3062))]
)
def test_rawtherapees_own_lights_have_no_green(kelvin, xy):
    assert temperature_and_green(SRGB.from_xyz() @ xy_to_xyz(xy)) == pytest.approx(
        (kelvin, 1, True), rel=3e-3
    )


def test_parsers_round_trip_or_refuse_in_our_words():
    rng = np.random.default_rng(0)
    for _ in range(300):
        data = rng.bytes(rng.integers(200))
        assert decoded(data.hex()) == decoded(f"gz03{base64.b64encode(zlib.compress(data)).decode()}") == data
        text = "".join(
            rng.choice(["[a]\n", "[b]\n", "k=1\n", "j = [x]\n", "# c\n", "\n", "=", "["], 6)
        ).encode()
        try:
            profile = KeyFile(text)
        except TruewhiteError:
            continue
        assert bytes(profile).rstrip() == text.rstrip()
        profile.set("a", "k", 7)
        again = KeyFile(bytes(profile))
        assert again.get("a", "k") == "7" and again.get("b", "k") == KeyFile(text).get("b", "k")
