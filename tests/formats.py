"""A small, sound file of each format, and what reads it. For tests, the stress run and the fuzzer."""

import shutil
import struct
from functools import partial

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

import truewhite
from tests.core.formats.test_dng import PRIVATE_DATA, gain_map, opcode_list
from tests.core.formats.test_icc import scanner_profile
from tests.helpers import ROOT, dng, heic, scene, warm
from truewhite.batch.batch import Batch
from truewhite.batch.shoots.table import HEADER, csv_row, from_table
from truewhite.color.spaces import ADOBE_RGB
from truewhite.color.spectra import BANDS
from truewhite.editors import adobe
from truewhite.editors.darktable import sidecar as darktable
from truewhite.editors.rawtherapee import sidecar as rawtherapee
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.editors.xmp_packet import EMPTY
from truewhite.estimation.model import SHIPPED
from truewhite.formats.icc import write_profile
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture
from truewhite.formats.raw.dng import DngTag
from truewhite.labelled.sets import read_set
from truewhite.profiles.device import Device
from truewhite.profiles.patches import read_patches
from truewhite.spectra.model import BUILT_IN, read_model
from truewhite.storage import cameras, decisions
from truewhite.storage.tables.curves import read_light, read_sensitivities, read_surfaces
from truewhite_hosts import placing

DATA = ROOT / "sample_data"


def damaged(data, rng):
    """Cut short, or with a few bytes changed, mostly near the start where the headers are."""
    if rng.random() < 0.25:
        return data[: rng.integers(len(data))]
    data = bytearray(data)
    for _ in range(rng.integers(1, 6)):
        at = rng.integers(min(len(data), rng.choice([300, 3000, len(data)])))
        data[at] = rng.choice([rng.integers(256), 0, 255, data[rng.integers(len(data))], *b"9-e"])
    return bytes(data)


def _more_dng_tags():
    area = struct.pack(">8I", 0, 0, 32, 48, 0, 1, 1, 1)
    opcodes = opcode_list(gain_map(np.ones((2, 2, 1))), (8, area + struct.pack(">I2d", 1, 0, 1)))
    return {
        271: ("s", "Canon"),
        700: ("B", EMPTY),
        50740: ("B", PRIVATE_DATA["Canon"]),
        DngTag.OPCODES_2: opcodes,
        DngTag.OPCODES_3: opcode_list((3, struct.pack(">7d", 0.5, 0.3, 0, 0, 0, 0.5, 0.5))),
        DngTag.ACTIVE_AREA: ("I", (0, 0, 32, 48)),
        DngTag.CROP_SIZE: ("I", (44, 30)),
        DngTag.SCALE: ("2I", (1, 1)),
        DngTag.BLACK_BY_ROW: ("2i", np.zeros(32)),
        DngTag.ANALOG_BALANCE: ("2I", (1, 1, 1)),
        DngTag.ROW_INTERLEAVE: ("H", 1),
    }


def photos(folder):
    """Writes one of each kind."""
    folder.mkdir(exist_ok=True)
    small, profile, exif = {"height": 32, "width": 48}, write_profile(ADOBE_RGB), Image.Exif()
    exif[274], exif[272] = 6, "Simulated"
    dng(folder / "plain.dng", scene(**small))
    dng(folder / "coded.dng", scene(**small), compress=True)
    dng(folder / "tagged.dng", scene(**small), tags=_more_dng_tags())
    tifffile.imwrite(folder / "tiled.tif", warm(np.uint16, **small), tile=(32, 32), compression="zlib")
    tifffile.imwrite(folder / "float.tif", scene(**small).astype("f4"), bigtiff=True, photometric="rgb")
    tifffile.imwrite(folder / "jpeg.tif", warm(**small), compression="jpeg", rowsperstrip=16)
    picture = Image.fromarray(warm(**small))
    picture.quantize(16).save(folder / "palette.tif", compression="tiff_lzw")
    for name in ("plain.tif", "plain.jpg", "plain.png"):
        picture.save(folder / name, icc_profile=profile, exif=exif)
    picture.save(folder / "pair.mpo", save_all=True, append_images=[picture], progressive=True)
    picture.quantize(16).save(folder / "palette.png")
    for name in ("plain.avif", "plain.webp"):
        picture.save(folder / name, icc_profile=profile, exif=exif)
    parts = {"tile_size": 64, "thumbnails": [32], "exif": exif.tobytes()}
    heic(folder / "tiled.heic", warm(height=32, width=96), quality=-1, **parts)  # lossless is quicker to copy
    (folder / "plain.jxl").write_bytes(imagecodecs.jpegxl_encode(warm(**small), 90, usecontainer=True))
    return sorted(folder.iterdir())


def other_files(folder):
    """Writes them, and returns each with the function that reads it."""
    photo = dng(folder / "a.dng", scene(32, 48))
    [result] = truewhite.estimate_files(photo, with_camera=True)
    balance, picture = EditorWhiteBalance.of(result.correction), Picture(scene(8, 8), UNTAGGED_FLOAT, 1)
    for name in ("printer.csv", "prints.csv", "camera.csv", "lamp.csv"):
        shutil.copy(DATA / name, folder)
    shutil.copy(BUILT_IN, folder)
    shutil.copy(SHIPPED["luminance-table"], folder)
    rows = [f"{n} 50 {n} 20 " + " ".join(["40.5"] * len(BANDS)) for n in range(20)]
    titles = " ".join(["SAMPLE_ID RGB_R RGB_G RGB_B", *(f"SPEC_{band}" for band in BANDS)])
    cgats = [
        "CTI3",
        'DEVICE_CLASS "OUTPUT"',
        "BEGIN_DATA_FORMAT",
        titles,
        "END_DATA_FORMAT",
        "BEGIN_DATA",
        *rows,
    ]
    (folder / "a.ti3").write_text("\n".join([*cgats, "END_DATA"]))
    (folder / "matrix.icc").write_bytes(write_profile(ADOBE_RGB))
    (folder / "table.icc").write_bytes(scanner_profile())
    (folder / "lights.csv").write_text("name,r,g,b\na.dng,0.5,1,0.6\n")
    (folder / "edited.csv").write_text(f"{HEADER}\n{csv_row(result)}\n")
    cameras.write_cameras({"Simulated": (1.02, 0.97)})
    decision = decisions.Decision("grey", (0.7, 1.0, 0.5))
    decisions.write_entries(folder / decisions.NAME, [decisions.Entry("b.dng", "0123", 60.0, decision)])
    placing.place(folder / "plug-in", placing.with_record({"a.py": b""}))

    def convert(path):
        device = Device.read(path)
        device.measured(picture.pixels[0])

    writers = {
        "a.dng.xmp": lambda path: darktable.Writer(overwrite=True, workflow="modern").write(result, balance),
        "a.dng.pp3": lambda path: rawtherapee.Writer(overwrite=True).write(result, balance),
        "a.xmp": lambda path: adobe.Writer(overwrite=True).write(result, balance),
    }
    for write in writers.values():
        write(None)
    readers = writers | {
        "printer.csv": read_patches,
        "a.ti3": lambda path: (read_patches(path), read_surfaces(path)),
        "prints.csv": read_surfaces,
        "camera.csv": read_sensitivities,
        "lamp.csv": lambda path: read_light(str(path)),
        "surfaces.json": read_model,
        "luminance-table.onnx": lambda path: truewhite.estimate(photo, method="luminance-table", model=path),
        "matrix.icc": convert,
        "table.icc": convert,
        "lights.csv": lambda path: list(read_set(path)),
        "edited.csv": partial(from_table, [Batch.of({}).job(photo)]),
        "plug-in/installed.json": lambda path: placing.read_record(path.parent),
        decisions.NAME: decisions.read_entries,
        cameras.location(): lambda path: cameras.read_cameras(),
    }
    return {folder / name: read for name, read in readers.items()}
