import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

import truewhite
from tests.helpers import WARM, dng, run, warm
from truewhite.formats import tiff_structure
from truewhite.formats.metadata import c2pa
from truewhite.formats.segments import APP11, Segment, png_chunk
from truewhite.formats.source import open_source
from truewhite.formats.tiff_editor import TiffEditor

UUID_END = bytes.fromhex("0011 0010 8000 00aa00389b71")
LINK = "https://example.org/manifests/1"


def box(name, body):
    return struct.pack(">I4s", 8 + len(body), name) + body


def superbox(kind, content):
    return box(b"jumb", box(b"jumd", kind + UUID_END + b"\3" + kind + b"\0") + box(b"json", content))


STORE, OTHER = superbox(b"c2pa", b"signed " * 20), superbox(b"json", b"panorama" * 20)


def app11(number, whole):
    pieces = enumerate((whole[8:60], whole[60:]), start=1)
    bodies = (b"JP" + struct.pack(">HI", number, order) + whole[:8] + piece for order, piece in pieces)
    return b"".join(bytes(Segment(APP11, 0, body)) for body in bodies)


def xmp(attribute="", element=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:terms="http://purl.org/dc/terms/" xmlns:xmp="http://ns.adobe.com/xap/1.0/" '
        f'xmp:Label="Harbour" {attribute}>{element}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def photo(path, packet, store=b""):
    picture, tags = (
        Image.fromarray(warm()),
        {700: ("B", packet)} | ({52545: ("undefined", store)} if store else {}),
    )
    if path.suffix == ".dng":
        return dng(path, tags=tags)
    if path.suffix == ".tif":
        tifffile.imwrite(path, warm(), extratags=[(tag, 7, len(v), v, True) for tag, (_, v) in tags.items()])
        return path
    (info := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", packet.decode())
    picture.save(path, xmp=packet, pnginfo=info)
    data = path.read_bytes()
    if store and path.suffix == ".jpg":
        path.write_bytes(data[:20] + app11(1, store) + app11(2, OTHER) + data[20:])
    elif store:
        path.write_bytes(data[:33] + png_chunk(b"caBX", store) + data[33:])
    return path


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.dng"])
@pytest.mark.parametrize("options", [WARM, {"method": "as-shot"}], ids=["corrected", "as shot"])
def test_a_copy_has_no_manifest_and_says_so(tmp_path, name, options):
    (result,) = truewhite.correct(photo(tmp_path / name, xmp(), STORE), tmp_path / "out", **options)
    copy = result.output.read_bytes()
    assert result.message.count("C2PA") == 1
    assert not [word for word in (b"c2pa", b"signed", b"caBX") if word in copy]
    assert b"Harbour" in copy
    assert name != "a.jpg" or app11(2, OTHER) in copy


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.dng"])
def test_a_link_to_a_manifest_goes_and_a_history_of_ownership_stays(tmp_path, name):
    cases = {
        xmp(f'terms:provenance="{LINK}"'): False,
        xmp(element=f"<terms:provenance>{LINK}</terms:provenance>"): False,
        xmp(element=f"<terms:provenance rdf:resource='{LINK}'/>"): False,
        xmp('terms:provenance="Given to the archive in 1990"'): True,
    }
    for number, (packet, stays) in enumerate(cases.items()):
        (result,) = truewhite.correct(photo(tmp_path / name, packet), tmp_path / f"{number}", **WARM)
        copy = result.output.read_bytes()
        assert (b"provenance" in copy, "C2PA" in (result.message or "")) == (stays, not stays)
        assert b"Harbour" in copy


def test_a_directory_that_held_only_the_manifest_is_unlinked(tmp_path):
    data = bytearray(dng(tmp_path / "a.dng").read_bytes())
    first = tiff_structure.first_directory(data)
    struct.pack_into("<I", data, first.offset + 2 + 12 * len(first.entries), len(data))
    data += struct.pack("<HHHIII", 1, 52545, 7, len(STORE), len(data) + 18, 0) + STORE
    (path := tmp_path / "b.dng").write_bytes(data)
    with open_source(path) as source:
        directories, out = list(tiff_structure.directories(source.data)), io.BytesIO()
        editor = TiffEditor(source, directories, out)
        editor.keep_pixels(directories[0])
        editor.finish(b"")
    assert editor.notes == [c2pa.NOTE]
    assert b"signed" not in out.getvalue()
    assert len(list(tiff_structure.directories(out.getvalue()))) == 1
    assert np.array_equal(tifffile.imread(io.BytesIO(out.getvalue())), tifffile.imread(tmp_path / "a.dng"))


def test_a_dngs_copy_for_adobe_has_no_manifest_and_says_so(tmp_path):
    original = photo(tmp_path / "a.dng", xmp(f'terms:provenance="{LINK}"'), STORE)
    assert "C2PA" in run("sidecar", original, "--for", "adobe", "-o", tmp_path / "out").stderr
    copy = (tmp_path / "out/a.dng").read_bytes()
    assert b"Harbour" in copy and not [word for word in (b"signed", b"provenance") if word in copy]
