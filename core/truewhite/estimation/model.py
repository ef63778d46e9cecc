"""Loading and running the trained models."""

import os
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.estimation.chroma import to_working_space
from truewhite.estimation.methods import VARIANTS
from truewhite.estimation.model_files import digest_of, model_for, shipped_model
from truewhite.estimation.sample import GRID, Sample

# Without this, the runtime stores a device identifier and reports to its maker over the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

VERSION = 1
INPUTS = ("rgb", "usable", "has_matrix")
FEATURES = ("fine", "middle", "coarse")  # what the scene model saw, which a sensor model may take too
# Each kind of model, and its method.
KINDS = dict.fromkeys(("sensor", "rendered", "scene"), "auto") | {method: method for method in VARIANTS}
SHIPPED = {kind: shipped_model(kind) for kind in (*KINDS, "mixed-light", "faded", "x-trans")}
# These nearly double the time to load a model, and make it no faster.
_IDLE_OPTIMIZERS = [
    *("TransposeOptimizer", "ConvActivationFusion", "QuickGeluFusion", "GatherSliceToSplitFusion"),
    *("MatMulAddFusion", "MatMulScaleFusion", "MatmulTransposeFusion"),
]
_loading = threading.Lock()


class SceneOutputs(NamedTuple):
    """docs/training.md explains them."""

    light: Array
    mix: Array
    veil: Array
    spread: Array
    cast_odds: float
    miss_odds: float
    features: list[Array]


def properties(kind: str) -> dict[str, str]:
    """What a model's file says of itself."""
    return {"truewhite_version": str(VERSION), "truewhite_kind": kind}


def open_session(data: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # in case the caller's program imported it before us
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(
        data, options, providers=["CPUExecutionProvider"], disabled_optimizers=_IDLE_OPTIMIZERS
    )


def load(path: Path) -> tuple[str, onnxruntime.InferenceSession]:
    """A model's kind, and the model."""
    try:
        with _loading:
            return _load(path.absolute(), path.stat().st_mtime_ns)
    except OSError as error:
        raise TruewhiteError(f"{path}: {error.strerror}") from error


@cache
def start_loading(is_raw: bool) -> None:
    """Another core can load `auto`'s models while this one decodes the first photo."""
    kinds = ("scene", "sensor" if is_raw else "rendered", "mixed-light")
    threading.Thread(target=lambda: [load(SHIPPED[kind]) for kind in kinds]).start()


@lru_cache(maxsize=8)
def _load(path: Path, modified: int) -> tuple[str, onnxruntime.InferenceSession]:
    data = path.read_bytes()
    try:
        session = open_session(data)
    except Exception as error:  # the runtime's errors share no narrower class
        raise TruewhiteError(f"{path}: not an ONNX model, or a damaged one") from error
    for kind in SHIPPED:
        if properties(kind).items() <= session.get_modelmeta().custom_metadata_map.items():
            return kind, session
    raise TruewhiteError(f"{path}: not a model from `truewhite train`, or one from a later version")


def name_of_model(kind: str, own: Path | None) -> str:
    return f"{kind} {digest_of(model_for(kind, own))}"


def run_scene(thumbnail: Array, own: Path | None) -> SceneOutputs:
    outputs = _outputs(_session("scene", own), {"picture": thumbnail.transpose(2, 0, 1)[None]})
    light, mix, veil, spread, cast_odds, miss_odds, *features = outputs
    return SceneOutputs(light, mix, veil, spread, float(cast_odds), float(miss_odds), features)


def run_on_features(kind: str, features: list[Array], inputs: dict[str, Array]) -> list[Array]:
    """The outputs of a model that builds on what the scene model saw."""
    inputs = inputs | dict(zip(FEATURES, features, strict=True))
    return _outputs(load(SHIPPED[kind])[1], {name: values[None] for name, values in inputs.items()})


def run(kind: str, frames: Sequence[Sample], own: Path | None, **more_inputs: Array) -> list[Array]:
    """The outputs of any other model. It gets those of `more_inputs` that it takes."""
    session = _session(kind, own)
    count = session.get_inputs()[0].shape[1] // 3
    planes = [
        model_input(sample, to_working_space(sample.info))
        for sample in (frames[number * len(frames) // count] for number in range(count))
    ]
    has_matrix = np.array([not frames[0].info.matrix_is_unknown], np.float32)
    inputs = (np.concatenate([frame[:3] for frame in planes])[None], planes[0][None, 3:], has_matrix)
    return _outputs(session, dict(zip(INPUTS, inputs, strict=True)) | more_inputs)


def _session(kind: str, own: Path | None) -> onnxruntime.InferenceSession:
    if own and load(own)[0] not in KINDS:
        raise TruewhiteError(f"{own}: not a model from `truewhite train`")
    if own and (method := KINDS[load(own)[0]]) != KINDS[kind]:
        raise TruewhiteError(f"{own}: it is a model for the method {method}; add --method {method}")
    return load(model_for(kind, own))[1]


def _outputs(session: onnxruntime.InferenceSession, inputs: dict[str, Array]) -> list[Array]:
    taken = {each.name: np.ascontiguousarray(inputs[each.name], np.float32) for each in session.get_inputs()}
    return [np.asarray(output[0], dtype=float) for output in session.run(None, taken)]


def model_input(sample: Sample, matrix: Array) -> Array:
    """(4, GRID, GRID): the colours after a matrix, at a mean of 1, and which are usable."""
    rgb = sample.rgb @ matrix.T
    rgb = np.clip(rgb / np.abs(rgb[sample.usable]).mean(), 0, 1e4)  # float pictures can hold anything
    rows, columns = ((2 * np.arange(GRID) + 1) * size // (2 * GRID) for size in sample.usable.shape)
    planes = np.dstack([rgb, sample.usable])[rows][:, columns].transpose(2, 0, 1)
    return np.ascontiguousarray(planes, np.float32)
