"""A BERT-like encoder in 8-bit integers under ONNX Runtime, which is quicker on a CPU.

Each text runs alone and unpadded, so its rounding never depends on the others in a batch.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from tkr_search.models.hub import longest_input

_BERT_LIKE = ("bert", "roberta", "xlm-roberta")
# Without VNNI, x86 adds two products in 16 bits, which weights of the full 8 bits would overflow.
_LARGEST_WEIGHT = 63
# An invented question and post, which show the encoder's few very large channels.
_SAMPLE = (
    "Who opened the new bridge, and why was it closed?",
    "So proud! Mayor Ilsa Brandwick (@ Ilsa Brandwick) opened the bridge at 9:30 today, two weeks after the "
    "flood. It's not over, but we won't give up... thank you all # Osselby Strong — Town News March 14, 2025",
)


def _inputs_of_linear_layers(encoder: Any, tokenizer: Any) -> dict[nn.Module, Tensor]:
    seen: dict[nn.Module, Tensor] = {}
    with ExitStack() as hooks:
        for module in encoder.encoder.modules():
            if isinstance(module, nn.Linear):
                hooks.enter_context(module.register_forward_pre_hook(lambda m, x: seen.update({m: x[0][0]})))
        longest = longest_input(encoder.config, 512)
        encoder(**tokenizer(*_SAMPLE, truncation=True, max_length=longest, return_tensors="pt"))
    return seen


class _Graph:
    """Its values are known by name; a tensor among a node's inputs becomes a constant."""

    def __init__(self, samples: dict[nn.Module, Tensor]) -> None:
        self._samples = samples
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def _name(self, value: str | Tensor) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(
            onnx.numpy_helper.from_array(value.detach().numpy(), f"c{len(self._constants)}")
        )
        return self._constants[-1].name

    def node(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        domain, _, kind = operator.rpartition(".")
        output = f"v{len(self._nodes)}"
        names = list(map(self._name, inputs))
        self._nodes.append(onnx.helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def linear(self, states: str, *layers: nn.Linear, centred: bool = True) -> list[str]:
        """Several layers over one input. As in SmoothQuant, large channels are scaled down and their weights
        up, or they would leave the other channels only a few of the 256 levels."""
        sample = self._samples[layers[0]]
        centre = sample.median(dim=0).values * centred
        reach = (sample - centre).abs().amax(dim=0).clamp(min=1e-6)
        shrink = (reach / reach.median()).clamp(min=1).sqrt()
        states = self.node("Mul", self.node("Sub", states, centre) if centred else states, 1 / shrink)
        outputs = []
        for layer in layers:
            weight = layer.weight * shrink
            step = weight.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
            levels = weight.div_(step[:, None]).round_().to(torch.int8).T.contiguous()
            bias = layer.bias + layer.weight @ centre
            outputs.append(self.node("com.microsoft.DynamicQuantizeMatMul", states, levels, step, "", bias))
        return outputs

    def _residual(self, block: Any, inner: str, states: str, centred: bool) -> str:
        summed = self.node("Add", *self.linear(inner, block.dense, centred=centred), states)
        norm = block.LayerNorm
        return self.node("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def transformer_layer(self, layer: Any, states: str) -> str:
        own = layer.attention.self
        projections = self.linear(states, own.query, own.key, own.value)
        attended = self.node(
            "com.microsoft.MultiHeadAttention", *projections, num_heads=own.num_attention_heads
        )
        states = self._residual(layer.attention.output, attended, states, centred=True)
        widened = self.node("com.microsoft.Gelu", *self.linear(states, layer.intermediate.dense))
        return self._residual(layer.output, widened, states, centred=False)

    def session(self, first: str, last: str, width: int) -> onnxruntime.InferenceSession:
        ends = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "tokens", width])]
            for name in (first, last)
        ]
        graph = onnx.helper.make_graph(self._nodes, "encoder", ends[0], ends[1], self._constants)
        operators = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        model = onnx.helper.make_model(graph, ir_version=8, opset_imports=operators)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores take a text each
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


class Int8Encoder(nn.Module):
    """Called like the encoder that it replaces, with padding on the right."""

    @torch.no_grad()
    def __init__(self, encoder: Any, tokenizer: Any) -> None:
        super().__init__()
        self.config, self.embeddings = encoder.config, encoder.embeddings
        graph, states = _Graph(_inputs_of_linear_layers(encoder, tokenizer)), "embedded"
        for layer in encoder.encoder.layer:
            states = graph.transformer_layer(layer, states)
        self._session = graph.session("embedded", states, self.config.hidden_size)

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.word_embeddings

    @torch.no_grad()
    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> tuple[Tensor]:
        states = self.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)

        def encode(row: Any, length: int) -> None:
            row[:length] = self._session.run(None, {"embedded": row[None, :length]})[0][0]

        with ThreadPoolExecutor(torch.get_num_threads()) as threads:  # a lasting pool would hang after a fork
            each = threads.map if len(states) > 1 else map
            list(each(encode, states.numpy(), attention_mask.sum(dim=1).tolist()))
        return (states,)


def in_int8(encoder: Any, tokenizer: Any) -> nn.Module:
    """The encoder in 8 bits or, if it is on a GPU or not BERT-like, unchanged."""
    config = encoder.config
    is_bert_like = config.model_type in _BERT_LIKE and config.hidden_act == "gelu" and not config.is_decoder
    return Int8Encoder(encoder, tokenizer) if is_bert_like and encoder.device.type == "cpu" else encoder
