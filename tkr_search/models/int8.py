"""A BERT-like encoder's layers as ONNX nodes in 8-bit integers, which are quicker on a CPU."""

from contextlib import ExitStack
from typing import Any

import onnx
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


def is_bert_like(config: Any) -> bool:
    return config.model_type in _BERT_LIKE and config.hidden_act == "gelu" and not config.is_decoder


def _inputs_of_linear_layers(encoder: Any, tokenizer: Any) -> dict[nn.Module, Tensor]:
    seen: dict[nn.Module, Tensor] = {}
    with ExitStack() as hooks:
        for module in encoder.encoder.modules():
            if isinstance(module, nn.Linear):
                hooks.enter_context(module.register_forward_pre_hook(lambda m, x: seen.update({m: x[0][0]})))
        longest = longest_input(encoder.config, 512)
        encoder(**tokenizer(*_SAMPLE, truncation=True, max_length=longest, return_tensors="pt"))
    return seen


class Int8Layers:
    """Its values are known by name; a tensor among a node's inputs becomes a constant."""

    def __init__(self, encoder: Any, tokenizer: Any) -> None:
        self._layers, self._samples = encoder.encoder.layer, _inputs_of_linear_layers(encoder, tokenizer)
        self._nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def _name(self, value: str | Tensor) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(
            onnx.numpy_helper.from_array(value.detach().numpy(), f"int8_constant_{len(self.constants)}")
        )
        return self.constants[-1].name

    def _node(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        domain, _, kind = operator.rpartition(".")
        output = f"int8_value_{len(self._nodes)}"
        names = list(map(self._name, inputs))
        self._nodes.append(onnx.helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _linear(self, states: str, *layers: nn.Linear, centred: bool = True) -> list[str]:
        """Several layers over one input. As in SmoothQuant, large channels are scaled down and their weights
        up, or they would leave the other channels only a few of the 256 levels."""
        sample = self._samples[layers[0]]
        centre = sample.median(dim=0).values * centred
        reach = (sample - centre).abs().amax(dim=0).clamp(min=1e-6)
        shrink = (reach / reach.median()).clamp(min=1).sqrt()
        states = self._node("Mul", self._node("Sub", states, centre) if centred else states, 1 / shrink)
        outputs = []
        for layer in layers:
            weight = layer.weight * shrink
            step = weight.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
            levels = weight.div_(step[:, None]).round_().to(torch.int8).T.contiguous()
            bias = layer.bias + layer.weight @ centre
            outputs.append(self._node("com.microsoft.DynamicQuantizeMatMul", states, levels, step, "", bias))
        return outputs

    def _residual(self, block: Any, inner: str, states: str, centred: bool) -> str:
        summed = self._node("Add", *self._linear(inner, block.dense, centred=centred), states)
        norm = block.LayerNorm
        return self._node("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def _transformer_layer(self, layer: Any, states: str) -> str:
        own = layer.attention.self
        projections = self._linear(states, own.query, own.key, own.value)
        attended = self._node(
            "com.microsoft.MultiHeadAttention", *projections, num_heads=own.num_attention_heads
        )
        states = self._residual(layer.attention.output, attended, states, centred=True)
        widened = self._node("com.microsoft.Gelu", *self._linear(states, layer.intermediate.dense))
        return self._residual(layer.output, widened, states, centred=False)

    def between(self, first: str, last: str) -> list[onnx.NodeProto]:
        """The nodes of all layers, from one value to another. They need `constants`."""
        start, states = len(self._nodes), first
        for layer in self._layers:
            states = self._transformer_layer(layer, states)
        return [*self._nodes[start:], onnx.helper.make_node("Identity", [states], [last])]
