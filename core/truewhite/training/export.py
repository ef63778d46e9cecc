"""Writing a network as an ONNX file, and reading its weights back."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir
import torch
from onnx_ir.passes import common as passes
from onnxscript import optimizer

from truewhite.errors import TruewhiteError
from truewhite.estimation import model
from truewhite.storage.outputs import write_output
from truewhite.training.learner import Learner


def export(network: Learner, kind: str, batch: Any, path: Path, overwrite: bool) -> None:
    """Write the model, once it has given the same answers as torch on the batch."""
    network.eval().to(memory_format=torch.contiguous_format)
    pictures = network.examples(batch)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # about torch's own insides
        program = torch.onnx.export(
            network,
            pictures[0],
            input_names=network.INPUTS,
            output_names=network.OUTPUTS,
            opset_version=18,
            optimize=False,  # keeps the weights as they are, for fine-tuning
            verbose=False,
        )
    assert program is not None
    graph = _tidied(program.model)
    onnx.helper.set_model_props(graph, model.properties(kind))
    data = graph.SerializeToString()

    session = model.open_session(data)
    for picture in pictures:
        with torch.no_grad():
            outputs = network(*picture)
        expected = (outputs[0] if isinstance(outputs, tuple) else outputs).numpy()
        found = session.run(None, {name: x.numpy() for name, x in zip(network.INPUTS, picture, strict=True)})[
            0
        ]
        if not np.abs(found - expected).sum() < 0.01:
            raise TruewhiteError("the exported model does not give the same answers as the trained one")
    write_output(path, data, overwrite)


def _tidied(graph: onnx_ir.Model) -> onnx.ModelProto:
    """The graph without needless nodes, which slow each start, or the exporter's notes, which hold paths."""
    weights = set(graph.graph.initializers.values())  # which fine-tuning reads back
    optimizer.fold_constants(
        graph,
        onnx_shape_inference=True,
        should_fold=lambda node: None if weights.isdisjoint(node.inputs) else False,
    )
    for tidy in (
        passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0),
        passes.DeduplicateInitializersPass(),
        passes.CommonSubexpressionEliminationPass(),
        passes.RemoveUnusedNodesPass(),
        passes.ClearMetadataAndDocStringPass(),
    ):
        tidy(graph)
    stored: onnx.ModelProto = onnx_ir.to_proto(graph)
    stored.graph.ClearField("value_info")
    return stored


def load_weights(network: torch.nn.Module, path: Path, prefix: str = "") -> None:
    stored = {
        weights.name: weights for weights in onnx.load(path, load_external_data=False).graph.initializer
    }
    for name, tensor in network.state_dict(prefix=prefix).items():
        if tensor.is_floating_point():
            if name not in stored or tuple(stored[name].dims) != tensor.shape:
                raise TruewhiteError(f"{path}: its network is not the one that this version trains")
            tensor.copy_(torch.tensor(onnx.numpy_helper.to_array(stored[name])))
