"""What a rendered picture gets in darktable besides its light: a matrix, a mask and black levels.

The matrix goes into color calibration's channel mixer, which acts after its adaptation. A mask on that
module spares blown highlights. A veil is an offset, which no mixer can give, so it goes into rgb levels.
"""

import struct
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD, CAT16, adaptation_matrix
from truewhite.color.spaces import LINEAR_REC2020
from truewhite.color.xyz import D50, D65, xy_to_xyz
from truewhite.correction.apply import veil_and_matrix
from truewhite.correction.correction import Correction
from truewhite.correction.highlights import BLOWN
from truewhite.editors.darktable.signatures import MASK, MATRIX
from truewhite.editors.darktable.steps import LEVELS, VEIL_NAME, Cones, Step, present

_WORKING = LINEAR_REC2020.to_xyz()  # darktable's default working profile
_CONES: dict[int, Array] = {Cones.CAT16: CAT16, Cones.XYZ: np.eye(3)}  # the others are Bradford's
_NEW_VEIL = Step(LEVELS, 1, b"", name=VEIL_NAME, is_named_by_hand=True)
_MIDDLE_GREY = 0.18
_LOWEST_OFFSET = -0.12  # so that the gains stay finite
_BLEND_VERSION = 11  # that of darktable 4.2, which later ones upgrade
_LINEAR = 1.1  # a picture with a gamma under this is likely to have values past white, which are not blown


def with_mixing(step: Step, correction: Correction, history: Sequence[Step]) -> list[Step]:
    """A color calibration that already has the light, with the rest of the correction, and its rgb levels."""
    stored = veil_in(history)
    if step.has_users_matrix:
        # If they have made it from ours, it still counts on our black levels.
        return [step] if MATRIX.is_in(step.parameters) else [step, *no_veil(history)]
    # A mask would keep the user's mixing off the highlights, and black levels would tint it.
    is_free = not step.has_users_blend and (step.has_our_mask or not step.mixes)
    step, levels = step.without_ours(), no_veil(history)
    if is_free and correction.info.gamma > _LINEAR:
        step = replace(step, blend=_mask(_clipping_level(correction)), blend_version=_BLEND_VERSION)
    if correction.mixing.does_nothing:
        return [step, *levels]

    veil, matrix = veil_and_matrix(_WORKING, correction)
    matrix = matrix / (1 - veil)
    offset = np.maximum(matrix @ veil, _LOWEST_OFFSET)  # the veil, once it has been through the matrix
    if veil.any() and is_free and (stored or not present(history, LEVELS)):
        # These levels leave white at 1, so they also multiply by 1 + offset.
        levels = [replace(stored or _NEW_VEIL, parameters=_levels(offset / (1 + offset)), is_enabled=True)]
        gains = 1 / (1 + offset)
    else:
        gains = _MIDDLE_GREY / (_MIDDLE_GREY + offset)  # the matrix alone can be right for one grey
    return [step.with_our_matrix(_mixer(gains[:, None] * matrix, step)), *levels]


def veil_in(history: Sequence[Step]) -> Step | None:
    """The present state of our instance of rgb levels."""
    return next((step for step in present(history, LEVELS).values() if step.name == VEIL_NAME), None)


def no_veil(history: Sequence[Step]) -> list[Step]:
    """The step that switches our rgb levels off, if they are on."""
    stored = veil_in(history)
    return [replace(stored, is_enabled=False)] if stored and stored.is_enabled else []


def _mixer(matrix: Array, step: Step) -> Array:
    """What is left of a matrix on the working RGB after the step's adaptation, in that adaptation's cones."""
    light = step.adaptation
    cones, to_xyz = _CONES.get(light.cones, BRADFORD), adaptation_matrix(D65, D50) @ _WORKING
    adapted = adaptation_matrix(xy_to_xyz(np.array([light.x, light.y])), D50, cones)
    return np.asarray(cones @ to_xyz @ matrix @ np.linalg.inv(cones @ adapted @ to_xyz))


def _clipping_level(correction: Correction) -> float:
    """The luminance above which a grey thing in this light has a clipped channel."""
    to_xyz = np.linalg.inv(correction.info.matrices.matrix())
    to_xyz /= to_xyz[1].sum()
    veil, matrix = veil_and_matrix(to_xyz, correction)
    grey = np.linalg.solve(matrix, np.ones(3))
    return float(np.clip(to_xyz[1] @ (veil + (1 - veil) * grey / grey.max()), 0, BLOWN[0]))


def _mask(start: float) -> bytes:
    """A parametric mask that fades out between this input luminance and blown white."""
    parametric, scene_rgb, normal, grey_channel, input_after_blur = 5, 4, 0x18, 1, 5
    head = struct.pack(
        "<3I2f3IfI28x", parametric, scene_rgb, normal, 0, 100, 0, 0, grey_channel, 0, input_after_blur
    )
    ranges = [0, 0, start, BLOWN[1], *[0, 0, 1, 1] * 15]
    boosts = [np.log2(0.01) if channel in (8, 9, 12, 13) else 0 for channel in range(16)]  # the defaults
    return MASK.added_to(head + struct.pack("<80f32x", *ranges, *boosts))


def _levels(black: Array) -> bytes:
    """Independent channels, each with its grey point halfway, which makes it a straight line."""
    return struct.pack("<2i9f", 1, 1, *(level for low in black for level in (low, (low + 1) / 2, 1)))
