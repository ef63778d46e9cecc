"""A colour matrix for a body that is newer than LibRaw: that of a recent body of the same maker."""

from dataclasses import replace

import numpy as np

from truewhite.color.camera_matrices import CameraMatrices
from truewhite.formats.raw.sensor import Raw

# From XYZ to the sensor's colours under D65, times 10,000, as in LibRaw 0.22's table. Each is in the middle
# of its maker's recent bodies. Leica's files are DNGs with a matrix, unless Panasonic built the camera.
_BODIES = {
    ("canon",): ("Canon EOS R5 Mark II", (9396, -2598, -1207, -4408, 12296, 2369, -505, 1575, 6077)),
    ("nikon",): ("Nikon Z 50", (11640, -4829, -1079, -5107, 13006, 2325, -972, 1711, 7380)),
    ("sony",): ("Sony ILCE-1", (8161, -2947, -739, -4811, 12668, 2389, -437, 1229, 6524)),
    ("fujifilm",): ("Fujifilm GFX100S II", (12806, -5779, -1110, -3546, 11507, 2318, -177, 996, 5715)),
    ("olympus", "om"): ("Olympus E-M1X", (11896, -5110, -1076, -3181, 11378, 2048, -519, 1224, 5166)),
    ("panasonic", "leica"): ("Panasonic DC-S1", (9744, -3905, -779, -4899, 12807, 2324, -798, 1630, 5827)),
    ("pentax", "ricoh"): ("Pentax KF", (8766, -3149, -747, -3976, 11943, 2292, -517, 1259, 5552)),
    ("hasselblad",): ("Hasselblad X2D", (6468, -1899, -545, -4526, 12267, 2542, -388, 1276, 6096)),
}


def with_related_matrix(photo: Raw) -> Raw:
    """The photo as it is, if its maker is not one of those."""
    maker = photo.capture.camera.lower().partition(" ")[0]
    for makers, (body, numbers) in _BODIES.items():
        if maker in makers and len(photo.sensor.matrix()) == 3:
            sensor = CameraMatrices((np.reshape(numbers, (3, 3)) / 10_000,))
            return replace(photo, sensor=sensor, model_matrices=None, matrix_from=body)
    return photo
