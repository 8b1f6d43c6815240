"""From a torch network to a graph: torch traces all but the encoder's layers, which int8.py fills in."""

import io
import threading
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from tkr_search.models.graph import GRAPH
from tkr_search.models.inputs import Batch
from tkr_search.models.int8 import Int8Layers
from tkr_search.models.on_torch import as_tensors

_OPSET = 17
_tracing = threading.Lock()  # the exporter has global state


class _Layers(torch.autograd.Function):
    """Leaves a mark in the graph where the layers go."""

    @staticmethod
    def forward(context: Any, states: Tensor) -> Tensor:
        return states.clone()

    @staticmethod
    def symbolic(graph: Any, states: Any) -> Any:
        return graph.op("tkr::Layers", states).setType(states.type())


class _MarkedEncoder(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.embeddings = encoder.embeddings

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.word_embeddings

    def forward(self, input_ids: Tensor, token_type_ids: Tensor | None = None, **_: Tensor) -> tuple[Tensor]:
        return (_Layers.apply(self.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)),)


class _Positional(nn.Module):
    def __init__(self, network: Any, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return self.network.infer(dict(zip(self.names, tensors, strict=True)))


def _traced(network: Any, sample: Batch) -> onnx.ModelProto:
    any_length = {
        name: {axis: f"{name}_{axis}" for axis in range(1, values.ndim)} for name, values in sample.items()
    }
    with _tracing, warnings.catch_warnings(action="ignore"):  # that the batch is taken to be of one
        torch.onnx.export(
            _Positional(network, list(sample)).eval(),
            tuple(as_tensors(sample).values()),
            file := io.BytesIO(),  # type: ignore[arg-type]
            input_names=list(sample),
            dynamic_axes=any_length,
            opset_version=_OPSET,
            dynamo=False,  # the newer exporter fixes an LSTM's length
        )
    return onnx.load_from_string(file.getvalue())


@torch.no_grad()
def export(network: Any, stock_tokenizer: Any, sample: Batch, folder: Path) -> None:
    encoder = network.encoder
    layers, network.encoder = Int8Layers(encoder, stock_tokenizer), _MarkedEncoder(encoder)
    try:
        model = _traced(network, sample)
    finally:
        network.encoder = encoder
    nodes = [
        each
        for node in model.graph.node
        for each in (layers.between(node.input[0], node.output[0]) if node.domain == "tkr" else [node])
    ]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(layers.constants)
    model.ClearField("opset_import")
    model.opset_import.extend(map(onnx.helper.make_opsetid, ("", "com.microsoft"), (_OPSET, 1)))
    # Weights in a file of their own are mapped into memory, and not parsed.
    onnx.save(model, folder / GRAPH, save_as_external_data=True, location="weights.bin")
