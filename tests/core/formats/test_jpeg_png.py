import base64
import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image, JpegImagePlugin, PngImagePlugin

import truewhite
from scripts.simulate import with_cast
from tests.helpers import (
    WARM,
    corrected,
    decoded,
    difference,
    encoded,
    exiftool,
    needs_exiftool,
    scene,
    still_life,
    tags_of,
    warm,
)
from truewhite.color.spaces import ADOBE_RGB, DISPLAY_P3
from truewhite.formats import png_pixels
from truewhite.formats.file_types import PNG_START
from truewhite.formats.icc import write_profile
from truewhite.formats.segments import APP0, APP1, APP2, COMMENT, Segment, jpeg_segments, png_chunk


def load(file):
    with Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as image:
        image.load()
        return image


def error(image, space=None):
    pixels = np.array(image.convert("RGB"))
    return difference(decoded(pixels, space) if space else decoded(pixels), scene())


def save(path, pixels=None, **options):
    Image.fromarray(warm() if pixels is None else pixels).save(path, **options)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"quality": 97, "subsampling": 0, "dpi": (240, 240)},
        {"quality": 80, "subsampling": 1, "progressive": True},
        {"quality": 95, "keep_rgb": True},
    ],
)
def test_jpeg_keeps_its_quality(tmp_path, options):
    path = save(tmp_path / "a.jpg", comment="kept", **options)
    before, after = load(path), load(corrected(path, **WARM))
    assert error(after) < 3 < error(before)
    assert after.quantization[0] == before.quantization[0]
    assert JpegImagePlugin.get_sampling(after) == JpegImagePlugin.get_sampling(before)
    assert all(after.info.get(key) == before.info.get(key) for key in ("dpi", "comment", "progressive"))
    assert np.array_equal(load(corrected(path, method="as-shot")), before)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_the_profile_is_honoured_and_kept(tmp_path, name):
    profile = write_profile(DISPLAY_P3)
    path = save(tmp_path / name, warm(space=DISPLAY_P3), icc_profile=profile, quality=100, subsampling=0)
    after = load(corrected(path, **WARM))
    assert after.info["icc_profile"] == profile
    assert error(after, DISPLAY_P3) < 1


@needs_exiftool
def test_a_cameras_adobe_rgb_needs_no_profile(tmp_path):
    path = save(tmp_path / "a.jpg", warm(space=ADOBE_RGB), quality=100, subsampling=0)
    exiftool("-overwrite_original", "-n", "-ColorSpace=65535", "-InteropIndex=R03", path)
    assert truewhite.estimate(path, grey=(0, 0, 16, 16)).temperature == pytest.approx(4000, abs=60)


@needs_exiftool
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_metadata_stays_and_no_preview_keeps_the_cast(tmp_path, name):
    path, thumbnail = save(tmp_path / name), save(tmp_path / "thumbnail.jpg", quality=95, subsampling=0)
    previews = {"a.jpg": ["ThumbnailImage", "PhotoshopThumbnail"], "a.png": ["ThumbnailImage"], "a.tif": []}[
        name
    ]
    kept = ["-ISO=800", "-Orientation#=6", "-GPSLatitude=48.5", "-XMP:Title=Café", "-IPTC:City=Oslo"]
    exiftool("-overwrite_original", *kept, f"-XMP-xmp:ThumbnailImage<={thumbnail}", path)
    if previews:
        exiftool("-overwrite_original", f"-IFD1:ThumbnailImage<={thumbnail}", path)
    if name == "a.jpg":
        block = (
            struct.pack(">6I2H", 1, 128, 96, 384, 36864, thumbnail.stat().st_size, 24, 1)
            + thumbnail.read_bytes()
        )
        body = (
            b"Photoshop 3.0\08BIM\x04\x0c\0\0" + struct.pack(">I", len(block)) + block + bytes(len(block) % 2)
        )
        data = path.read_bytes()
        at = data.index(b"\xff\xe1")
        path.write_bytes(data[:at] + b"\xff\xed" + struct.pack(">H", len(body) + 2) + body + data[at:])

    result, wanted = corrected(path, **WARM), [option.split("=")[0] for option in kept]
    before, after = (tags_of(file, *wanted) | {"SourceFile": ""} for file in (path, result))
    assert after == before
    assert len(after) > len(kept)
    for preview in previews:
        assert error(load(exiftool("-b", f"-{preview}", result))) < 2.5
    assert base64.b64encode(thumbnail.read_bytes())[:40] in path.read_bytes()
    assert "XMP-xmp:ThumbnailImage" not in tags_of(result)


def test_further_pictures_and_trailers(tmp_path):
    path, picture = tmp_path / "a.jpg", Image.fromarray(warm())
    picture.save(path, "MPO", save_all=True, append_images=[picture], quality=95, subsampling=0)
    gain_map = save(tmp_path / "map.jpg", xmp=b'<rdf:Description hdrgm:GainMapMax="2"/>').read_bytes()
    trailer = gain_map + b"ftypmp42 \xff\xd8\xff a video"
    path.write_bytes(path.read_bytes() + trailer)
    result = corrected(path, **WARM)
    with Image.open(result) as image:
        for frame in (0, 1):
            image.seek(frame)
            assert error(image) < 2.5
    assert result.read_bytes().endswith(trailer)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png_keeps_depth_and_alpha(tmp_path, dtype, channels):
    before = np.dstack([warm(dtype), warm(dtype, seed=1)])[..., :channels].copy()
    (path := tmp_path / "a.png").write_bytes(imagecodecs.png_encode(before))
    assert np.array_equal(imagecodecs.imread(corrected(path, **WARM)), truewhite.correct(before, **WARM))
    assert np.array_equal(imagecodecs.imread(corrected(path, method="as-shot")), before)


def test_png_palette_and_colour_key(tmp_path):
    colors, indices = np.unique(warm().reshape(-1, 3), axis=0, return_inverse=True)
    image = Image.fromarray(indices.reshape(96, 128).astype(np.uint8))
    image.putpalette(colors.tobytes())
    image.save(tmp_path / "a.png", transparency=3)
    before, after = load(tmp_path / "a.png"), load(corrected(tmp_path / "a.png", grey=(0, 0, 16, 16)))
    assert np.array_equal(after, before)
    assert (after.mode, after.info["transparency"]) == ("P", 3)
    assert error(after) < 1

    path = save(tmp_path / "b.png", transparency=tuple(warm()[0, 0].tolist()))
    before, after = (np.array(load(file).convert("RGBA")) for file in (path, corrected(path, **WARM)))
    assert np.array_equal(after[..., 3], before[..., 3])
    assert difference(decoded(after[16:]), scene()[16:]) < 0.5


def test_png_gamma_and_text(tmp_path):
    info = PngImagePlugin.PngInfo()
    info.add(b"gAMA", struct.pack(">I", 100_000))
    info.add_text("Title", "kept")
    path = save(tmp_path / "a.png", np.rint(with_cast(scene(), **WARM) * 255).astype(np.uint8), pnginfo=info)
    after = load(corrected(path, **WARM))
    assert np.abs(np.array(after) / 255 - scene()).max() < 0.01
    assert after.info == {"gamma": 1, "Title": "kept"}


@pytest.mark.parametrize(
    ("name", "mode"), [("a.jpg", "L"), ("a.jpg", "CMYK"), ("a.png", "LA"), ("a.png", "1")]
)
def test_pictures_without_rgb_are_skipped(tmp_path, name, mode):
    Image.new(mode, (8, 8)).save(tmp_path / name)
    with pytest.raises(truewhite.NothingToBalance, match="no RGB colour"):
        truewhite.estimate(tmp_path / name)


def test_pixels_come_back_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    path = save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(truewhite.correct(path, method="as-shot"), np.rot90(warm(), -1))
    assert truewhite.estimate(path, grey=(80, 0, 16, 16)).temperature == pytest.approx(4000, abs=60)


def test_a_grainy_progressive_jpeg(tmp_path, monkeypatch):
    grain = np.random.default_rng(0).integers(40, 200, (300, 300, 3), np.uint8)
    with monkeypatch.context() as patch:
        patch.setattr("PIL.ImageFile.MAXBLOCK", 1 << 22)
        path = save(tmp_path / "a.jpg", grain, quality=100, subsampling=0, progressive=True)
    assert (
        np.abs(np.array(load(corrected(path, **WARM)), int) - truewhite.correct(grain, **WARM)).mean() < 1.5
    )


def with_segments(path, *bodies, marker=APP1):
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"".join(bytes(Segment(marker, 0, body)) for body in bodies) + data[2:])
    return path


def test_a_pointer_to_a_preview_after_the_picture_follows_it(tmp_path):
    preview = save(tmp_path / "preview.jpg", quality=95, subsampling=0).read_bytes()
    path = save(tmp_path / "a.jpg")
    offset = path.stat().st_size - 2 + 26  # from the start of the EXIF block, which is 26 bytes long
    with_segments(path, b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0xC000, 4, 1, offset, 0))
    path.write_bytes(path.read_bytes() + preview)
    assert path.read_bytes()[12 + offset :] == preview
    result = corrected(path, **WARM)
    assert error(load(result.read_bytes()[12 + load(result).getexif()[0xC000] :])) < 2.5


def test_a_thumbnail_across_segments_of_extended_xmp(tmp_path):
    start = b"http://ns.adobe.com/xmp/extension/\0" + bytes(40)
    pieces = start + b"<a/><xmp:Thumbnails><i>old-", start + b"colours</i></xmp:Thumbnails><kept/>"
    result = corrected(with_segments(save(tmp_path / "a.jpg"), *pieces), **WARM).read_bytes()
    assert [word in result for word in (b"<a/>", b"old-", b"colours", b"<kept/>")] == [
        True,
        False,
        False,
        True,
    ]


def flashpix(index, stream, overlap=0):
    pieces = ((at, stream[at : at + 1000 + overlap]) for at in range(0, len(stream), 1000))
    return [b"FPXR\0\0\2" + struct.pack(">HI", index, at) + piece for at, piece in pieces]


@pytest.mark.parametrize("overlap", [0, 10])
def test_a_voice_memo_stays_and_a_flashpix_preview_is_corrected(tmp_path, overlap):
    preview = bytes(28) + save(tmp_path / "preview.jpg", quality=95, subsampling=0).read_bytes()
    sound = flashpix(1, b"RIFF\xff\xd8\xff" + np.random.default_rng(0).bytes(5000))
    bodies = [b"FPXR\0\0\1 contents", *flashpix(0, preview, overlap), *sound]
    path = with_segments(save(tmp_path / "a.jpg"), *bodies, marker=APP2)
    after = [s.body for s in jpeg_segments(corrected(path, **WARM).read_bytes()) if s.marker == APP2]
    assert [after[0], *after[-len(sound) :]] == [bodies[0], *sound]
    assert error(load(b"".join(body[13:1013] for body in after[1 : -len(sound)])[28:])) < 2.5


def test_a_comment_that_begins_with_adobe_stays(tmp_path):
    path = with_segments(save(tmp_path / "a.jpg"), b"Adobe houses", marker=COMMENT)
    assert load(corrected(path, **WARM)).info["comment"] == b"Adobe houses"


# The resolution is one letter of text.
SLOPPY_EXIF = b"Exif\0\0II*\0" + struct.pack("<IHHHI4sHHIII", 8, 2, 282, 2, 2, b"7", 296, 3, 1, 2, 0)


@pytest.mark.parametrize(
    ("marker", "body"),
    [
        (APP1, SLOPPY_EXIF),
        (APP1, b"Exif\0\0II*\0" + struct.pack("<IHHHIfI", 8, 1, 274, 11, 1, np.nan, 0)),
        (APP1, b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta \xfe"),
        (APP2, b"MPF\0II*\0\xff\xff"),
        (APP2, b"ICC_PROFILE\0"),
        (APP0, b"JFIF\0"),
        (0xED, b"Photoshop 3.0\08BIM\x03"),
    ],
)
def test_sloppy_metadata_stops_neither_a_jpeg_nor_its_preview(tmp_path, marker, body):
    path = with_segments(save(tmp_path / "a.jpg", quality=95, subsampling=0), body, marker=marker)
    path.write_bytes(path.read_bytes() * 2)
    copy = corrected(path, **WARM).read_bytes()
    assert copy.count(body) >= 2
    for start in (0, list(jpeg_segments(copy))[-1].start + 2):
        assert difference(decoded(imagecodecs.jpeg8_decode(copy[start:])), scene()) < 2.5


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (b"cHRM", bytes(32)),
        (b"cHRM", b"short"),
        (b"cICP", b""),
        (b"eXIf", b"II*\0\xff"),
        (b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0not deflated"),
        (b"tEXt", b"Raw profile type exif\0\nexif\n4\nnot hex"),
    ],
)
def test_sloppy_metadata_does_not_stop_a_png(tmp_path, name, body):
    data = save(path := tmp_path / "a.png").read_bytes()
    path.write_bytes(data[:33] + png_chunk(name, body) + data[33:] + b"a phone's trailer")
    copy = corrected(path, **WARM).read_bytes()
    assert png_chunk(name, body) in copy
    assert copy.endswith(b"a phone's trailer")
    assert error(load(copy.replace(png_chunk(name, body), b""))) < 0.5


def test_pillows_size_limit_neither_applies_nor_changes(tmp_path, monkeypatch):
    path = save(tmp_path / "a.jpg", quality=95, subsampling=0)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    copy = corrected(path, **WARM).read_bytes()
    assert difference(decoded(imagecodecs.jpeg8_decode(copy)), scene()) < 2.5
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.parametrize("subsampling", ["4:2:0", "4:2:2"])
@pytest.mark.parametrize("size", [(256, 256), (255, 256), (256, 255)])
def test_correcting_by_cells_is_as_good_as_by_pixels(tmp_path, subsampling, size):
    linear = with_cast(2.5 * still_life(0)[: size[0], : size[1]], **WARM)
    path = save(tmp_path / "a.jpg", encoded(linear), quality=95, subsampling=subsampling)
    exact = truewhite.correct(path, **WARM)
    by_pixels = save(tmp_path / "b.jpg", exact, quality=95, subsampling=subsampling)
    ours, best = (
        difference(decoded(np.array(load(each))), decoded(exact))
        for each in (corrected(path, **WARM), by_pixels)
    )
    assert ours < best + 0.05


@pytest.mark.parametrize("seed", range(8))
def test_any_pixels_come_back_from_a_png(seed, monkeypatch):
    monkeypatch.setattr(png_pixels, "_STRIP_BYTES", 300)
    rng, dtype = np.random.default_rng(seed), (np.uint8, np.uint16)[seed % 2]
    shape = (*rng.integers(1, 40, 2), rng.choice([3, 4]))
    pixels = rng.integers(np.iinfo(dtype).max, size=shape, dtype=dtype, endpoint=True)
    stream = b"".join(png_pixels.deflated(pixels, threads=2))
    zlib.decompress(stream)  # it checks the checksum
    chunks = (b"IHDR", png_pixels.header(pixels)), (b"IDAT", stream), (b"IEND", b"")
    assert (imagecodecs.png_decode(PNG_START + b"".join(png_chunk(*each) for each in chunks)) == pixels).all()
