import os
import subprocess
import sys

import pytest
from PIL import Image

import truewhite
from tests.helpers import WARM, dng, exiftool, needs_exiftool, tags_of, warm
from truewhite.formats.metadata import xmp
from truewhite.formats.metadata.xmp_sidecars import sidecar_paths

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "core": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
}


def sidecar(path, attributes="", *elements):
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    description = f'<rdf:Description rdf:about="" {attributes}>{"".join(elements)}</rdf:Description>'
    path.write_text(
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}>{description}</rdf:RDF></x:xmpmeta>',
        "utf-8",
    )


def array(name, *items, kind="Bag"):
    language = ' xml:lang="x-default"' * (kind == "Alt")
    listed = "".join(f"<rdf:li{language}>{item}</rdf:li>" for item in items)
    return f"<{name}><rdf:{kind}>{listed}</rdf:{kind}></{name}>"


def photo(path):
    if path.suffix == ".dng":
        return dng(path)
    Image.fromarray(warm()).save(path)
    return path


def copy_of(path, **options):
    (result,) = truewhite.correct(path, path.parent / "out", overwrite=True, **WARM, **options)
    assert result.status == "corrected", result.message
    return result


def test_sidecars_are_found_in_any_letter_case_and_the_last_saved_comes_last(tmp_path):
    photo, adobe, darktable = (tmp_path / name for name in ("a.NEF", "a.Xmp", "a.nef.XMP"))
    for path in (photo, tmp_path / "a_01.NEF.xmp", tmp_path / "a.jpg.xmp"):
        path.touch()
    assert sidecar_paths(photo) == []
    for order in ([adobe, darktable], [darktable, adobe]):
        for second, path in enumerate(order):
            path.touch()
            os.utime(path, (second, second))
        assert all(found.samefile(path) for found, path in zip(sidecar_paths(photo), order, strict=True))


def test_a_raw_files_sidecar_is_not_that_of_its_export(tmp_path):
    for name in ("a.nef", "a.nef.xmp", "a.nef.tif"):
        (tmp_path / name).touch()
    assert sidecar_paths(tmp_path / "a.nef.tif") == []


@needs_exiftool
@pytest.mark.parametrize(
    ("name", "format_", "beside", "has_own"),
    [
        ("a.dng", "tiff", "a.xmp", True),
        ("a.dng", "jpeg", "a.dng.xmp", True),
        ("a.dng", "png", "a.XMP", False),
        *(
            (name, "tiff", f"{name}.xmp", own)
            for name in ("a.jpg", "a.png", "a.tif")
            for own in (True, False)
        ),
    ],
)
def test_what_a_sidecar_says_of_the_photo_reaches_the_copy(tmp_path, name, format_, beside, has_own):
    path = photo(tmp_path / name)
    if has_own:
        exiftool("-overwrite_original", "-XMP:Rating=3", "-XMP:Subject=old", "-XMP:Source=Own", path)
    sidecar(
        tmp_path / beside,
        'xmp:Rating="0" xmp:Label="Red" photoshop:City="Tromsø" exif:GPSLatitude="48,30.0N" '
        'crs:Exposure2012="2" darktable:history_end="4" tiff:Orientation="6"',
        array("dc:subject", "boats", "R&amp;D"),
        array("lr:hierarchicalSubject", "things|boats"),
        array("dc:title", "Café", kind="Alt"),
        array("dc:creator", "Zoë", kind="Seq"),
        '<core:CreatorContactInfo core:CiAdrCity="Oslo"/>',
    )
    tags = tags_of(copy_of(path, format=format_).output)
    expected = {
        "XMP-xmp:Rating": 0,
        "XMP-xmp:Label": "Red",
        "XMP-photoshop:City": "Tromsø",
        "XMP-exif:GPSLatitude": 48.5,
        "XMP-dc:Subject": ["boats", "R&D"],
        "XMP-lr:HierarchicalSubject": "things|boats",
        "XMP-dc:Title": "Café",
        "XMP-dc:Creator": "Zoë",
        "XMP-iptcCore:CreatorCity": "Oslo",
    }
    assert tags.items() >= expected.items()
    assert ("Own" in tags.values()) == has_own
    assert not [
        key for key in tags if key.startswith(("XMP-crs", "XMP-darktable", "XMP-tiff", "ExifTool:Warn"))
    ]


@needs_exiftool
def test_a_developed_file_keeps_no_older_field_that_contradicts_the_sidecar(tmp_path):
    path = photo(tmp_path / "a.dng")
    own = ["-IFD0:Rating=3", "-Artist=Old", "-IPTC:Keywords=old", "-IPTC:City=Oslo", "-GPSLatitude=10"]
    exiftool("-overwrite_original", *own, path)
    creator = array("dc:creator", "New", kind="Seq")
    sidecar(tmp_path / "a.xmp", 'xmp:Rating="0" exif:GPSLatitude="48,30.0N"', creator, array("dc:subject"))
    tags = tags_of(copy_of(path).output)
    names = ("IFD0:Rating", "IFD0:Artist", "IPTC:Keywords", "IPTC:City", "GPS:GPSLatitude")
    assert [tags.get(name) for name in names] == [None, "New", None, "Oslo", 48.5]


@pytest.mark.parametrize(
    ("name", "attributes", "is_own"),
    [
        ("a_01.xmp", 'photoshop:SidecarForExtension="NEF"', False),
        ("a_01.xmp", 'crs:RawFileName="a_01.NEF"', False),
        ("a_01.xmp", 'photoshop:SidecarForExtension="CR2" crs:RawFileName="before-renaming.CR2"', True),
        ("a_01.cr2.xmp", 'xmpMM:DerivedFrom="a.cr2"', False),
        ("a_01.cr2.xmp", 'xmpMM:DerivedFrom="a_01.cr2"', True),
    ],
)
def test_another_files_sidecar_is_passed_over(tmp_path, name, attributes, is_own):
    (tmp_path / "a.cr2").touch()
    sidecar(tmp_path / name, f'xmp:Rating="5" {attributes}')
    packet, notes = xmp.from_sidecars(tmp_path / "a_01.cr2")
    assert (bool(packet), notes) == (is_own, [])


def test_darktables_labels_are_named_and_its_bookkeeping_is_left_out(tmp_path):
    sidecar(
        tmp_path / "a.nef.xmp",
        "",
        array("darktable:colorlabels", "2", kind="Seq"),
        array("dc:subject", "darktable", "format", "nef", "boats"),
        array("lr:hierarchicalSubject", "darktable|format|nef", "boats"),
    )
    packet = xmp.from_sidecars(tmp_path / "a.nef")[0]
    assert (packet.count(b">Green<"), packet.count(b">boats<"), packet.count(b"format")) == (1, 2, 0)


@pytest.mark.parametrize("name", ["a.dng", "a.jpg"])
@pytest.mark.parametrize("content", [b"", b"<x:xmpmeta", b"<html/>"])
def test_a_damaged_sidecar_costs_only_a_note(tmp_path, name, content):
    (tmp_path / "a.xmp").write_bytes(content)
    sidecar(tmp_path / f"{name}.xmp", 'xmp:Label="Harbour"')
    result = copy_of(photo(tmp_path / name))
    assert "a.xmp could not be read" in result.message
    assert b"Harbour" in result.output.read_bytes()


@pytest.mark.parametrize("has_sidecar", [False, True])
def test_only_a_photo_with_a_sidecar_loads_the_xml_parser(tmp_path, has_sidecar):
    if has_sidecar:
        sidecar(tmp_path / "a.xmp", 'xmp:Rating="5"')
    code = "import sys, truewhite; truewhite.correct_to_bytes(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, photo(tmp_path / "a.jpg")], text=True)
    assert ("lxml.etree" in loaded.split()) == has_sidecar
