"""The core's side of the plug-in: a process that holds one layer, and answers questions about it."""

import io
import os
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np

import truewhite.estimation.auto  # noqa: F401  # loaded while the plug-in is still reading pixels
from truewhite.batch.workers.machine import threads_for_one
from truewhite.color import Array
from truewhite.correction.adapt import adapt, adaptation_to_white
from truewhite.correction.photo import correct_file, estimate_photo
from truewhite.correction.taste import to_taste
from truewhite.editors.gimp import GimpFilterPlanner
from truewhite.errors import TruewhiteError, one_line_errors
from truewhite.estimation.sample import Grid, Sample
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.icc import read_profile
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture
from truewhite.formats.source import open_source
from truewhite.results import Estimate
from truewhite.settings import Settings
from truewhite_hosts.gimp.inside.messages import PROTOCOL, receive, send

_DTYPES = {"u8": "u1", "u16": "u2", "u32": "u4", "half": "f2", "float": "f4", "double": "f8"}
_MIXER_LIMIT = 2.0  # GEGL's channel mixer drops larger gains
_THREADS = threads_for_one()
Fields = dict[str, Any]


def _array(description: Fields, data: bytearray) -> tuple[Array, float]:
    """The values (height, width, channels), and that of full white."""
    values = np.frombuffer(data, _DTYPES[description["dtype"]])
    top = 1 if values.dtype.kind == "f" else np.iinfo(values.dtype).max
    return values.reshape(description["height"], description["width"], -1), top


def _picture(description: Fields, profile: bytearray, data: bytearray) -> Picture:
    pixels, top = _array(description, data)
    encoding = read_profile(bytes(profile))
    if description["is_linear"] and encoding.encode is not None:
        encoding = replace(UNTAGGED_FLOAT, to_xyz=encoding.to_xyz)
    return Picture(pixels, encoding, top, alpha=3 if pixels.shape[2] == 4 else None)


@dataclass(eq=False)
class _Layer:
    picture: Picture
    selection: Fields | None
    mask: bytearray
    estimates: dict[str, Estimate] = field(default_factory=dict)

    @cached_property
    def stager(self) -> GimpFilterPlanner:
        return GimpFilterPlanner(self.picture, _MIXER_LIMIT)

    @cached_property
    def _sample(self) -> Sample:
        return sample_photo(self.picture, grid=Grid(1, 1))

    def with_headroom(self, part: Picture) -> Picture:
        """A part of the layer that clips where the layer does, whichever of its pixels go past white."""
        return replace(part, has_headroom=self.picture.clip_level > 1)

    def lights(self, choices: Fields) -> tuple[Estimate, Array]:
        """The light that was found, and the one to make white."""
        options = {name.replace("-", "_"): value for name, value in choices.items() if name != "grey"}
        settings = Settings(**options)
        method = "grey" if choices.get("grey") else settings.method
        if method not in self.estimates:
            self.estimates[method] = self._estimate(method)
        found = self.estimates[method]
        return found, to_taste(np.array(found.illuminant), self._sample, settings)

    def _estimate(self, method: str) -> Estimate:
        picture, area = self.picture, self.selection
        if area is None:
            return estimate_photo(picture, Settings(method))
        mask = _array(area, self.mask)[0][..., 0]
        is_selected = mask >= mask.max() / 2
        pixels = picture.pixels[area["top"] :, area["left"] :][: len(mask), : mask.shape[1]]
        if method != "grey":
            alpha = is_selected * (
                pixels[..., 3] if picture.alpha else pixels.dtype.type(picture.white_level)
            )
            selected = replace(picture, pixels=np.dstack([pixels[..., :3], alpha]), alpha=3)
            return estimate_photo(self.with_headroom(selected), Settings(method))
        # Packed into a square, a thin or scattered selection counts as well as a solid one.
        greys = pixels[is_selected]
        side = isqrt(len(greys))
        square = replace(picture, pixels=greys[: side * side].reshape(side, side, -1))
        try:
            return estimate_photo(self.with_headroom(square), Settings(grey=(0, 0, side, side)))
        except TruewhiteError as error:
            raise TruewhiteError(str(error).replace("grey rectangle", "selection")) from None


def _find(layer: _Layer, choices: Fields) -> Fields:
    found, light = layer.lights(choices)
    stages = layer.stager.stages(light)
    filters: list[Fields] = [{"kind": "mix", "gains": mixer.ravel().tolist()} for mixer in stages.mixers]
    filters += [] if stages.lift is None else [{"kind": "lift", "gains": stages.lift.ravel().tolist()}]
    filters += [{"kind": "clip"}] * stages.is_clipped
    remark = None
    if found.note:
        remark = _sentence(found.note)
    elif not filters and np.allclose(found.illuminant, 1):
        remark = "Found no cast to remove."
    elif found.is_unsure:
        remark = "Unsure of this light: have a look."
    return {
        "light": f"Light: {round(found.temperature, -1):.0f} K, tint {round(found.tint):+}.",
        "doubt": found.uncertainty and f"Within {found.uncertainty:.1f}\N{DEGREE SIGN}, nine times in ten.",
        "remark": remark,
        "filters": filters,
    }


def _corrected(layer: _Layer, request: Fields, parts: list[bytearray]) -> memoryview:
    """The pixels that came with the request, which are those of a group's member, or else the layer's."""
    picture = layer.with_headroom(_picture(request["pixels"], *parts)) if parts else layer.picture
    light = layer.lights(request["choices"])[1]
    if (on_xyz := adaptation_to_white(picture.encoding.to_xyz @ light)) is not None:
        adapt(picture, on_xyz, _THREADS)
    return picture.pixels.data.cast("B")


def _developed(path: str) -> memoryview:
    tiff = io.BytesIO()
    with open_source(Path(path), threads=_THREADS) as source:
        correct_file(source, Settings(), tiff)
    return tiff.getbuffer()


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def main() -> None:
    # Whatever a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        try:
            request, parts = receive(sys.stdin.buffer)
        except EOFError:
            return
        answer: Fields = {}
        results: list[memoryview] = []
        try:
            if request["protocol"] != PROTOCOL:
                raise TruewhiteError(
                    'the plug-in is out of date: run "truewhite install gimp" and restart GIMP'
                )
            with one_line_errors():
                match request["request"]:
                    case "open":
                        layer = _Layer(
                            _picture(request["pixels"], *parts[:2]), request["selection"], parts[2]
                        )
                    case "find":
                        answer = _find(layer, request["choices"])
                    case "correct":
                        results = [_corrected(layer, request, parts)]
                    case "develop":
                        results = [_developed(request["path"])]
        except TruewhiteError as error:
            answer = {"error": _sentence(str(error))}
        send(answers, answer, [[result] for result in results])


if __name__ == "__main__":
    main()
