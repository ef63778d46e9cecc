import io
import struct
import subprocess

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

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
    needs_libtiff,
    scene,
    tags_of,
    warm,
)
from truewhite.color.spaces import SPACES, SRGB
from truewhite.color.xyz import D50, lab_to_xyz, xyz_to_lab
from truewhite.formats.icc import write_profile

LAYOUTS = [
    {},
    {"rowsperstrip": 7, "byteorder": ">"},
    {"bigtiff": True, "byteorder": ">", "compression": "lzw", "predictor": True},
    {"tile": (48, 80), "compression": "zlib", "predictor": True},
    {"planarconfig": "separate", "compression": "packbits", "rowsperstrip": 10},
    {"planarconfig": "separate", "tile": (32, 48), "compression": "zstd", "bigtiff": True},
]
OFFSET_TAGS = ("StripOffsets", "StripByteCounts", "TileOffsets", "TileByteCounts")


def write(path, pixels, photometric="rgb", **options):
    is_planar = options.get("planarconfig") == "separate"
    tifffile.imwrite(
        path, np.moveaxis(pixels, -1, 0) if is_planar else pixels, photometric=photometric, **options
    )
    return path


def read(path):
    with tifffile.TiffFile(path) as file:
        page = file.pages[0]
        tags = {tag.name: tag.value for tag in page.tags if tag.name not in OFFSET_TAGS}
        pixels = np.moveaxis(page.asarray(), 0, -1) if page.planarconfig == 2 else page.asarray()
        return pixels, tags | {"order": file.byteorder, "big": file.is_bigtiff}


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16, np.float32])
def test_every_layout_is_corrected_and_kept(tmp_path, layout, dtype):
    is_float = np.dtype(dtype).kind == "f"
    before = with_cast(scene(), **WARM).astype(dtype) if is_float else warm(dtype)
    path = write(
        tmp_path / "a.tif", before, resolution=(240, 240), extratags=[(274, "H", 1, 8, True)], **layout
    )
    after, tags = read(corrected(path, **WARM))
    assert tags == read(path)[1]
    assert difference(after if is_float else decoded(after), scene()) < 0.5
    assert np.array_equal(read(corrected(path, method="as-shot"))[0], before)


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_libtiff_reads_the_same_pixels(tmp_path, layout):
    result = corrected(write(tmp_path / "a.tif", warm(np.uint16), **layout), **WARM)
    assert np.array_equal(imagecodecs.tiff_decode(result.read_bytes()), tifffile.imread(result))


@needs_libtiff
@pytest.mark.parametrize(
    "options", ["-c jpeg:r:95 -p separate -r 16", "-c jpeg:95 -r 16", "-f lsb2msb -c lzw:2 -B"]
)
def test_files_that_libtiff_wrote(tmp_path, options):
    subprocess.run(
        ["tiffcp", *options.split(), write(tmp_path / "a.tif", warm()), tmp_path / "b.tif"], check=True
    )
    pixels = imagecodecs.tiff_decode(corrected(tmp_path / "b.tif", **WARM).read_bytes(), asrgb=True)
    assert difference(decoded(pixels), scene()) < 2.5


def test_the_levels_of_an_unmarked_pyramid_share_one_light(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for step in (1, 2, 4):
            file.write(warm()[::step, ::step], subfiletype=2, metadata=None)
    with tifffile.TiffFile(corrected(tmp_path / "a.tif")) as file:
        assert np.array_equal(file.pages[2].asarray(), file.pages[0].asarray()[::4, ::4])


@pytest.mark.parametrize("space", SPACES.values(), ids=list(SPACES))
def test_the_profile_is_honoured_and_kept(tmp_path, space):
    path = write(tmp_path / "a.tif", warm(np.uint16, space), iccprofile=write_profile(space))
    assert truewhite.estimate(path, grey=(0, 0, 16, 16)).temperature == pytest.approx(4000, abs=3)
    after, tags = read(corrected(path, **WARM))
    assert difference(decoded(after, space), scene()) < 0.02
    assert tags["InterColorProfile"] == write_profile(space)


def test_twelve_bits(tmp_path):
    after, tags = read(
        corrected(write(tmp_path / "a.tif", warm(np.uint16, width=77) >> 4, bitspersample=12), **WARM)
    )
    assert tags["BitsPerSample"] == (12, 12, 12)
    assert difference(SRGB.curve.decode(after / 4095), scene(width=77)) < 0.1


@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha", "unspecified"])
def test_alpha(tmp_path, kind):
    alpha = np.linspace(0, 65535, 128).astype(np.uint16)[None, :, None].repeat(96, axis=0)
    share = alpha / 65535 if kind == "assocalpha" else 1.0
    before = np.dstack([np.rint(warm(np.uint16) * share).astype(np.uint16), alpha])
    after = read(corrected(write(tmp_path / "a.tif", before, extrasamples=[kind]), **WARM))[0]
    assert np.array_equal(after[..., 3:], alpha)
    assert np.abs(after[..., :3] - encoded(scene(), np.uint16) * share).max() < 6


def test_a_palette_is_corrected_and_its_indices_stay(tmp_path):
    indices = np.arange(192, dtype=np.uint8).reshape(12, 16)
    colors = np.pad(warm(np.uint16)[::8, ::8].reshape(-1, 3), ((0, 64), (0, 0))).T
    path = write(tmp_path / "a.tif", indices, "palette", colormap=colors)
    after, tags = read(corrected(path, grey=(0, 0, 2, 2)))
    assert np.array_equal(after, indices)
    assert difference(decoded(tags["ColorMap"].T[indices]), scene()[::8, ::8]) < 0.05


@pytest.mark.parametrize(
    ("photometric", "dtype"), [("cielab", np.uint8), ("cielab", np.uint16), ("icclab", np.uint8)]
)
def test_lab(tmp_path, photometric, dtype):
    size = np.iinfo(dtype).max + 1
    scale, offset = np.array([(size - 1) / 100, size / 256, size / 256]), np.array([0, size // 2, size // 2])
    shift = offset if photometric == "cielab" else 0
    lab = xyz_to_lab(with_cast(scene(), **WARM) @ SRGB.to_xyz(D50).T)
    stored = ((np.rint(lab * scale) + offset + shift) % size).astype(dtype)
    after = read(corrected(write(tmp_path / "a.tif", stored, photometric), **WARM))[0]
    linear = lab_to_xyz(((after.astype(int) + shift) % size - offset) / scale) @ SRGB.from_xyz(D50).T
    assert difference(linear, scene()) < (0.8 if dtype == np.uint8 else 0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_ycbcr_keeps_its_pixel_order(tmp_path, orientation):
    Image.fromarray(warm()).convert("YCbCr").save(tmp_path / "a.tif", tiffinfo={274: orientation})
    after, tags = read(corrected(tmp_path / "a.tif", **WARM))
    assert tags["Orientation"] == orientation
    assert difference(decoded(after), scene()) < 1.5


@pytest.mark.parametrize("quality", [60, 96])
def test_jpeg_compression_keeps_its_quality(tmp_path, quality):
    path = write(
        tmp_path / "a.tif", warm(), compression="jpeg", compressionargs={"level": quality}, tile=(48, 48)
    )
    result = corrected(path, **WARM)
    tables = []
    for file in (path, result):
        with tifffile.TiffFile(file) as tiff:
            tables.append(
                Image.open(io.BytesIO(file.read_bytes()[tiff.pages[0].dataoffsets[0] :])).quantization
            )
    assert tables[0] == tables[1]
    assert difference(decoded(read(result)[0]), decoded(truewhite.correct(read(path)[0], **WARM))) < 2


def test_every_page_and_preview(tmp_path):
    grey = scene()[..., 1:2].repeat(3, axis=2)
    pages = [encoded(with_cast(grey, temperature), np.uint16) for temperature in (3500, 12000)]
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(pages[0][::4, ::4], subfiletype=1, metadata=None)
        file.write(pages[0], subifds=1, compression="zlib", metadata=None)
        file.write(pages[0][::2, ::2], subfiletype=1, metadata=None)
        file.write(pages[0][..., 0], compression="lzw", metadata=None)
        file.write(pages[1], description="last", metadata=None)
    with tifffile.TiffFile(corrected(tmp_path / "a.tif", method="grey-world")) as file:
        preview, first, mono, last = file.pages
        for page, step in ((preview, 4), (first, 1), (first.pages[0], 2), (last, 1)):
            assert difference(decoded(page.asarray()), grey[::step, ::step]) < 0.05
        assert np.array_equal(mono.asarray(), pages[0][..., 0])
        assert last.description == "last"


def test_pixels_that_outgrow_their_place_harm_nothing(tmp_path):
    pixels = np.repeat(np.arange(96 * 128, dtype=np.uint16).reshape(96, 128, 1) * 5, 3, axis=2)
    Image.fromarray((pixels >> 8).astype(np.uint8)).save(
        tmp_path / "a.tif", compression="packbits", artist="after the pixels"
    )
    after, tags = read(corrected(tmp_path / "a.tif", **WARM))
    assert np.array_equal(after, truewhite.correct((pixels >> 8).astype(np.uint8), **WARM))
    assert tags["Artist"] == "after the pixels"


def test_photoshop_layers_cannot_hide_the_correction(tmp_path):
    layers = b"Adobe Photoshop Document Data Block\0MIB8ryaL old colours"
    path = write(tmp_path / "a.tif", warm(), extratags=[(37724, 7, len(layers), layers, True)])
    (result,) = truewhite.correct(path, tmp_path / "out")
    assert "layers" in result.message
    assert b"old colours" not in result.output.read_bytes()
    assert "ImageSourceData" not in read(result.output)[1]


@pytest.mark.parametrize(
    ("pixels", "photometric", "name"),
    [
        (np.ones((8, 8), bool), "miniswhite", "bilevel"),
        (np.ones((8, 8), np.uint16), "minisblack", "greyscale"),
        (np.ones((8, 8, 4), np.uint8), "separated", "CMYK"),
    ],
)
def test_pictures_without_rgb_are_named(tmp_path, pixels, photometric, name):
    with pytest.raises(truewhite.NothingToBalance, match=rf"a\.tif: a {name} picture"):
        truewhite.estimate(write(tmp_path / "a.tif", pixels, photometric))


@needs_exiftool
def test_metadata_is_kept(tmp_path):
    path = write(tmp_path / "a.tif", warm(np.uint16), compression="zlib")
    exiftool(
        "-overwrite_original", "-ISO=800", "-GPSLatitude=48.5", "-XMP:Title=Café", "-IPTC:City=Oslo", path
    )
    wanted = ("-ExifIFD:all", "-GPS:all", "-XMP:all", "-IPTC:all")
    before, after = (tags_of(file, *wanted) | {"SourceFile": ""} for file in (path, corrected(path, **WARM)))
    assert after == before
    assert len(after) > 5


@pytest.mark.parametrize("tag", [270, 274, 282, 700, 34665, 52545])
@pytest.mark.parametrize("offset", ["in the pixels", "past the end"])
def test_a_metadata_tag_that_points_astray_harms_no_pixel(tmp_path, tag, offset):
    path = write(tmp_path / "a.tif", warm(), extratags=[(65000, "H", 1, 0, True)], rowsperstrip=8)
    data = path.read_bytes()
    astray = struct.pack("<HHII", tag, 4, 999, len(data) // 2 if offset == "in the pixels" else 2**31)
    path.write_bytes(data.replace(struct.pack("<HHII", 65000, 3, 1, 0), astray))
    after = imagecodecs.tiff_decode(corrected(path, **WARM).read_bytes())
    assert np.array_equal(after, truewhite.correct(warm(), **WARM))
