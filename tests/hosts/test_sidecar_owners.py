"""`truewhite sidecar` keeps out of what is another file's, another program's or the user's."""

from pathlib import Path

import numpy as np
import pytest

from tests.helpers import dng, files_in, run
from truewhite.batch.inputs import find_photos
from truewhite.batch.result import Result
from truewhite.color import CameraMatrices
from truewhite.editors import adobe, sidecars
from truewhite.editors.rawtherapee import sidecar as rawtherapee
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.editors.xmp_packet import NAMESPACES
from truewhite.errors import TruewhiteError
from truewhite.formats.info import PhotoInfo

MATRICES = CameraMatrices((np.array([[0.7, -0.08, -0.1], [-0.44, 1.26, 0.2], [-0.09, 0.2, 0.58]]),))
WARM = np.array([0.7, 1, 0.4])
SENSOR = EditorWhiteBalance(WARM, PhotoInfo.of(MATRICES, camera="NIKON D2H #12"))
PICTURE = EditorWhiteBalance(WARM, PhotoInfo.of(MATRICES, is_raw=False, gamma=2.2))


def xmp(attributes, content=""):
    spaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return f"<rdf:RDF {spaces}><rdf:Description {attributes}>{content}</rdf:Description></rdf:RDF>"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def for_adobe(photo):
    return adobe.Writer(overwrite=True).write(Result(photo, "estimated"), SENSOR)


@pytest.mark.parametrize(
    ("content", "beside", "reason"),
    [
        (xmp('photoshop:SidecarForExtension="CR2"'), [], "type CR2"),
        (xmp("", "<photoshop:SidecarForExtension>jpg</photoshop:SidecarForExtension>"), [], "type JPG"),
        (xmp('crs:RawFileName="a.cr2"'), [], "belongs to a.cr2"),
        (xmp('crs:RawFileName="C:\\Old\\b.DNG"'), [], "belongs to b.DNG"),
        (xmp('xmpMM:DerivedFrom="a.jpg"'), [], "belongs to a.jpg"),
        (xmp('xmpMM:PreservedFileName="a.mov"'), [], "belongs to a.mov"),
        (xmp('dc:format="image/x-canon-cr2"'), [], "x-canon-cr2"),
        (xmp('dc:format="image/x-panasonic-raw"'), [], "panasonic"),
        (xmp('dc:format="image/jpeg"'), [], "image/jpeg"),
        (xmp('dc:format="video/quicktime"'), [], "quicktime"),
        (xmp('dc:format="image/tiff"'), ["a.tif"], "image/tiff"),
        (xmp('tiff:Model="Canon EOS 30D"'), [], "Canon EOS 30D"),
        (xmp(""), ["a.cr2"], "a.cr2 would share"),
        (xmp(""), ["A.CR2"], "A.CR2 would share"),
        (None, ["a.CR2"], "a.CR2 would share"),
    ],
)
def test_another_files_xmp_is_left_alone(tmp_path, content, beside, reason):
    touch(tmp_path, "a.nef", *beside)
    if content:
        (tmp_path / "a.xmp").write_text(content)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(TruewhiteError, match=f"a.xmp is left alone: .*{reason}"):
        for_adobe(tmp_path / "a.nef")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "attributes", "beside"),
    [
        ("a.xmp", 'photoshop:SidecarForExtension="NEF" crs:RawFileName="DSC_1.NEF"', ["DSC_1.NEF"]),
        ("a.xmp", 'photoshop:SidecarForExtension="NEF"', ["a.cr2"]),
        ("a.xmp", 'dc:format="image/x-nikon-nef"', ["a.cr2"]),
        ("a.xmp", 'dc:format="image/tiff" tiff:Model="NIKON D2H"', []),
        ("a.xmp", "", ["a.jpg", "a.dng", "a.tif", "a.nef.xmp", "a.wav"]),
        ("a.Xmp", "", []),
        ("A.XMP", 'crs:RawFileName="A.NEF"', []),
    ],
)
def test_a_photos_own_xmp_is_written_also_after_renaming(tmp_path, name, attributes, beside):
    touch(tmp_path, "a.nef", *beside)
    (tmp_path / name).write_text(xmp(attributes))
    assert for_adobe(tmp_path / "a.nef").output == tmp_path / name
    assert 'crs:WhiteBalance="Custom"' in (tmp_path / name).read_text()


def test_a_new_xmp_says_whose_it_is(tmp_path):
    touch(tmp_path, "a.nef")
    for_adobe(tmp_path / "a.nef")
    touch(tmp_path, "a.cr2")
    with pytest.raises(TruewhiteError, match="type NEF"):
        for_adobe(tmp_path / "a.cr2")
    assert for_adobe(tmp_path / "a.nef").status == "finished"


def test_names_that_differ_only_in_case(tmp_path):
    touch(tmp_path, "a.nef", "a.NEF")
    if len(files_in(tmp_path)) == 1:
        pytest.skip("this file system ignores letter case")
    (tmp_path / "a.xmp").write_text(xmp('crs:RawFileName="a.NEF"'))
    with pytest.raises(TruewhiteError, match=r"belongs to a\.NEF"):
        for_adobe(tmp_path / "a.nef")
    assert for_adobe(tmp_path / "a.NEF").status == "written"


@pytest.mark.parametrize(
    ("attributes", "beside", "is_own"),
    [
        ('xmpMM:DerivedFrom="a.dng"', "a.dng", False),  # a duplicate
        ('photoshop:SidecarForExtension="NEF"', "a_01.dng.NEF", False),
        ('xmpMM:DerivedFrom="a.dng"', "b.dng", True),  # renamed
        ('xmpMM:DerivedFrom="b.dng"', "b.dng", True),  # copied
        ('xmpMM:DerivedFrom="a_01.dng" crs:RawFileName="a.dng"', "a.dng", True),
    ],
)
def test_darktables_sidecar_may_be_another_photos(tmp_path, attributes, beside, is_own):
    touch(tmp_path, beside)
    (path := tmp_path / "a_01.dng.xmp").write_text(content := xmp(attributes))
    result = run("sidecar", dng(tmp_path / "a_01.dng"), "--for", "darktable", "--overwrite")
    assert ("1 written" if is_own else f"it belongs to {beside}") in result.stderr
    assert (path.read_text() != content) == is_own


AS_SAVED = (
    "Enabled=true Temperature=6504 Green=1.02 Equal=1 TemperatureBias=0 StandardObserver=TWO_DEGREES "
    "Itcwb_green=0 Itcwb_rangegreen=1 Itcwb_nopurple=false Itcwb_alg=false Itcwb_prim=beta "
    "Itcwb_sampling=false CompatibilityVersion=2"
)


def for_rawtherapee(folder, settings, overwrite=False):
    lines = ["[White Balance]", *AS_SAVED.split(), *settings.split()]
    (folder / "a.jpg.pp3").write_text("\n".join(lines))
    return (
        rawtherapee.Writer(overwrite=overwrite).write(Result(folder / "a.jpg", "estimated"), PICTURE).status
    )


@pytest.mark.parametrize(
    "settings",
    [
        "Setting=autold Equal=1.2",
        "Setting=autold TemperatureBias=-0.01",
        "Setting=Auto TemperatureBias=0.25",
        "Setting=autitcgreen Itcwb_green=0.005",
        "Setting=autitcgreen Itcwb_alg=true",
        "Setting=autitcgreen Itcwb_prim=srgb",
        "Setting=autitcgreen Itcwb_rangegreen=2",
        "Setting=autitcgreen Itcwb_nopurple=true",
        "Setting=Camera Equal=0.9",
        "Setting=Camera Enabled=false",
        "Setting=Camera Enabled=0",
        "Setting=Shade",
    ],
)
def test_a_tuned_balance_in_rawtherapee_was_set_by_hand(tmp_path, settings):
    with pytest.raises(sidecars.SetByHand):
        for_rawtherapee(tmp_path, settings)
    assert for_rawtherapee(tmp_path, settings, overwrite=True) == "written"


@pytest.mark.parametrize(
    "settings",
    [
        "Setting=Camera",
        "Setting=autold Equal=1.0000000000000002 TemperatureBias=-0",
        "Setting=autitcgreen Itcwb_sampling=true CompatibilityVersion=1",  # taken over from 5.9
        "Setting=Camera Itcwb_prim=srgb",
    ],
)
def test_an_untuned_balance_in_rawtherapee_is_replaced(tmp_path, settings):
    assert for_rawtherapee(tmp_path, settings) == "written"


LIBRARIES = [
    *(
        [f"X.{suffix}/originals/a.jpg"]
        for suffix in (
            "photoslibrary PhotosLibrary photolibrary migratedphotolibrary aplibrary migratedaplibrary "
            "lrdata lrlibrary lrcat-data cocatalog fcpbundle imovielibrary"
        ).split()
    ),
    ["iPhoto Library/Originals/a.jpg"],
    ["Old/Masters/a.jpg", "Old/AlbumData.xml"],
    ["Work/Originals/a.jpg", "Work/Work.cocatalogdb"],
    ["CaptureOne/Cache/Thumbnails/a.jpg"],
]


@pytest.mark.parametrize("names", LIBRARIES, ids=lambda names: names[0])
def test_a_search_passes_over_a_library_and_says_so_once(tmp_path, names):
    touch(tmp_path, *names, "own.jpg")
    inside, library = tmp_path / names[0], tmp_path / Path(names[0]).parts[0]
    (links := tmp_path / "links").mkdir()
    for name, target in {"whole": library, "part": inside.parent, "b.jpg": inside}.items():
        (links / name).symlink_to(target)
    for named, expected in ((tmp_path, ["own.jpg"]), (library, []), (links, []), (links / "whole", [])):
        photos, others = find_photos([named])
        assert [photo.path.name for photo in photos] == expected
        assert [(other.status, "library" in other.message) for other in others] == [("skipped", True)]
    for named in (inside, inside.parent):
        assert [photo.path for photo in find_photos([named])[0]] == [inside]


def test_ordinary_folders_beside_a_catalog_are_searched(tmp_path):
    photos = ["CaptureOne/Trip/Capture/a.jpg", "Lightroom/Originals/b.jpg", "Photo Library/c.jpg"]
    touch(tmp_path, *photos, "CaptureOne/Trip/Trip.cosessiondb", "Lightroom/Catalog.lrcat")
    found, others = find_photos([tmp_path])
    assert [photo.relative.as_posix() for photo in found] == photos and not others


@pytest.mark.parametrize("editor", ["darktable", "rawtherapee", "adobe"])
def test_no_sidecar_is_written_inside_a_library(tmp_path, editor):
    (originals := tmp_path / "X.photoslibrary/originals").mkdir(parents=True)
    photo = dng(originals / "a.nef")
    (tmp_path / "link").symlink_to(originals)
    dng(originals / "b.nef")
    result = run("sidecar", tmp_path, photo, tmp_path / "link/b.nef", "--for", editor, "--overwrite")
    assert "1 skipped, 2 failed" in result.stderr and "which Photos manages" in result.stderr
    assert files_in(originals) == ["a.nef", "b.nef"]


def test_no_copy_of_a_dng_is_written_inside_a_library(tmp_path):
    result = run("sidecar", dng(tmp_path / "a.dng"), "--for", "adobe", "-o", tmp_path / "X.lrlibrary/new")
    assert "which Lightroom manages" in result.stderr and files_in(tmp_path) == ["a.dng"]


@pytest.mark.parametrize("before", [None, b"old "])
def test_what_the_editor_saves_in_the_meantime_is_kept(tmp_path, before):
    path, saves = tmp_path / "a.jpg.pp3", [b"new "]
    if before:
        path.write_bytes(before)

    def merge(existing):
        if saves:
            path.write_bytes(saves.pop())
        return (existing or b"") + b"light"

    result = Result(tmp_path / "a.jpg", "estimated")
    assert sidecars.merge_into(path, result, merge).status == "written" and path.read_bytes() == b"new light"
    saves += [b"%d" % number for number in range(10)]
    with pytest.raises(TruewhiteError, match="keeps changing it"):
        sidecars.merge_into(path, result, merge)
    assert b"light" not in path.read_bytes()


def test_a_dngs_copy_that_is_saved_in_the_meantime_is_kept(tmp_path, monkeypatch):
    photo, copy = dng(tmp_path / "a.dng"), tmp_path / "out/a.dng"
    run("sidecar", photo, "--for", "adobe", "-o", copy.parent)
    edited, finish = copy.read_bytes() + b"edit", adobe.TiffEditor.finish

    def finish_while_editor_saves(*arguments):
        with copy.open("ab") as file:
            file.write(b"edit")
        finish(*arguments)

    monkeypatch.setattr(adobe.TiffEditor, "finish", finish_while_editor_saves)
    with pytest.raises(TruewhiteError, match="has just changed it"):
        adobe.Writer(find_photos([photo])[0], output=copy.parent).write(Result(photo, "estimated"), SENSOR)
    assert copy.read_bytes() == edited


def test_the_advice_for_lightroom_saves_before_it_reads(tmp_path):
    advice = run("sidecar", dng(tmp_path / "a.nef"), "--for", "adobe").stderr
    assert advice.index("Save Metadata") < advice.index("this command") < advice.index("Read Metadata")


@pytest.mark.parametrize("extension", ["DNG", "NEF"])
def test_darktables_sidecar_starts_with_the_rating_of_its_own_photo_only(tmp_path, extension):
    (tmp_path / "a.xmp").write_text(f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
      xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
      xmp:Rating="4" photoshop:SidecarForExtension="{extension}"/></rdf:RDF></x:xmpmeta>""")
    run("sidecar", dng(tmp_path / "a.dng"), "--for", "darktable")
    assert ('Rating="4"' in (tmp_path / "a.dng.xmp").read_text()) == (extension == "DNG")
