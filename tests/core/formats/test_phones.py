"""HEIC, AVIF, WebP and JPEG XL. Other libraries make the originals and read the copies."""

import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

import truewhite
from tests.helpers import (
    SHARED,
    WARM,
    decoded,
    difference,
    exiftool,
    heic,
    needs_exiftool,
    needs_shared,
    scene,
    tags_of,
    warm,
)
from truewhite.batch.copies import write_copy
from truewhite.batch.jobs import Job
from truewhite.color.spaces import ADOBE_RGB, DISPLAY_P3
from truewhite.correction.options import Rendering
from truewhite.editors.xmp_packet import EMPTY
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.estimation.options import Finding
from truewhite.formats.boxes import box
from truewhite.formats.heif.container import Item, Property, Reference, read_container
from truewhite.formats.icc import write_profile
from truewhite.formats.metadata import c2pa
from truewhite.formats.reading import opened
from truewhite.storage.outputs import open_output

PROFILE = write_profile(ADOBE_RGB)
SIZE = {"height": 64, "width": 96}
RATED = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{}"/></rdf:RDF></x:xmpmeta>'
).format
WRITTEN = ["a.heic", "a.avif", "a.webp"]


def exif_with(orientation=1):
    exif = Image.Exif()
    exif[274], exif[272] = orientation, "Simulated"
    return exif.tobytes()


def save(path, pixels, **options):
    if path.suffix == ".heic":
        return heic(path, pixels, "RGBA"[: pixels.shape[2]], **options)
    Image.fromarray(pixels).save(path, **{"quality": 90} | options)
    return path


def shown(path):
    """Upright, as another program shows it."""
    if path.suffix == ".heic":
        return np.asarray(pillow_heif.open_heif(path, convert_hdr_to_8bit=False))
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image))


def info_of(path):
    return (pillow_heif.open_heif if path.suffix == ".heic" else Image.open)(
        io.BytesIO(path.read_bytes())
    ).info


def copied(path, format=None, suffix=None, finding=Finding(**WARM)):  # noqa: B008
    """The copy and its notes, as a worker makes them."""
    target = path.with_name(f"copy{suffix or path.suffix}")
    with opened(path) as source, open_output(target, overwrite=True) as out:
        return target, write_copy(source, Job(path, finding, rendering=Rendering(format)), out).notes


def changed(path, change):
    file = read_container(path.read_bytes())
    change(file)
    path.write_bytes(file.to_bytes())
    return path


def with_chunk(path, name, body):
    data = path.read_bytes()[8:] + struct.pack("<4sI", name, len(body)) + body
    path.write_bytes(b"RIFF" + struct.pack("<I", len(data)) + data)


@pytest.mark.parametrize("name", WRITTEN)
def test_a_copy_is_corrected_and_keeps_profile_alpha_and_metadata(tmp_path, name):
    pixels = np.dstack([warm(space=ADOBE_RGB, **SIZE), np.tile(np.arange(150, 246, dtype="u1"), (64, 1))])
    path = save(tmp_path / name, pixels, icc_profile=PROFILE, exif=exif_with(), xmp=RATED(2).encode())
    (tmp_path / "a.xmp").write_text(RATED(5))
    copy, notes = copied(path)
    expected = decoded(truewhite.correct(path, **WARM), ADOBE_RGB)
    assert difference(decoded(shown(path), ADOBE_RGB), expected) > 8
    assert difference(decoded(shown(copy), ADOBE_RGB), expected) < 3
    assert np.array_equal(shown(copy)[..., 3], shown(path)[..., 3])
    info = (
        pillow_heif.open_heif(copy).info
        if name == "a.heic"
        else Image.open(io.BytesIO(copy.read_bytes())).info
    )
    assert (info["icc_profile"], notes) == (PROFILE, [])
    assert b"Simulated" in info["exif"]
    assert b">5</xmp:Rating>" in info["xmp"]
    assert 0.8 < copy.stat().st_size / path.stat().st_size < 1.4
    assert truewhite.read(path).size == (96, 64)


@pytest.mark.parametrize("name", WRITTEN)
def test_a_sidecar_is_taken_in_without_coding_the_pixels_again(tmp_path, name):
    path = save(tmp_path / name, warm(**SIZE))
    (tmp_path / "a.xmp").write_text(RATED(4))
    copy, _ = copied(path, finding=Finding("as-shot"))
    assert np.array_equal(shown(copy), shown(path))
    info = (
        pillow_heif.open_heif(copy).info
        if name == "a.heic"
        else Image.open(io.BytesIO(copy.read_bytes())).info
    )
    assert b"Rating" in info["xmp"]


@pytest.mark.parametrize("name", WRITTEN)
def test_each_orientation_is_applied_once(tmp_path, name):
    for orientation in range(1, 9):
        path = save(tmp_path / name, warm(**SIZE), exif=exif_with(orientation))
        assert np.array_equal(truewhite.read(path).upright().pixels, shown(path))
        if orientation == 6:
            expected = truewhite.correct(path, **WARM)
            assert np.array_equal(shown(copied(path, "png", ".png")[0]), expected)
            assert difference(decoded(shown(copied(path)[0])), decoded(expected)) < 2.5


def test_an_odd_size_and_a_crop_are_kept(tmp_path):
    path = heic(tmp_path / "a.heic", warm(height=33, width=71), exif=exif_with(6), quality=90)
    assert truewhite.read(path).size == (33, 71)
    assert difference(decoded(shown(copied(path)[0])), np.rot90(scene(33, 71), -1)) < 2.5

    crop = Property(b"clap", struct.pack(">8i", 40, 1, 32, 1, -12, 1, 8, 1), True)
    path = changed(
        heic(path, warm(**SIZE), quality=90), lambda file: file.properties[file.primary].append(crop)
    )
    assert np.array_equal(truewhite.correct(path, method="as-shot"), shown(path))
    assert difference(decoded(shown(copied(path)[0])), scene(**SIZE)[24:56, 16:56]) < 2.5


def test_depth_chroma_and_code_points_are_kept(tmp_path):
    pixels = warm(np.uint16, DISPLAY_P3, **SIZE)
    points = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 1}
    path = heic(tmp_path / "a.heic", pixels, "RGB;16", chroma=422, full_range_flag=0, quality=80, **points)
    old, new = (pillow_heif.open_heif(each).info for each in (path, copied(path)[0]))
    assert (new["bit_depth"], new["chroma"], new["nclx_profile"]) == (10, 422, old["nclx_profile"])
    assert difference(decoded(shown(tmp_path / "copy.heic"), DISPLAY_P3), scene(**SIZE)) < 1

    options = {"bitspersample": 12, "pixelformat": "yuv444", "primaries": 12, "transfer": 13, "matrix": 9}
    (path := tmp_path / "a.avif").write_bytes(imagecodecs.avif_encode(pixels >> 4, 98, speed=8, **options))
    copy = copied(path)[0].read_bytes()
    assert imagecodecs.avif_info(copy) == imagecodecs.avif_info(path.read_bytes())
    expected = decoded(truewhite.correct(path, **WARM), DISPLAY_P3)
    assert difference(decoded(imagecodecs.avif_decode(copy) << 4, DISPLAY_P3), expected) < 1
    with tifffile.TiffFile(copied(path, "tiff", ".tif")[0]) as tiff:
        assert tiff.pages[0].iccprofile == write_profile(DISPLAY_P3)
        assert difference(decoded(tiff.asarray(), DISPLAY_P3), scene(**SIZE)) < 1


def test_an_avif_of_limited_range_or_premultiplied_keeps_its_look(tmp_path):
    pixels = np.dstack([warm(**SIZE), np.full((64, 96), 200, "u1")])
    path = save(tmp_path / "a.avif", pixels, range="limited", alpha_premultiplied=True, subsampling="4:4:4")
    for copy in (copied(path)[0], copied(path, "png", ".png")[0]):
        assert difference(decoded(shown(copy)), scene(**SIZE)) < 2


def test_an_avif_with_an_unknown_code_point_is_read_by_its_profile(tmp_path):
    path = save(tmp_path / "a.avif", warm(space=ADOBE_RGB, **SIZE), icc_profile=PROFILE, subsampling="4:4:4")
    path.write_bytes(path.read_bytes().replace(b"nclx\0", b"nclx\1"))
    assert difference(decoded(shown(copied(path)[0]), ADOBE_RGB), scene(**SIZE)) < 3


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.heic", {"quality": -1, "chroma": 444, "matrix_coefficients": 0}),
        ("a.avif", None),
        ("a.webp", {"lossless": True}),
    ],
)
def test_lossless_stays_lossless(tmp_path, name, options):
    path, pixels = tmp_path / name, warm(**SIZE)
    save(path, pixels, **options) if options else path.write_bytes(imagecodecs.avif_encode(pixels, speed=10))
    assert np.array_equal(shown(copied(path)[0]), truewhite.correct(pixels, **WARM))


def test_tiles_and_the_thumbnail_are_corrected_and_maps_and_video_stay(tmp_path):
    grey = read_container(heic(tmp_path / "map.heic", warm(**SIZE)[..., 0].copy(), "L").read_bytes())
    map_type = "urn:com:apple:photo:2020:aux:hdrgainmap"

    def add_gain_map(file):
        file.items[50] = Item(struct.pack(">B3xH2x5s", 2, 50, b"hvc1"), grey.items[grey.primary].data)
        file.properties[50] = [
            *grey.properties[grey.primary],
            Property(b"auxC", b"\0\0\0\0%b\0" % map_type.encode()),
        ]
        file.references.append(Reference(b"auxl", 50, (file.primary,)))
        file.describe(50, b"application/rdf+xml", RATED(1).encode())

    path = heic(tmp_path / "a.heic", warm(height=96, width=160), tile_size=64, thumbnails=[80], quality=80)
    still = changed(path, add_gain_map).read_bytes() + box(b"uuid", c2pa.BOX_UUID + b"signed")
    path.write_bytes(still + box(b"mpvd", b"a video") + box(b"sefd", b"mpv2" + (len(still) + 8).to_bytes(4)))
    copy, notes = copied(path)
    old, new = (pillow_heif.open_heif(each)[0] for each in (path, copy))
    assert (new.info["tiling"], notes) == (old.info["tiling"], [c2pa.NOTE])
    assert difference(decoded(np.asarray(new)), scene(96, 160)) < 2
    assert difference(decoded(np.asarray(new.get_thumbnail(0))), scene(96, 160)[::2, ::2]) < 3.5
    assert new.info["aux"] == {map_type: [50]}
    assert np.array_equal(new.get_aux_image(50), old.get_aux_image(50))
    data = copy.read_bytes()
    assert data[int.from_bytes(data[-4:]) :].startswith(b"a video") and b"signed" not in data

    jpeg, notes = copied(path, "jpeg", ".jpg")
    assert "a JPEG copy lacks its gain map and video" in notes
    assert b"Rating" not in jpeg.read_bytes()  # that XMP was about the map


def test_a_damaged_thumbnail_is_made_anew_or_left_out(tmp_path):
    def damage(file):
        [number] = (each.origin for each in file.references if each.kind == b"thmb")
        stated = struct.pack(">4xII", 32, 32)  # as in Sony's files, it is larger than that
        file.properties[number] = [
            p._replace(body=stated) if p.name == b"ispe" else p for p in file.properties[number]
        ]

    path = changed(
        heic(tmp_path / "a.heic", warm(height=128, width=128), thumbnails=[64], quality=80), damage
    )
    copy, notes = copied(path)
    thumbnail = np.asarray(pillow_heif.open_heif(copy)[0].get_thumbnail(0))
    assert thumbnail.shape == (32, 32, 3) and not notes
    assert difference(*(each.mean(axis=(0, 1)) for each in (decoded(thumbnail), scene(128, 128)))) < 1.5

    copy, notes = copied(
        changed(path, lambda file: file.properties[file.primary].append(Property(b"irot", b"\1")))
    )
    assert (pillow_heif.open_heif(copy).info["thumbnails"], len(notes)) == ([], 1)


def test_a_webp_loses_its_content_credentials_and_keeps_other_chunks(tmp_path):
    path = save(tmp_path / "a.webp", warm(**SIZE), xmp=EMPTY)
    with_chunk(path, b"C2PA", b"signed")
    with_chunk(path, b"mine", b"a note")
    copy, notes = copied(path)
    assert (notes, b"signed" in copy.read_bytes(), b"a note" in copy.read_bytes()) == (
        [c2pa.NOTE],
        False,
        True,
    )


def test_jpeg_xl_becomes_a_tiff_that_loses_nothing(tmp_path):
    pixels, path = (
        np.dstack([warm(np.uint16, ADOBE_RGB, **SIZE), np.full((64, 96), 999, "u2")]),
        tmp_path / "a.jxl",
    )
    coded = imagecodecs.jpegxl_encode(pixels, lossless=True, effort=1, iccprofile=PROFILE, usecontainer=True)
    exif = imagecodecs.brotli_encode(bytes(4) + exif_with()[6:])
    path.write_bytes(coded + box(b"brob", b"Exif" + exif) + box(b"xml ", RATED(3).encode()))
    with tifffile.TiffFile(io.BytesIO(truewhite.correct_to_bytes(path, method="as-shot"))) as tiff:
        page = tiff.pages[0]
        assert np.array_equal(page.asarray(), pixels)
        assert (page.iccprofile, page.tags["Model"].value) == (PROFILE, "Simulated")
        assert b'Rating="3"' in page.tags["XMP"].value
    with pytest.raises(TruewhiteError, match="JPEG cannot hold its transparency"):
        truewhite.correct_to_bytes(path, method="as-shot", format="jpeg")

    bright = 4 * scene(**SIZE).astype("f4")
    path.write_bytes(imagecodecs.jpegxl_encode(bright, lossless=True, effort=1, transfer=8))
    assert np.array_equal(tifffile.imread(copied(path, suffix=".tif", finding=Finding("as-shot"))[0]), bright)


def test_a_lossy_jpeg_xl_with_a_profile_keeps_its_gamut_and_shadows(tmp_path):
    colors = np.array([[[0, 200, 0], [12, 12, 12]]], "u1").repeat(16, axis=0).repeat(16, axis=1)
    (path := tmp_path / "a.jxl").write_bytes(
        imagecodecs.jpegxl_encode(colors, distance=0.1, iccprofile=PROFILE)
    )
    photo = truewhite.read(path)
    linear = (
        photo.encoding.decode(photo.normalised(photo.pixels)[0])
        @ (ADOBE_RGB.from_xyz() @ photo.encoding.to_xyz).T
    )
    assert np.allclose(linear[8, [8, 24]], ADOBE_RGB.curve.decode(colors[8, [8, 24]] / 255), atol=0.02)
    assert np.allclose(linear[8, 24], (12 / 255) ** 2.2, rtol=0.3)


def test_hdr_is_refused_and_animations_and_grey_are_skipped(tmp_path):
    pixels = warm(**SIZE)
    heic(tmp_path / "a.heic", pixels, color_primaries=9, transfer_characteristics=18)
    (tmp_path / "a.avif").write_bytes(imagecodecs.avif_encode(pixels, 50, speed=10, primaries=9, transfer=16))
    (tmp_path / "a.jxl").write_bytes(
        imagecodecs.jpegxl_encode(pixels, 90, effort=1, primaries=9, transfer=16)
    )
    for name, curve in (("a.heic", "HLG"), ("a.avif", "PQ"), ("a.jxl", "PQ")):
        with pytest.raises(TruewhiteError, match=f"HDR .* the {curve} curve"):
            truewhite.read(tmp_path / name)

    for name in ("b.avif", "b.webp"):
        save(tmp_path / name, pixels, save_all=True, append_images=[Image.fromarray(pixels[::-1])], speed=10)
    (tmp_path / "b.jxl").write_bytes(imagecodecs.jpegxl_encode(np.stack([pixels] * 2), 90, effort=1))
    heic(tmp_path / "b.heic", pixels[..., 0].copy(), "L")
    for name, why in (("b.avif", "anima"), ("b.webp", "anima"), ("b.jxl", "anima"), ("b.heic", "greyscale")):
        with pytest.raises(NothingToBalance, match=why):
            truewhite.read(tmp_path / name)


@pytest.mark.parametrize("name", ["a.heic", "a.avif", "a.webp"])
def test_a_copy_that_was_filled_up_with_zeros_is_refused(tmp_path, name):
    path = save(tmp_path / name, np.random.default_rng(0).integers(0, 255, (96, 96, 3), np.uint8))
    path.write_bytes(path.read_bytes()[:-1000] + bytes(1000))
    with pytest.raises(TruewhiteError, match="breaks off into zeros"):
        truewhite.read(path)


def test_cut_and_huge_files_are_refused(tmp_path):
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(warm(**SIZE), 90, effort=1))
    for path in (*(save(tmp_path / name, warm(**SIZE)) for name in WRITTEN), tmp_path / "a.jxl"):
        (cut := path.with_stem("cut")).write_bytes(path.read_bytes()[:-20])
        with pytest.raises(TruewhiteError, match="damaged JPEG XL" if path.suffix == ".jxl" else "truncated"):
            truewhite.read(cut)
    for path in (tmp_path / "a.heic", tmp_path / "a.avif"):
        path.write_bytes(
            path.read_bytes().replace(struct.pack(">II", 96, 64), struct.pack(">II", 30000, 30000))
        )
        with pytest.raises(TruewhiteError, match="30000 x 30000 pixels is over the limit"):
            truewhite.read(path)


@needs_exiftool
def test_a_batch_knows_its_copies_and_spares_edited_ones(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in WRITTEN:
        save(folder / name, warm(**SIZE))
    Image.fromarray(warm(**SIZE)).save(folder / "b.png")
    (folder / "c.jxl").write_bytes(imagecodecs.jpegxl_encode(warm(**SIZE), 90, effort=1))

    def outcomes(output, **options):
        results = truewhite.correct(folder, tmp_path / output, jobs=1, **WARM, **options)
        return [result.output.name if result.status == "corrected" else result.status for result in results]

    assert outcomes("out") == ["a.avif", "a.heic", "a.webp", "b.png", "c.tif"]
    assert outcomes("out") == ["finished"] * 5
    exiftool("-Title=Mine", "-overwrite_original", *(tmp_path / "out" / name for name in WRITTEN))
    assert outcomes("out", overwrite=True) == ["failed"] * 3 + ["b.png", "c.tif"]
    assert outcomes("jpegs", format="jpeg") == ["a.avif.jpg", "a.heic.jpg", "a.webp.jpg", "b.png", "c.jpg"]
    [result] = truewhite.write_sidecars(folder / "a.heic", "rawtherapee", **WARM)
    assert result.status == "skipped"
    with pytest.raises(truewhite.UsageError, match="keeps its format"):
        truewhite.correct(folder / "a.heic", tmp_path / "one.webp")


@needs_shared
@needs_exiftool
def test_real_files(tmp_path):
    webp, iphone = (SHARED / "faults/formats" / name for name in ("denali.webp", "iphone.heic"))
    photo = truewhite.read(iphone)
    assert photo.size == (4032, 3024)
    assert np.allclose(photo.info.matrices.matrix(), DISPLAY_P3.from_xyz(), atol=2e-3)
    for path, options in ((iphone, {"method": "as-shot"}), (webp, WARM)):
        (copy := tmp_path / path.name).write_bytes(truewhite.correct_to_bytes(path, **options))
        wanted = (
            "-G0",
            "--ThumbnailOffset",
            "-EXIF:all",
            "-MakerNotes:all",
            "-ProfileDescription",
            "-ImageSize",
            "-Warning",
        )
        assert tags_of(copy, *wanted) | {"SourceFile": ""} == tags_of(path, *wanted) | {"SourceFile": ""}
        assert 0.9 < copy.stat().st_size / path.stat().st_size < 1.3
    assert (
        read_container((tmp_path / iphone.name).read_bytes()).items
        == read_container(iphone.read_bytes()).items
    )
    old, new = (
        np.asarray(Image.open(io.BytesIO(exiftool("-b", "-ThumbnailImage", each)))) for each in (webp, copy)
    )
    assert difference(decoded(new), decoded(truewhite.correct(old, **WARM))) < 3
    assert difference(decoded(shown(copy)), decoded(truewhite.correct(webp, **WARM))) < 2
